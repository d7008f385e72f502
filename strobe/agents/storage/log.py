"""A stored conversation as bytes: a log of turns. It is stored for good: see docs/stores.md.

The log is a series of *runs*. A run's first entry holds a checkpoint, and its others deltas. The newest entries are the
*tail*, in the conversation's own record, so most turns write that record alone. A tail that grows long, or whose run
ends, moves to a *chunk*, which never changes. A large body is in *pieces*, written before its turn committed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from struct import Struct
from struct import error as StructError
from typing import NamedTuple
from zlib import crc32

from strobe import snapshots
from strobe._core import compiled_init
from strobe.agents.history import PastTurn, Summary
from strobe.agents.storage.encoding import CHUNK, PIECE
from strobe.errors import SnapshotError
from strobe.store.records import SIZE_STEP, Excerpt, Key

MAGIC = b"\x89L"
# The magic; the fields of a Head but for its runs and tail; how many runs.
HEAD = Struct("<2sIQQQ?QQQI")
# The fields of a Run.
RUN = Struct("<Q16sIQ")
# Flags; the bytes of the performative, content, error and body; the environment's count of turns; time; fuel; seconds.
ENTRY = Struct("<BBHHIQdQf")
# What starts a failed entry's error: the bytes of its text, which the traceback follows.
ERROR = Struct("<H")
PARENT = Struct("<Q")
# A random name; how many pieces; the body's checksum.
PIECES = Struct("<8sII")
CHECKSUM = Struct("<I")

# In bytes. Chunks and pieces are listed by the start of their names, and PostgreSQL keeps only short ones in order.
LONGEST_STEM = 128

# An entry's flags.
IS_LISTED = 1  # it has a turn's summary
HAS_FAILED = 2
HAS_BODY = 4
IS_IN_PIECES = 8  # its body is a PIECES
HAS_PARENT = 16  # its body starts with the number of the entry that it goes on from, which is otherwise the one before


class Run(NamedTuple):
    first: int
    base: bytes
    chunks: int
    size: int = 0  # the bytes of its chunks and pieces


@compiled_init
@dataclass(slots=True)
class Head:
    """What a conversation's own record holds."""

    seed: int  # tells its chunks from those of an earlier conversation with the same name
    last: int
    debt: int  # what the entries since the last checkpoint cost, in bytes
    size: int  # of that checkpoint
    has_pieces: bool
    runs: tuple[Run, ...]
    tail: bytes
    outside: int = 0  # the bytes of all runs' chunks and pieces
    ranked_size: int = 0  # as its rank by size has it
    failures: int = 0  # since it was opened

    def following(self, debt: int, size: int) -> "Head":
        """Returns a copy for the next entry."""
        return Head(
            self.seed,
            self.last + 1,
            debt,
            size,
            self.has_pieces,
            self.runs,
            self.tail,
            self.outside,
            self.ranked_size,
            self.failures,
        )


class Totals(NamedTuple):
    size: int  # the bytes of all the conversation's records
    turns: int
    failures: int


class Entry(NamedTuple):
    number: int
    flags: int
    turns: int
    parent: int
    body: bytes
    turn: PastTurn | None
    fuel: int
    seconds: float


def encode_head(head: Head) -> bytes:
    data = HEAD.pack(
        MAGIC,
        head.seed,
        head.last,
        head.debt,
        head.size,
        head.has_pieces,
        head.outside,
        head.ranked_size,
        head.failures,
        len(head.runs),
    )
    for run in head.runs:
        data += RUN.pack(*run)
    data += head.tail
    return data + CHECKSUM.pack(crc32(data))


def decode_head(data: bytes) -> Head:
    """Raises SnapshotError if it is damaged. Format 1 has a snapshot here, which is a log of one checkpoint."""
    if not data.startswith(MAGIC):
        base, turns, body = snapshots.unpack(data)
        tail, ranked_size = encode_entry(HAS_BODY, turns, body, None, 0), len(data) * (len(data) > SIZE_STEP)
        return Head(0, 0, 0, len(body), False, (Run(0, base, 0),), tail, 0, ranked_size)
    data = checked(data, 0)
    try:
        _, seed, last, debt, size, has_pieces, outside, ranked_size, failures, count = HEAD.unpack_from(data)
        end = HEAD.size + count * RUN.size
        runs = tuple(map(Run._make, RUN.iter_unpack(data[HEAD.size : end])))
    except StructError:
        raise SnapshotError("its record is cut short") from None
    if not runs or runs[-1].first > last:
        raise SnapshotError("its record has no checkpoint")
    # Each chunk holds at least one entry of its run.
    ends = [*(run.first for run in runs[1:]), last + 1]
    if any(max(run.chunks, 1) > end - run.first for run, end in zip(runs, ends, strict=True)):
        raise SnapshotError("the runs of its log overlap")
    if max(last, debt, size, outside, ranked_size, failures, *(run.size for run in runs)) > snapshots.LARGEST:
        raise SnapshotError("a number in its record is out of range")
    if outside < sum(run.size for run in runs):
        raise SnapshotError("its record is smaller than its runs")
    return Head(seed, last, debt, size, has_pieces, runs, data[end:], outside, ranked_size, failures)


