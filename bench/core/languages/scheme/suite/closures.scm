;; Compiles a small expression language to closures, and runs a program in it.

(define (index-of name names)
  (if (eq? name (car names)) 0 (+ 1 (index-of name (cdr names)))))

(define operators (list (cons '+ +) (cons '- -) (cons '* *) (cons '< <) (cons '= =) (cons 'mod modulo)))

(define (translate form names)
  (define (part n) (translate (list-ref form n) names))
  (cond ((number? form) (lambda (values) form))
        ((symbol? form)
         (let ((index (index-of form names)))
           (lambda (values) (list-ref values index))))
        ((assq (car form) operators)
         => (lambda (entry)
              (let ((operator (cdr entry)) (left (part 1)) (right (part 2)))
                (lambda (values) (operator (left values) (right values))))))
        (else
         (case (car form)
           ((if) (let ((test (part 1)) (yes (part 2)) (no (part 3)))
                   (lambda (values) (if (test values) (yes values) (no values)))))
           ((fn) (let ((body (translate (caddr form) (cons (cadr form) names))))
                   (lambda (values) (lambda (argument) (body (cons argument values))))))
           (else (let ((function (part 0)) (argument (part 1)))
                   (lambda (values) ((function values) (argument values)))))))))

(define fix '(fn f ((fn x (f (fn v ((x x) v)))) (fn x (f (fn v ((x x) v)))))))

(define binomial
  `(,fix (fn choose (fn n (fn k
     (if (= k 0) 1 (if (= k n) 1 (+ ((choose (- n 1)) (- k 1)) ((choose (- n 1)) k)))))))))

(define (run) ((translate `((,binomial 18) 8) '()) '()))

(define expected 43758)
