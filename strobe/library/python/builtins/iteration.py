"""The iterator protocol for classes that define it themselves, unpacking, and the members of generators."""


def _is_iterable(value):
    return _lookup(type(value), "__iter__") is not None or _is_indexed(value)


def _is_indexed(value):
    return not hasattr(type(value), "__iter__") and _lookup(type(value), "__getitem__") is not None


def _by_index(sequence):
    index = 0
    while True:
        try:
            item = sequence[index]
        except (IndexError, StopIteration):
            return
        yield item
        index += 1


def _until(function, sentinel):
    while True:
        try:
            item = function()
        except StopIteration:
            return
        if item is sentinel or item == sentinel:
            return
        yield item


def _iterate(value, sentinel=_absent):
    if sentinel is not _absent:
        if not callable(value):
            raise TypeError("iter(v, w): v must be callable")
        return _new_iterator(_until(value, sentinel))
    method = _lookup(type(value), "__iter__")
    if method is None:
        if not _is_indexed(value):
            raise TypeError(f"'{type(value).__name__}' object is not iterable")
        return _new_iterator(_by_index(value))
    iterator = _call_alone(method, value)
    if _lookup(type(iterator), "__next__") is None:
        raise TypeError(f"iter() returned non-iterator of type '{type(iterator).__name__}'")
    return iterator


def _next_method(iterator):
    method = _lookup(type(iterator), "__next__")
    if method is None:
        raise TypeError(f"'{type(iterator).__name__}' object is not an iterator")
    return method


def _advance_by_method(iterator):
    method = _next_method(iterator)
    try:
        return method(iterator) if type(method) is _function else _call_alone(method, iterator)
    except StopIteration:
        return _absent


def _next_yielded(generator, default):
    item = _resume(generator, None)
    return item if item is not _absent else _stop(generator) if default is _absent else default


def _next(iterator, default):
    method = _next_method(iterator)
    if default is _absent:
        return _call_alone(method, iterator)
    item = _advance(iterator)
    return default if item is _absent else item


def _iterate_to_unpack(value):
    if not _is_iterable(value):
        raise TypeError(f"cannot unpack non-iterable {type(value).__name__} object")
    return iter(value)


def _unpack_iterable(value, count):
    items = []
    iterator = _iterate_to_unpack(value)
    while (item := _advance(iterator)) is not _absent:
        if len(items) == count:
            raise ValueError(f"too many values to unpack (expected {count})")
        _append(items, item)
    if len(items) < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {len(items)})")
    return items


def _unpack_starred(value, before, after):
    items = [*value] if _is_iterable(value) else _iterate_to_unpack(value)
    end = len(items) - after
    if end < before:
        raise ValueError(f"not enough values to unpack (expected at least {before + after}, got {len(items)})")
    return [*items[:before], items[before:end], *items[end:]]


def _stop(generator):
    result = _generator_result(generator)
    raise StopIteration() if result is None else StopIteration(result)


def _generator_failed(generator, error):
    _end_generator(generator, None)
    if isinstance(error, StopIteration) or (
        isinstance(error, StopAsyncIteration) and type(generator) is _async_generator
    ):
        kind = "async generator" if type(generator) is _async_generator else type(generator).__name__
        name = "StopIteration" if isinstance(error, StopIteration) else "StopAsyncIteration"
        raise RuntimeError(f"{kind} raised {name}") from error
    raise error


def _require_unawaited(generator):
    if type(generator) is _coroutine and _generator_state(generator) is False:
        raise RuntimeError("cannot reuse already awaited coroutine")


def _send(self, value):
    if type(self) is _coroutine:
        _require_unawaited(self)
    item = _resume(self, value)
    return _stop(self) if item is _absent else item


def _throw_into(self, error, value=None, traceback=None):
    if isinstance(error, type) and issubclass(error, BaseException):
        error = value if isinstance(value, error) else error() if value is None else error(value)
    elif not isinstance(error, BaseException):
        kind = type(error).__name__
        raise TypeError(f"exceptions must be classes or instances deriving from BaseException, not {kind}")
    _require_unawaited(self)
    item = _throw(self, error)
    return _stop(self) if item is _absent else item


def _close(self):
    try:
        item = _raise_in(self, GeneratorExit())
    except GeneratorExit:
        return
    if item is not _absent:
        raise RuntimeError(f"{type(self).__name__} ignored GeneratorExit")


def _describe_generator(self):
    return f"<{type(self).__name__} object {_written_qualified_name(self)} at {_address(self)}>"


@_extend
class generator:
    send = _send
    throw = _throw_into
    close = _close
    __repr__ = _describe_generator
    __name__ = property(_written_name)
    gi_running = property(lambda self: _generator_state(self) is True)

    def __iter__(self):
        return self

    def __next__(self):
        item = _resume(self, None)
        return _stop(self) if item is _absent else item


@_extend
class coroutine:
    send = _send
    throw = _throw_into
    close = _close
    __repr__ = _describe_generator
    __name__ = property(_written_name)
    cr_running = property(lambda self: _generator_state(self) is True)

    def __await__(self):
        return _passing_on(self, False)


_class_members(_generator)["__qualname__"] = _class_members(_coroutine)["__qualname__"] = property(
    _written_qualified_name
)


def _forward_exception(generator, error):
    """Passes what was thrown into a generator on to the one that it delegates to."""
    if isinstance(error, GeneratorExit):
        _close(generator)
        raise error
    return _throw(generator, error)


def _passing_on(iterator, takes_next):
    """A generator that stands for any iterator in `yield from`."""
    sent = error = None
    while True:
        try:
            if error is not None:
                item = iterator.throw(error)
            else:
                item = next(iterator) if sent is None and takes_next else iterator.send(sent)
        except StopIteration as stop:
            return stop.value
        try:
            error = None
            sent = yield item
        except GeneratorExit:
            if hasattr(iterator, "close"):
                iterator.close()
            raise
        except BaseException as thrown:
            if not hasattr(iterator, "throw"):
                raise
            error = thrown


def _each_of(sequence):
    for item in sequence:
        if (yield item) is not None:
            raise AttributeError(f"'{type(iter(sequence)).__name__}' object has no attribute 'send'")


def _delegating(iterable):
    if type(iterable) in (list, tuple, range, str):
        return _each_of(iterable)
    iterator = iter(iterable)
    return iterator if type(iterator) is _generator else _passing_on(iterator, True)


def _awaiting(value):
    if type(value) is _coroutine:
        ended = _generator_state(value) is False
        raise RuntimeError("cannot reuse already awaited coroutine" if ended else "coroutine is being awaited already")
    method = _lookup(type(value), "__await__")
    if method is None:
        raise TypeError(f"object {type(value).__name__} can't be used in 'await' expression")
    iterator = _call_alone(method, value)
    if _lookup(type(iterator), "__next__") is None:
        raise TypeError(f"__await__() returned non-iterator of type '{type(iterator).__name__}'")
    return iterator if type(iterator) is _generator else _passing_on(iterator, True)


async def _advance_async(iterator):
    """Gives the next item in a tuple, or None at the end."""
    try:
        return (await type(iterator).__anext__(iterator),)
    except StopAsyncIteration:
        return None


def _run_main(coroutine):
    return _import("asyncio")._run_main(coroutine)
