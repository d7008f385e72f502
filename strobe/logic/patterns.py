"""Turns a row into a pattern that matches exactly the facts that the row names.

The row itself would not, since an embedding unifies with all that are similar.
"""

from collections.abc import Collection, Iterable
from operator import is_
from typing import Any

from strobe.values import Pair, Symbol, Term

ATOMIC = {int, float, str, Symbol}


def row_pattern(row: Iterable[Any]) -> list[Any]:
    arguments = list(row)
    return arguments if ATOMIC.issuperset(map(type, arguments)) else list(_with_exact_parts(arguments))


def _with_exact_parts(value: Any) -> Any:
    """Replaces each part that has an `exact_pattern` with that. The result is the value itself if there is none."""
    # A term may nest deeper than Python may recurse, and may share parts or contain itself.
    copies: dict[int, Any] = {}
    waiting = [(value, False)]
    while waiting:
        part, has_copied_inside = waiting.pop()
        if has_copied_inside:
            copies[id(part)] = _rebuilt(part, [copies[id(each)] for each in _inside(part)])
        elif id(part) not in copies:
            copies[id(part)] = copy = part.exact_pattern() if hasattr(type(part), "exact_pattern") else part
            if copy is part and isinstance(part, Term | Pair | dict | list | tuple):
                waiting += [(part, True), *((each, False) for each in _inside(part))]
    return copies[id(value)]


def _inside(part: Any) -> Collection[Any]:
    if isinstance(part, Term):
        return part.args
    if isinstance(part, Pair):
        return part.car, part.cdr
    return part.values() if isinstance(part, dict) else list(part)


def _rebuilt(part: Any, inside: list[Any]) -> Any:
    if all(map(is_, inside, _inside(part))):
        return part
    if isinstance(part, dict):
        return dict(zip(part, inside, strict=True))
    if isinstance(part, Term):
        return Term(part.name, *inside)
    if isinstance(part, Pair):
        return Pair(*inside)
    return tuple(inside) if isinstance(part, tuple) else inside
