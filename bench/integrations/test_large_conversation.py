"""What a small caller of an MCP server waits while another's call reads or writes a 50 MB conversation in the store."""

import asyncio
import statistics
import subprocess
import sys
import time
from contextlib import asynccontextmanager

import pytest

from bench.conftest import ROOT
from bench.report import duration

# In many small objects, which take the longest to read and to write.
FILL = "(define rows (map (lambda (n) (list n (make-string 50 #\\a))) (iota {count})))"
BYTES_A_ROW = 288
CALLS = {
    "eval": {"source": "(set! n (+ n 1))"},
    "query": {"goal": "true"},
    "bindings": {},
    "fork": {"new_conversation": "copy"},
    "undo": {},
    "close": {},
}


@asynccontextmanager
async def server_in(folder):
    """Gives a function that calls a tool of a new server, and gives the seconds that it took."""
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    command = [sys.executable, "-m", "strobe", "serve", str(folder / "shop.scm"), "--mcp", "--port", "0"]
    command += ["--store", str(folder / "shop.db"), "--memory", str(1 << 29), "--fuel", str(1 << 40)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            async with (
                httpx2.AsyncClient(trust_env=False, timeout=600) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):

                async def call(tool, conversation, **arguments):
                    start = time.perf_counter()
                    result = await client.call_tool(tool, {"conversation": conversation, **arguments})
                    assert not result.is_error, result.content
                    return time.perf_counter() - start

                yield call
        finally:
            server.terminate()


async def measure(folder, tool, size):
    """Gives the seconds of the large call, and of each small one alone and beside it."""
    async with server_in(folder) as call:
        await call("eval", "large", source=FILL.format(count=size // BYTES_A_ROW))
        await call("eval", "large", **CALLS["eval"])
    async with server_in(folder) as call:
        await call("query", "small", goal="true")  # which loads Prolog
        alone = [await call("eval", "small", **CALLS["eval"]) for _ in range(100)]
        large = asyncio.create_task(call(tool, "large", **CALLS[tool]))
        beside = [await call("eval", "small", **CALLS["eval"])]
        while not large.done():
            beside.append(await call("eval", "small", **CALLS["eval"]))
        return await large, alone, beside


@pytest.mark.parametrize("tool", CALLS)
def test_a_small_caller_beside_a_large_conversation(figure, full, tmp_path, tool):
    (tmp_path / "shop.scm").write_text("(define n 0)")
    megabytes = 50 if full else 5
    large, alone, beside = asyncio.run(measure(tmp_path, tool, megabytes * 1_000_000))
    medians = (
        f"median {duration(statistics.median(beside))} of {len(beside)}, alone {duration(statistics.median(alone))}"
    )
    name = f"Slowest small call beside {tool} of {megabytes} MB, after a restart"
    figure(name, 1000 * max(beside), " ms", f"{medians}; the large call {duration(large)}")
