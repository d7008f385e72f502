;; SRFI 69 on the core's hash tables, which compare keys by `eqv?` or `equal?`.
;;
;; A table with any other equivalence stores each class of keys under its first member, and has an index
;; from hashes to those members. Sizes, listings and printing therefore need no special case.

(define-record-type %key-index
  (%make-key-index same? hash buckets)
  %key-index?
  (same? %key-index-equivalence)
  (hash %key-index-hash)
  (buckets %key-index-buckets))

(define (%check-table who value)
  (if (hash-table? value) value (%wrong-type who "a hash table" value)))

(define (%bounded who bits bound)
  (cond ((not bound) (abs bits))
        ((and (exact-integer? bound) (positive? bound)) (modulo bits bound))
        (else (%wrong-type who "a positive exact integer" bound))))

(%define-with-options (hash value) ((bound #f))
  (%bounded 'hash (%equal-hash value) bound))

(%define-with-options (hash-by-identity value) ((bound #f))
  (%bounded 'hash-by-identity (%eqv-hash value) bound))

(%define-with-options (string-hash text) ((bound #f))
  (%bounded 'string-hash (%equal-hash (%check-string 'string-hash text)) bound))

(%define-with-options (string-ci-hash text) ((bound #f))
  (%bounded 'string-ci-hash (%equal-hash (%folded-string 'string-ci-hash text)) bound))

;; For an unknown equivalence, only a constant is sure to give equivalent keys one hash.
(define (%hash-for same?)
  (cond ((eq? same? string-ci=?) string-ci-hash)
        ((eq? same? char=?) hash)
        ((eq? same? char-ci=?) (lambda (char) (hash (char-foldcase char))))
        ((eq? same? =) (lambda (number) (hash (+ 0.0 (real-part number)))))
        (else (lambda (key) 0))))

;; Other Schemes pass a bound too, so a program's hash function may insist on one.
(define (%of-key-alone hash)
  (let ((formals (and (%own-procedure? hash) (cadr (procedure-source hash)))))
    (if (and (pair? formals) (pair? (cdr formals)))
        (lambda (key) (hash key #x3fffffff))
        hash)))

;; After the equivalence may come a hash function. Hints such as a size are ignored, and as in Guile one may stand alone.
(define (%new-table who options)
  (let ((same? (if (or (null? options) (exact-integer? (car options))) equal? (%check-procedure who (car options)))))
    (cond ((or (eq? same? equal?) (eq? same? string=?)) (%make-table #f #f))
          ((or (eq? same? eqv?) (eq? same? eq?)) (%make-table #t #f))
          (else (%make-table #t (%make-key-index same?
                                                 (%of-key-alone (or (find procedure? (cdr options)) (%hash-for same?)))
                                                 (%make-table #t #f)))))))

(define (make-hash-table . options) (%new-table 'make-hash-table options))

(define (alist->hash-table entries . options)
  (let ((table (%new-table 'alist->hash-table options)))
    (for-each (lambda (entry)
                (unless (hash-table-exists? table (car entry))
                  (hash-table-set! table (car entry) (cdr entry))))
              (%check-each 'alist->hash-table %check-pair entries))
    table))

(define (hash-table-equivalence-function table)
  (cond ((%table-custom (%check-table 'hash-table-equivalence-function table)) => %key-index-equivalence)
        ((%table-by-eqv? table) eqv?)
        (else equal?)))

(define (hash-table-hash-function table)
  (cond ((%table-custom (%check-table 'hash-table-hash-function table)) => %key-index-hash)
        ((%table-by-eqv? table) hash-by-identity)
        (else hash)))


;; Passes on the index's buckets, the key's hash, its bucket, and the bucket's tail at the key, or #f.
(define (%locate-key table key proceed)
  (let* ((index (%table-custom table))
         (buckets (%key-index-buckets index))
         (bits ((%key-index-hash index) key))
         (bucket (%table-ref buckets bits '()))
         (found (member key bucket (%key-index-equivalence index))))
    (cond ((and (not found) (%table-ref buckets (eof-object) #f))
           (%repair-index! table index buckets)
           (%locate-key table key proceed))
          (else (proceed buckets bits bucket found)))))

;; The loader adds the end-of-file object to the buckets when the keys' hashes may have changed since they were saved.
(define (%repair-index! table index buckets)
  (let* ((keys (hash-table-keys table))
         (hashes (map (%key-index-hash index) keys)))
    (%table-delete! buckets (eof-object))
    (unless (every (lambda (key bits) (memv key (%table-ref buckets bits '()))) keys hashes)
      (hash-table-clear! buckets)
      (for-each (lambda (key bits) (%table-set! buckets bits (cons key (%table-ref buckets bits '())))) keys hashes))))

(define (%custom-table-ref table key default)
  (%locate-key table key
               (lambda (buckets bits bucket found)
                 (if found (%table-ref table (car found) default) default))))

(define (%custom-table-set! table key value)
  (%locate-key table key
               (lambda (buckets bits bucket found)
                 (unless found (%table-set! buckets bits (cons key bucket)))
                 (%table-set! table (if found (car found) key) value))))

(define (%custom-table-delete! table key)
  (%locate-key table key
               (lambda (buckets bits bucket found)
                 (when found
                   (if (null? (cdr bucket))
                       (%table-delete! buckets bits)
                       (%table-set! buckets bits (delete (car found) bucket eq?)))
                   (%table-delete! table (car found))))))


;; No program can get hold of this pair, so no table holds it.
(define %absent (list 'absent))

(define (%look-up who table key if-absent)
  (let ((value (hash-table-ref/default (%check-table who table) key %absent)))
    (cond ((not (eq? value %absent)) value)
          (if-absent ((%check-procedure who if-absent)))
          (else (%fail who "no such key:" key)))))

(%define-with-options (hash-table-ref table key) ((if-absent #f) (if-present #f))
  (if (and if-present (hash-table-exists? (%check-table 'hash-table-ref table) key))
      ((%check-procedure 'hash-table-ref if-present) (hash-table-ref/default table key #f))
      (%look-up 'hash-table-ref table key if-absent)))

(define (hash-table-exists? table key)
  (not (eq? (hash-table-ref/default (%check-table 'hash-table-exists? table) key %absent) %absent)))

(define hash-table-contains? hash-table-exists?)

(%define-with-options (hash-table-update! table key update) ((if-absent #f))
  (%check-procedure 'hash-table-update! update)
  (hash-table-set! table key (update (%look-up 'hash-table-update! table key if-absent))))

(define (hash-table-update!/default table key update default)
  (%check-table 'hash-table-update!/default table)
  (%check-procedure 'hash-table-update!/default update)
  (hash-table-set! table key (update (hash-table-ref/default table key default))))


(define (%table-entries who table) (hash-table->alist (%check-table who table)))

(define (hash-table-keys table) (map car (%table-entries 'hash-table-keys table)))
(define (hash-table-values table) (map cdr (%table-entries 'hash-table-values table)))

(define (hash-table-walk table procedure)
  (%check-procedure 'hash-table-walk procedure)
  (for-each (lambda (entry) (procedure (car entry) (cdr entry))) (%table-entries 'hash-table-walk table)))

(define (hash-table-fold table combine seed)
  (%check-procedure 'hash-table-fold combine)
  (fold (lambda (entry result) (combine (car entry) (cdr entry) result)) seed (%table-entries 'hash-table-fold table)))

(%define-with-options (hash-table-count table) ((wanted? #f))
  (%check-table 'hash-table-count table)
  (cond (wanted? (%check-procedure 'hash-table-count wanted?)
                 (count (lambda (entry) (wanted? (car entry) (cdr entry))) (hash-table->alist table)))
        (else (hash-table-size table))))

(define (hash-table-clear! table)
  (for-each (lambda (entry) (hash-table-delete! table (car entry))) (%table-entries 'hash-table-clear! table)))

(define (hash-table-merge! table other)
  (%check-each 'hash-table-merge! %check-table (list table other))
  (hash-table-walk other (lambda (key value) (hash-table-set! table key value)))
  table)

;; Every copy is mutable, whatever the flag of other Schemes asks for.
(%define-with-options (hash-table-copy table) ((mutable? #t))
  (%check-table 'hash-table-copy table)
  (hash-table-merge! (make-hash-table (hash-table-equivalence-function table) (hash-table-hash-function table))
                     table))
