"""The initiator's role in every protocol: it follows the table for each participant, and keeps the deadlines.

What is not in a table, such as which bid wins, is asked of whoever started the run, by moving it to another phase.
"""

from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from strobe.agents.changes import (
    BeginRound,
    DropPart,
    DropRun,
    Move,
    PutRun,
    SetCancelling,
    SetDeadline,
    SetPhase,
    Wake,
)
from strobe.agents.message import Message, assemble
from strobe.agents.model import Phase, Run
from strobe.agents.protocols import unexpected
from strobe.agents.replies import failure
from strobe.agents.state.society import State, Step
from strobe.agents.transitions import CANCEL, INITIATOR_ACTS, OWES, OWES_ANSWER, OWES_RESULT, TABLES
from strobe.errors import UnknownAgent

# How the `reply-with` of a cancel ends, which tells its answer from a message that crossed it.
CANCEL_MARK = ".cancel"


class Decision(NamedTuple):
    """The bidders who win or, if there is a revised task, who are called again. The others are rejected."""

    bidders: frozenset[str] = frozenset()
    revised_task: str | None = None


def start(run: Run, performative: str, state: State) -> list[Step]:
    """Calls the participants. One that nothing could deliver to has failed at once."""
    due = _after(run.deadline, state)
    moves, opening = _call(run, performative, list(run.states), run.content, 1, due)
    steps: list[Step] = [PutRun(run), *moves]
    for message in opening:
        name = message.receiver or ""
        if name in state.agents or state.mailbox.is_carried(message) or _may_answer(name, run, state):
            steps.append(message)
        else:
            steps.append(Move(run, [name], "failed", *failure(message, UnknownAgent(f"no agent is named {name!r}"))))
    return [*steps, partial(advance, run)]


def receive(message: Message, state: State) -> list[Step]:
    """Takes a participant's message."""
    performative, name = message.performative, message.sender or ""
    run = state.ledger.runs.get(message.conversation_id or "")
    if run is None or run.phase is Phase.ENDED:
        return _after_the_end(message)
    if (before := run.states.get(name)) is None:
        return [*unexpected.without_exchange(message)]
    if (row := TABLES[run.protocol].get(before)) is None:
        return _after_the_end(message)
    if name in run.cancelling and _answers_cancel(message):
        after = CANCEL["cancelling"][performative]
        after = before if after in CANCEL else after
        others = tuple(other for other in run.cancelling if other != name)
        steps: list[Step] = [SetCancelling(run, others), Move(run, [name], after, message)]
        if after in OWES:
            steps.append(SetDeadline(run, _after(run.result_deadline, state)))
        return [*steps, partial(advance, run)]
    found = row.get(performative)
    if found is None or performative in INITIATOR_ACTS or (run.round > 1 and _is_stale(run, before, message)):
        if performative != "not-understood":
            return [*unexpected.out_of_turn(message)]
        if unexpected.lets_exchange_go_on(message):
            return []
        found = "not-understood"
    steps = [Move(run, (name,), found, message)]
    if found == "agreed" and not run.cancelling:
        steps.append(SetDeadline(run, _after(run.result_deadline, state)))
    # The subscriber hears an update before the run goes on.
    if len(run.owing) <= 1 and not (found == "active" and performative == "inform"):
        steps.append(partial(advance, run))
    return steps


def updated_run(message: Message, steps: list[Step]) -> Run | None:
    """The subscription, if the steps that `receive` gave for the message take it as an update."""
    if message.performative == "inform" and steps and isinstance(move := steps[0], Move) and move.state == "active":
        return move.run
    return None


def advance(run: Run, state: State) -> list[Step]:
    """Takes the initiator's next step, if it is waiting for nobody."""
    if run.owing or run.cancelling or run.phase is not Phase.OPEN or not _is_running(run, state):
        return []
    steps: list[Step] = [] if run.due is None else [SetDeadline(run, None)]
    if "bid" in run.states.values():
        return [*steps, SetPhase(run, Phase.DECIDING)]
    if "active" in run.states.values():
        return steps if run.client is None else [*steps, Wake(run.client.answered)]
    return [*steps, DropRun(run) if run.origin is None else SetPhase(run, Phase.ENDED)]


def bids_of(run: Run) -> list[Message]:
    """The proposals that await an answer, in the order of the bidders."""
    return [run.bids[name] for name, stage in run.states.items() if stage == "bid"]


