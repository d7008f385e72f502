"""The limits on each turn, on conversations and on what waits to be sent."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from strobe import Message, Symbol
from strobe.environment import MemoryPool
from strobe.serve.access import Refusal
from strobe.serve.fipa.names import Spellings
from strobe.serve.fipa.outbox import Outbox
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes
from strobe.serve.service import Settings
from tests.serve.conftest import LARGE, SMALL_TOTAL, forgetful


@pytest.mark.parametrize(
    ("options", "content", "kind"),
    [
        (["--fuel", "10000"], "(make-list 100000 0)", "out-of-fuel"),
        (["--memory", "500000"], "(make-vector 200000 0)", "out-of-memory"),
        (["--seconds", "0.2", "--fuel", str(1 << 60)], "(spin)", "limit-error"),
    ],
)
def test_a_turn_that_passes_a_limit_fails_and_leaves_no_trace(serve, peer, options, content, kind):
    server = serve("--allow", peer.url, *options)
    server.post(peer.message(f"(add! 1) {content}"))
    server.post(peer.message("total"))
    assert peer.next_message().value[:2] == [Symbol("failure"), Symbol(kind)]
    assert peer.next_message().value == 0


def test_an_endless_turn_lets_others_run_bounds_what_waits_behind_it_and_ends_at_shutdown(serve, peer):
    server = serve("--allow", peer.url, "--fuel", str(1 << 60), "--seconds", "1000")
    server.post(peer.message("(spin)"))
    server.post(peer.message("(add! 2)", sender="bob"))
    assert peer.next_message().value == 2
    flood = [
        peer.message("1", protocol="own", conversation_id=str(n)) if n % 2 else peer.message("1") for n in range(99)
    ]
    with ThreadPoolExecutor(25) as senders:
        assert set(senders.map(server.post, flood)) == {(200, "")}
    assert server.post(peer.message("1")) == (503, "too many messages of this sender are waiting: the limit is 100\n")
    assert server.post(peer.message("total", sender="bob")) == (200, "")
    assert peer.next_message().value == 2
    server.process.terminate()
    assert server.wait()[0] == 0


def test_many_partners_together_can_fill_the_queue(serve, peer):
    server = serve("--fuel", str(1 << 60), "--seconds", "1000")
    with ThreadPoolExecutor(25) as senders:
        answers = set(senders.map(server.post, [peer.message("(spin)", sender=f"p{n // 100}") for n in range(1100)]))
    assert answers == {(200, ""), (503, "the queue of messages is full\n")}
    server.process.terminate()
    assert server.wait()[0] == 0


def test_the_options_on_conversations_size_and_performatives(serve, peer):
    server = serve("--allow", peer.url, "--max-conversations", "1", "--max-size", "1000", "--accept", "request")
    assert server.post(peer.message("1"))[0] == 200
    assert peer.next_message().performative == "refuse"
    assert server.post(peer.message("1", sender="bob")) == (503, "too many conversations: the limit is 1\n")
    assert server.post(peer.message("1" * 1000))[0] == 413
    assert server.post(peer.message("1", "request"))[0] == 200
    assert peer.next_message().performative == "answer"


def exchange(server, peer, content, *arguments, **fields):
    assert server.post(peer.message(content, *arguments, **fields)) == (200, "")
    value = peer.next_message().value
    return str(value[1]) if isinstance(value, list) else value


@pytest.mark.parametrize("options", [[], ["--idle-seconds", "1"], ["--idle-seconds", "1", "--store", "shop.db"]])
@pytest.mark.parametrize(("first", "later"), [("ann", "ann"), ("Ann", "Ann"), ("Ann", "ANN")])
def test_an_idle_conversation_loses_its_place_and_says_so_once(serve, peer, tmp_path, options, first, later):
    server = serve("--allow", peer.url, "--max-conversations", "1", *options, variables=forgetful(tmp_path))
    for sender in (first, "bob"):
        assert exchange(server, peer, "(add! 1)", sender=sender) == 1
        time.sleep(1.1 if options else 0)
    # Even a message that otherwise gets no reply is told.
    assert exchange(server, peer, "1", "inform", sender=later) == "conversation-closed"
    assert exchange(server, peer, "total", sender=later) == 0


@pytest.mark.parametrize("options", [["--idle-seconds", "1000"], ["--store", "shop.db"]])
def test_a_store_or_a_lifetime_rules_out_eviction(serve, peer, tmp_path, options):
    server = serve("--allow", peer.url, "--max-conversations", "1", *options, variables=forgetful(tmp_path))
    assert exchange(server, peer, "(add! 1)") == 1
    assert server.post(peer.message("1", sender="bob"))[0] == 503
    assert exchange(server, peer, "total") == 1


def test_past_the_total_the_partner_who_would_grow_is_refused_and_the_others_go_on(serve, peer):
    server = serve("--allow", peer.url, *SMALL_TOTAL)
    assert [exchange(server, peer, LARGE, sender=f"p{number}") for number in range(7)] == [1] * 6 + ["overloaded"]
    assert [exchange(server, peer, "(add! 1)", sender=name) for name in ("p0", "p6", "new")] == [1, 1, 1]


def test_the_idle_give_way_when_memory_is_short(serve, peer, tmp_path):
    server = serve("--allow", peer.url, *SMALL_TOTAL, variables=forgetful(tmp_path))
    assert [exchange(server, peer, LARGE, sender=f"p{number}") for number in range(8)] == [1] * 8
    assert [exchange(server, peer, "1", sender=name) for name in ("p7", "p0", "p0")] == [1, "conversation-closed", 1]


def test_queued_messages_have_a_share_of_the_total(serve, peer):
    server = serve("--allow", peer.url, *SMALL_TOTAL, "--fuel", str(1 << 60), "--seconds", "3")
    server.post(peer.message("(spin)"))
    assert {server.post(peer.message(f'"{"x" * 200_000}" 1'))[0] for _ in range(8)} == {200, 503}
    assert server.post(peer.message(f'"{"x" * 200_000}" 1', sender="bob"))[0] == 200


@pytest.mark.parametrize("option", ["idle_seconds", "evict_after"])
def test_only_silent_partners_are_dropped(option):
    dropped, rules = [], {"idle_seconds": None, "evict_after": None, option: 10}
    partners = Partners(
        MemoryPool(1 << 20), dropped.append, capacity=2, clock=iter([0, 1, 9, 10, 11]).__next__, **rules
    )
    assert [partners.admit(partner) for partner in ("ann", "bob", "ann")] == [True, True, False]
    with pytest.raises(Refusal, match="too many conversations"):
        partners.admit("cat")
    partners.admit("cat")
    assert dropped == ["bob"]


def test_partners_are_charged_to_the_total_and_take_at_most_a_quarter():
    partners = Partners(pool := MemoryPool(100_000), print, capacity=None, idle_seconds=None, evict_after=None)
    with pytest.raises(Refusal, match="too many conversations"):
        for number in range(100):
            partners.admit(str(number))
    assert 25_000 <= pool.used < 27_000


@pytest.mark.parametrize("field", ["content", "conversation_id"])
def test_the_backlog_of_one_receiver_is_bounded_and_takes_no_room_from_another(peer, field):
    reports = []

    async def flood():
        routes = Routes(Settings(is_mounted=False, partners={"ann": peer.url, "bob": peer.url}))
        outbox = Outbox(
            peer.url,
            routes,
            Spellings([], []),
            {},
            lambda message, reason: reports.append((message.receiver, reason)),
            lambda message: None,
            lambda message: False,
        )
        for receiver in ["ann"] * 17 + ["bob"]:
            outbox.send(Message("inform", sender="shop", receiver=receiver, **{field: "x" * (1 << 20)}))
        await outbox.aclose()

    asyncio.run(flood())
    assert reports == [("ann", "too many messages are waiting to be sent")]


def test_asking_again_at_each_undeliverable_message_is_slowed_and_never_left_waiting(serve, peer):
    server = serve("--allow", peer.url, "--reach", "nobody")
    server.post(peer.message("(let again () (guard (e (#t (add! 1))) (ask 'nobody 'request 1)) (again))"))
    for _ in range(1002):
        assert "no allowed address" in server.next_log_line()
    server.post(peer.message("total"))
    assert 1000 < peer.next_message().value < 1100
