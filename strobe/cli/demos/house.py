"""One abstract task is decomposed until only actions are left, by the methods that the circumstances allow."""

from dataclasses import replace

from strobe.cli.demos.hierarchies import bundled, show_plan
from strobe.cli.demos.stage import Stage
from strobe.planning.hierarchical import refinements
from strobe.planning.model.formulas import Atom


def play(stage: Stage) -> None:
    problem = bundled("house.hddl")
    stage.narrate("Build a house, given land and money.")
    show_plan(stage, problem)

    stage.narrate(
        "Now without the money. It has a low priority, so the first plan ignores it and the second mends that."
    )
    for level, plan in refinements(replace(problem, init=problem.init - {Atom("money")}), {"money": 2}).items():
        stage.show(f"; level {level}\n{plan}")

    stage.narrate("And without the land?")
    show_plan(stage, replace(problem, init=problem.init - {Atom("land")}))
