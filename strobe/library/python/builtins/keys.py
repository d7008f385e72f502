"""Hashing and searching for keys whose `__hash__` or `__eq__` is written in Python."""


def _as_hash(result):
    if not isinstance(result, int):
        raise TypeError("__hash__ method should return an integer")
    result = int.conjugate(result)
    return result if -0x8000_0000_0000_0000 <= result <= 0x7FFF_FFFF_FFFF_FFFF and result != -1 else hash(result)


def _hash_by_call(method, value):
    result = method(value)
    return result if type(result) is int and 0 <= result <= 0xFFFF_FFFF_FFFF_FFF else _as_hash(result)


def _hash_by_member(method, value):
    return _as_hash(_call_special(method, value))


def _hash_items(values):
    return _combine_hashes(tuple([hash(value) for value in values]))


def _opposite_of_equal(left, right):
    result = _call_special(_lookup(type(left), "__eq__"), left, right)
    return result if result is NotImplemented else not result


def _retry_with_key(native, table, receiver, key, extra):
    """Searches a dict or a set for the key, and calls the native with the outcome in its place."""
    bits = hash(key)
    located = _absent
    while located is _absent:
        match = _absent
        candidates = _keys_with_hash(table, bits)
        for held in candidates:
            if held is key or held == key:
                match = held
                break
        located = _located_key(table, bits, candidates, key, match)
    return native(receiver, located) if extra is _absent else native(receiver, located, extra)
