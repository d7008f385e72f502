"""Plans that choose their next step by what they observe. Branches may meet again, and may loop."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.plans.plan import Plan, digraph, dot_text
from strobe.planning.plans.sequential import count_steps

Draft = TypeVar("Draft", bound=Hashable)
Test = tuple[tuple[Atom, bool], ...]


class Branch(NamedTuple):
    """
    An edge to the node numbered `target`, or a stop if that is None. It applies if each atom has its value in `test`.
    """

    test: Test
    target: int | None


class Node(NamedTuple):
    """A step and its branches. After the step, the plan takes the first branch whose test passes."""

    step: Atom
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class ConditionalPlan(Plan):
    """A graph of steps that branches on observations. Nodes are numbered from 1, and the plan starts at node 1."""

    kind = "conditional"
    nodes: tuple[Node, ...]

    def _node(self, number: int) -> Node:
        if not 1 <= number <= len(self.nodes):
            raise InvalidPlan(f"there is no step {number}")
        return self.nodes[number - 1]

    def after(self, number: int, holds: Callable[[Atom], object]) -> int | None:
        """Returns the node that follows this one's step, or None to stop. `holds` is asked only what the node tests."""
        node = self._node(number)
        seen: dict[Atom, bool] = {}

        def sense(atom: Atom) -> bool:
            return seen[atom] if atom in seen else seen.setdefault(atom, bool(holds(atom)))

        for branch in node.branches:
            if all(sense(atom) == value for atom, value in branch.test):
                return branch.target
        raise InvalidPlan(f"step {number}: no branch fits what is observed after {node.step}")

    def follow(self, holds: Callable[[Atom], object]) -> Iterator[Atom]:
        """Yields the steps to do. Do each before asking for the next, which is when `holds` is called."""
        number = 1 if self.nodes else None
        while number is not None:
            yield self._node(number).step
            number = self.after(number, holds)

    def to_text(self) -> str:
        width = len(str(len(self.nodes)))
        lines = []
        for number, (step, branches) in enumerate(self.nodes, 1):
            lines.append(f"{number:>{width}}: {step}")
            for test, target in branches:
                jump = "stop" if target is None else f"goto {target}"
                if test or target != number + 1:
                    lines.append(" " * (width + 2) + (f"if {_written(test)} {jump}" if test else jump))
                if not test:
                    break
        return "\n".join([*lines, f"; {count_steps([node.step for node in self.nodes])}"])

    def to_data(self) -> dict[str, Any]:
        def branches(node: Node) -> list[dict[str, Any]]:
            return [{"if": {str(atom): value for atom, value in test}, "goto": to} for test, to in node.branches]

        return {"nodes": [{"step": str(node.step), "branches": branches(node)} for node in self.nodes]}

    def to_dot(self) -> str:
        statements = [f"{number} [label={dot_text(node.step)}]" for number, node in enumerate(self.nodes, 1)]
        statements.append("stop [shape=doublecircle]")
        for number, node in enumerate(self.nodes, 1):
            for test, target in node.branches:
                label = f" [label={dot_text(_written(test) or 'else')}]" if test or len(node.branches) > 1 else ""
                statements.append(f"{number} -> {'stop' if target is None else target}{label}")
        return digraph(statements)


def _written(test: Test) -> str:
    return " ".join(str(atom if value else ~atom) for atom, value in test)


def numbered(
    start: Draft | None, describe: Callable[[Draft], tuple[Atom, Sequence[tuple[Test, Draft | None]]]]
) -> ConditionalPlan:
    """Numbers a planner's own nodes, and returns their plan. Where it can, a last branch leads to the next number."""
    numbers: dict[Draft | None, int] = {}
    described = []
    pending = [start]
    while pending:
        if (draft := pending.pop()) is not None and draft not in numbers:
            numbers[draft] = len(numbers) + 1
            described.append(describe(draft))
            pending += [target for _, target in described[-1][1]]
    return ConditionalPlan(
        tuple(Node(step, tuple(Branch(test, numbers.get(to)) for test, to in exits)) for step, exits in described)
    )
