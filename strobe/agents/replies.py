"""The replies that the host makes in an agent's name, when a message is turned away or its turn fails.

A partner reads these, so they never hold a Python exception's text or a path. That goes to the log.
"""

import logging

from strobe.agents.content import write_content
from strobe.agents.message import Message, copies_of, is_scheme, reply_parameters, revised
from strobe.errors import (
    EvalError,
    LimitError,
    OutOfFuel,
    OutOfMemory,
    Overloaded,
    ReadError,
    StrobeError,
    UnknownAgent,
)
from strobe.faults import log_fault
from strobe.values import Symbol

logger = logging.getLogger("strobe.agents")

# Never answered, not even with a failure, or two agents would trade complaints for ever.
NOTICES = frozenset(
    {"ack", "answer", "executed", "inform", "agree", "refuse", "failure", "reject-proposal", "not-understood"}
)


class NotPermitted(StrobeError):
    """A message may not be sent, or the shared state may not be used."""


class Interrupted(StrobeError):
    """The call that was delivering messages was cancelled, or the society closed, while a turn was under way."""


FAILURE_KINDS = (
    (ReadError, "read-error"),
    (OutOfFuel, "out-of-fuel"),
    (OutOfMemory, "out-of-memory"),
    (LimitError, "limit-error"),
    (NotPermitted, "not-permitted"),
    (Overloaded, "overloaded"),
    (UnknownAgent, "unknown-agent"),
    (Interrupted, "interrupted"),
)


def objection(
    message: Message, performative: str, reason: str, *details: object, to_sender: bool = False
) -> list[Message]:
    """The reply whose content is `(reason details ...)`, or none to a notice."""
    content = write_content([Symbol(reason), *details])
    if message.performative in NOTICES:
        logger.info("%r dropped %r from %r: %s", message.receiver, message.performative, message.sender, content)
        return []
    reply = (revised(message, reply_to=None) if to_sender else message).reply(performative, content)
    if not is_scheme(message):
        reply._parameters = {**(reply_parameters(message) or {}), "language": "scheme"}
    return copies_of(reply)


def failure(message: Message, error: Exception) -> list[Message]:
    python_error = error.__cause__ if isinstance(error, StrobeError) else error
    # A refusal by one of Strobe's own host functions is the guest's fault, and keeps its kind.
    refusal = python_error if isinstance(python_error, NotPermitted | EvalError | Overloaded) else None
    if refusal is not None and refusal.__cause__ is None:
        python_error = None
    if python_error is not None:
        log_fault(logger, f"{message.receiver!r} failed on a message from {message.sender!r}", python_error)
    if not isinstance(error, StrobeError):
        return objection(message, "failure", "failure", Symbol("host-error"), "the agent's host failed")
    otherwise = "eval-error" if python_error is None else "host-error"
    kind = next((kind for error_type, kind in FAILURE_KINDS if isinstance(refusal or error, error_type)), otherwise)
    place = f"line {error.line}, column {error.column}: " if isinstance(error, ReadError) and error.line else ""
    return objection(message, "failure", "failure", Symbol(kind), place + error.message)
