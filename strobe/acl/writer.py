"""From a Message to the FIPA string form, as JADE accepts it, or to KQML's keyword form.

Only a plain ASCII word is written bare, so no value can be taken for syntax.
"""

import re
from collections.abc import Callable, Iterable

from strobe.acl.dates import write_date
from strobe.acl.vocabulary import (
    ACTS,
    OWN_FIELDS,
    OWN_ID,
    OWN_PERFORMATIVE,
    OWN_PRIORITY,
    OWN_PROTOCOL,
    PARAMETERS,
    TEXT_FIELDS,
    carrier_of,
)
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.trees import KQML, read_tree

CONSTITUENT = r"[\w.:/@+*?!<>=%&~$-]"
PLAIN_WORD = re.compile(rf"[A-Za-z]{CONSTITUENT}*", re.ASCII)
PLAIN_NAME = re.compile(r'[^\x00-\x20()"]+')
# Words and lists with single blanks between, which every KQML reader prints back as they were.
PLAIN_LIST = re.compile(rf"\(+{CONSTITUENT}+\)*(?: \(*{CONSTITUENT}+\)*)*", re.ASCII)


def write_fipa(message: Message) -> str:
    def agents(names: Iterable[str]) -> str:
        return _list("set", *(_identifier(message, name, _fipa_text) for name in names))

    parameters = {
        ":sender": message.sender and _identifier(message, message.sender, _fipa_text),
        ":receiver": agents(message.receivers) if message.receivers else None,
        ":reply-to": agents(message.reply_to) if message.reply_to else None,
        **_texts(message, _fipa_text),
    }
    if message.content is not None:
        parameters[":content"] = _fipa_string(message.content)
    if message.protocol is not None and not PLAIN_WORD.fullmatch(message.protocol):
        parameters[OWN_PROTOCOL] = parameters.pop(":protocol")
    if message.performative not in ACTS:
        parameters[OWN_PERFORMATIVE] = _fipa_text(message.performative)
    parameters.update(_user_defined(message, _fipa_text, mark="X-"))
    return _message(carrier_of(message.performative), parameters)


def write_kqml(message: Message) -> str:
    def agent(name: str) -> str:
        return _identifier(message, name, _kqml_text) if name in (message.addresses or ()) else _kqml_text(name)

    def agents(names: tuple[str, ...]) -> str:
        return agent(names[0]) if len(names) == 1 else _list("set", *map(agent, names))

    if not PLAIN_WORD.fullmatch(message.performative):
        raise ValueError(f"a KQML performative is a plain word, and {message.performative!r} is not")
    parameters = {
        ":sender": message.sender and agent(message.sender),
        ":receiver": agents(message.receivers) if message.receivers else None,
        ":reply-to": agents(message.reply_to) if message.reply_to else None,
        **_texts(message, _kqml_text),
    }
    if message.content is not None and _is_plain_list(message.content):
        parameters[":content"] = message.content
    parameters.update(_user_defined(message, _kqml_text, mark=""))
    return _message(message.performative, parameters)


def _texts(message: Message, write: Callable[[str], str]) -> dict[str, str]:
    values = {keyword: getattr(message, field) for keyword, field in {**TEXT_FIELDS, OWN_ID: "id"}.items()}
    written = {keyword: write(value) for keyword, value in values.items() if value is not None}
    if message.reply_by is not None:
        written[":reply-by"] = write_date(message.reply_by)
    if message.priority is not None:
        written[OWN_PRIORITY] = str(message.priority)
    return written


def _user_defined(message: Message, write: Callable[[str], str], *, mark: str) -> dict[str, str]:
    written: dict[str, str] = {}
    for name, value in (message.user_parameters or {}).items():
        if not PLAIN_NAME.fullmatch(name) or name.lower() == "x-":
            raise ValueError(f"{name!r} cannot name a parameter: use a word with no blank, quote or parenthesis")
        keyword = f":{name}" if name.startswith(("X-", "x-")) else f":{mark}{name}"
        if keyword in written or keyword.lower() in (*PARAMETERS, *OWN_FIELDS):
            raise ValueError(f"{name!r} cannot name a user-defined parameter: {keyword} is taken")
        written[keyword] = write(value)
    return written


def _identifier(message: Message, name: str, write: Callable[[str], str]) -> str:
    urls = (message.addresses or {}).get(name)
    addresses = (":addresses", _list("sequence", *map(write, urls))) if urls else ()
    return _list("agent-identifier", ":name", write(name), *addresses)


def _message(act: str, parameters: dict[str, str | None]) -> str:
    return _list(act, *(f"{keyword} {value}" for keyword, value in parameters.items() if value))


def _list(*items: str) -> str:
    return f"({' '.join(items)})"


def _fipa_text(text: str) -> str:
    return text if PLAIN_WORD.fullmatch(text) else _fipa_string(text)


def _fipa_string(text: str) -> str:
    # A final backslash would escape the closing quote, and FIPA has no way to escape a backslash.
    return f'#{len(text.encode())}"{text}' if text.endswith("\\") else _quoted(text)


def _kqml_text(text: str) -> str:
    if PLAIN_WORD.fullmatch(text):
        return text
    # Readers disagree about backslashes in a quoted string, but not in a counted one.
    return f'#{len(text)}"{text}' if "\\" in text else _quoted(text)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _is_plain_list(text: str) -> bool:
    if len(text) > 10_000 or not PLAIN_LIST.fullmatch(text):
        return False
    try:
        # Read at the depth that it will have in the message.
        return len(read_tree(f"({text})", KQML).items) == 1
    except ReadError:
        return False
