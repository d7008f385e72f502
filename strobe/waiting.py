"""Drives a turn from asyncio. While it awaits a host function it is parked, and holds no thread or machine.

Importing this does not load asyncio, because a fork imports this, and asyncio's import takes logging's lock.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from strobe._core import Claim, Turn


async def run_turn(turn: Turn, finish: Callable[[Any], Any] | None = None, keep: bool = True) -> Any:
    """Takes the turn to its end, and commits it if `keep`. `finish(result)` runs first, and gives what is returned."""
    failure: Exception | None = None
    calls = None
    try:
        try:
            while (pause := turn.step()) is not None:
                if pause is ...:
                    import asyncio

                    await asyncio.sleep(0)
                else:
                    turn.answer(*await attend(turn, pause))
            result = turn.result() if finish is None else finish(turn.result())
            if keep:
                turn.prepare()
        except Exception as error:
            failure = error
        calls = turn.calls
        if (recording := turn.conclude(failure) if keep else None) is not None:
            await recording.publish_async()
        turn.close()  # so that the next turn can share the wait for the store
        if recording is not None:
            await recording.sync_async()
        if calls is not None:
            await calls.ended()
        if failure is not None:
            raise failure
        return result
    finally:
        failure = None  # its traceback holds this frame
        turn.close()


async def attend(turn: Turn, pending: Awaitable[Any]) -> tuple[Any, bool]:
    """Awaits what the turn has paused for. Returns the result or the exception, and whether it is the exception."""
    turn.mark_context()
    try:
        if (seconds := turn.seconds_left()) is None:
            return await pending, False
        import asyncio

        # The core notices the passed deadline itself.
        async with asyncio.timeout(seconds):
            return await pending, False
    except Exception as error:
        return error, True
    finally:
        turn.unmark_context()


async def await_claim(claim: Claim) -> None:
    try:
        while (seconds := claim.seconds_to_sleep()) is not None:
            claim.require_patience()
            await woken(claim.listen, seconds)
        claim.require()
    finally:
        claim.withdraw()


async def woken(listen: Callable[[Callable[[], object]], object], seconds: float | None) -> None:
    """Gives `listen` a function that any thread may call, and returns once one has, or after `seconds`."""
    import asyncio

    loop, event = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # the loop has closed, and the waiter with it
            loop.call_soon_threadsafe(event.set)

    listen(wake)
    alarm = None if seconds is None else loop.call_later(seconds, event.set)
    try:
        await event.wait()
    finally:
        if alarm is not None:
            alarm.cancel()
