"""`Society.send` and `Society.run`: into the queue, and out of it to the caller."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from strobe._core import running_turn
from strobe.agents.arguments import checked_bound, checked_duration
from strobe.agents.changes import Envelope, Outcome, Release
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, copies_of
from strobe.agents.replies import unknown_receiver
from strobe.agents.runtime.asking import check_sender
from strobe.agents.runtime.driver import Driver, log_envelopes
from strobe.agents.runtime.waits import Wait
from strobe.errors import StrobeError


def send(kernel: Kernel, message: Message) -> None:
    with kernel.lock:
        is_usual = type(message) is Message and message.parameters is None and message.receiver in kernel.agents
        if is_usual and message.sender is not None and not kernel.is_unsettled:
            copies: list[Any] = [message]
        else:
            copies = checked_copies(kernel, message)
        kernel.state.mailbox.require_room(copies, message.sender or "")
        kernel.perform(copies, None, _cause(kernel) if kernel.audience.is_listening else None)
        if not kernel.journal.is_behind:
            return
        epoch = kernel.epoch
    kernel.sync(epoch)


async def send_async(kernel: Kernel, message: Message) -> None:
    while True:
        with kernel.lock:
            copies = checked_copies(kernel, message)
            may_wait = running_turn() is None
            if not may_wait or (room := kernel.state.mailbox.wait_for_room(copies, message.sender or "")) is None:
                kernel.without_sync(send, kernel, message)
                epoch = kernel.epoch
                break
        await room.wait_async()
    if kernel.journal.is_behind or kernel.epoch != epoch:
        await kernel.sync_async(epoch)


def run(driver: Driver, max_messages: int | None, seconds: float | timedelta | None) -> list[Message]:
    wait, taken = _wait_of("run", driver, max_messages, seconds)
    try:
        with driver.kernel.batch():
            driver.wait(wait)
        return _release(driver.kernel, wait, taken)
    except BaseException:
        driver.cut_short += (wait,)  # with no call, so that a second Ctrl-C cannot come first
        _take_back(driver)
        raise


async def run_async(driver: Driver, max_messages: int | None, seconds: float | timedelta | None) -> list[Message]:
    wait, taken = _wait_of("run_async", driver, max_messages, seconds)
    try:
        async with driver.kernel.batch():
            await driver.wait_async(wait)
        return _release(driver.kernel, wait, taken)
    except BaseException:
        driver.cut_short += (wait,)  # with no call, so that a second Ctrl-C cannot come first
        _take_back(driver)
        raise


def checked_copies(kernel: Kernel, message: Message) -> list[Message]:
    """A copy for each receiver. Raises unless the message is one that can be sent."""
    agents = kernel.agents
    check_sender(kernel, message)
    kernel.settle()
    copies = copies_of(message)
    for copy in () if message.sender in agents else copies:
        if copy.receiver not in agents and not (copy.protocol and kernel.state.ledger.claims(copy)):
            raise unknown_receiver(copy)
    return copies


def _cause(kernel: Kernel) -> int | None:
    """The number of the message whose turn is sending, if that is in this society."""
    turn = running_turn()
    return turn.number if turn is not None and turn.kernel is kernel else None


def _wait_of(
    call: str, driver: Driver, max_messages: int | None, seconds: float | timedelta | None
) -> tuple[Wait, list[Envelope]]:
    kernel = driver.kernel
    kernel.require_open()
    if running_turn() is not None:
        raise StrobeError(f"{call}() cannot be called from a host function or a handler; use ask() or send()")
    kernel.settle()
    if driver.cut_short:
        _take_back(driver)
    taken: list[Envelope] = []
    budget = checked_bound("max_messages", max_messages, least=0)
    until = None if seconds is None else kernel.state.clock.now() + checked_duration("seconds", seconds)
    return Wait(kernel.epoch, budget=budget, until=until, collected=taken), taken


def _release(kernel: Kernel, wait: Wait, taken: list[Envelope]) -> list[Message]:
    with kernel.lock:
        if not kernel.is_closed:
            kernel.commit(Outcome([Release(taken)], epoch=wait.epoch))
    log_envelopes(taken)
    return [envelope.message for envelope in taken]


def _take_back(driver: Driver) -> None:
    """What a run that raised had collected, the next must hand over. A store that has failed keeps it."""
    kernel, mailbox = driver.kernel, driver.kernel.state.mailbox
    with kernel.lock:
        while driver.cut_short:
            wait = driver.cut_short[-1]
            with suppress(StrobeError):
                kernel.require_current(wait.epoch)
                unique = list({envelope.number: envelope for envelope in wait.collected or ()}.values())
                released = [each for each in unique if each.number not in mailbox.envelopes]
                for envelope in unique:
                    envelope.is_taken = False
                mailbox.rebuild()
                if released:
                    kernel.change(*map(kernel.journal.file, released))
            driver.cut_short.remove(wait)
