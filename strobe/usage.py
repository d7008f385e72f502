"""What `Environment.usage` gives."""

from typing import NamedTuple


class Usage(NamedTuple):
    """The bytes that an environment holds, and what its last turn used, whether or not that failed."""

    memory: int
    fuel: int
    seconds: float
