"""The limits that stand before every protocol, at small sizes."""

import asyncio
from functools import partial

import pytest

pytest.importorskip("uvicorn", reason="needs the mcp or the a2a extra")
httpx = pytest.importorskip("httpx")

from strobe.environment import MemoryPool  # noqa: E402
from strobe.serve import rules  # noqa: E402
from strobe.serve.access import Access  # noqa: E402
from strobe.serve.gate import CALLER, Gate  # noqa: E402
from strobe.serve.keyed_lock import KeyedLock  # noqa: E402
from strobe.serve.tokens import Tokens  # noqa: E402
from tests.serve.conftest import TOKENS, bearer  # noqa: E402


def client_of(release, tokens=TOKENS, total=1 << 30, max_size=100, address=None):
    async def app(scope, receive, send):
        body = (await receive())["body"]
        await release.wait()
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": scope[CALLER].encode() + body})

    gate = Gate(app, Access(Tokens(tokens), address), MemoryPool(total), max_size)
    return httpx.AsyncClient(transport=httpx.ASGITransport(gate), base_url="http://localhost")


def test_requests_under_way_are_bounded_for_each_caller_and_for_all(monkeypatch):
    monkeypatch.setattr(rules, "MAX_WAITING_FROM_ONE", 2)
    monkeypatch.setattr(rules, "MAX_WAITING", 3)

    async def crowd():
        client = client_of(release := asyncio.Event())
        names = ["ann", "ann", "ann", "bob", "bob"]
        posts = [asyncio.create_task(client.post("/", headers=bearer(name))) for name in names]
        await asyncio.wait([posts[2], posts[4]], timeout=10)
        release.set()
        return [
            each.status_code for each in [*await asyncio.gather(*posts), await client.post("/", headers=bearer("ann"))]
        ]

    assert asyncio.run(crowd()) == [200, 200, 503, 200, 503, 200]


def test_large_requests_under_way_are_bounded_in_bytes_and_small_ones_still_pass():
    async def crowd():
        client = client_of(release := asyncio.Event(), total=1_000_000, max_size=100_000)
        post = partial(client.post, "/", headers=bearer("ann"))
        posts = [asyncio.create_task(post(content=b"x" * size)) for size in (100_000, 100_000, 100_000, 100)]
        assert "no memory left" in (await posts[2]).text
        release.set()
        return [each.status_code for each in [*await asyncio.gather(*posts), await post(content=b"x" * 100_000)]]

    assert asyncio.run(crowd()) == [200, 200, 503, 200, 200]


@pytest.mark.parametrize(("pause", "status"), [(0, 200), (60, 408)])
def test_a_body_in_pieces_must_arrive_in_time(monkeypatch, pause, status):
    monkeypatch.setattr(rules, "SECONDS_TO_READ", 0.01 if pause else 60)

    async def pieces():
        yield b" one"
        await asyncio.sleep(pause)
        yield b" two"

    (release := asyncio.Event()).set()
    response = asyncio.run(client_of(release).post("/", content=pieces(), headers=bearer("bob")))
    assert (response.status_code, response.text == "bob one two") == (status, status == 200)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:80", 200),
        ("[::1]:80", 200),
        ("LocalHost", 200),
        ("shop.test", 200),
        ("localhost.test", 403),
        ("[", 403),
    ],
)
def test_without_tokens_the_host_is_this_machine_or_the_address(host, status):
    (release := asyncio.Event()).set()
    client = client_of(release, {}, address="https://shop.test/")
    assert asyncio.run(client.post("/", headers={"Host": host})).status_code == status


def test_a_cancelled_call_passes_its_turn_on():
    async def order_of_entry():
        lock, entered = KeyedLock(), []

        async def visit(name):
            await lock.acquire("key")
            entered.append(name)
            lock.release("key")

        await lock.acquire("key")
        visits = [asyncio.create_task(visit(name)) for name in "abcd"]
        await asyncio.sleep(0)
        visits[1].cancel()  # while it waits
        lock.release("key")
        visits[0].cancel()  # as it is let in
        await asyncio.wait(visits, timeout=10)
        await asyncio.wait_for(visit("e"), 10)
        return entered

    assert asyncio.run(order_of_entry()) == ["c", "d", "e"]


@pytest.mark.parametrize("is_read", [True, False])
def test_a_long_reply_counts_against_the_total_until_it_is_read_or_given_up(monkeypatch, caplog, is_read):
    monkeypatch.setattr(rules, "SECONDS_TO_READ", 60 if is_read else 0.01)
    pool, reply, pieces = MemoryPool(1 << 30), bytes(range(256)) * 1000, []

    async def app(scope, receive, send):
        await send({"type": "http.response.body", "body": reply})

    async def receive():
        return {"type": "http.request"}

    async def send(message):
        assert pool.used >= len(reply)
        pieces.append(message)
        await asyncio.sleep(0 if is_read else 60)

    scope = {"type": "http", "path": "/", "method": "POST", "headers": [(b"host", b"localhost")]}
    asyncio.run(Gate(app, Access(Tokens()), pool, 100)(scope, receive, send))
    assert pool.used == 0
    assert (b"".join(each["body"] for each in pieces) == reply) == is_read
    assert [each["more_body"] for each in pieces] == ([True] * 3 + [False] if is_read else [True])
    assert ("stopped reading" in caplog.text) != is_read
