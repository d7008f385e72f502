"""Sensorless and conditional planning: problems too large for brute force, limits, the command, the demo, the page."""

from contextlib import nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli import main
from strobe.planning import (
    Atom,
    Budget,
    ModelError,
    NoPlan,
    execute,
    load,
    parse,
    read_plan,
    solve,
    validate,
)


def problem(actions, init, goal, objects=""):
    return parse(
        f"(define (domain d) (:constants {objects}) {actions})", f"(define (problem p) (:init {init}) (:goal {goal}))"
    )


def each(template, count, start=0):
    return " ".join(template.format(i=i, j=i + 1) for i in range(start, count))


def solved(model):
    plan = solve(model, Budget(fuel=1_000_000_000))
    validate(model, plan)
    return plan


def corridor(length):
    """The start is anywhere and the goal is the middle, which samples alone are slow to find a way to."""
    right = each("(when (at c{i}) (and (not (at c{i})) (at c{j})))", length - 1)
    left = each("(when (at c{j}) (and (not (at c{j})) (at c{i})))", length - 1)
    actions = f"(:action right :effect (and {right})) (:action left :effect (and {left}))"
    return problem(actions, f"(oneof {each('(at c{i})', length)})", f"(at c{length // 2})", each("c{i}", length))


def potholes(length):
    """Each leg may cost a tyre, so the states double at each. A short cut has no spare, and is a dead end."""
    actions = """
      (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b) (not (flat)))
        :effect (and (not (at ?a)) (at ?b) (oneof (and) (flat))))
      (:action mend :parameters (?a) :precondition (and (at ?a) (spare ?a))
        :effect (and (not (spare ?a)) (not (flat))))"""
    init = f"(at c0) (road c0 cut) (road cut c{length}) {each('(road c{i} c{j}) (spare c{j})', length)}"
    return problem(actions, init, f"(at c{length})", f"cut {each('c{i}', length + 1)}")


def parcels(count):
    actions = """
      (:action weigh :parameters (?p) :observe (heavy ?p))
      (:action ship :parameters (?p) :precondition (heavy ?p) :effect (sent ?p))
      (:action post :parameters (?p) :precondition (not (heavy ?p)) :effect (sent ?p))"""
    return problem(
        actions, each("(unknown (heavy c{i}))", count), f"(and {each('(sent c{i})', count)})", each("c{i}", count)
    )


def counter(init, extra=""):
    """It takes 2 ** 40 steps to set the last bit."""
    carry = "(when (and {lower} (not (bit c{i}))) (bit c{i})) (when (and {lower} (bit c{i})) (not (bit c{i})))"
    effects = " ".join(carry.format(i=i, lower=each("(bit c{i})", i)) for i in range(41))
    return problem(f"(:action count :effect (and {effects})) {extra}", init, "(bit c40)", each("c{i}", 41))


ENDLESS = {
    "sensorless": ("(unknown (rain))", ""),
    "fully-observable": ("", "(:action wait :effect (oneof (rain) (and)))"),
    "partially-observable": ("(unknown (rain))", "(:action look :observe (rain))"),
}


def test_a_sensorless_plan_coerces_the_world():
    assert len(solved(corridor(60)).steps) in (59 + 29, 59 + 30)


def test_independent_doubts_and_independent_outcomes_do_not_multiply():
    actions = """
      (:action shake :effect (and (shaken) (forall (?c) (oneof (up ?c) (not (up ?c))))))
      (:action turn :parameters (?c) :effect (when (not (up ?c)) (up ?c)))"""
    model = problem(actions, each("(unknown (up c{i}))", 60), "(and (shaken) (forall (?c) (up ?c)))", each("c{i}", 60))
    steps = solved(model).steps
    assert (steps[0], len(steps)) == (Atom("shake"), 61)


def test_a_die_that_falls_both_ways_in_turn_is_reckoned_with():
    actions = """(:action toss :effect (and (oneof (heads) (not (heads))) (tossed) (when (tossed) (twice))
                                          (when (heads) (was)) (when (not (heads)) (not (was)))))"""
    same = "(and (twice) (or (and (heads) (was)) (and (not (heads)) (not (was)))))"
    with pytest.raises(NoPlan):
        solve(problem(actions, "(unknown (heads))", same))


def test_branches_meet_again_and_keep_clear_of_dead_ends():
    assert len(solved(potholes(60)).nodes) == 60 + 59
    assert len(solved(parcels(40)).nodes) == 3 * 40


def test_a_loop_gives_every_hidden_state_its_chance():
    """Only one key fits, and it does not always turn. A failure says nothing, so the plan must try each in turn."""
    actions = "(:action try :parameters (?k) :effect (when (fits ?k) (oneof (open) (and))) :observe (open))"
    plan = solved(problem(actions, "(oneof (fits a) (fits b) (fits c))", "(open)", "a b c"))
    steps = plan.follow(lambda atom: False)
    assert {next(steps).arguments for _ in plan.nodes} == {("a",), ("b",), ("c",)}


def test_no_plan_is_claimed_that_could_loop_for_ever_in_some_hidden_state():
    actions = "(:action try :effect (when (fits) (oneof (open) (and))) :observe (open))"
    with pytest.raises(NoPlan):
        solve(problem(actions, "(unknown (fits))", "(open)"))


