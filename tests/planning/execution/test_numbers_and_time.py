"""Monitoring, repair and execution with numbers, derived predicates and time, by every way in."""

import asyncio

import pytest

import strobe
from strobe.planning import (
    Atom,
    ContinuousPlanner,
    InvalidPlan,
    ModelError,
    Monitor,
    NoPlan,
    TimedStep,
    execute,
    execute_async,
    parse,
    read_plan,
    solve,
)
from tests.planning.numeric_models import CELLAR, FUSES, GRID, OUTAGE, POST, ROUND, TRIP, VAN


def said(steps):
    return " ".join(map(str, steps))


@pytest.mark.parametrize(
    "percept",
    [
        {"(fuel)": 3},
        ["(at a)", "(pump b)", "(road a b)", "(road b c)", "(= (fuel) 3)"],
        [["at", "a"], ["pump", "b"], ["road", "a", "b"], ["road", "b", "c"], ["=", ["fuel"], 3.0]],
    ],
)
def test_a_leak_adds_a_stop(percept):
    monitor = Monitor(parse(VAN, TRIP))
    assert isinstance(monitor, Monitor)
    monitor.perceive(percept)
    repair = monitor.mend()
    assert "(drive b c) needs (>= (fuel) (length b c)) (where (fuel) is 1 and" in repair.cause
    assert (said(repair.added), repair.dropped, said(monitor.steps)) == (
        "(fill b)",
        (),
        "(drive a b) (fill b) (drive b c)",
    )
    while monitor.next_step():
        monitor.advance()
    assert (monitor.values[Atom("fuel")], Atom("at", "c") in monitor.state) == (6, True)


def test_watching_the_action_finds_the_leak_later():
    monitor = Monitor(parse(VAN, TRIP), ["(drive a b)", "(drive b c)"], watch="action")
    monitor.perceive({"(fuel)": 3})
    assert monitor.mend() is None
    monitor.advance()
    assert said(monitor.mend().added) == "(fill b)"


def test_luck_avoidance_and_a_dead_end():
    monitor = Monitor(parse(VAN, TRIP))
    monitor.perceive({"(at a)": False, "(at b)": True, "(length a b)": 2.0000000000000004})
    assert (said(monitor.mend().dropped), monitor.values[Atom("length", "a", "b")]) == ("(drive a b)", 2)
    monitor.avoid("(drive b c)")
    with pytest.raises(NoPlan, match=r"without \(drive b c\)"):
        monitor.mend()


@pytest.mark.parametrize(
    "percept",
    [{"(fuel)": "full"}, {"(fuel)": float("nan")}, {"(fuel a)": 1}, ["(= (fule) 1)"], ["(= (fuel))"], {"(at z)": True}],
)
def test_a_bad_percept_changes_nothing(percept):
    monitor = Monitor(parse(VAN, TRIP))
    with pytest.raises(ModelError):
        monitor.perceive(percept)
    assert (monitor.mend(), monitor.values[Atom("fuel")]) == (None, 9)


def test_a_wrong_plan_and_continuous_planning_are_refused():
    with pytest.raises(InvalidPlan, match="step 1"):
        Monitor(parse(VAN, TRIP), ["(drive b c)"])
    with pytest.raises(ModelError, match=r"continuous planning .* has numeric fluents"):
        ContinuousPlanner(parse(VAN, TRIP))


def test_a_derived_fact_follows_the_percept_and_is_not_taken_from_it():
    monitor = Monitor(parse(GRID, OUTAGE))
    monitor.advance()
    monitor.perceive({"(closed s a)": True, "(dark b)": True})
    assert "(dark " in monitor.mend().cause
    assert monitor.next_step().name == "open"


def test_a_step_that_changes_only_a_number_has_worked():
    problem = parse(VAN, TRIP.replace("(fuel) 9", "(fuel) 2"))
    world = Monitor(problem)
    record = execute(problem, lambda step: world.advance(), lambda: {"(fuel)": world.values[Atom("fuel")]})
    assert (said(record.done), record.failed, record.changes) == ("(drive a b) (fill b) (drive b c)", [], [])


