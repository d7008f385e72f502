"""Planning under asyncio lets the event loop run, and keeps to the same limits."""

import asyncio
import threading

import pytest

import strobe
from strobe.planning import Budget, execute_async, parse, time_slicing
from tests.planning.classical_models import ENDLESS, ROADS, TRIP

FUEL = 3_000_000
SEARCH = "(apply find-plan endless)"


@pytest.fixture
def env(monkeypatch):
    monkeypatch.setattr(time_slicing, "SLICE_SECONDS", 0)  # so that every report to a budget is a pause
    environment = strobe.Environment(limits=strobe.Limits(fuel=FUEL))
    environment["endless"], environment["domain"], environment["problem"] = list(ENDLESS), ROADS, TRIP
    return environment


def searching():
    return any(thread.name == "strobe-planning" for thread in threading.enumerate())


def ask_async(env):
    society = strobe.Society()
    society.agent("planner", env)
    return society.ask_async(strobe.Message("order", sender="ann", receiver="planner", content=SEARCH))


@pytest.mark.parametrize(
    "start",
    [
        lambda env: env.eval_async(SEARCH),
        lambda env: env.eval_async("(execute-plan (car endless) (cadr endless) list)"),
        lambda env: execute_async(parse(*ENDLESS), print, budget=Budget(fuel=FUEL)),
        ask_async,
    ],
)
def test_the_loop_runs_during_a_search_and_fuel_ends_it(env, start):
    async def main():
        task, passes = asyncio.ensure_future(start(env)), 0
        while not task.done():
            passes += searching()
            await asyncio.sleep(0)
        return passes, str(task.exception() or task.result().content)

    passes, ending = asyncio.run(main())
    assert passes > 100
    assert "ran out of fuel" in ending


def test_a_cancelled_search_has_ended_and_left_no_trace(env):
    async def main():
        task = asyncio.ensure_future(env.eval_async(f"(define marked #t) {SEARCH}", limits=strobe.Limits(fuel=None)))
        while not searching():
            await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not searching()

    asyncio.run(main())
    assert "marked" not in env


@pytest.mark.parametrize(
    "source",
    [
        "(find-plan domain problem)",
        "(repair-plan domain problem (cdr (assq 'steps (find-plan domain problem))) '((at d)))",
        "(execute-plan domain problem (lambda (step) (not (memq 'c step))))",
        "(execute-plan domain problem list (lambda () '((at e))))",
        "(guard (e (#t (error-object-message e))) (find-plan domain '(define)))",
        "(eval '(find-plan domain problem) (fork-environment))",
    ],
)
def test_the_result_is_that_of_a_plain_turn(env, source):
    assert asyncio.run(env.eval_async(source)) == env.eval(source)


def test_a_step_may_await_and_runs_on_the_thread_of_the_loop(env):
    threads = []

    async def drive(step):
        await asyncio.sleep(0)
        threads.append(threading.current_thread())

    env["drive"] = drive
    asyncio.run(env.eval_async("(execute-plan domain problem drive)"))
    asyncio.run(env.eval_async("(execute-plan domain problem (lambda (s) (drive s)))"))
    assert threads == [threading.current_thread()] * 8


def test_a_plain_run_inside_a_loop_is_charged_too(env):
    async def main():
        society = strobe.Society()
        society.agent("planner", env)
        content = "(do ((count 0 (+ count 1))) ((= count 200)) (find-plan domain problem))"
        society.send(strobe.Message("order", sender="ann", receiver="planner", content=content))
        return society.run()

    assert "out-of-fuel" in asyncio.run(main())[0].content
