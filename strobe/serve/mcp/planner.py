"""The tool `plan`: a search on a thread of its own, within the limits of a turn and the server's total."""

import asyncio
from threading import Event

from strobe.environment import Limits, MemoryPool
from strobe.errors import LimitError, OutOfTotalMemory, StrobeError
from strobe.integrations.output import encodable
from strobe.serve.mcp.conversations import Mistake

LEAST_MEMORY = 1 << 20


class Planner:
    def __init__(self, limits: Limits, pool: MemoryPool) -> None:
        self._limits, self._pool = limits, pool
        # One at a time, since each may take all the memory that the limit allows.
        self._turn = asyncio.Lock()

    async def plan(self, domain: str, problem: str) -> str:
        abandoned = Event()
        async with self._turn:
            self._pool.charge(memory := self._room())
            try:
                return encodable(await asyncio.to_thread(self._search, domain, problem, memory, abandoned))
            except StrobeError as error:
                raise Mistake(encodable(error.report(with_cause=False))) from None
            finally:
                abandoned.set()
                self._pool.charge(-memory)

    def _room(self) -> int:
        """Returns the bytes to set aside for a search: its limit, or less if that leaves others under as much."""
        memory = self._limits.memory or self._pool.capacity
        while not self._pool.has_room(2 * memory):
            if (memory := memory // 2) < LEAST_MEMORY:
                raise OutOfTotalMemory("the server has no memory left for a search")
        return memory

    def _search(self, domain: str, problem: str, memory: int, abandoned: Event) -> str:
        from strobe.planning.budget import Budget, within_python_limits
        from strobe.planning.errors import NoPlan
        from strobe.planning.pddl.loading import parse
        from strobe.planning.solving import solve_checked

        def stop_if_abandoned(_progress: str) -> None:
            if abandoned.is_set():
                raise LimitError("the call was cancelled")

        limits = self._limits
        budget = Budget(seconds=limits.seconds, memory=memory, fuel=limits.fuel, progress=stop_if_abandoned)
        try:
            with within_python_limits():
                return solve_checked(parse(domain, problem), budget).to_text() or "; the goal already holds"
        except NoPlan as proof:
            return f"; {proof}"
