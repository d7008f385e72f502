;; Regular expressions, with Racket's names and orders of arguments, and the syntax of Python's `re`. A pattern is a
;; string or a regexp, which holds only its source: the machine keeps the programs that it has compiled.

;; The reader makes these too.
(define-record-type %regexp (%make-regexp source) regexp? (source %regexp-source))

(define (%pattern-source who pattern)
  (cond ((string? pattern) pattern)
        ((regexp? pattern) (%regexp-source pattern))
        (else (%wrong-type who "a regexp or a string" pattern))))

(define (regexp pattern)
  (let ((source (string-copy (%pattern-source 'regexp pattern))))
    (%regexp-names 'regexp source)
    (%make-regexp source)))

(define pregexp regexp)

(define (regexp-quote text)
  (%regexp-substitute 'regexp-quote "[][(){}?*+|^$\\\\.&~#\\s-]" (%check-string 'regexp-quote text) "\\\\\\g<0>" #f))

(define (regexp-replace-quote text)
  (%regexp-substitute 'regexp-replace-quote "\\\\" (%check-string 'regexp-replace-quote text) "\\\\\\\\" #f))


;; The ways of matching, which core/runtime/regex/matcher.pxi defines.
(define %anywhere 0)
(define %whole-text 3)
(define %not-empty-at-start 4)

;; A match is a list of each group's (start . end) or #f, the whole first. `bounds` is the optional start and end.
(define (%first-match who pattern text bounds how)
  (let ((source (%pattern-source who pattern)) (size (%string-size who text)))
    (let ((start (if (pair? bounds) (car bounds) 0))
          (end (if (and (pair? bounds) (pair? (cdr bounds))) (cadr bounds) size)))
      (when (> (length bounds) 2) (%fail who "too many arguments, starting at" (caddr bounds)))
      (%check-range who start end size)
      (%regexp-search who source text start end how))))

;; Gives what `take` makes of each of at most so many matches, or of all if `most` is #f.
(define (%each-match who pattern text bounds most take)
  (let loop ((match (%first-match who pattern text bounds %anywhere)) (found '()) (count 1))
    (cond ((not match) (reverse found))
          ((eqv? count most) (reverse (cons (take match) found)))
          (else (loop (%regexp-search who (%pattern-source who pattern) text (cdar match)
                                      (if (= (length bounds) 2) (cadr bounds) (string-length text))
                                      (if (= (caar match) (cdar match)) %not-empty-at-start %anywhere))
                      (cons (take match) found)
                      (+ count 1))))))

(define (%span-text text span) (and span (substring text (car span) (cdr span))))
(define (%group-texts text match) (and match (map (lambda (span) (%span-text text span)) match)))

(define (regexp-match pattern text . bounds)
  (%group-texts text (%first-match 'regexp-match pattern text bounds %anywhere)))

(define (regexp-match? pattern text . bounds) (pair? (%first-match 'regexp-match? pattern text bounds %anywhere)))
(define (regexp-match-exact? pattern text) (pair? (%first-match 'regexp-match-exact? pattern text '() %whole-text)))
(define (regexp-match-positions pattern text . bounds) (%first-match 'regexp-match-positions pattern text bounds %anywhere))

(define (regexp-match-named pattern text . bounds)
  (let ((match (%first-match 'regexp-match-named pattern text bounds %anywhere)) (table (%make-table #f #f)))
    (and match
         (begin (for-each (lambda (name span) (when name (%table-set! table name (%span-text text span))))
                          (%regexp-names 'regexp-match-named (%pattern-source 'regexp-match-named pattern))
                          match)
                table))))

(define (regexp-match* pattern text . bounds)
  (%each-match 'regexp-match* pattern text bounds #f (lambda (match) (%span-text text (car match)))))

(define (regexp-match-groups* pattern text . bounds)
  (%each-match 'regexp-match-groups* pattern text bounds #f (lambda (match) (%group-texts text match))))

(define (regexp-match-positions* pattern text . bounds) (%each-match 'regexp-match-positions* pattern text bounds #f car))

(define (%split-at-matches who pattern text)
  (let loop ((spans (%each-match who pattern text '() #f car)) (start 0) (fields '()))
    (if (null? spans)
        (reverse (cons (string-copy text start) fields))
        (loop (cdr spans) (cdar spans) (cons (substring text start (caar spans)) fields)))))

(define (regexp-split pattern text) (%split-at-matches 'regexp-split pattern text))


;; All the matches are found before the procedure is first called, so it may suspend, or return twice.
(define (%replace-by-calls who pattern text procedure most)
  (let loop ((matches (%each-match who pattern text '() most values)) (start 0) (parts '()))
    (if (null? matches)
        (apply string-append (reverse (cons (string-copy text start) parts)))
        (let* ((span (caar matches)) (inserted (apply procedure (%group-texts text (car matches)))))
          (%check who string? "the procedure to give a string" inserted)
          (loop (cdr matches) (cdr span) (cons* inserted (substring text start (car span)) parts))))))

(define (%replace who pattern text insert most)
  (cond ((procedure? insert) (%replace-by-calls who pattern text insert most))
        ((string? insert) (%regexp-substitute who (%pattern-source who pattern) (%check-string who text) insert most))
        (else (%wrong-type who "a string or a procedure" insert))))

(define (regexp-replace pattern text insert) (%replace 'regexp-replace pattern text insert 1))
(define (regexp-replace* pattern text insert) (%replace 'regexp-replace* pattern text insert #f))

;; With an index as its third argument, this is SRFI 13's procedure of the same name.
(%define-with-options (string-replace text old new) ((limit #f))
  (%check-string 'string-replace text)
  (cond ((exact-integer? new)
         (%check-range 'string-replace new limit (string-length text))
         (string-append (substring text 0 new) (%check-string 'string-replace old) (string-copy text limit)))
        (else (%regexp-substitute 'string-replace
                                  (if (string? old) (regexp-quote old) (%pattern-source 'string-replace old))
                                  text
                                  (regexp-replace-quote (%check-string 'string-replace new))
                                  (and limit (%check-count 'string-replace limit))))))
