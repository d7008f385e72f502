"""The index over one argument of a predicate: `VectorIndex`'s sketches and scan, as a persistent value.

A shelf is the first rows of a block, after an earlier shelf. Rows are written once. The first to extend a shelf takes
the block's next row; any other, such as a second fork, starts a block of its own. So forks share what they inherit,
and a search reads no row that its own shelf did not add. Shelves hold no vectors: unification makes the exact test.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from strobe.llm.forks import LockPerProcess
from strobe.semantic import vector_math
from strobe.semantic.arrays import Flags, Floats
from strobe.semantic.vector_math import kernels

# Fewer rows than this are copied rather than chained to, or turns that abort now and then would leave a block a row.
FEWEST_ROWS = 16
MOST_ROWS = 4096
BELOW_ANY_COSINE = -2.0

_claiming = LockPerProcess()


class Block:
    __slots__ = ("claimed", "earlier", "numbers", "sketches")

    def __init__(self, earlier: "Shelf | None", rows: int, dimensions: int) -> None:
        self.earlier, self.claimed = earlier, 0
        self.sketches, self.numbers = vector_math.blank_sketches(rows, dimensions), np.empty(rows, np.int64)


class Shelf(NamedTuple):
    block: Block
    rows: int

    def near(self, vector: Floats, square: float, threshold: float) -> list[int]:
        """The numbers of at least every row whose cosine with the vector reaches the threshold."""
        query = vector_math.sketch_queries(vector[np.newaxis], np.array([square]))
        numbers: list[int] = []
        for block, rows in self.chain():
            numbers += block.numbers[kernels.candidates(block.sketches, rows, query, threshold)[1]].tolist()
        return numbers

    def all(self) -> list[int]:
        return [number for block, rows in self.chain() for number in block.numbers[:rows].tolist()]

    def chain(self) -> Iterator["Shelf"]:
        shelf: Shelf | None = self
        while shelf is not None:
            yield shelf
            shelf = shelf.block.earlier


def likely_nearest(
    shelves: list[Shelf], vector: Floats, square: float, count: int, eligible: Flags
) -> tuple[list[int], float]:
    """Returns eligible numbers that include the `count` nearest, and a cosine that those reach and the rest do not."""
    query = vector_math.sketch_queries(vector[np.newaxis], np.array([square]))
    least = np.full(count, BELOW_ANY_COSINE)
    found = [
        kernels.likely_best(block.sketches, block.numbers[:rows], eligible, query, least)
        for shelf in shelves
        for block, rows in shelf.chain()
    ]
    floor = float(least[0])
    return [number for block in found for number, most in block if most >= floor], floor


def shelve(shelf: Shelf | None, vector: Floats, square: float, number: int) -> Shelf:
    """A shelf with one more row. The given one stays as it was."""
    with _claiming.here():
        block, row = _next_row(shelf, len(vector))
        block.claimed = row + 1
    kernels.sketch(vector, square, vector_math.ROW_LEVELS, block.sketches, row)
    block.numbers[row] = number
    return Shelf(block, row + 1)


def _next_row(shelf: Shelf | None, dimensions: int) -> tuple[Block, int]:
    if shelf is None:
        return Block(None, 1, dimensions), 0
    block, rows = shelf
    is_first = block.claimed == rows
    if is_first and rows < len(block.numbers):
        return block, rows
    if is_first:
        block.claimed += 1  # only one heir of a full block gets a larger one
    if rows >= FEWEST_ROWS:
        return Block(shelf, min(2 * rows, MOST_ROWS) if is_first else 1, dimensions), 0
    copy = Block(block.earlier, 2 * rows, dimensions)
    vector_math.copy_rows((*copy.sketches, copy.numbers), (*block.sketches, block.numbers), rows)
    return copy, rows
