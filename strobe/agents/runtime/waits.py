"""One caller's reason to run a society, and the turns that the caller is inside."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from threading import get_ident
from typing import TYPE_CHECKING

from strobe._core import enclosing_turns
from strobe.agents.changes import Envelope
from strobe.agents.model import Run
from strobe.agents.runtime.worker import awaiting_for
from strobe.agents.signals import Signal

if TYPE_CHECKING:
    from strobe._core import Turn


class Wait:
    """It lasts until its `goal` is set, which for a protocol is a signal of `run`, or else until all is quiet."""

    def __init__(
        self,
        epoch: int,
        goal: Signal | None = None,
        *,
        run: Run | None = None,
        budget: int | None = None,
        until: datetime | None = None,
        collected: list[Envelope] | None = None,
        is_endless: bool = False,
    ) -> None:
        self.epoch, self.goal, self.run, self.is_endless = epoch, goal, run, is_endless
        self.budget = budget  # of messages to deliver
        self.until = until  # before which it goes on even if all is quiet
        # A repeating timer that is due after `last_tick` fires for its sake only while `older_work` is under way.
        self.last_tick = until
        self.older_work: list[object] = []
        self.collected = collected  # takes the messages for non-agents
        self.may_await = False
        self.has_deputy = False  # which leads in its place
        self.is_released = False  # by a leader that found nothing left to do
        self.is_over = False
        self.error: BaseException | None = None  # for its caller to raise
        self.alarm = Signal()
        self.thread = get_ident()
        self.errand = awaiting_for.get()
        self.turns: list[Turn] = enclosing_turns()

    @property
    def is_met(self) -> bool:
        return self.goal is not None and self.goal.is_set

    @contextmanager
    def inside_its_errand(self) -> Iterator[None]:
        """For the length of the block, the errand counts as waiting on the society."""
        waits = set() if self.errand is None else self.errand.waits
        try:
            waits.add(self)
            yield
        finally:
            waits.discard(self)

    def ring(self) -> None:
        self.alarm.set()

    def release(self, error: BaseException | None = None) -> None:
        self.is_released, self.error = True, self.error or error
        self.ring()
