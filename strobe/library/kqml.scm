;; Messages, and the evaluator that an agent gives each partner.
;;
;; A partner can replace `evaluate-kqmlmsg`, so nothing here is a safeguard: strobe/agents checks what goes in
;; and what comes out. Only text crosses between the two.

(define-record-type %kqmlmsg
  (%make-kqmlmsg performative sender receiver content)
  kqmlmsg?
  (performative message-performative)
  (sender message-sender)
  (receiver message-receiver)
  (content message-content))

(define (kqmlmsg performative sender receiver content)
  (cond ((not (symbol? performative)) (%wrong-type 'kqmlmsg "a symbol as the performative" performative))
        ((not (symbol? sender)) (%wrong-type 'kqmlmsg "a symbol as the sender" sender))
        ((not (symbol? receiver)) (%wrong-type 'kqmlmsg "a symbol as the receiver" receiver))
        (else (%make-kqmlmsg performative sender receiver content))))

;; Granted by the agent.
(define %agent-name #f)
(define %agent-partners #f)
(define %agent-language #f)             ; only to Python
(define %agent-handler #f)
(define %agent-hold-for-python #f)

(define (self)
  (or %agent-name (error "self: this environment belongs to no agent")))

(define (partners)
  (if %agent-partners (%agent-partners) (error "partners: this environment belongs to no agent")))

;; Partners read this source and evaluate it again, so it mentions public names only.
(define (evaluate-kqmlmsg message)
  (define (reply performative content)
    (kqmlmsg performative (self) (message-sender message) content))
  (let ((performative (message-performative message))
        (content (message-content message)))
    (case performative
      ((assertion) (evaluate-content content) (reply 'ack '(*.*)))
      ((request) (reply 'answer (evaluate-content content)))
      ((order) (reply 'executed (evaluate-content content)))
      ((ack answer executed inform agree refuse failure reject-proposal not-understood) '())
      (else (reply 'answer (list 'no-such-performative performative))))))

;;; Content

(define (%text->content text)
  (let ((forms (%read-all text)))
    (cond ((null? forms) (if #f #f))
          ((null? (cdr forms)) (car forms))
          (else (cons 'begin forms)))))

(define (%content->text content)
  (%write->string content 4))

(define (%call->text name arguments)
  (define (quoted value)
    (if (or (string? value) (number? value) (boolean? value)) value (list 'quote value)))
  (%content->text (cons (string->symbol name) (map quoted arguments))))

;;; Turns

;; Gives the messages to send, each as a vector of four strings.
(define (%receive performative sender text)
  (let ((result ((%global 'evaluate-kqmlmsg)
                 (%make-kqmlmsg (string->symbol performative) (string->symbol sender) %agent-name
                                (%text->content text)))))
    (cond ((kqmlmsg? result) (list (%kqmlmsg->strings result)))
          ((and (list? result) (every kqmlmsg? result)) (map %kqmlmsg->strings result))
          (else '()))))

(define (%kqmlmsg->strings message)
  (vector (symbol->string (message-performative message))
          (symbol->string (message-sender message))
          (symbol->string (message-receiver message))
          (%content->text (message-content message))))

;; While the evaluator is the standard one, its reply is known but for the content. These two then give that
;; text alone, and build neither message.
(define (%receive-assertion performative sender text)
  (cond ((eq? (%global 'evaluate-kqmlmsg) evaluate-kqmlmsg)
         (evaluate-content (%text->content text))
         "(*.*)")
        (else (%receive performative sender text))))

(define (%receive-expression performative sender text)
  (if (eq? (%global 'evaluate-kqmlmsg) evaluate-kqmlmsg)
      (%content->text (evaluate-content (%text->content text)))
      (%receive performative sender text)))

(define (%receive-in-python)
  (%agent-hold-for-python)
  (%agent-handler))
