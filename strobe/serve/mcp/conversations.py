"""What the tools do to conversations. Each method gives the text for a model, or raises `Mistake` with it."""

import textwrap
from collections import deque
from weakref import WeakKeyDictionary

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.model import Freshness
from strobe.environment import Environment, version_of
from strobe.errors import Conflict, StrobeError
from strobe.integrations import conversations, guide, programs
from strobe.integrations.conversations import Key
from strobe.serve.keyed_lock import KeyedLock

# Each earlier state may hold as much as the limit on memory.
UNDO_DEPTH = 10
MAX_LISTED = 500
WIDTH = 70


class Mistake(StrobeError):
    """An error that the caller of a tool can put right."""


class Conversations:
    def __init__(self, host: Host, agent: Agent, max_size: int) -> None:
        self._host, self._agent, self._max_size = host, agent, max_size
        # Undoing and closing replace the environment, which would lose a turn that was under way in it.
        self._lock = KeyedLock()
        # The start of each call's text, and the state before it. They go when their conversation leaves memory.
        self._pasts: WeakKeyDictionary[Environment, deque[tuple[str, Environment]]] = WeakKeyDictionary()

    async def change(self, key: Key, procedure: str, text: str) -> str:
        await self._lock.acquire(key)
        try:
            if self._refresh(key):
                raise Conflict("another process has changed this conversation")
            with self._host.visit(self._agent, key) as environment:
                before = version_of(environment)
                answer, error = await programs.run_async(environment, text, procedure=procedure, limit=self._max_size)
        finally:
            self._lock.release(key)
        if error is not None:
            raise Mistake(answer)
        if (past := self._pasts.get(environment)) is None:
            past = self._pasts[environment] = deque(maxlen=UNDO_DEPTH)
        past.append((text[: 4 * WIDTH], before))
        return answer

    async def query(self, key: Key, goal: str, limit: int) -> str:
        await self._await_earlier_calls(key)
        if goal.lstrip().startswith("?-"):
            goal = goal.replace("?-", "  ", 1)  # blanks keep an error's column
        answer, error = await programs.run_async(
            self._copy(key), goal, limit, procedure="%query-for-model", limit=self._max_size
        )
        if error is not None:
            raise Mistake(answer)
        return answer

    async def bindings(self, key: Key) -> str:
        await self._await_earlier_calls(key)
        lines = guide.bindings(self._copy(key))
        return programs.encodable(guide.listing(lines, MAX_LISTED)) or "; only the standard names are bound"

    async def fork(self, key: Key, new_key: Key) -> str:
        await self._await_earlier_calls(key)
        self._existing(key)
        if not conversations.fork(self._host, self._agent, key, new_key):
            raise Mistake(f"there is already a conversation {new_key[1]!r}: choose another name, or close it first")
        return f"{new_key[1]!r} is now a copy of {key[1]!r}"

    async def undo(self, key: Key) -> str:
        await self._await_earlier_calls(key)
        if not (past := self._pasts.get(environment := self._existing(key))):
            raise Mistake(
                f"there is nothing to undo in {key[1]!r}: only its last {UNDO_DEPTH} calls can be, "
                "and none from before it was forked, the server was restarted or it was put away as unused"
            )
        text, before = past[-1]
        self._host.replace(self._agent, key, before, environment)
        past.pop()
        self._pasts[before] = past
        return programs.encodable(f"undid {textwrap.shorten(text, WIDTH, placeholder=' ...')}")

    async def close(self, key: Key) -> str:
        await self._await_earlier_calls(key)
        # Not `_existing`, so that one which is damaged can be closed.
        if not self._host.has(self._agent, key):
            raise _unknown(key)
        self._agent.close(*key)
        return f"closed {key[1]!r}"

    async def names(self, caller: str) -> str:
        names = [name for partner, name in self._agent.conversations() if partner == caller and name is not None]
        return guide.listing(names, MAX_LISTED) or "; you have no conversations"

    async def _await_earlier_calls(self, key: Key) -> None:
        """Waits for the conversation's earlier calls. No later call starts until the caller next awaits."""
        await self._lock.acquire(key)
        self._lock.release(key)

    def _refresh(self, key: Key) -> bool:
        """Reads the conversation again if another process has written it, and tells whether one has."""
        return self._host.find(self._agent, key) is not self._host.find(self._agent, key, Freshness.LATEST)

    def _existing(self, key: Key) -> Environment:
        if (environment := self._host.find(self._agent, key, Freshness.LATEST)) is None:
            raise _unknown(key)
        return environment

    def _copy(self, key: Key) -> Environment:
        """Returns a copy for a call that only reads. That opens no conversation, but keeps one from expiring."""
        self._refresh(key)
        if not self._host.has(self._agent, key):
            return self._host.fresh(self._agent, key)
        with self._host.visit(self._agent, key) as environment:
            return version_of(environment)


def _unknown(key: Key) -> Mistake:
    return Mistake(f"you have no conversation {key[1]!r}: eval opens one, and the tool conversations lists them")
