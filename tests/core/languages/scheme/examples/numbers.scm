;; The numeric tower: exactness, the edges of machine words, and complex numbers.

(list (/ 6 4) (/ 6 3) (/ 6 4.0) (+ 1/3 2/3) (* 1/2 0.5) (- 1/2))  ;=> (3/2 2 1.5 1 0.25 -1/2)
(list (max 1 2.0) (min 1 2.0) (exact 2.5) (inexact 1/8) (exact 1e18)) ;=> (2.0 1.0 5/2 0.125 1000000000000000000)
(map round '(1/2 3/2 -5/2 0.5 -1.5 2.6))                          ;=> (0 2 -2 0.0 -2.0 3.0)
(list (eqv? 2 2.0) (= 2 2.0) (eqv? 0.0 -0.0) (equal? 1/2 2/4) (eqv? (expt 10 30) (expt 10 30))) ;=> (#f #t #f #t #t)
(list (= (+ (expt 2 53) 1) (expt 2.0 53)) (< 1/3 0.3333333333333333) (< +nan.0 1)) ;=> (#f #f #f)
(list (/ 1 0.0) (/ -1 0.0) (- 0.0) (exact->inexact 100000000000000000000000)) ;=> (+inf.0 -inf.0 -0.0 1.0e+23)
(/ 1 0)                                                           ;!! /: division by zero
(modulo 1 0)                                                      ;!! modulo: division by zero
(floor/ 1 0)                                                      ;!! floor/: division by zero
(exact +inf.0)                                                    ;!! exact: expected a finite number, got +inf.0
(+ 1 "2")                                                         ;!! +: expected a number, got "2"
(< 1 +i)                                                          ;!! <: expected a real number, got +i

;; Nothing wraps round at any width that a machine word might have.
(filter (lambda (bits)
          (let ((edge (expt 2 bits)))
            (not (and (eqv? (+ (- edge 1) 1) edge)
                      (eqv? (- (- (- edge) 1)) (+ edge 1))
                      (eqv? (quotient (- edge) -1) edge)
                      (eqv? (abs (- edge)) edge)
                      (eqv? (* -1 (- edge)) edge)
                      (eqv? (quotient (* edge edge) edge) edge)
                      (eqv? (arithmetic-shift 1 bits) edge)
                      (eqv? (exact (inexact edge)) edge)
                      (eqv? (- (+ edge 5) edge) 5)
                      (eqv? (string->number (number->string edge)) edge)))))
        (iota 50 25))                                             ;=> ()

(map (lambda (divide) (call-with-values (lambda () (divide -7 2)) list)) (list floor/ truncate/)) ;=> ((-4 1) (-3 -1))
(list (gcd) (gcd 12 -18) (lcm) (lcm 4 -6) (lcm 0 0) (lcm 4.0 6))  ;=> (0 6 1 12 0 12.0)
(call-with-values (lambda () (exact-integer-sqrt (+ (expt 10 40) 3))) list) ;=> (100000000000000000000 3)
(list (sqrt 16) (sqrt 1/4) (sqrt 16.0) (sqrt -4) (sqrt 2))        ;=> (4 1/2 4.0 +2i 1.4142135623730951)
(list (expt 2 -2) (expt 2.0 3) (expt 0 0) (expt -1 (expt 10 30)) (square 1/3)) ;=> (1/4 8.0 1 1 1/9)
(list (rationalize 3/10 1/10) (rationalize -0.3 1/10) (rationalize 1/4 1) (rationalize 1 +inf.0))
  ;=> (1/3 -0.3333333333333333 0 0.0)
(list (bitwise-and 12 10) (bitwise-or 12 10) (bitwise-xor 12 10) (bitwise-not 12) (arithmetic-shift -9 -1))
  ;=> (8 14 6 -13 -5)
(list (bitwise-and 1 0) (bitwise-or 1 0) (bitwise-xor 1 0) (arithmetic-shift 1 0)) ;=> (0 1 1 1)
(list (number->string 255 16) (number->string -5/3 2) (string->number "#xff") (string->number "#e1.5"))
  ;=> ("ff" "-101/11" 255 3/2)
(map string->number '("" "-" "." "1/0" "1e" "1 " "0x1" "1_0"))    ;=> (#f #f #f #f #f #f #f #f)

(list (* +i +i) (/ 1+2i 3-4i) (magnitude 3+4i) (sqrt -3+4i) (expt 1+i 8) (expt +i -1)) ;=> (-1 -1/5+2/5i 5 1+2i 16 -i)
(list (angle 1) (angle -1) (magnitude -2/3) (/ (magnitude (* 3+4i (expt 2.0 900))) (expt 2.0 900)) (log 8 2))
  ;=> (0 3.141592653589793 2/3 5.0 3.0)
(define (near? a b) (< (magnitude (- a b)) 1e-9))
(remove (lambda (z)
          (and (near? (exp (log z)) z) (near? (square (sqrt z)) z) (near? (sin (asin z)) z) (near? (cos (acos z)) z)
               (near? (tan (atan z)) z) (near? (expt (expt z 1/3) 3) z) (near? (make-polar (magnitude z) (angle z)) z)))
        '(1+2i -1+2i -1-2i 1-2i 0.001+0.001i 2 -2 +3i -3i -8.5))  ;=> ()
(map near? (list (asin 2) (asin -2) (acos 2) (log -1) (atan 1+i) (tan 1+1000i))
     '(1.5707963268-1.3169578969i -1.5707963268+1.3169578969i +1.3169578969i +3.1415926536i
       1.0172219679+0.4023594781i +i))                            ;=> (#t #t #t #t #t #t)
(atan +i)                                                         ;!! atan: undefined at +i
(sin 'x)                                                          ;!! sin: expected a number, got x
