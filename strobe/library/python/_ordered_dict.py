"""collections.OrderedDict, which keeps its order in the dict that it is."""

from _recursive_repr import guarded_repr

_ABSENT = object()


class _View:
    """A dict's view under the name that an OrderedDict's has."""

    __slots__ = ("_view",)

    def __init__(self, view):
        self._view = view

    @property
    def mapping(self):
        return self._view.mapping

    def __len__(self):
        return len(self._view)

    def __iter__(self):
        return iter(self._view)

    def __reversed__(self):
        return reversed(self._view)

    def __contains__(self, member):
        return member in self._view

    def __repr__(self):
        return guarded_repr(self, _describe_view)


def _describe_view(view):
    return f"{type(view).__name__}({list(view)!r})"


def _forwarded(name):
    def method(self, other, /):
        return getattr(self._view, name)(other._view if isinstance(other, _View) else other)

    return method


class _SetView(_View):
    __slots__ = ()
    __hash__ = None
    __eq__, __ne__, isdisjoint = map(_forwarded, ["__eq__", "__ne__", "isdisjoint"])
    __lt__, __le__, __gt__, __ge__ = map(_forwarded, ["__lt__", "__le__", "__gt__", "__ge__"])
    __and__, __or__, __sub__, __xor__ = map(_forwarded, ["__and__", "__or__", "__sub__", "__xor__"])
    __rand__, __ror__, __rsub__, __rxor__ = map(_forwarded, ["__rand__", "__ror__", "__rsub__", "__rxor__"])


class odict_keys(_SetView):
    __slots__ = ()
    __module__ = "builtins"


class odict_items(_SetView):
    __slots__ = ()
    __module__ = "builtins"


class odict_values(_View):
    __slots__ = ()
    __module__ = "builtins"


def _assign(target, source):
    """Updates `target` through its `__setitem__`, which a subclass may have overridden."""
    if type(target) is OrderedDict:
        dict.update(target, source)
    elif hasattr(source, "keys"):
        for key in list(source.keys()):
            target[key] = source[key]
    else:
        for key, value in source:
            target[key] = value


def _describe(self):
    return f"{type(self).__name__}({ {key: self[key] for key in list(self.keys())}!r})"


class OrderedDict(dict):
    """A dict whose order can be changed, and counts when two are compared."""

    __module__ = "collections"

    def __init__(self, other=(), /, **kwds):
        _assign(self, other)
        if kwds:
            _assign(self, kwds)

    def update(self, other=(), /, **kwds):
        _assign(self, other)
        if kwds:
            _assign(self, kwds)

    @classmethod
    def fromkeys(cls, iterable, value=None):
        made = cls()
        for key in iterable:
            made[key] = value
        return made

    def keys(self):
        return odict_keys(dict.keys(self))

    def items(self):
        return odict_items(dict.items(self))

    def values(self):
        return odict_values(dict.values(self))

    def move_to_end(self, key, last=True):
        """Makes `key` the last key, or the first if `last` is false."""
        value = dict.pop(self, key)
        if last:
            dict.__setitem__(self, key, value)
            return
        others = list(dict.items(self))
        dict.clear(self)
        dict.__setitem__(self, key, value)
        dict.update(self, others)

    def popitem(self, last=True):
        """Removes and returns the last pair of key and value, or the first if `last` is false."""
        for key in dict.__iter__(self):
            return dict.popitem(self) if last else (key, dict.pop(self, key))
        raise KeyError("dictionary is empty")

    def pop(self, key, default=_ABSENT):
        return dict.pop(self, key) if default is _ABSENT else dict.pop(self, key, default)

    def setdefault(self, key, default=None):
        if key in self:
            return self[key]
        self[key] = default
        return default

    def copy(self):
        made = type(self)()
        _assign(made, self)
        return made

    def __eq__(self, other, /):
        equal = dict.__eq__(self, other)
        return list(self) == list(other) if equal is True and isinstance(other, OrderedDict) else equal

    def __ne__(self, other, /):
        equal = OrderedDict.__eq__(self, other)
        return equal if equal is NotImplemented else not equal

    def __or__(self, other, /):
        return OrderedDict.__ior__(type(self)(self), other) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other, /):
        return OrderedDict.__ior__(type(self)(other), self) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other, /):
        _assign(self, other)
        return self

    def __repr__(self):
        return guarded_repr(self, _describe) if self else f"{type(self).__name__}()"
