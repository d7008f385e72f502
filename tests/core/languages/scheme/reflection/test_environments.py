"""Environments as Scheme values: forks and history."""

import pytest

from strobe import Environment, EvalError, LimitError, Limits, OutOfFuel, OutOfMemory

STATE = """(define x 1) (define v (vector 1)) (define next (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
           (define (look) (list x (vector-ref v 0) (next)))"""


@pytest.mark.parametrize("together", [False, True])
def test_a_guests_fork_shares_nothing(env, together):
    steps = [
        STATE,
        "(define e (fork-environment))",
        "(eval '(begin (set! x 2) (vector-set! v 0 2) (next)) e)",
        "(set! x 3)",
    ]
    for step in [" ".join(steps)] if together else steps:
        env.eval(step)
    assert env.eval("(list (look) (eval '(look) e))") == [[3, 1, 1], [2, 2, 2]]


def test_a_fork_commits_rolls_back_and_forks_with_its_owner(env):
    env.eval("(define x 1) (define e (fork-environment))")
    with pytest.raises(EvalError):
        env.eval("(eval '(set! x 2) e) (car 0)")
    sibling = env.fork()
    sibling.eval("(eval '(set! x 3) e)")
    assert (env.eval("(eval 'x e)"), sibling.eval("(eval 'x e)")) == (1, 3)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            (
                "(eval '(set! x 2) e) (let ((f (fork-environment e))) (eval '(set! x (* x 5)) f) (list "
                "(eval 'x e) (eval 'x f)))"
            ),
            [2, 10],
        ),
        ("(guard (c (#t (eval 'x e))) (eval '(begin (set! x 9) (car 0)) e))", 1),
        ("(let ((count (eval 'next e))) (count) (list (count) (eval '(next) e) (next)))", [2, 3, 1]),
        ("((environment-ref e 'next)) (eval '(next) e)", 2),
        ("(let* ((n 1) (f (fork-environment (the-environment)))) (eval '(set! n 2) f) (list n (eval 'n f)))", [1, 2]),
        ("(call-with-values (lambda () (eval '(values 1 2) e)) list)", [1, 2]),
        ("(eval '(eval '(+ x 1) (fork-environment)) e)", 2),
        ("(eval '(set! x 2) e) (eval '(set! x 3) e) (environment-history e 'x)", [1, 2, 3]),
        (
            (
                "(let ((t (environment-turn e))) (eval '(set! x 2) e) (list (environment-ref e 'x t) "
                "(environment-ref e 'x)))"
            ),
            [1, 2],
        ),
        (
            "(eval '(define y 1) e) (list (environment-bound? e 'y) (environment-bound? (interaction-environment) 'y))",
            [True, False],
        ),
    ],
)
def test_using_a_fork(env, source, expected):
    env.eval(STATE + "(define e (fork-environment))")
    assert env.eval(source) == expected


@pytest.mark.parametrize("source", ["(eval '(list car) e)", "(eval (list car ''(1)) e)", "(eval 1 2)"])
def test_only_data_crosses(env, source):
    env.eval("(define e (fork-environment))")
    with pytest.raises(EvalError, match="environment"):
        env.eval(source)


def test_history_and_earlier_turns(env):
    env.eval("(define here (interaction-environment)) (define price 10)")
    turn = env.eval("(environment-turn here)")
    for price in (20, 30):
        env["price"] = price
    assert env.eval("(environment-history here 'price)") == [10, 20, 30]
    assert [env.eval(f"(environment-ref here 'price {turn + later})") for later in range(3)] == [10, 20, 30]
    for price in range(8):
        env["price"] = price
    with pytest.raises(EvalError, match="no value is remembered"):
        env.eval(f"(environment-ref here 'price {turn})")


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("(guard (c (#t 0)) (eval '(let loop () (loop)) (fork-environment)))", OutOfFuel),
        ("(let loop () (eval '(do ((i 0 (+ i 1))) ((= i 100000))) (fork-environment)) (loop))", OutOfFuel),
        (
            (
                "(do ((i 0 (+ i 1)) (kept '() (cons (let ((v (make-vector 20000))) (fork-environment "
                "(the-environment))) kept))) ((= i 20)))"
            ),
            OutOfMemory,
        ),
        ("(define (deeper) (eval '(deeper) (fork-environment))) (deeper)", LimitError),
    ],
)
def test_a_guest_cannot_shed_its_limits_by_forking(source, error):
    with pytest.raises(error):
        Environment(Limits(fuel=2_000_000, memory=1 << 20)).eval(source)


def test_forks_that_are_dropped_are_freed():
    env = Environment(Limits(memory=1 << 20))
    assert (
        env.eval(
            "(define v (make-vector 10000 1)) (do ((i 0 (+ i (eval '(vector-ref v 0) "
            "(fork-environment))))) ((= i 300) i))"
        )
        == 300
    )


def test_forks_are_charged_once_for_what_they_share():
    """A charge for each would be 80 MB. Merging segments may leave a few copies, and how many varies."""
    env = Environment(Limits(memory=4 << 20))
    env.eval("(define large (make-vector 50000 1))")
    for _ in range(60):
        env.eval("(define e (fork-environment))")
    assert env.eval("(length (map (lambda (i) (fork-environment)) (iota 200)))") == 200


def test_a_choice_outlives_a_forks_turn(env):
    env.eval("(define e (fork-environment)) (eval '(amb 1 2) e)")
    assert env.eval("(eval '(try-again) e)") == 2
