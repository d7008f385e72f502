"""Reads a conversation's log: its turns, and the bodies that make up the state after any of them."""

from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

from strobe.agents.history import PastTurn
from strobe.agents.storage import log
from strobe.agents.storage.log import Entry, Run
from strobe.errors import SnapshotError
from strobe.store.records import Key, Record


class State(NamedTuple):
    """What it takes to restore one version."""

    run: Run
    bodies: list[bytes]
    last: Entry


class StoredLog:
    """Its methods raise SnapshotError for damage, which is also what records look like that have been deleted since."""

    def __init__(self, record: Record, read: Callable[[Key], Record | None]) -> None:
        self.record, self.head, self._read = record, log.decode_head(record.data), read

    def turns(self, most: int) -> list[PastTurn]:
        """The listed ones among so many of the last entries, oldest first."""
        head, entries, end = self.head, list[Entry](), self.head.last + 1
        for run in reversed(head.runs):
            # The tail counts as the last run's last chunk.
            for index in reversed(range(run.chunks + (run is head.runs[-1]))):
                if end > head.last + 1 - most:
                    data = head.tail if index == run.chunks else self._chunk(run, index)
                    end -= sum(1 for _ in log.decode_entries(data, end, with_turns=False))
                    entries[:0] = log.decode_entries(data, end, with_turns=True)
        return [each.turn for each in entries if each.turn is not None and each.number > head.last - most]

    def state(self, number: int) -> State | None:
        """The state that the entry left, or None if the log no longer has it."""
        head = self.head
        if not head.runs[0].first <= number <= head.last:
            return None
        run = next(each for each in reversed(head.runs) if each.first <= number)
        chunks = [self._chunk(run, index) for index in range(run.chunks)]
        data = b"".join([*chunks, head.tail] if run is head.runs[-1] else chunks)
        entries = list(log.decode_entries(data, run.first, with_turns=False))
        if number - run.first >= len(entries) or not entries[0].flags & log.HAS_BODY:
            raise SnapshotError("its log lacks an entry")
        path = [entries[number - run.first]]
        while path[-1].number > run.first:
            if path[-1].parent < run.first:
                raise SnapshotError("an entry of its log goes on from another run")
            path.append(entries[path[-1].parent - run.first])
        return State(run, [self._body(each) for each in reversed(path) if each.flags & log.HAS_BODY], path[0])

    def _chunk(self, run: Run, index: int) -> bytes:
        return log.checked(self._data(log.chunk_key(self.record.key, run.first, index)), self.head.seed)

    def _body(self, entry: Entry) -> bytes:
        if not entry.flags & log.IS_IN_PIECES:
            return entry.body
        if len(entry.body) != log.PIECES.size:
            raise SnapshotError("an entry of its log is malformed")
        token, count, checksum = log.PIECES.unpack(entry.body)
        body = b"".join(
            self._data(log.piece_key(self.record.key, entry.number, token, index)) for index in range(count)
        )
        if crc32(body) != checksum:
            raise SnapshotError("a record is truncated or altered: its checksum does not match")
        return body

    def _data(self, key: Key) -> bytes:
        if (record := self._read(key)) is None:
            raise SnapshotError(f"a {key.kind} of its log is missing")
        return record.data
