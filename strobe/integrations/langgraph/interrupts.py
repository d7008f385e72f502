"""A host function's `interrupt()` is for the graph, which runs the program again once it has the answer."""

import inspect
from collections.abc import Awaitable
from functools import wraps
from typing import Any

from langgraph.errors import GraphBubbleUp

from strobe._core import NativeFunction
from strobe.environment import Procedure
from strobe.errors import LimitError
from strobe.integrations.programs import Outcome


class Interrupted(LimitError):
    """Carries an interrupt past a program's handlers, which would go on as if the person had been asked."""


def interruptible(grant: Any) -> Any:
    if not callable(grant) or isinstance(grant, NativeFunction | Procedure):
        return grant

    def call(*arguments: Any) -> Any:
        try:
            result = grant(*arguments)
        except GraphBubbleUp as interrupt:
            raise Interrupted("the graph was interrupted") from interrupt
        return _awaited(result) if inspect.iscoroutine(result) else result

    async def call_async(*arguments: Any) -> Any:
        return await _awaited(grant(*arguments))

    return wraps(grant, updated=())(call_async if inspect.iscoroutinefunction(grant) else call)


async def _awaited(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except GraphBubbleUp as interrupt:
        raise Interrupted("the graph was interrupted") from interrupt


def pass_on_interrupt(outcome: Outcome) -> None:
    if outcome.error is not None and isinstance(outcome.error.__cause__, GraphBubbleUp):
        raise outcome.error.__cause__
