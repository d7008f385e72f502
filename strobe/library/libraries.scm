;; `define-library`, `import` and `cond-expand`.
;;
;; A library's top level is (prefix . imports): its own names are globals with that prefix, and the table gives
;; the global for each name that it imports. What it exports is a list of (name . global).

;; What `cond-expand` can ask for. The value for (library name) is its exports, or a standard library's names.
;; It also has (assigned global) for each exported procedure that its library may assign.
(define %features (%make-table #f #f))

(define (features)
  (list 'r7rs 'strobe 'exact-closed 'exact-complex 'ieee-float 'full-unicode 'ratios
        'srfi-1 'srfi-2 'srfi-6 'srfi-8 'srfi-9 'srfi-11 'srfi-23 'srfi-26 'srfi-27 'srfi-28 'srfi-41 'srfi-69))

(for-each (lambda (feature) (hash-table-set! %features feature #t)) (cons 'else (features)))
(for-each (lambda (entry) (hash-table-set! %features (list 'library (car entry)) (cdr entry))) %standard-libraries)

;; These have no values, but as the library's own names they are not the ones that a program may define.
(for-each (lambda (name) (%resolve name #t)) '(... => _ else unquote unquote-splicing <> <...>))

;; The names whose keywords give way to a definition anywhere in the same text.
(define %extensions
  (append-map (lambda (name) (cdr (assoc name %standard-libraries)))
              '((strobe) (strobe dialects) (srfi 2) (srfi 26) (srfi 41))))

(define-syntax cond-expand
  (syntax-rules ()
    ((_) (begin))
    ((_ (requirement body ...) clause ...) (%if-required requirement (begin body ...) (cond-expand clause ...)))))

(define-syntax %if-required
  (syntax-rules (and or not)
    ((_ (and) yes no) yes)
    ((_ (and first more ...) yes no) (%if-required first (%if-required (and more ...) yes no) no))
    ((_ (or) yes no) no)
    ((_ (or first more ...) yes no) (%if-required first yes (%if-required (or more ...) yes no)))
    ((_ (not requirement) yes no) (%if-required requirement no yes))
    ((_ requirement yes no) (%if-feature requirement yes no))))

;;; Importing

(define (%library-file name)
  (let ((file (string-append (string-join (map (lambda (part) (%write->string part 0)) name) "/") ".sld")))
    (guard (not-granted (#t #f))
      (let ((path (%beside-program file))) (and (file-exists? path) path)))))

;; The expander calls this for a feature that may be the (library name) of a file, as it calls `%read-and-retry`.
(define (%look-and-retry feature included arguments)
  (let ((found? (and (eq? (car feature) 'library) (pair? (cdr feature)) (list? (cadr feature))
                     (%library-file (cadr feature)))))
    (%expand-again arguments (cons (cons feature found?) included))))

(define (%library-exports name)
  (define (registered) (hash-table-ref/default %features (list 'library name) #f))
  (define (load-its-file)
    (let ((file (%library-file name)))
      (when file
        (%with-forms-in 'import file #f
                        (lambda (forms) (eval (%in-sequence forms) (environment '(only (strobe) define-library))))))
      (registered)))
  (map (lambda (entry) (if (pair? entry) entry (cons entry (%resolve entry #t))))
       (or (registered) (load-its-file) (error "import: no such library:" name))))

(define (%import-set set)
  (define (modifies? keyword) (and (eq? (car set) keyword) (pair? (cdr set)) (pair? (cadr set))))
  (define (entry name exports) (or (assq name exports) (error "import: no such name in" (cadr set) name)))
  (cond ((not (and (pair? set) (list? set))) (%wrong-type 'import "a library's name" set))
        ((modifies? 'only)
         (let ((exports (%import-set (cadr set))))
           (map (lambda (name) (entry name exports)) (cddr set))))
        ((modifies? 'except)
         (let* ((exports (%import-set (cadr set)))
                (left-out (map (lambda (name) (entry name exports)) (cddr set))))
           (remove (lambda (export) (memq export left-out)) exports)))
        ((modifies? 'prefix)
         (unless (and (= (length set) 3) (symbol? (caddr set))) (%wrong-type 'import "(prefix library symbol)" set))
         (map (lambda (export)
                (cons (string->symbol (string-append (symbol->string (caddr set)) (symbol->string (car export))))
                      (cdr export)))
              (%import-set (cadr set))))
        ((modifies? 'rename)
         (let ((exports (%import-set (cadr set))))
           (for-each (lambda (renaming) (entry (car (%expect-renaming 'import renaming)) exports)) (cddr set))
           (map (lambda (export)
                  (cond ((assq (car export) (cddr set)) => (lambda (renaming) (cons (cadr renaming) (cdr export))))
                        (else export)))
                exports)))
        (else (%library-exports set))))

(define (%expect-renaming who renaming)
  (if (and (list? renaming) (= (length renaming) 2) (every symbol? renaming))
      renaming
      (%wrong-type who "an old name and a new one" renaming)))

;; The original of each of the program's imports but the standard names, by which a macro knows its literals.
(define %renamed-imports (%make-table #t #f))

(define (%import-to-program! name original)
  (unless (eq? original (%resolve name #t)) (hash-table-set! %renamed-imports name original))
  (%import-global! name original (hash-table-exists? %features (list 'assigned original))))

(define (%import! sets top-level)
  (for-each (lambda (export)
              (if top-level
                  (hash-table-set! (cdr top-level) (car export) (cdr export))
                  (%import-to-program! (car export) (cdr export))))
            (append-map %import-set sets)))

(define-syntax import
  (syntax-rules ()
    ((_ set ...) (%import! '(set ...) (%top-level)))))

(define %top-levels 0)

(define (%make-top-level name)
  (set! %top-levels (+ %top-levels 1))
  (cons (string-append (%write->string (append name (list %top-levels)) 0) " ") (%make-table #t #f)))

(define (environment . sets)
  (for-each (lambda (set) (%check-pair 'environment set)) sets)
  (let ((top-level (%make-top-level '(environment))))
    (%import! sets top-level)
    (%make-environment top-level '() #f #f)))

(define (scheme-report-environment . version) (environment '(scheme r5rs)))

(define (null-environment . version)
  (environment '(only (scheme r5rs) and begin case cond define define-syntax delay do if lambda let let* let-syntax
                      letrec letrec-syntax or quasiquote quote set! syntax-rules)))

;;; Defining

;; Adds to the table each name in the form that is an operand of `set!`, or of what may be a macro of the program's.
;; The table also holds the lists that have been seen, since a literal may be cyclic.
(define (%note-assignable! form top-level table)
  (define (may-assign? operator)
    (let ((global (%resolve operator top-level)))
      (cond ((not (%bound? global)) #t)
            ((procedure? (%global global)) #f)
            (else (or (eq? global (%resolve 'set! #t)) (char=? (string-ref (symbol->string global) 0) #\())))))
  (when (and (pair? form) (list? form) (not (hash-table-exists? table form)))
    (hash-table-set! table form #t)
    (when (and (symbol? (car form)) (may-assign? (car form)))
      (for-each (lambda (operand) (when (symbol? operand) (hash-table-set! table operand #t))) (cdr form)))
    (for-each (lambda (part) (%note-assignable! part top-level table)) form)))

(define (%define-library! name declarations)
  (unless (and (pair? name) (list? name)) (%wrong-type 'define-library "a library's name" name))
  (let ((top-level (%make-top-level name))
        (assignable (%make-table #t #f)))
    (define (run forms)
      (%evaluate-forms (list (%in-sequence forms)) top-level '())
      (%note-assignable! (cons #f forms) top-level assignable)
      '())
    (define (include-each declaration fold-case? proceed)
      (append-map (lambda (file) (%include file fold-case? proceed)) (cdr declaration)))
    ;; Gives what the declaration exports.
    (define (declare declaration)
      (case (and (pair? declaration) (list? declaration) (car declaration))
        ((export) (cdr declaration))
        ((import) (%import! (cdr declaration) top-level) '())
        ((begin) (run (cdr declaration)))
        ((include include-ci) (include-each declaration (eq? (car declaration) 'include-ci) run))
        ((include-library-declarations) (include-each declaration #f declare-all))
        ((cond-expand)
         (declare-all (eval (append (cons 'cond-expand (map (lambda (clause) `(,(car clause) ',(cdr clause)))
                                                            (cdr declaration)))
                                    '((else '())))
                            (environment '(scheme base)))))
        (else (%wrong-type 'define-library "a declaration" declaration))))
    (define (declare-all declarations)
      (if (null? declarations)
          '()
          (let ((exports (declare (car declarations))))
            (append exports (declare-all (cdr declarations))))))
    (define (exported specification)
      (let* ((names (if (symbol? specification)
                        (list specification specification)
                        (%expect-renaming 'export (and (pair? specification) (eq? (car specification) 'rename)
                                                       (cdr specification)))))
             (global (%resolve (car names) top-level)))
        (unless (or (%bound? global) (hash-table-ref/default (cdr top-level) (car names) #f))
          (error "define-library: an exported name is not defined:" (car names)))
        (when (and (hash-table-exists? assignable (car names)) (%bound? global) (procedure? (%global global))
                   (not (hash-table-exists? (cdr top-level) (car names))))
          (hash-table-set! %features (list 'assigned global) #t))
        (cons (cadr names) global)))
    (hash-table-set! %features (list 'library name) (map exported (declare-all declarations)))))

(define-syntax define-library
  (syntax-rules ()
    ((_ name declaration ...) (%define-library! 'name '(declaration ...)))))
