"""The programs of ../shared/scheme-cases, each against the output stored beside it."""

import io
from pathlib import Path

import pytest

import strobe

CASES = Path(__file__).resolve().parents[5] / "shared" / "scheme-cases"
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="there is no ../shared/scheme-cases beside this checkout"))


@pytest.mark.parametrize(
    "program", [pytest.param(path, id=path.stem) for path in sorted(CASES.glob("*.scm"))] or [ABSENT]
)
def test_shared_case(program):
    output = io.StringIO()
    strobe.Environment(limits=strobe.Limits(fuel=None), output=output).eval(program.read_text(encoding="utf-8"))
    assert output.getvalue() == program.with_suffix(".out").read_text(encoding="utf-8")
