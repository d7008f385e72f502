"""Runs the reference solutions of HumanEval and MBPP, with their tests, as guests and under CPython.

The directory must hold `HumanEval.jsonl.gz` and `mbpp.jsonl`, at any depth. Nothing there is changed. CPython runs
what those files contain with no sandbox.
"""

import argparse
import gzip
import io
import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from bench import pages, report
from bench.core.languages.python.conformance import MODULES, as_guest, imports, outcome

HUMANEVAL, MBPP = "HumanEval.jsonl.gz", "mbpp.jsonl"


def humaneval(path: Path) -> Iterator[tuple[str, str]]:
    for task in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        solution = task["prompt"] + task["canonical_solution"]
        yield task["task_id"], f"{solution}\n{task['test']}\ncheck({task['entry_point']})\n"


def mbpp(path: Path) -> Iterator[tuple[str, str]]:
    for task in map(json.loads, path.read_bytes().splitlines()):
        yield f"MBPP/{task['task_id']}", "\n".join([task["code"], task["test_setup_code"], *task["test_list"], ""])


def under_cpython(source: str, output: io.StringIO) -> None:
    with redirect_stdout(output):
        exec(source, {"__name__": "__main__"})


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.core.languages.python.solutions", description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="such as HumanEval/7 or MBPP/12 (default: all)")
    parser.add_argument("--cap", type=float, default=60, help="the seconds for one program (default: %(default)s)")
    parser.add_argument("--update-docs", action="store_true", help="write the figures into docs/performance.md")
    options = parser.parse_intermixed_args()
    options.programs = {}
    for name, read in [(HUMANEVAL, humaneval), (MBPP, mbpp)]:
        if (path := next(options.directory.rglob(name), None)) is None:
            parser.error(f"{options.directory} has no {name}")
        options.programs.update(read(path))
    if unknown := set(options.tasks) - set(options.programs):
        parser.error(f"the suites have no task {', '.join(sorted(unknown))}")
    if options.cap <= 0:
        parser.error("--cap must be positive")
    if options.update_docs and options.tasks:
        parser.error("--update-docs needs all the tasks")
    return options


def main() -> int:
    options = parse_options()
    warnings.simplefilter("ignore")
    # Each forked process then has the built-ins loaded already.
    as_guest("", io.StringIO())
    tasks = options.tasks or list(options.programs)
    counted, failed = 0, []
    for task in tasks:
        source = options.programs[task]
        expected = outcome(under_cpython, source, options.cap)
        if expected.failure or not MODULES.issuperset(imports(source)):
            continue
        counted += 1
        if (actual := outcome(as_guest, source, options.cap)) != expected:
            failed.append(task)
            print(f"{task:15}{actual.failure or 'printed something else'}", flush=True)
    if not counted:
        print("CPython passes none of these with the modules that guests have.", file=sys.stderr)
        return 1

    passed = counted - len(failed)
    detail = f"{passed:,} of {counted:,}; {len(tasks) - counted} more fail under CPython or import other modules"
    name = "HumanEval and MBPP reference solutions that pass"
    figures = [report.Figure(name, 100 * passed / counted, "%", detail, at_least=99.8)]
    setting = report.setting("python -m bench.core.languages.python.solutions DIRECTORY", {})
    print(f"\n{report.table(figures)}\n\n{setting}")
    if options.update_docs:
        pages.write_group("core/languages/python/solutions.py", figures, setting)
    return 0


if __name__ == "__main__":
    sys.exit(main())
