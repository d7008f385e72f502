"""Ways to make and combine context managers."""

from abc import ABC as _ABC
from abc import abstractmethod as _abstractmethod
from functools import wraps as _wraps

__all__ = [
    "AbstractAsyncContextManager", "AbstractContextManager", "AsyncContextDecorator", "AsyncExitStack",
    "ContextDecorator", "ExitStack", "aclosing", "asynccontextmanager", "closing", "contextmanager", "nullcontext",
    "redirect_stderr", "redirect_stdout", "suppress",
]  # fmt: skip

_ENDED = object()


def _methods(cls, enter, exit):
    """Returns the two methods of those names, or None unless `cls` has both."""
    methods = _lookup(cls, enter), _lookup(cls, exit)
    return None if None in methods else (getattr(cls, enter), getattr(cls, exit))


class AbstractContextManager(_ABC):
    __class_getitem__ = classmethod(_GenericAlias)

    def __enter__(self):
        return self

    @_abstractmethod
    def __exit__(self, exc_type, exc_value, traceback):
        return None

    @classmethod
    def __subclasshook__(cls, other):
        return True if cls is AbstractContextManager and _methods(other, "__enter__", "__exit__") else NotImplemented


class AbstractAsyncContextManager(_ABC):
    __class_getitem__ = classmethod(_GenericAlias)

    async def __aenter__(self):
        return self

    @_abstractmethod
    async def __aexit__(self, exc_type, exc_value, traceback):
        return None

    @classmethod
    def __subclasshook__(cls, other):
        return (
            cls is AbstractAsyncContextManager and bool(_methods(other, "__aenter__", "__aexit__"))
        ) or NotImplemented


class ContextDecorator:
    """A base that lets a context manager decorate a function, to be entered around each call."""

    def _recreate_cm(self):
        return self

    def __call__(self, func):
        @_wraps(func)
        def inner(*args, **kwds):
            with self._recreate_cm():
                return func(*args, **kwds)

        return inner


class AsyncContextDecorator:
    """A base that lets an asynchronous context manager decorate a coroutine function."""

    def _recreate_cm(self):
        return self

    def __call__(self, func):
        @_wraps(func)
        async def inner(*args, **kwds):
            async with self._recreate_cm():
                return await func(*args, **kwds)

        return inner


class _FromGenerator:
    def __init__(self, func, args, kwds):
        self.gen = func(*args, **kwds)
        self.func, self.args, self.kwds = func, args, kwds

    def _recreate_cm(self):
        return type(self)(self.func, self.args, self.kwds)


def _came_back(raised, thrown):
    """Whether a generator let `thrown` through. One that would end an iteration comes out as a RuntimeError."""
    if raised is thrown:
        return True
    ends_iteration = isinstance(thrown, (StopIteration, StopAsyncIteration))
    return ends_iteration and isinstance(raised, RuntimeError) and raised.__cause__ is thrown


class _GeneratorContextManager(_FromGenerator, AbstractContextManager, ContextDecorator):
    def __enter__(self):
        value = next(self.gen, _ENDED)
        if value is _ENDED:
            raise RuntimeError("generator didn't yield")
        return value

    def __exit__(self, typ, value, traceback):
        if typ is None:
            if next(self.gen, _ENDED) is _ENDED:
                return False
        else:
            thrown = typ() if value is None else value
            try:
                self.gen.throw(thrown)
            except StopIteration as stop:
                return stop is not thrown
            except BaseException as raised:
                if not _came_back(raised, thrown):
                    raise
                thrown.__traceback__ = traceback
                return False
        try:
            raise RuntimeError("generator didn't stop" if typ is None else "generator didn't stop after throw()")
        finally:
            self.gen.close()


class _AsyncGeneratorContextManager(_FromGenerator, AbstractAsyncContextManager, AsyncContextDecorator):
    async def __aenter__(self):
        try:
            return await self.gen.__anext__()
        except StopAsyncIteration:
            raise RuntimeError("generator didn't yield") from None

    async def __aexit__(self, typ, value, traceback):
        thrown = typ() if value is None and typ is not None else value
        try:
            await (self.gen.__anext__() if typ is None else self.gen.athrow(thrown))
        except StopAsyncIteration as stop:
            return typ is not None and stop is not thrown
        except BaseException as raised:
            if not _came_back(raised, thrown):
                raise
            thrown.__traceback__ = traceback
            return False
        try:
            raise RuntimeError("generator didn't stop" if typ is None else "generator didn't stop after athrow()")
        finally:
            await self.gen.aclose()


def contextmanager(func):
    """Makes context managers from a generator function that yields once, where the `with` block runs."""

    @_wraps(func)
    def helper(*args, **kwds):
        return _GeneratorContextManager(func, args, kwds)

    return helper


def asynccontextmanager(func):
    """Makes asynchronous context managers from an asynchronous generator function that yields once."""

    @_wraps(func)
    def helper(*args, **kwds):
        return _AsyncGeneratorContextManager(func, args, kwds)

    return helper


class closing(AbstractContextManager):
    """Calls `thing.close()` at the end of the block."""

    def __init__(self, thing):
        self.thing = thing

    def __enter__(self):
        return self.thing

    def __exit__(self, *details):
        self.thing.close()


class aclosing(AbstractAsyncContextManager):
    """Awaits `thing.aclose()` at the end of the block."""

    def __init__(self, thing):
        self.thing = thing

    async def __aenter__(self):
        return self.thing

    async def __aexit__(self, *details):
        await self.thing.aclose()


