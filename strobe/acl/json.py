"""A message as one JSON object, whose keys are the fields of a Message. Absent fields are left out."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from strobe.acl.syntax import excerpt
from strobe.acl.vocabulary import TEXT_FIELDS
from strobe.agents.message import Message
from strobe.errors import ReadError
from strobe.trees import MAX_ITEMS, error_at

# The shape of each field's value: a string, an integer, a list of one shape, or an object whose values have one shape.
SHAPES: dict[str, Any] = {
    "performative": "",
    "sender": "",
    "receiver": "",
    "receivers": [""],
    "reply_to": [""],
    **dict.fromkeys(TEXT_FIELDS.values(), ""),
    "reply_by": "",
    "id": "",
    "priority": 0,
    "user_parameters": {"": ""},
    "addresses": {"": [""]},
}
MAX_DEPTH = 3
TOKEN = re.compile(r'"[^"]*"?|[\[\]{},]')
SURROGATE = re.compile("[\ud800-\udfff]")


def read_json(text: str) -> Message:
    key_starts = _survey(text)
    try:
        # Python refuses to convert a very long integer, and would not say where it is.
        fields = json.loads(text, parse_int=lambda digits: int(digits) if len(digits) <= 100 else float(digits))
    except json.JSONDecodeError as error:
        raise error_at(text, error.pos, f"this is not JSON: {error.msg.removesuffix(' at')}") from None

    def error_in(key: str, problem: str) -> ReadError:
        return error_at(text, key_starts.get(key, len(text) - len(text.lstrip())), problem)

    if not isinstance(fields, dict) or fields.get("performative") is None:
        raise error_in("performative", 'a message is an object with a "performative"')
    for key, value in fields.items():
        if key not in SHAPES:
            raise error_in(key, f'unknown field {excerpt(key)}; user-defined ones go in "user_parameters"')
        if value is not None and not _fits(value, SHAPES[key]):
            raise error_in(key, f'"{key}" must be {_describe(SHAPES[key])}')
    if fields.get("reply_by") is not None:
        try:
            fields["reply_by"] = datetime.fromisoformat(fields["reply_by"])
        except ValueError:
            raise error_in("reply_by", '"reply_by" should look like "2027-07-14T12:30:00Z"') from None
    checked: dict[str, Any] = {"performative": fields["performative"]}
    # One more field each time, so that Message's own objection is placed at the field that caused it.
    for key, value in {**checked, **fields}.items():
        checked[key] = value
        try:
            message = Message(**checked)
        except (TypeError, ValueError) as error:
            raise error_in(key, str(error)) from None
    return message


def write_json(message: Message) -> str:
    values = {key: getattr(message, key) for key in SHAPES if key != "receiver"}
    fields = {key: value for key, value in values.items() if value not in (None, ())}
    return json.dumps(fields, ensure_ascii=False, default=_plain)


def _plain(value: datetime | Mapping[str, object]) -> object:
    return value.isoformat() if isinstance(value, datetime) else dict(value)


def _survey(text: str) -> dict[str, int]:
    """Checks what `json` does not: depth, size and repeated keys. Gives the offset of each outermost key."""
    outermost: dict[str, int] = {}
    unclosed: list[dict[str, int] | None] = []  # an object's keys so far, or None for a list
    previous = ""
    without_escapes = text.replace("\\\\", "__").replace('\\"', "__")
    for count, found in enumerate(TOKEN.finditer(without_escapes)):
        token, start = text[found.start() : found.end()], found.start()
        if count == 2 * MAX_ITEMS:
            raise error_at(text, start, f"the message is too large: over {MAX_ITEMS:,} values")
        if token in ("{", "["):
            if len(unclosed) == MAX_DEPTH:
                raise error_at(text, start, f"values are nested too deeply: no message needs more than {MAX_DEPTH}")
            unclosed.append(None if token == "[" else {} if unclosed else outermost)
        elif token in ("}", "]"):
            del unclosed[-1:]
        elif token != "," and previous in ("{", ",") and unclosed and (keys := unclosed[-1]) is not None:
            try:
                key = json.loads(token)
            except json.JSONDecodeError:
                break  # `json` will stop here too, and say why
            if keys.setdefault(key, start) != start:
                raise error_at(text, start, f"{excerpt(key)} is given twice")
        previous = token
    return outermost


def _fits(value: object, shape: object) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(key, "") and _fits(value[key], shape[""]) for key in value)
    if isinstance(shape, int):
        return type(value) is int
    return isinstance(value, str) and not SURROGATE.search(value)


def _describe(shape: object) -> str:
    if isinstance(shape, list):
        return "a list of strings"
    if isinstance(shape, dict):
        return f"an object in which each value is {_describe(shape[''])}"
    return "an integer" if isinstance(shape, int) else "a string of Unicode characters"
