"""What `Environment.diff` gives."""

from typing import NamedTuple


class Difference(NamedTuple):
    """Sorted names. It is false if there are none."""

    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return any(self)
