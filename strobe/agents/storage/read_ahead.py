"""Records that a thread reads without the kernel's lock, so that an event loop need not wait for a remote store."""

from collections.abc import Callable
from contextlib import suppress

from strobe.agents.journal import ReadAhead, Result
from strobe.agents.kernel import Kernel
from strobe.agents.storage import log
from strobe.agents.storage.bases import Bases
from strobe.agents.storage.buffer import Fetched, WriteBuffer
from strobe.agents.storage.encoding import DROPPED, STAGING
from strobe.agents.storage.writer import LENGTHY_BYTES
from strobe.errors import SnapshotError
from strobe.store.records import Key, Record


class RecordAhead(ReadAhead):
    def __init__(self, kernel: Kernel, buffer: WriteBuffer, key: Key) -> None:
        self._buffer, self._key, self._fetched = buffer, key, Fetched()
        with kernel.lock:
            buffer.keep_current(self._fetched)

    def fetch(self) -> None:
        self._read(self._key)

    def run(self, work: Callable[[], Result]) -> Result:
        return self._buffer.using(self._fetched, work)

    def _read(self, key: Key) -> Record | None:
        record = self._fetched.records[key] = self._buffer.query(self._buffer.store.read, key)
        return record


class ConversationAhead(RecordAhead):
    """All that it takes to open a conversation or to restore a small one. `known` is its revision in memory."""

    def __init__(self, kernel: Kernel, buffer: WriteBuffer, key: Key, bases: Bases, known: int | None) -> None:
        super().__init__(kernel, buffer, key)
        self._bases, self._known = bases, known

    def fetch(self) -> None:
        buffer, key = self._buffer, self._key
        if (record := self._read(key)) is None:
            self._read(key._replace(kind=DROPPED))
        elif record.revision != self._known:
            if not buffer.query(buffer.store.keys_from, log.prefix_of(key, STAGING)):
                self._fetched.swept.add(key)
            with suppress(SnapshotError):  # the loader reports damage
                self._read_log(log.decode_head(record.data))

    def _read_log(self, head: log.Head) -> None:
        run = head.runs[-1]
        self.is_lengthy = head.size + head.debt > LENGTHY_BYTES
        self._bases.version(run.base)
        for index in range(run.chunks):
            self._read(log.chunk_key(self._key, run.first, index))
