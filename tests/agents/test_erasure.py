"""`Agent.erase`: what goes, what stays, and who is told. tests/agents/storage/test_erasure.py looks into stores."""

import asyncio
import threading

import pytest

import strobe
from strobe.agents.model import Eviction
from strobe.agents.society import host_of
from tests.agents.conftest import SHOP
from tests.agents.internals import leftovers_of
from tests.agents.ways import only

PATIENCE = 60
in_memory_and_stored = only("transcript", "store")


def summary(messages):
    return [(each.performative, each.receiver, each.content) for each in messages]


def test_every_conversation_of_the_partner_goes_and_no_other(society, say):
    shop, bank = society.agent("shop", SHOP, environments="conversation"), society.agent("bank", SHOP)
    for sender, conversation_id in [("ann", None), ("ann", "a"), ("ann", ""), ("bob", "a"), ("anne", None)]:
        say("order", "(set! budget 1)", sender, conversation_id=conversation_id)
    say("order", "(set! budget 2)", receiver="bank")
    assert shop.erase("ann") is None
    assert shop.conversations() == [("bob", "a"), ("anne", None)]
    assert (bank.environment("ann")["budget"], shop.environment("bob", "a")["budget"]) == (2, 1)
    assert say("request", "budget", conversation_id="a") == ("answer", "100")


def test_erasing_nothing_is_no_error_and_a_bad_name_is(society, shop):
    shop.erase("ann")
    with pytest.raises(TypeError, match="partner's name"):
        shop.erase(None)
    with pytest.raises(ValueError, match="partner's name"):
        shop.erase("")
    society.close()
    with pytest.raises(strobe.StrobeError, match="closed"):
        shop.erase("ann")


def test_receipts_go(shop, say):
    spend = "(set! budget (- budget 1)) budget"
    for sender in ("ann", "bob"):
        say("order", spend, sender)
        assert say("order", spend, sender, id="1")[1] == "98"
    shop.erase("ann")
    assert [say("order", spend, sender, id="1")[1] for sender in ("ann", "bob")] == ["99", "98"]


def test_it_makes_room_for_a_conversation(society, say):
    shop = society.agent("shop", SHOP, max_conversations=1, expire_after=1000)
    say("order", "1")
    shop.erase("ann")
    assert say("order", "2", "bob")[1] == "2"


def test_a_handle_is_cut_loose(shop, say):
    say("order", "(set! budget 1)")
    handle = shop.environment("ann")
    shop.erase("ann")
    handle.eval("(set! budget 2)")
    assert (shop.conversations(), say("request", "budget")[1]) == ([], "100")


@in_memory_and_stored
def test_mail_and_the_transcript_go(open_society, message):
    society = open_society(transcript=100)
    shop, _ = society.agent("shop", SHOP), society.agent("bank", SHOP)
    society.send(message("order", "1" + " " * 2000))
    society.send(message("order", "2", "bob"))
    society.send(message("order", "3", receiver="bank"))
    society.send(message("inform", "4", "shop", "ann"))
    shop.erase("ann")
    assert [entry.message.content for entry in society.transcript] == ["2", "3"]
    assert summary(society.run()) == [("executed", "bob", "2"), ("executed", "ann", "3")]
    assert (shop.conversations(), leftovers_of(society)) == ([("bob", None)], {})


@in_memory_and_stored
def test_notices_go(society):
    shop, host = society.agent("shop", SHOP, environments="conversation"), host_of(society)
    host.bound(shop, Eviction(0, None, None))
    keys = ["ann", ("ann", "a"), ("bob", "a")]
    for key in keys:
        host.drop(shop, key)
    shop.erase("ann")
    assert [host.has_notice(shop, key) for key in keys] == [False, False, True]


