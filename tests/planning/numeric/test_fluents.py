"""Numeric fluents: what they mean, and how they are planned with."""

from dataclasses import replace

import pytest

from strobe import OutOfFuel, OutOfMemory, OutOfTime
from strobe.planning import (
    Action,
    Arithmetic,
    Atom,
    Budget,
    Comparison,
    Domain,
    InvalidPlan,
    Metric,
    ModelError,
    NoPlan,
    Problem,
    Undecided,
    Update,
    parse,
    read_plan,
    schedule,
    solve,
    validate,
)
from strobe.planning.numeric import endless
from tests.planning.numeric_models import TRIP, VAN, model
from tests.planning.outside import accepted_by_unified_planning


def names(problem):
    validate(problem, plan := solve(problem))
    return [step.name for step in plan.steps]


def test_the_metric_picks_the_longer_plan():
    plan = solve(problem := parse(VAN, TRIP))
    assert plan.to_text() == "(drive a b)\n(drive b c)\n; 2 steps, metric 6"
    assert read_plan(problem, plan.to_json()) == read_plan(problem, plan.to_text()) == plan
    assert accepted_by_unified_planning(VAN, TRIP.replace("(fuel) 9", "(fuel) 6"), plan.steps, plan.steps[1:]) == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("metric", "value"),
    [("maximize (fuel)", 6), ("minimize (total-time)", 1), ("maximize (/ (driven) (+ 1 (fuel)))", 4)],
)
def test_other_metrics(metric, value):
    assert solve(parse(VAN, TRIP.replace("minimize (driven)", metric))).metric == value


def test_a_metric_that_rewards_steps_gets_the_best_knapsack():
    items = {"a": (6, 30), "b": (3, 14), "c": (4, 16), "d": (2, 9)}
    actions = [
        f"""{name} :precondition (and (not ({name}-in)) (>= (room) {size}))
            :effect (and ({name}-in) (decrease (room) {size}) (increase (worth) {worth}))"""
        for name, (size, worth) in items.items()
    ]
    assert sorted(names(model(actions, "(= (room) 10)", "(and)", "(:metric maximize (worth))"))) == ["a", "c"]


def test_a_metric_that_rewards_a_loop_still_gives_a_plan():
    assert (
        0 < len(names(model(["earn :effect (increase (x) 1)"], "(= (x) 0)", "(and)", "(:metric maximize (x))"))) <= 100
    )


@pytest.mark.parametrize(
    ("effect", "start", "goal", "steps"),
    [
        ("(increase (x) 0.1)", 0, "(= (x) 0.3)", 3),
        ("(increase (x) (/ 1 3))", 0, "(= (x) 2)", 6),
        ("(increase x 1)", -5, "(> x 2000)", 2006),
        ("(scale-up (x) 2)", 1, "(= (x) 1024)", 10),
        ("(scale-down (x) 4)", 1, "(< (x) 0.001)", 5),
        ("(assign (x) (* (x) (x)))", 2, "(= (* (x) (x)) 65536)", 3),
        ("(and (increase (x) 2) (decrease (x) 1))", 0, "(= (x) 3)", 3),
        ("(and (assign (x) (y)) (assign (y) (+ (x) (y))))", 0, "(= (x) 8)", 6),
        ("(when (< (x) 3) (increase (x) (- (- 1 3) (- 4))))", 0, "(not (< (x) 4))", 2),
        ("(increase (x) 1)", 10**15, "(> (x) 1000000000000001)", 2),
    ],
)
def test_arithmetic(effect, start, goal, steps):
    domain = f"(define (domain d) (:functions (x) (y)) (:action a :effect {effect}))"
    assert len(names(parse(domain, f"(define (problem p) (:init (= (x) {start}) (= (y) 1)) (:goal {goal}))"))) == steps


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (":precondition (>= (u) 0) :effect (done)", r"needs \(>= \(u\) 0\) \(where \(u\) has no value\)"),
        (":precondition (not (>= (u) 0)) :effect (done)", r"\(u\) has no value"),
        (":precondition (> (/ 1 (x)) 0) :effect (and (done) (increase (x) 1))", r"where \(x\) is 0"),
        (":effect (and (done) (assign (x) (/ 1 (x))))", "gives no number"),
        (":effect (and (done) (scale-down (x) 0))", "gives no number"),
        (":precondition (or (> (u) 0) (= (x) 0)) :effect (and (done) (increase (u) 1))", "gives no number"),
        (":effect (and (done) (assign (x) 1) (assign (x) 2))", "changed in two ways at once"),
        (":effect (and (done) (assign (x) 1) (increase (x) 1))", "changed in two ways at once"),
        (":effect (and (done) (assign (x) (* 1e200 1e200)))", "gives no number"),
    ],
)
def test_a_step_without_a_value_cannot_be_done(action, reason):
    problem = model([f"a {action}"], "(= (x) 0)", "(done)")
    with pytest.raises(NoPlan):
        solve(problem)
    with pytest.raises(InvalidPlan, match=reason):
        validate(problem, read_plan(problem, "(a)"))


def test_a_term_can_be_given_its_first_value():
    assert names(model(["set :effect (assign (u) 1)", "add :effect (increase (u) 1)"], "", "(= (u) 2)")) == [
        "set",
        "add",
    ]


def test_no_plan_names_what_init_forgot():
    with pytest.raises(NoPlan, match=r"no plan exists; :init gives no value to fuel$"):
        solve(parse(VAN.replace("(assign (fuel) 10)", "(and)"), TRIP.replace("(= (fuel) 9)", "")))


