"""Explains a sequence by causal links, and keeps only the orderings that the links need."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from strobe.planning.budget import Budget
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import Atom, Formula, Not, conjuncts
from strobe.planning.model.ground import ALWAYS, Condition, Operator
from strobe.planning.plans.orderings import bits, fewest_orderings
from strobe.planning.plans.partial_order import Link, PartialOrderPlan

GroundLink = tuple[int, int, int]  # the producer, the literal and the consumer


class Deordering:
    """
    The causal `links` of a valid sequence, and the orderings that protect them.

    Steps are numbered from 1, and a set of steps is a bit mask. `later[i]` has steps that must follow step i; its
    transitive closure is the whole order.
    """

    def __init__(self, steps: Sequence[Operator], start: Set[int], goal: Condition, budget: Budget) -> None:
        self.links: list[GroundLink] = []
        self.later = [0] * (len(steps) + 2)
        self._start = start
        self._yielding: dict[int, int] = defaultdict(int)  # by literal, the steps that do yield it
        self._able: dict[int, int] = defaultdict(int)  # by literal, the steps that might yield it in some order
        self._conditions: dict[tuple[int, int], list[Condition]] = defaultdict(list)  # by step and literal
        for number, step in enumerate(steps, 1):
            budget.spend(500 * len(step.outcomes[0]))
            budget.hold(2_000 * len(step.outcomes[0]) + len(steps) // 2)
            self._note_effects(number, step)
        earlier = [0] * len(self.later)
        self._pending = [*enumerate((step.precondition for step in steps), 1), (len(steps) + 1, goal)]
        linked: set[tuple[int, int]] = set()
        while self._pending:
            consumer, condition = self._pending.pop()
            for literal in self._support(condition, consumer) or ():
                if (consumer, literal) not in linked:
                    linked.add((consumer, literal))
                    budget.spend(500)
                    budget.hold(400)
                    producer = self._link(literal, consumer)
                    clobberers = self._able[literal ^ 1]
                    self.later[producer] |= 1 << consumer
                    self.later[consumer] |= clobberers >> consumer + 1 << consumer + 1
                    earlier[producer] |= clobberers & (1 << producer) - 1
        self._order_before(earlier, budget)

    def _note_effects(self, number: int, step: Operator) -> None:
        for effect in step.outcomes[0]:
            takes_place = self._support(effect.condition, number) is not None
            for literal in effect.literals():
                self._conditions[number, literal].append(effect.condition)
                self._able[literal] |= 1 << number
                self._yielding[literal] |= takes_place << number

    def _support(self, condition: Condition, step: int) -> list[int] | None:
        before = (1 << step) - 1

        def is_true(literal: int) -> bool:
            added = (self._yielding[literal & ~1] & before).bit_length()
            deleted = (self._yielding[literal | 1] & before).bit_length()
            return (added >= deleted if added or deleted else literal >> 1 in self._start) != literal & 1

        return condition.support(is_true)

    def _link(self, literal: int, consumer: int) -> int:
        """
        Links the literal to `consumer` from the earliest producer after which it stays true, and returns that producer.
        """
        undone = (self._yielding[literal ^ 1] & (1 << consumer) - 1).bit_length() - 1
        if undone < 0 and (literal >> 1 in self._start) != literal & 1:
            producer = 0
        else:
            # In one step, an add wins over a delete.
            first = max(undone + (literal & 1), 0)
            producer = first + next(bits(self._yielding[literal] >> first))
            conditions = self._conditions[producer, literal]
            if ALWAYS not in conditions:
                self._pending.append((producer, Condition(choices=(tuple(conditions),))))
        self.links.append((producer, literal, consumer))
        # The effects in between that would undo it did not take place, and must not in any other order.
        first = producer + 1 - (literal & 1)
        for offset in bits((self._able[literal ^ 1] & (1 << consumer) - 1) >> first):
            step = first + offset
            self._pending += [(step, condition.negation()) for condition in self._conditions[step, literal ^ 1]]
        return producer

    def _order_before(self, earlier: list[int], budget: Budget) -> None:
        """Adds the orderings of `earlier` to `later`, leaving out those that the others imply."""
        for step, left in enumerate(earlier):
            budget.spend(100)
            while left:
                first = left.bit_length() - 1
                self.later[first] |= 1 << step
                left &= ~(earlier[first] | 1 << first)


def assemble(
    grounding: Grounding, steps: Sequence[Operator], links: Iterable[GroundLink], later: Sequence[int], goal: Formula
) -> PartialOrderPlan:
    """Returns the plan with atoms for its numbers, and with links for the static conditions that grounding removed."""
    found = [Link(producer, grounding.literal(literal), consumer) for producer, literal, consumer in sorted(links)]
    actions = [grounding.problem.domain.action_for(step.step) for step in steps]
    conditions = [(action.precondition, action.binding(step.step)) for action, step in zip(actions, steps, strict=True)]
    for consumer, (condition, binding) in enumerate([*conditions, (goal, {})], 1):
        for part in conjuncts(condition):
            grounding.budget.spend(200)
            atom = part.operand if isinstance(part, Not) else part
            if isinstance(atom, Atom) and atom.name != "=" and atom.name not in grounding.changing:
                found.append(Link(0, atom.bind(binding) if atom is part else Not(atom.bind(binding)), consumer))
    found.sort(key=lambda link: (link.consumer, link.producer))
    orderings = tuple((first, second) for first, second in fewest_orderings(later) if first and second <= len(steps))
    cost = sum(step.cost for step in steps)
    return PartialOrderPlan(tuple(step.step for step in steps), orderings, tuple(dict.fromkeys(found)), cost)
