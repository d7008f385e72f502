"""Durative actions and timed literals: the planner, the checker, and the written forms of their plans."""

import shutil
import subprocess

import pytest

from strobe import OutOfFuel
from strobe.planning import (
    DURATION,
    Atom,
    Budget,
    Comparison,
    Domain,
    DurativeAction,
    InvalidPlan,
    ModelError,
    NoPlan,
    Problem,
    TemporalPlan,
    TimedLiteral,
    TimedStep,
    Undecided,
    parse,
    read_plan,
    solve,
    validate,
)
from strobe.planning.numeric import endless
from tests.planning.numeric_models import CELLAR, FUSES, POST, ROUND, model
from tests.planning.outside import accepted_by_unified_planning


def lines(problem):
    plan = solve(problem)
    for text in (plan.to_text(), plan.to_json()):
        assert read_plan(problem, text) == plan
    validate(problem, plan)
    return sorted(plan.to_text().splitlines()[:-1], key=lambda line: (float(line.split(":")[0]), line))


def test_steps_overlap_and_wait_for_a_window():
    assert lines(parse(POST, ROUND)) == [
        "0: (drive blue d e) [4]",
        "0: (drive red a b) [2]",
        "2.01: (drive red b c) [3]",
        "4.01: (deliver blue e)",
        "10.01: (deliver red c)",
    ]


@pytest.mark.parametrize(
    "texts", [(POST, ROUND), (CELLAR, FUSES), (CELLAR.replace("n 2", "n 5"), FUSES.replace("(mended f3)", ""))]
)
def test_unified_planning_accepts_the_plan_and_not_one_that_is_late(texts):
    plan = solve(parse(*texts))
    *rest, last = plan.timed_steps
    late = TemporalPlan((*rest, last._replace(start=last.start + 30)))
    assert accepted_by_unified_planning(*texts, plan.to_text(), late.to_text()) == [True, False]


CHARGE = "charge :duration {} :condition (at start (< (x) 9)) :effect (at end (increase (x) (* ?duration 3)))"


@pytest.mark.parametrize(
    ("duration", "expected"),
    [
        ("(= ?duration (/ (- 10 (x)) 3))", ["0: (charge) [3.333333333]"]),
        ("(<= ?duration (/ (- 10 (x)) 3))", ["0: (charge) [3.333333333]"]),
        (
            "(and (at start (<= 1 ?duration)) (<= ?duration (/ 5 3)))",
            ["0: (charge) [1.666666667]", "1.676666667: (charge) [1.666666667]"],
        ),
    ],
)
def test_an_effect_sees_the_exact_duration(duration, expected):
    assert lines(model([CHARGE.format(duration)], "(= (x) 0)", "(= (x) 10)")) == expected


def test_a_flexible_action_stretches_over_what_needs_it():
    hold = (
        "hold :duration (and (>= ?duration 1) (<= ?duration 9)) :effect (and (at start (held)) (at end (not (held))))"
    )
    work = "work :duration (= ?duration 4) :condition (over all (held)) :effect (at end (done))"
    assert lines(model([hold, work], "", "(done)")) == ["0: (hold) [4.02]", "0.01: (work) [4]"]


def test_an_effect_at_the_end_may_depend_on_the_start():
    bake = "bake :duration (= ?duration 2) :effect (and (at start (not (hot))) (when (at start (hot)) (at end (done))))"
    heat = "heat :duration (= ?duration 1) :effect (at end (hot))"
    assert lines(model([bake, heat], "", "(done)")) == ["0: (heat) [1]", "1.01: (bake) [2]"]


def test_a_timed_value_a_duration_of_zero_and_a_metric():
    buy = """buy :duration (= ?duration 0) :condition (at start (< (price) 5))
      :effect (and (at end (done)) (at end (increase (paid) (price))))"""
    problem = model(
        [buy], "(= (price) 9) (= (paid) 0) (at 7 (= (price) 3))", "(done)", "(:metric minimize (+ (paid) (total-time)))"
    )
    assert (lines(problem), solve(problem).metric) == (["7.01: (buy) [0]"], 10.01)


@pytest.mark.parametrize(
    "texts",
    [
        (POST, ROUND.replace("(road d e)", "")),
        (POST, ROUND.replace("(served e)", "(at red b)")),
        (POST, ROUND.replace("(served e)", "(open c)")),
        (CELLAR, FUSES.replace("(unused m1) (unused m2)", "")),
    ],
)
def test_no_plan_is_proved_where_no_order_of_events_works(texts):
    with pytest.raises(NoPlan):
        solve(parse(*texts))


