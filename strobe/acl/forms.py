"""`loads` and `dumps`: the checks that all three forms share, and the choice between them."""

from typing import Literal, TypeAlias

from strobe.acl.json import read_json, write_json
from strobe.acl.reader import read_message
from strobe.acl.syntax import MAX_LENGTH
from strobe.acl.writer import write_fipa, write_kqml
from strobe.agents.message import Message, as_foreign
from strobe.errors import ReadError
from strobe.trees import FIPA, KQML, error_at

Form: TypeAlias = Literal["fipa", "kqml", "json"]

WRITERS = {"fipa": write_fipa, "kqml": write_kqml, "json": write_json}


def loads(text: str, *, form: Form = "fipa") -> Message:
    """The one message that `text` holds, or a ReadError. Its content is Scheme only if its language says so."""
    _check_form(form)
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise ReadError(f"the message is too large: {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    text = text.removeprefix("\ufeff")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise error_at(text, error.start, "this is a lone surrogate, which is no character") from None
    return as_foreign(read_json(text) if form == "json" else read_message(text, FIPA if form == "fipa" else KQML))


def dumps(message: Message, *, form: Form = "fipa") -> str:
    """The text from which `loads` gives an equal message. FIPA and KQML keep `reply_by` to the millisecond."""
    _check_form(form)
    if not isinstance(message, Message):
        raise TypeError(f"expected a strobe.Message, not {type(message).__name__}")
    return WRITERS[form](message)


def _check_form(form: str) -> None:
    if form not in WRITERS:
        raise ValueError(f'form must be "fipa", "kqml" or "json", not {form!r}')
