;; Association lists with numbers, symbols, strings and lists as keys: joins and counts.

(define (range from to) (if (= from to) '() (cons from (range (+ from 1) to))))

(define (field name row) (cdr (assq name row)))

(define cities (map (lambda (n) (string-append "city-" (number->string n))) (range 0 40)))

(define customers
  (map (lambda (id) `(,id (city . ,(list-ref cities (modulo (* id 7) 40))) (tier . ,(modulo id 3))))
       (range 0 150)))

(define (order n)
  `((number . ,n)
    (customer . ,(modulo (* n 37) 150))
    (item . ,(list-ref '(tea rice salt oil figs) (modulo (quotient n 7) 5)))
    (amount . ,(+ 1 (modulo n 9)))))

(define (with-customer row) (append row (cdr (assv (field 'customer row) customers))))

(define (totals-by key rows)
  (let loop ((rows rows) (totals '()))
    (if (null? rows)
        totals
        (let* ((group (key (car rows))) (entry (assoc group totals)) (amount (field 'amount (car rows))))
          (cond (entry (set-cdr! entry (+ (cdr entry) amount))
                       (loop (cdr rows) totals))
                (else (loop (cdr rows) (cons (cons group amount) totals))))))))

(define (run)
  (let ((rows (map (lambda (n) (with-customer (order n))) (range 0 20000))))
    (map (lambda (key) (apply max (map cdr (totals-by key rows))))
         (list (lambda (row) (field 'city row))
               (lambda (row) (list (field 'item row) (field 'tier row)))))))

(define expected '(2813 8010))
