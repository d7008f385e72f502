"""`Agent.erase`: one commit that removes all that an agent keeps of a partner, and ends what waits on any of it."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from strobe.agents.changes import (
    BeginRound,
    CloseConversation,
    DropPart,
    DropRun,
    DropTimer,
    Erase,
    EraseTranscript,
    Move,
    PutQuestion,
    Strike,
    Unaddress,
    Withdraw,
)
from strobe.agents.definition import parts_of
from strobe.agents.erasure import without
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, assemble, revised
from strobe.agents.model import Pairing, Part, Phase, Run
from strobe.agents.protocols import initiator, participant
from strobe.agents.state.society import AgentState, State, Step
from strobe.agents.turns.closing import abandon_question
from strobe.errors import Conflict

# A Conflict means that memory had an old copy of what another process has since written. The next try reads it again.
MOST_TRIES = 10
LONG_AGO = datetime.fromtimestamp(0, UTC)
# What a `cancel` carries in place of the task, which may be the partner's own words.
NO_TASK = "()"


def erase(kernel: Kernel, agent: AgentState, partner: str) -> bool:
    """Returns whether a store had anything filed under the partner."""
    tries_left = MOST_TRIES
    while True:
        try:
            was_stored = _commit(kernel, agent, Pairing(agent.name, partner))
            break
        except Conflict:
            if not (tries_left := tries_left - 1):
                raise
    for listener in list(agent.erasure_listeners):
        listener(partner)
    kernel.journal.scrub()
    return was_stored


def _commit(kernel: Kernel, agent: AgentState, pairing: Pairing) -> bool:
    kernel.require_open()
    kernel.sync(kernel.epoch)  # most of what is pending, while others can still commit
    with kernel.batch() as batch, kernel.lock:
        kernel.sync(batch.epoch)  # so that the store can list all that there is
        # Other processes wait, or one that wrote for the partner without pause could outrun every try.
        return kernel.journal.exclusively(partial(_list_and_delete, kernel, agent, pairing))


def _list_and_delete(kernel: Kernel, agent: AgentState, pairing: Pairing) -> bool:
    epoch = kernel.epoch
    kernel.perform(kernel.journal.recall(agent, pairing))
    is_withdrawn = _withdrawal_test(agent, pairing, kernel.state)
    records, stored_keys = kernel.journal.traces(agent, pairing, is_withdrawn)
    keys = [*stored_keys, *(key for key in agent.conversations.live if parts_of(key)[0] == pairing.partner)]
    mail = [each for each in kernel.state.mailbox.envelopes.values() if is_withdrawn(each.message)]
    steps: list[Step] = [Erase(pairing, records), Withdraw(mail)]
    steps += [DropTimer(each.key) for each in kernel.state.timers.by_key.values() if pairing.covers(each.message)]
    steps += [CloseConversation(agent.name, key, leaves_notice=False) for key in keys]
    steps += without(pairing, [partial(_end_work_for, agent, pairing), partial(_end_waits_on, pairing)])
    kernel.erasure = kernel.erasure.happen(pairing)
    kernel.perform([*steps, EraseTranscript(pairing, None)])
    kernel.sync(epoch)
    return bool(records)


def _withdrawal_test(agent: AgentState, pairing: Pairing, state: State) -> Callable[[Message], bool]:
    """Picks the mail between the two, and what the agent has yet to ask of others on the partner's behalf."""
    questions = {each.name for each in agent.questions.by_name.values() if each.serving.sender == pairing.partner}
    runs = state.ledger.guest_runs.get(pairing, {})
    calls = {(conversation_id, name) for conversation_id, run in runs.items() for name in run.live()}

    def is_withdrawn(message: Message) -> bool:
        if pairing.covers(message):
            return True
        is_asked = message.reply_with in questions or (message.conversation_id, message.receiver) in calls
        return is_asked and message.sender == agent.name

    return is_withdrawn


def _end_work_for(agent: AgentState, pairing: Pairing, state: State) -> list[Step]:
    """Ends the questions and the protocols of the partner's conversations, and tells whoever else is in them."""
    questions = [each for each in agent.questions.by_name.values() if each.serving.sender == pairing.partner]
    steps: list[Step] = [partial(abandon_question, question) for question in questions]
    for run in state.ledger.guest_runs.get(pairing, {}).values():
        steps += [BeginRound(run, run.round, NO_TASK), partial(initiator.abandon, run)]
    for part in state.ledger.parts.get(pairing, {}).values():
        steps += _leave(part)
    return steps


def _leave(part: Part) -> list[Step]:
    """One who gets the exchange's answers in the partner's place is told that it is over."""
    return [
        assemble(step.performative, part.agent, part.reply_to or part.partner, step.content, step.parameters)
        if isinstance(step, Message)
        else step
        for step in participant.leave(part)
    ]


def _end_waits_on(pairing: Pairing, state: State) -> list[Step]:
    """Ends what either of the two awaits from the other on behalf of someone else, who then goes on without it."""
    steps: list[Step] = [DropPart(part) for part in state.ledger.parts.get(pairing[::-1], {}).values()]
    for name in dict.fromkeys(pairing):
        for question in state.agents[name].questions.by_name.values() if name in state.agents else ():
            if pairing.covers(question.message):
                blank = assemble(question.message.performative, name, None, None, None)
                steps += [Unaddress(question, revised(blank, reply_by=LONG_AGO)), PutQuestion(question)]
    for run in state.ledger.runs.values():
        if run.initiator == pairing.agent and pairing.partner in run.states:
            steps += [Strike(run, pairing.partner, ""), Move(run, [""], "silent"), partial(_go_on, run)]
        elif run.initiator == pairing.partner and pairing.agent in run.states:
            name = pairing.agent
            steps += [Strike(run, name, name), Move(run, [name], "silent"), partial(_go_on, run)]
    return steps


def _go_on(run: Run, state: State) -> list[Step]:
    return [DropRun(run)] if run.phase is Phase.ORPHANED and not run.live() else initiator.advance(run, state)
