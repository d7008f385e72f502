"""Unfinished plans, their flaws, and every way to mend one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple, TypeVar

from strobe.planning._classical import StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.deordering import GroundLink, assemble
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import Formula
from strobe.planning.model.ground import ALWAYS, Condition
from strobe.planning.plans.orderings import bits
from strobe.planning.plans.partial_order import PartialOrderPlan

START, FINISH = 0, 1
NO_OPERATOR = -1
Wanted = int | tuple[Condition, ...]


class OpenCondition(NamedTuple):
    """An open condition: a literal, or alternatives of which one has yet to be chosen."""

    step: int
    wanted: Wanted


class Threat(NamedTuple):
    """A threat to a causal link: if `condition` holds, `step` undoes the link's literal."""

    link: GroundLink
    step: int
    condition: Condition


Flaw = TypeVar("Flaw", OpenCondition, Threat)


class PartialPlan(NamedTuple):
    """A plan whose flaws are its `needs` and `threats`. `later[i]` has a bit for every step that must follow step i."""

    operators: tuple[int, ...] = (NO_OPERATOR, NO_OPERATOR)
    later: tuple[int, ...] = (1 << FINISH, 0)
    links: tuple[GroundLink, ...] = ()
    needs: tuple[OpenCondition, ...] = ()
    threats: tuple[Threat, ...] = ()

    def precedes(self, first: int, second: int) -> bool:
        return bool(self.later[first] >> second & 1)

    def may_precede(self, first: int, second: int) -> bool:
        return first != second and not self.later[second] >> first & 1

    def may_intrude(self, step: int, link: GroundLink) -> bool:
        return not self.precedes(step, link[0]) and self.may_precede(step, link[2])

    def with_needs(self, needs: tuple[OpenCondition, ...]) -> PartialPlan:
        return PartialPlan(self.operators, self.later, self.links, needs, self.threats)

    def with_threats(self, threats: tuple[Threat, ...]) -> PartialPlan:
        return PartialPlan(self.operators, self.later, self.links, self.needs, threats)

    def ordered(self, first: int, second: int) -> PartialPlan:
        """Returns the plan with `first` before `second`, and without the threats that this ordering averts."""
        if self.precedes(first, second):
            return self
        added = self.later[second] | 1 << second
        later = [mask | added if step == first or mask >> first & 1 else mask for step, mask in enumerate(self.later)]
        plan = PartialPlan(self.operators, tuple(later), self.links, self.needs)
        return plan.with_threats(tuple([each for each in self.threats if plan.may_intrude(each.step, each.link)]))

    def needing(self, step: int, condition: Condition) -> PartialPlan:
        """Returns the plan with an open condition at `step` for each part of `condition` that no link supports."""
        if condition == ALWAYS:
            return self
        known = {literal for _, literal, consumer in self.links if consumer == step}
        wanted: list[Wanted] = [
            *(literal for literal in condition.literals() if literal not in known),
            *(each for each in condition.choices if Condition(choices=(each,)).support(known.__contains__) is None),
        ]
        return self.with_needs(tuple(dict.fromkeys([*self.needs, *(OpenCondition(step, each) for each in wanted)])))

    def sequence(self) -> list[int]:
        """Returns the steps in an order that the plan allows, from the start to the finish."""
        return sorted(range(len(self.later)), key=lambda step: -self.later[step].bit_count())


