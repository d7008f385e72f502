"""Runs ten programs of a checkout of python/pyperformance as guests, and under CPython, pydantic-monty and PyPy.

It changes nothing there. CPython and PyPy run those programs with no sandbox.
"""

import argparse
import re
import sys
from contextlib import ExitStack
from pathlib import Path

from pydantic_monty import MontyError

import strobe
from bench import pages, report
from bench.core.languages.python import pythons
from bench.core.languages.python.pythons import CPYTHON, STROBE, Python

# For each program, an expression that is evaluated after every sample. Its value, and all that the program prints, must
# be CPython's. Several programs return nothing but their time, so theirs runs the same code again.
ANSWERS = {
    "comprehensions": "[widget.widget_id for widget in WidgetTray(1, make_some_widgets()).sorted_widgets]",
    "deltablue": "runner.result",  # it prints each of its own checks that fails
    "fannkuch": "runner.result",
    "float": "[round(value, 9) for value in (runner.result.x, runner.result.y, runner.result.z)]",
    "generators": "sum(index * value for index, value in enumerate(tree(range(1000))))",
    "go": "runner.result",
    "nbody": "round(report_energy(), 9)",
    "nqueens": "[list(solution) for solution in n_queens(6)]",
    "richards": "runner.result",
    "spectral_norm": "[round(value, 9) for value in eval_AtA_times_u([1] * DEFAULT_N)]",
}
SAMPLE_SECONDS = 0.1  # the least that CPython takes for a sample, as in pyperf


class Failed(Exception):
    pass


def path_of(name: str, checkout: Path) -> Path:
    return checkout / "pyperformance" / "data-files" / "benchmarks" / f"bm_{name}" / "run_benchmark.py"


def program_text(name: str, checkout: Path) -> str:
    stand_in = Path(__file__).with_name("pyperf_stand_in.py").read_text(encoding="utf-8")
    text = path_of(name, checkout).read_text(encoding="utf-8")
    return re.sub(r"^import pyperf$", lambda _: stand_in, text, flags=re.MULTILINE)


def loops_for(program: str, cpython: Python) -> int:
    with cpython.load(program) as evaluate:
        loops = 1
        while evaluate(f"runner.sample({loops})").seconds < SAMPLE_SECONDS:
            loops *= 2
    return loops


def race(name: str, program: str, peers: dict[str, Python], rounds: int) -> dict[str, float]:
    """The best seconds for one loop under Strobe, and under each peer that can run the program."""
    sample = f"runner.sample({loops_for(program, peers[CPYTHON])})"
    loaders = {side: python.load for side, python in peers.items()} | {STROBE: pythons.in_strobe}
    samples: dict[str, list[float]] = {side: [] for side in (STROBE, *peers)}
    with ExitStack() as stack:
        loaded = {}
        for _ in range(rounds):
            answers = {}
            for side, load in list(loaders.items()):
                try:
                    if side not in loaded:
                        loaded[side] = stack.enter_context(load(program))
                    result = loaded[side](sample)
                    answers[side] = (loaded[side](ANSWERS[name]).value, result.output)
                except MontyError as error:
                    print(f"{name:16}{side} cannot run it: {error}", flush=True)
                    del loaders[side], samples[side]
                    continue
                samples[side].append(result.value)
                if answers[side] != answers[CPYTHON]:
                    raise Failed(f"{side} gave {answers[side]!r:.200}, not {answers[CPYTHON]!r:.200}")
    return {side: min(seconds) for side, seconds in samples.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.core.languages.python.pyperformance", description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="DIRECTORY")
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help="default: all ten")
    parser.add_argument("--rounds", type=int, default=7, help="samples of each program (default: %(default)s)")
    parser.add_argument("--cpython", default="/usr/bin/python3", help="the one to compare with (default: %(default)s)")
    parser.add_argument("--update-docs", action="store_true", help="write the figures into docs/performance.md")
    options = parser.parse_intermixed_args()
    if unknown := set(options.programs) - set(ANSWERS):
        parser.error(f"there is no program {', '.join(sorted(unknown))}; there are {', '.join(ANSWERS)}")
    if not all(path_of(name, options.checkout).exists() for name in ANSWERS):
        parser.error(f"{options.checkout} is not a checkout of python/pyperformance")
    if options.rounds < 1:
        parser.error("--rounds must be positive")
    if options.update_docs and options.programs:
        parser.error("--update-docs needs all the programs")
    if not Path(options.cpython).exists():
        parser.error(f"there is no {options.cpython}; name another with --cpython")
    return options


def main() -> int:
    options = parse_options()
    names, peers, runs = options.programs or list(ANSWERS), pythons.peers(options.cpython), {}
    for name in names:
        try:
            runs[name] = race(name, program_text(name, options.checkout), peers, options.rounds)
        except (Failed, strobe.StrobeError) as failure:
            print(f"{name:16}FAILED: {failure}", flush=True)
        else:
            print(f"{name:16}{report.durations(runs[name])}", flush=True)
    if failed := [name for name in names if name not in runs]:
        print(f"Failed: {', '.join(failed)}. Nothing was written.", file=sys.stderr)
        return 1

    figures = [pythons.speed(f"`{name}`", seconds) for name, seconds in runs.items()]
    figures.append(pythons.mean_speed(f"{len(runs)} programs of pyperformance", list(runs.values()), at_least=1.5))
    command = f"python -m bench.core.languages.python.pyperformance DIRECTORY --rounds {options.rounds}"
    setting = report.setting(command, {side: python.release for side, python in peers.items()})
    print(f"\n{report.table(figures)}\n\n{setting}")
    if options.update_docs:
        pages.write_group("core/languages/python/pyperformance.py", figures, setting)
    return 0


if __name__ == "__main__":
    sys.exit(main())
