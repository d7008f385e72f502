"""Cancels a call over HTTP when its client sends `notifications/cancelled` or drops the connection.

Without sessions the SDK serves each request alone, so it cannot tell which call a notification means.
"""

import asyncio
import json
import secrets
from collections import OrderedDict
from typing import Any

from anyio import CancelScope
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from strobe.serve.gate import CALLER, replaying

# The key, in a request's scope, of the cancel scope in which its tool must run.
CANCEL_SCOPE = "strobe.cancel_scope"
CLIENT_HEADER = "Mcp-Session-Id"
# How many cancellations are remembered, in case they have overtaken their calls on another connection.
MAX_EARLY = 1000

# The caller, the client and the request's id.
CallKey = tuple[str, str | None, int | str]


class Cancellation:
    """Stands behind the `Gate`, which has identified the caller and gives the body in one piece."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._calls: dict[CallKey, list[CancelScope]] = {}
        self._early: OrderedDict[int, None] = OrderedDict()  # the hashes of keys, which a caller can make long

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = (await receive())["body"]
        client = scope[CALLER], Headers(scope=scope).get(CLIENT_HEADER)
        match _parsed(body):
            case {"method": "tools/call", "id": int() | str() as request}:
                await self._call((*client, request), body, scope, receive, send)
                return
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as request}}:
                self._cancel((*client, request))
            case {"method": "initialize"}:
                send = _naming_the_client(send)
        await self._app(scope, replaying(body, receive), send)

    def _cancel(self, key: CallKey) -> None:
        calls, has_session = self._calls.get(key, []), key[1] is not None
        # A session never gives one id to two requests. Without one, two calls with a key may be two clients'.
        if has_session or len(calls) == 1:
            for call in calls:
                call.cancel()
        if has_session:
            self._early[hash(key)] = None
            if len(self._early) > MAX_EARLY:
                self._early.popitem(last=False)

    async def _call(self, key: CallKey, body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        scope[CANCEL_SCOPE] = call = CancelScope()
        if self._early and hash(key) in self._early:
            call.cancel()
        self._calls.setdefault(key, []).append(call)
        watcher = asyncio.create_task(_cancel_on_disconnect(receive, call))
        try:
            await self._app(scope, replaying(body, receive), send)
        finally:
            watcher.cancel()
            self._calls[key].remove(call)
            if not self._calls[key]:
                del self._calls[key]


async def _cancel_on_disconnect(receive: Receive, call: CancelScope) -> None:
    await receive()  # After the body there comes only the disconnection.
    call.cancel()


def _naming_the_client(send: Send) -> Send:
    """Clients of one caller number their requests alike, so each gets a name to send back. The server keeps none."""

    async def send_with_name(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[CLIENT_HEADER] = secrets.token_hex(16)
        await send(message)

    return send_with_name


def _parsed(body: bytes) -> Any:
    """Returns None for a body that is not JSON, which the SDK answers."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
