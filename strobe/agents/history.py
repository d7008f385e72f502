"""What is kept about a conversation's turns, and what an upgrade reports."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from strobe._core import compiled_init
from strobe.environment import Environment, Turn
from strobe.errors import StrobeError

LONGEST_CONTENT = 200
LONGEST_ERROR = 1000
LONGEST_TRACEBACK = 3000
FRAMES_KEPT = 12  # the innermost
LONGEST_PERFORMATIVE = 40
PARTNERS_NAMED = 5  # in each line of a report


class PastTurn(NamedTuple):
    """A turn that changed its conversation, or failed."""

    number: int
    time: datetime
    performative: str | None  # None for a turn that Python took through `Agent.environment`
    content: str
    error: str | None
    fuel: int
    seconds: float
    traceback: str | None = None


@compiled_init
@dataclass(slots=True)
class Summary:
    """What a turn says about itself, before it has a number and a time."""

    performative: str | None
    content: str
    error: str | None = None
    fuel: int = 0
    seconds: float = 0
    traceback: str | None = None


class Past(NamedTuple):
    """A version that a kept turn left, which is the origin of what `Agent.at` gives."""

    conversation: Environment
    number: int
    version: Environment
    stored: Any = None  # what a store needs in order to go on from it


def summary_of(turn: Turn, performative: str | None, content: str, error: Exception | None) -> Summary:
    if len(content) > LONGEST_CONTENT:
        content = _cut(content, LONGEST_CONTENT)
    if performative is not None and len(performative) > LONGEST_PERFORMATIVE:
        performative = _cut(performative, LONGEST_PERFORMATIVE)
    fuel, seconds = turn.usage()
    if error is None:
        return Summary(performative, content, None, fuel, seconds)
    return Summary(performative, content, _text_of(error), fuel, seconds, _traceback_of(error))


def _traceback_of(error: Exception) -> str | None:
    """Returns where the guest's program failed, and what a host function or a handler raised."""
    lines, cause = (error.trace(FRAMES_KEPT), error.__cause__) if isinstance(error, StrobeError) else ([], error)
    if isinstance(cause, Exception) and not isinstance(cause, StrobeError):
        from traceback import walk_tb

        places = [(frame.f_code, line) for frame, line in walk_tb(cause.__traceback__)][-FRAMES_KEPT:]
        lines.append("In the host:")
        lines += [
            f'  File "{code.co_filename}", line {line}, in {code.co_name}'
            for code, line in places
            if not code.co_filename.endswith(".pxi")
        ]
        lines.append(_text_of(cause))
    text = "\n".join(lines)
    return (text if len(text) <= LONGEST_TRACEBACK else f"...{text[3 - LONGEST_TRACEBACK :]}") or None


def _text_of(error: Exception) -> str:
    text = str(error) if isinstance(error, StrobeError) else f"{type(error).__name__}: {error}"
    return _cut(text, LONGEST_ERROR)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


@dataclass
class UpgradeReport:
    """What an upgrade did or, in a dry run, would do. A conversation is named by its partner and conversation-id."""

    dry_run: bool = False
    upgraded: list[tuple[str, str | None]] = field(default_factory=list)
    # The names that both the conversation and the source had changed. The conversation's own stand.
    conflicts: dict[tuple[str, str | None], list[str]] = field(default_factory=dict)
    # Why each of these is still on its old source.
    failed: dict[tuple[str, str | None], str] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"{conversations_text(len(self.upgraded))} {'would be ' * self.dry_run}upgraded"]
        by_name = defaultdict(list)
        for conversation, names in self.conflicts.items():
            for name in names:
                by_name[name].append(conversation)
        for name, conversations in sorted(by_name.items()):
            some = ", ".join(map(_label, conversations[:PARTNERS_NAMED])) + ", ..." * (
                len(conversations) > PARTNERS_NAMED
            )
            lines.append(
                f"{name!r} changed on both sides, and stays in {conversations_text(len(conversations))}: {some}"
            )
        lines += [f"{_label(conversation)} was not upgraded: {why!r}" for conversation, why in self.failed.items()]
        return "\n".join(lines)


def conversations_text(conversations: int) -> str:
    return f"{conversations:,} conversation{'s' * (conversations != 1)}"


def _label(conversation: tuple[str, str | None]) -> str:
    return " ".join(repr(each) for each in conversation if each is not None)
