"""Transitions that end what waits: a question's asker, and all that a conversation had under way."""

from functools import partial

from strobe.agents.changes import Answer, CloseConversation, DropQuestion, DropTimer
from strobe.agents.definition import Key, parts_of
from strobe.agents.message import Message
from strobe.agents.model import Pairing, Question, Run, Timer
from strobe.agents.protocols import initiator, participant
from strobe.agents.receipts import receipt_for
from strobe.agents.replies import Interrupted, failure
from strobe.agents.state.society import AgentState, State, Step


def close_conversation(agent: AgentState, key: Key, leaves_notice: bool, state: State) -> list[Step]:
    """Closes it, fails its questions, cancels its timers and the protocols that it started, and leaves the others."""
    steps: list[Step] = [CloseConversation(agent.name, key, leaves_notice)]
    steps += [partial(abandon_question, question) for question in agent.questions.of(key)]
    steps += [partial(initiator.abandon, run) for run in runs_of(agent, key, state)]
    steps += [DropTimer(timer.key) for timer in timers_of(agent, key, state)]
    partner, conversation_id = parts_of(key)
    # Unless each conversation-id has its own environment, the one that closed was all of the partner's.
    every = conversation_id is None and not agent.definition.by_conversation_id
    for part in state.ledger.parts.get((agent.name, partner), {}).values():
        if every or part.conversation_id == conversation_id:
            steps += participant.leave(part)
    return steps


def runs_of(agent: AgentState, key: Key, state: State) -> list[Run]:
    """The protocols that the conversation has started."""
    partner = parts_of(key)[0]
    runs = state.ledger.guest_runs.get((agent.name, partner), {}).values()
    return [run for run in runs if run.origin is not None and agent.definition.key(partner, run.origin) == key]


def timers_of(agent: AgentState, key: Key, state: State) -> list[Timer]:
    """The timers that the conversation has set."""
    timers = state.timers.of_guests.get(Pairing(agent.name, partner := parts_of(key)[0]), {}).values()
    return [timer for timer in timers if agent.definition.key(partner, timer.message) == key]


def abandon_question(question: Question, state: State, reason: str = "the conversation was closed") -> list[Step]:
    serving = question.serving
    sent = failure(serving, Interrupted(reason))
    reply = next((each for each in sent if each.receiver == serving.sender), None)
    steps: list[Step] = [DropQuestion(question), *(each for each in sent if each is not reply)]
    if serving.id is not None:
        steps.append(receipt_for(serving, sent, state.clock.timestamp(), is_new=False))
    return [*steps, partial(answer_asker, question.ticket, reply, True)]


def answer_asker(ticket: str, reply: Message | None, is_owed: bool, state: State) -> list[Step]:
    """Ends the wait of the `Society.ask` that has this ticket. If none waits and the reply `is_owed`, posts it."""
    asker = state.askers.get(ticket)
    if asker is None or asker.is_set:
        return [reply] if is_owed and reply is not None else []
    followed = participant.follow(reply, state) if is_owed and reply is not None else []
    return [*followed, Answer(asker, reply)]
