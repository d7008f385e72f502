"""CLP(FD) against SWI-Prolog's library(clpfd), on the same text. Both must find the same first solution."""

from pathlib import Path

import pytest

from bench.core.languages.prolog.conftest import mean_of
from bench.report import duration

PROGRAM = Path(__file__).parent / "constraints.pl"
# How often to solve each in a full run.
PROBLEMS = {"sudoku": 3, "money": 300, "queens": 10, "magic": 2, "jobs": 1}

speed_ups = mean_of(len(PROBLEMS), "Five CLP(FD) problems", at_least=5)


@pytest.mark.parametrize("name", PROBLEMS)
def test_problem(name, against_swi, speed_ups, figure, full):
    times = PROBLEMS[name] if full else max(PROBLEMS[name] // 4, 1)
    ours, theirs = against_swi(PROGRAM, f"repeated({name}, {times}, Answer)", rounds=(1, 5))
    speed_ups.append(theirs / ours)
    detail = f"{duration(ours / times)}; SWI {duration(theirs / times)}"
    figure(f"CLP(FD)'s {name}, speed over SWI-Prolog's", theirs / ours, "×", detail)
