"""One of several processes that share a store, each with the conversations that hash to it.

A shard keeps nothing that the store lacks, and every question has an id. So a round that was cut short can be given
again, to this process or to the one that replaces it. A shard never waits, as what it awaits may come from another.
"""

from collections.abc import Hashable
from contextlib import ExitStack
from datetime import datetime
from enum import Enum, auto
from threading import get_ident
from typing import NamedTuple

from strobe.agents.changes import DropReceipt, Outcome
from strobe.agents.message import Message
from strobe.agents.model import Asker, ReceiptKey
from strobe.agents.replies import Damaged, undeliverable
from strobe.agents.runtime import asking
from strobe.agents.runtime.driver import Driver, awaited_deadlines
from strobe.agents.storage.journal import StoreJournal
from strobe.agents.storage.sharding import Shard, shard_of


class Unanswered(Enum):
    UNSTARTED = auto()
    WAITING = auto()  # its turn has asked someone else


Answer = Message | Unanswered | None


class Round(NamedTuple):
    questions: list[Message]
    spent_receipts: list[ReceiptKey]
    budget: int | None  # of queued messages to deliver; with None the queue is not looked at
    in_run: bool = False
    last_tick: datetime | None = None  # no repeating timer that is due after this fires


class Report(NamedTuple):
    answers: list[Answer]
    delivered: int
    is_active: bool  # it has done something that may give another shard work, or has some left itself
    next_timer: datetime | None  # if it has one that a society would sleep for


class ShardHost:
    def __init__(self, driver: Driver, number: int | None, total: int) -> None:
        self._kernel, self._worker, self._total = driver.kernel, driver.worker, total
        journal = driver.kernel.journal
        assert isinstance(journal, StoreJournal)
        self._journal, journal.archive.shard = journal, Shard(number, total)
        journal.is_shard, journal.is_setting_up = number is not None, True

    def end_setup(self) -> None:
        self._journal.is_setting_up = False

    def shard_for(self, message: Message) -> int | None:
        """The number of the shard that takes the message, or None if it is for no agent."""
        with self._kernel.lock:
            self._kernel.settle()
            agent = self._kernel.agents.get(message.receiver or "")
            return None if agent is None else shard_of(agent, self._journal.partner_of(message), self._total)

    def collect(self) -> None:
        """Takes in what the other processes have stored for this one."""
        kernel = self._kernel
        with kernel.lock:
            kernel.settle()
            kernel.commit(Outcome(self._journal.news(), epoch=kernel.epoch))

    def tick(self, now: datetime) -> None:
        """In the caller's process: stores, for their shards, the messages of the host's timers that are due."""
        if self._kernel.state.timers.by_key:
            may_tick = self._worker.may_tick
            try:
                self.play(Round([], [], len(self._kernel.state.timers.by_key), last_tick=now))
            finally:
                self._worker.may_tick = may_tick

    def play(self, round: Round) -> Report:
        """Takes the round's questions and deliveries, which are durable before they are reported."""
        kernel, delivered = self._kernel, self._worker.delivered
        self._worker.may_tick = lambda due: round.last_tick is not None and due <= round.last_tick
        with ExitStack() as expected, kernel.batch() as batch:
            with kernel.lock:
                news = self._journal.directory_news() if round.questions else []
                kernel.commit(Outcome([*map(DropReceipt, round.spent_receipts), *news], epoch=batch.epoch))
            # First, so that a late reply finds its asker, and is not also queued for `run`.
            begun = self._begin(round.questions, expected, batch.epoch)
            is_active = round.budget is not None and self._deliver(round.budget, batch.epoch)
        is_awaited = any(awaited_deadlines(kernel.state, in_run=round.in_run))
        due = first.when if is_awaited and (first := kernel.state.deadlines.first()) is not None else None
        return Report(list(map(_answer, begun)), self._worker.delivered - delivered, is_active, due)

    def _begin(self, questions: list[Message], expected: ExitStack, epoch: int) -> list[Answer | Asker]:
        kernel = self._kernel
        begun: list[Answer | Asker] = []
        held_up: set[Hashable] = set()
        for question in questions:
            definition = kernel.agents[question.receiver or ""].definition
            if (conversation := (definition.name, definition.key(question.sender or "", question))) in held_up:
                begun.append(Unanswered.UNSTARTED)
                continue
            kernel.require_current(epoch)
            try:
                begun.append(reply := asking.take(kernel, question))
            except Damaged as error:
                begun.append(reply := undeliverable(question, error))
            if isinstance(reply, Asker):
                expected.enter_context(asking.expecting(kernel, reply))
                held_up.add(conversation)
        return begun

    def _deliver(self, budget: int, epoch: int) -> bool:
        kernel, worker = self._kernel, self._worker
        last, has_worked, worker.thread = worker.delivered + budget, False, get_ident()
        self.collect()
        try:
            # A failure of the store forgets the askers, so no new turn may start after one.
            while worker.step(1 if worker.delivered < last and kernel.epoch == epoch else 0, False):
                has_worked = True
                if worker.must_flush():
                    kernel.sync(epoch)
        finally:
            if worker.is_stepping:
                with kernel.lock:
                    worker.interrupt()
        return has_worked or worker.has_step(True)


def _answer(begun: Answer | Asker) -> Answer:
    if isinstance(begun, Asker):
        return begun.reply if begun.is_set else Unanswered.WAITING
    return begun
