"""What observers are told of a turn, and what a tracer must do."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, Protocol, TypeAlias

from strobe._core import MessageTurn
from strobe.agents.message import Message

# The headers of W3C Trace Context, by their names in lower case.
Trace: TypeAlias = dict[str, str]


class TurnEvent(NamedTuple):
    """A turn that has ended, or a message that an agent has turned away."""

    agent: str
    partner: str
    conversation_id: str | None
    message: Message  # that arrived or, at a deadline or a tick, that the turn goes on with
    number: int | None  # of the message that arrived, or that led to the deadline
    time: datetime
    seconds: float
    fuel: int
    error: Exception | None
    outcome: str  # "committed", "discarded", "waiting", "refused", or the kind of its failure


class Span(Protocol):
    """Follows one turn."""

    def watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Returns what is to be called in a host function's place."""

    def enclosing(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        """Returns what is to be called in a handler's place."""

    def end(self, event: TurnEvent | None) -> None:
        """There is no event if the agent had nothing to do."""


class Tracer(Protocol):
    def begin(self, turn: MessageTurn) -> Span:
        """Runs in the context of whoever takes the turn."""

    def trace_for(self, message: Message, cause: int | None, span: Any) -> Trace | None:
        """Returns what a message carries into the queue. `span` is that of the turn that commits it, if one does."""

    def flush(self) -> None:
        """Exports the spans that have ended, before a process is killed."""
