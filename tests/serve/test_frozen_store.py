"""A PostgreSQL server that says nothing does not hold up a server's event loop."""

import asyncio
import os
import signal
import threading
from contextlib import contextmanager

import pytest

import strobe
from strobe.agents.model import Freshness
from strobe.agents.society import host_of
from strobe.serve import health
from strobe.store.sql import SqlStore
from tests.serve.conftest import SHOP
from tests.serve.test_health import DOWN, UP, probe
from tests.serve.test_mounting import Client, mounted, order, run


@pytest.fixture
def society(postgres_url):
    with strobe.Society(store=postgres_url) as earlier:
        shop = earlier.agent("shop", SHOP, environments="conversation")
        for name in ("mcp", "a2a", "queued"):
            for _ in range(60):  # so that the log has chunks
                earlier.ask(order("(add! 1)", "anonymous", conversation_id=name))
        assert shop.environment("anonymous", "mcp")["total"] == 60
    with strobe.Society(store=postgres_url) as society:
        society.agent("shop", SHOP, environments="conversation")
        yield society


@contextmanager
def frozen(server, url):
    query = "SELECT pid FROM pg_stat_activity WHERE datname = %s"
    processes = [server.process_id, *(pid for (pid,) in server.execute(query, [url.rpartition("/")[2]]))]
    try:
        for process in processes:
            os.kill(process, signal.SIGSTOP)
        yield
    finally:
        for process in processes:
            os.kill(process, signal.SIGCONT)


def test_calls_read_on_other_threads_and_without_the_lock(society, monkeypatch):
    def spy(store, work, **options):
        if threading.current_thread() is threading.main_thread() or lock.is_owned():
            blocking.append(work)
        return original(store, work, **options)

    async def main():
        client = Client(mounted(society))
        await client.eval("1", "first"), await client.order("1", "first")
        monkeypatch.setattr(SqlStore, "_run", spy)
        for name, total in [("mcp", 61), ("mcp", 62), ("new", 1)]:
            assert await client.eval("(add! 1)", name) == str(total)
        for name, total in [("a2a", 61), ("a2a", 62), ("other", 1)]:
            assert await client.order("(add! 1)", name) == [str(total)]
        assert await client.order("total", "a2a", performative="request") == ["62"]
        assert await client.tool("query", conversation="unknown", goal="true") == "true"
        for n in range(1, 4):
            await society.send_async(order(f"(set! total (+ {n} (* 10 total)))", "anonymous", conversation_id="queued"))
        await society.run_async()
        assert (await client.eval("total", "queued")).endswith("\n60123")
        monkeypatch.undo()

    original, blocking, lock = SqlStore._run, [], host_of(society)._kernel.lock
    monkeypatch.setattr("strobe.agents.storage.receipts.secrets.randbelow", lambda _: 1)
    run(main())
    assert blocking == []


def test_a_plain_call_in_the_loop_still_gets_a_reply_that_needs_a_read(society):
    async def main():
        await Client(mounted(society)).eval("1")
        question = strobe.Message("order", sender="dan", receiver="desk", content="(ask 'shop 'order '(add! 2))")
        assert society.ask(question).value == 2

    society.agent("desk", reach=["shop"])
    run(main())


def test_what_was_read_ahead_gives_way_to_a_later_commit(society):
    kernel = host_of(society)._kernel
    kernel.journal.be_prompt()
    shop, key = kernel.agents["shop"], ("anonymous", "mcp")
    (ahead := kernel.journal.archive.read_ahead(shop, key, Freshness.LATEST)).fetch()
    shop.facade.close(*key)
    assert ahead.run(lambda: host_of(society).find(shop.facade, key)) is None


def test_a_frozen_server_is_down_at_once_and_up_when_it_thaws(society, postgres_server, postgres_url, monkeypatch):
    async def main():
        client = Client(mounted(society))
        assert await client.order("(add! 1)", "a2a") == ["61"]
        with monkeypatch.context() as patch, frozen(postgres_server, postgres_url):
            patch.setattr("strobe.store.postgres.SECONDS_IF_PROMPT", 0.2)
            # It waits for its commit, which has no bound of its own.
            committing = asyncio.create_task(society.ask_async(order("(add! 1)", "anonymous", conversation_id="a2a")))
            assert await probe(client) == DOWN
            with pytest.raises(strobe.StoreError, match="has not answered"):
                await committing
            assert "the store failed" in await client.eval("(add! 1)", "mcp")
            assert "the store failed" in await client.tool("close", conversation="mcp")
        while await probe(client) != UP:
            await asyncio.sleep(0.01)
        assert await client.eval("(add! 1)", "mcp") == "61"

    monkeypatch.setattr(health, "SECONDS_BETWEEN_CHECKS", 0)
    run(main())
