"""What the demos of hierarchical planning have in common."""

from importlib.resources import files
from typing import Literal

from strobe.cli.demos.stage import Stage
from strobe.planning.errors import NoPlan
from strobe.planning.model.problems import Problem
from strobe.planning.pddl.loading import parse
from strobe.planning.solving import solve, validate


def bundled(name: str) -> Problem:
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return parse(text, text, files=(name, name))


def show_plan(stage: Stage, problem: Problem, sharing: Literal["choice", "critic"] | None = None) -> None:
    try:
        plan = solve(problem, sharing=sharing)
    except NoPlan as reason:
        stage.show(str(reason))
    else:
        validate(problem, plan, sharing=sharing is not None)
        stage.show(plan.to_text())
