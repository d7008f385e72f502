"""The two ways to wait: a parked turn that awaits its host, and a committed `suspend`."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from strobe import Environment, EvalError, LimitError, Limits, OutOfFuel, Suspended, Symbol


async def echo(value):
    await asyncio.sleep(0)
    return value


def test_a_coroutine_is_awaited_and_plain_eval_refuses_it(env):
    env["echo"] = echo
    source = (
        "(define v (vector 0)) (do ((i 0 (+ i 1))) ((= i 5) (vector-ref v 0)) (vector-set! v 0 (+ "
        "(vector-ref v 0) (echo i))))"
    )
    assert asyncio.run(env.eval_async(source)) == 10
    assert asyncio.run(env.call_async("echo", [1])) == [1]
    with pytest.raises(EvalError, match=r"echo: .*eval_async"):
        env.eval("(echo 1)")


def test_ten_thousand_conversations_wait_at_once_without_threads():
    async def main():
        waiting, everyone = [], asyncio.Event()

        async def slow(number):
            waiting.append(threading.active_count())
            if len(waiting) == 10_000:
                everyone.set()
            await everyone.wait()
            return number

        base = Environment()
        base["slow"] = slow
        results = await asyncio.gather(*[base.fork().eval_async(f"(* 2 (slow {n}))") for n in range(10_000)])
        return results, max(waiting)

    threads = threading.active_count()  # those that earlier tests left may end at any moment
    results, most_threads = asyncio.run(main())
    assert results == [2 * n for n in range(10_000)]
    assert most_threads <= threads


def test_turns_of_one_environment_run_one_at_a_time(env):
    async def main():
        return await asyncio.gather(*[env.eval_async("(set! n (+ (echo n) 1)) n") for _ in range(10)])

    env["echo"], env["n"] = echo, 0
    assert asyncio.run(main()) == list(range(1, 11))


def test_a_parked_turn_is_invisible_and_cancelling_it_leaves_no_trace(env):
    async def main():
        env["never"] = asyncio.Event().wait
        first, second, third = (
            asyncio.create_task(env.eval_async(s)) for s in ("(set! n 1) (never)", "(set! n 2)", "n")
        )
        await asyncio.sleep(0)
        assert (env["n"], env.fork()["n"]) == (0, 0)
        with pytest.raises(EvalError, match="wait for ever"):
            env.eval("n")
        second.cancel()
        first.cancel()
        return await third

    env["n"] = 0
    assert asyncio.run(main()) == 0


def test_a_long_turn_lets_the_loop_run_and_can_be_cancelled():
    async def main():
        task = asyncio.create_task(env.eval_async("(define x 1) (let loop () (loop))"))
        for _ in range(5):
            await asyncio.sleep(0)
        assert task.cancel()
        await asyncio.wait([task])

    env = Environment(Limits(fuel=None))
    asyncio.run(main())
    assert env.eval("(environment-bound? (interaction-environment) 'x)") is False


def test_many_long_turns_interleave_and_stay_apart():
    async def main():
        return await asyncio.gather(*[base.fork().eval_async(f"(apply + (iota {30_000 + n}))") for n in range(40)])

    base = Environment()
    assert asyncio.run(main()) == [sum(range(30_000 + n)) for n in range(40)]


def test_a_host_exception_is_catchable_and_keeps_its_cause(env):
    async def broken():
        raise KeyError("secret")

    env["broken"] = broken
    assert "secret" not in asyncio.run(env.eval_async("(guard (e (#t (error-object-message e))) (broken))"))
    with pytest.raises(EvalError) as caught:
        asyncio.run(env.eval_async("1\n(list (broken))"))
    assert (type(caught.value.__cause__), caught.value.line, caught.value.column) == (KeyError, 2, 7)


@pytest.mark.parametrize(
    ("source", "limits", "error"),
    [
        ("(let loop () (echo 1) (loop))", Limits(fuel=20_000), OutOfFuel),
        ("(guard (e (#t 0)) (sleep 600))", Limits(seconds=0.02), LimitError),
        ("(let loop () (loop))", Limits(fuel=None, seconds=0.02), LimitError),
    ],
)
def test_limits_hold(source, limits, error):
    env = Environment(limits)
    env["echo"], env["sleep"] = echo, asyncio.sleep
    with pytest.raises(error):
        asyncio.run(env.eval_async(source))


def test_callbacks_join_the_waiting_turn(env):
    async def helper():
        with pytest.raises(EvalError):
            await env.eval_async("(set! n 100) (echo 0) (car 0)")
        await asyncio.gather(*[env.eval_async("(set! n (+ (echo n) 1))") for _ in range(3)])
        await asyncio.to_thread(env.eval, "(set! n (* n 2))")
        return env["n"]

    env["echo"], env["helper"], env["n"] = echo, helper, 0
    with pytest.raises(EvalError, match="8"):
        asyncio.run(env.eval_async("(set! n 1) (raise (helper))"))
    assert asyncio.run(env.eval_async("(list (helper) n)")) == [6, 6]


def test_a_task_that_outlives_its_host_call_takes_a_turn_of_its_own(env):
    async def main():
        tasks = []

        async def spawn():
            tasks.append(asyncio.create_task(env.eval_async("(* n 10)")))

        env["spawn"], env["echo"] = spawn, echo
        await env.eval_async("(spawn) (echo 0) (define n 4)")
        return await tasks[0]

    assert asyncio.run(main()) == 40


def test_two_environments_that_await_each_other_do_not_hang():
    async def main():
        first, second = Environment(), Environment()
        for env, other in ((first, second), (second, first)):
            env["echo"], env["ask"] = echo, lambda other=other: other.eval_async("1")
        return await asyncio.gather(*[env.eval_async("(echo 0) (guard (e (#t 0)) (ask))") for env in (first, second)])

    assert sorted(asyncio.run(main())) == [0, 1]


def test_suspend_commits_and_a_suspended_environment_forks(env):
    assert env.eval("(define x 5) (if (suspend 'approve?) x 2)") == Suspended(Symbol("approve?"))
    env.eval("(set! x (+ x 1))")
    assert (env.fork().resume(True), env.fork().resume(False), env.resume(True)) == (6, 2, 6)
    with pytest.raises(EvalError, match="nothing is suspended"):
        env.resume(True)


def test_a_failed_resume_can_be_tried_again(env):
    env.eval("(define total (+ (- (suspend 1)) (suspend 2))) total")
    with pytest.raises(EvalError, match="expected a number"):
        env.resume("text")
    assert (env.resume(1), asyncio.run(env.resume_async(5))) == (Suspended(2), 4)


def test_resume_keeps_the_dynamic_extent(env):
    env.eval("""(define log '()) (define (note x) (lambda () (set! log (cons x log)))) (define p (make-parameter 0))
                (guard (e (#t (list e log)))
                  (parameterize ((p 7)) (dynamic-wind (note 1) (lambda () (raise (+ (suspend) (p)))) (note 2))))""")
    assert env.resume(1) == [8, [2, 1]]


def test_a_search_goes_on_across_suspensions(env):
    assert env.eval("(let ((x (amb 1 2 3))) (require (suspend x)) (* x 10))") == Suspended(1)
    assert [env.resume(False), env.resume(True), env.eval("(try-again)")] == [Suspended(2), 20, Suspended(3)]


def test_suspend_does_not_cross_a_callback(env):
    env["back"] = lambda: env.eval("(suspend 1)")
    with pytest.raises(EvalError, match="cannot be suspended"):
        env.eval("(back)")


@pytest.mark.parametrize("step", ["(ready)", "(call values)", "(eval 1 e)"])
def test_a_turn_that_keeps_parking_still_lets_the_loop_run(step):
    async def ready():
        return 1

    async def main():
        task = asyncio.create_task(env.eval_async(f"(define e (fork-environment)) (let loop () {step} (loop))"))
        await asyncio.sleep(0)
        return task.cancel()

    env = Environment(Limits(fuel=5_000_000))
    env["ready"], env["call"] = ready, lambda procedure: procedure()
    assert asyncio.run(main())


def test_a_host_function_may_call_its_arguments_on_other_threads(env):
    with ThreadPoolExecutor(3) as pool:
        env["parallel-map"] = lambda procedure, items: list(pool.map(procedure, items))
        assert env.eval("(define n 0) (parallel-map (lambda (x) (set! n (+ n x))) (iota 30)) n") == 435


def test_a_long_multiplication_is_refused_before_its_deadline():
    with pytest.raises(LimitError, match="out of time"):
        Environment(Limits(fuel=None, seconds=5)).eval("(expt 7 200000000)")


def test_a_suspended_search_keeps_its_own_choices(env):
    env.eval("(let ((x (amb 1 2))) (require (suspend x)) x)")
    env.eval("(amb 7 8)")
    assert env.resume(False) == Suspended(2)


def test_a_coroutine_can_await_a_procedure_that_waits(env):
    async def twice(procedure):
        return await procedure.call_async(await procedure.call_async(1))

    env["echo"], env["twice"] = echo, twice
    assert asyncio.run(env.eval_async("(twice (lambda (x) (* 3 (echo x))))")) == 9
