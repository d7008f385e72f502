"""`StrobeToolset`: one tool that runs programs, in front of the application's tools."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.exceptions import ToolFailed, UserError
from pydantic_ai.tools import AgentDepsT, ToolDefinition, ToolFuncEither
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from typing_extensions import TypedDict

from strobe.agents.history import UpgradeReport
from strobe.agents.replies import Dropped
from strobe.approvals import Approval
from strobe.calls import MAX_PARALLEL
from strobe.environment import Environment, Limits
from strobe.integrations.pydantic_ai import history
from strobe.integrations.pydantic_ai.calls import Calls, Signatures
from strobe.integrations.pydantic_ai.program import Program
from strobe.integrations.toolbox.toolbox import Toolbox, key_of


class Arguments(TypedDict):
    source: str


OWN_ARGUMENTS = TypeAdapter(Arguments).validator
ANY_ARGUMENTS: Any = TypeAdapter(dict[str, Any]).validator


class StrobeToolset(WrapperToolset[AgentDepsT]):
    """Gives a model the tool `scheme(source)` or `python(source)`, with an interpreter for each conversation.

    `tools` are functions, `Tool`s or a toolset. A program calls them at most `max_tool_calls` times, and
    `max_parallel_calls` at once. The model is also offered those that need approval, run elsewhere or must be searched
    for. `name` is that of the tool, and of its agent in the store. Past `max_memory` bytes, the least recently used
    conversations are dropped or, with a store, left to that. The other options are those of `Society` and its `agent`.
    """

    def __init__(
        self,
        tools: Sequence[Tool[AgentDepsT] | ToolFuncEither[AgentDepsT, ...]] | AbstractToolset[AgentDepsT] = (),
        *,
        source: str | Environment | None = None,
        language: Literal["scheme", "python"] | None = None,
        grants: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        store: str | os.PathLike[str] | None = None,
        max_conversations: int | None = None,
        expire_after: float | timedelta | None = None,
        max_memory: int | None = None,
        max_tool_calls: int = 1000,
        max_parallel_calls: int = MAX_PARALLEL,
        name: str | None = None,
    ) -> None:
        if isinstance(tools, str) or not isinstance(tools, Iterable | AbstractToolset):
            raise TypeError("tools must be a list of functions or a toolset; a program's text goes in source=")
        super().__init__(tools if isinstance(tools, AbstractToolset) else FunctionToolset(tools))
        self._signatures = Signatures()
        self._toolbox = Toolbox(
            source=source,
            language=language,
            grants=grants,
            limits=limits,
            store=store,
            max_conversations=max_conversations,
            expire_after=expire_after,
            max_memory=max_memory,
            max_tool_calls=max_tool_calls,
            max_parallel_calls=max_parallel_calls,
            name=name,
        )
        self._tracer_slot = self._toolbox.tracer

    def environment(self, conversation_id: str, *, user_id: str | None = None) -> Environment:
        """The conversation's own environment, live. KeyError if it has run no program, or was dropped."""
        return self._toolbox.environment(conversation_id, user_id=user_id)

    def approvals(self, conversation_id: str, *, user_id: str | None = None) -> list[Approval]:
        """The calls that the conversation's programs are waiting for, oldest first."""
        return self._toolbox.approvals(conversation_id, user_id=user_id)

    def fork(self, conversation_id: str, new_conversation_id: str, *, user_id: str | None = None) -> None:
        """Opens a conversation that starts from the state of another. Its id must be free."""
        self._toolbox.fork(conversation_id, new_conversation_id, user_id=user_id)

    def forget(self, conversation_id: str, *, user_id: str | None = None) -> None:
        """Frees a conversation, in the store too. It need not have run a program."""
        self._toolbox.forget(conversation_id, user_id=user_id)

    def upgrade(self, dry_run: bool = False) -> UpgradeReport:
        """Moves the stored conversations that are on an older source to the present one, as `Agent.upgrade` does.

        The report names each as `(conversation_id, user_id)`.
        """
        return self._toolbox.upgrade(dry_run)

    def erase(self, user_id: str) -> None:
        """Removes all of the user's conversations, and their bytes from a SQLite file, as `Agent.erase` does."""
        self._toolbox.erase(user_id)

    def close(self) -> None:
        """Lets go of the conversations, and closes the store."""
        self._toolbox.close()

    async def get_tools(self, ctx: RunContext[AgentDepsT]) -> dict[str, ToolsetTool[AgentDepsT]]:
        tools, toolbox = await self.wrapped.get_tools(ctx), self._toolbox
        if toolbox.name in tools:
            raise UserError(f"a tool is already named {toolbox.name!r}: give the StrobeToolset another name=")
        calls, key = Calls(self.wrapped, tools, self._signatures), None
        if ctx.conversation_id is not None:
            key = key_of(ctx.conversation_id, ctx.user_id)
            for answer in history.answers(ctx):
                with suppress(Dropped):
                    await Program(toolbox, calls, ctx, answer.tool_call_id).take(answer)
        # Sequential, so that a call can use what an earlier one of the same response defines.
        definition = ToolDefinition(
            name=toolbox.name,
            description=await toolbox.describe_async(key, calls.tools(ctx, "")),
            parameters_json_schema=toolbox.parameters,
            sequential=True,
        )
        own = ProgramTool(
            toolset=self,
            tool_def=definition,
            max_retries=ctx.max_retries,
            args_validator=ANY_ARGUMENTS,
            args_validator_func=_validate,
            calls=calls,
        )
        direct = {name: tool for name, tool in tools.items() if tool.tool_def.defer or tool.tool_def.defer_loading}
        return {toolbox.name: own, **direct}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[AgentDepsT], tool: ToolsetTool[AgentDepsT]
    ) -> Any:
        if not isinstance(tool, ProgramTool):
            return await self.wrapped.call_tool(name, tool_args, ctx, tool)
        if ctx.conversation_id is None:
            raise UserError("the run has no conversation_id, by which to find its interpreter")
        try:
            return await Program(self._toolbox, tool.calls, ctx, str(ctx.tool_call_id)).call(tool_args)
        except Dropped as dropped:
            raise ToolFailed(f"{dropped.message}. This program was not run.") from None

    # WrapperToolset makes its copies with `dataclasses.replace`, which would call `__init__` and open a new store.

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> Self:
        return self._around(await self.wrapped.for_run(ctx))

    async def for_run_step(self, ctx: RunContext[AgentDepsT]) -> Self:
        return self._around(await self.wrapped.for_run_step(ctx))

    def visit_and_replace(self, visitor: Any) -> Self:
        return self._around(self.wrapped.visit_and_replace(visitor))

    def _around(self, wrapped: AbstractToolset[AgentDepsT]) -> Self:
        if wrapped is self.wrapped:
            return self
        other = copy(self)
        other.wrapped = wrapped
        return other


@dataclass(kw_only=True)
class ProgramTool(ToolsetTool[AgentDepsT]):
    calls: Calls


def _validate(context: RunContext[Any], /, **arguments: Any) -> None:
    """The arguments of an approved call may be the `override_args` of the tool that its program is waiting for."""
    if not context.tool_call_approved:
        OWN_ARGUMENTS.validate_python(arguments)
