"""Where programs that wait for a person are kept: in the checkpointer, beside the writes of their unfinished step.

LangGraph discards what an interrupted task has written, and runs it again. So the journal is written under an id that
is no task's. LangGraph passes over it, and it belongs to one checkpoint: a branch or a new input starts without it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import NAMESPACE_OID, uuid5

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.types import Interrupt
from typing_extensions import TypedDict

from strobe.integrations.langgraph.state import Revision
from strobe.integrations.langgraph.tasks import saver_of

# LangGraph's names. A write to RESUME replaces the one before, where one to any other channel would be ignored.
INTERRUPT, RESUME = "__interrupt__", "__resume__"
NO_TASK = "00000000-0000-0000-0000-000000000000"


class Question(TypedDict):
    """A call of a host function that was interrupted, and is to be made again."""

    interrupts: list[Interrupt]
    is_nested: bool  # whether a graph or a task that the function had started was interrupted, and has its own answer
    answers: list[Any]  # to the function's earlier interrupts
    is_approved: bool  # whether it also needs approval, and had that
    first_drawn: dict[str, int] | None  # the program's `drawn` when the call first drew a number


class Record(TypedDict):
    """How far a program has come. It has ended if it has no `approvals`."""

    task: str
    source: str  # a digest
    text: str
    failed: bool
    approvals: list[str]  # in JSON
    questions: dict[str, Question]  # by the ids of their approvals
    answered: int
    cut_short: str  # while it goes on with approved calls: what to say if it never gets further
    refusal: str  # what was wrong with the last answer
    drawn: dict[str, int]  # how many numbers its host functions have taken from each of the task's counters


class Entry(TypedDict):
    """The interpreter of a step, and the programs that it has run by the ids of their calls."""

    revision: Revision | None
    records: dict[str, Record]


class Saved(NamedTuple):
    """The pending writes of a step, the entry among them, and the interrupts at which the reading task last stopped."""

    writes: Sequence[tuple[str, str, Any]] = ()
    entry: Entry | None = None
    shown: frozenset[str] = frozenset()


NOTHING = Saved()


class Journal:
    """Reads and writes the entry called `name` in the step of the task whose config is given."""

    def __init__(self, config: RunnableConfig, name: str) -> None:
        self._saver, self._settings = saver_of(config), config.get("configurable", {})
        self._id = str(uuid5(NAMESPACE_OID, ascii(["strobe", name])))

    def read(self) -> Saved:
        return NOTHING if self._saver is None else self._found(self._saver.get_tuple(self._step()))

    async def read_async(self) -> Saved:
        return NOTHING if self._saver is None else self._found(await self._saver.aget_tuple(self._step()))

    def write(self, entry: Entry) -> None:
        if self._saver is not None:
            for write in self._writes(entry):
                self._saver.put_writes(*write)

    async def write_async(self, entry: Entry) -> None:
        if self._saver is not None:
            for write in self._writes(entry):
                await self._saver.aput_writes(*write)

    def _writes(self, entry: Entry) -> list[tuple[RunnableConfig, list[tuple[str, Any]], str]]:
        # LangGraph keeps an answer that was given without an id. A run with no input would take it for a new one.
        outermost = self._checkpoint(min(self._settings["checkpoint_map"], key=len))
        return [(outermost, [(RESUME, None)], NO_TASK), (self._step(), [(RESUME, [entry])], self._id)]

    def _step(self) -> RunnableConfig:
        # The last part of a task's namespace is its own. The rest is its graph's, or for a `@task` its caller's.
        known = self._settings["checkpoint_map"]
        checkpoint = known[self._settings["checkpoint_ns"].rpartition("|")[0]]
        return self._checkpoint(min([each for each in known if known[each] == checkpoint], key=len))

    def _checkpoint(self, namespace: str) -> RunnableConfig:
        thread, checkpoint = self._settings["thread_id"], self._settings["checkpoint_map"][namespace]
        return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}

    def _found(self, checkpoint: CheckpointTuple | None) -> Saved:
        writes = (checkpoint.pending_writes if checkpoint else None) or ()
        entry = next((value[0] for task, _, value in writes if task == self._id), None)
        own = [value for task, channel, value in writes if (task, channel) == (task_of(self._settings), INTERRUPT)]
        return Saved(writes, entry, frozenset(each.id for interrupts in own for each in interrupts))


def task_of(settings: dict[str, Any]) -> str:
    """Returns the id of the task whose config has these settings, or nothing outside a graph."""
    return str(settings.get("checkpoint_ns", "").rpartition(":")[2])
