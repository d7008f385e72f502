"""Waits for an environment or the shared state: none is endless, and no report of a deadlock is false."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import strobe
from tests.agents.internals import leftovers_of
from tests.agents.ways import only

# Only a deadlock waits this long.
PATIENCE = 30
ANSWERS = {"request": "inform", "subscribe": "agree", "cancel": "inform", "cfp": "propose", "accept-proposal": "inform"}


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.fixture
def occupied(pool):
    """`grants` has `stop`. In the block, another thread's call is inside that."""

    class Occupied:
        entered, leave = threading.Event(), threading.Event()
        grants = {"stop": lambda: Occupied.entered.set() or Occupied.leave.wait(PATIENCE)}  # noqa: RUF012

        @contextmanager
        def by(self, function, *arguments):
            call = pool.submit(function, *arguments)
            assert self.entered.wait(PATIENCE)
            try:
                yield call
            finally:
                self.leave.set()
                call.result(PATIENCE)

    return Occupied()


def test_threads_beside_event_loops_are_never_refused(society, message, pool):
    society.agent(
        "shop",
        "(define n 0)",
        shared={"total": 0},
        grants={"pause": lambda: asyncio.sleep(0), "rest": lambda: time.sleep(0.0001)},
    )

    def orders(wait):
        content = f"(set! n (+ n 1)) (shared-set! 'total (+ (shared-ref 'total) 1)) ({wait}) (shared-ref 'total)"
        return [message("order", content, f"p{number % 2}") for number in range(30)]

    loops = [pool.submit(asyncio.run, society.ask_many_async(orders("pause"))) for _ in range(2)]
    threads = [pool.submit(society.ask_many, orders("rest")) for _ in range(2)]
    totals = [reply.content for batch in (*loops, *threads) for reply in batch.result(PATIENCE)]
    assert sorted(totals) == sorted(str(number) for number in range(1, 121))


@pytest.mark.parametrize("waiter", ["ann", "bob"], ids=["environment", "shared state"])
def test_a_wait_counts_against_seconds(society, message, fails, occupied, waiter):
    society.agent("shop", shared={"n": 0}, grants=occupied.grants, limits=strobe.Limits(seconds=0.05))
    with occupied.by(strobe.Society.ask, society, message("order", "(shared-ref 'n) (stop)")):
        kind, text = fails("order", "(shared-set! 'n 1)", waiter)
    assert (kind, "out of time" in text) == ("limit-error", True)
    assert leftovers_of(society) == {}


@only("plain", "store")
@pytest.mark.parametrize(
    "wait", ["ask", "retry", "shared state", "handle", "assignment", "reset", "run", "task", "run_async"]
)
def test_a_call_behind_a_host_function_runs_out_of_patience(society, message, occupied, monkeypatch, wait):
    def check(reply):
        if reply.performative == "failure":
            raise strobe.OutOfTime(reply.content)

    def ask(*arguments, **options):
        check(society.ask(message("order", *arguments, **options)))

    monkeypatch.setattr(strobe.environment, "SECONDS_OF_PATIENCE", 0.01)
    shop = society.agent("shop", shared={"n": 0}, grants=occupied.grants)
    calls = {
        "ask": lambda: ask("1"),
        "retry": lambda: ask("(shared-ref 'n) (stop)", id="a"),
        "shared state": lambda: ask("(shared-ref 'n)", "bob"),
        "handle": lambda: shop.environment("ann").eval("1"),
        "assignment": lambda: shop.shared.__setitem__("n", 1),
        "reset": lambda: shop.reset("ann", carry=print),
        "run": lambda: society.send(message("order", "1")) or check(*society.run()),
        "task": lambda: check(asyncio.run(society.ask_async(message("order", "1")))),
        "run_async": lambda: society.send(message("order", "1")) or check(*asyncio.run(society.run_async())),
    }
    with occupied.by(calls["retry"]), pytest.raises(strobe.OutOfTime, match="for another turn's host function"):
        calls[wait]()
    calls["ask"]()


