"""Whether a society's store works, found out in a way that neither a hung store nor a flood of probes can abuse."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from threading import Lock, Thread
from time import monotonic
from typing import Generic, TypeVar

from strobe.agents.host import Host
from strobe.errors import StrobeError
from strobe.serve.rules import logger

Result = TypeVar("Result")

SECONDS_TO_ANSWER = 2
SECONDS_BETWEEN_CHECKS = 1


class SharedCall(Generic[Result]):
    """A blocking call of which one is under way at a time, for callers in any event loop."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self._function, self._lock = function, Lock()
        self._call: Future[Result] | None = None
        self._began = self._ended = -inf

    async def result(self, max_age: float = 0) -> Result:
        """Joins the call under way, or one that ended in the last `max_age` seconds, or else begins one.

        Raises TimeoutError once that call has taken SECONDS_TO_ANSWER.
        """
        with self._lock:
            if (call := self._call) is None or (call.done() and monotonic() - self._ended >= max_age):
                call = Future()
                call.set_running_or_notify_cancel()  # so that a caller who leaves does not cancel it for the others
                # Unlike a pool's thread, a daemon that hangs does not keep the process from ending.
                Thread(target=self._make, args=(call,), name="strobe-monitor", daemon=True).start()
                self._call, self._began = call, monotonic()
            seconds = self._began + SECONDS_TO_ANSWER - monotonic()
        if call.done():
            return call.result()
        if seconds <= 0:
            raise TimeoutError
        return await asyncio.wait_for(asyncio.wrap_future(call), seconds)

    def _make(self, call: Future[Result]) -> None:
        try:
            try:
                result = self._function()
            finally:
                self._ended = monotonic()
        except Exception as error:
            call.set_exception(error)
        else:
            call.set_result(result)


class Health:
    """It logs each change, with the cause that a probe is not told."""

    def __init__(self, host: Host) -> None:
        self._host, self._check, self._was_up = host, SharedCall(self._find_fault), True

    async def is_store_up(self) -> bool:
        if not self._host.has_store:
            return True
        try:
            fault = await self._check.result(SECONDS_BETWEEN_CHECKS)
        except TimeoutError:
            fault = f"it has not answered in {SECONDS_TO_ANSWER} seconds"
        was_up, self._was_up = self._was_up, fault is None
        if was_up and fault is not None:
            logger.error("the store is down: %s", fault)
        elif fault is None and not was_up:
            logger.warning("the store is up again")
        return fault is None

    def _find_fault(self) -> str | None:
        try:
            self._host.check_store()
        except StrobeError as error:
            return error.message
        return None
