"""What a guest asks its host for is checked when the code asks, and happens when the turn commits."""

from collections.abc import Sequence
from dataclasses import dataclass

from strobe._core import MessageTurn
from strobe.agents.message import Message, message_size
from strobe.agents.state.society import State, Step
from strobe.agents.turns.turn import add_step

MAX_CALLS_IN_A_TURN = 1_000


@dataclass(slots=True)
class Promise:
    """A transition that waits for its turn's commit, and what it will then use up."""

    kind: str
    steps: list[Step]
    messages: Sequence[Message]
    size: int  # in bytes, with the messages

    def __call__(self, state: State) -> list[Step]:
        return self.steps


def promise(turn: MessageTurn, kind: str, steps: list[Step], messages: Sequence[Message] = (), size: int = 0) -> None:
    """Adds the steps to the turn. Raises Overloaded if there is no room for what they send and hold."""
    earlier, state = promises_of(turn), turn.kernel.state
    if len(earlier) >= MAX_CALLS_IN_A_TURN:
        raise ValueError(f"a turn makes at most {MAX_CALLS_IN_A_TURN} such calls")
    size += sum(map(message_size, messages))
    if messages:
        state.mailbox.require_room([*messages, *(sent for each in earlier for sent in each.messages)], turn.partner)
    if size:
        state.holdings.require_room(turn.partner, size + sum(each.size for each in earlier))
    add_step(turn, Promise(kind, steps, messages, size))


def promises_of(turn: MessageTurn) -> list[Promise]:
    return [step for step in turn.changes or () if isinstance(step, Promise)]


def count_promises(turn: MessageTurn, kind: str) -> int:
    return sum(each.kind == kind for each in promises_of(turn))
