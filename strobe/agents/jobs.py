"""A job is work that can pause: a generator that the dispatcher, a thread or a task takes to its end.

It yields `...` after a time slice, a `Signal` to wait for, or an `Awaiting`, whose `Outcome` it is
then sent. So one piece of code serves `run` and `run_async`, and only the last kind needs an event loop.
"""

import sys
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias, TypeVar

from strobe._core import Steps
from strobe.agents.message import Message
from strobe.agents.signals import Signal
from strobe.errors import EvalError

Result = TypeVar("Result")

# Of the event loop. A timer or a socket takes several to wake its task, and should not wait a slice for each.
PASSES_PER_SLICE = 4

Job: TypeAlias = Generator[Any, Any, Result]
# The messages to send, or a job that gives them. What cannot pause is cheaper as no job.
Work: TypeAlias = Job[list[Message]] | list[Message]
# A result or an exception, and whether it is the exception.
Outcome: TypeAlias = tuple[Any, bool]


class Awaiting(NamedTuple):
    """What a job yields to have `pending` awaited: for a host function of the turn in `steps` and `context`, if any."""

    pending: Awaitable[Any]
    steps: Steps | None = None
    context: list[Any] | None = None

    def attend(self) -> Coroutine[Any, Any, Outcome]:
        if self.steps is None:
            return _outcome(self.pending)
        outcome: Coroutine[Any, Any, Outcome] = _waiting().outcome(self.steps, self.pending)
        return outcome

    def refuse(self) -> Outcome:
        """Under a plain call. Strobe's own slow functions, such as `prompt`, block instead."""
        if (block := getattr(self.pending, "_block", None)) is not None:
            try:
                return block(None if self.steps is None else self.steps.seconds_left()), False
            except Exception as error:
                return error, True
        self.discard()
        return EvalError("this function must be awaited, so it needs an _async call such as run_async"), True

    def discard(self) -> None:
        getattr(self.pending, "close", bool)()


def as_job(work: Work) -> Job[list[Message]]:
    return work if isinstance(work, list) else (yield from work)


def call(function: Callable[..., Any], *arguments: object) -> Job[Any]:
    """Calls a plain or an async function."""
    result = function(*arguments)
    if not hasattr(result, "__await__"):
        return result
    result, failed = yield Awaiting(result)
    if failed:
        raise result
    return result


@cache
def _waiting() -> Any:
    """Loaded on first use, because it loads asyncio."""
    return import_module("strobe.waiting")


async def _outcome(pending: Awaitable[Any]) -> Outcome:
    try:
        return await pending, False
    except Exception as error:
        return error, True


def finish(job: Job[Result], can_block: Callable[[], bool]) -> Result:
    """Takes a job to its end on the caller's own thread."""
    answer = None
    try:
        while True:
            pause, answer = job.send(answer), None
            while isinstance(pause, Signal) and (_in_event_loop() or not can_block()):
                pause = job.throw(EvalError("this turn would wait for ever for another; use an _async call"))
            if isinstance(pause, Signal):
                pause.wait()
            elif pause is not ...:
                answer = pause.refuse()
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        job.close()


def _in_event_loop() -> bool:
    asyncio = sys.modules.get("asyncio")
    return asyncio is not None and asyncio._get_running_loop() is not None


async def finish_async(job: Job[Result]) -> Result:
    """Takes a job to its end in the caller's own task."""
    import asyncio

    answer = None
    try:
        while True:
            try:
                pause, answer = job.send(answer), None
            except StopIteration as end:
                result: Result = end.value
                return result
            if pause is ...:
                for _ in range(PASSES_PER_SLICE):
                    await asyncio.sleep(0)
            elif isinstance(pause, Signal):
                await pause
            else:
                pause = pause.attend()  # so that a waiting turn gives the collector one object fewer to visit
                answer = await pause
    finally:
        job.close()
