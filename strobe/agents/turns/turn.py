"""The one turn: a procedure of the library runs in a conversation, and what it did is checked and made an outcome.

Every way in comes here, for Scheme, Prolog and Python handlers alike. What goes wrong becomes a `failure`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from strobe._core import QUESTIONS, MessageTurn, Retired, Route, running_turn
from strobe.agents.changes import Change, Outcome, PutQuestion, SaveConversation
from strobe.agents.history import summary_of
from strobe.agents.journal import Lengthy, ReadAhead
from strobe.agents.message import Message, message_size
from strobe.agents.model import TICK, Freshness, Question
from strobe.agents.offload import LengthyOffload, Offload
from strobe.agents.replies import Interrupted, failure
from strobe.agents.state.society import State, Step
from strobe.agents.turns import conversations
from strobe.agents.turns.closing import abandon_question
from strobe.agents.turns.jobs import Job, Work, as_job, call, holding, then
from strobe.agents.turns.outgoing import cleared, guest_messages
from strobe.agents.turns.proposals import is_proposal
from strobe.environment import Environment
from strobe.errors import EvalError, SnapshotError, StoreError
from strobe.values import Suspended

# Gives the messages to send, from the turn and what its procedure returned. If it raises, the turn fails.
Conclusion: TypeAlias = Callable[[MessageTurn, Any], list[Message]]

FRESHNESS, UNCHANGED = dict.fromkeys(QUESTIONS, Freshness.LATEST), Freshness.UNCHANGED


def replies(turn: MessageTurn, result: Any) -> list[Message]:
    """The usual conclusion. Text is the content of the route's reply."""
    if type(result) is str:
        turn.question, sent = None, turn.replies_with(result)
        if turn.source is not None:
            turn.kernel.state.mailbox.require_bytes(sent, turn.partner)
        return sent
    if isinstance(result, Suspended):
        return [_keep_question(turn).message]
    turn.question = None
    return cleared(turn, guest_messages(result))


def take_turn(
    turn: MessageTurn, route: Route, arguments: tuple[Any, ...] | None = None, conclude: Conclusion = replies
) -> Work:
    """Calls the route's procedure, by default on the message. With arguments, it goes on from an earlier turn."""
    return carry_on(turn, turn.run(route, arguments), arguments, conclude)


def carry_on(
    turn: MessageTurn, step: Any, arguments: tuple[Any, ...] | None = None, conclude: Conclusion = replies
) -> Work:
    """Takes the turn on from what `run` gave."""
    try:
        if step is False:
            step = turn.run(turn.route, arguments, environment_for(turn, may_open=not arguments))
        if step is None and turn.failure is None:
            step = turn.outcome(conclude(turn, turn.result()), turn.route.keeps)
        if type(step) is Outcome:
            return step if turn.keeper is None else _recorded(turn, step)
    except Lengthy:
        return _load_and_go_on(turn, arguments, conclude)
    except Exception as error:
        turn.failure = error
    if turn.failure is None:
        return _go_on(turn, step, arguments, conclude)
    if not isinstance(turn.failure, Retired):
        return failed(turn, turn.failure)
    turn.failure = None
    return take_turn(turn, turn.route, arguments, conclude)


def environment_for(turn: MessageTurn, *, may_open: bool) -> Environment:
    """Raises Lengthy if the conversation is large and must be read, and the turn has yet to go through `loading`."""
    kernel, agent, key = turn.kernel, turn.agent, turn.key
    # A turn inside another must not get in line behind it.
    is_patient = turn.is_in_line or running_turn() is not None
    freshness = FRESHNESS.get(turn.message.performative, UNCHANGED) if may_open else UNCHANGED
    if not is_patient and kernel.journal.archive.read_ahead(agent, key, freshness) is not None:
        raise Lengthy
    if may_open:
        return conversations.find_or_open(kernel, agent, key, freshness, turn.epoch, turn, is_patient)
    if (
        turn.outlived_conversation
        or (environment := conversations.find(kernel, agent, key, freshness, is_patient)) is None
    ):
        raise Interrupted("the conversation was closed")
    return environment


def failed(turn: MessageTurn, error: Exception) -> Work:
    """The outcome that only sends a `failure`. A caller of `ask` gets the store's own errors as exceptions instead."""
    if isinstance(error, StoreError) and not turn.has_run and turn.source is None:
        raise error
    if turn.has_run and turn.agent.definition.handler is not None and isinstance(error.__cause__, Exception):
        error = error.__cause__  # the core wraps a handler's exception, as it does any host function's
    turn.failure, turn.question = error, None
    if turn.agent.callers and (caller := turn.agent.caller_of(turn.message)) is not None and caller.error is None:
        caller.error, caller.has_asked = error, turn.resumed is not None
    outcome = turn.outcome(failure(turn.message, error), False)
    return _recorded(turn, outcome) if turn.has_run else outcome


def serve(turn: MessageTurn, message: Message) -> None:
    """Makes the turn one that goes on with an earlier message, in that message's conversation."""
    turn.message, turn.partner = message, message.sender or ""
    turn.key = turn.agent.definition.key(turn.partner, message)
    # Otherwise a partner could keep its conversation for ever by setting a repeating timer.
    turn.is_unprompted = message.performative == TICK


