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


def _sum(iterable, start):
    running = [start, 0]
    for item in iterable:
        if type(item) is int and type(running[0]) is int:
            running[0] += item
            continue
        total = _add_to_sum(running, item)
        if total is not _absent:
            running[0] = total + item
    return _add_to_sum(running)


def _sum_from(iterator, total, item):
    return _sum(iterator, total + item)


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
