"""Asynchronous host functions that run together inside one turn, for guests of both languages."""

import asyncio

import pytest

from strobe import Environment, EvalError, Limits, OutOfFuel, OutOfMemory, OutOfTime, Suspended
from strobe.calls import MAX_PARALLEL

MAPS = {
    "scheme": "(parallel-map {f} (iota {n}))",
    "python": "import asyncio\nawait asyncio.gather(*[{f}(n) for n in range({n})])",
}


class Tools:
    def __init__(self):
        self.running = self.most = 0
        self.started, self.cancelled = [], []

    async def double(self, n):
        self.started.append(n)
        self.running += 1
        self.most = max(self.most, self.running)
        try:
            for _ in range(5 - n % 3):
                await asyncio.sleep(0)
        finally:
            self.running -= 1
        return 2 * n

    async def hang(self, n):
        self.started.append(n)
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            self.cancelled.append(n)

    async def fail_or_hang(self, n):
        if n:
            return await self.hang(n)
        await asyncio.sleep(0)
        raise ValueError("secret")

    def environment(self, language, **limits):
        env = Environment(Limits(**limits), language=language)
        env["double"], env["hang"], env["fail_or_hang"] = self.double, self.hang, self.fail_or_hang
        return env


@pytest.fixture(params=list(MAPS))
def language(request):
    return request.param


@pytest.fixture
def tools():
    return Tools()


def run(env, source):
    return asyncio.run(env.eval_async(source))


@pytest.mark.parametrize("count", [0, 1, 3, 40])
def test_calls_overlap_up_to_the_bound_and_keep_their_order(tools, language, count):
    assert run(tools.environment(language), MAPS[language].format(f="double", n=count)) == [*range(0, 2 * count, 2)]
    assert (tools.started, tools.most) == ([*range(count)], min(count, MAX_PARALLEL))


@pytest.mark.heavy("thousands of tasks")
def test_thousands_of_calls_fit_the_default_limits(tools, language):
    assert sum(run(tools.environment(language), MAPS[language].format(f="double", n=5000))) == 5000 * 4999


def test_a_failure_ends_the_other_calls_before_the_turn_returns(tools, language):
    async def main():
        with pytest.raises(EvalError, match="fail_or_hang: the host function failed") as caught:
            await tools.environment(language).eval_async(MAPS[language].format(f="fail_or_hang", n=4))
        return type(caught.value.__cause__), sorted(tools.cancelled)

    assert asyncio.run(main()) == (ValueError, [1, 2, 3])


def test_the_limit_on_seconds_ends_all_the_calls(tools, language):
    async def main():
        with pytest.raises(OutOfTime):
            await tools.environment(language, seconds=0.5).eval_async(MAPS[language].format(f="hang", n=20))
        return sorted(tools.cancelled)

    assert asyncio.run(main()) == tools.started == [*range(MAX_PARALLEL)]


def test_cancelling_ends_all_the_calls_and_frees_the_environment(tools, language):
    async def main():
        env = tools.environment(language)
        task = asyncio.create_task(env.eval_async(MAPS[language].format(f="hang", n=3)))
        while len(tools.started) < 3:
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return sorted(tools.cancelled), await env.eval_async("1")

    assert asyncio.run(main()) == ([0, 1, 2], 1)


def test_running_out_of_fuel_ends_the_calls(tools):
    async def main():
        source = "import asyncio\ntask = asyncio.create_task(hang(7))\nawait double(1)\nwhile True: pass"
        with pytest.raises(OutOfFuel):
            await tools.environment("python", fuel=200_000).eval_async(source)
        return tools.cancelled

    assert asyncio.run(main()) == [7]


def test_a_plain_eval_says_that_it_cannot_await(tools, language):
    with pytest.raises(EvalError, match="double: this host function must be awaited"):
        tools.environment(language).eval(MAPS[language].format(f="double", n=2))


def test_the_arguments_of_calls_under_way_count_against_memory(tools):
    with pytest.raises(OutOfMemory, match="calls that are under way"):
        run(tools.environment("python", memory=1 << 20), "text = 'x' * 100_000\nfor _ in range(200): double(text)")


def test_parallel_calls_can_call_back_and_see_the_turn(language):
    env = Environment(language=language)

    async def bump(n):
        for _ in range(n % 3):
            await asyncio.sleep(0)
        await env.call_async("add", await echo(n))
        await asyncio.sleep(0)
        return await env.eval_async("mark")

    async def echo(n):
        await asyncio.sleep(0)
        return n

    env["bump"], env["echo"] = bump, echo
    if language == "scheme":
        env.eval("(define mark 0) (define total 0) (define (add n) (let ((m (echo n))) (set! total (+ total m))))")
        setup = "(set! mark 5)"
    else:
        env.eval("mark = total = 0\ndef add(n):\n    global total\n    total += n")
        setup = "mark = 5\n"
    assert run(env, setup + MAPS[language].format(f="bump", n=6)) == [5] * 6
    assert env["total"] == 15


