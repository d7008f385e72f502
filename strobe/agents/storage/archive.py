"""Conversations in a store: each is read when first needed, and written with every turn that changes it."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import NamedTuple

from strobe._core import Mutex
from strobe.agents import definition
from strobe.agents.changes import Change, CloseConversation, OpenConversation, SaveConversation
from strobe.agents.history import Past, PastTurn, Summary, conversations_text
from strobe.agents.journal import ReadAhead
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.recording import Recorder, RecordingArchive
from strobe.agents.replies import logger
from strobe.agents.state.society import AgentState
from strobe.agents.storage import log, ranks
from strobe.agents.storage.bases import Bases, Restored
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import (
    CHUNK,
    CONVERSATION,
    conversation_key,
    stored_key,
)
from strobe.agents.storage.expiry import Expiry
from strobe.agents.storage.loader import Loader
from strobe.agents.storage.paging import Page
from strobe.agents.storage.pieces import Attempt, Pieces
from strobe.agents.storage.residents import Residents, take_back
from strobe.agents.storage.sharding import Shard
from strobe.agents.storage.sources import OldSources
from strobe.agents.storage.writer import Appending, Branching, LogWriter, Position
from strobe.environment import (
    Environment,
    Keeper,
    keeper_of,
)
from strobe.errors import Conflict, EvalError
from strobe.snapshots import turns_behind
from strobe.store.records import ANYTHING, Excerpt, Key


class Upgraded(NamedTuple):
    """A conversation as a checkpoint on its agent's present base."""

    body: bytes
    restored: Restored


