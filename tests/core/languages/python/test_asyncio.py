"""What `asyncio` does differently in a guest: virtual time, `await` at the top level, and state that forks."""

import io

import pytest

from strobe import Environment, EvalError, LimitError, Limits


@pytest.fixture
def output():
    return io.StringIO()


@pytest.fixture
def env(output):
    made = Environment(language="python", output=output)
    made.eval("import asyncio")
    return made


def test_sleeping_tasks_overlap_in_virtual_time(env):
    source = "await asyncio.gather(asyncio.sleep(3600), asyncio.sleep(7200))\nasyncio.get_running_loop().time()"
    assert env.eval(source) == pytest.approx(7200, abs=0.01)


def test_run_works_at_a_top_level_that_awaits(env):
    assert env.eval("a = await asyncio.sleep(1, 20)\na + asyncio.run(asyncio.sleep(1, 22))") == 42


def test_the_running_loop_can_be_run_from_a_top_level_that_awaits(env):
    source = """
task = asyncio.create_task(asyncio.sleep(5, 7))
await asyncio.sleep(0)
asyncio.get_event_loop().run_until_complete(task)
"""
    assert env.eval(source) == 7


def test_tasks_are_cancelled_when_their_turn_ends(env):
    env.eval("task = asyncio.create_task(asyncio.sleep(5))\nawait asyncio.sleep(0)")
    assert env.eval("task.cancelled()") is True


def test_a_deadlock_is_an_error(env):
    with pytest.raises(EvalError, match="RuntimeError: deadlock"):
        env.eval("await asyncio.Event().wait()")


def test_a_limit_leaves_no_loop_running(env):
    with pytest.raises(LimitError):
        env.eval("while True:\n    await asyncio.sleep(1)", limits=Limits(fuel=1_000_000))
    assert env.eval("asyncio.run(asyncio.sleep(1, 'again'))") == "again"


def test_a_failure_that_nobody_retrieved_is_reported(env, output):
    env.eval("async def fail():\n    raise KeyError(1)\nasyncio.create_task(fail())\nawait asyncio.sleep(1)")
    assert output.getvalue() == "Task exception was never retrieved\nKeyError: 1\n"


def test_a_half_run_loop_forks(env):
    env.eval("""
async def count():
    global ticks
    while True:
        ticks += 1
        await asyncio.sleep(1)
ticks = 0
loop = asyncio.new_event_loop()
loop.create_task(count())
loop.run_until_complete(asyncio.sleep(2.5))
""")
    assert env.fork().eval("loop.run_until_complete(asyncio.sleep(10))\nticks") == 13
    assert env.eval("loop.run_until_complete(asyncio.sleep(1))\nticks") == 4
