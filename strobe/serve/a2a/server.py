"""One agent on A2A: joins the SDK's routes to its society."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote

from a2a.auth.user import User
from a2a.server.context import ServerCallContext
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.routes.common import DefaultServerCallContextBuilder, StarletteUser
from a2a.types import AgentCard
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.authentication import SimpleUser
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from strobe.faults import logger_named, logs_content
from strobe.integrations.conversations import ANONYMOUS
from strobe.serve.a2a.card import make_card
from strobe.serve.a2a.executor import Executor
from strobe.serve.a2a.handler import Handler
from strobe.serve.a2a.tasks import Tasks
from strobe.serve.application import MOUNT
from strobe.serve.approvals import resuming
from strobe.serve.gate import CALLER
from strobe.serve.outbox import Outbox
from strobe.serve.service import Service

REQUEST = "strobe.request"


class Callers(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state[REQUEST] = request
        return context

    def build_user(self, request: Request) -> User:
        return StarletteUser(SimpleUser(request.scope[CALLER]))


class A2aService(Service):
    PATH = "/"
    PUBLIC = (AGENT_CARD_WELL_KNOWN_PATH,)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[list[Route]]:
        settings = self.settings
        card = make_card(self.definition, settings.address or self.PATH, bool(settings.tokens))
        outbox = Outbox(self.society, self.agent, settings.tokens or [ANONYMOUS], "A2A")
        executor, tasks = Executor(self.society, self.agent, outbox, settings.max_size), Tasks(self.host, self.agent)
        cards = create_agent_card_routes(card) if settings.address else [_card_at_the_mount(card)]
        delivering = self.delivering_to(outbox, outbox.undelivered, executor.forget, tasks.forget)
        async with delivering, resuming() as resumptions:
            handler = Handler(executor, tasks, resumptions, card, self._card_for)
            try:
                yield [*create_jsonrpc_routes(handler, self.PATH, Callers(), True), *cards]
            finally:
                await handler.aclose()

    async def _card_for(self, _: AgentCard, context: ServerCallContext) -> AgentCard:
        url = self.settings.address or _url_of_mount(context.state[REQUEST])
        return make_card(self.definition, url, bool(self.settings.tokens), context.user.user_name)


def _card_at_the_mount(card: AgentCard) -> Route:
    """Returns a route that gives each caller the card with the URL by which that caller reached it."""

    async def get(request: Request) -> Response:
        (own := AgentCard()).CopyFrom(card)
        for interface in own.supported_interfaces:
            interface.url = _url_of_mount(request)
        response: Response = await create_agent_card_routes(own)[0].endpoint(request)
        return response

    return Route(AGENT_CARD_WELL_KNOWN_PATH, get)


def _url_of_mount(request: Request) -> str:
    return str(request.url.replace(path=f"{quote(request.scope[MOUNT])}/", query=""))


def _shorten_bad_request(record: logging.LogRecord) -> bool:
    """Keeps one line of what the SDK logs for a caller's mistake, and drops the traceback and what it quotes."""
    if record.exc_info and isinstance(error := record.exc_info[1], UnicodeError):
        record.msg, record.args, record.exc_info = "refused a request: %s", (error,), None
    if str(record.msg).startswith("Request Error") and isinstance(record.args, tuple) and not logs_content():
        record.msg, record.args = "refused a request with the JSON-RPC code %s", record.args[1:2]
    return not (record.exc_info and str(record.msg).startswith("Failed to"))


for _name in ("a2a.server.routes.jsonrpc_dispatcher", "a2a.compat.v0_3.jsonrpc_adapter"):
    logging.getLogger(_name).addFilter(_shorten_bad_request)
    logger_named(_name)
