"""`Society.ask`: a turn taken at once by the caller, past the queue, and the wait for a reply that comes later."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn

from strobe._core import MessageTurn
from strobe.agents.changes import Outcome
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, is_foreign
from strobe.agents.model import Asker, Question
from strobe.agents.protocols.participant import follow
from strobe.agents.replies import NotPermitted, unknown_receiver
from strobe.agents.runtime.driver import Driver
from strobe.agents.runtime.waits import Wait
from strobe.agents.turns.delivery import deliver
from strobe.agents.turns.jobs import PASSES_PER_SLICE, Work, finish
from strobe.calls import watcher
from strobe.errors import StrobeError
from strobe.waiting import attend


def check_sender(kernel: Kernel, message: Message) -> None:
    """Raises unless the society is open and this is a message that someone may send."""
    kernel.require_open()
    if not isinstance(message, Message):
        raise TypeError(f"expected a strobe.Message, not {type(message).__name__}")
    if message.sender is None or not (message.receiver or message.receivers):
        raise ValueError(f"{message!r} has no {'sender' if message.receivers else 'receiver'}")
    if message.sender in kernel.agents and is_foreign(message):
        raise NotPermitted(f"a message from outside cannot use the name of the local agent {message.sender!r}")


def check_question(kernel: Kernel, message: Message) -> None:
    check_sender(kernel, message)
    if message.receiver is None:
        raise ValueError(f"a message that is asked has one receiver, not {len(message.receivers)}; use send()")


def refuse(kernel: Kernel, message: Message) -> NoReturn:
    """Raises the reason why the kernel would not begin a turn for the message."""
    check_question(kernel, message)
    raise unknown_receiver(message)


def take(kernel: Kernel, message: Message) -> Message | Asker | None:
    """Takes the turn and commits it. Gives the reply or, if the turn has asked someone else, what will get that."""
    turn = kernel.begin(message, False) or refuse(kernel, message)
    try:
        work = deliver(turn)
        return kernel.commit_reply(turn, work) or conclude(turn, message, work)
    except BaseException:
        take_back(turn)
        raise
    finally:
        turn.close()


async def take_async(driver: Driver, message: Message) -> Message | Asker | None:
    """Like `take`, but the turn may await, and lets the event loop run between its slices."""
    kernel = driver.kernel
    turn = kernel.begin(message, True) or refuse(kernel, message)
    try:
        work = deliver(turn)
        if type(work) is Outcome:
            return kernel.commit_reply(turn, work) or conclude(turn, message, work)
        result = None
        while True:
            try:
                pause, result = work.send(result), None
            except StopIteration as end:
                reply = kernel.commit_reply(turn, end.value) or conclude(turn, message, end.value)
                break
            if pause is not ...:
                result = await attend(turn, pause)
            else:
                import asyncio

                for _ in range(PASSES_PER_SLICE):
                    await asyncio.sleep(0)
    except BaseException:
        take_back(turn)
        raise
    finally:
        turn.close()
    # One who goes on to await the reply takes over from the deputies.
    if driver.deputies and type(reply) is not Asker:
        await driver.outlast_deputies(turn)
    return reply


def await_reply(driver: Driver, asker: Asker, epoch: int) -> Message | None:
    """Runs the society until the reply comes or all is quiet, if this thread can."""
    with expecting(driver.kernel, asker):
        if not asker.is_set and (driver.can_block() or driver.can_stand_in()):
            driver.wait(Wait(epoch, asker))
    return asker.reply


async def await_reply_async(driver: Driver, asker: Asker, epoch: int) -> Message | None:
    with expecting(driver.kernel, asker):
        if not asker.is_set and driver.can_await():
            token = watcher.set(None)  # The turns that run meanwhile are other people's.
            try:
                await driver.wait_async(Wait(epoch, asker))
            finally:
                watcher.reset(token)
    return asker.reply


@contextmanager
def expecting(kernel: Kernel, asker: Asker) -> Iterator[None]:
    """After the block, a reply that is still to come is queued like any other message."""
    try:
        yield
    finally:
        with kernel.lock:
            asker.count -= 1
            if not asker.count and kernel.state.askers.get(asker.ticket) is asker:
                del kernel.state.askers[asker.ticket]


def conclude(turn: MessageTurn, message: Message, work: Work) -> Message | Asker | None:
    """Finishes the work of an asked turn, and commits all but the reply."""
    kernel, outcome = turn.kernel, work if isinstance(work, Outcome) else finish(turn, work)
    if (reply := outcome.take_reply(message.sender)) is None:
        return _commit_without_reply(turn, message, outcome)
    if reply.parameters is not None and reply.protocol is not None:
        outcome.changes.append(partial(follow, reply))
    kernel.audience.note_reply(reply, turn)
    kernel.commit(outcome)
    return reply


def _commit_without_reply(turn: MessageTurn, message: Message, outcome: Outcome) -> Asker | None:
    kernel = turn.kernel
    with kernel.lock:
        if (question := _awaited(turn, message)) is None:
            kernel.commit(outcome)
            return None
        kernel.require_current(turn.epoch)
        askers = kernel.state.askers
        asker = askers[question.ticket] = askers.get(question.ticket) or Asker(question.ticket)
        asker.count += 1
        try:
            kernel.commit(outcome)
        except BaseException:
            with expecting(kernel, asker):
                raise
        return asker


def _awaited(turn: MessageTurn, message: Message) -> Question | None:
    """The question that the reply waits on: the one just asked or, for a retry, the one that the first try did."""
    if turn.question is not None:
        return turn.question if turn.partner == message.sender else None
    if message.id is None or turn.has_run:
        return None
    still_open = turn.agent.questions.of(turn.agent.definition.key(message.sender or "", message))
    return next((each for each in still_open if each.serving.id == message.id), None)


def take_back(turn: MessageTurn) -> None:
    """A turn that is discarded leaves no trace in its protocol either."""
    if turn.undo is not None and not turn.committed:
        with suppress(StrobeError):
            turn.kernel.commit(Outcome([turn.undo], epoch=turn.epoch))
