"""Outgoing messages: a POST for each, in order for each receiver, so that a slow one delays no other."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus

import aiohttp

from strobe.agents.message import Message, is_scheme, with_trace
from strobe.serve.fipa.names import Spellings, folded, readdressed
from strobe.serve.fipa.packet import write_packet
from strobe.serve.fipa.routes import Routes
from strobe.serve.rules import Claim, log_message, logger, weight_of
from strobe.serve.tokens import Tokens

SECONDS_TO_CONNECT_OR_ANSWER = 10
SECONDS_TO_EXPLAIN = 1
PAUSES_WHEN_BUSY = (0.1, 0.5, 2)
# In characters of text, with an allowance for the rest of each message.
MAX_BACKLOG = 256 << 20
MAX_BACKLOG_FOR_ONE = 16 << 20


class Undeliverable(Exception):
    pass


class Outbox:
    """Calls `release(message)` for a message that arrives, and `report(message, reason)` for one that does not.

    It releases unsent one that `was_withdrawn` while it waited. It is made and used in the event loop.
    """

    def __init__(
        self,
        address: str | None,
        routes: Routes,
        spellings: Spellings,
        tokens: Tokens,
        report: Callable[[Message, str], None],
        release: Callable[[Message], None],
        was_withdrawn: Callable[[Message], bool],
    ) -> None:
        self.address = address  # A mounted server may learn it only from its first request.
        self._routes = routes
        self._spellings = spellings
        self._tokens = tokens
        self._report = report
        self._release = release
        self._was_withdrawn = was_withdrawn
        self._queues: dict[str, deque[tuple[Message, Message]]] = {}
        self._backlogs: Counter[str] = Counter()
        self._backlog = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._session = aiohttp.ClientSession(
            # A POST cannot be tried again when a kept connection turns out to be dead.
            connector=aiohttp.TCPConnector(force_close=True, limit=0, limit_per_host=32),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=SECONDS_TO_CONNECT_OR_ANSWER),
            auto_decompress=False,
            trust_env=False,
        )

    @property
    def is_idle(self) -> bool:
        return not self._queues

    def claim(self, message: Message) -> int:
        return Claim.ADDRESS if self._routes.knows(self._spellings.of(message.receiver or "")) else 0

    def send(self, message: Message, sender: str | None = None) -> None:
        """Sends it in the name of `sender`, or else in the one by which the receiver knows the agent."""
        log_message(message)
        receiver = self._spellings.of(message.receivers[0])
        route = self._routes.to(receiver)
        if not route.urls:
            self._report(message, "it has no allowed address")
            return
        if self._backlog > MAX_BACKLOG or self._backlogs[receiver] > MAX_BACKLOG_FOR_ONE:
            self._report(message, "too many messages are waiting to be sent")
            return
        sender = sender or route.known_as or message.sender
        addressed = readdressed(
            message,
            sender,
            receiver,
            addresses={sender: [self.address] if self.address else [], receiver: route.urls},
            language=message.language or ("scheme" if is_scheme(message) else None),
            # A question that is sent again after a restart must not be acted on twice. A protocol sees to that itself.
            id=message.id or (None if message.protocol else message.reply_with),
        )
        if receiver not in self._queues:
            self._queues[receiver] = deque()
            task = asyncio.create_task(self._empty_queue(receiver))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._queues[receiver].append((message, addressed))
        self._charge(receiver, weight_of(message))

    async def aclose(self) -> None:
        if unsent := sum(map(len, self._queues.values())):
            logger.warning("stopped with messages unsent: %d", unsent)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._session.close()

    def _charge(self, receiver: str, weight: int) -> None:
        self._backlogs[receiver] += weight
        self._backlog += weight

    async def _empty_queue(self, receiver: str) -> None:
        queue = self._queues[receiver]
        while queue:
            message, addressed = queue[0]
            try:
                if not self._was_withdrawn(message):
                    await self._deliver(with_trace(addressed, message.trace), receiver)
            except Undeliverable as error:
                self._report(message, str(error))
            else:
                self._release(message)
            queue.popleft()
            self._charge(receiver, -weight_of(message))
        del self._queues[receiver], self._backlogs[receiver]

    async def _deliver(self, message: Message, receiver: str) -> None:
        assert message.addresses is not None
        for url in message.addresses[receiver]:
            try:
                return await self._post(message, receiver, url)
            except aiohttp.ClientConnectorError:
                continue  # the only failure after which the message has certainly not arrived
            except TimeoutError:
                raise Undeliverable(f"it gave no answer in {SECONDS_TO_CONNECT_OR_ANSWER} seconds") from None
            except (aiohttp.ClientError, OSError):
                raise Undeliverable("it broke the connection, or does not speak HTTP") from None
            except ValueError as error:
                raise Undeliverable(str(error)) from None
        raise Undeliverable("no connection could be made")

    async def _post(self, message: Message, receiver: str, url: str) -> None:
        headers = {"Cache-Control": "no-cache", "Mime-Version": "1.0", **(message.trace or {})}
        if token := self._tokens.first_of(receiver, folded):
            headers["Authorization"] = f"Bearer {token}"
        for pause in (*PAUSES_WHEN_BUSY, None):
            packet = write_packet(message)
            async with self._session.post(url, data=packet, headers=headers, allow_redirects=False) as response:
                # JADE's answer has no length and no end, so its body is not awaited.
                if 200 <= response.status < 300:
                    return
                if response.status != HTTPStatus.SERVICE_UNAVAILABLE or pause is None:
                    raise Undeliverable(f"it answered {response.status}{await _explanation(response)}")
            await asyncio.sleep(pause)


async def _explanation(response: aiohttp.ClientResponse) -> str:
    if response.content_type == "text/plain":
        with suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(SECONDS_TO_EXPLAIN):
                return f": {(await response.content.read(300)).decode(errors='replace').strip()!r}"
    return ""
