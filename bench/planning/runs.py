"""Runs `strobe plan` as a whole process under the benchmarks' time limit, and has what it prints validated."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from bench.planning.competitions import children_cpu_seconds
from strobe.planning.pddl.loading import load
from strobe.planning.plans.plan import Plan
from strobe.planning.solving import read_plan, validate

PROBLEMS = Path(__file__).parents[3] / "shared" / "planning"
LIMIT = 5.0


class Run(NamedTuple):
    """`plan` is None if the problem was not solved in time."""

    plan: Plan | None
    seconds: float
    cpu_seconds: float


def problems(kind: str) -> list[tuple[Path, Path]]:
    """The (domain, problem) pairs of a set, such as "classical"."""
    if not (PROBLEMS / kind).is_dir():
        pytest.skip("../shared/planning, with the public problems, is absent")
    return [(next(path.parent.glob("domain.*")), path) for path in sorted((PROBLEMS / kind).glob("*/p[0-9]*"))]


def run_strobe(domain: Path, problem: Path, *options: str) -> Run:
    """A plan that is not valid raises, and so does a crash or a claim that there is no plan."""
    command = [sys.executable, "-m", "strobe", "plan", domain, problem, *options]
    started, cpu = time.perf_counter(), children_cpu_seconds()
    try:
        process = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=LIMIT)
    except subprocess.TimeoutExpired:
        process = None
    times = time.perf_counter() - started, children_cpu_seconds() - cpu
    if process is None or (process.returncode == 1 and "ran out of" in process.stderr):
        return Run(None, *times)
    if process.returncode:
        raise AssertionError(f"{problem}: status {process.returncode}: {process.stderr}")
    model = load(domain, problem)
    plan = read_plan(model, process.stdout)
    validate(model, plan)
    return Run(plan, *times)
