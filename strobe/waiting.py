"""Drives a turn from asyncio. While it awaits a host function it is parked, and holds no thread or machine."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from strobe._core import Steps


async def run_steps(steps: Steps, finish: Callable[[None, Any], Any] | None = None) -> Any:
    try:
        while not await admit(steps):
            pass
        while (pending := steps.advance()) is not None:
            if pending is ...:
                await asyncio.sleep(0)
            else:
                steps.answer(*await outcome(steps, pending))
        result = steps.result() if finish is None else finish(None, steps.result())
        steps.commit()
        return result
    finally:
        steps.close()


async def admit(steps: Steps) -> bool:
    """False after a wait, when it is time to try again."""
    loop, woken = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # the loop has closed, and the turn with it
            loop.call_soon_threadsafe(woken.set)

    if steps.admit(wake):
        return True
    await woken.wait()
    return False


async def outcome(steps: Steps, pending: Awaitable[Any]) -> tuple[Any, bool]:
    """The result or the exception, and whether it is the exception. The core notices a passed deadline itself."""
    token = steps.mark_context()
    try:
        if (seconds := steps.seconds_left()) is None:
            return await pending, False
        async with asyncio.timeout(seconds):
            return await pending, False
    except Exception as error:
        return error, True
    finally:
        with suppress(ValueError):  # an abandoned coroutine is closed from another context
            token.var.reset(token)
