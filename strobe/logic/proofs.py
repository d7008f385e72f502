"""Why a goal holds, as a tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


class Proof:
    """A `goal` as it was proved, its `text`, and the proofs of its `premises`. `str` draws the tree."""

    __slots__ = ("goal", "premises", "text")

    def __init__(self, goal: Any, text: str) -> None:
        self.goal = goal
        self.text = text
        self.premises: list[Proof] = []

    def __str__(self) -> str:
        return "\n".join("  " * depth + proof.text for depth, proof in self._steps())

    def __repr__(self) -> str:
        return f"<Proof of {self.text}>"

    def _steps(self) -> Iterator[tuple[int, Proof]]:
        waiting = [(0, self)]
        while waiting:
            depth, proof = waiting.pop()
            yield depth, proof
            waiting += [(depth + 1, premise) for premise in reversed(proof.premises)]


def proof_from_steps(steps: list[list[Any]]) -> Proof:
    """Each is a depth, a goal and its text, in prefix order."""
    path: list[Proof] = []
    for depth, goal, text in steps:
        path[depth:] = [Proof(goal, text)]
        if depth:
            path[-2].premises.append(path[-1])
    return path[0]
