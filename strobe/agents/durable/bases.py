"""The versions of an agent's global environment that its stored conversations are differences from."""

from typing import TYPE_CHECKING, Any, NamedTuple

from strobe import snapshots
from strobe.agents.durable.journal import Journal
from strobe.environment import Environment
from strobe.errors import SnapshotError
from strobe.store.records import Base

if TYPE_CHECKING:
    from strobe.agents.agent import Agent


class Version(NamedTuple):
    base: Base
    environment: Environment


class Bases:
    def __init__(self, agent: "Agent", journal: Journal) -> None:
        self._agent, self._journal = agent, journal
        # Old conversations get the host functions of today's agent, so one that is withdrawn lapses.
        self._grants: dict[str, Any] = {}
        snapshots.save(agent._global, None, self._grants)
        base = Base(snapshots.catalogue(agent._global)[1], agent._global.snapshot())
        self.current = Version(base, agent._global)
        self._versions = {base.digest: self.current}

    def restore(self, partner: str, snapshot: bytes) -> tuple[Environment, Version]:
        """With the grants and the limits that the agent now gives that partner."""
        agent, version = self._agent, self._version(snapshots.base_digest(snapshot))
        grants = self._grants
        if agent._grants.varies:
            own = agent._grants.of(partner) or {}
            grants = {**grants, **{name: value for name, value in own.items() if callable(value)}}
        limits = agent._limits_for(partner)
        return Environment.restore(snapshot, base=version.environment, grants=grants, limits=limits), version

    def _version(self, digest: bytes) -> Version:
        if digest not in self._versions:
            snapshot = self._journal.query(self._journal.store.base, digest)
            if snapshot is None:
                raise SnapshotError("its base is missing")
            self._versions[digest] = Version(Base(digest, snapshot), Environment.restore(snapshot, grants=self._grants))
        return self._versions[digest]
