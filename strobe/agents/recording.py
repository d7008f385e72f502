"""What the archives that record turns have in common: a keeper for each conversation, which hears of Python's turns."""

from functools import partial
from weakref import ref

from strobe.agents.changes import Change, Outcome
from strobe.agents.history import summary_of
from strobe.agents.journal import Archive, Lengthy
from strobe.agents.kernel import Kernel
from strobe.agents.offload import LengthyOffload
from strobe.environment import Environment, Keeper, Turn


class RecordingArchive(Archive):
    is_recording = True

    def __init__(self, kernel: Kernel, keep_turns: int) -> None:
        super().__init__(kernel.pool)
        self.kernel, self.keep_turns = kernel, keep_turns

    def require_live(self, keeper: "Recorder") -> None:
        """Raises Conflict if another process has replaced the conversation."""


class Recorder(Keeper):
    """The keeper of one conversation, whose environment holds it."""

    __slots__ = ("__weakref__", "archive", "environment")

    def __init__(self, archive: RecordingArchive, environment: Environment) -> None:
        super().__init__(archive.pool)
        self.archive, self.environment = archive, ref(environment)

    def record(self, turn: Turn, error: Exception | None) -> "HandleCommit | None":
        archive = self.archive
        if error is None:
            is_kept = archive.kernel.journal.is_durable or not archive.kernel.is_closed
        else:
            is_kept = archive.keep_turns > 0 and not archive.kernel.is_closed
        return HandleCommit(self, turn, error) if is_kept else None


class HandleCommit:
    """Commits a turn that Python took in a conversation's environment or, with an error, the record of its failure."""

    __slots__ = ("_batch", "_keeper", "_saving", "_turn", "_version")

    def __init__(self, keeper: Recorder, turn: Turn, error: Exception | None) -> None:
        self._keeper, self._batch, self._version = (
            keeper,
            keeper.archive.kernel.batch(),
            turn if error is None else None,
        )
        self._turn = turn
        summary = summary_of(turn, None, turn.request(), error)
        self._saving = partial(keeper.archive.saving, keeper, turn.version() if error is None else None, summary)

    def commit(self) -> None:
        self._commit(self._saving())
        self._batch.sync()

    async def publish_async(self) -> None:
        try:
            change = self._saving(is_patient=False)
        except Lengthy:
            self._turn.rest()
            change = await LengthyOffload(self._saving)
        self._commit(change)

    async def sync_async(self) -> None:
        await self._batch.sync_async()

    def _commit(self, change: Change | None) -> None:
        archive, epoch = self._keeper.archive, self._batch.epoch
        with archive.kernel.lock:
            archive.kernel.require_current(epoch)
            archive.require_live(self._keeper)
            archive.kernel.commit(Outcome([] if change is None else [change], epoch=epoch, version=self._version))