def tidy_if_failed(turn: MessageTurn, route: Route, name: str, outcome: Outcome) -> Work:
    """A failed turn has not let go of the continuation or the callbacks of that name. The route's procedure does."""
    if (error := turn.failure) is None:
        return outcome

    def with_failure(tidied: Outcome) -> Outcome:
        turn.failure, tidied.sent = error, outcome.sent
        return tidied

    def still_failed(turn: MessageTurn, result: object) -> list[Message]:
        turn.failure = error  # for the record of the turn
        return []

    turn.rewind()
    turn.failure = None
    # If this fails too, they only take up room.
    return then(take_turn(turn, route, (name,), still_failed), with_failure)


def loading(turn: MessageTurn, *, may_open: bool) -> Job[Environment]:
    """Has a thread read the turn's conversation, after those of its turns that came before."""
    yield from holding(turn, turn.kernel.journal.archive.loading(turn.agent, turn.key))
    turn.is_in_line = True
    find = partial(environment_for, turn, may_open=may_open)
    if (ahead := turn.kernel.journal.archive.read_ahead(turn.agent, turn.key, Freshness.LATEST)) is not None:
        yield from call(turn, Offload, ahead.fetch)
        if not ahead.is_lengthy:
            return ahead.run(find)
    environment: Environment = yield from call(turn, Offload, partial((ahead or ReadAhead()).run, find))
    return environment


def _load_and_go_on(turn: MessageTurn, arguments: tuple[Any, ...] | None, conclude: Conclusion) -> Job[Outcome]:
    step = None
    try:
        step = turn.run(turn.route, arguments, (yield from loading(turn, may_open=not arguments)))
    except Exception as error:
        turn.failure = error
    return (yield from as_job(carry_on(turn, step, arguments, conclude)))


def _go_on(turn: MessageTurn, pause: Any, arguments: tuple[Any, ...] | None, conclude: Conclusion) -> Job[Outcome]:
    try:
        while pause is not None:
            if (result := (yield pause)) is not None:
                turn.answer(*result)
            pause = turn.step()
    except Exception as error:
        turn.failure = error
    pause = result = None  # a traceback that holds this frame must not hold an error in turn
    return (yield from as_job(carry_on(turn, None, arguments, conclude)))


def _recorded(turn: MessageTurn, outcome: Outcome) -> Work:
    """Adds to the outcome of a turn that has run whatever the conversation's keeper is to record of it."""
    archive = turn.kernel.journal.archive
    if (keeper := turn.keeper) is None or not archive.is_recording:
        return outcome
    message, version = turn.message, turn.version() if outcome.version is not None and turn.changed else None
    if version is None and (turn.failure is None or not archive.keep_turns):
        if message.performative not in QUESTIONS:
            archive.rely_on(keeper)
        change = None if turn.is_unprompted else archive.using(keeper)
    else:
        summary = summary_of(turn, message.performative, message.content or "", turn.failure)
        try:
            change = archive.saving(keeper, version, summary, None, False)
        except Lengthy:
            return _save_patiently(turn, outcome, partial(archive.saving, keeper, version, summary))
    return _with_record(turn, outcome, change)


def _save_patiently(turn: MessageTurn, outcome: Outcome, saving: Callable[[], Change | None]) -> Job[Outcome]:
    turn.stop_clock()
    turn.rest()
    change, has_failed = yield LengthyOffload(saving)
    if has_failed and isinstance(change, SnapshotError) and turn.failure is None:
        return (yield from as_job(failed(turn, change)))
    if has_failed:
        raise change
    return _with_record(turn, outcome, change)


def _with_record(turn: MessageTurn, outcome: Outcome, change: Change | None) -> Outcome:
    if change is not None:
        if turn.is_unprompted and isinstance(change, SaveConversation):
            change.is_use = False
        outcome.changes.append(change)
    return outcome


def _keep_question(turn: MessageTurn) -> Question:
    question, state = turn.question, turn.kernel.state
    if question is None:
        raise EvalError("suspend: the turn of a message cannot be suspended")
    if not turn.route.keeps:
        what = "a call needs approval, and to wait" if is_proposal(question.message) else "ask: it"
        raise EvalError(f"{what} commits the turn, and a request's effects are discarded; use an order")
    if turn.outlived_conversation:
        raise Interrupted("the conversation was closed")
    state.mailbox.require_room([question.message], turn.partner)
    state.holdings.require_room(turn.partner, message_size(question.message) + message_size(question.serving))
    add_step(turn, partial(_put_question, turn, question))
    return question


def _put_question(turn: MessageTurn, question: Question, state: State) -> list[Step]:
    return abandon_question(question, state) if turn.outlived_conversation else [PutQuestion(question)]


def add_step(turn: MessageTurn, step: Step) -> None:
    """Makes the step part of the turn, to be done if that commits."""
    if turn.changes is None:
        turn.changes = []
    turn.changes.append(step)
