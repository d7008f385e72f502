"""Domains and problems: what PDDL and HDDL files are read into, and what Python code builds directly."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from strobe.planning.model.formulas import TRUE, Atom, Formula, OneOf, Parameter, atoms_in, walk

Kind = Literal["classical", "hierarchical", "sensorless", "fully-observable", "partially-observable"]
State = frozenset[Atom]


def parameters(**types: str) -> tuple[Parameter, ...]:
    """Returns typed variables: `parameters(x="block", y="place")` is PDDL's `(?x - block ?y - place)`."""
    return tuple(Parameter(f"?{name.lower()}", (kind.lower(),)) for name, kind in types.items())


@dataclass(frozen=True)
class Action:
    """
    An action schema, which gives a step for each choice of objects for its parameters.

    Its cost is the sum of `costs`, each a number or a term that the problem gives a value. The agent learns the atoms
    of `observes` after the effects.
    """

    name: str
    parameters: tuple[Parameter, ...] = ()
    precondition: Formula = TRUE
    effect: Formula = TRUE
    costs: tuple[float | Atom, ...] = ()
    observes: tuple[Atom, ...] = ()

    @property
    def signature(self) -> tuple[str, int]:
        """The name and the number of parameters, which tell the action from the domain's others."""
        return self.name, len(self.parameters)

    def binding(self, step: Atom) -> dict[str, str]:
        return {parameter.name: value for parameter, value in zip(self.parameters, step[1:], strict=True)}


@dataclass(frozen=True)
class Network:
    """Tasks and actions to be done. `(i, j)` in `orderings` puts `subtasks[i]` before `subtasks[j]`."""

    subtasks: tuple[Atom, ...] = ()
    orderings: tuple[tuple[int, int], ...] = ()
    parameters: tuple[Parameter, ...] = ()
    constraints: Formula = TRUE


@dataclass(frozen=True)
class Method:
    """A way to do `task`. Its variables are the parameters of its network."""

    name: str
    task: Atom
    network: Network
    precondition: Formula = TRUE


@dataclass(frozen=True)
class Domain:
    """
    A planning domain. `types` gives each type's parents, `constants` each object's types, and `tasks` the parameters of
    each compound task.
    """

    name: str
    actions: Sequence[Action]
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    constants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    predicates: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    functions: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    tasks: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    methods: Sequence[Method] = ()

    @cached_property
    def actions_by_name(self) -> Mapping[str, Action]:
        return {action.name: action for action in self.actions}

    @cached_property
    def actions_by_signature(self) -> Mapping[tuple[str, int], Action]:
        return {action.signature: action for action in self.actions}

    def action_for(self, step: Atom) -> Action:
        return self.actions_by_signature[step[0], len(step) - 1]

    def ancestors(self, types: Iterable[str]) -> set[str]:
        """Returns the given types and all their supertypes."""
        found, pending = {"object"}, list(types)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self.types.get(name, ())
        return found


@dataclass(frozen=True)
class Problem:
    """
    A planning problem: a domain with objects, an initial state, and a goal or a task network.

    `init` is known to hold at the start. The atoms of `unknown`, and those that `constraints` mention, may hold or not,
    as far as the constraints allow. All others are false.

    `values` gives the terms in actions' costs their values. Unless `uses_costs` is set, every step costs 1.
    """

    name: str
    domain: Domain
    objects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    init: State = frozenset()
    goal: Formula = TRUE
    unknown: tuple[Atom, ...] = ()
    constraints: tuple[Formula, ...] = ()
    network: Network | None = None
    values: Mapping[Atom, float] = field(default_factory=dict)
    uses_costs: bool = False

    @cached_property
    def kind(self) -> Kind:
        actions = self.domain.actions
        if self.network is not None:
            return "hierarchical"
        uncertain_effects = any(isinstance(part, OneOf) for action in actions for part in walk(action.effect))
        if (self.uncertain_atoms or uncertain_effects) and any(action.observes for action in actions):
            return "partially-observable"
        if self.uncertain_atoms:
            return "sensorless"
        return "fully-observable" if uncertain_effects else "classical"

    @cached_property
    def uncertain_atoms(self) -> tuple[Atom, ...]:
        mentioned = (atom for constraint in self.constraints for atom in atoms_in(constraint))
        return tuple(atom for atom in dict.fromkeys((*self.unknown, *mentioned)) if atom not in self.init)

    @cached_property
    def types_of(self) -> Mapping[str, set[str]]:
        """Every constant and object, with all the types that it has."""
        constants = self.domain.constants
        return {
            name: self.domain.ancestors((*constants.get(name, ()), *self.objects.get(name, ())))
            for name in (*constants, *self.objects)
        }

    @cached_property
    def _objects_by_types(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        return {}

    def objects_of(self, types: tuple[str, ...]) -> tuple[str, ...]:
        """Returns the constants and objects that have any of these types, in the order of their declarations."""
        if (found := self._objects_by_types.get(types)) is None:
            found = tuple(name for name, own in self.types_of.items() if not own.isdisjoint(types))
            self._objects_by_types[types] = found
        return found
