"""What goes on while the store is writing a commit."""

import asyncio
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.agents.storage.buffer import WriteBuffer
from strobe.store import open_store
from strobe.store.records import ANYTHING, Key
from tests.agents.held_commits import HeldCommits
from tests.agents.internals import kernel_of, store_of
from tests.agents.storage.shop import contents, order, tell
from tests.store.steps import forks_with_threads, needs_fork


async def send_and_run(society):
    await society.send_async(order("(add! 1)"))
    return await society.run_async()


async def visit(society, shop):
    async with host_of(society).visit(shop, "cy"):
        pass
    await shop.environment("ann").call_async("add!", 1)


CALLS = {
    "ask": lambda society, shop: society.ask_async(order("(add! 1)")),
    "ask_many": lambda society, shop: society.ask_many_async([order("(add! 1)"), order("1", "cy")]),
    "send and run": lambda society, shop: send_and_run(society),
    "request": lambda society, shop: society.request_async("cy", "shop", "1"),
    "eval": lambda society, shop: shop.environment("ann").eval_async("(add! 1)"),
    "call": lambda society, shop: shop.environment("ann").call_async("add!", 1),
    "visit": visit,
}


@pytest.mark.parametrize("call", CALLS)
def test_other_turns_run_while_an_async_call_waits_for_its_commit(start, call):
    async def main():
        with HeldCommits(society) as commits:
            first = asyncio.create_task(CALLS[call](society, shop))
            await commits.begun()
            second = asyncio.create_task(society.ask_async(order("(note) (add! 10)", "bob")))
            await has_run.wait()
            assert not first.done()
            assert not second.done()
            commits.release()
            await asyncio.gather(first, second)

    has_run = asyncio.Event()
    society, shop = start(grants={"note": has_run.set})
    tell(society, "(add! 5)")
    asyncio.run(main())
    restarted, _ = start(grants={"note": has_run.set})
    assert [tell(restarted, "total"), tell(restarted, "total", "bob")] == [5 if call == "request" else 6, 10]


def test_a_long_run_awaits_each_of_its_commits(start, monkeypatch):
    async def main():
        with HeldCommits(society) as commits:
            commits.release()
            return await society.run_async(), commits.count

    monkeypatch.setattr("strobe.agents.runtime.worker.MOST_UNFLUSHED", 4)
    society, _ = start()
    for _ in range(10):
        society.send(order("(add! 1)"))
    replies, commits = asyncio.run(main())
    assert contents(replies) == [str(total) for total in range(1, 11)]
    assert commits > 2


def test_the_turns_that_end_during_a_commit_share_the_next(start):
    async def main():
        with HeldCommits(society) as commits:
            calls = [asyncio.create_task(society.ask_async(order("(add! 1)")))]
            await commits.begun()
            for _ in range(5):
                calls.append(asyncio.create_task(society.ask_async(order("(add! 1)"))))
                await asyncio.sleep(0)
            assert shop.conversations() == [("ann", None)]
            commits.release()
            return [reply.value for reply in await asyncio.gather(*calls)], commits.count

    society, shop = start(memory_budget=0)
    assert asyncio.run(main()) == ([1, 2, 3, 4, 5, 6], 2)
    assert tell(start()[0], "total") == 6


def test_a_reply_does_not_tell_of_what_is_not_yet_durable(start):
    async def main():
        with HeldCommits(society) as commits:
            writer = asyncio.create_task(society.ask_async(order("(add! 1)")))
            await commits.begun()
            reader = asyncio.create_task(society.ask_async(order("total")))
            later = asyncio.create_task(society.ask_async(order("(add! 1)")))
            await asyncio.sleep(0)
            commits.release(failing=1)
            return await asyncio.gather(writer, reader, later, return_exceptions=True)

    society, _ = start()
    tell(society, "(add! 5)")
    assert [type(each) for each in asyncio.run(main())] == [strobe.StoreError] * 3
    assert [tell(society, "total"), tell(start()[0], "total")] == [5, 5]


def test_a_call_whose_commit_went_through_does_not_fail_with_the_next(start):
    async def main():
        with HeldCommits(society) as commits:
            first = asyncio.create_task(society.ask_async(order("(add! 1)")))
            await commits.begun()
            commits.release(failing=2)
            # The loop cannot wake the first call while this waits.
            with ThreadPoolExecutor(1) as pool, pytest.raises(strobe.StoreError):
                pool.submit(tell, society, "(add! 10)").result(60)
            return (await first).value

    society, _ = start()
    assert [asyncio.run(main()), tell(society, "total")] == [1, 1]


def test_a_served_message_leaves_only_after_its_own_commit(start):
    async def main():
        sent = asyncio.Queue()
        with HeldCommits(society) as commits:
            serving = asyncio.create_task(host_of(society).serve(sent.put_nowait))
            await commits.begun()
            host_of(society).without_sync(society.send, strobe.Message("inform", sender="shop", receiver="bob"))
            assert sent.empty()
            commits.allow_one()
            assert (await sent.get()).content == "1"
            await commits.begun()
            assert sent.empty()
            commits.release()
            assert (await sent.get()).receiver == "bob"
        society.close()
        await serving

    society, _ = start()
    society.send(order("(add! 1)"))
    asyncio.run(main())


