"""The interface that every backend gives."""

import ctypes
import gc
import itertools
import os
import signal
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest

import strobe
from strobe.store import open_store
from strobe.store.records import ABSENT, ANYTHING, Base, Change, Heading, Key, Record
from tests.store.steps import at_step, forks_with_threads, needs_fork

ANN, BOB, CY = (Key("conversation", "shop", partner, "") for partner in ("ann", "bob", "cy"))


def test_a_commit_is_there_for_the_next_to_open_the_store(store, location):
    store.commit([Change(ANN, ABSENT, b"\0one", 1.5)], 2**62)
    with closing(open_store(location, create=False)) as other:
        assert other.read(ANN) == Record(ANN, 2**62, 1.5, b"\0one")
        assert other.read(BOB) is None


def test_lists_are_filtered_and_in_order_of_creation(store):
    elsewhere, message = Key("conversation", "bank", "ann", "x"), Key("message", "shop", "ann", "")
    store.commit([Change(key, ABSENT, b"", time) for time, key in enumerate([CY, ANN, elsewhere, message, BOB])], 1)
    store.commit([Change(CY, 1, b"new", 9)], 2)
    assert [record.key for record in store.records("conversation")] == [CY, ANN, elsewhere, BOB]
    assert store.records("conversation", "shop", "cy") == [Record(CY, 2, 9, b"new")]
    assert store.headings("conversation", "shop", before=4) == [Heading(ANN, 1, 1)]
    assert store.count("conversation", "shop") == 3


@pytest.mark.parametrize("stale", [Change(ANN, ABSENT, b"x"), Change(ANN, 7, b"x"), Change(ANN, 7, None)])
def test_one_stale_change_stops_them_all(store, stale):
    store.commit([Change(ANN, ABSENT, b"a"), Change(BOB, ABSENT, b"b")], 1)
    with pytest.raises(strobe.Conflict, match="conversation of 'shop' with 'ann'"):
        store.commit([Change(CY, ABSENT, b"c"), Change(BOB, 1, None), stale], 2)
    assert [record.data for record in store.records("conversation")] == [b"a", b"b"]


def test_a_deletion_may_expect_anything(store):
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    store.commit([Change(ANN, ANYTHING, None), Change(BOB, ANYTHING, None)], 2)
    assert store.records("conversation") == []


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "'; DROP TABLE strobe_records; --", "%s ? %", "é" * 500])
def test_any_text_is_a_name(store, name):
    key = Key("conversation", name, name, name)
    store.commit([Change(key, ABSENT, b"a"), Change(ANN, ABSENT, b"b")], 1)
    assert store.records("conversation", name, name) == [store.read(key)] == [Record(key, 1, 0, b"a")]


def test_a_base_lasts_while_a_record_names_it(store):
    old, new, kept = Base(b"old", b"1"), Base(b"new", b"2"), Base(b"kept", b"3")
    store.commit([Change(ANN, ABSENT, b"", base=old), Change(BOB, ABSENT, b"", base=kept)], 1)
    store.commit([Change(ANN, 1, b"", base=new), Change(BOB, 1, None)], 2)
    store.drop_unused_bases([kept.digest])
    assert [store.base(base.digest) for base in (old, new, kept)] == [None, b"2", b"3"]


def test_one_commit_may_keep_the_base_of_one_record_and_change_those_of_others(store):
    old, new = Base(b"old", b"1"), Base(b"new", b"2")
    store.commit([Change(ANN, ABSENT, b"", base=old), Change(BOB, ABSENT, b"", base=old), Change(CY, ABSENT, b"")], 1)
    with pytest.raises(strobe.Conflict, match="'bob'"):
        store.commit([Change(ANN, 1, b"lost", base=old), Change(BOB, 7, b"lost", base=old)], 2)
    store.commit([Change(ANN, 1, b"a", base=old), Change(BOB, 1, b"b", base=new), Change(CY, 1, b"c", base=new)], 2)
    assert [(each.revision, each.data) for each in store.records("conversation")] == [(2, b"a"), (2, b"b"), (2, b"c")]
    store.commit([Change(ANN, 2, b"")], 3)
    store.drop_unused_bases([])
    assert [store.base(base.digest) for base in (old, new)] == [None, b"2"]


def test_a_few_bases_at_a_time_are_looked_at_in_a_ring(store):
    bases = [Base(bytes([number]), b"") for number in range(7)]
    keys = [Key("piece", "shop", "", str(number)) for number in range(7)]
    store.commit([Change(key, ABSENT, b"", base=base) for key, base in zip(keys, bases, strict=True)], 1)
    store.commit([Change(key, 1, None) for key in keys if key.name != "6"], 2)
    after, left = b"\4", []
    for _ in range(3):
        after = store.drop_some_unused_bases({b"\2"}, after, 3)
        left.append([base.digest[0] for base in bases if store.base(base.digest) is not None])
    assert left == [[1, 2, 3, 4, 6], [2, 4, 6], [2, 6]]


