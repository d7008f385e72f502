;; Files, the standard ports, the clock and the process. All of it goes through host functions that
;; strobe/system.py grants, and that are #f until then. One that fails returns the vector #(reason).

(define %host-read-line #f)
(define %host-read-input #f)
(define %host-flush-output #f)
(define %host-write-error #f)
(define %host-read-file #f)
(define %host-create-file #f)
(define %host-write-file #f)
(define %host-flush-file #f)
(define %host-close-file #f)
(define %host-file-exists? #f)
(define %host-delete-file #f)
(define %host-directory? #f)
(define %host-list-directory #f)
(define %host-match-files #f)
(define %host-absolute-path #f)
(define %host-change-directory #f)
(define %host-seconds #f)
(define %host-microseconds #f)
(define %host-sleep #f)
(define %host-arguments #f)
(define %host-variables #f)
(define %host-exit #f)

(define (%granted who what host-function)
  (or host-function (%fail who (string-append "access to " what " was not granted"))))

(define (%unless-failed who result . irritants)
  (if (vector? result)
      (apply %file-error (%message-from who (string-append (vector-ref result 0) (if (null? irritants) "" ":")))
             irritants)
      result))


(define (%use-standard-input who request)
  (when (eq? request 'line)
    (%unless-failed who ((%granted who "standard input" %host-read-line)))))

(define (%flush-standard-output who)
  (when %host-flush-output (%host-flush-output)))

(define (%use-standard-error who request)
  (when (string? request)
    ((%granted who "standard error" %host-write-error) request)))


(define (%on-file who host-function name . arguments)
  (%unless-failed who (apply (%granted who "files" host-function) (%check-string who name) arguments) name))

(define (%read-text-file who name) (%on-file who %host-read-file name #f))

;; It keeps bytes that are not UTF-8, which each language's reader accepts only in comments.
(define (%read-source-file who name) (%on-file who %host-read-file name #f "surrogateescape"))

(define (%open-input-file who name)
  (%open-port 'textual-input (%read-text-file who name) #f))

(define (%open-output-file who name kind . append?)
  (let ((file (apply %on-file who %host-create-file name append?)))
    (%open-port kind file
                (lambda (who request)
                  (or (%spool! file request)
                      (%unless-failed who
                                      (case request
                                        ((flush) ((%granted who "files" %host-flush-file) file))
                                        ((close) ((%granted who "files" %host-close-file) file))
                                        (else ((%granted who "files" %host-write-file) file request)))
                                      name))))))

(define (open-input-file name) (%open-input-file 'open-input-file name))
(define (open-output-file name) (%open-output-file 'open-output-file name 'textual-output))
(define (open-binary-output-file name) (%open-output-file 'open-binary-output-file name 'binary-output))

(define (open-binary-input-file name)
  (%open-port 'binary-input (%on-file 'open-binary-input-file %host-read-file name #t) #f))

(define (file-exists? name) (%on-file 'file-exists? %host-file-exists? name))
(define (delete-file name) (%on-file 'delete-file %host-delete-file name))

(define (%directory? who name) (%on-file who %host-directory? name))
(define (%list-directory who name) (%on-file who %host-list-directory name))
(define (%match-files who pattern) (%on-file who %host-match-files pattern))
(define (%absolute-path who name) (%on-file who %host-absolute-path name))
(define (%change-directory who name) (%on-file who %host-change-directory name))

(define (%call-with-input-file who name procedure)
  (%call-then-close who (%open-input-file who name) procedure))

(define (%call-with-output-file who name procedure)
  (%call-then-close who (%open-output-file who name 'textual-output) procedure))

(define (%redirecting who parameter thunk)
  (%check-procedure who thunk)
  (lambda (port) (parameterize ((parameter port)) (thunk))))

(define (call-with-input-file name procedure)
  (%call-with-input-file 'call-with-input-file name (%check-procedure 'call-with-input-file procedure)))

(define (call-with-output-file name procedure)
  (%call-with-output-file 'call-with-output-file name (%check-procedure 'call-with-output-file procedure)))

(define (with-input-from-file name thunk)
  (%call-with-input-file 'with-input-from-file name (%redirecting 'with-input-from-file current-input-port thunk)))

(define (with-output-to-file name thunk)
  (%call-with-output-file 'with-output-to-file name (%redirecting 'with-output-to-file current-output-port thunk)))


(define (current-second) ((%granted 'current-second "the clock" %host-seconds)))
(define (current-jiffy) ((%granted 'current-jiffy "the clock" %host-microseconds)))
(define (%sleep who seconds) ((%granted who "the clock" %host-sleep) seconds))
(define (jiffies-per-second) 1000000)

(define (command-line) ((%granted 'command-line "the process" %host-arguments)))

(define (%environment-variables who)
  (hash-table->alist ((%granted who "the process" %host-variables))))

(define (get-environment-variables) (%environment-variables 'get-environment-variables))

(define (get-environment-variable name)
  (cond ((assoc (%check-string 'get-environment-variable name) (%environment-variables 'get-environment-variable))
         => cdr)
        (else #f)))

;; Made before any unwinding, so that a refusal leaves the program where it was.
(define (%exit-thunk who outcome)
  (let ((leave (%granted who "the process" %host-exit))
        (status (cond ((eq? outcome #t) 0)
                      ((and (exact-integer? outcome) (<= 0 outcome 255)) outcome)
                      (else 1))))
    (lambda () (%unless-failed who (leave status)))))

(%define-with-options (exit) ((outcome #t))
  (%unwind-all (%exit-thunk 'exit outcome)))

(%define-with-options (emergency-exit) ((outcome #t))
  ((%exit-thunk 'emergency-exit outcome)))
