"""
Classical search for one sequence that suits a few sample states at once.

Each sample has its own copy of the facts that vary. With sensing, the first sample is taken for the real state: one
that is observed to differ from it is ruled out, and need not be suited any more. The real state may choose its chance
facts, while the others keep theirs. A true plan suits any samples, so if nothing suits these there is no plan.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from strobe.planning._classical import StateSpace
from strobe.planning.model.formulas import Atom
from strobe.planning.model.ground import ALWAYS, Condition, Effect, Operator, Task, conjunction
from strobe.planning.uncertain.beliefs import Beliefs, conjuncts
from strobe.planning.uncertain.partial_states import Facts, facts_in

UNNAMED = Atom("unnamed")
EFFECT_BYTES = 300  # until it is packed


class Step(NamedTuple):
    """An operator, and in `draw` the chance facts that are true in the real state when it is applied."""

    operator: int
    draw: Facts = frozenset()


class Samples:
    def __init__(self, beliefs: Beliefs, sensing: bool) -> None:
        self._beliefs, self._sensing = beliefs, sensing
        self._tasks: dict[int, _Copies] = {}

    def _copies(self, samples: Sequence[Facts]) -> "_Copies":
        """Returns a task with a copy for each sample. Sizes are rounded up, so that a few tasks serve every search."""
        unit = 1 << max((len(samples) - 1).bit_length() - 2, 0)
        size = -(-len(samples) // unit) * unit
        if size not in self._tasks:
            self._tasks[size] = _Copies(self._beliefs, size, self._sensing)
        return self._tasks[size]

    def search(self, samples: Sequence[Facts], goal: Condition, limit: int | None = None) -> list[Step] | None:
        """
        Returns steps that reach the goal from all samples, or None. Raises `StateLimitReached` after `limit` states.
        """
        copies, chance_facts = self._copies(samples), self._beliefs.chance_facts
        state, target = copies.state(samples), copies.everywhere(goal)
        if (moves := copies.space.search(state, target, limit=limit)) is None:
            return None
        steps, draw = [], samples[0] & chance_facts
        for operator in copies.space.trim(state, [operator for operator, _ in moves], target):
            if operator in copies.turned:
                draw ^= {copies.turned[operator]}
            else:
                steps.append(Step(operator, draw))
        return steps

    def estimate(self, samples: Sequence[Facts]) -> int | None:
        """Returns roughly how many steps the goal is away, or None if it is out of reach."""
        copies = self._copies(samples)
        return copies.space.estimate(copies.state(samples))


class _Copies:
    def __init__(self, beliefs: Beliefs, size: int, sensing: bool) -> None:
        self.budget, self.varying = beliefs.budget, beliefs.varying
        count = len(beliefs.task.facts)
        self.budget.hold(8 * size * count + 32 * size * len(self.varying))
        self.numbers = [list(range(count))]  # by copy and fact
        for _ in range(1, size):
            self.numbers.append(own := self.numbers[0].copy())
            for fact in sorted(self.varying):
                own[fact], count = count, count + 1
        self.ruled_out = {copy: count + copy - 1 for copy in range(1, size)} if sensing else {}
        self.turned: dict[int, int] = {}  # by operator, the chance fact that it flips
        self._goals: dict[Condition, Condition] = {}
        operators = [self._operator(beliefs.operators[index]) for index in range(len(beliefs.operators))]
        for chance in sorted(beliefs.chance_facts) if sensing else ():
            self.turned[len(operators)] = chance
            effects = (
                Effect(Condition((chance,)), (), (chance,)),
                Effect(Condition((), (chance,)), (chance,), ()),
            )
            self.budget.hold(EFFECT_BYTES * len(effects))
            operators.append(Operator(UNNAMED, ALWAYS, (effects,), 1, ()))
        facts = [UNNAMED] * (count + len(self.ruled_out))
        self.space = StateSpace(
            Task(facts, operators, frozenset(), (), self.everywhere(beliefs.task.goal)), self.budget
        )
        self.budget.release(sum(EFFECT_BYTES * len(operator.outcomes[0]) for operator in operators))

    def state(self, samples: Sequence[Facts]) -> list[int]:
        """
        Returns the joint state of the samples. A spare copy is ruled out or, without sensing, repeats the first sample.
        """
        state = list(samples[0])
        for copy, numbers in enumerate(self.numbers[1:], 1):
            if copy < len(samples) or not self.ruled_out:
                state += [numbers[fact] for fact in samples[copy if copy < len(samples) else 0] & self.varying]
            else:
                state.append(self.ruled_out[copy])
        self.budget.spend(500 + 10 * len(state))
        return state

    def everywhere(self, goal: Condition) -> Condition:
        if goal not in self._goals:
            self._goals[goal] = self._for_all(goal)
        return self._goals[goal]

    def _for_all(self, condition: Condition) -> Condition:
        doubtful = conjunction([ALWAYS, *filter(self._varies, conjuncts(condition))])
        parts = [condition]
        for copy in range(1, len(self.numbers)) if doubtful != ALWAYS else ():
            own = self._copied(doubtful, copy)
            parts.append(Condition(choices=((Condition((self.ruled_out[copy],)), own),)) if self.ruled_out else own)
        return conjunction(parts)

    def _varies(self, condition: Condition) -> bool:
        return not self.varying.isdisjoint(facts_in(condition))

    def _copied(self, condition: Condition, copy: int) -> Condition:
        own = self.numbers[copy].__getitem__
        choices = tuple([tuple([self._copied(each, copy) for each in choice]) for choice in condition.choices])
        return Condition(tuple(map(own, condition.positive)), tuple(map(own, condition.negative)), choices)

    def _operator(self, operator: Operator) -> Operator:
        (original,) = operator.outcomes
        effects = list(original)
        for condition, *changes in original:
            added, deleted = ([fact for fact in facts if fact in self.varying] for facts in changes)
            for copy in range(1, len(self.numbers)) if added or deleted else ():
                own = self.numbers[copy].__getitem__
                effects.append(Effect(self._copied(condition, copy), tuple(map(own, added)), tuple(map(own, deleted))))
        for fact in self.varying.intersection(operator.observes) if self.ruled_out else ():
            effects += self._ruling_out(_holds_after(fact, original))
        self.budget.spend(1_000 + 300 * len(effects))
        self.budget.hold(EFFECT_BYTES * len(effects))
        precondition = self._for_all(operator.precondition)
        return Operator(operator.step, precondition, (tuple(effects),), operator.cost, operator.observes)

    def _ruling_out(self, seen: Condition) -> Iterator[Effect]:
        unseen = seen.negation()
        for copy, flag in self.ruled_out.items():
            for real, other in ((seen, unseen), (unseen, seen)):
                yield Effect(conjunction([real, self._copied(other, copy)]), (flag,), ())


def _holds_after(fact: int, effects: Sequence[Effect]) -> Condition:
    kept = conjunction(
        [Condition((fact,)), *(effect.condition.negation() for effect in effects if fact in effect.deleted)]
    )
    added = [effect.condition for effect in effects if fact in effect.added]
    return Condition(choices=((kept, *added),)) if added else kept
