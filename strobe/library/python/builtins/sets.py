"""What sets leave to Python: keys that need calls, any iterable, rare methods and subclasses."""

# What a pass does with each key, as the core numbers it.
_ADD_KEY, _DISCARD_KEY, _TOGGLE_KEY, _ADD_IF_SHARED = 0, 1, 2, 3


def _finish_set_pass(change, target, other, keys, receiver, result):
    if change == _ADD_KEY:
        for key in keys:
            _add_to_set(target, key)
    elif change == _DISCARD_KEY:
        for key in keys:
            _discard_from_set(target, key)
    elif change == _TOGGLE_KEY:
        for key in keys:
            _toggle_in_set(target, key)
    else:
        for key in keys:
            if _has_key(other, key) == (change == _ADD_IF_SHARED):
                _add_to_set(target, key)
    if receiver is not None:
        _adopt_members(receiver, target)
    return result


def _has_key(members, key):
    """Is `in`, but that a set is refused as a key."""
    if isinstance(key, set):
        hash(key)
    return key in members


def _combine_each(native, members, others, in_place):
    if not others:
        return None if in_place else members.copy()
    for other in others:
        result = native(members, other)
        if not in_place:
            members = result
    return result


def _toggle_iterable(native, members, others, in_place):
    return native(members, set(others[0]))


def _compare_members(smaller, larger, wanted):
    return _has_all(larger, list(smaller)) == (wanted != _LESS | _MORE)


def _describe_set(members):
    if not members:
        return f"{type(members).__name__}()"
    listed = "{" + repr(list(members))[1:-1] + "}"
    return listed if type(members) is set else f"{type(members).__name__}({listed})"


def _plain_set(members):
    """Returns a set or a frozen set with the same keys, whatever methods a subclass has replaced."""
    return members if type(members) is set or type(members) is frozenset else set(members)


class _AnySet:
    """The members that sets and frozen sets share."""

    def isdisjoint(self, other, /):
        self = _plain_set(self)
        if (type(other) is set or type(other) is frozenset) and len(other) > len(self):
            self, other = other, self
        return not any(_has_key(self, key) for key in other)

    def issubset(self, other, /):
        return _plain_set(self) <= _plain_set(other)

    def issuperset(self, other, /):
        return _plain_set(self) >= _plain_set(other)

    def __repr__(self):
        from _recursive_repr import guarded_repr

        return guarded_repr(self, _describe_set, f"{type(self).__name__}(...)")

    def __reduce__(self):
        return type(self), (list(self),), self.__getstate__()


@_extend
class set:
    isdisjoint, issubset, issuperset = _AnySet.isdisjoint, _AnySet.issubset, _AnySet.issuperset
    __repr__, __reduce__ = _AnySet.__repr__, _AnySet.__reduce__

    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, set())

    def __init__(self, iterable=(), /):
        set.clear(self)
        set.update(self, iterable)


@_extend
class frozenset:
    isdisjoint, issubset, issuperset = _AnySet.isdisjoint, _AnySet.issubset, _AnySet.issuperset
    __repr__, __reduce__ = _AnySet.__repr__, _AnySet.__reduce__

    def __new__(cls, iterable=(), /, **kwargs):
        _check_keywords(cls, frozenset, kwargs)
        return _wrap(cls, frozenset(iterable))
