"""Resident memory stays flat, however many turns go by."""

import sys
from pathlib import Path

import pytest

from bench.conftest import module_output

WORKLOADS = {
    "conversations": "turns with forks, closes, failures and new names",
    "lineage": "turns, each in a fork of the last",
}


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="resident size is read from /proc")
@pytest.mark.parametrize("workload", WORKLOADS)
def test_soak(figure, full, workload):
    turns = 10_000_000 if full else 400_000
    sizes = module_output(sys.executable, "bench.agents.soak", workload, turns)
    early, late = max(sizes[:5]), max(sizes[5:])
    detail = f"{late / 1e6:.1f} MB at most in the second half; {early / 1e6:.1f} MB in the first"
    figure(f"{turns:,} {WORKLOADS[workload]}: late size over early", late / early, "×", detail, at_most=1.05)
