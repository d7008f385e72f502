"""A continuous planner stacks blocks, while someone else helps and its own hand slips."""

from collections.abc import Iterator
from importlib.resources import files

from strobe.cli.demos.stage import Stage
from strobe.planning import Atom, ContinuousPlanner, Problem, parse
from strobe.planning.model.problems import State
from strobe.planning.model.semantics import holds, successors

PROBLEM = """
(define (problem tower) (:domain blocks)
  (:objects a b c d e f g)
  (:init (on-table a) (on-table e) (on-table f) (on-table g) (on b e) (on c f) (on d g)
         (clear a) (clear b) (clear c) (clear d))
  (:goal (and (on c d) (on d b))))
"""


def towers(world: State) -> Iterator[str]:
    above = {fact[2]: fact[1] for fact in world if fact.name == "on"}
    for block in sorted(fact[1] for fact in world if fact.name == "on-table"):
        tower = [block]
        while tower[0] in above:
            tower.insert(0, above[tower[0]])
        yield "/".join(tower)


def put(problem: Problem, world: State, block: str, target: str) -> State:
    """What happens to the world, whatever anyone had planned."""
    (support,) = (fact[2] for fact in world if fact[:2] == ("on", block))
    return successors(problem, Atom("move", block, support, target), world)[0]


def play(stage: Stage) -> None:
    problem = parse(files(__package__).joinpath("blocks.pddl").read_text(encoding="utf-8"), PROBLEM)
    planner, world = ContinuousPlanner(problem), problem.init

    def look(remark: str) -> None:
        stage.narrate(f"{remark} The towers, top first: {'  '.join(towers(world))}")
        planner.perceive(world)
        for mend in iter(planner.mend, None):
            stage.show(f"  {mend}")
        stage.show(f"plan: {' '.join(map(str, planner.steps)) or 'nothing is left to do'}")

    look(f"The goal is {problem.goal}.")
    world = put(problem, world, "d", "b")
    look("Before the agent moves, someone else puts d on b.")
    slips = ["a"]
    while (step := planner.next_step()) is not None:
        planner.advance()
        _, block, _, target = step
        landing = slips.pop() if slips else target
        world = put(problem, world, block, landing)
        look(f"The agent does {step}{f', but {block} slips onto {landing}' * (landing != target)}.")
    stage.narrate(f"The goal {'is reached' if holds(problem, problem.goal, world, {}) else 'is missed'}.")
