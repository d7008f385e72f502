"""
One sequence for every possible start and outcome.

Three searches take turns. All plan for a few sample states and add a sample wherever the plan fails. The first plans
afresh each time, which gives short plans and can prove that there is none. The second keeps its steps and appends more
for the states that are left, so it needs few samples at a time. The third does the same after coercing the world into
as few states as it easily can. Those two may reach a dead end, and then they drop out.
"""

from collections.abc import Generator

from strobe.planning._classical import StateLimitReached
from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.model.problems import Problem
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.uncertain.belief_search import Search, search_beliefs
from strobe.planning.uncertain.beliefs import Belief, Beliefs
from strobe.planning.uncertain.partial_states import Facts
from strobe.planning.uncertain.sampling import Samples, Step
from strobe.planning.uncertain.simulation import Simulation

FIRST_LIMIT = 1_000  # states in one turn; raised whenever it falls short
HEAD_START = 20_000_000  # fuel, for the search whose plans are shorter
SHORTENING_FUEL = 20_000_000


def solve(problem: Problem, budget: Budget) -> SequentialPlan:
    planner = _Planner(Beliefs(problem, budget))
    afresh = planner.afresh()
    spent = {afresh: 0, planner.appending(planner.beliefs.start, []): HEAD_START, planner.coercing(): HEAD_START}
    while True:
        search, before = min(spent, key=spent.__getitem__), budget.spent
        try:
            next(search)
            spent[search] += budget.spent - before
        except StopIteration as stop:
            if stop.value is not None:
                steps = planner.shortened([step.operator for step in stop.value])
                return SequentialPlan(tuple(map(planner.beliefs.operators.step, steps)))
            if search is afresh:
                raise NoPlan from None
            del spent[search]


class _Planner:
    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs, self.goal, self.budget = beliefs, beliefs.task.goal, beliefs.budget
        self.samples = Samples(beliefs, sensing=False)

    def afresh(self) -> Search:
        """
        Plans from the start for ever more sample states, until a plan suits every state or none suits the samples.
        """
        start = self.beliefs.start
        steps: list[Step] | None = []
        states: list[Facts] = []
        while steps is not None:
            if (state := Simulation(self.beliefs, start, steps).counterexample(self.goal)) is None:
                break
            if state in states:  # the plan fails only if some chance fact differs from one step to another
                return (yield from search_beliefs(self.beliefs, self.samples, start, None, lambda _: False))
            states.append(state)
            steps = yield from self.search_samples(states)
        return steps

    def coercing(self) -> Search:
        """Repeats each operator for as long as that leaves fewer facts unknown, like walking until a wall is met."""
        beliefs, belief = self.beliefs, self.beliefs.start
        plan: list[Step] = []
        length = -1
        while length < len(plan):
            length = len(plan)
            for operator in range(len(beliefs.operators)):
                yield
                ahead, repeats, seen = belief, 0, set()
                while beliefs.knows(beliefs.operators[operator].precondition, ahead):
                    ahead, repeats = beliefs.after(ahead, operator), repeats + 1
                    if ahead.unknown_count() < belief.unknown_count():
                        plan += [Step(operator)] * repeats
                        belief, repeats = ahead, 0
                    if (possible := frozenset(ahead.values)) in seen or repeats > len(beliefs.varying):
                        break
                    seen.add(possible)
        return (yield from self.appending(belief, plan)) if plan else None

    def appending(self, belief: Belief, plan: list[Step]) -> Search:
        """
        Extends `plan`, which leads to `belief`, with steps for the states that lack the goal. Returns None if stuck.
        """
        beliefs = self.beliefs
        while (worst := beliefs.worst(self.goal, belief)) is not None:
            done = beliefs.truth(self.goal, belief.values)
            states = [beliefs.state(belief, worst)]
            while True:  # until the steps are possible everywhere, and spoil no state that had the goal
                if (steps := (yield from self.search_samples(states))) is None:
                    return None
                simulation = Simulation(beliefs, belief, steps)
                if (state := simulation.counterexample(self.goal, among=done)) is None:
                    if beliefs.truth(self.goal, simulation.end.values) != done:
                        break
                    state = simulation.counterexample(self.goal)
                if state is None or state in states:
                    return None
                states.append(state)
            self.budget.hold(100 * len(steps))
            plan += steps
            belief = simulation.end
        return plan

    def search_samples(self, states: list[Facts]) -> Generator[None, None, list[Step] | None]:
        limit = FIRST_LIMIT
        while True:
            yield
            self.budget.status = f"planning for {len(states):,} sample states"
            try:
                return self.samples.search(states, self.goal, limit)
            except StateLimitReached:
                limit = min(4 * limit, 1 << 31)

    def shortened(self, plan: list[int]) -> list[int]:
        """Returns the plan without the steps that it does not need, as far as a little more work finds them."""
        budget, belief = self.budget, self.beliefs.start
        budget.status = f"shortening a plan of {len(plan):,} steps"
        allowed = budget.spent + min(SHORTENING_FUEL, budget.spent, ((budget.fuel or 1 << 60) - budget.spent) // 2)
        kept: list[int] = []
        rest = plan[::-1]
        while rest and budget.spent < allowed and budget.elapsed < 0.8 * (budget.seconds or 1e18):
            after = self.beliefs.after(belief, operator := rest.pop())
            if after.values == belief.values:
                continue
            if (shorter := self.what_remains(belief, rest[::-1])) is not None:
                rest = shorter[::-1]
            else:
                kept.append(operator)
                belief = after
        return kept + rest[::-1]

    def what_remains(self, belief: Belief, plan: list[int]) -> list[int] | None:
        """Returns those steps of `plan` that are possible from the belief, or None if they do not reach the goal."""
        beliefs, possible = self.beliefs, []
        for operator in plan:
            self.budget.spend(50)
            if beliefs.knows(beliefs.operators[operator].precondition, belief):
                belief = beliefs.after(belief, operator)
                possible.append(operator)
        return possible if beliefs.knows(self.goal, belief) else None
