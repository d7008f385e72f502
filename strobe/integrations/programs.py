"""A program that a model or a remote caller wrote: one turn, whose output, value or error comes back as text.

Text keeps every number exact, which JSON, protobuf and msgpack do not. It never holds a Python exception's words.
"""

import logging
from contextvars import ContextVar
from sys import getsizeof
from typing import Any, NamedTuple

from strobe.environment import Environment, MemoryPool, call_library, call_library_async
from strobe.errors import EvalError, LimitError, OutOfTotalMemory, StoreError, StrobeError
from strobe.faults import log_fault
from strobe.values import Suspended

# Of output, and again of a value: about what is worth putting before a model.
MAX_CHARACTERS = 20_000
# Output is charged to a pool in steps of so many bytes.
BLOCK = 64 << 10
NO_VALUE = "; no value"
EVALUATE = "%evaluate-for-model"
# The file of an adapter's own definitions. An error there is shown at the call, which the model wrote.
GLUE = "<adapter>"
# What models put before a program out of habit. The error that follows does not name it.
STRAY_PREFIXES = {"```": "the Markdown fence", "#lang": "the #lang line"}

logger = logging.getLogger("strobe.integrations")


class Outcome(NamedTuple):
    """What was displayed and then, on a line of its own, the value; or in its place the report of the error."""

    text: str
    error: StrobeError | None = None


class Output:
    """Gathers what the turns inside a `with` block display, if their environment was granted `write_output`.

    It keeps `limit` characters, for which `pool` is charged until the block ends.
    """

    __slots__ = ("_charged", "_dropped", "_limit", "_pieces", "_pool", "_room", "_size", "_token")

    def __init__(self, limit: int, pool: MemoryPool | None = None) -> None:
        self._pieces: list[str] = []
        self._limit = self._room = limit
        self._pool, self._dropped, self._size, self._charged = pool, 0, 0, 0

    def __enter__(self) -> "Output":
        self._token = _output.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _output.reset(self._token)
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

    def _charge(self, size: int) -> None:
        self._size += size
        if (pool := self._pool) is not None and (more := (self._size - self._charged) // BLOCK * BLOCK):
            if not pool.has_room(more):
                raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
            pool.charge(more)
            self._charged += more


_output: ContextVar[Output | None] = ContextVar("output", default=None)


def write_output(text: str) -> None:
    if (output := _output.get()) is not None:
        output.write(text)


def run(environment: Environment, source: str) -> Outcome:
    with Output(MAX_CHARACTERS) as output:
        try:
            return Outcome(output.before(call_library(environment, EVALUATE, source, finish=_written)))
        except StrobeError as error:
            return _failure(output, error, source)


async def run_async(
    environment: Environment,
    *arguments: Any,
    procedure: str = EVALUATE,
    limit: int,
    keep: bool = True,
    pool: MemoryPool | None = None,
) -> Outcome:
    """Calls a procedure of the library that gives text. Its first argument is a program, by default in Scheme."""
    with Output(limit, pool) as output:
        try:
            value = await call_library_async(environment, procedure, *arguments, keep=keep, finish=_written)
        except StrobeError as error:
            return _failure(output, error, arguments[0])
        return Outcome(output.before(value))


def encodable(text: str) -> str:
    """A lone surrogate, which a caller can send in JSON, would break the reply that held it."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _written(result: object) -> str:
    """Runs before the commit."""
    if type(result) is str:
        return result or NO_VALUE
    if isinstance(result, Suspended):
        raise EvalError("suspend: nothing here can resume a program; return a value, and go on in another call")
    raise EvalError("the program called a continuation that was captured outside any call")


def report_of(error: StrobeError, source: str, *, has_asked: bool = False) -> str:
    """Returns what a model is told of its program's error. An error of the store is raised instead."""
    if isinstance(error, StoreError):
        raise error
    error.locate([frame for frame in error.frames if frame[1] != GLUE])
    kept = "Only what this call did before its last ask" if has_asked else "No definition or change of this call"
    return f"{error.report(with_cause=False)}\n{kept} was kept.{_advice(error, source)}"


def _failure(output: Output, error: StrobeError, source: str) -> Outcome:
    if isinstance(error, EvalError) and error.__cause__ is not None and not isinstance(error.__cause__, StrobeError):
        log_fault(logger, error, error.__cause__)
    return Outcome(output.before(report_of(error, source)), error)


def _advice(error: StrobeError, source: str) -> str:
    if isinstance(error, OutOfTotalMemory):
        return " The server is full: close a conversation that you no longer need, or try again later."
    if isinstance(error, LimitError):
        return " Look for a loop that never ends, or do less in one call."
    for prefix, name in STRAY_PREFIXES.items():
        if source.lstrip().startswith(prefix):
            return f" Send it without {name}."
    return ""


def _note_of_cut(count: int) -> str:
    return f" ...[{count:,} more characters]" if count > 0 else ""
