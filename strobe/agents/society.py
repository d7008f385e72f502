"""A society: agents by name, and the delivery of messages to them, at once (`ask`) or from a queue (`send`, `run`)."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Literal, Self, TextIO

from strobe.agents.agent import Agent
from strobe.agents.arguments import checked_bound, checked_count, checked_duration
from strobe.agents.clock import Clock, VirtualClock
from strobe.agents.definition import Definition
from strobe.agents.host import Host
from strobe.agents.journal import Journal
from strobe.agents.kept_turns import MemoryArchive
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, checked_name
from strobe.agents.model import Asker
from strobe.agents.observers import Guarded, Listeners
from strobe.agents.policy import ByPartner, Grants
from strobe.agents.protocol_calls import ProtocolCalls
from strobe.agents.replies import Damaged, no_reply, undeliverable
from strobe.agents.runtime import asking, queueing
from strobe.agents.runtime.asking import take, take_async
from strobe.agents.runtime.driver import Driver
from strobe.agents.state.conversations import Conversations
from strobe.agents.state.scheduler import Policy
from strobe.agents.state.society import AgentState, State
from strobe.agents.timers import Timers
from strobe.agents.transcript import Transcript
from strobe.agents.turns.delivery import deliver
from strobe.agents.turns.grants import output_grants, python_grants
from strobe.agents.turns.handlers import Handler
from strobe.environment import Environment, Limits, MemoryPool
from strobe.errors import UnknownAgent

DEFAULT_MEMORY_BUDGET = 256 << 20
DEFAULT_KEPT_TURNS = 20
DEFAULT_QUEUED_BYTES = 512 << 20
# Without a store, receipts may take this fraction of what the queue may.
RECEIPTS_SHARE = 8


class Society(ProtocolCalls):
    """Any thread or task may call any method.

    At most `max_queued` messages wait for `run`, and `scheduler` picks the next. They and the protocols hold at most
    `max_queued_bytes`, and a quarter of that for one partner. `max_memory` bounds the bytes of all conversations
    together. `transcript` is how many of the latest messages to keep. With a `VirtualClock` and a `seed`, equal
    inputs give equal transcripts.

    `store` is a file or a postgresql:// address. With one, a call returns only when what it did is durable, and the
    conversations in memory are the most recent that fit in `memory_budget` bytes. Each conversation keeps its last
    `keep_turns` turns: by default 20 with a store, and none without.
    """

    def __init__(
        self,
        *,
        max_queued: int = 100_000,
        max_queued_bytes: int = DEFAULT_QUEUED_BYTES,
        max_memory: int | None = None,
        scheduler: Policy = "first-come",
        clock: VirtualClock | None = None,
        seed: int | None = None,
        transcript: int | None = None,
        store: str | os.PathLike[str] | None = None,
        memory_budget: int | None = None,
        keep_turns: int | None = None,
    ) -> None:
        if not isinstance(clock, VirtualClock | None):
            raise TypeError(f"clock must be a strobe.VirtualClock, or None for the real one, not {clock!r}")
        if not isinstance(seed, int | None):
            raise TypeError(f"seed must be an int, not {type(seed).__name__}")
        if store is None and memory_budget is not None:
            raise TypeError("memory_budget needs store=, where the conversations that do not fit are kept")
        state = State(
            clock=Clock(clock),
            seed=seed,
            policy=scheduler,
            max_queued=checked_count("max_queued", max_queued, least=1),
            max_bytes=checked_count("max_queued_bytes", max_queued_bytes, least=1),
            receipt_bytes=max_queued_bytes // RECEIPTS_SHARE if store is None else 0,
            transcript=checked_bound("transcript", transcript),
        )
        pool = None if max_memory is None else MemoryPool(checked_count("max_memory", max_memory, least=1))
        kernel = Kernel(state, pool)
        if keep_turns is None:
            keep_turns = 0 if store is None else DEFAULT_KEPT_TURNS
        checked_count("keep_turns", keep_turns, least=0)
        if store is not None:
            from strobe.agents.storage.journal import StoreJournal

            budget = DEFAULT_MEMORY_BUDGET if memory_budget is None else memory_budget
            checked_count("memory_budget", budget, least=0)
            # Conversations that the store could take back must not keep running ones from their room.
            budget = budget if max_memory is None else min(budget, max_memory // 2)
            kernel.attach(StoreJournal(kernel, store, budget, keep_turns))
        elif keep_turns:
            kernel.set_journal(Journal(MemoryArchive(kernel, keep_turns)))
        super().__init__(Driver(kernel))
        self._transcript = None if state.lines is None else Transcript(state.lines)
        if state.lines is not None:
            kernel.observers.add(kernel, Listeners(message=state.lines.append))
        self._host, self._timers = Host(self._driver), Timers(kernel)

    def agent(
        self,
        name: str,
        source: str | Environment | None = None,
        *,
        language: Literal["scheme", "python"] | None = None,
        knowledge: str | None = None,
        grants: ByPartner[Grants] = None,
        limits: ByPartner[Limits] = None,
        accepts: ByPartner[Iterable[str]] = None,
        reach: ByPartner[Iterable[str]] = None,
        handler: Handler | None = None,
        shared: Mapping[str, object] | None = None,
        shared_access: ByPartner[Literal["read", "write"]] = None,
        environments: Literal["partner", "conversation"] = "partner",
        max_queued: int | None = None,
        max_conversations: int | None = None,
        expire_after: float | timedelta | None = None,
        output: TextIO | None = None,
    ) -> Agent:
        """Adds an agent, made of source text, of an environment, which is forked, or of a Python handler.

        The text is Scheme unless `language` is "python".

        `knowledge` is Prolog text. With it, even if it is empty, the agent takes queries and assertions in Prolog.

        `grants` binds host values, `limits` bounds each conversation, `accepts` lists the performatives that get
        a turn, `reach` lists whom a turn may address besides its partner, or is "all", and `shared_access` says
        what guest code may do with `shared`, the state common to all conversations. Each of those five may be a
        function of the partner's name.

        With `environments="conversation"` each conversation-id of a partner has its own environment. `max_queued`
        bounds the agent's mailbox, and a conversation that is idle for `expire_after` seconds is closed.

        What guest code prints is written to `output`, such as `sys.stdout`. By default only a server's caller gets it.
        """
        kernel, name = self._kernel, checked_name("an agent's name", name)
        kernel.require_free(name)
        checked_bound("max_queued", max_queued)
        lifetime = None if expire_after is None else checked_duration("expire_after", expire_after).total_seconds()
        capacity = checked_bound("max_conversations", max_conversations)
        definition = Definition(
            name,
            source,
            self._host.library_grants | output_grants(output),
            python_grants(kernel.state.clock),
            language=language,
            knowledge=knowledge,
            grants=grants,
            limits=limits,
            accepts=accepts,
            reach=reach,
            handler=handler,
            shared=shared,
            shared_access=shared_access,
            environments=environments,
        )
        table = Conversations(capacity, lifetime, kernel.state.clock.timestamp, kernel.journal.is_durable)
        state = AgentState(definition, table, max_queued)
        agent = state.facade = Agent(kernel, state)
        kernel.add_agent(state)
        return agent

    @property
    def scheduler(self) -> Policy:
        """The name of a policy, or a function that ranks a message: lowest first."""
        return self._kernel.state.mailbox.scheduler.policy

    @scheduler.setter
    def scheduler(self, policy: Policy) -> None:
        with self._kernel.lock:
            self._kernel.state.mailbox.scheduler.adopt(policy)

    @property
    def transcript(self) -> Transcript:
        if self._transcript is None:
            raise AttributeError("this society keeps no transcript; make it with Society(transcript=1000)")
        return self._transcript

    @property
    def timers(self) -> Timers:
        """Messages that are sent later, once or again and again."""
        return self._timers

    def observe(self, observer: object) -> Callable[[], None]:
        """Calls the observer's `on_message`, `on_turn` and `on_commit`, if it has them. Returns what stops that.

        Each is called after its commit, on the thread that made it. It may call the society, and what it raises is
        only logged.
        """
        self._kernel.require_open()
        return self._kernel.observers.add(self._kernel, Guarded(observer).listeners())

    def now(self) -> datetime:
        """The time by the society's clock."""
        return self._kernel.state.clock.now()

    def ask(self, message: Message) -> Message:
        """Delivers `message` now, and gives the first message addressed to its sender. The others are queued."""
        # This begins as `asking.take` does, since one more call would add a twentieth to a short turn.
        kernel = self._kernel
        turn = kernel.begin(message, False) or asking.refuse(kernel, message)
        try:
            work = deliver(turn)
            if (reply := kernel.commit_reply(turn, work)) is not None:
                return reply
            pending = asking.conclude(turn, message, work)
        except BaseException:
            asking.take_back(turn)
            raise
        finally:
            turn.close()
        reply = asking.await_reply(self._driver, pending, turn.epoch) if isinstance(pending, Asker) else pending
        if kernel.journal.is_behind or kernel.epoch != turn.epoch:
            kernel.sync(turn.epoch)
        if reply is None:
            raise no_reply(message)
        return reply

    async def ask_async(self, message: Message) -> Message:
        """Like `ask`, but handlers and host functions may be coroutines, and a long turn lets the event loop run."""
        kernel = self._kernel
        epoch = kernel.epoch
        reply = await take_async(self._driver, message)
        if type(reply) is Asker:
            reply = await asking.await_reply_async(self._driver, reply, epoch)
        if kernel.journal.is_behind or kernel.epoch != epoch:
            await kernel.sync_async(epoch)
        if reply is None:
            raise no_reply(message)
        return reply  # type: ignore[return-value]  # Asker has no subclass

    def ask_many(self, messages: Iterable[Message]) -> list[Message | None]:
        """Asks each in order. Where `ask` would raise NoReply it gives None, and for UnknownAgent a `failure`."""
        kernel, questions, replies = self._kernel, self._host.checked_questions(messages), []
        with kernel.batch() as batch:
            kernel.journal.expect_flush()
            for message in questions:
                try:
                    kernel.require_current(batch.epoch)
                    reply = take(kernel, message)
                except (UnknownAgent, Damaged) as error:
                    reply = undeliverable(message, error)
                replies.append(
                    asking.await_reply(self._driver, reply, batch.epoch) if isinstance(reply, Asker) else reply
                )
        return replies

    async def ask_many_async(self, messages: Iterable[Message]) -> list[Message | None]:
        """Like `ask_many`. Different conversations go on at once, and each one's turns start in order."""
        import asyncio

        async def ask(message: Message) -> Message | None:
            try:
                self._kernel.require_current(batch.epoch)
                reply = await take_async(self._driver, message)
            except (UnknownAgent, Damaged) as error:
                return undeliverable(message, error)
            return (
                await asking.await_reply_async(self._driver, reply, batch.epoch) if isinstance(reply, Asker) else reply
            )

        questions = self._host.checked_questions(messages)
        async with self._kernel.batch() as batch:
            return await asyncio.gather(*map(ask, questions))

    def send(self, message: Message) -> None:
        """Queues a copy of `message` for each receiver, or raises Overloaded and queues none."""
        queueing.send(self._kernel, message)

    async def send_async(self, message: Message) -> None:
        """Like `send`, but waits for room. A turn does not wait, since it might be what holds up the queue."""
        await queueing.send_async(self._kernel, message)

    def run(self, max_messages: int | None = None, *, seconds: float | timedelta | None = None) -> list[Message]:
        """Delivers until all is quiet or `max_messages` turns have begun. Gives the messages for non-agents.

        It waits for no timer. With `seconds` it goes on for that long by the society's clock, whatever is pending.
        """
        return queueing.run(self._driver, max_messages, seconds)

    async def run_async(
        self, max_messages: int | None = None, *, seconds: float | timedelta | None = None
    ) -> list[Message]:
        """Like `run`, but handlers and host functions may be coroutines. While one waits, other turns go on."""
        return await queueing.run_async(self._driver, max_messages, seconds)

    def close(self) -> None:
        """Lets go of the agents and drops the queued messages, which a store keeps. Closing again does nothing."""
        self._kernel.close()

    def __enter__(self) -> Self:
        self._kernel.require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def host_of(society: Society) -> Host:
    """What servers and adapters use beyond the society's own methods."""
    return society._host
