"""One agent on MCP: its tools on HTTP, or on standard input until that ends or a signal says to stop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, BinaryIO, cast

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from strobe.integrations.conversations import ANONYMOUS
from strobe.serve.approvals import resuming
from strobe.serve.mcp.cancellation import Cancellation
from strobe.serve.mcp.dispatch import make_server
from strobe.serve.mcp.stdio import Wire, reserved_output
from strobe.serve.mcp.tools import Tools
from strobe.serve.outbox import Outbox
from strobe.serve.service import Service
from strobe.serve.signals import stop_requests


class McpService(Service):
    PATH = "/mcp"
    HAS_ADDRESS = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[list[Route]]:
        async with self._server() as server:
            # There are no sessions to bound, to steal or to lose in a restart. The gate checks Host and Origin.
            server.streamable_http_app(
                streamable_http_path=self.PATH,
                stateless_http=True,
                json_response=True,
                max_request_body_size=self.settings.max_size,
                transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            )
            async with server.session_manager.run():
                yield [Route(self.PATH, Cancellation(server.session_manager.handle_request))]

    async def serve_stdio(self) -> None:
        with reserved_output() as output:
            async with self._server() as server:
                await serve_stdio(server, output)

    @asynccontextmanager
    async def _server(self) -> AsyncIterator[Server[Any]]:
        outbox = Outbox(self.society, self.agent, self.settings.tokens or [ANONYMOUS], "MCP")
        async with self.delivering_to(outbox, outbox.undelivered, outbox.forget), resuming() as resumptions:
            tools = Tools(self.host, self.agent, outbox, resumptions, self.settings.max_size)
            yield make_server(self.host, self.agent, tools)


async def serve_stdio(server: Server[Any], output: BinaryIO) -> None:
    with stop_requests() as stop:
        wire = Wire(output)
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: wire.stop())
        try:
            async with stdio_server(cast(Any, wire), cast(Any, wire)) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            stopping.cancel()
