"""The timers that guest code sets, cancels and lists: the host's side of strobe/library/timers.scm."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from strobe._core import MessageTurn
from strobe.agents.arguments import checked_duration
from strobe.agents.changes import DropTimer, PutTimer
from strobe.agents.message import assemble, revised
from strobe.agents.model import TICK, Pairing, Timer
from strobe.agents.state.society import State, Step
from strobe.agents.state.timers import timer_size
from strobe.agents.turns.promises import promise, promises_of

MAX_TIMERS = 100
# A delay is rounded up to this, so that a timer which sets itself again lets the clock move.
SHORTEST_DELAY = timedelta(milliseconds=10)


def _start(repeats: bool, turn: MessageTurn, seconds: float, first: float | bool) -> str:
    state, origin = turn.kernel.state, turn.message
    delay = max(checked_duration("the time", seconds), SHORTEST_DELAY)
    period = delay if repeats else None
    if first is not False:
        delay = max(checked_duration("the time to the first tick", first), SHORTEST_DELAY)
    if len(_pending(turn)) >= MAX_TIMERS:
        raise ValueError(f"this partner already has {MAX_TIMERS} timers")
    name = state.new_id()
    # With the id of the message that set the timer, a tick would rewrite that message's receipt.
    occasion = revised(assemble(TICK, turn.partner, turn.agent.name, name, origin.parameters), id=None, reply_by=None)
    timer = Timer(name, Pairing(turn.agent.name, turn.partner), occasion, state.clock.now() + delay, period)
    promise(turn, "start-timer", [_Start(turn, timer)], size=timer_size(timer))
    return name


class _Start:
    """The transition that sets a timer, unless its conversation has been closed since the turn began."""

    def __init__(self, turn: MessageTurn, timer: Timer) -> None:
        self._turn, self.timer = turn, timer

    def __call__(self, state: State) -> list[Step]:
        return [] if self._turn.outlived_conversation else [PutTimer(self.timer)]


def _cancel(turn: MessageTurn, name: str) -> bool:
    if (timer := _own(turn).get(name)) is not None:
        promise(turn, "cancel-timer", [DropTimer(timer.key)])
    return timer is not None


def _list(turn: MessageTurn) -> list[list[object]]:
    """The name, the seconds until the next tick, and the period or False, of each."""
    now = turn.kernel.state.clock.now()
    return [
        [each.name, max((each.due - now).total_seconds(), 0.0), each.every is not None and each.every.total_seconds()]
        for each in sorted(_own(turn).values(), key=lambda timer: timer.due)
    ]


def _own(turn: MessageTurn) -> dict[str, Timer]:
    key_for = partial(turn.agent.definition.key, turn.partner)
    return {name: timer for name, timer in _pending(turn).items() if key_for(timer.message) == turn.key}


def _pending(turn: MessageTurn) -> dict[str, Timer]:
    """The timers of all the partner's conversations with the agent, as they will be if the turn commits."""
    with turn.kernel.lock:
        timers = dict(turn.kernel.state.timers.of_guests.get(Pairing(turn.agent.name, turn.partner), {}))
    if isinstance(firing := getattr(turn.source, "subject", None), Timer) and firing.every is None:
        timers.pop(firing.name, None)
    for step in (step for each in promises_of(turn) for step in each.steps):
        if isinstance(step, _Start):
            timers[step.timer.name] = step.timer
        elif isinstance(step, DropTimer):
            timers.pop(step.key[1], None)
    return timers


def time_of_turn(turn: MessageTurn) -> float:
    """The time at the start of the turn. It is worked out when first read, so other turns pay nothing."""
    if turn.moment is None:
        clock = turn.kernel.state.clock
        elapsed = turn.usage()[1] if clock.virtual is None else 0.0
        turn.moment = round(clock.timestamp() - elapsed, 6)
    return turn.moment


OPERATIONS: dict[str, Callable[..., object]] = {
    "time-of-turn": time_of_turn,
    "start-timer": partial(_start, False),
    "start-repeating-timer": partial(_start, True),
    "cancel-timer": _cancel,
    "pending-timers": _list,
}
