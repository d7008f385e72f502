"""The body of a POST: a MIME multipart of an envelope and a message."""

import email
import email.message
import email.policy
import re
import secrets
from itertools import count
from typing import Any

from aiohttp import MultipartWriter

from strobe import acl
from strobe.acl.syntax import excerpt
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.serve.fipa.envelope import Envelope, read_envelope, write_envelope

MAX_HEADER_LENGTH = 1000
# It is by the line that `email` takes its time.
MAX_LINES = 100_000
# Python also has codecs that are no charsets, and some of those take quadratic time.
CHARSET = re.compile(r"utf-?8|utf-16(be|le)?|(us-)?ascii|iso-8859-\d\d?|(windows-|cp)125\d", re.ASCII | re.IGNORECASE)


class PlainHeaders(email.policy.Compat32):
    """Refuses long headers, over which `email` takes quadratic time, and RFC 2231 parameters, on which it trips."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        if sum(map(len, sourcelines)) > MAX_HEADER_LENGTH:
            raise ReadError(f"a MIME header is too large: the limit is {MAX_HEADER_LENGTH:,} bytes")
        name, value = super().header_source_parse(sourcelines)
        if name.lower() == "content-type" and "*" in value:
            raise ReadError("a Content-Type holds a '*': write its parameters plainly")
        return name, value


def read_packet(content_type: bytes, body: bytes) -> tuple[Envelope, Message]:
    first, second = _parts(content_type, body)
    envelope = read_envelope(_payload(first))
    # UTF-8 includes US-ASCII, which is FIPA's default.
    charset = envelope.charset or second.get_content_charset() or "UTF-8"
    try:
        if not CHARSET.fullmatch(charset):
            raise LookupError
        text = _payload(second).decode(charset)
    except LookupError:
        raise ReadError(f"the payload's encoding {excerpt(charset)} cannot be read; use UTF-8") from None
    except UnicodeDecodeError as error:
        raise ReadError(f"byte {error.start} of the message is not {charset}; give its payload-encoding") from None
    return envelope, acl.loads(text)


def write_packet(message: Message) -> MultipartWriter:
    payload = acl.dumps(message).encode()
    # JADE needs the boundary in quotes, which the "=" brings about, and Content-Type last in each part.
    packet = MultipartWriter("mixed", boundary=f"strobe={secrets.token_hex(16)}")
    for content, content_type in (
        (write_envelope(message, len(payload)), "application/xml"),
        (payload, "application/text; charset=UTF-8"),
    ):
        packet.append(content, {"Content-Type": content_type}).headers.pop("Content-Length", None)
    return packet


def _parts(content_type: bytes, body: bytes) -> list[email.message.Message]:
    if body.count(b"\n") + body.count(b"\r") - body.count(b"\r\n") > MAX_LINES:
        raise ReadError(f"the body has too many lines: the limit is {MAX_LINES:,}")
    made = count()

    def new_part(policy: "email.policy.Policy[Any]") -> email.message.Message:
        # The whole and its two parts. Counting them as they are made stops deep nesting too.
        if next(made) == 3:
            raise ReadError("the body has too many MIME parts: it should have an envelope and a message")
        return email.message.Message(policy)

    policy = PlainHeaders(message_factory=new_part)
    whole = email.message_from_bytes(b"Content-Type: %b\r\n\r\n%b" % (content_type, body), policy=policy)
    if whole.get_content_type() != "multipart/mixed" or not whole.get_boundary():
        raise ReadError("the Content-Type must be multipart/mixed, with a boundary")
    parts = list(whole.walk())[1:]
    if whole.defects or len(parts) != 2 or parts[0].is_multipart():
        raise ReadError("the body should be two MIME parts, an envelope and a message, and a closing boundary")
    return parts


def _payload(part: email.message.Message) -> bytes:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    return payload
