"""Agents written in Python. A handler runs as a host function, so its turn is a transaction like any other."""

from collections.abc import AsyncIterable, Awaitable, Callable, Generator, Iterable
from typing import Any, TypeAlias

from strobe._core import MessageTurn, Route, running_turn
from strobe.agents.message import Message
from strobe.agents.turns.jobs import Work, discard
from strobe.agents.turns.outgoing import cleared
from strobe.agents.turns.turn import carry_on

Sent: TypeAlias = Message | Iterable[Message] | None
Handler: TypeAlias = Callable[[Message], Sent | Awaitable[Sent] | AsyncIterable[Message]]

ROUTE = Route("%agent-handler", None, True)
ROUTE_WITH_SHARED_STATE = Route("%receive-in-python", None, True)


def handle(turn: MessageTurn) -> Work:
    step = turn.run(ROUTE_WITH_SHARED_STATE if turn.agent.shared else ROUTE, ())
    return carry_on(turn, step, (), _conclude)


def call_handler() -> Awaitable[None] | None:
    """Leaves the messages in the turn, so that the core need not convert or hold them."""
    turn = running_turn()
    assert turn is not None
    if turn.span is not None:
        traced: Awaitable[None] | None = turn.span.enclosing(_call)(turn)
        return traced
    return _call(turn)


def _call(turn: MessageTurn) -> Awaitable[None] | None:
    assert turn.agent.definition.handler is not None
    result = turn.agent.definition.handler(turn.message)
    if type(result) is Message:
        turn.sent = [result]
        return None
    if result is None:
        return None
    if isinstance(result, AsyncIterable):
        result = _gather(result)
    if hasattr(result, "__await__"):
        return _Later(turn, result)
    turn.sent = _checked_messages(result)
    return None


def _conclude(turn: MessageTurn, result: object) -> list[Message]:
    return cleared(turn, turn.sent) if turn.sent else []


class _Later:
    """Not a coroutine, which would leave the one inside unclosed if it were closed before it had started."""

    __slots__ = ("_pending", "_turn")

    def __init__(self, turn: MessageTurn, pending: Awaitable[Any]) -> None:
        self._turn, self._pending = turn, pending

    def __await__(self) -> Generator[Any, None, None]:
        self._turn.sent = _checked_messages((yield from self._pending.__await__()))

    def close(self) -> None:
        discard(self._pending)


async def _gather(messages: AsyncIterable[Message]) -> list[Message]:
    return [message async for message in messages]


def _checked_messages(result: object) -> list[Message]:
    if result is None:
        return []
    if isinstance(result, Message):
        return [result]
    messages: list[Any] = list(result) if isinstance(result, Iterable) else [result]
    if isinstance(result, str) or not all(isinstance(each, Message) for each in messages):
        raise TypeError(f"a handler must return a Message, a list of them or None, not {result!r}")
    return messages
