"""A caller's trace context reaches the turn by every protocol, and a FIPA reply carries it on."""

import asyncio
import json

import pytest

import strobe

pytest.importorskip("opentelemetry.sdk", reason="needs OpenTelemetry's SDK")

from strobe.integrations.opentelemetry import instrument
from tests.serve.test_monitor import over_stdio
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


APPLICATION = """
import strobe
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter
from strobe.integrations.opentelemetry import instrument

provider = TracerProvider()
exporter = ConsoleSpanExporter(formatter=lambda span: f"span {span.context.trace_id} {span.name}\\n")
provider.add_span_processor(BatchSpanProcessor(exporter))
society = strobe.Society()
society.agent("shop", grants={"stock": lambda: 3})
instrument(society, provider)
"""


def test_on_standard_input_spans_have_their_callers_trace_and_stay_out_of_the_protocol(tmp_path):
    (tmp_path / "app.py").write_text(APPLICATION)
    call = {"name": "eval", "arguments": {"conversation": "c", "source": "(stock)"}}
    ended = over_stdio(tmp_path, "app:society", call={**call, "_meta": {"traceparent": traceparent(7)}})
    assert [json.loads(line)["id"] for line in ended.stdout.splitlines()] == [1, 2]
    assert ended.stderr.splitlines() == ["span 7 execute_tool stock", "span 7 invoke_agent shop"]
