"""The latest turns of each conversation in a society without a store, as versions that share their segments.

They are never charged to a turn, so they make none fail. Instead the oldest go when they and their conversation pass
its limit, or when they all hold more than half of what `max_memory` leaves free.
"""

from collections import OrderedDict, deque
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from math import inf
from weakref import ref

from strobe._core import compiled_init
from strobe.agents.changes import Change, KeepTurn, OpenConversation
from strobe.agents.definition import Key
from strobe.agents.history import Past, PastTurn, Summary
from strobe.agents.kernel import Kernel
from strobe.agents.recording import Recorder, RecordingArchive
from strobe.agents.state.society import AgentState
from strobe.environment import Environment, Keeper, MemoryPool, keeper_of, memory_of, version_of

# The bytes of a kept turn besides its heap and its texts.
OVERHEAD = 500


@compiled_init
@dataclass(slots=True)
class Kept:
    number: int
    summary: Summary | None  # None for the state in which the conversation was opened
    time: datetime
    version: Environment
    size: int  # the bytes that are freed when the one before it goes

    def turn(self) -> PastTurn | None:
        if (summary := self.summary) is None:
            return None
        said, used = (summary.performative, summary.content), (summary.fuel, summary.seconds)
        return PastTurn(self.number, self.time, *said, summary.error, *used, summary.traceback)


class KeptTurns(Recorder):
    __slots__ = ("failures", "kept", "name", "size")

    def __init__(self, archive: RecordingArchive, environment: Environment) -> None:
        super().__init__(archive, environment)
        # One more than are listed, so that the oldest that is can be undone.
        self.kept = deque([Kept(0, None, archive.kernel.state.clock.now(), version_of(environment), 0)])
        self.size = self.failures = 0
        self.name: ref[KeptTurns] | None = None  # by which the archive counts it


class MemoryArchive(RecordingArchive):
    def __init__(self, kernel: Kernel, keep_turns: int) -> None:
        super().__init__(kernel, keep_turns)
        # Only under `max_memory`: what each conversation's turns hold, the least recently used first, and the sum.
        self._sizes: OrderedDict[ref[KeptTurns], int] = OrderedDict()
        self._total = MemoryPool(0)

    def opening(
        self, agent: AgentState, key: Key, environment: Environment, parent: Environment | None
    ) -> OpenConversation:
        return OpenConversation(agent.name, key, environment, KeptTurns(self, environment))

    def saving(
        self,
        keeper: Keeper,
        version: Environment | None,
        summary: Summary,
        past: Past | None = None,
        is_patient: bool = True,
    ) -> Change | None:
        assert isinstance(keeper, KeptTurns)
        if self.kernel.is_unsettled:
            self.kernel.settle()
        last, size = keeper.kept[-1], OVERHEAD + len(summary.content) + len(summary.error or "")
        size += len(summary.traceback or "")
        if version is not None:
            size += memory_of(version, (last.version,)) - memory_of(version)
        now, version = self.kernel.state.clock.now(), last.version if version is None else version
        return KeepTurn(partial(self._keep, keeper, Kept(last.number + 1, summary, now, version, size)))

    def turns(self, agent: AgentState, key: Key) -> list[PastTurn] | None:
        with self.kernel.lock:
            if (environment := agent.conversations.live.get(key)) is None:
                return None
            return [turn for each in _kept(environment) if (turn := each.turn())][-self.keep_turns :]

    def size(self, agent: AgentState, key: Key) -> int:
        keeper = None if (environment := agent.conversations.live.get(key)) is None else keeper_of(environment)
        return super().size(agent, key) + (keeper.size if isinstance(keeper, KeptTurns) else 0)

    def past(self, conversation: Environment, number: int) -> Past | None:
        with self.kernel.lock:
            found = [each.version for each in _kept(conversation) if each.number == number]
        return Past(conversation, number, found[0]) if found else None

    def _keep(self, keeper: KeptTurns, turn: Kept) -> None:
        kept, limit = keeper.kept, turn.version.limits.memory or inf
        if kept[-1].number < turn.number:
            keeper.size += turn.size
            kept.append(turn)
            keeper.failures += turn.summary is not None and turn.summary.error is not None
        room = limit - memory_of(turn.version)
        while len(kept) > 1 and (len(kept) > self.keep_turns + 1 or keeper.size > room):
            _drop_oldest(keeper)
        if (pool := self.pool) is not None:
            self._count(keeper)
            while 2 * self._total.used > pool.capacity - pool.used and self._sizes:
                if (oldest := (name := next(iter(self._sizes)))()) is None:
                    self._forget(name)  # Ctrl-C may have cut short the callback that does so
                    continue
                if len(oldest.kept) > 1:
                    _drop_oldest(oldest)
                self._count(oldest, is_recent=False)

    def _count(self, keeper: KeptTurns, *, is_recent: bool = True) -> None:
        name = keeper.name = keeper.name or ref(keeper, self._forget)
        if len(keeper.kept) == 1:
            return self._forget(name)
        self._total.charge((size := _rounded(keeper.size)) - self._sizes.get(name, 0))
        self._sizes[name] = size
        return self._sizes.move_to_end(name) if is_recent else None

    def _forget(self, name: ref[KeptTurns]) -> None:
        self._total.charge(-self._sizes.pop(name, 0))


def _kept(environment: Environment) -> deque[Kept]:
    keeper = keeper_of(environment)
    return keeper.kept if isinstance(keeper, KeptTurns) else deque()


def _drop_oldest(keeper: KeptTurns) -> None:
    keeper.size -= keeper.kept[1].size
    keeper.kept.popleft()


def _rounded(size: int) -> int:
    """A pool counts whole words."""
    return size - size % 8
