"""The content of a directory search in FIPA's agent-management ontology (SC00023), in the language SL0.

A service is a `service-description` of that `type`. Its other parameters, such as `ownership`, count as properties.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from strobe.agents.entries import Entry, Properties, Scalar, Search, values_of
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.trees import FIPA, Atom, Group, Node, read_tree

LANGUAGE = "fipa-sl0"
ONTOLOGY = "FIPA-Agent-Management"

MAX_RESULTS = 100  # agents
MAX_SEARCH_LENGTH = 64 << 10
MAX_RESULT_LENGTH = 512 << 10
MAX_TEMPLATES = 16

WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_@.:/+-]*")
INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
FLOAT = re.compile(r"[+-]?([0-9]{1,19}\.[0-9]{0,30}|\.[0-9]{1,30}|[0-9]{1,19})([eE]-[0-9]{1,3}|[eE]\+?[0-9]{1,2})?")
# The parameters that an agent's description has in common with a service's.
COMMON = ("protocols", "ontologies", "languages")


class Query(NamedTuple):
    """A search as it arrives. An agent matches if it has the name, and an entry for each of the searches."""

    action: str  # its text, which the answer repeats
    name: str | None
    searches: list[Search]
    max_results: int


class Objection(Exception):
    """A request is answered with this performative and one of FIPA's exception predicates."""

    def __init__(self, performative: str, predicate: str, argument: str | None = None) -> None:
        super().__init__(predicate if argument is None else f"({predicate} {_string(argument[:200])})")
        self.performative, self.proposition = performative, self.args[0]


def is_management(message: Message) -> bool:
    return (message.ontology or "").lower() == ONTOLOGY.lower()


# The one who searches


def write_search(directory: str, search: Search) -> str:
    """What arrives as a property but is a parameter of a service is asked for as that parameter."""
    parameters, properties = "" if search.service is None else f" :type {_string(search.service)}", {}
    for name, value in search.properties.items():
        texts = [_string(str(each)) for each in values_of(value)]
        if name.lower() in COMMON:
            parameters += f" :{name.lower()} (set {' '.join(texts)})"
        elif name.lower() == "ownership" and texts:
            parameters += f" :ownership {texts[0]}"
        elif name.lower() != "name":  # which may be either, so `read_result` matches it
            properties[name] = value
    service = f"(service-description{parameters}{_write_properties(properties)})"
    constraints = f"(search-constraints :max-results {MAX_RESULTS})"
    return (
        f"((action {_identifier(directory)} (search (df-agent-description :services (set {service})) {constraints})))"
    )


def read_result(content: str, search: Search) -> list[Entry]:
    """The entries that match, since a result has all the services of each agent. Raises ReadError."""
    match _frame(_expression(content, MAX_RESULT_LENGTH)):
        case ("result", [_, found]):
            entries = [entry for each in _members(found)[:MAX_RESULTS] for entry in _entries(each)]
            return search.among(entries)
    raise ReadError("expected (result ACTION DESCRIPTIONS)")


def _entries(description: Node) -> Iterator[Entry]:
    parameters = _parameters(description, "df-agent-description")
    if "name" not in parameters:
        raise ReadError("an agent's description has no name")
    name = _agent_name(parameters["name"])
    for each in _members(parameters.get("services")):
        service, properties = _service(each)
        if service is not None:
            yield Entry(name, service, properties)


# The directory


def read_query(message: Message) -> Query:
    """Raises Objection unless the message is a request for a search."""
    content = message.content or ""
    if message.performative != "request":
        raise Objection("not-understood", "unsupported-act", message.performative)
    if not (message.language or "").lower().startswith("fipa-sl"):
        raise Objection("not-understood", "unsupported-value", "language")
    if not is_management(message):
        raise Objection("not-understood", "unsupported-value", "ontology")
    try:
        match _frame(action := _expression(content, MAX_SEARCH_LENGTH)):
            case ("action", [_, act]):
                function, arguments = _frame(act)
            case _:
                raise ReadError("expected (action AGENT ACT)")
        if function != "search":
            raise Objection("refuse", "unsupported-function", function)
        if not 1 <= len(arguments) <= 2:
            raise ReadError("search takes a description and constraints")
        return _query(content[action.start : action.end], *arguments)
    except ReadError as error:
        raise Objection("not-understood", "unrecognised-value", f"content: {error.message}") from None


def write_result(query: Query, found: Iterable[tuple[str, Sequence[str], Iterable[Entry]]]) -> str:
    """`found` has each agent's name, addresses and entries. Those that would make the text too long are left out."""
    descriptions: list[str] = []
    room = MAX_RESULT_LENGTH - len(query.action) - len("((result  (sequence)))")
    for name, addresses, entries in found:
        if len(descriptions) == query.max_results:
            break
        services = "".join(
            f" (service-description :name {_string(service)} :type {_string(service)}{_write_properties(properties)})"
            for _, service, properties in entries
        )
        descriptions.append(f" (df-agent-description :name {_identifier(name, addresses)} :services (set{services}))")
        if (room := room - len(descriptions[-1])) < 0:
            descriptions.pop()
            break
    return f"((result {query.action} (sequence{''.join(descriptions)})))"


