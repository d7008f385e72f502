"""Runs other people's Prolog files in SWI-Prolog and in `strobe run`, and compares what they print.

The files are untrusted. Each runs in a scratch copy of its repository, but run this as an unprivileged user who
has no network.
"""

import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import strobe.logic  # noqa: F401 - loaded once, for all the children
from strobe.cli import main

PROBE = Path(__file__).parent / "probe.pl"
SUFFIXES = (".pl", ".pro", ".prolog")
FILES_PER_REPOSITORY = 20
SECONDS = 5  # of processor time, for a run
OUTSIDE = re.compile(
    r"\b(shell|win_shell|process_create|process_kill|pipe|tcp_\w+|http_\w+|www_open_url|thread_\w+|concurrent\w*"
    r"|delete_directory\w*|load_foreign_library|pack_install)\s*\(|library\((http|socket|process|pce|odbc|thread)"
)
UNREPEATABLE = re.compile(r"random|randse[tq]|\bmaybe\b|get_time|cputime|realtime|statistics")
QUERY = re.compile(r"\?-\s*(\S[^\n]*?)\.(?=\s|$)")


@dataclass
class Expectation:
    """What SWI-Prolog does with a file. `printed` is by goal, and under "" for the load."""

    has_errors: bool
    has_own_goals: bool
    goals: list[str]
    printed: dict[str, str]


def text_of(path):
    return path.read_text(encoding="utf-8", errors="replace")


def draw(repository, scratch, most=FILES_PER_REPOSITORY):
    """Copies a repository without what reaches outside, and picks its repeatable files by the hash of their names."""
    copy = Path(
        shutil.copytree(repository, scratch / repository.name, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    )
    files = []
    for path in sorted(copy.rglob("*")):
        if path.is_symlink() or (path.is_file() and OUTSIDE.search(text := text_of(path))):
            path.unlink()
        elif path.is_file() and path.suffix.lower() in SUFFIXES and not UNREPEATABLE.search(text):
            files.append(path)
    return sorted(files, key=lambda path: hashlib.sha1(path.relative_to(copy).as_posix().encode()).digest())[:most]


def quoted(text):
    return "'" + str(text).replace("\\", "\\\\").replace("'", "\\'") + "'"


def listed(texts):
    return f"[{', '.join(map(quoted, texts))}]"


def tests_of(path):
    """The test file that goes with a solution, as Exercism names it or as SWI-Prolog does."""
    return [each for each in (path.with_name(f"{path.stem}_tests.plt"), path.with_suffix(".plt")) if each.exists()]


def arguments(path, goal):
    # Exercism's tests are pending without `--all`.
    loads = "".join(f"consult({quoted(each)}), " for each in (*tests_of(path), PROBE))
    return ["-g", loads + goal, path.name, *(["--", "--all"] if tests_of(path) else [])]


def confine(path, scratch):
    os.chdir(path.parent)
    for number, name in enumerate((os.devnull, scratch / "out", scratch / "err")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC if number else os.O_RDONLY), number)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 21, 1 << 21))
    resource.setrlimit(resource.RLIMIT_AS, (1 << 32, 1 << 32))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    signal.alarm(6 * SECONDS)


def sections(scratch):
    """The output by goal, without the prompts of `read` and the numbers of variables and streams."""
    text = re.sub(r"\b_[GL]?\d+", "_", text_of(scratch / "out").replace("|: ", ""))
    load, *parts = re.sub(r"<stream>\(\w+\)|'?\$stream'?\(\d+\)", "<stream>", text).split("\n<<<goal>>>")
    return {"": load} | {part.partition("\n")[0]: part.partition("\n")[2] for part in parts}


def in_swipl(path, goal, scratch):
    """Gives the output by goal, or None if the run was killed."""
    command = ["swipl", "-q", "-t", "halt", *arguments(path, goal)]
    with suppress(subprocess.TimeoutExpired):
        settings = {"env": os.environ | {"LANG": "C.UTF-8"}, "timeout": 2 * SECONDS}
        if subprocess.call(command, preexec_fn=lambda: confine(path, scratch), **settings) >= 0:
            return sections(scratch)
    return None


def in_strobe(path, goal, scratch, *options):
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        try:
            confine(path, scratch)
            sys.stdin, sys.stdout, sys.stderr = (
                os.fdopen(number, "w" if number else "r", encoding="utf-8") for number in range(3)
            )
            sys.argv = ["strobe", "run", *options, *arguments(path, goal)]
            main()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)
    os.waitpid(child, 0)
    return sections(scratch)


def expectation(path, scratch):
    """Gives None if SWI-Prolog does not finish the file, or prints something else the second time."""
    queries = list(dict.fromkeys(QUERY.findall(text_of(path))))[:20]
    first = in_swipl(path, f"probe_choose({quoted(path)}, {listed(queries)})", scratch)
    if first is None:
        return None
    goals = [goal for goal, printed in first.items() if goal and "<<<dropped>>>" not in printed]
    second = in_swipl(path, f"format(user_error, '<<<loaded>>>', []), probe_all({listed(goals)})", scratch)
    if second is None or second[""] != first[""]:
        return None
    printed = {goal: text for goal, text in second.items() if first.get(goal) == text}
    has_errors = "ERROR" in text_of(scratch / "err").partition("<<<loaded>>>")[0]
    has_own_goals = bool(printed[""]) or not printed.keys().isdisjoint(["main", "run_tests", *queries])
    return Expectation(has_errors, has_own_goals, goals, printed) if has_own_goals or goals else None


def differences(path, expected, scratch):
    """Gives the goals for which Strobe prints something else, each with what it prints."""
    options = ["--keep-going"] if expected.has_errors else []
    found = in_strobe(path, f"probe_all({listed(expected.goals)})", scratch, *options)
    return {goal: found.get(goal) for goal, text in expected.printed.items() if found.get(goal) != text}