def answer_bids(run: Run, decision: Decision, state: State) -> list[Step]:
    if not _is_running(run, state):
        return []
    picked = frozenset() if run.cancelled else decision.bidders
    bidders = [name for name, stage in run.states.items() if stage == "bid" and name not in run.cancelling]
    chosen, rejected = [name for name in bidders if name in picked], [name for name in bidders if name not in picked]
    steps: list[Step] = [SetPhase(run, Phase.OPEN), Move(run, rejected, "rejected")]
    steps += _say(run, "reject-proposal", rejected, run.content, run.parameters)
    if chosen and decision.revised_task is not None:
        moves, calls = _call(run, "cfp", chosen, decision.revised_task, run.round + 1, _after(run.deadline, state))
        steps += [*moves, *calls]
    elif chosen:
        due = _after(run.result_deadline, state)
        parameters = {**run.parameters, "reply_with": f"{run.conversation_id}.award", "reply_by": due}
        steps += [SetDeadline(run, due), Move(run, chosen, "awarded")]
        steps += _say(run, "accept-proposal", chosen, run.content, parameters)
    return [*steps, partial(advance, run)]


def cancel(run: Run, state: State) -> list[Step]:
    names = [name for name in run.live() if name not in run.cancelling]
    if not (names and _is_running(run, state)):
        return []
    due = _after(run.deadline, state)
    return [SetCancelling(run, (*run.cancelling, *names)), SetDeadline(run, due), *_cancels(run, names)]


def abandon(run: Run, state: State) -> list[Step]:
    """Cancels, and waits for no answer."""
    if not _is_running(run, state):
        return []
    names = run.live()
    return [*_cancels(run, names), Move(run, names, "cancelled"), DropRun(run)]


def silent(run: Run) -> list[str]:
    """The participants that the run's deadline is for."""
    return [name for name in run.states if name in run.owing or name in run.cancelling]


def time_out(run: Run, state: State) -> list[Step]:
    if run.due is None or not _is_running(run, state):
        return []
    if run.due > state.clock.now():
        return [SetDeadline(run, run.due)]
    names = silent(run)
    # Those who took the work on are told that nobody waits for it any more.
    at_work = [name for name in names if run.states[name] in OWES_RESULT and name not in run.cancelling]
    steps: list[Step] = [SetDeadline(run, None), *_cancels(run, at_work)]
    for name in names:
        part = state.ledger.part(name, run.initiator, run.conversation_id)
        if part is not None and part.state in OWES_ANSWER and run.states[name] in OWES_ANSWER:
            steps.append(DropPart(part))
    return [*steps, Move(run, names, "silent"), partial(advance, run)]


def _is_running(run: Run, state: State) -> bool:
    return state.ledger.runs.get(run.conversation_id) is run


def _may_answer(outsider: str, run: Run, state: State) -> bool:
    return outsider in state.services.offers or (run.origin and run.origin.sender) == outsider


def _after(seconds: float, state: State) -> datetime:
    return state.clock.now() + timedelta(0, seconds)


def _after_the_end(message: Message) -> list[Step]:
    if message.performative == "propose":
        return [unexpected.answer(message, "reject-proposal", "late")]
    return [] if (message.in_reply_to or "").endswith(CANCEL_MARK) else [*unexpected.without_exchange(message)]


def _call(
    run: Run, performative: str, names: list[str], content: str, round: int, due: datetime
) -> tuple[list[Step], list[Message]]:
    """The changes that begin a round, and its messages."""
    stage = TABLES[run.protocol]["start"][performative]
    parameters = {**run.parameters, "reply_with": f"{run.conversation_id}.{round}", "reply_by": due}
    moves: list[Step] = [BeginRound(run, round, content), SetDeadline(run, due), Move(run, names, stage)]
    return moves, _say(run, performative, names, content, parameters)


def _say(run: Run, performative: str, names: list[str], content: str, parameters: dict[str, Any]) -> list[Message]:
    sent, replies = [], run.replies
    for name in names:
        own = parameters
        if replies and (theirs := replies[name].parameters) and ("reply_with" in theirs or "addresses" in theirs):
            own = _answering(theirs, parameters)
        sent.append(assemble(performative, run.initiator, name, content, own))
    return sent


def _cancels(run: Run, names: list[str]) -> list[Message]:
    parameters = {**run.parameters, "reply_with": run.conversation_id + CANCEL_MARK}
    return [assemble("cancel", run.initiator, name, run.content, parameters) for name in names]


def _is_stale(run: Run, stage: str, message: Message) -> bool:
    """Whether the message answers the call of an earlier round."""
    return stage == "called" and message.in_reply_to not in (None, f"{run.conversation_id}.{run.round}")


def _answers_cancel(message: Message) -> bool:
    return message.performative in CANCEL["cancelling"] and (message.in_reply_to or CANCEL_MARK).endswith(CANCEL_MARK)


def _answering(theirs: dict[str, Any], parameters: dict[str, Any]) -> dict[str, Any]:
    """JADE's bidders take only an answer that names their bid."""
    if "reply_with" in theirs:
        parameters = {**parameters, "in_reply_to": theirs["reply_with"]}
    if "addresses" in theirs:
        parameters = {**parameters, "addresses": theirs["addresses"]}
    return parameters
