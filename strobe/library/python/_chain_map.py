"""collections.ChainMap."""

from collections.abc import Mapping, MutableMapping

from _recursive_repr import guarded_repr


def _not_in_first(key):
    return KeyError(f"Key not found in the first mapping: {key!r}")


def _describe(self):
    return f"{type(self).__name__}({', '.join(map(repr, self.maps))})"


class ChainMap(MutableMapping):
    """The mappings of the list `maps` seen as one. They are searched in order, and only the first is changed."""

    __module__ = "collections"

    def __init__(self, *maps):
        self.maps = list(maps) if maps else [{}]

    @classmethod
    def fromkeys(cls, iterable, value=None, /):
        return cls(dict.fromkeys(iterable, value))

    @property
    def parents(self):
        """A ChainMap of all the mappings but the first."""
        return type(self)(*self.maps[1:])

    def new_child(self, m=None, **kwargs):
        """Returns a ChainMap that has `m`, or a new dict, before these mappings."""
        if m is None:
            m = kwargs
        elif kwargs:
            m.update(kwargs)
        return type(self)(m, *self.maps)

    def copy(self):
        first, *others = self.maps
        return type(self)(first.copy(), *others)

    __copy__ = copy

    def __getitem__(self, key):
        for mapping in self.maps:
            if type(mapping) is dict and key not in mapping:
                continue
            try:
                return mapping[key]
            except KeyError:
                continue
        return self.__missing__(key)

    def __missing__(self, key):
        raise KeyError(key)

    def get(self, key, default=None):
        return self[key] if key in self else default  # noqa: SIM401

    def __contains__(self, key):
        return any(key in mapping for mapping in self.maps)

    def __iter__(self):
        return iter({key: None for mapping in reversed(self.maps) for key in mapping})

    def __len__(self):
        return len({key for mapping in self.maps for key in mapping})

    def __bool__(self):
        return any(self.maps)

    def __setitem__(self, key, value):
        self.maps[0][key] = value

    def __delitem__(self, key):
        try:
            del self.maps[0][key]
        except KeyError:
            raise _not_in_first(key) from None

    def pop(self, key, *default):
        try:
            return self.maps[0].pop(key, *default)
        except KeyError:
            raise _not_in_first(key) from None

    def popitem(self):
        if not self.maps[0]:
            raise KeyError("No keys found in the first mapping.")
        return self.maps[0].popitem()

    def clear(self):
        self.maps[0].clear()

    def __or__(self, other):
        return ChainMap.__ior__(self.copy(), other) if isinstance(other, Mapping) else NotImplemented

    def __ror__(self, other):
        if not isinstance(other, Mapping):
            return NotImplemented
        return type(self)({key: mapping[key] for mapping in [other, *self.maps[::-1]] for key in mapping})

    def __ior__(self, other):
        self.maps[0].update(other)
        return self

    def __repr__(self):
        return guarded_repr(self, _describe)
