"""`Interpreter`: between a graph's state and an environment. The state alone says what a thread holds."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from langgraph.types import StateSnapshot

from strobe import snapshots
from strobe.agents.policy import checked_grants, checked_limits, looser
from strobe.environment import Environment, Limits
from strobe.errors import SnapshotError
from strobe.integrations import programs
from strobe.integrations.langgraph.interrupts import interruptible, pass_on_interrupt
from strobe.integrations.programs import MAX_CHARACTERS, Outcome

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

MAX_RECENT = 500
MAX_RECENT_BYTES = 64 << 10  # of each: its snapshot and the memory that it is charged for


class Interpreter:
    """Gives each thread of a graph, and each branch of its history, a fork of one environment.

    `source` is Scheme text, or an `Environment`. `grants` binds host functions and values, and `limits` bounds each
    call. The fork is kept in the state under `key`, as its difference from that environment, so after a change of
    source or grants name the old one in `earlier`: an old `base` or its snapshot, or a source for today's grants.
    `name` is that of the tool.
    """

    def __init__(
        self,
        source: str | Environment | None = None,
        *,
        grants: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        key: str = "strobe",
        name: str = "scheme",
        earlier: Iterable[str | Environment | bytes] = (),
    ) -> None:
        if isinstance(earlier, str | bytes | Environment):
            raise TypeError("earlier must be a list of sources")
        self._key, self._name = key, name
        self._base = _load(source, grants, limits)
        self._functions = {name: interruptible(each) for name, each in _functions_of(self._base).items()}
        own = self._base.limits
        self._limits = Limits(fuel=own.fuel, memory=own.memory, seconds=own.seconds)
        bases = []
        for each in earlier:
            if not isinstance(each, bytes):
                bases.append(_load(each, grants, limits))
            if not isinstance(each, str):
                whole = each if isinstance(each, bytes) else each.snapshot()
                bases.append(Environment.restore(whole, grants=self._functions))
        # What the latest snapshots would restore to. A thread's next step takes its own, and saves that work.
        self._recent: OrderedDict[bytes, Environment] = OrderedDict()
        self._bases = {snapshots.catalogue(base)[1]: base for base in [*bases, self._base]}

    @property
    def base(self) -> Environment:
        """A copy of the environment that each thread starts from."""
        return self._base.fork()

    @cached_property
    def tool(self) -> "BaseTool":
        """The tool `scheme(source)`, for a `ToolNode` in a graph whose state has `messages`."""
        from strobe.integrations.langgraph.tool import make_tool

        return make_tool(self)

    def node(self, state: Any) -> dict[str, Any]:
        """Runs the program in `source`. Sets `result` to its output and value, or to its error, and sets `failed`."""
        update: dict[str, Any] = {}
        return _concluded(state, update, programs.run(self._watched(state, update), _source(state)))

    async def node_async(self, state: Any) -> dict[str, Any]:
        """Like `node`, but host functions may be coroutines, and a long program lets the event loop run."""
        update: dict[str, Any] = {}
        outcome = await programs.run_async(self._watched(state, update), _source(state), limit=MAX_CHARACTERS)
        return _concluded(state, update, outcome)

    def load(self, state: Any) -> Environment:
        """The environment in a graph's state, or a new one. It is a copy: to keep a change, return `save` of it."""
        if isinstance(state, StateSnapshot):
            state = state.values
        is_declared = state == {} or (self._key in state if isinstance(state, dict) else hasattr(state, self._key))
        return self._restore(field(state, self._key) or (b"" if is_declared else None))

    def save(self, environment: Environment) -> dict[str, bytes]:
        """The update that puts the environment in the state."""
        return {self._key: self._snapshot(environment)}

    def _snapshot(self, environment: Environment) -> bytes:
        return snapshots.save(environment, self._base)

    def _restore(self, snapshot: object) -> Environment:
        if not isinstance(snapshot, bytes):
            raise TypeError(f"the graph's state needs the field `{self._key}: Snapshot`, as StrobeState has it")
        if not snapshot:
            return self._base.fork()
        try:
            return snapshots.restore(Environment, snapshot, self._base, self._functions, self._limits)
        except SnapshotError:
            base = self._bases.get(snapshots.base_digest(snapshot))
        if base is None:
            raise SnapshotError(
                "this thread began with another source, or other grants: "
                "give earlier=[Interpreter(old_source, grants=old_grants).base]"
            )
        return snapshots.restore(Environment, snapshot, base, self._functions, self._limits)

    def _watched(self, state: Any, update: dict[str, Any]) -> Environment:
        """A turn that changes nothing then writes nothing, and one that cannot be saved fails."""
        snapshot = field(state, self._key)
        environment = self._recent.pop(snapshot, None) if type(snapshot) is bytes else None
        if environment is None:
            environment = self._restore(snapshot)

        def record(_environment: Environment, version: Environment) -> None:
            update[self._key] = saved = snapshots.save(version, self._base)
            if len(saved) + snapshots.HEADER.unpack_from(saved)[4] <= MAX_RECENT_BYTES:
                self._recent[saved] = version
                if len(self._recent) > MAX_RECENT:
                    self._recent.popitem(last=False)

        environment._watch(record)
        return environment


def field(state: Any, name: str) -> Any:
    """A state is a dict, a dataclass or a pydantic model."""
    return state.get(name) if isinstance(state, dict) else getattr(state, name, None)


def _concluded(state: Any, update: dict[str, Any], outcome: Outcome) -> dict[str, Any]:
    pass_on_interrupt(outcome)
    update["result"] = outcome.text
    # To checkpoint a field takes longer than a small program does.
    if (failed := outcome.error is not None) is not field(state, "failed"):
        update["failed"] = failed
    return update


def _source(state: Any) -> str:
    if not isinstance(source := field(state, "source"), str):
        raise TypeError(f"the node runs the Scheme text in the state's 'source', which is {source!r:.60}")
    return source


def _interruptible_copy(environment: Environment) -> Environment:
    copy = environment.fork()
    for name in _functions_of(environment):
        if name in copy and (wrapped := interruptible(function := copy[name])) is not function:
            copy[name] = wrapped
    return copy


def _functions_of(environment: Environment) -> dict[str, Any]:
    functions: dict[str, Any] = {}
    snapshots.save(environment, None, functions)
    return functions


def _load(source: str | Environment | None, grants: object, limits: object) -> Environment:
    if not isinstance(source, str | Environment | None):
        raise TypeError(f"source must be Scheme text or an Environment, not {type(source).__name__}")
    environment = _interruptible_copy(source) if isinstance(source, Environment) else Environment()
    environment._grant("%write-output", programs.write_output)
    for name, value in checked_grants({} if grants is None else grants).items():
        environment[name] = interruptible(value)
    limited = environment.fork(limits=None if limits is None else checked_limits(limits)).limits
    if isinstance(source, str):
        environment.eval(source, file="<source>", limits=looser(environment.limits, limited))
    return environment.fork(limits=limited)
