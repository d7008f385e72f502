"""Chooses the order in which the grounder looks up the atoms of a precondition."""

from collections.abc import Mapping, Sequence, Set
from math import prod
from typing import NamedTuple

# The share of a changing predicate's possible atoms that is assumed to be reachable.
FLUENT_DENSITY = 0.5


class Pattern(NamedTuple):
    """An atom whose words are numbered. `size` is how many atoms its predicate has, or None if that can change."""

    terms: tuple[int, ...]
    variables: frozenset[int]
    size: int | None
    negated: bool = False


def join_order(patterns: Sequence[Pattern], bound: Set[int], sizes: Mapping[int, int]) -> list[Pattern]:
    """Orders the patterns greedily: any whose variables are all bound first, then the one expected to match least."""

    def matches(pattern: Pattern) -> float:
        if pattern.size is None:
            return FLUENT_DENSITY * prod(float(sizes[variable]) for variable in pattern.variables - bound)
        return pattern.size / prod(float(sizes[variable] or 1) for variable in pattern.variables & bound)

    ordered: list[Pattern] = []
    while True:
        ordered += [pattern for pattern in patterns if pattern.variables <= bound]
        patterns = [pattern for pattern in patterns if not pattern.variables <= bound]
        if not patterns:
            return ordered
        best = min((pattern for pattern in patterns if not pattern.negated), key=matches)
        ordered.append(best)
        patterns.remove(best)
        bound = bound | best.variables
