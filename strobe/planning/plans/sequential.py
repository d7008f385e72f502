"""Plans that are a plain sequence of steps, and their checker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.model.semantics import cost_of, successors, unmet
from strobe.planning.plans.plan import Plan, digraph, dot_text


@dataclass(frozen=True)
class SequentialPlan(Plan):
    kind = "sequential"
    steps: tuple[Atom, ...]

    def to_text(self) -> str:
        return "\n".join([*map(str, self.steps), f"; {count_steps(self.steps)}"])

    def to_data(self) -> dict[str, Any]:
        return {"steps": [str(step) for step in self.steps]}

    def to_dot(self) -> str:
        nodes = [f"{number} [label={dot_text(step)}]" for number, step in enumerate(self.steps, 1)]
        return digraph([*nodes, *(f"{number} -> {number + 1}" for number in range(1, len(self.steps)))])


def count_steps(steps: Sequence[Atom]) -> str:
    return f"{len(steps)} step{'s' * (len(steps) != 1)}"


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
