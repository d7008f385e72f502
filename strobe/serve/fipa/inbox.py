"""Incoming messages: what a POST must be, and whom it may be from and for, before the agent sees it.

A 200 means that the message is queued. Any other answer is one line that names the cause.
"""

import asyncio
from collections.abc import Callable, Sequence
from http import HTTPStatus

from starlette.requests import Request

from strobe.acl.syntax import excerpt
from strobe.agents.host import Host
from strobe.agents.message import Message
from strobe.errors import Overloaded, ReadError, StoreError
from strobe.serve import rules
from strobe.serve.access import Refusal
from strobe.serve.fipa import ams, df
from strobe.serve.fipa.envelope import Envelope
from strobe.serve.fipa.names import Spellings, folded, readdressed
from strobe.serve.fipa.packet import read_packet
from strobe.serve.fipa.routes import Routes
from strobe.serve.undelivered import undeliverable

# A longer body is parsed on a thread, so that other requests go on.
SHORT_BODY = 16 << 10


class Inbox:
    def __init__(
        self,
        admit: Callable[[str], None],
        deliver: Callable[[Message], None],
        consult_directory: Callable[[Message, str, str], None],
        agent: str,
        routes: Routes,
        spellings: Spellings,
        host: Host,
    ) -> None:
        self._admit = admit
        self._deliver = deliver
        self._consult_directory = consult_directory
        self._agent = agent
        self._routes = routes
        self._spellings = spellings
        self._host = host

    async def receive(self, request: Request, caller: str | None) -> None:
        """Queues the message of a request that has passed the gate, or raises a Refusal."""
        if "Content-Length" not in request.headers:
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        packet = request.headers.get("Content-Type", "").encode("latin-1"), await request.body()
        try:
            is_short = len(packet[1]) <= SHORT_BODY
            envelope, message = read_packet(*packet) if is_short else await asyncio.to_thread(read_packet, *packet)
            await self._host.durably(self._accept, envelope, message, caller)
        except ReadError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        except Overloaded:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the queue of messages is full") from None
        except StoreError as error:
            rules.logger.error("%s", error)
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the message could not be stored") from None

    def _accept(self, envelope: Envelope, message: Message, caller: str | None) -> None:
        sender = message.sender or envelope.sender
        if not sender:
            raise ReadError("the message has no sender")
        receivers = envelope.receivers or message.receivers
        known_as = next((name for name in receivers if self._is_local(name)), None)
        directory = self._directory_addressed(message, known_as, receivers)
        if known_as is None and directory is not None:
            _check_name("receiver", directory)
            known_as = self._routes.to(self._spellings.of(sender)).known_as or self._name_beside(directory)
        if known_as is None:
            wanted = f"no agent here is named {excerpt(receivers[0])}" if receivers else "the message has no receiver"
            raise Refusal(HTTPStatus.NOT_FOUND, f"{wanted}; this server's agent is {self._agent!r}")
        _check_name("receiver", known_as)
        given = {envelope.sender or sender: envelope.sender_addresses, **(message.addresses or {})}
        addresses = {folded(name): urls for name, urls in given.items()}
        if failure := self._failure_of_receiver(message, sender, caller, addresses.get(folded(sender), ())):
            self._deliver(failure)
            return

        sender = self._checked_partner("sender", sender, caller)
        reply_to = [self._checked_partner("reply-to", name, caller) for name in message.reply_to or ()]
        for name in map(self._spellings.of, (sender, *reply_to)):
            self._admit(name)
            self._routes.learn(name, addresses.get(folded(name), ()), known_as)
        sender, *reply_to = map(self._spellings.of, (sender, *reply_to))
        message = readdressed(message, sender, self._agent, reply_to=reply_to, addresses=None)
        if directory is None:
            self._deliver(message)
        else:
            self._consult_directory(message, directory, known_as)

    def _directory_addressed(self, message: Message, known_as: str | None, receivers: Sequence[str]) -> str | None:
        """Returns the name under which the directory is to answer, or None if the message is not for it."""
        if known_as is None:
            return next(filter(df.is_directory, receivers), None)
        # An agent that has the directory's name takes its place.
        return known_as if message.ontology and not df.is_directory(known_as) and df.is_search(message) else None

    def _name_beside(self, directory: str) -> str:
        """Returns the agent's name on the platform that the partner has given the directory."""
        return self._agent if "@" in self._agent else self._agent + "".join(directory.partition("@")[1:])

    def _failure_of_receiver(
        self, message: Message, sender: str, caller: str | None, addresses: Sequence[str]
    ) -> Message | None:
        """Turns a platform's notice about one of its agents into a failure from that agent. Returns None otherwise."""
        if (notice := ams.read_delivery_failure(sender, message)) is None:
            return None
        receiver, reason = self._spellings.of(notice[0]), notice[1]
        urls = self._routes.to(receiver).urls
        if platform := ams.platform_of(receiver):
            was_addressed = platform == ams.platform_of(sender)
        else:
            # Only an address links such a name to a platform. Where there are tokens, the operator must give it.
            claimed = self._routes.allowed(addresses) if caller is None else ()
            was_addressed = not set(urls).isdisjoint(self._routes.fixed(sender) or claimed)
        has_right = caller is None or folded(caller) in (folded(sender), folded(receiver))
        if not (urls and was_addressed and has_right) or self._is_local(receiver) or receiver in self._host.agent_names:
            return None
        failure = Message("failure", sender=receiver, receiver=self._agent, content=undeliverable(reason))
        thread = {name: getattr(message, name) for name in ("conversation_id", "in_reply_to", "protocol")}
        return readdressed(failure, receiver, self._agent, language="scheme", **thread)

    def _is_local(self, name: str) -> bool:
        """Tells whether `name` is the served agent's. An agent whose name has no platform answers under any."""
        if "@" not in self._agent:
            name = name.partition("@")[0]
        return folded(name) == folded(self._agent)

    def _checked_partner(self, role: str, name: str, caller: str | None) -> str:
        """Returns the name, spelled as its token spells it if it has one, or refuses a name that may not be used."""
        _check_name(role, name)
        if self._is_local(name) or self._spellings.of(caller or name) in self._host.agent_names:
            raise Refusal(HTTPStatus.FORBIDDEN, f"the {role} {excerpt(name)} is the name of a local agent")
        if caller is not None and folded(name) != folded(caller):
            raise Refusal(HTTPStatus.FORBIDDEN, f"the {role} cannot be {excerpt(name)}: the token is for {caller!r}")
        return caller or name


def _check_name(role: str, name: str) -> None:
    if not rules.is_name(name):
        raise ReadError(f"the {role} {excerpt(name)} is not {rules.NAME_RULE}")
