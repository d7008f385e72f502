"""The forms in which a caller may give facts and percepts, and how a percept changes a state."""

from collections.abc import Iterable, Mapping
from typing import Any

from strobe.planning.errors import ModelError
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import State
from strobe.planning.plans.plan import read_atom

# An atom, its text, or its words as strings or symbols.
Fact = str | Iterable[object]
Percept = Iterable[Fact] | Mapping[Any, bool]


def as_atom(fact: Fact) -> Atom:
    if isinstance(fact, Atom):
        return fact
    if isinstance(fact, list | tuple) and fact and not any(isinstance(word, list | tuple) for word in fact):
        return Atom(*map(str, fact))
    return read_atom(fact)


def perceived(state: State, percept: Percept) -> State:
    """Returns the state after a percept. A collection of facts replaces the state, and a mapping updates it."""
    if isinstance(percept, Mapping):
        seen = {as_atom(fact): holds for fact, holds in percept.items()}
        return state.difference(seen).union(atom for atom, holds in seen.items() if holds)
    if isinstance(percept, str | Atom) or not isinstance(percept, Iterable):
        raise ModelError(f"a percept is a collection of facts, or a mapping from facts to truth, not {percept!r}")
    return frozenset([fact if type(fact) is Atom else as_atom(fact) for fact in percept])
