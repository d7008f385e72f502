"""The written forms of a hierarchical plan, the checker on wrong plans, and the manual."""

import json
from dataclasses import replace

import pytest

from strobe import LimitError
from strobe.cli.demos.hierarchies import bundled
from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan, ModelError
from strobe.planning.hierarchical import Decomposition, HierarchicalPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.pddl.loading import parse
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.solving import read_plan, solve, validate

DOMAIN = """(define (domain post) (:types letter stamp)
    (:task send :parameters (?l - letter)) (:task prepare :parameters (?l - letter))
    (:method by-post :parameters (?l - letter) :task (send ?l) :ordered-subtasks (and (prepare ?l) (post ?l)))
    (:method ready :parameters (?l - letter) :task (prepare ?l) :precondition (stamped ?l) :subtasks ())
    (:method stamping :parameters (?l - letter ?s - stamp) :task (prepare ?l) :subtasks (stick ?s ?l))
    (:action stick :parameters (?s - stamp ?l - letter) :precondition (new ?s)
        :effect (and (stamped ?l) (not (new ?s))))
    (:action post :parameters (?l - letter) :effect (sent ?l)))"""
PROBLEM = parse(
    DOMAIN,
    """(define (problem p) (:objects a b - letter penny used - stamp) (:init (stamped b) (new penny))
    (:htn :ordered-subtasks (and (send a) (send b))))""",
)
COMPETITION = """found a plan
==>
10 stick penny a
11 post a
12 post b
root 0 1
0 send a -> by-post 2 11
1 send b -> by-post 3 12
2 prepare a -> stamping 10
3 prepare b -> ready
<==
"""
TEXT = """(stick penny a)
(post a)
(post b)
; decomposition:
; (send a) by by-post
; | (prepare a) by stamping
; | | 1 (stick penny a)
; | 2 (post a)
; (send b) by by-post
; | (prepare b) by ready
; | 3 (post b)"""


def edited(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def test_the_text_and_the_json():
    plan = solve(PROBLEM)
    assert plan.to_text() == TEXT
    data = json.loads(plan.to_json())
    assert (data["kind"], data["roots"], data["steps"]) == ("hierarchical", [3, 5], TEXT.splitlines()[:3])
    assert data["decompositions"][0] == {"node": 3, "task": "(send a)", "method": "by-post", "children": [4, 1]}
    assert read_plan(PROBLEM, plan.to_json()) == read_plan(PROBLEM, TEXT) == plan


def test_the_drawing_has_one_node_for_a_shared_step_and_quotes_names():
    drawing = solve(bundled("honeymoon.hddl"), sharing="choice").to_dot()
    assert (drawing.count("get-married"), drawing.count("-> n0;")) == (1, 2)
    assert r'label="1. (say \"hi\\)"' in HierarchicalPlan((Atom("say", '"hi\\'),), (), (0,)).to_dot()


@pytest.mark.parametrize(
    "text",
    [
        COMPETITION,
        edited(COMPETITION, "10 stick penny a", "10 (STICK penny a)", "0 send a", "0 (send a)"),
        edited(COMPETITION, "root 0 1", "root 1 0", "by-post 2 11", "by-post 11 2"),
        edited(COMPETITION, "root 0 1", "root 9\n9 __top -> __top_method 0 1"),
        "\ufeff" + COMPETITION.replace("\n", "\r\n\r\n"),
        "\ufeff" + TEXT.upper().replace("\n", " \r\n") + "\n; a remark",
    ],
)
def test_plans_as_others_write_them(text):
    plan = read_plan(PROBLEM, text)
    assert list(map(str, plan.steps)) == TEXT.splitlines()[:3]
    validate(PROBLEM, plan)


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        (["penny", "used"], r"needs \(new used\)"),
        (["penny", "b"], "b is not an object of type stamp"),
        (["11 post a", "11 burn a"], "no action burn"),
        (["11 post a", "11 post b"], "not the subtasks of by-post"),
        (["10 stick penny a\n11 post a", "11 post a\n10 stick penny a"], "in an order that it allows"),
        (["11 post a\n12 post b", "12 post b\n11 post a"], "the roots are not"),
        (["root", "13 post a\nroot"], r"\(post a\) does not come from"),
        (["12 post b\n", "", "3 12", "3"], "not the subtasks of by-post"),
        (["12 post b\n", ""], "no node 12"),
        (["10 stick penny a\n", "", "stamping 10", "ready"], "precondition or the constraints of ready"),
        (["-> ready", "-> by-post"], "by-post is not a method for"),
        (["-> ready", "-> magic"], "magic is not a method for"),
        (["-> ready", "-> ready 1"], "stands twice"),
        (["<==", "7 send a -> by-post 7\n<=="], "does not come from"),
        (["12 post b\n", "", "3 12", "3 11"], "is shared"),
        (
            ["root 0 1", "root 0", "1 send b -> by-post 3 12\n", "", "3 prepare b -> ready\n", "", "12 post b\n", ""],
            "roots",
        ),
    ],
)
def test_wrong_plans_are_refused_with_the_reason(edits, reason):
    with pytest.raises(InvalidPlan, match=reason):
        validate(PROBLEM, read_plan(PROBLEM, edited(COMPETITION, *edits)))


