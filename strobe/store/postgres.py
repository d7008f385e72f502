"""The store in a PostgreSQL database, which several processes may share.

A call that finds the connection lost runs again on a new one, unless it had asked to commit. No error holds the
password, and none is chained to the driver's, which keeps the connection's settings.
"""

import os
import re
import sys
from collections.abc import Callable, Generator, Sequence
from functools import cache, partial
from math import ceil
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.errors import ConnectionTimeout, DeadlockDetected, ForeignKeyViolation

from strobe.errors import Conflict, StoreError
from strobe.store.links import Link
from strobe.store.postgres_address import connection_settings
from strobe.store.postgres_schema import choose_schema, holds_store
from strobe.store.postgres_silence import Breaker, unless_silent, with_patience
from strobe.store.ranking import Dialect
from strobe.store.records import FORMAT
from strobe.store.sql import KEYS_BETWEEN, KEYS_OF_PARTNER, READ, SCHEMA, SECONDS_TO_CHECK, Result, Session, SqlStore

SESSION = (
    # A write that waited for another must see its outcome, to tell whether the revision is still the one expected.
    "SET default_transaction_isolation = 'read committed'",
    "SET lock_timeout = '30s'",
    # A process that vanishes in a commit must not keep its conversations locked.
    "SET idle_in_transaction_session_timeout = '60s'",
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
)
SCHEMA_LOCK = int.from_bytes(b"Strb")
# An index entry holds at most 2,704 bytes, so a long name is indexed by its digest. No name starts with byte 255.
INDEXED_NAME = r"""
    CREATE FUNCTION strobe_indexed(bytea) RETURNS bytea LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ SELECT CASE WHEN length($1) > 256 THEN '\xff'::bytea || sha256($1) ELSE $1 END $$
"""
NAME_COLUMN = r"\b(agent|partner|name)\b"
# The short names are a range of the index. The long ones follow all those, in no order.
INDEXED_KEYS_BETWEEN = rf"""
    {KEYS_OF_PARTNER} AND strobe_indexed(name) >= ? AND strobe_indexed(name) < ?
    UNION ALL {KEYS_BETWEEN} AND strobe_indexed(name) >= '\xff'::bytea
"""
USE_SCHEMA = "SELECT set_config('search_path', quote_ident(?), false)"
PING = "SELECT 1 FROM strobe_records WHERE place = 0"
# A server that works answers these at once, whatever the store holds.
LOOK_UPS = frozenset({READ, INDEXED_KEYS_BETWEEN, PING})
# Longer than the wait for a lock.
SECONDS_TO_READ = 35
# For a look-up or a connection, after `be_prompt`. libpq gives a connection no less.
SECONDS_IF_PROMPT = 2

_sessions: "WeakSet[PostgresSession]" = WeakSet()


class PostgresSession(psycopg.Connection[Any]):
    breaker: Breaker | None = None

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        cursor = self.execute(_in_dialect(statement), parameters, binary=True)
        return [] if cursor.description is None else cursor.fetchall()

    def change(self, statement: str, rows: Sequence[Sequence[object]]) -> int:
        cursor = self.cursor(binary=True)
        cursor.executemany(_in_dialect(statement), rows)
        return cursor.rowcount

    def wait(self, gen: Generator[Any, Any, Result], *arguments: Any, **options: Any) -> Result:
        return super().wait(unless_silent(gen, self.breaker), *arguments, **options)


