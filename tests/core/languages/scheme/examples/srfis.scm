;; The small SRFIs.

(map (lambda (number) (eval `(cond-expand ((and (library (srfi ,number)) ,(string->symbol (format "srfi-~a" number))) #t) (else #f))))
     '(2 6 8 9 11 23 26 27 28 99))                                ;=> (#t #t #t #t #t #t #t #t #t #f)
(eval '(and-let* ((x 1)) (receive (y) x (let-values (((z) y)) ((cut format "~a" <>) z))))
      (environment '(srfi 2) '(srfi 8) '(srfi 11) '(srfi 26) '(srfi 28)))   ;=> "1"
(eval '(get-output-string (open-output-string)) (environment '(srfi 6)))    ;=> ""
(eval '(error "plain" 1) (environment '(srfi 23)))                ;!! plain 1

(list (and-let* ()) (and-let* () 1 2) (and-let* ((x 3))) (and-let* (((+ 2 2)))) (and-let* ((x #f))))   ;=> (#t 2 3 4 #f)
(let ((x 1)) (list (and-let* (x)) (and-let* (x (y (+ x 1)) ((even? y)) (y (* y y))) (define z y) z)))   ;=> (1 4)
(and-let* ((x #f) ((car x))) 'unreached)                          ;=> #f
(and-let* ((x 1 2)) x)                                            ;!! and-let*: expected (name expression)

(list ((cut list)) ((cut list 1 <> 3 <>) 2 4) ((cut list 1 <...>) 2 3) ((cut <> 1 <...>) list 2))   ;=> (() (1 2 3 4) (1 2 3) (1 2))
(let* ((n 0) (next (lambda () (set! n (+ n 1)) n)) (late (cut list (next) <>)) (early (cute list (next) <>)))
  (list (late 'a) (late 'b) (early 'c) (early 'd)))               ;=> ((2 a) (3 b) (1 c) (1 d))
(let ((value 1) (new 2) (rest 3)) ((cute list value <> new rest <...>) 'a 'b))   ;=> (1 a 2 3 b)
(cut list <...> 1)                                                ;!! <...> must come last

;; A program's own procedure of that name, even below its use.
(begin (eval '(define (first-use) (format 1))) (eval '(define (format x) 'own)) (first-use))   ;=> own

(format "~a and ~s~%~~" "tea" '("tea" #\a))                       ;=> "tea and (\"tea\" #\\a)\n~"
(list (format #f "~A" 1) (with-output-to-string (lambda () (format #t "~S" "b"))))   ;=> ("1" "\"b\"")
(call-with-output-string (lambda (port) (format port "~a" "~a")))   ;=> "~a"
(format "~a")                                                     ;!! format: too few arguments
(format "" 1)                                                     ;!! format: too many arguments
(format "~q" 1)                                                   ;!! got "~q"
(format "50~")                                                    ;!! got "~"

(define source (make-random-source))
(define saved (random-source-state-ref source))
(define (draws) (let ((below (random-source-make-integers source))) (list (below 1000000) (below (expt 10 40)))))
(define first-draws (draws))
(equal? first-draws (draws))                                      ;=> #f
(begin (random-source-state-set! source saved) (equal? first-draws (draws)))   ;=> #t
(define (seeded i j) (random-source-pseudo-randomize! source i j) (draws))
(equal? (seeded 1 (expt 2 80)) (seeded 1 (expt 2 80)))            ;=> #t
(length (delete-duplicates (append-map (lambda (i) (map (cut seeded i <>) (list 0 1 2 (expt 2 31)))) '(0 1 2))))   ;=> 12
(let ((fresh (lambda () (random-source-state-set! source saved) (random-source-randomize! source) (draws))))
  (equal? (fresh) (fresh)))                                       ;=> #f
(random-source-state-set! source '(xoshiro128** 0 0 0 0))         ;!! what random-source-state-ref gave
(random-integer 0)                                                ;!! a positive exact integer
(sort (delete-duplicates (list-tabulate 50 (lambda (_) ((random-source-make-reals source 1/4))))) <)   ;=> (1/4 1/2 3/4)
(map (lambda (unit) (let ((real ((random-source-make-reals source unit)))) (and (inexact? real) (< 0 real 1))))
     '(0.9 1e-5 1e-30))                                           ;=> (#t #t #t)
(random-source-make-reals source 1)                               ;!! a unit between 0 and 1

;; From the state (1 2 3 4), xoshiro128** gives 11520, 0, 5927040 and 70819200.
(random-source-state-set! default-random-source '(xoshiro128** 1 2 3 4))
(list (/ (random (expt 2 52)) (expt 2 20)) (= (random (expt 2 52)) (+ (* 5927040 (expt 2 20)) (quotient 70819200 4096))))   ;=> (11520 #t)

;; Each third of the range gets its share, also where the limit does not divide the generator's span.
(define (shares limit)
  (let ((thirds (list-tabulate 3000 (lambda (_) (floor (/ (* 3 (random limit)) limit))))))
    (every (lambda (third) (< 900 (count (cut = third <>) thirds) 1100)) '(0 1 2))))
(map shares (list 3 (* 3 (expt 2 50)) (* 3 (expt 2 102)) 2.5))    ;=> (#t #t #t #t)
(length (delete-duplicates (all-solutions (begin (amb 1 2 3) (random-real)))))   ;=> 3

(list true false nil (1+ 1) (-1+ 1) (1- 1) (inc 1.5) (dec 1/2) (cube 2) (identity 3))   ;=> (#t #f () 2 0 0 2.5 -1/2 8 3)
(begin (set! true 1) (set! random -) (define nil 2))
(list true (random 1) nil (random-integer 1))                     ;=> (1 -1 2 0)
(runtime)                                                         ;!! runtime: access to the clock was not granted
(real-time-clock)                                                 ;!! access to the clock was not granted
