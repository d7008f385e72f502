;; `suspend` commits the turn and keeps its continuation; `Environment.resume` starts a new turn there.

(define %suspension #f)                 ; a procedure of the answer

(define (suspend . value)
  (%end-suspended)
  (%resumed (%suspend-with (lambda (resume) (set! %suspension resume)) (apply values value))))

;; The console replaces this, to find the place of a `suspend`.
(define (%resumed answer) answer)

;; `keep!` is given the procedure of the answer.
(define (%suspend-with keep! result)
  (%settle-calls)
  (call/cc
   (lambda (continuation)
     (let ((winds (%winds)) (searching? (%searching?)) (choices %choices) (exhausted %exhausted) (answer (%answer))
           (place (%source-place)))
       ;; The computation has not left its dynamic extent, so no winder runs.
       (keep! (lambda (value)
                (when searching?
                             (set! %choices choices)
                             (%start-run! exhausted))
                (%answer answer)
                (%winds winds)
                (%source-place place)
                (continuation value)))
       (%end-suspended result)))))

(define (%resume answer)
  (let ((resume (or %suspension (error "resume: nothing is suspended"))))
    (set! %suspension #f)
    (resume answer)))
