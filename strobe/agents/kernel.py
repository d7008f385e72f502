"""The one way in which a society changes: `commit`, under the society's one lock. No turn runs under that lock.

Nor is the store written under it: `sync` takes it only to begin a flush and to end one, so others commit meanwhile.

A commit publishes a turn and works off a stack of steps. If Ctrl-C cuts it short, the rest is done before anything
else is. If the store fails, all that is not durable is forgotten, a new *epoch* begins, work that began in the old one
is refused, and the next call loads the state again as after a crash.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from threading import get_ident
from types import TracebackType
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from strobe._core import KernelCore, Mutex, SocietyLock
from strobe.agents.changes import KeepTurn, OpenConversation, Outcome, PutReceipt, Recall, SaveConversation, SetService
from strobe.agents.erasure import Erasure
from strobe.agents.journal import Archive, Flush, Journal
from strobe.agents.observers import Observers
from strobe.agents.offload import Offload
from strobe.agents.protocols.participant import follow
from strobe.agents.state.society import AddAgent, AgentState, State, Step
from strobe.environment import MemoryPool
from strobe.errors import StoreError, StrobeError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop, Task

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# Changes that give a resting driver nothing to do. To wake it costs a server as much as a small turn.
QUIET = frozenset({KeepTurn, OpenConversation, SaveConversation, PutReceipt})


class Kernel(KernelCore):
    """`commit` itself is compiled, in core/host/agents/kernel.pxi."""

    __slots__ = (
        "__weakref__",
        "_failure",
        "_flushing",
        "_is_loaded",
        "_mutexes",
        "_unsynced",
        "is_closed",
        "observers",
        "pool",
        "state",
    )

    def __init__(self, state: State, pool: MemoryPool | None) -> None:
        super().__init__(state, follow, QUIET)
        self.set_journal(Journal(Archive(pool)))
        self.state, self.pool, self.lock = state, pool, SocietyLock(state.audience)
        self.is_closed = False
        self.observers = Observers(state.audience, state.clock.now)
        self.erasure = Erasure()
        self._failure = StoreError("the store has not been read")
        self._is_loaded = True
        self._mutexes: WeakValueDictionary[Hashable, Mutex] = WeakValueDictionary()
        self._flushing: dict[tuple[Flush, AbstractEventLoop], Task[None]] = {}
        self._unsynced: set[int] = set()  # the threads that are in `without_sync`

    def attach(self, journal: Journal) -> None:
        """Gives a new society its store, which is read at the first use."""
        self.set_journal(journal)
        self._is_loaded, self.is_unsettled = False, True

    def change(self, *steps: Step) -> None:
        """Commits steps that belong to no turn, and makes them durable."""
        with self.batch() as batch:
            self.commit(Outcome(list(steps), epoch=batch.epoch))

    def batch(self) -> "Batch":
        """A block that ends without an error only when all that was committed in it is durable."""
        return Batch(self)

    def sync(self, epoch: int) -> None:
        """Makes every commit so far durable. Raises StoreError if those of that epoch have been forgotten."""
        if self._unsynced and get_ident() in self._unsynced:
            return
        if (flush := self._latest_flush(epoch)) is not None:
            self._complete(flush, epoch)

    async def sync_async(self, epoch: int) -> None:
        """Like `sync`, but another thread waits for the store. It goes on if the caller is cancelled."""
        if (flush := self._latest_flush(epoch)) is None:
            return
        import asyncio

        # The loop's other tasks that are ready take their turns before this one starts, and so share the flush.
        key = flush, asyncio.get_running_loop()
        if (task := self._flushing.get(key)) is None or task.done():
            task = self._flushing[key] = asyncio.create_task(self._complete_elsewhere(flush, epoch))
            task.add_done_callback(lambda _: self._flushing.pop(key, None))
        await asyncio.shield(task)
        if not flush.is_written:
            self._complete(flush, epoch)  # which gives each caller an error of its own

    def without_sync(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls a function that would sync, and leaves that to the caller. It must run no code of the user's."""
        if (thread := get_ident()) in self._unsynced:
            return function(*arguments)
        try:
            self._unsynced.add(thread)
            return function(*arguments)
        finally:
            self._unsynced.discard(thread)

    def add_agent(self, agent: AgentState) -> None:
        self.journal.archive.prepare(agent)
        with self.batch() as batch, self.lock:
            self.require_free(agent.name)
            self.commit(Outcome([AddAgent(agent), *self._loading(agent)], epoch=batch.epoch))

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
        if self.is_unsettled:
            self.settle()

    def require_fit(self, outcome: Outcome) -> None:
        """Gets ready to commit the outcome when the state is unsettled or its epoch has passed, or raises."""
        if not self.is_closed:
            return self.require_current(outcome.epoch)
        # The society has gone, but the turn's caller can still have its reply, unless a store had to keep it.
        self.journal.settle()
        outcome.changes, outcome.sent = [], []
        return None

    def settle(self) -> None:
        """Makes the state fit for use after an interruption, a failure of the store or a fork of the process."""
        if not self.is_unsettled:
            return
        with self.lock:
            self.require_idle()
            if not self.is_unsettled:
                return
            self.journal.settle()
            self.require_open()
            if not self._is_loaded:
                self._forget()
                loading = [step for agent in (None, *self.agents.values()) for step in self._loading(agent)]
                self.steps, self.version, self._is_loaded = loading[::-1], None, True
            elif self.version is not None and not self.version.committed:
                self.steps = []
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
            self._failure, self._is_loaded, self.is_unsettled, self.steps = error, False, True, []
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
        self.lock, self.alarm, self.is_working, self.is_unsettled = SocietyLock(self.audience), None, False, True
        self._is_loaded = not self.journal.is_durable  # the store is the parent's, so nothing is flushed here
        self.audience.pending = []
        self._unsynced &= {get_ident()}
        self.journal.after_fork()

    def _latest_flush(self, epoch: int) -> Flush | None:
        with self.lock:
            if self.is_closed and epoch == self.epoch and not self.journal.is_behind:
                return None
            if self.is_unsettled or epoch != self.epoch:
                self.require_current(epoch)
            self.require_idle()
            return self.journal.latest_flush()

    def _complete(self, flush: Flush, epoch: int) -> None:
        """Writes the flush, after the one before it. Once it is written, a later failure is not its own."""
        while True:
            with self.lock:
                if flush.is_written:
                    return self.journal.end_flush()
                if self.is_unsettled or epoch != self.epoch:
                    self.require_current(epoch)
                earliest = self.journal.begin_flush()
            if (seconds := earliest.write()) is not None:
                self.observers.note_flush(self, seconds)

    async def _complete_elsewhere(self, flush: Flush, epoch: int) -> None:
        with suppress(StrobeError):
            await Offload(partial(self._complete, flush, epoch))

    def _loading(self, agent: AgentState | None) -> list[Step]:
        if agent is None:
            return self.journal.load(None)
        return [partial(_declare_services, agent), *self.journal.load(agent)]

    def _forget(self) -> None:
        self.journal.forget()
        self.state.clear(self._failure)
        self.ring()

    def _go_on(self) -> None:
        """Does the steps that are left of a commit."""
        self.perform(self.steps[::-1], None, self.audience.cause, self.payer)


def _declare_services(agent: AgentState, state: State) -> list[Step]:
    """What a source registers as it loads, it registers at every start. Properties that were set since then stay."""
    revised = {service for service, entry in state.services.offers.get(agent.name, {}).items() if entry.properties}
    declared = agent.definition.services.items()
    return [Recall(SetService(agent.name, name, True, each)) for name, each in declared if name.lower() not in revised]


class Batch:
    """For `with` and `async with`."""

    __slots__ = ("_kernel", "epoch")

    def __init__(self, kernel: Kernel) -> None:
        kernel.settle()
        self._kernel, self.epoch = kernel, kernel.epoch

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._is_behind():
            with suppress(*() if error is None else [StoreError]):
                self.sync()

    async def __aenter__(self) -> "Batch":
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        # A coroutine that is being closed cannot await.
        if self._is_behind() and kind is not GeneratorExit:
            with suppress(*() if error is None else [StoreError]):
                await self.sync_async()

    def sync(self) -> None:
        self._kernel.sync(self.epoch)

    async def sync_async(self) -> None:
        if self._is_behind():
            await self._kernel.sync_async(self.epoch)

    def _is_behind(self) -> bool:
        return self._kernel.journal.is_behind or self._kernel.epoch != self.epoch