@pytest.mark.parametrize(
    ("source", "value", "most"),
    [
        ("(parallel-map (lambda (a b) (+ (double a) (double b))) '(1 2) '(10 20 30))", [22, 44], 2),
        ("(parallel-map (lambda (row) (parallel-map double row)) '((1 2) () (3 4)))", [[2, 4], [], [6, 8]], 4),
        ("(parallel-map (lambda (n) (* n n)) '(1 2 3))", [1, 4, 9], 0),
        ("(parallel-map (lambda (n) (guard (e (#t 0)) (if (zero? n) (fail_or_hang 0) (double n)))) '(0 1))", [0, 2], 1),
        ("(list (guard (e (#t 0)) (parallel-map fail_or_hang '(0 1))) (double 4))", [0, 8], 1),
        ("(call/cc (lambda (k) (parallel-map (lambda (n) (if (odd? n) (k (double n)) (hang n))) '(2 3))))", 6, 1),
        (
            "(parallel-map (lambda (n) (guard (e (#t (double n))) (parallel-map fail_or_hang '(0 1)))) '(1 2))",
            [2, 4],
            2,
        ),
        (
            "(define p (make-parameter 0)) (parallel-map (lambda (n) (parameterize ((p n)) (double n) (p))) '(1 2))",
            [1, 2],
            2,
        ),
        (
            "(define log '()) (define (note x) (lambda () (set! log (cons x log))))"
            "(parallel-map (lambda (n) (dynamic-wind (note n) (lambda () (double n)) (note (- n)))) '(1 2))"
            "(sort log <)",
            [-2, -1, 1, 2],
            2,
        ),
        (
            '(prolog-consult "d(N, M) :- member(A, [1, 2]), B is A + N, M is double(B).")'
            """(parallel-map (lambda (n) (map cdar (prolog-all "d(N, M)" `((N . ,n))))) '(10 20))""",
            [[22, 24], [42, 44]],
            2,
        ),
    ],
)
def test_parallel_map(tools, source, value, most):
    assert (run(tools.environment("scheme"), source), tools.most) == (value, most)


@pytest.mark.parametrize(
    ("source", "value", "most"),
    [
        ("a, b = create_task(double(1)), create_task(double(2))\n[await b, await a]", [4, 2], 2),
        (
            "async with TaskGroup() as g: ts = [g.create_task(double(n)) for n in (1, 2)]\n[t.result() for t in ts]",
            [2, 4],
            2,
        ),
        ("sorted([await each for each in as_completed([double(1), double(2)])])", [2, 4], 2),
        (
            "s = Semaphore(2)\nasync def f(n):\n async with s: return await double(n)\nawait gather(*map(f, range(5)))",
            [0, 2, 4, 6, 8],
            2,
        ),
        ("try: await wait_for(hang(1), 0.01)\nexcept TimeoutError: r = await double(2)\nr", 4, 1),
        ("await wait_for(double(1), 60)", 2, 1),
        ("t = create_task(double(1))\nwhile not t.done(): await sleep(0)\nt.result()", 2, 1),
        ("t = create_task(hang(1))\nt.cancel()\nawait sleep(0)\nt.cancelled()", True, 0),
        (
            "done, rest = await wait([create_task(hang(1)), create_task(double(2))], return_when=FIRST_COMPLETED)\n"
            "done.pop().result()",
            4,
            1,
        ),
        (
            "[type(r).__name__ for r in await gather(fail_or_hang(0), double(1), return_exceptions=True)]",
            ["RuntimeError", "int"],
            1,
        ),
        ("async def main(): return await gather(double(1), double(2))\nrun(main())", [2, 4], 2),
        ("run(double(4))", 8, 1),
    ],
)
def test_asyncio(tools, source, value, most):
    assert (run(tools.environment("python"), f"from asyncio import *\n{source}"), tools.most) == (value, most)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("scheme", "(parallel-map (lambda (n) (if (= n 1) (suspend 0) (double n))) '(0 1 2))"),
        (
            "python",
            "import asyncio, strobe\nlater = double(2)\nfirst = asyncio.create_task(double(0))\n"
            "await asyncio.sleep(0)\nanswer = strobe.suspend(0)\n[await first, answer, await later]",
        ),
    ],
)
def test_a_suspension_keeps_the_calls_in_flight_and_those_not_begun(tools, language, source):
    env = tools.environment(language)
    assert run(env, source) == Suspended(0)
    env = Environment.restore(env.snapshot(), grants={"double": tools.double})
    assert run(env, MAPS[language].format(f="double", n=0)) == []
    assert asyncio.run(env.resume_async("yes")) == [0, "yes", 4]
    assert tools.started == [0, 2]


def test_a_suspended_event_loop_does_not_count_as_running():
    env = Environment(language="python")
    env.eval(
        "import asyncio, strobe\nasync def f(): return strobe.suspend()\nasync def g(): return 1\nasyncio.run(f())"
    )
    assert (env.eval("asyncio.run(g())"), env.resume(2)) == (1, 2)
