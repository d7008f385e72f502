;; Raising, and which handler is current at each moment.

(guard (e ((symbol? e) 'symbol) ((string? e) 'string)) (raise "x")) ;=> string
(guard (e ((assq 'code e) => cdr)) (raise '((code . 7))))         ;=> 7
(guard (e (#t (list 'outer e))) (guard (e ((string? e) 'inner)) (raise 1))) ;=> (outer 1)
(guard (e (#t (list 'outer e))) (guard (e (#t (raise (+ e 1)))) (raise 1))) ;=> (outer 2)
(call-with-values (lambda () (guard (e (#t 0)) (values 1 2))) list) ;=> (1 2)
(guard (e ((error-object? e) (cons (error-object-message e) (error-object-irritants e))))
  (error "too big:" 1 "two"))                                     ;=> ("too big:" 1 "two")
(map (lambda (thunk) (guard (e (#t (list (error-object? e) (read-error? e) (file-error? e)))) (thunk)))
     (list (lambda () (car 0)) (lambda () (read (open-input-string "("))) (lambda () (raise 0))))
  ;=> ((#t #f #f) (#t #t #f) (#f #f #f))
(raise 'unheard)                                                  ;!! unheard
(error "too big:" 1 "two")                                        ;!! too big: 1 "two"

;; A handler runs with the next one out as the current handler, and is back in place when it returns.
(with-exception-handler
 (lambda (e) (list 'outer e))
 (lambda ()
   (with-exception-handler
    (lambda (e) (raise-continuable (list 'inner e)))
    (lambda () (list (raise-continuable 1) (raise-continuable 2))))))
  ;=> ((outer (inner 1)) (outer (inner 2)))
(guard (e (#t 'secondary)) (with-exception-handler list (lambda () (raise 1) 'resumed))) ;=> secondary
(guard (e (#t 'secondary)) (with-exception-handler list (lambda () (car 1) 'resumed))) ;=> secondary
(guard (e (#t (list 'outer e)))
  (with-exception-handler (lambda (e) 'inner) (lambda () 'no-error))
  (raise-continuable 'later))                                     ;=> (outer later)

;; A guard with no clause for the object raises it again where it was first raised.
(let ((trace '()))
  (define (note event) (set! trace (cons event trace)))
  (with-exception-handler
   (lambda (e) (note 'handler) 'answer)
   (lambda ()
     (guard (e (#f 'never))
       (dynamic-wind (lambda () (note 'in)) (lambda () (note (raise-continuable 0))) (lambda () (note 'out))))))
  (reverse trace))                                                ;=> (in out in handler answer out)

(define where (make-parameter 'outside))
(with-exception-handler (lambda (e) (where)) (lambda () (parameterize ((where 'inside)) (raise-continuable 0))))
  ;=> inside
(guard (e (#t (where))) (parameterize ((where 'inside)) (raise 0))) ;=> outside
(guard (e (#t e)) (dynamic-wind list (lambda () (raise 'body)) (lambda () (raise 'after)))) ;=> after
(let nest ((depth 0)) (if (= depth 2000) (raise 0) (guard (e ((= depth 0) e) (else (raise (+ e 1)))) (nest (+ depth 1)))))
  ;=> 1999