@in_memory_and_stored
def test_a_question_for_the_partner_ends_and_only_others_hear(society, message):
    shop = society.agent("shop", SHOP, reach="all")
    society.send(message("order", "(ask 'clerk 'request 1)", id="1", reply_to=["ann", "cat"]))
    assert summary(society.run()) == [("request", "clerk", "1")]
    shop.erase("ann")
    assert summary(society.run()) == [("failure", "cat", '(failure interrupted "the conversation was closed")')]
    assert leftovers_of(society) == {}


@in_memory_and_stored
def test_a_question_that_has_not_left_never_does(society, message):
    shop = society.agent("shop", SHOP, reach="all")
    society.agent("bank", SHOP)
    society.send(message("order", "(ask 'bank 'order 'secret)"))
    society.run(1)
    shop.erase("ann")
    assert (society.run(), shop.conversations(), leftovers_of(society)) == ([], [], {})


@in_memory_and_stored
def test_a_question_to_the_partner_raises_an_error_that_names_nobody(society, message):
    shop = society.agent("shop", SHOP, reach="all")
    society.send(message("order", "(ask 'ann 'request 1)", "bob"))
    society.send(message("order", "(guard (e (#t 'went-on)) (ask 'ann 'request 1 1000))", "cat"))
    society.run()
    shop.erase("ann")
    assert summary(society.run()) == [
        ("failure", "bob", '(failure eval-error "ask: the one who was asked has been erased")'),
        ("executed", "cat", "went-on"),
    ]
    assert leftovers_of(society) == {}


@in_memory_and_stored
def test_an_agent_that_is_erased_as_a_partner_stops_waiting(society, message):
    shop = society.agent("shop", SHOP)
    society.agent("desk", "", reach="all")
    society.send(message("order", "(ask 'shop 'request 'budget)", "bob", "desk"))
    society.run(1)
    shop.erase("desk")
    assert [(each.performative, each.receiver) for each in society.run()] == [("failure", "bob")]
    assert (shop.conversations(), leftovers_of(society)) == ([], {})


@in_memory_and_stored
@pytest.mark.parametrize(("erased", "reason"), [("ann", "was closed"), ("clerk", "has been erased")])
def test_a_pending_ask_gets_a_failure(open_society, message, erased, reason):
    society = open_society(transcript=100)
    shop = society.agent("shop", SHOP, reach="all")

    async def main():
        asked = asyncio.Event()
        serving = asyncio.create_task(host_of(society).serve(lambda sent: asked.set()))
        asking = asyncio.create_task(society.ask_async(message("order", "(ask 'clerk 'request 1)")))
        await asked.wait()
        shop.erase(erased)
        reply = await asyncio.wait_for(asking, PATIENCE)
        serving.cancel()
        return reply

    assert reason in asyncio.run(main()).content
    assert erased not in {name for entry in society.transcript for name in (entry[3].sender, entry[3].receiver)}


@in_memory_and_stored
def test_a_subscription_ends_unannounced(society, message):
    shop = society.agent("shop", "(define (on-subscribe message) (reply message 'agree #t))")
    for sender, reply_to in [("ann", None), ("ann", ["cat"]), ("bob", None)]:
        parameters = {"protocol": "fipa-subscribe", "conversation_id": str(reply_to), "reply_to": reply_to}
        society.send(message("subscribe", "news", sender, **parameters))
    assert [each.performative for each in society.run()] == ["agree"] * 3
    shop.erase("ann")
    assert society.publish("shop", "news", "1") == 1
    assert [(each.performative, each.receiver) for each in society.run()] == [("failure", "cat"), ("inform", "bob")]


@in_memory_and_stored
def test_a_protocol_for_the_partner_is_cancelled_without_its_task(society, message):
    shop = society.agent("shop", SHOP, reach="all")
    society.agent("bank", "(define (on-subscribe message) (reply message 'agree #t))")
    society.ask(message("order", "(start-subscription 'bank 'secret list list)"))
    society.run()
    assert society.publish("bank", "other", "1") == 0 != len(leftovers_of(society))
    society.directory.register("clerk", "work")
    society.ask(message("order", "(start-request 'clerk 'secret list)"))
    shop.erase("ann")
    assert summary(society.run()) == [("cancel", "clerk", "()")]
    assert leftovers_of(society) == {}


