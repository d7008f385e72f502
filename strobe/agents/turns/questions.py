"""The host's side of a guest's `ask`: posing a question, and going on when its reply or its deadline comes.

The continuation is in the conversation's environment (see dialogue.scm). Here is only plain data.
"""

from functools import cache, partial

from strobe._core import MessageTurn, Route, running_turn
from strobe.agents.arguments import checked_duration
from strobe.agents.changes import Decide, DropQuestion, Outcome, PutQuestion
from strobe.agents.languages import as_heard, common_language, for_python
from strobe.agents.message import Message, assemble, revised
from strobe.agents.model import Question
from strobe.agents.offload import Offload
from strobe.agents.receipts import receipt_for
from strobe.agents.replies import CutShort, NotPermitted
from strobe.agents.state.society import State, Step
from strobe.agents.turns import conversations, proposals
from strobe.agents.turns.callers import for_its_caller
from strobe.agents.turns.closing import answer_asker
from strobe.agents.turns.jobs import Job, as_job, call, holding, then
from strobe.agents.turns.turn import serve, take_turn, tidy_if_failed
from strobe.approvals import approved_among
from strobe.errors import EvalError

FORGET = Route("%forget-question!", None, True)
# What a question hears once its receiver has been erased. The error of a missed deadline would name the receiver.
UNADDRESSED = Message(
    "failure", content='(failure erased "ask: the one who was asked has been erased")', language="scheme"
)


def pose(receiver: str, performative: str, content: str, seconds: float | bool) -> str:
    """What `ask` calls just before it ends the turn. Gives the question's name.

    If the turn has calls to be approved, it is those that are put, to the partner, and the arguments are not used.
    """
    if (turn := running_turn()) is None:
        raise EvalError("ask works only in the turn of a message")
    agent, serving, name = turn.agent, turn.message, turn.kernel.state.new_id()
    if turn.calls is not None and turn.calls.approvals:
        message = proposals.proposal(agent.name, turn.partner, turn.calls.approvals)
    else:
        message = _asked(turn, receiver, performative, content, seconds)
    message = revised(message, reply_with=name, conversation_id=serving.conversation_id, priority=serving.priority)
    ticket = name if turn.resumed is None else turn.resumed.ticket
    turn.question = Question(name, agent.name, turn.key, message, serving, ticket, turn.route.reply or "")
    return name


def _asked(turn: MessageTurn, receiver: str, performative: str, content: str, seconds: float | bool) -> Message:
    state, agent = turn.kernel.state, turn.agent
    if not (receiver and performative):
        raise NotPermitted("a message's performative and receiver must not be empty")
    agent.definition.require_reach(turn.partner, receiver)
    if receiver == turn.partner and (caller := agent.caller_of(turn.message)) is not None and not caller.can_be_asked:
        raise EvalError("ask: a program cannot ask its own caller; return a value, and go on in another call")
    try:
        deadline = None if seconds is False else state.clock.now() + checked_duration("the time to wait", seconds)
    except ValueError as error:
        raise EvalError(str(error)) from None
    message = revised(assemble(performative.lower(), agent.name, receiver, content, None), reply_by=deadline)
    language = common_language(state.agents, [receiver], agent.definition.language)
    if agent.definition.language == "python" or receiver not in state.agents:
        return revised(message, language=language)
    return for_python(message) if language == "python" else message


def resume(turn: MessageTurn, question: Question, reply: Message | None) -> Job[Outcome | None]:
    """Goes on from the `ask` that this reply, or the lack of one, answers. None if the question is no longer open."""
    yield from holding(turn, question.lock)
    conversations.sweep(turn.kernel, turn.agent, question.conversation)
    if not turn.agent.questions.is_open(question):
        return None
    heard: tuple[object, ...]
    if proposals.is_proposal(question.message):
        heard = told, _ = proposals.decided(question.message, reply)
        yield from _use_up(turn, question, told)
        if not turn.agent.questions.is_open(question):
            return turn.outcome([], False)
    else:
        language = turn.agent.definition.language
        heard = (False, "", False) if reply is None else (reply.performative, *as_heard(reply, language))
    serve(turn, question.serving)
    turn.resumed = question
    outcome = yield from for_its_caller(turn, _go_on(turn, question, heard))
    if not turn.agent.questions.is_open(question):
        return turn.outcome([], False)  # its conversation was closed meanwhile, which has told the partner
    _settle(turn, question, outcome)
    return outcome


def _use_up(turn: MessageTurn, question: Question, told: list[bool | str]) -> Job[None]:
    """Makes the decision durable before any call runs, so that no crash lets one run twice. A second fails the turn."""
    if question.approved is not None:
        turn.failure = CutShort(proposals.account_of(question))
    if turn.failure is not None:
        return
    kernel, approved = turn.kernel, [each.id for each in approved_among(proposals.approvals_in(question.message), told)]

    def decide(state: State) -> list[Step]:
        return [Decide(question, approved), PutQuestion(question)] if turn.agent.questions.is_open(question) else []

    kernel.commit(Outcome([decide], epoch=turn.epoch, cause=turn.number))
    if kernel.journal.is_durable:
        yield from call(turn, Offload, partial(kernel.sync, turn.epoch))


def _go_on(turn: MessageTurn, question: Question, heard: tuple[object, ...]) -> Job[Outcome]:
    work = take_turn(turn, _route(question.usual_reply), (question.name, *heard))
    return (yield from as_job(then(work, partial(tidy_if_failed, turn, FORGET, question.name))))


def time_out(turn: MessageTurn, question: Question) -> Job[Outcome]:
    outcome = yield from resume(turn, question, UNADDRESSED if question.message.receiver is None else None)
    return turn.outcome([], False) if outcome is None else outcome


def _settle(turn: MessageTurn, question: Question, outcome: Outcome) -> None:
    """Adds the end of the question to the outcome, and gives the partner's reply to a `Society.ask` that awaits it."""
    state, serving = turn.kernel.state, question.serving
    outcome.changes.insert(0, DropQuestion(question))
    if serving.id is not None:
        receipt = receipt_for(serving, outcome.sent, state.clock.timestamp(), is_new=False)
        if receipt.receipt.replies:
            outcome.changes.append(receipt)
    # A retry may begin to wait before the commit. It then gets a reply that is posted too.
    if is_awaited := question.ticket in state.askers:
        reply = outcome.take_reply(serving.sender)
    else:
        reply = next((each for each in outcome.sent if each.receiver == serving.sender), None)
    if reply is not None or turn.question is None:
        outcome.changes.append(partial(answer_asker, question.ticket, reply, is_awaited))


@cache
def _route(usual_reply: str) -> Route:
    return Route("%resume-question", usual_reply, True)
