"""Which conversations are in memory: the most recently used that fit the budget, and any that something else holds.

One that a turn, a handle or an unflushed change holds is found again, so a conversation never has two environments.
The kernel's lock guards it all.
"""

from collections import OrderedDict
from collections.abc import Callable
from weakref import WeakValueDictionary, ref

from strobe.agents.kernel import Batch
from strobe.agents.storage.bases import Version
from strobe.environment import Environment, Keeper, MemoryPool, Turn, memory_of
from strobe.store.records import ABSENT, Key

# The bytes of a page, its key, its place in the tables and an empty environment.
OVERHEAD = 1000
# Left out of the budget, for the database's cache and the batch under way.
WORKING_ROOM = 4 << 20


class Page(Keeper):
    """What is known of one stored conversation. Its environment holds it, as its keeper."""

    __slots__ = (
        "__weakref__",
        "_commit",
        "checked",
        "environment",
        "is_closed",
        "is_stale",
        "key",
        "revision",
        "size",
        "snapshot",
        "used",
        "version",
    )

    def __init__(
        self,
        key: Key,
        environment: Environment,
        version: Version,
        pool: MemoryPool | None,
        commit: Callable[["Page", Turn], Batch],
    ) -> None:
        super().__init__(pool)
        self.key, self.environment, self.version, self._commit = key, ref(environment), version, commit
        self.revision, self.used, self.size = ABSENT, 0.0, 0
        self.snapshot: bytes | None = None  # kept if a turn that changes nothing must still record its time
        self.checked = -1  # the epoch in which the store was known to have this revision
        self.is_closed = False
        self.is_stale = False  # because another process has written the conversation

    def commit(self, turn: Turn) -> Batch:
        """Takes a write through a handle."""
        return self._commit(self, turn)


class Pager:
    def __init__(self, budget: int) -> None:
        self._budget, self._total = max(budget - WORKING_ROOM, budget // 2), 0
        self._recent: OrderedDict[Key, tuple[Page, Environment]] = OrderedDict()
        self._held: WeakValueDictionary[Key, Page] = WeakValueDictionary()

    def get(self, key: Key) -> tuple[Page, Environment] | None:
        if (found := self._recent.get(key)) is not None:
            return found
        page = self._held.get(key)
        environment = None if page is None else page.environment()
        return None if page is None or environment is None else (page, environment)

    def all_keys(self) -> set[Key]:
        return {*self._recent, *self._held}

    def keep(self, page: Page, environment: Environment) -> None:
        """Makes it the most recent, at its present size."""
        size = OVERHEAD + memory_of(environment) + len(page.snapshot or b"")
        earlier = self._recent.get(page.key)
        self._total += size - (0 if earlier is None else earlier[0].size)
        self._recent[page.key], page.size = (page, environment), size
        self._recent.move_to_end(page.key)
        while self._total > self._budget:
            oldest, _ = next(iter(self._recent.values()))
            self._held[oldest.key] = oldest
            self._total -= oldest.size
            del self._recent[oldest.key]

    def drop(self, key: Key) -> None:
        self._held.pop(key, None)
        if (found := self._recent.get(key)) is not None:
            self._total -= found[0].size
            del self._recent[key]

    def clear(self) -> None:
        self._recent, self._held, self._total = OrderedDict(), WeakValueDictionary(), 0
