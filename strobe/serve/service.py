"""One agent on one protocol: the operator's settings, and what every protocol does while it runs."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Protocol
from urllib.parse import urlsplit

from strobe.agents.agent import Agent
from strobe.agents.definition import Key, parts_of
from strobe.agents.message import Message
from strobe.agents.society import Society, host_of
from strobe.integrations.conversations import ANONYMOUS
from strobe.integrations.output import Output
from strobe.serve import memory, offers, rules
from strobe.serve.access import BadSetting
from strobe.serve.erasures import following_erasures
from strobe.serve.monitor import monitor_of
from strobe.serve.tokens import Tokens
from strobe.serve.undelivered import Undelivered

if TYPE_CHECKING:
    from starlette.routing import Route


@dataclass(kw_only=True)
class Settings:
    # Whether it is part of an application, which may listen anywhere and takes the messages that no server carries.
    is_mounted: bool
    # Whether the agent exists only to be served. An application may have conversations of its own with its agent.
    owns_agent: bool = False
    tokens: Tokens = field(default_factory=Tokens)
    address: str | None = None
    max_size: int = rules.DEFAULT_SIZE
    # The rest are FIPA's.
    partners: Mapping[str, str] = field(default_factory=dict)
    allow: Sequence[str] = ()
    spellings: Sequence[str] = ()  # names as the agent writes them
    max_conversations: int | None = None

    def __post_init__(self) -> None:
        if self.address is not None and not _is_url(self.address):
            raise BadSetting(f"{self.option('address')} must be an http or https URL, not {self.address!r}")

    def option(self, name: str) -> str:
        """Returns a setting's name as the operator writes it."""
        return f"{name}=" if self.is_mounted else f"--{name.replace('partners', 'partner')}"


class Carrier(Protocol):
    """Takes the agent's messages to its partners."""

    def claim(self, message: Message) -> int:
        """Returns a `rules.Claim`, or 0 for a message that is not its own. It is called on any thread."""

    def send(self, message: Message) -> None: ...


class Service(ABC):
    PATH: ClassVar[str]  # where messages arrive
    PUBLIC: ClassVar[Collection[str]] = ()  # the paths that anyone may GET
    HAS_ADDRESS: ClassVar[bool] = True  # whether it tells partners its own URL

    def __init__(self, society: Society, agent: Agent, settings: Settings) -> None:
        self.society, self.host, self.agent, self.settings = society, host_of(society), agent, settings
        self.definition = self.host.definition(agent)
        self.host.bound_memory(max(memory.DEFAULT_TOTAL, 2 * (self.definition.base.limits.memory or 0)))
        self.delivering: asyncio.Task[None] | None = None  # It ends early if the society is closed.
        capacity, self.lifetime = self.host.bounds_of(agent)
        # A store keeps conversations for good, and `expire_after` promises to keep them for that long.
        self.evicts = self.lifetime is None and not self.host.has_store
        self.check_callers(settings.tokens or [ANONYMOUS])
        self.prepare()
        if offers.converts_grants(self.definition):
            self.host.watch_unattended(agent, partial(Output, settings.max_size))
        eviction = memory.eviction(self.host, agent, capacity) if self.evicts else None
        self.host.bound(agent, eviction, (lambda _: True) if settings.owns_agent else self.serves)
        self.monitor = monitor_of(society)

    def serves(self, key: Key) -> bool:
        """Tells whether the agent's conversation with that key is one of this server's callers'."""
        partner, name = parts_of(key)
        is_named = name is not None or self.definition.handler is not None
        return is_named and partner in (self.settings.tokens.ever_listed or (ANONYMOUS,))

    def prepare(self) -> None:  # noqa: B027
        """Makes what needs no event loop, or raises BadSetting if the agent cannot be served with these settings."""

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[list["Route"]]:
        """Runs in the present event loop for the length of a block, to which it gives its routes. It can run again."""

    def reload_tokens(self) -> bool:
        """Reads the tokens again, and tells whether the new ones are in force. The log says what came of it."""
        try:
            self.settings.tokens.reload(self.check_callers)
        except BadSetting as error:
            rules.logger.error("the tokens stay as they were: %s", error)
            return False
        rules.logger.warning("read the tokens again; partners that have one: %d", len(self.settings.tokens))
        return True

    def check_callers(self, callers: Collection[str]) -> None:
        """Raises BadSetting unless the protocol can have callers with these names."""
        # One with an agent's name would have that agent's conversations, and could answer in its place.
        for name in callers:
            if name in self.host.agent_names:
                raise BadSetting(f"{name!r} is the name of a caller and of an agent: give one of them another")

    @asynccontextmanager
    async def delivering_to(
        self, carrier: Carrier, undelivered: Undelivered, *forget: Callable[[str], object]
    ) -> AsyncIterator[asyncio.Task[None]]:
        """Runs the turns that no request takes, such as those of queued messages, and hands over what they send.

        Each `forget` is called with the name of a partner whom the agent has erased.
        """
        name, otherwise = self.agent.name, 0 if self.settings.is_mounted else rules.Claim.LAST_RESORT

        def claim(message: Message) -> int:
            return (message.sender == name and carrier.claim(message)) or otherwise

        def send(message: Message) -> None:
            if message.sender != name:
                undelivered.report(message, f"only the messages of {name!r} leave this server")
            elif carrier.claim(message):
                carrier.send(message)
            else:
                rules.log_message(message)
                undelivered.report(message, "it has no allowed address")

        task = self.delivering = asyncio.create_task(self.host.serve(send, claim))
        try:
            with following_erasures(self.host, self.agent, lambda partner: [each(partner) for each in forget]):
                await asyncio.sleep(0)  # It must have begun before the first message is sent.
                yield task
        finally:
            undelivered.close()
            if not task.cancelling():  # A loop that ends has done so, and a second would orphan the task's last flush.
                task.cancel()
            with suppress(asyncio.CancelledError):
                await task


def find_agent(society: Society, name: str | None, advice: str) -> Agent:
    """Returns the agent of that name, or else the only one. `advice` says how to choose among several."""
    host = host_of(society)
    if host.is_closed:
        raise BadSetting("the society is closed")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be the name of an agent, not {type(name).__name__}")
    if not (names := list(host.agent_names)):
        raise BadSetting("the society has no agent: add one with its agent() before it is served")
    listing = ", ".join(map(repr, names[:20])) + ", ..." * (len(names) > 20)
    if name is None and len(names) > 1:
        raise BadSetting(f"the society has several agents, {listing}: to serve one, {advice}")
    if name is not None and name not in names:
        raise BadSetting(f"the society has no agent {name!r}: it has {listing}")
    return host.agent(name or names[0])


def _is_url(text: object) -> bool:
    with suppress(ValueError):
        if isinstance(text, str) and (parts := urlsplit(text)).scheme in ("http", "https"):
            return bool(parts.hostname) and parts.port != 0
    return False
