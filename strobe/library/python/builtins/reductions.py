"""The built-ins that reduce any iterable to one value."""


def _any(iterable):
    for item in iterable:  # noqa: SIM110
        if item:
            return True
    return False


def _all(iterable):
    for item in iterable:  # noqa: SIM110
        if not item:
            return False
    return True


def _sum(iterable, total):
    """Floats are added with Neumaier's compensation: `error` is what rounding has lost of them."""
    error = 0.0
    for item in iterable:
        kind = type(item)
        if kind is int:
            total = total + item
        elif kind is float and type(total) is float:
            following = total + item
            error += (total - following) + item if abs(total) >= abs(item) else (item - following) + total
            total = following
        else:
            if error and kind is not bool:
                total, error = _compensated(total, error), 0.0
            total = total + item
    return _compensated(total, error) if error else total


def _compensated(total, error):
    is_finite = error - error == 0
    return total + error if is_finite else total


def _candidates(name, args, default):
    if not args:
        raise TypeError(f"{name} expected at least 1 argument, got 0")
    if default is not _absent:
        raise TypeError(f"Cannot specify a default for {name}() with multiple positional arguments")
    return args


def _fallback(name, default):
    if default is _absent:
        raise ValueError(f"{name}() iterable argument is empty")
    return default


def _min(*args, key=None, default=_absent):
    best = least = _absent
    for item in args[0] if len(args) == 1 else _candidates("min", args, default):
        measure = item if key is None else key(item)
        if best is _absent or measure < least:
            best, least = item, measure
    return _fallback("min", default) if best is _absent else best


def _max(*args, key=None, default=_absent):
    best = greatest = _absent
    for item in args[0] if len(args) == 1 else _candidates("max", args, default):
        measure = item if key is None else key(item)
        if best is _absent or measure > greatest:
            best, greatest = item, measure
    return _fallback("max", default) if best is _absent else best
