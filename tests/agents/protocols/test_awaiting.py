"""A handler or a host function that awaits a protocol, by every way in."""

import asyncio
from datetime import timedelta

import pytest

import strobe
from strobe import Message, planning
from strobe.agents.society import host_of
from tests.agents.internals import leftovers_of
from tests.agents.ways import only

pytestmark = only("plain", "store")

# Only a hang waits this long.
PATIENCE = 20


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE))


def cheapest(bids):
    return min(bids, key=lambda bid: bid.value)


def order(sender="ann", receiver="broker", content="piano"):
    return Message("request", sender=sender, receiver=receiver, content=content)


async def by_ask(society, messages):
    return await asyncio.gather(*map(society.ask_async, messages))


async def by_ask_many(society, messages):
    return await society.ask_many_async(messages)


async def by_queue(society, messages):
    for message in messages:
        society.send(message)
    return await society.run_async()


async def by_protocol(society, messages):
    calls = [society.request_async(each.sender, each.receiver, each.content, deadline=1e6) for each in messages]
    return [reply for each in await asyncio.gather(*calls) for reply in each.replies.values()]


async def while_served(society, messages):
    serving = asyncio.create_task(host_of(society).serve(host_of(society).release))
    await asyncio.sleep(0)
    try:
        return await by_ask(society, messages)
    finally:
        serving.cancel()
        await asyncio.wait([serving])


@pytest.fixture(params=[by_ask, by_ask_many, by_queue, by_protocol, while_served])
def deliver(request, society):
    """Gives the replies to some messages."""
    return lambda *messages: run(request.param(society, messages))


def relay(society, name, to, initiator=None):
    """Adds an agent that passes each request on, and answers as it was answered."""

    async def handle(message):
        if message.performative == "request":
            answer = (await society.request_async(initiator or name, to, message.content)).replies[to]
            return message.reply(answer.performative, answer.content)
        return None

    society.agent(name, handler=handle)


@pytest.fixture
def broker(society, scripted):
    async def handle(message):
        net = await society.contract_net_async("broker", ["van", "lorry", "sleeper"], message.content, choose=cheapest)
        return message.reply("inform", f"{net.winners[0]} {net.result.content}")

    society.agent("broker", handler=handle)
    society.agent(
        "van",
        """(define (on-cfp m) (reply m 'propose 1))
           (define (on-accept-proposal m) (reply m 'inform (message-content m)))""",
    )
    scripted("lorry", cfp="propose 2"), scripted("sleeper")


def test_brokers_await_their_nets_at_once(broker, deliver, clock, leftovers):
    start = clock.now()
    replies = deliver(*(order(f"customer{number}", content=f"box{number}") for number in range(12)))
    assert {(each.receiver, each.content) for each in replies} == {(f"customer{n}", f"van box{n}") for n in range(12)}
    assert (clock.now() - start, leftovers()) == (timedelta(seconds=30), {})


def test_one_conversation_takes_its_messages_in_turn(broker, deliver):
    assert [each.content for each in deliver(order(content="a"), order(content="b"))] == ["van a", "van b"]


def test_protocols_nest(society, deliver, scripted, clock, leftovers):
    start = clock.now()
    relay(society, "broker", "agency"), relay(society, "agency", "depot"), scripted("depot", request="inform sent")
    assert [each.content for each in deliver(*map(order, ["ann", "bob", "cy"]))] == ["sent"] * 3
    assert (clock.now(), leftovers()) == (start, {})


def test_a_handler_gathers_protocols_and_awaits_a_handle_and_an_ask(society, deliver):
    async def handle(message):
        started = society.request("broker", "tutor", "(* 2 3)", wait=False)
        one, two = await asyncio.gather(*(society.query_async("broker", "tutor", text) for text in "12"))
        asked = await society.ask_async(Message("order", sender="x", receiver="tutor", content="(ask 'sage 'order 7)"))
        values = one.result.value, two.result.value, (await started.wait_async()).result.value, asked.value
        return message.reply("inform", str(values))

    society.agent("broker", handler=handle), society.agent("tutor", reach=["sage"]), society.agent("sage")
    assert deliver(order())[0].content == "(1, 2, 6, 7)"


def test_a_guests_host_function_awaits_a_protocol(society, deliver):
    async def quote(text):
        return (await society.query_async("broker", "tutor", text)).result.value

    society.agent("broker", grants={"consult": quote}), society.agent("tutor")
    assert deliver(order(content='(+ 1 (consult "(* 2 3)"))'))[0].value == 7


