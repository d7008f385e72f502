;; Timers, as an agent's code sees them.
;;
;; The society keeps the times, in strobe/agents/turns/timer_grants.py. A conversation keeps only what to call.

(define %timer-callbacks '())           ; (id . procedure) for each timer

;; Python's timers come here too. A fork, a failed tick and the host's cancel leave callbacks behind, which go now.
(define (%start-timer who seconds first callback)
  (let* ((id (%ask-protocol-host who seconds first))
         (pending (%ask-protocol-host 'pending-timers)))
    (set! %timer-callbacks (cons (cons id callback) (filter (lambda (entry) (assoc (car entry) pending)) %timer-callbacks)))
    (string-copy id)))

(define (start-timer seconds thunk)
  (%start-timer 'start-timer (%seconds->host 'start-timer seconds) #f (%checked 'start-timer procedure? "a procedure" thunk)))

(define (start-repeating-timer seconds thunk . first)
  (let ((who 'start-repeating-timer))
    (unless (or (null? first) (null? (cdr first))) (%wrong-type who "at most one time for the first tick" first))
    (%start-timer who (%seconds->host who seconds) (and (pair? first) (%seconds->host who (car first)))
                  (%checked who procedure? "a procedure" thunk))))

(define (cancel-timer id)
  (and (%ask-protocol-host 'cancel-timer (%checked 'cancel-timer string? "the id of a timer" id))
       (%timer-forget id)))

(define (pending-timers) (%ask-protocol-host 'pending-timers))

(define (%timer-forget id)
  (set! %timer-callbacks (alist-delete id %timer-callbacks))
  #t)

(define (%timers-with-callbacks) (map car %timer-callbacks))

;; Gives #f if the timer was cancelled while its tick waited for the conversation.
(define (%timer-callback id last?)
  (let ((entry (assoc id %timer-callbacks)))
    (when last? (%timer-forget id))
    (and entry (cdr entry))))

(define (%timer-fire id last?)
  (let ((thunk (%timer-callback id last?)))
    (%outgoing (and thunk (thunk)))))
