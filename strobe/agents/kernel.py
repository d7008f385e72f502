"""The one way in which a society changes: `commit`, under the society's one lock. No turn runs under that lock.

A commit publishes a turn and works off a stack of steps. If Ctrl-C cuts it short, the rest is done before anything
else is. If the store fails, all that is not durable is forgotten, a new *epoch* begins, work that began in the old one
is refused, and the next call loads the state again as after a crash.
"""

from collections.abc import Hashable
from contextlib import suppress
from threading import RLock
from types import TracebackType
from weakref import WeakValueDictionary

from strobe._core import Mutex
from strobe.agents.changes import Outcome, Recall, SetService
from strobe.agents.journal import Archive, Journal
from strobe.agents.message import Message
from strobe.agents.protocols.participant import follow
from strobe.agents.signals import Signal
from strobe.agents.state.society import AddAgent, AgentState, State, Step
from strobe.environment import MemoryPool, Turn
from strobe.errors import StoreError, StrobeError

REENTERED = "the society was called in the middle of its own commit, by a signal handler or a finalizer"


class Kernel:
    def __init__(self, state: State, pool: MemoryPool | None) -> None:
        self.state, self.agents, self.pool = state, state.agents, pool
        self.journal = Journal(Archive(pool))
        self.lock = RLock()
        self.epoch = 0
        self.is_closed = False
        self.is_unsettled = False  # whether `settle` must be called before the state is used
        self.alarm: Signal | None = None  # of a driver that rests until there is something new to do
        self._failure = StoreError("the store has not been read")
        self._is_loaded = True
        self._mutexes: WeakValueDictionary[Hashable, Mutex] = WeakValueDictionary()
        # The commit under way: its steps, the next one last, and the turn that must be published first.
        self._steps: list[Step] = []
        self._version: Turn | None = None
        self._payer: str | None = None
        self._is_working = False

    def attach(self, journal: Journal) -> None:
        """Gives a new society its store, which is read at the first use."""
        self.journal, self._is_loaded, self.is_unsettled = journal, False, True

    def commit(self, outcome: Outcome) -> None:
        """Does all of it, or raises and does none. It is durable after `sync`."""
        with self.lock:
            if self.is_unsettled or outcome.epoch != self.epoch:
                if self.is_closed:
                    # The society has gone, but the turn's caller can still have its reply unless a store needs it.
                    self.journal.settle()
                    outcome.changes, outcome.sent = [], []
                else:
                    self.require_current(outcome.epoch)
            if outcome.changes or outcome.sent:
                self._perform(outcome)
            elif outcome.version is not None:
                outcome.version.publish()

    def change(self, *steps: Step) -> None:
        """Commits steps that belong to no turn, and makes them durable."""
        with self.batch() as batch:
            self.commit(Outcome(list(steps), epoch=batch.epoch))

    def batch(self) -> "Batch":
        """A block that ends without an error only when all that was committed in it is durable."""
        return Batch(self)

    def sync(self, epoch: int) -> None:
        """Makes every commit so far durable. Raises StoreError if those of that epoch have been forgotten."""
        with self.lock:
            if self.is_closed and epoch == self.epoch and not self.journal.is_behind:
                return
            self.require_current(epoch)
            if self._is_working:
                raise StrobeError(REENTERED)
            if self.journal.is_behind:
                self.is_unsettled = True  # until it is known whether the store has them
                self.journal.flush()
                self.is_unsettled = False

    def add_agent(self, agent: AgentState) -> None:
        self.journal.archive.prepare(agent)
        with self.lock:
            self.require_free(agent.name)
            self.change(AddAgent(agent), *self._loading(agent))

    def mutex(self, key: Hashable, complaint: str) -> Mutex:
        """The mutex of that name, which lasts for as long as a turn holds it or waits for it."""
        with self.lock:
            return self._mutexes.setdefault(key, Mutex(complaint))

    def require_open(self) -> None:
        if self.is_closed:
            raise StrobeError("the society is closed")

    def require_free(self, name: str) -> None:
        self.settle()
        if name in self.agents:
            raise ValueError(f"there is already an agent named {name!r}")

    def require_current(self, epoch: int) -> None:
        """Settles the state. Raises the store's error if work that began in that epoch is void."""
        if epoch != self.epoch:
            raise type(self._failure)(self._failure.message) from self._failure.__cause__
        self.settle()

    def settle(self) -> None:
        """Makes the state fit for use after an interruption, a failure of the store or a fork of the process."""
        if not self.is_unsettled:
            return
        with self.lock:
            if self._is_working:
                raise StrobeError(REENTERED)
            if not self.is_unsettled:
                return
            self.journal.settle()
            self.require_open()
            if not self._is_loaded:
                self._forget()
                loading = [step for agent in (None, *self.agents.values()) for step in self._loading(agent)]
                self._steps, self._version, self._is_loaded = loading[::-1], None, True
            elif self._version is not None and not self._version.committed:
                self._steps = []
            self.state.rebuild()
            self._work_off()
            self.state.rebuild()  # again, since a message that the steps consume may have been put back
            self.is_unsettled = False

    def settle_for_reading(self) -> None:
        """Like `settle`, but a closed society can still be looked at, unless it had a store."""
        if self.is_closed:
            self.journal.settle()
        else:
            self.settle()

    def fail(self, error: StoreError) -> None:
        """Begins a new epoch, because the store has failed."""
        with self.lock:
            self.epoch += 1
            self._failure, self._is_loaded, self.is_unsettled, self._steps = error, False, True, []
            self._forget()

    def close(self) -> None:
        """What is queued stays in the store, if there is one."""
        with self.lock:
            try:
                if self._is_loaded and self.journal.is_behind:
                    self.sync(self.epoch)
            finally:
                self.is_closed = self.is_unsettled = True
                self.journal.close()
                self.state.clear(None)
                self.agents.clear()
                self.ring()

    def ring(self) -> None:
        """Tells a resting driver that there may be something to do. It needs no lock."""
        if (alarm := self.alarm) is not None:
            alarm.set()

    def after_fork(self) -> None:
        """In a child process. A thread that is gone may have held the lock, in the middle of a commit."""
        self.lock, self.alarm, self._is_working, self.is_unsettled = RLock(), None, False, True
        self._is_loaded = not self.journal.is_durable  # the store is the parent's, so nothing is flushed here

    def _loading(self, agent: AgentState | None) -> list[Step]:
        # What a source registers as it loads, it registers at every start.
        declared = [] if agent is None else [SetService(agent.name, each, True) for each in agent.definition.services]
        return [*map(Recall, declared), *self.journal.load(agent)]

    def _forget(self) -> None:
        self.journal.forget()
        self.state.clear(self._failure)
        self.ring()

    def _perform(self, outcome: Outcome) -> None:
        if self._is_working:
            raise StrobeError(REENTERED)
        steps, version = [*outcome.changes, *outcome.sent], outcome.version
        steps.reverse()
        self.state.cause, self._payer = outcome.cause, outcome.payer
        try:
            self._steps, self._version = steps, version
            if version is not None:
                self._is_working = True
                version.publish()
            self._work_off()
        except BaseException:
            self._is_working, self.is_unsettled = False, True
            if self._is_loaded:
                with suppress(StoreError):
                    self.settle()
            raise

    def _work_off(self) -> None:
        """A step leaves the stack only when it is done, or in exchange for those that it gives."""
        steps, state, journal, appliers = self._steps, self.state, self.journal, self.state.appliers
        try:
            self._is_working, self._version = True, None
            while steps:
                step = steps[-1]
                if (apply := appliers.get(type(step))) is not None:
                    journal.record(step)  # type: ignore[arg-type]  # only a change has an applier
                    apply(step)
                    del steps[-1]
                elif isinstance(step, Message):
                    followed = () if step.parameters is None else reversed(follow(step, state))
                    steps[-1:] = journal.file(state.envelope(step, self._payer)), *followed
                else:
                    steps[-1:] = step(state)[::-1]  # type: ignore[operator]  # all else is a transition
        finally:
            self._is_working = False
        if self.alarm is not None:
            self.ring()


class Batch:
    __slots__ = ("_kernel", "epoch")

    def __init__(self, kernel: Kernel) -> None:
        kernel.settle()
        self._kernel, self.epoch = kernel, kernel.epoch

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        kernel = self._kernel
        if kernel.journal.is_behind or kernel.epoch != self.epoch:
            with suppress(*() if error is None else [StoreError]):
                kernel.sync(self.epoch)
