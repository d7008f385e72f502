"""Picks the next message from its metadata.

Each conversation's messages wait in a lane of their own. Only the first of a lane competes, and only while no
other of that lane is being handled, so no policy can reorder a conversation.
"""

import heapq
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from math import inf
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from strobe.agents.changes import Envelope
from strobe.agents.message import Message

Rank: TypeAlias = Callable[[Message], Any]
Policy: TypeAlias = Literal["first-come", "priority", "deadline", "fair"] | Rank


def _in_order(message: Message) -> int:
    return 0


RANKS: dict[str, Rank] = {
    "first-come": _in_order,
    "priority": lambda message: -(message.priority or 0),
    "deadline": lambda message: inf if message.reply_by is None else message.reply_by.timestamp(),
}


class Scheduler:
    def __init__(self, policy: Policy, envelopes: Iterable[Envelope] = ()) -> None:
        # Behind each lane's first message, which is ranked, unranked or being handled, the others if there are any.
        self._lanes: dict[Hashable, deque[Envelope] | None] = {}
        self._unranked: deque[Envelope] = deque()
        self._ranked: list[tuple[Any, int, Envelope]] = []
        self.adopt(policy)
        for envelope in envelopes:
            if envelope.is_taken:
                self._lanes.setdefault(envelope.lane)
            else:
                self.add(envelope)

    def adopt(self, policy: Policy) -> None:
        """Applies to the messages that already wait, too."""
        if callable(policy):
            self._rank = policy
        elif policy == "fair":
            self._rank = self._next_round
        elif isinstance(policy, str) and policy in RANKS:
            self._rank = RANKS[policy]
        else:
            error = ValueError if isinstance(policy, str) else TypeError
            raise error(f"scheduler must be one of {[*RANKS, 'fair']} or a function of a message, not {policy!r}")
        self.policy = policy
        self._round = 0
        self._rounds: dict[str | None, int] = {}
        self._unranked = deque(sorted([*self._unranked, *(each[2] for each in self._ranked)], key=attrgetter("number")))
        self._ranked = []

    def add(self, envelope: Envelope) -> None:
        lane = envelope.lane
        if lane not in self._lanes:
            self._lanes[lane] = None
            self._unranked.append(envelope)
        elif (behind := self._lanes[lane]) is None:
            self._lanes[lane] = deque([envelope])
        else:
            behind.append(envelope)

    def has_next(self) -> bool:
        return bool(self._unranked or self._ranked)

    def behind(self, lane: Hashable) -> Iterable[Envelope]:
        """The messages that wait for the lane's first."""
        return self._lanes.get(lane) or ()

    def count_from(self, sender: str) -> int:
        """How many messages wait or are being handled in that partner's lanes. It looks at every lane."""
        lanes = self._lanes.items()
        return sum(1 + len(behind or ()) for lane, behind in lanes if isinstance(lane, tuple) and lane[1] == sender)

    def take(self) -> Envelope | None:
        """The next message, whose lane is then shut until `reopen`. If the user's function raises, none is lost."""
        unranked, ranked = self._unranked, self._ranked
        if self._rank is not _in_order:
            return self._take_lowest() if unranked or ranked else None
        # The unranked are in order already, and only the first of a reopened lane is ranked.
        if ranked and not (unranked and unranked[0].number < ranked[0][1]):
            return heapq.heappop(ranked)[2]
        return unranked.popleft() if unranked else None

    def reopen(self, lane: Hashable) -> None:
        if not (behind := self._lanes.pop(lane, None)):
            return
        self._lanes[lane], envelope = behind, behind.popleft()
        if self._rank is _in_order:
            heapq.heappush(self._ranked, (envelope.number, envelope.number, envelope))
        else:
            self._unranked.append(envelope)

    def _take_lowest(self) -> Envelope:
        unranked, ranked = self._unranked, self._ranked
        while unranked:
            rank = self._rank(unranked[0].message)
            if ranked and rank is not ranked[0][0]:
                _require_comparable(rank, ranked[0][0])
            heapq.heappush(ranked, (rank, unranked[0].number, unranked.popleft()))
        rank, _, envelope = heapq.heappop(ranked)
        if self._rounds:
            self._note_round(rank)
        return envelope

    def _next_round(self, message: Message) -> int:
        """A sender has one message in each round, however many conversations it has."""
        self._rounds[message.sender] = place = max(self._round, self._rounds.get(message.sender, 0)) + 1
        return place

    def _note_round(self, current: int) -> None:
        self._round = current
        if len(self._rounds) > 2 * len(self._ranked) + 16:
            self._rounds = {sender: place for sender, place in self._rounds.items() if place > current}


def _require_comparable(rank: Any, other: Any) -> None:
    """Before the heap meets it, because a comparison that fails there leaves the heap out of order."""
    try:
        min(rank, other)
    except TypeError:
        raise TypeError(f"the scheduler gave {rank!r} and {other!r}, which cannot be compared") from None
