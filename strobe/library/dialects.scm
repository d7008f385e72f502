;; What programs that were written for MIT Scheme or Guile most often need, under the names that it has there.

(define list-head take)
(define (sublist items start end)
  (%check-range 'sublist start end (length (%check-list 'sublist items)))
  (take (list-tail items start) (- end start)))

(define (reduce-left combine if-empty items)
  (%check-procedure 'reduce-left combine)
  (if (null? (%check-list 'reduce-left items)) if-empty (fold-left combine (car items) (cdr items))))

(define (%rounded-to-exact who round number) (exact (round (%check who rational? "a finite real number" number))))
(define (floor->exact number) (%rounded-to-exact 'floor->exact floor number))
(define (ceiling->exact number) (%rounded-to-exact 'ceiling->exact ceiling number))
(define (round->exact number) (%rounded-to-exact 'round->exact round number))
(define (truncate->exact number) (%rounded-to-exact 'truncate->exact truncate number))

(define (string-concatenate strings) (string-join (%check-each 'string-concatenate %check-string strings) ""))

(define make-equal-hash-table make-hash-table)
(define hash-table/put! hash-table-set!)
(define hash-table/get hash-table-ref/default)
(define hash-set! hash-table-set!)
(define hash-remove! hash-table-delete!)
(%define-with-options (hash-ref table key) ((default #f))
  (hash-table-ref/default (%check 'hash-ref hash-table? "a hash table" table) key default))

(%define-with-options (write-line value) ((port (current-output-port)))
  (%put-text! 'write-line port (string-append (%write->string value 1) "\n")))

(define get-line read-line)
(define (get-string-all port)
  (%check-port 'get-string-all port 'textual-input)
  (let gather ((pieces '()))
    (let ((piece (read-string 4096 port)))
      (if (eof-object? piece) (string-concatenate (reverse pieces)) (gather (cons piece pieces))))))

(define user-initial-environment %top-environment)
(define system-global-environment %top-environment)

(define-syntax fluid-let
  (syntax-rules ()
    ((_ ((name value) ...) body ...) (%fluid-let ((name value) ...) () body ...))))

;; Each name gets a variable for the value that it does not have just now.
(define-syntax %fluid-let
  (syntax-rules ()
    ((_ () ((name value other) ...) body ...)
     (let ((other value) ...)
       (define (swap) (let ((held name)) (set! name other) (set! other held)) ... #!unspecified)
       (dynamic-wind swap (lambda () body ...) swap)))
    ((_ ((name value) . later) (done ...) body ...) (%fluid-let later (done ... (name value other)) body ...))))

(define-syntax use-modules
  (syntax-rules ()
    ((_ name ...) (for-each %check-guile-module '(name ...)))))

;; A program sees every standard name already, so this only refuses a module whose names it would miss.
(define (%check-guile-module name)
  (unless (or (member name '((ice-9 format) (ice-9 rdelim) (ice-9 receive) (ice-9 textual-ports)))
              (and (list? name) (= (length name) 2) (eq? (car name) 'srfi) (memq (cadr name) (features))))
    (error "use-modules: no such module:" name)))
