;; `and-let*` (SRFI 2), and `cut` and `cute` (SRFI 26).

(define-syntax and-let*
  (syntax-rules ()
    ((_ ()) #t)
    ((_ () body ...) (let () body ...))
    ((_ ((name expression))) (let ((name expression)) name))
    ((_ ((test))) test)
    ((_ ((name expression) claw ...) body ...) (let ((name expression)) (and name (and-let* (claw ...) body ...))))
    ((_ ((test) claw ...) body ...) (and test (and-let* (claw ...) body ...)))
    ((_ ((other ...) . claws) . body) (syntax-error "and-let*: expected (name expression), (test) or a name, got" (other ...)))
    ((_ (name claw ...) body ...) (and-let* ((name) claw ...) body ...))))

(define-syntax cut (syntax-rules () ((_ part more ...) (%specialize #f (part more ...) (lambda ()) ()))))
(define-syntax cute (syntax-rules () ((_ part more ...) (%specialize #t (part more ...) (lambda ()) ()))))

;; The first operand says whether the parts that are no slots are evaluated now. The last two grow into the procedure.
(define-syntax %specialize
  (syntax-rules (<> <...>)
    ((_ now? () (head ...) call) (head ... call))
    ((_ now? (<...>) (head (slot ...)) (part more ...)) (head (slot ... . rest) (apply part more ... rest)))
    ((_ now? (<...> . parts) . done) (syntax-error "<...> must come last, and after the procedure"))
    ((_ now? (<> . parts) (head (slot ...)) (part ...)) (%specialize now? parts (head (slot ... new)) (part ... new)))
    ((_ #f (given . parts) head (part ...)) (%specialize #f parts head (part ... given)))
    ((_ #t (given . parts) head (part ...)) (let ((value given)) (%specialize #t parts head (part ... value))))))
