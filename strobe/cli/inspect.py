"""`strobe inspect`: what a store holds. It changes nothing, and of the stored code runs only Python's `__repr__`."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice

import click

from strobe import snapshots
from strobe.agents.history import PastTurn
from strobe.agents.message import Message
from strobe.agents.stored import StoredConversation, stored_conversations
from strobe.agents.survey import Missing, Names, StoreSurvey
from strobe.agents.written import LIMITS, cut, cut_both, history_texts, value_text
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.environment import Environment, memory_of
from strobe.errors import SnapshotError, StoreError
from strobe.store import open_store
from strobe.store.records import Store

LINES_AT_ONCE = 1000
# Deeper than any other line, so that no line of a partner's text can pass for one.
BLOCK_INDENT = " " * 8


def inspect_store(
    location: str,
    agent: str | None,
    partner: str | None,
    conversation_id: str | None,
    turns: int,
    diff: tuple[int, int] | None,
) -> int:
    """Gives the exit status."""
    try:
        with closing(open_store(location, create=False)) as store:
            if agent is None or partner is None:
                lines = _listing(store, agent)
            else:
                lines = map(_printable, _about(store, Names(agent, partner, conversation_id), turns, diff))
            while some := list(islice(lines, LINES_AT_ONCE)):
                click.echo("\n".join(some))
    except Missing as error:
        complain(error.message)
        return FAILED
    except (StoreError, SnapshotError, ValueError) as error:
        complain(str(error))
        return UNREADABLE
    return DONE


def _listing(store: Store, agent: str | None) -> Iterator[str]:
    for name, partner, conversation_id, time, size, questions in stored_conversations(store, agent):
        names = f"{_printable(name)}\t{_printable(partner)}\t{_printable(conversation_id or '')}"
        yield f"{names}\t{_moment(time)}\t{size}\t{questions}"


def _about(store: Store, names: Names, turns: int, diff: tuple[int, int] | None) -> list[str]:
    def lines(stored: StoredConversation) -> list[str]:
        return list(_overview(store, names, stored, turns) if diff is None else _diff(stored, *diff))

    return StoreSurvey(store).read(names, lines)


def _overview(store: Store, names: Names, stored: StoredConversation, most_turns: int) -> Iterator[str]:
    # The store is read first, to leave a society little time to change it.
    turns, questions = stored.turns(most_turns), stored.questions()
    on_disk = sum(each.size for each in stored_conversations(store, *names[:2]) if each.conversation_id == names[2])
    live, base, digest = stored.state(stored.numbers[-1], LIMITS)
    size = len(snapshots.checkpoint(live, base)[0])
    yield f"; {size:,} bytes on base {digest.hex()}, written {_moment(stored.time)}"
    yield f"; {on_disk:,} bytes on disk with its kept turns, {memory_of(live):,} in memory"
    yield from (line for turn in turns for line in _turn(turn))
    yield from (line for each in questions for line in _question(each.message))
    standard = Environment(LIMITS, language=live.language)
    for name in live.names():
        values = history_texts(live, name)
        if name not in standard or values != history_texts(standard, name):
            yield from _labelled(f"{name} =", cut(values[-1]))
            for earlier in reversed(values[:-1]):
                yield from _labelled("    was", cut(earlier))


def _turn(turn: PastTurn) -> Iterator[str]:
    cost = f"{turn.fuel:,} fuel, {1000 * turn.seconds:.2f} ms"
    label = f"; turn {turn.number} at {_moment(turn.time.timestamp())}, {cost}:"
    yield from _labelled(label if turn.performative is None else f"{label} {turn.performative}", turn.content, ";")
    if turn.error is not None:
        yield from _labelled(";     failed:", turn.error, ";")


def _question(message: Message) -> list[str]:
    due = "" if message.reply_by is None else f", until {_moment(message.reply_by.timestamp())}"
    label = f"; open question to {message.receiver}{due}: {message.performative}"
    return _labelled(label, cut(message.content or ""), ";")


def _diff(stored: StoredConversation, first: int, second: int) -> Iterator[str]:
    for number in (first, second):
        if number not in stored.numbers:
            kept = f"{stored.numbers[0]} to {stored.numbers[-1]}"
            raise Missing(f"the conversation has no turn {number}: the store has its state after turns {kept}")
    old, new = (stored.state(number, LIMITS).environment for number in (first, second))
    added, changed, removed = difference = new.diff(old)
    if not difference:
        yield "; nothing differs"
    for name in added:
        yield from _labelled(f"+ {name} =", cut(value_text(new, name)))
    for name in changed:
        before, after = value_text(old, name), value_text(new, name)
        if before == after:
            yield from _labelled(f"~ {name} =", f"{cut(after)} ; something that it holds has changed")
        else:
            before, after = cut_both(before, after)
            yield from _labelled(f"~ {name} =", after)
            yield from _labelled("    was", before)
    for name in removed:
        yield from _labelled(f"- {name} =", cut(value_text(old, name)))


def _labelled(label: str, text: str, margin: str = "") -> list[str]:
    """Puts a text of one line after its label, and a longer one in a block below it, each line after `margin`."""
    lines = text.replace("\r\n", "\n").strip("\n").split("\n")
    if len(lines) == 1:
        return [f"{label} {lines[0]}"]
    return [label, *(f"{margin}{BLOCK_INDENT}{line.expandtabs(4)}".rstrip(" ") for line in lines)]


def _printable(text: str) -> str:
    """A partner chose it, so it must not reach the terminal as a control sequence, nor pass for another line."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
