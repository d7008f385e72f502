"""A protocol that Python started, as the handle that its caller keeps."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Self, TypeAlias, TypeVar

from strobe.agents.message import Message
from strobe.agents.model import Client, Run
from strobe.agents.protocols import initiator
from strobe.agents.runtime.driver import Driver
from strobe.agents.runtime.waits import Wait
from strobe.agents.signals import Signal

Result = TypeVar("Result")
Eventually: TypeAlias = Result | Awaitable[Result]
Chosen: TypeAlias = Message | Iterable[Message] | None
Choose: TypeAlias = Callable[[list[Message]], Eventually[Chosen]]
Revise: TypeAlias = Callable[[list[Message], int], Eventually[tuple[str, Chosen] | None]]
OnUpdate: TypeAlias = Callable[[Message], object]


class Interaction:
    """One run of a protocol, as its initiator sees it. Made by `Society.request`, `contract_net` and the like."""

    __slots__ = ("_client", "_driver", "_run")

    def __init__(self, run: Run, client: Client, driver: Driver) -> None:
        self._run, self._client, self._driver = run, client, driver

    @property
    def conversation_id(self) -> str:
        return self._run.conversation_id

    @property
    def done(self) -> bool:
        return not self._run.live()

    @property
    def states(self) -> dict[str, str]:
        """Where the exchange with each participant stands; at the end, its outcome."""
        return dict(self._run.states)

    @property
    def replies(self) -> dict[str, Message]:
        """The latest message of each participant that has answered."""
        return dict(self._run.replies)

    @property
    def bids(self) -> dict[str, Message]:
        """The proposals of the latest round."""
        return dict(self._run.bids)

    @property
    def winners(self) -> list[str]:
        """Those whose proposals were accepted, whatever they did next."""
        return list(self._run.winners)

    @property
    def result(self) -> Message | None:
        """The `inform` of the first participant that did the work, or None if none has."""
        run = self._run
        return next((run.replies[name] for name, state in run.states.items() if state == "done"), None)

    def cancel(self) -> Self:
        """Queues a `cancel` for each participant that is not finished."""
        if not self.done:
            self._driver.kernel.change(partial(initiator.cancel, self._run))
        return self

    def wait(self) -> Self:
        """Delivers messages until this is done or nothing is left to happen. Raises what a callback raised."""
        wait_for(self._driver, self._run, self._client, self._client.finished)
        return self

    async def wait_async(self) -> Self:
        await wait_for_async(self._driver, self._run, self._client, self._client.finished)
        return self

    def __repr__(self) -> str:
        return f"<Interaction {self._run.protocol} {self._run.states}>"


def wait_for(driver: Driver, run: Run, client: Client, signal: Signal) -> None:
    """Delivers messages until one of the client's signals is set, and raises what one of its functions did."""
    if not client.finished.is_set:
        with driver.kernel.batch() as batch:
            driver.wait(Wait(batch.epoch, signal, run=run))
    if client.error is not None:
        raise client.error


async def wait_for_async(driver: Driver, run: Run, client: Client, signal: Signal) -> None:
    if not client.finished.is_set:
        async with driver.kernel.batch() as batch:
            await driver.wait_async(Wait(batch.epoch, signal, run=run))
    if client.error is not None:
        raise client.error
