"""The latest messages of a society, each linked to its cause, as data, as a table and as a Mermaid diagram."""

from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from strobe.agents.arguments import checked_count
from strobe.agents.message import Message

HEADINGS = ("#", "cause", "time", "sender", "receiver", "performative", "content")
SAFE_IN_MERMAID = frozenset(" ()*+,-./=?!'_")


class TranscriptEntry(NamedTuple):
    number: int
    cause: int | None  # the number of the message that was being handled, or whose deadline passed
    time: datetime
    message: Message


# An entry as it is recorded, at each message: a plain tuple, whose time may still be a timestamp.
Line: TypeAlias = tuple[int, int | None, float | datetime, Message]


class Transcript:
    """Iterates over its entries, oldest first."""

    __slots__ = ("_entries",)

    def __init__(self, lines: deque[Line]) -> None:
        self._entries = lines

    def __iter__(self) -> Iterator[TranscriptEntry]:
        return map(entry_of, sorted(self._entries.copy(), key=itemgetter(0)))

    def __len__(self) -> int:
        return len(self._entries)

    def __str__(self) -> str:
        return self.table()

    def clear(self) -> None:
        self._entries.clear()

    def table(self, width: int = 60) -> str:
        """One line for each message, with no field longer than `width` and nothing that a terminal would obey."""
        checked_count("width", width, least=4)
        rows: list[tuple[str, ...]] = [HEADINGS]
        for number, cause, time, message in self:
            texts = (message.sender, message.receiver, message.performative, message.content)
            moment = time.time().isoformat("milliseconds")
            rows.append((str(number), str(cause or ""), moment, *(_printable(text, width) for text in texts)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def mermaid(self, width: int = 60) -> str:
        """A sequence diagram. Names and contents appear only as escaped labels, so none can add to its syntax."""
        checked_count("width", width, least=4)
        aliases: dict[str | None, str] = {}
        arrows = []
        for number, cause, _, message in self:
            sender, receiver = (
                aliases.setdefault(name, f"p{len(aliases) + 1}") for name in (message.sender, message.receiver)
            )
            heading = f"{number}. " if cause is None else f"{number} (after {cause}). "
            label = f"{_label(message.performative, width)} {_label(message.content, width)}".rstrip()
            arrows.append(f"    {sender}->>{receiver}: {heading}{label}")
        participants = [f"    participant {alias} as {_label(name, width)}" for name, alias in aliases.items()]
        return "\n".join(["sequenceDiagram", *participants, *arrows])


def entry_of(line: Line) -> TranscriptEntry:
    number, cause, time, sent = line
    return TranscriptEntry(number, cause, datetime.fromtimestamp(time, UTC) if isinstance(time, float) else time, sent)


def erase_lines(lines: deque[Line], is_erased: Callable[[Line], bool]) -> None:
    """Removes lines, and loses none that other threads append meanwhile, which they do with no lock."""
    if erased := {line[0] for line in lines.copy() if is_erased(line)}:
        earlier = [lines.popleft() for _ in range(len(lines))]
        # A full deque would drop its newest to make room on the left.
        for line in reversed(earlier):
            if line[0] not in erased and len(lines) != lines.maxlen:
                lines.appendleft(line)


def _printable(text: str | None, width: int) -> str:
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in (text or "")[: width + 1])
    return shown if len(shown) <= width else shown[: width - 3] + "..."


def _label(text: str | None, width: int) -> str:
    shown = _printable(text, width)
    plain = SAFE_IN_MERMAID if shown.strip() else ()
    return "".join(each if each.isalnum() or each in plain else f"#{ord(each)};" for each in shown)
