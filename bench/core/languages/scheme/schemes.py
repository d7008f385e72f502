"""Running one Scheme program under each implementation, in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

STROBE, GUILE, GUILE_JIT, CHEZ = "Strobe", "Guile", "Guile's JIT", "Chez"
EXECUTABLES = {GUILE: "guile", CHEZ: "chezscheme"}
ROOT = Path(__file__).parents[4]
SUPPORT = Path(__file__).parent / "suite" / "support"


def guile_compilation(source: Path) -> list[str]:
    compile_file = "((@ (system base compile) compile-file) (cadr (command-line)) #:output-file (caddr (command-line))"
    return ["guile", "-c", f"{compile_file} #:optimization-level 3 #:warning-level 0)", str(source), f"{source}.go"]


def command(scheme: str, source: Path) -> list[str]:
    """Guile runs what `guile_compilation` has made."""
    if scheme == STROBE:
        return [sys.executable, "-m", "strobe", "run", str(source)]
    if scheme == CHEZ:
        return ["chezscheme", "--optimize-level", "2", "--program", str(source)]
    return ["guile", "-c", "(load-compiled (cadr (command-line)))", f"{source}.go"]


def environment(scheme: str) -> dict[str, str]:
    jit = {"GUILE_JIT_THRESHOLD": "-1"} if scheme == GUILE else {}
    # Guile is much slower while its heap grows.
    return {**os.environ, **jit, "GC_INITIAL_HEAP_SIZE": "100000000", "PYTHONPATH": str(ROOT)}


def release(scheme: str) -> str:
    output = subprocess.check_output([EXECUTABLES[scheme], "--version"], stderr=subprocess.STDOUT, text=True)
    return output.splitlines()[0].split()[-1]


def timers(program: str, folder: Path) -> dict[str, Callable[[], float]]:
    """For a program that defines `run` and `expected`: what gives the seconds of `(run)` under each Scheme."""

    def written(name: str, *preludes: str) -> Path:
        *before, after = ((SUPPORT / f"{each}.scm").read_text(encoding="utf-8") for each in (*preludes, "timing"))
        source = folder / f"{name}.scm"
        source.write_text("\n".join([*before, program, after]), encoding="utf-8")
        return source

    guile = written("guile", "guile")
    subprocess.run(guile_compilation(guile), check=True)
    sources = {STROBE: written("strobe"), GUILE: guile, GUILE_JIT: guile, CHEZ: written("chez", "chez")}
    return {scheme: partial(_best_seconds, scheme, source) for scheme, source in sources.items()}


def _best_seconds(scheme: str, source: Path) -> float:
    output = subprocess.check_output(command(scheme, source), env=environment(scheme), text=True, timeout=120)
    if "wrong" in output:
        raise AssertionError(f"{scheme}: {output}")
    return min(map(float, output.split()))
