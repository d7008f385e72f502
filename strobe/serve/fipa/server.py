"""One agent on FIPA's HTTP transport: joins the inbox and the outbox to its society, starts them and stops them."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from aiohttp import web

from strobe.agents.agent import Agent
from strobe.agents.content import write_content
from strobe.agents.message import Message, revised
from strobe.agents.replies import NOTICES
from strobe.agents.society import Society
from strobe.errors import Overloaded, StoreError
from strobe.serve.access import Access, BadSetting, Refusal
from strobe.serve.fipa.inbox import PATH, Inbox
from strobe.serve.fipa.log import http_logger, log_message, logger
from strobe.serve.fipa.outbox import Outbox
from strobe.serve.fipa.partners import Partners
from strobe.serve.fipa.routes import Routes, checked_url
from strobe.serve.rules import SECONDS_TO_FINISH, SECONDS_TO_KEEP_ALIVE, check_waiting
from strobe.serve.signals import stop_requests
from strobe.values import Symbol

# Or else a guest that asks again at each failure would keep the server busy for ever, with nobody talking to it.
MAX_FAILURES_BETWEEN_MESSAGES = 1000


@dataclass(kw_only=True)
class FipaServer:
    society: Society
    agent: Agent
    access: Access
    routes: Routes
    address: str | None
    max_size: int
    max_conversations: int
    idle_seconds: float | None

    def __post_init__(self) -> None:
        self._failures = 0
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

            outbox = Outbox(address, self.routes, self.access.tokens, self._report_undelivered, self.society._release)
            stack.push_async_callback(outbox.close)
            turns = asyncio.create_task(self.society._serve(outbox.send, releases=True))
            turns.add_done_callback(lambda _: stop.set())
            stack.push_async_callback(self._finish, turns, outbox)

            partners = Partners(self.max_conversations, self.idle_seconds, self._close_conversation)
            with suppress(Refusal):
                for partner in self.routes.partners:  # from a store
                    partners.admit(partner)
            inbox = Inbox(self._hand_to_agent, self.agent.name, self.access, self.routes, partners, self.max_size)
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
                while not (turns.done() or (self.society._dispatcher.is_quiet() and outbox.is_idle)):
                    await asyncio.sleep(0.01)
        turns.cancel()
        with suppress(asyncio.CancelledError):
            await turns

    def _hand_to_agent(self, message: Message) -> None:
        self.society._admit(message)
        check_waiting(self.society._dispatcher.mailbox.scheduler.count_from(message.sender or ""))
        self.society.send(message)
        self._failures = 0
        log_message(message)

    def _close_conversation(self, partner: str) -> None:
        self.routes.forget(partner)
        # A partner whose messages were all turned away never had an environment.
        with suppress(KeyError):
            self.agent.close(partner)

    def _report_undelivered(self, message: Message, reason: str) -> None:
        logger.warning("could not send %.60r to %r: %s", message.performative, message.receiver, reason)
        if message.performative in NOTICES or (message.reply_with is None and message.protocol is None):
            return
        self._failures += 1
        if self._failures > MAX_FAILURES_BETWEEN_MESSAGES:
            return
        # The agent is waiting for an answer, so it gets one in the receiver's name.
        content = write_content([Symbol("failure"), Symbol("undeliverable"), reason])
        with suppress(Overloaded, StoreError):
            self.society.send(revised(revised(message, reply_to=None).reply("failure", content), language="scheme"))
