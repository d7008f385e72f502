"""A view of all conversations for whoever operates them: of a store, or of a society that has none. It only reads."""

from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol, TypeVar

from strobe.agents.definition import UNLIMITED, key_of, parts_of
from strobe.agents.history import PastTurn
from strobe.agents.kept_turns import KeptTurns
from strobe.agents.kernel import Kernel
from strobe.agents.model import Question
from strobe.agents.state.society import AgentState
from strobe.agents.storage import encoding, log
from strobe.agents.storage.encoding import CONVERSATION, FAILURES, QUESTION
from strobe.agents.stored import StoredConversation
from strobe.agents.turns.proposals import is_undecided
from strobe.environment import Environment, keeper_of, memory_of, version_of
from strobe.errors import SnapshotError, StrobeError
from strobe.store.records import SIZE, SIZE_STEP, Excerpt, Key, Store

Result = TypeVar("Result")
Order = Literal["activity", "size", "failures"]

RANKS: dict[Order, str] = {"activity": CONVERSATION, "size": SIZE, "failures": FAILURES}
# A rank by size lags, so that many of the highest are sorted again by their true sizes.
SORTED_TOGETHER = 500
# How much larger a conversation can be than another that has a higher rank: a factor, and bytes on top.
LAG, LAG_BYTES = 1.3, 4 * SIZE_STEP
# A search sorts fewer than this itself. With more matches, going down the ranks soon fills a page.
MOST_MATCHES = 1000
# How often a read starts again because a society has written the conversation meanwhile.
ATTEMPTS = 20


class Names(NamedTuple):
    agent: str
    partner: str
    conversation_id: str | None


class Row(NamedTuple):
    names: Names
    activity: float  # the time of its last kept turn, or 0 if that is not known
    size: int  # its bytes in the store or, without one, in memory
    turns: int
    failures: int


class Listing(NamedTuple):
    rows: list[Row]
    is_exact: bool  # False if conversations of nearly the same size may be out of order


class Missing(StrobeError):
    """There is no such conversation or turn."""


class Conversation(Protocol):
    """One version of a conversation, with its kept turns."""

    numbers: range  # of the turns whose state is there

    def turns(self, most: int) -> list[PastTurn]: ...

    def questions(self) -> list[Question]: ...

    def detached(self, number: int) -> Environment:
        """Returns the state after one of the `numbers`, in a new environment with no host function and no limit."""


class Survey(Protocol):
    """Any thread may call any method."""

    is_stored: bool

    def agents(self) -> list[str]: ...

    def count(self, agent: str) -> int: ...

    def rows(self, order: Order, agent: str | None, text: str, skip: int, most: int, exactly: bool = False) -> Listing:
        """Returns part of the list of conversations with a name that contains the text, the highest in the order first.

        With `exactly` it reads them all, if that is what an exact order takes.
        """

    def proposals(self) -> list[tuple[Names, Question]]:
        """Returns the open questions that ask for approval, each with its conversation."""

    def read(self, names: Names, use: Callable[[Conversation], Result]) -> Result:
        """Calls `use`, perhaps more than once, or raises Missing."""


def no_conversation(names: Names) -> Missing:
    return Missing(f"there is no such conversation of {names.agent!r} with {names.partner!r}")


def _has(text: str, *names: str) -> bool:
    """Returns whether one of the names contains the text. As in SQL, only the case of ASCII letters is ignored."""
    sought = text.encode(errors="surrogatepass").lower()
    return any(sought in name.encode(errors="surrogatepass").lower() for name in names)


def _top(rows: Iterable[Row], order: Order, skip: int, most: int) -> Listing:
    return Listing(nlargest(skip + most, rows, key=attrgetter(order, "activity"))[skip:], True)


def _proposals(questions: Iterable[Question]) -> list[tuple[Names, Question]]:
    return [(Names(each.agent, *parts_of(each.conversation)), each) for each in questions if is_undecided(each)]