def test_the_goal_must_hold_too():
    with pytest.raises(InvalidPlan, match=r"the goal \(new penny\)"):
        validate(replace(PROBLEM, goal=Atom("new", "penny")), solve(PROBLEM))


def test_steps_need_their_tree():
    with pytest.raises(InvalidPlan, match="step 2 is not"):
        read_plan(PROBLEM, TEXT.replace("(post a)\n", "", 1))
    with pytest.raises(InvalidPlan, match="no tree"):
        read_plan(PROBLEM, "(post a)")
    with pytest.raises(InvalidPlan, match="needs the tree"):
        validate(PROBLEM, SequentialPlan(solve(PROBLEM).steps))


def test_a_step_cannot_be_shared_by_ordered_tasks():
    problem = bundled("honeymoon.hddl")
    ordered = replace(problem, network=replace(problem.network, orderings=((0, 1),)))
    with pytest.raises(InvalidPlan, match="order"):
        validate(ordered, solve(problem, sharing="choice"), sharing=True)


@pytest.mark.parametrize("kind", [":subtasks", ":ordered-subtasks"])
def test_a_wrong_plan_with_many_equal_tasks_is_refused_without_trying_every_pairing(kind):
    network = f"(:htn {kind} (and {'(prepare a) ' * 40} (prepare b)))"
    domain = edited(DOMAIN, ":precondition (new ?s)", "")
    problem = parse(domain, f"(define (problem p) (:objects a b - letter s - stamp) (:init (stamped a)) {network})")
    busy = [Decomposition(Atom("prepare", "a"), "stamping", (step,)) for step in range(20)]
    idle = [Decomposition(Atom("prepare", "a"), "ready", ())] * 21
    plan = HierarchicalPlan((Atom("stick", "s", "a"),) * 20, (*busy, *idle), tuple(range(20, 61)))
    with pytest.raises(InvalidPlan, match="the roots"):
        validate(problem, plan, Budget(fuel=10_000_000))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (edited(COMPETITION, "-> ready", "->"), "line 10: expected steps"),
        (edited(COMPETITION, "11 post", "10 post"), "two nodes 10"),
        ("==>\n1 post a\n<==", "no root line"),
        (edited(TEXT, "; | | 1", "; | | | 1"), "line 7: no task stands"),
        (edited(TEXT, " by ready", ""), "line 10: expected"),
        ("post a", "expected"),
        ('{"steps": [], "roots": []}', "decompositions"),
        ('{"steps": [], "roots": [[]], "decompositions": []}', "wrong form"),
    ],
)
def test_unreadable_plans(text, complaint):
    with pytest.raises(ModelError, match=complaint):
        read_plan(PROBLEM, text)


