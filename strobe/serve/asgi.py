"""An SDK's web application behind the rules that all servers share, on uvicorn, until Ctrl-C or SIGTERM."""

import asyncio
import ipaddress
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Generator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from strobe.environment import MemoryPool
from strobe.integrations.conversations import ANONYMOUS
from strobe.serve import rules
from strobe.serve.access import Access, Refusal
from strobe.serve.memory import COPIES_OF_A_BODY, charge_for_request
from strobe.serve.rules import logger
from strobe.serve.signals import stop_requests

# Where in a request's scope the application finds who made it.
CALLER = "strobe.caller"
# A longer reply is sent in pieces of this size. uvicorn takes each only when the caller has read the one before.
PIECE = 64 << 10
HEADERS = {
    name.lower().encode(): name
    for name in ("Authorization", "Content-Encoding", "Content-Length", "Host", "Origin", "Transfer-Encoding")
}


class Gate:
    """Lets through a request that is whole, small enough and from a known caller. `public` paths need no token."""

    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        pool: MemoryPool,
        max_size: int,
        *,
        public: Collection[str] = (),
        address: str | None = None,
    ) -> None:
        self._app, self._access, self._max_size, self._public = app, access, max_size, public
        self._pool = pool
        self._own_host = address and urlsplit(address).hostname
        self._last_host: str | None = None
        self._under_way: defaultdict[str, int] = defaultdict(int)
        self._total = 0
        self._reading: dict[Any, float] = {}  # when each task began, the earliest first
        self._timer: asyncio.TimerHandle | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            await self._admit(scope, receive, send)
        except Refusal as refusal:
            logger.warning("refused a request from %s: %s", (scope.get("client") or "?")[0], refusal.message)
            headers = {"Connection": "close", **rules.HEADERS_OF_REFUSALS.get(refusal.status, {})}
            await PlainTextResponse(f"{refusal.message}\n", refusal.status, headers)(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {HEADERS[name]: value.decode("latin-1") for name, value in scope["headers"] if name in HEADERS}
        is_public = scope["path"] in self._public and scope["method"] in ("GET", "HEAD")
        scope[CALLER] = caller = (None if is_public else self._access.identify(headers)) or ANONYMOUS
        if not self._access.tokens:
            if (host := headers.get("Host", "")) != self._last_host:
                self._check_host(host)
        elif not is_public:
            rules.check_waiting(self._under_way[caller])
        if self._total >= rules.MAX_WAITING:
            cause = f"too many requests are waiting: the limit is {rules.MAX_WAITING:,}"
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, cause)
        if (size := int(headers.get("Content-Length", 0))) > self._max_size:
            raise rules.large_body(size, self._max_size)
        if "Content-Encoding" in headers:
            rules.check_encoding(headers["Content-Encoding"])
        if is_public:  # no body is awaited, so a stranger cannot hold a place
            await self._app(scope, receive, send)
            return
        charge = charge_for_request(self._pool, self._max_size if "Transfer-Encoding" in headers else size)
        self._under_way[caller] += 1
        self._total += 1
        try:
            if (body := await self._read(receive)) is not None:
                await self._app(scope, replaying(body, receive), partial(self._send, send))
        except TimeoutError:
            logger.warning("gave up a reply to %r, who has stopped reading it", caller)
        except asyncio.CancelledError:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping") from None
        finally:
            self._under_way[caller] -= 1
            self._total -= 1
            self._pool.charge(-charge)

    def _send(self, send: Send, message: Message) -> Awaitable[None]:
        return send(message) if len(message.get("body", b"")) <= PIECE else self._send_in_pieces(send, message)

    async def _send_in_pieces(self, send: Send, message: Message) -> None:
        """Charges the pool for a long reply until its caller has read it. Raises TimeoutError if that stops reading."""
        body = message["body"]
        # Its turn has committed, so it is too late to refuse it.
        self._pool.charge(charge := COPIES_OF_A_BODY * len(body))
        try:
            for start in range(0, len(body), PIECE):
                has_more = start + PIECE < len(body) or message.get("more_body", False)
                async with asyncio.timeout(rules.SECONDS_TO_READ):
                    await send({**message, "body": body[start : start + PIECE], "more_body": has_more})
        finally:
            self._pool.charge(-charge)

    def _check_host(self, header: str) -> None:
        """Refuses a foreign Host, since a web page can have its own name resolve to loopback."""
        try:
            host = urlsplit(f"//{header}").hostname or ""
            is_local = host in ("localhost", self._own_host) or ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_local = False
        if not is_local:
            raise Refusal(HTTPStatus.FORBIDDEN, "without tokens, the Host must be localhost or a loopback address")
        self._last_host = header

    async def _read(self, receive: Receive) -> bytes | None:
        """Returns the whole body, or None if the caller has left."""
        body, task = bytearray(), asyncio.current_task()
        self._reading[task] = monotonic()
        if self._timer is None:
            self._stop_late_readers()
        try:
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > self._max_size:
                    raise rules.large_body(len(body), self._max_size)
                if not message.get("more_body"):
                    return bytes(body)
        except asyncio.CancelledError:
            if task in self._reading:
                raise
            raise rules.late_body() from None
        finally:
            self._reading.pop(task, None)
        return None

    def _stop_late_readers(self) -> None:
        """One timer serves all, because a timeout for each request would cost more than the rest of the gate."""
        self._timer = None
        for task, began in list(self._reading.items()):
            if (left := began + rules.SECONDS_TO_READ - monotonic()) > 0:
                self._timer = asyncio.get_running_loop().call_later(left, self._stop_late_readers)
                return
            del self._reading[task]
            task.cancel()


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        """Captures none, since uvicorn would raise a signal again and end the process before the store is closed."""
        yield


async def serve(access: Access, path: str, make_app: Callable[[str], ASGIApp], announce: Callable[[str], None]) -> None:
    """Serves until a signal says to stop. `make_app` and then `announce` are given the URL of `path`."""
    with stop_requests() as stop, access.listen() as listener:
        url = access.url(listener, path)
        config = uvicorn.Config(
            make_app(url),
            interface="asgi3",
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=rules.SECONDS_TO_KEEP_ALIVE,
            timeout_graceful_shutdown=rules.SECONDS_TO_FINISH,
        )
        server = Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        serving.add_done_callback(lambda _: stop.set())
        announce(url)
        await stop.wait()
        server.should_exit = True
        await serving


def replaying(body: bytes, receive: Receive) -> Receive:
    """Returns a `receive` that gives a body which has been read already, and then what `receive` gives."""
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
