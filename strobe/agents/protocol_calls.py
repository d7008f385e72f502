"""The methods of `Society` that start a protocol, publish an update and reach the directory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from operator import call
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from strobe._core import running_turn
from strobe.agents import management
from strobe.agents.changes import Outcome
from strobe.agents.directory import Directory
from strobe.agents.entries import Entry, Properties, Search, checked_search
from strobe.agents.interaction import Choose, Interaction, OnUpdate, Revise, wait_for, wait_for_async
from strobe.agents.languages import common_language
from strobe.agents.message import checked_name
from strobe.agents.model import Client, Run
from strobe.agents.protocols import initiator as initiating
from strobe.agents.protocols.runs import DEFAULT_DEADLINE, new_run, opening_messages
from strobe.agents.runtime.driver import Driver
from strobe.agents.transitions import CONTRACT_NET, ITERATED_CONTRACT_NET, QUERY, REQUEST, SUBSCRIBE, TABLES
from strobe.agents.turns.protocol_grants import updates
from strobe.errors import ReadError, StrobeError, UnknownAgent

CANNOT_BLOCK = (
    "a handler or a host function cannot block on a protocol; "
    "make it async and await the _async call, or start the protocol with wait=False"
)


class SubscribeOptions(TypedDict, total=False):
    deadline: float | timedelta
    language: str | None
    ontology: str | None


class Options(SubscribeOptions, total=False):
    result_deadline: float | timedelta | None


class Opening(NamedTuple):
    """The arguments of a call that starts a protocol."""

    protocol: str
    performative: str
    initiator: str
    participants: Iterable[str]
    content: str
    client: Client
    options: Mapping[str, Any]


class ProtocolCalls:
    """Each call delivers messages until its protocol is over or, with `wait=False`, only queues the first ones.

    A participant has `deadline` seconds for its first answer, and `result_deadline` for its result.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver, self._kernel = driver, driver.kernel
        self._directory = Directory(driver.kernel)

    @property
    def directory(self) -> Directory:
        """Where agents register their services and find each other's."""
        return self._directory

    def request(
        self, initiator: str, participant: str, action: str, *, wait: bool = True, **options: Unpack[Options]
    ) -> Interaction:
        """FIPA Request: asks the participant to do something."""
        return self._call(Opening(REQUEST, "request", initiator, [participant], action, Client(), options), wait)

    async def request_async(
        self, initiator: str, participant: str, action: str, **options: Unpack[Options]
    ) -> Interaction:
        return await self._call_async(Opening(REQUEST, "request", initiator, [participant], action, Client(), options))

    def query(
        self,
        initiator: str,
        participant: str,
        question: str,
        *,
        performative: Literal["query-ref", "query-if"] = "query-ref",
        wait: bool = True,
        **options: Unpack[Options],
    ) -> Interaction:
        """FIPA Query: asks for a value or, with "query-if", whether something is true."""
        return self._call(_query(initiator, participant, question, performative, options), wait)

    async def query_async(
        self,
        initiator: str,
        participant: str,
        question: str,
        *,
        performative: Literal["query-ref", "query-if"] = "query-ref",
        **options: Unpack[Options],
    ) -> Interaction:
        return await self._call_async(_query(initiator, participant, question, performative, options))

    def contract_net(
        self,
        initiator: str,
        bidders: Iterable[str],
        task: str,
        *,
        choose: Choose,
        wait: bool = True,
        **options: Unpack[Options],
    ) -> Interaction:
        """FIPA Contract Net: calls for proposals, and accepts the one or the list that `choose(bids)` returns."""
        return self._call(Opening(CONTRACT_NET, "cfp", initiator, bidders, task, _client(choose=choose), options), wait)

    async def contract_net_async(
        self, initiator: str, bidders: Iterable[str], task: str, *, choose: Choose, **options: Unpack[Options]
    ) -> Interaction:
        client = _client(choose=choose)
        return await self._call_async(Opening(CONTRACT_NET, "cfp", initiator, bidders, task, client, options))

    def iterated_contract_net(
        self,
        initiator: str,
        bidders: Iterable[str],
        task: str,
        *,
        revise: Revise,
        choose: Choose,
        wait: bool = True,
        **options: Unpack[Options],
    ) -> Interaction:
        """FIPA Iterated Contract Net: while `revise(bids, round)` returns `(task, bids)`, those bid again."""
        client = _client(revise=revise, choose=choose)
        return self._call(Opening(ITERATED_CONTRACT_NET, "cfp", initiator, bidders, task, client, options), wait)

    async def iterated_contract_net_async(
        self,
        initiator: str,
        bidders: Iterable[str],
        task: str,
        *,
        revise: Revise,
        choose: Choose,
        **options: Unpack[Options],
    ) -> Interaction:
        client = _client(revise=revise, choose=choose)
        return await self._call_async(Opening(ITERATED_CONTRACT_NET, "cfp", initiator, bidders, task, client, options))

    def subscribe(
        self,
        initiator: str,
        publisher: str,
        topic: str,
        *,
        on_update: OnUpdate,
        wait: bool = True,
        **options: Unpack[SubscribeOptions],
    ) -> Interaction:
        """FIPA Subscribe: calls `on_update(message)` for each `inform`. It waits only for the first answer."""
        return self._call(_subscription(initiator, publisher, topic, on_update, options), wait)

    async def subscribe_async(
        self, initiator: str, publisher: str, topic: str, *, on_update: OnUpdate, **options: Unpack[SubscribeOptions]
    ) -> Interaction:
        return await self._call_async(_subscription(initiator, publisher, topic, on_update, options))

    def search_directory(
        self,
        initiator: str,
        directory: str,
        service: str | None = None,
        properties: Properties | None = None,
        *,
        deadline: float | timedelta = DEFAULT_DEADLINE,
    ) -> list[Entry]:
        """Asks another process's directory for the entries that match. Raises StrobeError if the search fails."""
        search = checked_search(service, properties)
        return _found(self._call(_directory_search(initiator, directory, search, deadline), True), directory, search)

    async def search_directory_async(
        self,
        initiator: str,
        directory: str,
        service: str | None = None,
        properties: Properties | None = None,
        *,
        deadline: float | timedelta = DEFAULT_DEADLINE,
    ) -> list[Entry]:
        search = checked_search(service, properties)
        return _found(
            await self._call_async(_directory_search(initiator, directory, search, deadline)), directory, search
        )

    def publish(self, publisher: str, topic: str, content: str) -> int:
        """Queues an `inform` for each of the agent's subscriptions to the topic, and tells how many that is."""
        kernel = self._kernel
        kernel.require_open()
        if (agent := kernel.agents.get(checked_name("the publisher's name", publisher))) is None:
            raise UnknownAgent(f"no agent is named {publisher!r}")
        for role, text in (("topic", topic), ("content", content)):
            if not isinstance(text, str):
                raise TypeError(f"{role} must be a str, not {type(text).__name__}")
        with kernel.batch() as batch, kernel.lock:
            sent = updates(kernel, agent, topic, content, lambda subscriber: True)
            kernel.state.mailbox.require_room(sent, publisher)
            kernel.commit(Outcome(list(sent), epoch=batch.epoch))
        return len(sent)

    def _call(self, opening: Opening, wait: bool) -> Interaction:
        if not wait:
            self._start(run := self._new_run(opening), opening.performative)
            return Interaction(run, opening.client, self._driver)
        if running_turn() is not None:
            raise StrobeError(CANNOT_BLOCK)
        with self._waiting(run := self._new_run(opening), opening, call) as interaction:
            wait_for(self._driver, run, opening.client, opening.client.answered)
        return interaction

    async def _call_async(self, opening: Opening) -> Interaction:
        if not self._driver.can_await():
            raise StrobeError(CANNOT_BLOCK)
        async with self._kernel.batch():
            with self._waiting(run := self._new_run(opening), opening, self._kernel.without_sync) as interaction:
                await wait_for_async(self._driver, run, opening.client, opening.client.answered)
        return interaction

    @contextmanager
    def _waiting(self, run: Run, opening: Opening, call: Callable[..., object]) -> Iterator[Interaction]:
        """Cancels the protocol if the block raises, since the caller then has no handle with which to.

        `call` calls the functions that start and cancel it.
        """
        interaction = Interaction(run, opening.client, self._driver)
        try:
            call(self._start, run, opening.performative)
            yield interaction
        except BaseException:
            with suppress(StrobeError):
                call(interaction.cancel)
            raise

    def _new_run(self, opening: Opening) -> Run:
        protocol, _, initiator, participants, content, client, options = opening
        kernel = self._kernel
        kernel.require_open()
        if isinstance(participants, str):
            raise TypeError(f"bidders must be a list of names; for one name, use [{participants!r}]")
        if unexpected := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unexpected)!r}")
        names = [checked_name("a participant's name", name) for name in participants]
        options = {"language": common_language(kernel.agents, names, "scheme"), **options}
        run = new_run(kernel.state.ledger, protocol, initiator, names, content, **options)
        run.client = client
        return run

    def _start(self, run: Run, performative: str) -> None:
        kernel = self._kernel
        with kernel.batch() as batch, kernel.lock:
            kernel.require_current(batch.epoch)
            kernel.state.mailbox.require_room(opening_messages(run, performative), run.initiator)
            kernel.commit(Outcome([partial(initiating.start, run, performative)], epoch=batch.epoch))


