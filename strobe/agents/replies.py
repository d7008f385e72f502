"""The replies that the host makes in an agent's name, when a message is turned away or its turn fails.

A partner reads these, so they never hold a Python exception's text or a path. Its frames go to the log.
"""

import logging

from strobe.agents.message import Message, copies_of, is_scheme, revised, write_content
from strobe.errors import (
    EvalError,
    LimitError,
    NoReply,
    OutOfFuel,
    OutOfMemory,
    OutOfTotalMemory,
    Overloaded,
    ReadError,
    StoreError,
    StrobeError,
    UnknownAgent,
)
from strobe.faults import log_fault, logger_named
from strobe.values import Symbol

logger = logger_named("strobe.agents")

# Never answered, not even with a failure, or two agents would trade complaints for ever.
NOTICES = frozenset(
    {"ack", "answer", "executed", "inform", "agree", "refuse", "failure", "reject-proposal", "not-understood"}
)


class NotPermitted(StrobeError):
    """A message may not be sent, or the shared state may not be used."""


class Interrupted(StrobeError):
    """The call that was delivering messages was cancelled, or the society closed, while a turn was under way."""


class CutShort(StrobeError):
    """A program was let go on after a proposal, and its turn did not end. It does not go on a second time."""


class Dropped(StrobeError):
    """The conversation was closed for being unused, and its partner has not yet been told."""


class Damaged(StoreError):
    """One stored conversation cannot be read. The store itself still works."""


FAILURE_KINDS = (
    (OutOfTotalMemory, "overloaded"),
    (ReadError, "read-error"),
    (OutOfFuel, "out-of-fuel"),
    (OutOfMemory, "out-of-memory"),
    (LimitError, "limit-error"),
    (NotPermitted, "not-permitted"),
    (Overloaded, "overloaded"),
    (UnknownAgent, "unknown-agent"),
    (Interrupted, "interrupted"),
    (CutShort, "cut-short"),
    (Dropped, "conversation-closed"),
)


def log_message(number: int, message: Message) -> bool:
    """Logs a message at the DEBUG level, without its content. Returns whether that level is on."""
    if is_enabled := logger.isEnabledFor(logging.DEBUG):
        logger.debug("%d: %r -> %r: %r", number, message.sender, message.receiver, message.performative)
    return is_enabled


def objection(
    message: Message, performative: str, reason: str, *details: object, to_sender: bool = False, always: bool = False
) -> list[Message]:
    """The reply whose content is `(reason details ...)`, or none to a notice unless it is `always` due."""
    content = write_content([Symbol(reason), *details])
    if message.performative in NOTICES and not always:
        # The rest may quote the message.
        kind = next((each for each in details if isinstance(each, Symbol)), reason) if reason == "failure" else reason
        logger.info("%r dropped %r from %r: %s", message.receiver, message.performative, message.sender, kind)
        return []
    reply = (revised(message, reply_to=None) if to_sender else message).reply(performative, content)
    return copies_of(reply if is_scheme(message) else revised(reply, language="scheme"))


def failure(message: Message, error: Exception) -> list[Message]:
    """The `failure` that answers the message, or none to a notice. Logs the Python exception behind it, if any."""
    if (python_error := _python_error(error)) is not None:
        log_fault(logger, f"{message.receiver!r} failed on a message from {message.sender!r}", python_error)
    if not isinstance(error, StrobeError):
        return objection(message, "failure", "failure", Symbol("host-error"), "the agent's host failed")
    place = f"line {error.line}, column {error.column}: " if isinstance(error, ReadError) and error.line else ""
    # A partner is told only once that its conversation was dropped, so that must reach it and cannot go on for ever.
    details = Symbol(failure_kind(error)), place + error.message
    return objection(message, "failure", "failure", *details, always=isinstance(error, Dropped))


def unknown_receiver(message: Message) -> UnknownAgent:
    return UnknownAgent(f"no agent is named {message.receiver!r}")


def no_reply(question: Message) -> NoReply:
    return NoReply(f"{question.receiver!r} sent {question.sender!r} no reply to its {question.performative!r} message")


def undeliverable(message: Message, error: StrobeError) -> Message | None:
    """The `failure` for a message that no turn can take, or None if it is a notice."""
    return next(iter(failure(message, error)), None)


def failure_kind(error: Exception) -> str:
    blamed = _refusal(error) or error
    otherwise = "eval-error" if _python_error(error) is None else "host-error"
    return next((kind for error_type, kind in FAILURE_KINDS if isinstance(blamed, error_type)), otherwise)


def _refusal(error: Exception) -> StrobeError | None:
    """The cause, if one of Strobe's own host functions refused the guest. The failure then takes its kind."""
    cause = error.__cause__ if isinstance(error, StrobeError) else error
    return cause if isinstance(cause, NotPermitted | EvalError | Overloaded) else None


def _python_error(error: Exception) -> BaseException | None:
    if (refusal := _refusal(error)) is not None and refusal.__cause__ is None:
        return None
    return error.__cause__ if isinstance(error, StrobeError) else error
