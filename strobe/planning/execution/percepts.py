"""The forms in which a caller may give facts and percepts, and how a percept changes a state."""

from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import Atom, Comparison, Number
from strobe.planning.model.problems import State
from strobe.planning.pddl.loading import read_formula
from strobe.planning.plans.plan import read_atom

# An atom, its text, or its words as strings or symbols.
Fact = str | Iterable[object]
Percept = Iterable[Fact | Comparison] | Mapping[Any, Any]


def as_atom(fact: Fact | Comparison) -> Atom:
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


def split_values(percept: Percept, functions: Collection[str]) -> tuple[Percept, dict[Atom, "Number | None"]]:
    """
    Returns a percept's facts, and the values that it gives to terms.

    A mapping gives a term a number, or None for no value. A collection lists values as `:init` does.
    """
    values: dict[Atom, Number | None] = {}
    if isinstance(percept, Mapping):
        facts = {}
        for key, seen in percept.items():
            if (atom := as_atom(key)).name in functions and not isinstance(seen, bool):
                values[atom] = seen
            else:
                facts[atom] = seen
        return facts, values
    if isinstance(percept, str | Atom) or not isinstance(percept, Iterable):
        return percept, values
    atoms = []
    for item in percept:
        if (value := _as_value(item)) is None:
            atoms.append(item)
        else:
            values[value[0]] = value[1]
    return atoms, values


def _as_value(item: Any) -> tuple[Atom, "Number"] | None:
    if isinstance(item, str) and item.lstrip("( \t").startswith("="):
        item = read_formula(item)
    if isinstance(item, Comparison):
        item = item.operator, item.left, item.right
    elif not isinstance(item, list | tuple) or not item or str(item[0]) != "=":
        return None
    if len(item) != 3 or str(item[0]) != "=" or not isinstance(item[2], Real):
        raise ModelError(f"expected (= (name argument ...) NUMBER), not {shown(item)}")
    return as_atom(item[1]), item[2]  # type: ignore[return-value]
