"""How one list of steps differs from the one before it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from strobe.planning.model.formulas import Atom
from strobe.planning.plans.sequential import count_steps


class Repair(NamedTuple):
    """A change to a plan, and its cause. Each step that was left of the old plan is either `dropped` or `kept`."""

    cause: str
    added: tuple[Atom, ...]
    dropped: tuple[Atom, ...]
    kept: tuple[Atom, ...]

    def __str__(self) -> str:
        changes = (("add", self.added), ("drop", self.dropped))
        said = [f"{verb} {' '.join(map(str, steps))}" for verb, steps in changes if steps]
        return f"{self.cause}: {', '.join([*said, f'keep {count_steps(self.kept)}'])}"


def compared(cause: str, old: tuple[Atom, ...], new: tuple[Atom, ...]) -> Repair:
    """Returns the `Repair` that turns the steps `old` into the steps `new`."""
    kept, added = _partition(new, old)
    return Repair(cause, added, _partition(old, kept)[1], kept)


def _partition(steps: Iterable[Atom], others: Iterable[Atom]) -> tuple[tuple[Atom, ...], tuple[Atom, ...]]:
    """Returns the steps that have a match among `others`, and the steps that have none. Each match is used once."""
    left = Counter(others)
    matched: list[Atom] = []
    unmatched: list[Atom] = []
    for step in steps:
        left[step] = count = left.get(step, 0) - 1
        (matched if count >= 0 else unmatched).append(step)
    return tuple(matched), tuple(unmatched)
