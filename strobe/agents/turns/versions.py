"""Going back to a kept turn, making a branch a conversation's live state, and moving conversations to a new source."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from strobe._core import MessageTurn, begin_message_turn, branch_from, is_conversation, origin_of, prepare_adoption
from strobe.agents.changes import DropTimer, Outcome
from strobe.agents.definition import UNLIMITED, Key, parts_of
from strobe.agents.history import Past, PastTurn, Summary, UpgradeReport
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.protocols import initiator
from strobe.agents.replies import Damaged
from strobe.agents.state.society import AgentState, State, Step
from strobe.agents.turns import conversations
from strobe.agents.turns.closing import abandon_question, runs_of, timers_of
from strobe.environment import Environment, call_library, is_retired, keeper_of, version_of
from strobe.errors import Conflict, LimitError, SnapshotError

Result = TypeVar("Result")

# The performatives of the turns that no message caused.
ADOPT, UNDO, UPGRADE = "adopt", "undo", "upgrade"
UPGRADES_PER_COMMIT = 200


def turns(kernel: Kernel, agent: AgentState, key: Key) -> list[PastTurn]:
    with kernel.batch():
        conversations.sweep(kernel, agent, key)
        if (found := kernel.journal.archive.turns(agent, key)) is None:
            raise conversations.no_conversation(agent, key)
        return found


def at(kernel: Kernel, agent: AgentState, key: Key, number: int) -> Environment:
    if not isinstance(number, int) or isinstance(number, bool):
        raise TypeError(f"a turn's number must be an int, not {type(number).__name__}")
    conversation = _live(kernel, agent, key)
    # Before the listing, so that a turn which commits meanwhile makes the branch stale.
    _, revision = origin_of(conversation)
    numbers = [turn.number for turn in turns(kernel, agent, key)]
    if number not in numbers or (past := kernel.journal.archive.past(conversation, number)) is None:
        kept = f"those kept are {numbers[0]} to {numbers[-1]}" if numbers else "none is kept"
        advice = "" if kernel.journal.archive.keep_turns else "; make the society with keep_turns="
        raise ValueError(f"{conversations.label(agent, key)} has no turn {number}: {kept}{advice}")
    return branch_from(past.version, past, revision)


def adopt(kernel: Kernel, agent: AgentState, key: Key, branch: Environment) -> None:
    if not isinstance(branch, Environment):
        raise TypeError(f"adopt takes an Environment, not {type(branch).__name__}")

    def take(turn: MessageTurn, conversation: Environment) -> None:
        if branch is not conversation:
            past = _past_of(branch, conversation, agent, key)
            _replace(
                turn, key, conversation, branch, past, Summary(ADOPT, "" if past is None else f"turn {past.number}")
            )

    with kernel.batch() as batch:
        _occupying(kernel, agent, key, batch.epoch, take)


def undo(kernel: Kernel, agent: AgentState, key: Key) -> PastTurn | None:
    """Takes back the last kept change that is not yet undone, and gives its turn. An upgrade is never undone."""

    def take(turn: MessageTurn, conversation: Environment) -> PastTurn | None:
        last = _last_change(turns(kernel, agent, key))
        if last is None or (past := kernel.journal.archive.past(conversation, last.number - 1)) is None:
            return None
        _replace(turn, key, conversation, past.version, past, Summary(UNDO, f"turn {last.number}"))
        return last

    with kernel.batch() as batch:
        return _occupying(kernel, agent, key, batch.epoch, take)


def upgrade(kernel: Kernel, agent: AgentState, dry_run: bool) -> UpgradeReport:
    archive, report = kernel.journal.archive, UpgradeReport(dry_run)

    def move(key: Key, turn: MessageTurn, conversation: Environment) -> None:
        if conversation.language != agent.definition.language:
            raise SnapshotError(f"its language is {conversation.language!r}, which the agent no longer speaks")
        if (moved := archive.rebased(conversation)) is not None:
            past, conflicts = moved
            prepare_adoption(turn, past.version, past.version)
            if not dry_run:
                _commit(turn, conversation, past, Summary(UPGRADE, " ".join(conflicts)), [])
            report.upgraded.append(parts_of(key))
            if conflicts:
                report.conflicts[parts_of(key)] = conflicts

    keys = archive.outdated(agent)
    for start in range(0, len(keys), UPGRADES_PER_COMMIT):
        with kernel.batch() as batch:
            for key in keys[start : start + UPGRADES_PER_COMMIT]:
                try:
                    _occupying(kernel, agent, key, batch.epoch, partial(move, key))
                except (Damaged, SnapshotError, LimitError) as error:
                    report.failed[parts_of(key)] = error.message
                except conversations.NoConversation:
                    continue
    if not dry_run:
        with kernel.lock:
            kernel.settle()
            kernel.journal.drop_unused_bases()
    return report


def _live(kernel: Kernel, agent: AgentState, key: Key) -> Environment:
    if (conversation := conversations.find(kernel, agent, key, Freshness.LATEST)) is None:
        raise conversations.no_conversation(agent, key)
    return conversation


def _occupying(
    kernel: Kernel, agent: AgentState, key: Key, epoch: int, work: Callable[[MessageTurn, Environment], Result]
) -> Result:
    """Calls `work` with a turn that keeps all others out of the conversation."""
    turn = begin_message_turn(kernel, epoch, agent, None, False)
    try:
        while not turn.occupy(conversation := _live(kernel, agent, key)):
            pass
        return work(turn, conversation)
    finally:
        turn.close()


def _past_of(branch: Environment, conversation: Environment, agent: AgentState, key: Key) -> Past | None:
    """The kept turn that the branch comes from, or None for a fork. Raises if the conversation cannot adopt it."""
    origin, revision = (branch, 0) if is_conversation(branch) else origin_of(branch)
    past = origin if isinstance(origin, Past) else None
    source, label = origin if past is None else past.conversation, conversations.label(agent, key)
    if not isinstance(source, Environment):
        raise ValueError(f"{label} cannot adopt this environment, which is neither a fork of it nor from `at`")
    if (owner := origin_of(source)[0]) is not agent.definition:
        raise ValueError(f"{label} cannot adopt an environment from another agent, {owner.name!r}")
    if source is not conversation and not is_retired(source):
        raise ValueError(f"{label} cannot adopt an environment from another conversation")
    if source is not conversation or revision != origin_of(conversation)[1]:
        raise Conflict(f"{label} has changed since this environment was taken from it")
    return past


def _replace(
    turn: MessageTurn, key: Key, conversation: Environment, branch: Environment, past: Past | None, summary: Summary
) -> None:
    """Commits the branch's state. What the society and the branch do not both wait for ends on both sides."""
    kernel, agent, adopted = turn.kernel, turn.agent, version_of(branch)
    with kernel.lock:
        open_names = [question.name for question in agent.questions.of(key)]
        open_names += [run.conversation_id for run in runs_of(agent, key, kernel.state)]
    awaited = call_library(adopted, "%await-only!", open_names, limits=UNLIMITED)
    awaited += call_library(adopted, "%timers-with-callbacks", keep=False, limits=UNLIMITED)
    prepare_adoption(turn, adopted, conversation if past is None else past.version)
    _commit(turn, conversation, past, summary, [partial(_end_unawaited, agent, key, frozenset(awaited))])
    conversations.mark_use(kernel, agent, key, conversation)


