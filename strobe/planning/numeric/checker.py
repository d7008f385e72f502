"""Checks a sequence for a problem with numbers or derived predicates, by doing its steps in exact arithmetic."""

from collections.abc import Sequence

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.model.semantics import resolve
from strobe.planning.model.worlds import World

STEP_FUEL = 2_000


def check_numeric(problem: Problem, steps: Sequence[Atom], budget: Budget) -> float | None:
    """Returns the value of any metric. Raises `InvalidPlan` unless the steps work and reach the goal."""
    return check_from(World.initial(problem, budget), steps).score(len(steps))


def check_from(world: World, steps: Sequence[Atom]) -> World:
    """Returns the state that the steps leave. Raises `InvalidPlan` unless they work and reach the goal."""
    for number, step in enumerate(steps, 1):
        world.budget.spend(STEP_FUEL)
        try:
            world = world.following(resolve(world.problem, step)[0], step)
        except InvalidPlan as fault:
            raise InvalidPlan(f"step {number}: {fault.message}") from None
    if (missing := world.lacks(world.problem.goal, {})) is not None:
        raise InvalidPlan(f"the goal {missing} does not hold at the end")
    return world
