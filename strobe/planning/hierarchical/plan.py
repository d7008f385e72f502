"""A hierarchical plan, and its written forms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from strobe.planning.model.formulas import Atom
from strobe.planning.plans.plan import Plan, digraph, dot_text

HEADING = "decomposition:"
MAX_BARS = 24  # a deeper line gives its depth as a number, so that the text stays linear in the size of the tree


class Decomposition(NamedTuple):
    """How one compound task is done: by `method`, with the nodes `children` in the order of its subtasks."""

    task: Atom
    method: str
    children: tuple[int, ...]


@dataclass(frozen=True)
class HierarchicalPlan(Plan):
    """
    Steps in an order that can be executed, and the tree that explains them.

    Nodes are numbered from 0: first the steps, then the decompositions. A shared step has several parents.
    """

    kind: ClassVar[str] = "hierarchical"
    steps: tuple[Atom, ...]
    decompositions: tuple[Decomposition, ...]
    roots: tuple[int, ...]

    def decomposition(self, node: int) -> Decomposition | None:
        """Returns the node's decomposition, or None if the node is a step."""
        return self.decompositions[node - len(self.steps)] if node >= len(self.steps) else None

    def task(self, node: int) -> Atom:
        return self.steps[node] if node < len(self.steps) else self.decompositions[node - len(self.steps)].task

    def walk(self) -> Iterator[tuple[int, int]]:
        """Yields each node and its depth, a parent before its children."""
        pending = [(root, 0) for root in reversed(self.roots)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            if (decomposition := self.decomposition(node)) is not None:
                pending += [(child, depth + 1) for child in reversed(decomposition.children)]

    def to_text(self) -> str:
        lines, seen = [*map(str, self.steps), f"; {HEADING}"], set()
        for node, depth in self.walk():
            margin = "| " * depth if depth <= MAX_BARS else f"[{depth}] "
            if (decomposition := self.decomposition(node)) is not None:
                lines.append(f"; {margin}{decomposition.task} by {decomposition.method}")
            else:
                lines.append(f"; {margin}{node + 1} {self.steps[node]}{' shared' * (node in seen)}")
                seen.add(node)
        return "\n".join(lines)

    def to_data(self) -> dict[str, Any]:
        return {
            "steps": [str(step) for step in self.steps],
            "decompositions": [
                {"node": node, "task": str(task), "method": method, "children": list(children)}
                for node, (task, method, children) in enumerate(self.decompositions, len(self.steps))
            ],
            "roots": list(self.roots),
        }

    def to_dot(self) -> str:
        lines = [f"n{node} [label={dot_text(f'{node + 1}. {step}')}]" for node, step in enumerate(self.steps)]
        for node, (task, method, children) in enumerate(self.decompositions, len(self.steps)):
            label = dot_text(f"{task}\nby {method}")
            lines.append(f"n{node} [label={label}, style=rounded]")
            lines += [f"n{node} -> n{child}" for child in children]
        return digraph(lines)