def test_a_plan_looks_before_a_step_that_cannot_be_undone():
    actions = """
      (:action leave :precondition (home) :effect (and (not (home)) (out)))
      (:action look-up :precondition (out) :observe (rain))
      (:action walk :precondition (and (out) (or (not (rain)) (umbrella))) :effect (there))
      (:action fetch :precondition (home) :effect (umbrella))"""
    assert solved(problem(actions, "(home) (unknown (rain))", "(there)")).nodes[0].step == Atom("fetch")


def test_a_start_that_cannot_be_is_an_error():
    model = problem("(:action go :effect (there))", "(oneof (a) (b)) (or (not (a))) (or (not (b)))", "(there)")
    for attempt in (lambda: solve(model), lambda: validate(model, read_plan(model, "(go)"))):
        with pytest.raises(ModelError, match="no initial state"):
            attempt()


@pytest.mark.parametrize("kind", ENDLESS)
@pytest.mark.parametrize(
    ("limit", "error"),
    [
        ({"seconds": 0.1}, strobe.OutOfTime),
        ({"fuel": 5_000_000}, strobe.OutOfFuel),
        ({"memory": 1 << 20}, strobe.OutOfMemory),
    ],
)
def test_running_out_is_not_a_claim_that_there_is_no_plan(kind, limit, error):
    model = counter(*ENDLESS[kind])
    assert model.kind == kind
    with pytest.raises(error):
        solve(model, Budget(**limit))


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_long_search_reports_progress_and_can_be_interrupted(kind, monkeypatch):
    def interrupt(line):
        raise KeyboardInterrupt(line)

    monkeypatch.setattr("strobe.planning.budget.PROGRESS_INTERVAL", 0.1)
    with pytest.raises(KeyboardInterrupt, match="MB: "):
        solve(counter(*ENDLESS[kind]), Budget(progress=interrupt))


def test_checking_keeps_to_its_budget():
    model = counter(*ENDLESS["fully-observable"])
    with pytest.raises(strobe.OutOfFuel):
        validate(model, read_plan(model, "1: (count) if (not (bit c40)) goto 1"), Budget(fuel=5_000_000))


def test_an_executor_follows_a_conditional_plan():
    done = []
    actions = {name: lambda parcel, name=name: done.append((name, parcel)) for name in ("weigh", "ship", "post")}
    execute(parcels(2), actions, perceive=lambda: {"(heavy c0)": True, "(heavy c1)": False})
    assert done == [("weigh", "c0"), ("ship", "c0"), ("weigh", "c1"), ("post", "c1")]


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("name", ["blind", "clumsy", "nearsighted"])
def test_the_command_validates_what_it_prints(name, form, tmp_path):
    source = str(Path(strobe.__file__).parent / "cli" / "demos" / f"vacuum_{name}.pddl")
    printed = CliRunner().invoke(main, ["plan", source, source, "--format", form]).stdout
    for text, status in ((printed, 0), (printed.replace("(suck", "(sulk"), 1), (printed.replace(")", "", 1), 2)):
        (tmp_path / "plan").write_text(text, encoding="utf-8")
        assert (
            CliRunner().invoke(main, ["plan", source, source, "--validate", str(tmp_path / "plan")]).exit_code == status
        )
    if (name, form) == ("blind", "text"):
        assert all(line[0] in "(;" for line in printed.splitlines())


def test_the_demo_cleans_up_from_every_start():
    result = CliRunner().invoke(main, ["demo", "vacuum"])
    runs = [line for line in result.stdout.splitlines() if line.startswith("from ")]
    assert (result.exit_code, len(runs)) == (0, 8 + 4 + 4)
    assert all(line.endswith("-> clean") for line in runs)


@pytest.mark.parametrize("folder", ["fond", "conformant", "contingent"])
def test_the_public_problems_are_solved(shared_planning, folder):
    paths = sorted((shared_planning / folder).glob("*/p0*.pddl"))
    assert len(paths) == 12
    for path in paths:
        solved(load(path.with_name("domain.pddl"), path))


@pytest.mark.parametrize(
    ("init", "goal", "holds"),
    [
        ("(oneof (and (a) (b)) (and (c) (d)))", "(not (and (a) (c)))", True),
        ("(oneof (and (a) (b)) (and (c) (d)))", "(a)", False),
        ("(oneof (and (a) (b)) (and (b) (a)) (a))", "(a)", True),
        ("(oneof (and (a) (b)) (a))", "(not (b))", False),
        ("(oneof (and) (a))", "(not (a))", False),
        ("(oneof (and (a) (b)) (and (c) (d))) (unknown (c))", "(not (and (a) (c)))", False),
        ("(oneof (and (a) (b)) (and (c) (d))) (or (c) (e))", "(not (and (a) (c)))", False),
    ],
)
def test_each_part_of_an_initial_oneof_lists_what_is_true(init, goal, holds):
    problem = parse("(define (domain still))", f"(define (problem p) (:init {init}) (:goal {goal}))")
    with nullcontext() if holds else pytest.raises(NoPlan):
        assert solve(problem).steps == ()


def test_a_noisy_sensor_is_refused_by_name():
    with pytest.raises(ModelError, match="probabilistic observations are not supported"):
        parse("(define (domain d) (:action a :observe (probabilistic 0.8 (p))))", "(define (problem p) (:goal (p)))")