def test_a_temporal_monitor_keeps_the_clock_and_the_running_steps():
    problem = parse(POST, ROUND.replace("(length a c) 25", "(length a c) 12"))
    plan = read_plan(
        problem,
        "0: (drive red a b) [2] 0: (drive blue d e) [4] 3: (drive red b c) [3] 5: (deliver blue e) 11: (deliver red c)",
    )
    monitor = Monitor(problem, plan)
    monitor.advance()
    monitor.advance()
    assert (monitor.now, monitor.running) == (3, (TimedStep(0, Atom("drive", "blue", "d", "e"), 4),))
    monitor.perceive({"(road b c)": False, "(road b a)": True, "(length b a)": 2})
    repair = monitor.mend()
    assert (said(repair.added), said(repair.dropped)) == ("(drive red b a) (drive red a c)", "(drive red b c)")
    assert [timed.start for timed in monitor.timed_steps] == [3, 4.01, 5.01, 17.02]


def test_a_running_step_fails_when_its_invariant_is_broken():
    problem = parse(POST, ROUND)
    monitor = Monitor(problem, solve(problem))
    monitor.advance()
    monitor.advance()
    monitor.perceive({"(road d e)": False, "(served e)": True})
    repair = monitor.mend()
    assert repair.cause == "(drive blue d e) needs (road d e) throughout"
    assert (said(repair.dropped), monitor.running) == ("(drive blue d e) (deliver blue e)", ())


def test_a_delay_that_misses_the_window_is_seen():
    monitor = Monitor(parse(POST, ROUND))
    monitor.wait(3)
    assert (monitor.mend(), monitor.timed_steps[-1].start) == (None, 13.01)
    monitor.wait(30)
    with pytest.raises(NoPlan):
        monitor.mend()


@pytest.mark.parametrize("texts", [(POST, ROUND), (CELLAR, FUSES)])
def test_execute_does_a_temporal_problem(texts):
    problem = parse(*texts)
    record = asyncio.run(execute_async(problem, lambda step: None))
    assert (
        sorted(record.done) == sorted(solve(problem).steps) == sorted(execute(solve(problem), lambda step: None).done)
    )


def test_execute_takes_one_step_at_a_time_and_goes_round_a_failure():
    problem = parse(POST, ROUND.replace("(at 10 (open c)) (at 20 (not (open c)))", "(open c)"))
    facts = set(problem.init)

    def drive(van, origin, target):
        if (origin, target) == ("a", "b"):
            return False
        facts.symmetric_difference_update([Atom("at", van, origin), Atom("at", van, target)])
        return True

    record = execute(
        problem, {"drive": drive, "deliver": lambda van, place: facts.add(Atom("served", place))}, lambda: facts
    )
    assert Atom("drive", "red", "a", "c") in record.done
    assert (len(record.done), len(record.failed), len(record.changes)) == (4, 2, 1)


def test_from_scheme():
    env = strobe.Environment()
    env["van"], env["trip"], env["post"], env["tour"] = VAN, TRIP, POST, ROUND
    assert env.eval("(cdr (assq 'metric (find-plan van trip)))") == 6
    assert env.eval("(cdr (assq 'starts (find-plan post tour)))") == [0, 0, 2.01, 4.01, 10.01]
    facts = "'((at a) (pump b) (road a b) (road b c) (= (fuel) 3))"
    assert env.eval(f"(length (repair-plan van trip '((drive a b) (drive b c)) {facts}))") == 3
    assert env.eval("(length (execute-plan post tour (lambda (step) #t)))") == 5
    env["late"] = ROUND.replace("(at 10 (open c)) (at 20", "(at 1 (open c)) (at 2")
    assert "one may exist" in env.eval("(guard (e (#t (error-object-message e))) (find-plan post late))")


def test_from_guest_python():
    env = strobe.Environment(language="python")
    env["van"], env["trip"], env["post"], env["tour"] = VAN, TRIP, POST, ROUND
    env.eval("from strobe.planning import *")
    assert sorted(env.eval("find_plan(post, tour)['durations']"), key=str) == [2, 3, 4, None, None]
    facts = [("at", "a"), ("pump", "b"), ("road", "a", "b"), ("road", "b", "c"), ("=", ("fuel",), 3)]
    assert ("fill", "b") in env.eval(f"repair_plan(van, trip, [('drive', 'a', 'b'), ('drive', 'b', 'c')], {facts})")


def test_an_endless_numeric_search_runs_a_turn_out_of_fuel_and_can_be_cancelled():
    source = """(find-plan '(define (domain d) (:action a :effect (increase (x) 2))
                                              (:action b :effect (decrease (x) 2)))
                           '(define (problem p) (:init (= (x) 0)) (:goal (= (x) 1))))"""
    with pytest.raises(strobe.OutOfFuel):
        strobe.Environment(limits=strobe.Limits(fuel=2_000_000)).eval(source)
    env = strobe.Environment(limits=strobe.Limits(fuel=None, seconds=None))
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(env.eval_async(source), 0.05))
