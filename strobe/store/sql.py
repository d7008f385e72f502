"""A store on two SQL tables. A backend adds the connection, the schema and its driver's errors.

Names are kept as bytes, since no database's text holds every Python string. They reach a query only as parameters.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from threading import get_ident
from typing import Any, Protocol, TypeVar

from strobe.errors import Conflict, StoreError
from strobe.store import ranking
from strobe.store.links import Link, Links
from strobe.store.records import (
    ABSENT,
    ANYTHING,
    FORMAT,
    OLDEST_FORMAT,
    SIZE,
    Change,
    Excerpt,
    Heading,
    Key,
    Record,
    require_revision,
)

Result = TypeVar("Result")

# So that a name may hold a lone surrogate.
ERRORS = "surrogatepass"
NO_NAME = bytearray()
# How long `check` waits for another process. Meanwhile it holds up this one's commits, and `close`.
SECONDS_TO_CHECK = 3
# What `check` writes after a commit has failed. If it is left behind, it goes like any base that no record names.
TRIAL_DIGEST, TRIAL_BYTES = b"trial", 64 << 10

# A backend fills in its types for `bytes`, and for `serial`, a primary key that grows.
SCHEMA = (
    "CREATE TABLE strobe_bases (digest {bytes} PRIMARY KEY, snapshot {bytes} NOT NULL)",
    """CREATE TABLE strobe_records (
        place {serial},
        kind TEXT NOT NULL,
        agent {bytes} NOT NULL,
        partner {bytes} NOT NULL,
        name {bytes} NOT NULL,
        revision BIGINT NOT NULL,
        time DOUBLE PRECISION NOT NULL,
        base {bytes} REFERENCES strobe_bases,
        data {bytes} NOT NULL
    )""",
    "CREATE UNIQUE INDEX strobe_records_by_key ON strobe_records (kind, agent, partner, name)",
    "CREATE INDEX strobe_records_by_time ON strobe_records (kind, agent, time)",
    "CREATE INDEX strobe_records_by_base ON strobe_records (base) WHERE base IS NOT NULL",
)

AT_KEY = "kind = ? AND agent = ? AND partner = ? AND name = ?"
READ = f"SELECT revision, time, data FROM strobe_records WHERE {AT_KEY}"
KEYS_ON_BASE = "SELECT agent, partner, name, kind FROM strobe_records WHERE base = ? ORDER BY place"
KEYS_OF_PARTNER = "SELECT agent, partner, name FROM strobe_records WHERE kind = ? AND agent = ? AND partner = ?"
KEYS_BETWEEN = f"{KEYS_OF_PARTNER} AND name >= ? AND name < ?"
ADD = (
    "INSERT INTO strobe_records (base, revision, time, data, kind, agent, partner, name)"
    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
INSERT = f"{ADD} ON CONFLICT DO NOTHING"
OVERWRITE = (
    f"{ADD} ON CONFLICT (kind, agent, partner, name)"
    " DO UPDATE SET revision = excluded.revision, time = excluded.time, base = excluded.base, data = excluded.data"
)
UPDATE = f"UPDATE strobe_records SET base = ?, revision = ?, time = ?, data = ? WHERE {AT_KEY} AND revision = ?"
# The usual update, which need not look for the base nor write its index. `coalesce` keeps a planner from using that.
UPDATE_ON_SAME_BASE = (
    f"UPDATE strobe_records SET revision = ?, time = ?, data = ? WHERE {AT_KEY} AND revision = ?"
    " AND coalesce(base = ?, false)"
)
DISCARD = f"DELETE FROM strobe_records WHERE {AT_KEY}"
DELETE = f"{DISCARD} AND revision = ?"
PUT_BASE = "INSERT INTO strobe_bases VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET snapshot = excluded.snapshot"
DELETE_BASE = "DELETE FROM strobe_bases WHERE digest = ?"
UNUSED = "NOT EXISTS (SELECT 1 FROM strobe_records WHERE base = digest)"
# The first record on a base or a later one. EXISTS, or `base = digest`, would let a planner read every record.
FIRST_FROM_BASE = "FROM strobe_records WHERE base >= digest ORDER BY base LIMIT 1"
USES = f"SELECT digest, (SELECT base {FIRST_FROM_BASE}) FROM strobe_bases"
OWNERS_OF_BASES = f"SELECT digest, (SELECT CASE WHEN base = digest THEN agent END {FIRST_FROM_BASE}) FROM strobe_bases"


class Session(Protocol):
    """An open connection. Statements mark their parameters with `?`."""

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Runs the statement and returns its rows."""

    def change(self, statement: str, rows: Sequence[Sequence[object]]) -> int:
        """Runs the statement for each row of parameters, and returns how many records that changed."""


