"""The store in one SQLite file, with a write-ahead log that is synced at every commit.

No connection is carried across `os.fork`. A child inherits SQLite's record of which locks the process holds, but not
the locks, so even a new connection there would write to a log that another process may delete. Each store therefore
closes its connections before a fork, and the parent connects again at its next call.
"""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from weakref import WeakSet

from strobe.errors import StoreError
from strobe.store.links import Link
from strobe.store.ranking import Dialect
from strobe.store.records import FORMAT
from strobe.store.sql import SCHEMA, SECONDS_TO_CHECK, Result, Session, SqlStore

APPLICATION_ID = int.from_bytes(b"Strb")
SECONDS_TO_WAIT_FOR_A_WRITER = 30
SECONDS_TO_WAIT_FOR_A_READER = 5
# One large batch would otherwise leave the log at its size for good.
LOG_BYTES_KEPT = 4 << 20
SETTINGS = (
    "PRAGMA synchronous = FULL",
    # On macOS a plain fsync leaves the data in the drive's cache.
    "PRAGMA fullfsync = ON",
    # Some builds overwrite every page that is freed, so deleting a large conversation would hold up all commits.
    "PRAGMA secure_delete = FAST",
    f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}",
)

# Held to connect, and for the length of a fork. It guards `_stores`, and is never taken under a store's own lock.
_connecting = threading.RLock()
_stores: "WeakSet[SqliteStore]" = WeakSet()


class SqliteSession(sqlite3.Connection):
    has_settings = False

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self.execute(statement, parameters).fetchall()

    def change(self, statement: str, rows: Sequence[Sequence[object]]) -> int:
        return self.executemany(statement, rows).rowcount


class SqliteStore(SqlStore):
    DIALECT = Dialect(
        "{}",
        "lower(CAST({} AS TEXT))",
        "instr",
        # LIKE stops at a null character.
        "(CAST({0} AS TEXT) LIKE CAST(? AS TEXT) ESCAPE '!' OR instr({0}, x'00'))",
        "INDEXED BY strobe_records_by_key",
    )

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        if os.fspath(path) in ("", ":memory:"):
            raise ValueError(f"store must name a file, not {path!r}; without store=, all is kept in memory")
        super().__init__(f"the store {os.fspath(path)}")
        self._path = Path(os.path.realpath(path))
        self._may_create = create
        self._has_other_writers = False
        try:
            self._prepare(create)
            self._file = self._identify_file()
            self._version_at_opening = self._run(_data_version)
        except BaseException:
            self.close()
            raise

    def may_have_other_writers(self) -> bool:
        self._require_open()
        return self._has_other_writers or self._links.at_once(self._look_for_other_writers)

    def check(self) -> None:
        self._require_open()
        # An open connection goes on writing to a file that has been deleted, and reading from its cache.
        if self._identify_file() != self._file:
            raise StoreError(f"{self._name} failed: another file has taken its place")
        super().check()
        try:
            uri = f"{self._path.as_uri()}?mode=rw"
            with _connecting, closing(sqlite3.connect(uri, uri=True, timeout=SECONDS_TO_CHECK)) as uncached:
                uncached.execute("SELECT max(place) FROM strobe_records").fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def scrub(self) -> None:
        # `secure_delete` would miss the copies that balancing leaves in pages, and all that was freed before it was on.
        try:
            self._maintain(lambda session: session.query("VACUUM"))
            deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_A_READER
            while not self._maintain(_empty_log):
                if time.monotonic() > deadline:
                    raise StoreError(f"another connection keeps {self._name} in use, so its log cannot be emptied")
                time.sleep(0.01)
        except StoreError as error:
            raise StoreError(f"the records are deleted, but their bytes remain; erase again: {error}") from error

    def prepare_for_fork(self) -> None:
        """Waits for the calls that other threads have under way, and closes the connections."""
        if not self.is_inherited():
            self._disconnect()

    def is_connected_to(self, path: Path) -> bool:
        return self._path == path and any(link.connection is not None for link in (self._links.main, self._links.spare))

    def _keep_writers_out(self, session: Session) -> None:
        """Every transaction here begins by doing so."""

    def _transact_promptly(self, work: Callable[[Session], object]) -> None:
        def transact(session: Any) -> None:
            try:
                session.query(f"PRAGMA busy_timeout = {SECONDS_TO_CHECK * 1000}")
                _transact(session, work)
            finally:
                session.query(f"PRAGMA busy_timeout = {SECONDS_TO_WAIT_FOR_A_WRITER * 1000}")

        self._maintain(transact)

    def _identify_file(self) -> tuple[int, int]:
        try:
            status = self._path.stat()
        except OSError as error:
            raise StoreError(f"{self._name} failed: {error.strerror}") from error
        return status.st_dev, status.st_ino

    def _maintain(self, work: Callable[[Session], Result]) -> Result:
        """Runs work that writes, and that SQLite refuses inside a transaction."""
        self._require_open()
        return self._links.in_turn(self._run_on, work, False)

    def _look_for_other_writers(self, link: Link) -> bool:
        # To the spare connection, the main one is another writer.
        if link is self._links.spare:
            return True
        self._has_other_writers = self._run_on(link, _data_version, False) != self._version_at_opening
        return self._has_other_writers

    def _prepare(self, create: bool) -> None:
        """Checks the file, and makes a blank one a store if `create`. It writes nothing to any other file."""
        if create and self._run(_is_blank):
            self._run(_create_tables, in_transaction=True)
        if self._query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise StoreError(f"{self._name} is not a Strobe store")
        self._check_format(create)
        if create and not self._run(_start_log):
            raise StoreError(f"{self._name} failed: another process keeps it locked")

    def _read_format(self, session: Session) -> int:
        return int(session.query("PRAGMA user_version")[0][0])

    def _raise_format(self, session: Session) -> None:
        if self._read_format(session) < FORMAT:
            session.query(f"PRAGMA user_version = {FORMAT}")

    def _run_on(self, link: Link, work: Callable[[Session], Result], in_transaction: bool) -> Result:
        while True:
            connection = None
            try:
                with link.in_use:
                    if (connection := link.connection) is not None:
                        if not connection.has_settings:
                            _apply_settings(connection)
                        return _transact(connection, work) if in_transaction else work(connection)
                self._require_open()
                self._connect(link)
            except sqlite3.Error as error:
                # A signal handler that forks closes the connection under the work, which then starts again.
                if not (isinstance(error, sqlite3.ProgrammingError) and connection is not link.connection):
                    raise self._failure(error) from error

    def _connect(self, link: Link) -> None:
        with _connecting, link.in_use:
            if link.connection is not None or self._is_closed:
                return
            # A program written in C can fork without running Python's hooks.
            if any(store.is_inherited() and store.is_connected_to(self._path) for store in _stores):
                raise StoreError(f"{self._name} was open when this process was forked; open it only after the fork")
            _stores.add(self)
            link.connection = sqlite3.connect(
                f"{self._path.as_uri()}?mode={'rwc' if self._may_create else 'rw'}",
                uri=True,
                timeout=SECONDS_TO_WAIT_FOR_A_WRITER,
                isolation_level=None,
                check_same_thread=False,
                factory=SqliteSession,
            )
            self._may_create = False

    def _failure(self, error: sqlite3.Error) -> StoreError:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            return StoreError(f"{self._name} is not a Strobe store")
        return StoreError(f"{self._name} failed: {error}")


