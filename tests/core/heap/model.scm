;; The Scheme half of model.py: the kinds of object that need definitions, and a description of the whole heap.

(define-record-type triple (make-triple a b c) triple? (a a set-a!) (b b set-b!) (c c set-c!))
(define (triple-ref triple slot) ((list-ref (list a b c) slot) triple))
(define (triple-set! triple slot value) ((list-ref (list set-a! set-b! set-c!) slot) triple value))

(define (pair-ref pair slot) (if (= slot 0) (car pair) (cdr pair)))
(define (pair-set! pair slot value) (if (= slot 0) (set-car! pair value) (set-cdr! pair value)))

(define (make-closure captured)
  (lambda new (if (pair? new) (set! captured (car new)) captured)))

;; Slots stand for keys of several types, and a zero for no entry.
(define (key-for slot)
  (case (modulo slot 3) ((0) slot) ((1) (number->string slot)) (else (list 'key slot))))
(define (table-ref table slot) (hash-table-ref/default table (key-for slot) 0))
(define (table-set! table slot value)
  (if (eqv? value 0) (hash-table-delete! table (key-for slot)) (hash-table-set! table (key-for slot) value)))
(define (make-table size fill)
  (let ((table (make-hash-table)))
    (do ((slot 0 (+ slot 1))) ((= slot size) table) (table-set! table slot fill))))

;; A continuation that answers requests. Slot 0 is an assigned variable in its frames, slot 1 a plain one, and
;; slot 2 its binding of a parameter.
(define carried (make-parameter #f))
(define (make-job fill)
  (call/cc
   (lambda (made)
     (let ((assigned fill))
       (parameterize ((carried fill))
         (let ((request (call/cc made)))
           (if (pair? (cdr request)) (set! assigned (cadr request)))
           ((car request) (vector assigned fill (carried)))))))))
(define (resume job . new) (call/cc (lambda (return) (job (cons return new)))))

(define marks (make-hash-table eq?))

;; Under a tight memory limit, replacing this makes the environment compact itself in the middle of a turn.
(define ballast (list #f))
(define (replace-ballast!) (set-car! ballast (make-bytevector 400000)))

(define (churn count) (do ((i 0 (+ i 1))) ((= i count)) (make-vector 20000 i)))

(define (contents object kind size)
  (define (each read) (map (lambda (slot) (read object slot)) (iota size)))
  (case kind
    ((pair) (each pair-ref))
    ((vector) (vector->list object))
    ((string) (map char->integer (string->list object)))
    ((bytevector) (map char->integer (string->list (utf8->string object))))
    ((record) (each triple-ref))
    ((table) (each table-ref))
    ((closure parameter) (list (object)))
    ((promise) (list (force object)))
    ((continuation) (vector->list (resume object)))))

;; Walks breadth first, numbering objects by eq?. `shapes` gives the kind and size of each, in that order.
(define (describe roots shapes)
  (define found (list 'objects))
  (define (refer value)
    (if (or (number? value) (symbol? value))
        value
        (let search ((before found) (number 0))
          (if (null? (cdr before)) (set-cdr! before (list value)))
          (if (eq? (cadr before) value) (list number) (search (cdr before) (+ number 1))))))
  (define (refer-all values)
    (let loop ((values values) (references '()))
      (if (null? values) (reverse references) (loop (cdr values) (cons (refer (car values)) references)))))
  (let loop ((rows (list (refer-all roots))) (before found) (shapes shapes))
    (if (null? shapes)
        (reverse rows)
        (let ((object (cadr before)))
          (loop (cons (cons (hash-table-ref/default marks object #f) (refer-all (apply contents object (car shapes))))
                      rows)
                (cdr before)
                (cdr shapes))))))
