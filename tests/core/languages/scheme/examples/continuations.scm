;; Escapes and re-entry, through `dynamic-wind`, `parameterize` and the library's loops.

(+ 1 (call/cc (lambda (k) (* 100 (k 2)))))                        ;=> 3
(call-with-values (lambda () (call/cc (lambda (k) (k 1 2)))) list) ;=> (1 2)
(call-with-values (lambda () (dynamic-wind list (lambda () (values 1 2)) list)) list) ;=> (1 2)

(define trace '())
(define (note event) (set! trace (cons event trace)))
(define (traced thunk) (set! trace '()) (thunk) (reverse trace))
(define (inside name thunk)
  (dynamic-wind (lambda () (note (list 'in name))) thunk (lambda () (note (list 'out name)))))
(traced (lambda () (call/cc (lambda (k) (inside 'a (lambda () (inside 'b (lambda () (k 0)))))))))
  ;=> ((in a) (in b) (out b) (out a))
;; A jump between siblings leaves their common ancestor alone.
(traced (lambda ()
          (inside 'root
                  (lambda ()
                    (let ((back #f))
                      (when (inside 'a (lambda () (call/cc (lambda (k) (set! back k) #t))))
                        (inside 'b (lambda () (back #f)))))))))
  ;=> ((in root) (in a) (out a) (in b) (out b) (in a) (out a) (out root))
;; An after thunk runs outside its own extent, so escaping from it does not run it again.
(traced (lambda ()
          (call/cc (lambda (outer)
                     (inside 'a (lambda ()
                                  (call/cc (lambda (inner)
                                             (dynamic-wind list
                                                           (lambda () (inner 0))
                                                           (lambda () (note 'after) (outer 0)))))
                                  (note 'unreached)))))))
  ;=> ((in a) after (out a))
(traced (lambda () (guard (e (#t (note e))) (inside 'a (lambda () (raise 'problem))))))
  ;=> ((in a) (out a) problem)

;; Winding thunks see the parameters of the call to `dynamic-wind`.
(define level (make-parameter 0))
(let ((seen '()) (back #f))
  (define (look) (set! seen (cons (level) seen)))
  (when (parameterize ((level 1))
          (dynamic-wind look
                        (lambda () (parameterize ((level 2)) (let ((again? (call/cc (lambda (k) (set! back k) #t))))
                                                               (look)
                                                               again?)))
                        look))
    (look)
    (back #f))
  (reverse seen))                                                 ;=> (1 2 1 0 1 2 1)
(parameterize ((5 1)) 0)                                          ;!! parameterize

;; A second return from a library loop leaves the first result as it was.
(define (both-returns build)
  (let ((back #f) (results '()))
    (let ((result (build (lambda (x) (if (= x 2) (call/cc (lambda (k) (set! back k) x)) x)))))
      (set! results (cons result results))
      (if (null? (cdr results)) (back 20) (reverse results)))))
(both-returns (lambda (f) (map f '(1 2 3))))                      ;=> ((1 2 3) (1 20 3))
(both-returns (lambda (f) (map (lambda (a b) (+ (f a) b)) '(1 2 3) '(0 0 0)))) ;=> ((1 2 3) (1 20 3))
(both-returns (lambda (f) (vector-map f #(1 2 3))))               ;=> (#(1 2 3) #(1 20 3))
(both-returns (lambda (f) (filter (lambda (x) (< (f x) 10)) '(1 2 3)))) ;=> ((1 2 3) (1 3))
(both-returns (lambda (f) (append-map (lambda (x) (list (f x))) '(1 2 3)))) ;=> ((1 2 3) (1 20 3))
(both-returns (lambda (f) (list-tabulate 4 f)))                   ;=> ((0 1 2 3) (0 1 20 3))
(both-returns (lambda (f) (sort '(3 2) (lambda (a b) (< (f a) (f b)))))) ;=> ((2 3) (3 2))
(both-returns (lambda (f) (list (f 1) (f 2) (f 3))))              ;=> ((1 2 3) (1 20 3))
(both-returns (lambda (f) (let ((n 0)) (f 2) (set! n (+ n 1)) n))) ;=> (1 2)

(define (generator items)
  (define return #f)
  (define (resume ignored)
    (for-each (lambda (item) (call/cc (lambda (k) (set! resume k) (return item)))) items)
    (return 'done))
  (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))
(define next (generator '(a b)))
(next)                                                            ;=> a
(list (next) (next) (next))                                       ;=> (b done done)
