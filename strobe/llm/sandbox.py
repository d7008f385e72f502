"""Runs generated Python in pydantic-monty, an interpreter with no access to the host, and never any other way."""

import asyncio
import keyword
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from strobe.errors import EvalError, StrobeError
from strobe.extras import require_extra
from strobe.llm.calls import Call, Service, block_on, served, wait_for
from strobe.llm.checks import checked_count, checked_seconds, checked_text, guest_text
from strobe.llm.forks import forks_delayed
from strobe.values import Symbol

LONGEST_CODE = 1 << 20
LONGEST_ERROR = 2_000
MOST_ITEMS = 1_000_000
DEEPEST = 100
# After the limit on seconds and this, a worker that has not stopped itself is killed.
GRACE_SECONDS = 1
# Monty hands over a function, a range, an iterator or a cycle as its repr, which would pass for text. This runs in the
# sandbox, and describes the first such part of a value. Its defaults keep the built-ins that the code may rebind.
FIND_DISGUISED = f"""
from collections import deque as __deque
def __find_disguised(value, depth=0, isinstance=isinstance, repr=repr, dict=dict,
                     atoms=(int, float, str, bytes, complex), sequences=(list, tuple, set, frozenset, __deque)):
    if depth > {DEEPEST}:
        return "a value that contains itself"
    if isinstance(value, dict):
        value = [*value, *value.values()]
    elif not isinstance(value, sequences):
        return None if value is None or isinstance(value, atoms) else repr(value)
    for item in value:
        if not isinstance(item, atoms) and (found := __find_disguised(item, depth + 1)):
            return found
"""


class CodeError(StrobeError):
    """Code failed in the sandbox or passed one of its limits. The message is what a model needs to correct it."""


class Sandbox(Service):
    """Each run has a new process, with these limits, and no files, network, clock or variables of the host's."""

    def __init__(self, *, seconds: float = 5, memory: int = 64 << 20) -> None:
        self._seconds, self._memory = checked_seconds("seconds", seconds), checked_count("memory", memory, 1)
        self._threads = ThreadPoolExecutor(os.cpu_count() or 1, "strobe-sandbox")
        require_extra("llm", "running generated Python", "pydantic_monty")

    def run(self, code: str, variable: str = "result") -> Any:
        """The value that the code leaves in the variable, as plain data."""
        return block_on(self._run(checked_text("code", code), _checked_variable(variable, ValueError)))

    async def run_async(self, code: str, variable: str = "result") -> Any:
        return await wait_for(self._run(checked_text("code", code), _checked_variable(variable, ValueError)))

    def grants(self) -> dict[str, Callable[..., Any]]:
        return {"run-python": self._run_for_guest, "try-python": self._try_for_guest}

    def _run_for_guest(self, code: object, variable: object = "result") -> Call[Any]:
        return served(self._run, *_guest_arguments(code, variable))

    def _try_for_guest(self, code: object, variable: object = "result") -> Call[list[Any]]:
        return served(self._try, *_guest_arguments(code, variable))

    async def _try(self, code: str, variable: str) -> list[Any]:
        try:
            return [Symbol("ok"), await self._run(code, variable)]
        except CodeError as error:
            return [Symbol("error"), error.message]

    async def _run(self, code: str, variable: str) -> Any:
        if len(code) > LONGEST_CODE:
            raise CodeError(f"the code is longer than {LONGEST_CODE:,} characters")
        if _first_process() != os.getpid():
            raise StrobeError("the sandbox cannot run in a fork of a process that has used it; spawn the process")
        run = _Run(self._seconds, self._memory)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, run.value_of, code, variable)
        finally:
            run.abandon()


@cache
def _first_process() -> int:
    """Monty starts its threads once, and would wait for ever for them in a child of `os.fork`."""
    return os.getpid()


