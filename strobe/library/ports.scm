;; What a port is, the ports in memory, and closing. input.scm and output.scm move data through them.
;;
;; A port in memory keeps everything in its buffer, so it forks and rolls back with its environment.
;; Any other has a device, (lambda (who request) ...), where the request is a string or bytevector to
;; write, or one of the symbols `line`, `flush` and `close`. The buffer of an output file is the host's OutputBuffer.
;; core/languages/scheme/primitives/ports.pxi knows the order of the fields.

(define-record-type %port
  (%make-port kind open? buffer position device folds-case?)
  port?
  (kind %port-kind)                     ; textual-input, textual-output, binary-input or binary-output
  (open? %port-open? %set-port-open!)
  (buffer %port-buffer %set-port-buffer!)
  (position %port-position %set-port-position!)
  (device %port-device)
  (folds-case? %port-folds-case? %set-port-folds-case!))

(define (%open-port kind buffer device) (%make-port kind #t buffer 0 device #f))

(define (%port-of-kind? value one other)
  (and (port? value) (or (eq? (%port-kind value) one) (eq? (%port-kind value) other))))

(define (input-port? value) (%port-of-kind? value 'textual-input 'binary-input))
(define (output-port? value) (%port-of-kind? value 'textual-output 'binary-output))
(define (textual-port? value) (%port-of-kind? value 'textual-input 'textual-output))
(define (binary-port? value) (%port-of-kind? value 'binary-input 'binary-output))

(define (%check-any-port who value) (%check who port? "a port" value))
(define (%check-input-port who value) (%check who input-port? "an input port" value))
(define (%check-output-port who value) (%check who output-port? "an output port" value))

(define (%check-port who port kind)
  (cond ((not (and (port? port) (eq? (%port-kind port) kind)))
         (%wrong-type who (string-append "a " (string-join (string-split (symbol->string kind) #\-)) " port") port))
        ((%port-open? port) port)
        (else (%fail who "the port is closed:" port))))

(define (input-port-open? port)
  (and (input-port? (%check-any-port 'input-port-open? port)) (%port-open? port)))

(define (output-port-open? port)
  (and (output-port? (%check-any-port 'output-port-open? port)) (%port-open? port)))

(define (%close who port)
  (when (%port-open? port)
    (%set-port-open! port #f)
    (when (input-port? port) (%set-port-buffer! port #f))
    (when (%port-device port) ((%port-device port) who 'close) #!unspecified)))

(define (close-port port) (%close 'close-port (%check-any-port 'close-port port)))
(define (close-input-port port) (%close 'close-input-port (%check-input-port 'close-input-port port)))
(define (close-output-port port) (%close 'close-output-port (%check-output-port 'close-output-port port)))

(define (%call-then-close who port procedure)
  (call-with-values (lambda () (procedure port))
    (lambda results
      (%close who port)
      (apply values results))))

(define (call-with-port port procedure)
  (%check-any-port 'call-with-port port)
  (%call-then-close 'call-with-port port (%check-procedure 'call-with-port procedure)))


(define (open-input-string text)
  (%open-port 'textual-input (string-copy (%check-string 'open-input-string text)) #f))

(define (open-input-bytevector bytes)
  (%open-port 'binary-input (bytevector-copy (%check-bytevector 'open-input-bytevector bytes)) #f))

(define (open-output-string) (%open-port 'textual-output "" #f))
(define (open-output-bytevector) (%open-port 'binary-output #u8() #f))

(define (%collected-output who port kind description copy)
  (if (and (port? port) (eq? (%port-kind port) kind) (not (%port-device port)))
      (copy (%port-buffer port) 0 (%port-position port))
      (%wrong-type who description port)))

(define (get-output-string port)
  (%collected-output 'get-output-string port 'textual-output "a port from open-output-string" string-copy))

(define (get-output-bytevector port)
  (%collected-output 'get-output-bytevector port 'binary-output "a port from open-output-bytevector" bytevector-copy))

(define (call-with-input-string text procedure)
  ((%check-procedure 'call-with-input-string procedure)
   (open-input-string (%check-string 'call-with-input-string text))))

(define (call-with-output-string procedure)
  (let ((port (open-output-string)))
    ((%check-procedure 'call-with-output-string procedure) port)
    (get-output-string port)))

(define (with-output-to-string thunk)
  (%check-procedure 'with-output-to-string thunk)
  (call-with-output-string (lambda (port) (parameterize ((current-output-port port)) (thunk)))))


;; A host that takes the output rebinds this. An agent's goes to its society, which a server may later ask for it.
(define (%write-output text)
  (when %protocol-host (%protocol-host "write-output" text))
  #!unspecified)

(define (%standard-port-parameter name check kind device)
  (make-parameter (%open-port kind "" device) (lambda (port) (check name port))))

(define current-input-port
  (%standard-port-parameter 'current-input-port %check-input-port 'textual-input
                            (lambda (who request) (%use-standard-input who request))))

(define current-output-port
  (%standard-port-parameter 'current-output-port %check-output-port 'textual-output
                            (lambda (who request)
                              (if (string? request) (%write-output request) (%flush-standard-output who)))))

(define current-error-port
  (%standard-port-parameter 'current-error-port %check-output-port 'textual-output
                            (lambda (who request) (%use-standard-error who request))))
