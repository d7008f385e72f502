"""Between an interpreter's field in a graph's state and the environment that it holds."""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from strobe import snapshots
from strobe.environment import Environment, Keeper, Limits, Turn, grant, origin_of, set_keeper, set_origin, version_of
from strobe.errors import SnapshotError
from strobe.integrations import programs
from strobe.integrations.langgraph.sources import Source
from strobe.integrations.output import write_output

Value = TypeVar("Value")

MAX_RECENT = 500
MAX_RECENT_BYTES = 64 << 10  # of each: its snapshot and the memory that it is charged for
# Bound to a random text where a step starts from another run's snapshot. What the step writes then cannot equal the
# outdated snapshot in its state, which would pass for no change.
OVERLAP_MARK = "%overlap"


class Recorder(Keeper):
    """Gives `keep` the snapshot of each new version of an environment, before the environment takes it."""

    __slots__ = ("_field", "_keep", "_source")

    def __init__(self, field: "Field", source: Source, keep: Callable[[bytes], None]) -> None:
        super().__init__()
        self._field, self._source, self._keep = field, source, keep

    def record(self, turn: Turn, error: Exception | None) -> None:
        if error is None:
            self._keep(self._field.record(turn.version(), self._source))


class Field:
    """The field `key`, whose snapshots are differences from `base` or from one of the `earlier` bases."""

    def __init__(self, key: str, base: Environment, earlier: Iterable[Environment], functions: dict[str, Any]) -> None:
        self.key, self.base = key, base
        self._functions = functions
        self._limits = Limits(fuel=base.limits.fuel, memory=base.limits.memory, seconds=base.limits.seconds)
        self._present = Source(base, base)
        self._sources = {each.digest: each for each in [*(Source(each, base) for each in earlier), self._present]}
        self._has_given_notice = False
        # What the latest snapshots would restore to. A thread's next step takes its own, and saves that work.
        self._recent: OrderedDict[bytes, Environment] = OrderedDict()
        # By the snapshot's checksum. A large one is described as it is saved, so that it need not be restored for that.
        self._descriptions: OrderedDict[bytes, str] = OrderedDict()

    def read(self, state: Any) -> bytes:
        """Returns the snapshot in `state`, or raises TypeError if the state lacks the field."""
        if not isinstance(snapshot := value_of(state, self.key), bytes):
            raise TypeError(f"the graph's state needs the field `{self.key}: Snapshot`, as StrobeState has it")
        return snapshot

    def save(self, environment: Environment) -> bytes:
        """Returns the snapshot of an environment from `load`, of a fork of one, or of any other."""
        origin, _ = origin_of(environment)
        own = self._sources.get(origin.digest, self._present) if isinstance(origin, Source) else self._present
        return self._save(version_of(environment), own)

    def load(self, given: bytes, latest: bytes) -> Environment:
        """Like `open`, but the environment remembers its source, for `save`."""
        set_origin(environment := self.open(given, latest), self._source(latest))
        return environment

    def open(self, given: bytes, latest: bytes) -> Environment:
        """Returns a new environment that holds `latest`, for a task whose state holds `given`."""
        environment = self._recent.pop(latest, None) if len(latest) <= MAX_RECENT_BYTES else None
        if environment is None:
            environment = self._restore(latest)
            if not self._has_given_notice and self.is_outdated(latest):
                self._has_given_notice = True
                programs.logger.warning("a thread's %r is on an older source; Interpreter.upgrade moves it", self.key)
        if latest != given:
            environment[OVERLAP_MARK] = secrets.token_hex(8)
        return environment

    def open_watched(self, given: bytes, latest: bytes, keep: Callable[[bytes], None]) -> Environment:
        """Like `open`, and gives `keep` the snapshot of each turn that changes it. One that cannot be saved fails."""
        set_keeper(environment := self.open(given, latest), Recorder(self, self._source(latest), keep))
        return environment

    def open_recorded(self, given: bytes, latest: bytes, update: dict[str, Any]) -> Environment:
        """Like `open`, and each turn that changes the environment puts its snapshot in `update`."""
        return self.open_watched(given, latest, partial(update.__setitem__, self.key))

    def record(self, version: Environment, source: Source) -> bytes:
        """Returns the version's snapshot. If it is small, the version is kept for the thread's next step."""
        saved = self._save(version, source)
        if len(saved) + snapshots.HEADER.unpack_from(saved)[4] <= MAX_RECENT_BYTES:
            _remember(self._recent, saved, version)
        return saved

    def describe(self, snapshot: bytes) -> str:
        """Returns the description of a tool that runs programs in the snapshot's environment."""
        if (description := self._descriptions.get(checksum := snapshot[-snapshots.DIGEST_SIZE :])) is None:
            recent = self._recent.get(snapshot) if len(snapshot) <= MAX_RECENT_BYTES else None
            environment = self._restore(snapshot) if recent is None else version_of(recent)
            _remember(self._descriptions, checksum, description := self._source(snapshot).describe(environment))
        return description

    def is_outdated(self, snapshot: bytes) -> bool:
        """Tells whether the snapshot is on an earlier base. Raises SnapshotError if that is not known here."""
        return self._source(snapshot) is not self._present

    def upgraded(self, snapshot: bytes) -> tuple[bytes, list[str]]:
        """Returns an outdated snapshot on the present base, and the names that both it and the source have changed."""
        old = self._restore(snapshot)
        body, conflicts = self._source(snapshot).rebase.move(old)
        new, _ = snapshots.replay([body], self.base, self._functions, self._limits, snapshots.turns_behind(old))
        return self._save(new, self._present), conflicts

    def _save(self, version: Environment, source: Source) -> bytes:
        if len(saved := snapshots.save(version, source.base)) > MAX_RECENT_BYTES:
            _remember(self._descriptions, saved[-snapshots.DIGEST_SIZE :], source.describe(version))
        return saved

    def _source(self, snapshot: bytes) -> Source:
        if not snapshot:
            return self._present
        if (source := self._sources.get(snapshots.claimed_base(snapshot))) is not None:
            return source
        if snapshots.base_digest(snapshot) == snapshots.NO_BASE:
            return self._present
        raise SnapshotError(
            "this thread began with another source, or other grants: "
            "give earlier=[Interpreter(old_source, grants=old_grants).base]"
        )

    def _restore(self, snapshot: bytes) -> Environment:
        if not snapshot:
            return self.base.fork()
        return snapshots.restore(Environment, snapshot, self._source(snapshot).base, self._functions, self._limits)


def _remember(recent: OrderedDict[bytes, Value], key: bytes, value: Value) -> None:
    recent[key] = value
    if len(recent) > MAX_RECENT:
        recent.popitem(last=False)


def value_of(state: Any, name: str) -> Any:
    """Returns a field of a state that is a dict, a dataclass or a pydantic model, or None if it has no such field."""
    return state.get(name) if isinstance(state, dict) else getattr(state, name, None)


def grant_output(environment: Environment) -> None:
    """Sends what the environment displays to the outcome of the program that is running."""
    grant(environment, "%write-output", write_output)
