"""procedure-source, reifiers and the replaceable evaluate."""

import pytest

from strobe import Environment, EvalError, Limits, Symbol

UNTIL = """
(set! evaluate
  (let ((old evaluate))
    (lambda (e r k)
      (if (and (pair? e) (eq? (car e) 'until))
          (let again ()
            (evaluate (cadr e) r (lambda (done) (if done (k done) (evaluate (caddr e) r (lambda (_) (again)))))))
          (old e r k)))))
"""


@pytest.mark.parametrize(
    "source",
    [
        "(define (f x . y) (g x) 'y) (equal? (procedure-source f) '(lambda (x . y) (g x) 'y))",
        "(define (f x) (* x x)) (= 9 ((eval (procedure-source f)) 3))",
        (
            "(define-syntax m (syntax-rules () ((_ e) (lambda (t) (+ t e))))) (equal? (procedure-source "
            "(m 1)) '(lambda (t) (+ t 1)))"
        ),
        "(equal? (let self ((n 0)) (procedure-source self)) '(lambda (n) (procedure-source self)))",
    ],
)
def test_procedure_source(env, source):
    assert env.eval(source) is True


@pytest.mark.parametrize(
    ("body", "use", "expected"),
    [
        ("(k e)", "(it 1 (2))", [1, [2]]),
        ("(length e)", "(+ 1 (it a b))", 3),
        ("(evaluate (car e) r k)", "(let ((x 4)) ((lambda (y) (it (* x y))) 5))", 20),
        ("(eval `(set! ,(car e) 9) r)", "(let ((x 1)) (it x) x)", 9),
        ("(environment-ref r 'i)", "(let loop ((i 0) (l '())) (if (< i 2) (loop (+ i 1) (cons (it) l)) l))", [1, 0]),
        ("(eval (car e) r)", "(let-syntax ((one (syntax-rules () ((_) 1)))) (define (f) 2) (it (+ (one) (f))))", 3),
        ("(+ 100 (k 1))", "(* 2 (it))", 2),
        ("r", "(define r (let ((n 0)) (it))) (eval '(set! n (+ n 1)) r) (eval '(it) r) (eval 'n r)", 1),
        ("(eval '(define made x) r)", "(let ((x 6)) (it)) made", 6),
        ("0", "(let ((it -)) (it 1))", -1),
        (
            "(eval (car e) r)",
            "(define-syntax m (syntax-rules () ((_ a) (let ((t 5)) (it (+ t a)))))) (let ((t 1)) (m t))",
            6,
        ),
    ],
)
def test_reifiers(env, body, use, expected):
    env.eval(f"(define it (reifier (e r k) {body}))")
    assert env.eval(use) == expected


@pytest.mark.parametrize("use", ["(apply it '())", "(let ((local it)) (local 1))", "(early)"])
def test_a_reifier_cannot_be_called_as_a_procedure(env, use):
    env.eval("(define (early) (it 1)) (define it (reifier (e r k) e))")
    with pytest.raises(EvalError, match="reifier"):
        env.eval(use)


def test_reflection_cannot_read_a_variable_before_its_definition(env):
    with pytest.raises(EvalError, match="before its definition: b"):
        env.eval("(let () (define a (eval 'b (the-environment))) (define b 1) a)")


def test_a_reified_environment_forks_and_outlives_its_turn(env):
    env.eval("(define r (let ((n 1)) (the-environment)))")
    fork = env.fork()
    fork.eval("(eval '(set! n 2) r)")
    assert (env.eval("(eval 'n r)"), fork.eval("(eval 'n r)")) == (1, 2)


@pytest.mark.parametrize(
    "source",
    [
        "(define n 0) (until (and (= n 3) n) (set! n (+ n 1)))",
        "(define (f n) (until (and (= n 3) n) (set! n (+ n 1)))) (f 0)",
        "(let () (define n 0) (when #t (cond (#f 1) (else (until (and (= n 3) n) (set! n (+ n 1)))))))",
        "(define-syntax twice (syntax-rules () ((_ e) (let ((t e)) (+ t e 1))))) (let ((t 1)) (twice (until t 0)))",
        "(begin (until 1 0) (eval '(until 3 0) (interaction-environment)))",
        "(guard (e (#t (until e 0))) (raise 3))",
        "(do ((i 0 (+ i 1))) ((until (= i 3) (set! i 3)) i))",
    ],
)
def test_a_replaced_evaluate_adds_a_special_form_everywhere(env, source):
    sibling = env.fork()
    env.eval(UNTIL)
    assert env.eval(source) == 3
    with pytest.raises(EvalError, match="unbound variable: until"):
        sibling.eval("(until 1 0)")


def test_the_default_hands_subforms_back(env):
    env.eval("""(define seen '())
                (set! evaluate (let ((old evaluate)) (lambda (e r k) (set! seen (cons e seen)) (old e r k))))""")
    env.eval("(if #t (- 1) 2)")
    minus = [Symbol("-"), 1]
    assert env["seen"][::-1] == [[Symbol("if"), True, minus, 2], True, minus, Symbol("-"), 1]


def test_existing_procedures_keep_their_meaning(env):
    double = (
        "(set! evaluate (let ((old evaluate)) (lambda (e r k) (if (eqv? e 21) (old 21 r (lambda (v) (k "
        "(* 2 v)))) (old e r k)))))"
    )
    env.eval("(define standard evaluate) (define (before) 21)")
    env.eval(double)
    env.eval("(define (during) 21)")
    env.eval("(set! evaluate standard)")
    assert env.eval("(list (before) (during) 21)") == [21, 42, 21]


def test_define_only_shadows_evaluate(env):
    env.eval("(define (evaluate e r k) 0) (set! evaluate (lambda (e) 1))")
    assert env.eval("(list 5 (evaluate 2))") == [5, 1]


def test_a_replacement_rolls_back_with_its_turn(env):
    with pytest.raises(EvalError):
        env.eval("(set! evaluate (lambda (e r k) (raise 1))) 2")
    assert env.eval("2") == 2


@pytest.mark.heavy("millions of allocations")
def test_tail_calls_stay_proper_under_a_replaced_evaluate():
    env = Environment(Limits(memory=1 << 20))
    env.eval(UNTIL)
    assert env.eval("(define (down n) (if (= n 0) n (down (- n 1)))) (down 30000)") == 0


def test_a_replaced_evaluate_sees_a_macros_use_in_a_body(env):
    env.eval("(set! evaluate (let ((old evaluate)) (lambda (e r k) (if (equal? e '(assert #f)) (k 1) (old e r k)))))")
    assert env.eval("(let () (assert #f))") == 1


def test_backtracking_undoes_a_replacement(env):
    env.eval("(all-solutions (set! evaluate (lambda (e r k) (k 'replaced))))")
    assert env.eval("1") == 1