class nullcontext(AbstractContextManager, AbstractAsyncContextManager):
    """Gives `enter_result` to the block, and does nothing else."""

    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result

    def __exit__(self, *details):
        return None

    async def __aenter__(self):
        return self.enter_result

    async def __aexit__(self, *details):
        return None


class suppress(AbstractContextManager):
    """Ends the block quietly on any of these exceptions, and takes them out of a group."""

    def __init__(self, *exceptions):
        self._exceptions = exceptions

    def __enter__(self):
        return None

    def __exit__(self, typ, value, traceback):
        if typ is None:
            return None
        if issubclass(typ, self._exceptions):
            return True
        if not issubclass(typ, BaseExceptionGroup):
            return False
        _, others = value.split(self._exceptions)
        if others is not None:
            raise others
        return True


class _Redirection(AbstractContextManager):
    def __init__(self, new_target):
        self._new_target = new_target
        self._old_targets = []

    def _swap(self, target):
        import sys

        old = getattr(sys, self._stream)
        setattr(sys, self._stream, target)
        return old

    def __enter__(self):
        self._old_targets.append(self._swap(self._new_target))
        return self._new_target

    def __exit__(self, *details):
        self._swap(self._old_targets.pop())


class redirect_stdout(_Redirection):
    """Makes `new_target` be `sys.stdout`, to which `print` writes, within the block."""

    _stream = "stdout"


class redirect_stderr(_Redirection):
    """Makes `new_target` be `sys.stderr` within the block."""

    _stream = "stderr"


class _Unwinding:
    """The exception, if any, that passes from each of a stack's exits to the next."""

    def __init__(self, details):
        self.details = details
        self.began_with_one = details[0] is not None
        self.handled = _handled_exception()
        self.raised_by_exit = False

    def suppress(self):
        self.details = None, None, None
        self.raised_by_exit = False

    def replace(self, raised):
        """Goes on with `raised`, chained as if each exit had been a `with` of its own."""
        previous, link = self.details[1], raised
        while link is not previous and link.__context__ is not previous:
            if link.__context__ is self.handled:
                link.__context__ = previous
            else:
                link = link.__context__
                if link is None:
                    break
        self.details = type(raised), raised, raised.__traceback__
        self.raised_by_exit = True

    def finish(self):
        """Raises what the last exit left, or returns what the stack's `__exit__` should."""
        exception = self.details[1]
        if not self.raised_by_exit:
            return self.began_with_one and self.details[0] is None
        context = exception.__context__
        try:
            raise exception
        finally:
            exception.__context__ = context


class _Stack:
    """Exits that are still to be called, each with whether its result is awaited."""

    def __init__(self):
        self._exits = []

    def _push_method(self, exit, manager, awaited):
        self._exits.append((lambda *details: exit(manager, *details), awaited))

    def _push(self, exit, name, awaited):
        if _lookup(type(exit), name) is None:
            self._exits.append((exit, awaited))
        else:
            self._push_method(getattr(type(exit), name), exit, awaited)
        return exit

    def push(self, exit):
        """Adds the `__exit__` of a context manager, or a function that takes the same arguments."""
        return self._push(exit, "__exit__", False)

    def enter_context(self, cm):
        """Enters a context manager, adds its `__exit__`, and returns what entering gave."""
        enter, exit = _methods(type(cm), "__enter__", "__exit__") or _refuse(cm, "context manager")
        result = enter(cm)
        self._push_method(exit, cm, False)
        return result

    def callback(self, callback, /, *args, **kwds):
        """Adds a call, which cannot suppress an exception."""

        def exit(*details):
            callback(*args, **kwds)

        self._exits.append((exit, False))
        return callback

    def pop_all(self):
        """Moves all the exits to a new stack, and returns it."""
        stack = type(self)()
        stack._exits, self._exits = self._exits, []
        return stack


def _refuse(cm, protocol):
    raise TypeError(f"'{type(cm).__module__}.{type(cm).__qualname__}' object does not support the {protocol} protocol")


class ExitStack(_Stack, AbstractContextManager):
    """Any number of context managers and callbacks, left in reverse order at the end of the block."""

    def __exit__(self, *details):
        unwinding = _Unwinding(details)
        while self._exits:
            exit, _ = self._exits.pop()
            try:
                if exit(*unwinding.details):
                    unwinding.suppress()
            except BaseException as raised:
                unwinding.replace(raised)
        return unwinding.finish()

    def close(self):
        self.__exit__(None, None, None)


class AsyncExitStack(_Stack, AbstractAsyncContextManager):
    """An ExitStack that takes asynchronous context managers and callbacks as well."""

    def push_async_exit(self, exit):
        return self._push(exit, "__aexit__", True)

    async def enter_async_context(self, cm):
        enter, exit = _methods(type(cm), "__aenter__", "__aexit__") or _refuse(cm, "asynchronous context manager")
        result = await enter(cm)
        self._push_method(exit, cm, True)
        return result

    def push_async_callback(self, callback, /, *args, **kwds):
        async def exit(*details):
            await callback(*args, **kwds)

        self._exits.append((exit, True))
        return callback

    async def __aexit__(self, *details):
        unwinding = _Unwinding(details)
        while self._exits:
            exit, awaited = self._exits.pop()
            try:
                verdict = exit(*unwinding.details)
                if await verdict if awaited else verdict:
                    unwinding.suppress()
            except BaseException as raised:
                unwinding.replace(raised)
        return unwinding.finish()

    async def aclose(self):
        await self.__aexit__(None, None, None)
