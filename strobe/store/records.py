"""The interface of a store: records under keys, changed together or not at all, and only by one who has seen them.

A store gives no meaning to a record's data. Every method raises StoreError if the store fails, and can be tried again.
After Ctrl-C it can be used again, and an interrupted commit has happened whole or not at all. In a child of `os.fork`,
`close` does nothing and every other method raises StoreError.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from strobe._core import compiled_init
from strobe.errors import Conflict

Result = TypeVar("Result")

FORMAT = 2
# The tables and records of an older format are read as they are, so a writer only raises its number and adds ranks.
OLDEST_FORMAT = 1
# What a change may expect in place of a revision.
ABSENT = 0
ANYTHING = -1
EXCERPT_BYTES = 80
# The kind of the rank by size, which a conversation has once it passes SIZE_STEP bytes. See ranking.py.
SIZE = "size"
SIZE_STEP = 1024


class Key(NamedTuple):
    kind: str
    agent: str
    partner: str
    name: str


class Base(NamedTuple):
    """A snapshot that others are differences from."""

    digest: bytes
    snapshot: bytes


class Heading(NamedTuple):
    """A record without its data."""

    key: Key
    revision: int
    time: float


class Record(NamedTuple):
    key: Key
    revision: int
    time: float  # seconds since 1970
    data: bytes


class Excerpt(NamedTuple):
    """A record with only the start of its data."""

    key: Key
    time: float
    length: int
    start: bytes


@compiled_init
@dataclass(slots=True)
class Change:
    key: Key
    expected: int  # the revision that it replaces, ABSENT or ANYTHING
    data: bytes | None  # None deletes
    time: float = 0
    base: Base | None = None  # kept for as long as a record names it


class Store(Protocol):
    """Any thread may call any method at any time. Commits take turns, and a read waits for none of them.

    Lists are in the order that their records were created.
    """

    def read(self, key: Key) -> Record | None: ...

    def records(self, kind: str, agent: str | None = None, partner: str | None = None) -> list[Record]: ...

    def headings(
        self, kind: str, agent: str | None = None, partner: str | None = None, *, before: float | None = None
    ) -> list[Heading]: ...

    def sizes(self, kind: str, agent: str | None = None, partner: str | None = None) -> list[tuple[Key, int]]:
        """Returns the bytes of each record's data, without reading that."""

    def first(self, kind: str, rank: str, agent: str | None, text: str, most: int) -> list[Excerpt]:
        """Returns the records that have a record of the kind `rank` under the same names, by that one's `time`.

        The highest is first. Their names must contain the text, in which the case of ASCII letters does not count.
        """

    def matching(self, kind: str, agent: str | None, text: str, most: int | None) -> list[Excerpt]:
        """Returns, in no order, the records whose partner or name has the text, and perhaps a few others."""

    def keys_from(self, prefix: Key) -> list[Key]:
        """Returns, in no order, the keys that differ from `prefix` only in that their name goes on."""

    def count(self, kind: str, agent: str) -> int: ...

    def kinds(self) -> list[str]: ...

    def agents(self, kind: str) -> list[str]:
        """Returns, in no order, those that have a record of the kind. Every such record must have an agent."""

    def keys_on(self, kind: str, digest: bytes) -> list[Key]:
        """Returns the keys of the records of that kind that name the base."""

    def owners_of_bases(self) -> dict[bytes, str]:
        """Returns, for each base that a record names, that record's agent."""

    def base(self, digest: bytes) -> bytes | None: ...

    def may_have_other_writers(self) -> bool:
        """False only if nobody else has committed since it was opened. While it is busy it may say True regardless."""

    def commit(self, changes: Sequence[Change], revision: int) -> None:
        """Durably gives each record that positive revision, or raises Conflict if one is not as expected."""

    def drop_unused_bases(self, keep: Collection[bytes]) -> None:
        """Deletes the bases that no record of any kind names, apart from those with these digests."""

    def drop_some_unused_bases(self, keep: Collection[bytes], after: bytes, most: int) -> bytes:
        """Looks only at so many, in a ring by digest from that one on. Returns the digest to go on after."""

    def exclusively(self, work: Callable[[], Result]) -> Result:
        """Calls `work`, and keeps every other writer waiting until that first commits or returns."""

    def scrub(self) -> None:
        """Removes the bytes of deleted records, if the files are the store's own."""

    def be_prompt(self) -> bool:
        """From now on, gives up soon on a server that is silent. Returns whether the store has a server."""

    def check(self) -> None:
        """Raises StoreError unless it can be read and written. It changes no record, and waits for no lock for long."""

    def close(self) -> None: ...


def require_revision(store: Store, key: Key, expected: int) -> None:
    found = store.read(key)
    if expected not in (ANYTHING, ABSENT if found is None else found.revision):
        which = f"with {key.partner!r}" if key.partner else f"named {key.name!r}"
        raise Conflict(f"another process has written the {key.kind} of {key.agent!r} {which}") from None
