"""Reads a hierarchical plan: the text or the data that one gives, or the form of the 2020 planning competition."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from strobe.planning.errors import InvalidPlan, ModelError, shown
from strobe.planning.hierarchical.plan import HEADING, Decomposition, HierarchicalPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.plans.plan import read_atom, read_steps

OUTLINE = re.compile(
    r";\s*(?:\[(?P<depth>\d{1,9})\]\s*|(?P<bars>(?:\|\s*)*))"
    r"(?:(?P<number>\d{1,9})\s*(?P<step>\([^()]+\))(?:\s*shared)?|(?P<task>\([^()]+\))\s*by\s+(?P<method>\S+))"
)
WRAPPER = "__top"  # the task that the competition's tools put above the problem's own
Lines = Iterator[tuple[str, str]]  # where each is, and what it says


def read_plan(problem: Problem, text: str, file: str | None = None) -> HierarchicalPlan:
    stripped = [line.strip() for line in text.lower().splitlines()]
    lines = ((f"{file or 'plan'}, line {number}", line) for number, line in enumerate(stripped, 1) if line)
    for _, line in lines:
        if line == "==>":
            return _competition_plan(problem, lines)
        if line.startswith(";") and line.lstrip("; \t") == HEADING:
            return _outlined_plan(read_steps(text, file), lines)
    read_steps(text, file)  # a text that is not even a sequence is unreadable
    raise InvalidPlan(f"{file or 'the plan'} has no tree: expected a line '; {HEADING}' or '==>'")


def _outlined_plan(steps: list[Atom], lines: Lines) -> HierarchicalPlan:
    families: list[list[int]] = [[]]
    found: list[tuple[Atom, str, list[int]]] = []
    for place, line in lines:
        if (parts := OUTLINE.fullmatch(line)) is None:
            if line.lstrip("; \t").startswith(("|", "(", "[")):
                raise ModelError(f"{place}: expected '; (task) by method' or '; number (step)', not {shown(line)}")
            continue
        depth = int(parts["depth"]) if parts["depth"] else parts["bars"].count("|")
        if depth >= len(families):
            raise ModelError(f"{place}: no task stands one level above {shown(line)}")
        del families[depth + 1 :]
        if parts["task"]:
            families[depth].append(len(steps) + len(found))
            families.append([])
            found.append((read_atom(parts["task"]), parts["method"], families[-1]))
            continue
        node = int(parts["number"]) - 1
        if not 0 <= node < len(steps) or steps[node] != read_atom(parts["step"]):
            raise InvalidPlan(f"{place}: step {node + 1} is not {parts['step']}")
        families[depth].append(node)
    decompositions = tuple(Decomposition(task, method, tuple(children)) for task, method, children in found)
    return HierarchicalPlan(tuple(steps), decompositions, tuple(families[0]))


def _competition_plan(problem: Problem, lines: Lines) -> HierarchicalPlan:
    steps, found, roots = [], [], None
    for place, line in lines:
        if line == "<==":
            break
        left, arrow, right = (re.sub(r"[()]", " ", part).split() for part in line.partition("->"))
        if left[:1] == ["root"] and roots is None:
            roots = left[1:]
        elif len(left) < 2 or bool(arrow) != bool(right) or bool(arrow) != (roots is not None):
            raise ModelError(f"{place}: expected steps, a root line and decompositions, not {shown(line)}")
        elif arrow:
            found.append((left[0], Atom(*left[1:]), right[0], right[1:]))
        else:
            steps.append((left[0], Atom(*left[1:])))
    if roots is None:
        raise ModelError("the plan has no root line")
    for wrapper in [each for each in found if [each[0]] == roots and each[1].name == WRAPPER]:
        if WRAPPER not in problem.domain.tasks:
            found.remove(wrapper)
            roots = wrapper[3]
    return _numbered(steps, found, roots)


def plan_from_data(problem: Problem, data: Mapping[str, Any]) -> HierarchicalPlan:
    found = [
        (each["node"], read_atom(each["task"]), str.lower(each["method"]), each["children"])
        for each in data["decompositions"]
    ]
    return _numbered(list(enumerate(map(read_atom, data["steps"]))), found, data["roots"])


def _numbered(
    steps: list[tuple[Any, Atom]], found: list[tuple[Any, Atom, str, list[Any]]], roots: list[Any]
) -> HierarchicalPlan:
    numbers: dict[object, int] = {}
    for label in [step[0] for step in steps] + [each[0] for each in found]:
        if label in numbers:
            raise ModelError(f"the plan has two nodes {label}")
        numbers[label] = len(numbers)

    def nodes(labels: Iterable[object]) -> tuple[int, ...]:
        try:
            return tuple(numbers[label] for label in labels)
        except KeyError as missing:
            raise InvalidPlan(f"the plan has no node {missing.args[0]}") from None

    decompositions = tuple(Decomposition(task, method, nodes(children)) for _, task, method, children in found)
    return HierarchicalPlan(tuple(step for _, step in steps), decompositions, nodes(roots))
