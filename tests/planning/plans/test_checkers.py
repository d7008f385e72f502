"""The checkers of sequential and partial-order plans, on plans that are wrong."""

import json
from dataclasses import replace
from random import Random

import pytest

from strobe.planning import Atom, InvalidPlan, Link, ModelError, NoPlan, parse, read_plan, solve, validate
from tests.planning.classical_models import BLOCKS, SUSSMAN, linearisations, random_problem, works

PROBLEM = parse(BLOCKS, SUSSMAN)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", r"the goal \(on a b\) does not hold"),
        ("(unstack c a) (stack b c)", r"the goal \(on a b\) does not hold"),
        ("(unstack c a) (stack a b) (stack b c)", r"step 3: \(stack b c\) needs \(clear b\)"),
        ("(stack b b)", r"needs \(not \(= b b\)\)"),
        ("(fly a)", "there is no action fly"),
        ("(stack a)", "stack takes 2 arguments"),
        ("(stack b z)", "z is not an object"),
    ],
)
def test_wrong_sequences(text, reason):
    with pytest.raises(InvalidPlan, match=reason):
        validate(PROBLEM, read_plan(PROBLEM, text))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff(UNSTACK C A)\r\n(stack b c) ; second\r\n\r\n( stack a b )",
        "0: (unstack c a)\n1: (stack b c)\n2: (stack a b)\n",
        "0.000: (unstack c a) [1.000]\n1.001: (stack b c) [1.000]\n2.002: (stack a b) [1.000]\n",
    ],
)
def test_sequences_as_planners_write_them(text):
    assert read_plan(PROBLEM, text).steps == solve(PROBLEM).steps


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(unstack c a)\nstack b c", r"not stack \(line 2"),
        ("2: (unstack c a)\n1: (stack b c)", r"not in the order of their times"),
        ('{"kind": ', "this is not JSON"),
        ('{"kind": "sequential"}', "lacks the field 'steps'"),
        ('{"kind": "sequential", "steps": [3]}', "expected one"),
        ('{"kind": "partial-order", "steps": [], "links": 3}', "of the wrong form"),
        ('{"kind": "policy"}', "is not for a classical problem"),
    ],
)
def test_unreadable_plans(text, message):
    with pytest.raises(ModelError, match=message):
        read_plan(PROBLEM, text)


def relinked(plan, condition, producer):
    links = [link._replace(producer=producer) if link.condition == condition else link for link in plan.links]
    return replace(plan, links=tuple(links))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda plan: replace(plan, orderings=((1, 2), (1, 3))), r"\(stack a b\) can undo \(clear b\)"),
        (lambda plan: replace(plan, orderings=()), r"the link for \(clear a\) is not ordered"),
        (lambda plan: replace(plan, orderings=((2, 1),)), "does not go forward"),
        (lambda plan: replace(plan, links=plan.links[1:]), "which no link supports"),
        (lambda plan: replace(plan, links=plan.links[:-1]), r"finish needs \(on a b\)"),
        (lambda plan: replace(plan, links=(*plan.links, Link(0, Atom("clear", "a"), 9))), "is not ordered"),
        (lambda plan: relinked(plan, Atom("clear", "a"), 0), r"start does not ensure \(clear a\)"),
        (lambda plan: relinked(plan, Atom("clear", "a"), 2), r"\(stack b c\) does not ensure \(clear a\)"),
        (lambda plan: replace(plan, cost=2), "costs 3, not 2"),
    ],
)
def test_wrong_partial_orders(spoil, reason):
    with pytest.raises(InvalidPlan, match=reason):
        validate(PROBLEM, read_plan(PROBLEM, spoil(solve(PROBLEM)).to_json()))


def test_what_is_accepted_works_in_every_order():
    refused = 0
    for seed in range(300):
        problem = random_problem(Random(seed))
        try:
            plan = solve(problem)
        except NoPlan:
            continue
        for pair in plan.orderings:
            looser = replace(plan, orderings=tuple(other for other in plan.orderings if other != pair))
            if not all(works(problem, steps) for steps in linearisations(looser)):
                refused += 1
                with pytest.raises(InvalidPlan):
                    validate(problem, looser)
    assert refused > 50


def test_damaged_json_is_an_error_and_no_crash():
    random, refused = Random(0), 0
    for _ in range(300):
        data = holder = json.loads(solve(PROBLEM).to_json())
        while True:
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or random.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = random.choice([None, -1, 99, 10**30, 1.5, "", "(x)", "(not)", [], [[]], {}, True])
        try:
            validate(PROBLEM, read_plan(PROBLEM, json.dumps(data)))
        except (ModelError, InvalidPlan):
            refused += 1
    assert refused > 280
