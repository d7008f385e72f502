"""What metrics and the log of turns add to a served call, beside the same mount of a society that nothing observes.

Calls go straight to the ASGI application, so no client, socket or store hides the cost. The two sides take turns call
by call, and the figure is the median of those pairs' ratios.
"""

import asyncio
import gc
import json
import operator
import statistics
import time
from unittest.mock import patch

import pytest

import strobe
from bench.integrations.test_adapters import PROGRAM, SHOP, TURNS
from bench.report import duration
from strobe.serve import asgi

HEADERS = [(b"host", b"localhost"), (b"content-type", b"application/json"), (b"accept", b"application/json")]


async def request(app, method, path, body=b""):
    headers = [*HEADERS, (b"a2a-version", b"1.0"), (b"content-length", b"%d" % len(body))]
    scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": headers}
    unread, answer = [{"type": "http.request", "body": body}], []

    async def receive():
        return unread.pop() if unread else await asyncio.Future()

    async def send(message):
        answer.append(message.get("body", b""))

    await app({**scope, "client": ("127.0.0.1", 1)}, receive, send)
    return b"".join(answer)


async def rpc(app, method, params):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    return json.loads(await request(app, "POST", "/", body))["result"]


async def by_mcp(app, conversation, number):
    arguments = {"conversation": conversation, "source": PROGRAM}
    return (await rpc(app, "tools/call", {"name": "eval", "arguments": arguments}))["content"][0]["text"]


async def by_a2a(app, conversation, number):
    message = {"messageId": str(number), "contextId": conversation, "role": "ROLE_USER", "parts": [{"text": PROGRAM}]}
    return (await rpc(app, "SendMessage", {"message": message}))["message"]["parts"][0]["text"]


CALLS = {"mcp": by_mcp, "a2a": by_a2a}


def mount(protocol):
    (society := strobe.Society()).agent("shop", SHOP)
    return asgi(society, protocol=protocol)


async def paired_times(protocol, calls):
    with patch.object(strobe.Society, "observe"):
        unobserved = mount(protocol)
    async with mount(protocol) as observed, unobserved:
        apps, times = (observed, unobserved), ([], [])
        gc.collect()
        for number in range(calls):
            conversation, earlier = divmod(number, TURNS)
            for side in (0, 1) if conversation % 2 else (1, 0):
                start = time.perf_counter()
                answer = await CALLS[protocol](apps[side], f"customer-{conversation}", number)
                times[side].append(time.perf_counter() - start)
                assert answer == str(earlier + 1)
        for app, counted in zip(apps, (calls, 0), strict=True):
            page = (await request(app, "GET", "/metrics")).decode()
            assert f'strobe_turns_total{{agent="shop",outcome="committed"}} {counted}.0\n' in page
    return times


@pytest.mark.parametrize("protocol", CALLS)
def test_metrics(benchmark, figure, full, protocol):
    calls = TURNS * (500 if full else 30)
    observed, unobserved = benchmark.pedantic(lambda: asyncio.run(paired_times(protocol, calls)), rounds=1)
    ratio = statistics.median(map(operator.truediv, observed, unobserved))
    detail = f"median {duration(statistics.median(observed))}; unobserved {duration(statistics.median(unobserved))}"
    figure(f"{protocol.upper()} call, time that metrics add", 100 * (ratio - 1), "%", detail, at_most=5)
