"""Blocking work that is awaited."""

import asyncio
import threading

import pytest

from strobe.agents.offload import Offload


def test_it_runs_on_another_thread_only_if_it_is_awaited():
    async def main():
        return await Offload(threading.get_ident)

    assert asyncio.run(main()) != threading.get_ident() == Offload(threading.get_ident).wait_in_place(None)


def test_its_error_is_raised_in_the_task():
    async def main():
        await Offload(lambda: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        asyncio.run(main())


def test_no_call_waits_for_another():
    together = threading.Barrier(50, timeout=60)

    async def main():
        return await asyncio.gather(*(Offload(together.wait) for _ in range(50)))

    assert sorted(asyncio.run(main())) == list(range(50))


def test_the_function_outlasts_a_cancelled_task_and_its_loop():
    may_end, has_ended = threading.Event(), threading.Event()

    async def main():
        await asyncio.wait_for(Offload(lambda: may_end.wait(60) and has_ended.set()), 0.01)

    with pytest.raises(TimeoutError):
        asyncio.run(main())
    may_end.set()
    assert has_ended.wait(60)
