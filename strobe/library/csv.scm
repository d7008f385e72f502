;; CSV, as lists of rows of strings, or as a hash table for each row below a header.

(define (%check-delimiter who delimiter)
  (let ((char (if (and (string? delimiter) (= (string-length delimiter) 1)) (string-ref delimiter 0) delimiter)))
    (if (and (char? char) (not (memq char '(#\" #\newline #\return))))
        char
        (%wrong-type who "one character, and no quote or line end, as the delimiter" delimiter))))

(define (%csv-source-text who source)
  (define (all-from read)
    (let loop ((parts '()))
      (let ((part (read 1000000000 source)))
        (if (eof-object? part) (reverse parts) (loop (cons part parts))))))
  (cond ((string? source) source)
        ((bytevector? source)
         (or (%decode-text source) (%read-error (%message-from who "the text is not UTF-8, UTF-16 or Windows-1252"))))
        ((not (input-port? source)) (%wrong-type who "a string, a bytevector or an input port" source))
        ((textual-port? source) (%check-port who source 'textual-input) (apply string-append (all-from read-string)))
        (else (%check-port who source 'binary-input)
              (%csv-source-text who (apply bytevector-append (all-from read-bytevector))))))

;; What may come before the rows: a byte-order mark, and the line by which Excel names a delimiter.
(define %csv-preamble "\\A\\ufeff?(?:sep=([^\"\\r\\n])(?:\\r\\n|[\\r\\n]|\\Z))?")

;; The first line that is not blank, without what is in quotes.
(define (%bare-header text start)
  (regexp-replace* "\"[^\"]*+\"" (car (regexp-match "[\\r\\n]*+(?:\"[^\"]*+\"|[^\\r\\n])*+" text start)) ""))

;; Whichever delimiter the header has most of, with a comma first among equals.
(define (%header-delimiter bare)
  (reduce (lambda (other best) (if (> (string-count bare other) (string-count bare best)) other best))
          #f
          '(#\, #\; #\tab #\|)))

;; Whether it is typed like "a, b, c", so that such spaces are not data.
(define (%spaced-header? bare delimiter)
  (let ((later-names (cdr (string-split bare delimiter))))
    (and (pair? later-names) (every (lambda (name) (string-prefix? " " name)) later-names))))

(define (%csv-rows who source delimiter has-header?)
  (let* ((given (and delimiter (%check-delimiter who delimiter)))
         (text (%csv-source-text who source))
         (preamble (regexp-match-positions %csv-preamble text))
         (start (cdar preamble))
         (bare (if has-header? (%bare-header text start) ""))
         (delimiter (or given (and (cadr preamble) (string-ref text (caadr preamble))) (%header-delimiter bare)))
         (rows (%parse-csv text start delimiter (%spaced-header? bare delimiter))))
    (if (exact-integer? rows)
        (%read-error (%message-from who (string-append "the quote"
                                                       (%describe-position (%make-port 'textual-input #t text rows #f #f))
                                                       " is never closed")))
        rows)))

(%define-with-options (csv->list source) ((delimiter #f))
  (%csv-rows 'csv->list source delimiter #f))

;; Spreadsheets often end every line with empty fields.
(define (%csv-header who row)
  (let ((names (reverse (drop-while string-null? (reverse (map string-trim-both row))))) (seen (%make-table #f #f)))
    (for-each (lambda (name)
                (when (%table-ref seen name #f) (%read-error (%message-from who "two columns have the name") name))
                (%table-set! seen name #t))
              names)
    names))

(define (%blank-fields? fields) (every (lambda (field) (string-null? (string-trim field))) fields))

(define (%row->table who header row)
  (let ((table (%make-table #f #f)))
    (let loop ((names header) (fields row))
      (cond ((pair? names)
             (%table-set! table (car names) (if (pair? fields) (car fields) (string)))
             (loop (cdr names) (if (pair? fields) (cdr fields) '())))
            ((%blank-fields? fields) table)
            (else (%read-error (%message-from who "this row has more fields than the header:") row))))))

(%define-with-options (csv->tables source) ((delimiter #f))
  (let ((rows (remove %blank-fields? (%csv-rows 'csv->tables source delimiter #t))))
    (if (null? rows)
        '()
        (let ((header (%csv-header 'csv->tables (car rows))))
          (map (lambda (row) (%row->table 'csv->tables header row)) (cdr rows))))))


(define (%csv-field who value)
  (cond ((string? value) value)
        ((json-null? value) "")
        ((boolean? value) (if value "true" "false"))
        ((and (real? value) (exact? value) (not (integer? value))) (%ratio->decimal-text value))
        ((or (real? value) (symbol? value) (char? value) (date? value)) (%write->string value 0))
        (else (%wrong-type who "a value that a field of CSV can hold" value))))

(define (%sequence->list who value)
  (if (vector? value) (vector->list value) (%check who list? "a list or a vector" value)))

;; The first row is all in quotes if a reader would otherwise mistake its delimiter, its spaces or its start.
(define (%rows->csv who rows delimiter has-header?)
  (define (line row quoted?)
    (%csv-line (map (lambda (value) (%csv-field who value)) (%sequence->list who row)) delimiter quoted?))
  (if (null? rows)
      (string)
      (let* ((first (line (car rows) #f))
             (bare (if has-header? (%bare-header first 0) ""))
             (misleads? (or (> (cdar (regexp-match-positions %csv-preamble first)) 0)
                            (and (eq? delimiter #\,) (not (eq? (%header-delimiter bare) #\,)))
                            (%spaced-header? bare delimiter))))
        (apply string-append (if misleads? (line (car rows) #t) first) (map (lambda (row) (line row #f)) (cdr rows))))))

(%define-with-options (list->csv rows) ((delimiter #\,))
  (%rows->csv 'list->csv (%sequence->list 'list->csv rows) (%check-delimiter 'list->csv delimiter) #f))

(define (%all-keys tables)
  (let ((seen (%make-table #f #f)))
    (for-each (lambda (table) (for-each (lambda (key) (%table-set! seen key #t)) (hash-table-keys table))) tables)
    (hash-table-keys seen)))

(%define-with-options (tables->csv tables) ((delimiter #\,) (columns #f))
  (let* ((who 'tables->csv)
         (tables (%check-each who (lambda (who table) (%check who hash-table? "a hash table" table))
                              (%sequence->list who tables)))
         (header (if columns (%sequence->list who columns) (%all-keys tables))))
    (define (row table) (map (lambda (key) (hash-table-ref/default table key "")) header))
    (%rows->csv who (if (null? header) '() (cons header (map row tables))) (%check-delimiter who delimiter) #t)))