@only("plain", "store")
@pytest.mark.parametrize("first", ["ask", "handle", "assignment", "reset", "retry"])
@pytest.mark.parametrize("second", ["ask", "handle", "assignment", "reset", "retry"])
def test_every_kind_of_wait_is_seen_in_a_circle(society, message, pool, first, second):
    def order(name):
        return message("order", "(shared-ref 'n) (cross)", receiver=name, id="a")

    def cross():
        kind, other = (first, right) if strobe.current_turn().agent.name == "left" else (second, left)
        both_running.wait(PATIENCE)
        try:
            match kind:
                case "ask":
                    return society.ask(message("order", "1", receiver=other.name)).content
                case "retry":
                    return society.ask(order(other.name)).content
                case "handle":
                    other.environment("ann")["x"] = 1
                case "assignment":
                    other.shared["n"] = 1
                case "reset":
                    other.reset("ann", carry=lambda old, new: None)
        except strobe.EvalError as error:
            return str(error)
        return "done"

    both_running = threading.Barrier(2)
    left, right = (society.agent(name, shared={"n": 0}, grants={"cross": cross}) for name in ("left", "right"))
    replies = list(pool.map(society.ask, map(order, ["left", "right"]), timeout=PATIENCE))
    assert [reply.performative for reply in replies] == ["executed"] * 2
    assert any("cannot wait" in reply.content or "wait for ever" in reply.content for reply in replies)


@only("plain", "store")
@pytest.mark.parametrize("blocked", ["ask", "handle", "assignment", "reset", "run"])
def test_a_plain_call_does_not_block_the_event_loop_that_it_waits_for(society, message, blocked):
    async def main():
        holder = asyncio.create_task(society.ask_async(message("order", "(shared-ref 'n) (stop) 1")))
        await entered.wait()
        try:
            complaint = str(calls[blocked]())
        except strobe.EvalError as error:
            complaint = str(error)
        leave.set()
        return complaint, (await holder).value

    entered, leave = asyncio.Event(), asyncio.Event()
    shop = society.agent("shop", shared={"n": 0}, grants={"stop": lambda: entered.set() or leave.wait()})
    calls = {
        "ask": lambda: society.ask(message("order", "1")),
        "handle": lambda: shop.environment("ann").eval("1"),
        "assignment": lambda: shop.shared.__setitem__("n", 1),
        "reset": lambda: shop.reset("ann", carry=print),
        "run": lambda: society.send(message("order", "1")) or society.run(),
    }
    complaint, value = asyncio.run(main())
    assert ("wait" in complaint, value) == (True, 1)


@only("plain", "store")
def test_reset_carries_what_a_running_turn_commits(society, message, say, occupied, pool):
    def carry(old, new):
        new["n"] = 10 * old["n"]

    shop = society.agent("shop", "(define n 0)", grants=occupied.grants)
    with occupied.by(society.ask, message("order", "(set! n 1) (stop)")):
        resetting = pool.submit(shop.reset, "ann", carry=carry)
        with pytest.raises(TimeoutError):
            resetting.result(0.02)
    resetting.result(PATIENCE)
    assert say("request", "n") == ("answer", "10")


def test_a_turn_that_comes_during_a_reset_runs_after_it(society, say, occupied, pool):
    def carry(old, new):
        new["n"] = 10 * old["n"]
        occupied.grants["stop"]()

    shop = society.agent("shop", "(define n 0)")
    say("order", "(set! n 1)")
    with occupied.by(lambda: shop.reset("ann", carry=carry)):
        adding = pool.submit(say, "order", "(set! n (+ n 1)) n")
        with pytest.raises(TimeoutError):
            adding.result(0.02)
    assert (adding.result(PATIENCE), shop.environment("ann")["n"]) == (("executed", "11"), 11)


@only("plain", "store")
@pytest.mark.parametrize(
    ("protocol", "acts"),
    [
        ("fipa-request", ["request"]),
        ("fipa-subscribe", ["subscribe"]),
        ("fipa-subscribe", ["subscribe", "cancel"]),
        ("fipa-contract-net", ["cfp", "accept-proposal"]),
    ],
)
def test_cancelling_an_asked_message_leaves_its_protocol_as_it_was(society, message, protocol, acts):
    async def answer(heard):
        if heard.content == "hang":
            started.set()
            await asyncio.Event().wait()
        return heard.reply(ANSWERS[heard.performative])

    def ask(act, content="x"):
        return society.ask_async(message(act, content, protocol=protocol, conversation_id="c"))

    async def main():
        for act in acts[:-1]:
            await ask(act)
        before = repr(leftovers_of(society))
        task = asyncio.create_task(ask(acts[-1], "hang"))
        await started.wait()
        task.cancel()
        await asyncio.wait([task])
        assert repr(leftovers_of(society)) == before
        return await ask(acts[-1])

    started = asyncio.Event()
    society.agent("shop", handler=answer)
    assert asyncio.run(main()).performative == ANSWERS[acts[-1]]
