"""Turns a row into a pattern that matches exactly the facts that the row names.

Unification alone would not. An embedding unifies with all that are similar. A dict unifies only with itself, and so
does an embedding inside a tuple, so the copy in a row would miss the one in its fact.
"""

from collections.abc import Callable, Collection, Iterable
from operator import is_
from typing import Any

from strobe.values import Pair, Symbol, Term, Variable

ATOMIC = {int, float, str, Symbol}


def row_pattern(row: Iterable[Any]) -> list[Any] | Term:
    """Returns a list of arguments, or `'$where'(Arguments, Variables, Test)` if Python must compare some parts."""
    arguments = list(row)
    if ATOMIC.issuperset(map(type, arguments)):
        return arguments
    variables: list[Variable] = []
    expected: list[Any] = []

    def set_aside(part: Any) -> Any:
        if not isinstance(part, dict | tuple):
            return _exact(part)
        if (exact := _replaced(part, _exact)) is part:
            return part
        variables.append(Variable(f"${len(variables)}"))
        expected.append(exact)
        return variables[-1]

    pattern: list[Any] = _replaced(arguments, set_aside)
    return Term("$where", pattern, variables, lambda *found: list(found) == expected) if variables else pattern


def _exact(part: Any) -> Any:
    return part.exact_pattern() if hasattr(type(part), "exact_pattern") else part


def _replaced(value: Any, replace: Callable[[Any], Any]) -> Any:
    """Applies `replace` to each part from the outside in, and goes inside only those that it returns as they are.

    The result is the value itself if that holds no dict and nothing was replaced.
    """
    # A term may nest deeper than Python may recurse, and may share parts or contain itself.
    copies: dict[int, Any] = {}
    waiting = [(value, False)]
    while waiting:
        part, has_copied_inside = waiting.pop()
        if has_copied_inside:
            copies[id(part)] = _rebuilt(part, [copies[id(each)] for each in _inside(part)])
        elif id(part) not in copies:
            copies[id(part)] = copy = replace(part)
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
    if isinstance(part, dict):
        return dict(zip(part, inside, strict=True))
    if all(map(is_, inside, _inside(part))):
        return part
    if isinstance(part, Term):
        return Term(part.name, *inside)
    if isinstance(part, Pair):
        return Pair(*inside)
    return tuple(inside) if isinstance(part, tuple) else inside
