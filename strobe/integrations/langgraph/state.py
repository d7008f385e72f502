"""The field of a graph's state that holds an interpreter. It is plain bytes, which every checkpointer can keep."""

from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, Self, TypeAlias

from langgraph.channels import LastValue
from langgraph.errors import InvalidUpdateError

# Not that of `typing`, which a state could not inherit together with MessagesState.
from typing_extensions import TypedDict

from strobe.integrations.langgraph.runs import Run
from strobe.integrations.langgraph.tasks import current_run, probe


class Revision(TypedDict):
    """What a tool call writes if it has siblings. `turns` names each turn of the step that the snapshot holds."""

    turns: list[str]
    snapshot: bytes
    # For each call whose changes the snapshot holds, a digest of its source and the text of its answer.
    applied: NotRequired[dict[str, list[str]]]


def latest(revisions: Sequence[Revision]) -> Revision | None:
    return max(revisions, key=lambda each: len(each["turns"]), default=None)


class SnapshotChannel(LastValue[Any]):
    """Takes the latest of a step's writes, and refuses those of which none includes the others."""

    __slots__ = ("run",)

    def __init__(self, typ: Any, key: str = "") -> None:
        super().__init__(typ, key)
        # Never absent, so that a state which lacks the field, and would forget every call, can be told apart.
        self.value = b""
        # Only the channel that LangGraph loads has one. Its copies serve to preview writes.
        self.run: Run | None = None

    def from_checkpoint(self, checkpoint: Any) -> Self:
        channel = super().from_checkpoint(checkpoint)
        channel.run = Run(channel.value, current_run(self.key))
        return channel

    def get(self) -> Any:
        if self.run is not None and (found := probe.get()) is not None:
            found.append(self.run)
        return self.value

    def checkpoint(self) -> Any:
        if self.run is not None:
            self.run.commit()
        return self.value

    def update(self, values: Sequence[bytes | Revision | None]) -> bool:
        # A subgraph writes the field back whether or not it has changed it.
        changes = [each or b"" for each in values if (each or b"") != self.value]
        before, change = self.value, self._whole(changes) if len(changes) > 1 else changes[0] if changes else None
        written = change["snapshot"] if isinstance(change, dict) else change
        if self.run is None:
            self.value = before if written is None else written
            return bool(values)
        self.run.end_step(written)
        self.value = self.run.snapshot
        # LangGraph leaves a channel that was never updated out of its checkpoints, and the run must hear of each.
        return bool(values) or self.value != before or (self.run.has_joined and not self.value)

    def _whole(self, changes: Sequence[bytes | Revision]) -> Revision:
        """Returns the one that includes all the others."""
        revisions = [each for each in changes if isinstance(each, dict)]
        last = latest(revisions) if len(revisions) == len(changes) else None
        if last is None or not all(set(each["turns"]) <= set(last["turns"]) for each in revisions):
            raise InvalidUpdateError(
                f"the interpreter at {self.key!r} was changed in parallel, and one change would be lost: "
                "run those nodes one after the other, or give each an Interpreter with its own key"
            )
        return last


class FlagChannel(LastValue[bool]):
    """A flag that is False until it is written, so a thread that never fails has one field less to save."""

    __slots__ = ()

    def __init__(self, typ: Any, key: str = "") -> None:
        super().__init__(typ, key)
        self.value = False


Snapshot: TypeAlias = Annotated[bytes, SnapshotChannel]


class StrobeState(TypedDict, total=False):
    """The fields of `Interpreter.node`. The tool needs only `strobe`, beside the graph's `messages`."""

    strobe: Snapshot
    source: str
    result: str
    failed: Annotated[bool, FlagChannel]
