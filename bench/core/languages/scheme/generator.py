"""The algorithm of generator.scm, for CPython and PyPy."""

from collections.abc import Iterator


def count_up(count: int) -> Iterator[int]:
    for n in range(count):  # noqa: UP028
        yield n


def sum_generated(count: int) -> int:
    total = 0
    for n in count_up(count):
        total += n
    return total
