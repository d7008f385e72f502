"""Which conversations are in memory: the most recently used that fit the budget, and any that something else holds.

One that a turn, a handle or an uncommitted change holds is found again, so a conversation never has two environments.
The society's lock guards it all.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary, ref

from strobe.environment import Environment
from strobe.snapshots import HEADER
from strobe.store.records import Key

if TYPE_CHECKING:
    from strobe.agents.durable.bases import Version

# The bytes of a page, its key, its place in the tables and an empty environment.
OVERHEAD = 1000
# Left out of the budget, for the database's cache and the batch under way.
WORKING_ROOM = 4 << 20


class Page:
    """What is known of one conversation. Its environment holds it, as its watcher."""

    __slots__ = (
        "__weakref__",
        "_on_commit",
        "before",
        "checked",
        "closed",
        "environment",
        "key",
        "revision",
        "size",
        "snapshot",
        "turns",
        "used",
        "version",
    )

    def __init__(
        self,
        key: Key,
        environment: Environment,
        version: "Version",
        revision: int,
        on_commit: Callable[["Page", Environment, Environment], None],
    ) -> None:
        self.key, self.version, self.revision, self._on_commit = key, version, revision, on_commit
        self.environment = ref(environment)
        self.size = 0
        self.used = 0.0
        self.turns = 0
        self.snapshot: bytes | None = None  # kept if a turn that changes nothing must still record its time
        self.checked = 0  # the epoch of the journal in which the store was known to have this revision
        self.before: Environment | None = None  # set while the environment is in a state that the store refused
        self.closed = False
        environment._watch(self)

    def __call__(self, environment: Environment, version: Environment) -> None:
        self._on_commit(self, environment, version)


class Pager:
    def __init__(self, budget: int) -> None:
        self._budget, self._total = max(budget - WORKING_ROOM, budget // 2), 0
        self._recent: OrderedDict[Key, tuple[Page, Environment]] = OrderedDict()
        self._held: WeakValueDictionary[Key, Page] = WeakValueDictionary()

    def peek(self, key: Key) -> Page | None:
        found = self._recent.get(key)
        return self._held.get(key) if found is None else found[0]

    def get(self, key: Key) -> tuple[Page, Environment] | None:
        if (found := self._recent.get(key)) is not None:
            self._recent.move_to_end(key)
            return found
        page = self._held.get(key)
        environment = None if page is None else page.environment()
        return None if page is None or environment is None else (page, environment)

    def keep(self, page: Page, environment: Environment, snapshot: bytes) -> None:
        """As the most recent, at the size that the snapshot states."""
        if (earlier := self._recent.pop(page.key, None)) is not None:
            self._total -= earlier[0].size
        page.size = OVERHEAD + HEADER.unpack_from(snapshot)[4] + len(page.snapshot or b"")
        self._recent[page.key] = page, environment
        self._total += page.size
        while self._total > self._budget:
            key, (oldest, _) = self._recent.popitem(last=False)
            self._total -= oldest.size
            self._held[key] = oldest

    def drop(self, key: Key) -> None:
        self._held.pop(key, None)
        if (found := self._recent.pop(key, None)) is not None:
            self._total -= found[0].size

    def reopen(self, page: Page) -> None:
        """Undoes the closing of a conversation, for whoever still holds its environment."""
        self.drop(page.key)
        page.closed, self._held[page.key] = False, page

    def clear(self) -> None:
        self._recent.clear()
        self._held.clear()
        self._total = 0
