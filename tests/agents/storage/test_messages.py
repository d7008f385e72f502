"""What is under way across a restart: queued messages, retries, questions, timers and protocols."""

import asyncio
import json
from datetime import UTC, datetime

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.agents.storage import receipts
from tests.agents.storage.shop import SHOP, contents, order, tell

BIDDER = "(define (on-cfp m) (reply m 'propose 120)) (define (on-accept-proposal m) (reply m 'inform 'delivered))"
TENDER = "(start-contract-net '(a b) 'load car (lambda (outcomes) (kqmlmsg 'inform (self) 'ann outcomes)))"


def test_queued_messages_are_delivered_once_and_in_order(start):
    society, _ = start()
    for amount in (1, 10, 100):
        society.send(order(f"(add! {amount})"))
    assert contents(society.run(max_messages=1)) == ["1"]
    society.close()
    society, _ = start()
    assert contents(society.run()) == ["11", "111"]
    society.close()
    assert start()[0].run() == []


def test_a_message_is_stored_whole(start):
    sent = order(
        "\ud800 text",
        reply_by=datetime(2030, 1, 1, tzinfo=UTC),
        reply_to=["ann", "bob"],
        priority=3,
        user_parameters={"X-a": "b"},
        addresses={"ann": ["http://127.0.0.1/"]},
    )
    society, _ = start(None, handler=print)
    society.send(host_of(society).admit(sent))
    heard = []
    start(None, handler=heard.append)[0].run()
    assert heard == [sent]
    assert heard[0].value == "\ud800 text"


def test_what_a_turn_sends_commits_with_it(start):
    code = "(set! evaluate-kqmlmsg (lambda (m) (add! 1) (list (reply m 'ack 1) (kqmlmsg 'inform (self) 'bob total))))"
    society, _ = start(reach=["bob"])
    tell(society, code)
    tell(society, "go")
    assert start()[0].run() == [strobe.Message("inform", sender="shop", receiver="bob", content="1")]


def test_a_retry_gets_the_first_reply_and_no_turn(start):
    society, _ = start()
    assert contents(society.ask_many([order("(add! 1)", id="a")] * 2 + [order("(add! 1)", id="b")])) == ["1", "1", "2"]
    society, _ = start()
    assert tell(society, "(add! 1)", id="a") == 1
    society.send(order("(add! 1)", id="b"))
    assert contents(society.run()) == ["2"]
    assert tell(society, "(add! 5)", id="a")[:2] == [strobe.Symbol("failure"), strobe.Symbol("id-reused")]
    assert [tell(society, "(add! 5)", "bob", id="a"), tell(society, "total")] == [5, 2]


def test_a_retry_waits_for_a_first_try_that_is_under_way(start):
    society, _ = start(grants={"pause": lambda: asyncio.sleep(0)})
    assert contents(asyncio.run(society.ask_many_async([order("(pause) (add! 1)", id="a")] * 3))) == ["1"] * 3


def test_receipts_are_bounded_in_number_and_age(start, store, monkeypatch):
    monkeypatch.setattr(receipts, "MOST_KEPT", 10)
    monkeypatch.setattr(receipts, "RECEIPTS_PER_COUNT", 1)
    clock = strobe.VirtualClock()
    society, _ = start(clock=clock)
    batch = [order("(add! 1)", id=f"batch-{n}") for n in range(30)]
    assert society.ask_many(batch) == society.ask_many(batch)
    for n in range(20):
        tell(society, "(add! 1)", id=str(n))
    assert (store.count("receipt", "shop"), tell(society, "(add! 1)", id="10")) == (11, 41)
    clock.advance(25 * 3600)
    tell(society, "1", "bob", id="new")
    assert store.count("receipt", "shop") == 1


def test_a_question_is_answered_after_a_restart(start, store):
    question = start()[0].ask(order("(add! (ask 'ann 'query-ref 'amount))"))
    society, _ = start()
    assert society.ask(question.reply("inform", "7")).value == 7
    assert store.records("question") == []


def test_a_retry_gets_the_reply_that_came_after_a_question(start):
    asked = order("(add! (ask 'bank 'request 'rate))", id="a")
    society, _ = start(reach=["bank"])
    society.agent("bank", "(define rate 3)")
    society.send(asked)
    assert society.run(max_messages=1) == []
    for _ in range(2):
        society, _ = start(reach=["bank"])
        society.agent("bank", "(define rate 3)")
        assert (society.ask(asked).value, tell(society, "total")) == (3, 3)


