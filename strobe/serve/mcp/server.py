"""The tools on either transport, until the input ends or a signal says to stop."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, cast

from mcp.server.mcpserver import MCPServer
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from strobe.environment import MemoryPool
from strobe.serve import asgi
from strobe.serve.access import Access
from strobe.serve.mcp.cancellation import Cancellation
from strobe.serve.mcp.stdio import Wire
from strobe.serve.signals import stop_requests

PATH = "/mcp"


async def serve_stdio(server: MCPServer[Any]) -> None:
    # `run_stdio_async` takes no streams, and this is the one public way to the server that does. Nothing listens.
    server.streamable_http_app()
    protocol = server.session_manager.app
    with (
        stop_requests() as stop,
        open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as output,
        redirect_stdout(sys.stderr),
    ):
        wire = Wire(output)
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: wire.stop())
        try:
            async with stdio_server(cast(Any, wire), cast(Any, wire)) as (incoming, outgoing):
                await protocol.run(incoming, outgoing, protocol.create_initialization_options())
        finally:
            stopping.cancel()


async def serve_http(
    server: MCPServer[Any], access: Access, pool: MemoryPool, max_size: int, announce: Callable[[str], None]
) -> None:
    # With no sessions there are none to bound, to steal or to lose in a restart. The gate checks Host and Origin.
    app = server.streamable_http_app(
        streamable_http_path=PATH,
        stateless_http=True,
        json_response=True,
        max_request_body_size=max_size,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    await asgi.serve(access, PATH, lambda _: asgi.Gate(Cancellation(app), access, pool, max_size), announce)
