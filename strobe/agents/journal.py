"""What the kernel asks of a store. These classes answer for a society that has none, and storage/ for one that has.

Callers hold the kernel's lock, unless a method says otherwise.
"""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from strobe._core import Mutex
from strobe.agents.changes import Change, Envelope, OpenConversation
from strobe.agents.definition import Key
from strobe.agents.history import Past, PastTurn, Summary
from strobe.agents.message import Message
from strobe.agents.model import Freshness, Pairing, Part, Receipt, ReceiptKey
from strobe.agents.state.society import AgentState, Step
from strobe.environment import Environment, Keeper, MemoryPool, memory_of

Result = TypeVar("Result")


class Lengthy(Exception):  # it is no error
    """Raised in place of work that would hold up other callers. A thread can then do it, with `is_patient`."""


class ReadAhead:
    """Records that some work is about to need. This one has none. Its methods need no lock."""

    is_lengthy = False  # whether the work is so long that a thread should do it too

    def fetch(self) -> None:
        """Reads them, and so waits for the store."""

    def run(self, work: Callable[[], Result]) -> Result:
        """Calls `work`, which finds the records that were fetched without asking the store."""
        return work()


class Archive:
    """The conversations that a store keeps, and the turns that are kept of any.

    By default there are neither, and every conversation is in its agent's own table.
    """

    is_recording = False  # whether `saving` may give anything
    keep_turns = 0
    memory_budget = 0  # the bytes of stored conversations that stay in memory
    upgrade_advice: str | None = "its upgrade() moves them"

    def __init__(self, pool: MemoryPool | None) -> None:
        self.set_pool(pool)

    def set_pool(self, pool: MemoryPool | None) -> None:
        self.pool, self._keeper = pool, None if pool is None else Keeper(pool)

    def prepare(self, agent: AgentState) -> None:
        """Gets ready for an agent that is about to be added, or raises. It needs no lock."""

    def find(self, agent: AgentState, key: Key, freshness: Freshness, is_patient: bool = True) -> Environment | None:
        """It takes the lock itself."""
        return None

    def read_ahead(self, agent: AgentState, key: Key, freshness: Freshness) -> ReadAhead | None:
        """What to fetch before an event loop finds or opens the conversation, if anything. It takes the lock itself."""
        return None

    def loading(self, agent: AgentState, key: Key) -> Mutex:
        """What turns take, in order, after `find` has raised Lengthy. While one holds it, `find` raises for all."""
        raise NotImplementedError

    def has(self, agent: AgentState, key: Key) -> bool:
        return False

    def size(self, agent: AgentState, key: Key) -> int:
        """The bytes that a conversation takes in the store or, without one, in memory. It is 0 if there is none."""
        return 0 if (environment := agent.conversations.live.get(key)) is None else memory_of(environment)

    def was_dropped(self, agent: AgentState, key: Key) -> bool:
        return False

    def listing(self, agent: AgentState) -> list[Key]:
        return []

    def count(self, agent: AgentState) -> int:
        return 0

    def idle(self, agent: AgentState, before: float, wanted: Key | None) -> list[Key]:
        """Those last used before that timestamp: all of them or, if one is `wanted`, at least that one if it was."""
        return []

    def opening(
        self, agent: AgentState, key: Key, environment: Environment, parent: Environment | None
    ) -> OpenConversation:
        """The change that makes the environment a conversation. `parent` is the one that it derives from. No lock."""
        return OpenConversation(agent.name, key, environment, self._keeper)

    def saving(
        self,
        keeper: Keeper,
        version: Environment | None,
        summary: Summary,
        past: Past | None = None,
        is_patient: bool = True,
    ) -> Change | None:
        """The change that records a turn which leaves `version` or, with None, has failed. May raise SnapshotError.

        `past` is what the version descends from, if not from the live one. The turn holds the conversation. No lock.
        """
        return None

    def rely_on(self, keeper: Keeper) -> None:
        """Has the next flush fail if another process has replaced a conversation that a turn has only read. No lock."""

    def using(self, keeper: Keeper) -> Change | None:
        """The change that puts off a stored conversation's expiry."""
        return None

    def turns(self, agent: AgentState, key: Key) -> list[PastTurn] | None:
        """The kept turns, or None if there is no such conversation. It takes the lock itself."""
        return [] if key in agent.conversations.live else None

    def past(self, conversation: Environment, number: int) -> Past | None:
        """The version that a kept turn left, or the one before those. It takes the lock itself."""
        return None

    def outdated(self, agent: AgentState) -> list[Key]:
        """The conversations that are on an older source. It takes the lock itself."""
        return []

    def base_of(self, conversation: Environment) -> Environment | None:
        """The global environment that a stored conversation is a difference from."""
        return None

    def rebased(self, conversation: Environment) -> tuple[Past, list[str]] | None:
        """Its state on the agent's present source and the names that both have changed, or None if it is on that."""
        return None


