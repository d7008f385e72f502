"""Translates between A2A's messages and Strobe's. Values travel as text, because a data part holds only doubles."""

from collections.abc import Iterable
from typing import Any

from a2a import types

from strobe.agents.message import Message, write_call
from strobe.errors import ReadError
from strobe.integrations.output import encodable
from strobe.serve import rules

# From here on, a double may be a rounded integer.
FIRST_INEXACT = 2**53
AGENT = types.Role.ROLE_AGENT
HEARD_METADATA = ("performative", "language", "in_reply_to", "fork_from")
SHAPE = (
    'a message is text parts, or one data part {"call": NAME, "arguments": [...]}; '
    "an answer to a request for approval needs that task's taskId"
)


def read_message(incoming: types.Message, caller: str, agent: str, language: str) -> tuple[Message, str | None]:
    """Returns the message and the context that it asks to start from, or raises ReadError with what to change.

    A call on data is written in `language`, which is the agent's.
    """
    if not rules.is_name(context_id := incoming.context_id):
        raise ReadError(f"the contextId must be {rules.NAME_RULE}")
    fields = _metadata(incoming) if incoming.HasField("metadata") else {}
    performative, parent = fields.pop("performative", "order"), fields.pop("fork_from", None)
    fields.update(conversation_id=context_id, id=incoming.message_id or None)
    return Message(performative, sender=caller, receiver=agent, content=_content(incoming, language), **fields), parent


def write_reply(
    text: str, output: str = "", reply: Message | None = None, others: Iterable[Message] = ()
) -> types.Message:
    """Returns a message whose parts are `text`, what was displayed, and each of the agent's other messages."""
    message = types.Message(role=AGENT)
    message.parts.add(text=encodable(text))
    if output:
        message.parts.add(text=output).metadata["output"] = True
    for other in others:
        message.parts.add(text=encodable(other.content or "")).metadata.update(_description(other))
    # Metadata is slow to write and to read as JSON, so the usual reply has none.
    if reply is not None and (reply.performative != "executed" or reply.reply_with is not None):
        message.metadata.update(_description(reply))
    return message


def _description(message: Message) -> dict[str, str]:
    question = {} if message.reply_with is None else {"reply_with": message.reply_with}
    return {"performative": encodable(message.performative), **question}


def _metadata(incoming: types.Message) -> dict[str, Any]:
    fields = {name: incoming.metadata[name] for name in HEARD_METADATA if name in incoming.metadata}
    for name, value in fields.items():
        if not (isinstance(value, str) and rules.is_name(value)):
            raise ReadError(f"the metadata's {name} must be {rules.NAME_RULE}")
    return fields


def _content(incoming: types.Message, language: str) -> str:
    if len(incoming.parts) == 1 and (text := incoming.parts[0].text):
        return str(text)
    kinds = [part.WhichOneof("content") for part in incoming.parts]
    if set(kinds) == {"text"}:
        return "\n".join([part.text for part in incoming.parts])
    match exact(incoming.parts[0].data) if kinds == ["data"] else None:
        case {"call": str(name), **rest} if name and set(rest) <= {"arguments"}:
            if isinstance(arguments := rest.get("arguments", []), list):
                return write_call(name, arguments, language)
    raise ReadError(SHAPE)


def exact(value: Any) -> Any:
    """Converts a protobuf `Value`, in which 3 has become 3.0, so a whole number is taken as an integer."""
    match value.WhichOneof("kind"):
        case "number_value":
            if not abs(number := value.number_value) < FIRST_INEXACT:
                raise ReadError(f"a data part cannot hold {number:g} exactly: send the call as source, in a text part")
            return int(number) if number.is_integer() else number
        case "list_value":
            return [exact(each) for each in value.list_value.values]
        case "struct_value":
            return {name: exact(each) for name, each in sorted(value.struct_value.fields.items())}
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
    return None
