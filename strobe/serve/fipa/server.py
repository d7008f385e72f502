"""One agent on FIPA's HTTP transport: joins the inbox and the outbox to its society, starts them and stops them."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import aclosing, asynccontextmanager, suppress
from http import HTTPStatus
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from strobe.agents.definition import Key, parts_of
from strobe.agents.management import is_management
from strobe.agents.message import Message
from strobe.agents.replies import NOTICES
from strobe.serve import memory, rules
from strobe.serve.access import BadSetting, Refusal
from strobe.serve.application import MOUNT
from strobe.serve.fipa.df import Facilitator
from strobe.serve.fipa.inbox import Inbox
from strobe.serve.fipa.names import Spellings, folded, readdressed, spelled_as
from strobe.serve.fipa.outbox import Outbox
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes, checked_url
from strobe.serve.fipa.stored_routes import StoredRoutes
from strobe.serve.gate import CALLER
from strobe.serve.service import Service
from strobe.serve.undelivered import Undelivered


class FipaService(Service):
    PATH = "/acc"

    def prepare(self) -> None:
        settings, host, agent = self.settings, self.host, self.agent
        if settings.address is not None:
            settings.address = checked_url(settings.option("address"), settings.address)
        self.routes = StoredRoutes(settings, host, agent.name) if host.has_store else Routes(settings)
        in_use = [*(partner for partner, _ in agent.conversations()), *self.routes.partners]
        self._spellings = Spellings([*settings.spellings, *settings.tokens], in_use)
        self._partners = Partners(
            host.pool,
            self._drop,
            capacity=settings.max_conversations,
            # An application may itself keep a silent partner's conversation in use.
            idle_seconds=self.lifetime if settings.owns_agent else None,
            evict_after=memory.SECONDS_BEFORE_EVICTION if self.evicts else self.lifetime,
        )
        with suppress(Refusal):
            for partner in self.routes.partners:  # from a store
                self._partners.admit(partner)
        self._facilitator = Facilitator(self.society.directory, self.definition)
        self._inbox = Inbox(
            self._admit, self._hand_to_agent, self._consult_directory, agent.name, self.routes, self._spellings, host
        )
        self._stop_following = host.on_erasure(agent, self._forget)

    def check_callers(self, callers: Collection[str]) -> None:
        spellings: dict[str, str] = {}
        for name in callers:
            if (other := spellings.setdefault(folded(name), name)) != name:
                option = self.settings.option("tokens")
                raise BadSetting(f"{option} lists {other!r} and {name!r}, which in FIPA are one name")

    def reload_tokens(self) -> bool:
        is_reloaded = super().reload_tokens()
        self._spellings.configure(self.settings.tokens)
        return is_reloaded

    def serves(self, key: Key) -> bool:
        return parts_of(key)[0] in self._partners

    @asynccontextmanager
    async def running(self) -> AsyncIterator[list[Route]]:
        # Its tables outlast a run, so they follow erasures between runs too.
        self._stop_following()
        try:
            async with self._running():
                yield [Route(self.PATH, self)]
        finally:
            if not self.host.is_closed:
                self._stop_following = self.host.on_erasure(self.agent, self._forget)

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        settings, host = self.settings, self.host
        self._undelivered = undelivered = Undelivered(self.society)
        self._outbox = outbox = Outbox(
            settings.address,
            self.routes,
            self._spellings,
            settings.tokens,
            self._report,
            host.release,
            host.was_withdrawn,
        )
        async with aclosing(outbox), self.delivering_to(outbox, undelivered, self._forget) as turns:
            yield
            # The messages that were accepted get a little time to be handled and answered.
            with suppress(TimeoutError):
                async with asyncio.timeout(rules.SECONDS_TO_FINISH):
                    while not (outbox.is_idle and (turns.done() or host.is_quiet())):
                        await asyncio.sleep(0.01)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, "a message is sent with POST")
        if self._outbox.address is None:
            self._outbox.address = _own_address(scope, self.PATH)
        await self._inbox.receive(Request(scope, receive), scope[CALLER] if self.settings.tokens else None)
        # The host's server may take the empty line that JADE sends after a body for a bad request.
        await Response(headers={"Connection": "close"} if self.settings.is_mounted else None)(scope, receive, send)

    def _hand_to_agent(self, message: Message) -> None:
        if (asked := spelled_as(message.sender or "", self.host.addressees_of(self.agent, message))) is not None:
            message = readdressed(message, asked, self.agent.name)
        message = self.host.admit(message)
        rules.check_waiting(self.host.waiting_from(message.sender or ""))
        self.society.send(message)
        self._undelivered.note_incoming()
        rules.log_message(message)

    def _consult_directory(self, request: Message, directory: str, known_as: str) -> None:
        """A search changes nothing, so it takes no turn, and its answer is not stored."""
        rules.log_message(request)
        if (answer := self._facilitator.answer(request, known_as, self._outbox.address)) is not None:
            self._outbox.send(answer, directory)

    def _report(self, message: Message, reason: str) -> None:
        """The agent is not told of the directory's answers, which it knows nothing of."""
        if is_management(message) and message.performative in NOTICES:
            rules.logger.warning("could not answer the search of %r: %s", message.receiver, rules.loggable(reason))
            self.host.release(message)
        else:
            self._undelivered.report(message, reason)

    def _admit(self, partner: str) -> None:
        host, agent = self.host, self.agent
        if self._partners.admit(partner) and partner != folded(partner):
            is_owed_a_notice = host.take_notice(agent, folded(partner))
            if is_owed_a_notice and not host.has(agent, partner):
                host.drop(agent, partner)
        self._spellings.add(partner)

    def _drop(self, partner: str) -> None:
        host, agent = self.host, self.agent
        # A partner whose messages were all turned away never had a conversation.
        if host.has(agent, partner) or host.has_notice(agent, partner):
            host.drop(agent, partner)
            # Its spelling is forgotten, and it must be told even if it comes back with another.
            if not host.has(agent, folded(partner)):
                host.drop(agent, folded(partner))
        self.routes.forget(partner)
        self._spellings.remove(partner)

    def _forget(self, partner: str) -> None:
        self.host.take_notice(self.agent, folded(partner))
        self._partners.remove(partner)
        self._spellings.remove(partner)
        self.routes.forget(partner)


def _own_address(scope: Scope, path: str) -> str | None:
    """Returns the URL of the socket that took the request. Its Host would let one partner misdirect the others."""
    host, port = scope.get("server") or ("", None)
    if not host or host.startswith("/"):  # a Unix socket
        return None
    place = (f"[{host}]" if ":" in host else host) + ("" if port is None else f":{port}")
    return f"{scope.get('scheme', 'http')}://{place}{quote(scope[MOUNT])}{path}"
