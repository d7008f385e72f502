"""What an idle fork of a Python environment weighs."""

from bench.report import rounded


def test_idle_fork(footprint, figure):
    resident, traced = footprint("python-fork", 200_000)
    detail = f"resident {rounded(resident)} B; tracemalloc {rounded(traced)} B"
    figure("Idle fork of a Python environment", max(resident, traced), " B", detail, at_most=256)
