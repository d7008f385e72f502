"""
Runs a search a slice at a time, so that an event loop can run in between.

A search cannot return halfway, so it gets a thread for the sake of its stack. That thread and the loop's take turns,
and never run at once: nothing needs a lock, and a search that is cancelled has ended by the time its task has.
"""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from sys import is_finalizing
from threading import Semaphore, Thread
from time import monotonic
from typing import TypeVar

from strobe.planning.budget import PAUSE

Result = TypeVar("Result")

SLICE_SECONDS = 0.001
PASSES_PER_SLICE = 4  # A timer or a socket takes several passes of the loop to wake its task.


class _Abandoned(BaseException):
    """Unwinds a search that nobody waits for."""


async def in_slices(work: Callable[..., Result], *arguments: object) -> Result:
    """Returns `work(*arguments)`, letting the event loop run between slices. The work pauses only in `Budget.spend`."""
    results: list[Result] = []
    errors: list[BaseException] = []
    resumed, paused = Semaphore(0), Semaphore(0)
    slice_ends, abandoned = monotonic() + SLICE_SECONDS, False

    def pause() -> None:
        nonlocal slice_ends
        if not abandoned and monotonic() >= slice_ends:
            paused.release()
            resumed.acquire()
            slice_ends = monotonic() + SLICE_SECONDS
        if abandoned:
            raise _Abandoned

    def run() -> None:
        PAUSE.set(pause)
        try:
            results.append(work(*arguments))
        except BaseException as error:
            errors.append(error)
        paused.release()

    thread = Thread(target=copy_context().run, args=(run,), name="strobe-planning", daemon=True)
    try:
        thread.start()
        paused.acquire()
        while not results and not errors:
            for _ in range(PASSES_PER_SLICE):
                await asyncio.sleep(0)
            resumed.release()
            paused.acquire()
        if errors:
            raise errors[0]
        return results[0]
    finally:
        abandoned = True
        resumed.release()
        # At exit a daemon thread never runs again.
        if thread.is_alive() and not is_finalizing():
            thread.join()
        errors.clear()  # A cycle through the traceback would otherwise keep all that the search made.
