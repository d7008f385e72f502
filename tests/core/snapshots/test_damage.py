"""Bad bytes are a SnapshotError. Damage behind the checksum is for tests/hardening."""

import pytest

from strobe import Environment, SnapshotError
from tests.hardening.fuzz.snapshots import CHANGES, PROGRAM


@pytest.fixture(scope="module")
def saved():
    base = Environment()
    base.eval(PROGRAM)
    environment = base.fork()
    environment.eval(CHANGES)
    return base, [environment.snapshot(), environment.snapshot(base=base)]


def test_every_truncation_and_every_altered_byte_is_refused(saved):
    base, (_, snapshot) = saved
    for at in range(len(snapshot)):
        for damaged in (snapshot[:at], snapshot[:at] + bytes([snapshot[at] ^ 1]) + snapshot[at + 1 :]):
            with pytest.raises(SnapshotError):
                Environment.restore(damaged, base=base)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda snapshot: b"", "not a Strobe snapshot"),
        (lambda snapshot: b"SQLite format 3\0" + snapshot, "not a Strobe snapshot"),
        (lambda snapshot: snapshot[:8] + b"\3" + snapshot[9:], "format 3.*newer"),
        (lambda snapshot: snapshot + b"\n", "truncated or altered"),
    ],
)
def test_the_error_names_the_cause(saved, change, problem):
    with pytest.raises(SnapshotError, match=problem):
        Environment.restore(change(saved[1][0]))
