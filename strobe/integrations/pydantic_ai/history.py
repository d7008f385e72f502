"""What a run's messages say of the calls that an earlier run left waiting.

A program that waits twice does so under one `tool_call_id`. So the history is marked with the approvals that a person
was shown, and an answer that is sent again cannot approve a later call.
"""

from collections.abc import Iterator
from typing import Any

from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, RunContext, ToolCallPart, ToolReturnPart

MARK = "strobe_approvals"


def mark(context: RunContext[Any], call_id: str, ids: list[str]) -> None:
    """An application may store only a run's new messages, so the mark goes on one of those."""
    if not (latest := _latest(context)) or (message := latest[-1]).run_id != context.run_id:
        message = ModelRequest([], run_id=context.run_id, conversation_id=context.conversation_id)
        context.messages.append(message)
    metadata = message.metadata or {}
    message.metadata = {**metadata, MARK: {**metadata.get(MARK, {}), call_id: ids}}


def marked(context: RunContext[Any], call_id: str) -> list[str] | None:
    marks = [(message.metadata or {}).get(MARK, {}).get(call_id) for message in _latest(context)]
    return next(filter(None, reversed(marks)), None)


def call_of(context: RunContext[Any], call_id: str) -> ToolCallPart | None:
    """Returns the call as the model made it."""
    parts = [part for message in _latest(context)[:1] for part in message.parts if isinstance(part, ToolCallPart)]
    return next((part for part in parts if part.tool_call_id == call_id), None)


def answers(context: RunContext[Any]) -> Iterator[ToolReturnPart]:
    """Yields what this run has made of the calls of a response that it was started with."""
    if (latest := _latest(context)) and latest[0].run_id != context.run_id:
        for message in latest[1:]:
            if message.run_id == context.run_id:
                yield from (part for part in message.parts if isinstance(part, ToolReturnPart))


def _latest(context: RunContext[Any]) -> list[ModelMessage]:
    """Returns the last response, and the requests after it."""
    messages = context.messages
    for index in reversed(range(len(messages))):
        if isinstance(messages[index], ModelResponse):
            return messages[index:]
    return []
