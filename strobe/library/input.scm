;; Reading characters, bytes and data from ports. A device supplies whole lines, so a line never
;; straddles two buffers.

;; Whether a character is left, fetching the device's next line if need be.
(define (%char-waiting? who port)
  (or (< (%port-position port) (string-length (%port-buffer port)))
      (and (%port-device port)
           (let ((line ((%port-device port) who 'line)))
             (%set-port-buffer! port line)
             (%set-port-position! port 0)
             (not (string-null? line))))))

(define (%peek-char who port)
  (let ((text (%port-buffer port)) (position (%port-position port)))
    (cond ((< position (string-length text)) (string-ref text position))
          ((%char-waiting? who port) (%peek-char who port))
          (else (eof-object)))))

(define (%read-char who port)
  (let ((text (%port-buffer port)) (position (%port-position port)))
    (cond ((< position (string-length text))
           (%set-port-position! port (+ position 1))
           (string-ref text position))
          ((%char-waiting? who port) (%read-char who port))
          (else (eof-object)))))

;; What the core's peek-char and read-char leave to the library.
(%define-with-options (%peek-any-char) ((port (current-input-port)))
  (%peek-char 'peek-char (%check-port 'peek-char port 'textual-input)))

(%define-with-options (%read-any-char) ((port (current-input-port)))
  (%read-char 'read-char (%check-port 'read-char port 'textual-input)))

(%define-with-options (char-ready?) ((port (current-input-port)))
  (port? (%check-port 'char-ready? port 'textual-input)))

(%define-with-options (read-line) ((port (current-input-port)))
  (if (%char-waiting? 'read-line (%check-port 'read-line port 'textual-input))
      (let* ((text (%port-buffer port)) (start (%port-position port)) (size (string-length text)))
        (let loop ((end start))
          (let ((char (and (< end size) (string-ref text end))))
            (cond ((not (or (eq? char #\newline) (eq? char #\return) (not char))) (loop (+ end 1)))
                  (else
                   (%set-port-position! port
                                        (if (and (eq? char #\return) (< (+ end 1) size)
                                                 (eq? (string-ref text (+ end 1)) #\newline))
                                            (+ end 2)
                                            (min (+ end 1) size)))
                   (substring text start end))))))
      (eof-object)))

;; Up to `wanted` items of a buffer that has `size` of them.
(define (%consume! port wanted size copy)
  (let* ((start (%port-position port)) (end (min size (+ start wanted))))
    (%set-port-position! port end)
    (copy (%port-buffer port) start end)))

(%define-with-options (read-string size) ((port (current-input-port)))
  (%check-port 'read-string port 'textual-input)
  (let loop ((wanted (%check-count 'read-string size)) (parts '()))
    (cond ((and (> wanted 0) (%char-waiting? 'read-string port))
           (let ((part (%consume! port wanted (string-length (%port-buffer port)) string-copy)))
             (loop (- wanted (string-length part)) (cons part parts))))
          ((and (> wanted 0) (null? parts)) (eof-object))
          (else (apply string-append (reverse parts))))))


(define (%peek-byte who port)
  (let ((bytes (%port-buffer (%check-port who port 'binary-input))) (position (%port-position port)))
    (if (< position (bytevector-length bytes)) (bytevector-u8-ref bytes position) (eof-object))))

(define (%read-bytes who port wanted)
  (if (and (eof-object? (%peek-byte who port)) (> wanted 0))
      (eof-object)
      (%consume! port wanted (bytevector-length (%port-buffer port)) bytevector-copy)))

(%define-with-options (peek-u8) ((port (current-input-port)))
  (%peek-byte 'peek-u8 port))

(%define-with-options (read-u8) ((port (current-input-port)))
  (let ((byte (%peek-byte 'read-u8 port)))
    (unless (eof-object? byte) (%set-port-position! port (+ (%port-position port) 1)))
    byte))

(%define-with-options (u8-ready?) ((port (current-input-port)))
  (port? (%check-port 'u8-ready? port 'binary-input)))

(%define-with-options (read-bytevector size) ((port (current-input-port)))
  (%read-bytes 'read-bytevector port (%check-count 'read-bytevector size)))

(%define-with-options (read-bytevector! target)
    ((port (current-input-port)) (start 0) (end (%bytevector-size 'read-bytevector! target)))
  (%check-range 'read-bytevector! start end (%bytevector-size 'read-bytevector! target))
  (let ((bytes (%read-bytes 'read-bytevector! port (- end start))))
    (cond ((eof-object? bytes) bytes)
          (else (bytevector-copy! target start bytes) (bytevector-length bytes)))))


;; The core's reader wants all of a datum at once, and a device must not be asked for a line too many.
;; So this finds where one datum ends, copying its text. Mistakes are left for the reader to report.
(define (%copy-datum-text port copy)
  (define (peek) (%peek-char 'read port))
  (define (next)
    (let ((char (%read-char 'read port)))
      (and (char? char) (begin (write-char char copy) char))))
  (define (next-is? char) (and (eq? (peek) char) (next)))
  (define (pass-while wanted?)
    (when (and (char? (peek)) (wanted? (peek))) (next) (pass-while wanted?)))
  (define (pass-word)
    (pass-while (lambda (char) (not (or (char-whitespace? char) (string-index "()[]\";|'" char))))))
  (define (pass-quoted closer)
    (let ((char (next)))
      (when (eq? char #\\) (next))
      (when (and char (not (eq? char closer))) (pass-quoted closer))))
  (define (pass-block-comment)
    (let ((char (next)))
      (when (and (eq? char #\#) (next-is? #\|)) (pass-block-comment))
      (when (and char (not (and (eq? char #\|) (next-is? #\#)))) (pass-block-comment))))
  (define (pass-after-sharp)
    (case (peek)
      ((#\|) (next) (pass-block-comment) (pass-datum))
      ((#\;) (next) (and (pass-datum) (pass-datum)))
      ((#\\) (next) (next) (pass-word) #t)
      ((#\( #\u #\U #\h #\H) (pass-word) (or (not (eq? (peek) #\()) (pass-datum)))
      ((#\d #\p #\r) (pass-word) (or (not (eq? (peek) #\")) (pass-datum)))
      (else (pass-while char-numeric?) (if (next-is? #\=) (pass-datum) (begin (pass-word) #t)))))
  ;; False at a closing bracket and at the end of the input.
  (define (pass-datum)
    (let ((char (next)))
      (case char
        ((#f #\) #\]) #f)
        ((#\( #\[) (do () ((not (pass-datum)) #t)))
        ((#\" #\|) (pass-quoted char) #t)
        ((#\;) (pass-while (lambda (char) (not (eq? char #\newline)))) (pass-datum))
        ((#\' #\` #\,) (when (eq? char #\,) (next-is? #\@)) (pass-datum))
        ((#\#) (pass-after-sharp))
        (else (if (char-whitespace? char) (pass-datum) (begin (pass-word) #t))))))
  (pass-datum))

(define (%read-from-device port)
  (let ((copy (open-output-string)))
    (let loop ()
      (let ((more? (%copy-datum-text port copy)))
        ;; A directive such as #!fold-case looks like a datum and gives none.
        (or (%read (get-output-string copy) 0 (%port-folds-case? port))
            (and more? (loop)))))))

(define (%read-from-buffer port)
  (let ((start (%port-position port)))
    ;; After an error the port is at its end, so that a loop which skips errors ends too.
    (%set-port-position! port (string-length (%port-buffer port)))
    (let ((found (%read (%port-buffer port) start (%port-folds-case? port))))
      (when found (%set-port-position! port (cadr found)))
      found)))

(%define-with-options (read) ((port (current-input-port)))
  (%check-port 'read port 'textual-input)
  (let ((found (if (%port-device port) (%read-from-device port) (%read-from-buffer port))))
    (cond (found (%set-port-folds-case! port (caddr found)) (car found))
          (else (eof-object)))))