class StoreArchive(RecordingArchive):
    def __init__(self, kernel: Kernel, buffer: WriteBuffer, memory_budget: int, keep_turns: int) -> None:
        super().__init__(kernel, keep_turns)
        self._buffer, self._now = buffer, kernel.state.clock.timestamp
        self._writer, self._pieces = LogWriter(keep_turns, self._now), Pieces(buffer, self._now)
        self.shard: Shard | None = None
        self._counts: dict[str, int] = {}  # by agent, once they have been asked for
        self._loader = Loader(kernel, buffer)
        self.memory_budget = memory_budget
        self._residents = Residents(self, buffer, self._loader, memory_budget)
        self._expiry = Expiry(kernel, buffer, self._residents)
        self._old_sources: OldSources | None = None  # as of the first agent, so that each further one costs no more

    def prepare(self, agent: AgentState) -> None:
        agent.bases = Bases(agent.definition, self._buffer)
        if self.shard is not None and self.shard.number is not None:
            return  # its caller gives the notice
        with self.kernel.lock:
            self.kernel.settle()
            if self._old_sources is None:
                self._pieces.note_abandoned()
                self._old_sources = OldSources(self._buffer)
            count = len(self._old_sources.conversations(agent))
        if count and (advice := self.upgrade_advice):
            logger.warning("%r has %s on an older source; %s", agent.name, conversations_text(count), advice)

    def find(
        self, agent: AgentState, key: definition.Key, freshness: Freshness, is_patient: bool = True
    ) -> Environment | None:
        self._require_own(agent, stored := stored_key(agent.name, key))
        return self._residents.find(agent, stored, freshness, is_patient)

    def read_ahead(self, agent: AgentState, key: definition.Key, freshness: Freshness) -> ReadAhead | None:
        if not self._buffer.reads_ahead:
            return None
        return self._residents.read_ahead(agent, stored_key(agent.name, key), freshness)

    def loading(self, agent: AgentState, key: definition.Key) -> Mutex:
        return self._residents.loading(stored_key(agent.name, key))

    def idle(self, agent: AgentState, before: float, wanted: definition.Key | None) -> list[definition.Key]:
        return self._expiry.idle(agent, before, wanted)

    def was_dropped(self, agent: AgentState, key: definition.Key) -> bool:
        return self._expiry.was_dropped(agent, key)

    def turns(self, agent: AgentState, key: definition.Key) -> list[PastTurn] | None:
        self._require_own(agent, stored := stored_key(agent.name, key))
        return self._loader.turns(self._loader.read(stored), self.keep_turns)

    def past(self, conversation: Environment, number: int) -> Past | None:
        if not isinstance(page := keeper_of(conversation), Page):
            return None
        bases = self.kernel.agents[page.key.agent].bases
        if (loaded := self._loader.state(self._loader.read(page.key), bases, number)) is None:
            return None
        branching = Branching(number, loaded.run, loaded.position.chain, loaded.position.version)
        return Past(conversation, number, loaded.environment, branching)

    def outdated(self, agent: AgentState) -> list[definition.Key]:
        self.kernel.sync(self.kernel.epoch)
        keys = OldSources(self._buffer).conversations(agent)
        return [conversation_key(key) for key in keys if self.shard is None or self.shard.owns(agent, key.partner)]

    def base_of(self, conversation: Environment) -> Environment | None:
        return page.position.version.environment if isinstance(page := keeper_of(conversation), Page) else None

    def rebased(self, conversation: Environment) -> tuple[Past, list[str]] | None:
        page = keeper_of(conversation)
        assert isinstance(page, Page)
        bases: Bases = self.kernel.agents[page.key.agent].bases
        if (old := page.position.version) is bases.current:
            return None
        granted = self.kernel.agents[page.key.agent].definition.with_new_grants(page.key.partner, conversation)
        body, conflicts = bases.rebase(old).move(granted)
        restored = bases.restore(page.key.partner, bases.current.base.digest, [body], turns_behind(granted))
        return Past(conversation, page.position.head.last, restored.environment, Upgraded(body, restored)), conflicts

    def has(self, agent: AgentState, key: definition.Key) -> bool:
        self._require_own(agent, stored := stored_key(agent.name, key))
        return self._residents.heading(stored) is not None

    def size(self, agent: AgentState, key: definition.Key) -> int:
        if (record := self._buffer.read(stored_key(agent.name, key))) is None:
            return 0
        return log.totals_of(Excerpt(record.key, record.time, len(record.data), record.data)).size

    def listing(self, agent: AgentState) -> list[definition.Key]:
        buffer = self._buffer
        present = {each.key: True for each in buffer.query(buffer.store.headings, CONVERSATION, agent.name)}
        present.update((each.key, each.data is not None) for each in buffer.pending_of(CONVERSATION, agent.name))
        return [conversation_key(key) for key, is_open in present.items() if is_open]

    def in_memory(self, agent: str, partner: str) -> list[definition.Key]:
        return [conversation_key(key) for key in self._residents.all_keys() if key[1:3] == (agent, partner)]

    def count(self, agent: AgentState) -> int:
        if agent.name not in self._counts:
            self._counts[agent.name] = self._buffer.count(CONVERSATION, agent.name)
        return self._counts[agent.name]

    def opening(
        self, agent: AgentState, key: definition.Key, environment: Environment, parent: Environment | None
    ) -> OpenConversation:
        like = None if parent is None else keeper_of(parent)
        version = like.position.version if isinstance(like, Page) else agent.bases.current
        appending = self._writer.opening(stored := stored_key(agent.name, key), environment, version)
        if appending.pieces is not None:
            self._write_pieces(stored, appending.pieces, lambda: True)
        return OpenConversation(
            agent.name,
            key,
            environment,
            Page(self, agent.conversations, key, stored, environment, appending.position),
            appending,
        )

    def saving(
        self,
        keeper: Keeper,
        version: Environment | None,
        summary: Summary,
        past: Past | None = None,
        is_patient: bool = True,
    ) -> Change | None:
        assert isinstance(keeper, Page)
        if (environment := keeper.environment()) is None or keeper.is_closed:
            return None
        if self.kernel.is_unsettled:
            self.kernel.settle()
        key, position, source = keeper.key, keeper.position, None if past is None else past.stored
        if is_upgrade := type(source) is Upgraded:
            assert source is not None and version is not None
            _, chain, base = source.restored
            appending = self._writer.starting_run(key, position, version, source.body, chain, base, summary)
        else:
            appending = self._writer.appending(key, position, version, summary, source, is_patient)
        if appending.pieces is not None:
            keeper.is_swept = False
            self._write_pieces(key, appending.pieces, partial(self._is_open, keeper))
        return SaveConversation(keeper, environment, appending, not is_upgrade)

    def _write_pieces(self, key: Key, attempt: Attempt, is_wanted: Callable[[], bool]) -> None:
        # What earlier attempts have left may be all that keeps the disk full.
        with self.kernel.lock:
            self.kernel.settle()
            epoch, has_found = self.kernel.epoch, self._pieces.sweep(key, spared=inf)
        if has_found:
            self.kernel.sync(epoch)
        self._pieces.write(attempt, is_wanted)

    def _is_open(self, page: Page) -> bool:
        return not page.is_closed and self._loader.read(page.key) is not None

    def rely_on(self, keeper: Keeper) -> None:
        assert isinstance(keeper, Page)
        with self.kernel.lock:
            self.kernel.settle_for_reading()
            if not keeper.is_closed:
                self._residents.look_up(keeper.key, Freshness.UNCHANGED)

    def using(self, keeper: Keeper) -> Change | None:
        assert isinstance(keeper, Page)
        if keeper.table.lifetime is None or (environment := keeper.environment()) is None:
            return None
        return SaveConversation(keeper, environment, None)

    def require_live(self, keeper: Recorder) -> None:
        assert isinstance(keeper, Page)
        if not keeper.is_closed:
            self._residents.look_up(keeper.key, Freshness.ANY)
        if keeper.is_stale:
            raise _out_of_date(keeper)

    def record_opening(self, change: OpenConversation) -> None:
        assert isinstance(change.keeper, Page)
        self._write(change.keeper, change.environment, change.appending, self._now())
        self._expiry.set_notice(change.agent, change.key, False)
        if change.agent in self._counts:
            self._counts[change.agent] += 1

    def record_saving(self, change: SaveConversation) -> None:
        page = change.keeper
        assert isinstance(page, Page)
        if page.is_stale:
            self.kernel.fail(error := _out_of_date(page))
            raise error
        if not page.is_closed:
            used = self._now() if change.is_use else page.used
            self._write(page, change.environment, change.appending, used)

    def record_closing(self, change: CloseConversation) -> None:
        stored = stored_key(change.agent, change.key)
        self._expiry.set_notice(change.agent, change.key, change.leaves_notice)
        if (heading := self._residents.heading(stored)) is not None:
            self._delete_log(stored)
            self._buffer.put(stored, heading[0], None)
            if change.agent in self._counts:
                self._counts[change.agent] -= 1
        self._residents.note_closed(stored)

    def forget_counts(self) -> None:
        self._counts = {}

    def clear(self) -> None:
        self._residents.clear()

    def _require_own(self, agent: AgentState, key: Key) -> None:
        if self.shard is not None and not self.shard.owns(agent, key.partner):
            raise EvalError(f"the conversation of {key.agent!r} with {key.partner!r} is on another shard")

    def _write(self, page: Page, environment: Environment, appending: Appending | None, used: float) -> None:
        buffer, key, position = self._buffer, page.key, page.position
        buffer.undo.append(partial(_roll_back, page, environment, page.revision, page.used, position, appending))
        if appending is not None:
            old, position = position.head, appending.position
            if (head := position.head) is old or head.ranked_size != old.ranked_size or head.failures != old.failures:
                ranks.write(buffer, key, old, head)
            if appending.delta is not None:
                position.chain.advance(appending.delta)
            for chunk, data, base in appending.chunks:
                buffer.put(chunk, ANYTHING, data, used, base)
            if appending.pieces is not None:
                self._pieces.settle(appending.pieces)
            if not page.is_swept:
                self._pieces.sweep(key)
                page.is_swept = True
            if self._pieces.unsettled:
                self._pieces.reclaim()
            if appending.drops_runs and position.head.has_pieces:
                self._pieces.drop(key, position.head.runs[0].first)
        revision = buffer.put(key, page.revision, log.encode_head(position.head), used, position.version.base)
        page.position, page.revision, page.used = position, revision, used
        self._residents.note_written(page, environment)

    def _delete_log(self, stored: Key) -> None:
        """Deletes a conversation's chunks, pieces and ranks, even if its record is damaged."""
        buffer = self._buffer
        chunks = buffer.query(buffer.store.keys_from, log.prefix_of(stored, CHUNK))
        if buffer.is_pending(stored) and (record := buffer.read(stored)) is not None:
            runs = log.decode_head(record.data).runs
            chunks += [log.chunk_key(stored, run.first, index) for run in runs for index in range(run.chunks)]
        for key in chunks:
            buffer.put(key, ANYTHING, None)
        ranks.delete(buffer, stored)
        self._pieces.sweep(stored)
        self._pieces.drop(stored)


def _roll_back(
    page: Page, environment: Environment, revision: int, used: float, position: Position, appending: Appending | None
) -> None:
    page.revision, page.used, page.position, page.is_swept = revision, used, position, False
    if appending is not None and appending.delta is not None:
        appending.position.chain.retreat(appending.delta)
    if appending is not None and appending.position.state is not position.state:
        take_back(environment, position.state)


def _out_of_date(page: Page) -> Conflict:
    conversation = f"the conversation of {page.key.agent!r} with {page.key.partner!r}"
    return Conflict(f"{conversation} is not as this handle has it; call environment() again")
