"""Describes an uncaught exception for the host, which cannot run a guest's `__str__`."""

LONGEST_CHAIN = 10
LONGEST_TEXT = 2000
MEMBERS_SHOWN = 15


def text_of(value):
    try:
        text = _concatenate("", str(value))
    except BaseException:
        return "<exception str() failed>"
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "..."


def field(error, name):
    """Reads past the class's own hooks, which could raise."""
    try:
        return _bind(_lookup(BaseException, name), error, BaseException)
    except AttributeError:
        return None


def summary(error):
    cls, message = type(error), text_of(error)
    name = text_of(_class_qualified_name(cls))
    if _is_shared(cls) and cls.__module__ != "builtins":
        name = f"{cls.__module__}.{name}"
    return f"{name}: {message}" if message else name


def details(error, depth):
    notes = _dict_of_object(error).get("__notes__")
    lines = [text_of(note) for note in notes[:MEMBERS_SHOWN]] if type(notes) is list else []
    if (type(error) is ExceptionGroup or type(error) is BaseExceptionGroup) and depth < 3:
        for number, member in enumerate(error.exceptions[:MEMBERS_SHOWN], 1):
            lines.append(f"+---------------- {number} ----------------")
            lines += [f"| {line}" for line in (summary(member), *details(member, depth + 1))]
    return lines


def report(error):
    """Gives, for each exception of the chain, its summary, details, link to the next, traceback and condition."""
    parts, seen, link = [], [], ""
    while isinstance(error, BaseException) and len(seen) < LONGEST_CHAIN and not any(error is each for each in seen):
        seen.append(error)
        try:
            lines = "\n".join(details(error, 0))
        except BaseException:  # to let it out would start another report
            lines = ""
        parts.append((summary(error), lines, link, field(error, "_<traceback>"), field(error, "_<condition>")))
        if field(error, "__cause__") is not None:
            error, link = field(error, "__cause__"), "cause"
        else:
            error, link = (
                None if field(error, "__suppress_context__") is True else field(error, "__context__"),
                "context",
            )
    return tuple(parts)
