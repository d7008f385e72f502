"""Runs a checkout of ecraven/r7rs-benchmarks under Strobe and under Guile without its JIT. It changes nothing there."""

import argparse
import hashlib
import math
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from random import Random
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench import pages, report
from bench.core.languages.scheme import schemes
from bench.core.languages.scheme.schemes import GUILE, STROBE

# A run is repeated, up to this often, until so many seconds have been measured.
MOST_RUNS, ENOUGH_SECONDS = 3, 0.7
# These time CPython's arithmetic against GMP's.
BIG_INTEGER_PROGRAMS = {"pi", "chudnovsky"}


class Failed(Exception):
    pass


class Run(NamedTuple):
    seconds: float  # the cap, if it was reached
    capped: bool = False
    files: str = ""  # a digest of what it wrote, which several programs do not check themselves


def program_names(checkout: Path) -> list[str]:
    lists = re.findall(r'^\w+_BENCHMARKS="([^$"]+)"', (checkout / "bench").read_text(encoding="utf-8"), re.MULTILINE)
    return " ".join(lists).split()


def reduced(text: str, divisor: int) -> str:
    """An input file with its count divided. A count of 1 cannot be, so the file's old inputs serve if it has any."""
    count = re.compile(r"^\d+", re.MULTILINE)
    _, *old = re.split(r"^.*The old inputs.*$", text, flags=re.MULTILINE)
    if divisor > 1 and old and count.findall(text)[0] == "1":
        text = re.sub(r"^;; ", "", old[0], flags=re.MULTILINE)
    return count.sub(lambda found: str(math.ceil(int(found[0]) / divisor)), text, count=1)


def write_stand_in(inputs: Path) -> None:
    """Random words in place of `bib`, with the lines, words and characters that `wc` expects of it."""
    lines, words, size = map(int, re.findall(r"\d+", (inputs / "wc.input").read_text(encoding="utf-8"))[-3:])
    random, text = Random(0), []
    for word in range(words):
        length = size * (word + 1) // words - size * word // words
        ends_line = lines * (word + 1) // words > lines * word // words
        text += "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=length - 1)), "\n" if ends_line else " "
    (inputs / "bib").write_text("".join(text), encoding="ascii")


def prepare(name: str, checkout: Path, folder: Path, divisor: int) -> None:
    prelude, *parts = (
        (checkout / "src" / f"{part}.scm").read_text(encoding="utf-8")
        for part in ("Guile3-prelude", name, "common", "common-postlude")
    )
    for scheme, before in [(GUILE, prelude), (STROBE, "")]:
        naming = '(define (this-scheme-implementation-name) "strobe")' if scheme == STROBE else ""
        source = "\n".join([before, *parts[:-1], naming, parts[-1]])
        (folder / f"{name}.{scheme}.scm").write_text(source, encoding="utf-8")
    given = folder / "inputs" / f"{name}.input"
    given.write_text(reduced(given.read_text(encoding="utf-8"), divisor), encoding="utf-8")
    subprocess.run(schemes.guile_compilation(folder / f"{name}.{GUILE}.scm"), capture_output=True, check=True)


def run_once(scheme: str, name: str, folder: Path, cap: float) -> Run:
    outputs = folder / "outputs"
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir()
    try:
        process = subprocess.run(
            schemes.command(scheme, folder / f"{name}.{scheme}.scm"),
            input=(folder / "inputs" / f"{name}.input").read_bytes(),
            cwd=folder,
            env=schemes.environment(scheme),
            capture_output=True,
            timeout=cap,
        )
    except subprocess.TimeoutExpired:
        return Run(cap, capped=True)
    elapsed = re.search(rb"Elapsed time: (\S+) seconds", process.stdout)
    if process.returncode or elapsed is None:
        last_words = (process.stdout[-200:] + process.stderr[-300:]).decode(errors="replace")
        raise Failed(f"{scheme} ended with status {process.returncode}: {last_words}")
    files = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(outputs.iterdir())))
    return Run(float(elapsed[1]), files=files.hexdigest())


def race(name: str, folder: Path, cap: float) -> tuple[Run, Run]:
    """The best runs of Strobe and of Guile."""
    rounds: list[tuple[Run, Run]] = []
    while len(rounds) < MOST_RUNS and sum(max(pair).seconds for pair in rounds) < ENOUGH_SECONDS:
        theirs, ours = (run_once(scheme, name, folder, cap) for scheme in (GUILE, STROBE))
        if not (ours.capped or theirs.capped) and ours.files != theirs.files:
            raise Failed("Strobe and Guile wrote different files")
        rounds.append((ours, theirs))
    ours, theirs = map(min, zip(*rounds, strict=True))
    return ours, theirs


