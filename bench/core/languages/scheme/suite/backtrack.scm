;; call/cc, re-entered: a search for right triangles by backtracking, and two tree walks as coroutines.

(define choices '())

(define (fail)
  (let ((retry (car choices)))
    (set! choices (cdr choices))
    (retry #f)))

(define (choice-point?)
  (call/cc (lambda (retry) (set! choices (cons retry choices)) #t)))

(define (between low high)
  (cond ((> low high) (fail))
        ((choice-point?) low)
        (else (between (+ low 1) high))))

(define (triangles limit)
  (let ((found 0))
    (when (choice-point?)
      (let* ((a (between 1 limit)) (b (between a limit)) (c (between b limit)))
        (when (= (* c c) (+ (* a a) (* b b))) (set! found (+ found 1)))
        (fail)))
    found))

(define (leaves tree)
  (define return #f)
  (define (resume ignored)
    (let walk ((tree tree))
      (cond ((pair? tree) (walk (car tree)) (walk (cdr tree)))
            (else (call/cc (lambda (here) (set! resume here) (return tree))))))
    (return 'done))
  (lambda () (call/cc (lambda (caller) (set! return caller) (resume #f)))))

(define (grow from to share)
  (if (= (+ from 1) to)
      from
      (let ((middle (+ from (max 1 (quotient (- to from) share)))))
        (cons (grow from middle share) (grow middle to share)))))

(define (same-leaves a b)
  (let ((next-a (leaves a)) (next-b (leaves b)))
    (let loop ((count 0))
      (let* ((x (next-a)) (y (next-b)))
        (if (and (eqv? x y) (number? x)) (loop (+ count 1)) count)))))

(define (run)
  (let ((found (triangles 50)))
    (list found (same-leaves (grow 0 6000 2) (grow 0 6000 3)))))

(define expected '(20 6000))
