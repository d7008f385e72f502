"""Finds conversations for an event loop, which must not itself read a large one from the store."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from strobe.agents.definition import Key
from strobe.agents.journal import Lengthy
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.offload import LengthyOffload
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
        if not self._lines:
            try:
                return conversations.find(self._kernel, agent, key, freshness, False)
            except Lengthy:
                pass
        import asyncio

        async with self._lines.setdefault((asyncio.get_running_loop(), agent.name, key), asyncio.Lock()):
            try:
                return conversations.find(self._kernel, agent, key, freshness, False)
            except Lengthy:
                pass
            return await LengthyOffload(partial(conversations.find, self._kernel, agent, key, freshness))