def speed(ours: Run, theirs: Run) -> str:
    if theirs.capped:
        return "both capped" if ours.capped else "Guile capped"
    return f"{'< ' * ours.capped}{report.rounded(theirs.seconds / ours.seconds)}×"


def summary(runs: dict[str, tuple[Run, Run]]) -> list[report.Figure]:
    """A program that Guile does not finish has no ratio. One that Strobe does not finish misses the floor."""
    ratios = {name: theirs.seconds / ours.seconds for name, (ours, theirs) in runs.items() if not theirs.capped}
    if not ratios:
        return []
    capped = [name for name, (ours, _) in runs.items() if ours.capped]
    slow = [name for name in runs if name not in BIG_INTEGER_PROGRAMS and (name in capped or ratios.get(name, 1) < 1)]
    detail = f"geometric mean of {len(ratios)} programs"
    if left_out := [name for name in runs if name not in ratios]:
        detail += f"; without {', '.join(left_out)}, where Guile reached the cap"
    if capped:
        detail += f"; an upper bound, as Strobe reached the cap in {', '.join(capped)}"
    below = ", ".join(slow) or "none"
    mean = geometric_mean(ratios.values())
    return [
        report.Figure("r7rs-benchmarks, speed over Guile's without its JIT", mean, "×", detail, at_least=2.8),
        report.Figure("Programs slower than under Guile, those on big integers aside", len(slow), "", below, at_most=0),
    ]


def listing(runs: dict[str, tuple[Run, Run]], across: int = 4) -> str:
    cells = [[name, speed(*runs[name])] for name in sorted(runs)]
    height = math.ceil(len(cells) / across)
    columns = [cells[first : first + height] for first in range(0, len(cells), height)]
    rows = [[cell for pair in row for cell in pair] for row in zip_longest(*columns, fillvalue=["", ""])]
    return report.grid([["Program", "Speed"] * len(columns), *rows])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.core.languages.scheme.r7rs", description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="DIRECTORY")
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help="default: all that the suite runs")
    parser.add_argument("--divide", type=int, default=50, help="divides the iteration counts (default: %(default)s)")
    parser.add_argument("--cap", type=float, default=30, help="the seconds for one process (default: %(default)s)")
    parser.add_argument("--update-docs", action="store_true", help="write the figures into docs/performance.md")
    options = parser.parse_intermixed_args()
    if not all((options.checkout / part).exists() for part in ("bench", "src/common.scm", "inputs")):
        parser.error(f"{options.checkout} is not a checkout of ecraven/r7rs-benchmarks")
    if unknown := set(options.programs) - set(program_names(options.checkout)):
        parser.error(f"the suite has no program {', '.join(sorted(unknown))}")
    if options.divide < 1 or options.cap <= 0:
        parser.error("--divide and --cap must be positive")
    if options.update_docs and options.programs:
        parser.error("--update-docs needs all the programs")
    if shutil.which("guile") is None:
        parser.error("Guile is not installed")
    return options


def main() -> int:
    options = parse_options()
    names, runs = options.programs or program_names(options.checkout), {}
    needs_stand_in = not (options.checkout / "inputs" / "bib").exists()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(options.checkout / "inputs", folder / "inputs")
        if needs_stand_in:
            write_stand_in(folder / "inputs")
        print("Compiling for Guile", flush=True)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda name: prepare(name, options.checkout, folder, options.divide), set(names)))
        for name in names:
            try:
                ours, theirs = runs[name] = race(name, folder, options.cap)
            except Failed as failure:
                print(f"{name:12}FAILED: {failure}", flush=True)
            else:
                times = report.durations({STROBE: ours.seconds, GUILE: theirs.seconds})
                print(f"{name:12}{speed(ours, theirs):14}{times}", flush=True)

    figures = summary(runs)
    command = f"python -m bench.core.languages.scheme.r7rs DIRECTORY --divide {options.divide} --cap {options.cap:g}"
    setting = report.setting(command, {GUILE: schemes.release(GUILE)})
    if needs_stand_in:
        setting += "\nThe checkout lacked `inputs/bib`, so cat, tail and wc read random words of the same size."
    print(f"\n{report.table(figures)}\n\n{setting}")
    if failed := [name for name in names if name not in runs]:
        print(f"Failed, and so not counted: {', '.join(failed)}. Nothing was written.", file=sys.stderr)
        return 1
    if options.update_docs:
        # The listing already shows which programs are slow.
        pages.write_group("core/languages/scheme/r7rs.py", figures[:1], listing(runs), setting)
    return 0


if __name__ == "__main__":
    sys.exit(main())
