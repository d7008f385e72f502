"""The partners whose names and addresses a server holds: a bounded table, from which the silent may be dropped."""

import time
from collections import OrderedDict
from collections.abc import Callable
from http import HTTPStatus
from math import inf

from strobe.environment import MemoryPool
from strobe.serve.access import Refusal

# The table may take this fraction of the pool.
SHARE = 4
# The bytes of a partner's route and of its places in the server's tables, besides its name.
OVERHEAD = 1024


class Partners:
    """One who is silent for `idle_seconds` is dropped. So, if the table is full, is one silent for `evict_after`."""

    def __init__(
        self,
        pool: MemoryPool,
        drop: Callable[[str], None],
        *,
        capacity: int | None,
        idle_seconds: float | None,
        evict_after: float | None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._pool, self._drop, self._clock = pool, drop, clock
        self._capacity, self._idle_seconds, self._evict_after = capacity or inf, idle_seconds, evict_after
        self._last_heard: OrderedDict[str, float] = OrderedDict()  # the longest silent comes first
        self._size = 0

    def __contains__(self, partner: str) -> bool:
        return partner in self._last_heard

    def admit(self, partner: str) -> bool:
        """Notes a message from `partner`, and tells whether it is new. Refuses one for whom there is no room."""
        now = self._clock()
        while self._drop_one(now, self._idle_seconds):
            pass
        if is_new := partner not in self._last_heard:
            while len(self._last_heard) >= self._capacity or self._size >= self._pool.capacity // SHARE:
                if not self._drop_one(now, self._evict_after):
                    cause = f"too many conversations: the limit is {len(self._last_heard):,}"
                    raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, cause)
            self._charge(_size_of(partner))
        self._last_heard[partner] = now
        self._last_heard.move_to_end(partner)
        return is_new

    def remove(self, partner: str) -> None:
        if self._last_heard.pop(partner, None) is not None:
            self._charge(-_size_of(partner))

    def _drop_one(self, now: float, seconds: float | None) -> bool:
        """Drops the longest silent partner, if it has been silent for so many seconds."""
        if seconds is None or not self._last_heard:
            return False
        silent, heard = next(iter(self._last_heard.items()))
        if now - heard < seconds:
            return False
        self._drop(silent)
        self.remove(silent)
        return True

    def _charge(self, size: int) -> None:
        self._size += size
        self._pool.charge(size)


def _size_of(partner: str) -> int:
    return OVERHEAD + 8 * len(partner)
