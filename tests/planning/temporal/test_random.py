"""Seeded random temporal models. Each goal is taken from a random plan that works, so a plan is known to exist."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from random import Random

from strobe.planning import (
    Atom,
    Budget,
    InvalidPlan,
    Monitor,
    NoPlan,
    TemporalPlan,
    TimedStep,
    Undecided,
    parse,
    solve,
    validate,
)
from strobe.planning.pddl.loading import read_formula
from tests.planning.outside import accepted_by_unified_planning

SCALE = int(os.environ.get("STROBE_RANDOM_SCALE", "1"))
FACTS, ACTIONS = ["(p)", "(q)", "(r)", "(s)"], 4


def literal(random):
    return random.choice([*FACTS, *FACTS, *(f"(not {fact})" for fact in FACTS)])


def condition(random, wild):
    choices = [literal(random)] * 4 + [f"({random.choice(['<=', '>='])} (x) {random.randint(0, 2)})"]
    choices += [f"(or {literal(random)} {literal(random)})"] + ["(d)", "(not (d))"] * wild
    return random.choice(choices)


def effect(random, wild):
    choices = [literal(random)] * 4 + [f"({random.choice(['increase', 'decrease', 'assign'])} (x) 1)"]
    return random.choice(choices + [f"(when {literal(random)} {literal(random)})"] * wild)


def action(random, number, wild):
    """Returns an action's text, and a duration that it may have. The fuel keeps the states few."""
    needs = [(time, condition(random, wild)) for time in ("at start", "over all", "at end") if random.random() < 0.45]
    start, end, duration = effect(random, wild), effect(random, wild), random.randint(1, 4)
    if not number and random.random() < 0.5:
        text = f":precondition (and (> (fuel0) 0) {condition(random, wild)}) :effect (and (decrease (fuel0) 1) {start})"
        return f"(:action act0 :parameters () {text})", None
    bounds = [f"(= ?duration {duration})"] * 3 + [f"(and (>= ?duration 1) (<= ?duration {duration + 1}))"]
    bounds += [f"(= ?duration (+ {duration} (* (x) (x))))"] * wild
    extras = [
        f"(when (at start {literal(random)}) (at end {literal(random)}))",
        "(at end (increase (y) ?duration))",
        "",
    ]
    return (
        f"""(:durative-action act{number} :parameters () :duration {random.choice(bounds)}
      :condition (and (at start (> (fuel{number}) 0)) {" ".join(f"({time} {need})" for time, need in needs)})
      :effect (and (at start (decrease (fuel{number}) 1)) (at start {start}) (at end {end})
                   {random.choice(extras) if wild else ""}))""",
        duration,
    )


def is_valid(problem, plan):
    with suppress(InvalidPlan):
        validate(problem, plan)
        return True
    return False


def case(seed, wild):
    """Returns the texts of a model, and some plans, of which the first is valid. Returns None if it finds no such."""
    random = Random(seed)
    actions, durations = zip(*(action(random, number, wild) for number in range(ACTIONS)), strict=True)
    domain = f"""(define (domain random) (:requirements :adl :durative-actions :numeric-fluents :timed-initial-literals)
      (:predicates {" ".join(FACTS)} (d)) (:functions (x) (y) {" ".join(f"(fuel{n})" for n in range(ACTIONS))})
      {"(:derived (d) (and (p) (not (q))))" * wild} {" ".join(actions)})"""
    timed = [f"(at {time} {literal(random)})" for time in random.sample(range(1, 8), random.choice([0, 0, 1, 2]))]
    fuel = " ".join(f"(= (fuel{number}) 2)" for number in range(ACTIONS))
    init = f"(:init {' '.join(random.sample(FACTS, 2))} (= (x) 1) (= (y) 0) {fuel} {' '.join(timed)})"
    problem = parse(domain, f"(define (problem p) (:domain random) {init} (:goal (and)))")
    steps, others = (), []
    for number in random.choices(range(ACTIONS), k=10):
        longer = TemporalPlan((*steps, TimedStep(random.randint(0, 12) / 2, Atom(f"act{number}"), durations[number])))
        if is_valid(problem, longer):
            steps = longer.timed_steps
        else:
            others.append(longer)
    plan, used = TemporalPlan(steps), Counter(timed.step.name[-1] for timed in steps)
    goal = [f"(<= (fuel{number}) {2 - count})" for number, count in used.items()]
    goal += [fact for fact in FACTS[:2] if is_valid(replace(problem, goal=read_formula(fact)), plan)]
    return (domain, f"(define (problem p) (:domain random) {init} (:goal (and {' '.join(goal)})))"), [plan, *others]


def planned(problem):
    try:
        return solve(problem, Budget(fuel=10**9))
    except Undecided as error:
        assert "concurrency" in error.message
        return None


def test_a_model_with_a_plan_is_never_said_to_have_none_and_most_are_solved():
    plans = []
    for seed in range(50 * SCALE):
        problem = parse(*case(seed, wild=True)[0])
        plans.append(planned(problem))
        assert plans[-1] is None or is_valid(problem, plans[-1]), seed
    assert sum(plan is not None for plan in plans) >= 0.85 * len(plans)


def test_unified_planning_accepts_what_the_planner_finds_and_the_checker_accepts():
    """It does not look for events that interfere, so it accepts more than the checker does."""
    refusals = 0
    for seed in range(8 * SCALE):
        texts, (known, *others) = case(seed, wild=False)
        problem = parse(*texts)
        good = [plan.to_text() for plan in (planned(problem),) if plan is not None]
        for plan in (known, *others[:3]):
            try:
                validate(problem, plan)
                verdict = True
            except InvalidPlan as fault:
                verdict = None if "just as" in fault.message else False
            # It also refuses two events at one time that agree on a fact.
            times = [time for timed in plan.timed_steps for time in {timed.start, timed.end}]
            times += [literal.time for literal in problem.timed_literals]
            good += [(plan.to_text(), verdict)] if verdict is not None and len(set(times)) == len(times) else []
        cases = [each if isinstance(each, tuple) else (each, True) for each in good]
        assert accepted_by_unified_planning(*texts, *(text for text, _ in cases)) == [ok for _, ok in cases], seed
        refusals += sum(not ok for _, ok in cases)
    assert refusals


def test_what_a_monitor_does_after_a_repair_is_a_valid_plan():
    repairs = 0
    for seed in range(25 * SCALE):
        texts, (known, *_) = case(seed, wild=True)
        problem = parse(*texts)
        monitor, done = Monitor(problem, known), []
        with suppress(Undecided, NoPlan):
            while monitor.next_step() is not None:
                done.append(monitor.timed_steps[0])
                monitor.advance()
                if len(done) == 1 and monitor.timed_steps and monitor.timed_steps[0].start > done[0].start:
                    monitor.wait(2.25)
                    repair = monitor.mend()
                    if repair and repair.cause.startswith(str(done[0].step)):
                        raise NoPlan("the running step needed what came too late")
                    repairs += 1
            assert is_valid(problem, TemporalPlan(tuple(done))), seed
    assert repairs
