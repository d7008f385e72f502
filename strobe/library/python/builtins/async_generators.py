"""Asynchronous generators and iteration.

An asynchronous generator is a native generator that stops both at `yield` and inside `await`.
"""


class _Yielded:
    """The value of a `yield` in an asynchronous generator, which tells it from what an `await` passes up."""

    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value


class _PassedUp:
    """An awaitable that hands `request` to the event loop, and gives the loop's answer."""

    __slots__ = ("request",)

    def __init__(self, request):
        self.request = request

    def __await__(self):
        return (yield self.request)


async def _next_yield(generator, sent, thrown):
    """Resumes `generator` with the exception `thrown`, or if that is None with `sent`, and returns its next value."""
    while True:
        item = _resume(generator, sent) if thrown is None else _throw(generator, thrown)
        if type(item) is _Yielded:
            return item.value
        if item is _absent:
            raise StopAsyncIteration
        try:
            sent, thrown = await _PassedUp(item), None
        except BaseException as error:
            thrown = error


async def _no_yield():
    """Is what `athrow` gives for a generator that has ended, which takes no notice of the exception."""


@_extend
class async_generator:
    __repr__ = _describe_generator
    __name__ = property(_written_name)

    def __aiter__(self):
        return self

    def __anext__(self):
        return _next_yield(self, None, None)

    def asend(self, value, /):
        return _next_yield(self, value, None)

    def athrow(self, exception, /):
        if isinstance(exception, type) and issubclass(exception, BaseException):
            exception = exception()
        elif not isinstance(exception, BaseException):
            kind = type(exception).__name__
            raise TypeError(f"exceptions must be classes or instances deriving from BaseException, not {kind}")
        return _next_yield(self, None, exception) if _generator_state(self) is not False else _no_yield()

    async def aclose(self):
        try:
            await _next_yield(self, None, GeneratorExit())
        except (GeneratorExit, StopAsyncIteration):
            return
        raise RuntimeError("async generator ignored GeneratorExit")


def aiter(iterable, /):
    """Returns an asynchronous iterator over an asynchronous iterable."""
    if _lookup(type(iterable), "__aiter__") is None:
        raise TypeError(f"'{type(iterable).__name__}' object is not an async iterable")
    iterator = iterable.__aiter__()
    if _lookup(type(iterator), "__anext__") is None:
        raise TypeError(f"aiter() returned not an async iterator of type '{type(iterator).__name__}'")
    return iterator


async def _awaited_or(awaitable, default):
    try:
        return await awaitable
    except StopAsyncIteration:
        return default


def anext(iterator, /, *default):
    """Returns an awaitable of an asynchronous iterator's next item, or of the default once it has ended."""
    if len(default) > 1:
        raise TypeError(f"anext expected at most 2 arguments, got {len(default) + 1}")
    if _lookup(type(iterator), "__anext__") is None:
        raise TypeError(f"'{type(iterator).__name__}' object is not an async iterator")
    return _awaited_or(iterator.__anext__(), default[0]) if default else iterator.__anext__()
