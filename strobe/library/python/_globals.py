"""What `globals()` gives: a live view of the environment's own globals, in the order of their names."""

from collections.abc import MutableMapping


class Globals(MutableMapping):
    __slots__ = ()

    def __getitem__(self, name):
        value = _global(name) if isinstance(name, str) else _absent
        if value is _absent:
            if name == "__name__":
                return "__main__"
            raise KeyError(name)
        return value

    def __setitem__(self, name, value):
        _global(name, value)

    def __delitem__(self, name):
        if _global(name, _absent) is _absent:
            raise KeyError(name)

    def __iter__(self):
        return iter(_global_names())

    def __len__(self):
        return len(_global_names())

    def __repr__(self):
        return repr(self.copy())

    def copy(self):
        return dict(self.items())


GLOBALS = Globals()
