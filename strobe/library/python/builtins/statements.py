"""What `raise`, `with` and `match` lower to."""


def _as_exception(error, problem):
    if isinstance(error, type) and issubclass(error, BaseException):
        error = error()
    if not isinstance(error, BaseException):
        raise TypeError(problem)
    return error


def _raise_any(error, cause=_absent):
    error = _as_exception(error, "exceptions must derive from BaseException")
    if cause is not _absent:
        cause = None if cause is None else _as_exception(cause, "exception causes must derive from BaseException")
        object.__setattr__(error, "__cause__", cause)
        object.__setattr__(error, "__suppress_context__", True)
    raise error


def _context_methods(manager, is_async):
    cls = type(manager)
    entering, leaving = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
    enter, leave = _lookup(cls, entering), _lookup(cls, leaving)
    if enter is None or leave is None:
        missed = "" if enter is None else f" (missed {leaving} method)"
        protocol = "asynchronous context manager" if is_async else "context manager"
        raise TypeError(f"'{cls.__name__}' object does not support the {protocol} protocol{missed}")
    return _bind(enter, manager, cls), _bind(leave, manager, cls)


def _leave_context(methods, reason):
    """The reason is an exception, or a number for any other way out."""
    return methods[1](None, None, None) if type(reason) is int else methods[1](type(reason), reason, None)


def _match_sequence(subject, count, star, keeps_star):
    """Gives a part for each of `count` patterns, of which the one at `star` takes any number; or else None."""
    if not isinstance(subject, (list, tuple, range)) and _lookup(type(subject), "_pattern_kind") != "sequence":
        return None
    if star < 0:
        return [*subject] if len(subject) == count else None
    length = len(subject)
    if length < count - 1:
        return None
    if keeps_star:
        return _unpack_starred(subject, star, count - star - 1)
    return [None if index == star else subject[index + (length - count) * (index > star)] for index in range(count)]


def _match_mapping(subject, keys, keeps_rest):
    if not isinstance(subject, (dict, _MappingProxyType)) and _lookup(type(subject), "_pattern_kind") != "mapping":
        return None
    parts, missing = [], object()
    for key in keys:
        parts.append(subject.get(key, missing))
        if parts[-1] is missing:
            return None
    if keeps_rest:
        parts.append({key: subject[key] for key in subject if key not in keys})
    return parts


def _match_class(subject, cls, count, names):
    if not isinstance(cls, type):
        raise TypeError("called match pattern must be a class")
    if not isinstance(subject, cls):
        return None
    positional = getattr(cls, "__match_args__", None)
    if positional is None:
        is_whole = issubclass(cls, (bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple))
        positional = (None,) if is_whole else ()
    if count > len(positional):
        allowed = f"{len(positional)} positional sub-pattern{'' if len(positional) == 1 else 's'}"
        raise TypeError(f"{cls.__name__}() accepts {allowed} ({count} given)")
    parts = []
    for name in (*positional[:count], *names):
        if name in names and name in positional[:count]:
            raise TypeError(f"{cls.__name__}() got multiple sub-patterns for attribute {name!r}")
        part = subject if name is None else _getattr_or(subject, name, _absent)
        if part is _absent:
            return None
        parts.append(part)
    return parts
