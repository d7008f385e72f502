"""The locks, events and queues of `asyncio`."""

import heapq as _heapq
from _asyncio import CancelledError as _CancelledError
from _asyncio import Future as _Future
from collections import deque as _deque

from _event_loop import get_running_loop as _get_running_loop

__all__ = [
    "BoundedSemaphore", "Condition", "Event", "LifoQueue", "Lock", "PriorityQueue", "Queue", "QueueEmpty", "QueueFull",
    "Semaphore",
]  # fmt: skip


class _Waiters:
    """Tasks that wait in line."""

    __slots__ = ("futures",)

    def __init__(self):
        self.futures = _deque()

    async def wait(self, pass_on=None):
        """Waits to be woken. A task that is woken but cancelled before it runs calls `pass_on()`."""
        future = _Future(loop=_get_running_loop())
        self.futures.append(future)
        try:
            await future
        except _CancelledError:
            if not future.cancelled():
                if pass_on is not None:
                    pass_on()
            elif future in self.futures:
                self.futures.remove(future)
            raise

    def wake_one(self):
        """Wakes the task that has waited longest. Returns False if there is none."""
        while self.futures:
            future = self.futures.popleft()
            if not future.done():
                future.set_result(None)
                return True
        return False

    def wake_all(self):
        while self.wake_one():
            pass


class _Held:
    """Something that `async with` acquires and releases."""

    async def __aenter__(self):
        await self.acquire()

    async def __aexit__(self, kind, exception, traceback):
        self.release()


class Lock(_Held):
    """A lock that tasks get in the order in which they ask."""

    def __init__(self):
        self._locked = False
        # The lock is released, but promised to a task that has been woken and has not run yet.
        self._promised = False
        self._waiters = _Waiters()

    def locked(self):
        return self._locked

    async def acquire(self):
        if self._locked or self._promised:
            await self._waiters.wait(self._promise)
        self._locked, self._promised = True, False
        return True

    def release(self):
        if not self._locked:
            raise RuntimeError("Lock is not acquired.")
        self._locked = False
        self._promise()

    def _promise(self):
        self._promised = self._waiters.wake_one()


class Semaphore(_Held):
    """Lets `value` tasks hold it at once."""

    def __init__(self, value=1):
        if value < 0:
            raise ValueError("Semaphore initial value must be >= 0")
        self._value = value
        # How many tasks have been handed a place and have not run yet. No newcomer overtakes them.
        self._woken = 0
        self._waiters = _Waiters()

    def locked(self):
        return self._value == 0 or self._woken > 0

    async def acquire(self):
        if self.locked():
            await self._waiters.wait(self._give_back)
            self._woken -= 1
            self._hand_out()
        else:
            self._value -= 1
        return True

    def release(self):
        self._value += 1
        self._hand_out()

    def _give_back(self):
        self._woken -= 1
        Semaphore.release(self)

    def _hand_out(self):
        if self._value > 0 and self._waiters.wake_one():
            self._value -= 1
            self._woken += 1


class BoundedSemaphore(Semaphore):
    """A semaphore that refuses to be released more often than it was acquired."""

    def __init__(self, value=1):
        super().__init__(value)
        self._bound = value

    def release(self):
        if self._value >= self._bound:
            raise ValueError("BoundedSemaphore released too many times")
        super().release()


class Event:
    """A flag that tasks can wait to be set."""

    def __init__(self):
        self._value = False
        self._waiters = _Waiters()

    def is_set(self):
        return self._value

    def set(self):
        self._value = True
        self._waiters.wake_all()

    def clear(self):
        self._value = False

    async def wait(self):
        if not self._value:
            await self._waiters.wait()
        return True


class Condition(_Held):
    """A lock whose holder can give it up to wait for a notice."""

    def __init__(self, lock=None):
        self._lock = Lock() if lock is None else lock
        self._waiters = _Waiters()

    def locked(self):
        return self._lock.locked()

    async def acquire(self):
        return await self._lock.acquire()

    def release(self):
        self._lock.release()

    async def wait(self):
        if not self.locked():
            raise RuntimeError("cannot wait on un-acquired lock")
        self.release()
        try:
            await self._waiters.wait(self._waiters.wake_one)
        finally:
            await self._acquire_even_if_cancelled()
        return True

    async def _acquire_even_if_cancelled(self):
        cancellation = None
        while True:
            try:
                await self.acquire()
                break
            except _CancelledError as error:
                cancellation = error
        if cancellation is not None:
            raise cancellation

    async def wait_for(self, predicate):
        while not (result := predicate()):
            await self.wait()
        return result

    def notify(self, n=1):
        if not self.locked():
            raise RuntimeError("cannot notify on un-acquired lock")
        while n > 0 and self._waiters.wake_one():
            n -= 1

    def notify_all(self):
        self.notify(len(self._waiters.futures))


class QueueEmpty(Exception):
    """There is no item for `get_nowait`."""


class QueueFull(Exception):
    """There is no room for `put_nowait`."""


class Queue:
    """Items in the order in which they were put. With `maxsize` above 0, `put` waits while it is full."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, maxsize=0):
        self._maxsize = maxsize
        self._getters = _Waiters()
        self._putters = _Waiters()
        self._joiners = _Waiters()
        self._unfinished_tasks = 0
        self._init(maxsize)

    def _init(self, maxsize):
        self._queue = _deque()

    def _put(self, item):
        self._queue.append(item)

    def _get(self):
        return self._queue.popleft()

    @property
    def maxsize(self):
        return self._maxsize

    def qsize(self):
        return len(self._queue)

    def empty(self):
        return not self._queue

    def full(self):
        return 0 < self._maxsize <= self.qsize()

    async def put(self, item):
        while self.full():
            await self._putters.wait(self._putters.wake_one)
        self.put_nowait(item)

    def put_nowait(self, item):
        if self.full():
            raise QueueFull
        self._put(item)
        self._unfinished_tasks += 1
        self._getters.wake_one()

    async def get(self):
        while self.empty():
            await self._getters.wait(self._getters.wake_one)
        return self.get_nowait()

    def get_nowait(self):
        if self.empty():
            raise QueueEmpty
        item = self._get()
        self._putters.wake_one()
        return item

    def task_done(self):
        if self._unfinished_tasks <= 0:
            raise ValueError("task_done() called too many times")
        self._unfinished_tasks -= 1
        if not self._unfinished_tasks:
            self._joiners.wake_all()

    async def join(self):
        """Waits until `task_done` has been called for every item that was put."""
        if self._unfinished_tasks:
            await self._joiners.wait()


class LifoQueue(Queue):
    """A queue that gives its newest item first."""

    def _init(self, maxsize):
        self._queue = []

    def _get(self):
        return self._queue.pop()


class PriorityQueue(Queue):
    """A queue that gives its least item first."""

    def _init(self, maxsize):
        self._queue = []

    def _put(self, item):
        _heapq.heappush(self._queue, item)

    def _get(self):
        return _heapq.heappop(self._queue)
