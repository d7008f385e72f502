"""Gives each message to the agent in its caller's name. A reply is a message, unless it fails or needs approval."""

import re

from a2a.types import Message, TaskState

from strobe.agents.agent import Agent
from strobe.agents.host import is_proposal
from strobe.agents.model import Caller, Waiting
from strobe.agents.replies import NotPermitted
from strobe.agents.society import Society, host_of
from strobe.environment import version_of
from strobe.errors import Conflict, LimitError, Overloaded, ReadError, StoreError, StrobeError
from strobe.integrations import programs
from strobe.integrations.conversations import Key
from strobe.integrations.output import Output
from strobe.serve import offers
from strobe.serve.a2a.messages import read_message, write_reply
from strobe.serve.a2a.proposals import state_of, write_proposal
from strobe.serve.a2a.retries import Answer, RecentAnswers, fingerprint
from strobe.serve.approvals import Decisions, answer_to
from strobe.serve.keyed_lock import KeyedLock
from strobe.serve.outbox import Exchange, Outbox
from strobe.serve.rules import CONFLICT, log_traffic, logger
from strobe.serve.threads import Threads

INPUT_REQUIRED, WORKING = TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_WORKING
FAILED, REJECTED = TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_REJECTED
STATES = {"failure": FAILED, "refuse": REJECTED, "not-understood": REJECTED}
# Bound, in a context that began as a copy, to the name of the message that asked for it. A retry finds it there.
FORKED_BY = "%forked-by"
# How the content of the one reply starts after which a retry runs.
OVERLOADED = "(failure overloaded "
TOOL_IN_LOG = re.compile(r"^  ([^\s(]+)\(", re.MULTILINE)
STILL_RUNNING = "the program waits for another agent's reply, and its value will come with the context's next reply"
STORE_FAILED = "the store failed, so this message may not have been kept: send it again"


class Executor:
    def __init__(self, society: Society, agent: Agent, outbox: Outbox, max_size: int) -> None:
        self._agent, self._outbox, self._max_size = agent, outbox, max_size
        # One request of a context at a time, so that each reply carries the further messages of its own turn.
        self.lock, self._threads = KeyedLock(), Threads()
        self._host = host_of(society)
        self._pool, self._definition = self._host.pool, self._host.definition(agent)
        self._hides_code = self._definition.handler is not None or offers.has_own_evaluator(self._definition)
        self._recent = RecentAnswers()
        self._under_way: set[Key] = set()  # the contexts with a request whose answer may be remembered

    async def execute(self, incoming: Message, caller: str) -> Answer:
        """Takes a message that names no task."""
        if not incoming.context_id:  # A random name would give a retry another context.
            incoming.context_id = fingerprint(caller, incoming)
        key, name = (caller, incoming.context_id), fingerprint(caller, incoming)
        await self.lock.acquire(key)
        self._under_way.add(key)
        try:
            reply, state = self._recent.find(name) or await self._answer(incoming, key, name)
        finally:
            self._under_way.discard(key)
            self.lock.release(key)
        reply.message_id, reply.context_id = reply.message_id or name, incoming.context_id
        return reply, state

    async def decide(self, key: Key, waiting: Waiting, decisions: Decisions, id: str | None) -> Answer:
        """Lets a waiting program go on. The caller holds the context's lock."""
        with Output(self._max_size, self._pool) as output:
            answer = answer_to(waiting.proposal, decisions, id)
            exchange = await self._outbox.exchange(key, answer, output, resumes=waiting.serving)
        if (
            exchange.reply is None
            and exchange.caller.error is None
            and self._host.is_asking(self._agent, waiting.serving)
        ):
            return write_reply(STILL_RUNNING, output.text, None, exchange.others), WORKING
        return self._written(key, waiting.serving.content or "", output, exchange)

    def forget(self, caller: str) -> None:
        """Lets go of the answers and the messages for a caller who has been erased."""
        self._under_way = {key for key in self._under_way if key[0] != caller}
        self._recent.forget(caller)
        self._outbox.forget(caller)

    async def _answer(self, incoming: Message, key: Key, name: str) -> Answer:
        try:
            message, parent = read_message(incoming, key[0], self._agent.name, self._definition.language)
            log_traffic(message.content, "%r in %.60r: %.60r", *key, message.performative)
            if parent is not None:
                await self._threads.run(self._fork, parent, key, name)
            with Output(self._max_size, self._pool) as output:
                exchange = await self._outbox.exchange(key, message, output)
        except (ReadError, NotPermitted, Overloaded, LimitError) as error:
            return write_reply(error.message), REJECTED
        except Conflict:
            return write_reply(CONFLICT), FAILED
        except StoreError as error:
            logger.error("%s", error)
            return write_reply(STORE_FAILED), FAILED
        written, state = self._written(key, message.content or "", output, exchange)
        if len(written.parts) > 1 and key in self._under_way:
            is_passing = state == INPUT_REQUIRED or (state == FAILED and written.parts[0].text.startswith(OVERLOADED))
            if not is_passing:
                self._recent.add(name, key[0], written, state)
        return written, state

    def _written(self, key: Key, source: str, output: Output, exchange: Exchange) -> Answer:
        reply, others, caller = exchange
        if reply is not None and reply.performative == "propose" and is_proposal(reply):
            for each in self._host.waiting(self._agent, *key):
                if each.proposal.reply_with == reply.reply_with:
                    return write_proposal(each), state_of(each)
        text, state = ("", None) if reply is None else (reply.content or "", STATES.get(reply.performative))
        written = write_reply(text, output.text, reply, others)
        if caller.error is None or (reply is None and caller.resumes is None):
            return written, state
        if report := self._report(key[0], source, output, caller):
            written.parts.add(text=report).metadata["report"] = True
        return written, FAILED if reply is None else state

    def _report(self, partner: str, source: str, output: Output, caller: Caller) -> str:
        """Returns the traceback, and the calls that ran. A partner who cannot run code gets only the tools' names."""
        calls, error = output.calls_made(), caller.error
        if self._hides_code or not any(self._definition.admits(partner, each) for each in ("order", "request")):
            names = dict.fromkeys(TOOL_IN_LOG.findall(calls))
            return f"These tools had already run, and are not undone: {', '.join(names)}" if names else ""
        if not isinstance(error, StrobeError) or isinstance(error, StoreError):
            return calls
        report = Output(self._max_size).before(programs.report_of(error, source, has_waited=caller.has_asked))
        return f"{report}\n{calls}" if calls else report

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
