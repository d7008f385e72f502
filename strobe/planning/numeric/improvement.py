"""Derives sequences of operators from one that is known: better ones, and ones that work in a changed world."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from strobe.errors import OutOfMemory
from strobe.planning._classical import StateLimitReached, StateSpace
from strobe.planning.classical.forward import WEIGHING_FUEL, cheapened, spare_effort
from strobe.planning.errors import InvalidPlan, Undecided
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.problems import Metric

Candidate = TypeVar("Candidate")

BRIDGE_STATES, MAX_BRIDGES = 400, 10


def improvements(grounding: Grounding, space: StateSpace, plan: list[int]) -> Iterator[list[int]]:
    """Yields sequences that may have a better metric than the valid `plan`."""
    start, effort = grounding.task.init, spare_effort(grounding.budget) // 2
    if grounding.problem.metric is None or WEIGHING_FUEL * len(grounding) > effort:
        return
    costs = [max(price, 0) for price in space.prices(start)]
    yield (plan := cheapened(space, costs, start, plan, grounding.goal, (), effort))
    with suppress(OutOfMemory):
        yield space.optimise(start, plan, effort)


def patched(grounding: Grounding, space: StateSpace, old: Iterable[int]) -> list[int] | None:
    """
    Returns a plan that keeps the operators of `old` where a short search can make them applicable.

    Returns None if no short search leads on from them to the goal.
    """
    start = grounding.task.init
    plan, state = space.after(start, [])
    bridges = 0
    for operator in old:
        done, after = space.after(state, [operator])
        if not done and (bridges := bridges + 1) <= MAX_BRIDGES:
            with suppress(StateLimitReached):
                moves = space.search(state, grounding.packed.operator(operator)[0], None, BRIDGE_STATES) or []
                done, after = space.after(state, [*(index for index, _ in moves), operator])
        plan, state = plan + done, after
    try:
        ending = space.search(state, None, None, BRIDGE_STATES)
    except StateLimitReached:
        return None
    return None if ending is None else space.trim(start, [*plan, *(index for index, _ in ending)])


def best(
    candidates: Iterable[Candidate], check: Callable[[Candidate], float | None], metric: Metric | None
) -> tuple[Candidate, float | None]:
    """
    Returns the first of the valid candidates that have the best metric, and its value. `check` gives that value.

    The search rounds its numbers, so its plans are checked in exact arithmetic before anyone sees them.
    """
    valid, reason = [], ""
    for candidate in dict.fromkeys(candidates):
        try:
            valid.append((candidate, check(candidate)))
        except InvalidPlan as fault:
            reason = fault.message
    if not valid:
        raise Undecided(f"the model needs more than the search's 11 digits, whose plan fails exactly: {reason}")
    sign = -1 if metric is not None and metric.maximize else 1
    return min(valid, key=lambda scored: (scored[1] is None, sign * (scored[1] or 0)))
