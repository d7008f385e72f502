"""Repairing a plan after one disturbance, against planning afresh from the disturbed state."""

import time
from contextlib import suppress
from dataclasses import replace
from random import Random
from statistics import median

from bench.planning.runs import problems
from bench.report import duration
from strobe.planning import Budget, InvalidPlan, Monitor, NoPlan, SequentialPlan, load, solve, validate
from strobe.planning._classical import StateSpace
from strobe.planning.classical.forward import find_sequence
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.semantics import successors

TRIES = 30


def works(problem, steps):
    try:
        validate(problem, SequentialPlan(steps))
    except InvalidPlan:
        return False
    return True


def disturbed(problem, steps, grounding, space, random):
    """Someone else does a random step, after which the rest of the plan fails but the goal can still be reached."""
    for _ in range(TRIES):
        done, state = random.randrange(len(steps)), problem.init
        for step in steps[:done]:
            (state,) = successors(problem, step, state)
        facts = [grounding.numbers[atom] for atom in state if atom in grounding.numbers]
        possible = [index for index in range(len(grounding)) if space.attempt(facts, [index])[0]]
        step = grounding.step(random.choice(possible))
        changed = replace(problem, init=successors(problem, step, state)[0])
        if step != steps[done] and not works(changed, steps[done:]):
            with suppress(NoPlan):
                solve(changed)
                return done, changed
    return None


def cpu_seconds(action, *arguments):
    started = time.process_time()
    action(*arguments)
    return time.process_time() - started


def notice_and_repair(monitor, state):
    monitor.perceive(state)
    monitor.next_step()


def measure(problem, count, random):
    """For each disturbance: the seconds to repair, to plan afresh and only to search afresh; and the share kept."""
    steps = solve(problem).steps
    grounding = Grounding(problem, Budget())
    space = StateSpace(grounding.task, Budget())
    for done, changed in filter(None, (disturbed(problem, steps, grounding, space, random) for _ in range(count))):
        monitor = Monitor(problem, steps)
        while len(monitor.steps) > len(steps) - done:
            monitor.advance()
        left = list(monitor.steps)
        repair = cpu_seconds(notice_and_repair, monitor, changed.init)
        assert works(changed, monitor.steps)
        facts = [grounding.numbers[atom] for atom in changed.init if atom in grounding.numbers]
        search = cpu_seconds(find_sequence, grounding, space, facts, grounding.goal)
        kept = sum(min(left.count(step), monitor.steps.count(step)) for step in set(left))
        yield repair, cpu_seconds(solve, changed), search, kept / len(left)


def test_repair(figure, full):
    random = Random(0)
    cases = [case for files in problems("classical") for case in measure(load(*files), 5 if full else 1, random)]
    repairs, plans, _, kept = zip(*cases, strict=True)
    over_search = median(search / repair for repair, _, search, _ in cases)
    detail = (
        f"{duration(median(repairs))}; afresh {duration(median(plans))}; "
        f"{over_search:.1f}× if that reuses its grounding; {len(cases)} disturbances"
    )
    speed = median(plan / repair for repair, plan, _, _ in cases)
    figure("Repair, median speed over planning afresh", speed, "×", detail, at_least=5)
    detail = f"mean {100 * sum(kept) / len(kept):.0f}%"
    figure("Repair, median share of the remaining steps kept", 100 * median(kept), "%", detail, at_least=50)
