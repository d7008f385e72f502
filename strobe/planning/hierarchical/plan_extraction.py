"""Builds a plan's tree from the moves of a search, giving each task the arguments that later moves bound."""

from dataclasses import dataclass, field

from strobe.planning.hierarchical.encoding import Encoding
from strobe.planning.hierarchical.hierarchy import TOP, Sort
from strobe.planning.hierarchical.plan import Decomposition, HierarchicalPlan
from strobe.planning.model.formulas import Atom


@dataclass(eq=False, slots=True)
class _Variable:
    sort: Sort
    value: "_Variable | str | None" = None


@dataclass(eq=False, slots=True)
class _Node:
    name: str
    terms: list[_Variable | str]
    method: str = ""
    children: list["_Node"] = field(default_factory=list)
    number: int = -1


def extract_plan(encoding: Encoding, moves: list[tuple[int, list[int], list[int]]], to_front: bool) -> HierarchicalPlan:
    """Replays the moves, and returns their plan. `to_front` says that subtasks went to the front of the network."""
    top = _Node(TOP.name, [])
    network, tasks = [top], []  # the network is kept last first, where most changes are cheap
    steps: list[_Node] = []
    for number, places, values in moves:
        encoding.hierarchy.budget.spend(600)
        rule = encoding.hierarchy.rules[number]
        terms: dict[str, _Variable | str] = {
            name: encoding.objects[value] if value >= 0 else _Variable(sort)
            for (name, sort), value in zip(rule.sorts.items(), values, strict=False)
        }
        nodes = [network.pop(-1 - place) for place in reversed(places)]
        for node in nodes:
            node.number = len(steps)
            for given, term in zip(node.terms, rule.head[1:], strict=True):
                _unify(given, terms.get(term, term))
        if rule.primitive:
            steps.append(node)
            continue
        subtasks = [_Node(subtask[0], [terms.get(term, term) for term in subtask[1:]]) for subtask in rule.subtasks]
        node.method, node.children = rule.name, subtasks[:]
        for place, subtask in zip(rule.written, subtasks, strict=True):
            node.children[place] = subtask
        at = len(network) - (0 if to_front else places[0])
        network[at:at] = reversed(subtasks)
        tasks.append(node)
    for number, node in enumerate(tasks[1:], len(steps)):
        node.number = number
    decompositions = [
        Decomposition(_ground(node), node.method, tuple(child.number for child in node.children)) for node in tasks
    ]
    return HierarchicalPlan(tuple(map(_ground, steps)), tuple(decompositions[1:]), decompositions[0].children)


def _resolve(term: _Variable | str) -> _Variable | str:
    while isinstance(term, _Variable) and term.value is not None:
        term = term.value
    return term


def _unify(old: _Variable | str, new: _Variable | str) -> None:
    old, new = _resolve(old), _resolve(new)
    if isinstance(new, _Variable) and new is not old:
        if isinstance(old, _Variable) and old.sort is not new.sort:
            old.sort &= new.sort
        new.value = old
    elif isinstance(old, _Variable) and new is not old:
        old.value = new


def _ground(node: _Node) -> Atom:
    """Returns the node's task without variables. One that nothing has bound gets the first object of its sort."""
    return Atom(node.name, *(term if isinstance(term, str) else min(term.sort) for term in map(_resolve, node.terms)))
