"""What a run asks of whoever started it: to choose among bids, to hear an update, and to hear the end.

A Python caller gave functions. Guest code left procedures in the conversation of the run's `origin`.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from strobe._core import MessageTurn, Route
from strobe.agents.changes import DropRun, Outcome
from strobe.agents.languages import as_heard
from strobe.agents.message import Message
from strobe.agents.model import Client, Phase, Run
from strobe.agents.protocols import initiator
from strobe.agents.protocols.initiator import Decision
from strobe.agents.replies import logger
from strobe.agents.transitions import SUBSCRIBE
from strobe.agents.turns.callers import later_turn
from strobe.agents.turns.jobs import Job, Work, as_job, call, then
from strobe.agents.turns.outgoing import cleared, guest_messages
from strobe.agents.turns.turn import serve, tidy_if_failed
from strobe.errors import EvalError
from strobe.values import Suspended

DECIDE, UPDATE, DONE, FORGET = (
    Route(f"%protocol-{name}", None, True) for name in ("decide", "update", "done", "forget")
)


def take_answer(turn: MessageTurn) -> Work:
    """For a participant's message to a run that was started here."""
    kernel, message = turn.kernel, turn.message
    outcome = turn.outcome([], False)
    if turn.source is None or (message.protocol or "").lower() == SUBSCRIBE:
        with kernel.lock:
            kernel.require_current(turn.epoch)
            steps = initiator.receive(message, kernel.state)
            if (run := initiator.updated_run(message, steps)) is not None:
                kernel.commit(Outcome(steps, epoch=turn.epoch, cause=turn.number))
                return _notify(turn, run, message)
        if objections := [step for step in steps if isinstance(step, Message)]:
            outcome.sent = objections  # where `ask` finds its reply
            return outcome
    outcome.changes.append(partial(initiator.receive, message))
    return outcome


def attend_to(turn: MessageTurn, run: Run) -> Job[Outcome]:
    """Does the job that the run's phase calls for."""
    if run.phase is Phase.DECIDING:
        return (yield from _decide(turn, run))
    if run.phase is Phase.ORPHANED:
        return Outcome([partial(initiator.abandon, run)], epoch=turn.epoch)
    outcomes = [
        [name, stage, *(_parts(turn, run.replies[name]) if name in run.replies else ())]
        for name, stage in run.states.items()
    ]
    work = _call_guest(turn, run, DONE, outcomes)
    outcome = yield from as_job(then(work, partial(tidy_if_failed, turn, FORGET, run.conversation_id)))
    outcome.changes.insert(0, DropRun(run))
    return outcome


def _notify(turn: MessageTurn, run: Run, update: Message) -> Job[Outcome]:
    outcome = turn.outcome([], False)
    if run.origin is not None:
        outcome = yield from as_job(_call_guest(turn, run, UPDATE, _parts(turn, update)))
    elif (client := run.client) is not None and client.on_update is not None:
        try:
            yield from call(turn, client.on_update, update)
        except Exception as error:
            logger.warning("%r failed on an update from %r", run.initiator, update.sender, exc_info=error)
            client.error = client.error or error
    outcome.changes.append(partial(initiator.advance, run))
    return outcome


def _decide(turn: MessageTurn, run: Run) -> Job[Outcome]:
    """Every bid is answered, even if choosing fails, so that none stays binding."""
    outcome, decision, bids = turn.outcome([], False), Decision(), initiator.bids_of(run)

    def conclude(turn: MessageTurn, result: object) -> list[Message]:
        nonlocal decision
        decision = _guest_decision(turn, result)
        return []

    if not run.cancelled and run.client is not None:
        decision = yield from _python_decision(turn, run, run.client, bids)
    elif not run.cancelled and run.origin is not None:
        serve(turn, run.origin)
        arguments = run.conversation_id, run.round, [_parts(turn, bid) for bid in bids]
        outcome = yield from as_job(later_turn(turn, DECIDE, arguments, conclude))
    outcome.changes.append(partial(initiator.answer_bids, run, decision if turn.failure is None else Decision()))
    return outcome


def _python_decision(turn: MessageTurn, run: Run, client: Client, bids: list[Message]) -> Job[Decision]:
    choose, revise = client.choose, client.revise
    try:
        revision = None if revise is None else (yield from call(turn, revise, list(bids), run.round))
        match revision:
            case None:
                return Decision(_bidders("choose", choose and (yield from call(turn, choose, list(bids))), bids))
            case (str(task), called_again):
                return Decision(_bidders("revise", called_again, bids), task)
        raise TypeError(f"revise must return None, or a pair of a task's text and bids, not {revision!r}")
    except Exception as error:
        logger.warning("%r rejects every bid, having failed to choose", run.initiator, exc_info=error)
        client.error = error
        return Decision()


def _bidders(role: str, chosen: object, bids: list[Message]) -> frozenset[str]:
    picked: list[Any] = [] if chosen is None else list(chosen) if isinstance(chosen, Iterable) else [chosen]
    offered = set(map(id, bids))
    if isinstance(chosen, str) or not offered.issuperset(map(id, picked)):
        raise TypeError(f"{role} must pick among the bids that it is given: one, a list or None, not {chosen!r}")
    return frozenset(bid.sender for bid in picked)


def _guest_decision(turn: MessageTurn, result: object) -> Decision:
    # A guest that calls another turn's continuation can make this one return anything.
    match _unsuspended(result):
        case (str() | False as task, list(names)) if all(isinstance(name, str) for name in names):
            turn.kernel.state.holdings.require_room(turn.partner, len(task or "") * (1 + len(names)))
            return Decision(frozenset(names), task if isinstance(task, str) else None)
    raise EvalError("choose did not return")


def _call_guest(turn: MessageTurn, run: Run, route: Route, argument: object) -> Work:
    """What the procedure returns is sent, as an answer to the message that began the run."""
    assert run.origin is not None
    serve(turn, run.origin)
    return later_turn(turn, route, (run.conversation_id, argument), _speech)


def _speech(turn: MessageTurn, result: object) -> list[Message]:
    return cleared(turn, guest_messages(_unsuspended(result)))


def _unsuspended(result: object) -> object:
    if isinstance(result, Suspended):
        raise EvalError("this turn cannot be suspended, by ask or by suspend")
    return result


def _parts(turn: MessageTurn, message: Message) -> list[object]:
    return [message.performative, message.sender, *as_heard(message, turn.agent.definition.language)]
