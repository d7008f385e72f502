"""Puts a waiting program's calls to a person, as interruptions of the SDK's run.

A tool that has begun can stop a run in one way: as an agent whose own tools need approval. So a program that waits is
handed to such an agent. Its model is no language model: it calls a stand-in for each approval, reads from the results
what was decided, and lets the program go on. All that it knows is in its input, and so in the `RunState`.
"""

import json
import sys
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from dataclasses import asdict
from itertools import islice
from typing import Any, NoReturn

from agents import Agent, FunctionTool, Model, ModelResponse, RunConfig, Usage
from agents.agent_tool_state import get_agent_tool_state_scope, has_pending_agent_tool_run, peek_agent_tool_run_result
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from strobe.approvals import Approval
from strobe.integrations.conversations import Key
from strobe.integrations.programs import Outcome

# Stands in for a host function that is neither a tool nor among the grants.
OTHER = "host_function"
# The SDK's time to approve a nested run's interruptions grows with about the fourth power of their number.
MOST_AT_ONCE = 10
Decide = Callable[[Key, dict[str, object]], Awaitable[Outcome]]

# Lets the program go on, with the context of the call that is being resumed.
deciding: ContextVar[Decide] = ContextVar("deciding")


def agent_tool(name: str, description: str, names: Iterable[str]) -> FunctionTool:
    """Returns the agent as a tool, which takes what `handed_over` gives. `names` are of all that may need approval."""
    stand_ins = {
        each: FunctionTool(each, "", {"type": "object"}, _approve, strict_json_schema=False, needs_approval=True)
        for each in [*names, OTHER]
    }
    agent = Agent[Any](name=f"{name} program", model=_Relay(stand_ins), tools=[*stand_ins.values()])
    # A config of its own, since the run's may name a model for every agent.
    config = RunConfig(tracing_disabled=True)
    return agent.as_tool(name, description, run_config=config, max_turns=sys.maxsize, failure_error_function=None)


def handed_over(key: Key | None, approvals: Iterable[Approval]) -> str:
    return json.dumps({"input": json.dumps([key, [asdict(each) for each in approvals]])})


def is_waiting(context: ToolContext[Any]) -> bool:
    """Tells whether the call has an agent's run that stopped at an interruption."""
    if context.tool_call is None:
        return False
    found = peek_agent_tool_run_result(context.tool_call, scope_id=get_agent_tool_state_scope(context))
    return has_pending_agent_tool_run(found)


async def _approve(context: ToolContext[Any], _arguments: str) -> str:
    return _approved(context.tool_call_id)


def _approved(call_id: str) -> str:
    return f"approved {call_id}"


class _Relay(Model):
    """The id of each of its calls is the number of the wait, a colon, and the approval's id."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)

    async def get_response(self, system_instructions: object, input: Any, *_: Any, **_others: Any) -> ModelResponse:
        key, first = json.loads(input[0]["content"])
        results = {each["call_id"]: each["output"] for each in input if each.get("type") == "function_call_output"}
        if not results:
            return self._calls(1, [Approval(**each) for each in first])
        wait = max(int(each.partition(":")[0]) for each in results)
        decisions: dict[str, object] = {
            call.removeprefix(f"{wait}:"): result == _approved(call) or str(result)
            for call, result in results.items()
            if call.startswith(f"{wait}:")
        }
        outcome = await deciding.get()(tuple(key), decisions)
        if outcome.approvals:
            return self._calls(wait + 1, outcome.approvals)
        text = ResponseOutputText(type="output_text", text=outcome.text, annotations=[])
        message = ResponseOutputMessage(id="end", type="message", role="assistant", status="completed", content=[text])
        return ModelResponse([message], Usage(), None)

    def stream_response(self, *_: Any, **_others: Any) -> NoReturn:
        raise NotImplementedError("the agent of a waiting program is never streamed")

    def _calls(self, wait: int, approvals: Iterable[Approval]) -> ModelResponse:
        shown = islice(approvals, MOST_AT_ONCE)
        return ModelResponse([self._call(f"{wait}:{each.id}", each) for each in shown], Usage(), None)

    def _call(self, call_id: str, approval: Approval) -> ResponseFunctionToolCall:
        name, arguments = approval.tool, approval.arguments
        if name not in self._names:
            name, arguments = OTHER, {"name": name, "arguments": arguments}
        return ResponseFunctionToolCall(
            type="function_call", name=name, arguments=json.dumps(arguments), call_id=call_id
        )
