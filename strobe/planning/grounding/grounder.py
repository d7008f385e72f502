"""
Grounds a problem. This module numbers the names and lays out each action, and the compiled `Grounder` does the rest.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from strobe.planning._classical import Grounder, Node, Operation, Operators, Shape
from strobe.planning.budget import Budget
from strobe.planning.grounding.joins import Pattern, join_order
from strobe.planning.grounding.normal_forms import clauses, miniscoped, negation_normal_form, outcomes
from strobe.planning.model.formulas import (
    TOTAL_COST,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Exists,
    Expression,
    Forall,
    Formula,
    Not,
    Or,
    Update,
    When,
    changed_by,
    conjuncts,
    terms_in,
)
from strobe.planning.model.ground import Condition, Operator, Task
from strobe.planning.model.problems import Action, Problem
from strobe.planning.model.stratification import strata

Scope = Mapping[str, int]
NODE_FUEL, NODE_BYTES = 400, 200
FACT_FUEL, FACT_BYTES = 150, 200
OPERATIONS = {"+": Operation.SUM, "*": Operation.PRODUCT, "min": Operation.LEAST, "max": Operation.GREATEST}


class Grounding(Sequence[Operator]):
    """
    The operators of a problem, each unpacked when it is first asked for.

    To the core, having a type, being equal and having a cost are all static predicates. The predicates in `keep`
    are taken to change, although no action changes them. Where there are numbers or axioms, only a `StateSpace` of
    the packed operators knows all that they do.
    """

    def __init__(self, problem: Problem, budget: Budget, keep: Iterable[str] = ()) -> None:
        self.problem, self.budget = problem, budget
        actions = problem.domain.actions
        if problem.features:
            actions = [replace(action, effect=problem.effect_of(action), costs=()) for action in actions]
        changed = [part for action in actions for part in changed_by(action.effect)]
        self._fluents = {part.term.name for part in changed if isinstance(part, Update)}
        self.changing = {
            *keep,
            *problem.domain.axioms_by_name,
            *(part.name for part in changed if isinstance(part, Atom)),
            *(atom.name for action in actions for atom in action.observes),
            *(atom.name for atom in problem.uncertain_atoms),
        }
        budget.status = "grounding"
        budget.spend(FACT_FUEL * len(problem.init))
        self._core = Grounder(budget)
        self._terms: dict[Hashable, int] = {}
        self._unpacked: dict[int, Operator] = {}
        initial = sorted(problem.init)
        self._static: list[tuple[Hashable, ...]] = [atom for atom in initial if atom[0] not in self.changing]
        self._static += [("=", name, name) for name in problem.types_of]
        if not problem.features:
            self._static += [(("cost", term.name), *term.arguments) for term in problem.values]
        self._counts = Counter(atom[0] for atom in self._static)
        for action in actions:
            self._add_action(action)
        self._add_axioms()
        goal, metric = self._node(negation_normal_form(problem.goal), {}), self._metric()
        if problem.features:
            budget.spend(FACT_FUEL * len(problem.values))
            for term, value in {TOTAL_COST: 0, **problem.values}.items():
                self._core.set_value(self._row(term, {}), value)
        initial = [atom for atom in initial if atom[0] in self.changing]
        rows = [
            [self._row(atom, {}) for atom in atoms] for atoms in (self._static, (*initial, *problem.uncertain_atoms))
        ]
        self._core.run(len(self._terms), rows[0], rows[1], goal, metric)
        self.packed = self._core.operators
        self._names: list[Any] = list(self._terms)
        budget.hold(FACT_BYTES * self._core.fact_count())
        self.facts = [self._atom(self._core.fact(fact)) for fact in range(self._core.fact_count())]
        self._known = len(initial)
        self.goal = self._core.condition(goal, len(self._terms))

    @property
    def task(self) -> Task:
        unknown = range(self._known, self._known + len(self.problem.uncertain_atoms))
        return Task(self.facts, self, frozenset(range(self._known)), tuple(unknown), self.goal)

    @cached_property
    def numbers(self) -> Mapping[Atom, int]:
        return {atom: fact for fact, atom in enumerate(self.facts)}

    def condition(self, formula: Formula) -> Condition:
        node = self._node(negation_normal_form(formula), {})
        return self._core.condition(node, len(self._terms))

    def expression(self, expression: Expression) -> int:
        """Returns the core's number for an expression whose changing terms the problem's conditions all mention."""
        node = self._expression(expression, {})
        return self._core.expression(node, len(self._terms))

    def paired(self, sequels: Mapping[str, str]) -> Operators:
        """Returns the operators, with each step of a key of `sequels` followed at once by that of its value."""
        return self._core.paired({self._terms[first]: self._terms[second] for first, second in sequels.items()})

    def literal(self, number: int) -> Atom | Not:
        return Not(self.facts[number >> 1]) if number & 1 else self.facts[number >> 1]

    def find(self, step: Atom) -> int | None:
        """Returns the index of the operator for a step, or None if the step can never be done."""
        index = self._core.find_step([self._terms.get(word, -1) for word in step])
        return None if index < 0 else index

    def step(self, index: int) -> Atom:
        return self._atom(self._core.step(index))

    def cost(self, index: int) -> float:
        if not self.problem.uses_costs:
            return 1
        step = self.step(index)
        action = self.problem.domain.action_for(step)
        self.budget.spend(40 * len(action.costs))
        binding, values = action.binding(step), self.problem.values
        return sum(values[term.bind(binding)] if isinstance(term, Atom) else term for term in action.costs)  # type: ignore[misc]

    @cached_property
    def costs(self) -> Sequence[float]:
        self.budget.hold(40 * len(self))
        return [self.cost(index) for index in range(len(self))]

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, index: int) -> Operator:  # type: ignore[override]
        if (operator := self._unpacked.get(index)) is None:
            step = self.step(index)
            precondition, effects = self.packed.operator(index)
            action = self.problem.domain.action_for(step)
            observes = tuple(self.numbers[atom.bind(action.binding(step))] for atom in action.observes)
            self.budget.spend(NODE_FUEL * (2 + sum(map(len, effects))))
            self.budget.hold(500 + 400 * sum(map(len, effects)))
            operator = self._unpacked[index] = Operator(step, precondition, effects, self.cost(index), observes)
        return operator

    def _atom(self, symbols: list[int]) -> Atom:
        self.budget.spend(FACT_FUEL + 3 * len(symbols))
        return tuple.__new__(Atom, [self._names[symbol] for symbol in symbols])

    def _objects_of(self, types: tuple[str, ...]) -> tuple[str, ...]:
        self.budget.spend(10 * len(self.problem.types_of))
        return self.problem.objects_of(types)

    def _term(self, name: Hashable) -> int:
        return self._terms.setdefault(name, len(self._terms))

    def _variable(self) -> int:
        return self._term(object())

    def _row(self, atom: Iterable[Any], scope: Scope) -> tuple[int, ...]:
        terms = self._terms
        return tuple([scope[word] if word in scope else terms.setdefault(word, len(terms)) for word in atom])

    def _node(self, formula: Formula, scope: Scope) -> Node:
        """Returns the core's node for an effect, or for a condition in negation normal form."""
        self.budget.spend(NODE_FUEL)
        self.budget.hold(NODE_BYTES)
        make = self._core.node
        match formula:
            case (Atom() as atom) | Not(Atom() as atom):
                shape = Shape.PRESENT if atom is formula else Shape.ABSENT
                return make(shape, self._row(atom, scope), static=atom[0] not in self.changing)
            case And() | Or():
                parts = tuple([self._node(part, scope) for part in formula.parts])
                return make(Shape.EVERY if isinstance(formula, And) else Shape.SOME, (), parts)
            case When():
                condition = self._node(negation_normal_form(formula.condition), scope)
                return make(Shape.WHEN, (), (condition, self._node(formula.effect, scope)))
            case Exists((parameter,), body) | Forall((parameter,), body):
                variable = self._variable()
                terms = (variable, *self._row(self._objects_of(parameter.types), {}))
                shape = Shape.EVERY if isinstance(formula, Forall) else Shape.SOME
                return make(shape, terms, (self._node(body, {**scope, parameter.name: variable}),))
            case Forall():
                return self._node(miniscoped(formula), scope)
            case Comparison(operator, left, right):
                excess = self._expression(Arithmetic("-", (left, right) if ">" in operator else (right, left)), scope)
                static = all(term.name not in self._fluents for term in terms_in(formula))
                return make(Shape.AT_LEAST if "=" in operator else Shape.ABOVE, (), (excess,), static)
            case Update(operator, term, amount):
                if operator.startswith("scale"):
                    amount = Arithmetic("*" if operator == "scale-up" else "/", (term, amount))
                value = self._expression(Arithmetic("-", (amount,)) if operator == "decrease" else amount, scope)
                shape = Shape.INCREASE if operator in ("increase", "decrease") else Shape.ASSIGN
                return make(shape, self._row(term, scope), (value,))
        raise TypeError(f"cannot ground {formula}")

    def _expression(self, expression: Expression, scope: Scope) -> Node:
        self.budget.spend(NODE_FUEL)
        self.budget.hold(NODE_BYTES)
        core = self._core
        if isinstance(expression, Atom):
            return core.node(Shape.TERM, self._row(expression, scope))
        if not isinstance(expression, Arithmetic):
            return core.number(expression)
        first, *rest = (self._expression(operand, scope) for operand in expression.operands)
        if expression.operator in OPERATIONS:
            return core.calculation(OPERATIONS[expression.operator], (first, *rest))
        if not rest:
            return core.calculation(Operation.DIFFERENCE, (core.number(0), first))
        if expression.operator == "-":
            return core.calculation(Operation.DIFFERENCE, (first, core.calculation(Operation.SUM, tuple(rest))))
        return core.calculation(Operation.QUOTIENT, (first, core.calculation(Operation.PRODUCT, tuple(rest))))

    def _metric(self) -> Node | None:
        if (metric := self.problem.metric) is None:
            return None
        return self._expression(Arithmetic("-", (metric.expression,)) if metric.maximize else metric.expression, {})

    def _add_axioms(self) -> None:
        levels = strata(self.problem.domain)
        for number, (head, parameters, body) in enumerate(self.problem.domain.axioms):
            for part, clause in enumerate(clauses(parameters, negation_normal_form(body))):
                self._add_action(Action(f"axiom {number} {part}", *clause, head), levels[head.name])

    def _add_action(self, action: Action, level: int = -1) -> None:
        """Adds an action, or an axiom of the stratum `level`."""
        scope = {parameter.name: self._variable() for parameter in action.parameters}
        patterns: list[Pattern] = []
        left: list[Formula] = []  # what the joins do not settle
        for part in conjuncts(negation_normal_form(action.precondition)):
            atom = part.operand if isinstance(part, Not) else part
            if isinstance(atom, Atom) and atom.name not in self.changing:
                patterns.append(self._pattern(atom, scope, negated=atom is not part))
                continue
            left.append(part)
            if isinstance(part, Atom) and not scope.keys().isdisjoint(part):
                patterns.append(self._pattern(part, scope))
        sizes = {}
        for name, types in action.parameters:
            objects = self._objects_of(types)
            sizes[scope[name]] = len(objects)
            if types not in self._counts:
                self.budget.hold(FACT_BYTES * len(objects))
                self._counts[types] = len(objects)
                self._static += [(types, member) for member in objects]
            patterns.append(self._pattern((types, name), scope))
        for term in action.costs if self.problem.uses_costs else ():
            if isinstance(term, Atom):
                patterns.append(self._pattern((("cost", term.name), *term.arguments), scope))
        patterns = list(dict.fromkeys(patterns))
        triggers: Sequence[Pattern | None] = [pattern for pattern in patterns if pattern.size is None]
        self._core.add_schema(
            (self._term(action.name), *scope.values()),
            self._node(And(tuple(left)), scope),
            tuple(self._node(outcome, scope) for outcome in outcomes(self.problem, action.effect, self.budget)),
            self._node(And(action.observes), scope),
            [(trigger and trigger.terms[0], self._join(trigger, patterns, sizes)) for trigger in triggers or [None]],
            level,
        )

    def _pattern(self, atom: Sequence[Any], scope: Scope, negated: bool = False) -> Pattern:
        count = None if atom[0] in self.changing else self._counts[atom[0]]
        return Pattern(self._row(atom, scope), frozenset(scope[word] for word in atom if word in scope), count, negated)

    def _join(self, trigger: Pattern | None, patterns: list[Pattern], sizes: Mapping[int, int]) -> tuple[Node, ...]:
        """
        Returns the join that completes an instance once a new atom has matched `trigger`, or from scratch without one.
        """
        self.budget.spend(NODE_FUEL * len(patterns) * (1 + len(sizes) // 2))
        self.budget.hold(NODE_BYTES * len(patterns))
        others = [pattern for pattern in patterns if pattern is not trigger]
        ordered = (
            [trigger, *join_order(others, trigger.variables, sizes)] if trigger else join_order(others, set(), sizes)
        )
        steps, unbound = [], set(sizes)
        for pattern in ordered:
            if binds := tuple([at for at, term in enumerate(pattern.terms) if term in unbound]):
                steps.append(self._core.scan(pattern.terms, binds, pattern is not trigger))
                unbound -= pattern.variables
            else:
                steps.append(self._core.node(Shape.ABSENT if pattern.negated else Shape.PRESENT, pattern.terms))
        return tuple(steps)
