"""Writes a large body in pieces before its entry commits, and deletes the pieces that no log names.

A *staging* record stands for the pieces until their entry's commit deletes it. Each piece, and that commit, needs it to
be there still. So whoever finds one can delete it with its pieces, and the attempt then writes no more and fails.
"""

import secrets
from collections.abc import Callable
from math import inf
from weakref import WeakValueDictionary
from zlib import crc32

from strobe.agents.storage import log
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import PIECE, STAGING
from strobe.errors import Conflict
from strobe.store.records import ABSENT, ANYTHING, Change, Key

# A larger body goes in pieces of this size, each in a transaction of its own, so that other commits can come between.
PIECE_BYTES = 128 << 10
REVISION = 1  # of every piece and staging record
# A staging record that is this old at a start is taken to be that of a process that was killed.
SECONDS_OF_STAGING = 3600


class Attempt:
    """The pieces of one entry's body. Once nothing holds this, the entry can no longer commit."""

    __slots__ = ("__weakref__", "body", "key", "reference")

    def __init__(self, conversation: Key, number: int, body: bytes) -> None:
        token, count = secrets.token_bytes(8), -(-len(body) // PIECE_BYTES)
        self.body, self.reference = body, log.PIECES.pack(token, count, crc32(body))
        # It is named as one more piece would be.
        self.key = log.piece_key(conversation, number, token, count)._replace(kind=STAGING)


class Pieces:
    """All but `write` need the kernel's lock."""

    def __init__(self, buffer: WriteBuffer, now: Callable[[], float]) -> None:
        self._buffer, self._now = buffer, now
        self._under_way: WeakValueDictionary[Key, Attempt] = WeakValueDictionary()
        self.unsettled: set[Key] = set()  # the staging records that `reclaim` has yet to see gone

    def write(self, attempt: Attempt, is_wanted: Callable[[], bool]) -> None:
        """`is_wanted` is asked again once an erasure would stop the attempt, before any of the body is written."""
        key, body, attempt.body, now = attempt.key, attempt.body, b"", self._now()
        self._under_way[key] = attempt
        self.unsettled.add(key)
        is_whole = False
        try:
            if is_wanted() and self._commit(Change(key, ABSENT, b"", now)) and is_wanted():
                parts = (body[start : start + PIECE_BYTES] for start in range(0, len(body), PIECE_BYTES))
                is_whole = all(
                    self._commit(Change(key, REVISION, b"", now), Change(piece, ABSENT, part))
                    for piece, part in zip(_pieces_of(key), parts, strict=True)
                )
        finally:
            if not is_whole:
                del self._under_way[key]

    def settle(self, attempt: Attempt) -> None:
        """Makes the pieces part of their log, in the flush that has their entry."""
        self._buffer.put(attempt.key, REVISION, None)
        self._under_way.pop(attempt.key, None)

    def note_abandoned(self) -> None:
        """Has `reclaim` take those that were left long ago, perhaps for a conversation that never opened."""
        old = self._buffer.query(self._buffer.store.headings, STAGING, before=self._now() - SECONDS_OF_STAGING)
        self.unsettled.update(heading.key for heading in old)

    def reclaim(self) -> None:
        """Deletes what this process's attempts have left."""
        for key in list(self.unsettled):
            if key not in self._under_way and not self._buffer.is_pending(key):
                if self._buffer.read(key) is None:
                    self.unsettled.discard(key)
                else:
                    self._abandon(key)

    def sweep(self, conversation: Key, spared: float = 0) -> bool:
        """Deletes any process's attempts, but for this one's up to that entry. Says whether there were any.

        Entry 0 is that of a reset, which replaces the conversation whatever else commits meanwhile.
        """
        keys = self._staged(conversation)
        keys = [key for key in keys if key not in self._under_way or log.entry_of_piece(key)[0] > spared]
        for key in keys:
            self._abandon(key)
        return bool(keys)

    def drop(self, conversation: Key, before: float = inf) -> None:
        """Deletes the pieces of the entries with lower numbers."""
        pieces = self._buffer.query(self._buffer.store.keys_from, log.prefix_of(conversation, PIECE))
        staged = set(map(log.entry_of_piece, self._staged(conversation))) if pieces else ()
        for key in pieces:
            if (entry := log.entry_of_piece(key))[0] < before and entry not in staged:
                self._buffer.put(key, ANYTHING, None)

    def _staged(self, conversation: Key) -> list[Key]:
        keys = self._buffer.query(self._buffer.store.keys_from, log.prefix_of(conversation, STAGING))
        return [key for key in keys if not self._buffer.is_pending(key)]

    def _abandon(self, key: Key) -> None:
        for piece in _pieces_of(key):
            self._buffer.put(piece, ANYTHING, None)
        self._buffer.put(key, REVISION, None)

    def _commit(self, *changes: Change) -> bool:
        """A conflict ends only the attempt, so the kernel does not hear of it."""

        def commit() -> bool:
            try:
                self._buffer.store.commit(changes, REVISION)
            except Conflict:
                return False
            return True

        return self._buffer.query(commit)


def _pieces_of(staging: Key) -> list[Key]:
    stem, _, count = staging.name.rpartition(".")
    return [staging._replace(kind=PIECE, name=f"{stem}.{index}") for index in range(int(count))]
