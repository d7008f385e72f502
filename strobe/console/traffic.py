"""The latest messages of a live society, for the sequence diagram."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

from strobe.agents.society import Society, host_of
from strobe.agents.transcript import TranscriptEntry
from strobe.errors import StrobeError

MOST_KEPT = 2000
MOST_SHOWN = 200
LONGEST_CONTENT = 1000
LONGEST_PERFORMATIVE = 40


class Arrow(NamedTuple):
    number: int
    cause: int | None
    time: float
    sender: str
    receiver: str
    performative: str
    content: str


class Traffic:
    """An observer of the society. A partner's messages with an agent go when that agent erases it."""

    def __init__(self, society: Society) -> None:
        self._host, self._lock = host_of(society), Lock()
        self._arrows: deque[Arrow] = deque(maxlen=MOST_KEPT)
        self._watched: dict[str, Callable[[], None]] = {}  # by agent: what stops the news of its erasures
        self._stop = society.observe(self)

    def on_message(self, event: TranscriptEntry) -> None:
        message = event.message
        ends = message.sender or "", message.receiver or ""
        texts = message.performative[:LONGEST_PERFORMATIVE], (message.content or "")[:LONGEST_CONTENT]
        with self._lock:
            for name in ends:
                if name not in self._watched and name in self._host.agent_names:
                    with suppress(StrobeError):  # the society has closed
                        self._watched[name] = self._host.on_erasure(self._host.agent(name), partial(self._erase, name))
            self._arrows.append(Arrow(event.number, event.cause, event.time.timestamp(), *ends, *texts))

    def latest(self, agent: str | None, performative: str | None) -> dict[str, Any]:
        """Returns the last messages from or to the agent with the performative, and what there is to choose from."""
        with self._lock:
            arrows = sorted(self._arrows, key=lambda arrow: arrow.number)
        chosen = [
            each
            for each in arrows
            if agent in (None, each.sender, each.receiver) and performative in (None, each.performative)
        ]
        return {
            "messages": [each._asdict() for each in chosen[-MOST_SHOWN:]],
            "agents": sorted({name for each in arrows for name in (each.sender, each.receiver)}),
            "performatives": sorted({each.performative for each in arrows}),
        }

    def close(self) -> None:
        self._stop()
        with self._lock:
            while self._watched:
                self._watched.popitem()[1]()
            self._arrows.clear()

    def _erase(self, agent: str, partner: str) -> None:
        pair = {agent, partner}
        with self._lock:
            self._arrows = deque((each for each in self._arrows if {each.sender, each.receiver} != pair), MOST_KEPT)
