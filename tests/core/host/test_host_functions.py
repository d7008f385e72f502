"""Python functions granted to Scheme: their arguments, their exceptions and their calls back into the turn."""

import gc
import weakref

import pytest

import strobe
from strobe import Limits, Symbol

SPIN = "(let loop () (loop))"


def raiser(error):
    def host():
        raise error

    return host


def attempt(action):
    """The action's value, or the name of the error that it raised."""
    try:
        return action()
    except strobe.StrobeError as error:
        return type(error).__name__


def test_arguments_and_results_are_converted(env, collector):
    env["describe"] = lambda *arguments: {"given": list(arguments)}
    assert env.eval("""(hash-table-ref (describe 1 "a" 'b '(2) #(3)) "given")""") == [1, "a", Symbol("b"), [2], (3,)]


def test_a_host_function_is_an_ordinary_procedure(env):
    env["upper"] = str.upper
    assert env.eval("""(list (procedure? upper) (map upper '("a" "b")) (apply upper '("c")))""") == [
        True,
        ["A", "B"],
        "C",
    ]
    assert env.fork().call("upper", "d") == "D"


def test_a_host_function_converts_back_to_itself(env):
    env["size"] = len
    assert env["size"] is len


def test_callables_can_be_arguments_and_results(env):
    env["adder"] = lambda n: lambda x: x + n
    assert env.eval("((adder 2) 3)") == 5
    assert env.call("map", abs, [-1, 2]) == [1, 2]


def test_an_uncaught_exception_is_the_cause_of_an_eval_error(env):
    cause = ValueError("password")
    env["lookup"] = raiser(cause)
    with pytest.raises(strobe.EvalError, match="lookup") as caught:
        env.eval("(define before 1) (lookup)")
    assert caught.value.__cause__ is cause
    assert "before" not in env


def test_a_guest_catches_an_exception_but_cannot_read_it(env):
    env["lookup"] = raiser(ValueError("password"))
    seen = env.eval("""
        (guard (e ((error-object? e)
                   (let ((port (open-output-string)))
                     (write (list e (error-object-message e) (error-object-irritants e)) port)
                     (list (get-output-string port) (error-object-irritants e)))))
          (lookup))""")
    assert "lookup" in seen[0]
    assert "password" not in repr(seen)


def test_the_cause_survives_being_stored_and_raised_again_in_its_turn(env, collector):
    cause = KeyError("city")
    env["lookup"], env["savepoint"] = raiser(cause), lambda: env.eval("(define x 1)")
    with pytest.raises(strobe.EvalError) as caught:
        env.eval("(define saved (guard (e (#t e)) (lookup))) (savepoint) (raise saved)")
    assert caught.value.__cause__ is cause


def test_a_wrong_argument_count_is_an_eval_error(env):
    env["one"] = lambda x: x
    with pytest.raises(strobe.EvalError, match="one") as caught:
        env.eval("(one 1 2)")
    assert isinstance(caught.value.__cause__, TypeError)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_a_guest_cannot_catch_an_exit(env, kind):
    env["leave"] = raiser(kind())
    with pytest.raises(kind):
        env.eval("(define before 1) (guard (e (#t 'caught)) (leave))")
    assert "before" not in env


def test_values_that_do_not_convert_fail_the_call(env):
    cycle = []
    cycle.append(cycle)
    env["give"], env["take"] = lambda: cycle, lambda value: None
    for source in ("(give)", "(let ((x (list 1))) (set-cdr! x x) (take x))"):
        with pytest.raises((strobe.ConversionError, strobe.EvalError)):
            env.eval(f"(define before 1) {source}")
        assert "before" not in env


def test_plain_eval_refuses_a_coroutine_function(env):
    async def fetch():
        return 1

    env["fetch"] = fetch
    with pytest.raises(strobe.EvalError):
        env.eval("(fetch)")


def test_a_callback_runs_in_the_turn(env, collector):
    env["sort-by"] = lambda items, key: sorted(items, key=key)
    assert env.eval("(define calls 0) (sort-by '(1 3 2) (lambda (x) (set! calls (+ calls 1)) (- x)))") == [3, 2, 1]
    assert env["calls"] == 3


def test_a_callback_sees_and_changes_the_uncommitted_turn(env, collector):
    env["inner"] = env.eval
    source = (
        """(define v (vector 1)) (inner "(vector-set! v 0 (+ 1 (vector-ref v 0))) (define w v)") (list v (eq? v w))"""
    )
    assert env.eval(source) == [(2,), True]


def test_what_a_callback_did_is_undone_with_the_turn(env):
    env["write"] = lambda: env.__setitem__("written", 1)
    with pytest.raises(strobe.EvalError):
        env.eval("(write) (car written)")
    assert "written" not in env


