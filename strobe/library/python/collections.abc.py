"""The abstract classes of containers, iterators and coroutines, with the methods that each derives from a few."""

from abc import ABCMeta as _ABCMeta
from abc import _add_virtual_subclass
from abc import abstractmethod as _abstractmethod

from _deque import deque as _deque
from _ordered_dict import odict_items as _odict_items
from _ordered_dict import odict_keys as _odict_keys
from _ordered_dict import odict_values as _odict_values

__all__ = [
    "AsyncGenerator", "AsyncIterable", "AsyncIterator", "Awaitable", "Buffer", "ByteString", "Callable", "Collection",
    "Container", "Coroutine", "Generator", "Hashable", "ItemsView", "Iterable", "Iterator", "KeysView", "Mapping",
    "MappingView", "MutableMapping", "MutableSequence", "MutableSet", "Reversible", "Sequence", "Set", "Sized",
    "ValuesView",
]  # fmt: skip

_ABSENT = object()


def _has_methods(cls, other):
    """The `__subclasshook__` of the classes in `_METHODS`. A method that is set to None counts as absent."""
    if cls not in _METHODS:
        return NotImplemented
    for name in _METHODS[cls]:
        if _lookup(other, name) is None:
            return NotImplemented
    return True


def _exception_to_throw(typ, val, tb):
    if val is None:
        val = typ() if isinstance(typ, type) else typ
    return val if tb is None else val.with_traceback(tb)


class Hashable(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)

    @_abstractmethod
    def __hash__(self):
        return 0


class Callable(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)

    @_abstractmethod
    def __call__(self, *args, **kwds):
        return False

    def __class_getitem__(cls, arguments):
        from _callable_alias import subscript_callable

        return subscript_callable(cls, arguments)


class Buffer(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)

    @_abstractmethod
    def __buffer__(self, flags, /):
        raise NotImplementedError


class Awaitable(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)
    __class_getitem__ = classmethod(_GenericAlias)

    @_abstractmethod
    def __await__(self):
        yield


class Coroutine(Awaitable):
    __slots__ = ()

    @_abstractmethod
    def send(self, value):
        raise StopIteration

    @_abstractmethod
    def throw(self, typ, val=None, tb=None):
        raise _exception_to_throw(typ, val, tb)

    def close(self):
        try:
            self.throw(GeneratorExit)
        except (GeneratorExit, StopIteration):
            return
        raise RuntimeError("coroutine ignored GeneratorExit")


class AsyncIterable(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)
    __class_getitem__ = classmethod(_GenericAlias)

    @_abstractmethod
    def __aiter__(self):
        return AsyncIterator()


class AsyncIterator(AsyncIterable):
    __slots__ = ()

    @_abstractmethod
    async def __anext__(self):
        raise StopAsyncIteration

    def __aiter__(self):
        return self


class AsyncGenerator(AsyncIterator):
    __slots__ = ()

    async def __anext__(self):
        return await self.asend(None)

    @_abstractmethod
    async def asend(self, value):
        raise StopAsyncIteration

    @_abstractmethod
    async def athrow(self, typ, val=None, tb=None):
        raise _exception_to_throw(typ, val, tb)

    async def aclose(self):
        try:
            await self.athrow(GeneratorExit)
        except (GeneratorExit, StopAsyncIteration):
            return
        raise RuntimeError("asynchronous generator ignored GeneratorExit")


class Iterable(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)
    __class_getitem__ = classmethod(_GenericAlias)

    @_abstractmethod
    def __iter__(self):
        yield from ()


class Iterator(Iterable):
    __slots__ = ()

    @_abstractmethod
    def __next__(self):
        raise StopIteration

    def __iter__(self):
        return self


class Reversible(Iterable):
    __slots__ = ()

    @_abstractmethod
    def __reversed__(self):
        yield from ()


class Generator(Iterator):
    __slots__ = ()

    def __next__(self):
        return self.send(None)

    @_abstractmethod
    def send(self, value):
        raise StopIteration

    @_abstractmethod
    def throw(self, typ, val=None, tb=None):
        raise _exception_to_throw(typ, val, tb)

    def close(self):
        try:
            self.throw(GeneratorExit)
        except (GeneratorExit, StopIteration):
            return
        raise RuntimeError("generator ignored GeneratorExit")


class Sized(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)

    @_abstractmethod
    def __len__(self):
        return 0


class Container(metaclass=_ABCMeta):
    __slots__ = ()
    __subclasshook__ = classmethod(_has_methods)
    __class_getitem__ = classmethod(_GenericAlias)

    @_abstractmethod
    def __contains__(self, x):
        return False


