"""Checks of what hosts and guests pass in. `strobe.semantic` uses them too."""

import math
from numbers import Integral, Real

from strobe.errors import EvalError
from strobe.values import Symbol


def checked_count(name: str, count: object, least: int = 0) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral):
        raise TypeError(f"{name} must be an integer, not {count!r}")
    if int(count) < least:
        raise ValueError(f"{name} must be at least {least}, not {count}")
    return int(count)


def checked_number(name: str, number: object) -> float:
    if isinstance(number, bool) or not isinstance(number, Real):
        raise TypeError(f"{name} must be a number, not {number!r}")
    return float(number)


def checked_seconds(name: str, seconds: object) -> float:
    if not 0 < (checked := checked_number(name, seconds)) < math.inf:
        raise ValueError(f"{name} must be a positive, finite number of seconds, not {seconds!r}")
    return checked


def checked_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string, not {type(text).__name__}")
    return text


def guest_text(name: str, text: object) -> str:
    """An atom or a symbol stands for its name. The error is Strobe's own, so that the guest may read it."""
    if not isinstance(text, str | Symbol):
        raise EvalError(f"{name} must be text, not {text!r:.60}")
    return str(text)
