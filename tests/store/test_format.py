"""The number of a store's format."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

import strobe
from strobe.store import open_store


def mark(store, location, number):
    statement = "UPDATE strobe_format SET format" if "://" in location else "PRAGMA user_version"
    store._query(f"{statement} = {number}")


def format_of(store):
    return store._run(store._read_format)


def test_writers_that_start_together_raise_format_1_and_a_reader_does_not(store, location):
    def write(_):
        together.wait()
        with closing(open_store(location)) as opened:
            return format_of(opened)

    assert format_of(store) == 2
    mark(store, location, 1)
    open_store(location, create=False).close()
    assert format_of(store) == 1
    together = Barrier(4, timeout=60)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, range(4))) == [2] * 4


@pytest.mark.parametrize("create", [True, False])
def test_a_newer_format_is_refused_and_kept(store, location, create):
    mark(store, location, 3)
    with pytest.raises(strobe.StoreError, match=r"format 3.*newer"):
        open_store(location, create=create)
    assert format_of(store) == 3


def test_a_newer_release_that_gets_there_first_keeps_its_number(store, location, monkeypatch):
    def overtaken(opening, work, *, in_transaction=False):
        if in_transaction:
            mark(store, location, 3)
        return run(opening, work, in_transaction=in_transaction)

    mark(store, location, 1)
    run = type(store)._run
    monkeypatch.setattr(type(store), "_run", overtaken)
    with pytest.raises(strobe.StoreError, match="format 3"):
        open_store(location)
    assert format_of(store) == 3
