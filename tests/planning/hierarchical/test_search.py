"""Decomposition, sharing and priorities on problems small enough to know the answer."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pytest

from strobe import OutOfFuel, OutOfMemory, OutOfTime
from strobe.cli.demos import honeymoon, house
from strobe.cli.demos.hierarchies import bundled
from strobe.cli.demos.stage import Stage
from strobe.planning import budget as budgets
from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan, ModelError, NoPlan
from strobe.planning.hierarchical import refinements
from strobe.planning.model.formulas import Atom
from strobe.planning.pddl.loading import load, parse
from strobe.planning.solving import read_plan, solve, validate

BOTH_WAYS = pytest.mark.parametrize("sharing", ["choice", "critic"])


def model(domain, problem):
    return parse(f"(define (domain d) {domain})", f"(define (problem p) {problem})")


def steps(problem, budget=None, **options):
    plan = solve(problem, budget, **options)
    if problem.kind == "hierarchical":
        validate(problem, plan, sharing="sharing" in options)
    else:
        validate(problem, plan)
    return words(plan)


def words(plan):
    return [" ".join(step) for step in plan.steps]


def test_unordered_tasks_interleave_when_they_must():
    domain = """(:task left) (:task right)
        (:method l :task (left) :ordered-subtasks (and (one) (three)))
        (:method r :task (right) :ordered-subtasks (and (two) (four)))
        (:action one :effect (p1)) (:action two :precondition (p1) :effect (p2))
        (:action three :precondition (p2) :effect (p3)) (:action four :precondition (p3))"""
    assert steps(model(domain, "(:htn :subtasks (and (right) (left)))")) == ["one", "two", "three", "four"]
    with pytest.raises(NoPlan):
        solve(model(domain, "(:htn :ordered-subtasks (and (left) (right)))"))


def test_other_actions_may_come_between_a_precondition_and_its_method():
    domain = """(:task t) (:method m :task (t) :precondition (not (open)) :subtasks (enter))
        (:action enter :precondition (open)) (:action unlock :effect (open))"""
    assert steps(model(domain, "(:htn :subtasks (and (t) (unlock)))")) == ["unlock", "enter"]


ROADS = """(:task reach :parameters (?to))
    (:method there :parameters (?to) :task (reach ?to) :precondition (at ?to) :subtasks ())
    (:method via :parameters (?via ?to) :task (reach ?to) :ordered-subtasks (and (reach ?via) (go ?via ?to)))
    (:action go :parameters (?from ?to) :precondition (and (at ?from) (road ?from ?to))
        :effect (and (not (at ?from)) (at ?to)))"""
MAP = "(:objects a b c island) (:init (at a) (road a b) (road b a) (road b c) (road c b))"


@pytest.mark.parametrize("kind", [":ordered-subtasks", ":subtasks"])
def test_left_recursion_ends_with_a_plan_or_without(kind):
    assert steps(model(ROADS, f"{MAP} (:htn {kind} (and (reach c) (reach b)))"))[:2] == ["go a b", "go b c"]
    with pytest.raises(NoPlan):
        solve(model(ROADS, f"{MAP} (:htn {kind} (and (reach c) (reach island)))"))
    with pytest.raises(NoPlan):
        solve(model(ROADS, f"{MAP} (:htn :parameters (?x) {kind} (and (reach c) (reach ?x))) (:goal (at island))"))


@BOTH_WAYS
def test_sharing_does_not_keep_a_hopeless_search_going(sharing):
    with pytest.raises(NoPlan):
        solve(model(ROADS, f"{MAP} (:htn :subtasks (and (reach c) (reach island)))"), sharing=sharing)


def test_an_estimate_leads_the_way_where_the_methods_do_not():
    """Any switches may be flipped, and only a last method says which should have been."""
    names = [f"s{number}" for number in range(40)]
    wanted = " ".join(f"(not (on {name}))" if number % 2 else f"(on {name})" for number, name in enumerate(names))
    domain = f"""(:constants {" ".join(names)}) (:task play)
        (:method flip :parameters (?s) :task (play) :ordered-subtasks (and (up ?s) (play)))
        (:method stop :task (play) :subtasks ()
            :precondition (and {wanted}))
        (:action up :parameters (?s) :effect (on ?s))"""
    found = steps(model(domain, "(:htn :subtasks (play))"), Budget(fuel=100_000_000))
    assert sorted(found) == sorted(f"up {name}" for name in names[::2])


def test_the_goal_chooses_the_networks_variables():
    assert steps(model(ROADS, f"{MAP} (:htn :parameters (?x) :subtasks (reach ?x)) (:goal (at c))")) == [
        "go a b",
        "go b c",
    ]


def test_the_problems_network_may_have_hundreds_of_variables():
    names = [f"?x{number}" for number in range(300)]
    tasks = " ".join(f"(reach {name})" for name in names)
    problem = model(ROADS, f"{MAP} (:htn :parameters ({' '.join(names)}) :ordered-subtasks (and {tasks}))")
    assert steps(problem) == []


def test_an_empty_network_has_the_empty_plan():
    problem = model(ROADS, f"{MAP} (:htn :subtasks ())")
    assert steps(problem) == []
    validate(problem, read_plan(problem, solve(problem).to_text()))


def test_a_tree_thousands_deep_is_found_written_read_and_checked():
    names = [f"n{number}" for number in range(3_000)]
    roads = " ".join(f"(road {one} {two})" for one, two in pairwise(names))
    problem = model(ROADS, f"(:objects {' '.join(names)}) (:init (at n0) {roads}) (:htn :subtasks (reach n2999))")
    plan = solve(problem)
    assert len(plan.steps) == 2_999
    validate(problem, read_plan(problem, plan.to_text()))


ENDLESS = (
    """(define (domain d) (:task t)
    (:method more :task (t) :subtasks (and (t) (on) (off))) (:method enough :task (t) :subtasks (finish))
    (:action on :effect (and (up) (not (down)))) (:action off :effect (and (down) (not (up))))
    (:action finish :precondition (and (up) (down))))""",
    "(define (problem p) (:htn :subtasks (t)))",
)


@pytest.mark.parametrize("options", [{}, {"sharing": "choice"}, {"sharing": "critic"}, {"priorities": {"up": 2}}])
@pytest.mark.parametrize(
    ("limit", "error"),
    [({"fuel": 3_000_000}, OutOfFuel), ({"memory": 2 << 20}, OutOfMemory), ({"seconds": 0.05}, OutOfTime)],
)
def test_running_out_is_not_having_no_plan(limit, error, options):
    with pytest.raises(error):
        solve(parse(*ENDLESS), Budget(**limit), **options)


def test_a_long_search_reports_progress(monkeypatch):
    monkeypatch.setattr(budgets, "PROGRESS_INTERVAL", 0)
    lines = []
    with pytest.raises(OutOfFuel):
        solve(parse(*ENDLESS), Budget(fuel=3_000_000, progress=lines.append))
    assert "task networks" in lines[-1]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_the_command(tmp_path):
    (path := tmp_path / "endless.hddl").write_text("\n".join(ENDLESS))
    command = [sys.executable, "-m", "strobe", "plan", path, path, "--seconds", "60"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert "MB" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.stderr.read()
    assert process.returncode == 1


@BOTH_WAYS
def test_the_honeymoon_is_solvable_only_by_sharing(sharing):
    problem = bundled("honeymoon.hddl")
    with pytest.raises(NoPlan):
        solve(problem)
    plan = solve(problem, sharing=sharing)
    assert words(plan) == ["get-married", "go-on-honeymoon", "have-baby"]
    assert [part.children for part in plan.decompositions] == [(0, 1), (0, 2)]
    with pytest.raises(InvalidPlan, match="shared"):
        validate(problem, plan)


ERRANDS = """(:task fetch :parameters (?x)) (:task trip :parameters (?x)) (:task twice)
    (:method at-once :parameters (?x ?shop) :task (fetch ?x) :ordered-subtasks (and (visit ?shop) (buy ?x ?shop)))
    (:method with-cash :parameters (?x) :task (trip ?x) :ordered-subtasks (and (withdraw) (fetch ?x)))
    (:method both :task (twice) :subtasks (and (withdraw) (withdraw)))
    (:action withdraw :precondition (not (cash)) :effect (cash))
    (:action visit :parameters (?shop) :effect (seen ?shop))
    (:action buy :parameters (?x ?shop) :precondition (and (seen ?shop) (sells ?shop ?x)))"""
SHOPS = (
    "(:objects milk tea jam dairy mall) (:init (sells dairy milk) (sells mall milk) (sells mall tea) (sells mall jam))"
)


@BOTH_WAYS
def test_an_action_is_shared_where_it_only_saves_work(sharing):
    problem = model(ERRANDS, f"{SHOPS} (:htn :subtasks (and (fetch tea) (trip jam)))")
    assert steps(problem).count("visit mall") == 2
    assert sorted(steps(problem, sharing=sharing)) == ["buy jam mall", "buy tea mall", "visit mall", "withdraw"]


@BOTH_WAYS
def test_three_decompositions_share_one_action(sharing):
    problem = model(ERRANDS, f"{SHOPS} (:htn :subtasks (and (trip milk) (trip tea) (trip jam)))")
    assert steps(problem, sharing=sharing).count("withdraw") == 1


@BOTH_WAYS
@pytest.mark.parametrize("network", [":ordered-subtasks (and (trip tea) (trip jam))", ":subtasks (twice)"])
def test_ordered_tasks_and_siblings_share_nothing(sharing, network):
    with pytest.raises(NoPlan):
        solve(model(ERRANDS, f"{SHOPS} (:htn {network})"), sharing=sharing)


def test_an_unknown_way_to_share_is_refused():
    with pytest.raises(ValueError, match="'choice', 'critic'"):
        solve(bundled("house.hddl"), sharing="always")


BUYING = """(:action go :parameters (?from ?to) :precondition (and (at ?from) (road ?from ?to))
        :effect (and (at ?to) (not (at ?from))))
    (:action withdraw :precondition (at bank) :effect (money))
    (:action buy :parameters (?x ?store) :precondition (and (sells ?store ?x) (at ?store) (money))
        :effect (and (have ?x) (not (money))))"""
TOWN = """(:objects home bank market outlet milk) (:goal (have milk))
    (:init (at home) (road home bank) (road bank home) (road home market) (road market home) {})"""
PRIORITIES = {"sells": 1, "At": 2, "money": 3}


def test_each_level_adds_steps_to_a_classical_plan():
    problem = model(BUYING, TOWN.format("(sells market milk)"))
    plans = refinements(problem, PRIORITIES)
    assert words(plans[1]) == ["buy milk market"]
    assert words(plans[2]) == ["go home market", "buy milk market"]
    expected = ["go home bank", "withdraw", "go bank home", "go home market", "buy milk market"]
    assert words(plans[3]) == steps(problem, priorities=PRIORITIES) == expected


def test_a_coarse_plan_that_leads_nowhere_is_dropped():
    domain = """(:action fly :precondition (not (alive)) :effect (there))
        (:action start :effect (ready)) (:action jump :effect (and (there) (not (alive))))
        (:action walk :precondition (ready) :effect (there))"""
    problem = model(domain, "(:init (alive)) (:goal (and (there) (alive)))")
    plans = refinements(problem, {"alive": 2})
    assert len(plans[1].steps) == 1
    assert steps(problem, priorities={"alive": 2}) == ["start", "walk"]


def test_no_coarse_plan_means_no_plan():
    with pytest.raises(NoPlan):
        solve(model(BUYING, TOWN.format("")), priorities=PRIORITIES)


def test_the_coarse_plan_guides_the_fine_one():
    """The right choices show only at the end, and each choice is followed by much detail."""
    domain = """(:types part side tool) (:constants left right - side)
        (:task fit :parameters (?p - part))
        (:method any :parameters (?p - part ?s - side ?t - tool) :task (fit ?p)
            :ordered-subtasks (and (place ?p ?s) (use ?p ?t)))
        (:action place :parameters (?p - part ?s - side) :effect (on ?p ?s))
        (:action use :parameters (?p - part ?t - tool) :precondition (not (marked ?p ?t)) :effect (marked ?p ?t))
        (:action inspect :precondition (forall (?p - part) (on ?p right)))"""
    parts, tools = [f"p{number}" for number in range(6)], [f"t{number}" for number in range(8)]
    problem = model(
        domain,
        f"""(:objects {" ".join(parts)} - part {" ".join(tools)} - tool)
        (:htn :ordered-subtasks (and {" ".join(f"(fit {each})" for each in parts)} (inspect)))""",
    )
    assert steps(problem, Budget(fuel=5_000_000), priorities={"marked": 2})[-1] == "inspect"
    with pytest.raises(OutOfFuel):
        solve(problem, Budget(fuel=5_000_000))


@BOTH_WAYS
def test_priorities_go_with_sharing(sharing):
    assert len(steps(bundled("honeymoon.hddl"), sharing=sharing, priorities={"married": 2})) == 3


@pytest.mark.parametrize(
    ("priorities", "complaint"),
    [({"mony": 2}, "mony .* not a predicate"), ({"money": 0}, "from 1"), ({"money": "2"}, "whole")],
)
def test_bad_priorities_are_refused(priorities, complaint):
    with pytest.raises(ModelError, match=complaint):
        solve(bundled("house.hddl"), priorities=priorities)


def test_the_house_is_paid_as_the_means_allow():
    problem = bundled("house.hddl")
    assert steps(problem)[-2:] == ["build-interior", "pay-builder"]
    assert steps(replace(problem, init=problem.init - {Atom("money")}))[-2:] == ["borrow", "pay-builder"]


@pytest.mark.parametrize(
    ("demo", "line", "times"), [(house, "by with-a-loan", 1), (honeymoon, "(get-married) shared", 2)]
)
def test_the_demos(demo, line, times):
    shown = []
    demo.play(Stage(shown.append))
    assert ("\n".join(shown).count(line), "\n".join(shown).count("no plan exists")) == (times, 1)


@pytest.mark.parametrize("options", [{}, {"sharing": "choice"}, {"sharing": "critic"}])
def test_the_public_problems(shared_planning, options):
    paths = sorted((shared_planning / "hierarchical").glob("*/p0[12].hddl" if options else "*/p0*.hddl"))
    assert len(paths) >= 12
    for path in paths:
        assert steps(load(path.with_name("domain.hddl"), path), Budget(fuel=500_000_000), **options), path
