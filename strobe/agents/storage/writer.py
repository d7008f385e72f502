"""Works out what a turn adds to its conversation's log: a delta or, when that is due, a checkpoint.

Each entry adds its bytes, and a little more for the time that it takes to replay, to the run's *debt*. A checkpoint is
due once the debt reaches the size of the last one. So checkpoints cost no more than the turns between them, a run is at
most twice its checkpoint, and loading is bounded by the same. Runs go once no kept turn is in them.

None of this needs the kernel's lock, and none of it changes anything.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from strobe import snapshots
from strobe._core import compiled_init
from strobe.agents.history import Summary
from strobe.agents.journal import Lengthy
from strobe.agents.storage import log
from strobe.agents.storage.bases import Version
from strobe.agents.storage.log import Head, Run
from strobe.agents.storage.pieces import PIECE_BYTES, Attempt
from strobe.environment import Environment, memory_of, version_of
from strobe.errors import OutOfFuel
from strobe.snapshots import Delta, DeltaChain
from strobe.store.records import SIZE_STEP, Base, Key

ENTRY_DEBT = 512
SHORTEST_RUN = 8  # entries, unless they are large
LONGEST_TAIL = 1500
# Work on more bytes than this, of heap or of a checkpoint, is left to a thread.
LENGTHY_BYTES = 256 << 10
# In case the state has shrunk, a checkpoint is tried every so many entries, with more fuel at each power of 4.
ENTRIES_PER_TRIAL = 16
TRIAL_FUEL_PER_ENTRY = 256


@compiled_init
@dataclass(slots=True)
class Position:
    """Where a conversation's log has got to, and what its next entry is a difference from. It never changes."""

    head: Head
    chain: DeltaChain
    version: Version
    state: Environment  # a copy of the conversation as the log has it


@compiled_init
@dataclass(slots=True)
class Appending:
    """All that one more entry changes."""

    position: Position  # afterwards
    delta: Delta | None  # that the chain has yet to advance by
    chunks: tuple[tuple[Key, bytes | None, Base | None], ...] = ()  # None deletes
    pieces: Attempt | None = None  # to be written before the rest
    drops_runs: bool = False


class Branching(NamedTuple):
    """An earlier entry that the log may go on from, with the chain that restoring it gave."""

    number: int
    run: Run
    chain: DeltaChain
    version: Version


