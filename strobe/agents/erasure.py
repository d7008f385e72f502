"""Keeps what is under way while a partner is erased from writing that partner back.

An erasure waits for no turn, so that a turn can erase its own partner. Instead each turn holds the society's next
`Erasure` from its start. If that has happened by the time the turn commits, the commit leaves the partner out.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from strobe._core import MessageTurn
from strobe.agents.changes import EraseTranscript, Outcome, PutPart, PutReceipt, PutRun, PutTimer
from strobe.agents.message import Message
from strobe.agents.model import Pairing
from strobe.agents.replies import Interrupted
from strobe.agents.state.society import State, Step


class Erasure:
    """A link in the list of a society's erasures. Only the turns that it overtook hold one that has happened."""

    __slots__ = ("_next", "_pairing")

    def __init__(self) -> None:
        self._pairing: Pairing | None = None
        self._next: Erasure | None = None

    def happen(self, pairing: Pairing) -> "Erasure":
        """Returns the link for the erasure after this one."""
        self._pairing, self._next = pairing, Erasure()
        return self._next

    def require_spared(self, turn: MessageTurn) -> None:
        """Raises Interrupted if the turn's partner has been erased since the turn began."""
        if self._next is not None and any(_is_of(turn, each) for each in self._pairings()):
            raise Interrupted("the conversation was closed")

    def censor(self, turn: MessageTurn, outcome: Outcome) -> None:
        """Takes out of the turn's outcome what it would keep of partners who have been erased since it began."""
        for pairing in self._pairings():
            if _is_of(turn, pairing):
                question = turn.question and turn.question.message
                outcome.sent = [each for each in outcome.sent if not pairing.covers(each) and each is not question]
                outcome.changes = [*without(pairing, outcome.changes), EraseTranscript(pairing, turn.number or 0)]
            else:
                # The partner's answer to a question takes its turn in the conversation that asked.
                outcome.changes = [step for step in outcome.changes if not _is_receipt_of(pairing, step)]

    def spare(self, news: list[Any]) -> list[Any]:
        """Returns a turn's news for observers, less the messages of partners who have been erased since it began."""
        pairings = self._pairings()
        return [item for item in news if callable(item) or not any(each.covers(item[3]) for each in pairings)]

    def _pairings(self) -> list[Pairing]:
        pairings, link = [], self
        while link._pairing is not None and link._next is not None:
            pairings.append(link._pairing)
            link = link._next
        return pairings


def without(pairing: Pairing, steps: Iterable[Step]) -> list[Step]:
    """Returns the steps less those that keep something of the pairing. Transitions are filtered as they are taken."""
    return [
        partial(_take_without, pairing, step) if callable(step) else step for step in steps if not _keeps(pairing, step)
    ]


def _take_without(pairing: Pairing, transition: Step, state: State) -> list[Step]:
    assert callable(transition)
    steps = transition(state)
    # A protocol starts whole or not at all.
    return [] if any(isinstance(step, PutRun) for step in steps) else without(pairing, steps)


def _keeps(pairing: Pairing, step: Step) -> bool:
    if isinstance(step, PutPart):
        return (step.part.agent, step.part.partner) == pairing
    if isinstance(step, PutTimer):
        return pairing.covers(step.timer.message)
    return pairing.covers(step) if isinstance(step, Message) else _is_receipt_of(pairing, step)


def _is_receipt_of(pairing: Pairing, step: Step) -> bool:
    return isinstance(step, PutReceipt) and (step.key.agent, step.key.sender) == pairing


def _is_of(turn: MessageTurn, pairing: Pairing) -> bool:
    return turn.agent is not None and (turn.agent.name, turn.partner) == pairing
