"""`Interpreter`: the node, the tool and the loading and saving of an environment that is kept in a graph's state."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from langgraph.types import StateSnapshot

from strobe import snapshots
from strobe.agents.history import UpgradeReport
from strobe.agents.policy import checked_grants, checked_limits, looser
from strobe.approvals import Approval
from strobe.calls import MAX_PARALLEL
from strobe.environment import Environment, Limits
from strobe.integrations import programs
from strobe.integrations.langgraph import tasks, threads
from strobe.integrations.langgraph.field import Field, grant_output, value_of
from strobe.integrations.langgraph.grants import host_function_of
from strobe.integrations.langgraph.interrupts import interruptible
from strobe.integrations.langgraph.journal import INTERRUPT
from strobe.integrations.langgraph.program import approvals_in
from strobe.integrations.langgraph.runner import Runner
from strobe.integrations.programs import Outcome

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool
    from langgraph.pregel import Pregel


class Interpreter:
    """Gives each thread of a graph, and each branch of its history, a fork of one environment.

    `source` is an `Environment`, or text in `language`, which is "scheme" or "python". `grants` binds host functions
    and values, and `limits` bounds each call, of whose host functions `max_parallel_calls` may run at once. The fork
    is kept in the state under `key`, as its difference from that environment, so after a change of source or grants
    name the old one in `earlier`: an old `base` or its snapshot, or a source for today's grants. `name` is that of the
    tool, and by default the language's.
    """

    def __init__(
        self,
        source: str | Environment | None = None,
        *,
        language: str | None = None,
        grants: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        key: str = "strobe",
        name: str | None = None,
        earlier: Iterable[str | Environment | bytes] = (),
        max_parallel_calls: int = MAX_PARALLEL,
    ) -> None:
        if isinstance(earlier, str | bytes | Environment):
            raise TypeError("earlier must be a list of sources")
        if type(max_parallel_calls) is not int or max_parallel_calls < 1:
            raise ValueError(f"max_parallel_calls must be a positive integer, not {max_parallel_calls!r}")
        base = _load(source, language, grants, limits)
        self._name = base.language if name is None else name
        functions = {name: interruptible(each) for name, each in _functions_of(base).items()}
        wholes = []
        for each in earlier:
            if not isinstance(each, bytes):
                wholes.append(_load(each, base.language, grants, limits).snapshot())
            if not isinstance(each, str):
                wholes.append(each if isinstance(each, bytes) else each.snapshot())
        # Through a snapshot, an old base gets today's host functions, and one that is withdrawn lapses.
        bases = [Environment.restore(each, grants=functions) for each in wholes]
        if any(each.language != base.language for each in bases):
            raise ValueError(f"every earlier source must be in {base.language} too")
        self._field = Field(key, base, bases, functions)
        self._runner = Runner(self._field, max_parallel_calls, self._name)
        self._tracer_slot = self._runner.tracer

    @property
    def base(self) -> Environment:
        """A copy of the environment that each thread starts from."""
        return self._field.base.fork()

    @cached_property
    def tool(self) -> "BaseTool":
        """The tool `scheme(source)` or `python(source)`, for a `ToolNode` in a graph whose state has `messages`."""
        from strobe.integrations.langgraph.tool import make_tool

        return make_tool(self._runner, self._name)

    def tool_for(self, state: Any) -> "BaseTool":
        """The tool to bind to a model: `tool`, with a description of what this state's own environment has."""
        return self.tool.model_copy(update={"description": self._field.describe(self._snapshot_in(state))})

    def node(self, state: Any) -> dict[str, Any]:
        """Runs the program in `source`. Sets `result` to its output and value, or to its error, and sets `failed`."""
        return _concluded(state, *self._runner.run(self._field.read(state), _source(state)))

    async def node_async(self, state: Any) -> dict[str, Any]:
        """Like `node`, but host functions may be coroutines, and a long program lets the event loop run."""
        return _concluded(state, *await self._runner.run_async(self._field.read(state), _source(state)))

    @staticmethod
    def approvals(state: Any) -> list[Approval]:
        """The calls that an interrupted graph is waiting to have approved, in what `get_state` or `invoke` gives."""
        is_plain = isinstance(state, Mapping)
        return approvals_in(state.get(INTERRUPT, ()) if is_plain else state.interrupts)

    def load(self, state: Any) -> Environment:
        """Returns a copy of the environment in a graph's state, or a new one. To keep a change, return `save` of it."""
        field, given = self._field, self._snapshot_in(state)
        return field.load(given, given if isinstance(state, StateSnapshot) else tasks.latest_snapshot(field.key, given))

    async def load_async(self, state: Any) -> Environment:
        """Like `load`, for a node that is a coroutine. It can wait for an overlapping run's change to be saved."""
        field, given = self._field, self._snapshot_in(state)
        latest = given if isinstance(state, StateSnapshot) else await tasks.latest_snapshot_async(field.key, given)
        return field.load(given, latest)

    def save(self, environment: Environment) -> dict[str, bytes]:
        """Returns the update that puts the environment in the state."""
        if not isinstance(environment, Environment):
            raise TypeError(f"save takes an Environment, not {type(environment).__name__}")
        return {self._field.key: self._field.save(environment)}

    def upgrade(self, state: Any) -> dict[str, Any]:
        """Returns the update that moves a thread from an earlier source to the present one, or {} if it is on that.

        It is a node, and also takes what `get_state` gives. Under `strobe_conflicts`, or the like for another `key`,
        the update has the names that both the thread and the source had changed. The thread's own stand.
        """
        field, given = self._field, self._snapshot_in(state)
        # If the state is on the present source, so is any later one.
        if not field.is_outdated(given):
            return {}
        latest = given if isinstance(state, StateSnapshot) else tasks.latest_snapshot(field.key, given)
        if not field.is_outdated(latest):
            return {}
        snapshot, conflicts = field.upgraded(latest)
        if conflicts and not isinstance(state, StateSnapshot):
            programs.logger.warning("an upgraded thread keeps its own %.200r, which the source has changed", conflicts)
        return {field.key: snapshot, f"{field.key}_conflicts": conflicts}

    def upgrade_threads(
        self,
        graph: "Pregel[Any, Any, Any, Any]",
        thread_ids: Iterable[str] | None = None,
        *,
        as_node: str | None = None,
        dry_run: bool = False,
    ) -> UpgradeReport:
        """Gives `upgrade`'s update to those threads of the graph, or to all that its checkpointer has.

        No run of theirs may be under way. `as_node` is as for `update_state`. The report names a thread `(id, None)`.
        """
        return threads.upgrade(graph, self.upgrade, self._field.key, thread_ids, as_node, dry_run)

    def _snapshot_in(self, state: Any) -> bytes:
        key, values = self._field.key, state.values if isinstance(state, StateSnapshot) else state
        is_declared = values == {} or (key in values if isinstance(values, dict) else hasattr(values, key))
        return b"" if is_declared and not value_of(values, key) else self._field.read(values)


