"""Content between agents whose guest languages differ. A message that names no language is in its agent's."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from strobe.agents.message import Message, assemble, is_foreign, read_content, revised, write_call, write_data
from strobe.agents.state.society import AgentState
from strobe.errors import StrobeError
from strobe.values import Symbol

# The performatives whose content an agent runs.
EVALUATED = frozenset({"assertion", "order", "request", "query-ref", "query-if"})


def language_of(message: Message, usual: str) -> str:
    """The message's language, in lower case, for an agent of the `usual` one. It is empty if nobody knows it."""
    if (language := message.language) is not None:
        return language.lower()
    return "" if is_foreign(message) else usual


def common_language(agents: Mapping[str, AgentState], names: Iterable[str], otherwise: str) -> str:
    """What to write to these receivers. Python's handlers of protocols read Scheme, so that serves where both are."""
    definitions = [agents[name].definition for name in names if name in agents]
    spoken = {each.language for each in definitions if each.handler is None}
    return "scheme" if "scheme" in spoken else "python" if spoken else otherwise


def as_heard(message: Message, language: str) -> tuple[str, str | bool]:
    """An answer's content for that language's library, and its language or, for Scheme, whether it is that."""
    content, spoken = message.content or "", language_of(message, language)
    if language == "python":
        return content, spoken
    if spoken == "python":
        with suppress(StrobeError):
            return write_data(read_content(content, spoken), "a message"), True
    return content, spoken == "scheme"


def for_python(message: Message) -> Message:
    """What Scheme code has written, for an agent that speaks Python. It stays Scheme if it has no such form."""
    with suppress(StrobeError):
        datum = read_content(message.content or "")
        text = _source(datum) if message.performative in EVALUATED else write_data(datum, "a message", "python")
        if text is not None:
            return in_language(message, text, "python")
    return revised(message, language="scheme")


def in_language(message: Message, content: str, language: str) -> Message:
    parameters = {**(message.parameters or {}), "language": language}
    return assemble(message.performative, message.sender, message.receiver, content, parameters)


def _source(datum: object) -> str | None:
    """A string is Python already. A symbol is a name, and a list is a call whose arguments are constants."""
    match datum:
        case str():
            return datum
        case Symbol(name):
            return name if name.isidentifier() else None
        case [Symbol(name), *operands] if isinstance(datum, list) and name != "quote":
            arguments = [_constant(each) for each in operands]
            return None if [] in arguments else write_call(name, [each[0] for each in arguments], "python")
    return write_data(constant[0], "a message", "python") if (constant := _constant(datum)) else None


def _constant(expression: object) -> list[object]:
    """The expression's value in a list, which is empty if only Scheme could tell it."""
    match expression:
        case [Symbol("quote"), datum] if isinstance(expression, list):
            return [datum]
    return [] if isinstance(expression, Symbol | list) else [expression]