def _commit(
    turn: MessageTurn, conversation: Environment, past: Past | None, summary: Summary, steps: list[Step]
) -> None:
    kernel, keeper = turn.kernel, keeper_of(conversation)
    saving = None if keeper is None else kernel.journal.archive.saving(keeper, turn.version(), summary, past=past)
    with kernel.lock:
        kernel.require_current(turn.epoch)
        if turn.outlived_conversation:
            raise Conflict("the conversation has been closed or replaced")
        kernel.commit(Outcome([saving, *steps] if saving else steps, epoch=turn.epoch, version=turn))


def _end_unawaited(agent: AgentState, key: Key, awaited: frozenset[str], state: State) -> list[Step]:
    questions = [each for each in agent.questions.of(key) if each.name not in awaited]
    runs = [each for each in runs_of(agent, key, state) if each.conversation_id not in awaited]
    reason = "the conversation went on from a version that had not asked"
    return [
        *(partial(abandon_question, each, reason=reason) for each in questions),
        *(partial(initiator.abandon, each) for each in runs),
        *(DropTimer(each.key) for each in timers_of(agent, key, state) if each.name not in awaited),
    ]


def _last_change(kept: list[PastTurn]) -> PastTurn | None:
    before = None  # the turn from which on all has been undone
    for turn in reversed(kept):
        if turn.error is not None or (before is not None and turn.number >= before):
            continue
        if turn.performative != UNDO or not (undone := turn.content.removeprefix("turn ")).isdecimal():
            return None if turn.performative == UPGRADE else turn
        before = int(undone)
    return None
