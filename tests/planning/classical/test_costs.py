"""Costs guide the search, in problems with too many states to look at them all."""

import pytest

from strobe.planning import Atom, Budget, Monitor, parse, solve, validate

TOLLS = """(define (domain tolls) (:types van place) (:functions (toll ?from ?to) (total-cost))
  (:action drive :parameters (?van - van ?from ?to - place) :precondition (at ?van ?from)
    :effect (and (at ?van ?to) (not (at ?van ?from)) (increase (total-cost) (toll ?from ?to)))))"""
VANS, LANES = 8, 9


def fleet(motorway, lane):
    """Each van can take one dear step or many cheap ones."""
    tolls = [f"(= (toll p{n} p{n + 1}) {lane})" for n in range(LANES)] + [f"(= (toll p0 p{LANES}) {motorway})"]
    return parse(
        TOLLS,
        f"""(define (problem fleet) (:metric minimize (total-cost))
          (:objects {" ".join(f"v{n}" for n in range(VANS))} - van
                    {" ".join(f"p{n}" for n in range(LANES + 1))} - place)
          (:init {" ".join(tolls)} {" ".join(f"(at v{n} p0)" for n in range(VANS))})
          (:goal (forall (?van - van) (at ?van p{LANES}))))""",
    )


@pytest.mark.parametrize(("motorway", "lane"), [(50, 1), (5, 1), (3, 0), (0, 1), (0.5, 0.01), (10**12, 1), (1, 10**12)])
def test_the_cheaper_way_is_taken(motorway, lane):
    problem = fleet(motorway, lane)
    plan = solve(problem)
    validate(problem, plan)
    assert plan.cost == pytest.approx(VANS * min(motorway, LANES * lane))


def test_an_avoided_step_is_not_taken_for_being_cheap():
    monitor = Monitor(fleet(50, 1))
    monitor.avoid("(drive v0 p3 p4)")
    monitor.mend()
    assert [step for step in monitor.steps if "v0" in step] == [Atom("drive", "v0", "p0", f"p{LANES}")]


def test_a_plan_is_not_lost_for_the_sake_of_a_cheaper_one():
    problem, unlimited = fleet(8.5, 1), Budget()
    solve(problem, unlimited)
    validate(problem, solve(problem, Budget(fuel=unlimited.spent // 3)))
