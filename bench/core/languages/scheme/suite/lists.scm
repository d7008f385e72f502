;; Higher-order list code: permutations, matrices as lists of rows, and a merge sort.

(define (fold-left* f result items)
  (if (null? items) result (fold-left* f (f result (car items)) (cdr items))))

(define (keep wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (keep wanted? (cdr items))))
        (else (keep wanted? (cdr items)))))

(define (flat-map f items) (apply append (map f items)))

(define (permutations items)
  (if (null? items)
      '(())
      (flat-map (lambda (first)
                  (map (lambda (rest) (cons first rest))
                       (permutations (keep (lambda (item) (not (= item first))) items))))
                items)))

(define (dot a b) (apply + (map * a b)))

(define (product a b)
  (let ((columns (apply map list b)))
    (map (lambda (row) (map (lambda (column) (dot row column)) columns)) a)))

(define (merge-sort items less?)
  (define (merge a b)
    (cond ((null? a) b)
          ((null? b) a)
          ((less? (car b) (car a)) (cons (car b) (merge a (cdr b))))
          (else (cons (car a) (merge (cdr a) b)))))
  (define (merge-pairs runs)
    (if (or (null? runs) (null? (cdr runs)))
        runs
        (cons (merge (car runs) (cadr runs)) (merge-pairs (cddr runs)))))
  (do ((runs (map list items) (merge-pairs runs))) ((null? (cdr runs)) (car runs))))

(define (run)
  (let* ((rows (permutations '(1 2 3 4 5 6 7)))
         (mixed (product rows (map (lambda (n) (list-ref rows (* n 611))) '(1 2 3 4 5 6 7))))
         (sorted (merge-sort (flat-map (lambda (row) (keep odd? row)) mixed) <)))
    (fold-left* (lambda (sum n) (modulo (+ (* sum 3) n) 1000003)) 0 sorted)))

(define expected 20571)
