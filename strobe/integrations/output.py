"""What a program does besides giving a value: what it displays, and which tools it calls."""

import json
from collections.abc import Callable
from functools import partial
from sys import getsizeof
from typing import Any

from strobe.calls import MAX_PARALLEL, watcher
from strobe.environment import MemoryPool
from strobe.errors import OutOfTotalMemory
from strobe.integrations.call_log import CallLog
from strobe.integrations.signatures import grants
from strobe.integrations.tracing import ProgramSpan

# Output is charged to a pool in steps of so many bytes.
BLOCK = 64 << 10
# Of the calls that a program made before it waited for approval.
MOST_EARLIER_CALLS = 200


class Output:
    """Gathers what the turns inside a `with` block display, if their environment was granted `write_output`.

    It keeps `limit` characters, for which `pool` is charged until the block ends. It is also the `Watcher` of their
    calls. A program that waits for approval takes all that with it, and gives it to the block in which it goes on.
    """

    __slots__ = (
        "_charged",
        "_dropped",
        "_is_waiting",
        "_limit",
        "_log",
        "_pieces",
        "_pool",
        "_room",
        "_size",
        "_span",
        "_token",
        "environment",
        "error",
        "has_waited",
        "max_parallel",
    )  # fmt: skip

    def __init__(
        self,
        limit: int,
        pool: MemoryPool | None = None,
        max_parallel: int = MAX_PARALLEL,
        span: ProgramSpan | None = None,
    ) -> None:
        self._span, self._is_waiting = span, False
        self.error: BaseException | None = None  # for the span, which ends with the block
        self._pieces: list[str] = []
        self._limit = self._room = limit
        self._pool, self._dropped, self._size, self._charged = pool, 0, 0, 0
        self._log: CallLog | None = None
        self.environment: object = None
        self.max_parallel, self.has_waited = max_parallel, False

    def __enter__(self) -> "Output":
        self._token = watcher.set(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        watcher.reset(self._token)
        if self._span is not None:
            self._span.finish(self.error or error, self._is_waiting)
        self.error = None
        self.environment = None
        if self._charged and self._pool is not None:
            self._pool.charge(-self._charged)

    def write(self, text: str) -> None:
        if kept := text[: self._room]:
            self._charge(getsizeof(kept))
            self._pieces.append(kept)
        self._room -= len(kept)
        self._dropped += len(text) - len(kept)

    @property
    def text(self) -> str:
        return encodable("".join(self._pieces)) + _note_of_cut(self._dropped) if self._pieces else ""

    def before(self, ending: str) -> str:
        if len(ending) > self._limit or not ending.isascii():
            ending = encodable(ending[: self._limit]) + _note_of_cut(len(ending) - self._limit)
        return self.text.removesuffix("\n") + "\n" + ending if self._pieces else ending

    def calls_made(self) -> str:
        """What to tell the author of a program that has failed about the tools that it had called, if there are any."""
        if self._log is None or not (lines := self._log.lines()):
            return ""
        return encodable(
            "\n  ".join(["These calls had already run, and are not undone, so do not repeat them:", *lines])
        )

    def watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A granted function takes and gives what `guide` announces for it."""
        is_scheme = getattr(self.environment, "language", None) == "scheme"
        return self.logged(name, partial(grants.call, function, is_scheme))

    def logged(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        if self._log is None:
            self._log = CallLog()
        logged = partial(self._log.call, name, function)
        return logged if self._span is None else self._span.watched(name, logged)

    def memo(self) -> str:
        self._is_waiting = True
        calls = [] if self._log is None else self._log.lines()[-MOST_EARLIER_CALLS:]
        displayed, self._pieces = "".join(self._pieces), []
        return json.dumps([displayed, self._dropped, calls])

    def recall(self, memo: str) -> None:
        displayed, dropped, calls = json.loads(memo)
        self.write(displayed)
        self._log, self.has_waited = CallLog(), True
        self._log.earlier = calls
        self._dropped += dropped

    def _charge(self, size: int) -> None:
        self._size += size
        if (pool := self._pool) is not None and (more := (self._size - self._charged) // BLOCK * BLOCK):
            if not pool.has_room(more):
                raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
            pool.charge(more)
            self._charged += more


def write_output(text: str) -> None:
    if isinstance(output := watcher.get(), Output):
        output.write(text)


def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """For an adapter's own host function, which stands for many tools: has the call of one of them logged."""
    return output.logged(name, function) if isinstance(output := watcher.get(), Output) else function


def encodable(text: str) -> str:
    """A lone surrogate, which a caller can send in JSON, would break the reply that held it."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _note_of_cut(count: int) -> str:
    return f" ...[{count:,} more characters]" if count > 0 else ""
