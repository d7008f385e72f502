"""Timers on the society's clock. One is set when its turn commits, and each tick is a new turn of the conversation.

What the function returns, a Message or a list of them, is sent.
"""

import strobe as _strobe

__all__ = ["cancel", "pending", "start", "start_repeating"]


def _seconds(duration):
    seconds = duration.total_seconds() if hasattr(duration, "total_seconds") else duration
    if not isinstance(seconds, (int, float)) or isinstance(seconds, bool):
        raise TypeError(f"a time must be a number of seconds or a timedelta, not {type(duration).__name__}")
    return float(seconds)


def _start(operation, seconds, first, function, arguments):
    if not callable(function):
        raise TypeError(f"a timer's function must be callable, not {type(function).__name__}")
    when = [_to_scheme(each) for each in (_strobe.Symbol(operation), _seconds(seconds), first)]
    return _from_scheme(_granted("%start-timer")(*when, (function, arguments)))


def start(seconds, function, /, *arguments):
    """Calls `function(*arguments)` once, after so many seconds. Gives the timer's id."""
    return _start("start-timer", seconds, False, function, arguments)


def start_repeating(seconds, function, /, *arguments, first=None):
    """Calls `function(*arguments)` every so many seconds, the first time after `first`. Gives the timer's id."""
    return _start("start-repeating-timer", seconds, first is not None and _seconds(first), function, arguments)


def cancel(id):
    """Ends a timer of this conversation, and tells whether it was pending."""
    return _strobe._scheme("cancel-timer", _strobe._checked_text("a timer's id", id))


def pending():
    """The (id, seconds until its next tick, period or None) of each timer of this conversation, soonest first."""
    return [(id, seconds, period or None) for id, seconds, period in _strobe._scheme("pending-timers")]


def _fire(id, is_last):
    if (callback := _granted("%timer-callback")(_to_scheme(id), is_last)) is False:
        return []
    result = _strobe._finished(callback[0](*callback[1]))
    # A function such as `list.pop` is called for its effect, so a result that is no message is dropped.
    items = result if isinstance(result, (list, tuple)) else [result]
    return _strobe._outgoing([each for each in items if isinstance(each, _strobe.Message)])
