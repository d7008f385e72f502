"""Blocking work that is awaited, such as a call to a store.

It gets a thread of Strobe's own at once. An executor would not do: users can fill the loop's, one long call would hold
up a commit, and none takes work once the main thread has ended.
"""

import os
from collections.abc import Callable, Generator
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

from strobe.agents.signals import Signal

Value = TypeVar("Value")

MOST_IDLE_THREADS = 4

# The inbox of each thread that has nothing to do.
_idle: list[SimpleQueue["Offload[Any]"]] = []
# The inbox of the one thread for lengthy work, once there is one.
_lane: list[SimpleQueue["Offload[Any]"]] = []


class Offload(Generic[Value]):
    """Awaiting it calls the function on another thread. If the task is cancelled, the function finishes unobserved."""

    __slots__ = ("_ended", "_errors", "_function", "_value")
    _value: Value

    def __init__(self, function: Callable[[], Value]) -> None:
        self._function, self._ended = function, Signal()
        self._errors: list[BaseException] = []

    def __await__(self) -> Generator[Any, None, Value]:
        self.start()
        yield from self._ended.wait_async().__await__()
        if self._errors:
            raise self._errors.pop()
        return self._value

    def wait_in_place(self, seconds: float | None) -> Value:
        """For a caller that cannot await: calls the function on this thread, however long it takes."""
        return self._function()

    def start(self) -> None:
        """Has another thread call the function, and does not wait for it."""
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            Thread(target=_serve, args=(inbox,), name="strobe-offload", daemon=True).start()
        inbox.put(self)

    def _run(self, inbox: SimpleQueue["Offload[Any]"]) -> bool:
        """Gives whether the thread is to stay. It is idle before the task hears, so that the next call finds it."""
        self._call()
        if stays := len(_idle) < MOST_IDLE_THREADS:
            _idle.append(inbox)
        self._ended.set()
        return stays

    def _call(self) -> None:
        try:
            self._value = self._function()
        except BaseException as error:
            self._errors.append(error)
        del self._function


class LengthyOffload(Offload[Value]):
    """Reads or writes a large conversation, and runs no code of the user's.

    These take turns on one thread. Each holds several copies of its conversation, which `max_memory` does not count,
    and the C library keeps what a thread has freed for that thread.
    """

    __slots__ = ()

    def start(self) -> None:
        if not _lane:
            inbox: SimpleQueue[Offload[Any]] = SimpleQueue()
            Thread(target=_serve, args=(inbox,), name="strobe-lengthy", daemon=True).start()
            _lane.append(inbox)
        _lane[0].put(self)

    def _run(self, inbox: SimpleQueue["Offload[Any]"]) -> bool:
        self._call()
        self._ended.set()
        return True


def _serve(inbox: SimpleQueue[Offload[Any]]) -> None:
    while inbox.get()._run(inbox):
        pass


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_idle.clear)
    os.register_at_fork(after_in_child=_lane.clear)
