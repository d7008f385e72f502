"""Tasks inside one turn. Time is virtual: when every task sleeps, it jumps to the next timer."""

from _asyncio import (
    AbstractEventLoop,
    CancelledError,
    Future,
    InvalidStateError,
    Task,
    all_tasks,
    create_task,
    current_task,
    ensure_future,
    get_event_loop,
    iscoroutine,
    iscoroutinefunction,
    isfuture,
    new_event_loop,
    run,
    set_event_loop,
    sleep,
    to_thread,
)
from _asyncio import run_top_level as _run_top_level
from _asyncio import wake as _wake

from _asyncio_locks import (
    BoundedSemaphore,
    Condition,
    Event,
    LifoQueue,
    Lock,
    PriorityQueue,
    Queue,
    QueueEmpty,
    QueueFull,
    Semaphore,
)
from _event_loop import Handle, TimerHandle, get_running_loop

__all__ = [
    "ALL_COMPLETED", "FIRST_COMPLETED", "FIRST_EXCEPTION", "AbstractEventLoop", "BoundedSemaphore", "CancelledError",
    "Condition", "Event", "Future", "Handle", "InvalidStateError", "LifoQueue", "Lock", "PriorityQueue", "Queue",
    "QueueEmpty", "QueueFull", "Semaphore", "Task", "TaskGroup", "Timeout", "TimeoutError", "TimerHandle", "all_tasks",
    "as_completed", "create_task", "current_task", "ensure_future", "gather", "get_event_loop", "get_running_loop",
    "iscoroutine", "iscoroutinefunction", "isfuture", "new_event_loop", "run", "set_event_loop", "shield", "sleep",
    "timeout", "timeout_at", "to_thread", "wait", "wait_for",
]  # fmt: skip

FIRST_COMPLETED = "FIRST_COMPLETED"
FIRST_EXCEPTION = "FIRST_EXCEPTION"
ALL_COMPLETED = "ALL_COMPLETED"
TimeoutError = _builtin("TimeoutError")

# The lowering of a top-level `await` calls this.
_run_main = _run_top_level


def _futures(awaitables):
    """Returns a dict that gives each different one of `awaitables` its future."""
    futures = {}
    for awaitable in awaitables:
        if awaitable not in futures:
            futures[awaitable] = ensure_future(awaitable)
    return futures


def _failure(future):
    """Returns the exception of a future that is done, which is CancelledError if it was cancelled, or None."""
    return future._cancelled_error() if future.cancelled() else future.exception()


class _GatheringFuture(Future):
    _cancel_requested = False

    def __init__(self, awaitables, returns_exceptions):
        futures = _futures(awaitables)
        self._children = [futures[awaitable] for awaitable in awaitables]
        super().__init__(loop=self._children[0]._loop)
        self._returns_exceptions = returns_exceptions
        self._waiting = len(futures)
        for child in futures.values():
            child.add_done_callback(self._child_done)

    def cancel(self, msg=None):
        accepted = [child for child in self._children if child.cancel(msg)] if not self.done() else ()
        if accepted:
            self._cancel_requested, self._cancel_message = True, msg
        return bool(accepted)

    def _child_done(self, child):
        self._waiting -= 1
        failure = _failure(child)
        if self.done():
            return
        if failure is not None and not self._returns_exceptions:
            self.set_exception(failure)
        elif self._waiting:
            return
        elif self._cancel_requested:
            self.set_exception(self._cancelled_error())
        else:
            self.set_result([_gathered(each) for each in self._children])


def _gathered(future):
    if future.cancelled():
        return CancelledError(future._cancel_message or "")
    return future._result if future._exception is None else future._exception


def gather(*awaitables, return_exceptions=False):
    """Runs `awaitables` together, and returns a future of the list of their results."""
    if awaitables:
        return _GatheringFuture(awaitables, return_exceptions)
    future = Future()
    future.set_result([])
    return future


