"""Forward search with deordering, and plan-space search."""

import pickle
from dataclasses import replace
from random import Random

import pytest

import strobe
from strobe.planning import (
    Action,
    Atom,
    Budget,
    Domain,
    Link,
    ModelError,
    NoPlan,
    Problem,
    load,
    parameters,
    parse,
    read_plan,
    solve,
    validate,
)
from tests.planning.classical_models import (
    BLOCKS,
    ENDLESS,
    SUSSMAN,
    atoms,
    linearisations,
    random_problem,
    shortest,
    towers,
    works,
)
from tests.planning.outside import accepted_by_unified_planning

SEARCHES = pytest.mark.parametrize("search", ["forward", "plan-space"])


@SEARCHES
def test_sussman(search):
    plan = solve(parse(BLOCKS, SUSSMAN), search=search)
    assert plan.steps == atoms("unstack c a, stack b c, stack a b")
    assert plan.orderings == ((1, 2), (2, 3))
    assert {Link(1, Atom("clear", "a"), 3), Link(2, Atom("on", "b", "c"), 4)} <= set(plan.links)


@SEARCHES
def test_independent_steps_stay_unordered(search):
    actions = []
    for side in ("left", "right"):
        actions.append(Action(f"{side}-sock", effect=Atom("sock", side)))
        actions.append(Action(f"{side}-shoe", (), Atom("sock", side), Atom("shoe", side)))
    domain = Domain("dressing", actions, constants={"left": (), "right": ()})
    plan = solve(Problem("shoes", domain, goal=Atom("shoe", "left") & Atom("shoe", "right")), search=search)
    assert len(list(linearisations(plan))) == 6


@SEARCHES
def test_random_problems_against_exhaustive_search(search):
    lengths = []
    for seed in range(200):
        problem = random_problem(Random(seed))
        lengths.append(length := shortest(problem))
        if length is None:
            with pytest.raises(NoPlan):
                solve(problem, search=search)
            continue
        plan = solve(problem, search=search)
        validate(problem, plan)
        assert all(works(problem, steps) for steps in linearisations(plan)), seed
        if search == "forward" and not problem.uses_costs:
            assert len(plan.steps) == length, seed
    assert lengths.count(None) > 10 and sum(length > 1 for length in filter(None, lengths)) > 30


@SEARCHES
def test_goals_that_exclude_each_other_are_found_out_among_countless_states(search):
    problem = replace(towers(25, Random(0)), goal=Atom("on", "b0", "b1") & Atom("clear", "b1"))
    with pytest.raises(NoPlan):
        solve(problem, Budget(fuel=10**8), search=search)


def test_the_cheaper_way_wins():
    domain = """(define (domain fares) (:predicates (at ?x)) (:functions (total-cost) (fare ?x ?y) - number)
      (:action ride :parameters (?x ?y) :precondition (at ?x)
        :effect (and (at ?y) (not (at ?x)) (increase (total-cost) (fare ?x ?y)))))"""
    problem = """(define (problem p) (:objects a b c) (:goal (at c)) (:metric minimize (total-cost))
      (:init (at a) (= (total-cost) 0) (= (fare a c) 9) (= (fare a b) 2) (= (fare b c) 2.5)))"""
    plan = solve(parse(domain, problem))
    assert (plan.steps, plan.cost) == (atoms("ride a b, ride b c"), 4.5)


def test_a_goal_that_no_action_mentions_is_not_taken_for_another():
    domain = """(define (domain d) (:predicates (fixed ?x) (other ?x) (done))
      (:action act :precondition (fixed a) :effect (done)) (:constants a))"""
    with pytest.raises(NoPlan):
        solve(parse(domain, "(define (problem p) (:init (fixed a)) (:goal (other a)))"))


def test_a_model_built_in_python():
    at, to = Atom("at", "?here"), Atom("at", "?there")
    domain = Domain("d", [Action("go", parameters(here="room", there="room"), at, to & ~at)])
    problem = Problem(
        "p", domain, {"hall": ("room",), "den": ("room",)}, frozenset(atoms("at hall")), Atom("At", "Den")
    )
    plan = solve(problem)
    assert plan.steps == atoms("go hall den")
    assert pickle.loads(pickle.dumps((problem, plan))) == (problem, plan)
    with pytest.raises(ModelError, match="the object attic is not declared"):
        solve(replace(problem, goal=Atom("at", "attic")))


@pytest.mark.parametrize(
    ("limit", "error"),
    [
        ({"seconds": 0.05}, strobe.OutOfTime),
        ({"memory": 1 << 20}, strobe.OutOfMemory),
        ({"fuel": 10**6}, strobe.OutOfFuel),
    ],
)
@SEARCHES
def test_a_limit_is_not_taken_for_no_plan(limit, error, search):
    with pytest.raises(error, match="before a plan was found or ruled out"):
        solve(parse(*ENDLESS), Budget(**limit), search=search)


def test_grounding_keeps_to_the_limits():
    domain = "(define (domain d) (:action a :parameters (?a ?b ?c ?d ?e ?f ?g) :effect (p ?a ?b ?c ?d ?e ?f ?g)))"
    problem = f"(define (problem p) (:objects {' '.join(f'o{n}' for n in range(50))}) (:goal (and)))"
    with pytest.raises(strobe.OutOfMemory):
        solve(parse(domain, problem), Budget(memory=5 << 20))


def test_json_reads_back():
    for seed in range(5):
        problem = towers(6, Random(seed))
        plan = solve(problem)
        assert read_plan(problem, plan.to_json()) == plan
        assert read_plan(problem, plan.to_text()).steps == plan.steps


def test_a_drawing_quotes_names():
    problem = parse('(define (domain d) (:action say"\\ :effect (said)))', "(define (problem p) (:goal (said)))")
    assert '1 [label="(say\\"\\\\)"];' in solve(problem).to_dot()


def test_the_competition_problems(shared_planning):
    paths = sorted(shared_planning.glob("classical/*/p*.pddl"))
    assert len(paths) == 40
    for path in paths:
        problem = load(path.parent / "domain.pddl", path)
        validate(problem, solve(problem, Budget(fuel=10**9)))


@pytest.mark.parametrize("name", ["blocks", "gripper", "logistics", "rovers", "storage", "miconic-adl"])
def test_plan_space_search_on_competition_problems(shared_planning, name):
    problem = load(*(shared_planning / "classical" / name / file for file in ("domain.pddl", "p01.pddl")))
    validate(problem, solve(problem, Budget(fuel=10**9), search="plan-space"))


def test_unified_planning_agrees_on_every_order_of_three_steps():
    problem = parse(BLOCKS, SUSSMAN)
    orders = list(linearisations(replace(solve(problem), orderings=())))
    verdicts = accepted_by_unified_planning(BLOCKS, SUSSMAN, *orders)
    assert verdicts == [works(problem, steps) for steps in orders] == [True, *[False] * 5]


# Its parser refuses logistics and storage.
@pytest.mark.parametrize("name", ["assembly", "blocks", "elevators", "gripper", "miconic-adl", "rovers"])
def test_unified_planning_accepts_the_plans(shared_planning, name):
    texts = [(shared_planning / "classical" / name / file).read_text() for file in ("domain.pddl", "p01.pddl")]
    steps = solve(parse(*texts)).steps
    assert accepted_by_unified_planning(*texts, steps, steps[1:]) == [True, False]
