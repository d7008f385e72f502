"""`/healthz`, and the check of a store behind it."""

import asyncio
import os
import signal
import sqlite3
import threading
from contextlib import closing

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.serve import health, rules
from strobe.store import open_store
from strobe.store.records import ANYTHING, Change, Key
from strobe.store.sql import SqlStore
from tests.serve.conftest import PATIENCE, SHOP, TOKENS
from tests.serve.test_mounting import PROTOCOLS, Client, mounted, run

UP, DOWN = (200, "ok\n"), (503, "unavailable\n")


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(health, "SECONDS_BETWEEN_CHECKS", 0)
    monkeypatch.setattr(health, "SECONDS_TO_ANSWER", PATIENCE)


@pytest.fixture
def shop(tmp_path):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("shop", SHOP)
        yield society


async def probe(client, protocol="mcp", **options):
    response = await client.get(f"/{protocol}/healthz", **options)
    return response.status_code, response.text


@pytest.mark.parametrize("tokens", [None, TOKENS])
def test_a_probe_needs_no_token_and_no_place_and_may_come_from_anywhere(tokens, monkeypatch):
    async def main():
        (society := strobe.Society()).agent("shop")
        client = Client(mounted(society, tokens=tokens), client=("192.0.2.1", 1))
        for protocol in PROTOCOLS:
            assert await probe(client, protocol, headers={"Host": "192.0.2.7:80", "Via": "proxy"}) == UP
            assert (await client.head(f"/{protocol}/healthz")).status_code == 200
            assert (await client.post(f"/{protocol}/healthz")).status_code == 405
            assert (await client.get(f"/{protocol}/metrics")).status_code == (401 if tokens else 403)
        society.close()
        assert await probe(client) == DOWN

    monkeypatch.setattr(rules, "MAX_WAITING", 0)
    run(main())


def test_the_probes_of_all_mounts_share_one_check(shop, monkeypatch, eager):
    async def main():
        client = Client(mounted(shop))
        for _ in range(2):
            assert await asyncio.gather(*(probe(client, each) for each in PROTOCOLS * 10)) == [UP] * 30

    checks = []
    monkeypatch.setattr(health, "SECONDS_BETWEEN_CHECKS", PATIENCE)
    monkeypatch.setattr(SqlStore, "check", lambda _: checks.append(1))
    run(main())
    assert checks == [1]


def test_a_store_that_hangs_is_down_until_it_answers(shop, monkeypatch, eager, caplog):
    async def main():
        client = Client(mounted(shop))
        monkeypatch.setattr(health, "SECONDS_TO_ANSWER", 0.01)
        assert [await probe(client) for _ in range(3)] == [DOWN] * 3
        page = (await client.get("/mcp/metrics")).text
        assert "strobe_store_up 0.0" in page and "strobe_conversations{" not in page
        assert len(checks) <= 1
        monkeypatch.setattr(health, "SECONDS_TO_ANSWER", PATIENCE)
        answers.set()
        assert await probe(client) == UP

    answers, checks = threading.Event(), []
    monkeypatch.setattr(SqlStore, "check", lambda _: (checks.append(1), answers.wait(PATIENCE)))
    run(main())
    assert caplog.messages == ["the store is down: it has not answered in 0.01 seconds", "the store is up again"]


def test_a_file_that_is_moved_replaced_or_locked(shop, tmp_path, monkeypatch, eager, caplog):
    async def main():
        client = Client(mounted(shop))
        assert await client.eval("(add! 1)") == "1"
        path.rename(tmp_path / "moved")
        assert await probe(client) == DOWN
        path.touch()
        assert await probe(client) == DOWN
        (tmp_path / "moved").rename(path)
        assert await probe(client) == UP
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert await probe(client) == DOWN
        assert await probe(client) == UP
        assert await client.eval("(add! 1)") == "2"

    path = tmp_path / "shop.db"
    monkeypatch.setattr("strobe.store.sqlite.SECONDS_TO_CHECK", 0)
    run(main())
    assert [line.rpartition(": ")[2] for line in caplog.messages[::2]] == [os.strerror(2), "database is locked"]


def test_a_file_that_is_overwritten(shop, tmp_path):
    shop.ask(strobe.Message("order", sender="ann", receiver="shop", content="(add! 1)"))
    with closing(sqlite3.connect(tmp_path / "shop.db")) as other:
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    host_of(shop).check_store()
    (tmp_path / "shop.db").write_bytes(b"x" * 8192)
    with pytest.raises(strobe.StoreError):
        host_of(shop).check_store()


def test_a_full_store_is_down_from_a_failed_commit_until_it_has_room(tmp_path):
    with closing(open_store(tmp_path / "shop.db")) as store:
        store._query("PRAGMA max_page_count = 1")
        with pytest.raises(strobe.StoreError, match="full"):
            store.commit([Change(Key("shared", "shop", "", "stock"), ANYTHING, bytes(20_000))], 1)
        with pytest.raises(strobe.StoreError, match="full"):
            store.check()
        store._query("PRAGMA max_page_count = 1000")
        store.check()
        assert store._query("SELECT * FROM strobe_bases") == []


def test_a_database_that_refuses_or_only_reads(postgres_server, postgres_url, eager):
    def alter(change):
        postgres_server.execute(f"ALTER DATABASE {(name := postgres_url.rpartition('/')[2])} {change}")
        postgres_server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])

    async def main():
        client = Client(mounted(society))
        for fault, repair in [
            ("ALLOW_CONNECTIONS false", "ALLOW_CONNECTIONS true"),
            ("SET default_transaction_read_only = on", "RESET ALL"),
        ]:
            alter(fault)
            while await probe(client) != DOWN:  # A connection takes a moment to end.
                pass
            alter(repair)
            while await probe(client) != UP:
                pass
        assert await client.eval("(add! 1)") == "1"

    with strobe.Society(store=postgres_url) as society:
        society.agent("shop", SHOP)
        run(main())


@pytest.mark.parametrize("use", [lambda store: store.check(), lambda store: store.read(Key("shared", "", "", ""))])
def test_a_frozen_connection_is_given_up(postgres_url, monkeypatch, use):
    with closing(open_store(postgres_url)) as store:
        ((process,),) = store._query("SELECT pg_backend_pid()")
        os.kill(process, signal.SIGSTOP)
        try:
            with monkeypatch.context() as patch, pytest.raises(strobe.StoreError, match="has not answered"):
                patch.setattr("strobe.store.postgres.SECONDS_TO_CHECK", -1)
                patch.setattr("strobe.store.postgres.SECONDS_TO_READ", 0)
                use(store)
            use(store)
        finally:
            os.kill(process, signal.SIGCONT)
