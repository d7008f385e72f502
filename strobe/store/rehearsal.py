"""A store for a dry run: it reads another, and discards all that it is asked to write."""

from collections.abc import Collection, Sequence
from typing import Any

from strobe.store.records import Change, Store


class Rehearsal:
    """A society takes one in place of a location, and closes the store with it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def commit(self, changes: Sequence[Change], revision: int) -> None:
        pass

    def drop_unused_bases(self, keep: Collection[bytes]) -> None:
        pass

    def drop_some_unused_bases(self, keep: Collection[bytes], after: bytes, most: int) -> bytes:
        return after

    def scrub(self) -> None:
        pass
