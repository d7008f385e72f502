"""The default planner: heuristic forward search, and then deordering."""

from collections.abc import Collection, Iterable, Sequence, Set
from contextlib import suppress

from strobe.errors import OutOfMemory
from strobe.planning._classical import StateLimitReached, StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.deordering import Deordering, assemble
from strobe.planning.errors import NoPlan
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import Formula
from strobe.planning.model.ground import Condition
from strobe.planning.model.problems import Problem
from strobe.planning.plans.partial_order import PartialOrderPlan

SECOND_SEARCH_STATES = 10  # for each step of the first plan
SECOND_SEARCH_EFFORT = 1_500_000  # states times operators
CHEAPENING_FUEL = 10_000_000
WEIGHING_FUEL = 150  # for each operator
FUEL_PER_SECOND = 30_000_000  # on a slow machine
DEAREST_STEP_WEIGHT, MAX_WEIGHT = 100, 1_000


def solve(problem: Problem, budget: Budget) -> PartialOrderPlan:
    grounding = Grounding(problem, budget)
    task = grounding.task
    plan = find_sequence(grounding, StateSpace(task, budget), task.init, task.goal)
    return deorder(grounding, plan, task.init, problem.goal, budget)


def find_sequence(
    grounding: Grounding, space: StateSpace, start: Collection[int], goal: Condition, forbidden: Collection[int] = ()
) -> list[int]:
    """
    Returns the operators of a short plan from `start` to `goal` that uses none of `forbidden`, or raises `NoPlan`.
    """
    if (moves := space.search(start, goal, forbidden)) is None:
        raise NoPlan
    plan = space.trim(start, [operator for operator, _ in moves], goal)
    # Landmarks can lead a search to meet its goals one by one, so a brief search without them may find a shorter plan.
    if len(plan) < (states := min(SECOND_SEARCH_STATES * len(plan), SECOND_SEARCH_EFFORT // (1 + len(grounding)))):
        with suppress(StateLimitReached):
            moves = space.search(start, goal, forbidden, states, landmarks=False) or moves
            other = space.trim(start, [operator for operator, _ in moves], goal)
            plan = min(plan, other, key=lambda steps: (sum(map(grounding.cost, steps)), len(steps)))
    cost_of = grounding.cost if grounding.problem.uses_costs else None
    if cost_of is not None:
        effort = spare_effort(grounding.budget)
        if WEIGHING_FUEL * len(grounding) <= effort and any(map(grounding.cost, plan)):
            plan = cheapened(space, grounding.costs, start, plan, goal, forbidden, effort)
    return space.trim(start, space.improve(start, plan, goal, forbidden, cost_of), goal)


def spare_effort(budget: Budget) -> int:
    """Returns the fuel to spend on improving a plan: at most a quarter of what is left, so as not to lose it."""
    effort = CHEAPENING_FUEL
    if budget.fuel is not None:
        effort = min(effort, (budget.fuel - budget.spent) // 4)
    if budget.seconds is not None:
        effort = int(min(effort, (budget.seconds - budget.elapsed) * FUEL_PER_SECOND / 4))
    return effort


def cheapened(
    space: StateSpace,
    costs: Sequence[float],
    start: Collection[int],
    plan: list[int],
    goal: Condition,
    forbidden: Collection[int],
    effort: int,
) -> list[int]:
    """Returns the cheapest of `plan` and the plans that a brief anytime A* search finds."""
    if not any(costs[index] for index in plan) or min(costs) == max(costs):
        return plan
    # The search needs small whole numbers. A step that is free weighs a little, so that it makes no plateau.
    unit = max(costs[index] for index in plan) / DEAREST_STEP_WEIGHT
    weights = [1 + int(min(cost / unit, MAX_WEIGHT - 1)) for cost in costs]
    try:
        found = space.cheaper(start, plan, goal, forbidden, weights, effort)
    except OutOfMemory:
        return plan
    plans = [plan, *(space.trim(start, other, goal) for other in found)]
    return min(plans, key=lambda steps: (sum(costs[index] for index in steps), len(steps)))


def deorder(
    grounding: Grounding, plan: Iterable[int], start: Set[int], goal: Formula, budget: Budget
) -> PartialOrderPlan:
    """Returns the partial-order plan that deordering a valid sequence gives."""
    steps, condition = [grounding[index] for index in plan], grounding.condition(goal)
    with budget.scope():
        deordering = Deordering(steps, start, condition, budget)
        return assemble(grounding, steps, deordering.links, deordering.later, goal)
