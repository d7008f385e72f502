"""The event loop of `asyncio`: callbacks and timers, in virtual time unless a tool is running."""

import heapq as _heapq

__all__ = ["EventLoop", "Handle", "TimerHandle", "get_running_loop", "pausing"]

# Each pass of the loop takes this long, so that a timer fires even while some task polls with `sleep(0)`.
_PASS_SECONDS = 1e-5
# A loop that is never idle lets its tools run for a moment after so many passes.
_PASSES_BETWEEN_POLLS, _POLL_SECONDS = 100, 0.001

_running = None


def get_running_loop():
    """Returns the loop that is running."""
    if _running is None:
        raise RuntimeError("no running event loop")
    return _running


def pausing(function, *args):
    """Calls a function that ends the turn. No tool can be running then, and the turns between find no loop running."""
    global _running
    loop = paused = _running
    if paused is None:
        return function(*args)
    while loop is not None:
        while loop._tools is not None and loop._tools.in_flight:
            loop._tools.wait(None)
        loop = loop._outer
    _running = None
    try:
        return function(*args)
    finally:
        _running = paused


class Handle:
    """A callback that the loop is to run."""

    __slots__ = ("_args", "_callback")

    def __init__(self, callback, args):
        self._callback = callback
        self._args = args

    def cancel(self):
        self._callback = self._args = None

    def cancelled(self):
        return self._callback is None


class TimerHandle(Handle):
    """A callback that the loop is to run at a given time."""

    __slots__ = ("_when",)

    def when(self):
        return self._when


class EventLoop:
    """Runs callbacks in the order in which they become due."""

    __slots__ = (
        "_batch", "_busy_passes", "_closed", "_depth", "_handler", "_now", "_outer", "_ready", "_stopping",
        "_timer_count", "_timers", "_tools",
    )  # fmt: skip

    def __init__(self):
        self._now = 0.0 if _running is None else _running._now
        self._ready = []
        # The handles that this pass has yet to run, the next one last.
        self._batch = []
        # A heap of (time, serial number, handle).
        self._timers = []
        self._timer_count = 0
        self._depth = self._busy_passes = 0
        # The loop inside which this one is running, and its `_tool_calls.Group` once it has called a tool.
        self._outer = self._tools = None
        self._stopping = self._closed = False
        self._handler = None

    def time(self):
        """Returns the loop's virtual time, in seconds."""
        return self._now

    def call_soon(self, callback, *args):
        self._check_open()
        handle = Handle(callback, args)
        self._ready.append(handle)
        return handle

    call_soon_threadsafe = call_soon

    def call_later(self, delay, callback, *args):
        return self.call_at(self._now + delay, callback, *args)

    def call_at(self, when, callback, *args):
        self._check_open()
        if when != when:
            raise ValueError("Invalid delay: NaN (not a number)")
        handle = TimerHandle(callback, args)
        handle._when = when
        self._timer_count += 1
        _heapq.heappush(self._timers, (when, self._timer_count, handle))
        return handle

    def _wait_for_outside(self, deadline):
        """Waits, with nothing ready to run, until the time `deadline`, or without end if that is None.

        This is the only place where the loop waits. Time passes as it really does while a tool runs, and stands still
        while one awaits approval. Otherwise it jumps, though a trusted program does sleep that long.
        """
        tools = self._tools
        if tools is not None and tools.in_flight:
            self._now += tools.wait(None if deadline is None else max(deadline - self._now, 0.0))
        elif tools is not None and tools.blocked:
            tools.await_decisions()
        elif deadline is None:
            raise RuntimeError("deadlock: every task is waiting, and nothing is left to wake one")
        elif deadline > self._now:
            _sleep(deadline - self._now)
            self._now = deadline

    def _run_once(self):
        timers = self._timers
        while timers and timers[0][2]._callback is None:
            _heapq.heappop(timers)
        if not (self._ready or self._batch or self._stopping):
            self._wait_for_outside(timers[0][0] if timers and timers[0][0] != float("inf") else None)
            self._busy_passes = 0
        elif self._tools is not None and (self._tools.in_flight or self._tools.blocked):
            self._busy_passes += 1
            if self._busy_passes % _PASSES_BETWEEN_POLLS == 0:
                self._wait_for_outside(self._now + _POLL_SECONDS)
        self._now += _PASS_SECONDS
        while timers and timers[0][0] <= self._now:
            self._ready.append(_heapq.heappop(timers)[2])
        # The batch is the loop's, not this call's, since a callback may run the loop itself or end it with SystemExit.
        self._ready.reverse()
        self._batch, self._ready = self._ready + self._batch, []
        while self._batch:
            handle = self._batch.pop()
            if handle._callback is not None:
                try:
                    handle._callback(*handle._args)
                except (KeyboardInterrupt, SystemExit):
                    raise
                except BaseException as error:
                    self.call_exception_handler({"message": "Exception in callback", "exception": error})

    def _run_until(self, is_over):
        """Runs until `is_over()` is true or the loop is stopped."""
        global _running
        self._check_open()
        outer, _running = _running, self
        if not self._depth:
            self._outer = outer
        self._depth += 1
        try:
            while not is_over():
                self._run_once()
                if self._stopping:
                    break
        finally:
            self._depth -= 1
            self._stopping = False
            _running = outer
            if outer is not None:
                outer._now = max(outer._now, self._now)

    def stop(self):
        self._stopping = True

    def is_running(self):
        return self._depth > 0

    def is_closed(self):
        return self._closed

    def _check_open(self):
        if self._closed:
            raise RuntimeError("Event loop is closed")

    def close(self):
        if self._depth:
            raise RuntimeError("Cannot close a running event loop")
        self._closed = True
        self._ready.clear()
        self._batch.clear()
        self._timers.clear()

    def get_exception_handler(self):
        return self._handler

    def set_exception_handler(self, handler):
        self._handler = handler

    def call_exception_handler(self, context):
        if self._handler is None:
            self.default_exception_handler(context)
        else:
            self._handler(self, context)

    def default_exception_handler(self, context):
        """Prints to `sys.stderr` an error that no task is there to catch."""
        import sys

        error = context.get("exception")
        detail = "" if error is None else f"\n{type(error).__name__}: {error}"
        print(f"{context['message']}{detail}", file=sys.stderr)
