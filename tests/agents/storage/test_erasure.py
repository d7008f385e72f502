"""`Agent.erase` and `strobe erase` in a store: its records, its bytes, and the other processes that have it open."""

import random
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.agents.society import host_of
from strobe.cli.commands import main
from strobe.store import open_store
from strobe.store.records import ABSENT, Change, Key
from tests.agents.internals import leftovers_of, store_of
from tests.agents.interrupts import Interrupter
from tests.agents.storage.shop import SHOP, contents, order, tell

sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def command(*arguments):
    result = CliRunner().invoke(main, ["erase", *arguments], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture(params=["method", "other society", "command"])
def erase(request, start, location):
    """Erases a partner of the shop, in each way that there is."""
    other = start()[1] if request.param == "other society" else None

    def erase(shop, partner):
        if request.param == "command":
            assert command(location, "shop", partner)[0] == 0
        else:
            (other or shop).erase(partner)

    return erase


def kinds_that_name(location, text):
    with closing(open_store(location)) as store:
        records = [record for kind in store.kinds() for record in store.records(kind)]
    return {record.key.kind for record in records if text in "".join(record.key) or text.encode() in record.data}


def raw(location):
    return b"".join(path.read_bytes() for path in (Path(location), Path(f"{location}-wal")) if path.exists())


def test_every_kind_of_record_goes(erase, start, location):
    source = f"{SHOP} (define (on-subscribe message) (reply message 'agree #t))"
    society, shop = start(source, reach="all", environments="conversation")
    host, name = host_of(society), "Annabel"
    society.directory.register("clerk", "work")
    tell(society, f"(start-request 'clerk '{name} list 1000)", name, id="1")
    society.subscribe(name, "shop", "news", on_update=print)
    society.send(order(f"(ask 'clerk 'request '{name})", name, conversation_id="c"))
    tell(society, f"(define friend '{name})", "bob")
    society.send(order("(ask friend 'request 1)", "bob"))
    society.run(2)
    society.publish("shop", "news", "1")
    society.send(strobe.Message("inform", sender="shop", receiver=name))
    society.send(order("1", name))
    host.set_route("shop", name, {"urls": []})
    host.bound(shop, None)
    host.drop(shop, (name, "old"))
    store_of(society).commit([Change(Key("later", "shop", name, ""), ABSENT, b"")], 1)
    kinds = {"conversation", "dropped", "message", "outgoing", "receipt", "question", "run", "part", "route", "later"}
    assert kinds_that_name(location, name) >= kinds

    erase(shop, name)
    # Bob's program has the name in its own conversation.
    with closing(open_store(location)) as store:
        left = [each for kind in store.kinds() for each in store.records(kind) if each.key.partner != "bob"]
    assert [each for each in left if name in "".join(each.key) or name.encode() in each.data] == []
    society.close()
    society, shop = start(source, reach="all", environments="conversation")
    sent = society.run()
    assert sorted((each.performative, each.receiver) for each in sent) == [("cancel", "clerk"), ("failure", "bob")]
    assert name not in repr(contents(sent))
    assert (shop.conversations(), leftovers_of(society)) == ([("bob", None)], {})


@sqlite_only
def test_no_byte_stays_in_the_file_or_its_log(erase, start, location):
    society, shop = start("(define notes '())", environments="conversation", memory_budget=100_000)
    chance, partners = random.Random(14), [f"partner-{number:03}-name" for number in range(60)]

    def note(partner):
        text = partner.replace("name", "secret") * chance.choice([1, 1, 5, 40, 400])
        program = chance.choice(["(set! notes (cons {} notes)) {}", "(set! notes (list {})) {}", "(error {} {})"])
        parameters = {"conversation_id": chance.choice([None, "a", partner]), "id": str(chance.random())}
        return order(program.format(*[f'"{text}"'] * 2), partner, **parameters)

    for erased in partners[:3]:
        partners.remove(erased)
        for _ in range(12):
            society.ask_many([note(each) for each in [erased, *chance.choices(partners, k=40)]])
        shop.close(*next(each for each in shop.conversations() if each[0] == erased))
        society.send(note(erased))
        words = erased.encode(), erased.replace("name", "secret").encode()
        assert all(word in raw(location) for word in words)
        erase(shop, erased)
        assert not any(word in raw(location) for word in words)
        assert partners[-1].replace("name", "secret").encode() in raw(location)


def test_a_message_that_has_just_been_handed_over_goes(start, location):
    society, shop = start()
    society.send(strobe.Message("inform", sender="shop", receiver="Annabel"))
    assert (len(society.run()), kinds_that_name(location, "Annabel")) == (1, {"outgoing"})
    shop.erase("Annabel")
    assert kinds_that_name(location, "Annabel") == set()


def test_the_free_pages_of_a_released_store_go_too(tmp_path):
    location = str(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path))
    with closing(sqlite3.connect(location, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete = OFF")
        connection.execute("INSERT INTO strobe_bases VALUES (x'00', ?)", [b"Annabel" * 10_000])
        connection.execute("DELETE FROM strobe_bases WHERE digest = x'00'")
    assert b"Annabel" in raw(location)
    assert command(location, "shop", "Annabel") == (0, "'shop' had no records of 'Annabel'\n")
    assert b"Annabel" not in raw(location)


@sqlite_only
def test_a_reader_that_keeps_the_log_is_an_error_until_it_leaves(start, location, monkeypatch):
    monkeypatch.setattr("strobe.store.sqlite.SECONDS_TO_WAIT_FOR_A_READER", 0)
    society, shop = start()
    tell(society, "(add! 1)", "Annabel")
    with closing(sqlite3.connect(location, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM strobe_records").fetchall()
        with pytest.raises(strobe.StoreError, match=r"their bytes remain; erase again: .* log cannot be emptied"):
            shop.erase("Annabel")
        assert command(location, "shop", "Annabel")[0] == 1
        assert (shop.conversations(), tell(society, "(add! 2)", "bob")) == ([], 2)
    shop.erase("Annabel")
    assert b"Annabel" not in raw(location)


@pytest.mark.parametrize("by", ["turn", "handle", "queue"])
def test_another_process_gets_a_conflict_and_writes_nothing_back(start, location, by):
    society, shop = start()
    tell(society, "(add! 1)", "Annabel")
    handle = shop.environment("Annabel")
    society.send(order("(add! 1)", "Annabel"))
    assert command(location, "shop", "Annabel") == (0, "erased 'Annabel' from 'shop'\n")
    writes = {
        "turn": lambda: tell(society, "(add! 1)", "Annabel"),
        "handle": lambda: handle.eval("(add! 1)"),
        "queue": society.run,
    }
    with pytest.raises(strobe.Conflict):
        writes[by]()
    assert (society.run(), kinds_that_name(location, "Annabel")) == ([], set())
    assert tell(society, "total", "Annabel") == 0


def test_no_turn_comes_between_the_listing_and_the_commit(start, location, monkeypatch):
    (society, shop), (other, _) = start(), start()
    tell(other, "(add! 1)", "Annabel")
    commit, turns = store_of(society).commit, []

    def commit_after_a_turn(*arguments):
        turns.append(pool.submit(tell, other, "(add! 1)", "Annabel", id="1"))
        wait(turns, timeout=0.1)
        commit(*arguments)

    with ThreadPoolExecutor() as pool:
        monkeypatch.setattr(store_of(society), "commit", commit_after_a_turn)
        shop.erase("Annabel")
    assert [type(turn.exception()) for turn in turns] == [strobe.Conflict]
    assert kinds_that_name(location, "Annabel") == set()


def test_what_another_process_has_erased_leaves_memory_too(start, location):
    society, shop = start()
    tell(society, "(add! 1)")
    society.send(order("1"))
    command(location, "shop", "ann")
    shop.erase("ann")
    assert (society.run(), tell(society, "total")) == ([], 0)


def test_it_is_one_commit_and_can_be_repeated(start, location, refuse_commits):
    society, shop = start()
    tell(society, "(add! 1)", "Annabel", id="1")
    society.send(order("(add! 1)", "Annabel"))
    before = kinds_that_name(location, "Annabel")
    with refuse_commits(society), pytest.raises(strobe.StoreError, match="connection was lost"):
        shop.erase("Annabel")
    assert (kinds_that_name(location, "Annabel"), shop.environment("Annabel")["total"]) == (before, 1)
    with refuse_commits(society, after=True), pytest.raises(strobe.StoreError, match="connection was lost"):
        shop.erase("Annabel")
    assert kinds_that_name(location, "Annabel") == set()
    shop.erase("Annabel")
    assert (society.run(), shop.conversations()) == ([], [])


@pytest.mark.parametrize("rest", ["(add! 1)", "(car 1)", "(ask 'clerk 'request 1)"])
def test_a_turn_under_way_stores_nothing(start, location, rest):
    society, shop = start(grants={"forget-me": lambda: shop.erase("Annabel")}, reach="all")
    tell(society, "(add! 1)", "Annabel")
    society.send(order(f"(forget-me) {rest}", "Annabel", id="1"))
    assert (society.run(), kinds_that_name(location, "Annabel")) == ([], set())


@pytest.mark.heavy("it takes hundreds of turns")
@pytest.mark.parametrize(
    ("content", "parameters"),
    [
        ("(add! 1)", {"id": "1", "conversation_id": "new"}),
        ("(car 1)", {}),
        ("(ask 'bank 'request 1)", {"id": "1"}),
        ("(start-request 'bank 1 (lambda (outcomes) '()))", {}),
        ("news", {"protocol": "fipa-subscribe", "conversation_id": "c"}),
    ],
)
def test_another_thread_can_erase_at_any_moment_of_a_delivery(unsynced_store, content, parameters):
    source = f"{SHOP} (define (on-subscribe message) (reply message 'agree #t))"
    performative = "subscribe" if "protocol" in parameters else "order"
    with strobe.Society(store=unsynced_store) as society:
        shop = society.agent("shop", source, reach="all", environments="conversation")
        society.agent("bank", "")

        def erase_at(moment):
            eraser = threading.Thread(target=shop.erase, args=["Annabel"])
            tell(society, "1", "Annabel")
            society.send(strobe.Message(performative, sender="Annabel", receiver="shop", content=content, **parameters))
            # The eraser has to wait if the delivery holds a lock at that moment.
            interrupter = Interrupter(moment, lambda: (eraser.start(), eraser.join(0.02)))
            interrupter.call(society.run)
            if interrupter.place is None:
                eraser.start()
            eraser.join()
            assert kinds_that_name(unsynced_store, "Annabel") == set(), interrupter.place
            assert (society.run(), leftovers_of(society)) == ([], {}), interrupter.place
            return interrupter.passed

        erase_at(None)
        for moment in random.Random(14).sample(range(erase_at(None)), 20):
            erase_at(moment)


def test_the_command_leaves_a_cancel_where_its_agent_finds_it(start, location):
    source = "(define (on-subscribe message) (reply message 'agree #t))"
    society, _ = start(reach="all")
    society.agent("bank", source)
    tell(society, "(start-subscription 'bank 'news list list)")
    society.run()
    society.close()
    command(location, "shop", "ann")
    society, _ = start()
    society.agent("bank", source)
    assert (society.run(), society.publish("bank", "news", "1")) == ([], 0)


def test_both_notices_of_a_fipa_partner_go(start, location):
    society, shop = start()
    host_of(society).bound(shop, None)
    for name in ("Annabel", "annabel"):
        host_of(society).drop(shop, name)
    command(location, "shop", "Annabel")
    assert kinds_that_name(location, "nnabel") == set()


def test_the_command_makes_no_store_and_refuses_an_empty_name(tmp_path):
    status, text = command(str(tmp_path / "missing.db"), "shop", "ann")
    assert (status, "missing.db" in text, list(tmp_path.iterdir())) == (2, True, [])
    assert command(str(tmp_path / "missing.db"), "shop", "")[0] == 2
