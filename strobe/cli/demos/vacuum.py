"""A vacuum cleaner plans for two squares: with no senses, with unsure moves, and with short sight."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from random import Random

from strobe.cli.demos.hierarchies import bundled
from strobe.cli.demos.stage import Stage
from strobe.planning import And, Atom, Problem, SequentialPlan, solve, validate
from strobe.planning.model.problems import State
from strobe.planning.model.semantics import holds, successors
from strobe.planning.uncertain import ConditionalPlan

WORLDS = (
    ("blind", "It senses nothing, not even where it is. One sequence must work from every start.", 1),
    ("clumsy", "It sees everything, but a move may fail or drop dirt. The plan branches and loops.", 4),
    ("nearsighted", "It sees only its own square, and must not suck a clean one. The plan looks before it acts.", 1),
)


def starts(problem: Problem) -> Iterator[State]:
    unknown = problem.uncertain_atoms
    states = (problem.init.union(some) for size in range(len(unknown) + 1) for some in combinations(unknown, size))
    return (state for state in states if holds(problem, And(problem.constraints), state, {}))


def run(problem: Problem, plan: SequentialPlan | ConditionalPlan, world: State, chance: Random) -> str:
    report = [f"from {' '.join(map(str, sorted(world)))}:"]
    steps: Iterable[Atom] = plan.steps if isinstance(plan, SequentialPlan) else plan.follow(lambda atom: atom in world)
    for step in steps:
        world = chance.choice(successors(problem, step, world))
        report.append(str(step))
    return " ".join([*report, "-> clean" if holds(problem, problem.goal, world, {}) else "-> the goal is missed"])


def play(stage: Stage) -> None:
    chance = Random(1)
    for name, remark, repeats in WORLDS:
        stage.narrate(remark)
        problem = bundled(f"vacuum_{name}.pddl")
        plan = solve(problem)
        assert isinstance(plan, SequentialPlan | ConditionalPlan)
        validate(problem, plan)
        stage.show(plan.to_text())
        for start in list(starts(problem)) * repeats:
            stage.show(run(problem, plan, start, chance))