class SqlStore(ABC):
    """A backend is handed its work as a function, and not in a `with` block. It can then run the work again on a new
    connection, and Ctrl-C cannot fall between a transaction's start and the `try` that ends it.
    """

    DIALECT: ranking.Dialect

    def __init__(self, name: str) -> None:
        self._name = name
        self._process = os.getpid()
        self._is_closed = self._has_failed_to_commit = False
        self._links = Links()
        self._held: dict[int, Link] = {}  # by thread: the connection on which it keeps other writers out

    @abstractmethod
    def _run_on(self, link: Link, work: Callable[[Session], Result], in_transaction: bool) -> Result:
        """Calls `work` with the link's session, perhaps twice, and raises StoreError for the driver's errors.

        A transaction commits durably, or leaves nothing if `work` raises.
        """

    @abstractmethod
    def _read_format(self, session: Session) -> int: ...

    @abstractmethod
    def _raise_format(self, session: Session) -> None:
        """In a transaction: marks the store as of FORMAT, unless another process has made it that or newer."""

    @abstractmethod
    def _keep_writers_out(self, session: Session) -> None:
        """Makes every other writer wait until the transaction ends."""

    @abstractmethod
    def _transact_promptly(self, work: Callable[[Session], object]) -> None:
        """Runs the work in a transaction, and gives up on another process after SECONDS_TO_CHECK."""

    @abstractmethod
    def scrub(self) -> None: ...

    def be_prompt(self) -> bool:
        return False

    def check(self) -> None:
        # It needs all the locks and rights that a commit does, and writes nothing.
        self._transact_promptly(lambda session: session.query("DELETE FROM strobe_records WHERE 1 = 0"))
        if self._has_failed_to_commit:  # Only a write shows whether a disk is still full.
            self._transact_promptly(lambda session: session.query(PUT_BASE, (TRIAL_DIGEST, os.urandom(TRIAL_BYTES))))
            self._transact_promptly(lambda session: session.query(DELETE_BASE, (TRIAL_DIGEST,)))
            self._has_failed_to_commit = False

    def close(self) -> None:
        self._is_closed = True
        if not self.is_inherited():
            self._disconnect()

    def is_inherited(self) -> bool:
        """Returns whether this process is a fork of the one that opened the store."""
        return self._process != os.getpid()

    def read(self, key: Key) -> Record | None:
        rows = self._query(READ, _columns(key))
        return Record(key, *rows[0]) if rows else None

    def records(self, kind: str, agent: str | None = None, partner: str | None = None) -> list[Record]:
        rows = self._select("revision, time, data", kind, agent, partner, None)
        return [Record(_key(kind, row), *row[3:]) for row in rows]

    def headings(
        self, kind: str, agent: str | None = None, partner: str | None = None, *, before: float | None = None
    ) -> list[Heading]:
        rows = self._select("revision, time", kind, agent, partner, before)
        return [Heading(_key(kind, row), *row[3:]) for row in rows]

    def sizes(self, kind: str, agent: str | None = None, partner: str | None = None) -> list[tuple[Key, int]]:
        return [(_key(kind, row), row[3]) for row in self._select("length(data)", kind, agent, partner, None)]

    def first(self, kind: str, rank: str, agent: str | None, text: str, most: int) -> list[Excerpt]:
        measure = "time"
        if rank == SIZE and self._run(self._read_format) == 1:
            rank, measure = kind, "length(data)"
        agents = self._some_agents(rank) if agent is None else [_bytes(agent)]
        if agents == []:
            return []
        rows = self._query(*ranking.first(self.DIALECT, kind, rank, measure, agents, _bytes(text), most))
        return [Excerpt(_key(kind, row), *row[3:]) for row in rows if row[3] is not None]

    def matching(self, kind: str, agent: str | None, text: str, most: int | None) -> list[Excerpt]:
        owner = None if agent is None else _bytes(agent)
        rows = self._query(*ranking.matching(self.DIALECT, kind, owner, _bytes(text), most))
        return [Excerpt(_key(kind, row), *row[3:]) for row in rows]

    def keys_from(self, prefix: Key) -> list[Key]:
        kind, agent, partner, name = _columns(prefix)
        # No UTF-8 holds the byte 255.
        return [_key(kind, row) for row in self._keys_between((kind, agent, partner), name, name + b"\xff")]

    def count(self, kind: str, agent: str) -> int:
        rows = self._query("SELECT count(*) FROM strobe_records WHERE kind = ? AND agent = ?", (kind, _bytes(agent)))
        return int(rows[0][0])

    def exclusively(self, work: Callable[[], Result]) -> Result:
        def hold(session: Session) -> Result:
            self._keep_writers_out(session)
            link, thread = Link(), get_ident()
            link.connection = session
            try:
                self._held[thread] = link
                return work()
            finally:
                self._held = {}

        return self._run(hold, in_transaction=True)

    def kinds(self) -> list[str]:
        # One look-up in an index for each, where DISTINCT may read every record.
        kinds = [""]
        while rows := self._query("SELECT kind FROM strobe_records WHERE kind > ? ORDER BY kind LIMIT 1", kinds[-1:]):
            kinds.append(rows[0][0])
        return kinds[1:]

    def agents(self, kind: str) -> list[str]:
        if (names := self._some_agents(kind)) is None:
            names = [row[0] for row in self._query("SELECT DISTINCT agent FROM strobe_records WHERE kind = ?", (kind,))]
        return [_key(kind, (name, b"", b"")).agent for name in names]

    def keys_on(self, kind: str, digest: bytes) -> list[Key]:
        # The kind is tested here, or the database might go by its index and read every record.
        rows = self._query(KEYS_ON_BASE, (digest,))
        return [_key(kind, row) for row in rows if row[3] == kind]

    def owners_of_bases(self) -> dict[bytes, str]:
        rows = self._query(OWNERS_OF_BASES)
        return {bytes(digest): _key("base", (agent, b"", b"")).agent for digest, agent in rows if agent is not None}

    def base(self, digest: bytes) -> bytes | None:
        rows = self._query("SELECT snapshot FROM strobe_bases WHERE digest = ?", (digest,))
        return bytes(rows[0][0]) if rows else None

    def may_have_other_writers(self) -> bool:
        self._require_open()
        return True

    def commit(self, changes: Sequence[Change], revision: int) -> None:
        rows_of: dict[str, list[tuple[object, ...]]] = {}
        for change in changes:
            statement, row = _statement(change, revision)
            rows_of.setdefault(statement, []).append(row)

        def write(session: Session) -> None:
            if INSERT in rows_of or OVERWRITE in rows_of:
                _add_bases(session, changes)
            # In order, so that deletions come first.
            for statement, rows in sorted(rows_of.items()):
                changed = session.change(statement, rows)
                if changed != len(rows) and statement == UPDATE_ON_SAME_BASE:
                    _add_bases(session, changes)
                    changed += session.change(UPDATE, [(row[-1], *row[:-1]) for row in rows])
                if changed != len(rows) and statement != DISCARD:
                    raise Conflict("another process has written to the store")

        try:
            self._run(write, in_transaction=True)
        except Conflict:
            for change in changes:
                require_revision(self, change.key, change.expected)
            raise
        except StoreError:
            self._has_failed_to_commit = True
            raise

    def drop_unused_bases(self, keep: Collection[bytes]) -> None:
        self._drop_unused(self._query(USES), keep)

    def drop_some_unused_bases(self, keep: Collection[bytes], after: bytes, most: int) -> bytes:
        uses = self._query(f"{USES} WHERE digest > ? ORDER BY digest LIMIT ?", (after, most))
        if len(uses) < most:
            uses += self._query(f"{USES} WHERE digest <= ? ORDER BY digest LIMIT ?", (after, most - len(uses)))
        self._drop_unused(uses, keep)
        return bytes(uses[-1][0]) if uses else after

    def _some_agents(self, kind: str) -> list[bytes] | None:
        """Returns the agents with a record of the kind, by one look-up for each, or None if there are too many."""
        names = [b""]
        while rows := self._query(ranking.next_agent(self.DIALECT), (kind, names[-1])):
            if len(names) > ranking.MOST_MERGED:
                return None
            names.append(rows[0][0])
        return names[1:]

    def _upgrade_format(self, session: Session) -> None:
        self._raise_format(session)
        if self._read_format(session) == FORMAT:
            session.query(ranking.RANK_FORMAT_1)

    def _keys_between(self, owner: tuple[str, bytearray, bytearray], start: bytearray, end: bytearray) -> list[Any]:
        return self._query(KEYS_BETWEEN, (*owner, start, end))

    def _drop_unused(self, uses: list[Any], keep: Collection[bytes]) -> None:
        unused = [(digest,) for digest, used in uses if used != digest and digest not in keep]
        if unused:
            delete = f"{DELETE_BASE} AND {UNUSED}"
            # After a conflict, another process has just put one to use. The others can go next time.
            with suppress(Conflict):
                self._run(lambda session: session.change(delete, unused), in_transaction=True)

    def _run(self, work: Callable[[Session], Result], *, in_transaction: bool = False) -> Result:
        """Work outside a transaction only reads, and waits for no write."""
        self._require_open()
        if self._held and (held := self._held.get(get_ident())) is not None:
            return self._run_on(held, work, in_transaction)
        share = self._links.in_turn if in_transaction else self._links.at_once
        return share(self._run_on, work, in_transaction)

    def _disconnect(self) -> None:
        """Waits for the calls that other threads have under way, and closes the connections."""
        for link in (self._links.spare, self._links.main):
            with link.in_use:
                connection, link.connection = link.connection, None
                if connection is not None:
                    connection.close()

    def _check_format(self, will_write: bool) -> None:
        found = self._run(self._read_format)
        if will_write and found in range(OLDEST_FORMAT, FORMAT):
            self._run(self._upgrade_format, in_transaction=True)
            found = self._run(self._read_format)
        if found not in range(OLDEST_FORMAT, FORMAT + 1):
            reason = f"this release reads only {OLDEST_FORMAT} to {FORMAT}; it may be newer"
            raise StoreError(f"{self._name} is in format {found}, and {reason}")

    def _require_open(self) -> None:
        if self._process != os.getpid():
            raise StoreError(f"{self._name} was opened before this process was forked; open it again here")
        if self._is_closed:
            raise StoreError(f"{self._name} is closed")

    def _query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self._run(lambda session: session.query(statement, parameters))

    def _select(
        self, columns: str, kind: str, agent: str | None, partner: str | None, before: float | None
    ) -> list[Any]:
        tests: dict[str, object] = {"kind = ?": kind}
        if agent is not None:
            tests["agent = ?"] = _bytes(agent)
        if partner is not None:
            tests["partner = ?"] = _bytes(partner)
        if before is not None:
            tests["time < ?"] = before
        return self._query(
            f"SELECT agent, partner, name, {columns} FROM strobe_records WHERE {' AND '.join(tests)} ORDER BY place",
            list(tests.values()),
        )


