"""Does a society's work one step at a time: a deadline, a new message, a woken job, or a slice of a long turn.

Only the caller that is leading the society (see driver.py) calls in here. Without awaiting or threads, the
order of the steps depends on nothing but the messages and the clock.
"""

from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime
from functools import partial
from itertools import islice
from logging import DEBUG
from typing import TYPE_CHECKING, Any, TypeAlias

from strobe._core import Claim, MessageTurn, begin_message_turn, depends_on, holders_awaited_by
from strobe.agents.changes import Envelope, Outcome
from strobe.agents.kernel import Kernel
from strobe.agents.model import Phase, Question, Run, Timer
from strobe.agents.offload import Offload
from strobe.agents.protocols import initiator
from strobe.agents.replies import Interrupted, log_message, logger
from strobe.agents.signals import Signal
from strobe.agents.state.agenda import Agenda, Due
from strobe.agents.turns import callbacks, questions, ticks
from strobe.agents.turns.delivery import deliver
from strobe.agents.turns.jobs import Job, Result, Work, discard, without_awaiting
from strobe.errors import EvalError, OutOfTime, StrobeError

if TYPE_CHECKING:
    from asyncio import Task

# So many short turns take about as long as one slice of a long one.
STARTS_PER_SLICE = 64
# Each holds a machine of the core, so beyond this new messages wait for one of them to end.
MOST_SLICED_TURNS = 1024
# A long `run` flushes after so many records have changed, which bounds what it holds and what a crash repeats.
MOST_UNFLUSHED = 1000
# Of the turns that wait for another, so many are searched for a deadlock at a time.
SEARCHES_PER_REVIEW = 16
TURNS_AT_A_GLANCE = 8

NEVER = Signal()

# What a turn of the worker's is for: a message, a deadline or a tick, or a run whose phase has a job.
Source: TypeAlias = Envelope | Due | Run


class Errand:
    """A turn that has paused."""

    __slots__ = ("is_late", "job", "pause", "result", "task", "turn", "waits")

    def __init__(self, turn: MessageTurn, job: Job[Outcome]) -> None:
        self.turn, self.job = turn, job
        self.is_late = False  # so nobody is waiting for what it sends
        self.pause: Any = None  # what it waits for
        self.result: Result | None = None
        self.task: Task[Result] | None = None
        self.waits: set[object] = set()  # on the society, from inside that task


# Set in the tasks that await on an errand's behalf.
awaiting_for: ContextVar[Errand | None] = ContextVar("awaiting_for", default=None)


