"""Knowledge bases: one whose output is kept, and one with the authority of `strobe run`."""

import io

import pytest

import strobe
from strobe.logic import Knowledge
from strobe.system import grant_system


@pytest.fixture
def output():
    return io.StringIO()


@pytest.fixture
def kb(output):
    return Knowledge(strobe.Environment(output=output))


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = strobe.Environment()
    grant_system(environment, ["program"])
    return Knowledge(environment)
