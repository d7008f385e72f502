;; `parallel-map`: each application is a task, and while one waits for an asynchronous host function the others run.
;; The host's half is strobe/calls.py.
;;
;; A task that waits is a continuation. All the maps that are inside one another share a scheduler.

;; A map is #(scheduler outer-map has-ended?). The core reads this to learn that it may defer a call.
(define %parallel-task (make-parameter #f))

;; A scheduler is #(ready in-flight blocked group). The first three hold waiters, each #(map resume detail): in a list
;; whose detail is what to resume with, in a table by the call's number, and in a list whose detail is a request.
(define %most-in-flight 1000)           ; past which no further task starts

(define (parallel-map procedure first . others)
  (%check-procedure 'parallel-map procedure)
  (let* ((rows (list->vector (apply map list (%check 'parallel-map list? "a list" first) others)))
         (left (vector-length rows))
         (outer (%parallel-task))
         (scheduler (if outer (vector-ref outer 0) (vector '() (%make-table #f #f) '() #f)))
         (this (vector scheduler outer #f)))
    (define (queue-all! resume)
      (do ((index (- left 1) (- index 1))) ((< index 0))
        (%make-ready! scheduler (vector this resume index))))
    (define (run-tasks)
      (let ((index (%wait-as-task scheduler queue-all!)))
        (vector-set! rows index (apply procedure (vector-ref rows index)))
        (set! left (- left 1))
        ;; The last task to finish goes on as the caller.
        (if (zero? left) (vector->list rows) (%run-next-task scheduler))))
    (if (zero? left)
        '()
        (dynamic-wind (lambda () #f)
                      (lambda () (parameterize ((%parallel-task this)) (run-tasks)))
                      (lambda () (unless (zero? left) (%end-map! this)))))))

(define (%make-ready! scheduler waiter)
  (vector-set! scheduler 0 (cons waiter (vector-ref scheduler 0))))

(define (%has-ended? map)
  (and map (or (vector-ref map 2) (%has-ended? (vector-ref map 1)))))

;; After an error or an escape: cancels what its tasks, and those of the maps inside it, are waiting for.
(define (%end-map! map)
  (vector-set! map 2 #t)
  (let* ((scheduler (vector-ref map 0)) (in-flight (vector-ref scheduler 1)))
    (define (ended? waiter) (%has-ended? (vector-ref waiter 0)))
    (vector-set! scheduler 0 (remove ended? (vector-ref scheduler 0)))
    (vector-set! scheduler 2 (remove ended? (vector-ref scheduler 2)))
    (for-each (lambda (entry)
                (when (ended? (cdr entry))
                  (hash-table-delete! in-flight (car entry))
                  (%calls "cancel" (car entry))))
              (hash-table->alist in-flight))))

;; `keep!` is given the procedure that resumes the task. As in a suspension, no winder runs.
(define (%wait-as-task scheduler keep!)
  (call/cc
   (lambda (continuation)
     (let ((winds (%winds)))
       (keep! (lambda (value) (%winds winds) (continuation value)))
       (%run-next-task scheduler)))))

(define (%run-next-task scheduler)
  (let ((ready (vector-ref scheduler 0)) (in-flight (hash-table-count (vector-ref scheduler 1))))
    (cond ((and (pair? ready) (< in-flight %most-in-flight))
           (vector-set! scheduler 0 (cdr ready))
           ((vector-ref (car ready) 1) (vector-ref (car ready) 2)))
          ((positive? in-flight) (%wait-for-calls! scheduler))
          ((pair? (vector-ref scheduler 2)) (%wait-for-approvals! scheduler))
          (else (%fail 'parallel-map "a continuation cannot re-enter a map that has ended")))
    (%run-next-task scheduler)))

;; Each result is taken at once, since it would be lost if the turn were suspended first.
(define (%wait-for-calls! scheduler)
  (let ((in-flight (vector-ref scheduler 1))
        (news (or (%calls "wait" (vector-ref scheduler 3) #f)
                  (%fail 'parallel-map "its calls were cancelled when their turn ended"))))
    (for-each (lambda (ended)
                (let ((waiter (hash-table-ref in-flight (car ended))))
                  (hash-table-delete! in-flight (car ended))
                  (vector-set! waiter 2 (or (cadr ended) (%outcome-of-call (car ended))))
                  (%make-ready! scheduler waiter)))
              (reverse (cdr news)))))

;; Gives a thunk that returns or raises what the call did.
(define (%outcome-of-call number)
  (call/cc
   (lambda (return)
     (let ((result (with-exception-handler (lambda (error) (return (lambda () (raise error))))
                                           (lambda () (%calls "take" number)))))
       (lambda () result)))))

(define (%wait-for-approvals! scheduler)
  (let* ((blocked (reverse (vector-ref scheduler 2)))
         (decisions (%await-decisions (map (lambda (waiter) (vector-ref waiter 2)) blocked))))
    (define (for-each-whose is-wanted? procedure)
      (for-each (lambda (waiter decision) (when (is-wanted? decision) (procedure waiter decision)))
                (reverse blocked) (reverse decisions)))
    (define (wake! waiter decision)
      (%make-ready! scheduler (vector (vector-ref waiter 0) (vector-ref waiter 1) decision)))
    (vector-set! scheduler 2 '())
    (for-each-whose not (lambda (waiter _) (vector-set! scheduler 2 (append (vector-ref scheduler 2) (list waiter)))))
    ;; The last to be woken run first, so the approved calls begin before a denial can end the map.
    (for-each-whose string? wake!)
    (for-each-whose (lambda (decision) (eq? decision #t)) wake!)))

;; What the core calls in a task, when a host function has given an awaitable.
(define (%join-call name number function arguments)
  (let* ((map (%parallel-task)) (scheduler (vector-ref map 0)))
    (unless (vector-ref scheduler 3) (vector-set! scheduler 3 number))
    (%calls "start" number (vector-ref scheduler 3))
    (let ((outcome (%wait-as-task scheduler (lambda (resume)
                                              (%table-set! (vector-ref scheduler 1) number (vector map resume #f))))))
      (if (string? outcome) (%call-if-approved name outcome function arguments) (outcome)))))

;; Lets the other tasks go on, so that all the calls which need approval ask for it together.
(define (%decision-as-task map request)
  (let ((scheduler (vector-ref map 0)))
    (%wait-as-task scheduler (lambda (resume)
                               (vector-set! scheduler 2 (cons (vector map resume request) (vector-ref scheduler 2)))))))

;; Before the turn is suspended, or a denial is raised: waits for the calls that are in flight.
(define (%settle-calls)
  (let ((map (%parallel-task)))
    (when (and map (positive? (hash-table-count (vector-ref (vector-ref map 0) 1))))
      (%wait-for-calls! (vector-ref map 0))
      (%settle-calls))))
