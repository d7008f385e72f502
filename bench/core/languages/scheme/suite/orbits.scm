;; Floats in vectors: bodies that attract each other, moved in small steps.

(define (make-body n)
  (let ((radius (+ 1.0 n)))
    (if (zero? n)
        (vector 0.0 0.0 0.0 0.0 100.0)
        (vector radius 0.0 0.0 (sqrt (/ 100.0 radius)) 0.001))))

(define (add! body field amount) (vector-set! body field (+ (vector-ref body field) amount)))

(define (attract! a b dt)
  (let* ((dx (- (vector-ref b 0) (vector-ref a 0)))
         (dy (- (vector-ref b 1) (vector-ref a 1)))
         (squared (+ (* dx dx) (* dy dy)))
         (pull (/ dt (* squared (sqrt squared)))))
    (add! a 2 (* dx pull (vector-ref b 4)))
    (add! a 3 (* dy pull (vector-ref b 4)))
    (add! b 2 (- (* dx pull (vector-ref a 4))))
    (add! b 3 (- (* dy pull (vector-ref a 4))))))

(define (step! bodies dt)
  (do ((rest bodies (cdr rest))) ((null? rest))
    (do ((others (cdr rest) (cdr others))) ((null? others))
      (attract! (car rest) (car others) dt)))
  (for-each (lambda (body)
              (add! body 0 (* dt (vector-ref body 2)))
              (add! body 1 (* dt (vector-ref body 3))))
            bodies))

(define (run)
  (let ((bodies (map make-body '(0 1 2 3 4 5))))
    (do ((n 0 (+ n 1))) ((= n 6000))
      (step! bodies 0.001))
    (map (lambda (body) (exact (round (* 1000 (vector-ref body 0))))) bodies)))

(define expected '(0 -1433 1582 1373 3053 -3528))
