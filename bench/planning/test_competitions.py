"""
`strobe plan` against ENHSP and TAMER, with 10 s of CPU time for each problem.

The problems are not in the repository. STROBE_NUMERIC_PROBLEMS names a checkout of ipc2023-numeric/ipc2023-dataset, and
STROBE_TEMPORAL_PROBLEMS one of potassco/pddl-instances. The peers come from the packages up-enhsp and up-tamer.
"""

import os
import shutil
from collections import Counter
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pytest

from bench.planning import competitions
from strobe.planning import load, read_plan, validate


def folder_of(variable):
    if variable not in os.environ:
        pytest.skip(f"the problems are not in the repository: set {variable}")
    return Path(os.environ[variable])


def version_of(package):
    try:
        return version(package)
    except PackageNotFoundError:
        pytest.skip(f"{package} is not installed")


def verdicts(problems, folder):
    """Counts unified-planning's verdicts on Strobe's plans. One that either checker refuses fails the benchmark."""
    counts = Counter()
    for domain, problem in problems:
        if (text := competitions.strobe_plan(domain, problem)) is not None:
            model = load(domain, problem)
            validate(model, read_plan(model, text))
            (folder / "plan").write_text(text, encoding="utf-8")
            counts[competitions.outside_verdict(domain, problem, folder / "plan")] += 1
            assert "INVALID" not in counts, problem
    return counts


def report(figure, name, problems, counts, rival, remark):
    detail = f"of {len(problems)}; {remark}; unified-planning could read and check {counts['VALID']} of the plans"
    figure(name, counts.total(), "", detail, at_least=rival)


def test_numeric(figure, peer, tmp_path):
    problems = competitions.numeric_problems(folder_of("STROBE_NUMERIC_PROBLEMS"))
    assert len(problems) == 100
    if shutil.which("java") is None:
        pytest.skip("ENHSP needs Java")
    peer("up-enhsp", version_of("up-enhsp"))
    rival = sum(competitions.enhsp_solves(*files) for files in problems)
    report(figure, "Numeric problems solved", problems, verdicts(problems, tmp_path), rival, f"ENHSP {rival}")


def test_temporal(figure, peer, tmp_path):
    problems = competitions.temporal_problems(folder_of("STROBE_TEMPORAL_PROBLEMS"))
    assert len(problems) == 61
    peer("up-tamer", version_of("up-tamer"))
    rival = Counter(competitions.tamer_outcome(*files) for files in problems)
    remark = f"TAMER {rival['solved']}, and it cannot take {rival['refused']}"
    report(figure, "Temporal problems solved", problems, verdicts(problems, tmp_path), rival["solved"], remark)
