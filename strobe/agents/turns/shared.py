"""State common to all of an agent's conversations.

A turn holds it from its first use to its end, and its writes commit with the turn. So turns that interleave
still act on it one after another, and none is ever run twice. Values are kept as text in the agent's language,
so each read is a copy.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from strobe._core import Claim, MessageTurn, begin_message_turn, running_turn
from strobe.agents.changes import Outcome, SetShared
from strobe.agents.kernel import Kernel
from strobe.agents.message import read_content, write_data
from strobe.agents.model import Freshness
from strobe.agents.replies import NotPermitted
from strobe.agents.state.society import AgentState
from strobe.agents.turns.turn import add_step
from strobe.errors import ConversionError, EvalError, ReadError, StrobeError


class SharedState(Mapping[str, Any]):
    """`agent.shared`. In a turn of that agent it is part of the turn; elsewhere it is the last commit."""

    __slots__ = ("_agent", "_kernel")

    def __init__(self, kernel: Kernel, agent: AgentState) -> None:
        self._kernel, self._agent = kernel, agent

    def __getitem__(self, name: str) -> Any:
        if (turn := self._own_turn()) is not None:
            return self._read(_text(turn, name))
        with suppress(StrobeError):  # it then stays as it last was in the store
            self._kernel.settle()
        return self._read(self._agent.shared[name])

    def __setitem__(self, name: str, value: object) -> None:
        kernel, agent = self._kernel, self._agent
        text = write_data(value, "the shared state", agent.definition.language)
        if name not in agent.shared:
            raise KeyError(f"the agent's shared= declares no {name!r}")
        if (turn := self._own_turn()) is not None:
            return _write(turn, name, text)
        turn = begin_message_turn(kernel, kernel.epoch, agent, None, False)
        try:
            turn.hold(agent.shared_lock, False)
            return kernel.change(SetShared(agent.name, {name: text}))
        finally:
            turn.close()

    def __contains__(self, name: object) -> bool:
        return name in self._agent.shared

    def __iter__(self) -> Iterator[str]:
        return iter(self._agent.shared)

    def __len__(self) -> int:
        return len(self._agent.shared)

    def __repr__(self) -> str:
        return repr({name: self._read(text) for name, text in self._agent.shared.items()})

    async def acquire(self) -> None:
        """In an async host function: waits until this turn holds the state, which it then does to its end."""
        if (turn := self._own_turn()) is None:
            raise StrobeError("acquire() was called outside a turn of this agent")
        if (claim := turn.hold(self._agent.shared_lock, True)) is not None:
            await claim

    def _read(self, text: str) -> Any:
        return read_content(text, self._agent.definition.language)

    def _own_turn(self) -> MessageTurn | None:
        turn = running_turn()
        return turn if turn is not None and turn.agent is self._agent else None


def hold(name: str, writing: bool) -> Claim | None:
    """What `shared-ref` and `shared-set!` call first. A claim makes the core pause the turn."""
    turn = _turn()
    access = turn.agent.definition.shared_access.of(turn.partner)
    if access is None or (writing and access != "write"):
        raise NotPermitted(f"this conversation may not {'write' if writing else 'read'} the shared state")
    if name not in turn.agent.shared:
        raise EvalError(f"the agent shares nothing named {name}")
    return turn.hold(turn.agent.shared_lock, True)


def hold_for_handler() -> Claim | None:
    """Python code cannot pause where it first uses `agent.shared`, so a handler's turn takes that beforehand."""
    turn = _turn()
    return turn.hold(turn.agent.shared_lock, True)


def read(name: str) -> str:
    return _text(_turn(), name)


def write(name: str, text: str) -> None:
    turn = _turn()
    try:
        read_content(text, turn.agent.definition.language)
    except (ReadError, ConversionError):
        raise EvalError("the shared state holds only plain data") from None
    _write(turn, name, text)


def _turn() -> MessageTurn:
    if (turn := running_turn()) is None:
        raise EvalError("guest code can use the shared state only in the turn of a message")
    return turn


def _text(turn: MessageTurn, name: str) -> str:
    kernel, agent = turn.kernel, turn.agent
    turn.hold(agent.shared_lock, False)
    if turn.writes is not None and name in turn.writes:
        return turn.writes[name]
    with kernel.lock:
        if name in agent.shared and not kernel.is_closed:
            kernel.require_current(turn.epoch)
            freshness = Freshness.UNCHANGED if turn.route.keeps else Freshness.LATEST
            if steps := kernel.journal.refresh_shared(agent, name, freshness):
                kernel.commit(Outcome(steps, epoch=turn.epoch))
        return agent.shared[name]


def _write(turn: MessageTurn, name: str, text: str) -> None:
    turn.hold(turn.agent.shared_lock, False)
    if turn.writes is None:
        turn.writes = {}
        add_step(turn, SetShared(turn.agent.name, turn.writes))
    turn.writes[name] = text
