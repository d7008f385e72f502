"""The books of a server's total: whatever callers do, it is never passed, and all that was charged is given back."""

import asyncio
import gc
from contextlib import suppress
from random import Random

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.errors import OutOfTotalMemory
from strobe.serve.approvals import Resumptions
from strobe.serve.mcp.conversations import Conversations, Mistake
from strobe.serve.outbox import Outbox

TOTAL, LIMIT = 16_000_000, 4_000_000
PAUSE = "(do ((i 0 (+ i 1))) ((= i 500000)))"
PROGRAMS = [
    "(set! n (+ n 1))",
    "(vector-set! box 0 0)",
    "(vector-set! box 0 (make-bytevector 1500000 1))",
    f"(vector-set! box 1 (make-bytevector 2000000 1)) {PAUSE}",
    f"(display (make-string 300000 #\\a)) {PAUSE}",
    f"(define lost (make-vector 200000 0)) {PAUSE} (car 1)",
    "(make-vector 10000000 0)",
]


@pytest.fixture(params=[False, True], ids=["memory", "store"])
def server(request, tmp_path):
    store = tmp_path / "shop.db" if request.param else None
    with strobe.Society(max_memory=TOTAL, store=store, keep_turns=20) as society:
        source, limits = "(define n 0) (define box (vector 0 0))", strobe.Limits(memory=LIMIT)
        agent, host = society.agent("shop", source, environments="conversation", limits=limits), host_of(society)
        outbox = Outbox(society, agent, ["ann"], "MCP")
        yield Conversations(host, agent, outbox, Resumptions(), 1 << 20), agent, host.pool


@pytest.mark.parametrize("language", ["scheme", "python"])
def test_the_arguments_of_calls_under_way_count(language):
    async def upload(data):
        await may_end.wait()

    async def main():
        messages = [strobe.Message("order", sender=f"p{n}", receiver="shop", content=program) for n in range(8)]
        turns = [asyncio.create_task(society.ask_async(each)) for each in messages]
        await asyncio.wait(turns, return_when=asyncio.FIRST_COMPLETED, timeout=10)
        held = pool.used
        may_end.set()
        return held, [each.content.startswith("(failure overloaded") for each in await asyncio.gather(*turns)]

    program = {
        "scheme": "(let ((data (make-bytevector 100000 1))) (parallel-map (lambda (_) (upload data)) (iota 30)) 1)",
        "python": "import asyncio; len(await asyncio.gather(*map(upload, [b'1' * 100000] * 30)))",
    }[language]
    society, may_end = strobe.Society(max_memory=TOTAL), asyncio.Event()
    shop = society.agent("shop", "", language=language, grants={"upload": upload}, limits=strobe.Limits(memory=LIMIT))
    pool = host_of(society).pool
    held, refused = asyncio.run(main())
    for partner, _ in shop.conversations():
        shop.close(partner)
    gc.collect()
    # A turn holds 3 MB, and the host as much again for its calls.
    assert 0 < 6_000_000 * refused.count(False) <= held <= TOTAL
    assert pool.used == 0


@pytest.mark.parametrize("seed", range(3))
def test_all_that_is_charged_is_given_back(server, seed):
    conversations, agent, pool = server
    random, keys, peaks = Random(seed), [("ann", name) for name in "abcdefgh"], []

    async def call():
        key, other = random.sample(keys, 2)
        calls = [lambda: conversations.evaluate(key, random.choice(PROGRAMS))] * 8 + [
            lambda: conversations.query(key, "numlist(1, 20000, _L)", 1),
            lambda: conversations.fork(key, other),
            lambda: conversations.undo(key),
            lambda: conversations.close(key),
        ]
        with suppress(Mistake, OutOfTotalMemory):
            await random.choice(calls)()
        peaks.append(pool.used)

    async def crowd():
        for _ in range(15):
            tasks = [asyncio.create_task(call()) for _ in range(8)]
            await asyncio.sleep(0)
            random.choice(tasks).cancel()
            for task in tasks:
                with suppress(asyncio.CancelledError):
                    await task

    asyncio.run(crowd())
    assert TOTAL // 3 < max(peaks) <= TOTAL
    for key in agent.conversations():
        agent.close(*key)
    gc.collect()
    assert pool.used == 0


def test_neither_a_fork_nor_an_undo_sheds_a_limit(server):
    conversations, _, _ = server

    async def grow():
        await conversations.evaluate(("ann", "a"), "(vector-set! box 0 (make-bytevector 2500000 1))")
        await conversations.evaluate(("ann", "a"), "(set! n 1)")
        await conversations.undo(("ann", "a"))
        await conversations.fork(("ann", "a"), ("ann", "b"))
        for name in "ab":
            with pytest.raises(Mistake, match="the environment may hold"):
                await conversations.evaluate(("ann", name), "(vector-set! box 1 (make-bytevector 2500000 1))")

    asyncio.run(grow())


def test_a_stored_conversation_is_not_read_while_others_hold_the_total(tmp_path):
    with strobe.Society(max_memory=TOTAL, store=tmp_path / "shop.db") as society:
        agent = society.agent("shop")
        for name in "abcdef":
            society.ask(
                strobe.Message("order", sender=name, receiver="shop", content="(define b (make-bytevector 3000000))")
            )
        held = [agent.environment(name) for name in "abcde"]
        order = strobe.Message("order", sender="f", receiver="shop", content="(bytevector-length b)")
        assert society.ask(order).content.startswith("(failure overloaded ")
        held.clear()
        assert society.ask(order).value == 3000000


@pytest.mark.parametrize(
    "loop",
    [
        "(let loop () (loop))",
        "(let loop () (make-vector 100) (loop))",
        "(let loop () (make-bytevector 1000000 1) (do ((i 0 (+ i 1))) ((= i 20000))) (loop))",
        "(let loop ((all '())) (loop (cons 1 all)))",
        "(let loop () (+ 1 (loop)))",
    ],
)
def test_a_crowd_of_long_turns_stays_within_the_total_and_short_ones_go_on(server, loop):
    conversations, _, pool = server

    async def crowd():
        tasks = [asyncio.create_task(conversations.evaluate(("ann", str(n)), loop)) for n in range(200)]
        for count in range(1, 6):
            await asyncio.sleep(0)
            assert pool.used <= TOTAL
            assert await conversations.evaluate(("bob", "a"), "(set! n (+ n 1)) n") == str(count)
        for task in tasks:
            task.cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    assert any("The server is full" in str(each) for each in asyncio.run(crowd()))
