;; What programs for MIT Scheme and Guile use.

(list (cons 1 ()) (null? ()))                                     ;=> ((1) #t)
(define (early) (later () 1))
(define (later items item) (cons item items))
(early)                                                           ;=> (1)

(list (list-head '(1 2 3) 2) (sublist '(1 2 3 4) 1 3) (reduce-left - 0 '(1 2 3)) (reduce-left - 0 '()))   ;=> ((1 2) (2 3) -4 0)
(map (lambda (f) (f -2.5)) (list floor->exact ceiling->exact round->exact truncate->exact))   ;=> (-3 -2 -2 -2)
(with-output-to-string (lambda () (write-line "a")))              ;=> "\"a\"\n"
(let ((port (open-input-string (string-append "a\n" (make-string 5000 #\b)))))
  (list (get-line port) (string-length (get-string-all port)) (get-string-all port)))   ;=> ("a" 5000 "")

(define table (make-equal-hash-table))
(begin (hash-table/put! table "a" 1) (hash-set! table "b" 2) (hash-set! table "c" 3) (hash-remove! table "c"))
(list (hash-ref table "a") (hash-ref table "c") (hash-ref table "c" 0) (hash-table/get table "b" 0))   ;=> (1 #f 0 2)
(let ((sized (make-hash-table 100))) (hash-set! sized "a" 1) (hash-ref sized (string #\a)))   ;=> 1
(eval '(hash-ref table "a") user-initial-environment)             ;=> 1

(define a 1)
(define b 2)
(define (both) (list a b))
(list (fluid-let ((a b) (b a)) (both)) (both) (fluid-let () 0))   ;=> ((2 1) (1 2) 0)
(list (guard (e (#t (list e (both)))) (fluid-let ((a 5)) (raise (both)))))   ;=> (((5 2) (1 2)))

(begin (use-modules (srfi srfi-1) (srfi srfi-26) (ice-9 rdelim)) (fold + 0 '(1 2)))   ;=> 3
(use-modules (srfi srfi-18))                                      ;!! no such module: (srfi srfi-18)
