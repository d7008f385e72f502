"""Where every protocol stands. An exchange is forgotten as soon as it reaches an end."""

from collections import OrderedDict
from collections.abc import Hashable
from itertools import count
from sys import getsizeof
from typing import Any

from strobe.agents.changes import BeginRound, DropPart, Move, PutPart, SetCancelling, Strike
from strobe.agents.message import Message, message_size
from strobe.agents.model import Part, Phase, Run
from strobe.agents.state.holdings import Holdings
from strobe.agents.transitions import OWES, TABLES


class Ledger:
    """`mark` is in the id of every run that is started here."""

    def __init__(self, mark: str, holdings: Holdings) -> None:
        self._mark, self._started, self._holdings = f"-{mark}-", count(1), holdings
        self._adopted: set[tuple[str, str]] = set()  # the runs that came from a store, by initiator and id
        self.runs: dict[str, Run] = {}
        # The runs whose phase has a job that nobody has taken.
        self.ready: OrderedDict[Run, None] = OrderedDict()
        # By agent and partner, then by conversation id.
        self.guest_runs: dict[tuple[str, str], dict[str, Run]] = {}
        self.parts: dict[tuple[str, str], dict[str | None, Part]] = {}
        # By publisher and topic, then by subscriber and conversation id.
        self.subscriptions: dict[tuple[str, str | None], dict[tuple[str, str | None], Part]] = {}
        # The parts that have a `reply_to`, by agent, that name and conversation id.
        self.redirected: dict[tuple[str, str, str | None], Part] = {}

    # The initiator's side

    def new_conversation_id(self, initiator: str) -> str:
        return f"{initiator}{self._mark}{next(self._started)}"

    def claims(self, message: Message) -> bool:
        """Whether the message is for a run that was started here. The id tells, so a finished run need not be kept."""
        conversation_id, receiver = message.conversation_id or "", message.receiver
        if (run := self.runs.get(conversation_id)) is not None:
            return run.initiator == receiver
        return conversation_id.startswith(f"{receiver}{self._mark}") or (receiver, conversation_id) in self._adopted

    def put_run(self, run: Run, cause: int | None) -> None:
        self.runs[run.conversation_id] = run
        if self._mark not in run.conversation_id:
            self._adopted.add((run.initiator, run.conversation_id))
        if run.origin is not None:
            self.guest_runs.setdefault((run.initiator, run.origin.sender or ""), {})[run.conversation_id] = run
            self._charge(run)
            for name, reply in run.replies.items():
                self._holdings.hold((run, name), run.origin.sender or "", message_size(reply))
        self.set_phase(run, run.phase, cause)

    def drop_run(self, run: Run) -> None:
        self.runs.pop(run.conversation_id, None)
        self.ready.pop(run, None)
        if run.origin is not None:
            _discard(self.guest_runs, (run.initiator, run.origin.sender), run.conversation_id)
            for item in (run, *((run, name) for name in run.replies)):
                self._holdings.release(item)
        if (client := run.client) is not None:
            client.choose = client.revise = None
            client.answered.set()
            client.finished.set()

    def begin_round(self, change: BeginRound) -> None:
        run = change.run
        run.round, run.content, run.bids = change.round, change.content, {}
        self._charge(run)

    def move(self, change: Move) -> None:
        run, names, state, reply = change.run, change.names, change.state, change.reply
        for name in names:
            run.states[name] = state
        if state in OWES:
            run.owing.update(names)
        else:
            run.owing.difference_update(names)
        if reply is not None:
            run.replies[names[0]] = reply
            if reply.performative == "propose":
                run.bids[names[0]] = reply
            if run.origin is not None:
                self._holdings.hold((run, names[0]), run.origin.sender or "", message_size(reply))
        elif state == "awarded":
            run.winners = tuple(names)
        if run.cancelling and state not in TABLES[run.protocol]:
            ended = set(names)
            run.cancelling = tuple(name for name in run.cancelling if name not in ended)

    def strike(self, change: Strike) -> None:
        run, name = change.run, change.name
        run.states = {change.alias if each == name else each: state for each, state in run.states.items()}
        run.replies.pop(name, None)
        run.bids.pop(name, None)
        run.owing.discard(name)
        run.winners = tuple(each for each in run.winners if each != name)
        run.cancelling = tuple(each for each in run.cancelling if each != name)
        self._holdings.release((run, name))
        if run.phase is Phase.DECIDING and not (run.bids or run.is_taken):
            run.phase = Phase.OPEN  # nobody is asked to choose among no bids
            self.ready.pop(run, None)

    def set_cancelling(self, change: SetCancelling) -> None:
        change.run.cancelled, change.run.cancelling = True, change.names

    def set_phase(self, run: Run, phase: Phase, cause: int | None) -> None:
        run.phase, run.cause, run.is_taken = phase, cause, False
        if phase is not Phase.OPEN:
            self.ready[run] = None

    def take_ready(self) -> Run:
        run, _ = self.ready.popitem(last=False)
        run.is_taken = True
        return run

    # The participant's side

    def part(self, agent: str, partner: str, conversation_id: str | None) -> Part | None:
        parts = self.parts.get((agent, partner))
        return None if parts is None else parts.get(conversation_id)

    def put_part(self, change: PutPart) -> None:
        part = change.part
        agent, partner, conversation_id = part.agent, part.partner, part.conversation_id
        if (parts := self.parts.get((agent, partner))) is None:
            parts = self.parts[agent, partner] = {}
        parts[conversation_id] = part
        if part.reply_to is not None:
            self.redirected[agent, part.reply_to, conversation_id] = part
        if part.subscribe is not None:
            self.subscriptions.setdefault((agent, part.topic), {})[partner, conversation_id] = part
        if part.size:
            size = part.size + (0 if part.cancel is None else message_size(part.cancel))
            self._holdings.hold((agent, partner, conversation_id), partner, size)

    def drop_part(self, change: DropPart) -> None:
        part = change.part
        agent, partner, conversation_id = part.agent, part.partner, part.conversation_id
        _discard(self.parts, (agent, partner), conversation_id)
        if part.reply_to is not None:
            redirected = self.redirected.get((agent, part.reply_to, conversation_id))
            if redirected is not None and redirected.partner == partner:
                del self.redirected[agent, part.reply_to, conversation_id]
        if part.subscribe is not None:
            _discard(self.subscriptions, (agent, part.topic), (partner, conversation_id))
        if part.size:
            self._holdings.release((agent, partner, conversation_id))

    def rebuild(self) -> None:
        waiting = [run for run in self.runs.values() if run.phase is not Phase.OPEN and not run.is_taken]
        self.ready = OrderedDict.fromkeys(waiting)

    def clear(self, error: Exception | None) -> None:
        """Forgets every exchange. The runs count as cancelled, and their Python callers get the error, if any."""
        for run in list(self.runs.values()):
            self.move(Move(run, run.live(), "cancelled"))
            if run.client is not None and error is not None:
                run.client.error = error
            self.drop_run(run)
        self.parts, self.subscriptions, self.redirected = {}, {}, {}

    def _charge(self, run: Run) -> None:
        if run.origin is not None:
            self._holdings.hold(run, run.origin.sender or "", run_size(run))


def run_size(run: Run) -> int:
    """About how many bytes a run that Scheme code started holds, apart from its replies."""
    names = sum(100 + len(name) for name in run.states)
    return names + getsizeof(run.content) + (0 if run.origin is None else message_size(run.origin))


def _discard(index: dict[Any, dict[Any, Any]], outer: Hashable, inner: Hashable) -> None:
    if (entries := index.get(outer)) is not None:
        entries.pop(inner, None)
        if not entries:
            del index[outer]
