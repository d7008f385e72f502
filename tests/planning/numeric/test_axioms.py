"""Derived predicates that are recursive or negated."""

from contextlib import suppress
from itertools import pairwise, product
from random import Random

import pytest

from strobe.planning import Atom, Budget, InvalidPlan, NoPlan, SequentialPlan, parse, read_plan, solve, validate
from strobe.planning.model.worlds import World
from tests.planning.numeric_models import GRID, OUTAGE
from tests.planning.outside import accepted_by_unified_planning


def test_a_loop_does_not_keep_itself_live():
    problem = parse(GRID, OUTAGE)
    plan = solve(problem)
    assert (problem.kind, plan.steps[0], len(plan.steps)) == ("derived", Atom("open", "s", "a"), 4)
    validate(problem, plan)
    with pytest.raises(InvalidPlan, match=r"step 2: \(mend b\) needs \(dark b\)"):
        validate(problem, read_plan(problem, "(open a b) (mend b)"))


def test_unified_planning_accepts_the_plan_with_the_recursion_unrolled():
    def live(node, depth):
        near = f"(or (closed ?m{depth} {node}) (closed {node} ?m{depth}))"
        return (
            f"(or (source {node}) (exists (?m{depth}) (and {near} {live(f'?m{depth}', depth - 1)})))"
            if depth
            else f"(source {node})"
        )

    lines = [line for line in GRID.splitlines() if ":derived" not in line]
    domain = "\n".join(lines).replace(":precondition (dark ?n)", f":precondition (not {live('?n', 2)})")
    problem = """(define (problem p) (:domain grid) (:objects s a b)
      (:init (source s) (line s a) (closed s a) (closed a b)) (:goal (and (mended a) (live b))))"""
    steps = solve(parse(GRID, problem)).steps
    assert accepted_by_unified_planning(domain, problem.replace("(live b)", live("b", 2)), steps, steps[1:]) == [
        True,
        False,
    ]


def random_model(random):
    """Two strata, each of two predicates that depend on one another."""

    def atom(names):
        return f"({random.choice(names)} {random.choice(['?x', '?y'])})"

    def body(own, lower):
        parts = [atom(own), f"(not {atom(lower)})", atom(lower), "(edge ?x ?y)"]
        quantifier, connective = random.choice(["exists", "exists", "forall"]), random.choice(["and", "or"])
        quantified = f"({quantifier} (?y) ({connective} {' '.join(random.sample(parts, 2))}))"
        return random.choice([quantified, f"(or (p ?x) {quantified})", f"(and (not (p ?x)) {quantified})"])

    strata = [(["d0", "d1"], ["p"]), (["d2", "d3"], ["p", "d0", "d1"])]
    axioms = [f"(:derived ({name} ?x) {body(own, lower)})" for own, lower in strata for name in own]

    def literal(name):
        return random.choice(["{}", "(not {})"]).format(f"(d{random.randrange(4)} {name})")

    edges = " ".join(f"(edge {a} {b})" for a, b in product("abc", repeat=2) if random.random() < 0.3)
    return parse(
        f"""(define (domain d) {" ".join(axioms)}
          (:action set :parameters (?x) :precondition {literal("?x")} :effect (p ?x))
          (:action clear :parameters (?x) :effect (when {literal("?x")} (not (p ?x)))))""",
        f"(define (problem p) (:objects a b c) (:init (p a) {edges}) (:goal (and {literal('b')} {literal('c')})))",
    )


def test_the_search_and_the_checker_agree_on_random_recursive_models():
    outcomes = set()
    for seed in range(60):
        problem = random_model(Random(seed))
        pending, reached = [World.initial(problem, Budget())], {}
        while pending:
            if (world := pending.pop()).facts not in reached:
                reached[world.facts] = world.lacks(problem.goal, {}) is None
                for step in (Atom(name, thing) for name in ("set", "clear") for thing in "abc"):
                    with suppress(InvalidPlan):
                        pending.append(world.following(problem.domain.action_for(step), step))
        outcomes.add(solvable := any(reached.values()))
        if solvable:
            validate(problem, solve(problem))
        else:
            with pytest.raises(NoPlan):
                solve(problem)
    assert outcomes == {True, False}


def test_a_long_chain_needs_no_deep_recursion():
    nodes = [f"n{number}" for number in range(250)]
    domain = """(define (domain d) (:derived (live ?b) (or (on ?b) (fed ?b)))
      (:derived (fed n0) (on n0)) (:action start :effect (on n0))"""
    domain += "".join(f"(:derived (fed {b}) (live {a}))" for a, b in pairwise(nodes)) + ")"
    problem = parse(domain, f"(define (problem p) (:objects {' '.join(nodes)}) (:goal (live {nodes[-1]})))")
    assert solve(problem) == SequentialPlan((Atom("start"),))
    validate(problem, solve(problem))


def test_costs_and_numbers_go_with_axioms():
    domain = """(define (domain d) (:derived (warm) (> (heat) 2))
      (:action stoke :effect (and (increase (heat) 1) (increase (total-cost) 1)))
      (:action blaze :effect (and (increase (heat) 3) (increase (total-cost) 5))))"""
    plan = solve(
        parse(domain, "(define (problem p) (:init (= (heat) 0)) (:goal (warm)) (:metric minimize (total-cost)))")
    )
    assert (plan.steps, plan.metric) == ((Atom("stoke"),) * 3, 3)
