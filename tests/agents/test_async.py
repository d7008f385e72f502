"""The `_async` twins, coroutine host functions and async handlers."""

import asyncio
import subprocess
import sys

import pytest

import strobe
from strobe import Message
from tests.agents.internals import state_of

INCREMENT = "(let ((seen n)) (pause) (set! n (+ seen 1)) n)"


@pytest.fixture(params=["plain", "store"])
def way(request):
    return request.param


async def pause():
    await asyncio.sleep(0)


async def by_ask(society, messages):
    return await asyncio.gather(*map(society.ask_async, messages))


async def by_ask_many(society, messages):
    return await society.ask_many_async(messages)


async def by_run(society, messages):
    for message in messages:
        await society.send_async(message)
    return await society.run_async()


every_call = pytest.mark.parametrize("deliver", [by_ask, by_ask_many, by_run])


@every_call
def test_ten_concurrent_increments_end_at_ten(society, message, deliver):
    shop = society.agent("shop", "(define n 0)", grants={"pause": pause})
    replies = asyncio.run(deliver(society, [message("order", INCREMENT)] * 10))
    assert [reply.value for reply in replies] == list(range(1, 11))
    assert shop.environment("ann")["n"] == 10


@every_call
def test_an_async_handler_takes_one_turn_of_a_conversation_at_a_time(society, message, deliver):
    totals = [0]

    async def increment(heard):
        seen = totals[-1]
        await pause()
        totals.append(seen + 1)
        return heard.reply("ack", strobe.current_turn().partner)

    society.agent("shop", handler=increment)
    replies = asyncio.run(deliver(society, [message("order", "")] * 10))
    assert (totals[-1], {reply.content for reply in replies}) == (10, {"ann"})


@every_call
def test_conversations_wait_at_the_same_time(society, message, deliver):
    society.agent("shop", grants={"meet": asyncio.Barrier(200).wait})
    replies = asyncio.run(deliver(society, [message("order", "(meet)", f"p{index}") for index in range(200)]))
    assert sorted(reply.value for reply in replies) == list(range(200))


@every_call
def test_a_coroutine_that_raises_fails_its_turn_alone(society, message, deliver):
    async def broken():
        raise OSError("secret")

    society.agent("shop", "(define n 0)", grants={"broken": broken})
    replies = asyncio.run(deliver(society, [message("order", "(set! n 1) (broken)"), message("request", "n")]))
    assert [reply.content for reply in replies] == ['(failure host-error "broken: the host function failed")', "0"]


def test_a_handler_may_be_an_async_generator(society, message):
    async def count(heard):
        for number in "12":
            yield heard.reply("inform", number)

    society.agent("shop", handler=count)
    assert [reply.content for reply in asyncio.run(by_run(society, [message("order", "")]))] == ["1", "2"]


@pytest.mark.filterwarnings("error")
def test_the_plain_calls_refuse_a_coroutine(society, message, fails):
    async def handler(heard):
        return heard.reply("ack")

    society.agent("shop", handler=handler)
    assert "must be awaited" in fails("order", "")[1]
    society.send(message("order", ""))
    assert "run_async" in society.run()[0].content


def test_send_async_waits_for_room(message):
    async def flood():
        society = strobe.Society(max_queued=3)
        society.agent("shop")
        sending = asyncio.gather(*(society.send_async(message("order", str(number))) for number in range(20)))
        await pause()
        assert not sending.done()
        replies = []
        while len(replies) < 20:
            replies += await society.run_async()
            await pause()
        await sending
        return [reply.value for reply in replies]

    assert asyncio.run(flood()) == list(range(20))


def test_send_async_does_not_wait_for_what_can_never_fit():
    society = strobe.Society(max_queued=1)
    society.agent("shop")
    with pytest.raises(strobe.Overloaded):
        asyncio.run(society.send_async(Message("inform", sender="shop", receivers=["ann", "bob"])))


def test_closing_wakes_a_blocked_sender(message):
    async def block():
        society = strobe.Society(max_queued=1)
        society.agent("shop")
        society.send(message("order", "1"))
        asyncio.get_running_loop().call_soon(society.close)
        await society.send_async(message("order", "2"))

    with pytest.raises(strobe.StrobeError, match="closed"):
        asyncio.run(block())


