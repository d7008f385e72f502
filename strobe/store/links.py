"""How threads share a store's connections.

Writes take the main one in the order that they came. A read takes it too if it is free, since its cache is warm, and
otherwise a spare one. Every lock is held by a `with`, so Ctrl-C leaves none behind.
"""

from collections.abc import Callable
from threading import Lock, RLock
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# The line only keeps order, and a link's own lock excludes. So a signal handler that is behind its own thread goes on.
MOST_SECONDS_IN_LINE = 1


class Link:
    """The place of one connection, which is opened when it is first needed."""

    def __init__(self) -> None:
        self.connection: Any = None
        self.in_use = RLock()


class Links:
    """The line is a CLH queue: each user holds a lock of its own, and waits for that of the one before it."""

    def __init__(self) -> None:
        self.main, self.spare = Link(), Link()
        self._last = Lock()

    def in_turn(self, use: Callable[[Link, *Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls `use` with the main link, after those who asked before."""
        with (place := Lock()):
            ahead, self._last = self._last, place
            ahead.acquire(True, MOST_SECONDS_IN_LINE)
            return use(self.main, *arguments)

    def at_once(self, use: Callable[[Link, *Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls `use` with a link that no write has."""
        with (place := Lock()):
            ahead = self._last
            # No other thread runs between the last test and the assignment.
            if not ahead.locked() and self._last is ahead:
                self._last = place
                return use(self.main, *arguments)
        return use(self.spare, *arguments)
