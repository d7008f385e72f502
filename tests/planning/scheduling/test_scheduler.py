"""Times, resources, the critical path and slack."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from strobe.planning import (
    Action,
    And,
    Atom,
    Domain,
    InvalidPlan,
    ModelError,
    NoPlan,
    Problem,
    read_plan,
    schedule,
    solve,
    validate,
)
from tests.planning.classical_models import linearisations


def project(needs):
    """A problem with one step for each job, and its plan."""
    actions = [Action(job, (), And(tuple(map(Atom, before))), Atom(job)) for job, before in needs.items()]
    problem = Problem("project", Domain("project", actions), goal=And(tuple(map(Atom, needs))))
    return problem, solve(problem)


CARS, PLAN = project(
    {
        f"{job}{car}": [f"{before}{car}"] if before else []
        for car in "12"
        for job, before in zip("ewi", ["", "e", "w"], strict=True)
    }
)
DURATIONS = {"e1": 30, "w1": 30, "i1": 10, "e2": 60, "w2": 15, "i2": 10}
USES = {job: {{"e": "hoist", "w": "station", "i": "inspector"}[job[0]]: 1} for job in DURATIONS}
CAPACITIES = {"hoist": 1, "station": 1, "inspector": 2}


def summary(timed):
    times = {step.name: (slot.start, slot.slack) for step, slot in zip(PLAN.steps, timed.slots, strict=True)}
    return timed.makespan, [PLAN.steps[number - 1].name for number in timed.critical_path], times


def test_the_critical_path_method():
    timed = schedule(PLAN, DURATIONS)
    times = {"e1": (0, 15), "w1": (30, 15), "i1": (60, 15), "e2": (0, 0), "w2": (60, 0), "i2": (75, 0)}
    assert summary(timed) == (85, ["e2", "w2", "i2"], times)
    validate(CARS, timed)


def test_one_hoist():
    timed = schedule(PLAN, DURATIONS, USES, CAPACITIES)
    assert summary(timed)[:2] == (115, ["e1", "e2", "w2", "i2"])
    assert timed.optimal
    assert read_plan(CARS, timed.to_json()) == timed
    validate(CARS, read_plan(CARS, timed.to_text()))
    assert timed.to_dot().count("style=bold") == 4


def test_fractions_add_up_exactly():
    assert schedule(PLAN, lambda step: 0.1).slots[-1].slack == 0


def test_a_step_overrides_its_action():
    assert schedule(PLAN, {**DURATIONS, "(E2)": 1}).makespan == 70


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (({"e1": 1},), ModelError, "is not given"),
        (({**DURATIONS, "e1": -1},), ModelError, r"the duration of \(e1\) must be a finite number"),
        (({**DURATIONS, "e1": float("nan")},), ModelError, "must be a finite number"),
        ((dict.fromkeys(DURATIONS, 1e308),), ModelError, "more than a float can hold"),
        ((DURATIONS, USES, {}), ModelError, "the capacity of hoist"),
        ((DURATIONS, USES, {**CAPACITIES, "hoist": 0.5}), NoPlan, "no schedule exists"),
    ],
)
def test_bad_tables(arguments, error, message):
    with pytest.raises(error, match=message):
        schedule(PLAN, *arguments)


def with_slot(timed, job, **fields):
    slots = zip(PLAN.steps, timed.slots, strict=True)
    return replace(timed, slots=tuple(replace(slot, **fields) if step.name == job else slot for step, slot in slots))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda timed: with_slot(timed, "w1", start=29), "before step . has ended"),
        (lambda timed: with_slot(timed, "i1", slack=99), "has a slack of"),
        (lambda timed: with_slot(timed, "i1", duration=-1), "negative"),
        (lambda timed: with_slot(timed, "w1", uses={"hoist": 1}), "2 of hoist are in use at 30, of 1"),
        (lambda timed: replace(timed, slots=timed.slots[1:]), "5 slots for 6 steps"),
        (lambda timed: replace(timed, critical_path=timed.critical_path[1:]), "the critical path breaks"),
        (lambda timed: replace(timed, critical_path=timed.critical_path[:-1]), "does not reach the end"),
        (lambda timed: replace(timed, plan=replace(PLAN, orderings=())), "is not ordered"),
    ],
)
def test_wrong_schedules(spoil, reason):
    with pytest.raises(InvalidPlan, match=reason):
        validate(CARS, spoil(schedule(PLAN, DURATIONS, USES, CAPACITIES)))


def makespan_of_list(steps, needs, durations, uses, capacity):
    ends, load = {}, [0] * (1 + sum(durations.values()))
    for (job,) in steps:
        start = max([ends[before] for before in needs[job]], default=0)
        while any(level + uses[job]["crew"] > capacity for level in load[start : start + durations[job]]):
            start += 1
        ends[job] = start + durations[job]
        for time in range(start, ends[job]):
            load[time] += uses[job]["crew"]
    return max(ends.values())


def random_project(random, count):
    jobs = [f"job{number}" for number in range(count)]
    pairs = [pair for pair in combinations(jobs, 2) if random.random() < 1.2 / count]
    needs = {job: [first for first, second in pairs if second == job] for job in jobs}
    return needs, {job: random.randrange(6) for job in jobs}, {job: {"crew": random.randrange(4)} for job in jobs}


def test_small_schedules_are_the_shortest():
    for seed in range(40):
        needs, durations, uses = random_project(Random(seed), 6)
        problem, plan = project(needs)
        timed = schedule(plan, durations, uses, {"crew": 4})
        validate(problem, timed)
        best = min(makespan_of_list(steps, needs, durations, uses, 4) for steps in linearisations(plan))
        assert (timed.makespan, timed.optimal) == (best, True), seed


def test_a_large_schedule_is_valid():
    needs, durations, uses = random_project(Random(0), 150)
    problem, plan = project(needs)
    validate(problem, schedule(plan, durations, uses, {"crew": 5}))


def test_a_makespan_that_is_no_number_is_wrong():
    timed = schedule(PLAN, DURATIONS)
    with pytest.raises(InvalidPlan, match="not at nan"):
        type(timed).from_data({**timed.to_data(), "makespan": float("nan")})
