"""Messages, and their content as data. They are compiled, in core/host/agents."""

from strobe._core import (
    Message,
    as_foreign,
    assemble,
    checked_moment,
    checked_name,
    copies_of,
    is_foreign,
    is_scheme,
    message_fields,
    message_size,
    read_content,
    reply_parameters,
    revised,
    write_call,
    write_content,
    write_data,
)

__all__ = [
    "Message",
    "as_foreign",
    "assemble",
    "checked_moment",
    "checked_name",
    "copies_of",
    "is_foreign",
    "is_scheme",
    "message_fields",
    "message_size",
    "read_content",
    "reply_parameters",
    "revised",
    "write_call",
    "write_content",
    "write_data",
]
