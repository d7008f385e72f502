"""A second writer, a full disk, a lost connection and a damaged record."""

import asyncio
import json
import random
import shutil
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.store import open_store
from strobe.store.records import Change
from tests.agents.internals import store_of
from tests.agents.storage import victim
from tests.agents.storage.logs import EVERY_KIND, HOARD, bytes_in, grow, orphans_of, survey
from tests.agents.storage.shop import SHOP, contents, order, tell


def test_two_writers_of_one_conversation_do_not_overwrite_each_other(start):
    (first, _), (second, shop) = start(), start()
    assert [tell(first, "(add! 1)"), tell(second, "(add! 10)")] == [1, 11]
    with pytest.raises(strobe.Conflict, match="'shop' with 'ann'"):
        first.ask_many([order("(add! 5)", "bob"), order("(add! 100)")])
    assert [tell(first, "total", "bob"), tell(first, "(add! 100)")] == [0, 111]
    stale = shop.environment("ann")
    for _ in range(2):
        with pytest.raises(strobe.Conflict):
            stale["total"] = 0
    assert shop.environment("ann")["total"] == 111


def test_two_writers_that_both_compact_lose_nothing(start, store):
    societies, chance, seen, conflicts = [start(HOARD, keep_turns=3)[0] for _ in range(2)], random.Random(3), set(), 0
    for total in range(1, 50):
        society, turn = (
            chance.choice(societies),
            chance.choice(["(hoard! 0 500)", "(hoard! 1 140)", *["(hoard! 2 1)"] * 4]),
        )
        try:
            reply = tell(society, turn)
        except strobe.Conflict:
            reply, conflicts = tell(society, turn), conflicts + 1
        orphans, kinds = survey(store)
        assert (reply, orphans) == (total, set())
        seen |= kinds
    shop = start(HOARD, keep_turns=3)[1]
    assert [shop.at("ann", turn.number)["total"] for turn in shop.turns("ann")] == [47, 48, 49]
    assert (seen, conflicts > 10) == (EVERY_KIND, True)


def test_two_writers_of_shared_state_do_not_overwrite_each_other(start):
    (first, _), (second, shop) = start(shared={"n": 0}), start(shared={"n": 0})
    code = "(shared-set! 'n (+ 1 (shared-ref 'n))) (shared-ref 'n)"
    assert tell(first, code) == 1
    with pytest.raises(strobe.Conflict, match="named 'n'"):
        tell(second, code, "bob")
    assert (shop.shared["n"], tell(second, code, "bob")) == (1, 2)


READS = {"total": "(add! 10)", "(shared-ref 'n)": "(shared-set! 'n 11)"}


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("parameters", [{}, {"reply_with": "r"}, {"protocol": "fipa-request"}])
def test_a_request_sees_what_another_process_wrote(start, read, parameters):
    (first, _), (second, _) = start(shared={"n": 1}), start(shared={"n": 1})
    request = strobe.Message("request", sender="ann", receiver="shop", content=read, **parameters)
    assert [tell(first, "(add! 1)"), first.ask(request).value] == [1, 1]
    tell(second, READS[read])
    assert first.ask(request).value == 11
    assert tell(first, "(shared-set! 'n 0) (add! 1)") == (12 if read == "total" else 2)


@pytest.mark.parametrize("read", READS)
def test_an_order_that_writes_nothing_is_not_answered_from_an_old_copy(start, read):
    (first, _), (second, _) = start(shared={"n": 1}), start(shared={"n": 1})
    assert [tell(first, "(add! 1)"), tell(first, read)] == [1, 1]
    tell(second, READS[read])
    with pytest.raises(strobe.Conflict):
        tell(first, read)
    assert tell(first, read) == 11


def test_only_one_of_two_societies_takes_a_queued_message(start):
    first, _ = start()
    first.send(order("(add! 1)"))
    second, _ = start()
    assert contents(second.run()) == ["1"]
    with pytest.raises(strobe.Conflict):
        first.run()
    assert tell(first, "total") == 1


def test_a_full_disk_fails_the_turn(sqlite_location):
    large = "(add! 1) (define text (make-string 200000 #\\a))"
    with strobe.Society(store=sqlite_location) as society:
        society.agent("shop", SHOP)
        tell(society, "(add! 1)")
        # SQLite then reports just what it does for a full disk.
        connection = store_of(society)._links.main.connection
        connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(strobe.StoreError, match="disk is full"):
            tell(society, large)
        assert tell(society, "total") == 1
        connection.execute("PRAGMA max_page_count = 100000")
        tell(society, large)
        assert tell(society, "total") == 2


