"""
What states and effects mean where there are numbers and derived predicates. The arithmetic is exact.

Like semantics.py, this is for checkers: no planner uses it to search.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import (
    TOTAL_COST,
    And,
    Arithmetic,
    Atom,
    AtStart,
    Binding,
    Comparison,
    Expression,
    Forall,
    Formula,
    Number,
    Update,
    When,
    conjuncts,
    substitute,
    terms_in,
)
from strobe.planning.model.problems import Action, Problem, State
from strobe.planning.model.semantics import Valued, bindings, holds, unmet
from strobe.planning.model.stratification import strata

Exact = int | Fraction
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction}
LOOKUP_FUEL, ARITHMETIC_FUEL, EFFECT_FUEL, COPY_FUEL = 200, 300, 300, 3
# Squaring doubles the digits of a fraction, so one that grows past this is rounded to a float.
MAX_BITS = 1024
DERIVATION_BYTES = 200


def exact(number: Number) -> Exact:
    """Returns the number as a fraction. A float stands for its shortest decimal, so 0.1 is a tenth."""
    return Fraction(str(number)) if isinstance(number, float) else number


def plain(number: Number) -> float:
    """Returns the number as an int if it is whole, or else as a float."""
    return int(number) if number == int(number) else float(number)


class Changes(NamedTuple):
    """What an effect does in one state. A term is in `assigned` or in `increased`, and never in both."""

    added: set[Atom]
    deleted: set[Atom]
    assigned: dict[Atom, Exact]
    increased: dict[Atom, Exact]


class World(Valued):
    """A state: the basic `facts`, the terms' `values`, and the derived facts, which are worked out on demand."""

    def __init__(
        self, problem: Problem, facts: State, values: Mapping[Atom, Exact], budget: Budget, levels: Mapping[str, int]
    ) -> None:
        self.problem, self.facts, self.values, self.budget = problem, facts, values, budget
        self._levels = levels
        self._derived: dict[Atom, bool] = {}
        # By stratum under way, the atoms that the rule being tried has taken to be false for now.
        self._assumed: dict[int, list[Atom]] = {}

    @classmethod
    def initial(cls, problem: Problem, budget: Budget) -> World:
        budget.spend(ARITHMETIC_FUEL * (len(problem.values) + len(problem.domain.axioms)))
        values = {term: exact(value) for term, value in problem.values.items()}
        if problem.counts_costs:
            values.setdefault(TOTAL_COST, 0)
        return cls(problem, problem.init, values, budget, strata(problem.domain))

    def having(self, facts: State, values: Mapping[Atom, Exact]) -> World:
        return World(self.problem, facts, values, self.budget, self._levels)

    def __contains__(self, atom: object) -> bool:
        assert isinstance(atom, Atom)
        self.budget.spend(LOOKUP_FUEL)
        if (level := self._levels.get(atom[0])) is None:
            return atom in self.facts
        if level in self._assumed and not self._derived.get(atom):
            self._assumed[level].append(atom)
            return False
        if atom not in self._derived:
            with self.budget.scope():
                self._derive(atom, level)
        return self._derived[atom]

    def _derive(self, wanted: Atom, level: int) -> None:
        """Finds the least fixed point of the atoms of one stratum on which `wanted` depends."""
        found: dict[Atom, list[Atom]] = {wanted: []}  # with the atoms to try again if each turns out to hold
        pending = [wanted]
        try:
            while pending:
                if self._derived.get(atom := pending.pop()):
                    continue
                assumed = self._assumed[level] = []
                if self._follows(atom):
                    self._derived[atom] = True
                    pending += found[atom]
                    continue
                for other in set(assumed).difference(self._derived):
                    if other not in found:
                        pending.append(other)
                    self.budget.hold(DERIVATION_BYTES)
                    found.setdefault(other, []).append(atom)
        finally:
            self._assumed.pop(level, None)
        for atom in found:
            self._derived.setdefault(atom, False)

    def _follows(self, atom: Atom) -> bool:
        problem = self.problem
        for head, parameters, body in problem.domain.axioms_by_name[atom[0]]:
            self.budget.spend(LOOKUP_FUEL)
            binding = {word: name for word, name in zip(head, atom, strict=True) if word.startswith("?")}
            named = (parameter for parameter in parameters if parameter.name in binding)
            if head.bind(binding) == atom and all(problem.types_of[binding[name]] & {*types} for name, types in named):
                others = tuple(parameter for parameter in parameters if parameter.name not in binding)
                if any(holds(problem, body, self, case) for case in bindings(problem, others, binding)):
                    return True
        return False

    def value(self, expression: Expression, binding: Binding) -> Exact | None:
        """Returns the expression's value, or None if it uses a term that has none, divides by zero or overflows."""
        self.budget.spend(ARITHMETIC_FUEL)
        if isinstance(expression, Atom):
            return self.values.get(expression.bind(binding))
        if not isinstance(expression, Arithmetic):
            return exact(expression)
        name, operands = expression
        result, *rest = (
            self.value(each, binding) for each in ((0, *operands) if name == "-" and len(operands) == 1 else operands)
        )
        for operand in rest:
            result = _calculated(name, result, operand)
        return result

    def compare(self, comparison: Comparison, binding: Binding) -> bool | None:
        left, right = self.value(comparison.left, binding), self.value(comparison.right, binding)
        return None if left is None or right is None else RELATIONS[comparison.operator](left, right)

    def lacks(self, condition: Formula, binding: Binding) -> str | None:
        """Returns the first conjunct that does not hold, with the values of its terms, or None if all hold."""
        if (missing := unmet(self.problem, condition, self, binding)) is None:
            return None
        return f"{missing}{self._remark(terms_in(missing))}"

    def _remark(self, terms: Iterable[Atom]) -> str:
        said = [
            f"{term} is {plain(self.values[term]):.12g}" if term in self.values else f"{term} has no value"
            for term in dict.fromkeys(terms)
            if not any(word.startswith("?") for word in term)
        ]
        return f" (where {' and '.join(said[:4])})" if said else ""

    def changes(self, effect: Formula, binding: Binding, start: World | None = None) -> Changes:
        """
        Returns what the effect does here. `start` is the state in which `AtStart` conditions are tested.

        Raises `InvalidPlan` if an update has no value, or contradicts another.
        """
        changes = Changes(set(), set(), {}, {})
        for part in self._taking_place(effect, binding, start or self):
            if isinstance(part, Update):
                self._update(part, changes)
            elif isinstance(part, Atom):
                changes.added.add(part)
            else:
                changes.deleted.add(part.operand)  # type: ignore[union-attr,arg-type]
        return changes

    def _taking_place(self, effect: Formula, binding: Binding, start: World) -> Iterator[Formula]:
        self.budget.spend(EFFECT_FUEL)
        match effect:
            case And():
                for part in effect.parts:
                    yield from self._taking_place(part, binding, start)
            case Forall():
                for case in bindings(self.problem, effect.parameters, binding):
                    yield from self._taking_place(effect.body, case, start)
            case When():
                tests = (
                    (each.condition, start) if isinstance(each, AtStart) else (each, self)
                    for each in conjuncts(effect.condition)
                )
                if all(holds(self.problem, condition, world, binding) for condition, world in tests):
                    yield from self._taking_place(effect.effect, binding, start)
            case _:
                yield substitute(effect, binding)

    def _update(self, update: Update, changes: Changes) -> None:
        term, amount = update.term, self.value(update.amount, {})
        old, is_additive = self.values.get(term), update.operator in ("increase", "decrease")
        if is_additive:
            amount = _calculated("+" if update.operator == "increase" else "-", changes.increased.get(term, 0), amount)
        elif update.operator != "assign":
            amount = _calculated("*" if update.operator == "scale-up" else "/", old, amount)
        if amount is None or (is_additive and _calculated("+", old, amount) is None):
            raise InvalidPlan(f"{update} gives no number{self._remark(terms_in(update))}")
        if (
            term in changes.assigned
            if is_additive
            else term in changes.increased or changes.assigned.get(term, amount) != amount
        ):
            raise InvalidPlan(f"{term} is changed in two ways at once")
        (changes.increased if is_additive else changes.assigned)[term] = amount

    def after(self, changes: Changes) -> World:
        """Returns the state that the changes leave. An atom that is both added and deleted ends up true."""
        facts, values = self.facts, self.values
        if changes.added or changes.deleted:
            self.budget.spend(COPY_FUEL * len(facts))
            facts = facts.difference(changes.deleted).union(changes.added)
        if changes.assigned or changes.increased:
            self.budget.spend(COPY_FUEL * len(values))
            sums = {term: _calculated("+", values[term], amount) or 0 for term, amount in changes.increased.items()}
            values = {**values, **changes.assigned, **sums}
        return self.having(facts, values)

    def following(self, action: Action, step: Atom) -> World:
        """Returns the state after a step that takes no time, or raises `InvalidPlan`."""
        binding = action.binding(step)
        if (missing := self.lacks(action.precondition, binding)) is not None:
            raise InvalidPlan(f"{step} needs {missing}, which does not hold")
        try:
            return self.after(self.changes(self.problem.effect_of(action), binding))
        except InvalidPlan as fault:
            raise InvalidPlan(f"{step}: {fault.message}") from None

    def score(self, total_time: Exact) -> float | None:
        """Returns the value of the metric for a plan that ends here, or None if there is no metric or no value."""
        if (metric := self.problem.objective) is None:
            return None
        value = self.having(self.facts, {**self.values, self.problem.clock: total_time}).value(metric.expression, {})
        return None if value is None else plain(value)


def _calculated(name: str, left: Exact | None, right: Exact | None) -> Exact | None:
    if left is None or right is None or (name == "/" and not right):
        return None
    result: Exact = OPERATIONS[name](left, right)
    if max(result.numerator.bit_length(), result.denominator.bit_length()) < MAX_BITS:
        return result
    try:
        return Fraction(float(result))
    except OverflowError:
        return None
