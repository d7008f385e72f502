"""A timer that is due: the host's posts its message, and a guest's takes a turn in its conversation.

The same commit moves the timer on, so a tick neither comes twice nor is lost.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from strobe._core import MessageTurn, Route
from strobe.agents.changes import DropTimer, Outcome, PutTimer
from strobe.agents.message import Message, assemble
from strobe.agents.model import Timer
from strobe.agents.replies import logger
from strobe.agents.state.society import State, Step
from strobe.agents.turns.callers import later_turn
from strobe.agents.turns.jobs import Work, then
from strobe.agents.turns.turn import replies, serve
from strobe.errors import Overloaded

FIRE = Route("%timer-fire", "inform", True)
# What a tick's message keeps once the protocol in which the timer was set is over.
OUTSIDE_A_PROTOCOL = ("conversation_id", "priority")


def tick(turn: MessageTurn, timer: Timer) -> Work:
    if timer.owner is None:
        return Outcome([partial(_post, timer)], epoch=turn.epoch, cause=turn.number)
    serve(turn, _occasion(timer, turn.kernel.state))
    work = later_turn(turn, FIRE, (timer.name, timer.every is None), _speech)
    return then(work, partial(_conclude, turn, timer))


def _post(timer: Timer, state: State) -> list[Step]:
    if not state.timers.is_current(timer):
        return []
    last = state.mailbox.envelopes.get(timer.last_posted)
    if last is not None and (last.lane is not None or not last.is_taken):
        return _move_on(timer, state)  # or ticks would pile up before an agent that is slower than they are
    return [timer.message, partial(_note_posting, timer)]


def _note_posting(timer: Timer, state: State) -> list[Step]:
    return _move_on(timer, state, last_posted=next(reversed(state.mailbox.envelopes), 0))


def _move_on(timer: Timer, state: State, **fields: Any) -> list[Step]:
    if not state.timers.is_current(timer):
        return []
    if timer.every is None:
        return [DropTimer(timer.key)]
    return [PutTimer(replace(timer, due=timer.tick_after(max(state.clock.now(), timer.due)), **fields))]


def _occasion(timer: Timer, state: State) -> Message:
    """The message that the tick's turn serves, and that what it sends to the partner answers."""
    origin, owner = timer.message, timer.owner
    assert owner is not None
    if origin.protocol is None or state.ledger.part(*owner, origin.conversation_id) is not None:
        return origin
    parameters = {name: value for name, value in (origin.parameters or {}).items() if name in OUTSIDE_A_PROTOCOL}
    return assemble(origin.performative, origin.sender, origin.receiver, origin.content, parameters or None)


def _speech(turn: MessageTurn, result: object) -> list[Message]:
    """No message has left the queue for this turn, so even what goes to the partner needs a place."""
    sent = replies(turn, result)
    turn.kernel.state.mailbox.require_room(sent, turn.partner)
    return sent


def _conclude(turn: MessageTurn, timer: Timer, outcome: Outcome) -> Outcome:
    state = turn.kernel.state
    if turn.failure is not None and not state.timers.is_current(timer):
        outcome.sent = []  # its conversation has ended, or it was cancelled meanwhile
    elif turn.failure is not None:
        try:
            state.mailbox.require_room(outcome.sent, turn.partner)
        except Overloaded:
            logger.info("%r has no room to tell %r that a timer failed", turn.agent.name, turn.partner)
            outcome.sent = []
    outcome.changes.append(partial(_move_on, timer))
    return outcome
