;; Follows each program. Prints the seconds of each of two runs, or the wrong answer.
(do ((attempt 0 (+ attempt 1))) ((= attempt 2))
  (let* ((start (current-jiffy))
         (answer (run))
         (seconds (/ (- (current-jiffy) start) 1.0 (jiffies-per-second))))
    (write (if (equal? answer expected) seconds (list 'wrong answer)))
    (newline)))
