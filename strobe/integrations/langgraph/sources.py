"""One of an interpreter's sources, the present or an earlier one. A thread stays on its own until it is upgraded."""

from functools import cached_property

from strobe import snapshots
from strobe.environment import Environment
from strobe.integrations.guide import Guide


class Source:
    """`base` is what the snapshots of its threads are differences from, and `present` is today's."""

    def __init__(self, base: Environment, present: Environment) -> None:
        self.base, self._present = base, present
        self._catalogue, self.digest = snapshots.catalogue(base)

    @cached_property
    def rebase(self) -> snapshots.Rebase:
        return snapshots.Rebase(self._catalogue, snapshots.catalogue(self._present)[0])

    @cached_property
    def _guide(self) -> Guide:
        return Guide(self.base)

    def describe(self, environment: Environment) -> str:
        return self._guide.describe(environment, self._guide.changes(environment))
