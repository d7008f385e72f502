"""What the tools do to conversations. Each method gives the text for a model, or raises `Mistake` with it."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.model import Freshness
from strobe.environment import Environment, is_same_version, memory_of, version_of
from strobe.errors import Conflict, OutOfTotalMemory, StrobeError
from strobe.integrations import conversations, guide, programs
from strobe.integrations.conversations import Key
from strobe.serve import memory
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.mcp import undo

MAX_LISTED = 500
WIDTH = 70


class Mistake(StrobeError):
    """An error that the caller of a tool can put right."""


class Conversations:
    def __init__(self, host: Host, agent: Agent, undo_states: undo.UndoStates, max_size: int) -> None:
        self._host, self._agent, self._undo, self._max_size = host, agent, undo_states, max_size
        self._pool, self._headroom = host.pool, memory.headroom(host, agent)
        # Undoing and closing replace the environment, which would lose a turn that was under way in it.
        self._lock = KeyedLock()

    async def change(self, key: Key, procedure: str, text: str) -> str:
        await self._enter(key)
        try:
            if self._refresh(key):
                raise Conflict("another process has changed this conversation")
            async with self._host.visit(self._agent, key) as environment:
                before = version_of(environment)
                try:
                    return await self._run(environment, procedure, text, keep=True)
                finally:
                    # A call that is cancelled while the store commits has made its change too.
                    if not is_same_version(before, environment):
                        self._undo.add(environment, text[: 4 * WIDTH], before)
                        self._undo.give_way(self._headroom)
        finally:
            self._lock.release(key)

    async def query(self, key: Key, goal: str, limit: int) -> str:
        if goal.lstrip().startswith("?-"):
            goal = goal.replace("?-", "  ", 1)  # blanks keep an error's column
        await self._enter(key)
        try:
            environment = await self._host.durably(self._for_reading, key)
            return await self._run(environment, "%query-for-model", goal, limit, keep=False)
        finally:
            self._lock.release(key)

    async def bindings(self, key: Key) -> str:
        return await self._after_earlier_calls(self._bindings, key)

    async def fork(self, key: Key, new_key: Key) -> str:
        return await self._after_earlier_calls(partial(self._fork, new_key=new_key), key)

    async def undo(self, key: Key) -> str:
        return await self._after_earlier_calls(self._undo_last, key)

    async def close(self, key: Key) -> str:
        return await self._after_earlier_calls(self._close, key)

    async def names(self, caller: str) -> str:
        self._undo.give_way(self._headroom)
        names = [name for partner, name in self._agent.conversations() if partner == caller and name is not None]
        return guide.listing(names, MAX_LISTED) or "; you have no conversations"

    def _bindings(self, key: Key) -> str:
        lines = guide.bindings(version_of(self._for_reading(key)))
        return programs.encodable(guide.listing(lines, MAX_LISTED)) or "; only the standard names are bound"

    def _fork(self, key: Key, new_key: Key) -> str:
        self._undo.give_way(memory_of(self._existing(key)) + self._headroom)
        if not conversations.fork(self._host, self._agent, key, new_key):
            raise Mistake(f"there is already a conversation {new_key[1]!r}: choose another name, or close it first")
        return f"{new_key[1]!r} is now a copy of {key[1]!r}"

    def _undo_last(self, key: Key) -> str:
        if (step := self._undo.last(environment := self._existing(key))) is None:
            raise Mistake(
                f"there is nothing to undo in {key[1]!r}: only its last {undo.DEPTH} changes can be, or fewer if "
                "memory is short, and none from before it was forked, the server was restarted or it was put away"
            )
        self._host.replace(self._agent, key, step.before, environment)
        self._undo.pop(environment)
        return programs.encodable(f"undid {textwrap.shorten(step.text, WIDTH, placeholder=' ...')}")

    def _close(self, key: Key) -> str:
        # Not `_existing`, so that one which is damaged can be closed.
        if not self._host.has(self._agent, key):
            raise self._unknown(key)
        self._agent.close(*key)
        return f"closed {key[1]!r}"

    async def _run(self, environment: Environment, procedure: str, *arguments: Any, keep: bool) -> str:
        """A turn that finds the server full runs again, each time after twice as much undo has given way."""
        wanted = self._headroom
        while True:
            answer, error = await programs.run_async(
                environment, *arguments, procedure=procedure, limit=self._max_size, keep=keep, pool=self._pool
            )
            if error is None:
                return answer
            if not (isinstance(error, OutOfTotalMemory) and self._undo and wanted < self._pool.capacity):
                raise Mistake(answer)
            self._undo.give_way(wanted := 2 * wanted)

    async def _enter(self, key: Key) -> None:
        """Takes the conversation's lock. Undo gives way first, since a look-up in a full server evicts the idle."""
        await self._lock.acquire(key)
        self._undo.give_way(self._headroom)

    async def _after_earlier_calls(self, function: Callable[[Key], str], key: Key) -> str:
        await self._enter(key)
        try:
            return await self._host.durably(function, key)
        finally:
            self._lock.release(key)

    def _refresh(self, key: Key) -> bool:
        """Reads the conversation again if another process has written it, and tells whether one has."""
        host, agent = self._host, self._agent
        return host.has_store and host.find(agent, key) is not host.find(agent, key, Freshness.LATEST)

    def _existing(self, key: Key) -> Environment:
        if (environment := self._host.find(self._agent, key, Freshness.LATEST)) is None:
            raise self._unknown(key)
        return environment

    def _for_reading(self, key: Key) -> Environment:
        """Returns the environment for a call that only reads. That opens no conversation, but counts as a use."""
        self._refresh(key)
        if not self._host.has(self._agent, key):
            self._host.tell_if_dropped(self._agent, key)
            return self._host.fresh(self._agent, key)
        with self._host.visit(self._agent, key) as environment:
            return environment

    def _unknown(self, key: Key) -> Mistake:
        """Returns the error for a name that has no conversation, or raises Dropped if it has lost one."""
        self._host.tell_if_dropped(self._agent, key)
        return Mistake(f"you have no conversation {key[1]!r}: eval opens one, and the tool conversations lists them")
