"""What a turn may send. The evaluator belongs to the partner and is not trusted, so this is checked before a commit."""

from strobe._core import MessageTurn
from strobe.agents.languages import common_language, for_python
from strobe.agents.message import Message, assemble, forwarded, reply_parameters
from strobe.agents.replies import NOTICES, NotPermitted

# What may go to a message's `reply_to` even if that is out of reach.
REPLIES = NOTICES | {"propose"}


def guest_messages(result: object) -> list[Message]:
    """The messages in what the library returned. A guest that calls an old continuation can make that anything."""
    messages = []
    for parts in result if isinstance(result, list) else ():
        match parts:
            case (str(performative), str(sender), str(receiver), str(content), *language) if _is_language(language):
                if not (performative and sender and receiver):
                    raise NotPermitted("a message's performative, sender and receiver must not be empty")
                parameters = {"language": language[0]} if language else None
                messages.append(assemble(performative.lower(), sender, receiver, content, parameters))
            case _:
                return []
    return messages


def _is_language(rest: list[object]) -> bool:
    """Python's library names a message's language, and Scheme's does not."""
    return not rest or (len(rest) == 1 and type(rest[0]) is str)


def cleared(turn: MessageTurn, messages: list[Message]) -> list[Message]:
    """A copy for each receiver, in the agent's name. Raises NotPermitted or Overloaded if they may not be sent."""
    reply_to = turn.message.reply_to or (turn.partner,)
    sent: list[Message] = []
    others: list[Message] = []
    for message in messages:
        for copy in _addressed(turn, message, reply_to):
            # The reply needs no place: `ask` returns it, and in `run` it takes that of the message that it answers.
            if len(others) < len(sent) or copy.receiver not in reply_to:
                others.append(copy)
            sent.append(copy)
    if others:
        turn.kernel.state.mailbox.require_room(others, turn.partner)
    if turn.source is not None:
        turn.kernel.state.mailbox.require_bytes(sent, turn.partner)
    return sent


def _addressed(turn: MessageTurn, message: Message, reply_to: tuple[str, ...]) -> list[Message]:
    definition, partner = turn.agent.definition, turn.partner
    if message.sender not in (definition.name, None):
        raise NotPermitted(f"{definition.name} cannot send a message as {message.sender}")
    is_guests = definition.handler is None
    if not is_guests and message.receiver == partner and message.sender is not None and message.parameters is not None:
        return [message]  # as `Message.reply` makes it
    if not (addressees := message.receivers):
        raise NotPermitted(f"the {message.performative} message has no receiver")
    copies = []
    for addressee in addressees:
        parameters = message.parameters
        receivers: tuple[str, ...] = (addressee,)
        if addressee == partner and (parameters is None or is_guests):
            repeated = reply_parameters(turn.message)
            parameters = {**repeated, **parameters} if repeated and parameters else repeated or parameters
            # `Message.reply` has named them all already, and none should get two copies.
            receivers = tuple(name for name in reply_to if name == partner or name not in addressees)
        for receiver in receivers:
            if not (receiver in reply_to and message.performative in REPLIES):
                definition.require_reach(partner, receiver)
            copy = forwarded(message, definition.name, receiver, parameters)
            if is_guests and copy.language is None and common_language(turn.kernel.agents, [receiver], "") == "python":
                copy = for_python(copy)
            copies.append(copy)
    return copies
