"""Shallow and deep copies."""

__all__ = ["Error", "copy", "deepcopy"]


_ABSENT = object()

# The classes whose instances are their own deep copies.
_ATOMIC = frozenset([
    _NoneType, bool, int, float, complex, str, bytes, range, property, type, type(...), type(NotImplemented),
    _FunctionType, _BuiltinType,
])  # fmt: skip
_IMMUTABLE = _ATOMIC | {tuple, frozenset, slice}
_VALUE_TYPES = (int, float, complex, str, bytes, tuple, frozenset, set, bytearray)


class Error(Exception):
    pass


error = Error


def copy(x):
    """Returns a new object that holds the same objects as `x`."""
    cls = type(x)
    if cls is list or cls is dict or cls is set or cls is bytearray:
        return x.copy()
    if cls in _IMMUTABLE or isinstance(x, type):
        return x
    copier = getattr(cls, "__copy__", None)
    return _rebuild(x, None) if copier is None else copier(x)


def deepcopy(x, memo=None):
    """Returns a copy of `x` and of all that it holds. `memo` has the copies made so far, by `id` of the original."""
    cls = type(x)
    if cls in _ATOMIC:
        return x
    if memo is None:
        memo = {}
    identity = id(x)
    made = memo.get(identity, _ABSENT)
    if made is not _ABSENT:
        return made
    if cls is list:
        made = memo[identity] = []
        for item in x:
            made.append(item if type(item) in _ATOMIC else deepcopy(item, memo))
    elif cls is dict:
        made = memo[identity] = {}
        for key, value in x.items():
            made[deepcopy(key, memo)] = deepcopy(value, memo)
    elif cls is tuple:
        made = _deepcopy_tuple(x, memo)
    elif isinstance(x, type):
        return x
    elif cls is _MethodType:
        made = _MethodType(x.__func__, deepcopy(x.__self__, memo))
    else:
        copier = getattr(x, "__deepcopy__", None)
        made = _rebuild(x, memo) if copier is None else copier(memo)
    if made is not x:
        memo[identity] = made
        # The original must outlive the memo, or its id could pass to another object.
        memo.setdefault(id(memo), []).append(x)
    return made


def _deepcopy_tuple(x, memo):
    items = [deepcopy(item, memo) for item in x]
    if all(item is original for item, original in zip(items, x, strict=True)):
        return x
    # A tuple in a cycle has been copied by now, by way of one of its items.
    return memo.get(id(x)) or tuple(items)


def _overrides(cls, name, base=object):
    """Whether `cls` has a method `name` other than that of `base`."""
    return _lookup(cls, name) is not _lookup(base, name)


def _builtin_base(cls):
    for base in (*_VALUE_TYPES, list, dict, BaseException):
        if issubclass(cls, base):
            return base
    return object


def _slot_names(cls):
    for owner in cls.__mro__:
        slots = owner.__dict__.get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if not name.startswith("__"):
                yield name
            elif not name.endswith("__"):
                yield f"_{owner.__name__.lstrip('_')}{name}" if owner.__name__.strip("_") else name


def _state(x):
    if _overrides(type(x), "__getstate__"):
        return x.__getstate__()
    attributes = getattr(x, "__dict__", None) or None
    slots = {name: value for name in _slot_names(type(x)) if (value := getattr(x, name, _ABSENT)) is not _ABSENT}
    return (attributes, slots) if slots else attributes


def _new(cls, args, kwargs):
    return cls.__new__(cls, *args, **kwargs)


def _plain_value(x, base):
    """Returns the value of an instance of a subclass of `base`, whatever conversions the subclass defines."""
    if base in (int, float, complex):
        return base.__pos__(x)
    if base in (set, frozenset):
        return list(x)
    return bytes(x) if base is bytearray else base.__getitem__(x, slice(None))


def _recipe(x):
    """Returns how to make `x` again, in the form that `__reduce__` does."""
    cls = type(x)
    base = _builtin_base(cls)
    if _overrides(cls, "__reduce_ex__", base):
        return x.__reduce_ex__(4)
    if _overrides(cls, "__reduce__", base):
        return x.__reduce__()
    if cls is slice:
        return slice, (x.start, x.stop, x.step)
    if cls is _MethodType:
        return _MethodType, (x.__func__, x.__self__)
    if base is BaseException:
        return cls, x.args, _state(x)
    if base in (set, frozenset, bytearray):
        return cls, (_plain_value(x, base),), _state(x)
    if _overrides(cls, "__getnewargs_ex__"):
        arguments = x.__getnewargs_ex__()
    elif _overrides(cls, "__getnewargs__", base):
        arguments = x.__getnewargs__(), {}
    elif base in _VALUE_TYPES:
        arguments = (_plain_value(x, base),), {}
    elif type(_lookup(cls, "__next__")) is _BuiltinType and cls.__name__ != "generator":
        raise TypeError(f"cannot copy '{cls.__name__}' object, which is a built-in iterator: use itertools.tee")
    elif cls.__module__ == "builtins" and cls is not object:
        raise TypeError(f"cannot pickle '{cls.__name__}' object")
    else:
        arguments = (), {}
    items, pairs = iter(x) if base is list else None, iter(x.items()) if base is dict else None
    return _new, (cls, *arguments), _state(x), items, pairs


def _set_state(made, state):
    if hasattr(made, "__setstate__"):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    if attributes is not None:
        made.__dict__.update(attributes)
    for name, value in (slots or {}).items():
        setattr(made, name, value)


def _rebuild(x, memo):
    """Copies `x` by its recipe: deeply, unless `memo` is None."""

    def part(value):
        return value if memo is None else deepcopy(value, memo)

    recipe = _recipe(x)
    if isinstance(recipe, str):
        return x
    maker, args, state, items, pairs = *recipe, *[None] * (5 - len(recipe))
    made = maker(*[part(argument) for argument in args])
    if memo is not None:
        memo[id(x)] = made
    if state is not None:
        _set_state(made, part(state))
    for item in () if items is None else items:
        made.append(part(item))
    for key, value in () if pairs is None else pairs:
        made[part(key)] = part(value)
    return made
