"""`strobe inspect`: what a store holds. It changes nothing, and runs none of the stored code."""

from contextlib import closing
from datetime import UTC, datetime

import click

from strobe import snapshots
from strobe.agents.host import stored_conversations, stored_log
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.environment import Environment, Limits, call_library
from strobe.errors import SnapshotError, StoreError, StrobeError
from strobe.store import open_store
from strobe.store.records import Store

LONGEST_VALUE = 1000
# Enough to print any value that is worth reading. A partner may have made one that has no end in practice.
LIMITS = Limits(fuel=10_000_000, memory=None, seconds=None)


def inspect_store(location: str, agent: str | None, partner: str | None, conversation_id: str | None) -> int:
    """Gives the exit status."""
    try:
        with closing(open_store(location, create=False)) as store:
            if agent is None or partner is None:
                _list(store, agent)
                return DONE
            return _show(store, agent, partner, conversation_id)
    except (StoreError, SnapshotError, ValueError) as error:
        complain(str(error))
        return UNREADABLE


def _list(store: Store, agent: str | None) -> None:
    for name, partner, conversation_id, time in stored_conversations(store, agent):
        names = (name, partner, conversation_id or "")
        click.echo("\t".join([*map(_printable, names), _moment(time)]))


def _show(store: Store, agent: str, partner: str, conversation_id: str | None) -> int:
    if (stored := stored_log(store, agent, partner, conversation_id)) is None:
        complain(f"the store has no such conversation of {agent!r} with {partner!r}")
        return FAILED
    state = stored.state(stored.head.last)
    assert state is not None
    if (base_snapshot := store.base(state.run.base)) is None:
        raise StoreError("the store is damaged: the conversation's base is missing")
    base = Environment.restore(base_snapshot, limits=LIMITS)
    conversation, _ = snapshots.replay(state.bodies, base, {}, LIMITS, state.turns)
    size = sum(map(len, state.bodies))
    click.echo(f"; {size:,} bytes on base {state.run.base.hex()}, written {_moment(stored.record.time)}")
    standard = Environment(LIMITS)
    for name in conversation.names():
        values = _history(conversation, name)
        if name not in standard or values != _history(standard, name):
            click.echo(f"{_printable(name)} = {values[-1]}")
            for earlier in reversed(values[:-1]):
                click.echo(f"    was {earlier}")
    return DONE


def _history(environment: Environment, name: str) -> list[str]:
    try:
        texts: list[str] = call_library(environment, "%history->texts", name, keep=False)
    except StrobeError:
        return ["#<too large to print>"]
    return [_printable(text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}...") for text in texts]


def _printable(text: str) -> str:
    """A partner chose it, so it must not reach the terminal as a control sequence."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
