"""A message with an `id` is applied once, within a window that is bounded."""

import asyncio

import pytest

import strobe
from strobe.agents.state import receipts
from tests.agents.ways import all_but, only

SPEND = "(set! budget (- budget 1)) budget"


def test_a_retry_gets_the_first_reply_and_no_turn(shop, say):
    assert [say("order", SPEND, id=name)[1] for name in "aaba"] == ["99", "99", "98", "99"]


def test_an_id_belongs_to_its_sender_and_its_agent(society, shop, say):
    society.agent("bank", "(define budget 5)")
    others = [{}, {"sender": "bob"}, {"receiver": "bank"}]
    assert [say("order", f"(list {index})", id="a", **each)[1] for index, each in enumerate(others)] == [
        "(0)",
        "(1)",
        "(2)",
    ]


def test_an_id_cannot_be_given_to_another_message(shop, say, fails):
    say("order", SPEND, id="a")
    assert fails("order", "(set! budget 0)", id="a")[0] == "id-reused"
    assert shop.environment("ann")["budget"] == 99


def test_the_window_outlasts_the_conversation(shop, say):
    say("order", SPEND, id="a")
    shop.close("ann")
    assert say("order", SPEND, id="a")[1] == "99"
    assert shop.conversations() == []


def test_a_failure_is_remembered(shop, say, fails):
    first = fails("order", "(later)", id="a")
    say("assertion", "(define (later) 1)")
    assert fails("order", "(later)", id="a") == first


def test_a_handler_hears_a_retried_notice_once(society, message):
    heard = []
    society.agent("shop", handler=heard.append)
    society.ask_many([message("inform", "news", id="a")] * 2)
    assert len(heard) == 1


def test_a_retry_gets_the_reply_that_came_after_a_question(society, say):
    bank = society.agent("bank", "(define n 0)")
    society.agent("shop", reach=["bank"])
    assert [say("order", "(ask 'bank 'order '(begin (set! n (+ n 1)) n))", id="a")[1] for _ in range(2)] == ["1", "1"]
    assert bank.environment("shop")["n"] == 1


def test_a_retry_of_a_protocols_request_is_answered_and_opens_no_exchange(society, say):
    society.agent("shop", "(define n 0) (define (on-request m) (set! n (+ n 1)) (reply m 'inform n))")
    exchange = {"protocol": "fipa-request", "conversation_id": "c"}
    assert [say("request", "x", id=name, **exchange) for name in "aab"] == [("inform", n) for n in "112"]


def test_tries_that_overlap_take_one_turn(society, message):
    society.agent("shop", "(define budget 100)", grants={"pause": lambda: asyncio.sleep(0)})
    replies = asyncio.run(society.ask_many_async([message("order", f"(pause) {SPEND}", id="a")] * 5))
    assert [reply.value for reply in replies] == [99] * 5


def test_a_retry_runs_once_there_is_room_for_its_conversation(society, say, fails):
    shop = society.agent("shop", "(define budget 100)", max_conversations=1)
    say("order", "1", "bob")
    assert fails("order", SPEND, id="a")[0] == "overloaded"
    shop.close("bob")
    assert [say("order", SPEND, id="a")[1] for _ in range(2)] == ["99", "99"]


@all_but("queue")
@pytest.mark.parametrize("deed", ["(ask 'bank 'order 1)", "(start-request 'bank 1 (lambda (outcomes) '()))"])
def test_a_retry_runs_once_the_queue_has_room(open_society, message, deed):
    society = open_society(max_queued=2)
    society.agent("bank")
    society.agent("shop", "(define budget 100)", reach=["bank"])
    order = message("order", f"{deed} {SPEND}", id="a")
    for _ in range(2):
        society.send(message("inform", "1", "bob"))
    assert society.ask(order).content.startswith("(failure overloaded")
    society.run()
    assert [society.ask(order).value for _ in range(2)] == [99, 99]


@only("plain")
def test_a_retry_runs_after_an_interruption(society, message):
    def interrupt():
        if not tries:
            tries.append(1)
            raise KeyboardInterrupt

    tries, order = [], message("order", f"(interrupt) {SPEND}", id="a")
    society.agent("shop", "(define budget 100)", grants={"interrupt": interrupt})
    society.send(order)
    with pytest.raises(KeyboardInterrupt):
        society.run()
    assert society.run()[0].content.startswith("(failure interrupted")
    assert society.ask(order).value == 99


def test_the_window_is_a_day(open_society, message):
    society = open_society(clock=(clock := strobe.VirtualClock()))
    society.agent("shop", "(define budget 100)")

    def retry_after(hours):
        clock.advance(hours * 3600)
        society.ask(message("order", "1", id=f"after {hours}"))
        return society.ask(message("order", SPEND, id="a")).value

    assert [retry_after(hours) for hours in (0, 23, 2)] == [99, 99, 98]


@all_but("store")
def test_without_a_store_the_oldest_give_way(open_society, message):
    society = open_society(max_queued_bytes=8 * 100_000)
    society.agent("shop", "(define budget 100)")
    orders = [message("order", f"{SPEND} (make-string 10000)", id=str(number)) for number in range(20)]
    for order in [*orders, *orders[-5:], orders[0]]:
        society.ask(order)
    assert society.ask(message("request", "budget")).value == 100 - 21


@only("plain")
@pytest.mark.parametrize("flood", ["many", "large"])
def test_a_busy_sender_gives_way_before_a_quiet_one(open_society, message, flood):
    society = open_society(max_queued_bytes=8 * 2 * receipts.MOST_KEPT * receipts.OVERHEAD)
    society.agent("shop", "(define budget 100)")
    content, count = ("1", 3 * receipts.MOST_KEPT) if flood == "many" else ("(make-string 700000)", 3)
    society.ask(message("order", SPEND, id="a"))
    for number in range(count):
        society.ask(message("order", content, "bob", id=str(number)))
    society.ask(message("order", content, "cy", id="a"))
    assert society.ask(message("order", SPEND, id="a")).value == 99
