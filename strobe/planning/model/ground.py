"""The ground form of a problem, which has no variables, and in which facts are numbers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from strobe.planning.budget import charge
from strobe.planning.model.formulas import Atom


class Condition(NamedTuple):
    """A ground condition: all of `positive` hold, none of `negative`, and some alternative of each of `choices`."""

    positive: tuple[int, ...] = ()
    negative: tuple[int, ...] = ()
    choices: tuple[tuple["Condition", ...], ...] = ()

    def negation(self) -> "Condition":
        charge(100 * (2 + len(self.positive) + len(self.negative)))
        alternatives = (
            *(Condition(negative=(fact,)) for fact in self.positive),
            *(Condition(positive=(fact,)) for fact in self.negative),
            *(conjunction(alternative.negation() for alternative in choice) for choice in self.choices),
        )
        return alternatives[0] if len(alternatives) == 1 else Condition(choices=(alternatives,))

    def literals(self) -> list[int]:
        """Returns the literals outside the choices. A literal is twice its fact, plus 1 if it is negated."""
        charge(80 + 15 * (len(self.positive) + len(self.negative)))
        return [2 * fact for fact in self.positive] + [2 * fact + 1 for fact in self.negative]

    def support(self, is_true: Callable[[int], object]) -> list[int] | None:
        """Returns true literals that are enough for the condition to hold, or None if it does not hold."""
        found = self.literals()
        if not all(map(is_true, found)):
            return None
        for choice in self.choices:
            for alternative in choice:
                if (inner := alternative.support(is_true)) is not None:
                    found += inner
                    break
            else:
                return None
        return found


def conjunction(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    charge(100 + 20 * len(conditions))
    return Condition(*(tuple(chain.from_iterable(parts)) for parts in zip(*conditions, strict=True)))


ALWAYS = Condition()


class Effect(NamedTuple):
    condition: Condition
    added: tuple[int, ...]
    deleted: tuple[int, ...]

    def literals(self) -> list[int]:
        charge(50 + 50 * (len(self.added) + len(self.deleted)))
        return [2 * fact for fact in self.added] + [2 * fact + 1 for fact in self.deleted]


class Operator(NamedTuple):
    """A ground action. The world picks one of its `outcomes`, whose deletes take place before its adds."""

    step: Atom
    precondition: Condition
    outcomes: tuple[tuple[Effect, ...], ...]
    cost: float
    observes: tuple[int, ...]


class Task(NamedTuple):
    """
    A ground problem. The facts of `init` hold at the start, and those of `unknown` may.

    An atom that is not in `facts` keeps its initial value for ever.
    """

    facts: Sequence[Atom]
    operators: Sequence[Operator]
    init: frozenset[int]
    unknown: tuple[int, ...]
    goal: Condition
