"""The peers of `strobe serve`: each SDK's server around a handler that does nothing."""

import asyncio
import os
import sys
from uuid import uuid4

import uvicorn

from strobe.serve.listening import Listening

ANSWER = "0"


def mcp_server():
    from mcp.server.mcpserver import MCPServer

    async def idle(conversation: str, source: str) -> str:
        return ANSWER

    server = MCPServer("idle", log_level=None, subscriptions=False)
    server.add_tool(idle, name="eval", structured_output=False)
    return server


def a2a_app(url):
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")  # as `strobe serve` does
    from a2a.server.agent_execution import AgentExecutor
    from a2a.server.request_handlers import DefaultRequestHandler
    from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
    from a2a.server.tasks import InMemoryTaskStore
    from a2a.types import Message, Part, Role
    from starlette.applications import Starlette

    import strobe
    from strobe.agents.society import host_of
    from strobe.serve.a2a.card import make_card

    class Idle(AgentExecutor):
        async def execute(self, context, event_queue):
            fields = {"message_id": str(uuid4()), "context_id": context.context_id, "role": Role.ROLE_AGENT}
            await event_queue.enqueue_event(Message(parts=[Part(text=ANSWER)], **fields))

        async def cancel(self, context, event_queue):
            raise NotImplementedError

    society = strobe.Society()
    card = make_card(host_of(society).definition(society.agent("idle")), url, needs_token=False)
    handler = DefaultRequestHandler(Idle(), InMemoryTaskStore(), card)
    return Starlette(routes=create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/"))


def main(protocol):
    if protocol == "stdio":
        # Strobe's lines are a little quicker than the SDK's, which would hide the cost of the tool.
        from strobe.serve.mcp.server import serve_stdio
        from strobe.serve.mcp.stdio import reserved_output

        (server := mcp_server()).streamable_http_app()  # which is the public way to its low-level server
        with reserved_output() as output:
            asyncio.run(serve_stdio(server.session_manager.app, output))
        return
    listening = Listening("127.0.0.1", 0, has_tokens=False)
    listener = listening.listen()
    url = listening.url(listener, "/" if protocol == "a2a" else "/mcp")
    app = (
        a2a_app(url) if protocol == "a2a" else mcp_server().streamable_http_app(stateless_http=True, json_response=True)
    )
    print(f"idle is at {url}", flush=True)
    config = uvicorn.Config(
        app, http="h11", log_config=None, access_log=False, proxy_headers=False, server_header=False
    )
    asyncio.run(uvicorn.Server(config).serve([listener]))


if __name__ == "__main__":
    main(sys.argv[1])
