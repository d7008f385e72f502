"""Logs exceptions without their text, which may quote a partner.

The logger `strobe.content` decides: at the level DEBUG, every line has all that it could say.
"""

import logging
from collections.abc import Iterator
from traceback import format_tb, walk_tb

HINT = "(To log the text too, give strobe serve --log-content, or set the logger strobe.content to DEBUG.)"
MOST_IN_CHAIN = 10

content_logger = logging.getLogger("strobe.content")
_traced: set[object] = set()


def logs_content() -> bool:
    return content_logger.isEnabledFor(logging.DEBUG)


def logger_named(name: str) -> logging.Logger:
    """Returns the logger, whose tracebacks from now on pass through `withhold_text`."""
    (logger := logging.getLogger(name)).addFilter(withhold_text)
    return logger


def withhold_text(record: logging.LogRecord) -> bool:
    """A filter that leaves of a record's exception only the classes and the frames."""
    if record.exc_info and (error := record.exc_info[1]) is not None and not logs_content():
        record.exc_info, record.exc_text = None, "".join([*map(_outline, reversed(list(_chain(error)))), HINT])
    return True


def log_fault(logger: logging.Logger, occasion: str, fault: BaseException) -> None:
    """Logs the exception of a host function. A guest can repeat a bad call without end, so a traceback comes once."""
    places = frozenset((frame.f_code.co_filename, line) for frame, line in walk_tb(fault.__traceback__))
    is_new = (kind := (type(fault).__qualname__, places)) not in _traced
    _traced.add(kind)
    line, what = ("%s: %.200r", fault) if logs_content() else ("%s: %s", type(fault).__qualname__)
    logger.warning(line, occasion, what, exc_info=fault if is_new else None)


def _chain(error: BaseException) -> Iterator[BaseException]:
    """Yields the error, and then those that led to it or that it groups."""
    found = [error]
    for each in found:
        yield each
        earlier = each.__cause__ or (None if each.__suppress_context__ else each.__context__)
        for other in (earlier, *(each.exceptions if isinstance(each, BaseExceptionGroup) else ())):
            if other is not None and len(found) < MOST_IN_CHAIN and not any(other is seen for seen in found):
                found.append(other)


def _outline(error: BaseException) -> str:
    frames = format_tb(error.__traceback__)
    return "".join(["Traceback (most recent call last):\n" * bool(frames), *frames, f"{type(error).__qualname__}\n"])
