"""Orderings between steps, with each set of steps held as the bits of an integer."""

from collections.abc import Iterator, Sequence


def bits(mask: int) -> Iterator[int]:
    """Yields the index of each set bit, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def fewest_orderings(later: Sequence[int]) -> tuple[tuple[int, int], ...]:
    """Returns the transitive reduction of an order. `later[i]` has a bit for each higher number that must follow i."""
    implied = [0] * len(later)
    pairs = []
    for first in reversed(range(len(later))):
        left = later[first]
        while left:
            second = next(bits(left))
            pairs.append((first, second))
            implied[first] |= implied[second] | 1 << second
            left &= ~implied[first]
    return tuple(sorted(pairs))
