"""The tool `plan`: a search on a thread of its own, within the limits of a turn."""

import asyncio
from threading import Event

from strobe.environment import Limits
from strobe.errors import LimitError, StrobeError
from strobe.integrations import programs
from strobe.serve.mcp.conversations import Mistake


class Planner:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # One at a time, since each may take all the memory that the limit allows.
        self._turn = asyncio.Lock()

    async def plan(self, domain: str, problem: str) -> str:
        abandoned = Event()
        async with self._turn:
            try:
                return programs.encodable(await asyncio.to_thread(self._search, domain, problem, abandoned))
            except StrobeError as error:
                raise Mistake(programs.encodable(error.report(with_cause=False))) from None
            finally:
                abandoned.set()

    def _search(self, domain: str, problem: str, abandoned: Event) -> str:
        from strobe.planning.budget import Budget, within_python_limits
        from strobe.planning.errors import NoPlan
        from strobe.planning.pddl.loading import parse
        from strobe.planning.solving import solve_checked

        def stop_if_abandoned(_progress: str) -> None:
            if abandoned.is_set():
                raise LimitError("the call was cancelled")

        limits = self._limits
        budget = Budget(seconds=limits.seconds, memory=limits.memory, fuel=limits.fuel, progress=stop_if_abandoned)
        try:
            with within_python_limits():
                return solve_checked(parse(domain, problem), budget).to_text() or "; the goal already holds"
        except NoPlan as proof:
            return f"; {proof}"