def shield(arg):
    """Returns a future of the result of `arg` that can be cancelled without cancelling `arg`."""
    inner = ensure_future(arg)
    if inner.done():
        return inner
    outer = Future(loop=inner._loop)

    def pass_on(inner):
        if outer.done():
            return
        if inner.cancelled():
            outer.cancel()
        elif inner.exception() is not None:
            outer.set_exception(inner.exception())
        else:
            outer.set_result(inner.result())

    inner.add_done_callback(pass_on)
    return outer


def _check_collection(futures, expected):
    if isfuture(futures) or iscoroutine(futures):
        raise TypeError(f"expect {expected} of futures, not {type(futures).__name__}")


async def wait(fs, *, timeout=None, return_when=ALL_COMPLETED):
    """Waits for the futures `fs`, and returns the set of those that are done and the set of the others."""
    _check_collection(fs, "a list")
    futures = list(dict.fromkeys(fs))
    if not futures:
        raise ValueError("Set of Tasks/Futures is empty.")
    if return_when not in (FIRST_COMPLETED, FIRST_EXCEPTION, ALL_COMPLETED):
        raise ValueError(f"Invalid return_when value: {return_when}")
    if any(map(iscoroutine, futures)):
        raise TypeError("Passing coroutines is forbidden, use tasks explicitly.")
    loop = get_running_loop()
    waiter = loop.create_future()
    waiting = len(futures)

    def note(future):
        nonlocal waiting
        waiting -= 1
        has_failed = return_when == FIRST_EXCEPTION and not future.cancelled() and future.exception() is not None
        if not waiting or has_failed or return_when == FIRST_COMPLETED:
            _wake(waiter)

    timer = None if timeout is None else loop.call_later(timeout, _wake, waiter)
    for future in futures:
        future.add_done_callback(note)
    try:
        await waiter
    finally:
        if timer is not None:
            timer.cancel()
        for future in futures:
            future.remove_done_callback(note)
    return {future for future in futures if future.done()}, {future for future in futures if not future.done()}


def as_completed(fs, *, timeout=None):
    """Yields, for each of the awaitables `fs`, a coroutine that gives the result of the next one to be done."""
    _check_collection(fs, "an iterable")
    pending = dict.fromkeys(_futures(fs).values())
    finished = Queue()

    def note(future):
        if future in pending:
            del pending[future]
            finished.put_nowait(future)
            if timer is not None and not pending:
                timer.cancel()

    def expire():
        for _ in pending:
            finished.put_nowait(None)
        pending.clear()

    async def next_result():
        future = await finished.get()
        if future is None:
            raise TimeoutError
        return future.result()

    timer = get_event_loop().call_later(timeout, expire) if pending and timeout is not None else None
    for future in pending:
        future.add_done_callback(note)
    for _ in range(len(pending)):
        yield next_result()


class Timeout:
    """A block that is cancelled at the loop's time `when`, and then raises TimeoutError."""

    def __init__(self, when):
        self._when = when
        self._state = "created"
        self._task = self._timer = None
        self._earlier_requests = 0

    def when(self):
        return self._when

    def expired(self):
        return self._state in ("expiring", "expired")

    def reschedule(self, when):
        if self._state == "created":
            raise RuntimeError("Timeout has not been entered")
        if self._state != "active":
            raise RuntimeError(f"Cannot change state of {self._state} Timeout")
        self._when = when
        if self._timer is not None:
            self._timer.cancel()
        loop = self._task._loop
        if when is not None:
            self._timer = loop.call_soon(self._expire) if when <= loop.time() else loop.call_at(when, self._expire)

    def _expire(self):
        self._state = "expiring"
        self._task.cancel()

    async def __aenter__(self):
        if self._state != "created":
            raise RuntimeError("Timeout has already been entered")
        self._task = current_task()
        if self._task is None:
            raise RuntimeError("Timeout should be used inside a task")
        self._state = "active"
        self._earlier_requests = self._task.cancelling()
        self.reschedule(self._when)
        return self

    async def __aexit__(self, kind, exception, traceback):
        if self._timer is not None:
            self._timer.cancel()
        self._state = "expired" if self._state == "expiring" else "finished"
        # A cancellation that someone else has asked for too stays a cancellation.
        if self.expired() and self._task.uncancel() <= self._earlier_requests and kind is CancelledError:
            raise TimeoutError from exception


