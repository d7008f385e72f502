"""The records by which conversations are listed in order of size or failures. Most turns write neither."""

from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import FAILURES
from strobe.agents.storage.log import Head
from strobe.store.records import ANYTHING, SIZE, Key


def write(buffer: WriteBuffer, conversation: Key, old: Head, new: Head) -> None:
    """Brings the ranks up to date with a new head. An opening has no other, and is given as both."""
    if new.ranked_size != (0 if old is new else old.ranked_size):
        buffer.put(conversation._replace(kind=SIZE), ANYTHING, b"", new.ranked_size)
    if new.failures != old.failures:
        buffer.put(conversation._replace(kind=FAILURES), ANYTHING, b"", new.failures)


def delete(buffer: WriteBuffer, conversation: Key) -> None:
    for kind in (SIZE, FAILURES):
        buffer.put(conversation._replace(kind=kind), ANYTHING, None)
