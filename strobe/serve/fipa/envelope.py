"""The XML envelope that goes before a message: who it is from and for, and how it is encoded."""

from datetime import UTC, datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, TreeBuilder, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from strobe.acl.dates import write_date
from strobe.acl.syntax import excerpt
from strobe.agents.message import Message
from strobe.errors import ReadError

STRING_FORM = "fipa.acl.rep.string.std"
MAX_SIZE = 256 << 10
MAX_DEPTH = 32


class Envelope(NamedTuple):
    sender: str | None
    sender_addresses: list[str]
    receivers: list[str]
    charset: str | None


class ShallowBuilder(TreeBuilder):
    _depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ReadError(f"the envelope is nested too deeply: the limit is {MAX_DEPTH}")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def read_envelope(xml: bytes) -> Envelope:
    root = _parse(xml)
    if root.tag != "envelope" or root.find("params") is None:
        raise ReadError("the first part is not an <envelope> that holds <params>")
    # Each relay adds a <params> with a higher index, which overrides the fields that it has.
    newest_first = sorted(root.findall("params"), key=_index, reverse=True)

    def field(path: str) -> list[str]:
        found = ([(each.text or "").strip() for each in params.iterfind(path)] for params in newest_first)
        return next((texts for texts in found if any(texts)), [])

    for form in field("acl-representation"):
        if form.lower() != STRING_FORM:
            raise ReadError(f"the message is in the representation {excerpt(form)}; only {STRING_FORM} is read")
    return Envelope(
        sender=next(iter(field("from/agent-identifier/name")), None),
        sender_addresses=field("from/agent-identifier/addresses/url"),
        receivers=field("intended-receiver/agent-identifier/name") or field("to/agent-identifier/name"),
        charset=next(iter(field("payload-encoding")), None),
    )


def write_envelope(message: Message, payload_length: int) -> bytes:
    """Returns the envelope of a message in UTF-8 that has a sender and one receiver."""
    root = Element("envelope")
    params = SubElement(root, "params", index="1")

    def add_agent(role: str, name: str | None) -> None:
        if name is None or not name.isprintable():
            raise ValueError(f"an envelope cannot hold the name {name!r}")
        agent = SubElement(SubElement(params, role), "agent-identifier")
        SubElement(agent, "name").text = name
        addresses = SubElement(agent, "addresses")
        for url in (message.addresses or {}).get(name, ()):
            SubElement(addresses, "url").text = url

    add_agent("to", message.receiver)
    add_agent("from", message.sender)
    SubElement(params, "acl-representation").text = STRING_FORM
    SubElement(params, "payload-length").text = str(payload_length)
    SubElement(params, "payload-encoding").text = "UTF-8"
    SubElement(params, "date").text = write_date(datetime.now(UTC))
    add_agent("intended-receiver", message.receiver)
    # ASCII with character references, since JADE reads this part a byte at a time.
    xml: bytes = tostring(root, encoding="us-ascii")
    return b'<?xml version="1.0"?>\n' + xml


def _parse(xml: bytes) -> Element:
    if len(xml) > MAX_SIZE:
        raise ReadError(f"the envelope is too large: {len(xml):,} bytes, and the limit is {MAX_SIZE:,}")
    parser = DefusedXMLParser(target=ShallowBuilder(), forbid_dtd=True)
    try:
        parser.feed(xml.strip())
        root: Element = parser.close()
    except DefusedXmlException:
        raise ReadError("the envelope has a DOCTYPE, which is not allowed") from None
    except ParseError as error:
        raise ReadError(f"the envelope is not well-formed XML: {error}") from None
    except (LookupError, ValueError):
        raise ReadError("the envelope declares an encoding that cannot be read; use UTF-8") from None
    return root


def _index(params: Element) -> int:
    index = params.get("index", "1")
    try:
        return int(index)
    except ValueError:
        raise ReadError(f"the index of the envelope's <params> is no integer: {excerpt(index)}") from None
