"""
Plan-space search: best first over partial plans, mending one flaw of each in every way that it can be.

No order of flaws suits all domains, so several searches take turns. Each is complete by itself.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

from strobe.planning._classical import StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.partial_plans import FINISH, OpenCondition, PartialPlan, Refiner, Threat
from strobe.planning.errors import NoPlan
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.problems import Problem
from strobe.planning.plans.partial_order import PartialOrderPlan

Strategy = Callable[[Refiner, PartialPlan], OpenCondition | Threat]
REFINEMENTS_BEFORE_STATE_SEARCH = 500


def solve(problem: Problem, budget: Budget) -> PartialOrderPlan:
    grounding = Grounding(problem, budget)
    task = grounding.task
    space = StateSpace(task, budget)
    if space.rules_out(task.init):
        raise NoPlan
    refiner = Refiner(grounding, space, task.init, budget)
    root = PartialPlan().needing(FINISH, task.goal)
    strategies = (_hardest_local, 2), (_hardest_local, 1), (_most_constrained, 2), (_most_constrained_local, 1)
    searches = [_search(refiner, root, strategy, weight) for strategy, weight in strategies]
    for tried, plans in enumerate(zip(*searches, strict=False)):
        for plan in filter(None, plans):
            return refiner.finished(plan, problem.goal)
        # PartialPlan plans can grow for ever, so only a search of the states can show that none will be finished.
        if tried == REFINEMENTS_BEFORE_STATE_SEARCH and space.search(task.init) is None:
            break
    raise NoPlan


def _search(refiner: Refiner, root: PartialPlan, next_flaw: Strategy, weight: int) -> Iterator[PartialPlan | None]:
    """Yields None for each plan that it refines, and then one without flaws."""
    budget, serial = refiner.budget, count()
    frontier: list[tuple[float, float, int, PartialPlan]] = [(0, 0, 0, root)]
    while frontier:
        plan = heappop(frontier)[-1]
        if not plan.needs and not plan.threats:
            yield plan
            return
        budget.status = f"{len(frontier):,} partial plans; the best has {len(plan.operators) - 2} steps"
        for child in refiner.refinements(plan, next_flaw(refiner, plan)):
            budget.spend(3_000 + 30 * len(child.operators) * (2 + len(child.needs)))
            if (remaining := weight * _remaining(refiner, child)) < inf:
                budget.hold(700 + 50 * len(child.operators) + 8 * (len(child.links) + len(child.needs)))
                rank = len(child.operators) + remaining, remaining + len(child.needs), -next(serial)
                heappush(frontier, (*rank, child))
        yield None


def _local_needs(plan: PartialPlan) -> list[OpenCondition]:
    """Returns the open conditions of the step that most recently gained one."""
    return [need for need in plan.needs if need.step == plan.needs[-1].step]


def _fewest_refinements(refiner: Refiner, plan: PartialPlan, needs: list[OpenCondition]) -> OpenCondition | Threat:
    flaws: list[OpenCondition | Threat] = [*reversed(plan.threats), *needs]
    refiner.budget.spend(50 * len(flaws) * len(plan.operators))
    return min(flaws, key=lambda flaw: refiner.count_refinements(plan, flaw))


def _hardest_local(refiner: Refiner, plan: PartialPlan) -> OpenCondition | Threat:
    if plan.threats:
        return _fewest_refinements(refiner, plan, [])
    return max(_local_needs(plan), key=lambda need: refiner.distance(need.wanted))


def _most_constrained(refiner: Refiner, plan: PartialPlan) -> OpenCondition | Threat:
    return _fewest_refinements(refiner, plan, list(reversed(plan.needs)))


def _most_constrained_local(refiner: Refiner, plan: PartialPlan) -> OpenCondition | Threat:
    return _fewest_refinements(refiner, plan, _local_needs(plan))


def _remaining(refiner: Refiner, plan: PartialPlan) -> float:
    """Returns the additive estimate for the open conditions that no step of the plan could supply."""
    if any(not refiner.count_refinements(plan, threat) for threat in plan.threats):
        return inf
    return sum(
        refiner.distance(wanted)
        for step, wanted in plan.needs
        if not isinstance(wanted, int) or next(refiner.producers(plan, wanted, step), None) is None
    )
