;; Hash tables (SRFI 69).

(define table (alist->hash-table '((b . 1) ("a" . 2) ((1 2) . #f) (b . 9))))
(hash-table->alist table)                                         ;=> ((b . 1) ("a" . 2) ((1 2) . #f))
(list (hash-table-ref table (string #\a)) (hash-table-exists? table (list 1 2)) (hash-table-ref/default table 'z 0))
  ;=> (2 #t 0)
(list (hash-table-ref table 'z (lambda () 'none)) (hash-table-ref table 'b list -)) ;=> (none -1)
(hash-table-ref table 'z)                                         ;!! hash-table-ref: no such key: z
(hash-table-update! table 'z -)                                   ;!! hash-table-update!: no such key: z
(hash-table-update! table 'b -)
(hash-table-update! table 'c - (lambda () 3))
(hash-table-update!/default table 'c square 0)
(hash-table-delete! table '(1 2))
table                                                             ;=> #hash((b . -1) ("a" . 2) (c . 9))
(list (hash-table-keys table) (hash-table-values table) (hash-table-fold table (lambda (k v sum) (+ v sum)) 0))
  ;=> ((b "a" c) (-1 2 9) 10)
(list (hash-table-count table) (hash-table-count table (lambda (k v) (symbol? k)))) ;=> (3 2)
(define copy (hash-table-copy table))
(hash-table-walk table (lambda (key value) (hash-table-delete! table key)))
(list (hash-table-size table) (hash-table-size copy))             ;=> (0 3)
(hash-table-merge! copy '#hash((c . 0) (d . 1)))                  ;=> #hash((b . -1) ("a" . 2) (c . 0) (d . 1))
(begin (hash-table-clear! copy) copy)                             ;=> #hash()
(hash-table-set! '() 1 2)                                         ;!! hash-table-set!: expected a hash table, got ()

;; A key's identity survives the commit that moves it.
(define key (list 1))
(define by-identity (make-hash-table eq?))
(hash-table-set! by-identity key 'found)
(map (lambda (k) (hash-table-ref/default by-identity k #f)) (list key (list 1))) ;=> (found #f)

(define names (make-hash-table string-ci=?))
(hash-table-set! names "Ann" 1)
(hash-table-update! names "ANN" -)
(hash-table-copy names)                                           ;=> #hash(("Ann" . -1))
(hash-table-ref (hash-table-copy names) "ann")                    ;=> -1
(hash-table-delete! names "aNN")
(hash-table-size names)                                           ;=> 0
(alist->hash-table '((1 . a) (1.0 . b) (0 . c) (-0.0 . d)) =)     ;=> #hash((1 . a) (0 . c))

(define (same-digit? a b) (= (modulo a 10) (modulo b 10)))
(define (filled table)
  (for-each (lambda (n) (hash-table-set! table n n)) '(1 2 3 11 13))
  (hash-table-delete! table 23)
  table)
(filled (make-hash-table same-digit?))                            ;=> #hash((1 . 11) (2 . 2))
(filled (make-hash-table same-digit? (lambda (n) (modulo n 2))))  ;=> #hash((1 . 11) (2 . 2))
(eq? (hash-table-equivalence-function (make-hash-table same-digit?)) same-digit?) ;=> #t
(list (= (hash (list "a")) (hash (list "a"))) (= (string-ci-hash "A") (string-ci-hash "a")) (< -1 (string-hash "a" 7) 7))
  ;=> (#t #t #t)

(define by-size
  (make-hash-table (lambda (a b) (= (length a) (length b))) (lambda (key bound) (modulo (length key) bound))))
(hash-table-set! by-size '(a b) 'two)
(hash-table-ref by-size '(c d))                         ;=> two

;; A quasiquote fills in a literal: its values, its keys, whole entries, and tables inside other data.
(define amount 5)
`#hash(("amount" . ,amount) (,(+ amount 1) . (a ,@(list amount))))  ;=> #hash(("amount" . 5) (6 a 5))
`#hash(,@'((a . 1)) (b . 2) ,@'((c . 3) (a . 4)))                 ;=> #hash((a . 4) (b . 2) (c . 3))
`(#(#hash((inner . #hash((n . ,amount))))))                       ;=> (#(#hash((inner . #hash((n . 5))))))
(let ((n 0)) (define (next) (set! n (+ n 1)) n) `#hash((,(next) . a) (,(next) . b))) ;=> #hash((1 . a) (2 . b))
(hash-table-ref '#hash((a . ,amount)) 'a)                         ;=> (unquote amount)
`#hash(,@'(1))                                                    ;!! quasiquote: a hash table holds (key . value) pairs, not 1

;; So does a macro's template, and a pattern takes one apart.
(define-syntax row (syntax-rules () ((_ key value) `#hash((key . ,value) (kind . row)))))
(row b (* 2 3))                                                   ;=> #hash((b . 6) (kind . row))
(define-syntax key-of (syntax-rules () ((_ #hash((key . value))) 'key)))
(key-of #hash((a . 1)))                                           ;=> a
