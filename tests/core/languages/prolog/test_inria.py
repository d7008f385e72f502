"""The INRIA conformance suite under its own driver, in Strobe and in SWI-Prolog. STROBE_INRIA names a copy's folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCORE = """
score(Files) :-
    consult('inriasuite.pl'),
    forall(member(File, Files), run_tests(File)),
    aggregate_all(sum(Total), score(_, total(Total), _), All),
    aggregate_all(sum(Total - Wrong), score(_, total(Total), wrong(Wrong)), Passed),
    format("~npassed ~d of ~d~n", [Passed, All]).
"""


@pytest.mark.skipif("STROBE_INRIA" not in os.environ, reason="the suite is not in the repository: set STROBE_INRIA")
@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
def test_at_least_as_many_cases_pass_as_in_swi_prolog(tmp_path):
    suite = Path(shutil.copytree(os.environ["STROBE_INRIA"], tmp_path / "suite"))
    (suite / "score.pl").write_text(SCORE)
    files = re.findall(r"^file\((.*?)\)\.", (suite / "inriasuite.pl").read_text(encoding="latin-1"), re.MULTILINE)
    goal = f"score([{', '.join(files)}])"

    def passed(*command):
        done = subprocess.run(command, cwd=suite, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True)
        return int(re.search(rb"passed (\d+) of 420\n", done.stdout)[1])

    ours = passed(sys.executable, "-m", "strobe", "run", "score.pl", "-g", goal)
    theirs = passed("swipl", "-q", "-g", goal, "-g", "halt(0)", "score.pl")
    print(f"Strobe passes {ours} of 420, and SWI-Prolog {theirs}")
    assert ours >= theirs
