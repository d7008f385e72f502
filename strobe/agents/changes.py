"""Every way in which a society's state can change, as data. A commit applies each to the tables and to the journal.

Applying a change twice is the same as applying it once, so a commit that Ctrl-C has cut short can simply go on.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from strobe._core import Change, Consume, Envelope, Outcome, compiled_init
from strobe.agents.definition import Key
from strobe.agents.entries import Properties
from strobe.agents.message import Message
from strobe.agents.model import Asker, Pairing, Part, Phase, Question, Receipt, ReceiptKey, Run, Timer, TimerKey
from strobe.agents.signals import Signal
from strobe.environment import Environment, Keeper

# These are compiled, since every message needs them.
__all__ = ["Change", "Consume", "Envelope", "Outcome"]


# Mail


@compiled_init
@dataclass(slots=True)
class Admit(Change):
    """Notes that the message's protocol has moved on by it, so that it gets its turn if it is delivered again."""

    envelope: Envelope


@dataclass(slots=True)
class Release(Change):
    """Forgets messages for non-agents, which have been handed over."""

    envelopes: Sequence[Envelope]


@dataclass(slots=True)
class Forward(Change):
    """Stores a message for a conversation that another process has."""

    message: Message
    record: Any


# Conversations


@compiled_init
@dataclass(slots=True)
class OpenConversation(Change):
    agent: str
    key: Key
    environment: Environment
    keeper: Keeper | None
    appending: Any = None  # the start of its log, if a store keeps it in place of its agent's table


@compiled_init
@dataclass(slots=True)
class SaveConversation(Change):
    """Adds a turn to a stored conversation or, if `appending` is None, only notes that it has been used."""

    keeper: Keeper
    environment: Environment
    appending: Any
    is_use: bool = True  # whether it puts off the conversation's expiry


@compiled_init
@dataclass(slots=True)
class KeepTurn(Change):
    """Adds a turn to those that are kept in memory."""

    apply: Callable[[], object]


@dataclass(slots=True)
class CloseConversation(Change):
    agent: str
    key: Key
    leaves_notice: bool  # for the partner, who did not ask for this


@dataclass(slots=True)
class SetShared(Change):
    agent: str
    texts: Mapping[str, str]


@dataclass(slots=True)
class PutQuestion(Change):
    question: Question


@dataclass(slots=True)
class Decide(Change):
    """Uses up a proposal before its program goes on. `PutQuestion` must follow."""

    question: Question
    approved: list[str]


@dataclass(slots=True)
class DropQuestion(Change):
    question: Question


@dataclass(slots=True)
class PutReceipt(Change):
    key: ReceiptKey
    receipt: Receipt
    is_new: bool


@dataclass(slots=True)
class DropReceipt(Change):
    key: ReceiptKey


# Timers


@dataclass(slots=True)
class PutTimer(Change):
    """Sets a timer, in place of any with its key."""

    timer: Timer


@dataclass(slots=True)
class DropTimer(Change):
    key: TimerKey


# Protocols


@dataclass(slots=True)
class PutRun(Change):
    run: Run


@dataclass(slots=True)
class DropRun(Change):
    run: Run


@dataclass(slots=True)
class BeginRound(Change):
    run: Run
    round: int
    content: str


@compiled_init
@dataclass(slots=True)
class Move(Change):
    """Puts participants in a state. `reply` is the message by which one of them got there."""

    run: Run
    names: Sequence[str]
    state: str
    reply: Message | None = None


@dataclass(slots=True)
class SetCancelling(Change):
    """Names the participants that owe an answer to a `cancel`."""

    run: Run
    names: tuple[str, ...]


@compiled_init
@dataclass(slots=True)
class SetDeadline(Change):
    """Sets a run's deadline or, if `due` is None, removes it."""

    run: Run
    due: datetime | None


@compiled_init
@dataclass(slots=True)
class SetPhase(Change):
    run: Run
    phase: Phase


@compiled_init
@dataclass(slots=True)
class PutPart(Change):
    part: Part


@compiled_init
@dataclass(slots=True)
class DropPart(Change):
    part: Part


@dataclass(slots=True)
class SetService(Change):
    name: str
    service: str
    is_offered: bool
    properties: Properties | None = None  # None keeps those that the entry has


# Erasing a partner


@dataclass(slots=True)
class Erase(Change):
    """Removes the partner's receipts and notices and, from a store, the `records`, which are headings."""

    pairing: Pairing
    records: Sequence[Any]


@dataclass(slots=True)
class EraseTranscript(Change):
    """Removes the messages between the two: all of them, or those that the message numbered `cause` led to."""

    pairing: Pairing
    cause: int | None


@dataclass(slots=True)
class Withdraw(Change):
    """Takes messages out of the queue, undelivered."""

    envelopes: Sequence[Envelope]


@dataclass(slots=True)
class Unaddress(Change):
    """Gives a question a message with no receiver in place of its own. `PutQuestion` must follow."""

    question: Question
    message: Message


@dataclass(slots=True)
class Strike(Change):
    """Forgets what a participant has said in a run, and renames it `alias`. A `Move` of that name must follow."""

    run: Run
    name: str
    alias: str


# Others


@dataclass(slots=True)
class SetRoute(Change):
    """Stores where a transport replies to a partner or, if `fields` is None, deletes that."""

    agent: str
    partner: str
    fields: Mapping[str, Any] | None


@dataclass(slots=True)
class Recall(Change):
    """Makes a change that need not be stored. If it comes from the store, `record` and `revision` say from where."""

    change: Change
    record: Any = None
    revision: int = 0


@dataclass(slots=True)
class Answer(Change):
    """Ends the wait of `Society.ask`."""

    asker: Asker
    reply: Message | None


@dataclass(slots=True)
class Wake(Change):
    signal: Signal
