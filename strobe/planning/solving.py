"""Solves, checks and reads a plan by the kind of its problem. Each planner is imported only when it is needed."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol

from strobe.planning.budget import Budget, or_default, within_python_limits
from strobe.planning.errors import InvalidPlan, ModelError
from strobe.planning.model.problems import Kind, Problem
from strobe.planning.model.wellformed import check_problem, nature, require_classical
from strobe.planning.plans.partial_order import PartialOrderPlan
from strobe.planning.plans.plan import Plan, read_atom, read_steps
from strobe.planning.plans.sequential import SequentialPlan

SETUP_FUEL = 40_000  # for what any planner does, however small the problem
SEQUENTIAL_KINDS = ("classical", "derived", "numeric")


def solve(
    problem: Problem,
    budget: Budget | None = None,
    *,
    search: Literal["forward", "plan-space"] = "forward",
    sharing: Literal["choice", "critic"] | None = None,
    priorities: Mapping[str, int] | None = None,
) -> Plan:
    """
    Returns a plan of the kind that the problem calls for. Without a budget the limit is 2 GB of memory, and a minute
    for a search in which numbers change.

    Raises `NoPlan` only if there is none, a `strobe.LimitError` if the budget runs out first, and `Undecided` if the
    search ends with neither a plan nor a proof.
    """
    with within_python_limits():
        check_problem(problem)
    return solve_checked(problem, or_default(budget), search, sharing, priorities)


def solve_checked(
    problem: Problem,
    budget: Budget,
    search: str = "forward",
    sharing: str | None = None,
    priorities: Mapping[str, int] | None = None,
) -> Plan:
    """Does what `solve` does, for a problem that is already known to be well-formed."""
    if search not in ("forward", "plan-space"):
        raise ValueError(f"search is 'forward' or 'plan-space', not {search!r}")
    if search == "plan-space":
        require_classical(problem, "plan-space search")
        if priorities:
            raise ModelError("priorities are not supported with plan-space search")
    if sharing and problem.kind != "hierarchical":
        raise ModelError(f"sharing is for hierarchical problems, and this one {nature(problem)}")
    if priorities and problem.kind not in ("classical", "hierarchical"):
        raise ModelError(f"priorities are for classical and hierarchical problems, and this one {nature(problem)}")
    budget.spend(SETUP_FUEL)
    with budget.scope(), budget.in_force(), within_python_limits():
        if priorities:
            from strobe.planning.hierarchical.priorities import by_levels

            return by_levels(problem, budget, priorities, sharing).popitem()[1]
        if problem.kind == "hierarchical":
            from strobe.planning.hierarchical import planner

            return planner.solve(problem, budget, sharing or None)
        return _planner_for(problem.kind, search)(problem, budget)


def _planner_for(kind: Kind, search: str) -> Callable[[Problem, Budget], Plan]:
    if kind in ("numeric", "derived"):
        from strobe.planning.numeric import planner as numeric

        return numeric.solve
    if kind == "temporal":
        from strobe.planning.temporal import planner as temporal

        return temporal.solve
    if kind == "sensorless":
        from strobe.planning.uncertain import sensorless

        return sensorless.solve
    if kind == "fully-observable":
        from strobe.planning.uncertain import strong_cyclic

        return strong_cyclic.solve
    if kind == "partially-observable":
        from strobe.planning.uncertain import contingent

        return contingent.solve
    if search == "plan-space":
        from strobe.planning.classical import plan_space

        return plan_space.solve
    from strobe.planning.classical import forward

    return forward.solve


def validate(problem: Problem, plan: Plan, budget: Budget | None = None, *, sharing: bool = False) -> None:
    """Raises `InvalidPlan`, with the reason, unless the plan solves the problem."""
    budget = or_default(budget)
    with budget.in_force(), within_python_limits():
        check_problem(problem)
        if sharing and problem.kind != "hierarchical":
            raise ModelError(f"sharing is for hierarchical problems, and this one is {problem.kind}")
        if problem.kind == "classical":
            _check_classical(problem, plan, budget)
        elif problem.features:
            _check_exactly(problem, plan, budget)
        elif problem.kind == "hierarchical":
            from strobe.planning.hierarchical.checker import check_hierarchical

            check_hierarchical(problem, plan, budget, sharing)
        else:
            from strobe.planning.uncertain.checker import check_uncertain

            check_uncertain(problem, plan, budget)


def _check_classical(problem: Problem, plan: Plan, budget: Budget | None) -> None:
    from strobe.planning.plans.partial_order_checker import check_partial_order
    from strobe.planning.plans.sequential_checker import check_sequence
    from strobe.planning.scheduling.checker import check_schedule
    from strobe.planning.scheduling.plan import Schedule

    match plan:
        case SequentialPlan():
            check_sequence(problem, plan.steps, budget)
        case PartialOrderPlan():
            check_partial_order(problem, plan, budget)
        case Schedule():
            check_partial_order(problem, plan.plan, budget)
            check_schedule(plan)
        case _:
            raise InvalidPlan(f"a {plan.kind} plan is not for a classical problem")


def _check_exactly(problem: Problem, plan: Plan, budget: Budget) -> None:
    from strobe.planning.numeric.checker import check_numeric
    from strobe.planning.temporal.checker import check_temporal
    from strobe.planning.temporal.plan import TemporalPlan

    if problem.kind == "temporal" and isinstance(plan, TemporalPlan):
        check_temporal(problem, plan.timed_steps, budget)
    elif problem.kind != "temporal" and isinstance(plan, SequentialPlan):
        check_numeric(problem, plan.steps, budget)
    else:
        raise InvalidPlan(f"a {plan.kind} plan is not for a problem that {nature(problem)}")


def read_plan(problem: Problem, text: str, file: str | None = None) -> Plan:
    """Reads a plan's JSON or its text. The text of a plan for a classical problem is read as a sequence."""
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("{"):
        return _read_json(problem, text, file)
    if problem.kind in SEQUENTIAL_KINDS:
        return SequentialPlan(tuple(read_steps(text, file)))
    return _reader_for(problem.kind).read_plan(problem, text, file)


