;; Finding and evaluating files of source: `load`, `include`, and what `import` needs of them.

;; An error in the thunk's file is shown there, and one after it in the text that was being evaluated before.
(define (%keeping-place thunk)
  (let ((place (%source-place)))
    (dynamic-wind values thunk (lambda () (%source-place place)))))

(define %files-under-way (make-parameter '()))

(define (%check-no-circle who file under-way)
  (when (member file under-way)
    (%fail who "a file needs itself:" (reverse (cons file under-way)))))

(define (%with-forms-in who file fold-case? proceed)
  (%check-no-circle who file (%files-under-way))
  (parameterize ((%files-under-way (cons file (%files-under-way))))
    (%keeping-place (lambda () (proceed (%read-all (%read-source-file who file) file fold-case?))))))

;; The file of that name in the folder of another, or #f.
(define (%beside other name)
  (let* ((separator (string-index-right other (lambda (char) (memv char '(#\/ #\\)))))
         (path (string-append (substring other 0 (if separator (+ separator 1) 0)) name)))
    (and (file-exists? path) path)))

(define (%beside-program name)
  (or (%beside (car (command-line)) name) name))

(define (%file-being-evaluated)
  (let ((origin (car (%source-place))))
    (and (pair? origin) (string? (car origin)) (car origin))))

(define (%file-to-include name includer)
  (%granted 'include "files" %host-read-file)
  (%check-string 'include name)
  (or (and includer (%beside includer name)) (%beside-program name)))

(define (%include name fold-case? proceed)
  (%with-forms-in 'include (%file-to-include name (%file-being-evaluated)) fold-case? proceed))

(define (%occurs-in? part form seen)
  (or (eq? part form)
      (and (pair? form)
           (not (hash-table-exists? seen form))
           (begin (hash-table-set! seen form #t)
                  (or (%occurs-in? part (car form) seen) (%occurs-in? part (cdr form) seen))))))

;; The expander calls this for a file that is included in a body, with the arguments that evaluate the top-level form again.
;; `included` has (name . forms) for each file read so far, and (forms . paths) for that file and those that led to it.
;; The forms have no positions, since a procedure's positions are all in one text.
(define (%read-and-retry unread included arguments)
  (let* ((name (car unread))
         (includer (find (lambda (entry) (and (pair? (car entry)) (%occurs-in? name (car entry) (%make-table #t #f))))
                         included))
         (paths (if includer (cdr includer) '()))
         (file (%file-to-include name (if includer (car paths) (%file-being-evaluated)))))
    (%check-no-circle 'include file paths)
    (let ((forms (%keeping-place (lambda () (%read-all (%read-source-file 'include file) file (cdr unread) #f)))))
      (%expand-again arguments (cons* (cons name forms) (cons* forms file paths) included)))))

(define (%expand-again arguments included) (apply %evaluate-outermost (append arguments (list included))))

(define (%include-at place fold-case? names)
  (fold (lambda (name earlier) (%include name fold-case? (lambda (forms) (eval (%in-sequence forms) place))))
        #!unspecified
        names))

(define-syntax include
  (syntax-rules ()
    ((_ name ...) (begin (%include-or name #f (%include-at (the-environment) #f '(name))) ...))))

(define-syntax include-ci
  (syntax-rules ()
    ((_ name ...) (begin (%include-or name #t (%include-at (the-environment) #t '(name))) ...))))

;; Headed by the keyword itself, which works where `begin` has not been imported.
(define (%in-sequence forms) (cons (%global (%resolve 'begin #t)) forms))

(define (%file-to-load name)
  (define (exists? path) (%on-file 'load %host-file-exists? path))
  (if (or (exists? name) (not (exists? (string-append name ".scm")))) name (string-append name ".scm")))

(%define-with-options (load given) ((target #f))
  (let* ((name (%file-to-load given)) (text (%read-source-file 'load name)))
    (%keeping-place
     (lambda ()
       (if target
           (for-each (lambda (form) (eval form target)) (%read-all text name))
           (%evaluate-text name text))))))

;;; Only snapshots mention these.

(define (%forms-in-file name fold-case?)
  (%with-forms-in 'include (%beside-program name) fold-case? values))

(define (%included names fold-case?)
  (append-map (lambda (name) (%forms-in-file name fold-case?)) names))
