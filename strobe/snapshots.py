"""The envelope of a snapshot: its header, its base's digest and its checksum. See docs/snapshots.md."""

from functools import lru_cache
from hashlib import blake2b
from struct import Struct
from typing import Any, TypeVar

from strobe import _core
from strobe._core import Catalogue, Delta, DeltaChain, Environment, Limits, Rebase, turns_behind
from strobe.errors import SnapshotError

__all__ = ["Delta", "DeltaChain", "Rebase", "turns_behind"]

MAGIC = b"\x89Strobe\n"
FORMAT = 2
DIGEST_SIZE = 16
NO_BASE = bytes(DIGEST_SIZE)
LARGEST = 2**60

# The magic and the format; the base's digest; the turn and the bytes charged; fuel, memory and seconds, or 0 for none.
PREFIX = Struct("<8sH")
HEADER = Struct("<8sH16sQQQQd")

Restored = TypeVar("Restored", bound=Environment)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=DIGEST_SIZE).digest()


def catalogue(base: Environment) -> tuple[Catalogue, bytes]:
    """Returns the catalogue of the base's present version, and the digest that names that version."""
    if not isinstance(base, Environment):
        raise TypeError(f"base must be an Environment, not {type(base).__name__}")
    found = _core.catalogue_of(base)
    if found.digest is None:
        found.digest = digest(found.content)
    return found, found.digest


def save(environment: Environment, base: Environment | None, grants: dict[str, Any] | None = None) -> bytes:
    """Returns a snapshot of the last commit, and adds the host functions that it holds to `grants`, by name."""
    version, name = (None, NO_BASE) if base is None else catalogue(base)
    body, turn, charged = _core.save(environment, version, grants)
    limits = environment.limits
    fuel, memory = min(limits.fuel or 0, LARGEST), min(limits.memory or 0, LARGEST)
    data = HEADER.pack(MAGIC, FORMAT, name, turn, charged, fuel, memory, limits.seconds or 0) + body
    return data + digest(data)


def base_digest(snapshot: bytes) -> bytes:
    """Returns the digest of the snapshot's base, or NO_BASE. Raises SnapshotError if it is damaged or too new."""
    if not snapshot.startswith(MAGIC) and not (snapshot and MAGIC.startswith(snapshot)):
        raise SnapshotError("this is not a Strobe snapshot")
    if len(snapshot) >= PREFIX.size and not 1 <= (found := PREFIX.unpack_from(snapshot)[1]) <= FORMAT:
        raise SnapshotError(f"the snapshot is in format {found}, and this release reads 1 to {FORMAT}; it may be newer")
    if len(snapshot) < HEADER.size + DIGEST_SIZE or digest(snapshot[:-DIGEST_SIZE]) != snapshot[-DIGEST_SIZE:]:
        raise SnapshotError("the snapshot is truncated or altered: its checksum does not match")
    return claimed_base(snapshot)


def claimed_base(snapshot: bytes) -> bytes:
    """Returns what the header says is the base's digest, without checking the snapshot."""
    return snapshot[PREFIX.size : PREFIX.size + DIGEST_SIZE]


def unpack(snapshot: bytes) -> tuple[bytes, int, bytes]:
    """Returns the digest of the snapshot's base, the turns behind it, and its body."""
    return base_digest(snapshot), HEADER.unpack_from(snapshot)[3], snapshot[HEADER.size : -DIGEST_SIZE]


def checkpoint(environment: Environment, base: Environment, fuel: int | None = None) -> tuple[bytes, DeltaChain]:
    """Returns the body of a difference, and the chain of deltas that it begins. Raises OutOfFuel past `fuel`."""
    return _core.checkpoint(environment, _core.catalogue_of(base), fuel)


def replay(
    bodies: list[bytes], base: Restored, grants: dict[str, Any], limits: Limits, turns: int
) -> tuple[Restored, DeltaChain]:
    """Returns the environment that a checkpoint and its deltas leave, and their chain."""
    if turns > LARGEST:
        raise SnapshotError("the snapshot is invalid: its count of turns is out of range")
    return _core.replay(bodies, _core.catalogue_of(base), grants, limits, turns)


@lru_cache(maxsize=64)
def saved_limits(fuel: int, memory: int, seconds: float) -> Limits:
    """Returns the limits in a header. They are cached, so that restored conversations share one object."""
    if not seconds >= 0:
        raise SnapshotError("the snapshot is invalid: its limit on seconds is no duration")
    return Limits(fuel=fuel or None, memory=memory or None, seconds=seconds or None)


def restore(
    kind: type[Restored],
    snapshot: bytes,
    base: Environment | None,
    grants: dict[str, Any],
    limits: Limits | None,
    *,
    setup_turns: int = 0,
) -> Restored:
    """Returns the saved environment. The turns that the caller will take to finish setting it up are not counted."""
    if not isinstance(snapshot, bytes | bytearray | memoryview):
        raise TypeError(f"a snapshot is bytes, not {type(snapshot).__name__}")
    for name, function in grants.items():
        if not callable(function):
            raise TypeError(f"the grant {name!r} must be callable, not {type(function).__name__}")
    snapshot = bytes(snapshot)
    version = None
    if (needed := base_digest(snapshot)) != NO_BASE:
        if base is None:
            raise SnapshotError("the snapshot is a difference, and needs the base that it was taken against")
        version, given = catalogue(base)
        if given != needed:
            raise SnapshotError("the snapshot was taken against another base, or another version of this one")
    turn, charged, *saved = HEADER.unpack_from(snapshot)[3:]
    if max(turn, charged) > LARGEST:
        raise SnapshotError("the snapshot is invalid: a number in its header is out of range")
    body = snapshot[HEADER.size : -DIGEST_SIZE]
    return _core.restore(kind, body, version, grants, saved_limits(*saved), limits, turn - setup_turns, charged)