@pytest.mark.parametrize(
    ("actions", "init", "goal", "plan"),
    [
        (  # Each supplies the other's invariant, so they start at one instant.
            [
                f"{a} :duration (= ?duration 1) :condition (over all ({b}-on)) :effect (at start ({a}-on))"
                for a, b in ("ab", "ba")
            ],
            "",
            "(a-on)",
            "0: (a) [1] 0: (b) [1]",
        ),
        (  # Each undoes the other's invariant, so they end at one instant.
            [
                f"{a} :duration (= ?duration 1) :condition (over all (not ({b}-off))) :effect (at end ({a}-off))"
                for a, b in ("ab", "ba")
            ],
            "",
            "(and (a-off) (b-off))",
            "0: (a) [1] 0: (b) [1]",
        ),
        (  # The step has to overlap itself.
            [
                """a :duration (= ?duration 2) :condition (at start (new))
                  :effect (and (at end (not (new))) (at end (increase (x) 1)))"""
            ],
            "(new) (= (x) 0)",
            "(= (x) 2)",
            "0: (a) [2] 1: (a) [2]",
        ),
        (
            [
                """a :duration (and (>= ?duration 1) (<= ?duration 3)) :condition (at start (= (x) 0))
                  :effect (at start (assign (x) ?duration))"""
            ],
            "(= (x) 0)",
            "(= (x) 2)",
            "0: (a) [2]",
        ),
    ],
)
def test_a_plan_that_the_search_cannot_find_is_not_denied(actions, init, goal, plan):
    problem = model(actions, init, goal)
    validate(problem, read_plan(problem, plan))
    with pytest.raises(Undecided, match=r"one may exist.*concurrency"):
        solve(problem)


FIRST = "a :duration (= ?duration 5) :effect (at end (half))"
SECOND = "b :duration (= ?duration 5) :condition (and (at start (half)) (at end (early))) :effect (at end (done))"


def test_a_tight_deadline_gets_a_finer_separation():
    problem = model([FIRST, SECOND], "(early) (at 10.01 (not (early)))", "(done)")
    assert lines(problem) == ["0: (a) [5]", "5.001: (b) [5]"]


def test_a_deadline_that_is_missed_is_named_as_a_cause():
    with pytest.raises(Undecided, match="a deadline or a duration may be too tight"):
        solve(model([FIRST, SECOND], "(early) (at 9 (not (early)))", "(done)"))


def test_an_endless_search_with_no_limit_gives_up(monkeypatch):
    monkeypatch.setattr(endless, "DEFAULT_SECONDS", 0.05)
    steps = [f"{name} :duration (= ?duration 1) :effect (at end ({name} (x) 2))" for name in ("increase", "decrease")]
    with pytest.raises(Undecided, match="set a limit in seconds"):
        solve(model(steps, "(= (x) 0)", "(= (x) 1)"))


@pytest.mark.parametrize(
    ("bounds", "goal", "plan"),
    [("(<= ?duration (- 10 (x)))", "(>= (x) 9)", "0: (a) [8]"), ("(>= ?duration 0)", "(= (x) 12)", "0: (a) [10]")],
)
def test_a_battery_is_not_charged_in_hundreds_of_slivers(bounds, goal, plan):
    charge = f"a :duration {bounds} :effect (at end (increase (x) ?duration))"
    assert lines(model([charge], "(= (x) 2)", goal)) == [plan]


@pytest.mark.parametrize(("aim", "gas"), [("minimize", 300.02), ("maximize", 500)])
def test_a_duration_that_only_the_metric_reads_is_as_long_as_the_plan_needs(aim, gas):
    heat = """heat :duration (<= ?duration 500) :condition (at start (new))
      :effect (and (at start (and (not (new)) (hot))) (at end (and (not (hot)) (increase (gas) ?duration))))"""
    bake = "bake :duration (= ?duration 300) :condition (over all (hot)) :effect (at end (done))"
    problem = model([heat, bake], "(new) (= (gas) 0)", "(done)", f"(:metric {aim} (gas))")
    validate(problem, plan := solve(problem))
    assert plan.metric == gas


def test_a_duration_is_bounded_at_its_end():
    third = model(["a :duration (at end (= ?duration (/ (x) 3))) :effect (at end (done))"], "(= (x) 10)", "(done)")
    assert lines(third) == ["0: (a) [3.333333333]"]
    growing = """a :duration (and (<= ?duration 20) (at end (>= ?duration (x))))
      :effect (and (at start (increase (x) 5)) (at end (done)))"""
    problem = model([growing], "(= (x) 12)", "(done)")
    assert lines(problem) == ["0: (a) [20]"]
    validate(problem, read_plan(problem, "0: (a) [17]"))
    with pytest.raises(InvalidPlan, match=r"the end of \(a\) needs .*\(x\) is 17"):
        validate(problem, read_plan(problem, "0: (a) [16]"))


