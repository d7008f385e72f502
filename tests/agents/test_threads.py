"""One society used from many threads."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import strobe
from tests.agents.ways import only

pytestmark = only("plain", "store")


@pytest.fixture
def in_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(8) as pool:
        yield lambda work, items: list(pool.map(work, items))
    sys.setswitchinterval(interval)


def test_no_increment_is_lost_even_at_first_contact(society, message, in_threads):
    society.agent("shop", "(define n 0)", grants=lambda partner: {"pause": lambda: time.sleep(0)})

    def increment(index):
        content = "(let ((seen n)) (pause) (set! n (+ seen 1)) n)"
        return index // 16, society.ask(message("order", content, sender=f"partner-{index // 16}")).value

    assert sorted(in_threads(increment, range(800))) == [(index // 16, index % 16 + 1) for index in range(800)]


def test_each_thread_has_its_own_turn(society, in_threads):
    def who(_):
        time.sleep(0)
        return strobe.current_turn().partner

    society.agent("shop", grants={"who": who})
    names = [f"partner-{index}" for index in range(300)]
    ask = lambda name: society.ask(strobe.Message.call("who", name, sender=name, receiver="shop")).value  # noqa: E731
    assert in_threads(ask, names) == names


def test_a_handler_takes_one_turn_of_a_conversation_at_a_time(society, say, in_threads):
    totals = [0]

    def increment(heard):
        seen = totals[-1]
        time.sleep(0)
        totals.append(seen + 1)
        return heard.reply("ack")

    society.agent("shop", handler=increment)
    in_threads(lambda _: say("order", ""), range(200))
    assert totals[-1] == 200


def test_every_message_sent_is_delivered_once(society, shop, message, in_threads):
    def send_and_run(_):
        society.send(message("order", "(set! budget (+ budget 1)) budget"))
        return [reply.value for reply in society.run()]

    batches = in_threads(send_and_run, range(400))
    assert all(batch == sorted(batch) for batch in batches)
    assert sorted(value for batch in batches for value in batch) == list(range(101, 501))


def test_threads_that_run_one_society_hand_each_other_the_turns_under_way(society, message, in_threads):
    source = """(define (next)
                  (ask 'bank 'order 1)
                  (let ((seen (shared-ref 'n)))
                    (do ((i 0 (+ i 1))) ((= i 9000)))
                    (shared-set! 'n (+ seen 1))
                    seen))"""
    society.agent("shop", source, shared={"n": 0}, reach=["bank"])
    society.agent("bank")

    def ask_or_run(index):
        order = message("order", "(next)", f"partner-{index % 3}")
        if index % 2:
            return [society.ask(order)]
        society.send(order)
        return society.run()

    replies = [reply for batch in in_threads(ask_or_run, range(300)) for reply in batch] + society.run()
    assert sorted(reply.content for reply in replies) == sorted(map(str, range(300)))
