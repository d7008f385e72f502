"""The one way in which a society changes: `commit`, under the society's one lock. No turn runs under that lock.

A commit publishes a turn and works off a stack of steps. If Ctrl-C cuts it short, the rest is done before anything
else is. If the store fails, all that is not durable is forgotten, a new *epoch* begins, work that began in the old one
is refused, and the next call loads the state again as after a crash.
"""

from collections.abc import Hashable
from contextlib import suppress
from threading import RLock
from types import TracebackType
from typing import Any
from weakref import WeakValueDictionary

from strobe._core import KernelCore, Mutex
from strobe.agents.changes import OpenConversation, Outcome, PutReceipt, Recall, SaveConversation, SetService
from strobe.agents.journal import Archive, Journal
from strobe.agents.message import Message
from strobe.agents.protocols.participant import follow
from strobe.agents.signals import Signal
from strobe.agents.state.society import AddAgent, AgentState, State, Step
from strobe.environment import MemoryPool, Turn
from strobe.errors import StoreError, StrobeError

REENTERED = "the society was called in the middle of its own commit, by a signal handler or a finalizer"
# Changes that give a resting driver nothing to do. To wake it costs a server as much as a small turn.
QUIET = frozenset({OpenConversation, SaveConversation, PutReceipt})


class Kernel(KernelCore):
    __slots__ = (
        "__weakref__",
        "_failure",
        "_is_loaded",
        "_is_working",
        "_mutexes",
        "_payer",
        "_steps",
        "_version",
        "alarm",
        "is_closed",
        "journal",
        "lock",
        "pool",
        "state",
    )

    def __init__(self, state: State, pool: MemoryPool | None) -> None:
        self.state, self.agents, self.numbering, self.pool = state, state.agents, state.numbering, pool
        self.journal = Journal(Archive(pool))
        self.lock = RLock()
        self.epoch = 0
        self.is_closed = False
        self.is_unsettled = False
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
                self._require_fit(outcome)
            self.perform([*outcome.changes, *outcome.sent], outcome.version, outcome.cause, outcome.payer)

    def perform(
        self, steps: list[Step], version: Turn | None = None, cause: int | None = None, payer: str | None = None
    ) -> None:
        """The body of `commit`, for a caller who holds the lock and has settled the state. It uses up the list."""
        if self._is_working:
            raise StrobeError(REENTERED)
        steps.reverse()
        state, recorders = self.state, self.journal.recorders
        must_ring = self.alarm is not None and (self.is_unsettled or not QUIET.issuperset(map(type, steps)))
        try:
            self._steps, self._version, self._is_working = steps, version, True
            state.cause, self._payer = cause, payer
            if version is not None:
                version.publish()
                self._version = None
            # A step leaves the stack only when it is done, or in exchange for those that it gives.
            while steps:
                step: Any = steps[-1]
                if isinstance(step, Message):
                    followed = step.parameters and follow(step, state)
                    step = self.journal.file(state.envelope(step, payer)) if recorders else state.envelope(step, payer)
                    if followed:
                        steps[-1:] = step, *reversed(followed)
                        continue
                    steps[-1] = step
                if (apply := state.appliers.get(type(step))) is None:
                    steps[-1:] = reversed(step(state))
                    continue
                if recorders:
                    recorders[type(step)](step)
                apply(step)
                del steps[-1]
            if must_ring:
                self.ring()
        except BaseException:
            self._is_working = False
            if not self.is_unsettled:
                self.is_unsettled = True
                with suppress(StoreError):
                    self.settle()
            raise
        self._is_working = False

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
            self._go_on()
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
                if self._is_loaded and self.journal.is_behind and not self.is_closed:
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

    def _require_fit(self, outcome: Outcome) -> None:
        if not self.is_closed:
            return self.require_current(outcome.epoch)
        # The society has gone, but the turn's caller can still have its reply, unless a store had to keep it.
        self.journal.settle()
        outcome.changes, outcome.sent = [], []
        return None

    def _go_on(self) -> None:
        """Does the steps that are left of a commit."""
        self.perform(self._steps[::-1], None, self.state.cause, self._payer)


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
