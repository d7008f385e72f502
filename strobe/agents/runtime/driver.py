"""Runs a society for those who wait on it: `run`, an `ask` whose reply comes later, a protocol, a server.

Any number may wait at once, on threads or in tasks. One of them leads, and does all the work; the others sleep
until what they wait for happens, the society falls quiet, or the leader leaves. The last to leave first
finishes the turns that are under way, but leaves to a task those that have missed their deadline.

A wait inside a turn never leads, because the turns that it started would become part of that turn. If the leader is
not the one who took the turn, a *deputy* waits in its place, in a task that is outside every turn.
"""

import os
from collections.abc import Iterator
from contextvars import Context
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from logging import DEBUG
from sys import maxsize
from threading import get_ident
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from weakref import WeakSet, ref

from strobe._core import Turn, running_turn
from strobe.agents.changes import Envelope
from strobe.agents.kernel import Kernel
from strobe.agents.model import Question, Run
from strobe.agents.replies import log_message, logger
from strobe.agents.runtime.circles import WaitGraph
from strobe.agents.runtime.transports import Transports
from strobe.agents.runtime.waits import Wait
from strobe.agents.runtime.worker import NEVER, Worker
from strobe.agents.signals import Signal
from strobe.agents.state.agenda import Subject
from strobe.agents.state.society import State
from strobe.agents.turns.jobs import PASSES_PER_SLICE
from strobe.errors import StrobeError

if TYPE_CHECKING:
    from asyncio import Task

# The work, in short turns, after which a leader lets its event loop run.
WORK_PER_BREATH = 64
# While turns wait for each other, a deadlock can form that nothing tells a resting leader of.
SECONDS_BETWEEN_REVIEWS = 0.05
# A review takes longer the more turns wait, and is then put off so that it takes at most this part of the time.
SHARE_FOR_REVIEWS = 0.1
LONGEST_WAIT_FOR_A_GUEST = timedelta(seconds=60)


class Sync(NamedTuple):
    """A wait until the commits so far, of that epoch, are durable."""

    epoch: int


# A signal to wait for and the most seconds to wait, a sync, or None to let the event loop run.
Rest: TypeAlias = tuple[Signal, float | None] | Sync | None


