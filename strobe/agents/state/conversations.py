"""An agent's conversations in a society without a store, when each was last used, and which have been dropped."""

import heapq
from collections import OrderedDict
from collections.abc import Callable
from itertools import count
from math import inf

from strobe._core import LiveConversations
from strobe.agents.definition import Key, parts_of
from strobe.agents.model import Eviction
from strobe.environment import Environment, is_busy, set_keeper, set_retired

# How many of the latest dropped conversations are remembered without a store, so that their partners can be told.
MOST_NOTICES = 200_000


class Conversations(LiveConversations):
    def __init__(
        self, capacity: int | None, lifetime: float | None, timestamp: Callable[[], float], has_store: bool
    ) -> None:
        super().__init__(timestamp)
        self._has_store = has_store  # which then keeps the notices
        self.capacity, self.lifetime = capacity, lifetime
        self.eviction: Eviction | None = None
        self.leaves_notices = False
        # Each tells whether a conversation is one of a server's. Only those are evicted, or leave a notice.
        self.servers: list[Callable[[Key], bool]] = []
        self.used = None if lifetime is None else {}
        # A heap of the times in `used`, whose entries are brought up to date only as they reach the top.
        self._by_age: list[tuple[float, int, Key]] = []
        self._order = count()
        self._dropped: OrderedDict[int, int] = OrderedDict()  # the hash of each one's key, and of its partner

    def is_served(self, key: Key) -> bool:
        return any(serves(key) for serves in self.servers)

    def evict_by(self, eviction: Eviction, now: float) -> None:
        self.eviction = eviction
        if self.used is None:
            self.used = dict.fromkeys(self.live, now)
        self.rebuild()

    def put(self, key: Key, environment: Environment, timestamp: Callable[[], float]) -> None:
        if self.used is not None:
            self.used[key] = used = timestamp()
            if self._may_drop(key):
                heapq.heappush(self._by_age, (used, next(self._order), key))
            self.next_sweep = min(self.next_sweep, used + (inf if self.lifetime is None else self.lifetime))
            if len(self._by_age) > 2 * len(self.used) + 16:
                self.rebuild()
        self.live[key] = environment

    def close(self, key: Key, leaves_notice: bool) -> None:
        if (environment := self.live.get(key)) is not None:
            set_retired(environment, True)
            set_keeper(environment, None)
        self.live.pop(key, None)
        if self.used is not None:
            self.used.pop(key, None)
        self.clear_notice(key)
        if leaves_notice and not self._has_store:
            self._dropped[hash(key)] = hash(parts_of(key)[0])
            if len(self._dropped) > MOST_NOTICES:
                self._dropped.popitem(last=False)

    def clear_notice(self, key: Key) -> None:
        if self._dropped:
            self._dropped.pop(hash(key), None)

    def erase(self, partner: str) -> None:
        """Forgets the partner's notices, and when its conversations were used."""
        name = hash(partner)
        for key in [key for key, owner in self._dropped.items() if owner == name]:
            del self._dropped[key]
        self._by_age = [entry for entry in self._by_age if parts_of(entry[2])[0] != partner]
        heapq.heapify(self._by_age)

    def was_dropped(self, key: Key) -> bool:
        return hash(key) in self._dropped

    def least_recent(self, before: float, now: float) -> Key | None:
        """The one unused for longest, if its last use was before `before`. One in a turn counts as used `now`."""
        heap, used = self._by_age, self.used or {}
        while heap and heap[0][0] < before:
            time, _, key = heap[0]
            if key not in self.live or key not in used:
                used.pop(key, None)
                heapq.heappop(heap)
                continue
            if is_busy(self.live[key]):
                used[key] = now
            if used[key] == time:
                return key
            heapq.heapreplace(heap, (used[key], next(self._order), key))
        return None

    def oldest_use(self) -> float:
        """No conversation that may be dropped was last used before this timestamp."""
        return self._by_age[0][0] if self._by_age else inf

    def rebuild(self) -> None:
        if self.used is not None:
            uses = self.used.copy().items()
            self._by_age = sorted((time, next(self._order), key) for key, time in uses if self._may_drop(key))
            self.next_sweep = -inf

    def _may_drop(self, key: Key) -> bool:
        return self.lifetime is not None or self.is_served(key)