def idle_pairs(count, orderings):
    """A plan with `count` pairs of tasks: one can start only after the plan's step, and the other only before."""
    tasks = " ".join(f"(l{n} (prepare a)) (e{n} (send a))" for n in range(count))
    problem = parse(
        """(define (domain d) (:task prepare :parameters (?l)) (:task send :parameters (?l)) (:action stick :effect (p))
        """
        + " ".join(
            f"(:method late{n} :parameters (?l) :task (prepare ?l) :precondition (p) :subtasks ())"
            f"(:method early{n} :parameters (?l) :task (send ?l) :precondition (not (p)) :subtasks ())"
            for n in range(count)
        )
        + ")",
        f"(define (problem p) (:objects a) (:htn :subtasks (and (s (stick)) {tasks}) :ordering (and {orderings})))",
    )
    parts = [
        Decomposition(Atom(task, "a"), f"{method}{n}", ())
        for n in range(count)
        for task, method in (("prepare", "late"), ("send", "early"))
    ]
    return problem, HierarchicalPlan((Atom("stick"),), tuple(parts), tuple(range(1 + len(parts))))


def test_equal_tasks_without_steps_may_be_listed_in_any_order():
    problem = parse(
        """(define (domain d) (:task look) (:action flip :effect (on))
        (:method lit :task (look) :precondition (on) :subtasks ())
        (:method dark :task (look) :precondition (not (on)) :subtasks ()))""",
        f"(define (problem p) (:htn :ordered-subtasks (and {'(look) ' * 20} (flip) {'(look) ' * 20})))",
    )

    def plan(lit):
        parts = [Decomposition(Atom("look"), method, ()) for method in ["lit"] * lit + ["dark"] * (40 - lit)]
        return HierarchicalPlan((Atom("flip"),), tuple(parts), tuple(range(41)))

    validate(problem, plan(20), Budget(fuel=10_000_000))
    with pytest.raises(InvalidPlan, match=r"comes before|precondition"):
        validate(problem, plan(21), Budget(fuel=10_000_000))


def test_a_child_that_fails_under_every_pairing_is_reported_at_once():
    problem, plan = idle_pairs(15, " ".join(f"(< e{n} l{n})" for n in range(15)))
    validate(problem, plan)
    with pytest.raises(InvalidPlan, match="constraints of early"):
        validate(replace(problem, init=frozenset([Atom("p")])), plan, Budget(fuel=1_000_000))


def test_too_many_pairings_are_a_limit_and_no_verdict(monkeypatch):
    monkeypatch.setattr("strobe.planning.hierarchical.pairing.MAX_TRIES", 1_000)
    with pytest.raises(InvalidPlan, match="constraints of early"):
        validate(*idle_pairs(3, "(< l0 e0) (< l1 e1) (< l2 e2)"))
    with pytest.raises(LimitError, match="the roots can be paired in too many ways"):
        validate(*idle_pairs(15, " ".join(f"(< l{n} e{n})" for n in range(15))))


def test_a_step_whose_cost_has_no_value_cannot_be_done():
    problem = parse(
        """(define (domain d) (:functions (total-cost) (fare ?x)) (:task travel)
        (:method m :parameters (?x) :task (travel) :subtasks (ride ?x))
        (:action ride :parameters (?x) :effect (increase (total-cost) (fare ?x))))""",
        """(define (problem p) (:objects bus tram) (:htn :subtasks (travel)) (:init (= (fare tram) 2))
        (:metric minimize (total-cost)))""",
    )
    plan = solve(problem)
    assert plan.steps == (Atom("ride", "tram"),)
    with pytest.raises(InvalidPlan, match=r"costs \(fare bus\), which has no value"):
        validate(problem, replace(plan, steps=(Atom("ride", "bus"),)))
