"""The host's half of the calls that a turn runs in parallel. The guest's half is in calls.scm and _tool_calls.py.

A guest knows each call by a number, so none of its state holds an awaitable, and it can be saved between any two calls.
Like `strobe.waiting`, this does not load asyncio until something is awaited.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Generator
from contextvars import ContextVar
from functools import partial
from math import isfinite
from time import monotonic
from typing import TYPE_CHECKING, Any, Protocol

from strobe._core import MemoryPool, MessageTurn, Turn, watch_calls
from strobe.approvals import Answers, Approval, read_request
from strobe.errors import ApprovalRequired, EvalError, OutOfMemory, OutOfTotalMemory

if TYPE_CHECKING:
    import asyncio

# How many of a turn's calls run at once, unless its watcher says otherwise.
MAX_PARALLEL = 16


class Watcher(Protocol):
    """Is told of the granted functions that one environment's turns call in its context."""

    environment: object  # None, until the core sets it to that of the first turn which calls the host
    max_parallel: int

    def watched(self, name: str, function: Any) -> Any:
        """Returns what is to be called in the function's place."""

    def memo(self) -> str:
        """Returns what a program that waits for approval must keep for the watcher that sees it go on."""

    def recall(self, memo: str) -> None: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
watch_calls(watcher)


class _Call:
    __slots__ = ("awaitable", "failed", "group", "name", "number", "result", "size", "task")

    def __init__(self, number: int, name: str, awaitable: Awaitable[Any], size: int) -> None:
        self.number, self.name, self.awaitable, self.size = number, name, awaitable, size
        self.group: int | None = None  # the guest's scheduler that awaits it, once one does
        self.task: asyncio.Task[None] | None = None
        self.result: Any = None
        self.failed = False


