"""What the tools do to conversations. Each method gives the text for a model, or raises `Mistake` with it."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.message import Message, assemble
from strobe.agents.model import Freshness, Program
from strobe.environment import Environment, version_of
from strobe.errors import Conflict, StrobeError
from strobe.integrations import guide, programs
from strobe.integrations.conversations import Key
from strobe.integrations.output import Output, encodable
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.outbox import Outbox
from strobe.serve.threads import Threads

MAX_LISTED = 500
WIDTH = 70
OBJECTIONS = ("failure", "refuse", "not-understood")


class Mistake(StrobeError):
    """An error that the caller of a tool can put right."""


class Conversations:
    def __init__(self, host: Host, agent: Agent, outbox: Outbox, max_size: int) -> None:
        self._host, self._agent, self._outbox, self._max_size = host, agent, outbox, max_size
        self._pool, self._has_store, self._definition = host.pool, host.has_store, host.definition(agent)
        # A conversation's calls take effect in the order that they came, though some wait for a thread.
        self._lock, self._threads = KeyedLock(), Threads()

    async def evaluate(self, key: Key, source: str) -> str:
        if self._accepted(key, "order", "request") == "order":
            return await self._change(key, "order", programs.EVALUATE, source)
        return f"; this agent keeps none of your changes\n{await self._read(key, 'request', programs.EVALUATE, source)}"

    async def consult(self, key: Key, source: str) -> str:
        return await self._change(key, self._accepted(key, "assertion", "order"), "%consult-for-model", source)

    async def query(self, key: Key, goal: str, limit: int) -> str:
        self._accepted(key, "query-ref", "request", "order")
        if goal.lstrip().startswith("?-"):
            goal = goal.replace("?-", "  ", 1)  # blanks keep an error's column
        return await self._read(key, "query-ref", "%query-for-model", goal, limit)

    async def send(self, key: Key, performative: str, content: str, in_reply_to: str | None) -> str:
        """Gives a handler's reply and then its further messages. A failure or a refusal is a Mistake."""
        ends: dict[str, Any] = {"sender": key[0], "receiver": self._agent.name, "conversation_id": key[1]}
        message = Message(performative, content=content, in_reply_to=in_reply_to, **ends)
        async with self._lock.holding([key]):
            reply, others, _ = await self._outbox.exchange(key, message, len)  # A handler displays nothing.
        is_plain = reply is not None and reply.reply_with is None and reply.performative not in OBJECTIONS
        first = "; no reply" if reply is None else (reply.content or "") if is_plain else _remark(reply)
        text = Output(self._max_size).before("\n".join([first, *map(_remark, others)]))
        if reply is not None and reply.performative in OBJECTIONS:
            raise Mistake(text)
        return text

    async def bindings(self, key: Key) -> str:
        self._accepted(key, "request", "order")
        await self._lock.acquire(key)
        try:
            lines = await self._threads.run(guide.bindings, version_of(await self._for_reading(key)))
        finally:
            self._lock.release(key)
        return encodable(guide.listing(lines, MAX_LISTED)) or "; only the standard names are bound"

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
        return encodable(f"undid {textwrap.shorten(turn.content, WIDTH, placeholder=' ...')}")

    def _close(self, key: Key) -> str:
        # Not `find`, so that one which is damaged can be closed.
        if not self._host.has(self._agent, key):
            raise self._unknown(key)
        self._agent.close(*key)
        return f"closed {key[1]!r}"

    def _accepted(self, key: Key, *performatives: str) -> str:
        """Returns the first of the performatives that the agent's `accepts` allows the caller, or refuses the call."""
        for performative in performatives:
            if self._definition.admits(key[0], performative):
                return performative
        raise Mistake(f"this agent accepts no {performatives[0]} from you, so you cannot use this tool")

    async def _change(self, key: Key, performative: str, procedure: str, text: str) -> str:
        await self._lock.acquire(key)
        try:
            if self._has_store:
                await self._require_latest(key)
            async with self._host.visit(self._agent, key) as environment:
                return await self._run(key, performative, Program(environment, procedure, (text,), keeps=True))
        finally:
            self._lock.release(key)

    async def _read(self, key: Key, performative: str, procedure: str, *arguments: Any) -> str:
        await self._lock.acquire(key)
        try:
            program = Program(await self._for_reading(key), procedure, arguments, keeps=False)
            return await self._run(key, performative, program)
        finally:
            self._lock.release(key)

    async def _run(self, key: Key, performative: str, program: Program) -> str:
        """Runs it as the turn of a message, so it has `current_turn()`, the shared state and `ask`."""
        source = program.arguments[0]
        message = assemble(performative, key[0], self._agent.name, source, {"conversation_id": key[1]})
        with Output(self._max_size, self._pool) as output:
            reply, others, caller = await self._outbox.exchange(key, message, output.write, program)
            remarks = "".join([f"{_remark(other)}\n" for other in others]) if others else ""
            if isinstance(caller.error, StrobeError):
                report = programs.report_of(caller.error, source, has_waited=caller.has_asked)
                raise Mistake(output.before(remarks + report))
            if reply is None:
                raise Mistake(output.before(f"{remarks}the program waits for a reply that has not come"))
            if reply.performative in OBJECTIONS:
                raise Mistake(output.before(remarks + (reply.content or "")))
            return output.before(remarks + (reply.content or programs.NO_VALUE[self._definition.language]))

    async def _on_a_thread(self, work: Callable[[], str], *keys: Key) -> str:
        """Does the work after the earlier calls of those conversations, and before their later ones."""
        self._accepted(keys[0], "order", "assertion")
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


def _remark(message: Message) -> str:
    question = "" if message.reply_with is None else f" (answer with in_reply_to {message.reply_with})"
    return f"; {message.performative}{question}: {message.content or ''}"
