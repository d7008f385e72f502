"""What the operator reads: one line for each event, in which a partner's text is short and escaped."""

import logging

from aiohttp.http import HttpProcessingError

from strobe.agents.message import Message

logger = logging.getLogger("strobe.serve")
http_logger = logging.getLogger("strobe.serve.http")


def log_message(message: Message) -> None:
    logger.info("%r -> %r: %.60r %.200r", message.sender, message.receiver, message.performative, message.content)


def _shorten_bad_http(record: logging.LogRecord) -> bool:
    """Replaces with one line the traceback that aiohttp logs for a sender's mistake."""
    if record.exc_info and isinstance(error := record.exc_info[1], HttpProcessingError):
        record.msg, record.args, record.exc_info = "refused bad HTTP: %.200r", (error.message,), None
    return True


http_logger.addFilter(_shorten_bad_http)
