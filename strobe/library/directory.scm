;; The directory, as an agent's code sees it. strobe/agents/turns/directory_grants.py checks all that it is given.
;;
;; Properties are an association list. They cross to the host as a list of (name value), with strings for symbols.

(define (%properties->host who optional)
  (define (plain value)
    (cond ((symbol? value) (symbol->string value))
          ((and (real? value) (not (exact-integer? value))) (inexact value))
          ((or (string? value) (boolean? value) (real? value)) value)
          (else (%wrong-type who "a symbol, a string, a number or a boolean as a property's value" value))))
  (define (property entry)
    (list (%name->text who (car entry)) (if (list? (cdr entry)) (map plain (cdr entry)) (plain (cdr entry)))))
  (cond ((null? optional) #f)
        ((and (null? (cdr optional)) (list? (car optional)) (every pair? (car optional))) (map property (car optional)))
        (else (%wrong-type who "one association list of properties" optional))))

(define (%entry-from-host entry)
  (list (string->symbol (car entry))
        (string->symbol (cadr entry))
        (map (lambda (property) (cons (string->symbol (car property)) (cadr property))) (caddr entry))))

;; While the agent's source loads, the host leaves the change to these, and reads them if the agent is made.
(define %declared '())
(define %declared-properties '())       ; (service properties)

(define (%declared-services)
  (map (lambda (name) (or (assoc name %declared-properties string-ci=?) (list name #f))) (reverse %declared)))

;; Python's `register_service` comes here too.
(define (%register-service name properties)
  (unless (%ask-protocol-host 'register-service name properties)
    (set! %declared (cons name %declared))
    (when properties (set! %declared-properties (cons (list name properties) %declared-properties)))))

(define (register-service service . properties)
  (%register-service (%name->text 'register-service service) (%properties->host 'register-service properties)))

(define (deregister-service service)
  (let ((name (%name->text 'deregister-service service)))
    (unless (%ask-protocol-host 'deregister-service name)
      (set! %declared (delete name %declared string-ci=?))
      (unless (null? %declared-properties)
        (set! %declared-properties (alist-delete name %declared-properties string-ci=?))))))

(define (find-service service . properties)
  (map string->symbol
       (%ask-protocol-host 'find-service (%name->text 'find-service service) (%properties->host 'find-service properties))))

(define (find-entries service . properties)
  (map %entry-from-host
       (%ask-protocol-host 'find-entries
                           (and service (%name->text 'find-entries service))
                           (%properties->host 'find-entries properties))))

(define (start-directory-search directory service properties on-done . deadline)
  (let* ((who 'start-directory-search)
         (service (and service (%name->text who service)))
         (properties (%properties->host who (list properties))))
    (define (entries outcome)
      (let ((found (and (eq? (cadr outcome) 'done)
                        (string? (caddr outcome))
                        (%ask-protocol-host 'read-directory-result (caddr outcome) service properties))))
        (and found (map %entry-from-host found))))
    (%checked who procedure? "a procedure" on-done)
    (let ((id (%ask-protocol-host who (%name->text who directory) service properties (%deadlines->host who deadline))))
      (%keep-callbacks! id (list (lambda (outcomes) (on-done (entries (car outcomes))))))
      (string-copy id))))