def test_a_delivery_agent_awaits_its_plan(society, deliver):
    domain = """(define (domain roads) (:predicates (at ?p) (road ?a ?b))
      (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
       :effect (and (not (at ?a)) (at ?b))))"""
    problem = """(define (problem trip) (:domain roads) (:objects depot ford town)
      (:init (at depot) (road depot town) (road depot ford) (road ford town)) (:goal (at town)))"""

    async def handle(message):
        drive = planning.ByRequest(society, "broker", "driver")
        record = await planning.execute_async(planning.parse(domain, problem), drive, attempts=1)
        return message.reply("inform", " ".join(map(str, record.done)))

    society.agent("broker", handler=handle)
    society.agent(
        "driver",
        "(define (on-request m) (reply m (if (equal? (cdr (message-content m)) '(depot town)) 'failure 'inform) 0))",
    )
    assert [each.content for each in deliver(order(), order("bob"))] == ["(drive depot ford) (drive ford town)"] * 2


@pytest.mark.parametrize("clock", [None, strobe.VirtualClock()], ids=["real", "virtual"])
class TestCircles:
    """Each would otherwise last until a deadline, which is further off than the tests' patience."""

    def test_two_that_pass_a_request_to_each_other(self, society, deliver, leftovers):
        relay(society, "broker", "agency"), relay(society, "agency", "broker")
        (reply,) = deliver(order())
        assert (reply.performative, "wait for ever" in reply.content, leftovers()) == ("failure", True, {})

    def test_a_request_to_the_waiting_conversation(self, society, deliver):
        relay(society, "broker", "broker", initiator="ann")
        assert "wait for ever" in deliver(order())[0].content

    def test_a_participant_whose_question_is_queued_behind_the_waiting_turn(self, society):
        async def handle(message):
            heard.append((await society.request_async("broker", "van", "go")).replies["van"].content)

        heard = []
        society.agent("broker", handler=handle)
        society.agent("van", "(define (on-request m) (reply m 'inform (ask 'broker 'order 1)))")
        run(by_queue(society, [order("van")]))
        assert ["wait for ever" in content for content in heard] == [True]

    def test_a_participant_whose_handler_asks_the_waiting_conversation(self, society, deliver):
        async def ask_back(message):
            if message.performative == "request":
                return message.reply("inform", (await society.ask_async(Message("hello", **ends))).content)
            return None

        async def handle(message):
            if message.performative == "request":
                await society.request_async("broker", "van", "go")
            return message.reply("inform", "free")

        ends = {"sender": "ann", "receiver": "broker"}
        society.agent("broker", handler=handle), society.agent("van", handler=ask_back)
        assert "wait for ever" in deliver(order())[0].content


def test_a_queued_message_to_the_waiting_conversation_is_no_part_of_its_turn(society):
    async def handle(message):
        own = broker.environment("ann")
        own[message.content] = 1
        if message.content == "doomed":
            await society.query_async("broker", "tutor", "1")
            raise ValueError
        await asyncio.sleep(0.001)
        return message.reply("ack")

    broker, _ = society.agent("broker", handler=handle), society.agent("tutor")
    society.send(order(content="queued"))
    assert run(society.ask_async(order(content="doomed"))).performative == "failure"
    assert [name in broker.environment("ann") for name in ("queued", "doomed")] == [True, False]
    assert [each.performative for each in society.run()] == ["ack"]


def test_cancelling_the_ask_cancels_the_protocol(society, leftovers):
    async def slow(message):
        heard.append(message.performative)
        if message.performative == "request":
            started.set()
            await release.wait()

    async def main():
        asking = asyncio.create_task(society.ask_async(order()))
        await started.wait()
        asking.cancel()
        await asyncio.wait([asking])
        release.set()
        await society.run_async()

    heard, started, release = [], asyncio.Event(), asyncio.Event()
    relay(society, "broker", "van"), society.agent("van", handler=slow)
    run(main())
    assert (heard, leftovers()) == (["request", "cancel"], {})


def test_closing_the_society_ends_the_wait(society):
    relay(society, "broker", "van"), society.agent("van", handler=lambda message: society.close())
    try:
        assert run(society.ask_async(order())).performative == "failure"
    except strobe.StoreError as error:
        assert "closed" in str(error)


@pytest.mark.parametrize("has_own_loop", [False, True])
def test_a_plain_handler_is_told_how_to_wait(society, scripted, has_own_loop):
    def handle(message):
        if has_own_loop:
            asyncio.run(society.request_async("broker", "van", "go"))
        society.request("broker", "van", "go")

    heard = scripted("van")
    society.agent("broker", handler=handle)
    assert "make it async" in society.ask(order()).content
    assert (heard, leftovers_of(society)) == ([], {})