def _read_json(problem: Problem, text: str, file: str | None) -> Plan:
    import json

    try:
        data = json.loads(text)
        if problem.kind in SEQUENTIAL_KINDS:
            return _classical_from_data(data)
        return _reader_for(problem.kind).plan_from_data(problem, data)
    except json.JSONDecodeError as fault:
        raise ModelError(f"this is not JSON: {fault.msg}").at(file, text, fault.pos) from None
    except KeyError as missing:
        raise ModelError(f"{file or 'the plan'} lacks the field {missing}") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as fault:
        raise ModelError(f"{file or 'the plan'} has a field of the wrong form: {fault}") from None


def _classical_from_data(data: dict[str, Any]) -> Plan:
    from strobe.planning.scheduling.plan import Schedule

    match data["kind"]:
        case SequentialPlan.kind:
            return SequentialPlan(tuple(map(read_atom, data["steps"])))
        case PartialOrderPlan.kind:
            return PartialOrderPlan.from_data(data)
        case Schedule.kind:
            return Schedule.from_data(data)
    raise ModelError(f"a plan of kind {data['kind']!r} is not for a classical problem")


class _PlanReader(Protocol):
    """A module that reads the plans for some kinds of problem."""

    def read_plan(self, problem: Problem, text: str, file: str | None) -> Plan: ...

    def plan_from_data(self, problem: Problem, data: dict[str, Any]) -> Plan: ...


def _reader_for(kind: Kind) -> _PlanReader:
    if kind == "hierarchical":
        from strobe.planning.hierarchical import reading as hierarchical

        return hierarchical
    if kind == "temporal":
        from strobe.planning.temporal import plan as temporal

        return temporal
    from strobe.planning.uncertain import reading as uncertain

    return uncertain
