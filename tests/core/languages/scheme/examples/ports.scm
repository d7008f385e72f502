;; Ports in memory, `read` and `write`.

(define (drain next port) (let ((item (next port))) (if (eof-object? item) '() (cons item (drain next port)))))
(drain read-line (open-input-string "a\nb\r\n\rc"))               ;=> ("a" "b" "" "c")
(drain (lambda (port) (read-string 2 port)) (open-input-string "abcde")) ;=> ("ab" "cd" "e")
(drain read (open-input-string "a #;b (c . d) #|e|# #!fold-case F G ; h")) ;=> (a (c . d) f g)
(drain (lambda (port) (read-bytevector 2 port)) (open-input-bytevector #u8(1 2 3))) ;=> (#u8(1 2) #u8(3))
(let ((port (open-input-string "ab cd"))) (list (peek-char port) (read port) (read-char port) (read-string 0 port) (read-line port)))
  ;=> (#\a ab #\space "" "cd")
(let ((port (open-input-bytevector #u8(1 2 3))) (target (make-bytevector 4 0)))
  (list (peek-u8 port) (read-u8 port) (read-bytevector! target port 1) target (eof-object? (read-u8 port))))
  ;=> (1 1 2 #u8(0 2 3 0) #t)
(drain (lambda (port) (guard (e ((read-error? e) 'bad)) (read port))) (open-input-string "1 ) 2")) ;=> (1 bad)

;; A port shares nothing with the strings that pass through it.
(let* ((text (string #\a)) (in (open-input-string text)) (out (open-output-string)))
  (write-string text out)
  (string-set! text 0 #\b)
  (string-set! (get-output-string out) 0 #\c)
  (list (read-char in) (get-output-string out)))                  ;=> (#\a "a")

(call-with-output-string (lambda (port) (write "a" port) (display '("b" #\c) port) (write-string "defg" port 1 3) (newline port)))
  ;=> "\"a\"(b c)ef\n"
(let ((port (open-output-bytevector))) (write-u8 1 port) (write-bytevector #u8(2 3 4) port 1) (get-output-bytevector port))
  ;=> #u8(1 3 4)
(define (written writer value) (with-output-to-string (lambda () (writer value))))
(let ((part (list 1))) (map (lambda (writer) (written writer (list part part))) (list write write-shared write-simple)))
  ;=> ("((1) (1))" "(#0=(1) #0#)" "((1) (1))")
(written display (circular-list "a" 2))                           ;=> "#0=(a 2 . #0#)"
(call-with-input-string "#0=#(a #0#)" read)                       ;=> #0=#(a #0#)
(list (open-input-string "") (delay 1))                           ;=> (#<port> #<promise>)

(define port (open-input-string "abc"))
(map (lambda (test) (test port)) (list port? input-port? output-port? textual-port? binary-port? input-port-open? char-ready?))
  ;=> (#t #t #f #t #f #t #t)
(read-u8 port)                                                    ;!! read-u8: expected a binary input port, got #<port>
(display 1 port)                                                  ;!! display: expected a textual output port
(list (call-with-port port read-char) (input-port-open? port))    ;=> (#\a #f)
(read-char port)                                                  ;!! read-char: the port is closed
(get-output-string (current-output-port))                         ;!! get-output-string: expected a port from open-output-string
(parameterize ((current-output-port 5)) 0)                        ;!! current-output-port: expected an output port, got 5
(parameterize ((current-input-port (open-input-string "7"))) (read)) ;=> 7
