"""Operators, conversions and subscripts, for operands whose special methods are not compiled."""


def _try_method(name, value, other):
    method = _lookup(type(value), name, _absent)
    if type(method) is _function:
        return method(value, other)
    return NotImplemented if method is _absent else _call_with(method, value, other)


def _gives_way(first, second, forward, reflected):
    """A built-in sequence concatenates or repeats only after the other operand's own method has declined."""
    kind = _native_owner(_lookup(first, forward))
    if kind is not list and kind is not tuple and kind is not str and kind is not bytes and kind is not bytearray:
        return False
    theirs = _lookup(second, reflected)
    return (
        theirs is not None and _native_owner(theirs) is None and _lookup(first, reflected) is _lookup(kind, reflected)
    )


def _try_both(left, right, forward, reflected):
    first, second = type(left), type(right)
    if first is second:
        return _try_method(forward, left, right)
    overrides = type.__subclasscheck__(first, second) and _lookup(second, reflected) is not _lookup(first, reflected)
    if overrides or (forward in ("__add__", "__mul__") and _gives_way(first, second, forward, reflected)):
        result = _try_method(reflected, right, left)
        return _try_method(forward, left, right) if result is NotImplemented else result
    result = _try_method(forward, left, right)
    return _try_method(reflected, right, left) if result is NotImplemented else result


def _refuse_operands(left, right, symbol):
    first, second = type(left).__name__, type(right).__name__
    if symbol in ("+", "+=") and isinstance(left, (str, list, tuple)):
        kind = "str" if isinstance(left, str) else "list" if isinstance(left, list) else "tuple"
        raise TypeError(f'can only concatenate {kind} (not "{second}") to {kind}')
    if symbol in ("+", "+=") and isinstance(left, (bytes, bytearray)):
        raise TypeError(f"can't concat {second} to {first}")
    if symbol in ("*", "*="):
        for sequence, count in ((left, second), (right, first)):
            if isinstance(sequence, (str, list, tuple, bytes, bytearray)):
                raise TypeError(f"can't multiply sequence by non-int of type '{count}'")
    symbol = "** or pow()" if symbol == "**" else symbol
    raise TypeError(f"unsupported operand type(s) for {symbol}: '{first}' and '{second}'")


def _operate(left, right, symbol, forward, reflected, method):
    result = _try_both(left, right, forward, reflected) if method is _absent else method(left, right)
    return _refuse_operands(left, right, symbol) if result is NotImplemented else result


def _operate_in_place(left, right, symbol, forward, reflected, in_place):
    first = type(left)
    # In CPython `+=` gives way only for the built-in type itself, and `*=` for its subclasses too.
    kind = _native_owner(_lookup(first, forward)) if forward == "__mul__" else first if forward == "__add__" else None
    inherits = (kind is list or kind is bytearray) and _lookup(first, in_place) is _lookup(kind, in_place)
    if inherits and _gives_way(first, type(right), forward, reflected):
        result = _try_method(reflected, right, left)
        if result is NotImplemented:
            result = _try_method(in_place, left, right)
    else:
        result = _try_method(in_place, left, right)
        if result is NotImplemented:
            result = _try_both(left, right, forward, reflected)
    return _refuse_operands(left, right, symbol + "=") if result is NotImplemented else result


def _compare(left, right, symbol, forward, reflected, method):
    result = NotImplemented if method is _absent else method(left, right)
    return _compare_otherwise(left, right, symbol, forward, reflected, method) if result is NotImplemented else result


def _compare_otherwise(left, right, symbol, forward, reflected, tried):
    first, second = type(left), type(right)
    swaps = first is not second and type.__subclasscheck__(first, second)
    result = _try_method(reflected, right, left) if swaps else NotImplemented
    if result is NotImplemented and tried is _absent:
        result = _try_method(forward, left, right)
    if result is NotImplemented and not swaps:
        result = _try_method(reflected, right, left)
    if result is not NotImplemented:
        return result
    if symbol == "==" or symbol == "!=":
        return (left is right) == (symbol == "==")
    raise TypeError(f"'{symbol}' not supported between instances of '{first.__name__}' and '{second.__name__}'")


def _compare_for_test(left, right, symbol, forward, reflected, method):
    result = NotImplemented if method is _absent else method(left, right)
    return _truth(
        _compare_otherwise(left, right, symbol, forward, reflected, method) if result is NotImplemented else result
    )


def _call_alone(member, instance):
    return member(instance) if type(member) is _function else _bind(member, instance, type(instance))()


def _truth_by_methods(value):
    method = _lookup(type(value), "__bool__", _absent)
    if method is _absent:
        return len(value) != 0
    truth = _call_alone(method, value)
    if truth is not True and truth is not False:
        raise TypeError(f"__bool__ should return bool, returned {type(truth).__name__}")
    return truth


def _length_by_method(value):
    method = _lookup(type(value), "__len__")
    if method is None:
        raise TypeError(f"object of type '{type(value).__name__}' has no len()")
    length = _index(_call_alone(method, value))
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    return length


def _contains_by_methods(item, container):
    method = _lookup(type(container), "__contains__", _absent)
    if method is None:
        raise TypeError(f"'{type(container).__name__}' object is not a container")
    if method is not _absent:
        return _truth(_call_with(method, container, item))
    if not _is_iterable(container):
        raise TypeError(f"argument of type '{type(container).__name__}' is not iterable")
    return any(each is item or each == item for each in container)


def _index_by_method(value):
    method = _lookup(type(value), "__index__")
    if method is None:
        raise TypeError(f"'{type(value).__name__}' object cannot be interpreted as an integer")
    number = _call_alone(method, value)
    if not isinstance(number, int):
        raise TypeError(f"__index__ returned non-int (type {type(number).__name__})")
    return _index(number)


def _text_by_method(value, name):
    text = _call_alone(_lookup(type(value), name), value)
    if not isinstance(text, str):
        raise TypeError(f"{name} returned non-string (type {type(text).__name__})")
    return text


def _repr_by_method(value):
    return _text_by_method(value, "__repr__")


def _str_by_method(value):
    return _text_by_method(value, "__str__")
