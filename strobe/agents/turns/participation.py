"""A message to a participant in a protocol: its exchange moves on in a commit of its own, and then it gets its turn.

The first commit lets a reply that the turn sends by `Society.send` find the exchange.
"""

from functools import partial

from strobe._core import QUESTIONS, MessageTurn, Route
from strobe.agents.changes import Admit, Envelope, Outcome, PutPart, Recall
from strobe.agents.journal import Lengthy
from strobe.agents.languages import language_of
from strobe.agents.message import Message
from strobe.agents.model import Part
from strobe.agents.protocols import participant, unexpected
from strobe.agents.replies import objection
from strobe.agents.transitions import INITIATOR_ACTS
from strobe.agents.turns import conversations
from strobe.agents.turns.handlers import handle
from strobe.agents.turns.jobs import Job, Work, as_job, then
from strobe.agents.turns.routes import take_other_language
from strobe.agents.turns.turn import environment_for, failed, loading, take_turn
from strobe.environment import Environment
from strobe.values import Symbol

OWN_LANGUAGE_ROUTE = Route("%receive-in-protocol", "inform", True)
TEXT_ROUTE = Route("%receive-text-in-protocol", "inform", True)
# Effects are discarded, or a partner that may only `request` could change its conversation.
EVALUATOR_ROUTE = Route("%answer-by-evaluator", "inform", False)
# The answers of an agent that has no procedure for an act. The other acts need none.
WITHOUT_PROCEDURE = {"cfp": "refuse", "subscribe": "refuse", "accept-proposal": "failure"}


def take_part(turn: MessageTurn, protocol: str) -> Work | None:
    """None if the message is no part of an exchange after all."""
    kernel, agent, message, source = turn.kernel, turn.agent, turn.message, turn.source
    performative, definition, moved = message.performative, agent.definition, None
    if not (isinstance(source, Envelope) and source.is_admitted):
        if agent.conversations.used is not None:
            conversations.sweep(kernel, agent, turn.key)  # or one that has expired would take the new exchange with it
        is_accepted = definition.accepts is None or definition.admits(turn.partner, performative)
        with kernel.lock:
            if kernel.is_unsettled or kernel.epoch != turn.epoch:
                kernel.require_current(turn.epoch)
            if turn.erasure is not kernel.erasure:
                turn.erasure.require_spared(turn)
            part = kernel.state.ledger.part(agent.name, turn.partner, message.conversation_id)
            if part is None and performative not in INITIATOR_ACTS and definition.handler is not None:
                return None  # a handler may play the initiator by hand, and this is then an answer to it
            steps, refusal = participant.arrive(message, protocol, part, is_accepted, kernel.state)
            if refusal is not None:
                return turn.refusal(refusal)
            if isinstance(source, Envelope):
                steps.append(Admit(source))
            else:
                if isinstance(last := steps[-1], PutPart):
                    # No store has an asked message, so its exchange is stored only with its turn.
                    moved, steps[-1] = last.part, Recall(last)
                turn.undo = partial(participant.take_back, message, part, moved)
            kernel.perform(steps)
    work = _call_procedure(turn) if definition.handler is None else handle(turn)
    if moved is not None:
        work = then(work, partial(_store_exchange, moved))
    if performative == "cancel":
        return then(work, partial(_agree_to, message))
    return then(work, partial(_say_no_more, message)) if performative in participant.COMPLAINTS else work


def _call_procedure(turn: MessageTurn) -> Work:
    try:
        environment = environment_for(turn, may_open=True)
    except Lengthy:
        return _load_and_call(turn)
    return _call_in(turn, environment)


def _load_and_call(turn: MessageTurn) -> Job[Outcome]:
    try:
        environment = yield from loading(turn, may_open=True)
    except Exception as error:
        return (yield from as_job(failed(turn, error)))
    return (yield from as_job(_call_in(turn, environment)))


def _call_in(turn: MessageTurn, environment: Environment) -> Work:
    message, performative = turn.message, turn.message.performative
    language, procedure = turn.agent.definition.language, f"on-{performative}"
    is_own = language_of(message, language) == language
    if (procedure.replace("-", "_") if language == "python" else procedure) in environment:
        return take_turn(turn, OWN_LANGUAGE_ROUTE if is_own else TEXT_ROUTE)
    if performative in QUESTIONS:
        return take_turn(turn, EVALUATOR_ROUTE) if is_own else take_other_language(turn)
    if performative in WITHOUT_PROCEDURE:
        refusal = objection(message, WITHOUT_PROCEDURE[performative], "not-supported", Symbol(performative))
        return turn.refusal(refusal)
    return turn.outcome([], False)


def _store_exchange(part: Part, outcome: Outcome) -> Outcome:
    outcome.changes.append(partial(participant.put_again, part))
    return outcome


def _agree_to(cancel: Message, outcome: Outcome) -> Outcome:
    """The agent agrees to a `cancel` unless it answers `failure`."""
    if not any(participant.settles(each, cancel) for each in outcome.sent):
        outcome.sent.append(unexpected.answer(cancel, "inform", "cancelled"))
    return outcome


def _say_no_more(complaint: Message, outcome: Outcome) -> Outcome:
    """The agent has heard that the exchange is over, and cannot prolong it."""
    outcome.sent = [each for each in outcome.sent if not participant.answers(each, complaint)]
    return outcome
