"""Works out what a turn adds to its conversation's log: a delta or, when that is due, a checkpoint.

Each entry adds its bytes, and a little more for the time that it takes to replay, to the run's *debt*. A checkpoint is
due once the debt reaches the size of the last one. So checkpoints cost no more than the turns between them, a run is at
most twice its checkpoint, and loading is bounded by the same. Runs go once no kept turn is in them.

None of this needs the kernel's lock, and none of it changes anything but for writing pieces, which nothing names yet.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary
from zlib import crc32

from strobe import snapshots
from strobe.agents.history import Summary
from strobe.agents.journal import Lengthy
from strobe.agents.storage import log
from strobe.agents.storage.bases import Version
from strobe.agents.storage.log import Head, Run
from strobe.environment import Environment, memory_of
from strobe.errors import OutOfFuel
from strobe.snapshots import Delta, DeltaChain
from strobe.store.records import ABSENT, Base, Change, Key

ENTRY_DEBT = 512
SHORTEST_RUN = 8  # entries, unless they are large
LONGEST_TAIL = 1500
# A larger body goes in pieces of this size, each in a transaction of its own, so that other commits can come between.
PIECE_BYTES = 128 << 10
# Work on more bytes than this, of heap or of a checkpoint, is left to a thread.
LENGTHY_BYTES = 256 << 10
# In case the state has shrunk, a checkpoint is tried every so many entries, with more fuel at each power of 4.
ENTRIES_PER_TRIAL = 16
TRIAL_FUEL_PER_ENTRY = 256


class Position(NamedTuple):
    """Where a conversation's log has got to, and what its next entry is a difference from."""

    head: Head
    chain: DeltaChain
    version: Version


@dataclass(slots=True, weakref_slot=True, eq=False)
class Appending:
    """All that one more entry changes."""

    position: Position  # afterwards
    delta: Delta | None  # that the chain has yet to advance by
    chunks: list[tuple[Key, bytes | None, Base | None]] = field(default_factory=list)  # None deletes
    pieces: list[Key] = field(default_factory=list)
    drops_runs: bool = False


class Branching(NamedTuple):
    """An earlier entry that the log may go on from, with the chain that restoring it gave."""

    number: int
    run: Run
    chain: DeltaChain
    version: Version


