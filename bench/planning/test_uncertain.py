"""The public problems with uncertainty, each in a process of its own."""

from statistics import median

import pytest

from bench.planning.runs import LIMIT, problems, run_strobe
from bench.report import duration


@pytest.mark.parametrize(
    ("folder", "title", "target"),
    [
        ("fond", "Problems with uncertain effects", 11),
        ("conformant", "Sensorless problems", 11),
        ("contingent", "Partially observable problems", 10),
    ],
)
def test_uncertain_problems(figure, folder, title, target):
    runs = [run_strobe(*files) for files in problems(folder)]
    times = sorted(run.seconds for run in runs)
    solved = sum(run.plan is not None for run in runs)
    detail = f"median {duration(median(times))}, slowest {duration(times[-1])}"
    figure(f"{title} solved in {LIMIT:g} s, of {len(runs)}", solved, "", detail, at_least=target)