class Refiner:
    """Refines partial plans that start from one state."""

    def __init__(self, grounding: Grounding, space: StateSpace, start: frozenset[int], budget: Budget) -> None:
        self.grounding, self.budget = grounding, budget
        self._achievers = space.achievers()
        self._useful: dict[int, list[int]] = {}
        self._effects: dict[int, dict[int, list[Condition]]] = {NO_OPERATOR: {}}
        self.start = start
        self.distances = [inf if cost is None else cost for cost in space.distances(start)]

    def is_initial(self, literal: int) -> bool:
        return (literal >> 1 in self.start) != literal & 1

    def achievers(self, literal: int) -> list[int]:
        """Returns the operators that can make the literal true, leaving out those that need it to be true already."""
        if (found := self._useful.get(literal)) is None:
            found = self._useful[literal] = [
                operator
                for operator in self._achievers[literal]
                if literal not in self.grounding[operator].precondition.literals()
            ]
        return found

    def effects(self, operator: int) -> dict[int, list[Condition]]:
        """Returns, for each literal that the operator can yield, the conditions on which it does."""
        if (found := self._effects.get(operator)) is None:
            found = self._effects[operator] = {}
            for effect in self.grounding[operator].outcomes[0]:
                for literal in effect.literals():
                    found.setdefault(literal, []).append(effect.condition)
        return found

    def distance(self, wanted: Wanted) -> float:
        if isinstance(wanted, int):
            return self.distances[wanted]
        self.budget.spend(100 * len(wanted))
        parts: Iterator[list[Wanted]] = ([*each.literals(), *each.choices] for each in wanted)
        return min((sum(self.distance(part) for part in each) for each in parts), default=inf)

    def threats(self, plan: PartialPlan, links: Iterable[GroundLink], steps: Sequence[int]) -> Iterator[Threat]:
        for link in links:
            producer, literal, _ = link
            for step in steps:
                conditions = self.effects(plan.operators[step]).get(literal ^ 1)
                # A producer's own delete gives way to its add, but not the other way round.
                if conditions and plan.may_intrude(step, link) and (step != producer or literal & 1):
                    yield from (Threat(link, step, condition) for condition in conditions)

    def producers(self, plan: PartialPlan, literal: int, consumer: int) -> Iterator[tuple[int, Condition]]:
        """
        Yields each existing step that could supply the literal to `consumer`, with the condition on which it would.
        """
        if self.is_initial(literal):
            yield START, ALWAYS
        for step, operator in enumerate(plan.operators):
            if (conditions := self.effects(operator).get(literal)) and plan.may_precede(step, consumer):
                yield from ((step, condition) for condition in conditions)

    def refinements(self, plan: PartialPlan, flaw: OpenCondition | Threat) -> Iterator[PartialPlan]:
        if isinstance(flaw, Threat):
            yield from self._resolutions(plan.with_threats(_without(plan.threats, flaw)), flaw)
            return
        plan = plan.with_needs(_without(plan.needs, flaw))
        consumer, wanted = flaw
        if not isinstance(wanted, int):
            yield from (plan.needing(consumer, alternative) for alternative in wanted)
            return
        for producer, condition in self.producers(plan, wanted, consumer):
            yield self._linked(plan, (producer, wanted, consumer), condition)
        for operator in self.achievers(wanted):
            self.budget.spend(1_000 + 30 * len(plan.links))
            larger, producer = self._with_step(plan, operator), len(plan.operators)
            for condition in self.effects(operator)[wanted]:
                yield self._linked(larger, (producer, wanted, consumer), condition)

    def count_refinements(self, plan: PartialPlan, flaw: OpenCondition | Threat) -> int:
        if isinstance(flaw, Threat):
            (producer, _, consumer), step, condition = flaw
            return plan.may_precede(step, producer) + plan.may_precede(consumer, step) + (condition != ALWAYS)
        if not isinstance(flaw.wanted, int):
            return len(flaw.wanted)
        return len(self.achievers(flaw.wanted)) + sum(1 for _ in self.producers(plan, flaw.wanted, flaw.step))

    def _resolutions(self, plan: PartialPlan, threat: Threat) -> Iterator[PartialPlan]:
        """
        Yields the plans that resolve a threat by demotion, promotion or confrontation, which falsifies its condition.
        """
        (producer, _, consumer), step, condition = threat
        if plan.may_precede(step, producer):
            yield plan.ordered(step, producer)
        if plan.may_precede(consumer, step):
            yield plan.ordered(consumer, step)
        if condition != ALWAYS:
            yield plan.needing(step, condition.negation())

    def _with_step(self, plan: PartialPlan, operator: int) -> PartialPlan:
        step = len(plan.operators)
        later = (plan.later[START] | 1 << step, *plan.later[1:], 1 << FINISH)
        plan = PartialPlan((*plan.operators, operator), later, plan.links, plan.needs, plan.threats)
        plan = plan.with_threats((*plan.threats, *self.threats(plan, plan.links, [step])))
        return plan.needing(step, self.grounding[operator].precondition)

    def _linked(self, plan: PartialPlan, link: GroundLink, condition: Condition) -> PartialPlan:
        plan = plan.ordered(link[0], link[2])
        threats = self.threats(plan, [link], range(len(plan.operators)))
        plan = PartialPlan(plan.operators, plan.later, (*plan.links, link), plan.needs, (*plan.threats, *threats))
        return plan.needing(link[0], condition)

    def finished(self, plan: PartialPlan, goal: Formula) -> PartialOrderPlan:
        order = plan.sequence()
        place = {step: number for number, step in enumerate(order)}
        later = [sum(1 << place[other] for other in bits(plan.later[step])) for step in order]
        links = [(place[producer], literal, place[consumer]) for producer, literal, consumer in plan.links]
        steps = [self.grounding[plan.operators[step]] for step in order[1:-1]]
        return assemble(self.grounding, steps, links, later, goal)


def _without(flaws: tuple[Flaw, ...], flaw: Flaw) -> tuple[Flaw, ...]:
    return tuple([other for other in flaws if other != flaw])
