"""Each program of `programs/` prints the same as a guest as it does under the host's CPython."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

from strobe import Environment

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_a_program_prints_what_cpython_does(program):
    expected = subprocess.run([sys.executable, "-I", "-X", "utf8", program], capture_output=True, check=True).stdout
    output = io.StringIO()
    Environment(language="python", output=output).eval(program.read_text(encoding="utf-8"), file=program.name)
    assert output.getvalue().splitlines() == expected.decode().splitlines()