class Driver:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.worker = kernel, Worker(kernel, partial(_may_tick, ref(self)))
        self.transports = Transports(kernel)
        self._leader: Wait | None = None
        self._followers: dict[Wait, None] = {}
        self.cut_short: list[Wait] = []  # the runs that have raised, until what they collected has been put back
        self._next_review = 0.0
        self._finishing: set[Task[None]] = set()  # an event loop does not keep its tasks alive
        # By the outermost turn of the wait that each stands in for.
        self.deputies: dict[Turn, dict[Task[None], Wait]] = {}
        _drivers.add(self)

    def is_quiet(self) -> bool:
        """Whether no message is queued and no turn is paused. Deadlines and timers may be pending."""
        with self.kernel.lock:
            return not (self.worker.paused or self.worker.has_step(True) or self.kernel.state.mailbox.outbound)

    def can_block(self) -> bool:
        """Whether this thread could wait without holding up the work that it waits for."""
        with self.kernel.lock:
            waits = [wait for wait in (self._leader, *self._followers) if wait is not None and not wait.is_over]
        return running_turn() is None and not any(wait.thread == get_ident() for wait in waits)

    def can_stand_in(self) -> bool:
        """Whether the leader is a server that this thread's event loop has left resting between two steps."""
        leader = self._leader
        if leader is None or not leader.is_endless or leader.is_over or leader.thread != get_ident():
            return False
        return running_turn() is None and not self.worker.is_stepping

    def can_await(self) -> bool:
        """False in an event loop that a plain handler or host function has started, since its turn has the thread."""
        return Context().run(running_turn) is None

    def wait(self, wait: Wait) -> None:
        if wait.until is None and self.can_stand_in():
            self._stand_in(wait)
            if wait.run is None or wait.is_met:
                return
        if not self.can_block():
            raise StrobeError("this call would wait for ever, as its own thread is delivering; use an _async call")
        try:
            for rest in self._attend(wait):
                if isinstance(rest, Sync):
                    self.kernel.sync(rest.epoch)
                elif rest is not None:
                    rest[0].wait(rest[1])
        finally:
            wait.is_over = True
            try:
                self._leave(wait)
            except BaseException:  # Ctrl-C, which must not leave the society with a leader that has gone
                self._leave(wait)
                raise

    async def wait_async(self, wait: Wait) -> None:
        if not self.can_await():
            raise StrobeError("a plain handler or host function cannot wait on the society; make it async")
        if wait.turns and wait.goal is not None and not self._is_inner(wait):
            dismissal = self._appoint_deputy(wait)
            try:
                await self._wait_async(wait)
            finally:
                dismissal.set()
        else:
            with wait.inside_its_errand():
                await self._wait_async(wait)
        if wait.error is not None:
            raise wait.error

    async def outlast_deputies(self, turn: Turn) -> None:
        """For a turn that has closed: waits while its deputies finish the turns that they began, or pass them on."""
        import asyncio

        if tasks := [task for task, wait in self.deputies.get(turn, {}).items() if wait.is_over]:
            await asyncio.wait(tasks)

    def lets_tick(self, due: datetime) -> bool:
        """Whether anyone who waits wants a repeating timer that is due then to fire."""
        waits = chain([] if self._leader is None else [self._leader], self._followers)
        return any(self._wants_tick(wait, due) for wait in waits if wait.errand not in self.worker.paused)

    def _stand_in(self, wait: Wait) -> None:
        """Does the server's work that is ready, for a plain call in its event loop. What must await is left to it."""
        worker = self.worker
        last = maxsize if wait.budget is None else worker.delivered + wait.budget
        worker.has_stand_in = True
        try:
            while self._is_live(wait) and not wait.is_met:
                if not worker.step(min(last - worker.delivered, WORK_PER_BREATH), True, wait.goal or NEVER):
                    break
        except BaseException:
            with self.kernel.lock:
                worker.interrupt()
            raise
        finally:
            worker.has_stand_in = False
            self.kernel.ring()
        if self._is_live(wait):
            self._collect(wait)

    def _wants_tick(self, wait: Wait, due: datetime) -> bool:
        """Ticks make work, which could keep a wait for quiet going for ever. So only older work prolongs them."""
        state, paused = self.kernel.state, self.worker.paused
        if wait.is_met or wait.is_released:
            return False
        if wait.is_endless:
            return not self.worker.has_stand_in
        if wait.last_tick is None:
            if due <= (now := state.clock.now()):
                wait.last_tick = now
                wait.older_work = [*paused, *awaited_deadlines(state, in_run=wait.collected is not None)]
            return True
        while wait.older_work and not (wait.older_work[-1] in paused or wait.older_work[-1] in state.deadlines.pending):
            wait.older_work.pop()
        return due <= wait.last_tick or bool(wait.older_work)

    def _appoint_deputy(self, wait: Wait) -> Signal:
        """Gives the signal that dismisses it."""
        import asyncio

        dismissal, turn = Signal(), wait.turns[-1]

        async def stand_in() -> None:
            async with self.kernel.batch():
                await self._wait_async(Wait(wait.epoch, dismissal))

        def leave(task: "Task[None]") -> None:
            del self.deputies[turn][task]
            if not self.deputies[turn]:
                del self.deputies[turn]
            error = StrobeError("the society stopped running") if task.cancelled() else task.exception()
            if not wait.is_over:
                wait.release(error)
            elif isinstance(error, Exception) and not isinstance(error, StrobeError):
                logger.error("the society stopped running", exc_info=error)

        wait.has_deputy = True
        task = asyncio.create_task(stand_in(), context=Context())
        self.deputies.setdefault(turn, {})[task] = wait
        task.add_done_callback(leave)
        return dismissal

    def _is_inner(self, wait: Wait) -> bool:
        """Whether it is inside a turn under way, and so cannot lead."""
        return wait.has_deputy or wait.errand in self.worker.paused

    async def _wait_async(self, wait: Wait) -> None:
        wait.may_await, rests, goes_on = True, self._attend(wait), False
        try:
            for rest in rests:
                paused = self.worker.paused
                if wait.is_met and self._leader is wait and paused and all(errand.is_late for errand in paused):
                    self._finish_later(wait, chain([rest], rests))
                    goes_on = True
                    return
                await self._take(rest)
        finally:
            if not goes_on:
                wait.is_over = True
                self._leave(wait)

    async def hand_over(self) -> None:
        """Gives the transports their messages, once they are durable."""
        for rest in self._hand_over():
            await self._take(rest)

    def after_fork(self) -> None:
        """In a child process, which has only the thread that forked."""
        self.kernel.after_fork()
        own = [wait for wait in (self._leader, *self._followers) if wait is not None and wait.thread == get_ident()]
        self._followers = {wait: None for wait in own if wait is not self._leader}
        collected = {each for wait in own for each in wait.collected or ()}
        self.kernel.state.mailbox.put_back_outgoing(collected | self.transports.envelopes())
        if self._leader is not None and self._leader.thread != get_ident():
            self._leader = self.kernel.state.mailbox.collector = None
            self.worker.forget()
            self.worker.is_stepping = False

    async def _take(self, rest: Rest) -> None:
        import asyncio

        if isinstance(rest, Sync):
            await self.kernel.sync_async(rest.epoch)
        else:
            await (asyncio.sleep(0) if rest is None else rest[0].wait_async(rest[1]))

    def _hand_over(self) -> Iterator[Rest]:
        kernel, mailbox = self.kernel, self.kernel.state.mailbox
        with kernel.lock:
            # Those that are posted during the sync are not durable when it ends.
            last = mailbox.outbound[-1].number if mailbox.outbound else None
            epoch = kernel.epoch
        if last is not None:
            yield Sync(epoch)
        outgoing: list[Envelope] = []
        with kernel.lock:
            if last is not None:
                mailbox.take_outbound(outgoing, last)
            mailbox.wake_senders()
        log_envelopes(outgoing)
        for envelope in outgoing:
            self.transports.hand_over(envelope, epoch)

    def _finish_later(self, wait: Wait, rests: Iterator[Rest]) -> None:
        import asyncio

        async def finish() -> None:
            async with self.kernel.batch():
                for rest in rests:
                    await self._take(rest)

        def leave(task: "Task[None]") -> None:
            # Not in the task, which may be cancelled before it starts.
            self._finishing.discard(task)
            wait.is_over = True
            self._leave(wait)

        self._finishing.add(task := asyncio.create_task(finish()))
        task.add_done_callback(leave)

    def _attend(self, wait: Wait) -> Iterator[Rest]:
        kernel = self.kernel
        if wait.goal is not None:
            wait.goal.listen(wait.ring)
        while True:
            with kernel.lock:
                wait.alarm = Signal()
                if self._leader is not None and self._leader.is_over:
                    self._leave(self._leader)
                if self._leader is None and not wait.has_deputy:
                    self._crown(wait)
                if self._leader is wait or wait.is_met or wait.is_released or wait.budget == 0:
                    self._followers.pop(wait, None)
                    break
                self._followers[wait] = None
                kernel.ring()
            yield wait.alarm, None
        if self._leader is wait:
            yield from self._lead(wait)
        if self._is_live(wait):
            self._collect(wait)
            if kernel.state.mailbox.outbound or kernel.state.mailbox.blocked:
                yield from self._hand_over()

    def _is_live(self, wait: Wait) -> bool:
        return wait.epoch == self.kernel.epoch and not self.kernel.is_closed

    def _lead(self, wait: Wait) -> Iterator[Rest]:
        kernel, worker, mailbox = self.kernel, self.worker, self.kernel.state.mailbox
        last = maxsize if wait.budget is None else worker.delivered + wait.budget
        goal, work = wait.goal or NEVER, 0
        while self._is_live(wait):
            starts = min(last - worker.delivered, WORK_PER_BREATH - work)
            if wait.is_released or goal.is_set or starts <= 0:
                if not worker.paused or self._pass_lead():
                    return
                # Whoever else waits is inside a job under way, which cannot end unless messages flow.
                starts = 1 if self._followers else 0
            if mailbox.outbound or mailbox.blocked:
                yield from self._hand_over()
                if not self._is_live(wait):
                    return
            done = worker.step(starts, wait.may_await, goal)
            work += done
            if kernel.journal.is_behind and worker.must_flush():
                yield Sync(wait.epoch)
            if work >= WORK_PER_BREATH:
                work = 0
                yield from [None] * (PASSES_PER_SLICE if worker.sliced else 1)
            elif not done:
                with kernel.lock:
                    kernel.alarm = wait.alarm = Signal()
                    is_done = (wait.is_met and not worker.paused) or not self._is_live(wait)
                    seconds = 0 if is_done else self._seconds_to_rest(wait, starts > 0)
                if seconds != 0:
                    if not wait.is_released:
                        yield Sync(wait.epoch)
                    yield wait.alarm, seconds
                kernel.alarm = None

    def _seconds_to_rest(self, wait: Wait, wanted: bool) -> float | None:
        """None for as long as it takes. If nothing is left to happen, releases those who wait."""
        self.kernel.settle()
        if (began := monotonic()) < self._next_review:
            return self._assess(wait, wanted, False)
        if self.worker.stalled:
            self.worker.review({each.thread for each in (wait, *self._followers) if not each.may_await})
        seconds, ended = self._assess(wait, wanted, True), monotonic()
        self._next_review = ended + max(SECONDS_BETWEEN_REVIEWS, (ended - began) / SHARE_FOR_REVIEWS)
        return seconds

    def _assess(self, wait: Wait, wanted: bool, is_review: bool) -> float | None:
        worker = self.worker
        if worker.has_step(wanted) or self.kernel.state.mailbox.outbound:
            return 0
        # Most rests are behind a turn that is plainly at work, and need no look at the many that may be waiting.
        is_busy, inner = worker.is_plainly_busy(), []
        if is_review or not is_busy:
            inner = [each for each in self._followers if self._is_inner(each)]
            if any(each.is_met or each.is_released for each in inner):
                return SECONDS_BETWEEN_REVIEWS
            is_busy = bool(worker.paused)
        if inner:
            # A turn that itself waits on the society is no reason to expect that anything will happen.
            graph = WaitGraph(self.kernel, worker, inner)
            is_busy = graph.has_turn_that_can_end()
            may_jump = not is_busy and self.kernel.state.clock.virtual is not None
            if (is_review or may_jump) and graph.break_circle():
                return 0
        seconds = self._seconds_until_due(wait, inner, is_busy) if wanted else 0 if self._followers else None
        may_form_a_circle = inner or worker.stalled or (worker.paused and self._followers)
        if may_form_a_circle and (seconds is None or seconds > SECONDS_BETWEEN_REVIEWS):
            return SECONDS_BETWEEN_REVIEWS
        return seconds

    def _seconds_until_due(self, wait: Wait, inner: list[Wait], is_busy: bool) -> float | None:
        state, found = self.kernel.state, self.worker.next_due()
        now, virtual, moment = state.clock.now(), state.clock.virtual, None if found is None else found[0].when
        if moment is not None and moment <= now:
            return 0
        if not is_busy:
            waits = [wait, *self._followers]
            has_deadline = state.deadlines.first() is not None and (
                virtual is not None or any(awaited_deadlines(state, in_run=wait.collected is not None))
            )
            if self._release_at_quiet(inner or waits, now, has_deadline):
                return None
            ends = [each.until for each in waits if each.until is not None and each.until > now]
            moment = min(ends if moment is None else [moment, *ends], default=None)
            if virtual is not None and moment is not None and (has_deadline or ends):
                virtual.advance(moment - now)
                return 0
        if moment is None:
            return None
        # Nothing tells the society that a virtual clock has been moved by hand.
        return (moment - now).total_seconds() if virtual is None else SECONDS_BETWEEN_REVIEWS

    def _release_at_quiet(self, waits: list[Wait], now: datetime, has_deadline: bool) -> bool:
        """Tells whether it has released any, or found one that has yet to leave."""
        has_released = False
        for wait in waits:
            if wait.until is not None:
                is_done = wait.until <= now
            else:
                is_done = not (has_deadline or wait.is_endless or (wait.goal and self.transports.may_bring_a_reply()))
            if is_done:
                wait.release()
                has_released = True
        return has_released

    def _collect(self, wait: Wait) -> None:
        with self.kernel.lock:
            if wait.collected is not None:
                self.kernel.state.mailbox.take_outgoing(wait.collected)

    def _crown(self, wait: Wait | None) -> None:
        """Makes that the leader. A leading `run` takes the messages for non-agents as they are posted."""
        mailbox = self.kernel.state.mailbox
        self._leader, self.worker.thread, mailbox.collector = wait, 0 if wait is None else wait.thread, None
        if wait is not None:
            self._followers.pop(wait, None)
            if self._is_live(wait):
                self._collect(wait)
                mailbox.collector = wait.collected
            wait.ring()

    def _pass_lead(self) -> bool:
        """Names the next leader at once, so that the lead is never vacant while a turn is under way."""
        with self.kernel.lock:
            heirs = (each for each in self._followers if not (each.is_over or self._is_inner(each)))
            if (heir := next(heirs, None)) is not None:
                self._crown(heir)
            return heir is not None

    def _leave(self, wait: Wait) -> None:
        """Doing it again completes it, if it was interrupted."""
        with self.kernel.lock:
            self._followers.pop(wait, None)
            if self._leader is wait and (self.worker.is_stepping or not self._pass_lead()):
                if self.worker.is_stepping or self.worker.paused:
                    self.worker.interrupt()
                if not self._pass_lead():
                    self._crown(None)
            if self._leader is not None:
                self._leader.ring()
            if wait.goal is not None and not wait.goal.is_set:
                wait.goal.stop_listening(wait.ring)


def log_envelopes(envelopes: list[Envelope]) -> None:
    for envelope in envelopes if logger.isEnabledFor(DEBUG) else ():
        log_message(envelope.number, envelope.message)


def awaited_deadlines(state: State, *, in_run: bool) -> Iterator[Subject]:
    """The questions and runs whose deadlines a quiet society sleeps for.

    A guest must not be able to hold its host for long.
    """
    horizon = state.clock.now() + LONGEST_WAIT_FOR_A_GUEST
    for subject, due in state.deadlines.pending.items():
        if isinstance(subject, Question):
            # A non-agent can answer only once `run` has returned the question.
            if due.when <= horizon and not (in_run and subject.message.receiver not in state.agents):
                yield subject
        elif due.when <= horizon or (isinstance(subject, Run) and subject.origin is None):
            yield subject


def _may_tick(driver: "ref[Driver]", due: datetime) -> bool:
    """The reference is weak so that a society that is dropped is freed at once."""
    return (alive := driver()) is not None and alive.lets_tick(due)


def _after_fork() -> None:
    for driver in _drivers:
        driver.after_fork()


_drivers: WeakSet[Driver] = WeakSet()
if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_after_fork)
