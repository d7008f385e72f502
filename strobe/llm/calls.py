"""Slow calls that a turn can await or block on, and the event loop that serves them.

One loop, on a thread of its own, does the process's requests. So callers on any thread or loop share connections, and
the plain and the async form of a call are the same code, with the same deadline and cancellation.
"""

import asyncio
import os
import selectors
import threading
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, Generic, TypeVar

from strobe.environment import Environment
from strobe.llm.forks import LockPerProcess, allow_forks, delay_forks, forks_delayed, require_clean_fork

Result = TypeVar("Result")

_starting = LockPerProcess()


class _Selector(selectors.DefaultSelector):
    """Lets the process fork only while the loop is idle, since a request may import modules at any point."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        allow_forks()
        try:
            return super().select(timeout)
        finally:
            delay_forks()


class _Executor(ThreadPoolExecutor):
    """Keeps the process from forking during what the loop hands to a thread, such as looking up a host's name."""

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **named: Any) -> Future[Result]:
        return super().submit(forks_delayed()(work), *arguments, **named)


@cache
def _service_of(process: int) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
    """Starts the loop and its thread. Each process has its own, since a child of `os.fork` inherits no thread."""
    loop = asyncio.SelectorEventLoop(_Selector())
    loop.set_default_executor(_Executor())

    def serve() -> None:
        with forks_delayed():
            loop.run_forever()

    thread = threading.Thread(target=serve, name="strobe-calls", daemon=True)
    thread.start()
    return loop, thread


def _submit(work: Coroutine[Any, Any, Result], *, will_block: bool) -> Future[Result]:
    try:
        require_clean_fork()
        with _starting.here():
            loop, thread = _service_of(os.getpid())
        if will_block and threading.current_thread() is thread:
            raise RuntimeError("this call would wait for its own event loop; use its _async form")
    except BaseException:
        work.close()
        raise
    return asyncio.run_coroutine_threadsafe(work, loop)


def block_on(work: Coroutine[Any, Any, Result], seconds: float | None = None) -> Result:
    future = _submit(work, will_block=True)
    try:
        return future.result(seconds)
    finally:
        future.cancel()  # after the turn's deadline or Ctrl-C


async def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    return await asyncio.wrap_future(_submit(work, will_block=False))


class Call(Generic[Result]):
    """What a host function returns. An async turn awaits it; a plain one calls `wait_in_place(seconds)`."""

    may_overlap = True  # with others, in `parallel-map`

    def __init__(self, block: Callable[[float | None], Result], wait: Callable[[], Awaitable[Result]]) -> None:
        self.wait_in_place, self._wait = block, wait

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