def test_a_commit_outlasts_its_cancelled_caller_and_closing_waits_for_it(start):
    async def main():
        call = asyncio.create_task(society.ask_async(order("(add! 1)")))
        await commits.begun()
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call

    society, _ = start()
    with HeldCommits(society) as commits:
        asyncio.run(main())
        commits.release()
        society.close()
    assert tell(start()[0], "total") == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda society: tell(society, "(add! 1)"),
        lambda society: society.send(order("1")),
        lambda society: society.request("cy", "shop", "1", wait=False),
        lambda society: society.directory.register("shop", "tea"),
    ],
)
def test_other_turns_run_while_a_thread_waits_for_its_commit(start, call):
    has_run = Event()
    society, _ = start(grants={"note": has_run.set})
    with ThreadPoolExecutor(2) as pool, HeldCommits(society) as commits:
        first = pool.submit(call, society)
        asyncio.run(commits.begun())
        second = pool.submit(tell, society, "(note) (add! 10)", "bob")
        assert has_run.wait(60)
        commits.release()
        first.result(60)
        assert second.result(60) == 10


def test_a_conversation_in_flight_is_counted_once(start):
    society, _ = start(max_conversations=2)
    store, is_written, may_return = store_of(society), Event(), Event()
    commit, count = store.commit, store.count

    def linger(*arguments):
        commit(*arguments)
        is_written.set()
        assert may_return.wait(60)

    store.commit = linger
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(tell, society, "1")
        assert is_written.wait(60)
        with kernel_of(society).lock:
            kernel_of(society).journal.archive.forget_counts()
            may_return.set()
            assert kernel_of(society).journal.archive.count(kernel_of(society).agents["shop"]) == 1
        assert (first.result(60), count("conversation", "shop")) == (1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_buffer_reads_as_a_table_whatever_is_in_flight_or_interrupted(location, seed):
    def commit(*arguments):
        if (luck := chance.random()) > 0.2:
            real_commit(*arguments)
        if luck < 0.4:
            raise KeyboardInterrupt

    def write(flush):
        try:
            flush.write()
        except KeyboardInterrupt:
            assert not flush.is_written

    chance, table, keys = random.Random(seed), {}, [Key("piece", "shop", "", name) for name in "abcd"]
    with closing(open_store(location)) as store:
        buffer, real_commit = WriteBuffer(store, pytest.fail), store.commit
        store.commit = commit
        for step in range(300):
            key, data, action = chance.choice(keys), chance.choice([None, b"%d" % step]), chance.randrange(5)
            if action < 3:
                # Half of the records are written with their revisions.
                buffer.put(key, ANYTHING, data) if key in keys[:2] else buffer.overwrite(key, data)
                table[key] = data
            elif buffer.is_behind:
                flush = buffer.begin_flush()
                if action == 4:
                    write(flush)
            assert {key: (record := buffer.read(key)) and record.data for key in table} == table
        while buffer.is_behind:
            write(buffer.begin_flush())
            buffer.end_flush()
        assert {key: (record := store.read(key)) and record.data for key in table} == table


@pytest.mark.parametrize("seed", range(2))
def test_threads_and_tasks_on_a_failing_store_apply_each_order_once(start, seed):
    def unreliable(*arguments):
        if (luck := chance.random()) > 0.1:
            commit(*arguments)
        if luck < 0.2:
            raise strobe.StoreError("the connection was lost")

    async def insist(client, is_async):
        for number in range(15):
            message = order("(shared-set! 'n (+ 1 (shared-ref 'n))) (add! 1)", f"p{client}", id=str(number))
            for _ in range(1000):
                with suppress(strobe.StoreError):
                    reply = await society.ask_async(message) if is_async else society.ask(message)
                    if reply.performative != "failure":
                        break
            assert reply.value == number + 1

    async def clients(first):
        await asyncio.gather(*(insist(first + each, first > 0) for each in range(3)))

    chance, (society, _) = random.Random(seed), start(shared={"n": 0}, memory_budget=0)
    commit, store_of(society).commit = store_of(society).commit, unreliable
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda first: asyncio.run(clients(first)), (0, 3, 6)))
    assert start(shared={"n": 0})[1].shared["n"] == 9 * 15


@needs_fork
@forks_with_threads
def test_a_child_that_is_forked_during_a_commit_is_refused_and_can_close(start):
    society, _ = start()
    with ThreadPoolExecutor(1) as pool, HeldCommits(society) as commits:
        reply = pool.submit(tell, society, "(add! 1)")
        asyncio.run(commits.begun())
        if not (child := os.fork()):
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(60)
                with pytest.raises(strobe.StoreError, match="forked"):
                    tell(society, "total")
                society.close()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        commits.release()
        assert reply.result(60) == 1
    assert tell(start()[0], "total") == 1
