;; The names that the code of "Structure and Interpretation of Computer Programs" takes for granted.

(define true #t)
(define false #f)
(define nil '())

(define (1+ number) (if (number? number) (+ number 1) (%check-number '1+ number)))
(define (-1+ number) (if (number? number) (- number 1) (%check-number '-1+ number)))
(define 1- -1+)
(define inc 1+)
(define dec -1+)
(define (identity value) value)
(define (cube number) (* (%check-number 'cube number) number number))

(define (%elapsed who unit) (/ ((%granted who "the clock" %host-microseconds)) unit))
(define (runtime) (%elapsed 'runtime 1e6))
(define (real-time-clock) (%elapsed 'real-time-clock 1e3))
