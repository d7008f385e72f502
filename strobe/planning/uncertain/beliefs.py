"""
Beliefs: the sets of states that an agent may be in.

A belief gives each fact as a function of hidden variables, and every assignment to those is one of its states. So a
fact is known when its function is a constant, a step costs no more than its effects, and independent facts stay apart.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain
from operator import countOf
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import ModelError
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import And, Atom, Formula, Not, OneOf, Or
from strobe.planning.model.ground import ALWAYS, Condition
from strobe.planning.model.problems import Problem
from strobe.planning.uncertain._diagrams import Diagrams
from strobe.planning.uncertain.chance_facts import with_chance_facts
from strobe.planning.uncertain.partial_states import Facts, facts_in
from strobe.planning.uncertain.variable_ordering import ordered_atoms

Values = dict[int, int]  # functions by fact, without those that are false
Observation = tuple[tuple[int, bool], ...]


class Belief(NamedTuple):
    """A set of states. The variables from `unused` on are free, for the chance facts of later steps."""

    values: Values
    unused: int

    def unknown_count(self) -> int:
        """Returns how many facts are unknown."""
        return len(self.values) - countOf(self.values.values(), 1)


class Part(NamedTuple):
    """What is left of a belief by an observation. `cuts` are the functions that it was constrained by, in turn."""

    observation: Observation
    belief: Belief
    cuts: tuple[int, ...]


class Beliefs:
    """A ground problem, with the operations on its beliefs. `start` is the initial belief."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        rewritten, chance_facts = with_chance_facts(problem, budget)
        self.operators = Grounding(rewritten, budget)
        self.task = self.operators.task
        self.diagrams = Diagrams(budget)
        numbers = self.operators.numbers
        self.chance_facts = frozenset(numbers[chance] for chance in chance_facts)
        self._uncertain = [numbers[atom] for atom in ordered_atoms(problem)]
        self._chance_facts_of: dict[int, list[int]] = {}
        certain = [fact for fact in range(len(numbers)) if fact not in self.varying]
        self.facts_by_variable = list(dict.fromkeys([*certain, *self._uncertain, *sorted(self.varying)]))
        self.variables = {fact: variable for variable, fact in enumerate(self.facts_by_variable)}
        self.start = self._initial()

    @cached_property
    def varying(self) -> Facts:
        """The facts that may differ between the states of some belief."""
        dependants: dict[int, list[Facts]] = {}
        for index in range(len(self.operators)):
            self.budget.spend(1_000)
            for condition, added, deleted in self.operators[index].outcomes[0]:
                for fact in facts_in(condition):
                    dependants.setdefault(fact, []).append(frozenset(added + deleted))
        found, pending = set(), list(self.task.unknown)
        while pending:
            found.add(fact := pending.pop())
            pending += chain.from_iterable(dependants.pop(fact, ()))
        return frozenset(found)

    def itself(self, fact: int) -> int:
        """Returns the function that is just the fact's own variable."""
        return self.diagrams.variable(self.variables[fact])

    def _initial(self) -> Belief:
        values = dict.fromkeys(self.task.init, 1) | {fact: self.itself(fact) for fact in self._uncertain}
        for constraint in self.problem.constraints if self._uncertain else ():
            if not (allowed := self._meets(constraint, values)):
                raise ModelError("no initial state meets all the constraints of :init")
            values = self.diagrams.constrain_all(values, allowed)
        return Belief(values, len(self.variables))

    def _meets(self, formula: Formula, values: Values) -> int:
        diagrams = self.diagrams
        self.budget.spend(100)
        if isinstance(formula, Atom):
            return 1 if formula in self.problem.init else values.get(self.operators.numbers[formula], 0)
        if isinstance(formula, Not):
            return self._meets(formula.operand, values) ^ 1
        assert isinstance(formula, And | Or | OneOf)
        every, none, one = 1, 1, 0
        for part in reversed(formula.parts):
            holds = self._meets(part, values)
            every = diagrams.both(holds, every) if isinstance(formula, And) else 0
            one = diagrams.choose(holds, none, one) if isinstance(formula, OneOf) else 0
            none = diagrams.both(holds ^ 1, none)
        return none ^ 1 if isinstance(formula, Or) else every or one

    def truth(self, condition: Condition, values: Values) -> int:
        """Returns the function that says under which assignments the condition holds."""
        both, result = self.diagrams.both, 1
        self.budget.spend(30 + 10 * (len(condition.positive) + len(condition.negative)))
        for fact in condition.positive:
            if not (result := both(result, values.get(fact, 0))):
                return 0
        for fact in condition.negative:
            result = both(result, values.get(fact, 0) ^ 1)
        for choice in condition.choices:
            none = 1
            for alternative in choice:
                none = both(none, self.truth(alternative, values) ^ 1)
            result = both(result, none ^ 1)
        return result

    def knows(self, condition: Condition, belief: Belief) -> bool:
        """Returns whether the condition holds in every state of the belief. This is quicker than `truth`."""
        values = belief.values
        self.budget.spend(50 + 3 * (len(condition.positive) + len(condition.negative)))
        for fact in condition.positive:
            if values.get(fact) != 1:
                return False
        return values.keys().isdisjoint(condition.negative) and all(
            self.truth(Condition(choices=(choice,)), values) == 1 for choice in condition.choices
        )

    def chance_facts_of(self, operator: int) -> list[int]:
        if (found := self._chance_facts_of.get(operator)) is None:
            tested = (fact for effect in self.operators[operator].outcomes[0] for fact in facts_in(effect.condition))
            found = self._chance_facts_of[operator] = sorted(self.chance_facts.intersection(tested))
        return found

    def changes(self, operator: int, values: Values) -> Values:
        """Returns the new function of each fact that the operator may change, false ones included."""
        diagrams, (effects,) = self.diagrams, self.operators[operator].outcomes
        self.budget.spend(150 + 60 * len(effects) + len(values))
        fired = [(effect, 1 if effect[0] == ALWAYS else self.truth(effect[0], values)) for effect in effects]
        changed: Values = {}
        for effect, when in fired:
            for fact in effect.deleted if when else ():
                changed[fact] = diagrams.both(changed.get(fact, values.get(fact, 0)), when ^ 1)
        for effect, when in fired:
            for fact in effect.added if when else ():
                changed[fact] = diagrams.either(changed.get(fact, values.get(fact, 0)), when)
        return changed

    def after(self, belief: Belief, operator: int, draw: Facts | None = None) -> Belief:
        """
        Returns the belief after an operator. `draw` has the true chance facts; without it each gets a new variable.
        """
        values, unused = belief
        if self.chance_facts and (chance_facts := self.chance_facts_of(operator)):
            if draw is None:
                values = values | {
                    chance: self.diagrams.variable(number) for number, chance in enumerate(chance_facts, unused)
                }
                unused += len(chance_facts)
            else:
                values = values | dict.fromkeys(draw, 1)
        changed = self.changes(operator, values)
        values = belief.values | changed
        for fact, function in changed.items():
            if not function:
                del values[fact]
        return Belief(values, unused)

    def split(self, belief: Belief, facts: tuple[int, ...]) -> list[Part]:
        """
        Splits the belief by the values that these facts may be observed to have. An observation omits known facts.
        """
        parts = [Part((), belief, ())]
        for fact in facts:
            whole, parts = parts, []
            for part in whole:
                if (function := part.belief.values.get(fact, 0)) <= 1:
                    parts.append(part)
                    continue
                self.budget.spend(500)
                for value, cut in ((True, function), (False, function ^ 1)):
                    narrowed = Belief(self.diagrams.constrain_all(part.belief.values, cut), belief.unused)
                    parts.append(Part((*part.observation, (fact, value)), narrowed, (*part.cuts, cut)))
        return parts

    def state(self, belief: Belief, assignment: set[int]) -> Facts:
        return self.diagrams.satisfied(belief.values, assignment)

    def single(self, state: Facts) -> Belief:
        return Belief(dict.fromkeys(state - self.chance_facts, 1), self.start.unused)

    def worst(self, condition: Condition, belief: Belief, among: int = 1) -> set[int] | None:
        """Returns an assignment within `among` under which much of the condition fails, or None if there is none."""
        failing = 0
        for part in conjuncts(condition):
            self.budget.spend(100)
            failing = self.diagrams.both(failing or among, self.truth(part, belief.values) ^ 1) or failing
        return self.diagrams.nearest(failing, ()) if failing else None

    def key(self, belief: Belief) -> Hashable:
        """Returns a key that is equal for beliefs with the same states."""
        known = frozenset([fact for fact, function in belief.values.items() if function == 1])
        return known, frozenset(belief.values), self._membership(belief)

    def renewed(self, belief: Belief) -> Belief:
        """Returns a belief with the same states that does not use the variables of past chance facts."""
        values = {fact: 1 if function == 1 else self.itself(fact) for fact, function in belief.values.items()}
        return Belief(self.diagrams.constrain_all(values, self._membership(belief)), self.start.unused)

    def _membership(self, belief: Belief) -> int:
        """Returns a function of the facts' own variables that says which values of the unknown facts go together."""
        diagrams = self.diagrams
        facts = sorted([fact for fact, value in belief.values.items() if value > 1], key=self.variables.__getitem__)
        # Going down, each fact splits the cases that are left; equal cases meet. Then the diagram is built going up.
        cases = [{fact: belief.values[fact] for fact in facts}]
        layers: list[list[list[int]]] = []
        for fact in facts:
            places: dict[tuple[tuple[int, int], ...], int] = {}
            layers.append([])
            for case in cases:
                self.budget.spend(200 + 20 * len(case))
                function = case.pop(fact, 0)
                sides = (cut and tuple(diagrams.constrain_all(case, cut).items()) for cut in (function, function ^ 1))
                layers[-1].append([-1 if side == 0 else places.setdefault(side, len(places)) for side in sides])
            cases = [dict(place) for place in places]
        below = [1, 0]
        for fact, layer in zip(reversed(facts), reversed(layers), strict=True):
            below = [*(diagrams.choose(self.itself(fact), below[high], below[low]) for high, low in layer), 0]
        return below[0]


def conjuncts(condition: Condition) -> Iterator[Condition]:
    yield from (Condition(positive=(fact,)) for fact in condition.positive)
    yield from (Condition(negative=(fact,)) for fact in condition.negative)
    yield from (Condition(choices=(choice,)) for choice in condition.choices)
