"""A function tool as a program calls it: with its run's context, and its own approval, guardrails and timeout."""

import copy
import inspect
from functools import partial
from typing import Any, NoReturn

from agents import (
    FunctionTool,
    ModelBehaviorError,
    ToolInputGuardrailData,
    ToolInputGuardrailTripwireTriggered,
    ToolOutputGuardrailData,
    ToolOutputGuardrailTripwireTriggered,
    ToolTimeoutError,
)
from agents.function_schema import function_schema
from agents.tool import (
    invoke_function_tool,
    maybe_invoke_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval
from openai.types.responses import ResponseFunctionToolCall
from pydantic_core import PydanticSerializationError, to_json

from strobe.errors import ApprovalRequired
from strobe.faults import log_fault
from strobe.integrations.openai_agents.waiting import is_waiting
from strobe.integrations.programs import logger
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.toolbox.calls import Call, NeedsAnswer, Tool, ToolError


class Function:
    def __init__(self, tool: FunctionTool) -> None:
        if not isinstance(tool, FunctionTool):
            raise TypeError(f"a program can call only what @function_tool makes, not {tool!r:.60}")
        self._tool, self._function = tool, getattr(tool, "__wrapped__", None)
        # The SDK would give the text of a failure as the result, which a program could not tell from one.
        self._raising = set_function_tool_failure_error_function(copy.copy(tool), None)
        self._raising.timeout_behavior = "raise_exception"
        written = {} if self._function is None else inspect.signature(self._function).parameters
        self._defaults = {name: each.default for name, each in written.items() if each.default is not each.empty}
        # A strict schema requires even the parameters that have defaults.
        schema = tool.params_json_schema
        required = [name for name in schema.get("required", ()) if name not in self._defaults]
        parameters = {**schema, "required": required}
        self.signature = Signature(tool.name, tool.description, parameters, tool.output_json_schema, self._function)

    async def is_enabled(self, context: ToolContext[Any]) -> bool:
        if isinstance(setting := self._tool.is_enabled, bool):
            return setting
        verdict = context.agent is not None and setting(context, context.agent)
        return bool(await verdict if inspect.isawaitable(verdict) else verdict)

    @property
    def unbound(self) -> Tool:
        """The tool outside any run, where it can only be described."""
        return Tool(self.signature, _refuse)

    def bound_to(self, context: ToolContext[Any]) -> Tool:
        return Tool(self.signature, partial(self._invoke, context))

    async def _invoke(self, outer: ToolContext[Any], call: Call) -> Any:
        arguments, call_id = self._in_json(call.arguments), f"{outer.tool_call_id}.{call.number}"
        made = ResponseFunctionToolCall(type="function_call", name=call.tool, arguments=arguments, call_id=call_id)
        context = ToolContext.from_agent_context(outer, call_id, made)
        if call.answer is None and self._tool.needs_approval:
            verdict = await evaluate_function_tool_approval(self._tool, context, arguments, call_id)
            if verdict.outcome != "invoke":
                raise NeedsAnswer
        agent: Any = context.agent
        for before in self._tool.tool_input_guardrails or ():
            found = await before.run(ToolInputGuardrailData(context=context, agent=agent))
            if found.behavior["type"] == "raise_exception":
                raise ToolInputGuardrailTripwireTriggered(before, found)
            if found.behavior["type"] == "reject_content":
                raise ToolError(found.behavior["message"], has_run=False)
        result = await self._run(context, call)
        for after in self._tool.tool_output_guardrails or ():
            found = await after.run(ToolOutputGuardrailData(context=context, agent=agent, output=result))
            if found.behavior["type"] == "raise_exception":
                raise ToolOutputGuardrailTripwireTriggered(after, found)
            if found.behavior["type"] == "reject_content":
                raise ToolError(found.behavior["message"])
        return result

    async def _run(self, context: ToolContext[Any], call: Call) -> Any:
        tool, arguments = self._tool, context.tool_arguments
        try:
            result = await invoke_function_tool(function_tool=self._raising, context=context, arguments=arguments)
        except ApprovalRequired:
            raise
        except ToolTimeoutError as error:
            if tool.timeout_behavior == "raise_exception":
                raise
            raise ToolError(str(error)) from None
        except Exception as error:
            if isinstance(error, ModelBehaviorError) and self._function is not None:
                # The SDK does not say what is wrong with the arguments. This raises an error that does.
                function_schema(self._function, strict_json_schema=False).params_pydantic_model(**call.arguments)
            told = await maybe_invoke_function_tool_failure_error_function(
                function_tool=tool, context=context, error=error
            )
            if told is None:
                raise
            log_fault(logger, f"the tool {call.tool} failed", error)
            raise ToolError(told) from None
        if is_waiting(context):
            raise ToolError("its agent stopped for an approval, for which it cannot wait inside a program")
        return result

    def _in_json(self, given: dict[str, Any]) -> str:
        """As a model would write them, whole and in order. Otherwise the SDK asks a person, whatever the policy."""
        simple = {name: each for name, each in self._defaults.items() if isinstance(each, int | float | str | None)}
        whole = {**simple, **given}
        schemas = self.signature.parameters.get("properties", {})
        ordered = {name: _with_floats(whole[name], each) for name, each in schemas.items() if name in whole}
        try:
            return to_json({**ordered, **{name: x for name, x in given.items() if name not in schemas}}).decode()
        except PydanticSerializationError:
            raise ToolError("its arguments must be what JSON can hold", has_run=False) from None


def _with_floats(value: Any, schema: Any) -> Any:
    """Gives a whole number as the float that the tool would make of it."""
    if not isinstance(schema, dict):
        return value
    if len(choices := [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]) == 1:
        return _with_floats(value, choices[0])
    if isinstance(value, list):
        return [_with_floats(each, schema.get("items")) for each in value]
    is_exact = type(value) is int and abs(value) <= 2**53
    return float(value) if is_exact and schema.get("type") == "number" else value


def _refuse(_call: Call) -> NoReturn:
    raise ToolError("it can be called only during a run", has_run=False)