def _query(action: str, template: Node, constraints: Node | None = None) -> Query:
    parameters = _parameters(template, "df-agent-description")
    if len(templates := _members(parameters.get("services"))) > MAX_TEMPLATES:
        raise ReadError(f"a search names at most {MAX_TEMPLATES} services")
    searches = [Search(*_service(each)) for each in templates]
    searches += [Search(None, {name: _values(parameters[name])}) for name in COMMON if name in parameters]
    limits = {} if constraints is None else _parameters(constraints, "search-constraints")
    # FIPA's default is one result, and a negative number asks for all.
    if not INTEGER.fullmatch(count := _text(limits["max-results"]) if "max-results" in limits else "1"):
        raise ReadError("max-results is an integer")
    most = int(count)
    name = _agent_name(parameters["name"]) if "name" in parameters else None
    return Query(action, name, searches, most if 0 <= most < MAX_RESULTS else MAX_RESULTS)


# Reading


def _expression(content: str, longest: int) -> Group:
    if len(content) > longest:
        raise ReadError(f"it is longer than {longest:,} characters")
    try:
        items = read_tree(content, FIPA).items
    except UnicodeError:
        raise ReadError("it is not Unicode text") from None
    if len(items) != 1 or not isinstance(items[0], Group):
        raise ReadError("expected a list of one expression")
    return items[0]


def _frame(node: Node) -> tuple[str, list[Node]]:
    if not (isinstance(node, Group) and node.items and isinstance(head := node.items[0], Atom)):
        raise ReadError("expected a list that starts with a word")
    return head.text.lower(), node.items[1:]


def _parameters(node: Node, *kinds: str) -> dict[str, Node]:
    kind, items = _frame(node)
    names = [_text(name).lower() for name in items[::2]]
    if kind not in kinds or len(items) % 2 or not all(name.startswith(":") for name in names):
        raise ReadError(f"expected ({kinds[0]} :NAME VALUE ...)")
    return {name[1:]: value for name, value in zip(names, items[1::2], strict=True)}


def _members(node: Node | None) -> list[Node]:
    kind, items = ("set", []) if node is None else _frame(node)
    if kind not in ("set", "sequence"):
        raise ReadError("expected a set or a sequence")
    return items


def _text(node: Node | None) -> str:
    if not isinstance(node, Atom) or not node.text:
        raise ReadError("expected a word or a string")
    return node.text


def _agent_name(node: Node) -> str:
    return _text(_parameters(node, "agent-identifier").get("name"))


def _service(node: Node) -> tuple[str | None, Properties]:
    parameters = _parameters(node, "service-description")
    labels = [_text(parameters[each]) for each in ("type", "name") if each in parameters]
    service = labels[0].lower() if labels else None
    found = {name: _values(parameters[name]) for name in ("ownership", *COMMON) if name in parameters}
    if labels and labels[-1].lower() != service:
        found["name"] = [labels[-1]]
    for each in _members(parameters.get("properties")):
        # The second is JADE's form for several values.
        fields = _parameters(each, "property", "multi-value-property")
        if "value" in fields:
            found.setdefault(_text(fields.get("name")).lower(), []).extend(_values(fields["value"]))
    return service, {name: values[0] if len(values) == 1 else values for name, values in found.items() if values}


def _values(node: Node) -> list[Scalar]:
    """A value that is a term of its own, such as an agent's identifier, is left out."""
    if isinstance(node, Atom):
        return [_scalar(node)]
    kind, items = _frame(node)
    return [_scalar(each) for each in items if isinstance(each, Atom)] if kind in ("set", "sequence") else []


def _scalar(atom: Atom) -> Scalar:
    if atom.is_string:
        return atom.text
    if INTEGER.fullmatch(atom.text):
        return int(atom.text)
    return float(atom.text) if FLOAT.fullmatch(atom.text) else {"true": True, "false": False}.get(atom.text, atom.text)


# Writing


def _identifier(name: str, addresses: Sequence[str] = ()) -> str:
    listed = f" :addresses (sequence {' '.join(map(_string, addresses))})" if addresses else ""
    return f"(agent-identifier :name {_string(name)}{listed})"


def _write_properties(properties: Properties) -> str:
    written = [
        f" (property :name {_string(name)} :value {_string(each) if isinstance(each, str) else str(each).lower()})"
        for name, value in properties.items()
        for each in values_of(value)
    ]
    return f" :properties (set{''.join(written)})" if written else ""


def _string(text: str) -> str:
    if WORD.fullmatch(text) and text.lower() not in ("true", "false"):
        return text
    # SL has no escape for a backslash, so one before a quote could end the string.
    if text.endswith("\\") or '\\"' in text:
        return f'#{len(text.encode(errors="replace"))}"{text}'
    return '"' + text.replace('"', '\\"') + '"'
