;; The special forms, well and badly written.

(let ((x 1) (y 2)) (let ((x y) (y x)) (list x y)))                ;=> (2 1)
(let* ((x 1) (x (+ x 1)) (y (* x 10))) (list x y))                ;=> (2 20)
(letrec ((ping (lambda (n) (if (= n 0) 'ping (pong (- n 1)))))
         (pong (lambda (n) (if (= n 0) 'pong (ping (- n 1))))))
  (ping 7))                                                       ;=> pong
(letrec* ((a 2) (b (* a a))) b)                                   ;=> 4
(letrec ((a b) (b 1)) a)                                          ;!! b
(let () (define a 1) (begin (define b 2) (define c 3)) (+ a b c)) ;=> 6
(let ((n 5)) (let n ((left n)) (if (= left 0) 'done (n (- left 1))))) ;=> done

((lambda all all) 1 2)                                            ;=> (1 2)
((lambda (a . rest) (list a rest)) 1)                             ;=> (1 ())
((lambda (a b) a) 1)                                              ;!! expected 2 arguments, got 1
(5 1)                                                             ;!! 5
(never-defined 1)                                                 ;!! unbound variable: never-defined
(set! never-defined 1)                                            ;!! never-defined

;; Operands are evaluated from left to right, and an assignment does not reach back into earlier ones.
(let ((x 1)) (list x (begin (set! x 2) x) x))                     ;=> (1 2 2)
(let ((x 1)) (+ x (begin (set! x 10) x)))                         ;=> 11

;; Each turn of a loop has its own variables.
(map (lambda (f) (f))
     (do ((i 0 (+ i 1)) (made '() (cons (lambda () i) made))) ((= i 3) made))) ;=> (2 1 0)
(map (lambda (f) (f))
     (let loop ((i 0) (made '()))
       (if (= i 3) made (loop (+ i 1) (cons (lambda () (set! i (+ i 10)) i) made))))) ;=> (12 11 10)
(let loop ((a 1) (b 2) (c 3) (n 4)) (if (= n 0) (list a b c) (loop b c a (- n 1)))) ;=> (2 3 1)

(list (and) (and 1 2) (and 1 #f 3) (or) (or #f 2) (or #f #f))     ;=> (#t 2 #f #f 2 #f)
(map (lambda (x) (if x 'true 'false)) (list #f 0 "" '() 0.0))     ;=> (false true true true true)
(cond ((assv 2 '((1 . a) (2 . b))) => cdr) (else 'none))          ;=> b
(cond (#f 1) ((+ 1 1)))                                           ;=> 2
(case (* 2 3) ((2 3 5) 'prime) ((4 6) => -) (else 'other))        ;=> -6
(case 2.5 ((2.5) 'float) (else 'other))                           ;=> float
(case 'z ((a) 1) (else => list))                                  ;=> (z)
(list (when (> 2 1) 'a 'b) (unless (> 1 2) 'c))                   ;=> (b c)

`(1 ,(+ 1 1) ,@(list 3 4) . ,(+ 2 3))                             ;=> (1 2 3 4 . 5)
`#(1 ,@(list 2 3))                                                ;=> #(1 2 3)
(equal? `(a `(b ,(c ,(+ 1 2)))) '(a `(b ,(c 3))))                 ;=> #t
(let ((cons 1) (list 2) (append 3)) `(,cons ,@'(0) ,list ,append)) ;=> (1 0 2 3)

(define area (case-lambda ((side) (* side side)) ((a b) (* a b)) ((a b . more) more)))
(list (area 3) (area 2 5) (area 1 2 3))                           ;=> (9 10 (3))
(area)                                                            ;!! no clause

(define-values (q r . extra) (values 7 2 1 0))
(list q r extra)                                                  ;=> (7 2 (1 0))
(let ((a 1)) (let-values (((a b) (values 2 a)) (all (values a))) (list a b all))) ;=> (2 1 (1))
(let*-values (((a b) (values 1 2)) ((c) (values (+ a b)))) c)     ;=> 3
(receive (a . rest) (values 1 2) (list a rest))                   ;=> (1 (2))
(call-with-values values list)                                    ;=> ()
(call-with-values (lambda () (call/cc (lambda (k) (k)))) list)    ;=> ()

(define-record-type point (make-point x y) point? (x point-x set-point-x!) (y point-y))
(define-record-type other (make-other x) other? (x other-x))
(define p (make-point 1 2))
(begin (set-point-x! p 5) (list (point-x p) (point-y p)))         ;=> (5 2)
(list (point? p) (other? p) (point? 5) (vector? p) (procedure? p)) ;=> (#t #f #f #f #f)
(point-x (make-other 1))                                          ;!! point-x: expected
(make-point 1)                                                    ;!! make-point: expected 2 arguments

;; A program's own definition wins, even below its first use, and the library keeps the standard one.
(define (head items) (car items))
(define (car items) 'mine)
(define (reverse items) 'mine)
(list (head '(1)) (map - '(1 2)) (first '(7)))                    ;=> (mine (-1 -2) 7)

(if)                                                              ;!! bad syntax
(let ((x)) x)                                                     ;!! bad syntax
(lambda (x))                                                      ;!! bad syntax
(lambda (x x) x)                                                  ;!! x
(lambda (1) 1)                                                    ;!! 1
(cond (else 1) (#t 2))                                            ;!! else
(+ 1 . 2)                                                         ;!! bad syntax
(list if)                                                         ;!! if
(%fail 'x "private")                                              ;!! unbound variable: %fail
