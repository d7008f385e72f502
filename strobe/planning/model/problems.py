"""Domains and problems: what PDDL and HDDL files are read into, and what Python code builds directly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from strobe.planning.budget import Budget, charge
from strobe.planning.model.formulas import (
    DURATION,
    PART_FUEL,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    And,
    Atom,
    Comparison,
    Expression,
    Formula,
    Not,
    Number,
    OneOf,
    Parameter,
    Update,
    atoms_in,
    conjuncts,
    terms_in,
    terms_of,
    walk,
)

Kind = Literal[
    "classical", "derived", "numeric", "temporal", "hierarchical",
    "sensorless", "fully-observable", "partially-observable"
]  # fmt: skip
State = frozenset[Atom]


def parameters(**types: str) -> tuple[Parameter, ...]:
    """Returns typed variables: `parameters(x="block", y="place")` is PDDL's `(?x - block ?y - place)`."""
    return tuple(Parameter(f"?{name.lower()}", (kind.lower(),)) for name, kind in types.items())


class _Schema:
    name: str
    parameters: tuple[Parameter, ...]

    @property
    def signature(self) -> tuple[str, int]:
        """The name and the number of parameters, which tell the action from the domain's others."""
        return self.name, len(self.parameters)

    def binding(self, step: Atom) -> dict[str, str]:
        return {parameter.name: value for parameter, value in zip(self.parameters, step[1:], strict=True)}


@dataclass(frozen=True)
class Action(_Schema):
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


@dataclass(frozen=True)
class DurativeAction(_Schema):
    """
    An action that takes time. `duration` is an expression, or comparisons that have `DURATION` on the left.

    `at_start` and `at_end` hold just before the start and the end, and `over_all` holds between them.
    """

    name: str
    parameters: tuple[Parameter, ...] = ()
    duration: Expression | Formula = 1
    at_start: Formula = TRUE
    over_all: Formula = TRUE
    at_end: Formula = TRUE
    start_effect: Formula = TRUE
    end_effect: Formula = TRUE

    @property
    def bounds(self) -> tuple[Comparison, ...]:
        """The duration's constraints, each with `DURATION` on the left."""
        if isinstance(self.duration, And | Comparison):
            return tuple(conjuncts(self.duration))  # type: ignore[arg-type]
        return (Comparison("=", DURATION, self.duration),)  # type: ignore[arg-type]

    @property
    def late_bounds(self) -> tuple[Comparison, ...]:
        """The conditions at the end that compare `DURATION`, on the left, with a value that does not depend on it."""
        comparisons = (part for part in conjuncts(self.at_end) if isinstance(part, Comparison))
        return tuple(each for each in comparisons if each.left == DURATION and DURATION not in terms_of(each.right))

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """The conditions and the effects."""
        return self.at_start, self.over_all, self.at_end, self.start_effect, self.end_effect


class Axiom(NamedTuple):
    """A rule for a derived predicate: `head` holds for each choice of objects for `parameters` that meets `body`."""

    head: Atom
    parameters: tuple[Parameter, ...]
    body: Formula


class TimedLiteral(NamedTuple):
    """A change that comes at a fixed time, whatever the plan: an atom, its negation, or the `assign` of a number."""

    time: Number
    effect: Atom | Not | Update


