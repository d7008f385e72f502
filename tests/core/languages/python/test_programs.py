"""Each program of `programs/` prints the same as a guest as it does under the host's CPython."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

from strobe import Environment

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))
HEAVY = {"deques", "mappings_and_named_tuples"}


def case_of(program):
    marks = [pytest.mark.heavy("fills large containers")] if program.stem in HEAVY else []
    return pytest.param(program, id=program.stem, marks=marks)


@pytest.mark.parametrize("program", list(map(case_of, PROGRAMS)))
def test_a_program_prints_what_cpython_does(program):
    expected = subprocess.run([sys.executable, "-I", "-X", "utf8", program], capture_output=True, check=True).stdout
    output = io.StringIO()
    Environment(language="python", output=output).eval(program.read_text(encoding="utf-8"), file=program.name)
    assert output.getvalue().splitlines() == expected.decode().splitlines()