class Flush(Protocol):
    """Changes that become durable together. It needs no lock."""

    is_written: bool

    def write(self) -> float | None:
        """Waits for the store. If that fails, it is the journal's `begin_flush` that raises.

        Returns the seconds that it took, if this very call has written something.
        """


class Journal:
    """Records each change, and makes the changes durable together."""

    is_durable = False
    location: Any = None  # of its store, for `open_store`
    # A shard leaves the host's timers to its caller's process, which runs the same setup.
    is_shard = is_setting_up = False
    is_behind = False  # whether some change is not known to be durable; it may be read without the lock

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        # By its type, what notes a change that is about to be applied. Doing so twice is the same as once.
        self.recorders: dict[type, Callable[[Any], object]] = {}

    def file(self, envelope: Envelope) -> Change:
        """The change that posts a new message, which a store may have to send to another shard."""
        return envelope

    def expect_flush(self) -> None:
        """Says that many turns will share one flush, which may then check at once all that they have read. No lock."""

    def backlog(self) -> int:
        """How many records await the next flush."""
        return 0

    def latest_flush(self) -> Flush | None:
        """The one that makes all that has been recorded durable, unless it already is."""
        return None

    def begin_flush(self) -> Flush:
        """For a journal that is behind: the earliest flush that is not written. Raises StoreError if that failed."""
        raise NotImplementedError

    def end_flush(self) -> None:
        """Lets go of a flush that is written."""

    def settle(self) -> None:
        """Recovers from an interruption. Raises StoreError if this process may no longer use the store."""

    def after_fork(self) -> None:
        """In a child process. It needs no lock."""

    def forget(self) -> None:
        """Drops all that is not durable, and takes the conversations and the shared state back to what is."""

    def load(self, agent: AgentState | None) -> list[Step]:
        """The steps that bring into memory what is stored for the agent or, with None, for the society itself."""
        return []

    def drop_unused_bases(self) -> None:
        """Deletes every base that no agent has and no durable record names. It needs no lock."""

    def close(self) -> None:
        """Closes the store, without flushing."""

    def receipt(self, key: ReceiptKey) -> Receipt | None:
        return None

    def receipt_ahead(self, key: ReceiptKey) -> ReadAhead | None:
        """What to fetch before an event loop calls `receipt`, if anything. It takes the lock itself."""
        return None

    def be_prompt(self) -> None:
        """Says that a server's event loop uses the society, and must not wait for a remote store. It needs no lock."""

    def refresh_shared(self, agent: AgentState, name: str, freshness: Freshness) -> list[Step]:
        """The steps that bring a shared value up to date, before a turn reads it."""
        return []

    def exclusively(self, work: Callable[[], bool]) -> bool:
        """Calls `work`, and keeps other processes from committing until it has flushed. No flush may be under way."""
        return work()

    def recall(self, agent: AgentState, pairing: Pairing) -> list[Step]:
        """The steps that load the questions and the runs with the partner that other processes have stored."""
        return []

    def traces(
        self, agent: AgentState, pairing: Pairing, is_withdrawn: Callable[[Message], bool]
    ) -> tuple[list[Any], list[Key]]:
        """The records for `Erase` to delete, and the partner's conversations that the archive has in memory."""
        return [], []

    def scrub(self) -> None:
        """Removes the bytes of deleted records from the store's files. The caller does not hold the lock."""

    def check_store(self) -> None:
        """Raises StoreError unless the store could commit. It needs no lock."""

    def count_conversations(self, agent: AgentState) -> int:
        """How many the agent has, leaving out what a store has yet to commit. It needs no lock."""
        return len(agent.conversations.live)

    def routes(self, agent: str) -> Mapping[str, Any]:
        """What a transport has stored with `SetRoute`, by partner."""
        return {}

    def owns(self, agent: AgentState | None, partner: str) -> bool:
        """False if another shard has the partner's conversations."""
        return True

    def foreign_parts(self, agent: AgentState) -> list[Part]:
        """The agent's exchanges that other shards have."""
        return []
