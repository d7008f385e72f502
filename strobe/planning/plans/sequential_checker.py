"""Checks a sequence of steps by doing them in turn."""

from collections.abc import Iterable

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.model.semantics import cost_of, successors, unmet


def check_sequence(problem: Problem, steps: Iterable[Atom], budget: Budget | None = None) -> float:
    """Does the steps in turn, and returns their cost. Raises `InvalidPlan` unless they work and reach the goal."""
    state, cost = problem.init, 0.0
    for number, step in enumerate(steps, 1):
        if budget is not None:
            budget.spend(5_000 + 5 * len(state))
        try:
            (state,) = successors(problem, step, state)
            cost += cost_of(problem, step)
        except InvalidPlan as fault:
            raise InvalidPlan(f"step {number}: {fault.message}") from None
    if (missing := unmet(problem, problem.goal, state, {})) is not None:
        raise InvalidPlan(f"the goal {missing} does not hold at the end")
    return cost
