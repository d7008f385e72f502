"""Where a society keeps what must survive it. Nothing here is public: see `Society(store=)` and docs/stores.md."""

import os

from strobe.errors import StoreError
from strobe.extras import MissingExtra
from strobe.store.records import Store
from strobe.store.rehearsal import Rehearsal

__all__: list[str] = []

POSTGRES_SCHEMES = ("postgresql://", "postgres://")


def open_store(location: str | os.PathLike[str] | Rehearsal, *, create: bool = True) -> Store:
    """Opens the store at a path or a PostgreSQL address.

    With `create`, one that does not exist is made, and one of an older format is marked as of today's.
    """
    if isinstance(location, Rehearsal):
        return location
    if not isinstance(location, str | os.PathLike):
        raise TypeError(f"store must be a path or a postgresql:// address, not {type(location).__name__}")
    if isinstance(location, str) and location.startswith(POSTGRES_SCHEMES):
        return _open_postgres(location, create)
    if isinstance(location, str) and "://" in location:
        # The rest may hold a password.
        raise ValueError(f"store must be a path or a postgresql:// address, not {location.partition('://')[0]}://")
    from strobe.store.sqlite import SqliteStore

    return SqliteStore(location, create=create)


def _open_postgres(address: str, create: bool) -> Store:
    try:
        from strobe.store.postgres import PostgresStore
    except ImportError:
        raise StoreError(str(MissingExtra("postgres", "a PostgreSQL store", "psycopg"))) from None
    return PostgresStore(address, create=create)
