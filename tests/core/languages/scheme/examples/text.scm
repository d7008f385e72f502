;; Characters, strings, symbols, vectors and bytevectors.

(list (char-upcase #\é) (char-downcase #\Λ) (char-upcase #\ß) (digit-value #\٣) (char-alphabetic? #\字))
  ;=> (#\É #\λ #\ß 3 #t)
(list (string-upcase "straße") (string-downcase "ΟΔΟΣ") (string-ci=? "Straße" "STRASSE" "strasse"))
  ;=> ("STRASSE" "οδος" #t)
(list (char-ci<? #\a #\B #\c) (string<? "a" "ab" "b") (string-ci>? "a" "B") (symbol<? 'a 'b)) ;=> (#t #t #f #t)
(list (boolean=? #f #f #f) (symbol=? 'a 'a 'b) (symbol-append 'a '- 'b)) ;=> (#t #f a-b)
(let ((text (make-string 3 #\a))) (string-set! text 1 #\x1F686) (list (string-length text) (string->utf8 text 1 2)))
  ;=> (3 #u8(240 159 154 134))
(let ((text (string-copy "abcde"))) (string-copy! text 1 text 0 3) (string-fill! text #\- 4) text) ;=> "aabc-"
(list (string->symbol "a b") (string->symbol "") (string #\newline #\" #\\) #\space #\x0) ;=> (|a b| || "\n\"\\" #\space #\null)
(integer->char #xD800)                                            ;!! integer->char: expected
(utf8->string #u8(255))                                           ;!! utf8->string: expected
(string-ref "abc" 3)                                              ;!! string-ref: expected
(substring "abc" 2 1)                                             ;!! substring: expected
(char-ci=? #\a "a")                                               ;!! char-ci=?: expected a character, got "a"

(list (char-upcase #\ᾳ) (char-downcase #\İ) (char-foldcase #\İ) (char-foldcase #\ẞ) (char-foldcase #\ᾼ))   ;=> (#\ᾼ #\i #\İ #\ß #\ᾳ)
(map char-whitespace? '(#\x1c #\x1f #\xfeff #\x85 #\x3000 #\tab))   ;=> (#f #f #f #t #t #t)
(list (string-map char-upcase "abc") (string-map (lambda (a b) b) "abc" "xy") (string-reverse "abc"))
  ;=> ("ABC" "xy" "cba")
(with-output-to-string (lambda () (string-for-each write "ab") (string-for-each (lambda (a b) (display b)) "ab" "xyz")))
  ;=> "#\\a#\\bxy"
(string-map char->integer "a")                                    ;!! string-map: expected a character, got 97

(list (string-index "banana" #\a) (string-index "banana" #\a 2) (string-index "banana" char-numeric?)
      (string-index-right "banana" #\n) (string-count "banana" #\a 0 4)) ;=> (1 3 #f 4 2)
(list (string-contains "banana" "nan") (string-contains "banana" "nab") (string-search-forward "an" "banana" 2)
      (string-search-all "ana" "banana") (string-search-all "" "a"))     ;=> (2 #f 3 (1 3) (0 1))
(list (string-prefix? "ba" "banana") (string-prefix? "bananas" "banana") (string-suffix? "na" "banana")) ;=> (#t #f #t)
(list (string-split " a  b\n") (string-split "a,,b," #\,) (string-split "a::b" "::") (string-split "" #\,))
  ;=> (("a" "b") ("a" "" "b" "") ("a" "b") (""))
(list (string-join '("a" "b")) (string-join '("a" "" "b") ", ") (string-join '())) ;=> ("a b" "a, , b" "")
(map (lambda (trim) (list (trim " a ") (trim "  ") (trim "-a-" #\-))) (list string-trim string-trim-right string-trim-both))
  ;=> (("a " "" "a-") (" a" "" "-a") ("a" "" "a"))
(list (string-pad "42" 4 #\0) (string-pad "12345" 3) (string-pad-right "ab" 3) (string-pad-right "abc" 2))
  ;=> ("0042" "345" "ab " "ab")
(string-index "abc" #\a 4)                                        ;!! string-index: expected an index from 0 to 3, got 4
(string-split "abc" "")                                           ;!! string-split: expected
(string-join '("a" b))                                            ;!! string-join: expected a string, got b

(list (vector-map + #(1 2) #(10 20 30)) (vector-append #(1) #() #(2)) (vector-copy #(1 2 3) 1) (vector->list #(1 2 3) 1 2))
  ;=> (#(11 22) #(1 2) #(2 3) (2))
(list (vector->string #(1 #\a #\b) 1) (string->vector "abc" 0 2)) ;=> ("ab" #(#\a #\b))
(with-output-to-string (lambda () (vector-for-each display #(1 2)) (vector-for-each (lambda (a b) (display b)) #(1 2) #(x))))
  ;=> "12x"
(let ((items (vector 1 2 3 4))) (vector-copy! items 0 items 1) (vector-fill! items 'x 3) items) ;=> #(2 3 4 x)
(let ((bytes (make-bytevector 2 7))) (bytevector-u8-set! bytes 0 255) (bytevector-append bytes #u8(1))) ;=> #u8(255 7 1)
(vector-ref #(1) -1)                                              ;!! vector-ref: expected
(vector-ref #(1) 0.0)                                             ;!! vector-ref: expected
(vector-copy! (vector 1) 0 #(1 2))                                ;!! vector-copy!:
(bytevector 256)                                                  ;!! bytevector: expected
(make-vector -1)                                                  ;!! make-vector: expected
