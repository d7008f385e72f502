;; `eval`, `define-library`, `import` and `cond-expand`.

(eval '(let ((x 2)) (* x x)) (environment '(scheme base)))        ;=> 4
(eval '(define made 1) (interaction-environment))
made                                                              ;=> 1
(eval '(sin 0) (environment '(scheme base)))                      ;!! sin
(cond-expand ((and r7rs (library (srfi 1)) (not (library (no such)))) 'yes) (else 'no)) ;=> yes

(define-library (counter)
  (export (rename next! count!) twice)
  (import (scheme base))
  (begin (define total 0)
         (define (next!) (set! total (+ total 1)) total)
         (define-syntax twice (syntax-rules () ((_) (begin (next!) (next!)))))))
(import (prefix (counter) my-) (rename (only (srfi 1) fold) (fold accumulate)))
(define total 'mine)
(list (my-count!) (my-twice) total (accumulate + 0 '(1 2)))       ;=> (1 3 mine 3)
(next!)                                                           ;!! unbound variable: next!
(eval '(string-join (sort '("b" "a") string<?)) (environment '(scheme base) '(strobe))) ;=> "a b"
(import (no such))                                                ;!! (no such)

;; A program sees its library assign an exported procedure: directly, through a macro, or in an exported macro.
(define-library (hooks)
  (export first second third fourth install! replace-fourth!)
  (import (scheme base))
  (begin (define (first) 1) (define (second) 2) (define (third) 3) (define (fourth) 4)
         (define circle '#0=(a #0#))
         (define-syntax swap! (syntax-rules () ((_ a b) (let ((t a)) (set! a b) (set! b t)))))
         (define-syntax replace-fourth! (syntax-rules () ((_ new) (set! fourth new))))
         (define (install! new) (set! first new) (swap! second third))))
(define-library (relay) (export first) (import (hooks)))
(import (hooks) (prefix (relay) relayed-))
(define (all) (list (first) (second) (third) (fourth) (relayed-first)))
(all)                                                             ;=> (1 2 3 4 1)
(install! (lambda () 'new))
(replace-fourth! (lambda () 'newer))
(all)                                                             ;=> (new 3 2 newer new)
