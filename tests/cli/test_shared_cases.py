"""`strobe run` on each program of ../shared/cases, from that folder, against the output stored beside it."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from strobe.cli import main

CASES = Path(__file__).resolve().parents[3] / "shared" / "cases"
PROGRAMS = sorted(path.name for pattern in ("*.scm", "*.pl") for path in CASES.glob(pattern))
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="there is no ../shared/cases beside this checkout"))


@pytest.mark.parametrize("program", PROGRAMS or [ABSENT])
def test_shared_case(program, monkeypatch):
    monkeypatch.chdir(CASES)
    result = CliRunner().invoke(main, ["run", program])
    assert (result.exit_code, result.stdout) == (0, Path(program).with_suffix(".out").read_text(encoding="utf-8"))
