"""One agent on A2A: joins the SDK's routes to its society, starts them and stops them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from a2a.auth.user import User
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.routes.common import DefaultServerCallContextBuilder, StarletteUser
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.applications import Starlette
from starlette.authentication import SimpleUser
from starlette.requests import Request
from starlette.types import ASGIApp

from strobe.agents.agent import Agent
from strobe.agents.society import Society, host_of
from strobe.integrations.conversations import ANONYMOUS
from strobe.serve import asgi
from strobe.serve.a2a.card import make_card
from strobe.serve.a2a.executor import Executor, RecentTasks
from strobe.serve.a2a.outbox import Outbox
from strobe.serve.a2a.retries import RepeatableContexts
from strobe.serve.access import Access, BadSetting
from strobe.serve.erasures import following_erasures
from strobe.serve.undelivered import Undelivered

PATH = "/"


class Callers(DefaultServerCallContextBuilder):
    def build_user(self, request: Request) -> User:
        return StarletteUser(SimpleUser(request.scope[asgi.CALLER]))


async def serve(
    society: Society, agent: Agent, access: Access, address: str | None, max_size: int, announce: Callable[[str], None]
) -> None:
    _check_address(address, access)
    if agent.name in (access.tokens or (ANONYMOUS,)):
        raise BadSetting(f"{agent.name!r} is the name of a caller: give the agent another with --name")

    def make_app(url: str) -> ASGIApp:
        card = make_card(host_of(society).definition(agent), address or url, bool(access.tokens))
        outbox = Outbox(society, agent, Undelivered(society))
        executor = Executor(society, agent, outbox, max_size)
        tasks = RecentTasks()
        handler = DefaultRequestHandler(executor, tasks, card, request_context_builder=RepeatableContexts())

        def forget(caller: str) -> None:
            executor.forget(caller)
            tasks.forget(caller)

        @asynccontextmanager
        async def lifespan(_app: Starlette) -> AsyncIterator[None]:
            # It runs the turns that no request starts, such as that of a question whose time is up.
            delivering = asyncio.create_task(host_of(society).serve(outbox.send))
            with following_erasures(host_of(society), agent, forget):
                yield
            await handler.aclose()
            delivering.cancel()
            with suppress(asyncio.CancelledError):
                await delivering

        routes = create_agent_card_routes(card) + create_jsonrpc_routes(handler, PATH, Callers(), True)
        app = Starlette(routes=routes, lifespan=lifespan)
        return asgi.Gate(
            app, access, host_of(society).pool, max_size, public=[AGENT_CARD_WELL_KNOWN_PATH], address=address
        )

    await asgi.serve(access, PATH, make_app, lambda url: announce(address or url))


def _check_address(address: str | None, access: Access) -> None:
    if address is None:
        if access.host.is_unspecified:
            raise BadSetting(f"callers cannot connect to {access.host}: give this server's own URL as --address")
        return
    with suppress(ValueError):
        if (parts := urlsplit(address)).scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    raise BadSetting(f"--address must be an http or https URL, not {address!r}")


def _shorten_bad_request(record: logging.LogRecord) -> bool:
    """Keeps one line of what the SDK logs for a caller's mistake, and drops the traceback."""
    if record.exc_info and isinstance(error := record.exc_info[1], UnicodeError):
        record.msg, record.args, record.exc_info = "refused a request: %s", (error,), None
    return not (record.exc_info and str(record.msg).startswith("Failed to"))


for _name in ("a2a.server.routes.jsonrpc_dispatcher", "a2a.compat.v0_3.jsonrpc_adapter"):
    logging.getLogger(_name).addFilter(_shorten_bad_request)
