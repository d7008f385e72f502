"""The caller's side of a round: it batches the open questions by shard, and tells when all the shards are quiet."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import Lock
from typing import NamedTuple

from strobe.agents.history import UpgradeReport
from strobe.agents.message import Message, revised
from strobe.agents.model import ReceiptKey
from strobe.agents.receipts import receipt_key
from strobe.agents.shards import Answer, Round, Unanswered
from strobe.errors import StrobeError
from strobe.integrations.ray.actors import Actors
from strobe.integrations.ray.members import Plan

# For each shard, so that agents that never stop talking in one do not keep the others waiting.
MOST_DELIVERIES_IN_A_ROUND = 2000
# While a deadline is awaited, another thread may send what it is waiting for.
MOST_SECONDS_BETWEEN_ROUNDS = 0.1


class Question:
    __slots__ = ("answer", "has_own_id", "message", "shard")

    def __init__(self, message: Message, shard: int) -> None:
        self.has_own_id = message.id is not None
        self.message = message if self.has_own_id else revised(message, id=secrets.token_hex(16))
        self.shard = shard
        self.answer: Answer = Unanswered.UNSTARTED

    @property
    def is_open(self) -> bool:
        return isinstance(self.answer, Unanswered)


class Progress(NamedTuple):
    delivered: int
    quiet: bool  # no message is queued and no deadline is to be waited for


class Rounds:
    """One round is played at a time, with the questions of every thread."""

    def __init__(self, plan: Plan, start_timeout: float) -> None:
        self._shards = plan.shards
        self._actors = Actors(plan, start_timeout)
        self._lock = Lock()
        self._closed = False
        self._questions: dict[Question, None] = {}
        # Nobody else knows an id that was made here, so its receipt can go once the reply has arrived.
        self._spent_receipts: dict[int, list[ReceiptKey]] = defaultdict(list)
        self._played = 0

    def start(self) -> None:
        self._actors.play(dict.fromkeys(range(self._shards), Round([], [], None)))

    def answer(self, questions: list[Question]) -> None:
        """Gives each its reply or None."""
        with self._asking(questions):
            with self._lock:
                self._play(None)
            began = datetime.now(UTC)
            while any(question.is_open for question in questions):
                if self.deliver(None, began).quiet:
                    with self._lock:
                        for question in questions:
                            if question.answer is Unanswered.WAITING:
                                self._settle(question, None)

    def deliver(self, budget: int | None, began: datetime, *, in_run: bool = False) -> Progress:
        """One round on every shard, and then a rest if all that is left is a deadline.

        Only the repeating timers that were due when the call `began` fire, or they could keep it going for ever.
        """
        most = MOST_DELIVERIES_IN_A_ROUND * self._shards
        with self._lock:
            delivered, active, timers = self._play(most if budget is None else min(budget, most), in_run, began)
        if timers and not active:
            time.sleep(max(0, min((min(timers) - datetime.now(UTC)).total_seconds(), MOST_SECONDS_BETWEEN_ROUNDS)))
        return Progress(delivered, not (active or timers))

    def upgrade(self, agent: str, dry_run: bool) -> UpgradeReport:
        """Each shard moves its own conversations, between two rounds, so none of them meets a conflict."""
        with self._lock:
            self._require_open()
            parts = self._actors.upgrade(agent, dry_run)
        report = UpgradeReport(dry_run)
        for part in parts:
            report.upgraded += part.upgraded
            report.conflicts |= part.conflicts
            report.failed |= part.failed
        return report

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._actors.close(self._spent_receipts)

    @contextmanager
    def _asking(self, questions: list[Question]) -> Iterator[None]:
        with self._lock:
            self._questions.update(dict.fromkeys(questions))
        try:
            yield
        finally:
            with self._lock:
                for question in questions:
                    self._questions.pop(question, None)

    def _require_open(self) -> None:
        if self._closed:
            raise StrobeError("the society is closed")

    def _play(
        self, budget: int | None, in_run: bool = False, last_tick: datetime | None = None
    ) -> tuple[int, bool, list[datetime]]:
        self._require_open()
        batches: dict[int, list[Question]] = {} if budget is None else {shard: [] for shard in range(self._shards)}
        for question in self._questions:
            batches.setdefault(question.shard, []).append(question)
        self._played += budget is not None
        rounds = {
            shard: Round(
                [each.message for each in batch],
                self._spent_receipts[shard],
                self._share(budget, shard),
                in_run,
                last_tick,
            )
            for shard, batch in batches.items()
        }
        reports = self._actors.play(rounds)
        active = False
        for shard, report in reports.items():
            self._spent_receipts[shard] = []
            active |= report.is_active
            for question, answer in zip(batches[shard], report.answers, strict=True):
                if answer is not question.answer:
                    self._settle(question, answer)
                    active = True
        timers = [report.next_timer for report in reports.values() if report.next_timer is not None]
        return sum(report.delivered for report in reports.values()), active, timers

    def _share(self, budget: int | None, shard: int) -> int | None:
        """What does not divide goes to each shard in turn."""
        if budget is None:
            return None
        return budget // self._shards + ((shard + self._played) % self._shards < budget % self._shards)

    def _settle(self, question: Question, answer: Answer) -> None:
        question.answer = answer
        if not question.is_open:
            del self._questions[question]
            if not question.has_own_id:
                self._spent_receipts[question.shard].append(receipt_key(question.message))
