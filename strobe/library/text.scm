;; Mapping, searching, splitting, joining, trimming and padding strings. Names that SRFI 13 has keep
;; its meaning and its order of arguments.

(define (%characters-of who texts)
  (map (lambda (text) (string->list (%check-string who text))) texts))

(define (string-map procedure text . others)
  (let ((lists (%characters-of 'string-map (cons text others))))
    (list->string (%check-each 'string-map %check-char (%map 'string-map procedure (car lists) (cdr lists))))))

(define (string-for-each procedure text . others)
  (%check-procedure 'string-for-each procedure)
  (if (null? others)
      (do ((index 0 (+ index 1)) (size (%string-size 'string-for-each text)))
          ((= index size))
        (procedure (string-ref text index)))
      (apply for-each procedure (%characters-of 'string-for-each (cons text others)))))

(define (string-null? text) (= (%string-size 'string-null? text) 0))
(define (string-reverse text) (list->string (reverse (string->list (%check-string 'string-reverse text)))))

(define (symbol-append . symbols)
  (string->symbol (apply string-append (map (lambda (symbol) (%symbol-name 'symbol-append symbol)) symbols))))


(define (%char-test who criterion)
  (cond ((char? criterion) (lambda (char) (eq? char criterion)))
        ((procedure? criterion) criterion)
        (else (%wrong-type who "a character or a predicate" criterion))))

(define (%index-forward text wanted? start end)
  (let loop ((index start))
    (and (< index end)
         (if (wanted? (string-ref text index)) index (loop (+ index 1))))))

(define (%index-backward text wanted? start end)
  (let loop ((index (- end 1)))
    (and (>= index start)
         (if (wanted? (string-ref text index)) index (loop (- index 1))))))

(define (%count-between text wanted? start end)
  (do ((index start (+ index 1))
       (total 0 (if (wanted? (string-ref text index)) (+ total 1) total)))
      ((= index end) total)))

(define (%scan-string who scan text criterion start end)
  (%check-range who start end (%string-size who text))
  (scan text (%char-test who criterion) start end))

(%define-with-options (string-index text criterion) ((start 0) (end (%string-size 'string-index text)))
  (%scan-string 'string-index %index-forward text criterion start end))

(%define-with-options (string-index-right text criterion) ((start 0) (end (%string-size 'string-index-right text)))
  (%scan-string 'string-index-right %index-backward text criterion start end))

(%define-with-options (string-count text criterion) ((start 0) (end (%string-size 'string-count text)))
  (%scan-string 'string-count %count-between text criterion start end))

(define (%search who pattern text start)
  (%string-search (%check-string who pattern) text (%check-index who start 0 (%string-size who text))))

(%define-with-options (string-contains text pattern) ((start 0))
  (%search 'string-contains pattern text start))

(%define-with-options (string-search-forward pattern text) ((start 0))
  (%search 'string-search-forward pattern text start))

(define (string-search-all pattern text)
  (let loop ((index (%search 'string-search-all pattern text 0)) (found '()))
    (if index
        (loop (and (< index (string-length text)) (%string-search pattern text (+ index 1))) (cons index found))
        (reverse found))))

(define (string-prefix? prefix text)
  (and (<= (%string-size 'string-prefix? prefix) (%string-size 'string-prefix? text))
       (string=? prefix (substring text 0 (string-length prefix)))))

(define (string-suffix? suffix text)
  (let ((start (- (%string-size 'string-suffix? text) (%string-size 'string-suffix? suffix))))
    (and (>= start 0) (string=? suffix (string-copy text start)))))


(define (%split text find-delimiter delimiter-size)
  (let loop ((start 0) (fields '()))
    (let ((end (find-delimiter start)))
      (if end
          (loop (+ end delimiter-size) (cons (substring text start end) fields))
          (reverse (cons (string-copy text start) fields))))))

(define (%split-at-chars text delimiter?)
  (%split text (lambda (start) (%index-forward text delimiter? start (string-length text))) 1))

(%define-with-options (string-split text) ((delimiter #f))
  (%check-string 'string-split text)
  (cond ((not delimiter) (remove string-null? (%split-at-chars text char-whitespace?)))
        ((and (string? delimiter) (not (string-null? delimiter)))
         (%split text (lambda (start) (%string-search delimiter text start)) (string-length delimiter)))
        ((regexp? delimiter) (%split-at-matches 'string-split delimiter text))
        ((or (char? delimiter) (procedure? delimiter)) (%split-at-chars text (%char-test 'string-split delimiter)))
        (else (%wrong-type 'string-split "a character, a predicate, a regexp or a string that is not empty" delimiter))))

(%define-with-options (string-join texts) ((delimiter " "))
  (%check-string 'string-join delimiter)
  (if (null? (%check-each 'string-join %check-string texts))
      (string)
      (apply string-append (cdr (fold-right (lambda (text parts) (cons* delimiter text parts)) '() texts)))))


(define (%trim who text criterion left? right?)
  (let* ((size (%string-size who text))
         (kept? (%opposite who (%char-test who criterion)))
         (start (if left? (or (%index-forward text kept? 0 size) size) 0))
         (last-kept (if right? (%index-backward text kept? start size) (- size 1))))
    (substring text start (if last-kept (+ last-kept 1) start))))

(%define-with-options (string-trim text) ((criterion char-whitespace?))
  (%trim 'string-trim text criterion #t #f))

(%define-with-options (string-trim-right text) ((criterion char-whitespace?))
  (%trim 'string-trim-right text criterion #f #t))

(%define-with-options (string-trim-both text) ((criterion char-whitespace?))
  (%trim 'string-trim-both text criterion #t #t))

(define (%padding who text width fill)
  (make-string (max 0 (- (%check-count who width) (%string-size who text))) (%check-char who fill)))

(%define-with-options (string-pad text width) ((fill #\space))
  (let ((padded (string-append (%padding 'string-pad text width fill) text)))
    (string-copy padded (- (string-length padded) width))))

(%define-with-options (string-pad-right text width) ((fill #\space))
  (substring (string-append text (%padding 'string-pad-right text width fill)) 0 width))

(define string-trim-left string-trim)
(define string-pad-left string-pad)