def _apply_settings(connection: SqliteSession) -> None:
    for setting in SETTINGS:
        connection.query(setting)
    connection.has_settings = True


def _transact(connection: SqliteSession, work: Callable[[Session], Result]) -> Result:
    # Nothing but calls into C ends the transaction, so Ctrl-C cannot come first.
    try:
        if not connection.in_transaction:  # as it is inside `exclusively`
            connection.execute("BEGIN IMMEDIATE")
        result = work(connection)
        connection.commit()
    except BaseException:
        connection.rollback()
        raise
    return result


def _data_version(session: Session) -> tuple[Session, list[Any]]:
    """Returns a value that changes when another connection commits. SQLite's number holds only for one connection."""
    return session, session.query("PRAGMA data_version")


def _is_blank(session: Session) -> bool:
    return not (session.query("PRAGMA application_id")[0][0] or session.query("SELECT 1 FROM sqlite_master LIMIT 1"))


def _create_tables(session: Session) -> None:
    # Another process may have got there first.
    if _is_blank(session):
        for statement in SCHEMA:
            session.query(statement.format(bytes="BLOB", serial="INTEGER PRIMARY KEY"))
        session.query(f"PRAGMA application_id = {APPLICATION_ID}")
        session.query(f"PRAGMA user_version = {FORMAT}")


def _start_log(session: Session) -> bool:
    """Turns the write-ahead log on. Returns False if the file stays locked."""
    # SQLite does not itself wait for this lock, which another process that is opening the file may hold.
    for _ in range(SECONDS_TO_WAIT_FOR_A_WRITER * 100):
        try:
            session.query("PRAGMA journal_mode = WAL")
            return True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        time.sleep(0.01)
    return False


def _empty_log(session: Session) -> bool:
    """Moves the log into the file and cuts it to nothing. Returns False if another connection is in the way."""
    # SQLite would wait for a reader with the writers' lock held.
    try:
        session.query("PRAGMA busy_timeout = 0")
        return not session.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    finally:
        session.query(f"PRAGMA busy_timeout = {SECONDS_TO_WAIT_FOR_A_WRITER * 1000}")


def _disconnect_all() -> None:
    for store in list(_stores):
        store.prepare_for_fork()


if sys.platform != "win32":
    # The hooks before a fork run last first. The lock's own methods are in C, where Ctrl-C cannot skip them.
    os.register_at_fork(before=_disconnect_all)
    os.register_at_fork(
        before=_connecting.acquire, after_in_parent=_connecting.release, after_in_child=_connecting.release
    )
