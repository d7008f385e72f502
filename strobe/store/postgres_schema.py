"""Decides which schema of a PostgreSQL database holds the store."""

import logging
import re

from strobe.errors import StoreError
from strobe.store.sql import Session

SEARCH_PATH = """
    SELECT setting, source = 'client', current_schemas(false)::text[], current_user::text
    FROM pg_settings WHERE name = 'search_path'
"""
ENTRY = re.compile(r'"((?:[^"]|"")*)"|([^\s,]+)')

logger = logging.getLogger("strobe.store")


def choose_schema(session: Session, store: str) -> str:
    """Returns the first schema of the search path, whether or not a later one holds a store.

    The exception is `$user`, with which PostgreSQL's default path starts. Creating a schema named after the role must
    not hide the store that the role has been using in the next one.
    """
    ((path, is_in_address, existing, role),) = session.query(SEARCH_PATH)
    named = [name for name in _entries(path) if name != "$user" and not name.startswith("pg_")]
    schemas: list[str] = [name for name in existing if not name.startswith("pg_")]
    # PostgreSQL would pass over a misspelt schema, to the next one's store.
    if is_in_address and named and named[0] not in schemas:
        raise StoreError(f"{store} failed: the schema {named[0]} does not exist, or this role may not use it")
    if not schemas:
        raise StoreError(f"{store} failed: no schema of the search path exists: {path}")
    stores = [schema for schema in schemas if holds_store(session, schema)]
    candidates = schemas[:2] if schemas[0] == role and role not in named else schemas[:1]
    if stores and stores[0] in candidates:
        return stores[0]
    if stores:
        logger.warning("%s is in the schema %s, apart from the store in %s", store, schemas[0], stores[0])
    return schemas[0]


def holds_store(session: Session, schema: str) -> bool:
    return bool(
        session.query("SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'strobe_format'", (schema,))
    )


def _entries(path: str) -> list[str]:
    """Returns the names in a search path. As in SQL, ASCII letters outside quotes are read in lower case."""
    return [quoted.replace('""', '"') or plain.encode().lower().decode() for quoted, plain in ENTRY.findall(path)]
