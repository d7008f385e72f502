"""How far a step had come when it stopped halfway, at an interrupt or an error.

Where each call is a task, those that had finished do not run again. What they changed is not in the state yet, but
among the checkpoint's pending writes or in the step's journal, so the others must start from there.
"""

from typing import Any, NamedTuple

from langchain_core.messages import ToolMessage

from strobe.integrations.langgraph.journal import Saved
from strobe.integrations.langgraph.state import Revision, latest


class Progress(NamedTuple):
    answered: frozenset[str]
    revision: Revision | None


def progress(saved: Saved, call: str, key: str) -> Progress:
    lists = [value for _, channel, value in saved.writes if channel == "messages" and isinstance(value, list)]
    answered = frozenset(each.tool_call_id for messages in lists for each in messages if isinstance(each, ToolMessage))
    kept = None if saved.entry is None else saved.entry["revision"]
    if call in answered:  # a replay, in which all are called again
        return Progress(frozenset(), kept)
    revisions: list[Any] = [value for _, channel, value in saved.writes if channel == key and isinstance(value, dict)]
    return Progress(answered, latest(revisions if kept is None else [kept, *revisions]))
