"""The futures and tasks of `asyncio`, and the running of a loop until one of them is done."""

import _event_loop
from _event_loop import get_running_loop as _get_running_loop

__all__ = [
    "AbstractEventLoop", "CancelledError", "Future", "InvalidStateError", "Task", "all_tasks", "create_task",
    "current_task", "ensure_future", "get_event_loop", "iscoroutine", "iscoroutinefunction", "isfuture",
    "new_event_loop", "run", "run_top_level", "set_event_loop", "sleep", "to_thread", "wake",
]  # fmt: skip


class CancelledError(BaseException):
    """The future or task was cancelled."""


class InvalidStateError(Exception):
    """The operation is not allowed in this state."""


class Future:
    """A result that is yet to come."""

    __class_getitem__ = classmethod(_GenericAlias)
    _state = "pending"
    _result = None
    _exception = None
    _cancel_message = None

    def __init__(self, *, loop=None):
        self._loop = get_event_loop() if loop is None else loop
        self._callbacks = []

    def get_loop(self):
        return self._loop

    def done(self):
        return self._state != "pending"

    def cancelled(self):
        return self._state == "cancelled"

    def _cancelled_error(self):
        if self._exception is not None:
            return self._exception
        return CancelledError() if self._cancel_message is None else CancelledError(self._cancel_message)

    def result(self):
        """Returns the result, or raises the exception that the future ended with."""
        if self._state == "pending":
            raise InvalidStateError("Result is not set.")
        if self._state == "finished" and self._exception is None:
            return self._result
        raise self.exception()

    def exception(self):
        """Returns the exception that the future ended with, or None if it has a result."""
        if self._state == "pending":
            raise InvalidStateError("Exception is not set.")
        if self._state == "cancelled":
            raise self._cancelled_error()
        if self._exception is not None:
            self._loop._unretrieved.pop(self, None)
        return self._exception

    def _end(self, state, result, exception):
        if self._state != "pending":
            raise InvalidStateError("invalid state")
        self._state, self._result, self._exception = state, result, exception
        if exception is not None and state == "finished":
            self._loop._unretrieved[self] = None
        for callback in self._callbacks:
            self._loop.call_soon(callback, self)
        self._callbacks.clear()

    def set_result(self, result):
        self._end("finished", result, None)

    def set_exception(self, exception):
        if isinstance(exception, type):
            exception = exception()
        if not isinstance(exception, BaseException):
            raise TypeError("invalid exception object")
        if type(exception) is StopIteration:
            raise TypeError("StopIteration interacts badly with generators and cannot be raised into a Future")
        self._end("finished", None, exception)

    def cancel(self, msg=None):
        if self._state != "pending":
            self._loop._unretrieved.pop(self, None)
            return False
        self._cancel_message = msg
        self._end("cancelled", None, None)
        return True

    def add_done_callback(self, fn):
        if self._state == "pending":
            self._callbacks.append(fn)
        else:
            self._loop.call_soon(fn, self)

    def remove_done_callback(self, fn):
        count = len(self._callbacks)
        self._callbacks = [callback for callback in self._callbacks if callback != fn]
        return count - len(self._callbacks)

    def __await__(self):
        if self._state == "pending":
            yield self
            if self._state == "pending":
                raise RuntimeError("await wasn't used with future")
        return self.result()

    __iter__ = __await__

    def _outcome_text(self):
        if self._state != "finished":
            return ""
        return f" result={self._result!r}" if self._exception is None else f" exception={self._exception!r}"

    def __repr__(self):
        return f"<{type(self).__name__} {self._state}{self._outcome_text()}>"


