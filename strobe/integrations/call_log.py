"""The tools that a program has called. If it fails, its model must know of them, or it would call them again."""

import inspect
import reprlib
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Generator
from typing import Any

from strobe.approvals import plain
from strobe.errors import ApprovalRequired, EvalError

# Of each tool, so that a thousand look-ups do not hide the one call that changed something.
MOST_LISTED = 10
LONGEST_PART = 300
CUT_SHORT, FAILED = object(), object()


class NotRun(EvalError):
    """A call was refused before its tool had done anything, so it is not among those that ran."""


class _Brief(reprlib.Repr):
    """Never gives the `repr` of an object of the host's, which may hold what guests are not to see."""

    def repr_int(self, value: int, level: int) -> str:
        return super().repr_int(value, level) if isinstance(plain(value), int) else "..."

    def repr_instance(self, value: Any, level: int) -> str:
        is_scalar = not isinstance(value, dict | list | tuple | set) and not hasattr(value, "_fields")
        return str(plain(value))[: self.maxother] if is_scalar else "..."


_brief = _Brief()
_brief.maxlevel, _brief.maxstring, _brief.maxother, _brief.maxdict = 3, 100, 60, 8


class _Entry:
    __slots__ = ("arguments", "keywords", "name", "number", "result")

    def __init__(self, number: int, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.number, self.name, self.arguments, self.keywords = number, name, arguments, keywords
        self.result: Any = CUT_SHORT

    def __str__(self) -> str:
        written = [*map(_brief.repr, self.arguments), *[f"{key}={_brief.repr(x)}" for key, x in self.keywords.items()]]
        call = f"{self.name}({', '.join(written)[:LONGEST_PART]})"
        if self.result is CUT_SHORT:
            return f"{call} was cut short, and may have taken effect"
        return f"{call} failed" if self.result is FAILED else f"{call} gave {_brief.repr(self.result)[:LONGEST_PART]}"


class CallLog:
    def __init__(self) -> None:
        self.earlier: list[str] = []  # the lines from before the program waited for approval
        self._latest: dict[str, deque[_Entry]] = {}
        self._counts: Counter[str] = Counter()
        self._number = 0

    def call(self, name: str, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Calls the function. If it gives a coroutine, the call counts from when that is awaited."""
        entry = _Entry(0, name, arguments, keywords)
        try:
            result = function(*arguments, **keywords)
        except Exception as error:
            self.end(entry, error)
            raise
        if inspect.isawaitable(result) and hasattr(result, "close"):
            return _Logged(self, entry, result)
        entry.result = CUT_SHORT if inspect.isawaitable(result) else result
        self.add(entry)
        return result

    def add(self, entry: _Entry) -> None:
        entry.number = self._number = self._number + 1
        self._counts[entry.name] += 1
        self._latest.setdefault(entry.name, deque(maxlen=MOST_LISTED)).append(entry)

    def end(self, entry: _Entry, error: Exception) -> None:
        """Notes that the call has raised. One that only asked for approval, or was refused, has done nothing."""
        entry.result = FAILED
        if not isinstance(error, ApprovalRequired | NotRun):
            if not entry.number:
                self.add(entry)
        elif entry.number:
            self._counts[entry.name] -= 1
            if entry in self._latest[entry.name]:
                self._latest[entry.name].remove(entry)

    def lines(self) -> list[str]:
        entries = sorted([each for latest in self._latest.values() for each in latest], key=lambda each: each.number)
        omitted = {name: count - len(self._latest[name]) for name, count in self._counts.items()}
        notes = [f"{count:,} earlier calls of {name}" for name, count in omitted.items() if count]
        return [*self.earlier, *notes, *map(str, entries)]


class _Logged:
    """Not a coroutine, which would leave the one inside unclosed if it were closed before it had started."""

    __slots__ = ("_entry", "_log", "_work", "close")

    def __init__(self, log: CallLog, entry: _Entry, work: Any) -> None:
        self._log, self._entry, self.close = log, entry, work.close
        self._work: Awaitable[Any] = work

    def __await__(self) -> Generator[Any, None, Any]:
        self._log.add(self._entry)
        try:
            self._entry.result = yield from self._work.__await__()
        except Exception as error:
            self._log.end(self._entry, error)
            raise
        return self._entry.result