def test_an_action_that_others_need_is_started_again_when_it_runs_out():
    lamp = "lamp :duration (= ?duration 3) :effect (and (at start (on)) (at end (not (on))))"
    read = "read :duration (= ?duration 1) :condition (over all (on)) :effect (at end (increase (pages) 1))"
    assert sum("lamp" in line for line in lines(model([lamp, read], "(= (pages) 0)", "(>= (pages) 7)"))) >= 4


def test_running_out_in_the_search_for_overlaps_says_so():
    a = "a :duration (= ?duration 9) :effect (and (at start (on)) (at end (not (on))))"
    steps = [
        f"{name} :duration (= ?duration 1) :condition (over all (on)) :effect (at end ({name} (x) 2))"
        for name in ("increase", "decrease")
    ]
    with pytest.raises(OutOfFuel, match="may need concurrency"):
        solve(model([a, *steps], "(= (x) 0)", "(= (x) 1)"), Budget(fuel=3 * 10**6))


GOOD = "0: (drive red a b) [2] 2.001: (drive red b c) [3] 0.000:(drive blue d e)[4.000]"
GOOD += " 5: (deliver blue e) 11 : (deliver red c)"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("2.001", "2", r"at 2: the start of \(drive red b c\) needs \(at red b\)"),
        ("[3]", "[3.1]", r"duration of \(drive red b c\) must be 3, not 3.1"),
        ("[3]", "", r"needs a \[DURATION\]"),
        ("blue e)", "blue e) [1]", "takes no time"),
        ("11 :", "20:", r"at 20: .* deletes \(open c\) just as \(deliver red c\) reads it|reads \(open c\) just as"),
        ("5: (deliver blue e)", "", r"the goal \(served e\) does not hold"),
        ("red a b", "red a d", "has no value"),
        ("red a b", "red a", "drive takes 3 arguments"),
    ],
)
def test_the_checker_gives_its_reason(old, new, reason):
    problem = parse(POST, ROUND)
    validate(problem, read_plan(problem, GOOD))
    with pytest.raises(InvalidPlan, match=reason):
        validate(problem, read_plan(problem, GOOD.replace(old, new)))


def test_an_invariant_is_checked_between_the_ends():
    problem = parse(CELLAR, FUSES)
    with pytest.raises(InvalidPlan, match=r"at 5: \(mend f1\) needs \(light\) throughout"):
        validate(problem, read_plan(problem, "0: (strike m1) [5] 4: (mend f1) [2]"))


@pytest.mark.parametrize(
    "text", ["(drive red a b) [2]", "0: (a) [x]", "-1: (a)", "[2] 0: (a)", "0: (a) 1:", "1e999: (a)"]
)
def test_a_plan_without_proper_times_is_refused(text):
    with pytest.raises(ModelError, match=r"expected START|finite"):
        read_plan(parse(POST, ROUND), text)


PLAN = TemporalPlan((TimedStep(0, Atom("a", "<b>&\\n"), 3), TimedStep(3, Atom("c"), 3), TimedStep(6, Atom("d"))))


def test_the_gantt_chart_in_text():
    assert [line.split("|")[1:] for line in PLAN.to_gantt().splitlines()] == [
        ["#" * 30 + " " * 30, " 0 to 3"],
        [" " * 30 + "#" * 30, " 3 to 6"],
        [" " * 59 + "#", " at 6"],
    ]


def test_the_gantt_chart_for_graphviz_keeps_names_as_text():
    assert "<b>" not in PLAN.to_dot()
    assert PLAN.to_dot().count("steelblue") == 3
    if shutil.which("dot") is None:
        pytest.skip("Graphviz is not installed")
    drawn = subprocess.run(["dot", "-Tsvg"], input=PLAN.to_dot(), capture_output=True, text=True, check=True)
    assert (drawn.stderr, "(a &lt;b&gt;&amp;\\n)" in drawn.stdout) == ("", True)


def test_a_gantt_chart_spells_out_control_characters():
    plan = TemporalPlan((TimedStep(0, Atom("a", "x\x01\x1by"), 3),))
    assert plan.to_gantt().startswith(r"(a x\x01\x1by) |")
    assert all(line.isprintable() for line in plan.to_dot().split("\n"))


@pytest.mark.parametrize("dash", "\u2013\u2014\u2212")
def test_a_typeset_dash_before_a_type_is_named(dash):
    with pytest.raises(ModelError, match=f"expected a plain - before a type, not {dash}"):
        parse(CELLAR, FUSES.replace("- fuse", f"{dash} fuse"))


def test_a_model_built_in_python():
    ready, done = Atom("ready"), Atom("done")
    bake = DurativeAction("bake", duration=Comparison(">=", DURATION, 2), at_start=ready, end_effect=done)
    problem = Problem(
        "p", Domain("d", [], durative_actions=[bake]), goal=done, timed_literals=(TimedLiteral(1, ready),)
    )
    assert lines(problem) == ["1.01: (bake) [2]"]
