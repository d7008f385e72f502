"""Conversations in a store: each is read when first needed, and written with every turn that changes it."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import NamedTuple
from weakref import WeakValueDictionary

from strobe._core import Mutex
from strobe.agents import definition
from strobe.agents.changes import Change, CloseConversation, OpenConversation, SaveConversation
from strobe.agents.history import Past, PastTurn, Summary, conversations_text
from strobe.agents.journal import Lengthy
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.recording import Recorder, RecordingArchive
from strobe.agents.replies import logger
from strobe.agents.state.society import AgentState
from strobe.agents.storage import log
from strobe.agents.storage.bases import Bases, Restored
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import CHUNK, CONVERSATION, DROPPED, conversation_id_of, name_of
from strobe.agents.storage.loader import Loaded, Loader
from strobe.agents.storage.paging import Page, Pager
from strobe.agents.storage.pieces import Attempt, Pieces
from strobe.agents.storage.sharding import Shard
from strobe.agents.storage.sources import OldSources
from strobe.agents.storage.writer import Appending, Branching, LogWriter, Position
from strobe.environment import (
    Environment,
    Keeper,
    is_busy,
    keeper_of,
    mark_conversation,
    revert,
    set_keeper,
    set_retired,
    version_of,
)
from strobe.errors import Conflict, EvalError, OutOfTotalMemory, StoreError
from strobe.snapshots import turns_behind
from strobe.store.records import ANYTHING, Key, Record

# A conversation expires on time. This bounds how long its record may then wait for deletion, while the agent is in use.
MOST_SECONDS_BETWEEN_SWEEPS = 60
SECONDS_OF_NOTICE = 365 * 24 * 3600
ANY = Freshness.ANY  # to look up a member of an enum takes a call


class Upgraded(NamedTuple):
    """A conversation as a checkpoint on its agent's present base."""

    body: bytes
    restored: Restored


