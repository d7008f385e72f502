"""The records that have changed in memory and that the store does not have yet. The kernel's lock guards them.

Every method that writes can be called twice to the same effect, and leaves a sound state wherever it is interrupted.
"""

import secrets
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from strobe.errors import StoreError
from strobe.store.records import ABSENT, ANYTHING, Base, Change, Key, Record, Store, require_revision

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class WriteBuffer:
    """`on_failure` hears of each error of the store, before that is raised."""

    def __init__(self, store: Store, on_failure: Callable[[StoreError], object]) -> None:
        self.store, self._on_failure = store, on_failure
        self.is_behind = False
        self.undo: list[Callable[[], object]] = []  # what takes memory back to the last flush, last first
        self._revision = _new_revision()  # that the next flush gives
        self._pending: dict[Key, Change] = {}
        self._relied_on: dict[Key, int] = {}
        self._is_in_doubt = False
        # The records whose contents live in the society's tables: their revisions, and how to encode the changed ones.
        self._revisions: dict[Key, int] = {}
        self._deferred: dict[Key, Callable[[], bytes] | None] = {}
        self._discarded: set[Key] = set()
        self.close = weakref.finalize(self, _close, store, self._discarded)

    def __len__(self) -> int:
        return len(self._pending) + len(self._deferred)

    def query(
        self, method: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        try:
            return method(*arguments, **options)
        except StoreError as error:
            self._on_failure(error)
            raise

    def has_rivals(self) -> bool:
        """Whether another process may have written to the store."""
        return self.query(self.store.may_have_other_writers)

    def rely_on(self, key: Key, revision: int | None = None) -> None:
        """The next flush fails if another process has replaced that revision: by default, the one that was loaded."""
        if key not in self._pending and key not in self._deferred:
            self.is_behind = True
            self._relied_on[key] = self._revisions.get(key, ABSENT) if revision is None else revision

    # Records that are read when they are needed

    def read(self, key: Key) -> Record | None:
        if (change := self._pending.get(key)) is None:
            return None if key in self._discarded else self.query(self.store.read, key)
        return None if change.data is None else Record(key, self._revision, change.time, change.data)

    def is_pending(self, key: Key) -> bool:
        return key in self._pending or key in self._discarded

    def pending_of(self, kind: str, agent: str) -> list[Change]:
        return [change for key, change in self._pending.items() if key.kind == kind and key.agent == agent]

    def put(self, key: Key, expected: int, data: bytes | None, time: float = 0, base: Base | None = None) -> int:
        """Writes the record or, if `data` is None, deletes it. Gives the revision that the next write is to expect."""
        if (earlier := self._pending.get(key)) is not None:
            expected = earlier.expected
        elif expected == self._revision:
            expected = ABSENT  # it was made and deleted since the last flush
        self.is_behind = True
        if data is None and expected == ABSENT:
            self._pending.pop(key, None)
        else:
            self._pending[key] = Change(key, expected, data, time, base)
        return ABSENT if data is None else self._revision

    def overwrite(self, key: Key, data: bytes | None, time: float = 0) -> None:
        record = self.read(key)
        self.put(key, ABSENT if record is None else record.revision, data, time)

    # Records that are all kept in memory

    def unloaded(self, kind: str, agent: str | None) -> list[Record]:
        """Those that the store has and memory lacks."""
        known = (self._revisions, self._pending, self._deferred, self._discarded)
        records = self.query(self.store.records, kind, agent)
        return [each for each in records if not any(each.key in keys for keys in known)]

    def replaced(self, key: Key) -> Record | None:
        """The record, if another process has written it since it was loaded and this one has not."""
        record = None if key in self._deferred else self.read(key)
        return None if record is None or record.revision == self._revisions.get(key) else record

    def vanished(self, kind: str) -> list[Key]:
        """The records that were loaded, and that another process has deleted since."""
        stored = {heading.key for heading in self.query(self.store.headings, kind)}
        loaded = [key for key in self._revisions if key.kind == kind]
        return [key for key in loaded if not (key in stored or key in self._pending or key in self._deferred)]

    def is_stored(self, key: Key) -> bool:
        return key in self._revisions and key not in self._deferred

    def note_loaded(self, key: Key, revision: int) -> None:
        self._revisions[key] = revision
        if revision == ABSENT:
            del self._revisions[key]

    def save(self, key: Key, encode: Callable[[], bytes] | None) -> None:
        """Writes what `encode` gives at the next flush or, if that is None, deletes the record."""
        self.is_behind = True
        # A flush that was interrupted may have left it pending, with no revision yet.
        if encode is None and key not in self._revisions and key not in self._pending:
            self._deferred.pop(key, None)
        else:
            self._deferred[key] = encode

    def discard(self, key: Key) -> None:
        """Deletes the record with the next flush, whenever that is, and even if another process already has."""
        self._discarded.add(key)
        for table in (self._revisions, self._deferred, self._pending):
            table.pop(key, None)

    # Flushing

    def flush(self) -> None:
        for key, encode in self._deferred.items():
            data = None if encode is None else encode()
            self.note_loaded(key, self.put(key, self._revisions.get(key, ABSENT), data))
        self._deferred = {}
        for key, revision in self._relied_on.items():
            if key not in self._pending:
                self.query(require_revision, self.store, key, revision)
        if self._pending or self._discarded:
            self._is_in_doubt = True
            self.query(self.store.commit, [*self._pending.values(), *_deletions(self._discarded)], self._revision)
            self._discarded.clear()
        self._start_afresh()

    def settle(self) -> None:
        """Finds out whether a flush that was interrupted went through. It did so whole or not at all."""
        if self._is_in_doubt and (witness := next(iter(self._pending.values()), None)) is not None:
            record = self.query(self.store.read, witness.key)
            if record is None if witness.data is None else record is not None and record.revision == self._revision:
                self._start_afresh()
        self._is_in_doubt = False

    def forget(self) -> None:
        while self.undo:
            self.undo[-1]()
            del self.undo[-1]
        self._revisions, self._deferred = {}, {}
        self._start_afresh()

    def _start_afresh(self) -> None:
        # One statement with no call after the first, so that Ctrl-C cannot fall inside it.
        self._revision, self._pending, self._relied_on, self.undo, self._is_in_doubt, self.is_behind = (
            _new_revision(),
            {},
            {},
            [],
            False,
            False,
        )


def _new_revision() -> int:
    """Random, so that a record that was deleted and made again is not taken for the one that was read."""
    return 1 + secrets.randbits(62)


def _deletions(keys: set[Key]) -> list[Change]:
    return [Change(key, ANYTHING, None) for key in keys]


def _close(store: Store, discarded: set[Key]) -> None:
    # If this fails, messages that have left are handed over again, as after a crash.
    with suppress(StoreError):
        if discarded:
            store.commit(_deletions(discarded), _new_revision())
    store.close()
