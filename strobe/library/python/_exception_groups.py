"""Making, splitting and merging exception groups."""

__all__ = ["match", "new", "predicate", "project", "split"]


def new(cls, args):
    """Returns a group made from the constructor's `args`. A base group of ordinary exceptions is an ExceptionGroup."""
    if len(args) != 2:
        raise TypeError(f"BaseExceptionGroup.__new__() takes exactly 2 arguments ({len(args)} given)")
    message, members = args
    if not isinstance(message, str):
        kind = "None" if message is None else type(message).__name__
        raise TypeError(f"BaseExceptionGroup.__new__() argument 1 must be str, not {kind}")
    if isinstance(members, dict) or _lookup(type(members), "__getitem__") is None:
        raise TypeError("second argument (exceptions) must be a sequence")
    members = tuple(members)
    if not members:
        raise ValueError("second argument (exceptions) must be a non-empty sequence")
    for position, member in enumerate(members):
        if not isinstance(member, BaseException):
            raise ValueError(f"Item {position} of second argument (exceptions) is not an exception")
    if all(isinstance(member, Exception) for member in members):
        if cls is BaseExceptionGroup:
            cls = ExceptionGroup
    elif issubclass(cls, Exception):
        where = "an ExceptionGroup" if cls is ExceptionGroup else f"'{cls.__name__}'"
        raise TypeError(f"Cannot nest BaseExceptions in {where}")
    group = BaseException.__new__(cls, *args)
    group._message = message
    group._exceptions = members
    return group


def _classes(types):
    """Returns `types` as a tuple of exception classes, or None if it is neither such a tuple nor one such class."""
    classes = types if type(types) is tuple else (types,)
    return classes if all(isinstance(cls, type) and issubclass(cls, BaseException) for cls in classes) else None


def predicate(condition):
    """Returns the test of an exception that `condition`, a function or exception classes, stands for."""
    if callable(condition) and not isinstance(condition, type):
        return condition
    if _classes(condition) is None:
        raise TypeError("expected a function, exception type or tuple of exception types")
    return lambda exception: isinstance(exception, condition)


def _part(group, members):
    """Returns a group like `group` that holds only `members`, or None if there are none."""
    if not members:
        return None
    part = group.derive(members)
    if not isinstance(part, BaseExceptionGroup):
        raise TypeError("derive must return an instance of BaseExceptionGroup")
    if hasattr(group, "_<traceback>"):
        setattr(part, "_<traceback>", getattr(group, "_<traceback>"))
    part.__cause__ = group.__cause__
    part.__context__ = group.__context__
    if isinstance(getattr(group, "__notes__", None), (list, tuple)):
        part.__notes__ = list(group.__notes__)
    return part


def split(exception, test, wants_rest):
    """Returns the part of `exception` that passes `test` and, if `wants_rest`, the other part. Empty parts are None."""
    if test(exception):
        return exception, None
    if not isinstance(exception, BaseExceptionGroup):
        return None, exception if wants_rest else None
    passed, failed = [], []
    for member in exception._exceptions:
        matching, rest = split(member, test, wants_rest)
        if matching is not None:
            passed.append(matching)
        if rest is not None:
            failed.append(rest)
    return _part(exception, passed), _part(exception, failed)


def match(exception, types):
    """Returns the group that `except* types` takes from `exception`, and the rest. An empty part is None."""
    classes = _classes(types)
    if classes is None:
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    if any(issubclass(cls, BaseExceptionGroup) for cls in classes):
        raise TypeError("catching ExceptionGroup with except* is not allowed. Use except instead.")
    is_group = isinstance(exception, BaseExceptionGroup)
    if isinstance(exception, classes):
        return exception if is_group else BaseExceptionGroup("", (exception,)), None
    return exception.split(types) if is_group else (None, exception)


def project(group, parts):
    """Returns what is left of `group`, in its own shape, when only the leaves of `parts` are kept."""
    leaves = set()
    while parts:
        part = parts.pop()
        if isinstance(part, BaseExceptionGroup):
            parts.extend(part._exceptions)
        else:
            leaves.add(id(part))
    return split(group, lambda exception: id(exception) in leaves, False)[0]
