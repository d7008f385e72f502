"""`strobe inspect`: what a store holds. It changes nothing, and of the stored code runs only Python's `__repr__`."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice, takewhile
from operator import eq

import click

from strobe import snapshots
from strobe.agents.history import PastTurn
from strobe.agents.message import Message
from strobe.agents.stored import StoredConversation, stored_conversations
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.environment import Environment, Limits, call_library, memory_of
from strobe.errors import SnapshotError, StoreError, StrobeError
from strobe.store import open_store
from strobe.store.records import Store

LONGEST_VALUE = 1000
# In a diff, how much of two long values is shown before the place where they part.
CONTEXT = 100
LINES_AT_ONCE = 1000
# Enough to print any value that is worth reading. A partner may have made one that has no end in practice.
LIMITS = Limits(fuel=10_000_000, memory=None, seconds=None)
TOO_LARGE = "#<too large to print>"

Names = tuple[str, str, str | None]  # of an agent, a partner and a conversation


class Missing(StrobeError):
    """The store has no such conversation or turn."""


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
                lines = map(_printable, _about(store, (agent, partner, conversation_id), turns, diff))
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
    while (stored := StoredConversation.read(store, *names)) is not None:
        try:
            return list(_overview(store, names, stored, turns) if diff is None else _diff(stored, *diff))
        except SnapshotError:
            if not stored.is_outdated():
                raise
    raise Missing(f"the store has no such conversation of {names[0]!r} with {names[1]!r}")


def _overview(store: Store, names: Names, stored: StoredConversation, most_turns: int) -> Iterator[str]:
    # The store is read first, to leave a society little time to change it.
    turns, questions = stored.turns(most_turns), stored.questions()
    on_disk = sum(each.size for each in stored_conversations(store, *names[:2]) if each.conversation_id == names[2])
    live, base, digest = stored.state(stored.numbers[-1], LIMITS)
    size = len(snapshots.checkpoint(live, base)[0])
    yield f"; {size:,} bytes on base {digest.hex()}, written {_moment(stored.time)}"
    yield f"; {on_disk:,} bytes on disk with its kept turns, {memory_of(live):,} in memory"
    yield from (line for turn in turns for line in _turn(turn))
    yield from map(_question, questions)
    standard = Environment(LIMITS, language=live.language)
    for name in live.names():
        values = _history(live, name)
        if name not in standard or values != _history(standard, name):
            yield f"{name} = {_cut(values[-1])}"
            yield from (f"    was {_cut(earlier)}" for earlier in reversed(values[:-1]))


def _turn(turn: PastTurn) -> Iterator[str]:
    cost = f"{turn.fuel:,} fuel, {1000 * turn.seconds:.2f} ms"
    request = turn.content if turn.performative is None else f"{turn.performative} {turn.content}"
    yield f"; turn {turn.number} at {_moment(turn.time.timestamp())}, {cost}: {request}"
    if turn.error is not None:
        yield f";     failed: {turn.error}"


def _question(message: Message) -> str:
    due = "" if message.reply_by is None else f", until {_moment(message.reply_by.timestamp())}"
    return f"; open question to {message.receiver}{due}: {message.performative} {_cut(message.content or '')}"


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
        yield f"+ {name} = {_cut(_value(new, name))}"
    for name in changed:
        before, after = _value(old, name), _value(new, name)
        if before == after:
            yield f"~ {name} = {_cut(after)} ; something that it holds has changed"
        else:
            alike = sum(takewhile(bool, map(eq, before, after)))
            start = 0 if alike < LONGEST_VALUE - CONTEXT else alike - CONTEXT
            yield f"~ {name} = {_cut(after, start)}"
            yield f"    was {_cut(before, start)}"
    for name in removed:
        yield f"- {name} = {_cut(_value(old, name))}"


def _value(environment: Environment, name: str) -> str:
    """A global's value, or the clauses of a predicate such as likes/2."""
    if name in environment:
        return _history(environment, name)[-1]
    functor, _, arity = name.rpartition("/")
    try:
        return str(call_library(environment, "%clauses->text", functor, int(arity), keep=False)).rstrip()
    except StrobeError:
        return TOO_LARGE


def _history(environment: Environment, name: str) -> list[str]:
    try:
        texts: list[str] = call_library(environment, "%history->texts", name, keep=False)
    except StrobeError:
        return [TOO_LARGE]
    return texts


def _cut(text: str, start: int = 0) -> str:
    end = start + LONGEST_VALUE
    return f"{'...' * (start > 0)}{text[start:end]}{'...' * (end < len(text))}"


def _printable(text: str) -> str:
    """A partner chose it, so it must not reach the terminal as a control sequence, nor pass for another line."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
