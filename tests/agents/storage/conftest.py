"""Societies on one store, and a way to make that fail."""

from contextlib import ExitStack, contextmanager

import pytest

import strobe
from tests.agents.internals import store_of
from tests.agents.storage.shop import SHOP


@pytest.fixture
def start(location):
    """Opens a society on the store, as a new process would, with a shop in it. Those opened before stay open."""
    with ExitStack() as stack:

        def start(source=SHOP, *, clock=None, memory_budget=None, keep_turns=None, **options):
            settings = {"clock": clock, "memory_budget": memory_budget, "keep_turns": keep_turns}
            society = stack.enter_context(strobe.Society(store=location, **settings))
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
