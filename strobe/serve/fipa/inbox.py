"""Incoming messages: what a POST must be, and whom it may be from and for, before the agent sees it.

A 200 means that the message is queued. Any other answer is one line that names the cause.
"""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

from aiohttp import web

from strobe.acl.syntax import excerpt
from strobe.agents.message import Message
from strobe.errors import Overloaded, ReadError, StoreError
from strobe.serve import rules
from strobe.serve.access import Access, Refusal
from strobe.serve.fipa.log import logger
from strobe.serve.fipa.packet import read_packet
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes

PATH = "/acc"
# A longer body is parsed on a thread, so that other requests go on.
SHORT_BODY = 16 << 10


class Inbox:
    def __init__(
        self,
        deliver: Callable[[Message], None],
        agent: str,
        access: Access,
        routes: Routes,
        partners: Partners,
        max_size: int,
    ) -> None:
        self._deliver = deliver
        self._agent = agent
        self._access = access
        self._routes = routes
        self._partners = partners
        self._max_size = max_size

    async def handle(self, request: web.BaseRequest) -> web.Response:
        try:
            await self._receive(request)
        except Refusal as refusal:
            status, cause = refusal.status, refusal.message
        except ReadError as error:
            status, cause = HTTPStatus.BAD_REQUEST, str(error)
        except Overloaded:
            status, cause = HTTPStatus.SERVICE_UNAVAILABLE, "the queue of messages is full"
        except StoreError as error:
            logger.error("%s", error)
            status, cause = HTTPStatus.SERVICE_UNAVAILABLE, "the message could not be stored"
        else:
            return web.Response()
        logger.warning("refused a request from %s: %s", request.remote, cause)
        response = web.Response(status=status, text=f"{cause}\n", headers=rules.HEADERS_OF_REFUSALS.get(status))
        response.force_close()
        return response

    async def _receive(self, request: web.BaseRequest) -> None:
        caller = self._access.identify(request.headers)
        if request.path != PATH:
            raise Refusal(HTTPStatus.NOT_FOUND, f"messages go to the path {PATH}")
        if request.method != "POST":
            raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, "a message is sent with POST")
        packet = request.headers.get("Content-Type", "").encode(errors="replace"), await self._read_body(request)
        is_short = len(packet[1]) <= SHORT_BODY
        envelope, message = read_packet(*packet) if is_short else await asyncio.to_thread(read_packet, *packet)

        sender = message.sender or envelope.sender
        if not sender:
            raise ReadError("the message has no sender")
        receivers = envelope.receivers or message.receivers
        known_as = next((name for name in receivers if self._is_local(name)), None)
        if known_as is None:
            wanted = f"no agent here is named {excerpt(receivers[0])}" if receivers else "the message has no receiver"
            raise Refusal(HTTPStatus.NOT_FOUND, f"{wanted}; this server's agent is {self._agent!r}")
        _check_name("receiver", known_as)
        self._check_partner("sender", sender, caller)
        for name in message.reply_to or ():
            self._check_partner("reply-to", name, caller)

        addresses = {envelope.sender or sender: envelope.sender_addresses, **(message.addresses or {})}
        for name in (sender, *(message.reply_to or ())):
            self._partners.admit(name)
            self._routes.learn(name, addresses.get(name, ()), known_as)
        fields = message._fields()
        fields.update(sender=sender, receiver=self._agent, receivers=None, addresses=None)
        self._deliver(Message(message.performative, **fields))

    async def _read_body(self, request: web.BaseRequest) -> bytes:
        size = request.content_length
        if size is None:
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        if size > self._max_size:
            raise rules.large_body(size, self._max_size)
        rules.check_encoding(request.headers.get("Content-Encoding"))
        try:
            if request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            async with asyncio.timeout(rules.SECONDS_TO_READ):
                return await request.content.readexactly(size)
        except TimeoutError:
            raise rules.late_body() from None
        except (ConnectionError, asyncio.IncompleteReadError):
            raise ReadError("the body is shorter than its Content-Length") from None

    def _is_local(self, name: str) -> bool:
        """As in JADE, case does not count. An agent whose name has no platform answers under any."""
        if "@" not in self._agent:
            name = name.partition("@")[0]
        return name.casefold() == self._agent.casefold()

    def _check_partner(self, role: str, name: str, caller: str | None) -> None:
        _check_name(role, name)
        if self._is_local(name):
            raise Refusal(HTTPStatus.FORBIDDEN, f"the {role} {excerpt(name)} is the name of a local agent")
        if caller is not None and name != caller:
            raise Refusal(HTTPStatus.FORBIDDEN, f"the {role} cannot be {excerpt(name)}: the token is for {caller!r}")


def _check_name(role: str, name: str) -> None:
    if not rules.is_name(name):
        raise ReadError(f"the {role} {excerpt(name)} is not {rules.NAME_RULE}")
