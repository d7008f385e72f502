;; Records: a persistent balanced tree of accounts, whose balances change in place.

(define-record-type node (make-node key value left right height) node?
  (key node-key) (value node-value) (left node-left) (right node-right) (height node-height))

(define-record-type account (make-account balance) account? (balance balance set-balance!))

(define (height tree) (if (node? tree) (node-height tree) 0))

(define (with-children tree left right)
  (make-node (node-key tree) (node-value tree) left right (+ 1 (max (height left) (height right)))))

(define (rotate-left tree)
  (let ((right (node-right tree)))
    (with-children right (with-children tree (node-left tree) (node-left right)) (node-right right))))

(define (rotate-right tree)
  (let ((left (node-left tree)))
    (with-children left (node-left left) (with-children tree (node-right left) (node-right tree)))))

(define (tilt tree) (- (height (node-right tree)) (height (node-left tree))))

(define (balanced tree left right)
  (case (- (height right) (height left))
    ((2) (rotate-left (with-children tree left (if (negative? (tilt right)) (rotate-right right) right))))
    ((-2) (rotate-right (with-children tree (if (positive? (tilt left)) (rotate-left left) left) right)))
    (else (with-children tree left right))))

(define (insert tree key value)
  (cond ((not tree) (make-node key value #f #f 1))
        ((< key (node-key tree)) (balanced tree (insert (node-left tree) key value) (node-right tree)))
        (else (balanced tree (node-left tree) (insert (node-right tree) key value)))))

(define (lookup tree key)
  (cond ((not tree) #f)
        ((= key (node-key tree)) (node-value tree))
        (else (lookup (if (< key (node-key tree)) (node-left tree) (node-right tree)) key))))

(define (total tree)
  (if tree (+ (balance (node-value tree)) (total (node-left tree)) (total (node-right tree))) 0))

(define (run)
  (let loop ((n 0) (seed 1) (tree #f))
    (if (= n 30000)
        (list (height tree) (total tree))
        (let* ((key (modulo seed 9973)) (found (lookup tree key)))
          (when found (set-balance! found (+ (balance found) n)))
          (loop (+ n 1)
                (modulo (* seed 48271) 2147483647)
                (if found tree (insert tree key (make-account n))))))))

(define expected '(16 449985000))