class StoreSurvey:
    is_stored = True

    def __init__(self, store: Store) -> None:
        self._store = store

    def agents(self) -> list[str]:
        return sorted(self._store.agents(CONVERSATION))

    def count(self, agent: str) -> int:
        return self._store.count(CONVERSATION, agent)

    def rows(self, order: Order, agent: str | None, text: str, skip: int, most: int, exactly: bool = False) -> Listing:
        matches = self._matches(agent, text, None if exactly else MOST_MATCHES) if text or exactly else None
        return self._by_rank(order, agent, text, skip, most) if matches is None else _top(matches, order, skip, most)

    def _matches(self, agent: str | None, text: str, most: int | None) -> list[Row] | None:
        """Returns all the rows that match, or None if there are `most` or more."""
        agents = [name for name in ([agent] if agent else self._store.agents(CONVERSATION)) if _has(text, name)]
        found: dict[Key, Excerpt] = {}
        for owner, sought in [*((name, "") for name in agents), *([(agent, text)] if text else [])]:
            found.update((each.key, each) for each in self._store.matching(CONVERSATION, owner, sought, most))
            if most is not None and len(found) >= most:
                return None
        return [_row(each) for key, each in found.items() if _has(text, *key[1:])]

    def _by_rank(self, order: Order, agent: str | None, text: str, skip: int, most: int) -> Listing:
        step = SORTED_TOGETHER if order == "size" else 1
        start, end = skip - skip % step, skip + most + -(skip + most) % step
        found = self._store.first(CONVERSATION, RANKS[order], agent, text, end)
        if len(found) < end and order != "activity":
            # Those that are small, or have never failed, have no rank.
            ranked = {each.key for each in found}
            latest = self._store.first(CONVERSATION, CONVERSATION, agent, text, end)
            found += [each for each in latest if each.key not in ranked]
        rows = list(map(_row, found[start:end]))
        for at in range(0, len(rows), step):
            rows[at : at + step] = sorted(rows[at : at + step], key=attrgetter(order), reverse=True)
        shown = rows[skip - start :][:most]
        if order != "size" or not shown or len(found) < step:
            return Listing(shown, True)
        return Listing(shown, end == step and shown[-1].size >= LAG * rows[-1].size + LAG_BYTES)

    def proposals(self) -> list[tuple[Names, Question]]:
        return _proposals(map(encoding.decode_question, self._store.records(QUESTION)))

    def read(self, names: Names, use: Callable[[StoredConversation], Result]) -> Result:
        for attempt in reversed(range(ATTEMPTS)):
            if (stored := StoredConversation.read(self._store, *names)) is None:
                break
            try:
                return use(stored)
            except SnapshotError:
                if not attempt or not stored.is_outdated():
                    raise
        raise no_conversation(names)


def _row(record: Excerpt) -> Row:
    _, agent, partner, name = record.key
    return Row(Names(agent, partner, encoding.conversation_id_of(name)), record.time, *log.totals_of(record))


class MemorySurvey:
    is_stored = False

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def agents(self) -> list[str]:
        return sorted(self._kernel.agents.copy())

    def count(self, agent: str) -> int:
        return 0 if (state := self._kernel.agents.get(agent)) is None else len(state.conversations.live)

    def rows(self, order: Order, agent: str | None, text: str, skip: int, most: int, exactly: bool = False) -> Listing:
        states = [each for name, each in self._kernel.agents.copy().items() if agent in (None, name)]
        rows = (row for state in states for row in self._rows_of(state, text))
        return _top(rows, order, skip, most)

    def proposals(self) -> list[tuple[Names, Question]]:
        with self._kernel.lock:
            questions = [each for agent in self._kernel.agents.values() for each in agent.questions.by_name.values()]
        return _proposals(questions)

    def read(self, names: Names, use: Callable[[Conversation], Result]) -> Result:
        key = key_of(names.partner, names.conversation_id)
        with self._kernel.lock:
            state = self._kernel.agents.get(names.agent)
            if state is None or (environment := state.conversations.live.get(key)) is None:
                raise no_conversation(names)
            held = HeldConversation(environment, list(state.questions.of(key)))
        return use(held)

    def _rows_of(self, agent: AgentState, text: str) -> Iterator[Row]:
        with self._kernel.lock:
            live = agent.conversations.live.copy()
        for key, environment in live.items():
            names = Names(agent.name, *parts_of(key))
            if text and not _has(text, names.agent, names.partner, encoding.name_of(names.conversation_id)):
                continue
            if isinstance(keeper := keeper_of(environment), KeptTurns):
                last = keeper.kept[-1]
                time = 0 if last.summary is None else last.time.timestamp()
                yield Row(names, time, memory_of(environment) + keeper.size, last.number, keeper.failures)
            else:
                yield Row(names, 0, memory_of(environment), 0, 0)


class HeldConversation:
    """A conversation in memory. It is made under the kernel's lock."""

    def __init__(self, environment: Environment, questions: list[Question]) -> None:
        kept = list(keeper.kept) if isinstance(keeper := keeper_of(environment), KeptTurns) else []
        self._versions = {each.number: each.version for each in kept} or {0: version_of(environment)}
        self._turns, self._questions = [turn for each in kept[1:] or kept if (turn := each.turn())], questions
        self.numbers = range(min(self._versions), max(self._versions) + 1)

    def turns(self, most: int) -> list[PastTurn]:
        return self._turns[-most:]

    def questions(self) -> list[Question]:
        return self._questions

    def detached(self, number: int) -> Environment:
        # A fork would have the host functions.
        return Environment.restore(self._versions[number].snapshot(), limits=UNLIMITED)
