"""Fixtures for more than one directory of tests."""

import pytest

from strobe import _core
from strobe.store import open_store
from tests.postgres import running_server


def pytest_addoption(parser):
    parser.addoption("--stress", action="store_true", help="collect at every allocation")


def pytest_runtest_setup(item):
    if not item.config.getoption("stress", False):
        return
    if heavy := item.get_closest_marker("heavy"):
        pytest.skip(f"does not apply under --stress: {heavy.args[0]}")
    if "start_python" in getattr(item, "fixturenames", ()):
        pytest.skip("does not apply under --stress, which does not reach another process")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not item.config.getoption("stress", False):
        return (yield)
    _core.set_stress(True)
    try:
        return (yield)
    finally:
        _core.set_stress(False)


@pytest.fixture(scope="session")
def postgres_server():
    with running_server() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    with postgres_server.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def location(request):
    """Where a new, empty store can be opened. A test that takes it runs once for each backend."""
    return request.getfixturevalue(f"{request.param}_location")


@pytest.fixture
def sqlite_location(tmp_path):
    return str(tmp_path / "society.db")


@pytest.fixture
def postgres_location(postgres_url):
    return postgres_url


@pytest.fixture
def store(location):
    opened = open_store(location)
    yield opened
    opened.close()


@pytest.fixture
def logs_content(caplog):
    """Has the log keep the text of exceptions."""
    caplog.set_level("DEBUG", "strobe.content")
