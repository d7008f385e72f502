;; Reading and writing JSON (RFC 8259). Values correspond as they do at the Python boundary: an object
;; is a hash table with string keys, an array is a list, and null is the unspecified value.

(define (json-null) #!unspecified)
(define (json-null? value) (eq? value #!unspecified))

;; Only a port in memory still has the lines before this one.
(define (%describe-position port)
  (if (%port-device port)
      ""
      (let ((text (%port-buffer port)) (position (%port-position port)))
        (let loop ((line 1) (start 0))
          (let ((end (%string-search "\n" text start)))
            (if (and end (< end position))
                (loop (+ line 1) (+ end 1))
                (string-append " at line " (number->string line)
                               ", column " (number->string (+ 1 (- position start))))))))))

(define (%json-expected who port what)
  (let ((found (%peek-char who port))
        (message (%message-from who (string-append "expected " what (%describe-position port) ", got"))))
    (if (char? found)
        (%read-error message found)
        (%read-error (string-append message " the end of the text")))))

;; The next character that matters, which stays unread.
(define (%json-peek who port)
  (let ((char (%peek-char who port)))
    (case char
      ((#\space #\newline #\tab #\return #\xfeff) (%read-char who port) (%json-peek who port))
      (else char))))

;; How many arrays and objects are open after the text, from so many; or 0 as soon as none is. No string spans lines.
(define (%json-depth text start depth)
  (let loop ((at start) (depth depth) (quoted? #f))
    (if (>= at (string-length text))
        depth
        (let ((char (string-ref text at)))
          (cond ((eq? char #\") (loop (+ at 1) depth (not quoted?)))
                (quoted? (loop (+ at (if (eq? char #\\) 2 1)) depth #t))
                ((memq char '(#\[ #\{)) (loop (+ at 1) (+ depth 1) #f))
                ((memq char '(#\] #\})) (if (<= depth 1) 0 (loop (+ at 1) (- depth 1) #f)))
                (else (loop (+ at 1) depth #f)))))))

;; Adds a device's lines to the buffer until the value that starts there may be whole, and says whether there were any.
;; It asks for no line too many. A long text doubles between attempts, so a fault is found without parsing at each line.
(define (%json-fetch! who port)
  (let ((text (string-copy (%port-buffer port) (%port-position port))))
    (let loop ((lines (list text)) (size 0) (depth (%json-depth text 0 0)))
      (let* ((line ((%port-device port) who 'line))
             (size (+ size (string-length line)))
             (depth (%json-depth line 0 depth)))
        (cond ((and (> depth 0) (not (string-null? line)) (< (+ size 1000) (string-length text)))
               (loop (cons line lines) size depth))
              (else (%set-port-buffer! port (apply string-append (reverse (cons line lines))))
                    (%set-port-position! port 0)
                    (> size 0)))))))

(define (%json-value who port)
  (let* ((outcome (%parse-json (%port-buffer port) (%port-position port) #f))
         (stop (car outcome))
         (expected (cadr outcome)))
    (cond ((and expected (%port-device port) (= stop (string-length (%port-buffer port))))
           (cond ((%json-fetch! who port) (%json-value who port))
                 (else (%set-port-position! port (string-length (%port-buffer port)))
                       (%json-expected who port expected))))
          (else (%set-port-position! port stop)
                (if expected (%json-expected who port expected) (caddr outcome))))))

(%define-with-options (json-read) ((port (current-input-port)))
  (if (eof-object? (%json-peek 'json-read (%check-port 'json-read port 'textual-input)))
      (eof-object)
      (%json-value 'json-read port)))

(define (string->json text)
  (let ((outcome (%parse-json (%check-string 'string->json text) 0 #t)))
    (if (cadr outcome)
        (%json-expected 'string->json (%make-port 'textual-input #t text (car outcome) #f #f) (cadr outcome))
        (caddr outcome))))

(define (json->string value) (%json-text 'json->string value))

(%define-with-options (json-write value) ((port (current-output-port)))
  (%put-text! 'json-write port (%json-text 'json-write value)))


;; Format 1 may mention these names. The steps of JSON called no procedure of the program's but the handler of an error
;; that cannot be continued, so a saved frame that needs one of them is never resumed.
(define (%retired . arguments) (error "a step of JSON that had failed cannot go on"))

(define-syntax %retire
  (syntax-rules () ((_ name ...) (begin (define name %retired) ...))))

(%retire %json-accept? %json-code-point %json-code-unit %json-escape-for %json-escaped-char %json-escapes %json-items
         %json-member %json-number %json-punctuation? %json-special? %json-string %json-word %write-json-string)
