"""One run of a graph, as an interpreter's field sees it, and how it keeps from losing an overlapping run's change.

A step starts from the thread's latest snapshot, even if its run loaded an older one. It commits only if that is still
the latest, and a step that changes nothing takes over the latest. So whichever run ends last holds every change.
"""

import time
from collections.abc import Hashable
from typing import Any, NamedTuple

from strobe.errors import Conflict
from strobe.integrations.langgraph.heads import Address, Head, heads
from strobe.integrations.langgraph.missed import Doubt

LOST = "another run changed this thread's interpreter at the same time, so this run's change was not kept: run it again"


class Change(NamedTuple):
    """What a run has written since its last checkpoint: the snapshot that it started from, and when it last wrote."""

    basis: bytes
    written: float


class Run:
    """Made when LangGraph loads the field. `outer` is the run of the graph in one of whose tasks that happens.

    LangGraph does not tell a field which thread it is in, so a run joins its thread's head only when a task first uses
    the interpreter.
    """

    __slots__ = ("_basis", "_began", "_change", "_joined", "_loaded", "outer", "scratch", "snapshot")

    def __init__(self, snapshot: bytes, outer: "Run | None") -> None:
        self.snapshot = self._loaded = snapshot
        self.outer = outer
        # What the tasks of the current step share. It is emptied when the step ends.
        self.scratch: dict[Hashable, Any] = {}
        self._began = time.time()
        self._joined: tuple[Address, Head] | None = None
        self._basis: bytes | None = None  # What the current step started from, once a task has asked.
        self._change: Change | None = None

    @property
    def has_joined(self) -> bool:
        return self._joined is not None

    def doubt(self, address: Address) -> Doubt | None:
        """Returns a question for the checkpointer, if only that can say whether this run missed the latest change."""
        with heads.lock:
            head = None if self._joined or self.snapshot != self._loaded else heads.find(address)
            if head is None or head.snapshot == self.snapshot or self._began < head.touched:
                return None
            return Doubt(address, head, self.snapshot, self._began) if hash(self.snapshot) in head.earlier else None

    def start_step(self, address: Address, saver: object, has_missed: bool) -> bytes:
        """Returns the snapshot that the step starts from. `has_missed` is the answer to the run's `doubt`, if any."""
        with heads.lock:
            if self._joined is None:
                head = heads.find(address)
                # A snapshot that was written to this run, as in its input, is meant to replace the thread's.
                is_behind = head and self.snapshot == self._loaded and (has_missed or self._began < head.touched)
                if head is None or not (is_behind or head.snapshot == self.snapshot):
                    heads.put(address, head := Head(self.snapshot, saver))
                self._joined = address, head
            if self._change is not None:
                return self.snapshot
            if self._basis is None:
                head = self._joined[1]
                self._basis, head.touched = head.snapshot, time.time()
            return self._basis

    def end_step(self, written: bytes | None) -> None:
        """Takes the step's write, or if there is none the thread's latest snapshot."""
        self.scratch.clear()
        basis, self._basis = self.snapshot if self._basis is None else self._basis, None
        if written is not None:
            self.snapshot = written
            if self._joined is not None:
                self._change = Change(basis if self._change is None else self._change.basis, time.time())
        elif self._joined is not None and self._change is None:
            with heads.lock:
                head = self._joined[1]
                self.snapshot, head.touched = head.snapshot, time.time()

    def commit(self) -> None:
        """Makes the run's change the thread's latest, or raises Conflict if that would lose another run's.

        It is called as a checkpoint is made. The end of a step is too early: at an interrupt LangGraph applies the
        writes of half a step, only to show them.
        """
        if self._joined is None:
            return
        address, head = self._joined
        with heads.lock:
            if head.is_replaced or (self._change is not None and head.snapshot != self._change.basis):
                raise Conflict(LOST)
            if self._change is not None:
                head.advance(self.snapshot, self._change.written)
                heads.put(address, head)
            self._change, head.touched = None, time.time()


def note_branch(address: Address) -> None:
    """Notes that a thread is taken back on purpose, so that a later run with an earlier snapshot has missed nothing."""
    with heads.lock:
        if (head := heads.find(address)) is not None:
            head.earlier = ()
