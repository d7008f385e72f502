"""What dicts leave to Python: keys that need calls, any mapping, subclasses, views and the read-only proxy."""


def _dict_of_any(*pairs):
    table = {}
    for index in range(1, len(pairs), 2):
        table[pairs[index - 1]] = pairs[index]
    return table


def _update_from(table, source, result):
    if type(source) is dict:
        for key, value in list(source.items()):
            table[key] = value
    elif hasattr(source, "keys"):
        for key in list(source.keys()):
            table[key] = source[key]
    else:
        for index, pair in enumerate(source):
            if type(pair) is not tuple or len(pair) != 2:
                pair = _as_pair(pair, index)
            table[pair[0]] = pair[1]
    return result


def _as_pair(pair, index):
    if not _is_iterable(pair):
        raise TypeError(f"cannot convert dictionary update sequence element #{index} to a sequence")
    pair = tuple(pair)
    if len(pair) != 2:
        raise ValueError(f"dictionary update sequence element #{index} has length {len(pair)}; 2 is required")
    return pair


def _merge_mapping(table, mapping):
    if not hasattr(mapping, "keys"):
        raise TypeError(f"'{type(mapping).__name__}' object is not a mapping")
    return _update_from(table, mapping, table)


def _dict_with_keywords(*args, **kwargs):
    return _merge_dict(dict(*args), kwargs) if args else kwargs


def _update_with_keywords(table, /, *args, **kwargs):
    dict.update(table, *args)
    dict.update(table, kwargs)


def _compare_dicts(left, right, wanted, depth=0):
    for key, value in list(left.items()):
        other = right.get(key, _absent)
        if other is _absent or not (value is other or _items_equal(value, other, depth)):
            return wanted != _SAME
    return wanted == _SAME


def _describe_dict(table):
    return "{" + ", ".join([f"{key!r}: {value!r}" for key, value in list(table.items())]) + "}"


@_extend
class dict:
    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, {})

    def __init__(self, /, *args, **kwargs):
        if args:
            dict.update(self, args[0] if len(args) == 1 else dict(*args))
        if kwargs:
            dict.update(self, kwargs)

    @classmethod
    def fromkeys(cls, iterable, value=None, /):
        """Returns a new dict that has each of the keys, with the one value."""
        table = cls()
        for key in iterable:
            table[key] = value
        return table


def _describe_view(view):
    return f"{type(view).__name__}({list(view)!r})"


def _is_set_like(value):
    return isinstance(value, (set, frozenset, _dict_keys, _dict_items))


def _has_all(container, items):
    return all(item in container for item in items)


# A proxy gives out views, so they hide their dict too.
_view_field = _dict_keys._dict
del _dict_keys._dict, _dict_values._dict, _dict_items._dict


def _viewed(view):
    return _bind(_view_field, view, _dict_keys)


class _View:
    """The members that all views share."""

    def __repr__(self):
        from _recursive_repr import guarded_repr

        return guarded_repr(self, _describe_view)

    @property
    def mapping(self):
        return _MappingProxyType(_viewed(self))


class _SetView:
    """The members that the views of keys and of items share."""

    def isdisjoint(self, other, /):
        return all(item not in self for item in other)

    def __and__(self, other, /):
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, (_dict_keys, _dict_items)) and len(other) > len(self):
            self, other = other, self
        return {item for item in other if item in self}

    def __rand__(self, other, /):
        return self.__and__(other)

    def __or__(self, other, /):
        return _update_set(_set_of_view(self), other)

    def __ror__(self, other, /):
        return _update_set(_set_of_view(other), self)

    def __sub__(self, other, /):
        result = _set_of_view(self)
        result.difference_update(other)
        return result

    def __rsub__(self, other, /):
        return _SetView.__sub__(other, self)

    def __xor__(self, other, /):
        if type(self) is _dict_items and type(other) is _dict_items:
            return {item for item in other if item not in self} | {item for item in self if item not in other}
        result = _set_of_view(self)
        result.symmetric_difference_update(other)
        return result

    def __rxor__(self, other, /):
        return _SetView.__xor__(other, self)

    def __eq__(self, other, /):
        return len(self) == len(other) and _has_all(other, self) if _is_set_like(other) else NotImplemented

    def __lt__(self, other, /):
        return len(self) < len(other) and _has_all(other, self) if _is_set_like(other) else NotImplemented

    def __le__(self, other, /):
        return len(self) <= len(other) and _has_all(other, self) if _is_set_like(other) else NotImplemented

    def __gt__(self, other, /):
        return len(self) > len(other) and _has_all(self, other) if _is_set_like(other) else NotImplemented

    def __ge__(self, other, /):
        return len(self) >= len(other) and _has_all(self, other) if _is_set_like(other) else NotImplemented