class Calls:
    """Those of one turn. They run only while it waits, so that each finds the turn as a lone host function would."""

    OPERATIONS = frozenset(["start", "wait", "take", "cancel", "announce", "recall"])

    def __init__(self, turn: Turn, pool: MemoryPool | None) -> None:
        self._turn: Turn | None = turn
        self._pool = pool  # which is charged for the calls' arguments
        self._calls: dict[int, _Call] = {}  # until each is taken or cancelled
        self._queue: deque[_Call] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._started: Counter[int] = Counter()  # how many of the calls each group has
        self._finished: defaultdict[int, dict[int, _Call]] = defaultdict(dict)  # and which of those have ended
        self._last = self._bytes = 0
        self._is_waiting = False
        self._sleepers: list[asyncio.Future[None]] = []  # the tasks that are held until the next wait
        self._waiter: asyncio.Future[None] | None = None
        self._watcher: Watcher | None = turn.watcher
        self._max_parallel = MAX_PARALLEL if self._watcher is None else self._watcher.max_parallel
        self.approvals: list[Approval] = []  # that the turn is about to be suspended for
        self.answers = Answers()

    def add(self, name: str, awaitable: Awaitable[Any], first_number: int, size: int, memory_limit: int) -> int:
        """Keeps an awaitable until the guest starts it, and returns its number."""
        number = self._last = (self._last or first_number) + 1
        self._calls[number] = _Call(number, name, awaitable, size)
        # The pool is asked about all of them, or many small calls would use up what it keeps for small turns.
        self._charge(-(held := self._bytes))
        pool, has_room = self._pool, self._pool is None or self._pool.has_room(held + size)
        self._charge(held + size)
        if self._bytes > memory_limit:
            raise OutOfMemory(f"out of memory: the calls that are under way may hold {memory_limit:,} bytes")
        if pool is not None and not has_room:
            raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
        return number

    def name_of(self, number: int) -> str:
        return self._calls[number].name

    def start(self, number: int, group: int) -> bool:
        """Queues the call. Returns False if it is from before a suspension, and so has to be made again."""
        if (call := self._calls.get(number)) is None or call.group is not None:
            return False
        call.group = group
        self._started[group] += 1
        self._queue.append(call)
        return True

    def wait(self, group: int, seconds: float | bool) -> "Wait | bool":
        """Gives the seconds that pass, and then a number and any request for approval for each call that has ended.

        `seconds` is False for no limit. Returns False if the group has no call.
        """
        # A NaN would disorder the timers of the host's own event loop.
        limit = None if seconds is False or not isfinite(seconds) else seconds
        return Wait(self, group, limit) if self._started[group] else False

    def take(self, number: int) -> Any:
        """Returns the result of a call that has ended, or raises its exception."""
        call = self._forget(number)
        if not call.failed:
            return call.result
        try:
            raise call.result
        finally:
            call.result = None  # its traceback holds this frame

    def cancel(self, number: int) -> None:
        if number in self._calls:
            self._stop(self._forget(number))

    def announce(self, requests: list[str]) -> list[object]:
        """Notes what the turn is about to be suspended for. Returns a memo, and whether it is the turn of a message."""
        self.approvals = [read_request(each) for each in requests]
        return ["" if self._watcher is None else self._watcher.memo(), isinstance(self._turn, MessageTurn)]

    def recall(self, memo: str, answers: object) -> None:
        if isinstance(answers, Answers):
            self.answers = answers
        if memo and self._watcher is not None:
            self._watcher.recall(memo)

    def finish(self, is_suspended: bool) -> None:
        """Raises if a call was never awaited. One that has not begun can be made again after a suspension."""
        for call in self._calls.values():
            if call.group is None and not (is_suspended and not hasattr(call.awaitable, "add_done_callback")):
                name = getattr(call.awaitable, "tool", call.name)
                raise EvalError(f"RuntimeError: {name}() is asynchronous and was never awaited, so it did not run")

    def close(self) -> None:
        """Ends all the calls."""
        calls, self._calls, self._turn = self._calls, {}, None
        for call in calls.values():
            self._stop(call)
        self._charge(-self._bytes)
        self._queue.clear()
        self._finished.clear()

    async def ended(self) -> None:
        """Returns once the calls that were cancelled have finished cleaning up."""
        if self._tasks:
            import asyncio

            await asyncio.wait(self._tasks)

    def wait_in_place(self, group: int, seconds: float | None) -> list[Any]:
        """For a turn that cannot await. Strobe's own awaitables block, one after another, and the others fail."""
        while self._queue and not self._finished[group]:
            if (call := self._queue.popleft()).number not in self._calls:
                continue
            try:
                if not hasattr(call.awaitable, "wait_in_place"):
                    _discard(call.awaitable)
                    raise EvalError("this host function must be awaited: use eval_async or ask_async")
                self._end(call, call.awaitable.wait_in_place(seconds), False)
            except Exception as error:
                self._end(call, error, True)
        return self._news(group, 0.0)

    async def wait_async(self, group: int, seconds: float | None) -> list[Any]:
        is_alone = len(self._queue) == 1 and not self._tasks and self._queue[0].number in self._calls
        if is_alone and seconds is None and not self._finished[group]:
            # With nothing to run beside it, a call needs no task.
            call = self._queue.popleft()
            try:
                self._end(call, await call.awaitable, False)
            except Exception as error:
                self._end(call, error, True)
            return self._news(group, 0.0)
        began = monotonic()
        try:
            await self._let_run(group, seconds)
        except BaseException:
            for number in list(self._calls):
                self.cancel(number)
            await self.ended()
            raise
        return self._news(group, 0.0 if seconds is None else monotonic() - began)

    async def _let_run(self, group: int, seconds: float | None) -> None:
        import asyncio

        loop, is_due = asyncio.get_running_loop(), False

        def ring() -> None:
            nonlocal is_due
            is_due = True
            self._wake_waiter()

        alarm = None if seconds is None else loop.call_later(seconds, ring)
        sleepers, self._sleepers, self._is_waiting = self._sleepers, [], True
        try:
            for sleeper in sleepers:
                if not sleeper.done():
                    sleeper.set_result(None)
            # A callback is lost if the turn goes on before it has ended.
            while self._turn is not None and (self._turn.is_called_back or not (is_due or self._finished[group])):
                while self._queue and len(self._tasks) < self._max_parallel:
                    if (call := self._queue.popleft()).number in self._calls:
                        call.task = loop.create_task(self._run(call))
                        self._tasks.add(call.task)
                        call.task.add_done_callback(partial(self._reap, call))
                self._waiter = loop.create_future()
                await self._waiter
        finally:
            self._is_waiting, self._waiter = False, None
            if alarm is not None:
                alarm.cancel()

    async def _run(self, call: _Call) -> None:
        try:
            self._end(call, await _Held(self, call), False)
        except Exception as error:
            self._end(call, error, True)

    def _reap(self, call: _Call, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        _discard(call.awaitable)  # which has not begun if the task was cancelled at once
        if task.cancelled():
            self._end(call, EvalError("the call was cancelled"), True)
        self._wake_waiter()

    def steps(self, call: _Call) -> Generator[Any, None, Any]:
        """Awaits the call, but takes no step of it while the guest is running."""
        import asyncio

        steps = call.awaitable.__await__()
        error: BaseException | None = None
        while True:
            while not self._is_waiting and call.number in self._calls:
                self._sleepers.append(sleeper := asyncio.get_running_loop().create_future())
                try:
                    yield from sleeper
                except asyncio.CancelledError as cancellation:
                    error = cancellation
            was_called_back = self._turn is not None and self._turn.is_called_back
            try:
                pause = steps.send(None) if error is None else steps.throw(error)
            except StopIteration as end:
                return end.value
            finally:
                error = None
            if was_called_back:
                self._wake_waiter()
            try:
                yield pause
            except BaseException as thrown:
                error = thrown

    def _wake_waiter(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def _end(self, call: _Call, result: Any, failed: bool) -> None:
        if call.number in self._calls and call.group is not None:
            call.result, call.failed = result, failed
            self._finished[call.group][call.number] = call

    def _news(self, group: int, seconds: float) -> list[Any]:
        news: list[Any] = [seconds]
        for call in list(self._finished[group].values()):
            is_blocked = call.failed and isinstance(call.result, ApprovalRequired)
            news.append([call.number, is_blocked and self._forget(call.number).result.request])
        return news

    def _forget(self, number: int) -> _Call:
        call = self._calls.pop(number)
        self._charge(-call.size)
        if call.group is not None:
            self._started[call.group] -= 1
            self._finished[call.group].pop(number, None)
        return call

    def _charge(self, size: int) -> None:
        self._bytes += size
        if self._pool is not None:
            self._pool.charge(size)

    def _stop(self, call: _Call) -> None:
        if call.task is None:
            _discard(call.awaitable)
        elif not call.task.get_loop().is_closed():
            call.task.cancel()


class Wait:
    """What `Calls.wait` gives. A turn that cannot await waits for it in place."""

    __slots__ = ("_calls", "_group", "_seconds")

    def __init__(self, calls: Calls, group: int, seconds: float | None) -> None:
        self._calls, self._group, self._seconds = calls, group, seconds

    def __await__(self) -> Generator[Any, None, list[Any]]:
        return self._calls.wait_async(self._group, self._seconds).__await__()

    def wait_in_place(self, seconds: float | None) -> list[Any]:
        return self._calls.wait_in_place(self._group, seconds)


class _Held:
    __slots__ = ("_call", "_calls")

    def __init__(self, calls: Calls, call: _Call) -> None:
        self._calls, self._call = calls, call

    def __await__(self) -> Generator[Any, None, Any]:
        return self._calls.steps(self._call)


def _discard(awaitable: object) -> None:
    getattr(awaitable, "close", bool)()
