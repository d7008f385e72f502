"""Checks vectors, makes room for their sketches, and loads the kernels when the first is needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from strobe.llm.checks import checked_number
from strobe.llm.forks import forks_delayed
from strobe.semantic.arrays import Doubles, Floats, Sketches

# Codes are padded with zeros to a multiple of this.
PADDING = 32
ROW_LEVELS = 127
# Beyond this, a query's codes would be too coarse for their products with a row's to fit in 32 bits.
MOST_DIMENSIONS = 65_536


class _LazyKernels:
    def __getattr__(self, name: str) -> Any:
        with forks_delayed():
            return vars(self).setdefault(name, getattr(import_module("strobe.semantic.kernels"), name))


if TYPE_CHECKING:
    from strobe.semantic import kernels as compiled

    kernels = compiled
else:
    kernels = _LazyKernels()


def checked_threshold(threshold: object) -> float:
    if not -1 <= (checked := checked_number("threshold", threshold)) <= 1:
        raise ValueError(f"threshold is a cosine, so it must be from -1 to 1, not {threshold!r}")
    return checked


def as_floats(vectors: ArrayLike) -> Floats:
    try:
        array = np.asarray(vectors)
    except ValueError:
        raise ValueError("the vectors must all have the same number of dimensions") from None
    if array.dtype.kind not in "fiub":
        raise TypeError(f"vectors must hold real numbers, not {array.dtype}")
    with np.errstate(over="ignore"):  # `checked_squares` reports the infinity
        return np.asarray(array, np.float32, order="C")


def flaw(square: float) -> str | None:
    """What is wrong with a vector that has this product with itself."""
    if square == 0:
        return "is zero, so it has no direction"
    return None if square < np.inf else "holds NaN, or a number too large for float32"


def checked_squares(vectors: Floats, noun: str) -> Doubles:
    squares = kernels.squares_of(vectors)
    if not (sound := (squares > 0) & (squares < np.inf)).all():
        row = int(sound.argmin())
        raise ValueError(f"{f'{noun} {row}' if len(vectors) > 1 else f'the {noun}'} {flaw(squares[row])}")
    return squares


def blank_sketches(count: int, dimensions: int, kind: type[np.int8 | np.int16] = np.int8) -> Sketches:
    width = dimensions + -dimensions % PADDING
    return np.empty((count, width), kind), np.empty(count, np.float32), np.empty(count, np.float32)


def copy_rows(columns: tuple[NDArray[Any], ...], old: tuple[NDArray[Any], ...], count: int) -> None:
    for column, old_column in zip(columns, old, strict=True):
        column[:count] = old_column[:count]


def sketch_queries(queries: Floats, squares: Doubles) -> Sketches:
    count, dimensions = queries.shape
    sketches = blank_sketches(count, dimensions, np.int16)
    kernels.sketch_all(queries, squares, min(2**15 - 1, 2**31 // (ROW_LEVELS * dimensions)), sketches, 0)
    return sketches