@pytest.mark.parametrize("deliver", [by_ask, by_run])
def test_cancelling_discards_the_turn_and_frees_its_conversation(society, message, say, way, deliver):
    async def cancel_midway():
        started = asyncio.Event()

        async def hang():
            started.set()
            await asyncio.Event().wait()

        society.agent("shop", "(define n 0)", grants={"hang": hang}, shared={"m": 0})
        task = asyncio.create_task(deliver(society, [message("order", "(set! n 1) (shared-set! 'm 1) (hang)")]))
        await started.wait()
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel_midway())
    assert say("request", "(list n (shared-ref 'm))") == ("answer", "(0 0)")
    # With a store the message gets a new turn, which `run` cannot await.
    kinds = [] if deliver is by_ask else ["eval-error"] if way == "store" else ["interrupted"]
    assert [str(reply.value[1]) for reply in society.run()] == kinds


def test_several_tasks_may_run_one_society(society, message):
    society.agent("shop", "(define n 0)", grants={"pause": pause})

    async def together():
        return await asyncio.gather(*(by_run(society, [message("order", INCREMENT)] * 3) for _ in range(10)))

    assert sorted(reply.value for batch in asyncio.run(together()) for reply in batch) == list(range(1, 31))


def test_a_handler_may_await_an_agent_that_asks_a_third(society, message):
    async def front(heard):
        reply = await society.ask_async(message("order", "(ask 'bank 'order '(+ 1 2))", "shop", "broker"))
        return heard.reply("inform", reply.content)

    society.agent("shop", handler=front)
    society.agent("broker", reach=["bank"])
    society.agent("bank")
    assert [reply.value for reply in asyncio.run(by_run(society, [message("order", "")]))] == [3]


def test_the_seconds_limit_covers_a_wait(society, message):
    society.agent("shop", grants={"hang": asyncio.Event().wait}, limits=strobe.Limits(seconds=0.01))
    assert "limit-error" in asyncio.run(by_run(society, [message("order", "(hang)")]))[0].content


def test_plain_use_does_not_load_asyncio():
    program = """
import sys, strobe
society = strobe.Society()
society.agent("shop", reach=["bank"]), society.agent("bank")
order = strobe.Message("order", sender="ann", receiver="shop", content="(ask 'bank 'order 7 5)")
society.send(order)
print(society.ask(order).value, society.run()[0].value, "asyncio" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["7", "7", "False"]


@pytest.mark.parametrize("bounded", ["society", "agent"])
@pytest.mark.parametrize("busy", ["conversation", "shared state"])
def test_messages_that_wait_for_another_turn_count_as_queued(message, bounded, busy):
    society = strobe.Society(max_queued=3 if bounded == "society" else 100)

    def request(number):
        sender = "ann" if busy == "conversation" else f"buyer-{number}"
        return message("request", "1", sender, protocol="fipa-request", conversation_id=str(number))

    async def main():
        async def answer(heard):
            await go_on.wait()
            return heard.reply("inform", "done")

        go_on, shared = asyncio.Event(), {"n": 0} if busy == "shared state" else None
        society.agent("shop", handler=answer, shared=shared, max_queued=3 if bounded == "agent" else None)
        running = asyncio.create_task(society.run_async())
        for number in range(4):
            society.send(request(number))
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            await asyncio.sleep(0)
        assert not state_of(society).mailbox.has_next()
        with pytest.raises(strobe.Overloaded):
            society.send(request(4))
        sending = asyncio.create_task(society.send_async(request(4)))
        go_on.set()
        await sending
        return await running + await society.run_async()

    assert len(asyncio.run(main())) == 5
    for number in range(3):
        society.send(request(number))


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("scheme", "(parallel-map whose '(1 2 3 4))"),
        ("python", "import asyncio\nawait asyncio.gather(*map(whose, range(1, 5)))"),
    ],
)
def test_parallel_calls_each_find_their_turn_and_can_ask(society, message, language, source):
    async def whose(n):
        seen = set()
        for _ in range(3 * n):
            await asyncio.sleep(0)
            seen.add(strobe.current_turn().partner)
        shop.shared["calls"] += 1
        return [*seen, (await society.ask_async(message("request", f"(* {n} 2)", receiver="rates"))).value]

    society.agent("rates", "")
    shop = society.agent("shop", "", language=language, grants={"whose": whose}, shared={"calls": 0})
    assert asyncio.run(society.ask_async(message("order", source))).value == [["ann", 2 * n] for n in range(1, 5)]
    assert shop.shared["calls"] == 4
