"""A platform's notice that it could not deliver a message, which comes from its Agent Management System (AMS)."""

import re

from strobe import acl
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.serve.fipa.names import folded

# JADE writes ((action SENDER (ACLMessage)) (MTS-error RECEIVER (internal-error "REASON"))), and escapes no reason.
MTS_ERROR = re.compile(
    r'\(\s*MTS-error\s*\(\s*agent-identifier\s+:name\s+(?P<name>"(?:\\.|[^"\\])*+"|[^\s()]+)', re.IGNORECASE
)
REASON = re.compile(r'\(\s*internal-error\s+"?([^"]{1,300})', re.IGNORECASE)


def read_delivery_failure(sender: str, message: Message) -> tuple[str, str] | None:
    """Returns whom a message that awaits a reply did not reach, and why, or None if `message` is no such notice."""
    if message.performative != "failure" or message.in_reply_to is None or not folded(sender).startswith("ams@"):
        return None
    if (error := MTS_ERROR.search(content := message.content or "")) is None:
        return None
    try:
        receiver = acl.loads(f"(failure :sender (agent-identifier :name {error['name']}))").sender
    except ReadError:
        return None
    reason = REASON.search(content, error.end())
    return receiver or "", reason[1] if reason else "its platform could not deliver the message"


def platform_of(name: str) -> str:
    """Returns what follows the last `@` of a name, folded, or "" if the name has no platform."""
    return folded(name.rpartition("@")[2]) if "@" in name else ""
