;; Mutation of pairs: objects that answer messages pass jobs around a ring of queues.

(define (make-queue)
  (let ((front '()) (back '()))
    (lambda (message . arguments)
      (case message
        ((empty?) (null? front))
        ((put!) (let ((cell (list (car arguments))))
                  (if (null? front) (set! front cell) (set-cdr! back cell))
                  (set! back cell)))
        ((take!) (let ((item (car front)))
                   (set! front (cdr front))
                   item))))))

(define (run)
  (let ((ring (map (lambda (n) (make-queue)) '(1 2 3 4 5 6 7))) (finished 0) (checksum 0))
    (set-cdr! (list-tail ring 6) ring)
    (do ((n 1 (+ n 1))) ((> n 2000))
      ((car ring) 'put! (cons n 0)))
    (do ((station ring (cdr station))) ((= finished 2000) checksum)
      (unless ((car station) 'empty?)
        (let* ((job ((car station) 'take!)) (n (car job)))
          (cond ((= n 1)
                 (set! finished (+ finished 1))
                 (set! checksum (modulo (+ (* checksum 31) (cdr job)) 1000003)))
                (else
                 (set-car! job (if (even? n) (quotient n 2) (+ (* 3 n) 1)))
                 (set-cdr! job (+ (cdr job) 1))
                 ((cadr station) 'put! job))))))))

(define expected 579716)
