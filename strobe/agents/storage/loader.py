"""Reads conversations from their logs, outside the kernel's lock, so that a large one holds up no other."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from strobe.agents.history import PastTurn
from strobe.agents.journal import Lengthy
from strobe.agents.kernel import Kernel
from strobe.agents.replies import Damaged
from strobe.agents.storage.bases import Bases
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import PIECE
from strobe.agents.storage.log import Run
from strobe.agents.storage.reader import StoredLog
from strobe.agents.storage.writer import LENGTHY_BYTES, Position
from strobe.environment import Environment, set_usage, version_of
from strobe.errors import SnapshotError
from strobe.store.records import Key, Record

Value = TypeVar("Value")


class Loaded(NamedTuple):
    record: Record  # the conversation's own, as it was read
    environment: Environment
    position: Position
    run: Run


class Loader:
    """Each method starts from the conversation's record, gives None if there is none, and raises Damaged for damage."""

    def __init__(self, kernel: Kernel, buffer: WriteBuffer) -> None:
        self._kernel, self._buffer = kernel, buffer

    def read(self, key: Key) -> Record | None:
        if key.kind == PIECE:  # which is never pending, and takes long to read
            return self._buffer.query(self._buffer.store.read, key)
        with self._kernel.lock:
            self._kernel.settle()
            return self._buffer.read(key)

    def is_latest(self, record: Record) -> bool:
        # Until it is flushed, a record changes and keeps its revision.
        return self.read(record.key) == record

    def turns(self, record: Record | None, most: int) -> list[PastTurn] | None:
        return self._use(record, lambda stored: stored.turns(most))

    def state(self, record: Record | None, bases: Bases, number: int | None, is_patient: bool = True) -> Loaded | None:
        """The state after that entry or, with None, the last. None too if the log no longer has the entry."""
        return self._use(record, partial(_restore, bases, number, is_patient))

    def _use(self, record: Record | None, use: Callable[[StoredLog], Value]) -> Value | None:
        while record is not None:
            try:
                return use(StoredLog(record, self.read))
            except SnapshotError as error:
                # A turn that has committed meanwhile may have deleted part of the log.
                if (latest := self.read(key := record.key)) == record:
                    raise Damaged(
                        f"the conversation of {key.agent!r} with {key.partner!r} is damaged: {error}"
                    ) from error
                record = latest
        return None


def _restore(bases: Bases, number: int | None, is_patient: bool, stored: StoredLog) -> Loaded | None:
    head = stored.head
    if not is_patient and head.size + head.debt > LENGTHY_BYTES:
        raise Lengthy
    if (state := stored.state(head.last if number is None else number)) is None:
        return None
    last = state.last
    environment, chain, version = bases.restore(stored.record.key.partner, state.run.base, state.bodies, last.turns)
    set_usage(environment, last.fuel, last.seconds)
    return Loaded(stored.record, environment, Position(head, chain, version, version_of(environment)), state.run)