def _add_bases(session: Session, changes: Sequence[Change]) -> None:
    for digest, base in {change.base.digest: change.base for change in changes if change.base is not None}.items():
        if not session.query("SELECT 1 FROM strobe_bases WHERE digest = ?", (digest,)):
            session.change("INSERT INTO strobe_bases VALUES (?, ?) ON CONFLICT DO NOTHING", [base])


def _statement(change: Change, revision: int) -> tuple[str, tuple[object, ...]]:
    expected, data, time, columns = change.expected, change.data, change.time, _columns(change.key)
    if data is None:
        return (DISCARD, columns) if expected == ANYTHING else (DELETE, (*columns, expected))
    (kind, agent, partner, name), base = columns, None if change.base is None else _common(change.base.digest)
    if base is not None and expected > ABSENT:
        return UPDATE_ON_SAME_BASE, (revision, time, bytearray(data), kind, agent, partner, name, expected, base)
    row = base, revision, time, bytearray(data), kind, agent, partner, name
    if expected == ANYTHING:
        return OVERWRITE, row
    return (INSERT, row) if expected == ABSENT else (UPDATE, (*row, expected))


def _bytes(name: str) -> bytes:
    return name.encode("utf-8", ERRORS)


@lru_cache(maxsize=256)
def _common(name: str | bytes) -> bytearray:
    """A name that many records have, such as an agent's or a base's. Nobody changes the result."""
    return bytearray(name if isinstance(name, bytes) else _bytes(name))


def _columns(key: Key) -> tuple[str, bytearray, bytearray, bytearray]:
    # sqlite3 looks for an adapter for each `bytes`, which takes as long as the rest of an update, but not for these.
    kind, agent, partner, name = key
    return (
        kind,
        _common(agent),
        bytearray(partner, "utf-8", ERRORS),
        bytearray(name, "utf-8", ERRORS) if name else NO_NAME,
    )


def _key(kind: str, row: Sequence[bytes]) -> Key:
    try:
        return Key(kind, *(name.decode("utf-8", ERRORS) for name in row[:3]))
    except (UnicodeError, AttributeError):
        raise StoreError(f"the store is damaged: the name of a {kind} is not text") from None
