;; Exceptions: raised through calls and dynamic-wind, passed on by guards, or answered by a handler.

(define-record-type refusal (make-refusal amount) refusal? (amount refused-amount))

(define open 0)
(define fee (make-parameter 1))

(define (with-transaction thunk)
  (dynamic-wind (lambda () (set! open (+ open 1))) thunk (lambda () (set! open (- open 1)))))

(define (checked amount)
  (cond ((zero? (modulo amount 7)) (raise 'unlucky))
        ((zero? (modulo amount 3)) (raise (make-refusal amount)))
        (else amount)))

(define (pay amount)
  (guard (problem ((refusal? problem) (- (refused-amount problem))))
    (with-transaction (lambda () (+ (fee) (checked amount))))))

(define (rounded amount)
  (with-exception-handler
   (lambda (odd) (+ odd 1))
   (lambda () (if (odd? amount) (raise-continuable amount) amount))))

(define (run)
  (do ((n 0 (+ n 1))
       (sum 0 (+ sum (guard (problem ((symbol? problem) 0))
                       (parameterize ((fee (modulo n 4)))
                         (pay (rounded n)))))))
      ((= n 15000) (list sum open))))

(define expected '(32174994 0))
