"""A line in the log for each turn that fails and, at the level INFO, for every other.

A line has no error's text and no procedure's name, since a guest can put its partner's words in either.
"""

import logging

from strobe.agents.events import TurnEvent
from strobe.errors import StrobeError
from strobe.faults import logs_content
from strobe.integrations.programs import GLUE
from strobe.places import line_and_column
from strobe.serve.rules import logger

LONGEST_NAME = 200


class TurnLog:
    """An observer of one society."""

    def __init__(self) -> None:
        # The path of each source that guests know by another name.
        self.paths: dict[str, str] = {}

    def on_turn(self, event: TurnEvent) -> None:
        level = logging.INFO if event.error is None else logging.WARNING
        if not logger.isEnabledFor(level):
            return
        fields = {
            "agent": event.agent,
            "partner": event.partner,
            "conversation": event.conversation_id,
            **self._place_of(event.agent, event.error),
            "fuel": event.fuel,
            "seconds": round(event.seconds, 6),
        }
        text = " ".join(f"{name}={_quoted(value)}" for name, value in fields.items() if value is not None)
        logger.log(level, "turn %s: outcome=%s %s", "ended" if event.error is None else "failed", event.outcome, text)

    def _place_of(self, agent: str, error: BaseException | None) -> dict[str, object]:
        for _, file, text, offset in error.frames if isinstance(error, StrobeError) else ():
            if file != GLUE:
                line, column = line_and_column(text, offset)
                return {"file": self._name_of(agent, file), "line": line, "column": column}
        return {}

    def _name_of(self, agent: str, file: str | None) -> str | None:
        """A guest can give any name to the text that it compiles, so only those of the agent's own are logged."""
        is_own = file in (None, f"<agent {agent}>", f"<knowledge of {agent}>")
        return self.paths.get(file or "", file if is_own or logs_content() else "<other>")


def _quoted(value: object) -> str:
    """A name is in quotes and escaped, so it can pass neither for another field nor for another line."""
    is_long = isinstance(value, str) and len(value) > LONGEST_NAME
    return repr(f"{str(value)[:LONGEST_NAME]}..." if is_long else value)
