"""The evaluator against interpreters and native code: the five programs, and a generator built on call/cc."""

import shutil
import subprocess
from pathlib import Path
from statistics import geometric_mean

import pytest
from lupa import luajit21

import strobe
from bench.core.languages.python.pythons import PYPY, in_process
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
LUAJIT = "LuaJIT"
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
def luajit(peer):
    """Does as `lua` does, in a new runtime of the LuaJIT that comes with lupa."""
    peer(LUAJIT, luajit21.LuaRuntime().eval("jit.version").split()[1])

    def run(function, arguments, expected):
        runtime, printed = luajit21.LuaRuntime(), []
        runtime.globals().arg = runtime.table(function, *arguments)
        runtime.globals().print = lambda *values: printed.extend(values)
        runtime.execute((HERE / "programs.lua").read_text(encoding="utf-8"))
        seconds, answer = printed
        assert answer == expected
        return seconds

    return run


@pytest.fixture(scope="module")
def pypy(peer):
    """Runs a function of programs.py or generator.py in one PyPy, which later rounds find warm. Returns its time."""
    if shutil.which("pypy3") is None:
        pytest.skip("pypy3 is not installed")
    files = (PROGRAMS_FILE.with_suffix(".py"), HERE / "generator.py")
    with in_process("pypy3", "\n".join(file.read_text(encoding="utf-8") for file in files)) as evaluate:
        peer(PYPY, evaluate("'%d.%d.%d' % __import__('sys').pypy_version_info[:3]").value)

        def run(function, arguments, expected):
            result = evaluate(f"{function}(*{arguments!r})")
            assert result.value == expected
            return result.seconds

        yield run


@pytest.fixture(scope="module")
def results():
    return []


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(env, race, cpython, lua, luajit, pypy, schemes, figure, results, name):
    arguments, answer = PROGRAMS[name]
    function, call = name.replace("-", "_"), f"({name} {' '.join(map(str, arguments))})"
    source = PROGRAMS_FILE.read_text(encoding="utf-8")
    timers = schemes(f"{source}(define (run) {call}) (define expected {answer})")
    rivals = {
        "Lua": lambda: lua(function, arguments, answer),
        "CPython": lambda: cpython(function, arguments, answer),
        **{scheme: timers[scheme] for scheme in (GUILE, GUILE_JIT, CHEZ)},
        LUAJIT: lambda: luajit(function, arguments, answer),
        PYPY: lambda: pypy(function, arguments, answer),
    }
    times = race(lambda: env.call(name, *arguments), *rivals.values(), check=equals(answer))
    seconds = dict(zip([STROBE, *rivals], times, strict=True))
    speed = seconds["Lua"] / seconds[STROBE]
    figure(f"`{call}`, speed over Lua's", speed, "×", durations(seconds), at_least=1, seconds=seconds)
    results.append(seconds)
    if len(results) == len(PROGRAMS):
        means = {side: geometric_mean(each["CPython"] / each[side] for each in results) for side in seconds}
        detail = "; ".join(["geometric mean", *(f"{side} {means[side]:.3g}×" for side in rivals if side != "CPython")])
        figure("Five programs in Scheme, speed over CPython's", means[STROBE], "×", detail, at_least=7, headline=True)
        speeds = {each: seconds["CPython"] / seconds[STROBE] for each, seconds in zip(PROGRAMS, results, strict=True)}
        slowest = min(speeds, key=speeds.get)
        figure("The slowest of them, speed over CPython's", speeds[slowest], "×", f"`{slowest}`", at_least=4)


def test_generator(env, race, cpython, luajit, pypy, schemes, figure):
    total, source = sum(range(VALUES)), (HERE / "generator.scm").read_text(encoding="utf-8")
    rivals = {
        "CPython": lambda: cpython("sum_generated", [VALUES], total),
        CHEZ: schemes(f"{source}(define (run) (sum-generated {VALUES})) (define expected {total})")[CHEZ],
        LUAJIT: lambda: luajit("sum_generated", [VALUES], total),
        PYPY: lambda: pypy("sum_generated", [VALUES], total),
    }
    shallow, deep, *others = race(
        lambda: env.call("sum-generated", VALUES),
        timed(lambda: env.call("sum-generated-above", DEPTH, VALUES), equals(total)),
        *rivals.values(),
        check=equals(total),
    )
    seconds = dict(zip([STROBE, *rivals], [shallow, *others], strict=True))
    name = f"`call/cc` generator of {VALUES:,} values, time over CPython's"
    figure(name, shallow / seconds["CPython"], "×", durations(seconds), at_most=2)
    figure(f"The same above {DEPTH:,} frames, time over shallow", deep / shallow, "×", duration(deep), at_most=1.25)
