"""Between an interpreter's field in a graph's state and the environment that it holds."""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from strobe import snapshots
from strobe.environment import Environment, Keeper, Limits, Turn, grant, set_keeper
from strobe.errors import SnapshotError
from strobe.integrations import programs

MAX_RECENT = 500
MAX_RECENT_BYTES = 64 << 10  # of each: its snapshot and the memory that it is charged for
# Bound to a random text where a step starts from another run's snapshot. What the step writes then cannot equal the
# outdated snapshot in its state, which would pass for no change.
OVERLAP_MARK = "%overlap"


class Recorder(Keeper):
    """Shows `record` each new version of an environment, before the environment takes it."""

    def __init__(self, record: Callable[[Environment], None]) -> None:
        super().__init__()
        self._record = record

    def record(self, turn: Turn, error: Exception | None) -> None:
        if error is None:
            self._record(turn.version())


class Field:
    """The field `key`, whose snapshots are differences from `base` or from one of the `earlier` bases."""

    def __init__(self, key: str, base: Environment, earlier: Iterable[Environment], functions: dict[str, Any]) -> None:
        self.key, self.base = key, base
        self._functions = functions
        self._limits = Limits(fuel=base.limits.fuel, memory=base.limits.memory, seconds=base.limits.seconds)
        self._bases = {snapshots.catalogue(each)[1]: each for each in [*earlier, base]}
        # What the latest snapshots would restore to. A thread's next step takes its own, and saves that work.
        self._recent: OrderedDict[bytes, Environment] = OrderedDict()

    def read(self, state: Any) -> bytes:
        """Returns the snapshot in `state`, or raises TypeError if the state lacks the field."""
        if not isinstance(snapshot := value_of(state, self.key), bytes):
            raise TypeError(f"the graph's state needs the field `{self.key}: Snapshot`, as StrobeState has it")
        return snapshot

    def save(self, environment: Environment) -> bytes:
        return snapshots.save(environment, self.base)

    def open(self, given: bytes, latest: bytes) -> Environment:
        """Returns a new environment that holds `latest`, for a task whose state holds `given`."""
        environment = self._recent.pop(latest, None)
        if environment is None:
            environment = self._restore(latest)
        if latest != given:
            environment[OVERLAP_MARK] = secrets.token_hex(8)
        return environment

    def watch(self, environment: Environment, keep: Callable[[bytes], None]) -> None:
        """Gives `keep` the snapshot of each turn that changes `environment`. A turn that cannot be saved fails."""

        def record(version: Environment) -> None:
            keep(saved := self.save(version))
            if len(saved) + snapshots.HEADER.unpack_from(saved)[4] <= MAX_RECENT_BYTES:
                self._recent[saved] = version
                if len(self._recent) > MAX_RECENT:
                    self._recent.popitem(last=False)

        set_keeper(environment, Recorder(record))

    def record_changes(self, environment: Environment, update: dict[str, Any]) -> Environment:
        """Has each turn that changes `environment` put its snapshot in `update`, and returns the environment."""
        self.watch(environment, lambda saved: update.update({self.key: saved}))
        return environment

    def _restore(self, snapshot: bytes) -> Environment:
        if not snapshot:
            return self.base.fork()
        try:
            return snapshots.restore(Environment, snapshot, self.base, self._functions, self._limits)
        except SnapshotError:
            base = self._bases.get(snapshots.base_digest(snapshot))
        if base is None:
            raise SnapshotError(
                "this thread began with another source, or other grants: "
                "give earlier=[Interpreter(old_source, grants=old_grants).base]"
            )
        return snapshots.restore(Environment, snapshot, base, self._functions, self._limits)


def value_of(state: Any, name: str) -> Any:
    """Returns a field of a state that is a dict, a dataclass or a pydantic model, or None if it has no such field."""
    return state.get(name) if isinstance(state, dict) else getattr(state, name, None)


def grant_output(environment: Environment) -> None:
    """Sends what the environment displays to the outcome of the program that is running."""
    grant(environment, "%write-output", programs.write_output)
