"""The rules that every HTTP server applies to a request before its protocol sees it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Collection
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from time import monotonic
from typing import Any

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from strobe.environment import MemoryPool
from strobe.faults import logs_content
from strobe.integrations.conversations import ANONYMOUS
from strobe.integrations.tracing import TRACE_HEADERS, incoming, trace_in
from strobe.serve import rules
from strobe.serve.access import PROXY_HEADERS, Access, Refusal
from strobe.serve.memory import COPIES_OF_A_BODY, charge_for_request
from strobe.serve.rules import logger

# Where in a request's scope the application finds who made it.
CALLER = "strobe.caller"
# Set in the scope once no more of the body is to come.
IS_READ = "strobe.is_read"
# A longer reply is sent in pieces of this size. uvicorn takes each only when the caller has read the one before.
PIECE = 64 << 10
SECONDS_TO_LINGER = 2
OWN_HEADERS = ("Authorization", "Content-Encoding", "Content-Length", "Host", "Origin", "Transfer-Encoding")
HEADERS = {name.lower().encode(): name for name in (*OWN_HEADERS, *PROXY_HEADERS, *TRACE_HEADERS)}


class Gate:
    """Lets through a request that is whole, small enough and from a known caller. `public` paths need no token.

    The application behind it gets the body in one piece, and may raise a Refusal until it begins its answer.
    """

    def __init__(
        self, app: ASGIApp, access: Access, pool: MemoryPool, max_size: int, *, public: Collection[str] = ()
    ) -> None:
        self._app, self._access, self._max_size, self._public = app, access, max_size, public
        self._pool = pool
        self._under_way: defaultdict[str, int] = defaultdict(int)
        self._total = 0
        self._reading: dict[Any, float] = {}  # when each task began, the earliest first
        self._timer: asyncio.TimerHandle | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._admit(scope, receive, send)
        except Refusal as refusal:
            await refuse(refusal, scope, send, None if IS_READ in scope else receive)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {HEADERS[name]: value.decode("latin-1") for name, value in scope["headers"] if name in HEADERS}
        tokens = self._access.tokens
        is_public = scope["path"] in self._public and scope["method"] in ("GET", "HEAD")
        scope[CALLER] = caller = (None if is_public and tokens else self._access.identify(headers)) or ANONYMOUS
        if not tokens:
            self._access.require_local(headers, scope.get("client"))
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
        tracing = incoming.set(trace_in(headers))
        try:
            if (body := await self._read(receive)) is not None:
                scope[IS_READ] = True
                await self._app(scope, replaying(body, receive), partial(self._send, send))
        except TimeoutError:
            logger.warning("gave up a reply to %r, who has stopped reading it", caller)
        except asyncio.CancelledError:
            if self._access.is_mounted:
                raise  # the host's own doing, which is for it to answer
            scope[IS_READ] = True
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping") from None
        finally:
            self._under_way[caller] -= 1
            self._total -= 1
            self._pool.charge(-charge)
            incoming.reset(tracing)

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
            if task is None or task in self._reading or task.uncancel():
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


async def refuse(refusal: Refusal, scope: Scope, send: Send, unread: Receive | None = None) -> None:
    """Answers with one line that names the cause. `unread` gives the rest of a body that may still be on its way."""
    # The cause of a bad request may quote what could not be read.
    is_withheld = refusal.status == HTTPStatus.BAD_REQUEST and not logs_content()
    cause = "it could not be read" if is_withheld else refusal.message
    logger.warning("refused a request from %s: %s", (scope.get("client") or "?")[0], cause)
    headers = {"Connection": "close", **rules.HEADERS_OF_REFUSALS.get(refusal.status, {})}
    response = PlainTextResponse(f"{refusal.message}\n", refusal.status, headers)
    await send({"type": "http.response.start", "status": int(refusal.status), "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": unread is not None})
    if unread is not None:
        # To close on a sender who is still writing would reset the connection, and lose the answer.
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_LINGER):
                while (await unread()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


def replaying(body: bytes, receive: Receive) -> Receive:
    """Returns a `receive` that gives a body which has been read already, and then what `receive` gives."""
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