def _set_of_view(iterable):
    """A set that is made from a dict has room for all its keys from the start, which affects their order."""
    return set(_viewed(iterable) if type(iterable) is _dict_keys else iterable)


@_extend
class dict_keys:
    __repr__, mapping, __hash__ = _View.__repr__, _View.mapping, None
    isdisjoint, __eq__ = _SetView.isdisjoint, _SetView.__eq__
    __and__, __or__, __sub__, __xor__ = _SetView.__and__, _SetView.__or__, _SetView.__sub__, _SetView.__xor__
    __rand__, __ror__, __rsub__, __rxor__ = _SetView.__rand__, _SetView.__ror__, _SetView.__rsub__, _SetView.__rxor__
    __lt__, __le__, __gt__, __ge__ = _SetView.__lt__, _SetView.__le__, _SetView.__gt__, _SetView.__ge__

    def __contains__(self, key, /):
        return key in _viewed(self)


@_extend
class dict_items:
    __repr__, mapping, __hash__ = _View.__repr__, _View.mapping, None
    isdisjoint, __eq__ = _SetView.isdisjoint, _SetView.__eq__
    __and__, __or__, __sub__, __xor__ = _SetView.__and__, _SetView.__or__, _SetView.__sub__, _SetView.__xor__
    __rand__, __ror__, __rsub__, __rxor__ = _SetView.__rand__, _SetView.__ror__, _SetView.__rsub__, _SetView.__rxor__
    __lt__, __le__, __gt__, __ge__ = _SetView.__lt__, _SetView.__le__, _SetView.__gt__, _SetView.__ge__

    def __contains__(self, item, /):
        if not isinstance(item, tuple) or len(item) != 2:
            return False
        value = dict.get(_viewed(self), item[0], _absent)
        return value is not _absent and (value is item[1] or bool(value == item[1]))


@_extend
class dict_values:
    __repr__, mapping = _View.__repr__, _View.mapping


class _MappingProxyType:
    """A read-only view of a mapping, or of a class's members."""

    __slots__ = ("_mapping",)

    def __init__(self, mapping):
        if isinstance(mapping, (list, tuple)) or _lookup(type(mapping), "__getitem__") is None:
            raise TypeError(f"mappingproxy() argument must be a mapping, not {type(mapping).__name__}")
        _proxy_field.__set__(self, mapping)

    def get(self, key, default=None, /):
        return _proxied(self).get(key, default)

    def keys(self):
        return _lent_mapping(self).keys()

    def values(self):
        return _lent_mapping(self).values()

    def items(self):
        return _lent_mapping(self).items()

    def copy(self):
        return _proxied(self).copy()

    def __getitem__(self, key, /):
        return _proxied(self)[key]

    def __contains__(self, key, /):
        return key in _proxied(self)

    def __len__(self):
        return len(_proxied(self))

    def __iter__(self):
        return iter(_proxied(self))

    def __reversed__(self):
        return reversed(_proxied(self))

    def __eq__(self, other, /):
        return _lent_mapping(self) == other

    def __hash__(self):
        return hash(_proxied(self))

    def __or__(self, other, /):
        return _lent_mapping(self) | other

    def __ror__(self, other, /):
        return other | _lent_mapping(self)

    def __ior__(self, other, /):
        raise TypeError("'|=' is not supported by mappingproxy; use '|' instead")

    def __reduce__(self):
        raise TypeError("cannot pickle 'mappingproxy' object")

    def __str__(self):
        return str(_proxied(self))

    def __repr__(self):
        return f"mappingproxy({_proxied(self)!r})"


_MappingProxyType.__name__ = _MappingProxyType.__qualname__ = "mappingproxy"
_proxy_field = _MappingProxyType._mapping
del _MappingProxyType._mapping, _MappingProxyType.__slots__


def _proxy_of_class(cls):
    """The proxy holds the class, in a tuple. A write to the dict of members would get past the cache of attributes."""
    proxy = object.__new__(_MappingProxyType)
    _proxy_field.__set__(proxy, (cls,))
    return proxy


def _proxied(proxy):
    held = _bind(_proxy_field, proxy, _MappingProxyType)
    return _class_members(held[0]) if type(held) is tuple else held


def _lent_mapping(proxy):
    """Returns the mapping for a use in which the program could get hold of it, so a class's members are copied."""
    held = _bind(_proxy_field, proxy, _MappingProxyType)
    return _class_members(held[0]).copy() if type(held) is tuple else held
