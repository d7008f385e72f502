"""Which skips fail in CI."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest

@pytest.fixture
def peer():
    pytest.skip("the peer is not installed")

def test_fixture(peer): ...

@pytest.mark.skipif(True, reason="there is no oracle")
def test_mark(): ...

@pytest.mark.parametrize("case", [])
def test_no_cases(case): ...

def test_import():
    pytest.importorskip("an_absent_oracle")

def test_opted_in():
    pytest.skip("needs STROBE_CHOSEN_SUITE and an oracle")

def test_not_opted_in():
    pytest.skip("set STROBE_OTHER_SUITE")

def test_inapplicable():
    pytest.skip("does not apply to this Python")

@pytest.mark.xfail
def test_known_fault():
    assert False
"""
MISSING = {"test_fixture", "test_mark", "test_no_cases", "test_import", "test_opted_in", "test_module"}


@pytest.mark.parametrize(("required", "failing", "skipped"), [("1", MISSING, 2), ("", set(), 8)])
def test_what_is_missing_fails_only_if_all_is_required(tmp_path, required, failing, skipped):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_cases.py").write_text(TESTS)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('an_absent_oracle')")
    settings = {"STROBE_REQUIRE_ALL": required, "STROBE_CHOSEN_SUITE": "here", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-rfE", "--continue-on-collection-errors"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True)
    assert set(re.findall(r"^(?:FAILED|ERROR) (?:\S+::)?(\w+)", result.stdout, re.MULTILINE)) == failing
    assert f"{skipped} skipped, 1 xfailed" in result.stdout
    assert result.returncode == bool(failing)
