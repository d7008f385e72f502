;; What the commands call. Values stay on this side, because not all of them convert to Python.

(define (%run-program file text)
  (%evaluate-text file text)
  #t)

(define (%count-forms text)
  (length (%read-all text)))

;; Counting makes each entry a change, so that undo takes back the last one even if it only read.
(define %repl-entries 0)

;; The written form of each value of the last expression that is worth showing.
(define (%evaluate-for-repl text)
  (unless (zero? (%count-forms text)) (set! %repl-entries (+ %repl-entries 1)))
  (call-with-values (lambda () (evaluate-content (%text->content text)))
    (lambda results
      (map (lambda (value) (%write->string value 1))
           (remove (lambda (value) (eq? value (if #f #f))) results)))))

;; For `strobe inspect`: the written form of each value that the name has had, oldest first.
(define (%history->texts name)
  (map (lambda (entry) (%value->text (car entry))) (%history (string->symbol name))))

(define (%global->text name)
  (%value->text (car (last (%history (string->symbol name))))))

(define (%value->text value)
  ((or (%python-entry '%inspected-text) %content->text) value))

;; For the console: each program that waits, as its question's name or else its first request, and then all its requests.
(define (%waiting-names)
  (append (map (lambda (question) (list (car question))) (reverse %questions))
          (map (lambda (requests) (cons (car requests) requests)) (%waiting-requests))))

(define (%suspended?)
  (and %suspension #t))

;; In a copy that is thrown away: goes on with the program, and calls `probe` at the place where it waits. With no name,
;; it is the program that has called `suspend`. Python's `ask` calls its `reply` instead.
(define (%probe-where-waiting name probe reply)
  (let* ((question (assoc name %questions))
         (resume (cond (question (cadr question)) (name (vector-ref (%program-with name) 1)) (else %suspension))))
    ;; These are what the library first calls on a decision, on a reply in Scheme, and after `suspend`.
    (set! %calls probe)
    (set! %text->content probe)
    (set! %resumed probe)
    (resume (list reply "" #t))))

(define (%fail-where-waiting name message)
  (let* ((make-probe (%python-entry '%make-probe))
         (probe (and make-probe (make-probe message))))
    (define (fail . _)
      (%handlers '())
      (if probe (probe) (error message)))
    (%probe-where-waiting name fail (or probe "answer"))))

;; Suspends with the procedure, file, text and offset of the Scheme call that needs approval, or with #f.
(define (%find-waiting-call name)
  (define (give . _)
    (let ((place (and (pair? (%call-place)) (car (%call-place)))))
      (%end-suspended (and place (pair? (cadr place)) (> (cddr place) 0)
                           (list (and (car place) (symbol->string (car place)))
                                 (car (cadr place)) (cdr (cadr place)) (- (cddr place) 1))))))
  (%probe-where-waiting name give "answer"))

;; A Python program may have caught that error, which then knows the frames up to its handler.
(define (%raise-probe) #f)

;; The clauses of a predicate, on one line.
(define (%clauses->text name arity)
  (let ((texts (logic-variable 'Texts)))
    (string-join (%run-goal (term '|,| (term '$clause_texts (string->symbol name) arity texts) (term '$give texts))) "")))

;; For `strobe upgrade`: those of the names that a turn before that one bound. The library's own are of turn 0.
(define (%bound-before turn names)
  (filter (lambda (name) (any (lambda (entry) (< 0 (cadr entry) turn)) (%history (string->symbol name)))) names))

;;; For strobe/integrations

;; The last form's values, written on one line. Errors keep their places in the text, which `evaluate-content` loses.
(define (%evaluate-for-model text)
  (let ((turn (%turn)))
    (call-with-values (lambda () (%answer-if-later turn (%evaluate-text #f text)))
      (lambda results
        (cond ((not (and (pair? results) (null? (cdr results))))
               (string-join (map (lambda (value) (%write->string value 1)) results)))
              ((eq? (car results) #!unspecified) "")
              (else (%write->string (car results) 1)))))))

;; For each name that was bound since the library: the name, how to call it or else its value in short, and the
;; value itself if that is a procedure with no source.
(define (%describe-bindings names)
  (filter-map
   (lambda (name)
     (let* ((symbol (string->symbol name)) (entry (last (%history symbol))) (value (car entry)))
       (cond ((zero? (cadr entry)) #f)
             ((%own-procedure? value) (list name (%how-to-call symbol value) #f))
             (else (list name (string-append (%write->string symbol 1) " = " (%write->string value 5))
                         (and (procedure? value) value))))))
   names))

;; Like `%describe-bindings`, but of anything other than a procedure with a source it writes only the name.
(define (%outline-bindings names)
  (map (lambda (name)
         (let* ((symbol (string->symbol name)) (value (%global symbol)))
           (if (%own-procedure? value)
               (list name (%how-to-call symbol value) #f)
               (list name (%write->string symbol 1) (and (procedure? value) value)))))
       names))

(define (%how-to-call name procedure)
  (%write->string (cons name (cadr (procedure-source procedure))) 5))

;; Those of the names whose procedures do nothing but call the one named `callee`.
(define (%forwarders names callee)
  (filter (lambda (name)
            (let ((value (%global (string->symbol name))))
              (and (%own-procedure? value)
                   (let ((form (caddr (procedure-source value))))
                     (and (pair? form) (eq? (car form) (string->symbol callee)))))))
          names))

(define (%inherit-globals! names)
  (for-each (lambda (name) (%inherit-global! (string->symbol name))) names))

;; An adapter's notes on the programs that have waited, newest first. Each is (name text is-final?).
(define %notes '())
(define %most-final-notes 20)

(define (%note name)
  (let ((note (assoc name %notes)))
    (and note (cadr note))))

(define (%keep-note! name text is-final?)
  (let keep ((rest (cons (list name text is-final?) (remove (lambda (note) (equal? (car note) name)) %notes)))
             (kept '())
             (room %most-final-notes))
    (cond ((null? rest) (set! %notes (reverse kept)))
          ((not (caddr (car rest))) (keep (cdr rest) (cons (car rest) kept) room))
          (else (keep (cdr rest) (if (> room 0) (cons (car rest) kept) kept) (- room 1))))))

(define (%consult-for-model text)
  (%consult text #f 'auto)
  "consulted")

;; A line for each solution. None is sought past the limit, since that search might not end.
(define (%query-for-model goal limit)
  (define (written solution)
    (let* ((texts (logic-variable 'Texts))
           (parts (%run-goal (term '|,| (term '$written solution texts) (term '$give texts)))))
      (if (null? parts) "true" (string-join parts ", "))))
  (let ((query (%open-query 'each goal 'auto '())))
    (let next ((lines '()) (count 0))
      (cond ((= count limit) (string-join (reverse (cons "% the limit is reached; there may be more" lines)) "\n"))
            ((%next-answer #f query) => (lambda (solution) (next (cons (written solution) lines) (+ count 1))))
            ((null? lines) "false")
            (else (string-join (reverse lines) "\n"))))))
