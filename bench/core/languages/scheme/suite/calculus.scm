;; Floats through calls: Simpson's rule, Newton's method and a Runge-Kutta solver.

(define (simpson f from to steps)
  (let ((width (/ (- to from) steps)))
    (do ((i 1 (+ i 1))
         (sum (+ (f from) (f to)) (+ sum (* (if (odd? i) 4 2) (f (+ from (* i width)))))))
        ((= i steps) (/ (* sum width) 3)))))

(define (derivative f) (lambda (x) (/ (- (f (+ x 1e-6)) (f x)) 1e-6)))

(define (newton f guess)
  (if (< (abs (f guess)) 1e-9)
      guess
      (newton f (- guess (/ (f guess) ((derivative f) guess))))))

(define (cube-root x) (newton (lambda (y) (- (* y y y) x)) 1.0))

(define (runge-kutta slope y to steps)
  (let ((h (/ to steps)))
    (let loop ((n 0) (t 0.0) (y y))
      (if (= n steps)
          y
          (let* ((a (slope t y))
                 (b (slope (+ t (/ h 2)) (+ y (* a h 0.5))))
                 (c (slope (+ t (/ h 2)) (+ y (* b h 0.5))))
                 (d (slope (+ t h) (+ y (* c h)))))
            (loop (+ n 1) (+ t h) (+ y (* (/ h 6) (+ a (* 2 b) (* 2 c) d)))))))))

(define (run)
  (map (lambda (x) (exact (round (* x 10000))))
       (list (simpson (lambda (x) (* (exp (- x)) (sin x))) 0.0 20.0 100000)
             (simpson cube-root 1.0 8.0 10000)
             (runge-kutta (lambda (t y) (* y (cos t))) 1.0 2.0 40000))))

(define expected '(5000 112500 24826))
