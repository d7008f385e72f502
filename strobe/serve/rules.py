"""The fixed limits of every server, and the checks that do not depend on a protocol."""

from enum import IntEnum
from http import HTTPStatus

from strobe.agents.message import Message
from strobe.faults import content_logger, logger_named, logs_content
from strobe.serve.access import Refusal

# The bytes of a request: by default, and at most.
DEFAULT_SIZE = 1 << 20
LARGEST_SIZE = 16 << 20
MAX_NAME_LENGTH = 500
# Beyond this a sender is told to try again, so that waiting messages cannot fill the memory.
MAX_WAITING = 1000
# So that one partner cannot take all of those places.
MAX_WAITING_FROM_ONE = 100
# What a waiting message counts for besides its text.
ALLOWANCE = 1024
SECONDS_TO_READ = 30
SECONDS_TO_FINISH = 5
SECONDS_TO_KEEP_ALIVE = 75
HEADERS_OF_REFUSALS = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.METHOD_NOT_ALLOWED: {"Allow": "POST"},
}
CONFLICT = "another process has changed this conversation, so nothing of this was kept: send it again"
NAME_RULE = f"a name of up to {MAX_NAME_LENGTH} printable characters"

logger = logger_named("strobe.serve")


class Claim(IntEnum):
    """How well a server knows where a message should go. Of those that serve one society, the best carries it."""

    LAST_RESORT = 1  # nobody else would take it, so its sender must be told
    CALLER = 2  # its receiver may call
    ADDRESS = 3  # its receiver is a FIPA partner
    RECENT = 4  # its receiver has called in that conversation; the number of that request is added, so the latest wins
    AWAITED = 1 << 62  # and is doing so now


def log_message(message: Message) -> None:
    log_traffic(message.content, "%r -> %r: %.60r", message.sender, message.receiver, message.performative)


def log_traffic(content: str | None, heading: str, *arguments: object) -> None:
    """Logs one line for a message or a call. It has the content, short and escaped, only if that was asked for."""
    if logs_content():
        content_logger.debug(f"{heading} %.200r", *arguments, content)
    else:
        logger.info(heading, *arguments)


def loggable(reason: str) -> str:
    """Returns a reason without the details after its colon, which may quote a partner, unless content is logged."""
    return reason if logs_content() else reason.partition(": ")[0]


def is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and text.isprintable()


def weight_of(message: Message) -> int:
    """Returns about how much memory a waiting message takes, in characters."""
    # A reply repeats the partner's own parameters, which can be as long as any content.
    parameters = (message.conversation_id, message.in_reply_to, message.language, message.ontology, message.protocol)
    texts = (message.performative, message.receiver, message.content, *parameters)
    return sum(len(text) for text in texts if text is not None) + ALLOWANCE


def check_encoding(content_encoding: str | None) -> None:
    if (content_encoding or "identity").lower() != "identity":
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the body must not be compressed")


def check_waiting(count: int) -> None:
    if count >= MAX_WAITING_FROM_ONE:
        cause = f"too many messages of this sender are waiting: the limit is {MAX_WAITING_FROM_ONE}"
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, cause)


def large_body(size: int, max_size: int) -> Refusal:
    cause = f"the request is too large: {size:,} bytes, and the limit is {max_size:,}"
    return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)


def late_body() -> Refusal:
    return Refusal(HTTPStatus.REQUEST_TIMEOUT, f"the body did not arrive in {SECONDS_TO_READ} seconds")
