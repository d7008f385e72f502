"""Strobe and the Pythons that it is compared with. Each loads a program once, and then evaluates expressions in it."""

import io
import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import pydantic_monty

import strobe
from bench import report

STROBE, CPYTHON, MONTY, PYPY = "Strobe", "CPython", "Monty", "PyPy"
# Fuel is counted, but there is more than any program here uses.
LIMITS = strobe.Limits(fuel=10**12, memory=2**30)


class Result(NamedTuple):
    value: Any
    seconds: float
    output: str


Evaluate = Callable[[str], Result]


class Python(NamedTuple):
    release: str
    load: Callable[[str], AbstractContextManager[Evaluate]]


def timing(evaluate: Callable[[str], object], output: io.StringIO, expression: str) -> Result:
    before, start = output.tell(), time.perf_counter()
    value = evaluate(expression)
    return Result(value, time.perf_counter() - start, output.getvalue()[before:])


@contextmanager
def in_strobe(program: str) -> Iterator[Evaluate]:
    output = io.StringIO()
    env = strobe.Environment(LIMITS, language="python", output=output, clock=time.perf_counter)
    env.eval(program)
    yield partial(timing, env.eval, output)


@contextmanager
def monty_session() -> Iterator[pydantic_monty.MontySession]:
    with pydantic_monty.Monty() as pool, pool.checkout(limits={"max_suspensions": 10**9}) as session:
        yield session


@contextmanager
def in_monty(program: str) -> Iterator[Evaluate]:
    output = io.StringIO()
    with monty_session() as session:
        evaluate = partial(session.feed_run, print_callback=lambda _, text: output.write(text))
        evaluate(program)
        yield partial(timing, evaluate, output)


@contextmanager
def in_process(executable: str, program: str) -> Iterator[Evaluate]:
    command = [executable, "-I", str(Path(__file__).with_name("peer_process.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def evaluate(expression: str) -> Result:
            print(json.dumps(expression), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                raise RuntimeError(f"{executable} failed at {expression}")
            return Result(*json.loads(line))

        print(json.dumps(program), file=process.stdin, flush=True)
        evaluate("None")  # waits until the program has loaded
        yield evaluate


def peers(cpython: str) -> dict[str, Python]:
    """CPython, Monty and, if it is installed, PyPy."""

    def asked(executable: str, expression: str) -> str:
        with in_process(executable, "import platform, sys") as evaluate:
            return evaluate(expression).value

    found = {
        CPYTHON: Python(f"at `{cpython}` {asked(cpython, 'platform.python_version()')}", partial(in_process, cpython)),
        MONTY: Python(f"(pydantic-monty) {version('pydantic-monty')}", in_monty),
    }
    if pypy := shutil.which("pypy3"):
        found[PYPY] = Python(asked(pypy, "'%d.%d.%d' % sys.pypy_version_info[:3]"), partial(in_process, pypy))
    return found


def speed(name: str, seconds: dict[str, float]) -> report.Figure:
    """The row of one program, from its time under Strobe and then under each peer that ran it."""
    ratio = seconds[CPYTHON] / seconds[STROBE]
    return report.Figure(f"{name}, speed over CPython's", ratio, "×", report.durations(seconds), at_least=0.5)


def mean_speed(name: str, programs: list[dict[str, float]], at_least: float, headline: bool = False) -> report.Figure:
    def ratios(side: str) -> list[float]:
        return [seconds[CPYTHON] / seconds[side] for seconds in programs if side in seconds]

    details = ["geometric mean"]
    for side in (MONTY, PYPY):
        if theirs := ratios(side):
            part = f" on the {len(theirs)} that it runs" if len(theirs) < len(programs) else ""
            details.append(f"{side} {geometric_mean(theirs):.3g}×{part}")
    mean = geometric_mean(ratios(STROBE))
    return report.Figure(
        f"{name}, speed over CPython's", mean, "×", "; ".join(details), at_least=at_least, headline=headline
    )
