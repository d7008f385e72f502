;; Regular expressions, dates, decimals and CSV at their edges.

(regexp-match "(a)|(b)" "b")                                      ;=> ("b" #f "b")
(regexp-match-positions "b+" "abbcb" 2 4)                         ;=> ((2 . 3))
(regexp-match* "\\d" "1234" 1 3)                                  ;=> ("2" "3")
(regexp-match-groups* "(\\w)=(\\d)" "a=1 b=2")                    ;=> (("a=1" "a" "1") ("b=2" "b" "2"))
(regexp-match-named "(?P<y>\\d+)-(\\d+)(?P<z>Z)?" "2024-03")      ;=> #hash(("y" . "2024") ("z" . #f))
(map (lambda (s) (regexp-match-exact? "a|ab" s)) '("ab" "abc"))   ;=> (#t #f)
(regexp-replace "(?i)é" "ÉtÉ" "<\\0>")                            ;=> "<É>tÉ"
(regexp-replace* "x" "axb" (regexp-replace-quote "\\1"))          ;=> "a\\1b"
(regexp-split "(,)\\s*" ",a, b")                                  ;=> ("" "a" "b")
(string-split "a1b22c" #px"\\d+")                                 ;=> ("a" "b" "c")
(regexp-replace "a" "a" "\\2")                                    ;!! regexp-replace: invalid group reference 2
(regexp "(?P<1>a)")                                               ;!! regexp: bad character in group name '1' at position 4
(regexp-replace* "a" "a" string-length)                           ;!! expected the procedure to give a string, got 1
(regexp-match "a" "a" 2)                                          ;!! regexp-match: expected an index from 0 to 1

(string-replace "a.b.c" "." "\\1")                                ;=> "a\\1b\\1c"
(string-replace "aaa" "a" "b" 2)                                  ;=> "bba"
(string-replace "a1" #px"\\d" "")                                 ;=> "a"
(string-replace "It's easy" "hard" 5 9)                           ;=> "It's hard"
(let* ((s (string #\a)) (t (string-replace s "x" "y"))) (eq? s t)) ;=> #f

;; An inherited pattern or subject that has been written to.
(define pattern (make-string 40 #\a))
(regexp-match? pattern (make-string 40 #\a))                      ;=> #t
(string-set! pattern 39 #\b)
(list (regexp-match? pattern (make-string 40 #\a)) (regexp-match "ab" pattern))   ;=> (#f ("ab"))

(map string->date '("20240301" " 2024-W09-5\n" "2024-03-01 09:30" "2024-03-01t09:30:00.5z"))
  ;=> (#date"2024-03-01" #date"2024-03-01" #date"2024-03-01T09:30:00" #date"2024-03-01T09:30:00.500000+00:00")
(string->date "2024-07-01T10:00Z[Europe/Paris]")                  ;=> #date"2024-07-01T12:00:00+02:00[Europe/Paris]"
(string->date "2024-02-30")                                       ;!! expected a date in ISO 8601, got "2024-02-30"
(string->date "2024-03-01+01:00")                                 ;!! expected a date in ISO 8601
(string->date "30/02/2024" "%d/%m/%Y")                            ;!! day is out of range for month
(string->date "2024" "%Q")                                        ;!! unknown directive %Q
(string->date "2024-03-01 09:30:00" "%F %T")                      ;=> #date"2024-03-01T09:30:00"
(date->string (make-date 2024 3 1 9 5) "~d/~m/~Y ~3")             ;=> "01/03/2024 09:05:00"
(make-date 2023 2 29)                                             ;!! make-date: no such year, month and day: 2023 2 29
(make-date 2024 1 1 24)                                           ;!! make-date: no such hour: 24
(make-date 2024 1 1 0 0 0 "../etc/passwd")                        ;!! make-date: no such time zone
(make-date 2024 3 31 2 30 0 "Europe/Paris")                       ;=> #date"2024-03-31T03:30:00+02:00[Europe/Paris]"
(date->string (date-add (make-date 2024 10 27 2 30 0 "Europe/Paris") 1 'hour) "%R %Z")   ;=> "02:30 CET"
(date-add (make-date 9999 12 31) 1)                               ;!! date-add: the date is outside the years 1 to 9999
(date-add (make-date 2024 2 29) -1 'years)                        ;=> #date"2023-02-28"
(date-add (make-date 2024 1 1) 1.5 'hours)                        ;=> #date"2024-01-01T01:30:00"
(map (lambda (day) (date-difference (make-date 2024 3 day) (make-date 2000 3 2) 'years)) '(1 2))   ;=> (23 24)
(date-difference (make-date 2024 1 16) (make-date 2024 3 15) 'months)   ;=> -1
(date=? #date"2024-01-01T01:00+01:00" #date"2024-01-01T00:00Z")   ;=> #t
(date<? (make-date 2024 1 1) (seconds->date 0))                   ;!! only one of the dates has a time zone
(hash-table-ref '#hash((#date"2024-01-01" . 1)) (make-date 2024 1 1))   ;=> 1
(list (term? (make-date 2024 1 1)) (date? (term 'date 1 #f #f #f)))     ;=> (#f #f)
(json->string (list (seconds->date 3/2 "-03:30")))                ;=> "[\"1969-12-31T20:30:01.500000-03:30\"]"
(read (open-input-string "#date\"2024-01-01[UTC]\""))             ;!! a date is written like
(current-date)                                                    ;!! current-date: access to the clock was not granted

(map string->decimal '(" -1,234.50 " ".5" "7." "1e-2" "" "." "1/2" "12,34" "1,2345" "0,123" "$1"))
  ;=> (-2469/2 1/2 7 1/100 #f #f #f #f #f #f #f)
(string->decimal "1\xa0;234,5" " " ",")                           ;=> 2469/2
(map real->decimal-string '(-1/1000 1/3 1e21))                    ;=> ("0.00" "0.33" "1000000000000000000000.00")
(real->decimal-string -1234567 0 'floor " ")                      ;=> "-1 234 567"
(round-decimal 1250 -2 'half-up)                                  ;=> 1300
(round-decimal +inf.0 2)                                          ;!! round-decimal: expected a finite real number

(csv->list "a,\"b\nc\n")                                          ;!! csv->list: the quote at line 1, column 3 is never closed
(csv->tables " a , b,,\n1\n,,\n2,3,,\n")                          ;=> (#hash(("a" . "1") ("b" . "")) #hash(("a" . "2") ("b" . "3")))
(csv->tables "a, b\n  \n1, \"2, 3\"\n")                           ;=> (#hash(("a" . "1") ("b" . "2, 3")))
(csv->tables "a,b\n1, 2\n")                                       ;=> (#hash(("a" . "1") ("b" . " 2")))
(csv->tables "a,a\n")                                             ;!! two columns have the name "a"
(csv->tables "a\n1,2\n")                                          ;!! this row has more fields than the header: ("1" "2")
(csv->list (list->csv '(("sep=;") ("a;b"))))                      ;=> (("sep=;") ("a;b"))
(csv->tables (tables->csv '(#hash(("a;b" . "c;d")))))             ;=> (#hash(("a;b" . "c;d")))
(tables->csv '(#hash((a . 1/3)) #hash((b . #t) (a . 1/8))) ";")   ;=> "a;b\r\n0.3333333333333333;\r\n0.125;true\r\n"
(list (csv->list "") (csv->tables "") (list->csv '()) (tables->csv '()))   ;=> (() () "" "")

;; A program's own definitions of these names stand, whatever it then imports.
(define-library (mine) (export string-replace) (import (scheme base) (strobe)) (begin (define (string-replace s) 'mine)))
(import (mine) (strobe))
(define (make-date) 'today)
(define-record-type regexp (regexp-quote) regexp?)
(list (string-replace "") (make-date) (regexp-match #px"a" "a") (string->decimal "1"))   ;=> (mine today ("a") 1)
