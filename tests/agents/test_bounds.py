"""`max_queued_bytes` and `max_memory`: whoever would pass one is refused, the others go on, and all is given back."""

import asyncio
import gc
import weakref
from contextlib import suppress

import pytest

import strobe
from strobe.agents.society import host_of
from tests.agents.internals import kernel_of, leftovers_of
from tests.agents.ways import all_but, only, society_for

SHARE = 100_000  # of one partner
LARGE = 30_000
TEXT = f"(make-string {LARGE})"
SHOP = """
(define (ignore . all) '())
(define (on-subscribe m) (reply m 'agree 'ok))
(define (on-request m) (reply m 'agree 'ok))
"""


@pytest.fixture
def society(open_society):
    return open_society(max_queued_bytes=4 * SHARE, clock=strobe.VirtualClock())


@pytest.fixture
def shop(society):
    society.agent("silent", handler=lambda heard: None)
    society.agent(
        "wordy", handler=lambda heard: heard.reply("propose", "x" * LARGE) if heard.performative == "cfp" else None
    )
    return society.agent("shop", SHOP, reach=["silent", "wordy"])


def is_overloaded(reply):
    return reply is not None and reply.content.startswith("(failure overloaded")


def test_one_partner_may_queue_a_quarter(society, shop, message):
    def send(sender):
        society.send(message("order", "1" + " " * LARGE, sender))

    for sender in ("ann", "bob", "cy", "dee"):
        for _ in range(3):
            send(sender)
        with pytest.raises(strobe.Overloaded, match="one partner may hold 100,000 bytes"):
            send(sender)
    send("eve")
    with pytest.raises(strobe.Overloaded, match="may hold 400,000 bytes"):
        send("eve")
    society.send(message("order", "1"))
    assert len(society.run()) == 14
    assert leftovers_of(society) == {}


def test_send_async_waits_for_bytes(society, shop, message):
    async def flood():
        sending = asyncio.gather(*(society.send_async(message("order", f"{n}" + " " * LARGE)) for n in range(10)))
        replies = []
        while len(replies) < 10:
            await asyncio.sleep(0)
            replies += await society.run_async()
        await sending
        return [reply.value for reply in replies]

    assert asyncio.run(flood()) == list(range(10))
    with pytest.raises(strobe.Overloaded):
        asyncio.run(society.send_async(message("order", " " * SHARE)))


@pytest.mark.parametrize(
    "content",
    [TEXT, f"(list {TEXT})", f"(error {TEXT})", f"(raise (string->symbol (make-string {LARGE} #\\x)))"],
    ids=["text", "data", "error", "raise"],
)
@pytest.mark.parametrize("parameters", [{}, {"id": "a"}, {"reply_to": [*"abcdefgh"]}], ids=["plain", "id", "reply_to"])
def test_small_messages_cannot_fill_the_queue_with_large_replies(society, shop, message, content, parameters):
    for _ in range(20):
        society.send(message("order", content, **parameters))
    replies = {id(reply.content): reply for reply in society.run()}.values()
    assert sum(len(reply.content) for reply in replies if len(reply.content) > 1024) <= SHARE
    assert leftovers_of(society) == {}


@all_but("queue")
@pytest.mark.parametrize(
    "content",
    [
        f"(ask 'ann 'query-ref {TEXT})",
        f"(ask 'ann 'query-ref 1) ; {' ' * LARGE}",
        f"(start-request 'silent {TEXT} ignore)",
        f"(start-subscription 'silent {TEXT} ignore ignore)",
        f"(start-request 'silent 1 ignore) ; {' ' * LARGE}",
    ],
    ids=["question", "message that asks", "request", "subscription", "message that starts"],
)
def test_what_a_turn_leaves_open_is_charged_to_its_partner_until_it_closes(society, shop, message, content):
    replies = [society.ask(message("order", content)) for _ in range(5)]
    assert (is_overloaded(replies[0]), is_overloaded(replies[-1])) == (False, True)
    assert society.ask(message("order", f"(start-request 'silent {TEXT} ignore)", "bob")).performative == "executed"
    shop.close("ann")
    society.run()
    assert leftovers_of(society) == {}


@pytest.mark.parametrize(("act", "protocol"), [("subscribe", "fipa-subscribe"), ("request", "fipa-request")])
def test_open_exchanges_are_charged_until_they_are_cancelled(society, shop, message, act, protocol):
    def say(performative, number, sender="ann"):
        return society.ask(message(performative, "x", sender, protocol=protocol, conversation_id=f"{number:9000}"))

    opened = next(number for number in range(20) if is_overloaded(say(act, number)))
    assert 2 <= opened <= SHARE // 9000
    assert say(act, 0, "bob").performative == "agree"
    assert {say("cancel", number).performative for number in range(opened)} == {"inform"}
    assert say("cancel", 0, "bob").performative == "inform"
    assert leftovers_of(society) == {}


def test_the_bids_that_a_partners_protocol_holds_are_given_back(society, shop, say):
    for _ in range(5):
        assert say("order", "(start-contract-net '(wordy silent) 1 car ignore)")[0] == "executed"
        society.run()
    assert leftovers_of(society) == {}