def totals_of(record: Excerpt) -> Totals:
    """Reads them from the start of a head, which it cannot check for damage."""
    if not record.start.startswith(MAGIC) or len(record.start) < HEAD.size:
        return Totals(record.length, 0, 0)
    _, _, last, _, _, _, outside, _, failures, _ = HEAD.unpack_from(record.start)
    return Totals(record.length + outside, last, failures)


def encode_entry(flags: int, turns: int, body: bytes, summary: Summary | None, time: float) -> bytes:
    if summary is None:
        return ENTRY.pack(flags, 0, 0, 0, len(body), turns, 0, 0, 0) + body
    performative, error = summary.performative, summary.error
    act = b"" if performative is None else performative.encode("utf-8", "surrogatepass")
    text = summary.content.encode("utf-8", "surrogatepass")
    cause = b"" if error is None else _encode_error(error, summary.traceback or "")
    flags |= IS_LISTED if error is None else IS_LISTED | HAS_FAILED
    fixed = ENTRY.pack(flags, len(act), len(text), len(cause), len(body), turns, time, summary.fuel, summary.seconds)
    return b"".join((fixed, act, text, cause, body))


def decode_entries(data: bytes, first: int, *, with_turns: bool) -> Iterator[Entry]:
    """Raises SnapshotError if they are damaged."""
    at, number = 0, first
    try:
        while at < len(data):
            flags, act, text, cause, size, turns, time, fuel, seconds = ENTRY.unpack_from(data, at)
            start = at + ENTRY.size
            at = start + act + text + cause + size
            body, parent, turn = data[at - size : at], number - 1, None
            if flags & HAS_PARENT:
                parent, body = PARENT.unpack_from(body)[0], body[PARENT.size :]
            if with_turns and flags & IS_LISTED:
                end = start + act + text
                performative, content = _text(data[start : start + act]), _text(data[start + act : end])
                error, traceback = _decode_error(data[end : end + cause]) if flags & HAS_FAILED else (None, None)
                moment = datetime.fromtimestamp(time, UTC)
                turn = PastTurn(number, moment, performative or None, content, error, fuel, seconds, traceback)
            if at > len(data) or parent >= number:
                raise ValueError
            yield Entry(number, flags, turns, parent, body, turn, fuel, seconds)
            number += 1
    except (StructError, ValueError, OverflowError, OSError):
        raise SnapshotError("an entry of its log is malformed") from None


def _encode_error(error: str, traceback: str) -> bytes:
    text = error.encode("utf-8", "surrogatepass")
    return ERROR.pack(len(text)) + text + traceback.encode("utf-8", "surrogatepass")


def _decode_error(data: bytes) -> tuple[str, str | None]:
    end = ERROR.size + ERROR.unpack_from(data)[0]
    return _text(data[ERROR.size : end]), _text(data[end:]) or None


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def with_checksum(data: bytes, seed: int) -> bytes:
    return data + CHECKSUM.pack(crc32(data, seed))


def checked(data: bytes, seed: int) -> bytes:
    """Returns the data without its checksum, or raises SnapshotError."""
    content = data[: -CHECKSUM.size]
    if data[-CHECKSUM.size :] != CHECKSUM.pack(crc32(content, seed)):
        raise SnapshotError("a record is truncated or altered: its checksum does not match")
    return content


def prefix_of(conversation: Key, kind: str) -> Key:
    """What the keys of the conversation's records of that kind start with, and no other conversation's do."""
    return Key(kind, conversation.agent, conversation.partner, _stem(conversation.name))


def stem_in(key: Key) -> str:
    """The start of a chunk's or a piece's name, which `prefix_of` gives for its conversation."""
    return key.name[: key.name.rfind("/") + 1]


def chunk_key(conversation: Key, run: int, index: int) -> Key:
    _, agent, partner, name = conversation
    return Key(CHUNK, agent, partner, f"{_stem(name)}{run}.{index}")


def _stem(name: str) -> str:
    data = name.encode(errors="surrogatepass")
    return f"{len(name)}:{name}/" if len(data) <= LONGEST_STEM else f"{snapshots.digest(data).hex()}/"


def piece_key(conversation: Key, number: int, token: bytes, index: int) -> Key:
    prefix = prefix_of(conversation, PIECE)
    return prefix._replace(name=f"{prefix.name}{number}.{token.hex()}.{index}")


def entry_of_piece(key: Key) -> tuple[int, bytes]:
    """The number of the entry that the piece was written for, and the random name of that attempt."""
    number, token, _ = key.name.rpartition("/")[2].split(".")
    return int(number), bytes.fromhex(token)
