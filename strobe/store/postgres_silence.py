"""Bounds the wait for a PostgreSQL server that says nothing. TCP does not notice one that is frozen."""

from collections.abc import Callable, Generator
from contextvars import ContextVar, copy_context
from math import inf
from threading import Lock, Thread, current_thread
from time import monotonic
from typing import Any

from psycopg.errors import ConnectionTimeout

from strobe.store.sql import Result

# For how many seconds the server may say nothing.
_patience: ContextVar[float] = ContextVar("patience", default=inf)


class Breaker:
    """A circuit breaker. While it is open every call fails at once, and one thread waits for the server to answer.

    That thread calls `probe` until it returns False, which says that the silence is over.
    """

    def __init__(self, probe: Callable[[], bool]) -> None:
        self._probe, self._lock = probe, Lock()
        self._prober: Thread | None = None

    def open(self) -> None:
        with self._lock:
            if self._prober is None or not self._prober.is_alive():
                self._prober = Thread(target=self._wait, name="strobe-breaker", daemon=True)
                self._prober.start()

    def require_closed(self) -> None:
        if (prober := self._prober) is not None and prober.is_alive() and prober is not current_thread():
            raise ConnectionTimeout("the server has not answered, and is still silent")

    def _wait(self) -> None:
        while self._probe():
            pass


def with_patience(seconds: float, work: Callable[[], Result]) -> Result:
    """Calls `work`, in which `unless_silent` gives the server that long."""
    # In a context of its own, so that Ctrl-C cannot leave the bound in place.
    context = copy_context()
    context.run(_patience.set, seconds)
    return context.run(work)


def unless_silent(steps: Generator[Any, Any, Result], breaker: Breaker | None) -> Generator[Any, Any, Result]:
    """Passes on the driver's steps. It is resumed several times a second, with no event if the socket has had none."""
    seconds, heard = _patience.get(), monotonic()
    try:
        awaited = next(steps)
        while True:
            asked = monotonic()  # before the wait, so that a pause of this process is not taken for the server's
            if event := (yield awaited):
                heard = monotonic()
            elif asked - heard > seconds:
                raise ConnectionTimeout(f"the server has not answered in {seconds:g} seconds")
            elif breaker is not None:
                breaker.require_closed()
            awaited = steps.send(event)
    except StopIteration as end:
        result: Result = end.value
        return result
