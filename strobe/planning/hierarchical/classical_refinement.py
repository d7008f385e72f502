"""Refines a coarse classical plan: its steps stay in order, and a short search leads up to each."""

from collections.abc import Sequence

from strobe.planning._classical import StateLimitReached, StateSpace
from strobe.planning.budget import Budget
from strobe.planning.classical.forward import deorder, find_sequence
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import Atom
from strobe.planning.model.ground import Operator
from strobe.planning.model.problems import Problem
from strobe.planning.plans.partial_order import PartialOrderPlan

LONGEST_SEARCH = 10_000  # states, for one bridge


def refined(problem: Problem, outline: Sequence[Atom], budget: Budget) -> PartialOrderPlan:
    """Returns a plan that does the steps of `outline` in order or, if short searches find none, a fresh plan."""
    grounding = Grounding(problem, budget)
    task = grounding.task
    space = StateSpace(task, budget)
    if not outline or (sequence := _bridged(grounding, space, outline)) is None:
        sequence = find_sequence(grounding, space, task.init, task.goal)
    return deorder(grounding, sequence, task.init, problem.goal, budget)


def _bridged(grounding: Grounding, space: StateSpace, outline: Sequence[Atom]) -> list[int] | None:
    task = grounding.task
    state, sequence = task.init, []
    stops = [[index] for index in map(grounding.find, outline) if index is not None]
    for stop in [*stops, []]:
        try:
            bridge = space.search(state, grounding[stop[0]].precondition if stop else task.goal, limit=LONGEST_SEARCH)
        except StateLimitReached:
            return None
        if bridge is None:
            return None
        for index in [operator for operator, _ in bridge] + stop:
            state = _after(grounding[index], state)
            sequence.append(index)
    cost_of = grounding.cost if grounding.problem.uses_costs else None
    return space.trim(task.init, space.improve(task.init, sequence, task.goal, (), cost_of), task.goal)


def _after(operator: Operator, state: frozenset[int]) -> frozenset[int]:
    def is_true(literal: int) -> bool:
        return (literal >> 1 in state) != literal & 1

    effects = [effect for effect in operator.outcomes[0] if effect.condition.support(is_true) is not None]
    return state.difference(*(effect.deleted for effect in effects)).union(*(effect.added for effect in effects))
