"""The one environment of each stored conversation that is in memory: reading it in, and keeping it current.

Callers hold the kernel's lock, unless a method says otherwise.
"""

from functools import partial
from weakref import WeakValueDictionary

from strobe._core import Mutex
from strobe.agents.journal import Lengthy, ReadAhead
from strobe.agents.model import Freshness
from strobe.agents.recording import RecordingArchive
from strobe.agents.state.society import AgentState
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import conversation_key
from strobe.agents.storage.loader import Loaded, Loader
from strobe.agents.storage.paging import Page, Pager
from strobe.agents.storage.read_ahead import ConversationAhead
from strobe.environment import (
    Environment,
    is_busy,
    mark_conversation,
    revert,
    set_keeper,
    set_retired,
    version_of,
)
from strobe.errors import OutOfTotalMemory, StoreError
from strobe.store.records import ABSENT, Key, Record

ANY = Freshness.ANY  # to look up a member of an enum takes a call


class Residents:
    def __init__(self, archive: RecordingArchive, buffer: WriteBuffer, loader: Loader, memory_budget: int) -> None:
        self._archive, self._kernel, self._buffer, self._loader = archive, archive.kernel, buffer, loader
        self._pager = Pager(memory_budget)
        self._loading: WeakValueDictionary[Key, Mutex] = WeakValueDictionary()
        self._has_loaded = False  # whether `_loading` has ever been used
        self._changes = 0  # how often a conversation has been written or closed
        self._absent: tuple[Key, int, int] | None = None  # the last that the store lacked, at what epoch and change

    def find(self, agent: AgentState, stored: Key, freshness: Freshness, is_patient: bool) -> Environment | None:
        """Takes the lock itself, and lets go of it to read."""
        kernel = self._kernel
        while True:
            with kernel.lock:
                if kernel.is_unsettled:
                    kernel.settle()
                if self._has_loaded and not is_patient and stored in self._loading:
                    raise Lengthy
                if not isinstance(found := self.look_up(stored, freshness), Record):
                    return found
                moment = kernel.epoch, self._changes
            if (loaded := self._loader.state(found, agent.bases, None, is_patient)) is None:
                continue
            with kernel.lock:
                kernel.settle()
                is_latest = moment == (kernel.epoch, self._changes) or self._loader.is_latest(loaded.record)
                if is_latest and self._pager.get(stored) is None:
                    return self._take_in(agent, loaded)

    def read_ahead(self, agent: AgentState, stored: Key, freshness: Freshness) -> ReadAhead | None:
        """Takes the lock itself. Returns None if `look_up` would not ask the store."""
        with self._kernel.lock:
            if (found := self._pager.get(stored)) is None:
                return ConversationAhead(self._kernel, self._buffer, stored, agent.bases, None)
            if found[0].checked == self._kernel.epoch and freshness is not Freshness.LATEST:
                return None
            return ConversationAhead(self._kernel, self._buffer, stored, agent.bases, found[0].revision)

    def loading(self, stored: Key) -> Mutex:
        with self._kernel.lock:
            mutex = Mutex("this turn would wait for ever for another that is reading its conversation")
            self._has_loaded = True
            return self._loading.setdefault(stored, mutex)

    def look_up(self, stored: Key, freshness: Freshness) -> Environment | Record | None:
        """The conversation's environment or, if memory lacks it, its record."""
        buffer, epoch = self._buffer, self._kernel.epoch
        if (found := self._pager.get(stored)) is None:
            return self._read(stored)
        page, environment = found
        is_sure = page.checked == epoch
        if is_sure and freshness is not ANY and not buffer.defers_check(stored, page.revision) and buffer.has_rivals():
            if freshness is Freshness.LATEST and not is_busy(environment):
                is_sure = False
            else:
                buffer.rely_on(stored, page.revision)
        if is_sure:
            self._pager.touch(page, environment)
            return environment
        # Another process may have written, or a flush that seemed to fail may have gone through.
        if (record := buffer.read(stored)) is not None and record.revision == page.revision:
            page.checked = epoch
            return environment
        self._retire(page, environment)
        return record

    def _read(self, stored: Key) -> Record | None:
        """A new conversation is looked for again as it opens. The store is asked again only if it may have changed."""
        buffer, now = self._buffer, (stored, self._kernel.epoch, self._changes)
        if now == self._absent and (buffer.defers_check(stored, ABSENT) or not buffer.has_rivals()):
            return None
        record = buffer.read(stored)
        self._absent = now if record is None else None
        return record

    def _take_in(self, agent: AgentState, loaded: Loaded) -> Environment:
        record, environment, position, _ = loaded
        page = Page(self._archive, agent.conversations, conversation_key(record.key), record.key, environment, position)
        page.is_swept = (fetched := self._buffer.in_use.fetched) is not None and record.key in fetched.swept
        mark_conversation(environment, agent.definition)
        set_keeper(environment, page)
        page.revision, page.used, page.checked = record.revision, record.time, self._kernel.epoch
        self._pager.keep(page, environment)
        # The pager has now let go of all that it can, so the rest is held by turns that are under way.
        if (pool := self._archive.pool) is not None and pool.used > pool.capacity:
            self._pager.drop(record.key)
            set_keeper(environment, None)
            raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
        return environment

    def heading(self, key: Key) -> tuple[int, float] | None:
        """The conversation's revision and the time of its last use, without restoring it."""
        if (found := self._pager.get(key)) is not None and found[0].checked == self._kernel.epoch:
            return found[0].revision, found[0].used
        record = self._buffer.read(key)
        return None if record is None else (record.revision, record.time)

    def is_busy(self, key: Key) -> bool:
        return (found := self._pager.get(key)) is not None and is_busy(found[1])

    def all_keys(self) -> set[Key]:
        return self._pager.all_keys()

    def note_written(self, page: Page, environment: Environment) -> None:
        self._changes += 1
        page.checked = self._kernel.epoch
        # From now on its turns need not come to `find`, unless some are still in line there.
        if not (self._has_loaded and page.key in self._loading):
            page.table.resident[page.name] = environment
        self._pager.keep(page, environment)

    def note_closed(self, key: Key) -> None:
        self._changes += 1
        if (found := self._pager.get(key)) is not None:
            page, environment = found
            self._buffer.undo.append(partial(self._reopen, page, environment, version_of(environment)))
            page.is_closed = True
            set_retired(environment, True)
            set_keeper(environment, None)
            self._pager.drop(key)

    def clear(self) -> None:
        self._pager.clear()

    def _retire(self, page: Page, environment: Environment) -> None:
        page.is_stale = True
        set_retired(environment, True)
        self._pager.drop(page.key)

    def _reopen(self, page: Page, environment: Environment, as_closed: Environment) -> None:
        """Undoes the closing of a conversation, for whoever still holds its environment."""
        if (found := self._pager.get(page.key)) is not None and found[0] is not page:
            self._retire(*found)
        page.is_closed = False
        take_back(environment, as_closed)
        set_retired(environment, False)
        set_keeper(environment, page)
        self._pager.keep(page, environment)


def take_back(environment: Environment, version: Environment) -> None:
    revert(environment, version, StoreError("the store has failed, and this turn began from a state that it lacks"))