def test_a_failed_callback_is_undone_to_its_savepoint(env, collector):
    env["attempt"] = attempt
    assert env.eval("""
        (define total 1)
        (let ((local 1) (young (vector 1)))
          (define (add! n) (set! total (+ total n)) (set! local (+ local n)) (vector-set! young 0 local))
          (add! 10)
          (let ((outcome (attempt (lambda () (add! 100) (car '())))))
            (attempt (lambda () (add! 1000)))
            (list outcome total local young)))""") == ["EvalError", 1011, 1011, (1011,)]


def test_savepoints_nest(env, collector):
    env["attempt"] = attempt
    assert env.eval("""
        (define trail '())
        (define (note! n) (set! trail (cons n trail)))
        (attempt (lambda () (note! 1) (attempt (lambda () (note! 2) (raise 'inner))) (note! 3)))
        (attempt (lambda () (note! 4) (attempt (lambda () (note! 5))) (raise 'outer)))
        trail""") == [3, 1]


def test_a_handle_made_in_a_failed_callback_is_refused(env):
    kept = []
    env["attempt"], env["keep"] = attempt, kept.append
    env.eval("(attempt (lambda () (keep (lambda () 1)) (raise 'no)))")
    with pytest.raises(strobe.EvalError):
        kept[0]()


def test_the_error_of_a_callback_reaches_the_guests_handler_through_the_host(env):
    unwound = []

    def protect(thunk):
        try:
            return thunk()
        finally:
            unwound.append(True)

    env["protect"] = protect
    assert env.eval("(guard (e (#t 'caught)) (protect (lambda () (car '()))))") == Symbol("caught")
    assert unwound == [True]


def test_a_continuation_does_not_escape_through_a_host_function(env):
    env["attempt"] = attempt
    assert env.eval("(call/cc (lambda (k) (attempt (lambda () (k 'escaped)))))") == "EvalError"


def test_a_continuation_works_within_a_callback(env):
    env["attempt"] = attempt
    assert env.eval("(+ 1 (attempt (lambda () (+ 10 (call/cc (lambda (k) (k 100) 0))))))") == 111


def test_a_continuation_does_not_return_into_a_finished_host_function(env):
    env["attempt"] = attempt
    with pytest.raises(strobe.EvalError):
        env.eval("(define k #f) (attempt (lambda () (call/cc (lambda (here) (set! k here))))) (k 1)")


def test_endless_callbacks_end_in_an_error(env):
    env["through-python"] = lambda thunk: thunk()
    with pytest.raises(strobe.StrobeError):
        env.eval("(define (again) (through-python again)) (again)")
    assert "again" not in env


def test_callbacks_share_the_fuel_of_the_turn(env):
    env.eval("(define (work) (do ((i 0 (+ i 1))) ((= i 1000))))")
    env["repeat"] = lambda times, thunk: len([thunk() for _ in range(times)])
    assert env.eval("(repeat 1 work)", limits=Limits(fuel=100_000)) == 1
    with pytest.raises(strobe.OutOfFuel):
        env.eval("(guard (e (#t 'caught)) (repeat 1000 work))", limits=Limits(fuel=100_000))


def test_a_host_function_cannot_swallow_the_end_of_the_fuel(env):
    env["attempt"] = attempt
    with pytest.raises(strobe.OutOfFuel):
        env.eval(f"(define before 1) (attempt (lambda () {SPIN}))", limits=Limits(fuel=100_000))
    assert "before" not in env


def test_a_host_function_may_run_another_environment(env):
    other = strobe.Environment()
    env["elsewhere"] = other.eval
    with pytest.raises(strobe.EvalError):
        env.eval("""(elsewhere "(define kept 1)") (car '())""")
    assert other["kept"] == 1


def test_a_fork_made_during_a_turn_starts_from_the_last_commit(env):
    env["n"] = 1
    env["in-a-fork"] = lambda: env.fork()["n"]
    assert env.eval("(set! n 2) (in-a-fork)") == 1


def test_coming_back_through_another_environment_does_not_hang(env):
    other = strobe.Environment()
    env["there"], other["back"] = other.eval, lambda: attempt(lambda: env.eval("n"))
    assert env.eval('(define n 7) (there "(back)")') in (7, "EvalError")


def test_a_cycle_through_a_host_function_is_collected():
    class Owner:
        def __init__(self):
            self.env = strobe.Environment()
            self.env["owner"] = self.itself
            self.handle = self.env.eval("(lambda () (owner))")

        def itself(self):
            return self

    watch = weakref.ref(Owner())
    gc.collect()
    assert watch() is None