def _concluded(state: Any, outcome: Outcome, update: dict[str, Any]) -> dict[str, Any]:
    update["result"] = outcome.text
    # To checkpoint a field takes longer than a small program does.
    if (failed := outcome.error is not None) is not value_of(state, "failed"):
        update["failed"] = failed
    return update


def _source(state: Any) -> str:
    if not isinstance(source := value_of(state, "source"), str):
        raise TypeError(f"the node runs the text in the state's 'source', which is {source!r:.60}")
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


def _load(source: str | Environment | None, language: str | None, grants: object, limits: object) -> Environment:
    if not isinstance(source, str | Environment | None):
        raise TypeError(f"source must be text or an Environment, not {type(source).__name__}")
    if not isinstance(source, Environment):
        environment = Environment(language="scheme" if language is None else language)
    elif language in (None, source.language):
        environment = _interruptible_copy(source)
    else:
        raise ValueError(f"the environment's language is {source.language!r}, not {language!r}")
    grant_output(environment)
    for name, value in checked_grants({} if grants is None else grants).items():
        environment[name] = interruptible(host_function_of(value))
    limited = environment.fork(limits=None if limits is None else checked_limits(limits)).limits
    if isinstance(source, str):
        environment.eval(source, file="<source>", limits=looser(environment.limits, limited))
    return environment.fork(limits=limited)
