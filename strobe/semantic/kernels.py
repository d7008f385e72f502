"""Numba's kernels. They compile on first use and are cached on disk.

`cosine` is the one definition of similarity: unification and every search end in it, so they agree to the bit. A scan
only rules rows out. It reads *sketches*: each unit vector as small integers (its *code*), the *scale* that they are
multiplied by, and the length of what that leaves out (its *slack*). By Cauchy-Schwarz, the product of two sketches is
within the sum of their slacks, and the product of those, of the true cosine.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.ma  # Numba would import it in the first call, when nothing delays a fork
from numba.core import event

from strobe.llm.forks import allow_forks, delay_forks
from strobe.semantic.arrays import Doubles, Flags, Floats, Integers, Sketches
from strobe.semantic.tiles import tile

Function = TypeVar("Function", bound=Callable[..., Any])

# So many rows stay in the first-level cache while each query passes over them.
CHUNK = 64
# More than the float32 arithmetic of a bound can lose.
ROUNDING = 1e-5


class _Compiling(event.Listener):
    """Keeps the process from forking while a thread holds Numba's lock, which the child would never get."""

    def on_start(self, _: object) -> None:
        delay_forks()

    def on_end(self, _: object) -> None:
        allow_forks()


event.register("numba:compiler_lock", _Compiling())  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@kernel
def dot(left: Floats, right: Floats) -> float:
    """The products are exact and the order of the sum is fixed, so every machine gets the same bits."""
    first = second = third = fourth = 0.0
    whole = len(left) & ~3
    for at in range(0, whole, 4):
        first += np.float64(left[at]) * right[at]
        second += np.float64(left[at + 1]) * right[at + 1]
        third += np.float64(left[at + 2]) * right[at + 2]
        fourth += np.float64(left[at + 3]) * right[at + 3]
    for at in range(whole, len(left)):
        first += np.float64(left[at]) * right[at]
    return (first + second) + (third + fourth)


@kernel
def cosine(left: Floats, left_square: float, right: Floats, right_square: float) -> float:
    """Each square is the vector's `dot` with itself."""
    return max(-1.0, min(1.0, dot(left, right) / math.sqrt(left_square * right_square)))


@kernel
def squares_of(vectors: Floats) -> Doubles:
    squares = np.empty(len(vectors))
    for row in range(len(vectors)):
        squares[row] = dot(vectors[row], vectors[row])
    return squares


@kernel
def sketch(vector: Floats, square: float, levels: int, sketches: Sketches, row: int) -> None:
    """Writes that row of the sketches, with codes from `-levels` to `levels`."""
    codes, scales, slacks = sketches
    largest = lost = 0.0
    for value in vector:
        largest = max(largest, abs(value))
    to_code = levels / largest
    for at in range(len(vector)):
        exact = vector[at] * to_code
        code = np.rint(exact)
        codes[row, at] = code
        lost += (exact - code) ** 2
    for at in range(len(vector), codes.shape[1]):
        codes[row, at] = 0
    scale = 1 / (to_code * math.sqrt(square))
    scales[row], slacks[row] = scale, math.sqrt(lost) * scale


@kernel
def sketch_all(vectors: Floats, squares: Doubles, levels: int, sketches: Sketches, start: int) -> None:
    for row in range(len(vectors)):
        sketch(vectors[row], squares[row], levels, sketches, start + row)


