"""One agent on FIPA's HTTP transport: joins the inbox and the outbox to its society, starts them and stops them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from aiohttp import web

from strobe.agents.agent import Agent
from strobe.agents.message import Message
from strobe.agents.society import Society, host_of
from strobe.serve.access import Access, BadSetting, Refusal
from strobe.serve.erasures import following_erasures
from strobe.serve.fipa.inbox import PATH, Inbox
from strobe.serve.fipa.log import http_logger, log_message
from strobe.serve.fipa.names import Spellings, folded, readdressed, spelled_as
from strobe.serve.fipa.outbox import Outbox
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes, checked_url
from strobe.serve.rules import SECONDS_TO_FINISH, SECONDS_TO_KEEP_ALIVE, check_waiting
from strobe.serve.signals import stop_requests
from strobe.serve.undelivered import Undelivered


@dataclass(kw_only=True)
class FipaServer:
    society: Society
    agent: Agent
    access: Access
    routes: Routes
    reach: Sequence[str]
    address: str | None
    max_size: int
    max_conversations: int | None
    idle_seconds: float | None
    evict_after: float | None

    def __post_init__(self) -> None:
        tokens: dict[str, str] = {}
        for name in self.access.tokens:
            if (other := tokens.setdefault(folded(name), name)) != name:
                raise BadSetting(f"--tokens lists {other!r} and {name!r}, which in FIPA are one name")
        in_use = [*(partner for partner, _ in self.agent.conversations()), *self.routes.partners]
        self._spellings = Spellings([*self.reach, *self.access.tokens], in_use)
        self._host = host_of(self.society)
        self._partners = Partners(
            self._host.pool,
            self._drop,
            capacity=self.max_conversations,
            idle_seconds=self.idle_seconds,
            evict_after=self.evict_after,
        )
        self._undelivered = Undelivered(self.society)
        if self.address is not None:
            self.address = checked_url("--address", self.address)
        elif self.access.host.is_unspecified:
            raise BadSetting(f"partners cannot reply to {self.access.host}: give this server's own URL as --address")

    async def run(self, announce: Callable[[str], None]) -> None:
        """Calls `announce` with the address once requests are taken, and goes on until Ctrl-C or SIGTERM."""
        async with AsyncExitStack() as stack:
            stop = stack.enter_context(stop_requests())
            listener = stack.enter_context(self.access.listen())
            address = self.address or self.access.url(listener, PATH)

            report, release = self._undelivered.report, self._host.release
            outbox = Outbox(
                address, self.routes, self._spellings, self.access.tokens, report, release, self._host.was_withdrawn
            )
            stack.push_async_callback(outbox.close)
            stack.enter_context(following_erasures(self._host, self.agent, self._forget))
            turns = asyncio.create_task(self._host.serve(outbox.send))
            turns.add_done_callback(lambda _: stop.set())
            stack.push_async_callback(self._finish, turns, outbox)

            with suppress(Refusal):
                for partner in self.routes.partners:  # from a store
                    self._partners.admit(partner)
            inbox = Inbox(
                self._admit,
                self._hand_to_agent,
                self.agent.name,
                self.access,
                self.routes,
                self._spellings,
                self._host,
                self.max_size,
            )
            server = web.Server(
                inbox.handle,
                logger=http_logger,
                access_log=None,
                auto_decompress=False,
                keepalive_timeout=SECONDS_TO_KEEP_ALIVE,
            )
            runner = web.ServerRunner(server, shutdown_timeout=1)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.SockSite(runner, listener).start()
            announce(address)
            await stop.wait()

    async def _finish(self, turns: asyncio.Task[None], outbox: Outbox) -> None:
        """Gives the messages that were accepted a little time to be handled and answered."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_FINISH):
                while not (turns.done() or (self._host.is_quiet() and outbox.is_idle)):
                    await asyncio.sleep(0.01)
        turns.cancel()
        with suppress(asyncio.CancelledError):
            await turns

    def _hand_to_agent(self, message: Message) -> None:
        if (asked := spelled_as(message.sender or "", self._host.addressees_of(self.agent, message))) is not None:
            message = readdressed(message, asked, self.agent.name)
        message = self._host.admit(message)
        check_waiting(self._host.waiting_from(message.sender or ""))
        self.society.send(message)
        self._undelivered.note_incoming()
        log_message(message)

    def _admit(self, partner: str) -> None:
        host, agent = self._host, self.agent
        if self._partners.admit(partner) and partner != folded(partner):
            is_owed_a_notice = host.take_notice(agent, folded(partner))
            if is_owed_a_notice and not host.has(agent, partner):
                host.drop(agent, partner)
        self._spellings.add(partner)

    def _drop(self, partner: str) -> None:
        host, agent = self._host, self.agent
        # A partner whose messages were all turned away never had a conversation.
        if host.has(agent, partner) or host.has_notice(agent, partner):
            host.drop(agent, partner)
            # Its spelling is forgotten, and it must be told even if it comes back with another.
            if not host.has(agent, folded(partner)):
                host.drop(agent, folded(partner))
        self.routes.forget(partner)
        self._spellings.remove(partner)

    def _forget(self, partner: str) -> None:
        self._host.take_notice(self.agent, folded(partner))
        self._partners.remove(partner)
        self._spellings.remove(partner)
        self.routes.forget(partner)