def test_a_count_for_the_metric_starts_at_zero_and_a_leftover_value_is_ignored():
    for init in ("", "(= (driven) 0) (= (unused) 1)"):
        assert solve(parse(VAN, TRIP.replace("(= (driven) 0)", init))).metric == 6


def test_costs_count_beside_numbers_and_under_conditions():
    actions = [
        "a :effect (and (done) (when (dear) (increase (total-cost) 9)))",
        "b :effect (and (not (dear)) (increase (total-cost) 2))",
    ]
    plan = solve(model(actions, "(dear)", "(done)", "(:metric minimize (total-cost))"))
    assert ([step.name for step in plan.steps], plan.metric) == (["b", "a"], 2)


def test_having_less_fuel_is_not_searched_for_ever():
    actions = [
        "waste :effect (decrease (x) 1)",
        "use :precondition (and (> (x) 0) (p) (not (q))) :effect (done)",
        "arm :effect (and (p) (q))",
    ]
    with pytest.raises(NoPlan):
        solve(model(actions, "(= (x) 5)", "(done)"), Budget(fuel=10**6))


def test_a_plan_that_holds_only_by_rounding_is_not_given():
    problem = model(
        ["a :precondition (= (+ (x) 1e-17) 1) :effect (and (done) (increase (x) 1))"], "(= (x) 1)", "(done)"
    )
    with pytest.raises(Undecided, match="digits"):
        solve(problem)


@pytest.mark.parametrize(
    ("limit", "error"),
    [({"fuel": 10**6}, OutOfFuel), ({"memory": 1 << 19}, OutOfMemory), ({"seconds": 0.05}, OutOfTime)],
)
def test_an_endless_search_meets_its_limits(limit, error):
    problem = model(["up :effect (increase (x) 2)", "down :effect (decrease (x) 2)"], "(= (x) 0)", "(= (x) 1)")
    with pytest.raises(error):
        solve(problem, budget := Budget(**limit))
    assert budget.held == 0


def test_an_endless_search_with_no_limit_gives_up(monkeypatch):
    monkeypatch.setattr(endless, "DEFAULT_SECONDS", 0.05)
    problem = model(["up :effect (increase (x) 2)", "down :effect (decrease (x) 2)"], "(= (x) 0)", "(= (x) 1)")
    for budget in (None, reused := Budget()):
        with pytest.raises(Undecided, match=r"one may exist.*set a limit in seconds"):
            solve(problem, budget)
    assert reused.seconds is None
    with pytest.raises(OutOfTime):
        solve(problem, Budget(seconds=0.1))


@pytest.mark.parametrize(
    ("start", "amount", "goal", "steps"),
    [
        ("25000059.97", "19.99", "(= (x) 25000000)", 3),
        ("36000000.4", "12000000.1", "(= (x) 0.1)", 3),
        ("3000000000.3", "1000000000.1", "(= (x) 0)", 3),
        ("1000", "(/ 1 3)", "(= (- 1000 (x)) (/ 1 3))", 1),
        ("100001", "(/ 1 3)", "(= (x) 100000)", 3),
        ("1", "(/ 1 97)", "(= (x) 0)", 97),
    ],
)
def test_rounding_hides_no_plan(start, amount, goal, steps):
    pay = f"pay :precondition (>= (x) {amount}) :effect (decrease (x) {amount})"
    assert names(model([pay], f"(= (x) {start})", goal)) == ["pay"] * steps


def test_repeated_squaring_is_checked_in_bounded_space():
    problem = model(["a :effect (assign (x) (* (x) (x)))"], "(= (x) 0.9)", "(< (x) 0.001)")
    validate(problem, read_plan(problem, "(a)" * 60), Budget(fuel=10**6))


@pytest.mark.parametrize("options", [{"search": "plan-space"}, {"priorities": {"at": 1}}, {"sharing": "choice"}])
def test_other_planners_refuse_numbers_by_name(options):
    with pytest.raises(ModelError, match="this one has numeric fluents"):
        solve(parse(VAN, TRIP), **options)


def test_a_sequence_cannot_be_scheduled():
    with pytest.raises(ModelError, match="this one is sequential"):
        schedule(solve(parse(VAN, TRIP)), {"drive": 1})


def test_a_model_built_in_python():
    level = Atom("level")
    pour = Action(
        "pour", precondition=Comparison("<", level, 9), effect=Update("increase", level, Arithmetic("/", (5, 2)))
    )
    problem = Problem("p", Domain("d", [pour]), goal=Comparison(">", level, 4), values={level: 0})
    assert names(problem) == ["pour"] * 2
    assert solve(replace(problem, metric=Metric(level, maximize=True))).metric == 10
    with pytest.raises(ModelError, match="expected a finite number"):
        solve(replace(problem, values={level: float("nan")}))


def test_a_domain_may_keep_its_own_total_time():
    texts = (text.replace("driven", "total-time") for text in (VAN, TRIP))
    assert solve(parse(*texts)).metric == 6


def test_what_is_used_up_is_planned_for():
    """Each stage takes two of the one before, which a relaxed plan alone does not see."""
    actions = [
        f"make{n} :precondition (>= (x{n - 1}) 2) :effect (and (decrease (x{n - 1}) 2) (increase (x{n}) 1))"
        for n in range(1, 9)
    ]
    problem = model(
        ["dig :effect (increase (x0) 1)", *actions], " ".join(f"(= (x{n}) 0)" for n in range(9)), "(>= (x8) 1)"
    )
    assert len(solve(problem, Budget(fuel=3 * 10**7)).steps) == 2**9 - 1
