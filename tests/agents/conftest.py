"""A society that is used by every way in, a small shop in it, and a short way to talk to its agents."""

from contextlib import ExitStack

import pytest

import strobe
from tests.agents.ways import WAYS, society_for

SHOP = """
(define budget 100)
(define basket (list 'bread))
(define (double x) (* 2 x))
"""


@pytest.fixture(params=WAYS)
def way(request):
    """A test that takes a society runs once for each way in, unless it is marked with `ways.only`."""
    return request.param


@pytest.fixture
def unsynced_store(sqlite_location, monkeypatch):
    """A SQLite file whose commits do not wait for the disk, which only a loss of power could tell."""
    monkeypatch.setattr("strobe.store.sqlite.SETTINGS", ["PRAGMA synchronous = OFF"])
    return sqlite_location


@pytest.fixture
def open_society(way, request):
    """Takes the options of `Society`. With a store, each call opens the same one."""
    store = request.getfixturevalue("unsynced_store") if way == "store" else None
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(society_for(way, store, **options))


@pytest.fixture
def society(open_society):
    return open_society()


@pytest.fixture
def shop(society):
    return society.agent("shop", SHOP)


@pytest.fixture
def message():
    def make(performative, content, sender="ann", receiver="shop", **parameters):
        return strobe.Message(performative, sender=sender, receiver=receiver, content=content, **parameters)

    return make


@pytest.fixture
def say(society, message):
    """Asks, and gives the reply's performative and content."""

    def ask(*arguments, **options):
        reply = society.ask(message(*arguments, **options))
        return reply.performative, reply.content

    return ask


@pytest.fixture
def fails(society, message):
    """Asks, and gives the kind and the text of the failure that must come back."""

    def ask(*arguments, **options):
        reply = society.ask(message(*arguments, **options))
        head, kind, text = reply.value
        assert (reply.performative, head) == ("failure", strobe.Symbol("failure"))
        return str(kind), text

    return ask
