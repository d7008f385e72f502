"""collections.defaultdict."""

from _recursive_repr import guarded_repr


class defaultdict(dict):
    """A dict that calls `default_factory` for the value of a missing key."""

    __slots__ = ("default_factory",)
    __module__ = "collections"

    def __init__(self, default_factory=None, /, *args, **kwargs):
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        self.default_factory = default_factory
        if args or kwargs:
            dict.__init__(self, *args, **kwargs)

    def __new__(cls, /, *args, **kwargs):
        self = dict.__new__(cls)
        self.default_factory = None
        return self

    def __missing__(self, key, /):
        factory = self.default_factory
        if factory is None:
            raise KeyError(key)
        self[key] = value = factory()
        return value

    def copy(self):
        return type(self)(self.default_factory, self)

    __copy__ = copy

    def __reduce__(self):
        arguments = () if self.default_factory is None else (self.default_factory,)
        return type(self), arguments, None, None, iter(self.items())

    def __or__(self, other, /):
        return _merged(self, self, other) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other, /):
        return _merged(self, other, self) if isinstance(other, dict) else NotImplemented

    def __repr__(self):
        return f"{type(self).__name__}({guarded_repr(self.default_factory, repr)}, {dict.__repr__(self)})"


def _merged(model, first, second):
    made = type(model)(model.default_factory, first)
    dict.update(made, second)
    return made
