"""The answers to messages that a protocol has no place for.

`(out-of-turn ACT)` says that the exchange goes on without that message, so a duplicate spoils nothing. Any other
not-understood ends the exchange. None is ever answered, so two agents cannot trade them for ever.
"""

from strobe.agents.message import Message, assemble, is_scheme, reply_parameters, write_content
from strobe.agents.replies import logger
from strobe.values import Symbol

# Each of these ends an exchange, so one that finds none has had its wish.
LAST_WORDS = frozenset({"refuse", "failure", "reject-proposal", "not-understood"})


def answer(message: Message, performative: str, *words: str) -> Message:
    """A reply from the host, whose content is a list of symbols whatever the message's language."""
    parameters = reply_parameters(message)
    if not is_scheme(message):
        parameters = {**(parameters or {}), "language": "scheme"}
    content = write_content([Symbol(word) for word in words])
    return assemble(performative, message.receiver, message.sender, content, parameters)


def out_of_turn(message: Message) -> list[Message]:
    logger.info("%r got %r out of turn from %r", message.receiver, message.performative, message.sender)
    return [answer(message, "not-understood", "out-of-turn", message.performative)]


def without_exchange(message: Message) -> list[Message]:
    logger.info("%r got %r from %r outside any exchange", message.receiver, message.performative, message.sender)
    if message.performative in LAST_WORDS:
        return []
    return [answer(message, "not-understood", "no-such-conversation", message.performative)]


def lets_exchange_go_on(not_understood: Message) -> bool:
    return (not_understood.content or "").startswith("(out-of-turn ")
