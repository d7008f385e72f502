"""Plans that are a plain sequence of steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from strobe.planning.model.formulas import Atom
from strobe.planning.plans.plan import Plan, digraph, dot_text


@dataclass(frozen=True)
class SequentialPlan(Plan):
    """Steps in their one order. `metric` is the value of the problem's metric, if a planner has worked that out."""

    kind = "sequential"
    steps: tuple[Atom, ...]
    metric: float | None = field(default=None, compare=False)

    def to_text(self) -> str:
        return "\n".join([*map(str, self.steps), f"; {count_steps(self.steps)}{metric_remark(self.metric)}"])

    def to_data(self) -> dict[str, Any]:
        return {"steps": [str(step) for step in self.steps], **({} if self.metric is None else {"metric": self.metric})}

    def to_dot(self) -> str:
        nodes = [f"{number} [label={dot_text(step)}]" for number, step in enumerate(self.steps, 1)]
        return digraph([*nodes, *(f"{number} -> {number + 1}" for number in range(1, len(self.steps)))])


def metric_remark(metric: float | None) -> str:
    return "" if metric is None else f", metric {metric:.12g}"


def count_steps(steps: Sequence[Atom]) -> str:
    return f"{len(steps)} step{'s' * (len(steps) != 1)}"
