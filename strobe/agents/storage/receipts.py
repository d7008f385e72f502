"""Receipts in a store, where they outlast the process and take no memory."""

import secrets
from collections.abc import Callable
from math import inf

from strobe.agents.changes import DropReceipt, PutReceipt
from strobe.agents.model import Receipt, ReceiptKey
from strobe.agents.state.receipts import MOST_KEPT, SECONDS_KEPT
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import RECEIPT, decode_receipt, encode_receipt
from strobe.store.records import ABSENT, Heading, Key

SECONDS_BETWEEN_SWEEPS = 3600
# A sender's receipts are counted at one in so many, by chance, which needs no memory of the sender.
RECEIPTS_PER_COUNT = 100


class StoredReceipts:
    """`is_own` tells whether this process has the conversation that a record belongs to."""

    def __init__(self, buffer: WriteBuffer, is_own: Callable[[Key], bool]) -> None:
        self._buffer, self._is_own = buffer, is_own
        self._next_sweep = -inf

    def get(self, key: ReceiptKey) -> Receipt | None:
        record = self._buffer.read(Key(RECEIPT, *key))
        return None if record is None else decode_receipt(record)

    def put(self, change: PutReceipt) -> None:
        key, data, now = Key(RECEIPT, *change.key), encode_receipt(change.receipt), change.receipt.time
        if change.is_new:
            self._buffer.put(key, ABSENT, data, now)
            self._thin(key, now)
        elif (record := self._buffer.read(key)) is not None:
            self._buffer.put(key, record.revision, data, now)

    def drop(self, change: DropReceipt) -> None:
        self._buffer.discard(Key(RECEIPT, *change.key))

    def _thin(self, key: Key, now: float) -> None:
        """Looks only at what has been flushed, so a batch of any size can be retried whole."""
        query, headings = self._buffer.query, self._buffer.store.headings
        if secrets.randbelow(RECEIPTS_PER_COUNT) == 0:
            self._delete(query(headings, RECEIPT, key.agent, key.partner)[:-MOST_KEPT])
        if now >= self._next_sweep:
            self._next_sweep = now + SECONDS_BETWEEN_SWEEPS
            self._delete(query(headings, RECEIPT, before=now - SECONDS_KEPT))

    def _delete(self, receipts: list[Heading]) -> None:
        for key, revision, _ in receipts:
            if self._is_own(key) and not self._buffer.is_pending(key):
                self._buffer.put(key, revision, None)
