"""A problem without variables, in which facts are numbers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from strobe.planning.model.formulas import Atom


class Condition(NamedTuple):
    """All of `positive` hold, none of `negative`, and at least one alternative of each of the `choices`."""

    positive: tuple[int, ...] = ()
    negative: tuple[int, ...] = ()
    choices: tuple[tuple["Condition", ...], ...] = ()

    def negation(self) -> "Condition":
        alternatives = (
            *(Condition(negative=(fact,)) for fact in self.positive),
            *(Condition(positive=(fact,)) for fact in self.negative),
            *(conjunction(alternative.negation() for alternative in choice) for choice in self.choices),
        )
        return alternatives[0] if len(alternatives) == 1 else Condition(choices=(alternatives,))

    def literals(self) -> list[int]:
        """Those outside the choices. A literal is twice its fact, plus 1 if it is negated."""
        return [2 * fact for fact in self.positive] + [2 * fact + 1 for fact in self.negative]

    def support(self, is_true: Callable[[int], object]) -> list[int] | None:
        """True literals that are enough for it to hold, or None if it does not."""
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
    return Condition(*(tuple(chain.from_iterable(parts)) for parts in zip(*conditions, strict=True)))


ALWAYS = Condition()


class Effect(NamedTuple):
    condition: Condition
    added: tuple[int, ...]
    deleted: tuple[int, ...]

    def literals(self) -> list[int]:
        return [2 * fact for fact in self.added] + [2 * fact + 1 for fact in self.deleted]


class Operator(NamedTuple):
    """The world picks one of the `outcomes`. Its conditions are read first, then it deletes, and then it adds."""

    step: Atom
    precondition: Condition
    outcomes: tuple[tuple[Effect, ...], ...]
    cost: float
    observes: tuple[int, ...]


class Task(NamedTuple):
    """`init` is known to hold, and `unknown` may. An atom that is not in `facts` keeps its initial value for ever."""

    facts: Sequence[Atom]
    operators: Sequence[Operator]
    init: frozenset[int]
    unknown: tuple[int, ...]
    goal: Condition
