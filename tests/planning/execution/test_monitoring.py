"""Action monitoring, whole-plan monitoring, repair, and continuous planning."""

from dataclasses import replace
from random import Random

import pytest
from click.testing import CliRunner

from strobe.cli import main
from strobe.planning import (
    And,
    Atom,
    Budget,
    ContinuousPlanner,
    InvalidPlan,
    ModelError,
    Monitor,
    NoPlan,
    load,
    parse,
    validate,
)
from strobe.planning.model.semantics import holds, successors
from tests.planning.classical_models import (
    BLOCKS,
    FACTS,
    ROADS,
    SUSSMAN,
    TRIP,
    atoms,
    moves,
    random_condition,
    random_problem,
    shortest,
    towers,
    works,
)

PROBLEM = parse(ROADS, TRIP)
DIRECT = atoms("go a b, go b c, go c d, go d e")
PLANNERS = pytest.mark.parametrize(
    "make",
    [Monitor, lambda problem, **named: Monitor(problem, watch="action", **named), ContinuousPlanner],
    ids=["plan", "action", "continuous"],
)


def flaws(planner):
    return [mend.flaw for mend in iter(planner.mend, None)]


def test_plan_monitoring_sees_trouble_ahead_and_rejoins():
    monitor = Monitor(PROBLEM, DIRECT)
    assert monitor.mend() is None
    monitor.perceive({"(road c d)": False})
    repair = monitor.mend()
    assert monitor.steps == atoms("go a b, go b x, go x y, go y d, go d e")
    assert repair[1:] == (atoms("go b x, go x y, go y d"), atoms("go b c, go c d"), atoms("go a b, go d e"))
    assert repair.cause == "the plan needs (road c d)"


def test_action_monitoring_goes_on_until_a_step_cannot_be_done():
    monitor = Monitor(PROBLEM, DIRECT, watch="action")
    monitor.perceive({"(road c d)": False, "(road c x)": True})
    for step in DIRECT[:2]:
        assert (monitor.mend(), monitor.next_step()) == (None, step)
        monitor.advance()
    assert monitor.mend().cause == "(go c d) cannot be done"
    assert monitor.steps == atoms("go c x, go x y, go y d, go d e")


def test_luck_skips_steps_and_a_setback_repeats_them():
    monitor = Monitor(PROBLEM, DIRECT)
    monitor.advance()
    monitor.advance()
    monitor.perceive({"(at c)": False, "(at b)": True})
    assert monitor.mend().added == atoms("go b c")
    monitor.perceive({("at", "b"): False, Atom("at", "d"): True})
    assert str(monitor.mend()) == "the world is ahead of the plan: drop (go b c) (go c d), keep 1 step"


def test_a_change_that_does_not_matter_changes_nothing():
    monitor = Monitor(PROBLEM, DIRECT)
    monitor.perceive({"(road x y)": False, "(seen y)": True})
    assert (monitor.mend(), monitor.steps) == (None, DIRECT)


def test_a_wrong_plan_is_not_followed():
    with pytest.raises(InvalidPlan, match=r"step 2: \(go b d\) cannot be done"):
        Monitor(PROBLEM, ["(go a b)", "(go b d)"])
    with pytest.raises(InvalidPlan, match="the goal does not hold"):
        Monitor(PROBLEM, DIRECT[:3])


@PLANNERS
def test_it_recovers_from_having_no_plan(make):
    planner = make(PROBLEM)
    planner.next_step()
    planner.perceive({"(road a b)": False})
    for _ in range(2):
        with pytest.raises(NoPlan):
            planner.next_step()
    planner.perceive({"(road a y)": True})
    assert (planner.next_step(), planner.steps) == (Atom("go", "a", "y"), atoms("go a y, go y d, go d e"))


@PLANNERS
@pytest.mark.parametrize(
    ("percept", "message"),
    [
        (["(at mars)"], "object mars"),
        (["(rain)"], "predicate rain"),
        ("(at a)", "a collection"),
        (None, "a collection"),
    ],
)
def test_a_bad_percept_is_refused_and_forgotten(make, percept, message):
    planner = make(PROBLEM)
    with pytest.raises(ModelError, match=message):
        planner.perceive(percept)
    assert (planner.state, planner.next_step()) == (PROBLEM.init, DIRECT[0])


def test_goals_come_and_go():
    planner = ContinuousPlanner(replace(parse(BLOCKS, SUSSMAN), goal=And()))
    assert planner.next_step() is None
    planner.add_goal("(on b c)")
    assert flaws(planner) == ["new goal", *["open condition"] * 4]
    planner.add_goal("(on a b)")
    assert flaws(planner).count("conflict") == 2
    assert planner.steps == atoms("unstack c a, stack b c, stack a b")
    planner.add_goal("(on b a)")
    with pytest.raises(NoPlan):
        planner.next_step()
    planner.drop_goal("(and (on b a) (on a b))")
    assert flaws(planner) == ["withdrawn link", "redundant step", "redundant step"]
    assert planner.steps == atoms("stack b c")
    with pytest.raises(ModelError, match="the object z is not declared"):
        planner.add_goal("(on z a)")
    with pytest.raises(ValueError, match="is not a goal"):
        planner.drop_goal("(on a c)")


