"""`Interpreter`: the node, the tool and the loading and saving of an environment that is kept in a graph's state."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from langgraph.types import StateSnapshot

from strobe import snapshots
from strobe.agents.policy import checked_grants, checked_limits, looser
from strobe.environment import Environment, Limits
from strobe.integrations import programs
from strobe.integrations.langgraph import tasks
from strobe.integrations.langgraph.field import Field, grant_output, value_of
from strobe.integrations.langgraph.interrupts import interruptible, pass_on_interrupt
from strobe.integrations.programs import MAX_CHARACTERS, Outcome

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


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
        self._name = name
        base = _load(source, grants, limits)
        functions = {name: interruptible(each) for name, each in _functions_of(base).items()}
        bases = []
        for each in earlier:
            if not isinstance(each, bytes):
                bases.append(_load(each, grants, limits))
            if not isinstance(each, str):
                whole = each if isinstance(each, bytes) else each.snapshot()
                bases.append(Environment.restore(whole, grants=functions))
        self._field = Field(key, base, bases, functions)

    @property
    def base(self) -> Environment:
        """A copy of the environment that each thread starts from."""
        return self._field.base.fork()

    @cached_property
    def tool(self) -> "BaseTool":
        """The tool `scheme(source)`, for a `ToolNode` in a graph whose state has `messages`."""
        from strobe.integrations.langgraph.tool import make_tool

        return make_tool(self._field, self._name)

    def node(self, state: Any) -> dict[str, Any]:
        """Runs the program in `source`. Sets `result` to its output and value, or to its error, and sets `failed`."""
        field, given, update = self._field, self._field.read(state), dict[str, Any]()
        environment = field.record_changes(field.open(given, tasks.latest_snapshot(field.key, given)), update)
        return _concluded(state, update, programs.run(environment, _source(state)))

    async def node_async(self, state: Any) -> dict[str, Any]:
        """Like `node`, but host functions may be coroutines, and a long program lets the event loop run."""
        field, given, update = self._field, self._field.read(state), dict[str, Any]()
        environment = field.record_changes(
            field.open(given, await tasks.latest_snapshot_async(field.key, given)), update
        )
        return _concluded(state, update, await programs.run_async(environment, _source(state), limit=MAX_CHARACTERS))

    def load(self, state: Any) -> Environment:
        """Returns a copy of the environment in a graph's state, or a new one. To keep a change, return `save` of it."""
        field, given = self._field, self._snapshot_in(state)
        return field.open(given, given if isinstance(state, StateSnapshot) else tasks.latest_snapshot(field.key, given))

    async def load_async(self, state: Any) -> Environment:
        """Like `load`, for a node that is a coroutine. It can wait for an overlapping run's change to be saved."""
        field, given = self._field, self._snapshot_in(state)
        latest = given if isinstance(state, StateSnapshot) else await tasks.latest_snapshot_async(field.key, given)
        return field.open(given, latest)

    def save(self, environment: Environment) -> dict[str, bytes]:
        """Returns the update that puts the environment in the state."""
        return {self._field.key: self._field.save(environment)}

    def _snapshot_in(self, state: Any) -> bytes:
        key, values = self._field.key, state.values if isinstance(state, StateSnapshot) else state
        is_declared = values == {} or (key in values if isinstance(values, dict) else hasattr(values, key))
        return b"" if is_declared and not value_of(values, key) else self._field.read(values)


def _concluded(state: Any, update: dict[str, Any], outcome: Outcome) -> dict[str, Any]:
    pass_on_interrupt(outcome)
    update["result"] = outcome.text
    # To checkpoint a field takes longer than a small program does.
    if (failed := outcome.error is not None) is not value_of(state, "failed"):
        update["failed"] = failed
    return update


def _source(state: Any) -> str:
    if not isinstance(source := value_of(state, "source"), str):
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
    grant_output(environment)
    for name, value in checked_grants({} if grants is None else grants).items():
        environment[name] = interruptible(value)
    limited = environment.fork(limits=None if limits is None else checked_limits(limits)).limits
    if isinstance(source, str):
        environment.eval(source, file="<source>", limits=looser(environment.limits, limited))
    return environment.fork(limits=limited)
