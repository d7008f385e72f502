"""Conversations in a store: each is read when first needed, and written with every turn that changes it."""

from functools import partial
from math import inf

from strobe.agents import definition
from strobe.agents.changes import CloseConversation, OpenConversation, Outcome, SaveConversation
from strobe.agents.journal import Archive
from strobe.agents.kernel import Batch, Kernel
from strobe.agents.model import Freshness
from strobe.agents.replies import Damaged
from strobe.agents.state.society import AgentState
from strobe.agents.storage.bases import Bases, Version
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import CONVERSATION, DROPPED, conversation_id_of, name_of
from strobe.agents.storage.paging import Page, Pager
from strobe.agents.storage.sharding import Shard
from strobe.environment import (
    Environment,
    Keeper,
    Turn,
    is_busy,
    keeper_of,
    revert,
    set_keeper,
    set_retired,
    version_of,
)
from strobe.errors import Conflict, EvalError, OutOfTotalMemory, SnapshotError, StoreError
from strobe.store.records import Key

# A conversation expires on time. This bounds how long its record may then wait for deletion, while the agent is in use.
MOST_SECONDS_BETWEEN_SWEEPS = 60
SECONDS_OF_NOTICE = 365 * 24 * 3600


class StoreArchive(Archive):
    def __init__(self, kernel: Kernel, buffer: WriteBuffer, memory_budget: int) -> None:
        self._kernel, self._buffer, self._pager = kernel, buffer, Pager(memory_budget)
        self.shard: Shard | None = None
        self._counts: dict[str, int] = {}  # by agent, once they have been asked for
        self._next_sweeps: dict[str, float] = {}

    def prepare(self, agent: AgentState) -> None:
        agent.bases = Bases(agent.definition, self._buffer)

    def find(self, agent: AgentState, key: definition.Key, freshness: Freshness) -> Environment | None:
        with self._kernel.lock:
            self._kernel.settle()
            return self._find(agent, key, freshness)

    def _find(self, agent: AgentState, key: definition.Key, freshness: Freshness) -> Environment | None:
        stored, buffer, epoch = _stored(agent.name, key), self._buffer, self._kernel.epoch
        self._require_own(agent, stored)
        if (found := self._pager.get(stored)) is not None:
            page, environment = found
            is_sure = page.checked == epoch
            if is_sure and freshness is not Freshness.ANY and buffer.has_rivals():
                if freshness is Freshness.LATEST and not is_busy(environment):
                    is_sure = False
                else:
                    buffer.rely_on(stored, page.revision)
            if is_sure:
                self._pager.keep(page, environment)
                return environment
        record = buffer.read(stored)
        if found is not None:
            # Another process may have written, or a flush that seemed to fail may have gone through.
            if record is not None and record.revision == page.revision:
                page.checked = epoch
                return environment
            self._retire(page, environment)
        if record is None:
            return None
        bases: Bases = agent.bases
        try:
            environment, version = bases.restore(stored.partner, record.data)
        except SnapshotError as error:
            raise Damaged(f"the conversation of {agent.name!r} with {stored.partner!r} is damaged: {error}") from error
        page = self._page(stored, environment, version)
        set_keeper(environment, page)
        self._keep(page, environment, record.revision, record.data, record.time)
        # The pager has now let go of all that it can, so the rest is held by turns that are under way.
        if (pool := self._kernel.pool) is not None and pool.used > pool.capacity:
            self._pager.drop(stored)
            set_keeper(environment, None)
            raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")
        return environment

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
        version = like.version if isinstance(like, Page) else agent.bases.current
        page = self._page(_stored(agent.name, key), environment, version)
        return OpenConversation(agent.name, key, environment, page, environment.snapshot(base=version.environment))

    def add_saving(self, keeper: Keeper, outcome: Outcome) -> None:
        assert isinstance(keeper, Page)
        environment, turn = keeper.environment(), outcome.version
        if environment is None or keeper.is_closed:
            return
        if turn is not None and turn.changed:
            snapshot = turn.version().snapshot(base=keeper.version.environment)
            outcome.changes.append(SaveConversation(keeper, environment, snapshot, version_of(environment)))
        elif keeper.snapshot is not None:
            outcome.changes.append(SaveConversation(keeper, environment, keeper.snapshot, None))

    def record_opening(self, change: OpenConversation) -> None:
        assert isinstance(change.keeper, Page) and change.snapshot is not None
        self._write(change.keeper, change.environment, change.snapshot, None)
        self._set_notice(change.agent, change.key, False)
        if change.agent in self._counts:
            self._counts[change.agent] += 1

    def record_saving(self, change: SaveConversation) -> None:
        page = change.keeper
        assert isinstance(page, Page)
        if page.is_stale:
            self._kernel.fail(error := _out_of_date(page))
            raise error
        if not page.is_closed:
            self._write(page, change.environment, change.snapshot, change.before)

    def record_closing(self, change: CloseConversation) -> None:
        stored = _stored(change.agent, change.key)
        self._set_notice(change.agent, change.key, change.leaves_notice)
        if (heading := self._heading(stored)) is not None:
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
        if (found := self._pager.get(key)) is not None and found[0].checked == self._kernel.epoch:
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
        if self._kernel.agents[agent].conversations.leaves_notices:
            now = self._kernel.state.clock.timestamp()
            self._buffer.overwrite(_stored(agent, key, DROPPED), b"" if is_owed else None, now)

    def _page(self, key: Key, environment: Environment, version: Version) -> Page:
        return Page(key, environment, version, self._kernel.pool, self._commit_handle)

    def _commit_handle(self, page: Page, turn: Turn) -> Batch:
        kernel, batch = self._kernel, self._kernel.batch()
        self.add_saving(page, outcome := Outcome(epoch=batch.epoch, version=turn))
        with kernel.lock:
            kernel.require_current(batch.epoch)
            if not page.is_closed:
                self.find(kernel.agents[page.key.agent], _short(page.key), Freshness.ANY)
            if page.is_stale:
                raise _out_of_date(page)
            kernel.commit(outcome)
        return batch

    def _write(self, page: Page, environment: Environment, snapshot: bytes, before: Environment | None) -> None:
        buffer, now = self._buffer, self._kernel.state.clock.timestamp()
        buffer.undo.append(partial(_roll_back, page, environment, page.revision, page.used, page.snapshot, before))
        revision = buffer.put(page.key, page.revision, snapshot, now, page.version.base)
        self._keep(page, environment, revision, snapshot, now)

    def _keep(self, page: Page, environment: Environment, revision: int, snapshot: bytes, used: float) -> None:
        expires = self._kernel.agents[page.key.agent].conversations.lifetime is not None
        page.revision, page.used, page.snapshot = revision, used, snapshot if expires else None
        page.checked = self._kernel.epoch
        self._pager.keep(page, environment)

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
    page: Page, environment: Environment, revision: int, used: float, snapshot: bytes | None, before: Environment | None
) -> None:
    page.revision, page.used, page.snapshot = revision, used, snapshot
    if before is not None:
        _revert(environment, before)


def _revert(environment: Environment, version: Environment) -> None:
    revert(environment, version, StoreError("the store has failed, and this turn began from a state that it lacks"))


def _out_of_date(page: Page) -> Conflict:
    conversation = f"the conversation of {page.key.agent!r} with {page.key.partner!r}"
    return Conflict(f"{conversation} is not as this handle has it; call environment() again")


def _stored(agent: str, key: definition.Key, kind: str = CONVERSATION) -> Key:
    partner, conversation_id = definition.parts_of(key)
    return Key(kind, agent, partner, name_of(conversation_id))


def _short(key: Key) -> definition.Key:
    return definition.key_of(key.partner, conversation_id_of(key.name))
