;; A macro's names and its user's names never capture each other.

(define-syntax swap! (syntax-rules () ((_ a b) (let ((held a)) (set! a b) (set! b held)))))
(let ((held 1) (other 2)) (swap! held other) (list held other))   ;=> (2 1)
(let ((let 1) (set! 2)) (swap! let set!) (list let set!))         ;=> (2 1)

(let ((x 'outer))
  (let-syntax ((get (syntax-rules () ((_) x))))
    (let ((x 'inner)) (get))))                                    ;=> outer
(letrec-syntax ((count-forms (syntax-rules () ((_) 0) ((_ a b ...) (+ 1 (count-forms b ...))))))
  (let ((+ -)) (count-forms a b c)))                              ;=> 3

;; Literals match by binding, not by spelling.
(define-syntax arrow? (syntax-rules (=>) ((_ =>) #t) ((_ other) #f)))
(list (arrow? =>) (let ((=> 1)) (arrow? =>)))                     ;=> (#t #f)
(let ((=> #f)) (cond (1 => 'plain)))                              ;=> plain
(let ((unquote list)) `(,1))                                      ;=> ((unquote 1))

;; Each use of a recursive macro makes new names.
(define-syntax gather
  (syntax-rules ()
    ((_ () name ...) (list name ...))
    ((_ (value more ...) name ...) (let ((fresh value)) (gather (more ...) name ... fresh)))))
(gather (1 2 3))                                                  ;=> (1 2 3)

(define-syntax define-constant
  (syntax-rules () ((_ name value) (define-syntax name (syntax-rules () ((_ any (... ...)) (list value any (... ...))))))))
(define-constant tagged 'tag)
(let ((value 1) (list 2)) (tagged value list))                    ;=> (tag 1 2)

(define-syntax with-secret (syntax-rules () ((_ body) (let () (define secret 'macro) body))))
(let ((secret 'user)) (with-secret secret))                       ;=> user
(let ()
  (define-syntax define-both (syntax-rules () ((_ a b) (begin (define hidden 1) (define a hidden) (define b (+ a 1))))))
  (define hidden 10)
  (define-both one two)
  (list hidden one two))                                          ;=> (10 1 2)

(define-syntax quoted (syntax-rules () ((_ x) (list 'name '(name #(name x)) (case 'name ((name) 'same))))))
(quoted 1)                                                        ;=> (name (name #(name 1)) same)
(eq? (car (quoted 1)) 'name)                                      ;=> #t

(define-syntax transpose (syntax-rules () ((_ (a b ...) ...) '((a ...) (b ... ...)))))
(transpose (1 2 3) (4) (5 6))                                     ;=> ((1 4 5) (2 3 6))
(define-syntax ends (syntax-rules () ((_ a b ... c . d) '(a c d)) ((_ #(a b ...)) '(b ... a))))
(list (ends 1 2 3 4 . 5) (ends #(1 2 3)))                         ;=> ((1 4 5) (2 3 1))
(define-syntax dots (syntax-rules ::: () ((_ a :::) '(a ::: ...))))
(dots 1 2)                                                        ;=> (1 2 ...)
(ends)                                                            ;!! ends
(let-syntax ((no (syntax-rules () ((_ x) (syntax-error "not allowed:" x))))) (no 5)) ;!! not allowed: 5

;; The library's macros are as safe as a program's.
(let ((lambda 1) (cons 2) (if 3) (let 4))
  (list (force (delay lambda))
        (stream-car (cons-stream cons 0))
        (guard (e (#t if)) (raise 0))
        (stream->list (stream-of (+ rest front let) (rest in (stream 1)) (front in (stream 2)))))) ;=> (1 2 3 (7))

(define-syntax pairs (syntax-rules () ((_ (a ...) (b ...)) '((a . b) ...))))
(pairs (1 2) (3 4))                                     ;=> ((1 . 3) (2 . 4))
(pairs (1 2) (3))                                       ;!! repeat different numbers of times
(pairs (1) (3 4))                                       ;!! repeat different numbers of times

(define-syntax each-with-all (syntax-rules () ((_ (a b) ...) '((a (a b) ... / a ...) ...))))
(each-with-all (x 1) (y 2))                             ;=> ((x (x 1) (y 2) / x y) (y (x 1) (y 2) / x y))
(define-syntax rows (syntax-rules () ((_ (a ...) ...) '((((a a ...) ...) (a ...) ...) ...))))
(rows (1 2) (3))                                        ;=> ((((1 1 2) (2 1 2)) (1 2) (3)) (((3 3)) (1 2) (3)))
(define-syntax dotted (syntax-rules () ((_ a ...) '((... (a ...)) ...))))
(dotted 1 2)                                            ;=> ((1 ...) (2 ...))
(define-syntax tagged (syntax-rules () ((_ (a b ...) ...) '((a (a b) ...) ...))))
(tagged (x 1 2 3) (y 4))                                ;=> ((x (x 1) (x 2) (x 3)) (y (y 4)))

(define-syntax define-ahead
  (syntax-rules ()
    ((_ name) (begin (define (name) (list (content (wrap 1)) second (third)))
                     (define-record-type wrapper (wrap content) #f (content content))
                     (define-values (first second) (values 1 2))
                     (begin (define (third) 3))))))
(define-ahead all)
(all)                                                   ;=> (1 2 3)
(third '(a b c))                                        ;=> c
