"""Scratch forks: copies of a turn's state with no host function, in which the operator evaluates."""

import secrets
from collections import OrderedDict
from typing import Any

from strobe.agents.host import LIBRARY_GRANTS
from strobe.agents.survey import Missing, Names
from strobe.environment import Environment, Limits, call_library, grant, memory_of
from strobe.errors import EvalError, StrobeError
from strobe.values import Suspended

MOST_FORKS = 4
FUEL = 100_000_000
SECONDS = 3
ROOM = 64 << 20  # the bytes by which a fork may grow
LONGEST_TEXT = 20_000


class Scratch:
    def __init__(self, names: Names, state: Environment) -> None:
        self.names, self._state, self._output = names, state, ""
        self._limits = Limits(fuel=FUEL, memory=memory_of(state) + ROOM, seconds=SECONDS)
        for name in LIBRARY_GRANTS:
            grant(state, name, _refuse)
        grant(state, "%write-output", self._write)

    def evaluate(self, source: str) -> dict[str, str | None]:
        value = error = None
        self._output = ""
        try:
            result = call_library(self._state, "%evaluate-for-model", source, limits=self._limits)
            value = "The program is suspended." if isinstance(result, Suspended) else _cut(str(result))
        except StrobeError as failure:
            error = _cut(failure.report(with_cause=False))
        return {"value": value, "error": error, "output": _cut(self._output)}

    def _write(self, text: str) -> None:
        if len(self._output) <= LONGEST_TEXT:
            self._output += text[: LONGEST_TEXT + 1]


class Scratches:
    """The forks that were last used. One thread at a time may call it."""

    def __init__(self) -> None:
        self._forks: OrderedDict[str, Scratch] = OrderedDict()

    def add(self, names: Names, state: Environment) -> str:
        """Returns the name of a new fork, which takes over the state."""
        self._forks[fork := secrets.token_hex(8)] = Scratch(names, state)
        if len(self._forks) > MOST_FORKS:
            self._forks.popitem(last=False)
        return fork

    def drop(self, fork: str | None) -> None:
        self._forks.pop(fork or "", None)

    def evaluate(self, names: Names, fork: str, source: str) -> dict[str, Any]:
        if (scratch := self._forks.get(fork)) is None or scratch.names != names:
            raise Missing(f"this fork is gone, since only the last {MOST_FORKS} are kept")
        self._forks.move_to_end(fork)
        return {"fork": fork, **scratch.evaluate(source)}


def _refuse(*_: object) -> None:
    raise EvalError("a scratch fork has no messages, timers, directory or shared state")


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}..."
