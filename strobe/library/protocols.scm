;; FIPA's interaction protocols, as an agent's code sees them.
;;
;; The protocols run in strobe/agents/protocols, which checks all that it is given. A conversation keeps only the
;; procedures to call back. Only text crosses between the two.

;; Granted by the society.
(define %protocol-host #f)

(define (%ask-protocol-host who . arguments)
  (let ((answer (if %protocol-host
                    (apply %protocol-host (symbol->string who) arguments)
                    (vector "this environment belongs to no agent"))))
    (if (vector? answer)
        (error (string-append (symbol->string who) ": " (vector-ref answer 0)))
        answer)))

(define (%checked who valid? expected value)
  (if (valid? value) value (%wrong-type who expected value)))

(define (%name->text who name)
  (symbol->string (%checked who symbol? "a symbol as the name" name)))

;; Content in another language, or that cannot be read, is its text.
(define (%incoming performative sender text scheme?)
  (%make-kqmlmsg (string->symbol performative) (string->symbol sender) %agent-name
                 (if scheme? (guard (e ((read-error? e) text)) (%text->content text)) text)))

(define (%messages-in result)
  (cond ((kqmlmsg? result) (list result))
        ((and (list? result) (every kqmlmsg? result)) result)
        (else '())))

(define (%outgoing result)
  (map %kqmlmsg->strings (%messages-in result)))

;;; The participant

(define (reply message performative content)
  (%checked 'reply kqmlmsg? "a message" message)
  (%checked 'reply symbol? "a symbol as the performative" performative)
  (%make-kqmlmsg performative (message-receiver message) (message-sender message) content))

(define (%take-part performative sender content)
  ((%global (string->symbol (string-append "on-" performative)))
   (%make-kqmlmsg (string->symbol performative) (string->symbol sender) %agent-name content)))

(define (%receive-in-protocol performative sender text)
  (%outgoing (%take-part performative sender (%text->content text))))

;; The reply is in the partner's language too, so a string goes as it is.
(define (%receive-text-in-protocol performative sender text)
  (map (lambda (message)
         (let ((parts (%kqmlmsg->strings message)))
           (when (and (string? (message-content message)) (equal? (vector-ref parts 2) sender))
             (vector-set! parts 3 (message-content message)))
           parts))
       (%messages-in (%take-part performative sender text))))

(define (%answer-by-evaluator performative sender text)
  (define (as-inform message)
    (let ((content (message-content message)))
      (if (eq? (message-performative message) 'answer)
          (%make-kqmlmsg 'inform (message-sender message) (message-receiver message)
                         (if (equal? performative "query-if") (and content #t) content))
          message)))
  (let ((request (%make-kqmlmsg 'request (string->symbol sender) %agent-name (%text->content text))))
    (%outgoing (map as-inform (%messages-in ((%global 'evaluate-kqmlmsg) request))))))

(define (publish topic content)
  (%ask-protocol-host 'publish (%content->text topic) (%content->text content)))

;;; The initiator

(define %protocol-callbacks '())        ; (id on-done choose-or-on-update revise) for each run under way

(define (%seconds->host who seconds)
  (inexact (%checked who real? "a number of seconds" seconds)))

(define (%deadlines->host who deadlines)
  (map (lambda (seconds) (%seconds->host who seconds)) deadlines))

(define (%start-protocol who names content deadlines . callbacks)
  (for-each (lambda (callback) (%checked who procedure? "a procedure" callback)) callbacks)
  (let ((id (%ask-protocol-host
             who
             (map (lambda (name) (%name->text who name)) (%checked who list? "a list of names" names))
             (%content->text content)
             (%deadlines->host who deadlines))))
    (%keep-callbacks! id callbacks)
    (string-copy id)))

(define (%keep-callbacks! id callbacks)
  (set! %protocol-callbacks (cons (cons id callbacks) %protocol-callbacks)))

(define (start-request participant action on-done . deadlines)
  (%start-protocol 'start-request (list participant) action deadlines on-done))

(define (start-query participant question on-done . deadlines)
  (%start-protocol 'start-query (list participant) question deadlines on-done))

(define (start-query-if participant question on-done . deadlines)
  (%start-protocol 'start-query-if (list participant) question deadlines on-done))

(define (start-contract-net bidders task choose on-done . deadlines)
  (%start-protocol 'start-contract-net bidders task deadlines on-done choose))

(define (start-iterated-contract-net bidders task revise choose on-done . deadlines)
  (%start-protocol 'start-iterated-contract-net bidders task deadlines on-done choose revise))

(define (start-subscription publisher topic on-update on-done . deadline)
  (%start-protocol 'start-subscription (list publisher) topic deadline on-done on-update))

(define (cancel-protocol id)
  (%ask-protocol-host 'cancel-protocol (%checked 'cancel-protocol string? "the id of a protocol" id)))

(define (%callbacks-of id)
  (cdr (or (assoc id %protocol-callbacks) (error "this conversation did not start the protocol" id))))

;; Gives a vector of the revised task or #f, and the bidders who are chosen.
(define (%protocol-decide id round texts)
  (define bids (map (lambda (parts) (apply %incoming parts)) texts))
  (define (bidders who chosen)
    (map (lambda (bid)
           (unless (memq bid bids) (%wrong-type who "one of the bids, a list of them or #f as the result" chosen))
           (symbol->string (message-sender bid)))
         (cond ((list? chosen) chosen) (chosen (list chosen)) (else '()))))
  (let* ((callbacks (cdr (%callbacks-of id)))
         (revision (and (pair? (cdr callbacks)) ((cadr callbacks) (list-copy bids) round))))
    (if revision
        (vector (%content->text (car (%checked 'revise pair? "#f or (task bid ...) as the result" revision)))
                (bidders 'revise (cdr revision)))
        (vector #f (bidders 'choose ((car callbacks) (list-copy bids)))))))

(define (%protocol-update id parts)
  (%outgoing ((cadr (%callbacks-of id)) (apply %incoming parts))))

(define (%protocol-done id outcomes)
  (let ((on-done (car (%callbacks-of id))))
    (%protocol-forget id)
    (%outgoing (on-done (map (lambda (outcome)
                               (list (string->symbol (car outcome))
                                     (string->symbol (cadr outcome))
                                     (and (pair? (cddr outcome)) (message-content (apply %incoming (cddr outcome))))))
                             outcomes)))))

(define (%protocol-forget id)
  (set! %protocol-callbacks (alist-delete id %protocol-callbacks))
  #t)
