"""Which message comes next, time slices, and an agent's own mailbox."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest

import strobe
from tests.agents.ways import all_but

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
LONG = "(do ((i 0 (+ i 1))) ((= i 1000000) 'long))"


@pytest.fixture
def order(society, shop, message):
    def send(content, sender, **parameters):
        society.send(message("order", str(content), sender, **parameters))

    return send


def values(messages):
    return [message.value for message in messages]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("first-come", [1, 2, 3]),
        ("priority", [3, 1, 2]),
        ("deadline", [2, 3, 1]),
        (lambda message: -int(message.content), [3, 2, 1]),
    ],
)
def test_a_policy_orders_the_messages_that_already_wait(society, order, policy, expected):
    order(1, "ann")
    order(2, "bob", priority=-1, reply_by=NOON)
    order(3, "cy", priority=5, reply_by=NOON + timedelta(hours=1))
    society.scheduler = policy
    assert values(society.run()) == expected
    assert society.scheduler == policy


def test_fair_takes_partners_in_turn_however_many_conversations_they_open(open_society, message):
    society = open_society(scheduler="fair")
    society.agent("shop", environments="conversation")
    for index, sender in enumerate(["ann"] * 4 + ["bob"] * 2):
        society.send(message("order", "1", sender, conversation_id=str(index)))
    assert [reply.receiver for reply in society.run()] == ["ann", "bob", "ann", "bob", "ann", "ann"]


def test_a_turn_can_change_the_policy(society, order, message):
    society.agent("boss", grants={"hurry": lambda: setattr(society, "scheduler", "priority")})
    society.send(message("order", "(hurry) 0", receiver="boss"))
    order(1, "ann")
    order(2, "bob", priority=1)
    assert values(society.run()) == [0, 2, 1]


@pytest.mark.parametrize("seed", range(5))
def test_no_policy_reorders_a_conversation(society, order, seed):
    chance, replies = random.Random(seed), []
    policies = ["first-come", "priority", "deadline", "fair", lambda message: chance.random()]
    for number in range(200):
        work = f"(do ((i 0 (+ i 1))) ((= i {chance.choice([0, 0, 30_000])}) {number}))"
        order(work, chance.choice("abcd"), priority=chance.randrange(5), reply_by=NOON - timedelta(seconds=number))
        if chance.random() < 0.2:
            society.scheduler = chance.choice(policies)
            replies += society.run(chance.randrange(6))
    replies += society.run()
    assert sorted(values(replies)) == list(range(200))
    for partner in "abcd":
        heard = values(reply for reply in replies if reply.receiver == partner)
        assert heard == sorted(heard)


@pytest.mark.parametrize(
    ("policy", "error"), [(lambda message: 1 / 0, ZeroDivisionError), (lambda message: message.priority, TypeError)]
)
def test_a_faulty_policy_loses_no_message(society, order, policy, error):
    order(1, "ann", priority=1)
    order(2, "bob")
    society.scheduler = policy
    with pytest.raises(error):
        society.run()
    society.scheduler = "first-come"
    assert values(society.run()) == [1, 2]


def test_an_unknown_policy_is_named():
    with pytest.raises(ValueError, match=r"'fair'.*not 'fifo'"):
        strobe.Society(scheduler="fifo")


@pytest.mark.parametrize("run", [strobe.Society.run, lambda society: asyncio.run(society.run_async())])
def test_a_long_turn_holds_up_only_its_own_conversation(society, order, run):
    order(LONG, "ann")
    order("'after", "ann")
    for number in range(100):
        order(number, "bob")
    assert [reply.content for reply in run(society)] == [*map(str, range(100)), "long", "after"]


def test_a_flood_of_short_turns_does_not_starve_a_long_one(society, order):
    order("(do ((i 0 (+ i 1))) ((= i 100000) 'long))", "ann")
    for number in range(2000):
        order(number, "bob")
    assert [reply.receiver for reply in society.run()].index("ann") < 1000


@pytest.mark.parametrize("call", ["ask_async", "run_async"])
def test_the_event_loop_makes_several_passes_between_two_slices(call):
    society = strobe.Society()
    society.agent("shop", limits=strobe.Limits(fuel=10 * 200_000))
    endless = strobe.Message("order", sender="ann", receiver="shop", content="(let loop () (loop))")

    async def count_passes():
        if call == "run_async":
            society.send(endless)
        turn = asyncio.create_task(society.run_async() if call == "run_async" else society.ask_async(endless))
        passes = 0
        while not turn.done():
            passes += 1
            await asyncio.sleep(0)
        return passes

    assert asyncio.run(count_passes()) > 30


def test_a_bounded_run_finishes_the_turns_that_it_started(society, order):
    order(LONG, "ann")
    order(2, "bob")
    assert [reply.content for reply in society.run(max_messages=1)] == ["long"]


@all_but("queue")
def test_one_agents_full_mailbox_does_not_block_another(society, order, message, fails):
    society.agent("bank", max_queued=1)
    society.agent("broker", reach=["bank"])
    society.send(message("order", "1", receiver="bank"))
    with pytest.raises(strobe.Overloaded, match="the mailbox of bank"):
        society.send(message("order", "2", receiver="bank"))
    assert fails("order", "(ask 'bank 'order 3)", receiver="broker")[0] == "overloaded"
    order(4, "ann")
    assert values(society.run()) == [1, 4]
    society.send(message("order", "5", receiver="bank"))
    assert values(society.run()) == [5]
