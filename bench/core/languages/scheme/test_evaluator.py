"""The evaluator against CPython and Lua: the five programs, and a generator built on call/cc."""

import shutil
import subprocess
from pathlib import Path
from statistics import geometric_mean

import pytest

import strobe
from bench.core.languages.scheme.schemes import CHEZ, GUILE, GUILE_JIT, ROOT, STROBE
from bench.report import duration, durations
from bench.timing import equals, timed

HERE = Path(__file__).parent
PROGRAMS_FILE = ROOT / "bench" / "workloads" / "programs.scm"
PROGRAMS = {
    "fib": ((30,), 832040),
    "tak": ((24, 16, 8), 9),
    "sum-to": ((5_000_000,), 12500002500000),
    "queens": ((9,), 352),
    "trees": ((32, 14), 1048544),
}
VALUES, DEPTH = 300_000, 100_000


@pytest.fixture(scope="module")
def env():
    env = strobe.Environment()
    for source in (PROGRAMS_FILE, HERE / "generator.scm"):
        env.eval(source.read_text(encoding="utf-8"))
    return env


@pytest.fixture(scope="module")
def lua(peer):
    """Runs a function of programs.lua, checks its answer and returns its time."""
    if shutil.which("lua5.4") is None:
        pytest.skip("lua5.4 is not installed")
    peer("Lua", subprocess.check_output(["lua5.4", "-v"], text=True).split()[1])

    def run(function, arguments, expected):
        command = ["lua5.4", HERE / "programs.lua", function, *map(str, arguments)]
        seconds, answer = subprocess.check_output(command, text=True).split()
        assert int(answer) == expected
        return float(seconds)

    return run


@pytest.fixture(scope="module")
def results():
    return []


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(env, race, cpython, lua, schemes, figure, results, name):
    arguments, answer = PROGRAMS[name]
    function, call = name.replace("-", "_"), f"({name} {' '.join(map(str, arguments))})"
    source = PROGRAMS_FILE.read_text(encoding="utf-8")
    timers = schemes(f"{source}(define (run) {call}) (define expected {answer})")
    rivals = {
        "Lua": lambda: lua(function, arguments, answer),
        "CPython": lambda: cpython(function, arguments, answer),
        **{scheme: timers[scheme] for scheme in (GUILE, GUILE_JIT, CHEZ)},
    }
    times = race(lambda: env.call(name, *arguments), *rivals.values(), check=equals(answer))
    seconds = dict(zip([STROBE, *rivals], times, strict=True))
    speed = seconds["Lua"] / seconds[STROBE]
    figure(f"`{call}`, speed over Lua's", speed, "×", durations(seconds), at_least=1, seconds=seconds)
    results.append(seconds)
    if len(results) == len(PROGRAMS):
        means = {side: geometric_mean(each["CPython"] / each[side] for each in results) for side in seconds}
        detail = "; ".join(["geometric mean", *(f"{side} {means[side]:.3g}×" for side in rivals if side != "CPython")])
        figure("Five programs, speed over CPython's", means[STROBE], "×", detail, at_least=4, headline=True)


def test_generator(env, race, cpython, figure):
    total = sum(range(VALUES))
    shallow, deep, peer = race(
        lambda: env.call("sum-generated", VALUES),
        timed(lambda: env.call("sum-generated-above", DEPTH, VALUES), equals(total)),
        lambda: cpython("sum_generated", [VALUES], total),
        check=equals(total),
    )
    detail = f"{duration(shallow)}; CPython {duration(peer)}"
    figure(f"`call/cc` generator of {VALUES:,} values, time over CPython's", shallow / peer, "×", detail, at_most=3)
    figure(f"The same above {DEPTH:,} frames, time over shallow", deep / shallow, "×", duration(deep), at_most=1.25)
