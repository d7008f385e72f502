"""A wait that would close a circle through shared state is refused, and no other is."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.agents.ways import only

pytestmark = only("plain", "store")


async def passes(count):
    for _ in range(count):
        await asyncio.sleep(0)


def refusals(replies):
    return sum("cannot wait" in reply.content or "wait for ever" in reply.content for reply in replies)


@pytest.mark.parametrize("lateness", [(20, 40), (40, 20)])
def test_the_holder_asks_a_conversation_that_waits_for_the_state(society, message, lateness):
    async def ask_bob():
        return (await society.ask_async(message("order", "1", "bob"))).content

    society.agent("shop", shared={"n": 0}, grants={"passes": passes, "ask-bob": ask_bob})
    ann = message("order", f"(shared-ref 'n) (passes {lateness[0]}) (ask-bob)")
    bob = message("order", f"(passes {lateness[1]}) (shared-ref 'n)", "bob")
    assert refusals(asyncio.run(society.ask_many_async([ann, bob]))) == 1


def test_the_same_on_two_threads(society, message):
    grants = {"meet": Barrier(2).wait, "ask-bob": lambda: society.ask(message("order", "1", "bob")).content}
    society.agent("shop", shared={"n": 0}, grants=grants)
    orders = [message("order", "(shared-ref 'n) (meet) (ask-bob)"), message("order", "(meet) (shared-ref 'n)", "bob")]
    with ThreadPoolExecutor(2) as pool:
        assert refusals(pool.map(society.ask, orders)) == 1


@pytest.mark.parametrize("last", range(3))
def test_a_circle_through_an_agent_that_shares_nothing(society, message, last):
    async def relay(sender, receiver):
        return (await society.ask_async(message("order", "1", sender, receiver))).content

    grants = {"passes": passes, "relay": relay}
    society.agent("shop", shared={"n": 0}, grants=grants)
    society.agent("bank", grants=grants)
    pauses = [f"(passes {40 if index == last else 20})" for index in range(3)]
    orders = [
        message("order", f'(shared-ref \'n) {pauses[0]} (relay "cat" "bank")'),
        message("order", f'{pauses[1]} (relay "bob" "shop")', "cat", "bank"),
        message("order", f"{pauses[2]} (shared-ref 'n)", "bob"),
    ]
    assert refusals(asyncio.run(society.ask_many_async(orders))) == 1


@pytest.mark.parametrize(("then", "refused"), [("", 0), ('(relay "shop")', 1)])
def test_a_holder_may_wait_for_another_agents_state_unless_that_waits_for_it(society, message, then, refused):
    async def relay(receiver):
        return (await society.ask_async(message("order", "(shared-ref 'n)", "relay", receiver))).content

    for name in ("shop", "bank"):
        society.agent(name, shared={"n": 7}, grants={"passes": passes, "relay": relay})
    orders = [
        message("order", '(shared-ref \'n) (passes 20) (relay "bank")'),
        message("order", f"(shared-ref 'n) (passes 40) {then}", receiver="bank"),
    ]
    replies = asyncio.run(society.ask_many_async(orders))
    assert (replies[0].value, refusals(replies)) == ("7", refused)


@pytest.mark.parametrize("need", ["(ask 'shop 'order '(shared-ref 'n))", "(ask 'bank 'order '(later))"])
def test_a_reply_that_needs_what_the_asker_holds_is_no_reply(society, message, need):
    async def later():
        await passes(20)
        return (await society.ask_async(message("order", "(shared-ref 'n)", "bob"))).value

    async def consult():
        (reply,) = await society.ask_many_async([message("order", need, "x", "bank")])
        return reply is None

    society.agent("shop", shared={"n": 7}, grants={"consult": consult})
    society.agent("bank", reach="all", grants={"later": later})
    society.send(message("order", "(shared-ref 'n) (consult)"))
    assert [(reply.receiver, reply.value) for reply in asyncio.run(society.run_async())] == [("ann", True), ("x", 7)]


def test_a_wait_that_was_given_up_closes_no_circle(society, message):
    async def give_up():
        task = asyncio.ensure_future(society.ask_async(message("order", "(shared-ref 'n)", "cat")))
        await passes(10)
        task.cancel()

    async def ask_bob():
        return (await society.ask_async(message("order", "1", "bob"))).content

    society.agent("shop", shared={"n": 0}, grants={"passes": passes, "give-up": give_up, "ask-bob": ask_bob})
    orders = [
        message("order", "(shared-ref 'n) (passes 30) (ask-bob)"),
        message("order", "(give-up) (passes 50)", "bob"),
    ]
    assert asyncio.run(society.ask_many_async(orders))[0].value == "1"


def test_two_tasks_of_one_turn_can_wait_for_the_state(society, message):
    async def twice():
        await asyncio.gather(shop.shared.acquire(), shop.shared.acquire())
        return shop.shared["n"]

    shop = society.agent("shop", shared={"n": 0}, grants={"passes": passes, "twice": twice})
    orders = [message("order", "(shared-set! 'n 1) (passes 20)"), message("order", "(twice)", "bob")]
    assert asyncio.run(society.ask_many_async(orders))[1].value == 1
