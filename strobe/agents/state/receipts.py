"""The receipts of a society that has no store to keep them: the youngest that fit in a number of bytes."""

from collections import OrderedDict

from strobe.agents.changes import DropReceipt, PutReceipt
from strobe.agents.message import message_size
from strobe.agents.model import Receipt, ReceiptKey
from strobe.agents.state.holdings import PARTNER_SHARE

# The window for a retry: a receipt lasts while it is this young, and among so many of the latest of its sender.
SECONDS_KEPT = 24 * 3600
MOST_KEPT = 1000
OVERHEAD = 600  # bytes


class Sender:
    """The receipts of one sender at one agent, oldest first, and their bytes."""

    __slots__ = ("keys", "size")

    def __init__(self) -> None:
        self.keys: OrderedDict[ReceiptKey, None] = OrderedDict()
        self.size = 0


class Receipts:
    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self._all: OrderedDict[ReceiptKey, Receipt] = OrderedDict()
        self._by_sender: dict[tuple[str, str], Sender] = {}
        self._busy: dict[Sender, None] = {}  # those with more than their share, who give way before any other

    def get(self, key: ReceiptKey) -> Receipt | None:
        return self._all.get(key)

    def put(self, change: PutReceipt) -> None:
        key, receipt = change.key, change.receipt
        self._drop(key)
        self._all[key] = receipt
        self._index(key, receipt)
        while self._all:
            if self._all[oldest := next(iter(self._all))].time < receipt.time - SECONDS_KEPT:
                self._drop(oldest)
            elif self._size > self._capacity:
                self._drop(next(iter(next(iter(self._busy)).keys)) if self._busy else oldest)
            else:
                break

    def drop(self, change: DropReceipt) -> None:
        self._drop(change.key)

    def erase(self, agent: str, partner: str) -> None:
        if (sender := self._by_sender.get((agent, partner))) is not None:
            for key in list(sender.keys):
                self._drop(key)

    def rebuild(self) -> None:
        self._by_sender, self._busy, self._size = {}, {}, 0
        for key, receipt in self._all.items():
            self._index(key, receipt)

    def _index(self, key: ReceiptKey, receipt: Receipt) -> None:
        if (sender := self._by_sender.get((key.agent, key.sender))) is None:
            sender = self._by_sender[key.agent, key.sender] = Sender()
        sender.keys[key] = None
        self._charge(sender, _size(key, receipt))

    def _drop(self, key: ReceiptKey) -> None:
        if (receipt := self._all.pop(key, None)) is not None:
            sender = self._by_sender[key.agent, key.sender]
            del sender.keys[key]
            self._charge(sender, -_size(key, receipt))
            if not sender.keys:
                del self._by_sender[key.agent, key.sender]

    def _charge(self, sender: Sender, size: int) -> None:
        self._size += size
        sender.size += size
        if len(sender.keys) > MOST_KEPT or sender.size > self._capacity // PARTNER_SHARE:
            self._busy[sender] = None
        else:
            self._busy.pop(sender, None)


def _size(key: ReceiptKey, receipt: Receipt) -> int:
    return OVERHEAD + len(key.sender) + sum(map(message_size, receipt.replies))