def test_a_missing_store_is_not_made_unless_that_is_wanted(location):
    for _ in range(2):
        with pytest.raises(strobe.StoreError):
            open_store(location, create=False)


def test_sqlite_asks_the_drive_to_flush_its_cache(sqlite_location):
    with closing(open_store(sqlite_location)) as store:
        for _ in range(2):
            assert [store._query(f"PRAGMA {name}") for name in ("fullfsync", "synchronous")] == [[(1,)], [(2,)]]
            store.prepare_for_fork()


def interrupt():
    raise KeyboardInterrupt


def move_on(store, revision):
    """Gives both records the next revision."""
    store.commit([Change(key, revision, b"", base=Base(b"base", b"")) for key in (ANN, BOB)], revision + 1)


def revision_of_both(store):
    (revision,) = {record.revision for record in store.records("conversation")}
    return revision


# Python reports and drops an exception that is raised while it closes a generator.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_at_any_step_leaves_no_transaction_and_no_lock(store, location):
    move_on(store, ABSENT)
    # PostgreSQL's driver takes many steps, and each interruption costs a connection.
    stride, interrupted = 11 if "://" in location else 1, 0
    with closing(open_store(location)) as other:
        for step in itertools.count(1, stride):
            revision = revision_of_both(store)
            try:
                with at_step(step, interrupt) as reached:
                    move_on(store, revision)
                    store.read(ANN)
            except KeyboardInterrupt:
                interrupted += 1
            # This write waits for a commit that is on its way, and fails if a lock was left.
            with suppress(strobe.Conflict):
                move_on(other, revision)
            assert revision_of_both(store) == revision + 1
            if not reached:
                break
    assert interrupted > 30
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(revision_of_both, store).result(60) == revision + 1


@contextmanager
def child(work, fork=None):
    """Forks, runs the block in the parent, and then requires that `work` succeeds in the child."""
    wait, go = os.pipe()
    if not (pid := (fork or os.fork)()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            work(lambda: os.read(wait, 1))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    try:
        yield
    finally:
        os.write(go, b"x")
        status = os.waitpid(pid, 0)[1]
        os.close(wait)
        os.close(go)
    assert status == 0


@needs_fork
@forks_with_threads
@pytest.mark.parametrize("closes", [True, False])
def test_a_child_is_refused_and_leaves_its_parent_alone(location, closes):
    stores = [open_store(location)]
    move_on(stores[0], ABSENT)

    def work(wait):
        wait()
        for use in (revision_of_both, lambda store: move_on(store, 2), lambda store: store.may_have_other_writers()):
            with pytest.raises(strobe.StoreError, match="forked"):
                use(stores[0])
        if closes:
            stores[0].close()
        stores.clear()
        gc.collect()

    with child(work):
        move_on(stores[0], 1)
    with closing(stores[0]) as store, closing(open_store(location)) as other:
        move_on(store, 2)
        assert revision_of_both(other) == 3


@needs_fork
@forks_with_threads
def test_what_a_child_commits_to_its_own_store_outlasts_the_close_of_its_parent(store, location):
    move_on(store, ABSENT)
    opened, tell = os.pipe()

    def work(wait):
        own = open_store(location)
        move_on(own, 1)
        os.write(tell, b"x")
        wait()
        move_on(own, 2)

    with child(work):
        os.close(tell)
        os.read(opened, 1)
        os.close(opened)
        assert store.may_have_other_writers()
        store.close()
    with closing(open_store(location)) as again:
        assert revision_of_both(again) == 3


@needs_fork
@forks_with_threads
def test_a_fork_beside_a_thread_that_commits(store, location):
    move_on(store, ABSENT)
    done = threading.Event()

    def keep_committing():
        revision = 1
        while not done.is_set():
            move_on(store, revision)
            revision += 1
        return revision

    with ThreadPoolExecutor(1) as pool:
        last = pool.submit(keep_committing)
        try:
            for _ in range(10):
                with child(lambda _: revision_of_both(open_store(location))):
                    pass
        finally:
            done.set()
        assert last.result() == revision_of_both(store)


@needs_fork
@forks_with_threads
def test_a_signal_handler_may_fork_in_the_middle_of_a_commit(sqlite_location):
    def fork():
        with child(lambda _: None):
            pass

    with closing(open_store(sqlite_location)) as store:
        for revision in range(60):
            with at_step(revision, fork):
                move_on(store, revision)
            assert revision_of_both(store) == revision + 1


@needs_fork
def test_after_a_fork_that_python_never_saw_the_file_is_refused(sqlite_location):
    def work(_):
        for use in (lambda: store.read(ANN), lambda: open_store(sqlite_location)):
            with pytest.raises(strobe.StoreError, match="forked"):
                use()

    with closing(open_store(sqlite_location)) as store, child(work, ctypes.PyDLL(None).fork):
        move_on(store, ABSENT)
