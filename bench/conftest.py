"""The options and fixtures of the benchmarks. A wrong answer fails a benchmark; a missed target is only reported."""

import json
import shutil
import subprocess
import sys
import venv
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pytest

import strobe
from bench import pages, report
from bench.core.languages.scheme.schemes import EXECUTABLES, ROOT, release, timers
from bench.timing import equals, timed


@dataclass
class Findings:
    """Of one file."""

    figures: list[report.Figure] = field(default_factory=list)
    peers: dict[str, str] = field(default_factory=dict)
    tests: int = 0
    passed: int = 0


FINDINGS = pytest.StashKey[defaultdict[str, Findings]]()
CURRENT = pytest.StashKey[Findings]()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="the sizes that the targets are stated on, and more rounds")
    parser.addoption("--update-docs", action="store_true", help="with --full, rewrite each group that was run")
    parser.addoption("--cpython", default="/usr/bin/python3", help="the CPython to compare with (default: %(default)s)")


def pytest_configure(config):
    if config.option.update_docs and (not config.option.full or any("::" in each for each in config.args)):
        raise pytest.UsageError("--update-docs needs --full and whole files: pytest bench --full --update-docs")
    config.stash[FINDINGS] = defaultdict(Findings)


def file_of(item):
    """The test's file, as docs/performance.md names it: relative to bench/."""
    return item.path.relative_to(Path(__file__).parent).as_posix()


def pytest_itemcollected(item):
    item.config.stash[FINDINGS][file_of(item)].tests += 1


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    item.config.stash[CURRENT] = item.config.stash[FINDINGS][file_of(item)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    outcome = yield
    if outcome.when == "call":
        item.config.stash[CURRENT].passed += outcome.passed
    elif outcome.failed:
        item.config.stash[CURRENT].passed -= 1
    return outcome


@pytest.fixture(scope="session")
def full(pytestconfig):
    return pytestconfig.option.full


@pytest.fixture(scope="session")
def figure(pytestconfig):
    """Adds a `report.Figure` to the table."""
    return lambda *fields, **named: pytestconfig.stash[CURRENT].figures.append(report.Figure(*fields, **named))


@pytest.fixture(scope="session")
def peer(pytestconfig):
    """Names a peer and its version under the table."""
    return lambda name, version: pytestconfig.stash[CURRENT].peers.update({name: version})


@pytest.fixture
def race(benchmark, full):
    """Times `ours` through pytest-benchmark, with a round of every rival before each of its own.

    A rival returns the seconds that it took. The result is the best time of `ours`, and then of each rival.
    """

    def run(ours, *rivals, rounds=(2, 9), check):
        rival_rounds, answers = [], []
        benchmark.pedantic(
            lambda: answers.append(ours()),
            setup=lambda: rival_rounds.append([rival() for rival in rivals]),
            teardown=lambda: check(answers.pop()),
            rounds=rounds[full],
        )
        benchmark.extra_info["rival_seconds"] = rival_rounds
        return benchmark.stats.stats.min, *map(min, zip(*rival_rounds, strict=True))

    return run


@pytest.fixture
def runaway(race, figure):
    """Reports how long a program takes to reach its LimitError: bare, and as `handled`, inside a `handler`."""

    def run(name, language, source, handler, handled):
        def is_stopped(source):
            try:
                strobe.Environment(language=language).eval(source)
            except strobe.LimitError:
                return True
            return False

        check = equals(True)
        times = race(lambda: is_stopped(source), timed(lambda: is_stopped(handled), check), rounds=(1, 5), check=check)
        detail = f"{report.duration(times[0])}; inside `{handler}` {report.duration(times[1])}"
        figure(f"{name}, time to its `LimitError`", 1000 * max(times), " ms", detail, at_most=1000)

    return run


@pytest.fixture
def fresh_python(tmp_path):
    """Runs a program in a new process and gives what it prints."""
    # An empty virtual environment, because the .pth files of a used one slow a bare start and flatter a ratio.
    venv.create(tmp_path, symlinks=True)
    command, folder = [tmp_path / "bin" / "python", "-E", "-c"], Path(strobe.__file__).parent.parent
    return lambda program: subprocess.check_output([*command, program], cwd=folder)


def module_output(python, module, *arguments):
    command = [python, "-m", module, *map(str, arguments)]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


@pytest.fixture(scope="session")
def cpython(pytestconfig, peer):
    """Runs a function in the peer CPython, checks its answer and returns its time."""
    python = pytestconfig.option.cpython
    if not Path(python).exists():
        pytest.skip(f"there is no {python}; name another with --cpython")

    def run(function, arguments, expected):
        result = module_output(python, "bench.core.languages.scheme.cpython_peer", function, *arguments)
        peer(f"CPython at `{python}`", result["version"])
        assert result["answer"] == expected
        return result["seconds"]

    return run


@pytest.fixture
def schemes(peer, tmp_path):
    """Gives the `schemes.timers` of a program."""
    for scheme, executable in EXECUTABLES.items():
        if shutil.which(executable) is None:
            pytest.skip(f"{executable} is not installed")
        peer(scheme, release(scheme))
    return lambda program: timers(program, tmp_path)


@pytest.fixture(scope="session")
def footprint():
    """The bytes that one of `count` things takes in a fresh process: resident, and as tracemalloc sees them."""
    if not Path("/proc/self/statm").exists():
        pytest.skip("resident size is read from /proc")
    return lambda thing, count: [
        module_output(sys.executable, "bench.footprint", thing, count, gauge) for gauge in ("resident", "traced")
    ]


def merged(findings):
    figures = [figure for each in findings for figure in each.figures]
    return figures, {name: version for each in findings for name, version in each.peers.items()}


def pytest_benchmark_update_json(config, output_json):
    figures, output_json["peers"] = merged(config.stash[FINDINGS].values())
    output_json["figures"] = [{**asdict(figure), "met": figure.met} for figure in figures]


def pytest_terminal_summary(terminalreporter, config):
    findings = config.stash[FINDINGS]
    figures, peers = merged(findings.values())
    if not figures:
        return
    terminalreporter.section("targets" if config.option.full else "targets (short run: see --full)")
    command = " ".join(["pytest", *config.invocation_params.args])
    terminalreporter.write_line(f"{report.table(figures)}\n\n{report.setting(command, peers)}")
    if config.option.update_docs:
        for line in update_docs(dict(findings)):
            terminalreporter.write_line(line)


def update_docs(findings):
    """Rewrites each group all of whose tests passed, and says what it did."""
    groups = {label: label.split() for label in pages.groups()}
    for label, files in groups.items():
        if findings.keys().isdisjoint(files):
            continue
        if short := [file for file in files if file not in findings or findings[file].passed < findings[file].tests]:
            yield f"Did not update the group of {label}: not all of {', '.join(short)} ran and passed."
            continue
        figures, peers = merged([findings[file] for file in files])
        command = f"pytest --full {' '.join(f'bench/{file}' for file in files)}"
        pages.write_group(label, figures, report.setting(command, peers))
        yield f"Updated the group of {label}."
    for file in findings.keys() - {file for files in groups.values() for file in files}:
        yield f"No group of docs/performance.md lists {file}."
