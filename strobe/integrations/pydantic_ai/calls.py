"""A program's calls of tools. They go through pydantic-ai's own validation, hooks and tracing, as a model's would."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_ai import DeferredToolRequests, ModelRetry, RunContext, ToolCallPart, ToolDenied, ToolReturn
from pydantic_ai.exceptions import RunCancelled, ToolFailed, ToolRetryError, UsageLimitExceeded, UserError
from pydantic_ai.tool_manager import ToolManager
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

from strobe.errors import ApprovalRequired
from strobe.integrations.signatures.annotations import faults_of
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.toolbox.calls import Call, NeedsAnswer, Tool, ToolError, ToolFault

# Each of these tells the program or the run what to do.
NO_FAULTS = (
    ModelRetry,
    ToolFailed,
    ToolRetryError,
    NeedsAnswer,
    ApprovalRequired,
    UserError,
    RunCancelled,
    UsageLimitExceeded,
)


class Approved(NamedTuple):
    """The answer that lets a call run."""

    override_args: dict[str, Any] | None = None
    metadata: Any = None


class Supplied(NamedTuple):
    """The answer to a call that ran elsewhere: its result, or its error."""

    result: Any


class Signatures:
    """Keeps that of each tool for as long as its definition stays the same."""

    MOST = 4096

    def __init__(self) -> None:
        self._kept: dict[str, Signature] = {}

    def of(self, tool: ToolsetTool[Any]) -> Signature:
        new, old = tool.tool_def, self._kept.get(tool.tool_def.name)
        schemas, function = (new.parameters_json_schema, new.return_schema), _function_of(tool)
        if old is None or (old.description, old.function, (old.parameters, old.result)) != (
            new.description,
            function,
            schemas,
        ):
            if len(self._kept) > self.MOST:
                self._kept.clear()
            # A copy, since a tool's `prepare` may change its schema in place.
            schemas = deepcopy(schemas)
            old = self._kept[new.name] = Signature(new.name, new.description, *schemas, function, [ToolReturn])
        return old


def _function_of(tool: Any) -> Any:
    """Returns the function behind a tool, unless it has none or its schemas are no longer that function's."""
    definition: ToolDefinition = tool.tool_def
    while hasattr(tool, "source_tool"):
        tool = tool.source_tool
    made: Any = getattr(getattr(tool, "call_func", None), "__self__", None)
    return made.function if hasattr(made, "function") and made.return_schema == definition.return_schema else None


class Calls:
    """Those of the programs that one step of a run has."""

    def __init__(
        self, toolset: AbstractToolset[Any], tools: Mapping[str, ToolsetTool[Any]], signatures: Signatures
    ) -> None:
        self._toolset, self.hosted = toolset, tools
        self._signatures = [(signatures.of(tool), tool.tool_def) for tool in tools.values()]

    def tools(self, context: RunContext[Any], prefix: str) -> list[Tool]:
        """The id of each call is the prefix and a number."""

        async def invoke(call: Call) -> Any:
            return await self._invoke(context, f"{prefix}-{call.number}", call)

        return [
            Tool(signature, invoke, each.sequential, not each.defer_loading or context.is_tool_available(each))
            for signature, each in self._signatures
        ]

    async def _invoke(self, context: RunContext[Any], call_id: str, call: Call) -> Any:
        answer = None if call.answer is None else call.answer.value
        try:
            result = answer.result if isinstance(answer, Supplied) else await self._run(context, call_id, call, answer)
            if isinstance(result, ModelRetry | ToolFailed):
                raise result
        except (ModelRetry, ToolFailed, ToolRetryError) as error:
            raise ToolError(str(error)) from None
        if isinstance(result, ToolDenied):
            raise ToolError(result.message, has_run=False)
        return result.return_value if isinstance(result, ToolReturn) else result

    async def _run(self, context: RunContext[Any], call_id: str, call: Call, answer: object) -> Any:
        tools = dict(self.hosted)
        # To defer loading only saves the model's context, so a program that knows the name need not search first.
        if (tool := tools[call.tool]).tool_def.defer_loading and tool.tool_def.capability_id is None:
            tools[call.tool] = replace(tool, tool_def=replace(tool.tool_def, defer_loading=False))
        manager = _Manager(self._toolset, root_capability=context.root_capability, ctx=context, tools=tools)
        override_args, metadata = answer if isinstance(answer, Approved) else Approved()
        part = ToolCallPart(call.tool, call.arguments if override_args is None else override_args, call_id)
        is_valid = False

        async def note(verdict: bool) -> None:
            nonlocal is_valid
            is_valid = verdict

        try:
            return await manager.handle_call(
                part, approved=answer is not None, metadata=metadata, wrap_validation_errors=False, on_validate=note
            )
        except ValidationError as error:
            if is_valid:  # The tool itself has raised this, perhaps after it had taken effect.
                raise ToolError(faults_of(error)) from None
            raise
        except NO_FAULTS:
            raise
        except Exception as error:
            raise ToolFault from error


class _Manager(ToolManager[Any]):
    async def resolve_deferred_tool_calls(self, requests: DeferredToolRequests, **_: Any) -> None:
        """The program waits even for a handler in the run, which then sees all its calls, and uses none of its time."""
        (call,) = *requests.approvals, *requests.calls
        raise NeedsAnswer(
            {
                "is_external": bool(requests.calls),
                "metadata": requests.metadata.get(call.tool_call_id, {}),
                "validated_args": requests.validated_args.get(call.tool_call_id),
            }
        )
