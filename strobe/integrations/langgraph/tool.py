"""The interpreter as a tool. A call that changes it answers with a `Command`, which updates the state too."""

from threading import Lock
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from strobe.errors import Conflict
from strobe.integrations import guide
from strobe.integrations.langgraph import runs, tasks
from strobe.integrations.langgraph.field import value_of
from strobe.integrations.langgraph.journal import Journal, Saved
from strobe.integrations.langgraph.program import Program
from strobe.integrations.langgraph.resuming import progress
from strobe.integrations.langgraph.runner import Runner
from strobe.integrations.langgraph.siblings import Attempt, Siblings, Turn
from strobe.integrations.programs import Outcome

# What LangGraph would have replaced, had it made the call.
NO_RUNTIME: Any = None
Answer = ToolMessage | Command[Any]


def make_tool(runner: Runner, name: str) -> StructuredTool:
    calls, field = _Calls(runner, name), runner.field
    return StructuredTool(
        name=name,
        description=field.describe(b""),
        args_schema=guide.LANGUAGES[field.base.language].parameters,
        func=calls.run,
        coroutine=calls.run_async,
    )


class _Calls:
    def __init__(self, runner: Runner, name: str) -> None:
        self._runner, self._field, self._name = runner, runner.field, name
        self._lock = Lock()

    def run(self, runtime: ToolRuntime[Any, Any] = NO_RUNTIME, source: object = None, **_others: object) -> Answer:
        call, name, calls = self._identify(runtime)
        field, given = self._field, self._field.read(runtime.state)
        if not calls:
            return _answer(call, name, *self._runner.run(given, source, call))
        latest, config = tasks.latest_snapshot(field.key, given), tasks.current_config()
        saved = (journal := Journal(config, repr([field.key, name]))).read()
        siblings, attempt, turn = self._join(call, calls, runtime, latest, saved)
        with turn:
            turn.wait()
            siblings.hold_back(attempt)
            program = Program(config, call, source, saved, siblings.record_of(call))
            if (outcome := siblings.recall(call, source)) is None:
                before, tracing = siblings.latest, self._runner.tracing(config)
                outcome = program.run(
                    siblings.environment, tracing, lambda: journal.write(siblings.going_on(call, program))
                )
                if (entry := siblings.remember(call, attempt, program, before)) is not None:
                    journal.write(entry)
            program.leave()
            return _answer(call, name, outcome, self._update(siblings))

    async def run_async(
        self, runtime: ToolRuntime[Any, Any] = NO_RUNTIME, source: object = None, **_others: object
    ) -> Answer:
        call, name, calls = self._identify(runtime)
        field, given = self._field, self._field.read(runtime.state)
        if not calls:
            return _answer(call, name, *await self._runner.run_async(given, source, call))
        latest, config = await tasks.latest_snapshot_async(field.key, given), tasks.current_config()
        saved = await (journal := Journal(config, repr([field.key, name]))).read_async()
        siblings, attempt, turn = self._join(call, calls, runtime, latest, saved)
        with turn:
            await turn.wait_async()
            siblings.hold_back(attempt)
            program = Program(config, call, source, saved, siblings.record_of(call))
            if (outcome := siblings.recall(call, source)) is None:
                before = siblings.latest
                outcome = await program.run_async(
                    siblings.environment,
                    self._runner.max_parallel,
                    self._runner.tracing(config),
                    lambda: journal.write_async(siblings.going_on(call, program)),
                )
                if (entry := siblings.remember(call, attempt, program, before)) is not None:
                    await journal.write_async(entry)
            program.leave()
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
        self, call: str, calls: tuple[str, ...], runtime: ToolRuntime[Any, Any], latest: bytes, saved: Saved
    ) -> tuple[Siblings, Attempt, Turn]:
        """Finds the call's siblings in its run's current step, or is the first of them."""
        field, given, info = self._field, self._field.read(runtime.state), runtime.execution_info
        if (run := tasks.current_run(field.key)) is None or info is None:
            raise TypeError(f"the graph's state must declare the field as `{field.key}: Snapshot`")
        attempt = Attempt(info.task_id, info.node_attempt)
        with self._lock:
            siblings: Siblings | None = run.scratch.get((calls, given))
            if siblings is None or not siblings.admits(call, attempt):
                if (so_far := progress(saved, call, field.key)).revision is not None:
                    if latest != given:  # The calls that have finished did not see the other run's change.
                        raise Conflict(runs.LOST)
                    given = latest = so_far.revision["snapshot"]
                unanswered = [each for each in calls if each not in so_far.answered]
                siblings = Siblings(unanswered, field, given, latest, so_far.revision, saved.entry)
                run.scratch[calls, field.read(runtime.state)] = siblings
            return siblings, attempt, siblings.arrive(call, attempt)

    def _update(self, siblings: Siblings) -> dict[str, Any]:
        return {} if siblings.latest is None else {self._field.key: siblings.latest}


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
    message = ToolMessage(outcome.text, tool_call_id=call, name=name, status="error" if outcome.error else "success")
    return Command(update={**update, "messages": [message]}) if update else message
