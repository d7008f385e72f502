"""Finds conversations for an event loop, which must not itself read a large one, nor wait for a remote store."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from strobe.agents.definition import Key
from strobe.agents.journal import Lengthy, ReadAhead, Result
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.offload import LengthyOffload, Offload
from strobe.agents.state.society import AgentState
from strobe.agents.turns import conversations
from strobe.environment import Environment

if TYPE_CHECKING:
    import asyncio


class Reading:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        # For each loop, the tasks that wait for a conversation. They go on in the order that they came.
        self._lines: WeakValueDictionary[tuple[object, str, Key], asyncio.Lock] = WeakValueDictionary()

    async def find(self, agent: AgentState, key: Key, freshness: Freshness) -> Environment | None:
        return await self.use(agent, key, freshness, lambda found: found)

    async def use(
        self, agent: AgentState, key: Key, freshness: Freshness, use: Callable[[Environment | None], Result]
    ) -> Result:
        """Calls `use` with what `find` gives. If that is None, it can open the conversation without a further read."""
        archive, find = self._kernel.journal.archive, partial(conversations.find, self._kernel, agent, key, freshness)
        if not self._lines and archive.read_ahead(agent, key, freshness) is None:
            try:
                return use(find(False))
            except Lengthy:
                pass
        import asyncio

        async with self._lines.setdefault((asyncio.get_running_loop(), agent.name, key), asyncio.Lock()):
            if (ahead := archive.read_ahead(agent, key, freshness)) is not None:
                await Offload(ahead.fetch)
            run = (ahead or ReadAhead()).run
            try:
                return run(lambda: use(find(False)))
            except Lengthy:
                pass
            return use(await LengthyOffload(partial(run, find)))