class Task(Future):
    """A coroutine that the loop runs, and the future of its result."""

    # The future that the coroutine is waiting for.
    _awaited = None
    _must_cancel = False
    _cancel_requests = 0

    def __init__(self, coro, *, loop=None, name=None):
        if not iscoroutine(coro):
            raise TypeError(f"a coroutine was expected, got {coro!r}")
        Future.__init__(self, loop=loop)
        loop = self._loop
        loop.call_soon(self._step)
        loop._task_count += 1
        loop._tasks[self] = None
        self._coroutine = coro
        self._name = loop._task_count if name is None else str(name)

    def get_coro(self):
        return self._coroutine

    def get_name(self):
        return self._name if type(self._name) is str else f"Task-{self._name}"

    def set_name(self, value):
        self._name = str(value)

    def set_result(self, result):
        raise RuntimeError("Task does not support set_result operation")

    def set_exception(self, exception):
        raise RuntimeError("Task does not support set_exception operation")

    def cancel(self, msg=None):
        """Arranges for CancelledError to be raised in the coroutine. Returns False if the task is already done."""
        if self._state != "pending":
            return Future.cancel(self)
        self._cancel_requests += 1
        if self._awaited is None or not self._awaited.cancel(msg):
            self._must_cancel = True
            self._cancel_message = msg
        return True

    def cancelling(self):
        return self._cancel_requests

    def uncancel(self):
        if self._cancel_requests:
            self._cancel_requests -= 1
        return self._cancel_requests

    def _step(self, awaited=None, error=None):
        """Runs the coroutine to its next wait. It is also the callback of the future `awaited`."""
        if awaited is not None and awaited._state == "cancelled":
            error = awaited._cancelled_error()
        if self._must_cancel:
            self._must_cancel = False
            error = error if isinstance(error, CancelledError) else self._cancelled_error()
        self._awaited = None
        loop = self._loop
        outer, loop._current = loop._current, self
        try:
            request = self._coroutine.send(None) if error is None else self._coroutine.throw(error)
        except StopIteration as stop:
            self._end("cancelled" if self._must_cancel else "finished", stop.value, None)
        except CancelledError as cancellation:
            self._end("cancelled", None, cancellation)
        except BaseException as failure:
            self._end("finished", None, failure)
            if isinstance(failure, (KeyboardInterrupt, SystemExit)):
                raise self.exception()  # noqa: B904
        else:
            self._wait_for(request)
        finally:
            loop._current = outer
            if self._state != "pending":
                del loop._tasks[self]

    def _wait_for(self, request):
        if request is None:
            self._loop.call_soon(self._step)
            return
        if not isinstance(request, Future):
            complaint = f"Task got bad yield: {request!r}"
        elif request._loop is not self._loop:
            complaint = f"Task {self!r} got Future {request!r} attached to a different loop"
        elif request is self:
            complaint = f"Task cannot await on itself: {self!r}"
        else:
            request.add_done_callback(self._step)
            self._awaited = request
            if self._must_cancel and request.cancel(self._cancel_message):
                self._must_cancel = False
            return
        self._loop.call_soon(self._step, None, RuntimeError(complaint))

    def __repr__(self):
        return f"<{type(self).__name__} {self._state} name={self.get_name()!r}{self._outcome_text()}>"


class AbstractEventLoop(_event_loop.EventLoop):
    """The event loop, with its tasks."""

    __slots__ = ("_current", "_task_count", "_tasks", "_top_level", "_unretrieved")

    def __init__(self):
        super().__init__()
        # Dicts serve as ordered sets: of the tasks that are not done, and of the failures that nobody has asked for.
        self._tasks = {}
        self._unretrieved = {}
        self._task_count = 0
        self._current = None
        # The task that runs the top level of a program which uses `await` there.
        self._top_level = None

    def create_future(self):
        return Future(loop=self)

    def create_task(self, coro, *, name=None):
        return Task(coro, loop=self, name=name)

    def run_in_executor(self, executor, func, *args):
        """Returns a task that calls `func(*args)`. There are no threads, so the loop waits for the call."""
        if executor is not None:
            raise NotImplementedError("there are no executors: pass None")
        return Task(to_thread(func, *args), loop=self)

    def run_until_complete(self, future):
        _refuse_nesting("This event loop is already running")
        future = ensure_future(future, loop=self)
        self._run_until(future.done)
        if not future.done():
            raise RuntimeError("Event loop stopped before Future completed.")
        return future.result()

    def run_forever(self):
        _refuse_nesting("This event loop is already running")
        self._run_until(lambda: False)

    def close(self):
        super().close()
        for future in list(self._unretrieved):
            message = f"{type(future).__name__} exception was never retrieved"
            self.call_exception_handler({"message": message, "exception": future.exception(), "future": future})

    def _run_to_end(self, main):
        """Returns the result of the task `main`, after cancelling the other tasks and closing the loop."""
        try:
            self._run_until(main.done)
            # As in CPython, what the last step has scheduled gets one step, in which a new task reaches its first call.
            if self._ready:
                self._run_until(iter([False, True]).__next__)
            result = main.result()
            if self._tools is not None:
                self._tools.report_abandoned()
            return result
        finally:
            left = list(self._tasks)
            for task in left:
                task.cancel()
            try:
                for task in left:
                    self._run_until(task.done)
            finally:
                self.close()


