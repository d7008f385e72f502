"""Schedules a partial-order plan, given how long each step takes and what it uses meanwhile."""

import sys
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import isfinite, lcm
from numbers import Real
from typing import TypeVar

from strobe.planning.budget import Budget
from strobe.planning.errors import ModelError, NoPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.plans.partial_order import PartialOrderPlan
from strobe.planning.plans.plan import read_atom
from strobe.planning.scheduling.plan import Schedule, Slot
from strobe.planning.scheduling.resource_scheduling import Jobs, Search

Value = TypeVar("Value")
# A table is keyed by steps, as atoms or as text, or by the names of actions.
ByStep = Mapping[str, Value] | Mapping[Atom, Value] | Mapping[str | Atom, Value] | Callable[[Atom], Value]
Pair = tuple[int, int]


def schedule(
    plan: PartialOrderPlan,
    durations: ByStep[float],
    uses: ByStep[Mapping[str, float]] | None = None,
    capacities: Mapping[str, float] | None = None,
    budget: Budget | None = None,
) -> Schedule:
    """Starts each step as early as the orderings and the resources allow. A step gives back what it uses."""
    if not isinstance(plan, PartialOrderPlan):
        raise ModelError(f"only a partial-order plan can be scheduled, and this one is {plan.kind}")
    capacities = dict(capacities or {})
    lengths = [
        _exact(f"the duration of {step}", found)
        for step, found in zip(plan.steps, _for_each(plan.steps, durations), strict=True)
    ]
    used = [dict(found or {}) for found in _for_each(plan.steps, uses or {})]
    if sum(lengths) > sys.float_info.max:
        raise ModelError("the durations add up to more than a float can hold")
    limits = {name: _exact(f"the capacity of {name}", amount) for name, amount in capacities.items()}
    demands = [_demand(step, amounts, limits) for step, amounts in zip(plan.steps, used, strict=True)]
    if not all(0 < first < second <= len(plan.steps) for first, second in plan.orderings):
        raise ModelError("the plan's orderings must go forward in its list of steps")

    # In whole ticks and whole units, sums are exact.
    ticks = lcm(*(length.denominator for length in lengths))
    units = lcm(*(amount.denominator for table in (limits, *demands) for amount in table.values()))
    orderings = [(first - 1, second - 1) for first, second in plan.orderings]
    jobs = Jobs(
        [int(length * ticks) for length in lengths],
        [
            {name: int(amount * units) for name, amount in demand.items() if amount and length}
            for demand, length in zip(demands, lengths, strict=True)
        ],
        {name: int(limit * units) for name, limit in limits.items()},
        *_neighbours(len(lengths), orderings),
    )
    search = Search(jobs, budget or Budget())
    order = sorted(range(len(lengths)), key=search.best.__getitem__)
    handovers = _handovers(jobs, search.best, order)
    jobs = Jobs(*jobs[:3], *_neighbours(len(lengths), [*orderings, *handovers]))
    starts, to_follow = jobs.earliest(order), jobs.mirrored().earliest(reversed(order))
    makespan = jobs.makespan(starts)

    def time(count: int) -> float:
        return count / ticks if count % ticks else count // ticks

    slots = [
        Slot(time(start), time(length), time(makespan - rest - length - start), amounts)
        for start, length, rest, amounts in zip(starts, jobs.durations, to_follow, used, strict=True)
    ]
    numbered = tuple((first + 1, second + 1) for first, second in handovers)
    path = tuple(job + 1 for job in _critical_path(jobs, starts))
    return Schedule(plan, tuple(slots), capacities, numbered, path, search.proved)


def _for_each(steps: Sequence[Atom], table: ByStep[Value]) -> list[Value | None]:
    if callable(table):
        return [table(step) for step in steps]
    entries = {
        (read_atom(key) if "(" in key else key.lower()) if isinstance(key, str) else key: value
        for key, value in table.items()
    }
    return [entries.get(step, entries.get(step.name)) for step in steps]


def _exact(what: str, number: object) -> Fraction:
    if number is None:
        raise ModelError(f"{what} is not given")
    if not isinstance(number, Real) or isinstance(number, bool) or not isfinite(number) or number < 0:
        raise ModelError(f"{what} must be a finite number and not negative, unlike {number!r}")
    return Fraction(str(number))  # 0.1 means a tenth


def _demand(step: Atom, amounts: Mapping[str, float], limits: Mapping[str, Fraction]) -> dict[str, Fraction]:
    demand = {name: _exact(f"the amount of {name} for {step}", amount) for name, amount in amounts.items()}
    for name, amount in demand.items():
        if name not in limits:
            raise ModelError(f"the capacity of {name}, which {step} uses, is not given")
        if amount > limits[name]:
            raise NoPlan(f"no schedule exists: {step} uses {float(amount):g} of {name}, of {float(limits[name]):g}")
    return demand


def _neighbours(count: int, pairs: Sequence[Pair]) -> tuple[list[list[int]], list[list[int]]]:
    predecessors: list[list[int]] = [[] for _ in range(count)]
    successors: list[list[int]] = [[] for _ in range(count)]
    for first, second in pairs:
        predecessors[second].append(first)
        successors[first].append(second)
    return predecessors, successors


def _handovers(jobs: Jobs, starts: Sequence[int], order: Sequence[int]) -> list[Pair]:
    """Returns orderings that pass each unit of a resource from job to job, so that no delay can overload it."""
    holders = {name: {-1: capacity} for name, capacity in jobs.capacities.items()}  # -1 is nobody yet
    earlier: dict[int, int] = {}
    pairs = []
    for job in order:
        before = 0
        for other in jobs.predecessors[job]:
            before |= earlier[other] | 1 << other
        for name, wanted in jobs.demands[job].items():
            ends = {other: 0 if other < 0 else starts[other] + jobs.durations[other] for other in holders[name]}
            # It costs no slack to take from a job that comes first anyway.
            givers = [
                (other < 0 or not before >> other & 1, end, other) for other, end in ends.items() if end <= starts[job]
            ]
            holders[name][job] = wanted
            for _, _, giver in sorted(givers):
                if not wanted:
                    break
                taken = min(wanted, holders[name][giver])
                wanted -= taken
                holders[name][giver] -= taken
                if not holders[name][giver]:
                    del holders[name][giver]
                if giver >= 0 and not before >> giver & 1:
                    before |= earlier[giver] | 1 << giver
                    pairs.append((giver, job))
        earlier[job] = before
    return sorted(pairs)


def _critical_path(jobs: Jobs, starts: Sequence[int]) -> list[int]:
    path = []
    time, candidates = jobs.makespan(starts), list(reversed(range(len(starts))))
    while critical := [job for job in candidates if starts[job] + jobs.durations[job] == time]:
        path.append(critical[0])
        time, candidates = starts[path[-1]], list(jobs.predecessors[path[-1]])
    return path[::-1]
