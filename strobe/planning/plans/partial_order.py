"""Partial-order plans, and their written forms."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from strobe.planning.errors import ModelError
from strobe.planning.model.formulas import Atom, Not
from strobe.planning.plans.plan import Plan, digraph, dot_text, read_atom
from strobe.planning.plans.sequential import count_steps


class Link(NamedTuple):
    """A causal link: `producer` makes `condition` true for `consumer`, and no step undoes it in between."""

    producer: int
    condition: Atom | Not
    consumer: int


@dataclass(frozen=True)
class PartialOrderPlan(Plan):
    """
    Steps that work in any order that keeps `orderings`, such as the one in which they are listed.

    Orderings and links number the steps from 1. In a link, 0 is the start, and one more than the last is the finish.
    """

    kind = "partial-order"
    steps: tuple[Atom, ...]
    orderings: tuple[tuple[int, int], ...]
    links: tuple[Link, ...]
    cost: float

    def label(self, number: int) -> str:
        return "start" if number == 0 else "finish" if number > len(self.steps) else str(number)

    def to_text(self) -> str:
        remarks: dict[int, list[str]] = {number: [] for number in range(1, len(self.steps) + 2)}
        for later, earlier in _grouped((second, str(first)) for first, second in self.orderings).items():
            remarks[later].append(f"after {', '.join(earlier)}")
        needs = _grouped(((link.consumer, link.producer), str(link.condition)) for link in self.links)
        for (consumer, producer), conditions in needs.items():
            remarks[consumer].append(f"{' '.join(conditions)} from {self.label(producer)}")
        names = [*(f"{number} {step}" for number, step in enumerate(self.steps, 1)), "finish"]
        structure = [
            f"; {name}: {'; '.join(said) or 'any time'}" for name, said in zip(names, remarks.values(), strict=True)
        ]
        return "\n".join([*map(str, self.steps), f"; {count_steps(self.steps)}, cost {self.cost:.12g}", *structure])

    def to_data(self) -> dict[str, Any]:
        return {
            "steps": [str(step) for step in self.steps],
            "orderings": [list(pair) for pair in self.orderings],
            "links": [
                {"producer": producer, "condition": str(condition), "consumer": consumer}
                for producer, condition, consumer in self.links
            ],
            "cost": self.cost,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        links = [
            Link(whole_number(link["producer"]), _read_literal(link["condition"]), whole_number(link["consumer"]))
            for link in data["links"]
        ]
        orderings = tuple((whole_number(first), whole_number(second)) for first, second in data["orderings"])
        return cls(tuple(map(read_atom, data["steps"])), orderings, tuple(links), float(data["cost"]))

    def to_dot(self) -> str:
        """Returns a drawing in which links are labelled arrows, and orderings that only avert a threat are dashed."""
        links = _grouped(((link.producer, link.consumer), str(link.condition)) for link in self.links)
        return digraph([
            "0 [label=start, shape=ellipse]",
            *(f"{number} [label={dot_text(step)}]" for number, step in enumerate(self.steps, 1)),
            f"{len(self.steps) + 1} [label=finish, shape=ellipse]",
            *(f"{first} -> {second} [label={dot_text(chr(10).join(said))}]" for (first, second), said in links.items()),
            *(f"{first} -> {second} [style=dashed]" for first, second in sorted({*self.orderings} - links.keys())),
        ])  # fmt: skip


def _grouped(pairs: Iterable[tuple[Any, str]]) -> dict[Any, list[str]]:
    groups: dict[Any, list[str]] = {}
    for key, text in pairs:
        groups.setdefault(key, []).append(text)
    return groups


def whole_number(value: object) -> int:
    if type(value) is not int:
        raise ModelError(f"expected a whole number, not {value!r}")
    return value


def _read_literal(text: str) -> Atom | Not:
    negated = re.fullmatch(r"\s*\(\s*not\s*(\(.*\))\s*\)\s*", text, re.IGNORECASE | re.DOTALL)
    return Not(read_atom(negated[1])) if negated else read_atom(text)
