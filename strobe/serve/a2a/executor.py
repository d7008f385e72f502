"""Gives each message to the agent in its caller's name. A reply is a message, and only what goes wrong is a task."""

import asyncio
import logging
from collections import OrderedDict

from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import Message, Task, TaskState, TaskStatus
from a2a.utils.errors import TaskNotCancelableError

from strobe.agents.agent import Agent
from strobe.agents.replies import NotPermitted
from strobe.agents.society import Society, host_of
from strobe.environment import version_of
from strobe.errors import Conflict, LimitError, Overloaded, ReadError, StoreError
from strobe.integrations.conversations import Key
from strobe.integrations.output import Output
from strobe.serve.a2a.messages import read_message, write_reply
from strobe.serve.a2a.retries import Answer, RecentAnswers, fingerprint
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.outbox import Outbox
from strobe.serve.rules import CONFLICT, logger
from strobe.serve.threads import Threads

MAX_TASKS = 100
FAILED, REJECTED = TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_REJECTED
STATES = {"failure": FAILED, "refuse": REJECTED, "not-understood": REJECTED}
# Bound, in a context that began as a copy, to the name of the message that asked for it. A retry finds it there.
FORKED_BY = "%forked-by"
# How the content of the one reply starts after which a retry runs.
OVERLOADED = "(failure overloaded "


class Executor(AgentExecutor):
    def __init__(self, society: Society, agent: Agent, outbox: Outbox, max_size: int) -> None:
        self._agent, self._outbox, self._max_size = agent, outbox, max_size
        # One request of a context at a time, so that each reply carries the further messages of its own turn.
        self._lock, self._threads = KeyedLock(), Threads()
        self._host = host_of(society)
        self._pool, self._language = self._host.pool, self._host.definition(agent).language
        self._recent = RecentAnswers()
        self._under_way: set[Key] = set()  # the contexts with a request whose answer may be remembered
        self._is_verbose = logger.isEnabledFor(logging.INFO)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        incoming, caller = context.message or Message(), context.call_context.user.user_name
        key, name = (caller, incoming.context_id), fingerprint(caller, incoming)
        await self._lock.acquire(key)
        self._under_way.add(key)
        try:
            reply, state = self._recent.find(name) or await self._answer(incoming, key, name)
        finally:
            self._under_way.discard(key)
            self._lock.release(key)
        reply.message_id, reply.context_id = name, incoming.context_id
        if state is None:
            await event_queue.enqueue_event(reply)
        else:
            reply.task_id = context.task_id or ""
            status = TaskStatus(state=state, message=reply)
            await event_queue.enqueue_event(Task(id=reply.task_id, context_id=reply.context_id, status=status))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise TaskNotCancelableError

    def forget(self, caller: str) -> None:
        """Lets go of the answers and the messages for a caller who has been erased."""
        self._under_way = {key for key in self._under_way if key[0] != caller}
        self._recent.forget(caller)
        self._outbox.forget(caller)

    async def _answer(self, incoming: Message, key: Key, name: str) -> Answer:
        try:
            message, parent = read_message(incoming, key[0], self._agent.name, self._language)
            if self._is_verbose:
                logger.info("%r in %.60r: %.60r %.200r", *key, message.performative, message.content)
            if parent is not None:
                await self._threads.run(self._fork, parent, key, name)
            with Output(self._max_size, self._pool) as output:
                reply, others, _ = await self._outbox.exchange(key, message, output.write)
        except (ReadError, NotPermitted, Overloaded, LimitError) as error:
            return write_reply(error.message), REJECTED
        except Conflict:
            return write_reply(CONFLICT), FAILED
        except StoreError as error:
            logger.error("%s", error)
            return write_reply("the store failed, so this message may not have been kept: send it again"), FAILED
        text, state = ("", None) if reply is None else (reply.content or "", STATES.get(reply.performative))
        written = write_reply(text, output.text, reply, others)
        if len(written.parts) > 1 and key in self._under_way and not (state == FAILED and text.startswith(OVERLOADED)):
            self._recent.add(name, key[0], written, state)
        return written, state

    def _fork(self, parent: str, key: Key, name: str) -> None:
        """Opens the context as a copy of `parent`, unless an earlier try of the message called `name` has."""
        host, agent = self._host, self._agent
        if (context := host.find(agent, key)) is None:
            if host.has_notice(agent, key):
                return  # The turn tells the caller, who may be repeating the message that opened it.
            if (original := host.find(agent, (key[0], parent))) is None:
                if host.has_notice(agent, (key[0], parent)):
                    raise ReadError(f"fork_from: {parent!r} was closed for being unused, and its state is gone")
                raise ReadError(f"fork_from: you have no context {parent!r}")
            # Unlike a fork, a version is charged for all that it holds, so copying sheds no limit.
            copy = version_of(original)
            copy[FORKED_BY] = name
            context = host.add(agent, key, copy, original)
        if FORKED_BY not in context or context[FORKED_BY] != name:
            raise ReadError(f"fork_from opens a new context, and you already have {key[1]!r}")


class RecentTasks(InMemoryTaskStore):
    """Keeps the latest `MAX_TASKS` tasks in the SDK's store, which shows a task only to its owner."""

    def __init__(self) -> None:
        super().__init__()
        self._recent: OrderedDict[str, ServerCallContext] = OrderedDict()
        self._deletions: set[asyncio.Task[None]] = set()  # an event loop does not keep its tasks alive

    async def save(self, task: Task, context: ServerCallContext) -> None:
        await super().save(task, context)
        self._recent[task.id] = context
        if len(self._recent) > MAX_TASKS:
            await self.delete(*self._recent.popitem(last=False))

    def forget(self, caller: str) -> None:
        """Deletes the tasks of a caller who has been erased."""
        for name in [name for name, context in self._recent.items() if context.user.user_name == caller]:
            self._deletions.add(deletion := asyncio.create_task(self.delete(name, self._recent.pop(name))))
            deletion.add_done_callback(self._deletions.discard)
