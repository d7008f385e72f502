"""Calls of the host's asynchronous functions, which run together, and of those that wait for approval.

The host's half is strobe/calls.py. It knows a call by a number, and an event loop by the number of its first call.
"""

from _asyncio import Future

import _event_loop


def _host(operation, *arguments):
    return _granted("%calls-for-python")(_to_scheme(operation), *arguments)


def _numbered(request):
    return _from_scheme(_granted("%number-request")(_to_scheme(request)))


def _decisions(requests):
    """Suspends the program. Gives for each request True, the reason why it was denied, or False if it is still open."""
    return _from_scheme(_event_loop.pausing(_granted("%await-decisions"), _to_scheme(requests)))


def _require_approved(name, decision):
    if decision is not True:
        raise PermissionError(f"{name}: {decision}")


def call_if_approved(name, request, function, args, kwargs):
    """For a plain function that has asked for approval."""
    _require_approved(name, _decisions([_numbered(request)])[0])
    return function(*args, **kwargs)


class ToolFuture(Future):
    """What a call of that tool waits for: its result, or a decision."""

    def __init__(self, tool, loop):
        super().__init__(loop=loop)
        self.tool = tool


class Group:
    """The futures of one event loop's calls: by number while in flight, and by request while blocked."""

    __slots__ = ("blocked", "in_flight", "name")

    def __init__(self, name):
        self.name, self.in_flight, self.blocked = name, {}, {}

    def report_abandoned(self):
        """Tells the author of a program that has ended which calls nothing awaited, before they are cancelled."""
        for futures, fate in ((self.in_flight, "may not have run"), (self.blocked, "did not run")):
            for future in futures.values():
                if not future.done():
                    warning = f"RuntimeWarning: nothing awaited {future.tool}(), so it was cancelled and {fate}"
                    print(warning, file=_import("sys").stderr)

    def wait(self, seconds):
        """Waits until a call ends, or for that long unless it is None. Returns the seconds that it counts."""
        news = _host("wait", self.name, False if seconds is None else float(seconds))
        if news is False:
            abandoned, self.in_flight = self.in_flight, {}
            for future in abandoned.values():
                if not future.done():
                    future.set_exception(RuntimeError("the call of a tool was cancelled when its turn ended"))
            return 0.0
        for number, request in news[1:]:
            future = self.in_flight.pop(number)
            try:
                outcome, settle = (request, None if request else _host("take", number)), future.set_result
            except Exception as error:
                outcome, settle = error, future.set_exception
            if not future.done():
                settle(outcome)
        return news[0]

    def await_decisions(self):
        requests = [request for request, future in self.blocked.items() if not future.done()]
        try:
            decisions = _decisions(requests) if requests else []
        except BaseException as error:
            decisions = [error] * len(requests)
        for request, decision in zip(requests, decisions, strict=True):
            if decision is not False:
                future = self.blocked.pop(request)
                (future.set_exception if isinstance(decision, BaseException) else future.set_result)(decision)

    async def settled(self, loop):
        """Waits for the calls that were approved beside a denied one, whose error would otherwise cancel them."""
        begun = Future(loop=loop)
        loop.call_soon(lambda: begun.done() or begun.set_result(None))
        await begun
        for call in list(self.in_flight.values()):
            # Not the call's own future, which would be cancelled with this task.
            ended = Future(loop=loop)
            call.add_done_callback(lambda _, ended=ended: ended.done() or ended.set_result(None))
            await ended


async def result_of(name, number, function, args, kwargs):
    loop = _event_loop._running
    if loop is None:
        return _run_main(result_of(name, number, function, args, kwargs))
    if loop._tools is None:
        loop._tools = Group(number)
    group = loop._tools
    if _host("start", number, group.name):
        future = group.in_flight[number] = ToolFuture(name, loop)
        try:
            request, result = await future
        finally:
            if group.in_flight.pop(number, None) is not None:
                _host("cancel", number)
        if not request:
            return result
        request = _numbered(request)
        future = group.blocked[request] = ToolFuture(name, loop)
        try:
            decision = await future
        finally:
            group.blocked.pop(request, None)
        if decision is not True:
            await group.settled(loop)
        _require_approved(name, decision)
    # It has been approved, or else had not begun when the program was suspended.
    again = function(*args, **kwargs)
    return await again if type(again) is _ToolCall else again
