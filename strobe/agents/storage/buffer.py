"""The records that have changed in memory and that the store does not have yet. The kernel's lock guards them.

Changes gather in the next flush, while the one before may be *in flight*: begun, and not yet known to be written.
Every method that writes can be called twice to the same effect, and leaves a sound state wherever it is interrupted.
"""

import secrets
import weakref
from collections.abc import Callable
from contextlib import suppress
from threading import RLock, local
from typing import ParamSpec, TypeVar

from strobe.agents.storage.flush import StoreFlush, deletions
from strobe.errors import StoreError
from strobe.store.records import ABSENT, Base, Change, Key, Record, Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Fetched:
    """What was read ahead. None stands for a record that the store lacks."""

    def __init__(self) -> None:
        self.records: dict[Key, Record | None] = {}
        self.swept: set[Key] = set()  # the conversations that have no abandoned pieces
        self.flushes: list[StoreFlush] = []  # those that have ended since, and so outdate their records

    def has(self, key: Key) -> bool:
        return key in self.records and not any(key in each.changes or key in each.discarded for each in self.flushes)


class InUse(local):
    fetched: Fetched | None = None


class WriteBuffer:
    """`on_failure` hears of each error of the store, before that is raised."""

    def __init__(self, store: Store, on_failure: Callable[[StoreError], object]) -> None:
        self.store, self._on_failure = store, on_failure
        self._flushes = [StoreFlush(store, _new_revision())]  # the one in flight, if any, and the next
        self.undo = self._flushes[-1].undo
        self.is_behind = False  # a flush in flight counts
        # The records whose contents live in the society's tables: their revisions, and how to encode the changed ones.
        self._revisions: dict[Key, int] = {}
        self._deferred: dict[Key, Callable[[], bytes] | None] = {}
        self.reads_ahead = False  # whether an event loop is to have a thread read for it
        self.in_use, self._fetched = InUse(), weakref.WeakSet[Fetched]()
        self.close = weakref.finalize(self, _close, store, self._flushes)

    def __len__(self) -> int:
        """How many records the next flush has."""
        return len(self._flushes[-1].changes) + len(self._deferred)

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
        self._flushes[-1].is_solitary = not self.query(self.store.may_have_other_writers)
        return not self._flushes[-1].is_solitary

    def defers_check(self, key: Key, revision: int) -> bool:
        """Relies on the revision in place of `has_rivals`, if a flush is due anyway and no rival has been seen."""
        flush = self._flushes[-1]
        if defers := flush.is_needed and flush.is_solitary:
            flush.relied_on.setdefault(key, revision)
        return defers

    def rely_on(self, key: Key, revision: int | None = None) -> None:
        """The next flush fails if another process has replaced that revision: by default, the one that was loaded."""
        flush = self._flushes[-1]
        if key not in flush.changes and key not in self._deferred:
            flush.is_needed = self.is_behind = True
            flush.relied_on[key] = self._revisions.get(key, ABSENT) if revision is None else revision

    # Records that are read when they are needed

    def read(self, key: Key) -> Record | None:
        for flush in self._flushes[::-1]:
            if (change := flush.changes.get(key)) is not None:
                return None if change.data is None else Record(key, flush.revision, change.time, change.data)
            if key in flush.discarded:
                return None
        if self.reads_ahead and (fetched := self.in_use.fetched) is not None and fetched.has(key):
            return fetched.records[key]
        return self.query(self.store.read, key)

    def keep_current(self, fetched: Fetched) -> None:
        """Tells it of each flush that ends, for as long as it lasts."""
        self._fetched.add(fetched)

    def using(self, fetched: Fetched, work: Callable[[], Result]) -> Result:
        """Calls `work`, in which `read` looks among those records first. It needs no lock."""
        earlier = self.in_use.fetched
        try:
            self.in_use.fetched = fetched
            return work()
        finally:
            self.in_use.fetched = earlier

    def is_pending(self, key: Key) -> bool:
        return any(key in flush.changes or key in flush.discarded for flush in self._flushes)

    def pending_of(self, kind: str, agent: str) -> list[Change]:
        """The latest change of each record. The store may already have one that is in flight."""
        changes = (change for flush in self._flushes for change in flush.changes.values())
        return list({each.key: each for each in changes if each.key.kind == kind and each.key.agent == agent}.values())

    def count(self, kind: str, agent: str) -> int:
        """For a kind whose changes all name the revision that they replace. It waits for a flush in flight."""
        while len(self._flushes) > 1:
            self._flushes[0].write()
            self._end_flush_or_fail()
        added = sum((change.expected == ABSENT) - (change.data is None) for change in self.pending_of(kind, agent))
        return self.query(self.store.count, kind, agent) + added

    def put(self, key: Key, expected: int, data: bytes | None, time: float = 0, base: Base | None = None) -> int:
        """Writes the record or, if `data` is None, deletes it. Gives the revision that the next write is to expect."""
        flush = self._flushes[-1]
        if (earlier := flush.changes.get(key)) is not None:
            expected = earlier.expected
        elif expected == flush.revision:
            expected = ABSENT  # it was made and deleted since the last flush
        flush.is_needed = self.is_behind = True
        if data is None and expected == ABSENT:
            flush.changes.pop(key, None)
        else:
            flush.changes[key] = Change(key, expected, data, time, base)
        return ABSENT if data is None else flush.revision

    def overwrite(self, key: Key, data: bytes | None, time: float = 0) -> None:
        record = self.read(key)
        self.put(key, ABSENT if record is None else record.revision, data, time)

    # Records that are all kept in memory

    def unloaded(self, kind: str, agent: str | None) -> list[Record]:
        """Those that the store has and memory lacks."""
        records = self.query(self.store.records, kind, agent)
        return [each for each in records if not (each.key in self._revisions or self._is_changed(each.key))]

    def newer(self, kind: str) -> list[Record]:
        """Those that memory lacks, or has an older revision of."""
        records = self.query(self.store.records, kind, None)
        return [
            each
            for each in records
            if not (each.revision == self._revisions.get(each.key) or self._is_changed(each.key))
        ]

    def replaced(self, key: Key) -> Record | None:
        """The record, if another process has written it since it was loaded and this one has not."""
        record = None if key in self._deferred else self.read(key)
        return None if record is None or record.revision == self._revisions.get(key) else record

    def vanished(self, kind: str) -> list[Key]:
        """The records that were loaded, and that another process has deleted since."""
        stored = {heading.key for heading in self.query(self.store.headings, kind)}
        loaded = [key for key in self._revisions if key.kind == kind]
        return [key for key in loaded if not (key in stored or self._is_changed(key))]

    def is_saved(self, key: Key) -> bool:
        """Whether the store has the record, or will after the next flush."""
        return self._deferred[key] is not None if key in self._deferred else key in self._revisions

    def note_loaded(self, key: Key, revision: int) -> None:
        self._revisions[key] = revision
        if revision == ABSENT:
            del self._revisions[key]

    def save(self, key: Key, encode: Callable[[], bytes] | None) -> None:
        """Writes what `encode` gives at the next flush or, if that is None, deletes the record."""
        self._flushes[-1].is_needed = self.is_behind = True
        # A flush that was interrupted may have left it pending, with no revision yet.
        if encode is None and key not in self._revisions and key not in self._flushes[-1].changes:
            self._deferred.pop(key, None)
        else:
            self._deferred[key] = encode

    def discard(self, key: Key) -> None:
        """Deletes the record with the next flush, whenever that is, and even if another process already has."""
        self._flushes[-1].discarded.add(key)
        for table in (self._revisions, self._deferred, self._flushes[-1].changes):
            table.pop(key, None)

    # Flushing. One statement with no call in it changes the list of flushes, so that Ctrl-C cannot fall inside it.

    def need_flush(self) -> None:
        """Has the next sync write what was discarded, even if nothing else has changed."""
        self._flushes[-1].is_solitary = False
        self._flushes[-1].is_needed = self.is_behind = True

    def latest_flush(self) -> StoreFlush | None:
        """The one that makes every change so far durable, unless they all are."""
        if not self.is_behind:
            return None
        return self._flushes[-1] if self._flushes[-1].is_needed else self._flushes[0]

    def begin_flush(self) -> StoreFlush:
        """Gives the one to write now: the one in flight or, if none is, one of all that is pending."""
        if len(self._flushes) > 1:
            self._end_flush_or_fail()
        flush = self._flushes[0]
        if len(self._flushes) == 1:
            for key, encode in self._deferred.items():
                data = None if encode is None else encode()
                self.note_loaded(key, self.put(key, self._revisions.get(key, ABSENT), data))
            following = StoreFlush(self.store, flush.revision + 1)
            self._flushes[1:], self._deferred, self.undo, self.is_behind = [following], {}, following.undo, True
        return flush

    def end_flush(self) -> None:
        """Lets go of the one in flight, if the store has it."""
        if self._flushes[0].is_written:
            for fetched in self._fetched if self.reads_ahead else ():
                fetched.flushes.append(self._flushes[0])
            self._flushes[:1], self.is_behind = [], self._flushes[1].is_needed

    def forget(self) -> None:
        if len(self._flushes) > 1:
            self._flushes[0].abandon()
            self.end_flush()
        for fetched in self._fetched:
            fetched.flushes += self._flushes  # one that seemed to fail may have gone through
        fresh = StoreFlush(self.store, _new_revision())
        for flush in reversed(self._flushes):
            fresh.discarded |= flush.discarded
            while flush.undo:
                flush.undo[-1]()
                del flush.undo[-1]
        self._revisions, self._deferred = {}, {}
        self._flushes[:], self.undo, self.is_behind = [fresh], fresh.undo, False

    def after_fork(self) -> None:
        """In a child process, where the thread that was writing is gone."""
        self._flushes[0].lock = RLock()

    def _end_flush_or_fail(self) -> None:
        self.end_flush()
        if (error := self._flushes[0].error) is not None:
            self._on_failure(error)
            raise error

    def _is_changed(self, key: Key) -> bool:
        return key in self._deferred or self.is_pending(key)


def _new_revision() -> int:
    """Random, so that a record that was deleted and made again is not taken for the one that was read.

    A buffer counts on from it.
    """
    return 1 + secrets.randbits(62)


def _close(store: Store, flushes: list[StoreFlush]) -> None:
    # If this fails, messages that have left are handed over again, as after a crash.
    with suppress(StoreError):
        if discarded := {key for flush in flushes if not flush.is_written for key in flush.discarded}:
            store.commit(deletions(discarded), _new_revision())
    store.close()
