;; Loops over vectors and characters: the edit distance between two long strings.

(define (random-text size seed)
  (let ((text (make-string size)))
    (do ((i 0 (+ i 1)) (seed seed (modulo (+ (* seed 75) 74) 65537))) ((= i size) text)
      (string-set! text i (integer->char (+ (char->integer #\a) (modulo seed 4)))))))

(define (edit-distance a b)
  (let* ((rows (+ (string-length a) 1))
         (columns (+ (string-length b) 1))
         (table (make-vector rows)))
    (define (cell i j) (vector-ref (vector-ref table i) j))
    (do ((i 0 (+ i 1))) ((= i rows))
      (vector-set! table i (make-vector columns 0))
      (do ((j 0 (+ j 1))) ((= j columns))
        (vector-set! (vector-ref table i) j
                     (if (or (zero? i) (zero? j))
                         (max i j)
                         (min (+ (cell (- i 1) j) 1)
                              (+ (cell i (- j 1)) 1)
                              (+ (cell (- i 1) (- j 1))
                                 (if (char=? (string-ref a (- i 1)) (string-ref b (- j 1))) 0 1)))))))
    (cell (- rows 1) (- columns 1))))

(define (run) (edit-distance (random-text 600 1) (random-text 600 2)))

(define expected 325)