class PostgresStore(SqlStore):
    DIALECT = Dialect(
        "strobe_indexed({})",
        "lower(encode({}, 'escape'))",
        "strpos",
        """lower(encode({}, 'escape') COLLATE "C") LIKE lower(encode(?, 'escape') COLLATE "C") ESCAPE '!'""",
        "",
    )

    def __init__(self, address: str, *, create: bool) -> None:
        self._settings = connection_settings(address)
        database = self._settings.get("dbname")
        super().__init__("the PostgreSQL store" + (f" {database}" if database else ""))
        self._schema: str | None = None
        self._breaker: Breaker | None = None
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def be_prompt(self) -> bool:
        self._breaker = self._breaker or Breaker(self._is_silent)
        return True

    def check(self) -> None:
        self._query(PING)  # on the spare connection, if a commit is stuck on the main one
        super().check()

    def scrub(self) -> None:
        """The files are the server's. To rewrite the table would stop every process, and leave the bytes in its log."""

    def _transact_promptly(self, work: Callable[[Session], object]) -> None:
        def transact(session: Session) -> None:
            # The server must give up first, or each check would leave a process there waiting for the lock.
            session.query(f"SET LOCAL lock_timeout = '{SECONDS_TO_CHECK}s'")
            work(session)

        with_patience(SECONDS_TO_CHECK + 1, lambda: self._run(transact, in_transaction=True))

    def _query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        query = partial(super()._query, statement, parameters)
        if statement in LOOK_UPS:
            return with_patience(SECONDS_TO_READ if self._breaker is None else SECONDS_IF_PROMPT, query)
        if self._breaker is not None:
            self._query(PING)  # since silence during a scan may only mean that it is long
        return query()

    def _is_silent(self) -> bool:
        """Waits for an answer on new connections, which then take the places of those that were lost."""
        try:
            for link in (self._links.main, self._links.spare):
                with_patience(SECONDS_TO_READ, partial(self._reconnect, link))
        except psycopg.Error as error:
            return isinstance(error, ConnectionTimeout) and not self._is_closed
        return False

    def _reconnect(self, link: Link) -> None:
        connection = PostgresSession.connect(autocommit=True, **self._settings)
        try:
            self._set_up(connection)
            connection.query(PING)
            with link.in_use:
                if not self._is_closed:
                    connection, link.connection = link.connection, connection
        finally:
            if connection is not None:
                connection.pgconn.finish()

    def _keep_writers_out(self, session: Session) -> None:
        session.query("LOCK TABLE strobe_records IN EXCLUSIVE MODE")

    def _keys_between(self, owner: tuple[str, bytearray, bytearray], start: bytearray, end: bytearray) -> list[Any]:
        return self._query(INDEXED_KEYS_BETWEEN, (*owner, start, end) * 2)

    def _prepare(self, create: bool) -> None:
        self._schema = schema = self._run(lambda session: choose_schema(session, self._name))
        self._query(USE_SCHEMA, (schema,))
        if not self._run(lambda session: holds_store(session, schema)):
            if not create:
                raise StoreError(f"{self._name} is not a Strobe store: the schema {schema} has none")
            self._run(lambda session: _create_tables(session, schema), in_transaction=True)
        self._check_format(create)

    def _read_format(self, session: Session) -> int:
        return int(session.query("SELECT coalesce(max(format), 0) FROM strobe_format")[0][0])

    def _raise_format(self, session: Session) -> None:
        session.query("UPDATE strobe_format SET format = ? WHERE format < ?", (FORMAT, FORMAT))

    def _run_on(self, link: Link, work: Callable[[Session], Result], in_transaction: bool) -> Result:
        with link.in_use:
            return self._run_reconnecting(link, work, in_transaction)

    def _run_reconnecting(self, link: Link, work: Callable[[Session], Result], in_transaction: bool) -> Result:
        already_handled = sys.exception()
        while True:
            self._require_open()
            # Only work that ends well puts the connection back.
            connection, link.connection = link.connection, None
            may_run_again = connection is not None
            try:
                if (breaker := self._breaker) is not None:
                    breaker.require_closed()
                if connection is None:
                    haste: dict[str, Any] = {} if breaker is None else {"connect_timeout": ceil(SECONDS_IF_PROMPT)}
                    connection = PostgresSession.connect(autocommit=True, **{**self._settings, **haste})
                    self._set_up(connection)
                connection.breaker = breaker
                if in_transaction:
                    connection.query("BEGIN")
                result = work(connection)
                if in_transaction:
                    # If the connection is lost from here on, the server may have committed.
                    may_run_again = False
                    connection.query("COMMIT")
                link.connection, connection = connection, None
                return result
            except Exception as error:
                # Cleaning up after Ctrl-C, the driver may fail in its turn, which must not hide the interruption.
                if interruption := _interruption_behind(error, already_handled):
                    raise interruption from None
                if not isinstance(error, psycopg.Error):
                    raise
                if may_run_again and connection is not None and connection.broken:
                    continue
                if isinstance(error, ConnectionTimeout) and self._breaker is not None:
                    self._breaker.open()
                failure = self._failure(error)
            finally:
                # The server rolls back what a connection leaves, whatever state an error or Ctrl-C left it in.
                # Unlike `close`, `finish` is one call into C, which a second Ctrl-C cannot come before.
                if connection is not None:
                    connection.pgconn.finish()
            raise failure

    def _set_up(self, connection: PostgresSession) -> None:
        _sessions.add(connection)
        connection.execute("; ".join(SESSION))
        if self._schema is not None:
            connection.query(USE_SCHEMA, (self._schema,))

    def _failure(self, error: psycopg.Error) -> StoreError:
        if isinstance(error, DeadlockDetected | ForeignKeyViolation):
            return Conflict("another process has written to the store")
        reason = error.diag.message_primary or str(error).partition("\n")[0]
        return StoreError(f"{self._name} failed: {reason}")


def _interruption_behind(error: BaseException | None, outer: BaseException | None) -> BaseException | None:
    """Returns the KeyboardInterrupt or SystemExit in whose handling `error` was raised, if it is newer than `outer`."""
    while error is not None and error is not outer:
        if isinstance(error, KeyboardInterrupt | SystemExit):
            return error
        error = error.__context__
    return None


def _create_tables(session: Session, schema: str) -> None:
    session.query("SELECT pg_advisory_xact_lock(?)", (SCHEMA_LOCK,))
    # Another process may have got there first.
    if holds_store(session, schema):
        return
    session.query(INDEXED_NAME)
    for statement in SCHEMA:
        if " INDEX " in statement:
            statement = _as_indexed(statement)
        session.query(statement.format(bytes="BYTEA", serial="BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"))
    session.query("CREATE TABLE strobe_format (format INTEGER NOT NULL)")
    session.query("INSERT INTO strobe_format VALUES (?)", (FORMAT,))


def _as_indexed(columns: str) -> str:
    return re.sub(NAME_COLUMN, r"strobe_indexed(\1)", columns)


@cache
def _in_dialect(statement: str) -> str:
    """Returns the statement with psycopg's marks for parameters, and with names compared as they are indexed."""
    statement = re.sub(r"(?<=ON CONFLICT )\(.*?\)", lambda target: _as_indexed(target[0]), statement)
    return re.sub(rf"{NAME_COLUMN} = \?", r"strobe_indexed(\1) = strobe_indexed(?)", statement).replace("?", "%s")


def _let_go_of_sockets() -> None:
    """Points a forked child's copies of the parent's sockets at the null device.

    The child then cannot write to the parent's sessions, nor keep their locks alive after the parent dies.
    """
    for session in _sessions:
        if not session.closed:
            with open(os.devnull, "r+b") as null:
                os.dup2(null.fileno(), session.fileno(), inheritable=False)
    _sessions.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_go_of_sockets)