class LogWriter:
    """`commit` writes records to the store at once. `now` gives a timestamp."""

    def __init__(self, keep_turns: int, commit: Callable[[list[Change]], object], now: Callable[[], float]) -> None:
        self._keep_turns, self._commit, self._now = keep_turns, commit, now
        # The more turns are kept, the longer the runs, so that a head lists only a few.
        self._least_debt = ENTRY_DEBT * max(SHORTEST_RUN, keep_turns // 4)
        # By their random name, the pieces of entries that may yet be committed.
        self.staged: WeakValueDictionary[bytes, object] = WeakValueDictionary()

    def opening(self, key: Key, environment: Environment, version: Version) -> Appending:
        body, chain = snapshots.checkpoint(environment, version.environment)
        head = Head(secrets.randbits(32), -1, 0, 0, False, (), b"")
        return self.starting_run(key, Position(head, chain, version), environment, body, chain, version, None)

    def appending(
        self,
        key: Key,
        position: Position,
        environment: Environment,
        has_changed: bool,
        summary: Summary,
        branching: Branching | None,
        is_patient: bool,
    ) -> Appending:
        """The entry of a turn that leaves `environment`. Unless `is_patient`, raises Lengthy in place of long work."""
        head, chain, version = position
        flags, body, delta, allowance = 0, b"", None, max(head.size, self._least_debt) - head.debt - ENTRY_DEBT
        if branching is not None:
            flags, body, chain, version = log.HAS_PARENT, log.PARENT.pack(branching.number), *branching[2:]
            allowance = allowance if branching.run.first == head.runs[-1].first else -1
        if has_changed and allowance >= 0:
            if (distance := chain.distance(environment)) > LENGTHY_BYTES:
                if not is_patient:
                    raise Lengthy
                # Most of its heap is new or has moved, so a delta would be no quicker.
                allowance = -1 if 2 * distance > memory_of(environment) else allowance
            if allowance >= 0 and (delta := chain.delta(environment)) is not None:
                flags, allowance = flags | log.HAS_BODY, allowance - len(delta.body)
            else:
                allowance = -1
        if (found := self._checkpoint(head, environment, version, allowance < 0, is_patient)) is not None:
            return self.starting_run(key, position, environment, *found, version, summary)
        if delta is not None and len(delta.body) > PIECE_BYTES and not is_patient:
            raise Lengthy
        appending = Appending(position, delta)
        entry, has_pieces = self._entry(key, head.last + 1, flags, body, delta, environment, summary, appending)
        debt = head.debt + ENTRY_DEBT + (0 if delta is None else len(delta.body)) + len(summary.error or "")
        head = Head(
            head.seed, head.last + 1, debt, head.size, head.has_pieces or has_pieces, head.runs, head.tail + entry
        )
        return self._finish(key, head, chain, version, appending)

    def starting_run(
        self,
        key: Key,
        position: Position,
        environment: Environment,
        body: bytes,
        chain: DeltaChain,
        version: Version,
        summary: Summary | None,
    ) -> Appending:
        """The entry of a turn whose state is that checkpoint."""
        head, appending = position.head, Appending(position, None)
        number = head.last + 1
        if head.tail and self._keep_turns:
            head = _spill(key, head, position.version, appending)
        entry, has_pieces = self._entry(key, number, log.HAS_BODY, b"", body, environment, summary, appending)
        runs = (*head.runs, Run(number, version.base.digest, 0))
        head = Head(head.seed, number, 0, len(body), head.has_pieces or has_pieces, runs, entry)
        return self._finish(key, head, chain, version, appending)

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

    def _entry(
        self,
        key: Key,
        number: int,
        flags: int,
        prefix: bytes,
        change: Delta | bytes | None,
        environment: Environment,
        summary: Summary | None,
        appending: Appending,
    ) -> tuple[bytes, bool]:
        """Gives the entry, and whether it has written its body in pieces."""
        body = b"" if change is None else change if isinstance(change, bytes) else change.body
        if is_large := len(body) > PIECE_BYTES:
            flags, body = flags | log.IS_IN_PIECES, self._write_pieces(key, number, body, appending)
        kept = summary if self._keep_turns else None
        return log.encode_entry(flags, snapshots.turns_behind(environment), prefix + body, kept, self._now()), is_large

    def _write_pieces(self, key: Key, number: int, body: bytes, appending: Appending) -> bytes:
        token, starts = secrets.token_bytes(8), range(0, len(body), PIECE_BYTES)
        self.staged[token] = appending
        for index, start in enumerate(starts):
            appending.pieces.append(log.piece_key(key, number, token, index))
            self._commit([Change(appending.pieces[-1], ABSENT, body[start : start + PIECE_BYTES])])
        return log.PIECES.pack(token, len(starts), crc32(body))

    def _finish(self, key: Key, head: Head, chain: DeltaChain, version: Version, appending: Appending) -> Appending:
        if len(head.tail) > LONGEST_TAIL:
            head = _spill(key, head, version, appending)
        # The state before the oldest kept turn stays too, so that it can be undone.
        while len(head.runs) > 1 and head.runs[1].first <= head.last - self._keep_turns:
            first, _, chunks = head.runs[0]
            appending.chunks += [(log.chunk_key(key, first, index), None, None) for index in range(chunks)]
            head, appending.drops_runs = head._replace(runs=head.runs[1:]), True
        appending.position = Position(head, chain, version)
        return appending


def _spill(key: Key, head: Head, version: Version, appending: Appending) -> Head:
    """Moves the tail to a chunk. A run's first chunk keeps its base from being deleted."""
    first, base, chunks = head.runs[-1]
    data = log.with_checksum(head.tail, head.seed)
    appending.chunks.append((log.chunk_key(key, first, chunks), data, None if chunks else version.base))
    return head._replace(runs=(*head.runs[:-1], Run(first, base, chunks + 1)), tail=b"")