def test_the_blocks_demo():
    lines = [line.strip() for line in CliRunner().invoke(main, ["demo", "blocks"]).output.splitlines()]
    story = [
        "conflict: (move d g b) goes before (move c f d), to protect (clear d)",
        "plan: (move d g b) (move c f d)",
        "unsupported link: start no longer gives (on d g) to (move d g b)",
        "extended link: finish gets (on d b) from start, not from (move d g b)",
        "redundant step: drop (move d g b)",
        "plan: (move c f d)",
        "open condition: finish gets (on c d) from a new step (move c a d)",
        "; The goal is reached.",
    ]
    assert [line for line in lines if line in story] == story


@PLANNERS
def test_random_changes_of_any_fact(make):
    """It fails exactly when no plan is left, and otherwise holds one that works, even if cut off while mending."""
    stuck = 0
    for seed in range(80):
        random = Random(seed)
        problem = random_problem(random)
        if shortest(problem) is None:
            continue
        planner, world, avoided = make(problem), problem.init, set()
        for _ in range(8):
            continuous = isinstance(planner, ContinuousPlanner)
            if random.random() < 0.6:
                planner.perceive(world := world ^ set(random.sample(FACTS, random.randint(1, 2))))
            if planner.steps and random.random() < 0.1:
                avoided.add(step := random.choice(planner.steps))
                planner.avoid(step)
            if continuous and random.random() < 0.3:
                planner.add_goal(random_condition(random, depth=1))
            if continuous and planner.goals and random.random() < 0.2:
                planner.drop_goal(random.choice(planner.goals))
            now = replace(problem, init=world, goal=And(planner.goals) if continuous else problem.goal)
            try:
                if continuous and random.random() < 0.4:
                    for _ in range(random.randrange(6)):
                        planner.mend()
                    continue
                step = planner.next_step()
            except NoPlan:
                assert shortest(now, avoided) is None, seed
                stuck += 1
                continue
            if continuous:
                validate(now, planner.plan())
            if make in (Monitor, ContinuousPlanner):
                assert works(now, planner.steps) and avoided.isdisjoint(planner.steps), seed
            if step is None:
                assert holds(now, now.goal, world, {}), seed
            elif random.random() < 0.6:
                assert step not in avoided
                planner.advance()
                (world,) = successors(problem, step, world)
                assert planner.state == world, seed
    assert stuck > 10


def reaches_the_goal_despite_a_meddler(planner, problem, random):
    world, meddlings = problem.init, 5
    for _ in range(500):
        if (step := planner.next_step()) is None:
            return holds(problem, problem.goal, world, {})
        planner.advance()
        (world,) = successors(problem, step, world)
        if meddlings and random.random() < 0.4:
            meddlings -= 1
            _, world = random.choice(list(moves(problem, world)))
        planner.perceive(world)
    return False


@PLANNERS
def test_random_disturbances_of_towers(make):
    for seed in range(15):
        problem = towers(8, random := Random(seed))
        assert reaches_the_goal_despite_a_meddler(make(problem), problem, random), seed


@PLANNERS
@pytest.mark.parametrize("name", ["gripper", "miconic-adl", "blocks"])
def test_random_disturbances_of_competition_problems(shared_planning, make, name):
    problem = load(*(shared_planning / "classical" / name / file for file in ("domain.pddl", "p03.pddl")))
    assert reaches_the_goal_despite_a_meddler(make(problem), problem, Random(1))


@PLANNERS
def test_a_long_life_does_not_use_up_the_memory(make):
    planner = make(PROBLEM, budget=Budget(memory=2 << 20))
    for turn in range(600):
        planner.perceive({"(road b c)": turn % 2 == 0, "(road a b)": turn % 3 != 0, "(road a x)": True})
        assert planner.next_step() is not None


@PLANNERS
def test_memory_does_not_grow_with_the_number_of_repairs(make, monkeypatch):
    monkeypatch.setattr("strobe.planning.execution.repair.REPAIRS_PER_GROUNDING", 10)
    random, budget, held = Random(0), Budget(), []
    problem = towers(7, random)
    planner = make(problem, budget=budget)
    for _ in range(400):
        planner.perceive(state := towers(7, random).init)
        planner.next_step()
        held.append(budget.held)
    assert max(held[300:]) < max(held[:100]) + 10_000
    while (step := planner.next_step()) is not None:
        (state,) = successors(problem, step, state)
        planner.advance()
    assert holds(problem, problem.goal, state, {})
