"""Seeded random models with numbers or axioms, against a search of all their states and against unified-planning."""

import os
from contextlib import suppress
from random import Random

import pytest

from strobe.planning import Atom, Budget, InvalidPlan, NoPlan, SequentialPlan, parse, solve, validate
from strobe.planning.model.worlds import World
from tests.planning.outside import accepted_by_unified_planning

SCALE = int(os.environ.get("STROBE_RANDOM_SCALE", "1"))
ACTIONS = 4
STEPS = [Atom(f"act{number}", name) for number in range(ACTIONS) for name in "ab"]


class Writer:
    """Writes a model. A `wild` one may divide by zero, use terms with no value, and change one term twice."""

    def __init__(self, seed, wild=False, derived=0, inline=False):
        self.random, self.wild, self.inline = Random(seed), wild, inline
        self.bodies = []
        for _ in range(derived):
            self.bodies.append(self.condition("?x", 2))

    def term(self, name):
        return self.random.choice([f"(f {name})", "(g)", "(f a)"])

    def expression(self, name, depth=1):
        pick = self.random.random()
        if pick < 0.4 or (not depth and pick < 0.6):
            return self.random.choice(["1", "2", "3", "0.5", "0.1"] + ["0"] * self.wild)
        if pick < 0.75 or not depth:
            return self.random.choice([self.term(name), f"(k {name})"])
        operator = self.random.choice("+-*" + "/" * self.wild)
        return f"({operator} {self.expression(name, depth - 1)} {self.expression(name, depth - 1)})"

    def condition(self, name, depth=1):
        pick, random = self.random.random(), self.random
        if depth and pick < 0.35:
            connective = random.choice(["and", "or", "imply"])
            return f"({connective} {self.condition(name, depth - 1)} {self.condition(name, depth - 1)})"
        if depth and pick < 0.5:
            return f"(not {self.condition(name, depth - 1)})"
        if depth and pick < 0.6:
            variable = f"?v{len(self.bodies)}{depth}"
            return f"({random.choice(['exists', 'forall'])} ({variable} - thing) {self.condition(variable, depth - 1)})"
        if self.bodies and random.random() < 0.5:
            number = random.randrange(len(self.bodies))
            return self.bodies[number].replace("?x", name) if self.inline else f"(d{number} {name})"
        if random.random() < 0.4:
            return random.choice([f"(p {name})", "(q)", f"(not (p {name}))"])
        return f"({random.choice(['<', '<=', '=', '>=', '>'])} {self.term(name)} {self.expression(name)})"

    def effect(self, term):
        operators = ["increase", "decrease", "increase", "assign"] + ["scale-up", "scale-down"] * self.wild
        effect = f"({self.random.choice(operators)} {term} {self.expression('?x')})"
        if self.random.random() < 0.35:
            effect = self.random.choice(["(p ?x)", "(not (p ?x))", "(q)", "(not (q))"])
        return f"(when {self.condition('?x')} {effect})" if self.random.random() < 0.25 else effect

    def action(self, number):
        terms = ["(f ?x)", self.term("?x") if self.wild else "(g)"]
        effects = " ".join(map(self.effect, terms))
        if self.wild and self.random.random() < 0.15:
            effects += " (forall (?y - thing) (increase (g) (k ?y)))"
        # The fuel keeps the states few.
        return f"""(:action act{number} :parameters (?x - thing) :precondition (and (> (fuel) 0) {self.condition("?x")})
                     :effect (and (decrease (fuel) 1) (increase (score) {self.random.randint(-2, 3)}) {effects}))"""

    def texts(self, metric=""):
        axioms = [] if self.inline else list(enumerate(self.bodies))
        domain = f"""(define (domain random) (:requirements :adl :numeric-fluents)
          (:types thing) (:constants a b - thing)
          (:predicates (p ?x - thing) (q) {" ".join(f"(d{number} ?x - thing)" for number, _ in axioms)})
          (:functions (f ?x - thing) (g) (k ?x - thing) (fuel) (score))
          {" ".join(f"(:derived (d{number} ?x - thing) {body})" for number, body in axioms)}
          {" ".join(map(self.action, range(ACTIONS)))})"""
        terms = [term for term in ("f a", "f b", "g", "k a", "k b") if not self.wild or self.random.random() < 0.9]
        values = " ".join(f"(= ({term}) {self.random.randint(0, 3)})" for term in terms)
        goal = f"(and {self.condition('a')} {self.condition('b')})"
        return (
            domain,
            f"""(define (problem p) (:domain random)
          (:init (p a) (= (fuel) 3) (= (score) 0) {values}) (:goal {goal}) {metric})""",
        )


def final_states(problem):
    """Yields every reachable state in which the goal holds."""
    pending, seen = [World.initial(problem, Budget())], set()
    while pending:
        world = pending.pop()
        if (key := (world.facts, frozenset(world.values.items()))) in seen:
            continue
        seen.add(key)
        if world.lacks(problem.goal, {}) is None:
            yield world
        for step in STEPS if world.values[Atom("fuel")] else ():
            with suppress(InvalidPlan):
                pending.append(world.following(problem.domain.action_for(step), step))


def is_valid(problem, steps):
    with suppress(InvalidPlan):
        validate(problem, SequentialPlan(tuple(steps)))
        return True
    return False


@pytest.mark.parametrize("derived", [0, 3])
def test_there_is_a_plan_just_when_a_state_meets_the_goal_and_it_has_the_best_metric(derived):
    outcomes = set()
    for seed in range(40 * SCALE):
        aim, value = (
            Random(seed).choice(["minimize", "maximize"]),
            ["(score)", "(- (score) (* (fuel) (fuel)))"][seed % 2],
        )
        problem = parse(*Writer(seed, wild=True, derived=derived).texts(f"(:metric {aim} {value})"))
        scores = [world.score(0) for world in final_states(problem)]
        outcomes.add(bool(scores))
        if not scores:
            with pytest.raises(NoPlan):
                solve(problem)
            continue
        plan = solve(problem)
        assert is_valid(problem, plan.steps), seed
        assert plan.metric == (min if aim == "minimize" else max)(scores), seed
    assert outcomes == {True, False}


@pytest.mark.parametrize("derived", [0, 2])
def test_unified_planning_agrees(derived):
    """It has no axioms, so it is given each model with their bodies written out."""
    verdicts = []
    for seed in range(6 * SCALE):
        problem, random = parse(*Writer(seed, derived=derived).texts()), Random(seed)
        sequences = [random.choices(STEPS, k=random.randint(1, 3)) for _ in range(4)]
        with suppress(NoPlan):
            sequences.append(solve(problem).steps)
            assert is_valid(problem, sequences[-1])
        ours = [is_valid(problem, steps) for steps in sequences]
        texts = Writer(seed, derived=derived, inline=True).texts()
        assert accepted_by_unified_planning(*texts, *sequences) == ours, seed
        verdicts += ours
    assert set(verdicts) == {True, False}
