"""What the commands read from a store without a society. Nothing here changes it, or runs any of its code."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from strobe import snapshots
from strobe.agents.definition import UNLIMITED, parts_of
from strobe.agents.history import PastTurn
from strobe.agents.model import Question
from strobe.agents.storage import encoding, log
from strobe.agents.storage.encoding import CHUNK, CONVERSATION, MESSAGE, PART, PIECE, QUESTION
from strobe.agents.storage.reader import StoredLog
from strobe.environment import Environment, Limits, call_library
from strobe.errors import SnapshotError
from strobe.store.records import Key, Record, Store

BYTES_READ_AHEAD = 256 << 10


class Listed(NamedTuple):
    agent: str
    partner: str
    conversation_id: str | None
    time: float
    size: int  # the bytes of all its records, kept turns included
    questions: int  # that are open


class StoredState(NamedTuple):
    environment: Environment
    base: Environment
    digest: bytes  # of the base


class Provided(NamedTuple):
    """What a host bound in a base, before its source was evaluated."""

    functions: set[str]
    names: set[str]  # of every kind of value


def stored_agents(store: Store) -> set[str]:
    """The agents that have a conversation, an exchange or mail."""
    return {name for kind in (CONVERSATION, MESSAGE, PART) for name in store.agents(kind)}


def stored_conversations(store: Store, agent: str | None, partner: str | None = None) -> Iterator[Listed]:
    questions = Counter(key for key, _ in _questions(store, agent))
    sizes = Counter[Key]()
    for kind in (CHUNK, PIECE):
        for key, size in store.sizes(kind, agent, partner):
            sizes[Key(CHUNK, key.agent, key.partner, log.stem_in(key))] += size
    sizes.update(dict(store.sizes(CONVERSATION, agent, partner)))
    for key, _, time in store.headings(CONVERSATION, agent, partner):
        conversation_id = encoding.conversation_id_of(key.name)
        size = sizes[key] + sizes[log.prefix_of(key, CHUNK)]
        yield Listed(key.agent, key.partner, conversation_id, time, size, questions.get(key, 0))


def provided_in_bases(store: Store, agent: str, library_grants: set[str]) -> list[Provided]:
    """One for each base that a conversation of the agent is on. Of the library's grants it looks for those given."""
    found = []
    for digest, owner in store.owners_of_bases().items():
        if owner == agent and store.keys_on(CONVERSATION, digest) and (snapshot := store.base(digest)) is not None:
            with suppress(SnapshotError):  # an upgrade reports each conversation on a damaged base
                found.append(_provided(snapshot, library_grants))
    return found


class StoredConversation:
    """One version of a conversation's log. Its methods raise SnapshotError for damage, or if `is_outdated`."""

    def __init__(self, store: Store, record: Record) -> None:
        self._store, self._record, self._log = store, record, StoredLog(record, self._read)
        self._chunks: dict[Key, Record] = {}
        self._read_ahead()
        self._bases: dict[bytes, Environment] = {}
        self.time = record.time
        # The turns whose state is there. Number 0 is the state in which the conversation was opened.
        self.numbers = range(self._log.head.runs[0].first, self._log.head.last + 1)

    @classmethod
    def read(cls, store: Store, agent: str, partner: str, conversation_id: str | None) -> "StoredConversation | None":
        record = store.read(Key(CONVERSATION, agent, partner, encoding.name_of(conversation_id)))
        return None if record is None else cls(store, record)

    def is_outdated(self) -> bool:
        """Whether a society has written the conversation since, and so may have deleted part of this log."""
        return self._store.read(self._record.key) != self._record

    def turns(self, most: int) -> list[PastTurn]:
        return self._log.turns(most)

    def questions(self) -> list[Question]:
        key = self._record.key
        return [question for asker, question in _questions(self._store, key.agent) if asker == key]

    def detached(self, number: int) -> Environment:
        return self.state(number, UNLIMITED).environment

    def state(self, number: int, limits: Limits) -> StoredState:
        """What one of its `numbers` left, with no host function."""
        state = self._log.state(number)
        assert state is not None
        if (digest := state.run.base) not in self._bases:
            if (snapshot := self._store.base(digest)) is None:
                raise SnapshotError("the store is damaged: the conversation's base is missing")
            self._bases[digest] = Environment.restore(snapshot, limits=limits)
        base = self._bases[digest]
        return StoredState(snapshots.replay(state.bodies, base, {}, limits, state.last.turns)[0], base, digest)

    def _read(self, key: Key) -> Record | None:
        return self._chunks.get(key) or self._store.read(key)

    def _read_ahead(self) -> None:
        """Reads the newest chunks at once, since a busy conversation would otherwise always outrun its reader."""
        head, size = self._log.head, 0
        for at, run in reversed(list(enumerate(head.runs))):
            for index in range(run.chunks):
                if (chunk := self._store.read(log.chunk_key(self._record.key, run.first, index))) is None:
                    if at + 1 < len(head.runs) and self.is_outdated():
                        head.runs = head.runs[at + 1 :]  # the others are no longer kept
                    return
                self._chunks[chunk.key] = chunk
                if (size := size + len(chunk.data)) > BYTES_READ_AHEAD:
                    return


def _questions(store: Store, agent: str | None) -> Iterator[tuple[Key, Question]]:
    """Each open question, with the key of the conversation that asked it."""
    for question in map(encoding.decode_question, store.records(QUESTION, agent)):
        partner, conversation_id = parts_of(question.conversation)
        yield Key(CONVERSATION, question.agent, partner, encoding.name_of(conversation_id)), question


def _provided(snapshot: bytes, library_grants: set[str]) -> Provided:
    base = Environment.restore(snapshot, limits=UNLIMITED)
    names = call_library(base, "%bound-before", snapshots.turns_behind(base), base.names(), keep=False)
    # Saving names each host function that is held, and only those that were granted again are.
    functions: dict[str, Any] = {}
    stand_ins = dict.fromkeys([*base.names(), *library_grants], _stand_in)
    snapshots.save(Environment.restore(snapshot, grants=stand_ins, limits=UNLIMITED), None, functions)
    return Provided(set(functions), set(names))


def _stand_in() -> None:
    """Is never called."""
