"""The checked fields of a request's JSON."""

import json
from typing import Any

from strobe.agents.survey import Names
from strobe.errors import StrobeError


class BadRequest(StrobeError):
    """A request lacks a field, or has one of the wrong kind."""


class Fields:
    def __init__(self, body: bytes) -> None:
        try:
            self._fields: Any = json.loads(body or b"{}")
        except (ValueError, RecursionError):
            self._fields = None
        if not isinstance(self._fields, dict):
            raise BadRequest("the request must be a JSON object")

    def text(self, name: str) -> str | None:
        if not isinstance(value := self._fields.get(name), str | None):
            raise BadRequest(f"{name} must be text")
        return value

    def number(self, name: str) -> int | None:
        value = self._fields.get(name)
        if value is None or (type(value) is int and 0 <= value < 1 << 48):
            return value
        raise BadRequest(f"{name} must be a whole number")

    def names(self) -> Names:
        match self._fields.get("names"):
            case [str(agent), str(partner), str() | None as conversation_id]:
                return Names(agent, partner, conversation_id)
        raise BadRequest("names must be an agent, a partner and a conversation-id or null")
