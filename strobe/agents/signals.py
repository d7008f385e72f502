"""Something that happens once, which a thread or a task can wait for. Only awaiting one loads asyncio."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import TIMEOUT_MAX


class Signal:
    """It takes no lock, and setting it again repairs an interrupted `set`. So a listener may be called twice."""

    __slots__ = ("_listeners", "is_set")

    def __init__(self) -> None:
        self.is_set = False
        self._listeners: list[Callable[[], object]] = []

    def set(self) -> None:
        self.is_set = True
        for listener in self._listeners.copy():
            listener()
        self._listeners.clear()

    def listen(self, listener: Callable[[], object]) -> None:
        """Calls it on whichever thread sets the signal, or now if that has happened."""
        self._listeners.append(listener)
        if self.is_set:
            listener()

    def stop_listening(self, listener: Callable[[], object]) -> None:
        with suppress(ValueError):
            self._listeners.remove(listener)

    def wait(self, seconds: float | None = None) -> None:
        woken: SimpleQueue[None] = SimpleQueue()
        self.listen(partial(woken.put, None))
        with suppress(Empty):
            woken.get(timeout=None if seconds is None else min(max(seconds, 0), TIMEOUT_MAX))

    async def wait_async(self, seconds: float | None = None) -> None:
        from strobe.waiting import woken

        await woken(self.listen, seconds)
