;; The list procedures of R7RS and SRFI 1, and sorting.

(list (xcons 1 2) (cons* 1 2 '(3)) (list-tabulate 3 -) (iota 3) (iota 3 1) (iota 3 0 0.5) (make-list 2 'x))
  ;=> ((2 . 1) (1 2 3) (0 -1 -2) (0 1 2) (1 2 3) (0.0 0.5 1.0) (x x))
(map (lambda (x) (list (proper-list? x) (dotted-list? x) (circular-list? x))) (list '() '(1 . 2) 5 (circular-list 1 2 3)))
  ;=> ((#t #f #f) (#f #t #f) (#f #t #f) (#f #f #t))
(list (length+ '(1 2)) (length+ (circular-list 1)) (null-list? '()) (not-pair? 1)) ;=> (2 #f #t #t)
(list (list= =) (list= = '(1 2) '(1 2.0) '(1 2)) (list= = '(1) '(1 2))) ;=> (#t #t #f)
(length (circular-list 1))                                        ;!! length: expected a list
(append '(1) 2 '(3))                                              ;!! append: expected a list, got 2
(cadr '(1))                                                       ;!! cadr: expected

(define (both procedure . arguments) (call-with-values (lambda () (apply procedure arguments)) list))
(map (lambda (f) (f (iota 10 1))) (list first second third fourth fifth sixth seventh eighth ninth tenth last))
  ;=> (1 2 3 4 5 6 7 8 9 10 10)
(map (lambda (f) (f '(a b c . d) 2)) (list take drop take-right drop-right list-tail list-ref))
  ;=> ((a b) (c . d) (b c . d) (a) (c . d) c)
(list (both split-at '(1 2 3) 1) (both span odd? '(1 2 3)) (both break even? '(1 3)) (both partition odd? '(1 2 3)))
  ;=> (((1) (2 3)) ((1) (2 3)) ((1 3) ()) ((1 3) (2)))
(list (zip '(1 2) '(a b c)) (both unzip2 '((1 a) (2 b))) (both car+cdr '(1 . 2))) ;=> (((1 a) (2 b)) ((1 2) (a b)) (1 2))
(let ((items (list 1 2))) (list-set! items 1 'x) (append! items '() (list 3)) items) ;=> (1 x 3)
(list (concatenate '((1) () (2 3) 4)) (append-reverse '(2 1) '(3)) (last-pair '(1 2 . 3)))
  ;=> ((1 2 3 . 4) (1 2 3) (2 . 3))
(list-ref '(a b) 2)                                               ;!! list-ref: expected a list of length 3 or more, got (a b)
(take '(a b) -1)                                                  ;!! take: expected a non-negative exact integer, got -1

(list (map + '(1 2) '(10 20 30)) (map + '(1 2) (circular-list 1) '(5 6))) ;=> ((11 22) (7 9))
(with-output-to-string (lambda () (for-each (lambda (a b) (display a) (display b)) '(1 2) '(a b)))) ;=> "1a2b"
(list (fold cons* '() '(a b) '(1 2)) (fold-right cons* '() '(a b) '(1 2 3)) (fold-left list 0 '(a b) '(1 2)))
  ;=> ((b 2 a 1) (a 1 b 2) ((0 a 1) b 2))
(list (fold - 0 '(1 2 3 4)) (fold-left - 0 '(1 2 3 4)) (fold-right - 0 '(1 2 3 4)) (fold + 0 '(1) '(2) '(3)))
  ;=> (2 -10 -2 6)
(list (reduce - 0 '(1 2 3 4)) (reduce-right - 0 '(1 2 3 4)) (reduce + 'none '())) ;=> (2 -2 none)
(list (pair-fold cons '() '(a b)) (pair-fold-right cons '() '(a b))) ;=> (((b) (a b)) ((a b) (b)))
(pair-fold (lambda (pair tail) (set-cdr! pair tail) pair) '() (list 1 2 3)) ;=> (3 2 1)
(with-output-to-string (lambda () (pair-for-each display '(a b)))) ;=> "(a b)(b)"
(list (unfold null? car cdr '(1 2) list) (unfold-right zero? - (lambda (n) (- n 1)) 3)) ;=> ((1 2 ()) (-1 -2 -3))
(list (append-map list '(1 2) '(a b)) (filter-map (lambda (x) (and (odd? x) (- x))) '(1 2 3)) (count < '(1 5) '(2 2)))
  ;=> ((1 a 2 b) (-1 -3) 1)
(map - '(1 . 2))                                                  ;!! map: expected a list, got (1 . 2)
(for-each 5 '())                                                  ;!! for-each: expected a procedure, got 5

(map (lambda (f) (f odd? '(1 3 4 5))) (list filter remove find find-tail take-while drop-while any every list-index))
  ;=> ((1 3 5) (4) 1 (1 3 4 5) (1 3) (4 5) #t #f 0)
(list (any + '()) (every + '()) (every + '(1 2) '(3 4)) (any > '(1 5) '(2 2)) (list-index = '(1 2) '(3 2)))
  ;=> (#f #t 6 #t 1)
(list (member 2.0 '(1 2 3) =) (member "b" '("a" "b")) (assoc 2.0 '((2 . a)) =) (assv 2.0 '((2 . a))))
  ;=> ((2 3) ("b") (2 . a) #f)
(list (delete 2 '(1 2 3 2)) (delete 2 '(1 2 3) <) (delete-duplicates '(a (b) a #f (b) #f)))
  ;=> ((1 3) (1 2) (a (b) #f))
(delete-duplicates '((a . 1) (b . 2) (a . 3)) (lambda (x y) (eq? (car x) (car y)))) ;=> ((a . 1) (b . 2))
(alist-delete 'a (alist-cons 'a 0 (alist-copy '((b . 1) (a . 2))))) ;=> ((b . 1))
(assq 'a '(1))                                                    ;!! assq: expected
(filter odd? '(1) '(2))                                           ;!! filter: expected 2 arguments, got 3
(delete 1 '() = 'extra)                                           ;!! delete: too many arguments, starting at extra

(list (lset<= eq? '(a) '(b a)) (lset<= eq? '(c) '(a)) (lset= eq? '(a b) '(b a a)) (lset= eq? '(a) '(a b)))
  ;=> (#t #f #t #f)
(map (lambda (f) (f eq? '(a b c) '(c d a))) (list lset-union lset-intersection lset-difference lset-xor))
  ;=> ((d a b c) (a c) (b) (b d))
(lset-adjoin eq? '(a) 'b 'a)                                      ;=> (b a)
(call-with-values (lambda () (lset-diff+intersection eq? '(a b c) '(c a))) list) ;=> ((b) (a c))

(list (sort '(3 1 2) <) (sort #(3 1 2) >) (list-sort < '()) (vector-sort < #(2 1)) (merge '(1 3) '(2 4) <))
  ;=> ((1 2 3) #(3 2 1) () #(1 2) (1 2 3 4))
(let ((items (list 3 1 2)) (slots (vector 2 1))) (sort! items <) (vector-sort! < slots) (list items slots))
  ;=> ((1 2 3) #(1 2))
(list (sorted? '(1 1 2) <) (sorted? #(2 1) <))                    ;=> (#t #f)
;; Sorting is stable at every length.
(define (residue n) (modulo (* n n 7) 5))
(remove (lambda (size)
          (equal? (sort (iota size) (lambda (a b) (< (residue a) (residue b))))
                  (append-map (lambda (r) (filter (lambda (n) (= (residue n) r)) (iota size))) (iota 5))))
        (iota 70))                                                ;=> ()
(sort < '(2 1))                                                   ;!! sort: expected a list or a vector
