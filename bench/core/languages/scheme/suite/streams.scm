;; Lazy lists: a sieve of primes, and the numbers with no prime factor above five.

(define-syntax stream-cons
  (syntax-rules () ((_ first rest) (cons first (delay rest)))))

(define (stream-rest stream) (force (cdr stream)))

(define (stream-ref stream n)
  (if (zero? n) (car stream) (stream-ref (stream-rest stream) (- n 1))))

(define (integers-from n) (stream-cons n (integers-from (+ n 1))))

(define (stream-map f stream) (stream-cons (f (car stream)) (stream-map f (stream-rest stream))))

(define (stream-remove unwanted? stream)
  (if (unwanted? (car stream))
      (stream-remove unwanted? (stream-rest stream))
      (stream-cons (car stream) (stream-remove unwanted? (stream-rest stream)))))

(define (sieve stream)
  (let ((prime (car stream)))
    (stream-cons prime (sieve (stream-remove (lambda (n) (zero? (remainder n prime))) (stream-rest stream))))))

(define (union a b)
  (cond ((< (car a) (car b)) (stream-cons (car a) (union (stream-rest a) b)))
        ((> (car a) (car b)) (stream-cons (car b) (union a (stream-rest b))))
        (else (stream-cons (car a) (union (stream-rest a) (stream-rest b))))))

(define (smooth-numbers)
  (define (times n) (stream-map (lambda (x) (* n x)) numbers))
  (define numbers (stream-cons 1 (union (times 2) (union (times 3) (times 5)))))
  numbers)

(define (run) (list (stream-ref (sieve (integers-from 2)) 499) (stream-ref (smooth-numbers) 9999)))

(define expected '(3571 288325195312500000))
