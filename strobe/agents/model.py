"""What a society remembers between turns: questions, receipts, timers, and both sides of each protocol."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from strobe._core import Mutex, compiled_init
from strobe.agents.definition import Key
from strobe.agents.message import Message
from strobe.agents.signals import Signal
from strobe.agents.transitions import TABLES
from strobe.environment import Environment

if TYPE_CHECKING:
    from strobe.calls import Watcher

# The performative of the message that the turn of a guest's timer serves.
TICK = "timer"


class Eviction(NamedTuple):
    """When the least recently used conversation is dropped to make room for others."""

    idle_seconds: float  # that it must have been unused
    conversations: int | None  # how many there may be
    memory: int | None  # the bytes that they may hold together


class Program(NamedTuple):
    """A call of a library procedure that gives text, which a turn makes in place of interpreting its message."""

    environment: Environment
    procedure: str
    arguments: tuple[Any, ...]
    keeps: bool  # its effects


@compiled_init
@dataclass(slots=True, eq=False)
class Caller:
    """Someone for whom a server awaits the reply to `message`. `write` gets what that message's turns display."""

    message: Message
    write: Callable[[str], object]
    program: Program | None = None
    watcher: "Watcher | None" = None  # is told of the calls that those turns make
    resumes: Message | None = None  # the earlier message whose program goes on, if this one answers its proposal
    can_be_asked: bool = True
    error: Exception | None = None  # why its turn failed
    has_asked: bool = False  # so the part before its last `ask` has committed


class Waiting(NamedTuple):
    """A program that waits for its partner to approve calls."""

    proposal: Message
    serving: Message  # the one that started it
    ticket: str  # names the program, however often it waits
    is_decided: bool  # so it is going on, or was cut short
    cut_short: str | None  # what its partner is told, if it was


class Pairing(NamedTuple):
    """An agent and one of its partners."""

    agent: str
    partner: str

    def covers(self, message: Message) -> bool:
        """Whether the message goes from either of them to the other."""
        return self in ((message.sender, message.receiver), (message.receiver, message.sender))


class Freshness(Enum):
    """How a copy in memory is guarded against what other processes write to the store."""

    ANY = auto()  # it is used as it is
    LATEST = auto()  # it is read again if it has been replaced
    UNCHANGED = auto()  # the next flush is a Conflict if it has been


@dataclass(slots=True, eq=False)
class Question:
    """A call of Scheme's `ask` that awaits its reply. Its continuation is in the conversation's environment."""

    name: str  # the `reply_with` of its message
    agent: str
    conversation: Key
    message: Message
    serving: Message  # the partner's message, whose reply is still owed
    ticket: str  # the name of the first question that was asked in serving it
    usual_reply: str
    approved: list[str] | None = None  # once a proposal has had its reply: the ids of the calls that it let run
    # Held by the turn that takes its reply or its deadline.
    lock: Mutex = field(default_factory=partial(Mutex, "this turn would wait for ever for another with the same reply"))


class Asker(Signal):
    """The calls of `Society.ask` that await the reply for one ticket."""

    __slots__ = ("count", "reply", "ticket")

    def __init__(self, ticket: str) -> None:
        super().__init__()
        self.ticket, self.count = ticket, 0
        self.reply: Message | None = None


class ReceiptKey(NamedTuple):
    agent: str
    sender: str
    name: str  # a digest of the message's id


class Receipt(NamedTuple):
    """What an agent replied to a message that had an `id`."""

    digest: str  # of the message, which tells a retry from another message with the same id
    replies: list[Message]
    time: float


# The guest that has set a timer, or None for the host, and the timer's name.
TimerKey: TypeAlias = tuple[Pairing | None, str]


@dataclass(frozen=True, slots=True, eq=False)
class Timer:
    """The host's timer sends `message`. A guest's calls a procedure of its conversation, in a turn that serves it."""

    name: str
    owner: Pairing | None
    message: Message
    due: datetime
    every: timedelta | None
    last_posted: int = 0  # the number of the message that the host's timer sent last

    @property
    def key(self) -> TimerKey:
        return self.owner, self.name

    def tick_after(self, moment: datetime) -> datetime:
        """The first time after `moment` that is a whole number of periods from `due`."""
        assert self.every is not None
        return self.due + ((moment - self.due) // self.every + 1) * self.every


class Client:
    """The Python caller that started a protocol: its functions, and the signals that it waits for."""

    __slots__ = ("answered", "choose", "error", "finished", "on_update", "revise")

    def __init__(
        self,
        choose: Callable[[list[Message]], Any] | None = None,
        revise: Callable[[list[Message], int], Any] | None = None,
        on_update: Callable[[Message], Any] | None = None,
    ) -> None:
        self.choose, self.revise, self.on_update = choose, revise, on_update
        self.error: Exception | None = None
        self.finished = Signal()
        # A subscription has no end of its own, so the call that starts one waits only for the first answer.
        self.answered = self.finished if on_update is None else Signal()


class Phase(Enum):
    """Whose move it is in a run. In all but the first, the society has a job to do."""

    OPEN = auto()
    DECIDING = auto()  # the bids are in
    ENDED = auto()  # the Scheme code that started it has yet to hear
    ORPHANED = auto()  # it comes from a store, and its Python caller is gone


@dataclass(slots=True, eq=False)
class Run:
    """The initiator's side: one protocol, with any number of participants."""

    conversation_id: str
    protocol: str
    initiator: str
    content: str
    parameters: dict[str, Any]  # what each of the initiator's messages carries
    deadline: float
    result_deadline: float
    states: dict[str, str]
    origin: Message | None = None  # the message in whose turn Scheme code started the run
    client: Client | None = None  # or else its Python caller
    replies: dict[str, Message] = field(default_factory=dict)
    bids: dict[str, Message] = field(default_factory=dict)
    owing: set[str] = field(default_factory=set)  # the participants that owe an answer or a result
    winners: tuple[str, ...] = ()
    cancelling: tuple[str, ...] = ()
    cancelled: bool = False
    round: int = 0
    due: datetime | None = None
    phase: Phase = Phase.OPEN
    cause: int | None = None  # the number of the message that led to that phase
    is_taken: bool = False  # whether the phase's job is under way

    def live(self) -> list[str]:
        """The participants that have no outcome yet."""
        table = TABLES[self.protocol]
        return [name for name, state in self.states.items() if state in table]


@compiled_init
@dataclass(slots=True, eq=False)
class Part:
    """A participant's side of one exchange. It is replaced, and never changed."""

    agent: str
    partner: str
    conversation_id: str | None
    protocol: str
    state: str
    due: datetime | None = None
    cancel: Message | None = None  # the one that it has yet to answer
    reply_to: str | None = None  # who gets the answers in the partner's place
    subscribe: Message | None = None
    size: int = 0  # the bytes that its partner is charged

    @property
    def topic(self) -> str | None:
        return None if self.subscribe is None else (self.subscribe.content or "").strip()

    def moved(self, state: str, due: datetime | None, cancel: Message | None) -> "Part":
        return Part(
            self.agent,
            self.partner,
            self.conversation_id,
            self.protocol,
            state,
            due,
            cancel,
            self.reply_to,
            self.subscribe,
            self.size,
        )
