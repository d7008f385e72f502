"""Asks the checkpointer why a run has loaded a snapshot that its thread's head had already superseded.

The run has missed the head if that was still being saved, or lay under the checkpoints of an overlapping run.
Otherwise the thread was taken back on purpose, by a branch, an update or a deletion, or the head's save failed.
"""

import time
from datetime import datetime
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from strobe.integrations.langgraph.heads import Address, Head

# How long a head has to be saved, and how long a run that has made a checkpoint has to show that it overlaps.
SECONDS_IN_DOUBT = 2.0
PAGE = 8


class Entry(NamedTuple):
    """What matters here of a checkpoint: when it was made, and what its snapshot is."""

    config: RunnableConfig
    made: float
    is_deliberate: bool
    holds_loaded: bool
    holds_head: bool


class Doubt:
    """One look at a thread's history, for a run that began at `began` and loaded `snapshot`."""

    def __init__(self, address: Address, head: Head, snapshot: bytes, began: float) -> None:
        self._key, self._loaded, self._began = address.key, snapshot, began
        self._head, self._written, self._touched = head.snapshot, head.written, head.touched
        self._thread: RunnableConfig = {
            "configurable": {"thread_id": address.thread_id, "checkpoint_ns": address.namespace}
        }
        self._asked = time.time()
        self._history: list[Entry] = []  # The newest comes first.

    def was_missed(self, saver: BaseCheckpointSaver[Any]) -> bool | None:
        """Tells whether the run has missed the head, or returns None if that cannot be known yet."""
        try:
            while self._add(list(saver.list(self._thread, before=self._oldest(), limit=PAGE))):
                pass
        except RuntimeError as error:
            return self._without_history(error)
        return self._verdict()

    async def was_missed_async(self, saver: BaseCheckpointSaver[Any]) -> bool | None:
        """Like `was_missed`, on the event loop."""
        try:
            while self._add([each async for each in saver.alist(self._thread, before=self._oldest(), limit=PAGE)]):
                pass
        except RuntimeError as error:
            return self._without_history(error)
        return self._verdict()

    def _oldest(self) -> RunnableConfig | None:
        return self._history[-1].config if self._history else None

    def _add(self, page: list[CheckpointTuple]) -> bool:
        """Adds a page to the history, and tells whether an older one could matter."""
        for each in page:
            snapshot = each.checkpoint["channel_values"].get(self._key, b"")
            made = datetime.fromisoformat(each.checkpoint["ts"]).timestamp()
            is_deliberate = each.metadata.get("source") in ("update", "fork")
            self._history.append(
                Entry(each.config, made, is_deliberate, snapshot == self._loaded, snapshot == self._head)
            )
        # The order is that of the ids, from which the times can differ a little.
        is_recent = any(each.made >= self._written for each in self._history[-PAGE:])
        return len(page) == PAGE and is_recent and self._foreign() is None

    def _foreign(self) -> Entry | None:
        """Returns the checkpoint that the run began from, if no run that is known to the head can have made it."""
        last = next((each for each in self._history if each.made < self._began), None)
        return last if last is not None and last.holds_loaded and last.made > self._touched else None

    def _verdict(self) -> bool | None:
        if (foreign := self._foreign()) is not None:
            # If an overlapping run made it, that run will touch the head as soon as it uses the interpreter.
            return False if foreign.is_deliberate else self._undecided(foreign.made)
        if any(each.holds_head and each.made >= self._written for each in self._history):
            return True
        return self._undecided(self._touched)

    def _undecided(self, since: float) -> bool | None:
        return None if self._asked < since + SECONDS_IN_DOUBT else False

    def _without_history(self, error: RuntimeError) -> bool | None:
        """Decides for a checkpointer that cannot list, or, like InMemorySaver, not while another thread writes."""
        if isinstance(error, NotImplementedError):
            return False
        if "during iteration" not in str(error):
            raise error
        return None