def test_a_retry_from_inside_the_first_try_fails_and_does_not_hang(start):
    asked = order("(again)", id="1")
    society, _ = start(grants={"again": lambda: society.ask_async(asked)})
    assert "would wait for ever" in asyncio.run(society.ask_async(asked)).content


def test_a_deadline_passes_after_a_restart(start):
    clock = strobe.VirtualClock()
    start(clock=clock)[0].ask(order("(ask 'ann 'query-ref 'amount 60)"))
    (failure,) = start(clock=clock)[0].run()
    assert "no reply in time" in failure.content
    assert clock.now() == datetime(2000, 1, 1, 0, 1, tzinfo=UTC)


@pytest.mark.parametrize("second_bidder", [BIDDER, "(define (on-cfp m) '())"])
def test_a_contract_net_goes_on_whenever_it_is_stopped(start, store, second_bidder):
    clock, heard = strobe.VirtualClock(), []
    for restart in range(10):
        society, _ = start(reach=["a", "b"], clock=clock)
        society.agent("a", BIDDER)
        society.agent("b", second_bidder)
        if restart == 0:
            tell(society, TENDER)
        heard += society.run(max_messages=1)
        society.close()
    loser = "(b rejected 120)" if second_bidder == BIDDER else "(b silent #f)"
    assert contents(heard) == [f"((a done delivered) {loser})"]
    assert [store.records(kind) for kind in ("run", "message", "outgoing")] == [[], [], []]
    assert store.records("part") == []


def test_a_subscription_and_the_directory_survive(start):
    source = f"{SHOP} (define (on-subscribe m) (reply m 'agree 'ok)) (register-service 'declared)"
    society, _ = start(source)
    fields = {"sender": "ann", "receiver": "shop", "protocol": "fipa-subscribe", "conversation_id": "c"}
    assert society.ask(strobe.Message("subscribe", content="price", **fields)).performative == "agree"
    for service in ("Tea", "cake"):
        society.directory.register("shop", service)
    society.directory.deregister("shop", "cake")
    society, _ = start()
    assert society.directory.services("shop") == ["tea"]
    assert society.publish("shop", "price", "5") == 1
    assert [(each.content, each.conversation_id) for each in society.run()] == [("5", "c")]


def test_an_exchange_that_is_answered_to_another_goes_on_after_a_restart(start, store):
    fields = {"sender": "ann", "receiver": "shop", "protocol": "fipa-request", "conversation_id": "c"}
    request = strobe.Message("request", content="1", reply_to=["bob"], **fields)
    society, _ = start(None, handler=lambda heard: None)
    society.send(request)
    society.run()
    for performative, states in [("agree", ["agreed"]), ("inform", [])]:
        society, _ = start(None, handler=lambda heard: None)
        society.send(request.reply(performative))
        assert [json.loads(part.data)["state"] for part in store.records("part")] == states


def test_a_handler_that_gains_shared_state_waits_for_it_in_old_conversations(start):
    async def count(heard):
        await asyncio.sleep(0)
        shop.shared["n"] += 1
        return heard.reply("inform", str(shop.shared["n"]))

    tell(start(None, handler=lambda heard: heard.reply("inform", "0"))[0], "")
    society, shop = start(None, handler=count, shared={"n": 0})
    assert contents(asyncio.run(society.ask_many_async([order("", "bob"), order("")]))) == ["1", "2"]


def test_a_protocol_whose_python_caller_is_gone_is_cancelled(start, store):
    source = f"{BIDDER} (define cancelled #f) (define (on-cancel m) (set! cancelled #t))"
    society, _ = start(source)
    society.contract_net("buyer", ["shop"], "load", choose=list, wait=False)
    society.run(max_messages=1)
    society.close()
    society, shop = start(source)
    assert society.run() == []
    assert shop.environment("buyer")["cancelled"] is True
    assert store.records("run") == store.records("part") == []


@pytest.mark.parametrize("ends", [False, True], ids=["killed in the turn", "killed after it"])
def test_an_asked_message_moves_its_stored_exchange_on_only_with_its_turn(start, ends):
    async def think(heard):
        if heard.protocol is not None and not ends:
            await asyncio.Event().wait()

    async def ask_twice():
        first = asyncio.create_task(society.ask_many_async([request]))
        await asyncio.sleep(0)
        await society.ask_many_async([order("1", "bob")])
        if ends:
            await first
        later, _ = start(None, handler=lambda heard: heard.reply("inform"))
        return later.ask(request)

    request = strobe.Message("request", sender="ann", receiver="shop", protocol="fipa-request", conversation_id="c")
    society, _ = start(None, handler=think)
    assert asyncio.run(ask_twice()).performative == ("not-understood" if ends else "inform")
