"""The wider suite: portable programs under Strobe, Guile with and without its JIT, and Chez."""

from pathlib import Path
from statistics import geometric_mean

import pytest

from bench.core.languages.scheme.schemes import CHEZ, GUILE, GUILE_JIT, STROBE
from bench.report import durations

PROGRAMS = sorted((Path(__file__).parent / "suite").glob("*.scm"))


@pytest.fixture(scope="module")
def results():
    return []


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(schemes, figure, full, results, program):
    timers = schemes(program.read_text(encoding="utf-8"))
    rounds = [{scheme: timer() for scheme, timer in timers.items()} for _ in range(5 if full else 1)]
    seconds = {scheme: min(each[scheme] for each in rounds) for scheme in timers}
    name, speed = f"`{program.stem}`, speed over Guile's", seconds[GUILE] / seconds[STROBE]
    figure(name, speed, "×", durations(seconds), at_least=0.5, seconds=seconds)
    results.append(seconds)
    if len(results) == len(PROGRAMS):
        ours, jit, chez = (
            geometric_mean(each[GUILE] / each[scheme] for each in results) for scheme in (STROBE, GUILE_JIT, CHEZ)
        )
        name = f"Wider suite of {len(PROGRAMS)} Scheme programs, speed over Guile's without its JIT"
        figure(
            name, ours, "×", f"geometric mean; Guile's JIT {jit:.3g}×; Chez {chez:.3g}×", at_least=1.5, headline=True
        )
