"""The written forms of conditional plans, and what the checker says of wrong ones."""

import json
import re

import pytest

from strobe.planning import Atom, InvalidPlan, ModelError, parse, read_plan, solve, validate
from strobe.planning.uncertain import Branch, ConditionalPlan, Node

DOMAIN = """
(define (domain safe) (:types key) (:constants a b - key)
  (:action try :parameters (?k - key) :effect (when (fits ?k) (oneof (open) (and))) {observe})
  (:action force :parameters (?k - key) :effect (when (fits ?k) (open)))
  (:action take :precondition (open) :effect (rich)))"""
HIDDEN = "(define (problem p) (:init (oneof (fits a) (fits b))) (:goal (rich)))"
SENSORLESS = parse(DOMAIN.format(observe=""), HIDDEN)
PARTIAL = parse(DOMAIN.format(observe=":observe (open)"), HIDDEN)
FULL = parse(DOMAIN.format(observe=""), "(define (problem p) (:init (fits a)) (:goal (rich)))")
TEXT = """\
1: (try a)
   if (open) goto 3
2: (try b)
   if (not (open)) goto 1
3: (take)
   stop
; 3 steps"""


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.upper().replace("\n", "\r\n\r\n"),
        "début: (try a) if (open) goto fin (try b) if (not (open)) goto début fin: (take)",
    ],
)
def test_a_plan_is_read_however_it_is_laid_out(text):
    plan = read_plan(PARTIAL, text)
    validate(PARTIAL, plan)
    assert plan.to_text() == TEXT
    assert read_plan(PARTIAL, plan.to_json()) == plan


@pytest.mark.parametrize(
    ("problem", "text", "reason"),
    [
        (SENSORLESS, "", "at the end the goal needs (rich), which does not hold"),
        (SENSORLESS, "(force a) (take)", "step 2: (take) needs (open), which may not hold, as when at first (fits b)"),
        (
            SENSORLESS,
            "(try a) (force b) (take)",
            "step 3: (take) needs (open), which may not hold, as when at first (fits a)",
        ),
        (SENSORLESS, "(force c)", "step 1: (force c): c is not an object"),
        (SENSORLESS, TEXT, "step 1: it tests (open), which (try a) does not observe"),
        (PARTIAL, "", "there are no steps, and the goal needs (rich)"),
        (PARTIAL, "(try a) if (fits a) stop", "it tests (fits a), which (try a) does not observe"),
        (PARTIAL, "1: (try a) if (not (open)) goto 1 (take)", "from (try a) it may loop for ever, as when (fits b)"),
        (PARTIAL, TEXT.replace("goto 3", "stop"), "step 1: it stops, but the goal needs (rich), which does not hold"),
        (FULL, "(try a) (take)", "step 2: (take) needs (open), which may not hold"),
        (FULL, "1: (try b) if (not (open)) goto 1 (take)", "step 1: from (try b) it may loop for ever"),
        (FULL, "(force a) (take) stop (fly)", "step 3: (fly): there is no action fly"),
    ],
)
def test_a_wrong_plan_is_refused_with_the_reason(problem, text, reason):
    with pytest.raises(InvalidPlan, match=re.escape(reason)):
        validate(problem, read_plan(problem, text))


@pytest.mark.parametrize(
    ("branch", "reason"), [(Branch((), 2), "there is no step 2"), (Branch(((Atom("open"), True),), 1), "no branch")]
)
def test_a_built_plan_must_lead_somewhere(branch, reason):
    plan = ConditionalPlan((Node(Atom("try", "a"), (branch,)),))
    with pytest.raises(InvalidPlan, match=reason):
        validate(FULL, plan)
    with pytest.raises(InvalidPlan, match=reason):
        list(plan.follow(lambda atom: False))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("goto 1", "goto 7", 4, "no step is labelled 7"),
        ("3: (take)", "2: (take)", 5, "two steps are labelled 2"),
        ("if (open)", "if", 2, "expected a fact, not goto"),
        ("goto 3", "then 3", 2, "expected goto or stop, not then"),
        ("goto 3\n2:", "goto\n", 3, "expected a label, not (try b)"),
        ("(not (open))", "(or (open) (rich))", 4, "expected (name argument ...)"),
        ("stop", "stop\nstop", 6, "expected a step, not stop"),
        ("stop", "goto", 5, "expected a label, not the end"),
    ],
)
def test_unreadable_text_is_placed(old, new, line, message):
    with pytest.raises(ModelError, match=re.escape(message)) as caught:
        read_plan(PARTIAL, TEXT.replace(old, new), "plan.txt")
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"kind": "hierarchical"}, "is not for a partially-observable problem"),
        ({"kind": "conditional", "nodes": {}}, "nodes is a list"),
        ({"kind": "conditional", "nodes": [{"step": "(take)"}]}, "lacks the field 'branches'"),
        ({"kind": "conditional", "nodes": [{"step": "(take)", "branches": [{"if": {}, "goto": True}]}]}, "goto is"),
        (
            {"kind": "conditional", "nodes": [{"step": "(take)", "branches": [{"if": {"(a)": 0}, "goto": 1}]}]},
            "if gives",
        ),
    ],
)
def test_json_of_the_wrong_form_is_refused(data, message):
    with pytest.raises(ModelError, match=message):
        read_plan(PARTIAL, json.dumps(data))


def test_a_goal_that_holds_already_takes_no_steps():
    problem = parse(DOMAIN.format(observe=""), "(define (problem p) (:init (rich)) (:goal (rich)))")
    plan = solve(problem)
    assert (list(plan.follow(bool)), read_plan(problem, plan.to_text())) == ([], plan)


def test_each_atom_is_sensed_once_after_a_step():
    plan, asked = read_plan(FULL, "1: (try a) if (open) (rich) stop if (not (open)) goto 1 (take)"), []
    assert plan.after(1, lambda atom: asked.append(atom)) == 1
    assert asked == [Atom("open")]


def test_the_drawing_labels_branches_and_quotes_names():
    drawing = read_plan(PARTIAL, TEXT.replace("(open)", '(op"en)')).to_dot()
    for edge in (r'1 -> 3 [label="(op\"en)"]', '1 -> 2 [label="else"]', "3 -> stop;"):
        assert edge in drawing