class Collection(Sized, Iterable, Container):
    __slots__ = ()


# Any class with these methods counts as a subclass.
_METHODS = {
    Hashable: ("__hash__",),
    Callable: ("__call__",),
    Buffer: ("__buffer__",),
    Awaitable: ("__await__",),
    Coroutine: ("__await__", "send", "throw", "close"),
    AsyncIterable: ("__aiter__",),
    AsyncIterator: ("__aiter__", "__anext__"),
    AsyncGenerator: ("__aiter__", "__anext__", "asend", "athrow", "aclose"),
    Iterable: ("__iter__",),
    Iterator: ("__iter__", "__next__"),
    Reversible: ("__iter__", "__reversed__"),
    Generator: ("__iter__", "__next__", "send", "throw", "close"),
    Sized: ("__len__",),
    Container: ("__contains__",),
    Collection: ("__len__", "__iter__", "__contains__"),
}


class Set(Collection):
    """A finite set, given `__contains__`, `__iter__` and `__len__`."""

    __slots__ = ()

    @classmethod
    def _from_iterable(cls, it):
        return cls(it)

    def __le__(self, other):
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) <= len(other) and all(member in other for member in self)

    def __ge__(self, other):
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) >= len(other) and all(member in self for member in other)

    def __lt__(self, other):
        return len(self) < len(other) and self.__le__(other) if isinstance(other, Set) else NotImplemented

    def __gt__(self, other):
        return len(self) > len(other) and self.__ge__(other) if isinstance(other, Set) else NotImplemented

    def __eq__(self, other):
        return len(self) == len(other) and self.__le__(other) if isinstance(other, Set) else NotImplemented

    def isdisjoint(self, other):
        return not any(member in self for member in other)

    def __and__(self, other):
        if not isinstance(other, Iterable):
            return NotImplemented
        return self._from_iterable(member for member in other if member in self)

    def __or__(self, other):
        if not isinstance(other, Iterable):
            return NotImplemented
        return self._from_iterable(member for operand in (self, other) for member in operand)

    def __sub__(self, other):
        if not isinstance(other, Iterable):
            return NotImplemented
        other = _as_set_like(self, other)
        return self._from_iterable(member for member in self if member not in other)

    def __rsub__(self, other):
        if not isinstance(other, Iterable):
            return NotImplemented
        return self._from_iterable(member for member in _as_set_like(self, other) if member not in self)

    def __xor__(self, other):
        if not isinstance(other, Iterable):
            return NotImplemented
        other = _as_set_like(self, other)
        return (self - other) | (other - self)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def _hash(self):
        """Returns the hash that a frozenset of the same members has."""
        return hash(frozenset(self))


def _as_set_like(model, iterable):
    return iterable if isinstance(iterable, Set) else model._from_iterable(iterable)


class MutableSet(Set):
    """A set that changes, given `add` and `discard` as well."""

    __slots__ = ()

    @_abstractmethod
    def add(self, value):
        raise NotImplementedError

    @_abstractmethod
    def discard(self, value):
        raise NotImplementedError

    def remove(self, value):
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self):
        member = next(iter(self), _ABSENT)
        if member is _ABSENT:
            raise KeyError
        self.discard(member)
        return member

    def clear(self):
        _repeat_until(KeyError, self.pop)

    def __ior__(self, it):
        for member in it:
            self.add(member)
        return self

    def __iand__(self, it):
        for member in self - it:
            self.discard(member)
        return self

    def __ixor__(self, it):
        if it is self:
            self.clear()
            return self
        for member in _as_set_like(self, it):
            if member in self:
                self.discard(member)
            else:
                self.add(member)
        return self

    def __isub__(self, it):
        if it is self:
            self.clear()
            return self
        for member in it:
            self.discard(member)
        return self


def _repeat_until(error, action):
    try:
        while True:
            action()
    except error:
        return


class Mapping(Collection):
    """A mapping, given `__getitem__`, `__iter__` and `__len__`."""

    __slots__ = ()
    __reversed__ = None
    _pattern_kind = "mapping"

    @_abstractmethod
    def __getitem__(self, key):
        raise KeyError

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key):
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self):
        return KeysView(self)

    def items(self):
        return ItemsView(self)

    def values(self):
        return ValuesView(self)

    def __eq__(self, other):
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented


class MappingView(Sized):
    __slots__ = ("_mapping",)
    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, mapping):
        self._mapping = mapping

    def __len__(self):
        return len(self._mapping)

    def __repr__(self):
        return f"{type(self).__name__}({self._mapping!r})"


