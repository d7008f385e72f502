"""What servers, adapters and shards may do with a society beyond its public methods. `society.host_of` gives it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from types import TracebackType
from typing import TYPE_CHECKING, Any

from strobe.agents.agent import Agent
from strobe.agents.changes import SetRoute
from strobe.agents.definition import Definition, Key, parts_of
from strobe.agents.events import Tracer
from strobe.agents.history import PastTurn
from strobe.agents.kernel import Arguments, Batch, Kernel, Result
from strobe.agents.message import Message, as_foreign
from strobe.agents.model import Caller, Eviction, Freshness, Waiting
from strobe.agents.receipts import receipt_key
from strobe.agents.replies import logger
from strobe.agents.runtime import asking
from strobe.agents.runtime.driver import Driver
from strobe.agents.runtime.reading import Reading
from strobe.agents.runtime.transports import Claim
from strobe.agents.runtime.waits import Wait
from strobe.agents.state.society import AgentState
from strobe.agents.turns import conversations, erasure, proposals, versions
from strobe.agents.turns.callers import write_output
from strobe.agents.turns.grants import LIBRARY_GRANTS as LIBRARY_GRANTS
from strobe.agents.turns.proposals import approvals_in as approvals_in
from strobe.agents.turns.proposals import is_proposal as is_proposal
from strobe.calls import Watcher
from strobe.environment import Environment, Keeper, MemoryPool, set_keeper
from strobe.errors import StoreError, UnknownAgent

if TYPE_CHECKING:
    from strobe.agents.shards import ShardHost
    from strobe.agents.survey import Survey

SECONDS_BEFORE_TRYING_THE_STORE_AGAIN = 1


class Host:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._kernel, self._transports = driver, driver.kernel, driver.transports
        self._reading = Reading(driver.kernel)
        # The private names of the library that each agent is given as it is added.
        self.library_grants = dict(LIBRARY_GRANTS)

    @property
    def has_store(self) -> bool:
        return self._kernel.journal.is_durable

    @property
    def pool(self) -> MemoryPool:
        """What `max_memory` bounds, in a society that was given it or `bound_memory`."""
        assert self._kernel.pool is not None
        return self._kernel.pool

    @property
    def is_closed(self) -> bool:
        return self._kernel.is_closed

    @property
    def agent_names(self) -> Collection[str]:
        """A live view."""
        return self._kernel.agents.keys()

    @property
    def queue_depth(self) -> int:
        """How many messages count against `max_queued`. It takes no lock."""
        return self._kernel.state.mailbox.depth

    def count_conversations(self, agent: Agent) -> int:
        """How many are open. It takes no lock, and so counts what a store has committed, which it may wait for."""
        return self._kernel.journal.count_conversations(self._state(agent))

    def check_store(self) -> None:
        """Raises StoreError unless the store could commit. It takes no lock, and a failure undoes no work."""
        self._kernel.journal.check_store()

    def bound_memory(self, total: int) -> None:
        """Gives a society without `max_memory` one, which counts the conversations that it opens or reads from now."""
        kernel, archive = self._kernel, self._kernel.journal.archive
        with kernel.lock:
            if kernel.pool is None:
                kernel.pool = MemoryPool(max(total, 2 * archive.memory_budget))
                archive.set_pool(kernel.pool)

    def require_open(self) -> None:
        self._kernel.require_open()

    def checked_questions(self, messages: Iterable[Message]) -> list[Message]:
        """Raises what `ask_many` would before it took any turn."""
        self._kernel.require_open()
        questions = list(messages)
        for message in questions:
            asking.check_question(self._kernel, message)
        return questions

    def agent(self, name: str) -> Agent:
        self._kernel.require_open()
        if (found := self._kernel.agents.get(name)) is None:
            raise UnknownAgent(f"there is no agent named {name!r}")
        agent: Agent = found.facade
        return agent

    def definition(self, agent: Agent) -> Definition:
        return self._state(agent).definition

    def advise_upgrade(self, advice: str | None) -> None:
        """Sets how the warning about conversations on an older source ends. With None, there is no warning."""
        self._kernel.journal.archive.upgrade_advice = advice

    def trace(self, tracer: Tracer) -> Callable[[], None]:
        """Has the tracer follow every turn, in place of any other. Returns what stops it."""
        self._kernel.require_open()
        return self._kernel.observers.trace(self._kernel, tracer)

    @property
    def tracer(self) -> Tracer | None:
        return self._kernel.observers.tracer

    # Transports

    def admit(self, message: Message) -> Message:
        """A copy that is marked as coming from outside. Raises if its sender has the name of an agent."""
        asking.check_sender(self._kernel, foreign := as_foreign(message))
        return foreign

    async def serve(self, outlet: Callable[[Message], object], claim: Claim = lambda _: 1) -> None:
        """Delivers until cancelled or closed, and gives `outlet`, in this event loop, the messages that it claims.

        Several transports may serve at once. A message for a non-agent goes to the one whose `claim` is highest, and is
        left for `run` if all are 0. The society, and its store, keep it until the transport calls `release`.
        """
        import asyncio

        self._kernel.require_open()
        self._kernel.journal.be_prompt()
        with self._transports.carrying(outlet, claim):
            while not self._kernel.is_closed:
                try:
                    async with self._kernel.batch() as batch:
                        await self._driver.wait_async(Wait(batch.epoch, is_endless=True))
                except StoreError as error:
                    logger.error("%s; trying again", error)
                    await asyncio.sleep(SECONDS_BEFORE_TRYING_THE_STORE_AGAIN)

    async def hand_over(self) -> None:
        """Gives the outlets what has been sent so far, without waiting for `serve` to do so."""
        if self._kernel.state.mailbox.outbound:
            await self._driver.hand_over()

    def release(self, message: Message) -> None:
        """Says that a message that an outlet was given has left, or never will."""
        self._transports.release(message)

    def was_withdrawn(self, message: Message) -> bool:
        """Whether an erasure has taken back a message that an outlet was given. It is then only to be released."""
        return self._transports.was_withdrawn(message)

    def add_caller(self, agent: Agent, caller: Caller) -> None:
        """Until `remove_caller`, the turns of the caller's message report to it, and the first runs its program."""
        callers, key = self._state(agent).callers, (caller.message.sender, caller.message.conversation_id)
        with self._kernel.lock:
            callers[key] = [*callers.get(key, ()), caller]

    def remove_caller(self, agent: Agent, caller: Caller) -> None:
        key = caller.message.sender, caller.message.conversation_id
        with self._kernel.lock:
            if (state := self._kernel.agents.get(agent.name)) is not None:
                if (callers := state.callers[key]) == [caller]:
                    del state.callers[key]
                else:
                    state.callers[key] = [each for each in callers if each is not caller]

    def watch_unattended(self, agent: Agent, make_watcher: Callable[[], Watcher]) -> None:
        """Gives a watcher to each turn that goes on with a caller's message once that caller has left."""
        self._state(agent).make_watcher = make_watcher

    def waiting(self, agent: Agent, partner: str, conversation_id: str | None = None) -> list[Waiting]:
        """The programs with open proposals to the partner, oldest first, in that conversation or any with an id."""
        with self._kernel.lock:
            table = self._state(agent).questions
            questions = table.by_name.values() if conversation_id is None else table.of((partner, conversation_id))
            return [
                proposals.waiting(each)
                for each in questions
                if each.conversation == (partner, each.message.conversation_id) and is_proposal(each.message)
            ]

    def is_asking(self, agent: Agent, serving: Message) -> bool:
        """Whether the program that this very message started is waiting for a reply."""
        state = self._state(agent)
        with self._kernel.lock:
            questions = state.questions.of(state.definition.key(serving.sender or "", serving))
            return any(each.serving is serving for each in questions)

    def replies_to(self, message: Message) -> list[Message] | None:
        """What a retry of the message with that `id`, sender and receiver would get, or None if none has been taken."""
        kernel, key = self._kernel, receipt_key(message)
        with kernel.lock:
            receipt = kernel.state.receipts.get(key) or kernel.journal.receipt(key)
        return None if receipt is None else list(receipt.replies)

    def grant_output(self) -> None:
        """Gives the agents that are added from now on a grant of their own for what they display to callers."""
        self.library_grants["%write-output"] = write_output

    def on_erasure(self, agent: Agent, listener: Callable[[str], object]) -> Callable[[], None]:
        """Has `listener(partner)` called after each erasure, on the erasing thread. Returns what stops that."""
        listeners = self._state(agent).erasure_listeners
        listeners.append(listener)
        return partial(listeners.remove, listener)

    @contextmanager
    def survey(self) -> Iterator["Survey"]:
        """A view of all conversations. It reads a store by connections of its own, so that no commit waits for it."""
        from strobe.agents.survey import MemorySurvey, StoreSurvey
        from strobe.store import open_store

        if not self.has_store:
            yield MemorySurvey(self._kernel)
            return
        with closing(open_store(self._kernel.journal.location, create=False)) as store:
            yield StoreSurvey(store)

    def is_quiet(self) -> bool:
        """Whether no message is queued and no turn is paused. Deadlines may be pending."""
        return self._driver.is_quiet()

    def waiting_from(self, sender: str) -> int:
        """How many of that partner's messages are queued or being handled."""
        with self._kernel.lock:
            return self._kernel.state.mailbox.scheduler.count_from(sender)

    def addressees_of(self, agent: Agent, answer: Message) -> Sequence[str]:
        """Whom the agent put the question or the protocol to that the message names, as it spelled them."""
        with self._kernel.lock:
            if (question := self._state(agent).questions.by_name.get(answer.in_reply_to)) is not None:
                return question.message.receivers
            run = self._kernel.state.ledger.runs.get(answer.conversation_id or "") if answer.protocol else None
            return () if run is None else list(run.states)

    def routes(self, agent: str) -> Mapping[str, Any]:
        """What `set_route` has stored, by partner. Without a store it is empty."""
        with self._kernel.lock:
            self._kernel.settle()
            return self._kernel.journal.routes(agent)

    def set_route(self, agent: str, partner: str, fields: Mapping[str, Any] | None) -> None:
        """Stores plain data on how to reach the partner or, with None, deletes that."""
        self._kernel.change(SetRoute(agent, partner, fields))

    # Conversations

    def batch(self) -> Batch:
        """A block that ends without an error only when all that was done in it is durable. It may be `async with`."""
        return self._kernel.batch()

    def without_sync(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls a function that changes the society, and does not wait for the store. The caller's batch must."""
        return self._kernel.without_sync(function, *arguments)

    async def durably(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls such a function at once, and then awaits its commits. It must run no code of the user's."""
        async with self._kernel.batch():
            return self._kernel.without_sync(function, *arguments)

    def bounds_of(self, agent: Agent) -> tuple[int | None, float | None]:
        """The agent's `max_conversations` and `expire_after`."""
        table = self._state(agent).conversations
        return table.capacity, table.lifetime

    def bound(self, agent: Agent, eviction: Eviction | None, serves: Callable[[Key], bool] = lambda _: True) -> None:
        """Has a conversation that expires, or that `eviction` drops, say so at its next use. A store evicts none.

        That holds for those of which `serves`, or that of an earlier call, is true.
        """
        table = self._state(agent).conversations
        with self._kernel.lock:
            table.leaves_notices = True
            table.servers.append(serves)
            if eviction is not None and not self.has_store:
                table.evict_by(eviction, self._kernel.state.clock.timestamp())

    def has(self, agent: Agent, key: Key) -> bool:
        return conversations.exists(self._kernel, self._state(agent), key)

    def size(self, agent: Agent, key: Key) -> int:
        """The bytes that a conversation takes in the store or, without one, in memory. It is 0 if there is none."""
        with self._kernel.lock:
            self._kernel.settle()
            return self._kernel.journal.archive.size(self._state(agent), key)

    def find(self, agent: Agent, key: Key, freshness: Freshness = Freshness.ANY) -> Environment | None:
        return conversations.find(self._kernel, self._state(agent), key, freshness)

    async def find_async(self, agent: Agent, key: Key, freshness: Freshness = Freshness.ANY) -> Environment | None:
        """Like `find`, but a thread reads a large conversation. Calls for one conversation return in order."""
        return await self._reading.find(self._state(agent), key, freshness)

    async def find_or_fresh(self, agent: Agent, key: Key) -> tuple[Environment, bool]:
        """The latest version and True or, if it is not open, `fresh` and False. It raises Dropped as `visit` does."""

        def use(found: Environment | None) -> tuple[Environment, bool]:
            if found is not None:
                return found, True
            conversations.tell_if_dropped(self._kernel, self._state(agent), key)
            return self.fresh(agent, key), False

        async with self._kernel.batch():
            return await self._reading.use(self._state(agent), key, Freshness.LATEST, use)

    def base_of(self, agent: Agent, conversation: Environment) -> Environment:
        """The global environment that the conversation is on: the agent's or, until an upgrade, an older one."""
        return self._kernel.journal.archive.base_of(conversation) or self.definition(agent).base

    def drop(self, agent: Agent, key: Key) -> None:
        """Closes the key's conversation, if it has one. Either way, its next use raises Dropped."""
        conversations.close(self._kernel, self._state(agent), key, leaves_notice=True)

    def has_notice(self, agent: Agent, key: Key) -> bool:
        """Whether the conversation was dropped and its partner has not been told."""
        return conversations.has_notice(self._kernel, self._state(agent), key)

    def tell_if_dropped(self, agent: Agent, key: Key) -> None:
        """Raises Dropped, once, if the conversation was closed for being unused."""
        with self._kernel.batch():
            conversations.tell_if_dropped(self._kernel, self._state(agent), key)

    def take_notice(self, agent: Agent, key: Key) -> bool:
        """Whether the conversation was dropped and its partner has not been told. The caller then tells it."""
        with self._kernel.batch():
            return conversations.take_notice(self._kernel, self._state(agent), key)

    def fresh(self, agent: Agent, key: Key) -> Environment:
        """What a new conversation would start as. It opens none, but its turns count against `max_memory`."""
        definition = self.definition(agent)
        environment = definition.fork_for(parts_of(key)[0], definition.base)
        set_keeper(environment, Keeper(self._kernel.pool))
        return environment

    def visit(self, agent: Agent, key: Key) -> "Visit":
        """A batch that gives the conversation's environment, opening it if it is new. Its end counts as a use.

        Raises Overloaded or OutOfTotalMemory if there is no room, and Dropped, once, if it was closed for being unused.
        """
        return Visit(self._kernel, self._reading, self._state(agent), key)

    def add(self, agent: Agent, key: Key, environment: Environment, parent: Environment) -> Environment:
        """Opens a conversation with a version of another. If the key already has one, gives that instead."""
        with self._kernel.batch() as batch:
            return conversations.add(self._kernel, self._state(agent), key, environment, parent, batch.epoch)

    def erase(self, agent: Agent, partner: str) -> bool:
        """Like `Agent.erase`, and tells whether a store had anything filed under the partner."""
        return erasure.erase(self._kernel, self._state(agent), partner)

    def undo(self, agent: Agent, key: Key) -> PastTurn | None:
        """Takes back the last kept change that is not yet undone, and gives its turn. KeyError if it is not open."""
        return versions.undo(self._kernel, self._state(agent), key)

    def as_shard(self, number: int | None, total: int) -> "ShardHost":
        """Makes a new society with a store one of `total` shards or, with None, the caller that they work for."""
        from strobe.agents.shards import ShardHost

        return ShardHost(self._driver, number, total)

    def _state(self, agent: Agent) -> AgentState:
        self._kernel.require_open()
        return self._kernel.agents[agent.name]


class Visit:
    """For `with` and `async with`. A class, because a generator would cost a tenth of a small call."""

    __slots__ = ("_agent", "_batch", "_environment", "_kernel", "_key", "_reading")

    def __init__(self, kernel: Kernel, reading: Reading, agent: AgentState, key: Key) -> None:
        self._kernel, self._reading, self._agent, self._key, self._batch = kernel, reading, agent, key, Batch(kernel)

    def __enter__(self) -> Environment:
        try:
            return self._open()
        except BaseException:
            with self._batch:
                raise

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            self._mark_use()
        finally:
            self._batch.__exit__(kind, error, traceback)

    async def __aenter__(self) -> Environment:
        try:
            if self._kernel.journal.is_durable:
                return await self._reading.use(self._agent, self._key, Freshness.UNCHANGED, self._open)
            return self._open()
        except BaseException:
            async with self._batch:
                raise

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            self._mark_use()
        finally:
            await self._batch.__aexit__(kind, error, traceback)

    def _open(self, found: Environment | None = None) -> Environment:
        if found is None:
            epoch = self._batch.epoch
            found = conversations.find_or_open(self._kernel, self._agent, self._key, Freshness.UNCHANGED, epoch)
        self._environment = found
        return found

    def _mark_use(self) -> None:
        if self._kernel.epoch == self._batch.epoch and not self._kernel.is_closed:
            conversations.mark_use(self._kernel, self._agent, self._key, self._environment)
