"""The most that a server's process grows while callers try to pass its total."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bench.conftest import ROOT

PAUSE = "(do ((i 0 (+ i 1))) ((= i 5000000)))"
# These first fill the kept turns, with values that their conversations no longer hold.
AFTER_CHURN = "large calls at once, after many kept turns"
CHURN = [
    "(define box (vector 0))",
    *["(vector-set! box 0 (make-bytevector (quotient {size} 4) 1))"] * 4,
    "(vector-set! box 0 0)",
]
# How many calls, whether they are made at once, and a program that comes to hold about `size` bytes.
WORKLOADS = {
    "large calls one after another": (24, False, "(define v (make-bytevector {size} 1))"),
    "large calls at once": (24, True, f"(define v (make-bytevector {{size}} 1)) {PAUSE}"),
    "large calls at once, in small objects": (24, True, f"(define v (make-list (quotient {{size}} 32) 1)) {PAUSE}"),
    AFTER_CHURN: (24, True, f"(define v (make-bytevector {{size}} 1)) {PAUSE}"),
    "calls at once that grow slowly": (
        500,
        True,
        "(define v (do ((i 0 (+ i 256)) (v (list) (cons i v))) ((> i {size}) v)))",
    ),
}


def status(pid, field):
    return int(re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) << 10


async def call_all(url, earlier, source, calls, is_concurrent):
    """Runs the program in each conversation, then uses each again, and gives how many calls succeeded."""
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async with (
        httpx2.AsyncClient(trust_env=False, timeout=600, limits=httpx2.Limits(max_connections=None)) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):

        async def call(number, source, is_concurrent):
            async with asyncio.Lock() if is_concurrent else one_at_a_time:
                return await client.call_tool("eval", {"conversation": str(number), "source": source})

        one_at_a_time = asyncio.Lock()
        for number in range(calls):
            for each in earlier:
                assert not (await call(f"earlier-{number}", each, False)).is_error
        results = await asyncio.gather(*(call(number, source, is_concurrent) for number in range(calls)))
        await asyncio.gather(*(call(number, PAUSE, True) for number in range(min(calls, 24))))
        assert not (await call("small", "(define x 1)", False)).is_error
        return sum(not each.is_error for each in results)


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="resident size is read from /proc")
@pytest.mark.parametrize("has_store", [False, True])
@pytest.mark.parametrize("workload", WORKLOADS)
def test_server_memory(figure, full, tmp_path, workload, has_store):
    total, (calls, is_concurrent, source) = 1 << (30 if full else 27), WORKLOADS[workload]
    (tmp_path / "empty.scm").write_text("")
    command = [sys.executable, "-m", "strobe", "serve", str(tmp_path / "empty.scm"), "--mcp", "--port", "0"]
    command += ["--max-memory", str(total), "--memory", str(total // 8), "--seconds", "600"]
    command += ["--store", str(tmp_path / "store.db")] * has_store
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            before = status(server.pid, "VmRSS")
            earlier = [each.format(size=total // 11) for each in CHURN if workload == AFTER_CHURN]
            kept = asyncio.run(call_all(url, earlier, source.format(size=total // 11), calls, is_concurrent))
            growth = status(server.pid, "VmHWM") - before
        finally:
            server.terminate()
    assert kept > 0
    name = f"{calls} {workload}{', with a store' * has_store}: peak growth over the total"
    figure(name, growth / total, "×", f"{growth >> 20:,} MiB of {total >> 20:,}; {kept} calls kept", at_most=1.5)
