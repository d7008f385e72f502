"""Containers beyond the built-in ones. Those that are built on `collections.abc` are loaded when first named."""

from _counter import Counter
from _defaultdict import defaultdict
from _deque import deque
from _namedtuple import namedtuple
from _ordered_dict import OrderedDict

__all__ = [  # noqa: F822
    "ChainMap", "Counter", "OrderedDict", "UserDict", "UserList", "UserString", "defaultdict", "deque", "namedtuple",
]  # fmt: skip


def __getattr__(name):
    if name == "ChainMap":
        from _chain_map import ChainMap

        return ChainMap
    if name in ("UserDict", "UserList", "UserString"):
        import _user_collections

        return getattr(_user_collections, name)
    if name == "abc":
        return _import("collections.abc")
    raise AttributeError(f"module 'collections' has no attribute '{name}'")