@in_memory_and_stored
def test_a_protocol_goes_on_without_the_partner(open_society, message):
    society = open_society(clock=strobe.VirtualClock())
    shop = society.agent("shop", SHOP, reach="all")
    society.agent(
        "bank", "(define (on-cfp m) (reply m 'propose 1)) (define (on-accept-proposal m) (reply m 'inform 2))"
    )
    society.directory.register("ann", "work")
    society.ask(
        message("order", "(start-contract-net '(ann bank) 'job car (lambda (all) (set! basket all) '()))", "bob")
    )
    began = society.now()
    shop.erase("ann")
    assert (society.run(), society.now(), leftovers_of(society)) == ([], began, {})
    assert shop.environment("bob").eval("(equal? basket '((|| silent #f) (bank done 2)))")


@in_memory_and_stored
def test_a_protocol_in_the_partners_name_ends(society):
    shop = society.agent("shop", "(define (on-subscribe message) (reply message 'agree #t))")
    subscription = society.subscribe("ann", "shop", "news", on_update=print)
    shop.erase("ann")
    assert (subscription.wait().states, subscription.replies) == ({"shop": "silent"}, {})
    assert (society.run(), leftovers_of(society)) == ([], {})


@in_memory_and_stored
@pytest.mark.parametrize(
    "rest", ["1", "(car 1)", "(ask 'clerk 'request 1)", "(ask 'ann 'request 1)", "(start-request 'bank 1 list)"]
)
@pytest.mark.parametrize("is_queued", [False, True])
def test_a_turn_can_erase_its_own_partner(open_society, message, rest, is_queued):
    society = open_society(transcript=100)
    shop = society.agent("shop", SHOP, reach="all", grants={"forget-me": lambda: shop.erase("ann")})
    society.agent("bank", SHOP)
    order = message("order", f"(forget-me) {rest}", id="1")
    if is_queued:
        society.send(order)
    else:
        assert society.ask(order).performative == ("failure" if "ask" in rest or "car" in rest else "executed")
    assert (society.run(), shop.conversations(), list(society.transcript), leftovers_of(society)) == ([], [], [], {})
    assert society.ask(message("order", "2", id="1")).content == "2"


@in_memory_and_stored
def test_turns_under_way_and_waiting_write_nothing_back(society, message):
    async def main():
        entered, leave = asyncio.Event(), asyncio.Event()

        async def pause():
            entered.set()
            await leave.wait()

        shop = society.agent("shop", SHOP, grants={"pause": pause}, shared={"sold": 0}, shared_access="write")
        first = asyncio.create_task(society.ask_async(message("order", "(pause) (shared-set! 'sold 1) 1")))
        await entered.wait()
        second = asyncio.create_task(society.ask_async(message("order", "(set! budget 2)")))
        society.send(message("order", "(set! budget 3)"))
        running = asyncio.create_task(society.run_async())
        for _ in range(10):
            await asyncio.sleep(0)
        shop.erase("ann")
        assert (await society.ask_async(message("order", "(set! basket 'new) budget"))).content == "100"
        leave.set()
        first, second, sent = await asyncio.wait_for(asyncio.gather(first, second, running), PATIENCE)
        assert (first.content, second.performative, sent, shop.shared["sold"]) == ("1", "failure", [], 1)
        assert shop.environment("ann").eval("(equal? (list budget basket) '(100 new))")

    asyncio.run(main())
    assert leftovers_of(society) == {}


@in_memory_and_stored
def test_a_message_that_is_opening_its_conversation_opens_none(society, message):
    def grants(partner):
        (eraser := threading.Thread(target=shop.erase, args=[partner])).start()
        eraser.join(PATIENCE)
        return {}

    shop = society.agent("shop", SHOP, grants=grants)
    society.send(message("order", "1"))
    assert (society.run(), shop.conversations(), leftovers_of(society)) == ([], [], {})
