"""From the tree of a FIPA or KQML message to a Message.

Both forms may give an agent as a bare name or as an agent identifier, and any text as a word, a string or a list.
Whatever could be read in two ways, such as a repeated parameter, is an error.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from strobe.acl.dates import read_date
from strobe.acl.syntax import excerpt
from strobe.acl.vocabulary import ACTS, OWN_FIELDS, OWN_PRIORITY, PARAMETERS, TEXT_FIELDS, carrier_of
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.trees import FIPA, Atom, Dialect, Group, Node, error_at, read_tree


def read_message(text: str, dialect: Dialect) -> Message:
    return Reader(text, dialect).message(read_tree(text, dialect))


class Reader:
    def __init__(self, source: str, dialect: Dialect) -> None:
        self._source = source
        self._is_fipa = dialect is FIPA
        self._addresses: dict[str, dict[str, None]] = {}

    def message(self, tree: Group) -> Message:
        act = self._act(tree)
        fields: dict[str, Any] = {}
        user_parameters: dict[str, str] = {}
        for keyword, value in self._pairs(tree):
            name = keyword.text.lower()
            if name == OWN_PRIORITY.lower():
                self._put(fields, "priority", self._integer(value), keyword)
            elif field := TEXT_FIELDS.get(name) or OWN_FIELDS.get(name):
                self._put(fields, field, self._text(value), keyword)
            elif name == ":sender":
                self._put(fields, "sender", self._agent(value), keyword)
            elif name in (":receiver", ":reply-to"):
                self._put(fields, "receivers" if name == ":receiver" else "reply_to", self._agents(value), keyword)
            elif name == ":reply-by":
                self._put(fields, "reply_by", self._date(value), keyword)
            else:
                self._put(user_parameters, self._user_defined(keyword), self._text(value), keyword)
        # A platform that answers by changing the act of a copy leaves the old performative in it.
        carried = fields.pop("performative", "").lower()
        return Message(
            carried if carried and carrier_of(carried) == act else act,
            user_parameters=user_parameters,
            addresses=self._addresses,
            **fields,
        )

    def _act(self, tree: Group) -> str:
        act = _head(tree)
        if act is None or act.startswith(":"):
            raise self._error(tree.items[0] if tree.items else tree, "a message starts with its performative, a word")
        hyphenated = act.replace("_", "-")
        return hyphenated if self._is_fipa and hyphenated in ACTS else act

    def _pairs(self, group: Group) -> Iterator[tuple[Atom, Node]]:
        rest = iter(group.items[1:])
        for keyword in rest:
            if isinstance(keyword, Group) or keyword.is_string or not keyword.text.startswith(":"):
                found = excerpt(self._text(keyword))
                raise self._error(keyword, f"expected a :parameter, not {found}; quote a value that holds blanks")
            value = next(rest, None)
            if value is None or _word(value) in PARAMETERS:
                raise self._error(keyword, f"{excerpt(keyword.text)} has no value")
            yield keyword, value

    def _put(self, fields: dict[str, Any], field: str, value: object, keyword: Atom) -> None:
        if field in fields:
            raise self._error(keyword, f"{excerpt(keyword.text)} is given twice")
        fields[field] = value

    def _user_defined(self, keyword: Atom) -> str:
        name = keyword.text[1:]
        if name in ("", "X-", "x-"):
            raise self._error(keyword, "this parameter has no name")
        if self._is_fipa and not name.startswith(("X-", "x-")):
            close = get_close_matches(keyword.text[:40].lower(), PARAMETERS, n=1, cutoff=0.8)
            hint = f"did you mean {close[0]}?" if close else "a user-defined one starts with :X-"
            raise self._error(keyword, f"unknown parameter {excerpt(keyword.text)}; {hint}")
        return name

    def _text(self, node: Node) -> str:
        return node.text if isinstance(node, Atom) else self._source[node.start : node.end]

    def _integer(self, node: Node) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,100}", self._text(node)):
            raise self._error(node, f"{excerpt(self._text(node))} is no integer")
        return int(self._text(node))

    def _date(self, node: Node) -> datetime:
        try:
            return read_date(self._text(node))
        except ValueError as error:
            raise self._error(node, f"{excerpt(self._text(node))} is no date: {error}") from None

    def _agents(self, node: Node) -> list[str]:
        members = node.items[1:] if isinstance(node, Group) and _head(node) == "set" else [node]
        return [self._agent(member) for member in members]

    def _agent(self, node: Node) -> str:
        """Gives its name, and notes its addresses."""
        if isinstance(node, Atom):
            if not node.text:
                raise self._error(node, "an agent's name must not be empty")
            return node.text
        if _head(node) != "agent-identifier":
            raise self._error(node, "expected a name or (agent-identifier :name ...); receivers go in a (set ...)")
        slots: dict[str, Node] = {}
        for keyword, value in self._pairs(node):
            slot = keyword.text.lower()
            if slot not in (":name", ":addresses", ":resolvers") and not slot.startswith(":x-"):
                raise self._error(keyword, f"an agent identifier has no slot {excerpt(keyword.text)}")
            self._put(slots, slot, value, keyword)
        if not isinstance(slots.get(":name"), Atom):
            raise self._error(node, "an agent identifier needs a :name, which is a word or a string")
        name = self._agent(slots[":name"])
        if ":addresses" in slots:
            self._addresses.setdefault(name, {}).update(dict.fromkeys(self._urls(slots[":addresses"])))
        return name

    def _urls(self, node: Node) -> list[str]:
        if isinstance(node, Group) and _head(node) == "sequence":
            urls = [item.text for item in node.items[1:] if isinstance(item, Atom) and item.text]
            if len(urls) == len(node.items) - 1:
                return urls
        raise self._error(node, "expected (sequence URL ...)")

    def _error(self, node: Node, problem: str) -> ReadError:
        return error_at(self._source, node.start, problem)


def _word(node: Node) -> str | None:
    return node.text.lower() if isinstance(node, Atom) and not node.is_string else None


def _head(group: Group) -> str | None:
    return _word(group.items[0]) if group.items else None