class StoreArchive(RecordingArchive):
    def __init__(self, kernel: Kernel, buffer: WriteBuffer, memory_budget: int, keep_turns: int) -> None:
        super().__init__(kernel, keep_turns)
        self._buffer, self._pager, self._now = buffer, Pager(memory_budget), kernel.state.clock.timestamp
        self._writer, self._pieces = LogWriter(keep_turns, self._now), Pieces(buffer, self._now)
        self.shard: Shard | None = None
        self._counts: dict[str, int] = {}  # by agent, once they have been asked for
        self._next_sweeps: dict[str, float] = {}
        self._loading: WeakValueDictionary[Key, Mutex] = WeakValueDictionary()
        self._has_loaded = False  # whether `_loading` has ever been used
        self._changes = 0  # how often a conversation has been written or closed
        self._loader = Loader(kernel, buffer)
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
        kernel, stored = self.kernel, _stored(agent.name, key)
        if self.shard is not None:
            self._require_own(agent, stored)
        while True:
            with kernel.lock:
                if kernel.is_unsettled:
                    kernel.settle()
                if self._has_loaded and not is_patient and stored in self._loading:
                    raise Lengthy
                if not isinstance(found := self._look_up(stored, freshness), Record):
                    return found
                moment = kernel.epoch, self._changes
            if (loaded := self._loader.state(found, agent.bases, None, is_patient)) is None:
                continue
            with kernel.lock:
                kernel.settle()
                is_latest = moment == (kernel.epoch, self._changes) or self._loader.is_latest(loaded.record)
                if is_latest and self._pager.get(stored) is None:
                    return self._take_in(agent, loaded)

    def loading(self, agent: AgentState, key: definition.Key) -> Mutex:
        with self.kernel.lock:
            mutex = Mutex("this turn would wait for ever for another that is reading its conversation")
            self._has_loaded = True
            return self._loading.setdefault(_stored(agent.name, key), mutex)

    def _look_up(self, stored: Key, freshness: Freshness) -> Environment | Record | None:
        """The conversation's environment or, if memory lacks it, its record."""
        buffer, epoch = self._buffer, self.kernel.epoch
        if (found := self._pager.get(stored)) is None:
            return buffer.read(stored)
        page, environment = found
        is_sure = page.checked == epoch
        if is_sure and freshness is not ANY and not buffer.defers_check(stored, page.revision) and buffer.has_rivals():
            if freshness is Freshness.LATEST and not is_busy(environment):
                is_sure = False
            else:
                buffer.rely_on(stored, page.revision)
        if is_sure:
            self._pager.touch(page, environment)
            return environment
        # Another process may have written, or a flush that seemed to fail may have gone through.
        if (record := buffer.read(stored)) is not None and record.revision == page.revision:
            page.checked = epoch
            return environment
        self._retire(page, environment)
        return record

    def _take_in(self, agent: AgentState, loaded: Loaded) -> Environment:
        record, environment, position, _ = loaded
        page = Page(self, agent.conversations, _short(record.key), record.key, environment, position)
        page.is_swept = False
        mark_conversation(environment, agent.definition)
        set_keeper(environment, page)
        page.revision, page.used, page.checked = record.revision, record.time, self.kernel.epoch
        self._pager.keep(page, environment)
        # The pager has now let go of all that it can, so the rest is held by turns that are under way.
        if (pool := self.pool) is not None and pool.used > pool.capacity:
            self._pager.drop(record.key)
            set_keeper(environment, None)
            raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
        return environment

    def turns(self, agent: AgentState, key: definition.Key) -> list[PastTurn] | None:
        self._require_own(agent, stored := _stored(agent.name, key))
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
        return [_short(key) for key in keys if self.shard is None or self.shard.owns(agent, key.partner)]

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
        self._require_own(agent, stored := _stored(agent.name, key))
        return self._heading(stored) is not None

    def was_dropped(self, agent: AgentState, key: definition.Key) -> bool:
        return self._buffer.read(_stored(agent.name, key, DROPPED)) is not None

    def listing(self, agent: AgentState) -> list[definition.Key]:
        buffer = self._buffer
        present = {each.key: True for each in buffer.query(buffer.store.headings, CONVERSATION, agent.name)}
        present.update((each.key, each.data is not None) for each in buffer.pending_of(CONVERSATION, agent.name))
        return [_short(key) for key, is_open in present.items() if is_open]

    def in_memory(self, agent: str, partner: str) -> list[definition.Key]:
        return [_short(key) for key in self._pager.all_keys() if key.partner == partner and key.agent == agent]

    def count(self, agent: AgentState) -> int:
        if agent.name not in self._counts:
            self._counts[agent.name] = self._buffer.count(CONVERSATION, agent.name)
        return self._counts[agent.name]

    def idle(self, agent: AgentState, before: float, wanted: definition.Key | None) -> list[definition.Key]:
        buffer, name = self._buffer, agent.name
        if wanted is not None and before < self._next_sweeps.get(name, -inf):
            candidates = [_stored(name, wanted)]
        else:
            self._next_sweeps[name] = before + min(agent.conversations.lifetime or 0, MOST_SECONDS_BETWEEN_SWEEPS)
            candidates = [each.key for each in buffer.query(buffer.store.headings, CONVERSATION, name, before=before)]
            candidates += [each.key for each in buffer.pending_of(CONVERSATION, name) if each.time < before]
            if agent.conversations.leaves_notices:
                for notice in buffer.query(buffer.store.headings, DROPPED, name, before=before - SECONDS_OF_NOTICE):
                    if not buffer.is_pending(notice.key):
                        buffer.put(notice.key, notice.revision, None)
        return [_short(key) for key in dict.fromkeys(candidates) if self._is_idle(agent, key, before)]

    def opening(
        self, agent: AgentState, key: definition.Key, environment: Environment, parent: Environment | None
    ) -> OpenConversation:
        like = None if parent is None else keeper_of(parent)
        version = like.position.version if isinstance(like, Page) else agent.bases.current
        appending = self._writer.opening(stored := _stored(agent.name, key), environment, version)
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
                self._look_up(keeper.key, Freshness.UNCHANGED)

    def using(self, keeper: Keeper) -> Change | None:
        assert isinstance(keeper, Page)
        if keeper.table.lifetime is None or (environment := keeper.environment()) is None:
            return None
        return SaveConversation(keeper, environment, None)

    def require_live(self, keeper: Recorder) -> None:
        assert isinstance(keeper, Page)
        if not keeper.is_closed:
            self._look_up(keeper.key, Freshness.ANY)
        if keeper.is_stale:
            raise _out_of_date(keeper)

    def record_opening(self, change: OpenConversation) -> None:
        assert isinstance(change.keeper, Page)
        self._write(change.keeper, change.environment, change.appending, self._now())
        self._set_notice(change.agent, change.key, False)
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
        stored = _stored(change.agent, change.key)
        self._set_notice(change.agent, change.key, change.leaves_notice)
        if (heading := self._heading(stored)) is not None:
            self._changes += 1
            self._delete_log(stored)
            self._buffer.put(stored, heading[0], None)
            if change.agent in self._counts:
                self._counts[change.agent] -= 1
        if (found := self._pager.get(stored)) is not None:
            page, environment = found
            self._buffer.undo.append(partial(self._reopen, page, environment, version_of(environment)))
            page.is_closed = True
            set_retired(environment, True)
            set_keeper(environment, None)
            self._pager.drop(stored)

    def forget_counts(self) -> None:
        self._counts = {}

    def clear(self) -> None:
        self._pager.clear()

    def _require_own(self, agent: AgentState, key: Key) -> None:
        if self.shard is not None and not self.shard.owns(agent, key.partner):
            raise EvalError(f"the conversation of {key.agent!r} with {key.partner!r} is on another shard")

    def _heading(self, key: Key) -> tuple[int, float] | None:
        """The conversation's revision and the time of its last use, without restoring it."""
        if (found := self._pager.get(key)) is not None and found[0].checked == self.kernel.epoch:
            return found[0].revision, found[0].used
        record = self._buffer.read(key)
        return None if record is None else (record.revision, record.time)

    def _is_idle(self, agent: AgentState, key: Key, before: float) -> bool:
        if self.shard is not None and not self.shard.owns(agent, key.partner):
            return False
        heading, found = self._heading(key), self._pager.get(key)
        if heading is None or heading[1] >= before or (found is not None and is_busy(found[1])):
            return False
        # Another process may have used it since this one did.
        record = self._buffer.read(key)
        return record is not None and record.time < before

    def _set_notice(self, agent: str, key: definition.Key, is_owed: bool) -> None:
        if self.kernel.agents[agent].conversations.leaves_notices:
            now = self.kernel.state.clock.timestamp()
            self._buffer.overwrite(_stored(agent, key, DROPPED), b"" if is_owed else None, now)

    def _write(self, page: Page, environment: Environment, appending: Appending | None, used: float) -> None:
        buffer, key, position = self._buffer, page.key, page.position
        buffer.undo.append(partial(_roll_back, page, environment, page.revision, page.used, position, appending))
        self._changes += 1
        if appending is not None:
            position = appending.position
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
        page.position, page.revision, page.used, page.checked = position, revision, used, self.kernel.epoch
        # From now on its turns need not come to `find`, unless some are still in line there.
        if not (self._has_loaded and key in self._loading):
            page.table.resident[page.name] = environment
        self._pager.keep(page, environment)

    def _delete_log(self, stored: Key) -> None:
        """Deletes a conversation's chunks and pieces, even if its record is damaged."""
        buffer = self._buffer
        chunks = buffer.query(buffer.store.keys_from, log.prefix_of(stored, CHUNK))
        if buffer.is_pending(stored) and (record := buffer.read(stored)) is not None:
            runs = log.decode_head(record.data).runs
            chunks += [log.chunk_key(stored, run.first, index) for run in runs for index in range(run.chunks)]
        for key in chunks:
            buffer.put(key, ANYTHING, None)
        self._pieces.sweep(stored)
        self._pieces.drop(stored)

    def _retire(self, page: Page, environment: Environment) -> None:
        page.is_stale = True
        set_retired(environment, True)
        self._pager.drop(page.key)

    def _reopen(self, page: Page, environment: Environment, as_closed: Environment) -> None:
        """Undoes the closing of a conversation, for whoever still holds its environment."""
        if (found := self._pager.get(page.key)) is not None and found[0] is not page:
            self._retire(*found)
        page.is_closed = False
        _revert(environment, as_closed)
        set_retired(environment, False)
        set_keeper(environment, page)
        self._pager.keep(page, environment)


def _roll_back(
    page: Page, environment: Environment, revision: int, used: float, position: Position, appending: Appending | None
) -> None:
    page.revision, page.used, page.position, page.is_swept = revision, used, position, False
    if appending is not None and appending.delta is not None:
        appending.position.chain.retreat(appending.delta)
    if appending is not None and appending.position.state is not position.state:
        _revert(environment, position.state)


def _revert(environment: Environment, version: Environment) -> None:
    revert(environment, version, StoreError("the store has failed, and this turn began from a state that it lacks"))


def _out_of_date(page: Page) -> Conflict:
    conversation = f"the conversation of {page.key.agent!r} with {page.key.partner!r}"
    return Conflict(f"{conversation} is not as this handle has it; call environment() again")


def _stored(agent: str, key: definition.Key, kind: str = CONVERSATION) -> Key:
    return Key(kind, agent, key, "") if isinstance(key, str) else Key(kind, agent, key[0], name_of(key[1]))


def _short(key: Key) -> definition.Key:
    return definition.key_of(key.partner, conversation_id_of(key.name))
