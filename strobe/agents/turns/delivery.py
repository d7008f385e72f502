"""Decides what a message leads to: an earlier reply, a question's continuation, a protocol, a refusal or a turn."""

from strobe._core import MessageTurn
from strobe.agents.changes import Outcome
from strobe.agents.languages import language_of
from strobe.agents.message import Message, assemble
from strobe.agents.model import Question
from strobe.agents.replies import objection
from strobe.agents.transitions import INITIATOR_ACTS, TABLES
from strobe.agents.turns.callbacks import take_answer
from strobe.agents.turns.callers import run_program
from strobe.agents.turns.handlers import handle
from strobe.agents.turns.jobs import Job, Work, as_job
from strobe.agents.turns.participation import take_part
from strobe.agents.turns.questions import resume
from strobe.agents.turns.retries import once
from strobe.agents.turns.routes import OTHER_ROUTE, ROUTES, take_other_language
from strobe.agents.turns.turn import carry_on, failed
from strobe.errors import StrobeError
from strobe.values import Symbol


def deliver(turn: MessageTurn) -> Work:
    """For a message to an agent."""
    message, definition = turn.message, turn.agent.definition
    try:
        if message.parameters is not None and (work := _by_parameters(turn)) is not None:
            return work
        is_screened = definition.accepts is not None and message.performative not in definition.always_accepted
        if is_screened and not definition.admits(turn.partner, message.performative):
            return turn.refusal(objection(message, "refuse", "not-accepted", Symbol(message.performative)))
    except Exception as error:
        return failed(turn, error)
    if definition.handler is not None:
        return handle(turn)
    if message.parameters is not None:
        if (protocol := message.protocol or "").lower().startswith("fipa-"):
            return turn.refusal(objection(message, "not-understood", "unknown-protocol", protocol))
        if language_of(message, definition.language) != definition.language:
            return take_other_language(turn)
    step = turn.run(ROUTES.get(message.performative, OTHER_ROUTE), None)
    return step if type(step) is Outcome and turn.keeper is None else carry_on(turn, step)


def _by_parameters(turn: MessageTurn) -> Work | None:
    """None if the message's parameters leave it an ordinary one."""
    kernel, agent, message = turn.kernel, turn.agent, turn.message
    parameters = message.parameters or {}
    if "id" in parameters and turn.receipt is None:
        return once(turn, deliver)
    turn.key = agent.definition.key(turn.partner, message)
    if agent.callers and (caller := agent.caller_of(message)) is not None and caller.program is not None:
        return run_program(turn, caller.program)
    if "in_reply_to" in parameters:
        if (question := agent.questions.answered_by(message)) is not None:
            # An `agree` only promises the reply.
            return turn.outcome([], False) if message.performative == "agree" else _take_reply(turn, question)
        if turn.source is not None and "protocol" not in parameters and not kernel.journal.owns(agent, turn.partner):
            # It came to the shard of a question that has ended since, and belongs to that of its sender.
            turn.receipt = None
            return turn.outcome([message], False)
    if "reply_to" in parameters and (refusal := _refuse_reply_to(turn)) is not None:
        return turn.refusal(refusal)
    if (protocol := parameters.get("protocol")) is None:
        return None
    if message.performative not in INITIATOR_ACTS and kernel.state.ledger.claims(message):
        return take_answer(turn)
    # A protocol applies `accepts` itself, to the acts that open it.
    return take_part(turn, protocol) if protocol in TABLES or (protocol := protocol.lower()) in TABLES else None


def _take_reply(turn: MessageTurn, question: Question) -> Job[Outcome]:
    try:
        outcome = yield from resume(turn, question, turn.message)
    except StrobeError as error:
        return (yield from as_job(failed(turn, error)))
    return (yield from as_job(deliver(turn))) if outcome is None else outcome


def _refuse_reply_to(turn: MessageTurn) -> list[Message] | None:
    """A reply in the agent's name would otherwise take a partner's words where its guest code cannot send them."""
    state, definition, message, partner = turn.kernel.state, turn.agent.definition, turn.message, turn.partner
    for name in message.reply_to or ():
        reply = assemble("inform", definition.name, name, None, message.parameters)
        # It would pass for the agent's own answer in a protocol that someone else started.
        intrudes = name != partner and message.protocol is not None and state.ledger.claims(reply)
        if intrudes or (name in state.agents and not definition.reaches(partner, name)):
            return objection(message, "refuse", "reply-to-out-of-reach", Symbol(name), to_sender=True)
    return None
