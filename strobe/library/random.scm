;; Sources of random numbers (SRFI 27), and `random`. A source is ordinary data, so it forks, rolls back and is saved.

(define-record-type %random-source
  (%make-random-source state)
  random-source?
  (state %random-source-state))

(define (%first-random-state) (vector #x243f6a88 #x85a308d3 #x13198a2e #x03707344))
(define (make-random-source) (%make-random-source (%first-random-state)))

;; It has a name, since a snapshot keeps changes only to those of the library's objects that do.
(define %default-random-state (%first-random-state))
(define default-random-source (%make-random-source %default-random-state))

(define (%state-of who source) (%random-source-state (%check who random-source? "a random source" source)))

;; Whole draws make a number in a span that reaches the limit. One in the last, partial multiple of the limit would bias it.
(define (%random-below state limit)
  (let draw ((span #x10000000000000) (drawn (%random-bits! state)))
    (cond ((< span limit) (draw (* span #x10000000000000) (+ (* drawn #x10000000000000) (%random-bits! state))))
          ((< drawn (- span (remainder span limit))) (remainder drawn limit))
          (else (%random-below state limit)))))

(define (%random-integer who state limit)
  (if (and (exact-integer? limit) (> limit 0))
      (%random-below state limit)
      (%wrong-type who "a positive exact integer" limit)))

;; Strictly between 0 and 1.
(define (%random-float state) (/ (+ (%random-bits! state) 0.5) 4503599627370496.0))

(define (random-integer limit) (%random-integer 'random-integer %default-random-state limit))
(define (random-real) (%random-float %default-random-state))

(%define-with-options (random limit) ((source default-random-source))
  (let ((state (%state-of 'random source)))
    (cond ((and (exact-integer? limit) (> limit 0)) (%random-below state limit))
          ((and (real? limit) (inexact? limit) (< 0 limit +inf.0)) (* limit (%random-float state)))
          (else (%wrong-type 'random "a positive integer or float" limit)))))

(define (random-source-make-integers source)
  (let ((state (%state-of 'random-source-make-integers source)))
    (lambda (limit) (%random-integer 'random-integer state limit))))

(%define-with-options (random-source-make-reals source) ((unit 0.5))
  (let ((state (%state-of 'random-source-make-reals source)))
    (unless (and (real? unit) (< 0 unit 1)) (%wrong-type 'random-source-make-reals "a unit between 0 and 1" unit))
    (let ((steps (ceiling (/ (exact unit)))))
      (define (on-grid) (/ (+ 1 (%random-below state (- steps 1))) steps))
      (cond ((exact? unit) on-grid)
            ((<= steps #x10000000000000) (lambda () (%random-float state)))
            (else (lambda () (let draw () (let ((real (inexact (on-grid)))) (if (< 0 real 1) real (draw))))))))))

(define (random-source-state-ref source)
  (cons 'xoshiro128** (vector->list (%state-of 'random-source-state-ref source))))

(define (random-source-state-set! source saved)
  (unless (and (list? saved) (= (length saved) 5) (eq? (car saved) 'xoshiro128**)
               (every (lambda (word) (and (exact-integer? word) (<= 0 word #xffffffff))) (cdr saved))
               (any positive? (cdr saved)))
    (%wrong-type 'random-source-state-set! "what random-source-state-ref gave" saved))
  (vector-copy! (%state-of 'random-source-state-set! source) 0 (list->vector (cdr saved))))

;; Starts afresh, and stirs in the digits of each natural number, with a mark after it that is no digit.
(define (%seed! state numbers)
  (define (stir! word)
    (do ((round 0 (+ round 1))) ((= round 8))
      (let ((place (remainder round 4)))
        (vector-set! state place (bitwise-and (+ (vector-ref state place) (%random-bits! state) word 1) #xffffffff)))))
  (vector-copy! state 0 (%first-random-state))
  (for-each (lambda (number)
              (do ((rest number (quotient rest #x80000000))) ((zero? rest) (stir! #x80000000))
                (stir! (remainder rest #x80000000))))
            numbers))

(define (random-source-pseudo-randomize! source i j)
  (%seed! (%state-of 'random-source-pseudo-randomize! source)
          (%check-each 'random-source-pseudo-randomize! %check-count (list i j))))

(define (random-source-randomize! source)
  (%seed! (%state-of 'random-source-randomize! source)
          (list-tabulate 5 (lambda (_) (or (%entropy) (%fail 'random-source-randomize! "the system gives no entropy"))))))