class LogWriter:
    """`now` gives a timestamp."""

    def __init__(self, keep_turns: int, now: Callable[[], float]) -> None:
        self._keep_turns, self._now = keep_turns, now
        # The more turns are kept, the longer the runs, so that a head lists only a few.
        self._least_debt = ENTRY_DEBT * max(SHORTEST_RUN, keep_turns // 4)

    def opening(self, key: Key, environment: Environment, version: Version) -> Appending:
        body, chain = snapshots.checkpoint(state := version_of(environment), version.environment)
        empty = Position(Head(secrets.randbits(32), -1, 0, 0, False, (), b""), chain, version, state)
        return self.starting_run(key, empty, state, body, chain, version, None)

    def appending(
        self,
        key: Key,
        position: Position,
        changed: Environment | None,
        summary: Summary,
        branching: Branching | None,
        is_patient: bool,
    ) -> Appending:
        """The entry of a turn that has left a `changed` state, or none. Unless `is_patient`, it may raise Lengthy."""
        head, chain, version, state = position.head, position.chain, position.version, changed or position.state
        flags, prefix, body, delta = 0, b"", b"", None
        debt, allowed = head.debt + ENTRY_DEBT, head.size if head.size > self._least_debt else self._least_debt
        if branching is not None:
            flags, prefix, chain, version = log.HAS_PARENT, log.PARENT.pack(branching.number), *branching[2:]
            allowed = allowed if branching.run.first == head.runs[-1].first else 0
        if changed is not None and debt <= allowed:
            if (distance := chain.distance(state)) > LENGTHY_BYTES and not is_patient:
                raise Lengthy
            # If most of a large heap is new or has moved, a delta would be no quicker.
            if (distance <= LENGTHY_BYTES or 2 * distance < memory_of(state)) and (delta := chain.delta(state)):
                flags, body = flags | log.HAS_BODY, delta.body
            allowed = allowed if delta else 0
        debt += len(body) + (0 if summary.error is None else _bytes_of_failure(summary))
        is_due = debt > allowed
        if (is_due or allowed > self._least_debt) and (
            found := self._checkpoint(head, state, version, is_due, is_patient)
        ):
            return self.starting_run(key, position, state, *found, version, summary)
        if len(body) > PIECE_BYTES and not is_patient:
            raise Lengthy
        head = head.following(debt, head.size)
        return self._add(key, Appending(Position(head, chain, version, state), delta), flags, prefix, body, summary)

    def starting_run(
        self,
        key: Key,
        position: Position,
        state: Environment,
        body: bytes,
        chain: DeltaChain,
        version: Version,
        summary: Summary | None,
    ) -> Appending:
        """The entry of a turn whose state is that checkpoint."""
        head = position.head.following(0, len(body))
        appending = Appending(Position(head, chain, version, state), None)
        if head.tail and self._keep_turns:
            _spill(key, position.version, appending)
        head.runs, head.tail = (*head.runs, Run(head.last, version.base.digest, 0)), b""
        return self._add(key, appending, log.HAS_BODY, b"", body, summary)

    def _checkpoint(
        self, head: Head, environment: Environment, version: Version, is_due: bool, is_patient: bool
    ) -> tuple[bytes, DeltaChain] | None:
        """Writes one if it is due, or if a trial finds that the state has become much smaller than its run."""
        fuel = None
        if not is_due:
            count, span = head.last + 1 - head.runs[-1].first, ENTRIES_PER_TRIAL
            if count % span:
                return None
            while count % (4 * span) == 0:
                span *= 4
            if (fuel := min(span * TRIAL_FUEL_PER_ENTRY, head.size // 4)) < self._least_debt:
                return None
        if not is_patient and (fuel or max(memory_of(environment), head.size + head.debt)) > LENGTHY_BYTES:
            raise Lengthy
        try:
            body, chain = snapshots.checkpoint(environment, version.environment, fuel)
        except OutOfFuel:
            return None
        if len(body) > PIECE_BYTES and not is_patient:
            raise Lengthy
        return (body, chain) if is_due or 4 * len(body) < head.size else None

    def _add(
        self, key: Key, appending: Appending, flags: int, prefix: bytes, body: bytes, summary: Summary | None
    ) -> Appending:
        """Puts the entry in the new head's tail, and moves or drops what that leaves no room or need for."""
        position = appending.position
        head, turns = position.head, snapshots.turns_behind(position.state)
        if len(body) > PIECE_BYTES:
            appending.pieces = Attempt(key, head.last, body)
            _grow_run(head, 0, len(body))
            flags, body, head.has_pieces = flags | log.IS_IN_PIECES, appending.pieces.reference, True
        head.tail += log.encode_entry(flags, turns, prefix + body, summary if self._keep_turns else None, self._now())
        if len(head.tail) > LONGEST_TAIL:
            _spill(key, position.version, appending)
        # The state before the oldest kept turn stays too, so that it can be undone.
        while len(head.runs) > 1 and head.runs[1].first <= head.last - self._keep_turns:
            _drop_oldest_run(key, appending)
        if summary is not None and summary.error is not None:
            head.failures += 1
        # The rank lags a little, or every turn would write it.
        size = head.outside + len(head.tail)
        if (drift := abs(size - head.ranked_size)) > SIZE_STEP and 8 * drift > head.ranked_size:
            head.ranked_size = size
        return appending


def _spill(key: Key, version: Version, appending: Appending) -> None:
    """Moves the new head's tail to a chunk. A run's first chunk keeps its base from being deleted."""
    head = appending.position.head
    first, _, chunks, _ = head.runs[-1]
    data = log.with_checksum(head.tail, head.seed)
    appending.chunks += ((log.chunk_key(key, first, chunks), data, None if chunks else version.base),)
    head.tail = b""
    _grow_run(head, 1, len(data))


def _drop_oldest_run(key: Key, appending: Appending) -> None:
    head = appending.position.head
    first, _, chunks, size = head.runs[0]
    appending.chunks += tuple((log.chunk_key(key, first, index), None, None) for index in range(chunks))
    head.runs, appending.drops_runs = head.runs[1:], True
    head.outside -= size


def _grow_run(head: Head, chunks: int, size: int) -> None:
    run = head.runs[-1]
    head.runs = (*head.runs[:-1], Run(run.first, run.base, run.chunks + chunks, run.size + size))
    head.outside += size


def _bytes_of_failure(summary: Summary) -> int:
    return len(f"{summary.error}{summary.traceback or ''}".encode(errors="replace"))
