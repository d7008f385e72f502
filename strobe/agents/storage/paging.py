"""Which conversations are in memory: the most recently used that fit the budget, and any that something else holds.

One that a turn, a handle or an unflushed change holds is found again, so a conversation never has two environments.
The kernel's lock guards it all.
"""

from collections import OrderedDict
from weakref import WeakValueDictionary

from strobe.agents import definition
from strobe.agents.recording import Recorder, RecordingArchive
from strobe.agents.state.conversations import Conversations
from strobe.agents.storage.writer import Position
from strobe.environment import Environment, memory_of
from strobe.store.records import ABSENT, Key

# The bytes of a page, its key, its place in the tables and an empty environment.
OVERHEAD = 1800
# Left out of the budget, for the database's cache and the batch under way.
WORKING_ROOM = 4 << 20


class Page(Recorder):
    """What is known of one stored conversation."""

    __slots__ = (
        "checked",
        "is_closed",
        "is_stale",
        "is_swept",
        "key",
        "name",
        "position",
        "revision",
        "size",
        "table",
        "used",
    )

    def __init__(
        self,
        archive: RecordingArchive,
        table: Conversations,
        name: definition.Key,
        key: Key,
        environment: Environment,
        position: Position,
    ) -> None:
        super().__init__(archive, environment)
        self.table, self.name = table, name  # its agent's conversations, and its key among them
        self.key, self.position = key, position
        self.revision, self.used, self.size = ABSENT, 0.0, 0
        self.checked = -1  # the epoch in which the store was known to have this revision
        self.is_closed = False
        self.is_stale = False  # because another process has written the conversation
        self.is_swept = True  # False if the store may have pieces of a turn that never committed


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

    def touch(self, page: Page, environment: Environment) -> None:
        """Makes it the most recent."""
        if page.key in self._recent:
            self._recent.move_to_end(page.key)
        else:
            self.keep(page, environment)

    def keep(self, page: Page, environment: Environment) -> None:
        """Makes it the most recent, at its present size."""
        key, position = page.key, page.position
        size = OVERHEAD + memory_of(environment) + len(position.head.tail) + position.chain.size
        earlier = self._recent.get(key)
        self._total += size - (0 if earlier is None else earlier[0].size)
        page.size = size
        if earlier is None or earlier[0] is not page:
            self._recent[key] = page, environment
        self._recent.move_to_end(key)
        while self._total > self._budget:
            oldest, _ = next(iter(self._recent.values()))
            oldest.table.resident.pop(oldest.name, None)
            self._held[oldest.key] = oldest
            self._total -= oldest.size
            del self._recent[oldest.key]

    def drop(self, key: Key) -> None:
        self._held.pop(key, None)
        if (found := self._recent.get(key)) is not None:
            found[0].table.resident.pop(found[0].name, None)
            self._total -= found[0].size
            del self._recent[key]

    def clear(self) -> None:
        for page, _ in self._recent.values():
            page.table.resident.clear()
        self._recent, self._held, self._total = OrderedDict(), WeakValueDictionary(), 0
