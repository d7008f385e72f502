"""`StrobeToolset`: one tool that runs programs, in front of the application's tools."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from pydantic import TypeAdapter
from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.exceptions import ToolFailed, UserError
from pydantic_ai.tools import AgentDepsT, ToolDefinition, ToolFuncEither
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from typing_extensions import TypedDict

from strobe.agents.arguments import checked_bound, checked_count
from strobe.agents.history import UpgradeReport
from strobe.agents.model import Eviction, Freshness
from strobe.agents.policy import checked_grants
from strobe.agents.replies import Damaged, Dropped
from strobe.agents.society import Society, host_of
from strobe.environment import Environment, Limits, version_of
from strobe.errors import LimitError
from strobe.integrations import conversations, guide, programs
from strobe.integrations.conversations import ANONYMOUS, Key
from strobe.integrations.pydantic_ai import calls, procedures, signatures


class Arguments(TypedDict):
    source: str


VALIDATOR: Any = TypeAdapter(Arguments).validator
# What a toolset holds if it has no store and was given no bound.
DEFAULT_CONVERSATIONS = 10_000
DEFAULT_MEMORY = 256 << 20
# The society's pool only counts: past the toolset's bound the unused are dropped, and no program is refused.
UNBOUNDED = 1 << 60
# Before a user's id in the name of a partner, so that none is taken for the anonymous one.
USER = "user "


class StrobeToolset(WrapperToolset[AgentDepsT]):
    """Gives a model the tool `scheme(source)`, with an interpreter for each `user_id` and `conversation_id`.

    `tools` are functions, `Tool`s or a toolset. A program calls them as procedures, at most `max_tool_calls` times,
    and the model is offered only those that need approval or run elsewhere. `name` is that of the tool, and of its
    agent in the store. Past `max_memory` bytes, the least recently used conversations are dropped or, with a store,
    left to that. The other options are those of `Society` and `Society.agent`.
    """

    def __init__(
        self,
        tools: Sequence[Tool[AgentDepsT] | ToolFuncEither[AgentDepsT, ...]] | AbstractToolset[AgentDepsT] = (),
        *,
        source: str | Environment | None = None,
        grants: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        store: str | os.PathLike[str] | None = None,
        max_conversations: int | None = None,
        expire_after: float | timedelta | None = None,
        max_memory: int | None = None,
        max_tool_calls: int = 1000,
        name: str = "scheme",
    ) -> None:
        if isinstance(tools, str) or not isinstance(tools, Iterable | AbstractToolset):
            raise TypeError("tools must be a list of functions or a toolset; Scheme text goes in source=")
        super().__init__(tools if isinstance(tools, AbstractToolset) else FunctionToolset(tools))
        self._max_tool_calls = checked_count("max_tool_calls", max_tool_calls, least=0)
        grants = {**checked_grants({} if grants is None else grants), calls.CALL_TOOL: calls.call_tool}
        eviction = Eviction(0, None, checked_bound("max_memory", max_memory))
        if max_conversations is None and expire_after is None:
            eviction = Eviction(0, None if max_memory else DEFAULT_CONVERSATIONS, max_memory or DEFAULT_MEMORY)
        self._society = (
            Society(max_memory=UNBOUNDED) if store is None else Society(store=store, memory_budget=max_memory)
        )
        self._host = host_of(self._society)
        try:
            conversations.collect_output(self._society)
            self._agent = self._society.agent(
                name,
                source,
                grants=grants,
                limits=limits,
                environments="conversation",
                max_conversations=max_conversations,
                expire_after=expire_after,
            )
        except BaseException:
            self._society.close()
            raise
        self._host.bound(self._agent, eviction if eviction.memory else None)
        self._guides: dict[Environment, guide.Guide] = {}  # by base
        self._last_tools: tuple[list[ToolDefinition], str] = [], ""  # and their description

    def environment(self, conversation_id: str, *, user_id: str | None = None) -> Environment:
        """The conversation's own environment, live. KeyError if it has run no program, or was dropped."""
        if (environment := self._host.find(self._agent, key := _key(user_id, conversation_id))) is not None:
            return environment
        if self._host.has_notice(self._agent, key):
            raise KeyError(f"the conversation {conversation_id!r} was closed for being unused, and its state is gone")
        raise KeyError(f"there is no conversation {conversation_id!r}")

    def fork(self, conversation_id: str, new_conversation_id: str, *, user_id: str | None = None) -> None:
        """Opens a conversation that starts from the state of another. Its id must be free."""
        self.environment(conversation_id, user_id=user_id)
        keys = _key(user_id, conversation_id), _key(user_id, new_conversation_id)
        if not conversations.fork(self._host, self._agent, *keys):
            raise ValueError(f"there is already a conversation {new_conversation_id!r}")

    def forget(self, conversation_id: str, *, user_id: str | None = None) -> None:
        """Frees a conversation, in the store too. It need not have run a program."""
        with suppress(KeyError):
            self._agent.close(*_key(user_id, conversation_id))
        self._host.take_notice(self._agent, _key(user_id, conversation_id))

    def upgrade(self, dry_run: bool = False) -> UpgradeReport:
        """Moves the stored conversations that are on an older source to the present one, as `Agent.upgrade` does.

        The report names each as `(conversation_id, user_id)`.
        """
        report = self._agent.upgrade(dry_run)
        return UpgradeReport(
            dry_run,
            [_conversation(key) for key in report.upgraded],
            {_conversation(key): names for key, names in report.conflicts.items()},
            {_conversation(key): reason for key, reason in report.failed.items()},
        )

    def erase(self, user_id: str) -> None:
        """Removes all of the user's conversations, and their bytes from a SQLite file, as `Agent.erase` does."""
        if not isinstance(user_id, str):
            raise TypeError(f"user_id must be a string, not {type(user_id).__name__}")
        self._agent.erase(f"{USER}{user_id}")

    def close(self) -> None:
        """Lets go of the conversations, and closes the store."""
        self._society.close()

    async def get_tools(self, ctx: RunContext[AgentDepsT]) -> dict[str, ToolsetTool[AgentDepsT]]:
        tools, name = await self.wrapped.get_tools(ctx), self._agent.name
        if name in tools:
            raise UserError(f"a tool is already named {name!r}: give the StrobeToolset another name=")
        hosted = {each: tool for each, tool in tools.items() if not tool.tool_def.defer}
        description = await self._description(ctx, [tool.tool_def for tool in hosted.values()])
        # Sequential, so that a call can use what an earlier one of the same response defines.
        definition = ToolDefinition(
            name=name,
            description=description,
            parameters_json_schema=guide.LANGUAGES["scheme"].parameters,
            sequential=True,
        )
        own = ProgramTool(
            toolset=self, tool_def=definition, max_retries=ctx.max_retries, args_validator=VALIDATOR, hosted=hosted
        )
        return {name: own, **{each: tool for each, tool in tools.items() if each not in hosted}}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[AgentDepsT], tool: ToolsetTool[AgentDepsT]
    ) -> Any:
        if not isinstance(tool, ProgramTool):
            return await self.wrapped.call_tool(name, tool_args, ctx, tool)
        if ctx.conversation_id is None:
            raise UserError("the run has no conversation_id, by which to find its interpreter")
        token = calls.running.set(calls.Calls(self.wrapped, tool.hosted, ctx, self._max_tool_calls))
        try:
            async with self._host.visit(self._agent, _key(ctx.user_id, ctx.conversation_id)) as environment:
                await procedures.provide(environment, frozenset(tool.hosted), self._guide(environment))
                text, error, _ = await programs.run_async(
                    environment, tool_args["source"], limit=programs.MAX_CHARACTERS
                )
        except Dropped as dropped:
            raise ToolFailed(f"{dropped.message}. This program was not run.") from None
        finally:
            calls.running.reset(token)
        if isinstance(error, calls.Crash) and error.__cause__ is not None:
            raise error.__cause__
        if error is not None:
            # Unlike ModelRetry, this does not end the run at a model's second mistake.
            raise ToolFailed(text)
        return text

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

    async def _description(self, ctx: RunContext[AgentDepsT], tools: list[ToolDefinition]) -> str:
        """What the conversation's next program will find."""
        live = None
        # A conversation that cannot be read is an error only for a run that sends a program.
        with suppress(Damaged, LimitError):
            if ctx.conversation_id is not None:
                key = _key(ctx.user_id, ctx.conversation_id)
                live = await self._host.find_async(self._agent, key, Freshness.LATEST)
        environment = self._host.definition(self._agent).base if live is None else version_of(live)
        own_guide = self._guide(environment if live is None else live)
        changes, given = own_guide.changes(environment), procedures.given_to(environment)
        intact = procedures.intact(environment, given)
        for tool in intact:
            changes.pop(signatures.procedure_name(tool), None)
        tools = [tool for tool in tools if tool.name in intact or tool.name not in given]
        description = own_guide.describe(environment, changes, {signatures.procedure_name(tool.name) for tool in tools})
        if tools != (last := self._last_tools)[0]:
            self._last_tools = last = tools, f"\n\n{signatures.describe(tools)}" if tools else ""
        return description + last[1]

    def _guide(self, conversation: Environment) -> guide.Guide:
        if (base := self._host.base_of(self._agent, conversation)) not in self._guides:
            self._guides[base] = guide.Guide(base)
        return self._guides[base]


@dataclass(kw_only=True)
class ProgramTool(ToolsetTool[AgentDepsT]):
    hosted: dict[str, ToolsetTool[AgentDepsT]]


def _key(user_id: str | None, conversation_id: str) -> Key:
    return ANONYMOUS if user_id is None else f"{USER}{user_id}", conversation_id


def _conversation(key: tuple[str, str | None]) -> tuple[str, str | None]:
    """The conversation's id, and its user's."""
    partner, conversation_id = key
    return conversation_id or "", None if partner == ANONYMOUS else partner.removeprefix(USER)