def timeout(delay):
    """Returns a context manager that ends its block with TimeoutError after `delay` seconds, or never for None."""
    return Timeout(None if delay is None else get_running_loop().time() + delay)


def timeout_at(when):
    """Returns a context manager that ends its block with TimeoutError at the loop's time `when`."""
    return Timeout(when)


async def wait_for(fut, timeout):
    """Returns the result of `fut`, or cancels it and raises TimeoutError after `timeout` seconds."""
    if timeout is not None and timeout <= 0:
        fut = ensure_future(fut)
        if not fut.done():
            fut.cancel()
            await wait([fut])
            try:
                return fut.result()
            except CancelledError as cancellation:
                raise TimeoutError from cancellation
        return fut.result()
    async with Timeout(None if timeout is None else get_running_loop().time() + timeout):
        return await fut


class TaskGroup:
    """A block that waits for its tasks. If one fails, the others are cancelled, and the failures raised as a group."""

    def __init__(self):
        self._parent = self._all_done = None
        self._tasks = {}
        self._failures = []
        self._exiting = self._aborting = self._cancelled_parent = False

    def __repr__(self):
        state = " cancelling" if self._aborting else "" if self._parent is None else " entered"
        counts = {"tasks": len(self._tasks), "errors": len(self._failures)}
        return f"<TaskGroup{''.join([f' {name}={count}' for name, count in counts.items() if count])}{state}>"

    async def __aenter__(self):
        if self._parent is not None:
            raise RuntimeError(f"TaskGroup {self!r} has already been entered")
        self._parent = current_task()
        if self._parent is None:
            raise RuntimeError(f"TaskGroup {self!r} cannot determine the parent task")
        return self

    def create_task(self, coro, *, name=None):
        if self._parent is None:
            raise RuntimeError(f"TaskGroup {self!r} has not been entered")
        if self._exiting and not self._tasks:
            raise RuntimeError(f"TaskGroup {self!r} is finished")
        if self._aborting:
            raise RuntimeError(f"TaskGroup {self!r} is shutting down")
        task = Task(coro, loop=self._parent._loop, name=name)
        task.add_done_callback(self._task_done)
        self._tasks[task] = None
        return task

    def _abort(self):
        if not self._aborting:
            self._aborting = True
            for task in self._tasks:
                if not task.done():
                    task.cancel()

    def _task_done(self, task):
        del self._tasks[task]
        if self._all_done is not None and not self._tasks:
            _wake(self._all_done)
        if task.cancelled() or task.exception() is None:
            return
        self._failures.append(task.exception())
        if not self._aborting:
            self._abort()
            if not self._exiting:
                self._cancelled_parent = True
                self._parent.cancel()

    async def __aexit__(self, kind, exception, traceback):
        self._exiting = True
        cancellation = exception if isinstance(exception, CancelledError) else None
        if self._cancelled_parent and not self._parent.uncancel():
            cancellation = None
        if exception is not None:
            self._abort()
        while self._tasks:
            self._all_done = self._parent._loop.create_future()
            try:
                await self._all_done
            except CancelledError as error:
                if not self._aborting:
                    cancellation = error
                    self._abort()
        failures, self._failures = self._failures, []
        if exception is not None and not isinstance(exception, CancelledError):
            failures.append(exception)
        for failure in failures:
            if isinstance(failure, (KeyboardInterrupt, SystemExit)):
                raise failure
        if failures:
            raise BaseExceptionGroup("unhandled errors in a TaskGroup", failures) from None
        if cancellation is not None:
            raise cancellation
