"""A society's bounded queue: the messages that wait for an agent, and those that wait to leave.

A turn asks for room before it commits, so turns on several threads can together pass a bound by the messages that
they are about to send.
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence

from strobe.agents.changes import Admit, Consume, Envelope, Release, Withdraw
from strobe.agents.message import Message, message_size
from strobe.agents.signals import Signal
from strobe.agents.state.holdings import Holdings
from strobe.agents.state.scheduler import Policy, Scheduler
from strobe.errors import Overloaded

# A message of at most so many bytes is charged to nobody, since the bound on their number covers it.
SMALL = 1024


class Mailbox:
    def __init__(self, capacity: int, policy: Policy, holdings: Holdings) -> None:
        self._capacity, self._holdings = capacity, holdings
        self.envelopes: dict[int, Envelope] = {}
        self.scheduler = Scheduler(policy)
        # The messages for non-agents that nobody has taken. While a `run` collects them, they go to its list instead.
        self.outgoing: list[Envelope] = []
        self.collector: list[Envelope] | None = None
        # Those of them that a transport is to carry wait here instead. `claims` says, for each transport, which.
        self.outbound: list[Envelope] = []
        self.claims: tuple[Callable[[Message], object], ...] = ()
        # How many count against the bounds: in all, and for each agent that has a bound of its own.
        self._waiting = 0
        self._waiting_for: dict[str | None, int] = {}
        self._capacity_of: dict[str | None, int] = {}
        # The senders that wait for room, by the agent whose mailbox is full, or None for the whole queue.
        self.blocked: dict[str | None, deque[Signal]] = {}

    @property
    def depth(self) -> int:
        return self._waiting

    def bound(self, agent: str, capacity: int) -> None:
        self._capacity_of[agent], self._waiting_for[agent] = capacity, 0

    def add(self, envelope: Envelope) -> None:
        if envelope.number in self.envelopes:
            return
        if envelope.size > SMALL:
            self._holdings.hold(envelope.number, envelope.payer, envelope.size)
        if envelope.lane is not None:
            self.scheduler.add(envelope)
            self._waiting += 1
            if self._waiting_for:
                self._count_for_receiver(envelope, 1)
        elif self.claims and self.is_carried(envelope.message):
            self.outbound.append(envelope)
            self._waiting += 1
        elif self.collector is None:
            self.outgoing.append(envelope)
            self._waiting += 1
        elif not envelope.is_taken:
            envelope.is_taken = True
            self.collector += (envelope,)
        self.envelopes[envelope.number] = envelope

    def is_carried(self, message: Message) -> bool:
        """Whether a transport would carry this message for a non-agent."""
        return any(claim(message) for claim in self.claims)

    def admit(self, change: Admit) -> None:
        change.envelope.is_admitted = True

    def consume(self, change: Consume) -> None:
        envelope = change.envelope
        if envelope.size > SMALL:
            self._holdings.release(envelope.number)
        if self.envelopes.pop(envelope.number, None) is not None:
            self.scheduler.reopen(envelope.lane)
            if envelope.is_stalled:
                self._count(envelope, -1)

    def release(self, change: Release) -> None:
        for envelope in change.envelopes:
            if envelope.size > SMALL:
                self._holdings.release(envelope.number)
            self.envelopes.pop(envelope.number, None)

    def withdraw(self, change: Withdraw) -> None:
        if not change.envelopes:
            return
        self.release(Release(change.envelopes))
        if self.collector is not None:
            numbers = {envelope.number for envelope in change.envelopes}
            self.collector[:] = [each for each in self.collector if each.number not in numbers]
        self.rebuild()

    def has_next(self) -> bool:
        return self.scheduler.has_next()

    def take(self) -> Envelope | None:
        """The next message for an agent. It stays here until it is consumed."""
        if (envelope := self.scheduler.take()) is not None:
            envelope.is_taken = True
            self._waiting -= 1
            if self._waiting_for:
                self._count_for_receiver(envelope, -1)
        return envelope

    def take_outgoing(self, taken: list[Envelope]) -> None:
        """Adds the messages for non-agents that no transport carries to the list. They stay here until released."""
        self._take_all(self.outgoing, taken)
        self.outgoing = []

    def take_outbound(self, taken: list[Envelope], last: int) -> None:
        """Does the same for those that transports carry, up to that number."""
        self._take_all(leaving := [envelope for envelope in self.outbound if envelope.number <= last], taken)
        self.outbound = self.outbound[len(leaving) :]

    def leave_for_run(self, envelope: Envelope) -> None:
        """Takes back a message that was taken for a transport, if none wants it after all."""
        if envelope.number in self.envelopes:
            envelope.is_taken = False
            self.outgoing.append(envelope)
            self._waiting += 1

    def stall(self, envelope: Envelope, is_stalled: bool) -> None:
        """A message that was taken, and then has to wait for another turn to end, counts as queued meanwhile."""
        if envelope.is_stalled != is_stalled and envelope.number in self.envelopes:
            envelope.is_stalled = is_stalled
            self._count(envelope, 1 if is_stalled else -1)

    def require_room(self, messages: Sequence[Message], payer: str) -> None:
        """Raises Overloaded unless the messages fit, in number and in bytes."""
        may_be_full = self._capacity_of or self._waiting + len(messages) > self._capacity
        if may_be_full and (full := self._shortage(messages, when_empty=False)) is not None:
            raise _overloaded(*full)
        for message in messages:
            if message_size(message) > SMALL:
                return self.require_bytes(messages, payer)
        return None

    def require_bytes(self, messages: Sequence[Message], payer: str) -> None:
        needed = 0
        for message in messages:
            if (size := message_size(message)) > SMALL:
                needed += size
        if needed:
            self._holdings.require_room(payer, needed)

    def wait_for_room(self, messages: Sequence[Message], payer: str) -> Signal | None:
        """None if the messages fit now, or else a signal to try again. Raises Overloaded if waiting cannot help."""
        if (full := self._shortage(messages, when_empty=True)) is not None:
            raise _overloaded(*full)
        if (full := self._shortage(messages, when_empty=False)) is None:
            try:
                self.require_bytes(messages, payer)
            except Overloaded:
                if not self.scheduler.has_next():
                    raise
            else:
                return None
        room = Signal()
        self.blocked.setdefault(None if full is None else full[0], deque()).append(room)
        return room

    def wake_senders(self) -> None:
        """Wakes them once a queue is half empty, so that many are not all woken for each single place."""
        for agent in list(self.blocked):
            held, capacity = self._held(agent), self._capacity_of.get(agent, self._capacity)
            if held <= capacity // 2 or (held < capacity and not self.scheduler.has_next()):
                for room in self.blocked[agent]:
                    room.set()
                del self.blocked[agent]

    def put_back_deliveries(self) -> None:
        """Makes every message that was taken for a turn wait again, as of the next `rebuild`."""
        for envelope in self.envelopes.values():
            if envelope.lane is not None:
                envelope.is_taken = envelope.is_stalled = False

    def put_back_outgoing(self, kept: set[Envelope]) -> None:
        """Does the same for the messages for non-agents that were taken, apart from those `kept`."""
        for envelope in (*self.envelopes.values(), *(self.collector or ())):
            if envelope.lane is None and envelope not in kept:
                envelope.is_taken = False

    def rebuild(self) -> None:
        envelopes = sorted(self.envelopes.values(), key=lambda envelope: envelope.number)
        self.scheduler = Scheduler(self.scheduler.policy, [each for each in envelopes if each.lane is not None])
        self.outgoing, self.outbound = [], []
        for envelope in envelopes:
            if envelope.lane is None and not envelope.is_taken:
                (self.outbound if self.is_carried(envelope.message) else self.outgoing).append(envelope)
        self._waiting, self._waiting_for = 0, dict.fromkeys(self._capacity_of, 0)
        for envelope in envelopes:
            if envelope.is_stalled or not envelope.is_taken:
                self._count(envelope, 1)
        self.wake_senders()

    def _take_all(self, leaving: list[Envelope], taken: list[Envelope]) -> None:
        taken += leaving
        for envelope in leaving:
            envelope.is_taken = True
        self._waiting -= len(leaving)

    def _count(self, envelope: Envelope, change: int) -> None:
        self._waiting += change
        if envelope.lane is not None:
            self._count_for_receiver(envelope, change)

    def _count_for_receiver(self, envelope: Envelope, change: int) -> None:
        if envelope.message.receiver in self._waiting_for:
            self._waiting_for[envelope.message.receiver] += change

    def _held(self, agent: str | None) -> int:
        return self._waiting if agent is None else self._waiting_for[agent]

    def _shortage(self, messages: Sequence[Message], *, when_empty: bool) -> tuple[str | None, int, int] | None:
        """Whose bound the messages would pass, that bound, and how many of them count against it."""
        if messages and (0 if when_empty else self._waiting) + len(messages) > self._capacity:
            return None, self._capacity, len(messages)
        if self._capacity_of:
            for agent, count in Counter(message.receiver for message in messages).items():
                capacity = self._capacity_of.get(agent)
                if capacity is not None and (0 if when_empty else self._held(agent)) + count > capacity:
                    return agent, capacity, count
        return None


def _overloaded(agent: str | None, capacity: int, count: int) -> Overloaded:
    place = "the queue" if agent is None else f"the mailbox of {agent}"
    return Overloaded(f"{place}, which holds {capacity} messages, has no room for {count} more")
