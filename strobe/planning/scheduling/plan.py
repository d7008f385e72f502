"""A partial-order plan with a time for each step, and its written forms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.plans.gantt import Bar, gantt_text
from strobe.planning.plans.partial_order import PartialOrderPlan, whole_number
from strobe.planning.plans.plan import Plan, digraph, dot_text

TOLERANCE = 1e-9  # of the makespan, for sums of fractions that floats cannot hold


@dataclass(frozen=True)
class Slot:
    """
    The time of one step. It may start up to `slack` late, pushing back what waits for it, without delaying the end.
    """

    start: float
    duration: float
    slack: float
    uses: Mapping[str, float] = field(default_factory=dict)

    @property
    def end(self) -> float:
        return self.start + self.duration


@dataclass(frozen=True)
class Schedule(Plan):
    """
    A partial-order plan with a `Slot` for each of `plan.steps`. Pairs and paths number the steps from 1.

    In each of the `handovers`, the second step waits for a resource that the first has used. `optimal` says whether it
    was proved that no schedule of this plan ends sooner.
    """

    kind = "schedule"
    plan: PartialOrderPlan
    slots: tuple[Slot, ...]
    capacities: Mapping[str, float]
    handovers: tuple[tuple[int, int], ...]
    critical_path: tuple[int, ...]
    optimal: bool

    @property
    def makespan(self) -> float:
        return max((slot.end for slot in self.slots), default=0)

    @property
    def steps(self) -> tuple[Atom, ...]:
        """The steps, in the order of their starts."""
        return tuple(self.plan.steps[number - 1] for number in self._by_start())

    def _by_start(self) -> list[int]:
        return sorted(range(1, len(self.slots) + 1), key=lambda number: self.slots[number - 1].start)

    def _times(self, number: int) -> str:
        slot = self.slots[number - 1]
        uses = "".join(f", {amount:.12g} {' '.join(name.split())}" for name, amount in slot.uses.items())
        return f"{slot.start:.12g} to {slot.end:.12g}, slack {slot.slack:.12g}{uses}"

    def to_text(self) -> str:
        steps = self.plan.steps
        return "\n".join([
            *map(str, self.steps),
            f"; makespan {self.makespan:.12g}, the shortest {'possible' if self.optimal else 'found'} for this plan",
            f"; critical path: {' '.join(str(steps[number - 1]) for number in self.critical_path)}",
            *(f"; {steps[number - 1]}: {self._times(number)}" for number in self._by_start()),
        ])  # fmt: skip

    def to_data(self) -> dict[str, Any]:
        return {
            **self.plan.to_data(),
            "slots": [{**vars(slot), "uses": dict(slot.uses)} for slot in self.slots],
            "capacities": dict(self.capacities),
            "handovers": [list(pair) for pair in self.handovers],
            "critical_path": list(self.critical_path),
            "makespan": self.makespan,
            "optimal": self.optimal,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        def amounts(table: Mapping[str, Any]) -> dict[str, float]:
            return {name: float(amount) for name, amount in table.items()}

        slots = [
            Slot(float(slot["start"]), float(slot["duration"]), float(slot["slack"]), amounts(slot["uses"]))
            for slot in data["slots"]
        ]
        handovers = tuple((whole_number(first), whole_number(second)) for first, second in data["handovers"])
        path = tuple(map(whole_number, data["critical_path"]))
        plan = PartialOrderPlan.from_data(data)
        schedule = cls(plan, tuple(slots), amounts(data["capacities"]), handovers, path, bool(data["optimal"]))
        if not abs(schedule.makespan - data["makespan"]) <= TOLERANCE * schedule.makespan:
            raise InvalidPlan(f"the last step ends at {schedule.makespan:.12g}, not at {data['makespan']}")
        return schedule

    def to_gantt(self) -> str:
        slots, steps = self.slots, self.plan.steps
        return gantt_text([Bar(str(steps[n - 1]), slots[n - 1].start, slots[n - 1].end) for n in self._by_start()])

    def to_dot(self) -> str:
        """Returns a drawing in which the critical path is bold, and handovers are dashed."""
        labels = [dot_text(f"{step}\n{self._times(number)}") for number, step in enumerate(self.plan.steps, 1)]
        return digraph([
            *(f"{number} [label={label}]" for number, label in enumerate(labels, 1)),
            *(f"{number} [style=bold]" for number in self.critical_path),
            *(f"{first} -> {second}" for first, second in self.plan.orderings),
            *(f"{first} -> {second} [style=dashed]" for first, second in self.handovers),
        ])  # fmt: skip