class Worker:
    """`may_tick` tells whether a repeating timer that is due at a given time may fire."""

    def __init__(self, kernel: Kernel, may_tick: Callable[[datetime], bool]) -> None:
        self._kernel, self.may_tick = kernel, may_tick
        self._agendas = kernel.state.deadlines, kernel.state.timers.once, kernel.state.timers.repeating
        self.thread = 0  # that of the leader, which the core's search for deadlocks reads
        self.delivered = 0
        self.has_stand_in = False  # whether a plain call steps for a server, and so waits for the store itself
        self.is_stepping = False  # stays true if a step is cut short
        self.paused: dict[Errand, None] = {}
        self.stalled: dict[Errand, None] = {}  # those that wait for what another turn holds
        self._awaiting: dict[Errand, None] = {}  # those that have a task, the latest last
        self.sliced: deque[Errand] = deque()
        self._woken: deque[tuple[Errand, Any]] = deque()
        self._cut_short: dict[Source | None, None] = {}
        self._starts_left = STARTS_PER_SLICE
        # How many jobs of runs are left in this round, and the number of each agenda's last entry in it.
        self._round: tuple[int, dict[Agenda, int]] | None = None

    def has_step(self, may_start: bool) -> bool:
        state = self._kernel.state
        return bool(self._woken or self.sliced or (may_start and (state.ledger.ready or state.mailbox.has_next())))

    def is_plainly_busy(self) -> bool:
        """Whether one of the latest turns to await has awaited neither the society nor another turn."""
        latest = islice(reversed(self._awaiting), TURNS_AT_A_GLANCE)
        return any(not (errand.waits or holders_awaited_by(errand.turn)) for errand in latest)

    def next_due(self) -> tuple[Due, Agenda] | None:
        """The earliest deadline or tick, and the agenda that it is in. At one time, a tick comes first."""
        deadlines, once, repeating = self._agendas
        firsts = [(due, agenda) for agenda in (once, repeating, deadlines) if (due := agenda.first()) is not None]
        allowed = (each for each in firsts if each[1] is not repeating or self.may_tick(each[0].when))
        return min(allowed, key=lambda each: each[0].when, default=None)

    def must_flush(self) -> bool:
        """Whether the caller of `step` is to sync before the next."""
        return self._kernel.journal.backlog() >= MOST_UNFLUSHED

    def step(self, most_starts: int, may_await: bool, goal: Signal = NEVER) -> int:
        """Gives the work done, counted in short turns: 0 if there was none to do. Starts no more once `goal` is set."""
        self.is_stepping = True
        done = 0
        if self._starts_left > 0 or not self.sliced:
            if self._woken:
                done = 1
                self._wake_up(*self._woken.popleft(), may_await)
            elif most_starts > 0 and len(self.sliced) < MOST_SLICED_TURNS:
                most = min(most_starts, self._starts_left if self.sliced else STARTS_PER_SLICE)
                done = self._start(most, may_await, goal)
            self._starts_left -= done
        if not done and self.sliced:
            done = self._starts_left = STARTS_PER_SLICE
            self._advance(self.sliced.popleft(), may_await)
        self.is_stepping = False
        return done

    def review(self, blocked_threads: set[int]) -> None:
        """Ends the waits that are past their time, and those for a turn that one of these threads would have to run."""
        for errand in self.stalled:
            if (seconds := errand.pause.seconds_left()) is not None and seconds <= 0:
                self._woken.append((errand, errand.pause))
            else:
                try:
                    errand.pause.require_patience()
                except OutOfTime as error:
                    self.refuse(errand, error.with_traceback(None))
        for errand in list(self.stalled)[:SEARCHES_PER_REVIEW] if blocked_threads else ():
            self.stalled[errand] = self.stalled.pop(errand)
            if depends_on(errand.turn, blocked_threads):
                self.refuse(errand, EvalError("this turn would wait for ever for another; use an _async call"))

    def refuse(self, errand: Errand, error: StrobeError) -> None:
        """Ends with an error the wait of a turn that is in line for what another holds."""
        errand.result = error, True
        self._woken.append((errand, errand.pause))

    def interrupt(self) -> None:
        """Under the kernel's lock: discards every turn under way, since nobody is left to drive it.

        What they were for waits again. With a store it gets a new turn, as after a crash; without one, a failure.
        """
        kernel = self._kernel
        for errand in self.paused:
            self._cut_short[errand.turn.source] = None
            if errand.task is not None and not errand.task.get_loop().is_closed():
                errand.task.get_loop().call_soon_threadsafe(errand.task.cancel)
            elif errand.task is None:
                discard(errand.pause)
            errand.job.close()
            errand.turn.close()
        self.forget()
        if kernel.journal.is_durable or kernel.is_closed:
            self._cut_short = {}
        kernel.state.rebuild()
        self.is_stepping = False

    def forget(self) -> None:
        """Lets go of the turns under way, and puts back what they were for, as of the state's next `rebuild`."""
        self.paused, self.stalled, self.sliced, self._woken, self._round = {}, {}, deque(), deque(), None
        self._awaiting = {}
        self._kernel.state.put_back_work()

    def _start(self, most: int, may_await: bool, goal: Signal) -> int:
        """Takes one turn after another, until one pauses or the leader has something else to see to."""
        self._kernel.settle_for_reading()
        kernel, epoch, started = self._kernel, self._kernel.epoch, 0
        state, is_logged = kernel.state, logger.isEnabledFor(DEBUG)
        journal, mailbox, ledger = kernel.journal, state.mailbox, state.ledger
        deadlines, timers = state.deadlines, state.timers
        while True:
            with kernel.lock:
                if kernel.is_unsettled or kernel.epoch != epoch:
                    return started  # for the leader to see to
                is_due = (
                    ledger.ready
                    or (deadlines.pending and deadlines.soonest <= state.clock.timestamp())
                    or (timers.by_key and min(timers.once.soonest, timers.repeating.soonest) <= state.clock.timestamp())
                )
                source: Source | None = self._take_job() if is_due else None
                if source is None:
                    self._round = None
                    if (source := mailbox.take()) is None:
                        return started
                erasure = kernel.erasure  # one that comes before the turn is made still overtakes it
            started += 1
            if type(source) is Envelope:
                self.delivered += 1
                turn = kernel.begin_queued(source, epoch)
                if is_logged:
                    log_message(source.number, source.message)
            else:
                turn = self._turn_for_job(source, epoch)
            turn.erasure, errand = erasure, None
            try:
                if self._cut_short and source in self._cut_short:
                    del self._cut_short[source]
                    turn.failure = Interrupted("the society stopped running")
                work = self._begin(turn, source) if turn.message is None or turn.agent is None else deliver(turn)
                if type(work) is Outcome:
                    kernel.commit(work)
                else:
                    turn.hand_to(self)
                    self.paused[errand := Errand(turn, work)] = None
            except BaseException as error:
                self._cut_short[source] = errand = None
                if not self._is_void(turn, error):
                    raise
            finally:
                if errand is None:
                    turn.close()
            if errand is not None:
                self._advance(errand, may_await)
                if errand in self.paused:
                    return started
            if journal.is_behind and self.must_flush():
                return started
            if started == most or goal.is_set or self._woken or mailbox.blocked:
                return started
            if mailbox.outbound:
                return started

    def _take_job(self) -> Due | Run | None:
        """Jobs and all that is due go before messages, in rounds, or code that kept making more would starve those."""
        state = self._kernel.state
        while True:
            is_new = self._round is None
            self._round = self._round or (len(state.ledger.ready), {each: each.count for each in self._agendas})
            jobs, last_entries = self._round
            if jobs and state.ledger.ready:
                self._round = jobs - 1, last_entries
                return state.ledger.take_ready()
            if (found := self.next_due()) is not None:
                due, agenda = found
                if due.number <= last_entries[agenda] and due.when <= state.clock.now():
                    due.is_taken = True
                    return due
            self._round = None
            if is_new or state.mailbox.has_next():
                return None

    def _turn_for_job(self, source: Due | Run, epoch: int) -> MessageTurn:
        agent = self._kernel.agents.get(_agent_of(source if isinstance(source, Run) else source.subject))
        turn = begin_message_turn(self._kernel, epoch, agent, None, True)
        turn.source, turn.number = source, source.cause
        turn.attend()
        # Choosing among the bids is part of the message or the deadline that brought the last of them.
        self.delivered += not (isinstance(source, Run) and source.phase is Phase.DECIDING)
        return turn

    def _begin(self, turn: MessageTurn, source: Source) -> Work:
        """For all but a message to an agent."""
        if isinstance(source, Envelope):
            return callbacks.take_answer(turn)
        if isinstance(source, Run):
            return callbacks.attend_to(turn, source)
        if isinstance(source.subject, Timer):
            return ticks.tick(turn, source.subject)
        if isinstance(run := source.subject, Question):
            return questions.time_out(turn, run)
        lanes = {(name, run.initiator, run.conversation_id) for name in initiator.silent(run)}
        for errand in self.paused:
            errand.is_late |= isinstance(errand.turn.source, Envelope) and errand.turn.source.lane in lanes
        return Outcome([partial(initiator.time_out, run)], epoch=turn.epoch, cause=turn.number)

    def _is_void(self, turn: MessageTurn, error: BaseException) -> bool:
        """Whether the error only says that the store has failed or closed, which the leader finds out for itself."""
        is_void = isinstance(error, StrobeError) and (self._kernel.epoch != turn.epoch or self._kernel.is_closed)
        if is_void:
            self._cut_short.pop(turn.source, None)
        return is_void

    def _wake_up(self, errand: Errand, pause: Any, may_await: bool) -> None:
        if errand.pause is not pause or errand not in self.paused:
            return  # it was woken twice
        if isinstance(pause, Claim):
            self._stall(errand, False)
            try:
                pause.require()
                errand.result = None, False
            except StrobeError as error:
                errand.result = errand.result or (error, True)
        self._advance(errand, may_await)

    def _waits_in_place(self, pause: Any, may_await: bool) -> bool:
        if may_await:
            return self.has_stand_in and isinstance(pause, Offload)
        return not (pause is ... or isinstance(pause, Claim))

    def _advance(self, errand: Errand, may_await: bool) -> None:
        turn, job, result = errand.turn, errand.job, errand.result
        errand.pause = errand.result = None
        self._awaiting.pop(errand, None)
        try:
            try:
                pause = job.send(result)
                while self._waits_in_place(pause, may_await):
                    pause = job.send(without_awaiting(turn, pause))
            except StopIteration as end:
                self._kernel.commit(end.value)
            else:
                return self._pause(errand, pause)
        except StrobeError as error:
            if not self._is_void(turn, error):
                raise
        turn.close()
        del self.paused[errand]
        return None

    def _pause(self, errand: Errand, pause: Any) -> None:
        errand.pause = pause
        if pause is ...:
            self.sliced.append(errand)
        elif isinstance(pause, Claim):
            self._stall(errand, True)
            pause.listen(partial(self._wake, errand, pause))
        else:
            import asyncio

            self._awaiting[errand] = None
            errand.task = asyncio.create_task(_await_for(errand))
            errand.task.add_done_callback(partial(self._take_result, errand))

    def _stall(self, errand: Errand, is_stalled: bool) -> None:
        if is_stalled:
            self.stalled[errand] = None
        else:
            del self.stalled[errand]
        if isinstance(envelope := errand.turn.source, Envelope):
            with self._kernel.lock:
                if errand.turn.epoch == self._kernel.epoch:
                    self._kernel.state.mailbox.stall(envelope, is_stalled)

    def _take_result(self, errand: Errand, task: "Task[Result]") -> None:
        if task.cancelled() or task.exception() is not None:
            discard(errand.pause)
            errand.result = Interrupted("the call was cancelled"), True
        else:
            errand.result = task.result()
        errand.task = None
        self._wake(errand, errand.pause)

    def _wake(self, errand: Errand, pause: Any) -> None:
        """On any thread."""
        if errand in self.paused:
            self._woken.append((errand, pause))
            self._kernel.ring()


def _agent_of(subject: Question | Run | Timer) -> str:
    if isinstance(subject, Timer):
        return "" if subject.owner is None else subject.owner.agent
    return subject.initiator if isinstance(subject, Run) else subject.agent


async def _await_for(errand: Errand) -> Result:
    from strobe.waiting import attend

    awaiting_for.set(errand)
    return await attend(errand.turn, errand.pause)
