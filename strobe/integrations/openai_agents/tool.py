"""`StrobeTool`: the one tool that the model is offered, and the conversation that each run's programs belong to."""

import json
import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from agents import FunctionTool
from agents.tool_context import ToolContext

from strobe.agents.replies import Dropped
from strobe.environment import Environment
from strobe.errors import Overloaded
from strobe.integrations.conversations import Key
from strobe.integrations.openai_agents import waiting
from strobe.integrations.openai_agents.functions import Function
from strobe.integrations.programs import Outcome
from strobe.integrations.toolbox.conversation import Conversation
from strobe.integrations.toolbox.toolbox import Toolbox, key_of

NO_SOURCE = "error: the one argument is source, the text of a program"


class StrobeTool(FunctionTool):
    """Runs the model's programs, in which each of `tools` is an asynchronous function.

    `conversation_id` and `user_id` are functions of the run's context. By default each is the field of that name in
    the application's context. Failing that, a conversation is named by its `session_id`, or by the `RunConfig`'s
    `group_id`, or else is the run's own. The other options are those of pydantic-ai's `StrobeToolset`.
    """

    def __init__(
        self,
        tools: Iterable[FunctionTool] = (),
        *,
        conversation_id: Callable[[ToolContext[Any]], str | None] | None = None,
        user_id: Callable[[ToolContext[Any]], str | None] | None = None,
        **options: Any,
    ) -> None:
        if not all(each is None or callable(each) for each in (conversation_id, user_id)):
            raise TypeError("conversation_id and user_id must be functions of the run's context")
        functions = [Function(each) for each in tools]
        names = [each.signature.name for each in functions]
        if repeated := sorted({each for each in names if names.count(each) > 1}):
            raise ValueError(f"several tools are called {repeated[0]}")
        if not isinstance(options.get("source"), Environment):
            options.setdefault("language", "python")
        toolbox = Toolbox(**options)
        description = toolbox.describe(None, [each.unbound for each in functions])
        waiter = waiting.agent_tool(toolbox.name, description, [*names, *(options.get("grants") or ())])
        # This is that agent's tool to the SDK, which so saves and resumes its run. Most calls never reach the agent.
        vars(self).update(vars(waiter))
        self.params_json_schema, self.on_invoke_tool = toolbox.parameters, self._invoke
        self.toolbox, self._functions, self._wait = toolbox, functions, waiter.on_invoke_tool
        self._tracer_slot = toolbox.tracer
        self._conversation_id, self._user_id = conversation_id or _conversation_in, user_id or _user_in
        self._runs: dict[int, Key] = {}  # by the `id` of each run's usage, which is all that its calls share

    async def _invoke(self, context: ToolContext[Any], arguments: str) -> Any:
        if waiting.is_waiting(context):
            return await self._hand_over(context, waiting.handed_over(None, ()))
        if (source := _source_in(arguments)) is None:
            return NO_SOURCE
        key = self._key(context)
        outcome = await self._visit(context, key, lambda conversation: conversation.run_async(source))
        if outcome.approvals:
            return await self._hand_over(context, waiting.handed_over(key, outcome.approvals))
        return outcome.text

    async def _hand_over(self, context: ToolContext[Any], arguments: str) -> Any:
        token = waiting.deciding.set(partial(self._decide, context))
        try:
            return await self._wait(context, arguments)
        finally:
            waiting.deciding.reset(token)

    async def _decide(self, context: ToolContext[Any], key: Key, decisions: dict[str, object]) -> Outcome:
        self._note_run(context, key)
        return await self._visit(context, key, lambda conversation: conversation.decide_async(decisions))

    async def _visit(self, context: ToolContext[Any], key: Key, work: Callable[[Conversation], Any]) -> Outcome:
        tools = [each.bound_to(context) for each in self._functions if await each.is_enabled(context)]
        try:
            async with self.toolbox.visit(key, tools) as conversation:
                outcome: Outcome = await work(conversation)
        except (Dropped, Overloaded) as error:
            return Outcome(f"error: {error}", error)
        return outcome

    def _key(self, context: ToolContext[Any]) -> Key:
        conversation, user = self._conversation_id(context), self._user_id(context)
        if conversation is not None:
            return key_of(str(conversation), None if user is None else str(user))
        if id(context.usage) not in self._runs:
            self._note_run(context, key_of(uuid4().hex, None if user is None else str(user)))
        return self._runs[id(context.usage)]

    def _note_run(self, context: ToolContext[Any], key: Key) -> None:
        if id(context.usage) not in self._runs:
            weakref.finalize(context.usage, self._runs.pop, id(context.usage))
        self._runs[id(context.usage)] = key


def _source_in(arguments: str) -> str | None:
    try:
        source = json.loads(arguments)["source"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return source if isinstance(source, str) else None


def _conversation_in(context: ToolContext[Any]) -> Any:
    group = None if context.run_config is None else context.run_config.group_id
    found = [_field(context.context, "conversation_id"), _field(context.context, "session_id"), group]
    return next((each for each in found if each not in (None, "")), None)


def _user_in(context: ToolContext[Any]) -> Any:
    return _field(context.context, "user_id")


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
