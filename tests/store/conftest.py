"""Every test that takes `location` runs once for each backend."""

from contextlib import ExitStack, contextmanager

import pytest

import strobe
from strobe.store import open_store
from tests.agents.internals import store_of
from tests.store.shop import SHOP

BACKENDS = ["sqlite", "postgres"]


@pytest.fixture(params=BACKENDS)
def location(request):
    """Where a new, empty store can be opened."""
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
def start(location):
    """Opens a society on the store, as a new process would, with a shop in it. Those opened before stay open."""
    with ExitStack() as stack:

        def start(source=SHOP, *, clock=None, memory_budget=None, **options):
            society = stack.enter_context(strobe.Society(store=location, clock=clock, memory_budget=memory_budget))
            return society, society.agent("shop", source, **options)

        yield start


@pytest.fixture
def refuse_commits(monkeypatch):
    """In its block the society's commits fail: before the store has them, or else after."""

    @contextmanager
    def refuse(society, *, after=False):
        store = store_of(society)
        commit = store.commit

        def fail(*arguments):
            if after:
                commit(*arguments)
            raise strobe.StoreError("the connection was lost")

        with monkeypatch.context() as patch:
            patch.setattr(store, "commit", fail)
            yield

    return refuse
