;; Prolog from Scheme, and the Scheme that a proof calls. The other half is logic/queries.pl and logic/host.pl.
;;
;; A query yields (answer . value), (call name argument ...) or (error . details). It calls nothing itself: the loop
;; here does, so whatever Scheme can do in a call, such as to wait or to suspend, it can do inside a proof.

;; The next answer, or else whether the query succeeded. `who` is a name for errors, or #f.
(define (%next-answer who query)
  (let continue ((out (%prove query)))
    (cond ((not (pair? out)) out)
          ((eq? (car out) 'answer) (cdr out))
          ((eq? (car out) 'call) (continue (%prove query (%call-for-proof who (cadr out) (cddr out)))))
          (else (apply %raise-from-proof who (cdr out))))))

(define (%raise-from-proof who kind message ball where)
  (if (eq? kind 'host)
      (raise ball)
      (%logic-error (eq? kind 'syntax) (if who (%message-from who message) message)
                    ball (and (pair? where) (cons (and (string? (car where)) (car where)) (cdr where))))))

;; Adds to the list in the car, where no `amb` undoes it. The depth is past any trail's, so nothing is copied.
(define (%keep! holder value) (%push-for-good! holder value 1000000000000))

;; A query changes in place, so each of its steps can be taken once.
(define (%pass-once! who mark)
  (when (pair? (car mark)) (%fail (or who 'prolog) "a continuation or a choice cannot re-enter a proof"))
  (%keep! mark #t))

(define (%call-for-proof who name arguments)
  (let* ((mark (list '()))
         (reply (call/cc
                 (lambda (leave)
                   (with-exception-handler
                    (lambda (raised) (leave (cons 'thrown (%raised->ball raised))))
                    (lambda () (cons 'value (apply (%global (%resolve name #t)) arguments))))))))
    (%pass-once! who mark)
    reply))

(define (%raised->ball raised)
  (cond ((%logic-error? raised) (car (error-object-irritants raised)))
        ((term? raised) raised)
        (else (term 'error (term 'host_error (%describe-raised raised)) raised))))

(define (%describe-raised raised)
  (string-join (if (error-object? raised)
                   (cons (%write->string (error-object-message raised) 0)
                         (map (lambda (irritant) (%write->string irritant 5)) (error-object-irritants raised)))
                   (list (%write->string raised 5)))))

;;; The program's functions

(define (%with-booleans value)
  (cond ((pair? value) (cons (%with-booleans (car value)) (%with-booleans (cdr value))))
        ((eq? value 'true) #t)
        ((eq? value 'false) #f)
        (else value)))

(define (%call-procedure procedure arguments)
  (let ((procedure (if (symbol? procedure) (%global procedure) procedure)))
    (if (%python-entry 'call-for-proof)
        (%call-python "apply" procedure (%with-booleans arguments))
        (apply procedure (%with-booleans arguments)))))

;; Calls a function of python/_predicates.py. Python's own `try` works only while Scheme has no handler.
(define (%call-python . call)
  (let* ((handlers (%handlers '())) (outcome (apply (%python-entry 'call-for-proof) call)))
    (%handlers handlers)
    (if (car outcome) (cdr outcome) (raise (cdr outcome)))))

(define (%python-step . call)
  (let ((step (apply %call-python call)))
    (if (and (pair? step) (caddr step))
        (list (car step) (cadr step) (lambda () (%python-step "advance" (caddr step))))
        step)))

;; Gives (values-of-the-variables result next), where `next` is #f or gives the like again, or () when none is left.
(define (%call-function role name arguments variables)
  (let ((start (and (not (%own-procedure? (%global name)))
                    (%logic-host (%global name) name (eq? role 'goal) (%with-booleans arguments) variables))))
    (cond (start (start))
          ((%python-entry 'call-for-proof)
           (%python-step "start" (%global name) (eq? role 'goal) (%with-booleans arguments) variables))
          (else (let ((result (%call-procedure name arguments)))
                  (list variables (if (eq? role 'goal) (and result #t) result) #f))))))

;;; Queries

(define (%variables-in value found)
  (cond ((logic-variable? value) (cons (term '= (logic-variable-name value) value) found))
        ((term? value) (%variables-in (term-arguments value) found))
        ((pair? value) (%variables-in (cdr value) (%variables-in (car value) found)))
        (else found)))

(define (%open-query mode goal dialect bindings)
  (%query (term '$query mode (if (string? goal) dialect (%variables-in goal '())) goal bindings)))

(define (%prolog who mode goal options)
  (let ((bindings (if (pair? options) (car options) '())))
    (unless (and (list? bindings) (every pair? bindings) (< (length options) 2))
      (%wrong-type who "a goal and at most one association list" options))
    (%open-query mode goal 'auto bindings)))

(define (prolog-consult text)
  (%next-answer 'prolog-consult (%consulting (%check 'prolog-consult string? "a string" text) #f 'auto)))

(define (prolog-holds? goal . options) (%next-answer 'prolog-holds? (%prolog 'prolog-holds? 'holds goal options)))
(define (prolog-first goal . options) (%next-answer 'prolog-first (%prolog 'prolog-first 'first goal options)))
(define (prolog-all goal . options) (%next-answer 'prolog-all (%prolog 'prolog-all 'all goal options)))
(define (prolog-solutions goal . options) (%solution-stream (%prolog 'prolog-solutions 'each goal options)))

;; An `amb` would make an ordinary promise forget its value, and the query cannot go back to find it again.
(define (%solution-stream query)
  (let ((mark (list '())) (front (list '())))
    (%promise->stream
     (%pending-promise
      (lambda ()
        (when (null? (car front))
          (%pass-once! 'prolog-solutions mark)
          (let ((answer (%next-answer 'prolog-solutions query)))
            (%keep! front (if answer (%make-stream-pair (%kept-promise answer) (%solution-stream query)) '()))))
        (%kept-promise (caar front)))))))

;;; For strobe/logic and the agents

(define (%consulting text file dialect) (%query (term '$guarded (term '$consult text file dialect))))
(define (%consult text file dialect) (%next-answer #f (%consulting text file dialect)))
(define (%run-goal goal) (%next-answer #f (%query (term '$guarded goal))))

;; From strings and values by turns.
(define (%named given)
  (if (null? given) '() (cons (cons (string->symbol (car given)) (cadr given)) (%named (cddr given)))))

(define (%query-answer mode goal dialect . given) (%next-answer #f (%open-query mode goal dialect (%named given))))
(define (%holds goal dialect . given) (%next-answer #f (%open-query 'holds goal dialect (%named given))))

;; A table by the variables' names, or the unspecified value, which is None.
(define (%next-solution query)
  (let ((answer (%next-answer #f query)))
    (when answer
      (do ((table (%make-table #f #f)) (rest answer (cdr rest))) ((null? rest) table)
        (%table-set! table (symbol->string (car (car rest))) (cdr (car rest)))))))

(define (%answer->rows answer)
  (map (lambda (binding) (vector (symbol->string (car binding)) (cdr binding))) answer))

(define (%first-solution goal dialect . given) (%next-solution (%open-query 'first goal dialect (%named given))))

(define (%start-solutions goal dialect . given)
  (let ((query (%open-query 'each goal dialect (%named given))))
    (vector query (%next-solution query))))

;; The rows come in batches, so that only the facts count against the memory limit. Gives how many were retracted.
(define (%change-facts action name next-batch)
  (do ((rows (next-batch) (next-batch))
       (count 0 (+ count (%run-goal (term action rows name)))))
      ((null? rows) count)))

(define (%receive-prolog performative sender text)
  (%run-goal (term '$reply (string->symbol performative) text)))
