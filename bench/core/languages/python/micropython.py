"""Runs `tests/basics` of a checkout of micropython/micropython as guests and under pydantic-monty.

A program passes if it prints what CPython does. Nothing in the checkout is changed. CPython runs it with no sandbox.
"""

import argparse
import ast
import io
import subprocess
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from bench import pages, report
from bench.core.languages.python import pythons
from bench.core.languages.python.conformance import MODULES, Outcome, as_guest, imports, outcome
from bench.core.languages.python.pythons import CPYTHON, MONTY

# The names by which these programs reach what guests are said not to have.
ABSENT = {"memoryview": "`memoryview`", "__del__": "`__del__`", "__code__": "code objects"}
OWN_OUTPUT = "An `.exp` file gives its output in place of CPython"


class LeftOut(Exception):
    pass


def expected_output(path: Path, cpython: str, cap: float) -> str:
    """Raises LeftOut, with the reason, for a program that does not count."""
    if path.with_suffix(".py.exp").exists():
        raise LeftOut(OWN_OUTPUT)
    command = [cpython, "-I", "-S", "-B", "-X", "utf8", path.name]
    process = subprocess.run(command, cwd=path.parent, stdin=subprocess.DEVNULL, capture_output=True, timeout=cap)
    if process.returncode or process.stdout == b"SKIP\n":
        raise LeftOut("CPython fails or skips it")
    source = path.read_text(encoding="utf-8")
    if not MODULES.issuperset(imports(source)):
        raise LeftOut("It imports a module that guests lack")
    fields = ("id", "attr", "name")
    names = {getattr(node, field, None) for node in ast.walk(ast.parse(source)) for field in fields}
    if used := sorted(names & ABSENT.keys()):
        raise LeftOut(f"It uses {ABSENT[used[0]]}")
    return process.stdout.decode()


def under_monty(source: str, output: io.StringIO) -> None:
    with pythons.monty_session() as session:
        # The last statement keeps Monty from converting the program's value.
        session.feed_run(source + "\npass", print_callback=lambda _, text: output.write(text))


def difference(actual: Outcome, expected: str) -> str:
    lines = zip([*actual.output.split("\n"), None], [*expected.split("\n"), None], strict=False)
    return actual.failure or next(
        f"printed {ours!r:.80}, not {theirs!r:.80}" for ours, theirs in lines if ours != theirs
    )


def listing(failed: list[str], left_out: dict[str, list[str]]) -> str:
    rows = [["Fails", str(len(failed)), ", ".join(failed)]] if failed else []
    for reason, names in sorted(left_out.items()):
        rows.append([f"Left out. {reason}", str(len(names)), "" if reason == OWN_OUTPUT else ", ".join(names)])
    return "\n".join(f"| {' | '.join(row)} |" for row in [["", "Count", "Programs"], ["---"] * 3, *rows])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.core.languages.python.micropython", description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="DIRECTORY")
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help="such as dict_views (default: all)")
    parser.add_argument("--cap", type=float, default=30, help="the seconds for one program (default: %(default)s)")
    parser.add_argument("--cpython", default="/usr/bin/python3", help="the one to compare with (default: %(default)s)")
    parser.add_argument("--update-docs", action="store_true", help="write the figures into docs/performance.md")
    options = parser.parse_intermixed_args()
    options.paths = {path.stem: path for path in sorted((options.checkout / "tests" / "basics").glob("*.py"))}
    if not options.paths:
        parser.error(f"{options.checkout} is not a checkout of micropython/micropython")
    if unknown := set(options.programs) - set(options.paths):
        parser.error(f"the suite has no program {', '.join(sorted(unknown))}")
    if options.cap <= 0:
        parser.error("--cap must be positive")
    if options.update_docs and options.programs:
        parser.error("--update-docs needs all the programs")
    if not Path(options.cpython).exists():
        parser.error(f"there is no {options.cpython}; name another with --cpython")
    return options


def main() -> int:
    options = parse_options()
    warnings.simplefilter("ignore")
    # Each forked process then has the built-ins loaded already.
    as_guest("", io.StringIO())
    counted, by_monty, failed, left_out = 0, 0, [], defaultdict(list)
    for name in options.programs or options.paths:
        try:
            expected = expected_output(options.paths[name], options.cpython, options.cap)
        except LeftOut as reason:
            left_out[str(reason)].append(name)
            continue
        source = options.paths[name].read_text(encoding="utf-8")
        counted += 1
        by_monty += outcome(under_monty, source, options.cap) == Outcome(expected)
        if (actual := outcome(as_guest, source, options.cap)) != Outcome(expected):
            failed.append(name)
            print(f"{name:36}{difference(actual, expected)}", flush=True)
    if not counted:
        print(f"None of these counts.\n{listing(failed, left_out)}", file=sys.stderr)
        return 1

    passed = counted - len(failed)
    detail = f"{passed} of {counted}; {MONTY} {by_monty}"
    figures = [report.Figure("MicroPython's basics that pass", 100 * passed / counted, "%", detail, at_least=95)]
    peers = pythons.peers(options.cpython)
    command = "python -m bench.core.languages.python.micropython DIRECTORY"
    paragraphs = (
        listing(failed, left_out),
        report.setting(command, {each: peers[each].release for each in (CPYTHON, MONTY)}),
    )
    print("", report.table(figures), *paragraphs, sep="\n\n")
    if options.update_docs:
        pages.write_group("core/languages/python/micropython.py", figures, *paragraphs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
