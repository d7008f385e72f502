"""
Conditional plans for an agent that sees only what its steps observe.

From a belief it takes one state for the real one, and finds steps that are possible throughout and end in knowing the
goal, given what they would observe in that state. Each other observation leaves a smaller belief to plan for.

With uncertain effects a belief need not shrink, and the plan may have to loop. It could then loop for ever in a state
that it never takes for the real one. So each belief comes with the states that are still `owed` their chance. Those do
shrink, and only when none is left does the plan start over, owing every state of the belief.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.ground import Condition, conjunction
from strobe.planning.model.problems import Problem
from strobe.planning.uncertain.belief_search import finish, part_with, search_beliefs
from strobe.planning.uncertain.beliefs import Belief, Beliefs, Observation
from strobe.planning.uncertain.goal_agenda import ordered_goals
from strobe.planning.uncertain.partial_states import Facts
from strobe.planning.uncertain.plan import ConditionalPlan, Test, numbered
from strobe.planning.uncertain.regions import Regions
from strobe.planning.uncertain.sampling import Samples
from strobe.planning.uncertain.simulation import Simulation, Stage

FEW_SAMPLES = 4


@dataclass(eq=False)
class Draft:
    """A node of the plan being built. One without an operator is where the plan stops."""

    operator: int | None = None
    targets: dict[Observation, Draft] = field(default_factory=dict)
    region: int = 0
    replacement: Draft | None = None

    def final(self) -> Draft:
        return self if self.replacement is None else self.replacement


class OpenBranch(NamedTuple):
    """A branch that has no target yet. `owed` is None where it would be the whole belief."""

    source: Draft
    observation: Observation
    belief: Belief
    owed: Belief | None


def solve(problem: Problem, budget: Budget) -> ConditionalPlan:
    builder = _Builder(Beliefs(problem, budget))
    while (start := builder.attempt()) is None:
        if builder.is_dead_end(builder.beliefs.start):
            raise NoPlan
    return numbered(None if start is builder.stop else start, builder.describe)


class _Builder:
    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs, self.budget, self.goal = beliefs, beliefs.budget, beliefs.task.goal
        self.samples = Samples(beliefs, sensing=True)
        self.agenda = ordered_goals(beliefs, self.samples)
        self.regions: Regions[Draft] = Regions(beliefs)
        self.stop = Draft(region=self.regions.goal)
        self.dead_ends: set[Hashable] = set()  # the beliefs from which there is no plan
        self.by_key: dict[Hashable, Draft] = {}  # only with uncertain effects
        self.pending: list[OpenBranch | Draft] = []  # a node waits below its branches, to be closed after them
        self.count = 0

    def is_dead_end(self, belief: Belief) -> bool:
        return bool(self.dead_ends) and self.beliefs.key(belief) in self.dead_ends

    def attempt(self) -> Draft | None:
        """
        Builds the plan, and returns its first node, or None on finding a dead end. Finished parts are kept for reuse.
        """
        entry = Draft()
        self.pending, self.by_key = [OpenBranch(entry, (), self.beliefs.start, None)], {}
        while self.pending:
            if isinstance(item := self.pending.pop(), Draft):
                self.close(item)
            elif not self.fill(item):
                self.dead_ends.add(self.beliefs.key(item.belief))
                self.budget.hold(500 + 200 * len(item.belief.values))
                return None
        return entry.targets[()].final()

    def finished(self, belief: Belief) -> Draft | None:
        return self.stop if self.beliefs.knows(self.goal, belief) else self.regions.find(belief)

    def key(self, belief: Belief, owed: Belief | None) -> Hashable:
        if not self.beliefs.chance_facts:
            return None
        whole = self.beliefs.key(belief)
        return whole, whole if owed is None else self.beliefs.key(owed)

    def fill(self, opening: OpenBranch) -> bool:
        """Gives an open branch a target, making nodes as needed. Returns False if its belief is a dead end."""
        source, observation, belief, owed = opening
        if (target := self.finished(belief) or self.by_key.get(self.key(belief, owed))) is not None:
            source.targets[observation] = target
            return True
        if self.beliefs.chance_facts:
            belief = self.beliefs.renewed(belief)
        if (stages := self.weak_plan(belief, self.beliefs.state(owed or belief, set()))) is None:
            return False
        made = {}
        for stage in stages:
            if (key := self.key(belief, owed)) in self.by_key:
                break
            self.count += 1
            self.budget.hold(700 + (300 * len(belief.values) if self.beliefs.chance_facts else 0))
            node = made[key] = source.targets[observation] = Draft(stage.step.operator)
            self.pending.append(node)
            openings = self.openings(node, stage, owed or belief)
            source, observation, belief, owed = openings.pop(stage.taken.observation)
            self.pending += openings.values()
        self.pending.append(OpenBranch(source, observation, belief, owed))
        if self.beliefs.chance_facts:  # Any earlier, and the new steps could join themselves.
            self.by_key.update(made)
        return True

    def openings(self, node: Draft, stage: Stage, owed: Belief) -> dict[Observation, OpenBranch]:
        beliefs, (operator, draw) = self.beliefs, stage.step
        openings = {part.observation: OpenBranch(node, part.observation, part.belief, None) for part in stage.parts}
        if beliefs.chance_facts:
            for _, rest, _ in beliefs.split(beliefs.after(owed, operator, draw), beliefs.operators[operator].observes):
                observation = part_with(stage.parts, beliefs.state(rest, set())).observation
                openings[observation] = OpenBranch(node, observation, openings[observation].belief, rest)
        return openings

    def weak_plan(self, belief: Belief, real: Facts) -> list[Stage] | None:
        """Returns steps that make progress if `real` is the real state, or None if the belief is a dead end."""
        self.budget.status = f"{self.count:,} steps planned, {len(self.dead_ends):,} dead ends"
        # Until there is a dead end, a weak plan may stop once it has learnt something, or reached one more goal.
        hasty = not self.dead_ends and not self.beliefs.chance_facts
        goal = self.next_goal(belief) if hasty and belief.unknown_count() else self.goal
        states = [real]
        while (steps := self.samples.search(states, goal)) is not None:
            simulation = Simulation(self.beliefs, belief, steps, real, self.finished)
            if any(self.is_dead_end(part.belief) for stage in simulation.stages for part in stage.parts):
                break
            if (state := simulation.counterexample(goal)) is None:
                return simulation.stages
            if state in states:
                break
            learning = [place for place, stage in enumerate(simulation.stages, 1) if len(stage.parts) > 1]
            if hasty and learning and len(states) >= FEW_SAMPLES:
                return simulation.stages[: learning[-1]]
            states.append(state)
        else:
            return None
        steps = finish(search_beliefs(self.beliefs, self.samples, belief, real, self.is_dead_end))
        return None if steps is None else Simulation(self.beliefs, belief, steps, real, self.finished).stages

    def next_goal(self, belief: Belief) -> Condition:
        """Returns the conjunction of the agenda's goals, up to the first that is not known to hold."""
        first = next(place for place, goal in enumerate(self.agenda) if not self.beliefs.knows(goal, belief))
        return conjunction(self.agenda[: first + 1])

    def close(self, node: Draft) -> None:
        assert node.operator is not None
        node.targets = {observation: target.final() for observation, target in node.targets.items()}
        first, *others = node.targets.values()
        if all(other is first for other in others):
            node.targets = {(): first}
            if first.region and not self.beliefs.operators[node.operator].outcomes[0]:  # it senses to no purpose
                node.replacement = first
                return
        branches = [(observation, target.region) for observation, target in node.targets.items()]
        node.region = self.regions.add(node, node.operator, branches)

    def describe(self, node: Draft) -> tuple[Atom, list[tuple[Test, Draft | None]]]:
        assert node.operator is not None
        facts = self.beliefs.task.facts
        tests = [tuple((facts[fact], value) for fact, value in observation) for observation in node.targets]
        targets = [None if target.final() is self.stop else target.final() for target in node.targets.values()]
        return self.beliefs.operators.step(node.operator), list(zip([*tests[:-1], ()], targets, strict=True))