QUOTA = """
CREATE OR REPLACE FUNCTION quota() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF (SELECT sum(length(data)) FROM strobe_records) > {} THEN
        RAISE disk_full USING MESSAGE = 'the disk is full';
    END IF;
    RETURN NULL;
END $$;
DROP TRIGGER IF EXISTS quota ON strobe_records;
CREATE TRIGGER quota AFTER INSERT ON strobe_records EXECUTE FUNCTION quota()
"""


def limit_disk(society, location, size):
    if "://" in location:
        import psycopg

        with psycopg.connect(location) as connection:
            connection.execute(QUOTA.format(size))
    else:
        connection = store_of(society)._links.main.connection
        connection.execute("VACUUM")
        connection.execute(f"PRAGMA max_page_count = {size // connection.execute('PRAGMA page_size').fetchone()[0]}")


def test_a_disk_that_fills_during_a_compaction_loses_nothing_and_is_not_kept_full(start, location):
    society, shop = start(HOARD, keep_turns=3)
    grow(society)
    failures = 0
    for total, size in enumerate(range(900_000, 3_000_000, 130_000), 26):
        limit_disk(society, location, size)
        try:
            assert tell(society, "(hoard! 0 600)") == total
            break
        except strobe.StoreError as error:
            assert "disk is full" in str(error)
        failures += bool(orphans_of(society))
        assert (tell(society, "(add! 1)"), orphans_of(society)) == (total, set())
    assert failures > 3
    # An attempt that fails takes no room from the next.
    limit_disk(society, location, (size := bytes_in(store_of(society))) + 650_000)
    with pytest.raises(strobe.StoreError, match="disk is full"):
        tell(society, "(hoard! 0 700)")
    limit_disk(society, location, size + 1_000_000)
    tell(society, "(hoard! 0 600)")
    assert shop.turns("ann")[-1].content == "(hoard! 0 600)"
    assert not start(HOARD)[1].environment("ann").diff(shop.environment("ann"))


@pytest.mark.parametrize(
    "call",
    [
        lambda society, shop: tell(society, "(add! 1) (shared-set! 'n 1) (ask 'ann 'query-ref 'x 5)"),
        lambda society, shop: society.ask_many([order("(add! 1)"), order("(add! 1)"), order("(add! 1)", "bob")]),
        lambda society, shop: asyncio.run(society.ask_many_async([order("(add! 1)"), order("(add! 1)", "bob")])),
        lambda society, shop: society.send(order("(add! 1)")),
        lambda society, shop: society.request("bob", "shop", "(add! 1)"),
        lambda society, shop: shop.environment("ann").call("add!", 1),
        lambda society, shop: shop.shared.__setitem__("n", 1),
        lambda society, shop: shop.close("ann"),
        lambda society, shop: shop.reset("ann"),
        lambda society, shop: shop.fork("ann", "bob"),
    ],
)
def test_a_call_whose_commit_fails_leaves_no_trace(start, refuse_commits, call):
    society, shop = start(shared={"n": 0})
    tell(society, "(add! 5)")
    handle = shop.environment("ann")
    with refuse_commits(society), pytest.raises(strobe.StoreError, match="connection was lost"):
        call(society, shop)
    assert (handle["total"], shop.shared["n"], shop.conversations(), society.run()) == (5, 0, [("ann", None)], [])
    assert [handle.call("add!", 1), tell(society, "(add! 1)"), tell(start()[0], "total")] == [6, 7, 7]


def test_a_run_whose_commit_fails_releases_nothing_and_loses_nothing(start, refuse_commits):
    society, _ = start()
    for amount in (1, 10):
        society.send(order(f"(add! {amount})"))
    with refuse_commits(society), pytest.raises(strobe.StoreError):
        society.run()
    assert contents(society.run()) == ["1", "11"]


def test_a_commit_that_only_seemed_to_fail_is_not_doubled(start, refuse_commits):
    society, _ = start()
    tell(society, "(add! 1)")
    with refuse_commits(society, after=True), pytest.raises(strobe.StoreError):
        tell(society, "(add! 1)", id="a")
    assert [tell(society, "(add! 1)", id="a"), tell(society, "(add! 1)")] == [2, 3]


