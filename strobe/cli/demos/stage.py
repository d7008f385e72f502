"""Where a demo plays. Every message passes in view: between agents cast in societies of their own, or on record."""

import textwrap
from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal

from strobe import Message, Society, VirtualClock
from strobe.agents.policy import ByPartner


class Stage:
    def __init__(self, show: Callable[[str], None], language: Literal["scheme", "python"] = "scheme") -> None:
        self.show, self.language = show, language
        self._societies: dict[str | None, Society] = {}
        self._started = False

    def cast(self, name: str, source: str, reach: ByPartner[Iterable[str]] = None) -> None:
        self._societies[name] = Society()
        self._societies[name].agent(name, source, language=self.language, reach=reach)

    def narrate(self, remark: str) -> None:
        if self._started:
            self.show("")
        self._started = True
        self.show(f"; {remark}")

    def say(self, performative: str, sender: str, receiver: str, content: str) -> None:
        """Sends a message, and shows it and all that follow from it."""
        in_flight = deque([Message(performative, sender=sender, receiver=receiver, content=content)])
        while in_flight:
            message = in_flight.popleft()
            self.show(_lines(message))
            if (society := self._societies.get(message.receiver)) is not None:
                society.send(message)
                in_flight += society.run()

    def society(self) -> Society:
        """One for all the agents of a demo, which `replay` can show."""
        return Society(clock=VirtualClock(), transcript=1_000)

    def replay(self, society: Society) -> None:
        """Delivers what waits, and shows every message since the last time."""
        society.run()
        for entry in society.transcript:
            self.show(_lines(entry.message, len("accept-proposal")))
        society.transcript.clear()


def _lines(message: Message, width: int = len("assertion")) -> str:
    heading = f"{message.sender:>7} -> {message.receiver:<7}  {message.performative:<{width}}  "
    return heading + textwrap.indent(message.content or "", " " * len(heading)).lstrip()
