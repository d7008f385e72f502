"""The latest snapshot of each thread that this process has run, by which overlapping runs learn of each other.

LangGraph has no lock and no conditional write: a thread goes on from whichever checkpoint was made last.
"""

import os
import time
import weakref
from collections import OrderedDict
from threading import RLock
from typing import NamedTuple

# The threads that were used longest ago are forgotten beyond this, each counting for its snapshot and an allowance.
MAX_BYTES = 64 << 20
ALLOWANCE = 2048
MAX_EARLIER = 32


class Address(NamedTuple):
    """Names one interpreter's field in one thread. `saver` is the checkpointer's `id`, as it may not be hashable."""

    saver: int
    thread_id: str
    namespace: str
    key: str


class Head:
    """A thread's latest snapshot. Times are by the wall clock, as those of checkpoints are."""

    __slots__ = ("__weakref__", "earlier", "is_replaced", "saver", "snapshot", "touched", "written")

    def __init__(self, snapshot: bytes, saver: object) -> None:
        self.snapshot, self.saver = snapshot, weakref.ref(saver)
        # `touched` is when a run last began a step from this head, ended one or made a checkpoint.
        self.written = self.touched = time.time()
        # The hashes of the snapshots that this one has superseded.
        self.earlier: tuple[int, ...] = ()
        # Whether the thread has gone on from another snapshot, as after a reset, a branch or another process's write.
        self.is_replaced = False

    def advance(self, snapshot: bytes, written: float) -> None:
        self.earlier = (*self.earlier[1 - MAX_EARLIER :], hash(self.snapshot))
        self.snapshot, self.written = snapshot, written


class Heads:
    """Keeps the heads that runs still use, and the most recent others. Hold `lock` to use the table or a head."""

    def __init__(self) -> None:
        self.lock = RLock()
        self._all: weakref.WeakValueDictionary[Address, Head] = weakref.WeakValueDictionary()
        self._recent: OrderedDict[Address, tuple[Head, int]] = OrderedDict()
        self._size = 0

    def find(self, address: Address) -> Head | None:
        head = self._all.get(address)
        # A new checkpointer may have the `id` of one that is gone.
        return head if head is not None and head.saver() is not None else None

    def put(self, address: Address, head: Head) -> None:
        """Makes `head` the thread's, or notes that its snapshot has changed."""
        if (old := self._all.get(address)) is not head:
            self._all[address] = head
            if old is not None:
                old.is_replaced = True
        size = len(head.snapshot) + ALLOWANCE
        self._size += size - self._recent.pop(address, (head, 0))[1]
        self._recent[address] = head, size
        while self._size > MAX_BYTES and len(self._recent) > 1:
            self._size -= self._recent.popitem(last=False)[1][1]


# One table for the process, since two `Interpreter`s may serve one thread.
heads = Heads()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=heads.lock.acquire, after_in_parent=heads.lock.release, after_in_child=heads.lock.release
    )
