;; What the suite needs of R7RS, in terms of R6RS.
(import (rename (except (chezscheme) define-record-type) (display write-string))
        (only (chezscheme) display)
        (prefix (only (chezscheme) define-record-type) r6rs:))

(define-syntax define-record-type
  (syntax-rules ()
    ((_ type (make field ...) test? specification ...)
     (define-fields (type make test?) (specification ...) ()))))

(define-syntax define-fields
  (syntax-rules ()
    ((_ names () (done ...)) (r6rs:define-record-type names (fields done ...)))
    ((_ names ((field get) . rest) (done ...)) (define-fields names rest (done ... (immutable field get))))
    ((_ names ((field get set) . rest) (done ...)) (define-fields names rest (done ... (mutable field get set))))))

(define (jiffies-per-second) 1000000000)

(define (current-jiffy)
  (let ((now (current-time 'time-monotonic)))
    (+ (* (time-second now) (jiffies-per-second)) (time-nanosecond now))))
