;; Strings: builds a text, splits it, changes each word, joins them again and searches the result.

(define syllables '#("ka" "lo" "mi" "ne" "su" "tra" "vo" "zen"))

(define (word n)
  (if (< n 8)
      (vector-ref syllables n)
      (string-append (vector-ref syllables (remainder n 8)) (word (quotient n 8)))))

(define (join words)
  (let ((port (open-output-string)))
    (for-each (lambda (word) (write-string word port) (write-char #\space port)) words)
    (get-output-string port)))

(define (split text)
  (let loop ((start 0) (end 0) (words '()))
    (cond ((= end (string-length text)) (reverse words))
          ((char-whitespace? (string-ref text end))
           (loop (+ end 1) (+ end 1) (cons (substring text start end) words)))
          (else (loop start (+ end 1) words)))))

(define (disguise word)
  (let ((letters (reverse (string->list word))))
    (string-append (list->string (cons (char-upcase (car letters)) (cdr letters)))
                   (number->string (string-length word)))))

(define (occurrences pattern text)
  (let ((size (string-length pattern)))
    (do ((i 0 (+ i 1))
         (found 0 (if (and (char=? (string-ref text i) (string-ref pattern 0))
                           (string=? pattern (substring text i (+ i size))))
                      (+ found 1)
                      found)))
        ((> (+ i size) (string-length text)) found))))

(define (run)
  (let* ((words (do ((n 0 (+ n 1)) (words '() (cons (word n) words))) ((= n 15000) words)))
         (disguised (map disguise (split (join words))))
         (text (join disguised)))
    (list (string-length text)
          (occurrences "art" text)
          (let loop ((rest disguised) (least (car disguised)))
            (cond ((null? rest) least)
                  (else (loop (cdr rest) (if (string<? (car rest) least) (car rest) least))))))))

(define expected '(196966 6706 "Ak2"))
