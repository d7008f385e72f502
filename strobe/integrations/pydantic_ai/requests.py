"""A waiting program's calls as `DeferredToolRequests`, and what comes back as decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import (
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    FunctionToolset,
    RetryPromptPart,
    RunContext,
    ToolApproved,
    ToolCallPart,
    ToolDenied,
)
from pydantic_ai.capabilities import WrapperCapability
from pydantic_ai.exceptions import ToolFailed, UserError
from pydantic_ai.tool_manager import ToolManager

from strobe.approvals import Answer, Approval
from strobe.integrations.pydantic_ai.calls import Approved, Supplied


def is_external(approval: Approval) -> bool:
    return bool(_details(approval).get("is_external"))


def decision(approval: Approval, result: object, metadata: Any = None) -> object:
    """Returns what `Conversation.decide` takes for pydantic-ai's answer to one call."""
    if isinstance(result, ToolDenied):
        return result != ToolDenied() and result.message
    if isinstance(result, RetryPromptPart):
        result = ToolFailed(result.model_response())
    if is_external(approval):
        return Answer(Supplied(result))
    if result is True or result is False:
        return result and Answer(Approved(None, metadata))
    if not isinstance(result, ToolApproved):
        raise UserError(f"the decision on {approval.tool} must be True, False, a ToolApproved or a ToolDenied")
    if result.override_args is not None and not _details(approval):
        raise UserError(f"{approval.tool} is from strobe.needs_approval, so it takes no override_args")
    return Answer(Approved(result.override_args, metadata))


async def from_handlers(context: RunContext[Any], call_id: str, waiting: Sequence[Approval]) -> dict[str, object]:
    """Returns the decisions of the run's own handlers of deferred calls, which see each call by itself."""
    by_id = {f"{call_id}-{each.id}": each for each in waiting}
    requests = DeferredToolRequests()
    for key, each in by_id.items():
        (requests.calls if is_external(each) else requests.approvals).append(
            ToolCallPart(each.tool, each.arguments, key)
        )
        requests.validated_args[key] = _validated(each)
        if metadata := _details(each).get("metadata"):
            requests.metadata[key] = metadata
    if context.root_capability is None:
        return {}
    manager = ToolManager[Any](FunctionToolset(), root_capability=context.root_capability, ctx=context)
    results = await manager.resolve_deferred_tool_calls(requests) or DeferredToolResults()
    return {
        by_id[key].id: decision(by_id[key], result, results.metadata.get(key))
        for key, result in results.to_tool_call_results().items()
    }


def can_end_with_requests(context: Any) -> bool:
    """pydantic-ai tells a tool nothing of the run's output types. If this way is closed, it raises its own error."""
    try:
        return bool(context._output_submitter.deps().output_schema.allows_deferred_tools)
    except AttributeError:
        return True


def deferral(context: RunContext[Any], call_id: str, waiting: Sequence[Approval]) -> Exception:
    """Returns what the program's tool raises, and arranges that the run's requests show the first call in its place.

    pydantic-ai takes one answer for each call of the model's. A request for several could not have their tools' names,
    by which applications decide.
    """
    calls = [{"id": each.id, "tool": each.tool, "args": each.arguments} for each in waiting]
    listed = [{**call, "metadata": _details(x).get("metadata", {})} for call, x in zip(calls, waiting, strict=True)]
    metadata = {"calls": listed, **_details(waiting[0]).get("metadata", {})}
    shown = waiting[0].tool, waiting[0].arguments, _validated(waiting[0])
    if (manager := context.tool_manager) is not None and manager.root_capability is not None:
        if not isinstance(manager.root_capability, _Showing):
            manager.root_capability = _Showing(manager.root_capability, manager=manager)
        manager.root_capability.shown[call_id] = shown
    return CallDeferred(metadata) if is_external(waiting[0]) else ApprovalRequired(metadata)


@dataclass(kw_only=True)
class _Showing(WrapperCapability[Any]):
    """Stands in one step's tool manager, where the requests pass on their way to become the run's output."""

    manager: ToolManager[Any] = field(repr=False, compare=False)
    shown: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = field(default_factory=dict)

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        self.manager.root_capability = self.wrapped
        for calls in (requests.approvals, requests.calls):
            for index, call in enumerate(calls):
                if call.tool_call_id in self.shown:
                    name, args, requests.validated_args[call.tool_call_id] = self.shown[call.tool_call_id]
                    calls[index] = replace(call, tool_name=name, args=args)
        # The handlers have already passed over these.
        others = requests.remaining(
            DeferredToolResults(approvals=dict.fromkeys(self.shown, False), calls=dict.fromkeys(self.shown))
        )
        if others is None or (results := await self.wrapped.handle_deferred_tool_calls(ctx, requests=others)) is None:
            return None
        return replace(results, approvals=self._others(results.approvals), calls=self._others(results.calls))

    def _others(self, results: Mapping[str, Any]) -> dict[str, Any]:
        return {key: each for key, each in results.items() if key not in self.shown}


def _details(approval: Approval) -> dict[str, Any]:
    """They are empty if it is a function from `strobe.needs_approval` that has asked."""
    return approval.details if isinstance(approval.details, dict) else {}


def _validated(approval: Approval) -> dict[str, Any]:
    return _details(approval).get("validated_args") or approval.arguments
