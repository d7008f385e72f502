"""How far a step had come when it stopped halfway, at an interrupt or an error.

Where each call is a task, those that had finished do not run again. What they changed is not in the state yet, but
among the checkpoint's pending writes, so the others must start from there.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from langchain_core.messages import ToolMessage
from langgraph.prebuilt import ToolRuntime

from strobe.integrations.langgraph.state import Revision, latest
from strobe.integrations.langgraph.tasks import saver_of


class Progress(NamedTuple):
    answered: frozenset[str] = frozenset()
    revision: Revision | None = None


def progress(runtime: ToolRuntime[Any, Any], key: str) -> Progress:
    saver, address = _checkpoint(runtime)
    return _read(saver and saver.get_tuple(address), runtime, key)


async def progress_async(runtime: ToolRuntime[Any, Any], key: str) -> Progress:
    saver, address = _checkpoint(runtime)
    return _read(saver and await saver.aget_tuple(address), runtime, key)


def _checkpoint(runtime: ToolRuntime[Any, Any]) -> tuple[Any, object]:
    if (info := runtime.execution_info) is None:
        return None, None
    # The last part of a task's namespace is its own, and the rest its graph's.
    address = {"checkpoint_id": info.checkpoint_id, "checkpoint_ns": info.checkpoint_ns.rpartition("|")[0]}
    return saver_of(runtime.config), {"configurable": {"thread_id": info.thread_id, **address}}


def _read(checkpoint: Any, runtime: ToolRuntime[Any, Any], key: str) -> Progress:
    writes: Sequence[tuple[str, str, Any]] = (checkpoint and checkpoint.pending_writes) or ()
    lists = [value for _, channel, value in writes if channel == "messages" and isinstance(value, list)]
    answered = frozenset(each.tool_call_id for messages in lists for each in messages if isinstance(each, ToolMessage))
    if runtime.tool_call_id in answered:  # a replay, in which all run again
        return Progress()
    revisions: list[Any] = [value for _, channel, value in writes if channel == key and isinstance(value, dict)]
    return Progress(answered, latest(revisions))
