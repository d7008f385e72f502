"""
Checks every order of a partial-order plan at once, from its causal links and without grounding.

Suppose that at each step the conditions of its links hold. If each link's producer is then sure to yield its
condition, and no step that can come between may undo it, the supposition is true of every order, by induction along
it. What remains is that those conditions are enough for each precondition and for the goal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import isclose

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import (
    And,
    Atom,
    Binding,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    When,
    conjuncts,
    substitute,
    walk,
)
from strobe.planning.model.problems import Problem
from strobe.planning.model.semantics import bindings, resolve
from strobe.planning.plans.partial_order import Link, PartialOrderPlan
from strobe.planning.plans.sequential_checker import check_sequence

Fact = tuple[Atom, bool]
Knowledge = Callable[[Atom], bool | None]


def check_partial_order(problem: Problem, plan: PartialOrderPlan, budget: Budget | None = None) -> None:
    cost = check_sequence(problem, plan.steps, budget)
    if not isclose(cost, plan.cost):
        raise InvalidPlan(f"the plan costs {cost:.12g}, not {plan.cost:.12g}")
    _Checker(problem, plan, budget or Budget()).check()


def _fact(literal: Formula) -> Fact:
    match literal:
        case Atom():
            return literal, True
        case Not(Atom() as atom):
            return atom, False
    raise InvalidPlan(f"a link is for an atom or its negation, not for {literal}")


class _Checker:
    def __init__(self, problem: Problem, plan: PartialOrderPlan, budget: Budget) -> None:
        self.problem, self.plan, self.budget = problem, plan, budget
        self.finish = len(plan.steps) + 1
        self.actions = {number: resolve(problem, step) for number, step in enumerate(plan.steps, 1)}
        self.earlier = self.find_earlier()
        self.linked: dict[int, dict[Atom, bool]] = defaultdict(dict)
        self.changeable = self.find_changeable()

    def name(self, number: int) -> str:
        return f"step {number} {self.plan.steps[number - 1]}" if number in self.actions else self.plan.label(number)

    def find_earlier(self) -> list[int]:
        """Returns for each step a mask of the steps that must come before it."""
        earlier = [0, *[1] * len(self.plan.steps), (1 << self.finish) - 1]
        for first, second in sorted(self.plan.orderings):
            if not 0 < first < second < self.finish:
                raise InvalidPlan(f"the ordering {first} < {second} does not go forward in the list of steps")
            earlier[second] |= earlier[first] | 1 << first
        return earlier

    def precedes(self, first: int, second: int) -> bool:
        return bool(self.earlier[second] >> first & 1)

    def find_changeable(self) -> set[Atom]:
        """
        Returns the atoms that some order of the steps might change, as the least fixed point over conditional effects.
        """
        changeable: set[Atom] = set()
        init = self.problem.init
        while True:
            count = len(changeable)
            for action, binding in self.actions.values():
                effects = self.effects(
                    action.effect, binding, lambda atom: None if atom in changeable else atom in init
                )
                changeable.update([atom for (atom, value), _ in effects if value != (atom in init)])
            if len(changeable) == count or not self.has_conditional_effects():
                return changeable

    def has_conditional_effects(self) -> bool:
        return any(isinstance(part, When) for action in self.problem.domain.actions for part in walk(action.effect))

    def known_at(self, number: int) -> Knowledge:
        linked, init = self.linked[number], self.problem.init
        return lambda atom: linked.get(atom) if atom in self.changeable else atom in init

    def truth(self, formula: Formula, binding: Binding, known: Knowledge) -> bool | None:
        match formula:
            case Atom():
                atom = formula.bind(binding)
                return atom[1] == atom[2] if atom.name == "=" else known(atom)
            case Not():
                value = self.truth(formula.operand, binding, known)
                return None if value is None else not value
            case And() | Or():
                values = (self.truth(part, binding, known) for part in formula.parts)
            case Exists() | Forall():
                cases = bindings(self.problem, formula.parameters, binding)
                values = (self.truth(formula.body, case, known) for case in cases)
        deciding, undecided = isinstance(formula, Or | Exists), False
        for value in values:
            if value is deciding:
                return deciding
            undecided |= value is None
        return None if undecided else not deciding

    def effects(self, effect: Formula, binding: Binding, known: Knowledge) -> Iterator[tuple[Fact, bool]]:
        """Yields each literal that the effect may make true, and whether it is sure to."""
        match effect:
            case And():
                for part in effect.parts:
                    yield from self.effects(part, binding, known)
            case Forall():
                for case in bindings(self.problem, effect.parameters, binding):
                    yield from self.effects(effect.body, case, known)
            case When():
                self.budget.spend(500)
                if (applies := self.truth(effect.condition, binding, known)) is not False:
                    for fact, sure in self.effects(effect.effect, binding, known):
                        yield fact, sure and applies is True
            case _:
                yield _fact(substitute(effect, binding)), True

    def check(self) -> None:
        for link in self.plan.links:
            if not (0 <= link.producer < link.consumer <= self.finish and self.precedes(link.producer, link.consumer)):
                raise InvalidPlan(f"the link for {link.condition} is not ordered: {link.producer} < {link.consumer}")
            atom, value = _fact(link.condition)
            self.linked[link.consumer][atom] = value
        possible: dict[Fact, set[int]] = defaultdict(set)
        certain: dict[Fact, set[int]] = defaultdict(set)
        for number, (action, binding) in self.actions.items():
            self.check_supported(number, action.precondition, binding)
            for fact, sure in self.effects(action.effect, binding, self.known_at(number)):
                possible[fact].add(number)
                if sure:
                    certain[fact].add(number)
        self.check_supported(self.finish, self.problem.goal, {})
        for link in self.plan.links:
            atom, value = _fact(link.condition)
            # An add wins over a delete in the same step.
            if value:
                self.check_link(link, certain[atom, True], possible[atom, False] - certain[atom, True])
            else:
                self.check_link(link, certain[atom, False] - possible[atom, True], possible[atom, True])

    def check_supported(self, number: int, condition: Formula, binding: Binding) -> None:
        for part in conjuncts(condition):
            self.budget.spend(500)
            if not self.truth(part, binding, self.known_at(number)):
                raise InvalidPlan(f"{self.name(number)} needs {substitute(part, binding)}, which no link supports")

    def check_link(self, link: Link, producers: set[int], clobberers: set[int]) -> None:
        producer, condition, consumer = link
        atom, value = _fact(condition)
        if not (producer in producers if producer else (atom in self.problem.init) == value):
            raise InvalidPlan(f"{self.name(producer)} does not ensure {condition} for {self.name(consumer)}")
        for clobberer in sorted(clobberers - {consumer}):
            if not self.precedes(clobberer, producer) and not self.precedes(consumer, clobberer):
                span = f"between {self.name(producer)} and {self.name(consumer)}"
                raise InvalidPlan(f"{self.name(clobberer)} can undo {condition} {span}")
