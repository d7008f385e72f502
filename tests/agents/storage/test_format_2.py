"""A store of format 2 opens in every release, with its values, and what was under way in it goes on."""

import gzip
import re
from contextlib import closing
from pathlib import Path

import pytest

from strobe import Symbol
from strobe.agents.society import host_of
from strobe.agents.storage import encoding
from strobe.store import open_store
from strobe.store.records import SIZE
from tests.agents.internals import state_of
from tests.agents.storage import format_1
from tests.agents.storage.format_2 import FORMAT_2, RETRIED, ROUTE, agent, open_society, to_desk, to_trains
from tests.agents.storage.logs import EVERY_KIND, orphans_of, survey
from tests.agents.storage.shop import tell

pytestmark = pytest.mark.heavy("large snapshots")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "shop.db").write_bytes(gzip.decompress(FORMAT_2.read_bytes()))
    return tmp_path / "shop.db"


@pytest.fixture
def paid():
    return []


@pytest.fixture
def society(path, paid):
    with open_society(path, pay=lambda amount: paid.append(amount) or "paid") as opened:
        yield opened


def test_it_has_every_kind_of_record_and_of_entry(path):
    declared = re.findall(r'^[A-Z_]+ = "(\w+)"$', Path(encoding.__file__).read_text(encoding="utf-8"), re.MULTILINE)
    with closing(open_store(path, create=False)) as store:
        assert set(store.kinds()) == {*declared, SIZE}
        assert survey(store)[1] == EVERY_KIND


def test_scheme_and_its_kept_turns(society):
    shop = agent(society, "shop")
    assert [tell(society, each) for each in ("(try-again)", "(next)", "(shared-ref 'stock)")] == [Symbol("b"), 2, 4]
    assert society.ask(format_1.RETRIED).value == 5
    turns = shop.turns("hal")
    assert [shop.at("hal", turn.number)["total"] for turn in turns] == [122, 22, 22, 24, 24]
    assert [turn.content for turn in turns if turn.error] == ["(add! 1) (car 0)"]
    assert tell(society, "slots", "hal") == (b"\1" * 600_000, b"\x15" * 135_000, False)


def test_python_and_its_kept_turns(society):
    desk, subjects = agent(society, "desk"), [*map(str, range(12)), "last"]
    assert society.ask(RETRIED).value == 144
    assert ["ZeroDivisionError" in turn.traceback for turn in desk.turns("ann") if turn.error] == [True]
    assert desk.at("ann", 12).eval("len(tickets)") == 12
    found = society.ask(to_desk("[each.subject for each in tickets], letter, report('new')")).value
    assert found == (subjects, "Dear Ann," + " " * 1200 + "".join(subjects), 169)
    assert desk.shared["subjects"] == {*subjects, "gone", "big", "new"}


def test_prolog(society):
    assert society.ask(to_trains("query-ref", "likes(_)")).content == "[likes(tea),likes(jam)]"
    society.ask(to_trains("assertion", "trip(L-A) :- constrained(trip, L-A), label([L])."))
    assert society.ask(to_trains("query-ref", "trip(_)")).content == "[trip(9-12),trip(11-15)]"


def test_an_approval_goes_on_unless_it_was_cut_short(society, paid):
    desk = agent(society, "desk")
    (waiting,), (cut_short,) = desk.proposals(), desk.proposals(cut_short=True)
    assert society.ask(waiting.reply("accept-proposal")).value == [0, "paid"]
    assert "pay(amount=99)" in society.ask(cut_short.reply("accept-proposal")).content
    assert society.ask(to_desk("'kept' in globals()", "cut")).value is False
    assert (paid, orphans_of(society)) == ([250], set())


def test_the_queue_questions_protocols_and_timers_go_on(society):
    assert society.publish("shop", "price", "9") == 1
    sent = [(each.receiver, each.content) for each in society.run(seconds=8000)]
    assert sorted(sent) == [
        ("ann", "105"),
        ("ann", "14"),
        ("ann", "169"),
        ("ann", "[('bidder', 'done', Symbol('delivered'))]"),
        ("bob", "((bidder done delivered))"),
        ("cy", '(failure eval-error "ask: no reply in time from cy")'),
        ("dee", "9"),
        ("eve", "left"),
        ("hal", "24"),
        ("tim", "'tick'"),
    ]
    assert [timer.every.seconds for timer in society.timers] == [5000]


def test_a_question_takes_its_answer(society):
    (question,) = [each.message for each in state_of(society).agents["desk"].questions.of("quin")]
    assert society.ask(question.reply("inform", "41")).value == 42


def test_notices_services_and_routes(society):
    assert "conversation-closed" in society.ask(to_desk("tickets", "gil")).content
    assert (society.directory.search("tea"), society.directory.search("help", {"language": "fr"})) == (
        ["shop"],
        ["desk"],
    )
    assert society.directory.search("help", {"language": "de"}) == []
    assert host_of(society).routes("desk") == {"ann": ROUTE}
