;; Dialogues that outlast a turn: `ask`, agents as procedures on streams, and the state that an agent shares.
;;
;; Whatever waits is a continuation in the conversation's own environment. strobe/agents checks what these send.

;; Granted by the agent.
(define %agent-pose #f)
(define %agent-hold #f)
(define %agent-read #f)
(define %agent-write #f)

(define (%name-for-agent who name)
  (cond ((not %agent-name) (%fail who "this environment belongs to no agent"))
        ((symbol? name) (symbol->string name))
        (else (%wrong-type who "a symbol" name))))

;;; ask

(define %questions '())                 ; each is (name resume . the stream evaluator that asked, or #f)
(define %most-questions 1000)           ; so that agents that ask each other without end come to one
(define %running-stream (make-parameter #f))

(define (ask receiver performative content . seconds)
  (let ((receiver (%name-for-agent 'ask receiver))
        (performative (%name-for-agent 'ask performative)))
    (unless (or (null? seconds) (and (null? (cdr seconds)) (real? (car seconds))))
      (%wrong-type 'ask "at most one number of seconds" seconds))
    (apply %reply-value
           receiver
           (%ask-in-text receiver performative (%content->text content) (and (pair? seconds) (inexact (car seconds)))))))

;; Python's `ask` comes here too. Gives the reply's performative or #f, its text, and what its language is.
(define (%ask-in-text receiver performative text seconds)
  (when (>= (length %questions) %most-questions)
    (error "ask: too many questions of this conversation await a reply"))
  (%end-suspended)
  (%settle-calls)
  (let ((name (%agent-pose receiver performative text seconds)))
    (%suspend-with (lambda (resume) (set! %questions (cons (cons* name resume (%running-stream)) %questions)))
                   #f)))

(define (%text->data text)
  (%keeping-place (lambda () (%text->content text))))

(define (%reply-value receiver performative text scheme?)
  (unless performative (error "ask: no reply in time from" (string->symbol receiver)))
  (let ((content (if scheme? (%text->data text) text)))
    (cond ((not (member performative '("failure" "refuse" "not-understood"))) content)
          ;; A failure's text is passed on as it is, or it would be quoted again by each agent in a chain.
          ((and (list? content) (= (length content) 3) (eq? (car content) 'failure) (string? (caddr content)))
           (error (if (string-prefix? "ask: " (caddr content))
                      (caddr content)
                      (string-append "ask: " receiver " failed: " (caddr content)))))
          (else (error (string-append "ask: " receiver " replied " performative) content)))))

(define (%forget-question! name)
  (set! %questions (remove (lambda (question) (string=? (car question) name)) %questions)))

;; Forgets the questions and the protocols that are not among the names, and gives the names of those that remain.
(define (%await-only! names)
  (define (open? entry) (member (car entry) names))
  (unless (every open? %questions) (set! %questions (filter open? %questions)))
  (unless (every open? %protocol-callbacks) (set! %protocol-callbacks (filter open? %protocol-callbacks)))
  (map car (append %questions %protocol-callbacks)))

(define (%resume-question name . reply)
  (let ((question (or (assoc name %questions) (error "ask: the conversation no longer awaits this reply"))))
    (%forget-question! name)
    ((cadr question) reply)))

;;; Streams

;; A turn runs `transform` until it needs a message that has not come, and sends what it has output by then.
(define (stream-evaluator transform)
  (%check-procedure 'stream-evaluator transform)
  (let ((end-turn #f) (output '()) (continue #f))
    (define (flush)
      (let ((messages (reverse output)) (return end-turn))
        (set! output '())
        (set! end-turn #f)
        (return messages)))
    (define (input-from message)
      (stream-cons message (input-from (call/cc (lambda (next) (set! continue next) (flush))))))
    (define (emit! item)
      (cond ((kqmlmsg? item) (set! output (cons item output)))
            ((and (list? item) (every kqmlmsg? item)) (set! output (append-reverse item output)))
            (else (%wrong-type 'stream-evaluator "a message or a list of messages in the output" item))))
    (define (start message)
      (parameterize ((%running-stream evaluator))
        (stream-for-each emit! (transform (input-from message))))
      (flush))
    (define (evaluator message)
      (when (any (lambda (question) (eq? (cddr question) evaluator)) %questions)
        (error "stream-evaluator: the dialogue is waiting for the reply to an ask"))
      (call/cc
       (lambda (return)
         (let ((next (or continue start)))
           (set! end-turn return)
           (set! output '())
           (set! continue #f)
           (next message)))))
    evaluator))

;;; Shared state

(define (shared-ref name)
  (let ((name (%name-for-agent 'shared-ref name)))
    (%agent-hold name #f)
    (%text->data (%agent-read name))))

(define (shared-set! name value)
  (let ((name (%name-for-agent 'shared-set! name)))
    (%agent-hold name #t)
    (%agent-write name (%content->text value))))
