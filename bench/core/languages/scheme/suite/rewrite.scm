;; Symbolic code: differentiates again and again, and simplifies by rules with pattern variables.

(define rules
  '(((d (+ ?a ?b)) (+ (d ?a) (d ?b)))
    ((d (* ?a ?b)) (+ (* (d ?a) ?b) (* ?a (d ?b))))
    ((d (sin ?a)) (* (cos ?a) (d ?a)))
    ((d (cos ?a)) (* (* -1 (sin ?a)) (d ?a)))
    ((d x) 1)
    ((d ?a) 0)
    ((+ 0 ?a) ?a)
    ((+ ?a 0) ?a)
    ((+ ?a ?a) (* 2 ?a))
    ((* 0 ?a) 0)
    ((* ?a 0) 0)
    ((* 1 ?a) ?a)
    ((* ?a 1) ?a)))

(define (unknown? pattern) (memq pattern '(?a ?b)))

(define (match pattern term bindings)
  (cond ((not bindings) #f)
        ((unknown? pattern)
         (let ((bound (assq pattern bindings)))
           (if bound
               (and (equal? (cdr bound) term) bindings)
               (cons (cons pattern term) bindings))))
        ((pair? pattern)
         (and (pair? term) (match (cdr pattern) (cdr term) (match (car pattern) (car term) bindings))))
        (else (and (eqv? pattern term) bindings))))

(define (instantiate template bindings)
  (cond ((unknown? template) (cdr (assq template bindings)))
        ((pair? template) (simplify (map (lambda (part) (instantiate part bindings)) template)))
        (else template)))

(define (simplify term)
  (let try ((rules rules))
    (cond ((null? rules) term)
          ((match (caar rules) term '()) => (lambda (bindings) (instantiate (cadar rules) bindings)))
          (else (try (cdr rules))))))

(define (size term) (if (pair? term) (apply + (map size term)) 1))

(define (run)
  (do ((n 0 (+ n 1)) (term '(* (sin (* x x)) (cos (+ x y))) (simplify `(d ,term))))
      ((= n 8) (size term))))

(define expected 103830)
