"""Procedure handles: Scheme procedures held by Python."""

import gc

import pytest

import strobe

COUNTER = "(let ((n 0)) (lambda () (set! n (+ n 1)) n))"


def test_a_procedure_is_a_callable(env):
    square = env.eval("(define (square x) (* x x)) square")
    assert isinstance(square, strobe.Procedure)
    assert square(4) == 16
    assert "square" in repr(square)


def test_handles_work_inside_containers_and_as_arguments(env, collector):
    add, (twice,) = env.eval("(list (lambda (x) (+ x 1)) (vector (lambda (f) (lambda (x) (f (f x))))))")
    assert twice(twice(add))(0) == 4


def test_a_handle_converts_back_to_the_same_procedure(env):
    env.eval(f"(define count! {COUNTER})")
    env["again"] = env["count!"]
    assert env.eval("(eq? again count!)") is True
    assert (env["count!"](), env.call("again"), env.eval("(count!)")) == (1, 2, 3)


def test_a_handle_sees_the_present_globals_of_its_environment(env):
    read = env.eval("(define rate 1) (lambda () rate)")
    child = env.fork()
    env["rate"], child["rate"] = 2, 3
    assert read() == 2


def test_a_handle_from_a_fork_runs_in_the_fork(env):
    env.eval(f"(define count! {COUNTER})")
    count = env.fork()["count!"]
    assert (count(), count(), env.call("count!")) == (1, 2, 1)


def test_a_handle_keeps_its_environment_alive():
    count = strobe.Environment().eval(COUNTER)
    gc.collect()
    assert (count(), count()) == (1, 2)


def test_handles_survive_while_the_heap_moves_and_others_are_dropped(env, collector):
    handles = {}
    for number in range(200):
        handles[number] = env.eval(f"(let ((n (list {number}))) (lambda () (car n)))")
        handles.pop(number * 7 % 100, None)
        env["ballast"] = list(range(number))
    assert [handle() for handle in handles.values()] == list(handles)


def test_calling_a_handle_is_a_transaction(env):
    spend = env.eval('(define left 10) (lambda (n) (set! left (- left n)) (if (< left 0) (error "overdrawn") left))')
    with pytest.raises(strobe.EvalError, match="overdrawn"):
        spend(11)
    assert spend(3) == env["left"] == 7


def test_calling_a_handle_is_limited():
    spin = strobe.Environment(limits=strobe.Limits(fuel=10_000)).eval("(lambda () (let loop () (loop)))")
    with pytest.raises(strobe.OutOfFuel):
        spin()


@pytest.mark.parametrize("other", [lambda env: strobe.Environment(), lambda env: env.fork()], ids=["new", "fork"])
def test_a_handle_is_refused_by_another_environment(env, other):
    count = env.eval(COUNTER)
    stranger = other(env)
    with pytest.raises(strobe.EvalError):
        stranger["count!"] = count
    with pytest.raises(strobe.EvalError):
        stranger.call("list", [count])
    assert "count!" not in stranger


def test_a_handle_given_to_a_host_function_outlives_a_committed_turn(env):
    kept = []
    env["keep"] = kept.append
    env.eval(f"(keep {COUNTER})")
    assert (kept[0](), kept[0]()) == (1, 2)


def test_a_handle_from_a_discarded_turn_is_refused(env):
    kept = []
    env["keep"] = kept.append
    with pytest.raises(strobe.EvalError):
        env.eval(f"(keep {COUNTER}) (car '())")
    # A newer handle must not be mistaken for the dead one.
    newer = env.eval("(lambda () 'newer)")
    with pytest.raises(strobe.EvalError):
        kept[0]()
    with pytest.raises(strobe.EvalError):
        env["revived"] = kept[0]
    assert newer() == strobe.Symbol("newer")


def test_handles_are_equal_only_if_their_procedures_are_the_same(env):
    kept = []
    env["keep"] = kept.append
    with pytest.raises(strobe.EvalError):
        env.eval(f"(keep {COUNTER}) (car '())")
    env.eval(f"(keep {COUNTER})")
    env["count!"] = kept[1]
    assert kept[0] != kept[1] == env["count!"] != env.fork()["count!"]


def test_parameters_and_record_procedures_have_handles(env):
    env.eval("(define-record-type box (box value) box? (value unbox))")
    assert env["unbox"](env["box"](5)) == 5
    assert env.eval("(make-parameter 6)")() == 6


def test_a_continuation_can_be_resumed_from_python_many_times(env):
    env.eval("(define resume #f) (* 2 (call/cc (lambda (k) (set! resume k) 1)))")
    assert (env["resume"](5), env["resume"](6)) == (10, 12)
