"""Work on a whole conversation, such as a fork or an undo, which would hold up the event loop if that is large."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# Each holds copies of its conversation that the server's total does not count. With two, a large one stops no other.
MOST_AT_ONCE = 2


class Threads:
    def __init__(self) -> None:
        self._limiter = CapacityLimiter(MOST_AT_ONCE)

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Once it has begun, a cancelled caller still waits for its end, so the conversation's next call sees it."""
        return await to_thread.run_sync(function, *arguments, limiter=self._limiter)
