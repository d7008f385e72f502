;; Programs of either language that wait for the approval of their calls. The host's half is strobe/approvals.py.
;;
;; A request is a number and the host's text. A decision is #t, the reason for a denial, or #f if there is none yet.
;; Nothing here is a safeguard: the host lets a call run only if it is the very one that was approved.

(define %requests-made 0)
(define %waiting-programs '())          ; newest first; each is #(requests resume approved), with #f until it is taken
(define %most-waiting-programs 1000)

(define (%number-request text)
  (set! %requests-made (+ %requests-made 1))
  (string-append (number->string %requests-made) " " text))

(define %call-place (make-parameter '()))       ; for the console: a list of (procedure origin . position), or empty

;; What the core calls when a host function has asked for approval.
(define (%call-if-approved name text function arguments . place)
  (%end-suspended)
  (let* ((request (%number-request text))
         (map (%parallel-task))
         (decision (parameterize ((%call-place place))
                     (if map (%decision-as-task map request) (car (%await-decisions (list request)))))))
    (cond ((eq? decision #t) (apply function arguments))
          (else (%settle-calls)
                (error (string-append name ": " decision))))))

;; Suspends the turn, and gives a decision for each request. The turn of a message puts them to its partner.
(define (%await-decisions requests)
  (%end-suspended)
  (when (>= (length %waiting-programs) %most-waiting-programs)
    (set! %waiting-programs (remove %taken? %waiting-programs)))
  (when (>= (length %waiting-programs) %most-waiting-programs)
    (error "too many programs of this conversation are waiting for approval"))
  (let* ((announced (%calls "announce" requests))
         (reply (if (cadr announced)
                    (%ask-in-text #f #f #f #f)
                    (%suspend-with (lambda (resume)
                                     (set! %waiting-programs (cons (vector requests resume #f) %waiting-programs)))
                                   #f))))
    (%calls "recall" (car announced) (cadr reply))
    (car reply)))

(define (%taken? program) (vector-ref program 2))

(define (%waiting-requests)
  (map (lambda (program) (vector-ref program 0)) (remove %taken? (reverse %waiting-programs))))

;; Gives the requests, and the ids that were approved, of each program that was taken and has not ended.
(define (%taken-programs)
  (map (lambda (program) (list (vector-ref program 0) (vector-ref program 2))) (filter %taken? %waiting-programs)))

(define (%program-with request)
  (find (lambda (program) (member request (vector-ref program 0))) %waiting-programs))

;; A turn of its own, so that an approval is used once even if what follows fails. Gives whether it was still there.
(define (%take-program! request approved)
  (let ((program (%program-with request)))
    (and program (not (%taken? program)) (begin (vector-set! program 2 approved) #t))))

(define (%drop-program! request)
  (let ((program (%program-with request)))
    (when program (set! %waiting-programs (delete program %waiting-programs eq?)))))

(define (%continue-program request decisions answers)
  (let ((program (or (%program-with request) (error "the program no longer waits for this approval"))))
    (%drop-program! request)
    ((vector-ref program 1) (list decisions answers))))
