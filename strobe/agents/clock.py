"""A society's time: the machine's, or a virtual clock's."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from strobe.agents.arguments import checked_duration
from strobe.agents.message import checked_moment


class VirtualClock:
    """A clock that stands still while there is work, and jumps to the next deadline when there is none."""

    __slots__ = ("_now",)

    def __init__(self, start: datetime = datetime(2000, 1, 1, tzinfo=UTC)) -> None:
        self._now = checked_moment("start", start)

    def now(self) -> datetime:
        return self._now

    def advance(self, seconds: float | timedelta) -> None:
        """Moves on. The deadlines that this passes take effect when the society next runs."""
        self._now += checked_duration("seconds", seconds)

    def __repr__(self) -> str:
        return f"VirtualClock({self._now!r})"


class Clock:
    """Tells the time as a datetime, as a timestamp, or as whichever of the two is cheaper and exact."""

    __slots__ = ("moment", "now", "timestamp", "virtual")

    def __init__(self, virtual: VirtualClock | None) -> None:
        self.virtual = virtual
        self.now: Callable[[], datetime] = partial(datetime.now, UTC) if virtual is None else virtual.now
        self.timestamp: Callable[[], float] = time.time if virtual is None else lambda: virtual.now().timestamp()
        self.moment: Callable[[], float | datetime] = time.time if virtual is None else virtual.now
