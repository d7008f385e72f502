"""Random programs must print the same as a guest as they do in the host's CPython."""

import contextlib
import io
import warnings

import pytest

import strobe
from tests.core.languages.python.random_programs import ENDING, PRELUDE, body, shrunk

LIMITS = strobe.Limits(fuel=20_000_000)


def guest_trace(text: str) -> str:
    output = io.StringIO()
    try:
        strobe.Environment(language="python", output=output, limits=LIMITS).eval(PRELUDE + text + ENDING)
    except (strobe.EvalError, strobe.ReadError) as error:
        return f"failed: {error}"
    return output.getvalue()


def host_trace(text: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output, warnings.catch_warnings(action="ignore"):
        exec(PRELUDE + text + ENDING, {})
    return output.getvalue()


def differs(text: str) -> bool:
    """Says whether a simplified program still shows a fault. One that fails, never ends or shows an object does not."""
    try:
        return guest_trace(text) != (expected := host_trace(text)) and "<" not in expected
    except Exception:
        return False


@pytest.mark.parametrize("first", range(0, 120, 20))
def test_a_random_program_runs_as_in_cpython(first: int, pytestconfig: pytest.Config) -> None:
    for seed in range(first, first + (3 if pytestconfig.getoption("stress", False) else 20)):
        text = body(seed)
        assert guest_trace(text) == host_trace(text), f"seed {seed}, simplified:\n{shrunk(text, differs)}"