def test_a_publication_that_does_not_fit_reaches_nobody(society, shop):
    heard = []
    for number in range(5):
        society.subscribe(f"reader-{number}", "shop", "news", on_update=heard.append)
    with pytest.raises(strobe.Overloaded):
        society.publish("shop", "news", "x" * LARGE)
    society.publish("shop", "news", "1")
    society.run()
    assert [update.value for update in heard] == [1] * 5


@only("store")
def test_what_is_stored_is_charged_again_after_a_restart(open_society, society, shop, message):
    for _ in range(3):
        society.send(message("order", "1" + " " * LARGE))
    society.close()
    society = open_society(max_queued_bytes=4 * SHARE)
    society.agent("shop")
    with pytest.raises(strobe.Overloaded):
        society.send(message("order", "1" + " " * LARGE))
    assert len(society.run()) == 3
    assert leftovers_of(society) == {}


class TestMaxMemory:
    MOST = 8 << 20
    GROW = "(define big (make-bytevector 1000000)) 'grown"

    @pytest.fixture
    def society(self, open_society):
        return open_society(max_memory=self.MOST)

    @pytest.fixture
    def pool(self, society):
        return host_of(society).pool

    @all_but("store")
    def test_a_turn_that_would_pass_it_fails_and_the_others_go_on(self, society, shop, say, message, pool):
        orders = [message("order", self.GROW, f"glutton-{number}", id="a") for number in range(12)]
        refused = [order for order in orders if is_overloaded(society.ask(order))]
        assert refused == orders[7:]
        assert pool.used <= self.MOST
        assert say("order", "(define small (make-bytevector 1000)) 1") == ("executed", "1")
        shop.close("glutton-0")
        assert society.ask(refused[0]).content == "grown"
        for partner, _ in shop.conversations():
            shop.close(partner)
        assert pool.used == 0

    @only("store")
    def test_with_a_store_idle_conversations_make_room(self, shop, say, pool):
        for number in range(20):
            assert say("order", self.GROW, f"glutton-{number}") == ("executed", "grown")
            assert pool.used <= self.MOST
        assert {say("request", "(bytevector-length big)", f"glutton-{number}")[1] for number in range(20)} == {
            "1000000"
        }

    def test_one_turn_cannot_pass_it(self, shop, say, fails, pool):
        assert fails("order", "(define big (make-bytevector 9000000))")[0] == "overloaded"
        with pytest.raises(strobe.OutOfMemory):
            shop.environment("ann").eval("(define big (make-bytevector 9000000))")
        assert say("order", self.GROW) == ("executed", "grown")

    def test_turns_that_wait_are_counted_until_they_end(self, society, message, pool):
        society.agent("shop", grants={"pause": lambda: asyncio.sleep(0)})
        content = "(let ((big (make-bytevector 1000000))) (pause) (bytevector-length big))"
        replies = asyncio.run(society.ask_many_async([message("request", content, f"p{n}") for n in range(12)]))
        assert 4 <= sum(map(is_overloaded, replies)) <= 6
        assert pool.used < 100_000


@pytest.fixture
def no_cycle_collection():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("no_cycle_collection")
@pytest.mark.parametrize("parameters", [{}, {"id": "a"}], ids=["plain", "id"])
@pytest.mark.parametrize(
    "content",
    [
        "1",
        "(car 0)",
        "(broken)",
        "(pause)",
        "(do ((i 0 (+ i 1))) ((= i 30000) (car 0)))",
        "(shared-set! 'n 1)",
        "(ask 'bank 'order 1)",
        "(ask 'bank 'order 1) (car 0)",
        "(start-request 'bank 1 car)",
        "(start-request 'bank 1 (lambda (outcomes) (car 0)))",
    ],
)
def test_a_closed_conversation_is_freed_at_once(society, message, content, parameters, caplog):
    caplog.set_level("CRITICAL", "strobe.agents")  # a record of the log holds the traceback
    society.agent("bank")
    grants = {"broken": lambda: 1 / 0, "pause": lambda: asyncio.sleep(0)}
    shop = society.agent("shop", reach=["bank"], shared={"n": 0}, grants=grants)
    with suppress(strobe.NoReply):
        society.ask(message("order", content, **parameters))
    society.run()
    environment = weakref.ref(shop.environment("ann"))
    shop.close("ann")
    assert environment() is None


def test_a_society_that_was_never_closed_is_collected_with_all_that_it_holds(way, unsynced_store, message):
    society = society_for(way, unsynced_store if way == "store" else None)
    shop = society.agent("shop", SHOP, reach=["shop"], shared={"n": 0})
    society.subscribe("ann", "shop", "news", on_update=lambda update, held=society: None)
    society.ask(message("order", "(start-subscription 'shop 'news ignore ignore) (ask 'ann 'query-ref 1)", id="a"))
    society.send(message("order", "1"))
    held = [weakref.ref(each) for each in (kernel_of(society), shop.environment("ann"))]
    del society, shop
    gc.collect()
    assert [each() for each in held] == [None, None]