class Metric(NamedTuple):
    """What makes one plan better than another: the value of `expression` at its end, which may use `(total-time)`."""

    expression: Expression
    maximize: bool = False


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
    durative_actions: Sequence[DurativeAction] = ()
    axioms: Sequence[Axiom] = ()

    @cached_property
    def durative_by_signature(self) -> Mapping[tuple[str, int], DurativeAction]:
        return {action.signature: action for action in self.durative_actions}

    @cached_property
    def axioms_by_name(self) -> Mapping[str, Sequence[Axiom]]:
        found: dict[str, list[Axiom]] = {}
        for axiom in self.axioms:
            found.setdefault(axiom.head.name, []).append(axiom)
        return found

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

    `values` gives terms their values at the start. `uses_costs` stands for the metric that minimises the sum of the
    actions' costs, and `metric` is any other. With neither, every step costs 1.
    """

    name: str
    domain: Domain
    objects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    init: State = frozenset()
    goal: Formula = TRUE
    unknown: tuple[Atom, ...] = ()
    constraints: tuple[Formula, ...] = ()
    network: Network | None = None
    values: Mapping[Atom, Number] = field(default_factory=dict)
    uses_costs: bool = False
    metric: Metric | None = None
    timed_literals: tuple[TimedLiteral, ...] = ()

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
        if uncertain_effects:
            return "fully-observable"
        if self.domain.durative_actions or self.timed_literals:
            return "temporal"
        return "numeric" if "numeric fluents" in self.features else "derived" if self.features else "classical"

    @cached_property
    def features(self) -> Mapping[str, object]:
        """What the problem has of time, numbers and derived predicates: the name of each feature, with an example."""
        numeric = (part for each in self.formulas() for part in walk(each) if isinstance(part, Comparison | Update))
        examples = {
            "durative actions": next(iter(self.domain.durative_actions), None),
            "timed initial literals": next(iter(self.timed_literals), None),
            "numeric fluents": next(numeric, self.metric),
            "derived predicates": next(iter(self.domain.axioms), None),
        }
        return {name: example for name, example in examples.items() if example is not None}

    def formulas(self) -> Iterator[Formula]:
        """Yields every condition and effect."""
        domain = self.domain
        owners = domain.actions, domain.durative_actions, domain.axioms, domain.methods, self.timed_literals
        charge(PART_FUEL * sum(map(len, owners)))
        for action in self.domain.actions:
            yield from (action.precondition, action.effect)
        for durative in self.domain.durative_actions:
            yield from (*durative.bounds, *durative.formulas)
        yield from (axiom.body for axiom in self.domain.axioms)
        yield from (method.precondition for method in self.domain.methods)
        yield from (literal.effect for literal in self.timed_literals)
        yield self.goal

    @property
    def objective(self) -> Metric | None:
        """The metric, whether `metric` or `uses_costs` gives it."""
        return self.metric or (Metric(TOTAL_COST) if self.uses_costs else None)

    @cached_property
    def counts_costs(self) -> bool:
        """Whether anything but the actions' `costs` mentions `(total-cost)`."""
        if self.objective is not None and TOTAL_COST in terms_of(self.objective.expression):
            return True
        return any(TOTAL_COST in terms_in(formula) for formula in self.formulas())

    @cached_property
    def clock(self) -> Atom:
        """The term for a plan's length: `(total-time)`, unless the domain has a function of its own by that name."""
        is_own = TOTAL_TIME.name in self.domain.functions and any(
            TOTAL_TIME in terms_in(each) for each in self.formulas()
        )
        return Atom("length of the plan") if is_own else TOTAL_TIME

    def small_terms(self, function: str, budget: Budget) -> list[Atom]:
        """Returns the terms of a declared function that has at most one argument, and none for any other."""
        if (signature := self.domain.functions.get(function)) is None or len(signature) > 1:
            return []
        budget.spend(200 * len(self.types_of))
        budget.hold(200 * len(self.types_of))
        return [Atom(function, name) for name in self.objects_of(signature[0].types)] if signature else [Atom(function)]

    def effect_of(self, action: Action) -> Formula:
        """Returns the action's effect, with its costs as updates of `(total-cost)` if they count."""
        costs = action.costs if self.counts_costs else ()
        return And((action.effect, *(Update("increase", TOTAL_COST, cost) for cost in costs)))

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
            charge(10 * len(self.types_of))
            found = tuple(name for name, own in self.types_of.items() if not own.isdisjoint(types))
            self._objects_by_types[types] = found
        return found
