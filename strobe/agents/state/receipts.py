"""The receipts of a society that has no store to keep them: the youngest that fit in a number of bytes."""

from collections import OrderedDict

from strobe.agents.changes import DropReceipt, PutReceipt
from strobe.agents.message import message_size
from strobe.agents.model import Receipt, ReceiptKey

# The window for a retry: a receipt lasts while it is this young, and among so many of the latest of its sender.
SECONDS_KEPT = 24 * 3600
MOST_KEPT = 1000
OVERHEAD = 600  # bytes


class Receipts:
    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self._all: OrderedDict[ReceiptKey, Receipt] = OrderedDict()
        self._by_sender: dict[tuple[str, str], OrderedDict[ReceiptKey, None]] = {}

    def get(self, key: ReceiptKey) -> Receipt | None:
        return self._all.get(key)

    def put(self, change: PutReceipt) -> None:
        key, receipt = change.key, change.receipt
        self._drop(key)
        self._all[key] = receipt
        self._index(key, receipt)
        own = self._by_sender[key.agent, key.sender]
        while self._all:
            if self._all[oldest := next(iter(self._all))].time < receipt.time - SECONDS_KEPT:
                self._drop(oldest)
            elif self._size > self._capacity:
                # A busy sender gives way before a quiet one does.
                self._drop(next(iter(own)) if len(own) > MOST_KEPT else oldest)
            else:
                break

    def drop(self, change: DropReceipt) -> None:
        self._drop(change.key)

    def rebuild(self) -> None:
        self._by_sender, self._size = {}, 0
        for key, receipt in self._all.items():
            self._index(key, receipt)

    def _index(self, key: ReceiptKey, receipt: Receipt) -> None:
        self._by_sender.setdefault((key.agent, key.sender), OrderedDict())[key] = None
        self._size += _size(key, receipt)

    def _drop(self, key: ReceiptKey) -> None:
        if (receipt := self._all.pop(key, None)) is not None:
            self._size -= _size(key, receipt)
            own = self._by_sender[key.agent, key.sender]
            del own[key]
            if not own:
                del self._by_sender[key.agent, key.sender]


def _size(key: ReceiptKey, receipt: Receipt) -> int:
    return OVERHEAD + len(key.sender) + sum(map(message_size, receipt.replies))