def _refuse_nesting(complaint):
    """Raises RuntimeError inside a running loop, unless that is only running the program's top level."""
    loop = _event_loop._running
    if loop is not None and (loop._current is None or loop._current is not loop._top_level):
        raise RuntimeError(complaint)


def run(main, *, debug=None):
    """Runs the coroutine `main` in a new loop, and returns its result."""
    _refuse_nesting("asyncio.run() cannot be called from a running event loop")
    if not iscoroutine(main):
        raise ValueError(f"a coroutine was expected, got {main!r}")
    loop = AbstractEventLoop()
    return loop._run_to_end(Task(main, loop=loop))


def run_top_level(coroutine):
    """Runs a program that has `await` at its top level, and returns its value."""
    loop = AbstractEventLoop()
    loop._top_level = Task(coroutine, loop=loop)
    return loop._run_to_end(loop._top_level)


_default_loop = None


def new_event_loop():
    return AbstractEventLoop()


def set_event_loop(loop):
    global _default_loop
    _default_loop = loop


def get_event_loop():
    """Returns the running loop, or else the default one, which is made at first use."""
    if _event_loop._running is not None:
        return _event_loop._running
    if _default_loop is None:
        set_event_loop(AbstractEventLoop())
    return _default_loop


def create_task(coro, *, name=None):
    """Starts the coroutine `coro` in the running loop, and returns its task."""
    return Task(coro, loop=_get_running_loop(), name=name)


def current_task(loop=None):
    return (loop or _get_running_loop())._current


def all_tasks(loop=None):
    return set((loop or _get_running_loop())._tasks)


def isfuture(obj):
    return isinstance(obj, Future)


def iscoroutine(obj):
    kind = type(obj)
    return kind is _CoroutineType or all(_lookup(kind, name) for name in ("__await__", "send", "throw", "close"))


def iscoroutinefunction(func):
    while True:
        if isinstance(func, _MethodType):
            func = func.__func__
        elif type(func).__name__ == "partial":
            func = func.func
        else:
            return _is_coroutine_function(func)


async def _awaited(awaitable):
    return await awaitable


def ensure_future(coro_or_future, *, loop=None):
    """Returns a future as it is, and any other awaitable as a new task."""
    if isinstance(coro_or_future, Future):
        if loop is not None and loop is not coro_or_future._loop:
            raise ValueError("The future belongs to a different loop than the one specified as the loop argument")
        return coro_or_future
    if iscoroutine(coro_or_future):
        return Task(coro_or_future, loop=loop)
    if _lookup(type(coro_or_future), "__await__") is None:
        raise TypeError("An asyncio.Future, a coroutine or an awaitable is required")
    return Task(_awaited(coro_or_future), loop=loop)


class _NextPass:
    __slots__ = ()

    def __await__(self):
        yield


def wake(future):
    """Gives `future` the result None, unless it is done."""
    if future._state == "pending":
        future.set_result(None)


async def sleep(delay, result=None):
    """Lets other tasks run for `delay` seconds of virtual time, and returns `result`."""
    if delay <= 0:
        await _NextPass()
        return result
    future = Future(loop=_get_running_loop())
    timer = future._loop.call_later(delay, wake, future)
    try:
        await future
    finally:
        timer.cancel()
    return result


async def to_thread(func, /, *args, **kwargs):
    """Returns `func(*args, **kwargs)`, once other tasks have had a turn. There are no threads."""
    await _NextPass()
    return func(*args, **kwargs)
