"""The versions of an agent's global environment that its stored conversations are differences from."""

from typing import Any, NamedTuple

from strobe import snapshots
from strobe.agents.definition import Definition
from strobe.agents.storage.buffer import WriteBuffer
from strobe.environment import Environment
from strobe.errors import SnapshotError
from strobe.snapshots import DeltaChain, Rebase
from strobe.store.records import Base


class Version(NamedTuple):
    base: Base
    environment: Environment


class Restored(NamedTuple):
    environment: Environment
    chain: DeltaChain
    version: Version


class Bases:
    def __init__(self, definition: Definition, buffer: WriteBuffer) -> None:
        self._definition, self._buffer = definition, buffer
        # Old conversations get the host functions of today's agent, so one that is withdrawn lapses.
        self._grants: dict[str, Any] = {}
        snapshot = snapshots.save(definition.base, None, self._grants)
        self.current = Version(Base(snapshots.catalogue(definition.base)[1], snapshot), definition.base)
        self._versions = {self.current.base.digest: self.current}
        self._rebases: dict[bytes, Rebase] = {}

    def restore(self, partner: str, digest: bytes, bodies: list[bytes], turns: int) -> Restored:
        """The state that a checkpoint and its deltas leave, with the grants and limits that the partner now gets."""
        definition, version, grants = self._definition, self.version(digest), self._grants
        if definition.grants.varies:
            own = definition.grants.of(partner) or {}
            grants = {**grants, **{name: value for name, value in own.items() if callable(value)}}
        limits = definition.limits_for(partner) if definition.limits.varies else definition.base.limits
        return Restored(*snapshots.replay(bodies, version.environment, grants, limits, turns), version)

    def rebase(self, old: Version) -> Rebase:
        """What moves conversations from that base to the current one."""
        if (digest := old.base.digest) not in self._rebases:
            ends = (snapshots.catalogue(each.environment)[0] for each in (old, self.current))
            self._rebases[digest] = Rebase(*ends)
        return self._rebases[digest]

    def version(self, digest: bytes) -> Version:
        if digest not in self._versions:
            snapshot = self._buffer.query(self._buffer.store.base, digest)
            if snapshot is None:
                raise SnapshotError("its base is missing")
            version = Version(Base(digest, snapshot), Environment.restore(snapshot, grants=self._grants))
            self._versions.setdefault(digest, version)  # another thread may have got there first
        return self._versions[digest]
