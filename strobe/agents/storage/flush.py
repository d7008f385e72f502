"""The changes that go to the store in one transaction."""

from collections.abc import Callable
from threading import RLock
from time import perf_counter

from strobe.errors import StoreError, StrobeError
from strobe.store.records import ANYTHING, Change, Key, Store, require_revision


class StoreFlush:
    """It is filled under the kernel's lock, and never changes once it has begun. `write` does not take that lock."""

    __slots__ = (
        "_is_in_doubt",
        "_is_writing",
        "_store",
        "changes",
        "discarded",
        "error",
        "is_needed",
        "is_solitary",
        "is_written",
        "lock",
        "relied_on",
        "revision",
        "undo",
    )

    def __init__(self, store: Store, revision: int) -> None:
        self._store, self.revision, self.lock = store, revision, RLock()
        self.changes: dict[Key, Change] = {}
        self.discarded: set[Key] = set()  # deleted first, whatever their revisions
        self.relied_on: dict[Key, int] = {}
        self.undo: list[Callable[[], object]] = []  # what takes memory back to the flush before, last first
        self.error: StoreError | None = None
        self.is_solitary = False  # whether the store has had no other writer, as of a moment since this began
        self.is_needed = self.is_written = self._is_in_doubt = self._is_writing = False

    def write(self) -> float | None:
        """Ends with `is_written` or an `error`. Any thread may call it, and may call it again after Ctrl-C."""
        with self.lock:
            if self._is_writing:
                raise StrobeError("the society was called during its own commit, by a signal handler or a finalizer")
            if self.is_written or self.error is not None:
                return None
            began = perf_counter()
            try:
                self._is_writing = True
                if not (self._is_in_doubt and self._went_through()):
                    self._commit()
                self.is_written = True
            except StoreError as error:
                self.error = error
            finally:
                self._is_writing = False
            return perf_counter() - began if self.is_written and (self.changes or self.discarded) else None

    def abandon(self) -> None:
        """Waits for a write that is under way, and keeps any other from starting."""
        with self.lock:
            if not self.is_written and self.error is None:
                self.error = StoreError("the store has failed")

    def _commit(self) -> None:
        if self.relied_on and self._store.may_have_other_writers():
            for key, revision in self.relied_on.items():
                if key not in self.changes:
                    require_revision(self._store, key, revision)
        if self.changes or self.discarded:
            self._is_in_doubt = True
            discards = deletions(self.discarded) if self.discarded else ()
            self._store.commit([*self.changes.values(), *discards], self.revision)

    def _went_through(self) -> bool:
        """A commit that was interrupted has happened whole or not at all."""
        read = self._store.read
        if written := [key for key, change in self.changes.items() if change.data is not None]:
            return any(record is not None and record.revision == self.revision for record in map(read, written))
        return all(read(key) is None for key in (*self.changes, *self.discarded))


def deletions(keys: set[Key]) -> list[Change]:
    return [Change(key, ANYTHING, None) for key in keys]
