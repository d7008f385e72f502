"""Threads that share one store."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from time import sleep

import pytest

import strobe
from strobe.store import links
from strobe.store.records import ABSENT, ANYTHING, Change, Key

ANN, BOB = (Key("conversation", "shop", partner, "") for partner in ("ann", "bob"))


@contextmanager
def writing(store, pool, then=lambda: None):
    """For the length of the block, another thread is in the middle of deleting every record."""
    has_begun, may_end = Event(), Event()

    def delete(session):
        session.query("DELETE FROM strobe_records")
        has_begun.set()
        assert may_end.wait(60)

    writer = pool.submit(lambda: (store._run(delete, in_transaction=True), then()))
    assert has_begun.wait(60)
    try:
        yield
    finally:
        may_end.set()
    writer.result(60)


def test_a_read_does_not_wait_for_a_write(store):
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    alone = store.may_have_other_writers()
    with ThreadPoolExecutor(1) as pool, writing(store, pool):
        assert store.read(ANN).data == b"a"
        assert store.may_have_other_writers()
    assert store.read(ANN) is None
    assert store.may_have_other_writers() == alone


def test_a_thread_that_commits_again_goes_behind_one_that_was_waiting(store, monkeypatch):
    monkeypatch.setattr(links, "MOST_SECONDS_IN_LINE", 60)
    with ThreadPoolExecutor(2) as pool, writing(store, pool, lambda: store.commit([Change(ANN, ABSENT, b"")], 1)):
        last = store._links._last
        pool.submit(store.commit, [Change(BOB, ABSENT, b"")], 2)
        while store._links._last is last:
            sleep(0.001)
    assert [record.key for record in store.records("conversation")] == [BOB, ANN]


def test_each_thread_reads_what_it_wrote_until_the_store_is_closed(store):
    def work(number):
        key = ANN._replace(partner=str(number))
        for revision in range(1, 1_000_000):
            store.commit([Change(key, ANYTHING, b"")], revision)
            assert store.read(key).revision == revision
            if (number, revision) == (0, 30):
                store.close()

    with ThreadPoolExecutor(4) as pool:
        for worker in [pool.submit(work, number) for number in range(4)]:
            with pytest.raises(strobe.StoreError, match="is closed"):
                worker.result(60)
    assert store._links.main.connection is store._links.spare.connection is None