class KeysView(MappingView, Set):
    __slots__ = ()

    @classmethod
    def _from_iterable(cls, it):
        return set(it)

    def __contains__(self, key):
        return key in self._mapping

    def __iter__(self):
        yield from self._mapping


class ItemsView(MappingView, Set):
    __slots__ = ()

    @classmethod
    def _from_iterable(cls, it):
        return set(it)

    def __contains__(self, item):
        key, value = item
        try:
            found = self._mapping[key]
        except KeyError:
            return False
        return found is value or found == value

    def __iter__(self):
        mapping = self._mapping
        for key in mapping:
            yield key, mapping[key]


class ValuesView(MappingView, Collection):
    __slots__ = ()

    def __contains__(self, value):
        return any(found is value or found == value for found in self)

    def __iter__(self):
        mapping = self._mapping
        for key in mapping:
            yield mapping[key]


class MutableMapping(Mapping):
    """A mapping that changes, given `__setitem__` and `__delitem__` as well."""

    __slots__ = ()

    @_abstractmethod
    def __setitem__(self, key, value):
        raise KeyError

    @_abstractmethod
    def __delitem__(self, key):
        raise KeyError

    def pop(self, key, default=_ABSENT):
        try:
            value = self[key]
        except KeyError:
            if default is _ABSENT:
                raise
            return default
        del self[key]
        return value

    def popitem(self):
        key = next(iter(self), _ABSENT)
        if key is _ABSENT:
            raise KeyError
        value = self[key]
        del self[key]
        return key, value

    def clear(self):
        _repeat_until(KeyError, self.popitem)

    def update(self, other=(), /, **kwds):
        if hasattr(other, "keys"):
            for key in other if isinstance(other, Mapping) else other.keys():
                self[key] = other[key]
        else:
            for key, value in other:
                self[key] = value
        for key, value in kwds.items():
            self[key] = value

    def setdefault(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default


class Sequence(Reversible, Collection):
    """A sequence, given `__getitem__` and `__len__`."""

    __slots__ = ()
    _pattern_kind = "sequence"

    @_abstractmethod
    def __getitem__(self, index):
        raise IndexError

    def __iter__(self):
        return _items_from(self, 0)

    def __contains__(self, value):
        return any(item is value or item == value for item in self)

    def __reversed__(self):
        for position in range(len(self) - 1, -1, -1):
            yield self[position]

    def index(self, value, start=0, stop=None):
        if start < 0:
            start = max(start + len(self), 0)
        if stop is not None and stop < 0:
            stop += len(self)
        for position, item in enumerate(_items_from(self, start, stop), start):
            if item is value or item == value:
                return position
        raise ValueError

    def count(self, value):
        return sum(1 for item in self if item is value or item == value)


def _items_from(sequence, position, stop=None):
    try:
        while stop is None or position < stop:
            yield sequence[position]
            position += 1
    except IndexError:
        return


class ByteString(Sequence):
    __slots__ = ()


class MutableSequence(Sequence):
    """A sequence that changes, given `__setitem__`, `__delitem__` and `insert` as well."""

    __slots__ = ()

    @_abstractmethod
    def __setitem__(self, index, value):
        raise IndexError

    @_abstractmethod
    def __delitem__(self, index):
        raise IndexError

    @_abstractmethod
    def insert(self, index, value):
        raise IndexError

    def append(self, value):
        self.insert(len(self), value)

    def extend(self, values):
        for value in list(values) if values is self else values:
            self.append(value)

    def pop(self, index=-1):
        value = self[index]
        del self[index]
        return value

    def remove(self, value):
        del self[self.index(value)]

    def clear(self):
        _repeat_until(IndexError, self.pop)

    def reverse(self):
        last = len(self) - 1
        for position in range((last + 1) // 2):
            self[position], self[last - position] = self[last - position], self[position]

    def __iadd__(self, values):
        self.extend(values)
        return self


# These do not use `register`, which rebinds a global of `abc`: one module may not do that to another while it loads.
for _abstract, _classes in [
    (Buffer, [bytes, bytearray]),
    (ByteString, [bytes, bytearray]),
    (Sequence, [tuple, str, range]),
    (MutableSequence, [list, bytearray, _deque]),
    (Set, [frozenset]),
    (MutableSet, [set]),
    (Mapping, [_MappingProxyType]),
    (MutableMapping, [dict]),
    (KeysView, [type({}.keys()), _odict_keys]),
    (ItemsView, [type({}.items()), _odict_items]),
    (ValuesView, [type({}.values()), _odict_values]),
]:
    for _class in _classes:
        _add_virtual_subclass(_abstract, _class)
