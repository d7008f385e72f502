;; Only the names of R7RS that Guile's own library lacks or defines otherwise.
(use-modules (srfi srfi-9) (srfi srfi-11)
             ((scheme base) #:select (exact guard raise-continuable write-string))
             ((scheme time) #:select (current-jiffy jiffies-per-second)))

(define raise raise-exception)
