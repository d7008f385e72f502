"""Has other agents perform a plan's steps, by FIPA's Request or Contract Net."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from math import inf
from numbers import Real
from typing import Any, Protocol

from strobe.environment import Environment
from strobe.errors import StrobeError
from strobe.planning.errors import StepFailed
from strobe.planning.model.formulas import Atom
from strobe.values import Symbol


class Message(Protocol):
    """What delegation reads of a `strobe.Message`. The agent layer is above planning, so it is not imported."""

    @property
    def content(self) -> str: ...

    @property
    def value(self) -> Any: ...


class Interaction(Protocol):
    """What delegation reads of a `strobe.Interaction`."""

    @property
    def result(self) -> Message | None: ...

    @property
    def replies(self) -> Mapping[str, Message]: ...

    @property
    def states(self) -> Mapping[str, str]: ...

    @property
    def winners(self) -> Iterable[str]: ...


class Society(Protocol):
    """What delegation calls of a `strobe.Society`."""

    @property
    def request(self) -> Callable[..., Interaction]: ...

    @property
    def request_async(self) -> Callable[..., Awaitable[Interaction]]: ...

    @property
    def contract_net(self) -> Callable[..., Interaction]: ...

    @property
    def contract_net_async(self) -> Callable[..., Awaitable[Interaction]]: ...


class _Delegation(ABC):
    """
    Performs steps by a protocol, with `options` such as `deadline`. A step is done once a participant says `inform`.
    """

    def __init__(self, society: Society, initiator: str, options: dict[str, Any]) -> None:
        self._society, self._initiator, self._options = society, initiator, options
        self._writer = Environment()
        self._writer.eval("(define (written datum) (call-with-output-string (lambda (port) (write datum port))))")

    def __call__(self, step: Atom) -> None:
        self._conclude(step, self._start(step, asynchronous=False))

    async def call_async(self, step: Atom) -> None:
        self._conclude(step, await self._start(step, asynchronous=True))

    def _content(self, step: Atom) -> str:
        """Returns the step as the text of a list of symbols, escaped so that any name reads back unchanged."""
        return str(self._writer.call("written", [Symbol(word) for word in step]))

    @abstractmethod
    def _start(self, step: Atom, asynchronous: bool) -> Any: ...

    def _conclude(self, step: Atom, interaction: Interaction) -> None:
        if interaction.result is None:
            said = {name: f" {message.content}" for name, message in interaction.replies.items() if message.content}
            outcomes = [f"{name}: {state}{said.get(name, '')}" for name, state in interaction.states.items()]
            raise StepFailed("; ".join(outcomes))


class ByRequest(_Delegation):
    """Performs a step by asking `participant`: a name, or a function from the step to one."""

    def __init__(
        self, society: Society, initiator: str, participant: str | Callable[[Atom], str], **options: Any
    ) -> None:
        super().__init__(society, initiator, options)
        self._participant = participant

    def _start(self, step: Atom, asynchronous: bool) -> Any:
        participant = self._participant(step) if callable(self._participant) else self._participant
        request = self._society.request_async if asynchronous else self._society.request
        return request(self._initiator, participant, self._content(step), **self._options)


def _price(bid: Message) -> float:
    try:
        price: float = bid.value
    except StrobeError:
        return inf
    return price if isinstance(price, Real) and not isinstance(price, bool) else inf


def _cheapest(bids: list[Message]) -> Message | None:
    return min((bid for bid in bids if _price(bid) < inf), key=_price, default=None)


class ByContractNet(_Delegation):
    """
    Performs a step by putting it out to tender among `bidders`: names, or a function from the step to names.

    By default the lowest number wins. A winner that fails is not called for that step again, while others are left.
    """

    def __init__(
        self,
        society: Society,
        initiator: str,
        bidders: Iterable[str] | Callable[[Atom], Iterable[str]],
        *,
        choose: Callable[[list[Any]], Any] = _cheapest,
        **options: Any,
    ) -> None:
        if isinstance(bidders, str):
            raise TypeError(f"bidders are a list of names, not the string {bidders!r}")
        super().__init__(society, initiator, {**options, "choose": choose})
        self._bidders = bidders if callable(bidders) else list(bidders)
        self._failed_winners: dict[Atom, set[str]] = defaultdict(set)

    def _start(self, step: Atom, asynchronous: bool) -> Any:
        bidders = list(self._bidders(step) if callable(self._bidders) else self._bidders)
        if not bidders:
            raise StepFailed("there is no bidder")
        bidders = [name for name in bidders if name not in self._failed_winners.get(step, ())] or bidders
        tender = self._society.contract_net_async if asynchronous else self._society.contract_net
        return tender(self._initiator, bidders, self._content(step), **self._options)

    def _conclude(self, step: Atom, interaction: Interaction) -> None:
        if interaction.result is None:
            self._failed_winners[step].update(interaction.winners)
        super()._conclude(step, interaction)
