"""A served, stored application in guest Python stays the same size, and loses and doubles nothing when it is killed."""

import ctypes
import sys
from statistics import mean

import pytest

from bench.conftest import module_output

pytest.importorskip("a2a", reason="needs the a2a extra")
pytest.importorskip("mcp", reason="needs the mcp extra")
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not hasattr(ctypes.CDLL(None), "mallinfo2"),
    reason="sizes are read from /proc and from glibc 2.33 or later",
)

FLAT = 1.05
SIZES = {
    "resident": ("resident memory", lambda size: f"{size / 1e6:.1f} MB"),
    "blocks": ("Python's blocks of memory", lambda size: f"{size:,}"),
    "disk": ("the store's files", lambda size: f"{size / 1e6:.1f} MB"),
}
# Neither malloc nor SQLite gives back all that is freed, so a size is shown with the part of it that is in use.
IN_USE = {"resident": ("allocated", "Allocated by malloc"), "disk": ("occupied", "Pages in use")}
FAULTS = {"write-ahead log deleted": "lost", "new ids for retries": "doubled", "old store put back": "ran twice"}


def served(module, *arguments):
    return module_output(sys.executable, f"bench.integrations.served.{module}", *arguments)


def peaks(soak, size):
    """Returns the most in the second half, and in the first."""
    sizes = [sample[size] for sample in soak["samples"]]
    return max(sizes[len(sizes) // 2 :]), max(sizes[: len(sizes) // 2])


def later_quarters(soak, size):
    """Returns the mean in each quarter but the first, in which the caches fill."""
    sizes = [sample[size] for sample in soak["samples"]]
    length = len(sizes) // 4
    return [mean(sizes[start : start + length]) for start in range(length, len(sizes), length)]


def test_soak(figure, full):
    """A short run ends while the caches and the receipts are still filling, so it has no target."""
    soak = served("soak", 48_000 if full else 1_000)
    last = soak["samples"][-1]
    assert all(soak[each] for each in ("sales", "entries", "failures", "refunded", "closed", "left"))
    assert all(sample["compacted"] for sample in soak["samples"][10:]) or not full
    assert any(sample["compacted"] for sample in soak["samples"]) and not any(s["orphans"] for s in soak["samples"])
    for size, (name, written) in SIZES.items():
        late, early = peaks(soak, size)
        detail = f"{written(late)} at most in the second half; {written(early)} in the first"
        if size in IN_USE:
            part, label = IN_USE[size]
            means = ", ".join(map(written, later_quarters(soak, part)))
            detail += f". {label}, mean of each later quarter: {means}"
        name = f"{soak['requests']:,} requests to a stored server: {name}, late over early"
        figure(name, late / early, "×", detail, at_most=FLAT if full else None)
    detail = (
        f"{soak['closed']:,} closed and {soak['left']:,} left to expire; {soak['refunded']:,} approved calls; "
        f"{soak['failures']:,} failed turns; {last['compacted']:,} of the open logs had been compacted"
    )
    figure("Conversations still open after that", last["records"]["conversation"], "", detail)


def test_a_soak_sees_growth(full):
    if not full:
        pytest.skip("does not apply to a short run, which grows in any case")
    leaking, hoarding = (served("soak", 1600, fault) for fault in ("leak", "no compaction"))
    for soak, size in (leaking, "resident"), (leaking, "blocks"), (hoarding, "disk"):
        late, early = peaks(soak, size)
        assert late / early > 1.25
    assert not any(sample["compacted"] for sample in hoarding["samples"])


def test_kills(figure, full):
    trial = served("kills", 1000 if full else 12)
    assert trial["violation"] is None
    assert not full or all(trial["phases"].values())
    phases = ", ".join(f"{count} in {phase}" for phase, count in trial["phases"].items())
    detail = (
        f"{trial['acknowledged']:,} replies, {trial['retries']:,} retries and {trial['refunded']:,} approved calls, "
        f"with {trial['cut_short']:,} more cut short; kills: {phases}"
    )
    figure("SIGKILLs of a busy server, with no turn lost or doubled and no call run twice", trial["kills"], "", detail)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_kills_see_each_broken_promise(full, fault):
    if not full:
        pytest.skip("does not apply to a short run, which may not meet the fault")
    assert served("kills", 300, fault)["violation"][0] == FAULTS[fault]
