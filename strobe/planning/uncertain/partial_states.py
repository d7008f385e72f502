"""States as sets of facts, partial states, and what one outcome of an operator does to each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from typing import Generic, NamedTuple, TypeVar

from strobe.planning.budget import charge
from strobe.planning.model.ground import ALWAYS, Condition, Effect

Facts = frozenset[int]
Item = TypeVar("Item")


class PartialState(NamedTuple):
    """All the states in which the facts of `true` hold, and those of `false` do not."""

    true: Facts = frozenset()
    false: Facts = frozenset()

    def covers(self, state: Set[int]) -> bool:
        return self.true <= state and self.false.isdisjoint(state)

    def implies(self, other: PartialState) -> bool:
        return self.true >= other.true and self.false >= other.false

    def union(self, other: PartialState) -> PartialState:
        return PartialState(self.true | other.true, self.false | other.false)

    def without(self, other: PartialState) -> PartialState:
        return PartialState(self.true - other.true, self.false - other.false)

    def clash(self, other: PartialState) -> PartialState:
        """Returns the literals of this partial state that the other denies."""
        return PartialState(self.true & other.false, self.false & other.true)

    def size(self) -> int:
        return len(self.true) + len(self.false)

    def condition(self) -> Condition:
        return Condition(tuple(sorted(self.true)), tuple(sorted(self.false)))


def reason(condition: Condition, state: Set[int]) -> PartialState | None:
    """Returns enough of the state for the condition to hold, or None if it does not hold."""
    if (literals := condition.support(lambda literal: (literal >> 1 in state) != literal & 1)) is None:
        return None
    return from_literals(literals)


def facts_in(condition: Condition) -> Iterator[int]:
    charge(30 + 10 * (len(condition.positive) + len(condition.negative)))
    yield from condition.positive
    yield from condition.negative
    for choice in condition.choices:
        for alternative in choice:
            yield from facts_in(alternative)


def from_literals(literals: list[int]) -> PartialState:
    charge(100)
    return PartialState(*(frozenset([literal >> 1 for literal in literals if literal & 1 == sign]) for sign in (0, 1)))


class Outcome:
    def __init__(self, effects: Iterable[Effect]) -> None:
        effects = list(effects)
        self.conditional = [effect for effect in effects if effect.condition != ALWAYS]
        self.sure = _combined([effect for effect in effects if effect.condition == ALWAYS], PartialState())
        self.touched = frozenset(fact for effect in effects for fact in (*effect.added, *effect.deleted))

    def changes(self, state: Facts) -> PartialState:
        fired = [effect for effect in self.conditional if reason(effect.condition, state) is not None]
        return _combined(fired, self.sure) if fired else self.sure

    def apply(self, state: Facts) -> Facts:
        added, deleted = self.changes(state)
        charge(50 + 3 * (len(state) + len(added) + len(deleted)))
        return (state - deleted) | added

    def regress(self, wanted: PartialState, state: Facts) -> PartialState:
        """Returns enough of `state`, from which the outcome leads to `wanted`, for it still to do so."""
        needed = wanted.without(self.changes(state))
        for condition, added, deleted in self.conditional:
            if any(fact in wanted.true or fact in wanted.false for fact in (*added, *deleted)):
                decided = reason(condition, state) or reason(condition.negation(), state)
                assert decided is not None
                charge(needed.size())
                needed = needed.union(decided)
        return needed

    def progress(self, before: PartialState) -> PartialState:
        """Returns what is sure to hold after the outcome, given that `before` held."""
        charge(100 + 10 * len(self.conditional) + 3 * (before.size() + self.sure.size()))
        readded = {fact for effect in self.conditional for fact in effect.added}
        true, false = before.true - self.touched, before.false - self.touched
        return PartialState(true | self.sure.true, false | (self.sure.false - readded))


def _combined(effects: list[Effect], base: PartialState) -> PartialState:
    added = base.true.union(*(effect.added for effect in effects))
    return PartialState(added, base.false.union(*(effect.deleted for effect in effects)) - added)


class FactIndex(Generic[Item]):
    """Items filed under one of the facts that they need, so that a state has few to look through."""

    def __init__(self) -> None:
        self._index: dict[int, list[Item]] = {-1: []}

    def add(self, needs: Iterable[int], item: Item) -> None:
        emptiest = min(needs, key=lambda fact: len(self._index.get(fact, ())), default=-1)
        self._index.setdefault(emptiest, []).append(item)

    def candidates(self, state: Iterable[int]) -> Iterator[Item]:
        for fact in (*(self._index.keys() & state), -1):
            yield from self._index[fact]