def _query(initiator: str, participant: str, question: str, performative: str, options: Mapping[str, Any]) -> Opening:
    if performative not in TABLES[QUERY]["start"]:
        raise ValueError(f'performative must be "query-ref" or "query-if", not {performative!r}')
    return Opening(QUERY, performative, initiator, [participant], question, Client(), options)


def _subscription(
    initiator: str, publisher: str, topic: str, on_update: OnUpdate, options: Mapping[str, Any]
) -> Opening:
    client = _client(on_update=on_update)
    if "result_deadline" in options:
        raise TypeError("a subscription has no result, so it takes no result_deadline")
    return Opening(SUBSCRIBE, "subscribe", initiator, [publisher], topic, client, options)


def _directory_search(initiator: str, directory: str, search: Search, deadline: float | timedelta) -> Opening:
    content = management.write_search(checked_name("a directory's name", directory), search)
    options = {"deadline": deadline, "language": management.LANGUAGE, "ontology": management.ONTOLOGY}
    return Opening(REQUEST, "request", initiator, [directory], content, Client(), options)


def _found(interaction: Interaction, directory: str, search: Search) -> list[Entry]:
    if interaction.result is not None:
        try:
            return management.read_result(interaction.result.content or "", search)
        except ReadError as error:
            raise StrobeError(f"the answer of {directory!r} is no result of a search: {error.message}") from None
    reply = interaction.replies.get(directory)
    said = "" if reply is None else f": {reply.content!r:.500}"
    raise StrobeError(f"the search of {directory!r} ended as {interaction.states[directory]}{said}")


def _client(**functions: Any) -> Client:
    for role, function in functions.items():
        if not callable(function):
            raise TypeError(f"{role} must be a function, not {function!r}")
    return Client(**functions)
