"""A caller's trace context reaches the turn by every protocol, and a FIPA reply carries it on."""

import asyncio

import pytest

import strobe

pytest.importorskip("opentelemetry.sdk", reason="needs OpenTelemetry's SDK")

from strobe.integrations.opentelemetry import instrument
from tests.serve.test_mounting import Client, mounted, run
from tests.spans import Spans


def traceparent(number):
    return f"00-{number:032x}-{number:016x}-01"


def test_each_request_has_its_own_parent(peer):
    spans, society = Spans(), strobe.Society()
    society.agent("shop", "")
    instrument(society, spans.provider)
    call = {"name": "eval", "arguments": {"conversation": "c", "source": "1"}}

    async def main():
        client = Client(mounted(society, allow=[peer.url]))
        client.headers["traceparent"] = traceparent(1)
        await client.rpc("/mcp/mcp", "tools/call", call)
        await client.rpc("/mcp/mcp", "tools/call", {**call, "_meta": {"traceparent": traceparent(2)}})
        for number in (3, 4):
            client.headers["traceparent"] = traceparent(number)
            await client.order("1")
        client.headers.update({"traceparent": traceparent(5), "tracestate": "a=b"})
        await client.fipa(peer.message("1"))
        headers, _ = await asyncio.to_thread(peer.next_request)
        client.headers["traceparent"] = "nonsense"
        await client.fipa(peer.message("1"))
        await asyncio.to_thread(peer.next_request)
        await client.order("1")
        await client.rpc("/mcp/mcp", "tools/call", {**call, "_meta": {"traceparent": 7}})
        return headers

    headers = run(main())
    assert [each.parent and each.parent.span_id for each in spans.ended] == [1, 2, 3, 4, 5, None, None, None]
    assert headers["traceparent"] == f"00-{5:032x}-{spans.ended[4].context.span_id:016x}-01"
    assert headers["tracestate"] == "a=b"
