;; Exact numbers from and to decimal text, and rounding to a number of places, as money needs.

;; A float counts as the shortest decimal that reads back as it, so that a price of 2.675 from JSON is 107/40.
(define (%exact-as-written who number)
  (cond ((not (and (real? number) (or (exact? number) (finite? number)))) (%wrong-type who "a finite real number" number))
        ((exact? number) number)
        (else (string->number (string-append "#e" (number->string number))))))

(define (%round-by who number rounding)
  (let ((away (if (negative? number) floor ceiling))
        (half? (= (denominator number) 2)))
    (case rounding
      ((half-even) (round number))
      ((half-up) (if half? (away number) (round number)))
      ((half-down) (if half? (truncate number) (round number)))
      ((up) (away number))
      ((down) (truncate number))
      ((ceiling) (ceiling number))
      ((floor) (floor number))
      (else (%wrong-type who "half-even, half-up, half-down, up, down, ceiling or floor" rounding)))))

;; The number as a count of its last place.
(define (%in-last-places who number places rounding)
  (%round-by who (* (%exact-as-written who number) (expt 10 places)) rounding))

(%define-with-options (round-decimal number places) ((rounding 'half-even))
  (%check 'round-decimal exact-integer? "an exact integer" places)
  (/ (%in-last-places 'round-decimal number places rounding) (expt 10 places)))

(define (%in-thousands digits separator)
  (let loop ((end (string-length digits)) (parts '()))
    (if (<= end 3)
        (apply string-append (substring digits 0 end) parts)
        (loop (- end 3) (cons* separator (substring digits (- end 3) end) parts)))))

(%define-with-options (real->decimal-string number) ((places 2) (rounding 'half-even) (separator "") (point "."))
  (let* ((who 'real->decimal-string)
         (units (%in-last-places who number (%check-count who places) rounding))
         (digits (number->string (abs units)))
         (padded (string-pad digits (max (string-length digits) (+ places 1)) #\0))
         (whole (- (string-length padded) places)))
    (%check-string who point)
    (string-append (if (negative? units) "-" "")
                   (%in-thousands (substring padded 0 whole) (%check-string who separator))
                   (if (> places 0) point "")
                   (string-copy padded whole))))

;; Every digit of a ratio that has a last one, and otherwise the nearest float's.
(define (%ratio->decimal-text ratio)
  (let loop ((rest (denominator ratio)) (places 0))
    (let ((factor (gcd rest 10)))
      (cond ((= rest 1) (real->decimal-string ratio places))
            ((= factor 1) (number->string (inexact ratio)))
            (else (loop (quotient rest factor) (+ places 1)))))))

;; Separators count only where thousands have them, so "1,50" is no number rather than 150.
(%define-with-options (string->decimal text) ((separator ",") (point "."))
  (%check-each 'string->decimal %check-string (list text separator point))
  (when (or (string-null? point) (string=? point separator))
    (%wrong-type 'string->decimal "a decimal point that is not empty, and differs from the separator" point))
  (let ((parts (regexp-match (string-append "\\A\\s*([-+]?)([1-9][0-9]{0,2}(?:" (%decimal-mark separator)
                                            "[0-9]{3})++|[0-9]*+)(?:" (%decimal-mark point)
                                            "([0-9]*+))?([eE][-+]?[0-9]{1,4})?\\s*\\Z")
                             text)))
    (and parts
         (string->number (string-append "#e" (cadr parts) (regexp-replace* "[^0-9]" (caddr parts) "")
                                        "." (or (cadddr parts) "") (or (last parts) ""))))))

;; Spreadsheets write a space between thousands as one that does not break.
(define (%decimal-mark mark)
  (if (string=? mark " ") "[ \\xa0\\u202f]" (regexp-quote mark)))
