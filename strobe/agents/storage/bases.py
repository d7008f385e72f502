"""The versions of an agent's global environment that its stored conversations are differences from."""

from typing import Any, NamedTuple

from strobe import snapshots
from strobe.agents.definition import Definition
from strobe.agents.storage.buffer import WriteBuffer
from strobe.environment import Environment
from strobe.errors import SnapshotError
from strobe.store.records import Base


class Version(NamedTuple):
    base: Base
    environment: Environment


class Bases:
    def __init__(self, definition: Definition, buffer: WriteBuffer) -> None:
        self._definition, self._buffer = definition, buffer
        # Old conversations get the host functions of today's agent, so one that is withdrawn lapses.
        self._grants: dict[str, Any] = {}
        snapshot = snapshots.save(definition.base, None, self._grants)
        self.current = Version(Base(snapshots.catalogue(definition.base)[1], snapshot), definition.base)
        self._versions = {self.current.base.digest: self.current}

    def restore(self, partner: str, snapshot: bytes) -> tuple[Environment, Version]:
        """The conversation, with the grants and the limits that the agent now gives that partner, and its base."""
        definition, version, grants = self._definition, self._version(snapshots.base_digest(snapshot)), self._grants
        if definition.grants.varies:
            own = definition.grants.of(partner) or {}
            grants = {**grants, **{name: value for name, value in own.items() if callable(value)}}
        limits = definition.limits_for(partner)
        return Environment.restore(snapshot, base=version.environment, grants=grants, limits=limits), version

    def _version(self, digest: bytes) -> Version:
        if digest not in self._versions:
            snapshot = self._buffer.query(self._buffer.store.base, digest)
            if snapshot is None:
                raise SnapshotError("its base is missing")
            self._versions[digest] = Version(Base(digest, snapshot), Environment.restore(snapshot, grants=self._grants))
        return self._versions[digest]
