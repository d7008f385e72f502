;; A generator made of two continuations for each value. generator.py holds the same algorithm.

(define (count-up count)
  (define return #f)
  (define (resume ignored)
    (do ((n 0 (+ n 1))) ((= n count) (return #f))
      (call/cc (lambda (k) (set! resume k) (return n)))))
  (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))

(define (sum-generated count)
  (let ((next (count-up count)))
    (let loop ((total 0))
      (let ((n (next)))
        (if n (loop (+ total n)) total)))))

(define (sum-generated-above depth count)
  (if (= depth 0) (sum-generated count) (+ 0 (sum-generated-above (- depth 1) count))))
