"""Makes long logs, and looks at the records that they are made of."""

from collections import Counter

from strobe.agents.storage import log
from tests.agents.internals import store_of
from tests.agents.storage.shop import SHOP, tell

EVERY_KIND = {"checkpoint", "delta", "chunk", "dropped run", "checkpoint in pieces", "delta in pieces"}
# What a slot held is gone once it is set again, which is not so of a name, with its history.
HOARD = f"""{SHOP} (define slots (make-vector 3 #f))
(define (hoard! slot kilobytes) (vector-set! slots slot (make-bytevector (* 1000 kilobytes) (add! 1))) total)"""


def grow(society, sender="ann"):
    """Leaves every kind of entry, a total of 25, and 700 kB."""
    for turn in [*["(hoard! 0 500)"] * 4, *["(hoard! 1 2)"] * 19, "(hoard! 2 200)", "(add! 1)"]:
        tell(society, turn, sender)


def named_by(store, record):
    """The keys of the chunks and pieces of a conversation's log, and what kinds of entry it has."""
    head, keys, seen = log.decode_head(record.data), set(), Counter()
    seen["dropped run"] = head.runs[0].first > 0
    for run in head.runs:
        chunks = [log.chunk_key(record.key, run.first, index) for index in range(run.chunks)]
        data = b"".join(log.checked(store.read(key).data, head.seed) for key in chunks)
        keys.update(chunks)
        seen["chunk"] += len(chunks)
        for entry in log.decode_entries(data + head.tail * (run is head.runs[-1]), run.first, with_turns=False):
            kind = "checkpoint" if entry.number == run.first else "delta"
            seen[kind] += bool(entry.flags & log.HAS_BODY)
            if entry.flags & log.IS_IN_PIECES:
                token, count, _ = log.PIECES.unpack(entry.body)
                keys.update(log.piece_key(record.key, entry.number, token, index) for index in range(count))
                seen[f"{kind} in pieces"] += 1
    return keys, +seen


def survey(store):
    """The records that no log names, and the kinds of entry in all the logs. None that a log names may be missing."""
    stored = {heading.key for kind in ("chunk", "piece", "staging") for heading in store.headings(kind)}
    logs = [named_by(store, record) for record in store.records("conversation")]
    named = {key for keys, _ in logs for key in keys}
    assert named <= stored
    return stored - named, {kind for _, seen in logs for kind in seen}


def orphans_of(society):
    return survey(store_of(society))[0]


def bytes_in(store):
    return sum(len(record.data) for kind in ("conversation", "chunk", "piece") for record in store.records(kind))
