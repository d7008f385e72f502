"""The transports that serve a society, and the messages for non-agents that each has been handed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import get_ident
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from strobe.agents.changes import Envelope, Outcome, Release
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, revised
from strobe.agents.replies import logger

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# How well a transport knows where a message should go, or 0. It is called on any thread, under the society's lock.
Claim: TypeAlias = Callable[[Message], int]


class Transport(NamedTuple):
    outlet: Callable[[Message], object]
    claim: Claim
    loop: "AbstractEventLoop"
    thread: int


class Handed(NamedTuple):
    message: Message
    envelope: Envelope
    epoch: int
    transport: Transport


class Transports:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._serving: list[Transport] = []
        self._handed: dict[int, Handed] = {}  # those not yet released, by the identity of the message

    @contextmanager
    def carrying(self, outlet: Callable[[Message], object], claim: Claim) -> Iterator[None]:
        """Makes a transport of the running event loop's. What it has not released by the end waits again."""
        import asyncio

        transport = Transport(outlet, claim, asyncio.get_running_loop(), get_ident())
        with self._kernel.lock:
            self._set([*self._serving, transport])
        try:
            yield
        finally:
            with self._kernel.lock:
                for name in [name for name, handed in self._handed.items() if handed.transport is transport]:
                    self._handed.pop(name).envelope.is_taken = False
                self._set([each for each in self._serving if each is not transport])

    def hand_over(self, envelope: Envelope, epoch: int) -> None:
        """Gives a message that was taken from the mailbox to the transport with the best claim."""
        message = revised(envelope.message)  # a copy, since one message may be sent twice
        with self._kernel.lock:
            transport = max(self._serving, key=lambda each: each.claim(message), default=None)
            if transport is None or not transport.claim(message):
                return self._kernel.state.mailbox.leave_for_run(envelope)
            self._handed[id(message)] = Handed(message, envelope, epoch, transport)
        if transport.thread == get_ident():
            return self._send(transport, message)
        with suppress(RuntimeError):  # its loop has closed
            transport.loop.call_soon_threadsafe(self._send, transport, message)
        return None

    def release(self, message: Message) -> None:
        kernel = self._kernel
        with kernel.lock:
            handed = self._handed.pop(id(message), None)
            if handed is not None and handed.epoch == kernel.epoch and not kernel.is_closed:
                kernel.commit(Outcome([Release([handed.envelope])], epoch=kernel.epoch))

    def was_withdrawn(self, message: Message) -> bool:
        kernel = self._kernel
        with kernel.lock:
            handed = self._handed.get(id(message))
            if handed is None or handed.epoch != kernel.epoch or kernel.is_closed:
                return False
            return handed.envelope.number not in kernel.state.mailbox.envelopes

    def envelopes(self) -> set[Envelope]:
        """Returns the messages that have been handed over and not released."""
        return {handed.envelope for handed in self._handed.values()}

    def may_bring_a_reply(self) -> bool:
        """Whether a quiet society may be woken from outside, for a protocol or a question to a third party."""
        state = self._kernel.state
        if not self._serving:
            return False
        if any(name not in state.agents for run in state.ledger.runs.values() for name in run.owing):
            return True
        return any(
            question.message.receiver not in state.agents
            and question.message.receiver != question.serving.sender
            and state.mailbox.is_carried(question.message)
            for agent in state.agents.values()
            for question in agent.questions.by_name.values()
        )

    def _send(self, transport: Transport, message: Message) -> None:
        if id(message) not in self._handed:
            return  # the transport has stopped
        try:
            transport.outlet(message)
        except Exception:
            logger.exception("the transport failed on a message to %r", message.receiver)
            self.release(message)

    def _set(self, serving: list[Transport]) -> None:
        mailbox = self._kernel.state.mailbox
        self._serving, mailbox.claims = serving, tuple(each.claim for each in serving)
        mailbox.rebuild()
        self._kernel.ring()
