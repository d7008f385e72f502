"""The bytes that queued messages, questions and protocols hold, and the partner who is charged for each."""

from collections.abc import Hashable

from strobe.errors import Overloaded

# One partner may hold this fraction of the whole.
PARTNER_SHARE = 4


class Holdings:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.items: dict[Hashable, tuple[str, int]] = {}
        self._by_payer: dict[str, int] = {}
        self._total = 0

    def require_room(self, payer: str, size: int) -> None:
        if self._by_payer.get(payer, 0) + size > (share := self._capacity // PARTNER_SHARE):
            raise Overloaded(f"the messages and protocols of one partner may hold {share:,} bytes, and need more")
        if self._total + size > self._capacity:
            raise Overloaded(f"the queue and the protocols may hold {self._capacity:,} bytes, and need more")

    def hold(self, item: Hashable, payer: str, size: int) -> None:
        """Charges for the item, in place of any earlier charge for it."""
        self.release(item)
        self.items[item] = payer, size
        self._add(payer, size)

    def release(self, item: Hashable) -> None:
        if (held := self.items.pop(item, None)) is not None:
            self._add(held[0], -held[1])

    def rebuild(self) -> None:
        self._by_payer, self._total = {}, 0
        for payer, size in self.items.values():
            self._add(payer, size)

    def _add(self, payer: str, size: int) -> None:
        self._total += size
        if left := self._by_payer.pop(payer, 0) + size:
            self._by_payer[payer] = left
