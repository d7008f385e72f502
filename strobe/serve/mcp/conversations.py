"""What the tools do to conversations. Each method gives the text for a model, or raises `Mistake` with it."""

import asyncio
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from strobe.agents.agent import Agent
from strobe.agents.host import Host, is_proposal
from strobe.agents.message import Message, assemble
from strobe.agents.model import Freshness, Program, Waiting
from strobe.environment import Environment, version_of
from strobe.errors import Conflict, StrobeError
from strobe.integrations import guide, programs
from strobe.integrations.conversations import Key
from strobe.integrations.output import Output, encodable
from strobe.serve.approvals import Decisions, Resumptions, account_of, answer_to, listing_of
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.outbox import Exchange, Outbox
from strobe.serve.threads import Threads

MAX_LISTED = 500
WIDTH = 70
OBJECTIONS = ("failure", "refuse", "not-understood")
ANSWERED = "that program no longer waits for this approval, so nothing was done: the tool approvals lists those that do"


class Mistake(StrobeError):
    """An error that the caller of a tool can put right."""


class Conversations:
    def __init__(self, host: Host, agent: Agent, outbox: Outbox, resumptions: Resumptions, max_size: int) -> None:
        self._host, self._agent, self._outbox, self._max_size = host, agent, outbox, max_size
        self._pool, self._has_store, self._definition = host.pool, host.has_store, host.definition(agent)
        # A conversation's calls take effect in the order that they came, though some wait for a thread.
        self._lock, self._threads = KeyedLock(), Threads()
        self._resumptions, self._language = resumptions, guide.LANGUAGES[self._definition.language]
        self._comment, self._no_value = self._language.comment, programs.NO_VALUE[self._definition.language]

    async def evaluate(self, key: Key, source: str) -> str | Waiting:
        if self._accepted(key, "order", "request") == "order":
            return await self._change(key, "order", programs.EVALUATE, source)
        value = await self._read(key, "request", programs.EVALUATE, source)
        return f"{self._comment} this agent keeps none of your changes\n{value}"

    async def decide(self, key: Key, waiting: Waiting, decisions: Decisions, id: str | None = None) -> str | Waiting:
        """Lets the program go on. Once it has, cancelling does not stop it. With an `id`, `recall` gives the result."""
        go_on = partial(self._go_on, key, waiting, answer_to(waiting.proposal, decisions, id))
        return await self._resumptions.finish(self._lock, key, go_on, partial(self._keep_for_later, key))

    def recall(self, key: Key, id: str) -> str | Waiting:
        """Returns what came of the decisions with that id, without what was displayed."""
        replies = self._host.replies_to(assemble("inform", key[0], self._agent.name, None, {"id": id}))
        if not replies or (reply := replies[0]).conversation_id != key[1]:
            raise Mistake(ANSWERED)
        if is_proposal(reply):
            return self._proposing(key, reply)
        text = Output(self._max_size).before(reply.content or self._no_value)
        if reply.performative in OBJECTIONS:
            raise Mistake(f"{text}\nThe calls that it made before it failed are not undone.")
        return text

    async def waiting(self, caller: str, conversation: str | None = None) -> list[Waiting]:
        return await self._host.durably(self._host.waiting, self._agent, caller, conversation)

    async def approvals(self, caller: str) -> str:
        return self.listing(await self.waiting(caller)) or f"{self._comment} no call is waiting for approval"

    def listing(self, waiting: Sequence[Waiting]) -> str:
        waiting = [each for each in waiting if each.cut_short or not each.is_decided]
        parts = [f"In {each.proposal.conversation_id!r}:\n{account_of(each)}" for each in waiting[:MAX_LISTED]]
        return Output(self._max_size).before(guide.listing([*parts, *[""] * (len(waiting) - len(parts))], MAX_LISTED))

    def notice(self, waiting: Waiting, advice: str) -> str:
        calls = Output(self._max_size).before(listing_of(waiting.proposal))
        return f"The program is waiting for approval of:\n{calls}\n{advice}"

    async def consult(self, key: Key, source: str) -> str:
        performative = self._accepted(key, "assertion", "order")
        return self._as_text(await self._change(key, performative, "%consult-for-model", source))

    async def query(self, key: Key, goal: str, limit: int) -> str:
        self._accepted(key, "query-ref", "request", "order")
        if goal.lstrip().startswith("?-"):
            goal = goal.replace("?-", "  ", 1)  # blanks keep an error's column
        return await self._read(key, "query-ref", "%query-for-model", goal, limit)

    async def send(self, key: Key, performative: str, content: str, in_reply_to: str | None) -> str:
        """Gives a handler's reply and then its further messages. A failure or a refusal is a Mistake."""
        ends: dict[str, Any] = {"sender": key[0], "receiver": self._agent.name, "conversation_id": key[1]}
        message = Message(performative, content=content, in_reply_to=in_reply_to, **ends)
        output = Output(self._max_size)  # A handler displays nothing.
        async with self._lock.holding([key]):
            reply, others, _ = await self._outbox.exchange(key, message, output)
        is_plain = reply is not None and reply.reply_with is None and reply.performative not in OBJECTIONS
        first = "; no reply" if reply is None else (reply.content or "") if is_plain else self._remark(reply)
        text = output.before("\n".join([first, *map(self._remark, others)]))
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
        listing = encodable(guide.listing(lines, MAX_LISTED, self._language))
        return listing or f"{self._comment} only the standard names are bound"

    async def fork(self, key: Key, new_key: Key) -> str:
        return await self._on_a_thread(partial(self._fork, key, new_key), key, new_key)

    async def undo(self, key: Key) -> str:
        return await self._on_a_thread(partial(self._undo, key), key)

    async def close(self, key: Key) -> str:
        return await self._on_a_thread(partial(self._close, key), key)

    async def names(self, caller: str, with_sizes: bool) -> str:
        keys = await self._threads.run(self._agent.conversations)
        names = [name for partner, name in keys if partner == caller and name is not None]
        if with_sizes:
            names[:MAX_LISTED] = await self._threads.run(self._with_sizes, caller, names[:MAX_LISTED])
        return guide.listing(names, MAX_LISTED, self._language) or f"{self._comment} you have no conversations"

    def _with_sizes(self, caller: str, names: list[str]) -> list[str]:
        return [f"{name} {self._comment} {self._host.size(self._agent, (caller, name)):,} bytes" for name in names]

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

    async def _change(self, key: Key, performative: str, procedure: str, text: str) -> str | Waiting:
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
            return self._as_text(await self._run(key, performative, program))
        finally:
            self._lock.release(key)

    async def _run(self, key: Key, performative: str, program: Program) -> str | Waiting:
        """Runs it as the turn of a message, so it has `current_turn()`, the shared state and `ask`."""
        message = assemble(performative, key[0], self._agent.name, program.arguments[0], {"conversation_id": key[1]})
        with Output(self._max_size, self._pool) as output:
            return self._outcome(key, message, output, await self._outbox.exchange(key, message, output, program))

    async def _go_on(self, key: Key, waiting: Waiting, answer: Message) -> str | Waiting:
        serving = self._proposing(key, waiting.proposal).serving  # Another answer may have come first.
        with Output(self._max_size, self._pool) as output:
            exchange = await self._outbox.exchange(key, answer, output, resumes=serving)
            return self._outcome(key, serving, output, exchange)

    def _outcome(self, key: Key, serving: Message, output: Output, exchange: Exchange) -> str | Waiting:
        reply, others, caller = exchange
        remarks = "".join([f"{self._remark(other)}\n" for other in others]) if others else ""
        if isinstance(caller.error, StrobeError):
            text = programs.report_of(caller.error, serving.content or "", has_waited=caller.has_asked)
        elif reply is None and not self._host.is_asking(self._agent, caller.resumes or caller.message):
            return output.before(remarks + self._no_value)  # as at the end of a timer's tick
        elif reply is None:
            text = "the program waits for a reply that has not come"
        elif reply.performative in OBJECTIONS:
            text = reply.content or ""
        elif reply.performative == "propose":
            return self._proposing(key, reply)
        else:
            return output.before(remarks + (reply.content or self._no_value))
        raise Mistake("\n".join(filter(None, [output.before(remarks + text), output.calls_made()])))

    def _proposing(self, key: Key, proposal: Message) -> Waiting:
        for each in self._host.waiting(self._agent, *key):
            if each.proposal.reply_with == proposal.reply_with:
                return each
        raise Mistake(ANSWERED)

    def _keep_for_later(self, key: Key, task: "asyncio.Task[str | Waiting]") -> None:
        """Has the conversation's next result tell how a program ended whose caller had left."""
        if self._host.is_closed or not self._host.has(self._agent, key):
            return
        if isinstance(error := task.exception(), Mistake):
            performative, text = "failure", error.message
        elif error is None and isinstance(result := task.result(), str):
            performative, text = "executed", result
        else:
            return
        self._outbox.send(assemble(performative, self._agent.name, key[0], text, {"conversation_id": key[1]}))

    def _remark(self, message: Message) -> str:
        if is_proposal(message):
            return f"{self._comment} an earlier program is waiting for approval of:\n{listing_of(message)}"
        question = "" if message.reply_with is None else f" (answer with in_reply_to {message.reply_with})"
        return f"{self._comment} {message.performative}{question}: {message.content or ''}"

    def _as_text(self, outcome: str | Waiting) -> str:
        return outcome if isinstance(outcome, str) else self.notice(outcome, "Use the tool resume.")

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
        environment, is_open = await self._host.find_or_fresh(self._agent, key)
        if not is_open:
            return environment
        async with self._host.visit(self._agent, key) as environment:
            return environment

    def _unknown(self, key: Key) -> Mistake:
        """Returns the error for a name that has no conversation, or raises Dropped if it has lost one."""
        self._host.tell_if_dropped(self._agent, key)
        return Mistake(f"you have no conversation {key[1]!r}: eval opens one, and the tool conversations lists them")
