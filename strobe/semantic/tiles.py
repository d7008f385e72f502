"""The inner loop of every scan: the dot products of a few int8 rows with a few int16 queries.

Numba's vectoriser finds the processor's multiply-and-add of pairs for one sum, but not for several at once. So this
writes the loop in LLVM's vector types, which are portable.
"""

# Numba's helpers for writing LLVM have no annotations.
# mypy: allow-untyped-calls

from itertools import product
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many bytes of rows to ask of memory before they are needed.
AHEAD = 4096

INT32 = ir.IntType(32)


def _lanes(context: Any) -> int:
    """How many int16 fill a register. It divides `vector_math.PADDING`, so the loop has no remainder."""
    _, _, features = context.codegen().magic_tuple()
    return 32 if "+avx512bw" in features else 16


def _row_pointers(context: Any, builder: Any, kind: Any, array: Any, numbers: Any, lanes: int) -> list[Any]:
    """Each of those rows, as an array of vectors."""
    matrix = context.make_array(kind)(context, builder, array)
    width = builder.extract_value(matrix.shape, 1)
    vectors = ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer()
    return [
        builder.bitcast(builder.gep(matrix.data, [builder.mul(number, width)]), vectors)
        for number in cgutils.unpack_tuple(builder, numbers)
    ]


def _prefetch(builder: Any, pointer: Any) -> None:
    """A hint, so the address may lie past the array."""
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(prefetch, [builder.bitcast(pointer, cgutils.voidptr_t), INT32(0), INT32(3), INT32(1)])


def _sums_of_pairs(builder: Any, *vectors: Any) -> Any:
    """Of the neighbouring lanes of one vector, or of two that stand end to end."""
    lanes = len(vectors) * vectors[0].type.count
    masks = (ir.VectorType(INT32, lanes // 2)(list(range(first, lanes, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(vectors[0], vectors[-1], mask) for mask in masks))


def _totals(builder: Any, vectors: list[Any]) -> list[Any]:
    """The sum of each vector's lanes. They are folded together, which takes far fewer steps than one by one."""
    count = len(vectors)
    while len(vectors) > 1 or vectors[0].type.count > count:
        vectors = [_sums_of_pairs(builder, *vectors[at : at + 2]) for at in range(0, len(vectors), 2)]
    return [builder.extract_element(vectors[0], INT32(at)) for at in range(count)]


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes = _lanes(context)
    wide, sums_type = ir.VectorType(INT32, lanes), ir.VectorType(INT32, lanes // 2)
    rows = _row_pointers(context, builder, signature.args[0], arguments[0], arguments[1], lanes)
    queries = _row_pointers(context, builder, signature.args[2], arguments[2], arguments[3], lanes)
    width = builder.extract_value(context.make_array(signature.args[0])(context, builder, arguments[0]).shape, 1)
    sums = [cgutils.alloca_once_value(builder, sums_type(None)) for _ in product(rows, queries)]

    with cgutils.for_range(builder, builder.udiv(width, width.type(lanes))) as loop:

        def load(pointer: Any) -> Any:
            return builder.sext(builder.load(builder.gep(pointer, [loop.index]), align=1), wide)

        if len(queries) == 1:  # so it waits for memory, not for arithmetic
            for row in rows:
                _prefetch(builder, builder.gep(row, [builder.add(loop.index, loop.index.type(AHEAD // lanes))]))
        for total, (row, query) in zip(sums, product(map(load, rows), map(load, queries)), strict=True):
            builder.store(builder.add(builder.load(total), _sums_of_pairs(builder, builder.mul(row, query))), total)

    totals = _totals(builder, [builder.load(total) for total in sums])
    return context.make_tuple(builder, signature.return_type, totals)


def _signature(_context: Any, codes: Any, rows: Any, query_codes: Any, queries: Any) -> Any:
    """`tile(codes, rows, query_codes, queries)` takes tuples of indexes, and gives a product for each pair, by row."""
    return types.UniTuple(types.int32, rows.count * queries.count)(codes, rows, query_codes, queries), _emit


tile: Any = intrinsic(_signature)
