"""The list of conversations, on both databases and in memory."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from strobe import Message, Society, VirtualClock
from strobe.agents import survey
from strobe.agents.society import host_of
from strobe.agents.stored import stored_conversations
from strobe.agents.survey import StoreSurvey
from strobe.store import open_store, ranking
from strobe.store.records import ABSENT, Change, Key
from tests.store.test_format import mark

FORMAT_1 = Path(__file__).parents[1] / "agents" / "storage" / "format-1.db"


def tell(society, partner, content, agent="shop", **options):
    return society.ask(Message("order", sender=partner, receiver=agent, content=content, **options))


def partners(view, order, agent=None, text="", skip=0, most=50):
    return [row.names.partner for row in view.rows(order, agent, text, skip, most).rows]


@pytest.fixture(params=["sqlite", "postgres", None])
def society(request):
    location = request.param and request.getfixturevalue(f"{request.param}_location")
    with Society(store=location, keep_turns=20, clock=VirtualClock()) as opened:
        yield opened


@pytest.mark.parametrize(("most_merged", "most_matches"), [(200, 1000), (1, 1), (200, 1)])
def test_orders_search_and_pages(society, monkeypatch, most_merged, most_matches):
    monkeypatch.setattr(survey, "MOST_MATCHES", most_matches)
    monkeypatch.setattr(ranking, "MOST_MERGED", most_merged)
    monkeypatch.setattr(survey, "SORTED_TOGETHER", 2)
    shop, long = society.agent("shop"), "É\ud800%" + "x" * 300
    society.agent("bank", environments="conversation")
    for partner, content, agent in [
        ("Ann", "(define v (iota 3000))", "shop"),
        *[("bob", "(car 0)", "bank")] * 2,
        (long, "(define v (iota 9000))", "bank"),
        ("cy", "(car 0)", "shop"),
        ("dee", "(define v 1)", "shop"),
    ]:
        society.run(seconds=1)
        tell(society, partner, content, agent, conversation_id="Loan")
    with host_of(society).survey() as view:
        assert [(name, view.count(name)) for name in view.agents()] == [("bank", 2), ("shop", 3)]
        assert partners(view, "activity") == ["dee", "cy", long, "bob", "Ann"]
        assert partners(view, "size")[:2] == [long, "Ann"]
        assert partners(view, "failures") == ["bob", "cy", "dee", long, "Ann"]
        assert [(row.failures, row.turns) for row in view.rows("failures", "bank", "", 0, 9).rows] == [(2, 2), (0, 1)]
        for order in survey.RANKS:
            assert [partners(view, order, skip=at, most=1)[0] for at in range(5)] == partners(view, order)
        found = [partners(view, "size", text=text) for text in ("aNN", "É\ud800%", "loan", "_", "'")]
        assert found == [["Ann"], [long], [long, "bob"], [], []]
        assert [partners(view, "activity", text=text) for text in ("BAN", "!", "é")] == [[long, "bob"], [], []]
        shop.reset("cy")
        shop.erase("Ann")
        assert [row.failures for row in view.rows("failures", "shop", "", 0, 9).rows] == [0, 0]


def test_a_search_finds_any_character(society):
    names = ["a\0b", "a_b", "a!b", "a%b", "a\\b", "aéb", "a?b"]
    society.agent("shop")
    for name in names:
        tell(society, name, "(define v 1)")
    with host_of(society).survey() as view:
        assert [partners(view, "size", text=name[1:].upper().replace("É", "é")) for name in names] == [
            [n] for n in names
        ]


def test_an_order_by_size_says_when_it_is_approximate_and_can_be_made_exact(store, location, monkeypatch):
    monkeypatch.setattr(survey, "SORTED_TOGETHER", 3)
    with Society(store=location) as society:
        society.agent("shop")
        for length in (50_000, 600, 500, 400, 300, 200, 100):
            tell(society, str(length), f"(define v (make-string {length} #\\a))")
    listings = [StoreSurvey(store).rows("size", None, "", 0, *more) for more in [(1,), (2,), (4, True)]]
    assert [each.is_exact for each in listings] == [True, False, True]
    assert [row.names.partner for row in listings[2].rows] == ["50000", "600", "500", "400"]


@pytest.mark.parametrize(("keep_turns", "name"), [(0, "a/b"), (3, "long" * 50)], ids=["short", "long"])
def test_a_size_is_that_of_the_records_and_ranks_go_with_their_conversation(store, location, keep_turns, name):
    with Society(store=location, keep_turns=keep_turns) as society:
        shop = society.agent("shop", "(define v 0)", environments="conversation")
        for length in [10, 900, 200_000, *[3] * 24, 5000]:
            tell(society, "ann", f"(set! v (make-string {length} #\\a))", conversation_id=name)
            tell(society, "ann", "(car 0)", conversation_id=name)
            ((_, _, size, _, _),) = StoreSurvey(store).rows("size", None, "", 0, 9).rows
            assert [size] == [each.size for each in stored_conversations(store, "shop")]
            assert abs(size - sum(each.time for each in store.headings("size"))) < 1400 + size / 7
        shop.close("ann", name)
    assert store.kinds() == []


def test_format_1_is_sorted_by_size_before_and_after_a_writer_opens_it(store, location, monkeypatch):
    monkeypatch.setattr(survey, "SORTED_TOGETHER", 1)
    sizes = {"ann": 2000, "bob": 9000, "cy": 10}
    store.commit([Change(Key("conversation", "shop", name, ""), ABSENT, bytes(sizes[name])) for name in sizes], 1)
    mark(store, location, 1)
    assert (partners(StoreSurvey(store), "size"), store.kinds()) == (["bob", "ann", "cy"], ["conversation"])
    open_store(location).close()
    assert (partners(StoreSurvey(store), "size"), store.count("size", "shop")) == (["bob", "ann", "cy"], 2)


def test_a_store_of_the_release_is_shown_and_left_as_it_is(tmp_path, on_store, stack):
    client = on_store(path := Path(shutil.copy(FORMAT_1, tmp_path)))
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        rows = client("conversations", order="size")["rows"]
        assert rows
        for names in (row["names"] for row in rows):
            assert client("conversation", names=names)["turns"] == []
            assert client("turn", names=names)["changes"] is None
            assert client("bindings", names=names)["bindings"]
            assert client("evaluate", names=names, source="(+ 1 2)")["value"] == "3"
    stack.close()
    assert path.read_bytes() == FORMAT_1.read_bytes()


def test_a_conversation_that_is_written_faster_than_it_is_read_is_still_read(sqlite_location, monkeypatch):
    def write(turns):
        society.ask_many([Message("order", sender="ann", receiver="shop", content="(set! n (+ n 1))")] * turns)

    def slow_read(key):
        if key.kind == "chunk":
            write(5)
        return read(key)

    def values(conversation):
        write(40)
        return {number: conversation.detached(number)["n"] for number in conversation.numbers}

    with Society(store=sqlite_location) as society, closing(open_store(sqlite_location, create=False)) as store:
        society.agent("shop", "(define n 0)")
        write(50)
        read = store.read
        monkeypatch.setattr(store, "read", slow_read)
        found = StoreSurvey(store).read(survey.Names("shop", "ann", None), values)
    assert list(found) == list(found.values()) == list(range(min(found), 51))
    assert len(found) > 5
