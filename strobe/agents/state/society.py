"""All of a society's tables, and which of them applies each kind of change."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from random import Random, SystemRandom
from typing import Any, TypeAlias

from strobe._core import Audience, Mutex
from strobe.agents import changes
from strobe.agents.changes import Change, Envelope
from strobe.agents.clock import Clock
from strobe.agents.definition import Definition
from strobe.agents.message import Message, message_size
from strobe.agents.model import Asker, Caller
from strobe.agents.replies import log_message
from strobe.agents.state.agenda import Agenda
from strobe.agents.state.conversations import Conversations
from strobe.agents.state.directory import Services
from strobe.agents.state.holdings import Holdings
from strobe.agents.state.ledger import Ledger
from strobe.agents.state.mailbox import Mailbox
from strobe.agents.state.questions import Questions
from strobe.agents.state.receipts import Receipts
from strobe.agents.state.scheduler import Policy
from strobe.agents.state.timers import TimerTable
from strobe.agents.transcript import Line, erase_lines
from strobe.calls import Watcher
from strobe.environment import mark_conversation, set_keeper

# What a commit is made of: a change, a message to post, or a transition, which is a function of the state that gives
# further steps. A transition sees all the steps before it, alters nothing itself, and calls none of the user's code.
Step: TypeAlias = "Change | Message | Callable[[State], list[Step]]"


class AgentState:
    """One agent: its definition and its own tables."""

    __slots__ = (
        "bases",
        "callers",
        "conversations",
        "definition",
        "erasure_listeners",
        "facade",
        "make_watcher",
        "max_queued",
        "name",
        "questions",
        "shared",
        "shared_lock",
    )

    def __init__(self, definition: Definition, conversations: Conversations, max_queued: int | None) -> None:
        self.name, self.definition, self.conversations = definition.name, definition, conversations
        self.max_queued = max_queued
        self.facade: Any = None  # the `Agent` that users hold
        self.bases: Any = None  # what a store knows of its global environment
        self.erasure_listeners: list[Callable[[str], object]] = []  # each is told of a partner who has been erased
        self.callers: dict[tuple[str | None, str | None], list[Caller]] = {}  # by sender and conversation-id
        self.make_watcher: Callable[[], Watcher] | None = None  # for the turns of callers who have left
        self.questions = Questions()
        self.shared = dict(definition.shared)  # the text of each value
        self.shared_lock = Mutex("another turn holds the shared state, and this one cannot wait for it")

    def caller_of(self, message: Message) -> Caller | None:
        """Returns who awaits the reply to this very message at a server, or None."""
        for caller in self.callers.get((message.sender, message.conversation_id), ()):
            if caller.message is message or caller.resumes is message:
                return caller
        return None


@dataclass(slots=True)
class AddAgent(Change):
    agent: AgentState


class State:
    def __init__(
        self,
        *,
        clock: Clock,
        seed: int | None,
        policy: Policy,
        max_queued: int,
        max_bytes: int,
        receipt_bytes: int,
        transcript: int | None,
    ) -> None:
        self.clock, self._seed = clock, seed
        self.audience = Audience(clock.moment, log_message)
        self.lines: deque[Line] | None = None if transcript is None else deque(maxlen=transcript)
        self._random = SystemRandom() if seed is None else Random(seed)
        self.agents: dict[str, AgentState] = {}
        self.holdings = Holdings(max_bytes)
        self.mailbox = Mailbox(max_queued, policy, self.holdings)
        self.deadlines = Agenda()  # of questions and of protocols
        self.timers = TimerTable(self.holdings)
        self.ledger = Ledger(self.new_id(), self.holdings)
        self.services = Services()
        self.receipts = Receipts(receipt_bytes)
        self.askers: dict[str, Asker] = {}  # by ticket
        self.appliers = self._appliers()

    def new_id(self) -> str:
        return f"id-{self._random.getrandbits(64):016x}"

    def avoid_id(self, stored: str) -> None:
        """Keeps a seeded society from giving a new question or run the name of one that it has stored."""
        if self._seed is not None:
            self._random.seed(f"{self.new_id()} {stored}")

    def lane_of(self, message: Message) -> Hashable | None:
        """Names the conversation that will take a message with one receiver. It is None if the message is to leave."""
        receiver, sender = message.receiver, message.sender or ""
        if message.parameters is None:
            return (receiver, sender) if receiver in self.agents else None
        if message.protocol is not None:
            is_local = receiver in self.agents or self.ledger.claims(message)
            return (receiver, sender, message.conversation_id) if is_local else None
        if (agent := self.agents.get(receiver or "")) is None:
            return None
        question = agent.questions.answered_by(message)
        return receiver, agent.definition.key(sender, message) if question is None else question.conversation

    def put_back_work(self) -> None:
        """Makes every message, deadline and job that was taken wait again, as of the next `rebuild`."""
        self.mailbox.put_back_deliveries()
        for agenda in (self.deadlines, self.timers.once, self.timers.repeating):
            for due in agenda.pending.values():
                due.is_taken = False
        for run in self.ledger.runs.values():
            run.is_taken = False

    def rebuild(self) -> None:
        for table in (self.holdings, self.mailbox, self.deadlines, self.timers, self.ledger, self.receipts):
            table.rebuild()
        for agent in self.agents.values():
            agent.conversations.rebuild()
            agent.questions.rebuild()

    def clear(self, error: Exception | None) -> None:
        """Forgets all that is under way, and ends the waits for it. The conversations and the shared state stay."""
        self.ledger.clear(error)
        self.timers.clear()
        self.services.providers, self.services.offers = {}, {}
        self.mailbox.envelopes, self.deadlines.pending, self.holdings.items = {}, {}, {}
        for agent in self.agents.values():
            agent.questions.by_name = {}
        self.rebuild()
        for asker in list(self.askers.values()):
            asker.set()
        self.askers.clear()

    def _appliers(self) -> dict[type, Callable[[Any], object] | None]:
        mailbox, ledger = self.mailbox, self.ledger
        return {
            AddAgent: self._add_agent,
            changes.Recall: self._recall,
            Envelope: mailbox.add,
            changes.Admit: mailbox.admit,
            changes.Consume: mailbox.consume,
            changes.Release: mailbox.release,
            changes.OpenConversation: self._open_conversation,
            changes.KeepTurn: lambda change: change.apply(),
            changes.CloseConversation: self._close_conversation,
            changes.SetShared: lambda change: self.agents[change.agent].shared.update(change.texts),
            changes.PutQuestion: self._put_question,
            changes.Decide: lambda change: setattr(change.question, "approved", change.approved),
            changes.DropQuestion: self._drop_question,
            changes.PutReceipt: self.receipts.put,
            changes.DropReceipt: self.receipts.drop,
            changes.PutTimer: lambda change: self.timers.put(change, self.audience.cause),
            changes.DropTimer: self.timers.drop,
            changes.PutRun: self._put_run,
            changes.DropRun: self._drop_run,
            changes.BeginRound: ledger.begin_round,
            changes.Move: ledger.move,
            changes.SetCancelling: ledger.set_cancelling,
            changes.SetDeadline: self._set_deadline,
            changes.SetPhase: lambda change: ledger.set_phase(change.run, change.phase, self.audience.cause),
            changes.PutPart: ledger.put_part,
            changes.DropPart: ledger.drop_part,
            changes.SetService: self.services.set,
            changes.Erase: self._erase,
            changes.EraseTranscript: self._erase_transcript,
            changes.Withdraw: mailbox.withdraw,
            changes.Unaddress: lambda change: setattr(change.question, "message", change.message),
            changes.Strike: ledger.strike,
            changes.Answer: self._answer,
            changes.Wake: lambda change: change.signal.set(),
            # Only a store has a table for these.
            **dict.fromkeys([changes.SaveConversation, changes.Forward, changes.SetRoute]),
        }

    def _recall(self, recall: changes.Recall) -> None:
        if (apply := self.appliers[type(recall.change)]) is not None:
            apply(recall.change)

    def _add_agent(self, change: AddAgent) -> None:
        agent = self.agents[change.agent.name] = change.agent
        if agent.max_queued is not None:
            self.mailbox.bound(agent.name, agent.max_queued)

    def _open_conversation(self, change: changes.OpenConversation) -> None:
        if change.keeper is not None:
            set_keeper(change.environment, change.keeper)
        agent = self.agents[change.agent]
        mark_conversation(change.environment, agent.definition)
        conversations = agent.conversations
        if conversations.leaves_notices:
            conversations.clear_notice(change.key)
        if change.appending is None:
            conversations.put(change.key, change.environment, self.clock.timestamp)

    def _close_conversation(self, change: changes.CloseConversation) -> None:
        self.agents[change.agent].conversations.close(change.key, change.leaves_notice)

    def _put_question(self, change: changes.PutQuestion) -> None:
        question = change.question
        self.agents[question.agent].questions.put(question)
        self.deadlines.set(question, question.message.reply_by, self.audience.cause)
        size = message_size(question.message) + message_size(question.serving)
        self.holdings.hold(question, question.serving.sender or "", size)

    def _drop_question(self, change: changes.DropQuestion) -> None:
        question = change.question
        self.agents[question.agent].questions.drop(question)
        self.deadlines.set(question, None, None)
        self.holdings.release(question)

    def _put_run(self, change: changes.PutRun) -> None:
        self.ledger.put_run(change.run, self.audience.cause)
        self.deadlines.set(change.run, change.run.due, self.audience.cause)

    def _drop_run(self, change: changes.DropRun) -> None:
        self.deadlines.set(change.run, None, None)
        self.ledger.drop_run(change.run)

    def _set_deadline(self, change: changes.SetDeadline) -> None:
        change.run.due = change.due
        self.deadlines.set(change.run, change.due, self.audience.cause)

    def _erase(self, change: changes.Erase) -> None:
        self.receipts.erase(*change.pairing)
        self.agents[change.pairing.agent].conversations.erase(change.pairing.partner)

    def _erase_transcript(self, change: changes.EraseTranscript) -> None:
        def is_erased(line: Line) -> bool:
            return change.cause in (None, line[0], line[1]) and change.pairing.covers(line[3])

        pending = self.audience.pending
        pending[:] = [each for each in pending if callable(each) or not is_erased(each)]
        if self.lines is not None:
            erase_lines(self.lines, is_erased)

    def _answer(self, change: changes.Answer) -> None:
        if change.reply is not None and change.asker.reply is None:
            change.asker.reply = change.reply
            if self.audience.is_listening:
                log_message(self.audience.note(change.reply), change.reply)
        self.askers.pop(change.asker.ticket, None)  # Ctrl-C may have kept its caller from doing so
        change.asker.set()
