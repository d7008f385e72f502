"""Slow calls that a turn can await or block on, and the event loop that serves them.

One loop, on a thread of its own, does the process's requests. So callers on any thread or loop share connections, and
the plain and the async form of a call are the same code, with the same deadline and cancellation.
"""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import cache
from typing import Any, Generic, TypeVar

from strobe.environment import Environment

Result = TypeVar("Result")

_starting = threading.Lock()


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """By process, since a child of `os.fork` does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="strobe-calls", daemon=True).start()
    return loop


def service_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _loop_of(os.getpid())


def block_on(work: Coroutine[Any, Any, Result], seconds: float | None = None) -> Result:
    if asyncio._get_running_loop() is (loop := service_loop()):
        work.close()
        raise RuntimeError("this call would wait for its own event loop; use its _async form")
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result(seconds)
    finally:
        future.cancel()  # after the turn's deadline or Ctrl-C


async def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, service_loop()))


class Call(Generic[Result]):
    """What a host function returns. An async turn awaits it; a plain one calls `_block` with its seconds left."""

    def __init__(self, block: Callable[[float | None], Result], wait: Callable[[], Awaitable[Result]]) -> None:
        self._block, self._wait = block, wait

    def __await__(self) -> Generator[Any, None, Result]:
        return self._wait().__await__()


def served(work: Callable[..., Coroutine[Any, Any, Result]], *arguments: object) -> Call[Result]:
    return Call(lambda seconds: block_on(work(*arguments), seconds), lambda: wait_for(work(*arguments)))


class Service(ABC):
    """Something that guests reach only through host functions, granted by name."""

    @abstractmethod
    def grants(self) -> dict[str, Callable[..., Any]]:
        """The host functions by name, for `grants=` of `Society.agent` and `Environment.restore`."""

    def grant(self, environment: Environment) -> None:
        """Binds the host functions in the environment, and so in its later forks."""
        for name, function in self.grants().items():
            environment[name] = function
