"""
What formulas and actions mean on whole sets of states, for the checker. It reads the problem as written, not grounded.

An atom's variable is even, and the odd one after it stands for its value after a step.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import ModelError
from strobe.planning.model.formulas import And, Atom, Binding, Exists, Forall, Formula, Not, OneOf, Or, When, atoms_in
from strobe.planning.model.problems import Problem
from strobe.planning.model.semantics import bindings
from strobe.planning.uncertain._diagrams import Diagrams
from strobe.planning.uncertain.variable_ordering import ordered_atoms

View = Callable[[Atom], int]  # says where each atom holds
SPACING = 64  # between variables, so that a later one can be put beside those that it depends on


class States(NamedTuple):
    """A set of states. `diagram` relates the `varying` atoms. Any other is as in `problem.init`, unless `flipped`."""

    flipped: frozenset[Atom]
    varying: frozenset[Atom]
    diagram: int


class Change(NamedTuple):
    """New values, as functions of the old ones and of the variables that stand for the world's `choices`."""

    values: dict[Atom, int]
    choices: list[int]


class StateSets:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.diagrams = Diagrams(budget)
        self._variables: dict[Hashable, int] = {}
        self._meanings: dict[int, Hashable] = {}
        self._end = 0

    def variable(self, meaning: Hashable, beside: int | None = None) -> int:
        if (number := self._variables.get(meaning)) is None:
            number = self._end + SPACING if beside is None else beside
            while number in self._meanings:
                number += 2
            self._variables[meaning], self._meanings[number] = number, meaning
            self._end = max(self._end, number)
        return number

    def atom(self, variable: int) -> Atom:
        meaning = self._meanings[variable]
        assert isinstance(meaning, Atom)
        return meaning

    def start(self) -> States:
        atoms = ordered_atoms(self.problem)
        for atom in atoms:
            self.variable(atom)
        states = States(frozenset(), frozenset(atoms), 1)
        parts = [self.truth(each, self.view(states), {}) for each in self.problem.constraints] if atoms else []
        parts.sort(key=lambda part: -min(self.diagrams.support(part), default=0))
        if not (diagram := reduce(self.diagrams.both, parts, 1)):
            raise ModelError("no initial state meets all the constraints of :init")
        return self.where(states, diagram)

    def value(self, atom: Atom, states: States) -> int:
        if atom in states.varying:
            return self.diagrams.variable(self._variables[atom])
        return int((atom in self.problem.init) != (atom in states.flipped))

    def view(self, states: States) -> View:
        return lambda atom: self.value(atom, states)

    def truth(self, formula: Formula, view: View, binding: Binding) -> int:
        self.budget.spend(100)
        diagrams = self.diagrams
        match formula:
            case Atom():
                atom = formula.bind(binding)
                return int(atom[1] == atom[2]) if atom[0] == "=" else view(atom)
            case Not():
                return self.truth(formula.operand, view, binding) ^ 1
            case OneOf():
                none, one = 1, 0
                for part in reversed(formula.parts):
                    holds = self.truth(part, view, binding)
                    none, one = diagrams.both(holds ^ 1, none), diagrams.choose(holds, none, one)
                return one
            case And() | Or():
                cases = (self.truth(part, view, binding) for part in formula.parts)
            case Exists() | Forall():
                inner = bindings(self.problem, formula.parameters, binding)
                cases = (self.truth(formula.body, view, case) for case in inner)
            case _:
                raise TypeError(f"not a condition: {formula}")
        negated, result = int(isinstance(formula, Or | Exists)), 1
        for case in cases:
            if not (result := diagrams.both(result, case ^ negated)):
                break
        return result ^ negated

    def change(self, effect: Formula, view: View, binding: Binding, serial: int = 0) -> Change:
        """
        Returns the change that an effect makes. Changes with the same `serial` share the variables of their choices.
        """
        diagrams = self.diagrams
        added: dict[Atom, int] = {}
        deleted: dict[Atom, int] = {}
        choices: list[int] = []
        uses: Counter[int] = Counter()

        def gather(effect: Formula, binding: Binding, when: int) -> None:
            self.budget.spend(100)
            match effect:
                case _ if not when:
                    pass
                case (Atom() as atom) | Not(Atom() as atom):
                    table, atom = added if atom is effect else deleted, atom.bind(binding)
                    table[atom] = diagrams.either(table.get(atom, 0), when)
                case When():
                    gather(effect.effect, binding, diagrams.both(when, self.truth(effect.condition, view, binding)))
                case And():
                    for part in effect.parts:
                        gather(part, binding, when)
                case Forall():
                    for case in bindings(self.problem, effect.parameters, binding):
                        gather(effect.body, case, when)
                case OneOf():
                    near = self.variable(next((atom.bind(binding) for atom in atoms_in(effect)), None))
                    for part in effect.parts[:-1]:
                        uses[near] += 1
                        choices.append(self.variable((near, uses[near], serial), near))
                        chosen = diagrams.variable(choices[-1])
                        gather(part, binding, diagrams.both(when, chosen))
                        when = diagrams.both(when, chosen ^ 1)
                    gather(effect.parts[-1], binding, when)

        gather(effect, binding, 1)
        values = {}
        for atom in {**deleted, **added}:
            old = view(atom)
            if (new := diagrams.either(added.get(atom, 0), diagrams.both(old, deleted.get(atom, 0) ^ 1))) != old:
                values[atom] = new
        return Change(values, choices)

    def image(self, states: States, change: Change) -> States:
        diagrams = self.diagrams
        settled = {atom: value for atom, value in change.values.items() if value <= 1}
        related = {atom: value for atom, value in change.values.items() if value > 1}
        for atom, value in related.items():
            self.variable(atom, max(diagrams.support(value)))
        relation = states.diagram
        for atom in sorted(related, key=self.variable):
            new = diagrams.variable(self.variable(atom) + 1)
            relation = diagrams.both(relation, diagrams.choose(new, related[atom], related[atom] ^ 1))
        old = [self.variable(atom) for atom in states.varying.intersection(change.values)]
        diagram = diagrams.exists(relation, [*old, *change.choices])
        if related:
            diagram = diagrams.compose(diagram, lambda variable: diagrams.variable(variable & ~1))
        after = self._with(States(states.flipped.difference(related), states.varying.union(related), diagram), settled)
        return after if diagram == states.diagram else self._simplified(after)

    def where(self, states: States, condition: int) -> States:
        """Returns the states that meet a condition. At least one must."""
        diagram = self.diagrams.both(states.diagram, condition)
        return (
            states if diagram == states.diagram else self._simplified(States(states.flipped, states.varying, diagram))
        )

    def union(self, first: States, second: States) -> States:
        varying = first.varying | second.varying | (first.flipped ^ second.flipped)
        diagram = 0
        for states in (first, second):
            fixed = self.agreement((atom, self.value(atom, states)) for atom in sorted(varying - states.varying))
            diagram = self.diagrams.either(diagram, self.diagrams.both(states.diagram, fixed))
        return States(first.flipped - varying, varying, diagram)

    def agreement(self, values: Iterable[tuple[Atom, int]]) -> int:
        result = 1
        for variable, value in sorted([(self.variable(atom), value) for atom, value in values], reverse=True):
            result = self.diagrams.both(self.diagrams.variable(variable) ^ value ^ 1, result)
        return result

    def example(self, states: States, condition: int) -> list[Atom]:
        """Returns the varying atoms that hold in one state that meets the condition."""
        true = self.diagrams.nearest(self.diagrams.both(states.diagram, condition), ())
        return sorted(atom for atom in states.varying if self._variables[atom] in true)

    def _simplified(self, states: States) -> States:
        forced = self.diagrams.forced(states.diagram)
        states = States(states.flipped, states.varying, self.diagrams.exists(states.diagram, forced))
        return self._with(states, {self.atom(variable): value for variable, value in forced.items()})

    def _with(self, states: States, values: dict[Atom, int]) -> States:
        flipped = (atom for atom, value in values.items() if value != (atom in self.problem.init))
        varying = states.varying if states.varying.isdisjoint(values) else states.varying.difference(values)
        return States(states.flipped.difference(values).union(flipped), varying, states.diagram)