def test_a_turn_that_saw_what_was_then_undone_fails_too(start, refuse_commits):
    async def main():
        gate = asyncio.Event()
        society, _ = start(grants={"wait": gate.wait})
        paused = asyncio.create_task(society.ask_async(order("(wait) (add! 1)")))
        await asyncio.sleep(0)
        with refuse_commits(society), pytest.raises(strobe.StoreError):
            tell(society, "(add! 1)", "bob")
        gate.set()
        with pytest.raises(strobe.StoreError):
            await paused
        return tell(society, "total")

    assert asyncio.run(main()) == 0


def test_a_served_society_sends_nothing_until_the_store_is_back(start, refuse_commits, caplog, monkeypatch):
    monkeypatch.setattr("strobe.agents.host.SECONDS_BEFORE_TRYING_THE_STORE_AGAIN", 0)

    async def main():
        society, sent = start()[0], asyncio.Queue()
        society.send(order("(add! 1)"))
        with refuse_commits(society):
            serving = asyncio.create_task(host_of(society).serve(sent.put_nowait))
            while len(caplog.records) < 2:
                await asyncio.sleep(0)
            assert sent.empty()
        reply = await sent.get()
        society.close()
        await serving
        return reply.content, sent.empty()

    assert asyncio.run(main()) == ("1", True)


def test_a_damaged_conversation_stops_no_other_and_can_be_closed(start, store):
    tell(start()[0], "(add! 1)")
    (record,) = store.records("conversation")
    store.commit([Change(record.key, record.revision, record.data[:-1], record.time)], 1)
    society, shop = start()
    with pytest.raises(strobe.StoreError, match="with 'ann' is damaged"):
        tell(society, "total")
    society.send(order("total"))
    society.send(order("total", "bob"))
    assert [reply.performative for reply in society.run()] == ["failure", "executed"]
    shop.close("ann")
    assert tell(society, "total") == 0


def test_a_damaged_message_is_an_error_and_is_kept(start, store):
    start()[0].send(order("1"))
    (record,) = store.records("message")
    store.commit([Change(record.key, record.revision, b'{"sender": 5}')], 1)
    with pytest.raises(strobe.StoreError, match="a message of 'shop' is unreadable"):
        start()
    assert store.count("message", "shop") == 1


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        ("part", "cancel", {}),
        ("part", "subscribe", []),
        ("part", "due", "2000-01-01"),
        ("question", "partner", 1),
        ("question", "approved", [None]),
        ("run", "deadline", 1e300),
        ("run", "round", "x"),
        ("run", "winners", ["nobody"]),
        ("run", "parameters", {"language": 1}),
    ],
)
def test_a_field_that_does_not_fit_is_damage(tmp_path, kind, field, value):
    path = shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path)
    with closing(open_store(path)) as store:
        record = store.records(kind)[0]
        store.commit(
            [Change(record.key, record.revision, json.dumps({**json.loads(record.data), field: value}).encode())], 9
        )
    with pytest.raises(strobe.StoreError, match=f"a {kind} of .* is unreadable"), strobe.Society(store=path) as society:
        society.agent(record.key.agent, "")


def test_a_handle_cannot_be_written_once_its_society_is_closed(start):
    society, shop = start()
    tell(society, "(add! 1)")
    handle = shop.environment("ann")
    society.close()
    with pytest.raises(strobe.StoreError, match="closed"):
        handle["total"] = 2
    assert handle["total"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_store_that_fails_at_random_loses_and_doubles_nothing(location, monkeypatch, seed):
    def unreliable(method):
        def call(*arguments, **options):
            luck = chance.random()
            result = method(*arguments, **options) if luck > rate / 2 else None
            if luck < rate:
                raise strobe.StoreError("the connection was lost")
            return result

        return call

    def insist(action):
        for _ in range(1000):
            with suppress(strobe.StoreError):
                return action()
        raise AssertionError("it never went through")

    chance, rate, rounds, seen = random.Random(seed), 0.05, 20, set()
    society, till, ledger = victim.open_society(location)
    with society, monkeypatch.context() as patch:
        store = store_of(society)
        for name in ("commit", "read", "records"):
            patch.setattr(store, name, unreliable(getattr(store, name)))
        for number in range(1, rounds + 1):
            seen |= insist(partial(survey, store))[1] if number % 8 in (5, 7) else set()
            insist(partial(victim.play, society, number))
            insist(partial(society.run, max_messages=4))
        insist(society.run)
        rate = 0
        assert till.shared["turns"] == ledger.environment("till")["entries"] == rounds * len(victim.PARTNERS)
        victim.play(society, rounds + 1)
        assert (seen, orphans_of(society)) == (EVERY_KIND, set())
