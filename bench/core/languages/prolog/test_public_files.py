"""How many public Prolog files give SWI-Prolog's result.

STROBE_PROLOG_FILES names a folder that has a folder for each repository.
"""

import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from bench.core.languages.prolog.public_files import differences, draw, expectation

FAULTY = "in which SWI-Prolog reports errors, with `--keep-going`"
FOLDER = os.environ.get("STROBE_PROLOG_FILES")


@pytest.mark.skipif(not (FOLDER and shutil.which("swipl")), reason="needs STROBE_PROLOG_FILES and SWI-Prolog")
def test_public_files(figure, tmp_path):
    agreements = defaultdict(list)
    for repository in sorted(Path(FOLDER).iterdir()):
        for path in draw(repository, tmp_path):
            expected = expectation(path, tmp_path)
            if expected is None:
                continue
            different = differences(path, expected, tmp_path)
            group = "with a main, tests, queries or output" if expected.has_own_goals else "that only define predicates"
            for each in [FAULTY] if expected.has_errors else [group, "in all"]:
                agreements[each].append(not different)
            if different:
                print(path.relative_to(tmp_path), *different, sep="\n    ")
    assert agreements
    for group, results in sorted(agreements.items()):
        name, detail = (
            f"Public Prolog files {group}, share with SWI-Prolog's result",
            f"{sum(results)} of {len(results)}",
        )
        figure(name, 100 * sum(results) / len(results), "%", detail, at_least=None if group == FAULTY else 95)