class _Run:
    """One run, in one worker process. It blocks a thread that Python joins at exit.

    Monty's async classes wake the loop from threads of their own, and one that is late aborts an exiting process.
    """

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds, self._memory = seconds, memory
        self._lock = threading.Lock()
        self._is_abandoned = False
        self._process: int | None = None

    def value_of(self, code: str, variable: str) -> Any:
        with forks_delayed():
            import pydantic_monty as monty

        try:
            return self._run_in_worker(code, variable)
        except (monty.MontySyntaxError, monty.MontyRuntimeError) as error:
            raise CodeError(_shortened(error.display())) from None
        except monty.MontyCrashedError as error:
            cause = f"TimeoutError: it ran for more than {self._seconds:g} s" if error.timed_out else str(error)
            raise CodeError(_shortened(cause)) from None
        except (monty.MontyError, OSError, RuntimeError) as error:
            raise StrobeError("the sandbox cannot be started, so the code was not run") from error

    def abandon(self) -> None:
        """From another thread: ends the worker, if it still runs."""
        with self._lock, suppress(OSError):
            self._is_abandoned = True
            if self._process is not None:
                os.kill(self._process, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)

    @contextmanager
    def _watching(self, process: int | None) -> Iterator[None]:
        with self._lock:
            if self._is_abandoned:
                raise CancelledError
            self._process = process
        try:
            yield
        finally:
            with self._lock:
                self._process = None

    def _run_in_worker(self, code: str, variable: str) -> Any:
        import pydantic_monty as monty

        with (
            monty.Monty(min_processes=0, max_processes=1, request_timeout=self._seconds + GRACE_SECONDS) as pool,
            pool.checkout(
                limits={"max_feed_duration_secs": self._seconds, "max_memory": self._memory},
                os_policy={"datetime": "call_host", "sleep": "zero"},  # and no host answers that call
            ) as session,
            self._watching(session.worker_pid),
        ):
            session.feed_run(FIND_DISGUISED)
            # The last line keeps the value of a closing expression inside the worker.
            session.feed_run(f"{code.removeprefix(chr(0xFEFF))}\n\npass", print_callback=lambda *_: None)
            try:
                value = session.feed_run(variable)
            except monty.MontyRuntimeError as error:
                if isinstance(error.exception(), NameError):
                    raise CodeError(f"the code did not set the variable {variable}") from None
                raise
            copier = _Copier(variable, self._memory)
            value = copier.copy(value)
            if copier.has_met_text and (found := session.feed_run(f"__find_disguised({variable})")):
                raise _not_plain(variable, f"{found!s:.60}")
            return value


def _not_plain(variable: str, found: str) -> CodeError:
    return CodeError(f"{variable} must hold only numbers, text, lists and dicts, not {found}")


def _checked_variable(name: str, refusal: Callable[[str], Exception]) -> str:
    if not checked_text("variable", name).isidentifier() or keyword.iskeyword(name):
        raise refusal(f"{name!r:.60} is not the name of a Python variable")
    return name


def _guest_arguments(code: object, variable: object) -> tuple[str, str]:
    return guest_text("the code", code), _checked_variable(guest_text("the variable", variable), EvalError)


def _shortened(traceback: str) -> str:
    half = LONGEST_ERROR // 2
    return traceback if len(traceback) <= LONGEST_ERROR else f"{traceback[:half]}\n...\n{traceback[-half:]}"


class _Copier:
    """Lets only plain data out: a guest could call a class. Shared parts count each time that they are copied."""

    def __init__(self, variable: str, memory: int) -> None:
        self._variable, self._items_left, self._bytes_left = variable, MOST_ITEMS, memory
        self.has_met_text = False

    def copy(self, value: Any, depth: int = 0, is_key: bool = False) -> Any:
        self._items_left -= 1
        self.has_met_text |= isinstance(value, str)
        self._bytes_left -= value.__sizeof__() if isinstance(value, str | bytes | int) else 0
        if min(self._items_left, self._bytes_left) < 0 or depth > DEEPEST:
            raise CodeError(f"the value of {self._variable} is too large, or is nested too deep")
        if value is None or isinstance(value, int | float | complex | str | bytes):
            return value
        if isinstance(value, dict):
            return {self.copy(key, depth + 1, True): self.copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            items = [self.copy(item, depth + 1, is_key) for item in value]
            return tuple(items) if is_key else items
        kind = getattr(value, "name", type(value).__name__)  # the sandbox's own classes arrive as named proxies
        raise _not_plain(self._variable, kind)
