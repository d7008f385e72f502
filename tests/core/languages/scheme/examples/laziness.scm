;; Promises and streams (SRFI 41, and `cons-stream`).

(let* ((runs 0) (promise (delay (begin (set! runs (+ runs 1)) runs)))) (list runs (force promise) (force promise)))
  ;=> (0 1 1)
(list (force 5) (force (make-promise (delay 1))) (promise? (force (delay (delay 1))))) ;=> (5 1 #t)
;; A promise that forces itself keeps the value that arrives first.
(letrec ((inner? #f) (promise (delay (if inner? 'inner (begin (set! inner? #t) (force promise) 'outer)))))
  (force promise))                                                ;=> inner
(force (delay-force 5))                                           ;!! delay-force: expected a promise, got 5

(stream-length (stream (car 0) (car 0)))                          ;=> 2
(stream-car (stream-cdr (stream-cons (car 0) (stream-cons 2 (car 0))))) ;=> 2
(list (stream? stream-null) (stream-pair? (stream 1)) (stream-null? (stream)) (stream? '(1)) (stream-pair? 5))
  ;=> (#t #t #t #f #f)
(stream-car stream-null)                                          ;!! stream-car: expected a stream that is not empty
(stream-ref (stream 1) 1)                                         ;!! stream-ref: the stream ends before index 1
(stream-map - '(1 2))                                             ;!! stream-map: expected a stream, got (1 2)

(define-stream (fibonacci a b) (stream-cons a (fibonacci b (+ a b))))
(define (start source) (stream->list 5 source))
(start (fibonacci 0 1))                                           ;=> (0 1 1 2 3)
(map start (list (stream-from 1 2) (stream-range 3 0) (stream-range 0 1 1/2) (stream-constant 1 2) (stream-iterate - 1)))
  ;=> ((1 3 5 7 9) (3 2 1) (0 1/2) (1 2 1 2 1) (1 -1 1 -1 1))
(map start (list (stream-filter odd? (stream-from 0)) (stream-map + (stream 1 2) (stream-from 10))
                 (stream-zip (stream 1) (stream 'a)) (stream-scan + 0 (stream 1 2)) (stream-reverse (list->stream '(1 2)))))
  ;=> ((1 3 5 7 9) (11 13) ((1 a)) (0 1 3) (2 1))
(map start (list (stream-take 2 (stream-from 0)) (stream-drop 2 (stream 1 2 3)) (stream-drop 9 (stream 1))
                 (stream-take-while odd? (stream 1 2 3)) (stream-drop-while odd? (stream 1 2 3))))
  ;=> ((0 1) (3) () (1) (2 3))
(map start (list (stream-append (stream 1) (stream) (stream-from 7)) (stream-concat (stream (stream 1 2) (stream 3)))
                 (stream-unfold square (lambda (n) (< n 3)) (lambda (n) (+ n 1)) 0) (port->stream (open-input-string "a"))))
  ;=> ((1 7 8 9 10) (1 2 3) (0 1 4) (#\a))
(list (stream-fold list 0 (stream 1 2)) (with-output-to-string (lambda () (stream-for-each display (stream 1 2)))))
  ;=> (((0 1) 2) "12")
(call-with-values
    (lambda ()
      (stream-unfolds (lambda (n) (cond ((= n 5) (values n '() '()))
                                        ((odd? n) (values (+ n 1) (list n) #f))
                                        (else (values (+ n 1) #f (list n)))))
                      0))
  (lambda sources (map start sources)))                           ;=> ((1 3) (0 2 4))
(start (stream-of (list a b) (a in (stream-from 1)) (b in (stream-range 0 a)) (sum is (+ a b)) (odd? sum)))
  ;=> ((1 0) (2 1) (3 0) (3 2) (4 1))
(start (stream-let down ((n 2)) (if (< n 0) stream-null (stream-cons n (down (- n 1)))))) ;=> (2 1 0)
(define (describe source)
  (stream-match source (() 'empty) ((_ b . rest) (list b (start rest))) ((a) (odd? a) 'odd)))
(map describe (list (stream) (stream 1) (stream (car 0) 2 3)))    ;=> (empty odd (2 (3)))
(describe (stream 2))                                             ;!! stream-match: no pattern matches

(define (integers n) (cons-stream n (integers (+ n 1))))
(list (car (force (cdr (integers 1)))) (stream-car (stream-tail (integers 1) 3)) (empty-stream? the-empty-stream))
  ;=> (2 4 #t)
(stream->list (stream-head (stream-map * (integers 1) (stream-from 1)) 3)) ;=> (1 4 9)
(stream->list (cons-stream 1 (cons-stream 2 (car 0))) 2)          ;=> (1 2)
