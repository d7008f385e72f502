"""The limits on each turn, on conversations and on what waits to be sent."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from strobe import Message, Symbol
from strobe.serve.access import Refusal
from strobe.serve.fipa.names import Spellings
from strobe.serve.fipa.outbox import Outbox
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes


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


def test_an_idle_conversation_loses_its_state_and_its_place(serve, peer):
    server = serve("--allow", peer.url, "--max-conversations", "1", "--idle-seconds", "1e-6")
    for sender in ("ann", "bob", "ann"):
        assert server.post(peer.message("(add! 1)", sender=sender))[0] == 200
        assert peer.next_message().value == 1


def test_only_silent_partners_expire():
    closed = []
    partners = Partners(2, 10, closed.append, clock=iter([0, 1, 9, 10, 11]).__next__)
    for partner in ("ann", "bob", "ann"):
        partners.admit(partner)
    with pytest.raises(Refusal, match="too many conversations"):
        partners.admit("cat")
    partners.admit("cat")
    assert closed == ["bob"]


@pytest.mark.parametrize("field", ["content", "conversation_id"])
def test_the_backlog_of_one_receiver_is_bounded_and_takes_no_room_from_another(peer, field):
    reports = []

    async def flood():
        routes = Routes({"ann": peer.url, "bob": peer.url}, [])
        outbox = Outbox(
            peer.url,
            routes,
            Spellings([], []),
            {},
            lambda message, reason: reports.append((message.receiver, reason)),
            lambda message: None,
        )
        for receiver in ["ann"] * 17 + ["bob"]:
            outbox.send(Message("inform", sender="shop", receiver=receiver, **{field: "x" * (1 << 20)}))
        await outbox.close()

    asyncio.run(flood())
    assert reports == [("ann", "too many messages are waiting to be sent")]


def test_asking_again_at_each_undeliverable_message_is_slowed_and_never_left_waiting(serve, peer):
    server = serve("--allow", peer.url, "--reach", "nobody")
    server.post(peer.message("(let again () (guard (e (#t (add! 1))) (ask 'nobody 'request 1)) (again))"))
    for _ in range(1002):
        assert "no allowed address" in server.next_log_line()
    server.post(peer.message("total"))
    assert 1000 < peer.next_message().value < 1100