@kernel
def _bound_chunk(
    sketches: Sketches, start: int, stop: int, queries: Sketches, floors: Floats, bounds: Floats, reached: Flags
) -> None:
    """Puts the most that each cosine can be in `bounds[query, row - start]`, and notes if any reaches its floor."""
    (codes, scales, slacks), (query_codes, query_scales, query_slacks) = sketches, queries
    # A tile that would pass the last row repeats it.
    last, fours = stop - 1, len(query_codes) & ~3
    for query in range(0, fours, 4):
        for pair in range((stop - start + 1) // 2):
            row = start + 2 * pair
            eight = tile(codes, (row, min(row + 1, last)), query_codes, (query, query + 1, query + 2, query + 3))
            for at in range(4):
                bounds[query + at, 2 * pair], bounds[query + at, 2 * pair + 1] = eight[at], eight[4 + at]
    for query in range(fours, len(query_codes)):
        for pair in range((stop - start + 1) // 2):
            row = start + 2 * pair
            two = tile(codes, (row, min(row + 1, last)), query_codes, (query,))
            bounds[query, 2 * pair], bounds[query, 2 * pair + 1] = two
    scales, slacks = scales[start:stop], slacks[start:stop]
    for query in range(len(query_codes)):
        # A row's slack is at most 1, so the query's counts at most twice.
        scale, margin = query_scales[query], np.float32(2 * query_slacks[query] + ROUNDING)
        floor, found = floors[query], False
        for at in range(len(scales)):
            bound = bounds[query, at] * scales[at] * scale + slacks[at] + margin
            bounds[query, at] = bound
            found |= bound >= floor
        reached[query] = found


@kernel
def candidates(sketches: Sketches, count: int, queries: Sketches, threshold: float) -> tuple[Integers, Integers]:
    """Numbers of queries and of rows, among the first `count`: at least every pair that reaches the threshold."""
    floors = np.full(len(queries[0]), threshold, np.float32)
    bounds, reached = np.empty((len(floors), CHUNK), np.float32), np.empty(len(floors), np.bool_)
    pairs = [0][:0]
    for start in range(0, count, CHUNK):
        stop = min(start + CHUNK, count)
        _bound_chunk(sketches, start, stop, queries, floors, bounds, reached)
        for query in range(len(floors)):
            for row in range(start, stop if reached[query] else start):
                if bounds[query, row - start] >= floors[query]:
                    pairs.append(query * count + row)
    which, rows = np.empty(len(pairs), np.int64), np.empty(len(pairs), np.int64)
    for at, pair in enumerate(pairs):
        which[at], rows[at] = divmod(pair, count)
    return which, rows


@kernel
def cosines(
    vectors: Floats, squares: Doubles, rows: Integers, queries: Floats, query_squares: Doubles, which: Integers
) -> Doubles:
    scores = np.empty(len(rows))
    for at in range(len(rows)):
        scores[at] = cosine(vectors[rows[at]], squares[rows[at]], queries[which[at]], query_squares[which[at]])
    return scores


@kernel
def _replace_worst(ids: Integers, scores: Doubles, row: int, score: float) -> None:
    """In a heap with the worst on top: the lowest score, and of equal ones the highest id. `row` is the highest yet."""
    at = 0
    while 2 * at + 1 < len(ids):
        child, other = 2 * at + 1, min(2 * at + 2, len(ids) - 1)
        if scores[other] < scores[child] or (scores[other] == scores[child] and ids[other] > ids[child]):
            child = other
        if score <= scores[child]:
            break
        ids[at], scores[at], at = ids[child], scores[child], child
    ids[at], scores[at] = row, score


@kernel
def keep_best(
    stored: tuple[Floats, Doubles, Sketches],
    count: int,
    asked: tuple[Floats, Doubles, Sketches],
    ids: Integers,
    scores: Doubles,
) -> None:
    """Each query's row of `ids` and `scores` is a heap, which takes in every vector that beats its worst."""
    (vectors, squares, sketches), (queries, query_squares, query_sketches) = stored, asked
    floors = np.full(len(queries), scores[0, 0], np.float32)
    bounds, reached = np.empty((len(floors), CHUNK), np.float32), np.empty(len(floors), np.bool_)
    for start in range(0, count, CHUNK):
        stop = min(start + CHUNK, count)
        _bound_chunk(sketches, start, stop, query_sketches, floors, bounds, reached)
        for query in range(len(floors)):
            for row in range(start, stop if reached[query] else start):
                if bounds[query, row - start] >= floors[query]:
                    score = cosine(vectors[row], squares[row], queries[query], query_squares[query])
                    if score > scores[query, 0]:
                        _replace_worst(ids[query], scores[query], row, score)
                        floors[query] = scores[query, 0]


@kernel
def likely_best(
    sketches: Sketches, numbers: Integers, eligible: Flags, query: Sketches, least: Doubles
) -> list[tuple[int, float]]:
    """
    Returns the number of each eligible row that may be among the best, with the most that its cosine can be. `least` is
    a heap of the least that the best cosines so far can be, which this keeps up.
    """
    (codes, scales, slacks), (query_codes, query_scales, query_slacks) = sketches, query
    rows, count = np.empty(len(numbers), np.int64), 0
    for row in range(len(numbers)):
        rows[count] = row
        count += numbers[row] < len(eligible) and eligible[numbers[row]]
    found, unused_ids = [(0, 0.0)][:0], np.empty(len(least), np.int64)
    margin = 2 * np.float64(query_slacks[0]) + ROUNDING  # as in `_bound_chunk`
    for first in range(0, count, 2):
        two = tile(codes, (rows[first], rows[min(first + 1, count - 1)]), query_codes, (0,))
        for at in range(first, min(first + 2, count)):
            row = rows[at]
            estimate, error = np.float64(two[at - first]) * scales[row] * query_scales[0], slacks[row] + margin
            if estimate + error >= least[0]:
                found.append((numbers[row], estimate + error))
                if estimate - error > least[0]:
                    _replace_worst(unused_ids, least, row, estimate - error)
    return found
