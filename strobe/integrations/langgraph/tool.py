"""The interpreter as a tool. A call that changes it answers with a `Command`, which updates the state too."""

from threading import Lock
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from strobe.environment import Environment
from strobe.errors import Conflict, ReadError
from strobe.integrations import guide, programs
from strobe.integrations.langgraph import runs, tasks
from strobe.integrations.langgraph.field import Field, value_of
from strobe.integrations.langgraph.interrupts import pass_on_interrupt
from strobe.integrations.langgraph.resuming import Progress, progress, progress_async
from strobe.integrations.langgraph.siblings import Attempt, Siblings, Turn
from strobe.integrations.programs import MAX_CHARACTERS, Outcome

NO_SOURCE = Outcome("error: the one argument is source, a string of Scheme", ReadError("there is no source"))
# What LangGraph would have replaced, had it made the call.
NO_RUNTIME: Any = None
Answer = ToolMessage | Command[Any]


def make_tool(field: Field, name: str) -> StructuredTool:
    calls, description = _Calls(field, name), field.describe(b"")
    return StructuredTool(
        name=name,
        description=description,
        args_schema=guide.LANGUAGES["scheme"].parameters,
        func=calls.run,
        coroutine=calls.run_async,
    )


class _Calls:
    def __init__(self, field: Field, name: str) -> None:
        self._field, self._name = field, name
        self._lock = Lock()

    def run(self, runtime: ToolRuntime[Any, Any] = NO_RUNTIME, source: object = None, **_others: object) -> Answer:
        call, name, calls = self._identify(runtime)
        field, given = self._field, self._field.read(runtime.state)
        latest = tasks.latest_snapshot(field.key, given)
        if not calls:
            update: dict[str, Any] = {}
            return _answer(call, name, _run(field.open_recorded(given, latest, update), source), update)
        siblings, turn = self._join(call, calls, runtime, latest, progress(runtime, field.key))
        with turn:
            turn.wait()
            if (outcome := siblings.recall(call, source)) is None:
                before, outcome = siblings.latest, _run(siblings.environment, source)
                siblings.remember(call, source, outcome, before)
            return _answer(call, name, outcome, self._update(siblings))

    async def run_async(
        self, runtime: ToolRuntime[Any, Any] = NO_RUNTIME, source: object = None, **_others: object
    ) -> Answer:
        call, name, calls = self._identify(runtime)
        field, given = self._field, self._field.read(runtime.state)
        latest = await tasks.latest_snapshot_async(field.key, given)
        if not calls:
            update: dict[str, Any] = {}
            environment = field.open_recorded(given, latest, update)
            return _answer(call, name, await _run_async(environment, source), update)
        siblings, turn = self._join(call, calls, runtime, latest, await progress_async(runtime, field.key))
        with turn:
            await turn.wait_async()
            if (outcome := siblings.recall(call, source)) is None:
                before, outcome = siblings.latest, await _run_async(siblings.environment, source)
                siblings.remember(call, source, outcome, before)
            return _answer(call, name, outcome, self._update(siblings))

    def _identify(self, runtime: ToolRuntime[Any, Any]) -> tuple[str, str, tuple[str, ...]]:
        """Returns the call's id, the tool's name in the message, and the ids of all its calls if there are several."""
        if runtime is NO_RUNTIME:
            raise TypeError("the tool keeps its interpreter in a graph's state, so only a ToolNode can call it")
        call, names = runtime.tool_call_id or "", _open_calls(value_of(runtime.state, "messages") or ())
        name = names.get(call, self._name)
        calls = tuple(each for each in names if names[each] == name)
        return call, name, calls if len(calls) > 1 and call in calls else ()

    def _join(
        self, call: str, calls: tuple[str, ...], runtime: ToolRuntime[Any, Any], latest: bytes, so_far: Progress
    ) -> tuple[Siblings, Turn]:
        """Finds the call's siblings in its run's current step, or is the first of them."""
        field, given, info = self._field, self._field.read(runtime.state), runtime.execution_info
        if (run := tasks.current_run(field.key)) is None or info is None:
            raise TypeError(f"the graph's state must declare the field as `{field.key}: Snapshot`")
        attempt = Attempt(info.task_id, info.node_attempt)
        with self._lock:
            siblings: Siblings | None = run.scratch.get((calls, given))
            if siblings is None or not siblings.admits(call, attempt):
                if so_far.revision is not None:
                    if latest != given:  # The calls that have finished did not see the other run's change.
                        raise Conflict(runs.LOST)
                    given = latest = so_far.revision["snapshot"]
                unanswered = [each for each in calls if each not in so_far.answered]
                siblings = Siblings(unanswered, field, given, latest, so_far.revision)
                run.scratch[calls, field.read(runtime.state)] = siblings
            return siblings, siblings.arrive(call, attempt)

    def _update(self, siblings: Siblings) -> dict[str, Any]:
        return {} if siblings.latest is None else {self._field.key: siblings.latest}


def _run(environment: Environment, source: object) -> Outcome:
    return programs.run(environment, source) if isinstance(source, str) else NO_SOURCE


async def _run_async(environment: Environment, source: object) -> Outcome:
    return await programs.run_async(environment, source, limit=MAX_CHARACTERS) if isinstance(source, str) else NO_SOURCE


def _open_calls(messages: Any) -> dict[str, str]:
    """Returns the name of the tool for each call in the model's last message that has no answer yet."""
    answered = set()
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            return {call["id"] or "": call["name"] for call in message.tool_calls if call["id"] not in answered}
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
    return {}


def _answer(call: str, name: str, outcome: Outcome, update: dict[str, Any]) -> Answer:
    pass_on_interrupt(outcome)
    message = ToolMessage(outcome.text, tool_call_id=call, name=name, status="error" if outcome.error else "success")
    return Command(update={**update, "messages": [message]}) if update else message
