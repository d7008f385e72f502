"""`VectorIndex`: exact search by cosine. It scans a sketch of each vector, and scores only those that might qualify."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from strobe.llm.checks import checked_count
from strobe.llm.forks import LockPerProcess
from strobe.semantic import vector_math
from strobe.semantic.arrays import Doubles, Floats, Integers, Sketches
from strobe.semantic.vector_math import kernels

# Vectors, their squares and their sketches.
Rows = tuple[Floats, Doubles, Sketches]
Found = tuple[Integers, Doubles]

# Queries that share one pass over the rows. More would not stay in the cache.
BATCH = 256


class VectorIndex:
    """Vectors of one length, with ids that count from 0. Threads may search it while others add to it."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = checked_count("dimensions", dimensions, 1)
        if dimensions > vector_math.MOST_DIMENSIONS:
            raise ValueError(f"dimensions must be at most {vector_math.MOST_DIMENSIONS:,}, not {dimensions:,}")
        self._adding = LockPerProcess()
        # Replaced as one, and the rows below the count never change, so a search needs no lock.
        self._contents = self._blank_rows(0), 0

    @property
    def dimensions(self) -> int:
        return self._dimensions

    def __len__(self) -> int:
        return self._contents[1]

    def __repr__(self) -> str:
        return f"<VectorIndex of {len(self):,} vectors in {self._dimensions} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        (vectors, _, _), count = self._contents
        return type(self), (self._dimensions,), (vectors[:count],)

    def __setstate__(self, state: tuple[Floats]) -> None:
        self.add(*state)

    def add(self, vectors: ArrayLike) -> range:
        """Copies one vector, or rows of them, as float32, and gives their ids. If one is refused, none is added."""
        given = vector_math.as_floats(vectors)
        added = self._as_rows(given.reshape(0, self._dimensions) if given.shape == (0,) else given)
        added_squares = vector_math.checked_squares(added, "vector")
        with self._adding.here():
            rows, start = self._contents
            stop = start + len(added)
            if stop > len(rows[0]):
                rows, old = self._blank_rows(max(stop, 2 * start)), rows
                vector_math.copy_rows((*rows[:2], *rows[2]), (*old[:2], *old[2]), start)
            rows[0][start:stop], rows[1][start:stop] = added, added_squares
            kernels.sketch_all(added, added_squares, vector_math.ROW_LEVELS, rows[2], start)
            self._contents = rows, stop
        return range(start, stop)

    def search(self, query: ArrayLike, k: int | None = None, *, threshold: float | None = None) -> tuple[Any, Any]:
        """
        Ids and cosines, best first, and the lower id first among equals: the best `k`, all that reach `threshold`, or
        the best `k` of those. With neither, `k` is 10.

        For rows of queries, each of the two has a row for each query: it is a matrix, or with `threshold` a list.
        """
        k = (10 if threshold is None else None) if k is None else checked_count("k", k)
        threshold = None if threshold is None else vector_math.checked_threshold(threshold)
        given = vector_math.as_floats(query)
        queries = self._as_rows(given)
        squares = vector_math.checked_squares(queries, "query")
        rows, count = self._contents
        found: list[Found] = []
        for start in range(0, len(queries), BATCH):
            batch = queries[start : start + BATCH], squares[start : start + BATCH]
            asked = *batch, vector_math.sketch_queries(*batch)
            floor = -1.0 if threshold is None else threshold
            found += _above(rows, count, asked, floor) if k is None else _best(rows, count, asked, floor, min(k, count))
        if given.ndim == 1:
            return found[0]
        ids, scores = [each[0] for each in found], [each[1] for each in found]
        if k is None or threshold is not None:
            return ids, scores
        shape = len(queries), min(k, count)
        return np.array(ids, np.int64).reshape(shape), np.array(scores, np.float64).reshape(shape)

    def _as_rows(self, array: Floats) -> Floats:
        if array.ndim not in (1, 2):
            raise ValueError(f"expected a vector or rows of vectors, not an array of shape {array.shape}")
        if array.shape[-1] != self._dimensions:
            raise ValueError(f"the index holds vectors of {self._dimensions} dimensions, not {array.shape[-1]}")
        return array.reshape(-1, self._dimensions)

    def _blank_rows(self, count: int) -> Rows:
        vectors = np.empty((count, self._dimensions), np.float32)
        return vectors, np.empty(count), vector_math.blank_sketches(count, self._dimensions)


def _best(rows: Rows, count: int, asked: Rows, threshold: float, k: int) -> list[Found]:
    # The heaps start full of stand-ins that just miss the threshold.
    ids = np.full((len(asked[0]), k), -1, np.int64)
    scores = np.full(ids.shape, np.nextafter(threshold, -np.inf))
    if k:
        kernels.keep_best(rows, count, asked, ids, scores)
    return [_ranked(*found, threshold) for found in zip(ids, scores, strict=True)]


def _above(rows: Rows, count: int, asked: Rows, threshold: float) -> list[Found]:
    which, ids = kernels.candidates(rows[2], count, asked[2], threshold)
    scores = kernels.cosines(rows[0], rows[1], ids, asked[0], asked[1], which)
    groups = np.split(which.argsort(kind="stable"), np.bincount(which, minlength=len(asked[0])).cumsum()[:-1])
    return [_ranked(ids[group], scores[group], threshold) for group in groups]


def _ranked(ids: Integers, scores: Doubles, threshold: float) -> Found:
    order = np.lexsort((ids, -scores))[: np.count_nonzero(scores >= threshold)]
    return ids[order], scores[order]
