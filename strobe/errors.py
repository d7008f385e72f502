"""Strobe's exceptions. The core gives each its message and its places in the source."""

from __future__ import annotations

from strobe.places import Frame, GuestException, describe_place, line_and_column

TYPE_CHECKING = False  # importing `typing` would double the start-up time
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Self

__all__ = [
    "ApprovalRequired",
    "Conflict",
    "ConversionError",
    "EvalError",
    "LimitError",
    "NoReply",
    "OutOfFuel",
    "OutOfMemory",
    "OutOfTime",
    "OutOfTotalMemory",
    "Overloaded",
    "ReadError",
    "SnapshotError",
    "StoreError",
    "StrobeError",
    "UnknownAgent",
]


class StrobeError(Exception):
    """The base of every error that Strobe raises. `message` never holds the text of a Python exception."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    procedure: str | None = None
    term: Any = None  # what Prolog threw, if it converts
    frames: tuple[Frame, ...] = ()  # innermost first
    _unbound: str | None = None
    _known_names: Iterable[str] = ()
    _exceptions: tuple[GuestException, ...] = ()

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        if self.line is None or self.column is None:
            return self.message
        return f"{self.message} ({describe_place(self.procedure, self.file, self.line, self.column)})"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.args, {name: value for name, value in vars(self).items() if name != "_known_names"}

    def report(self, *, with_cause: bool = True) -> str:
        """The error for a person: with its source line, a caret, a backtrace, and any likely spelling.

        The cause may quote a Python exception, so leave it out for a reader who should not see the host.
        """
        from strobe import report

        if self._exceptions:
            from strobe.tracebacks import traceback

            return traceback(self._exceptions, self._known_names, self.__cause__ if with_cause else None)
        lines = [f"error: {self}", *(report.excerpt(self.frames[0]) if self.frames else [])]
        if with_cause and self.__cause__ is not None:
            lines.append(f"Caused by {type(self.__cause__).__name__}: {self.__cause__}")
        if self._unbound is not None:
            lines += report.suggestion(self._unbound, self._known_names, self.frames)
        return "\n".join(lines + report.backtrace(self.frames))

    def trace(self, most: int) -> list[str]:
        """The lines that show so many of the innermost frames. Unlike `report`, it looks for no likely spelling."""
        from strobe import report, tracebacks

        if self._exceptions:
            return tracebacks.outline(self._exceptions, most)
        return [line for frame in self.frames[:most] for line in report.frame_lines(frame)]

    def frames_of(self, text: str) -> tuple[Frame, ...]:
        """The frames of the first error that has the text, among this one and those in whose handling it was raised."""
        chain = [(summary, tuple(frames)) for summary, _, _, frames in reversed(self._exceptions)]
        return next((frames for summary, frames in chain or [(self.message, self.frames)] if text in summary), ())

    def at(self, file: str | None, text: str, offset: int) -> Self:
        """Points the error at an offset in `text`, and returns it."""
        self.locate([(None, file, text, offset)])
        return self

    def locate(self, frames: list[Frame]) -> None:
        """Sets the error's frames, and its place to the first of them."""
        self.frames = tuple(frames)
        if frames:
            self.procedure, self.file, text, offset = frames[0]
            self.line, self.column = line_and_column(text, offset)

    def rename_files(self, names: dict[str, str]) -> None:
        """Gives other names to those files in all of the error's frames."""

        def renamed(frames: Iterable[Frame]) -> list[Frame]:
            return [(procedure, names.get(file or "", file), text, at) for procedure, file, text, at in frames]

        self._exceptions = tuple((*each[:3], renamed(each[3])) for each in self._exceptions)
        self.locate(renamed(self.frames))

    def note_exceptions(self, chain: list[GuestException], known_names: Iterable[str]) -> None:
        """Says that the error is a Python guest's uncaught exception: the first of the chain."""
        self._exceptions, self._known_names = tuple(chain), known_names
        self.locate(chain[0][3] if chain else [])

    def note_unbound(self, name: str, known_names: Iterable[str]) -> None:
        """Says that the error is about an unbound name, and moves its place to that name."""
        from strobe.report import find_name

        self._unbound, self._known_names = name, known_names
        if self.frames:
            (procedure, file, text, offset), *callers = self.frames
            self.locate([(procedure, file, text, find_name(name, text, offset)), *callers])


class ReadError(StrobeError):
    """Text is not well-formed."""


class EvalError(StrobeError):
    """A program raised something that it did not catch, or is not well-formed Scheme."""


class LimitError(StrobeError):
    """A turn passed a limit. Guest code cannot catch it."""


class OutOfFuel(LimitError):
    """A turn used all its fuel."""


class OutOfMemory(LimitError):
    """An environment would hold more than its limit."""


class OutOfTotalMemory(OutOfMemory):
    """An environment would grow, and those with which it shares a total have left no room."""


class OutOfTime(LimitError):
    """A turn, or a search for a plan, took all its seconds."""


class ApprovalRequired(EvalError):
    """A host function has done nothing yet, and is to be called again once its `request` has been approved."""

    def __init__(self, tool: str, request: str = "") -> None:
        super().__init__("this call needs approval, for which it cannot wait here")
        self.args, self.tool, self.request = (tool, request), tool, request


class ConversionError(StrobeError):
    """A value has no equivalent on the other side."""


class SnapshotError(StrobeError):
    """A state cannot be saved, or some bytes cannot be restored."""


class StoreError(StrobeError):
    """A store cannot be opened, read or written."""


class Conflict(StoreError):
    """Another process has changed what this one was about to write."""


class Overloaded(StrobeError):
    """A queue of messages is full."""


class UnknownAgent(StrobeError):
    """No agent has that name."""


class NoReply(StrobeError):
    """An agent sent nothing back."""
