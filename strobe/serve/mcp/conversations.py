"""What the tools do to conversations. Each method gives the text for a model, or raises `Mistake` with it."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.model import Freshness
from strobe.environment import Environment, version_of
from strobe.errors import Conflict, StrobeError
from strobe.integrations import guide, programs
from strobe.integrations.conversations import Key
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.threads import Threads

MAX_LISTED = 500
WIDTH = 70


class Mistake(StrobeError):
    """An error that the caller of a tool can put right."""


class Conversations:
    def __init__(self, host: Host, agent: Agent, max_size: int) -> None:
        self._host, self._agent, self._max_size = host, agent, max_size
        self._pool, self._has_store = host.pool, host.has_store
        # A conversation's calls take effect in the order that they came, though some wait for a thread.
        self._lock, self._threads = KeyedLock(), Threads()

    async def change(self, key: Key, procedure: str, text: str) -> str:
        await self._lock.acquire(key)
        try:
            if self._has_store:
                await self._require_latest(key)
            async with self._host.visit(self._agent, key) as environment:
                return await self._run(environment, procedure, text, keep=True)
        finally:
            self._lock.release(key)

    async def query(self, key: Key, goal: str, limit: int) -> str:
        if goal.lstrip().startswith("?-"):
            goal = goal.replace("?-", "  ", 1)  # blanks keep an error's column
        await self._lock.acquire(key)
        try:
            return await self._run(await self._for_reading(key), "%query-for-model", goal, limit, keep=False)
        finally:
            self._lock.release(key)

    async def bindings(self, key: Key) -> str:
        await self._lock.acquire(key)
        try:
            lines = await self._threads.run(guide.bindings, version_of(await self._for_reading(key)))
        finally:
            self._lock.release(key)
        return programs.encodable(guide.listing(lines, MAX_LISTED)) or "; only the standard names are bound"

    async def fork(self, key: Key, new_key: Key) -> str:
        return await self._on_a_thread(partial(self._fork, key, new_key), key, new_key)

    async def undo(self, key: Key) -> str:
        return await self._on_a_thread(partial(self._undo, key), key)

    async def close(self, key: Key) -> str:
        return await self._on_a_thread(partial(self._close, key), key)

    async def names(self, caller: str) -> str:
        keys = await self._threads.run(self._agent.conversations)
        names = [name for partner, name in keys if partner == caller and name is not None]
        return guide.listing(names, MAX_LISTED) or "; you have no conversations"

    def _fork(self, key: Key, new_key: Key) -> str:
        host, agent = self._host, self._agent
        if (original := host.find(agent, key, Freshness.LATEST)) is None:
            raise self._unknown(key)
        # Unlike a fork, a version is charged for all that it holds, so copying sheds no limit.
        if host.has(agent, new_key) or host.add(agent, new_key, copy := version_of(original), original) is not copy:
            raise Mistake(f"there is already a conversation {new_key[1]!r}: choose another name, or close it first")
        return f"{new_key[1]!r} is now a copy of {key[1]!r}"

    def _undo(self, key: Key) -> str:
        try:
            turn = self._host.undo(self._agent, key)
        except KeyError:
            raise self._unknown(key) from None
        if turn is None:
            raise Mistake(
                f"there is nothing to undo in {key[1]!r}: only its latest calls are kept, fewer if memory is short, "
                "and none from before it was forked or upgraded"
            )
        return programs.encodable(f"undid {textwrap.shorten(turn.content, WIDTH, placeholder=' ...')}")

    def _close(self, key: Key) -> str:
        # Not `find`, so that one which is damaged can be closed.
        if not self._host.has(self._agent, key):
            raise self._unknown(key)
        self._agent.close(*key)
        return f"closed {key[1]!r}"

    async def _run(self, environment: Environment, procedure: str, *arguments: Any, keep: bool) -> str:
        answer, error = await programs.run_async(
            environment, *arguments, procedure=procedure, limit=self._max_size, keep=keep, pool=self._pool
        )
        if error is not None:
            raise Mistake(answer)
        return answer

    async def _on_a_thread(self, work: Callable[[], str], *keys: Key) -> str:
        """Does the work after the earlier calls of those conversations, and before their later ones."""
        async with self._lock.holding(keys):
            return await self._threads.run(work)

    async def _require_latest(self, key: Key) -> None:
        """If another process has written the conversation, reads it again and raises Conflict."""
        find = partial(self._host.find_async, self._agent, key)
        if await find() is not await find(Freshness.LATEST):
            raise Conflict("another process has changed this conversation")

    async def _for_reading(self, key: Key) -> Environment:
        """Returns the environment for a call that only reads. That opens no conversation, but counts as a use."""
        if await self._host.find_async(self._agent, key, Freshness.LATEST) is None:
            await self._host.durably(self._host.tell_if_dropped, self._agent, key)
            return self._host.fresh(self._agent, key)
        async with self._host.visit(self._agent, key) as environment:
            return environment

    def _unknown(self, key: Key) -> Mistake:
        """Returns the error for a name that has no conversation, or raises Dropped if it has lost one."""
        self._host.tell_if_dropped(self._agent, key)
        return Mistake(f"you have no conversation {key[1]!r}: eval opens one, and the tool conversations lists them")
