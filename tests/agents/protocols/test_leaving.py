"""What a caller leaves behind when it stops waiting for a protocol."""

import asyncio

import pytest

from tests.agents.ways import all_but


def test_a_bidder_that_is_still_thinking_holds_up_no_call(society, scripted, clock, leftovers):
    scripted("quick", cfp="propose 1", accept_proposal="inform done")
    heard, thought = [], asyncio.Event()

    async def slow(message):
        heard.append(message.performative)
        if message.performative != "cfp":
            return None
        clock.advance(60)
        await thought.wait()
        return message.reply("propose", "2")

    def net(*bidders):
        return society.contract_net_async("buyer", bidders, "load", choose=lambda bids: bids, deadline=100)

    async def haggle():
        first = asyncio.create_task(net("quick", "slow"))
        while not heard:
            await asyncio.sleep(0)
        clock.advance(60)
        second = await net("quick")
        third = await net("quick")
        assert (await first).states == {"quick": "done", "slow": "silent"}
        assert second.states == third.states == {"quick": "done"}
        thought.set()
        await society.run_async()

    society.agent("slow", handler=slow)
    asyncio.run(asyncio.wait_for(haggle(), 60))
    assert heard == ["cfp", "reject-proposal"]
    assert leftovers() == {}


@all_but("async")
def test_a_late_turn_ends_with_the_event_loop(society, clock, leftovers):
    async def stuck(message):
        clock.advance(60)
        society.send(message.reply("agree"))
        await asyncio.Event().wait()

    society.agent("stuck", handler=stuck)
    assert asyncio.run(asyncio.wait_for(society.request_async("ann", "stuck", "1"), 60)).states == {"stuck": "silent"}
    assert leftovers() == {}


@all_but("store")
def test_a_cancelled_call_awards_nothing(society, scripted, leftovers):
    heard = scripted("quick", cfp="propose 1")

    async def stuck(message):
        if message.performative == "cfp":
            await asyncio.Event().wait()

    async def give_up():
        net = asyncio.create_task(society.contract_net_async("buyer", ["quick", "stuck"], "load", choose=list))
        while not heard:
            await asyncio.sleep(0)
        net.cancel()
        await asyncio.wait([net])
        await society.run_async()

    society.agent("stuck", handler=stuck)
    asyncio.run(give_up())
    assert [message.performative for message in heard] == ["cfp", "cancel"]
    assert leftovers() == {}


def test_a_subscription_whose_call_raised_is_cancelled(society, scripted, leftovers):
    scripted("sensor", subscribe="inform 1")
    with pytest.raises(ZeroDivisionError):
        society.subscribe("monitor", "sensor", "heat", on_update=lambda update: 1 / 0)
    assert leftovers() == {}


def test_a_conversation_that_took_part_still_expires(society, clock):
    shop = society.agent("shop", expire_after=10)
    society.query("ann", "shop", "1")
    clock.advance(11)
    assert shop.conversations() == []
