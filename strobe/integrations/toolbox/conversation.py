"""One visit to a conversation, during which its programs can call some tools."""

from collections.abc import Callable, Iterable, Mapping
from types import TracebackType
from typing import Any, Self

from strobe.agents.host import Visit
from strobe.approvals import AlreadyDecided
from strobe.environment import BOOKKEEPING, Environment, call_library, call_library_async, require_undecided, version_of
from strobe.errors import EvalError
from strobe.integrations import programs
from strobe.integrations.guide import Guide
from strobe.integrations.programs import Outcome
from strobe.integrations.toolbox import calls, definitions
from strobe.integrations.tracing import Tracing

_GONE = "This program has already gone on, or its conversation is gone. It was not run again."
NOT_WAITING = Outcome(_GONE, EvalError(_GONE))


class Conversation:
    """For `with` or `async with`, which opens it if it is new. What is done inside is durable when the block ends.

    Entering raises `Overloaded` if there is no room, and `Dropped`, once, if it was closed for being unused.
    """

    environment: Environment

    def __init__(
        self,
        visit: Visit,
        own_calls: calls.Calls,
        guide_of: Callable[[Environment], Guide],
        max_parallel: int,
        tracing: Tracing | None,
    ) -> None:
        self.tracing = tracing
        self._visit, self._calls, self._guide_of, self.max_parallel = visit, own_calls, guide_of, max_parallel

    def __enter__(self) -> Self:
        self.environment = self._visit.__enter__()
        try:
            for step in self._changes():
                call_library(self.environment, *step, limits=BOOKKEEPING)
        except BaseException as error:
            self._visit.__exit__(type(error), error, None)
            raise
        self._token = calls.running.set(self._calls)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        calls.running.reset(self._token)
        self._visit.__exit__(kind, error, traceback)

    async def __aenter__(self) -> Self:
        self.environment = await self._visit.__aenter__()
        try:
            for step in self._changes():
                await call_library_async(self.environment, *step, limits=BOOKKEEPING)
        except BaseException as error:
            await self._visit.__aexit__(type(error), error, None)
            raise
        self._token = calls.running.set(self._calls)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        calls.running.reset(self._token)
        await self._visit.__aexit__(kind, error, traceback)

    def run(self, source: str) -> Outcome:
        """Runs a program. A tool's unexpected exception is raised."""
        return _unless_crashed(programs.run(self.environment, source, self.tracing))

    async def run_async(self, source: str) -> Outcome:
        return _unless_crashed(
            await programs.run_async(self.environment, source, max_parallel=self.max_parallel, tracing=self.tracing)
        )

    def decide(self, decisions: Mapping[str, object]) -> Outcome:
        """Lets a waiting program go on, as `programs.decide` does. If it no longer waits, the outcome is an error."""
        try:
            outcome = programs.decide(self.environment, decisions, self.tracing)
        except KeyError:
            return self.not_waiting(decisions)
        return _unless_crashed(outcome)

    async def decide_async(self, decisions: Mapping[str, object]) -> Outcome:
        try:
            outcome = await programs.decide_async(
                self.environment, decisions, max_parallel=self.max_parallel, tracing=self.tracing
            )
        except KeyError:
            return self.not_waiting(decisions)
        return _unless_crashed(outcome)

    def not_waiting(self, ids: Iterable[str]) -> Outcome:
        """Returns the error for an answer to approvals that no program waits for."""
        try:
            require_undecided(self.environment, ids)
        except AlreadyDecided as error:
            return programs.refusal(error.args[0])
        return NOT_WAITING

    async def remember(self, name: str, note: str, *, is_final: bool = False) -> None:
        """Keeps a note with the conversation, in place of any of that name. Only the latest 20 final ones are kept."""
        await call_library_async(self.environment, "%keep-note!", name, note, is_final, limits=BOOKKEEPING)

    def recall(self, name: str) -> str | None:
        return recall(self.environment, name)

    def _changes(self) -> list[tuple[Any, ...]]:
        return definitions.changes(self.environment, self._calls.tools, self._guide_of(self.environment))


def recall(environment: Environment, name: str) -> str | None:
    return call_library(version_of(environment), "%note", name, keep=False, limits=BOOKKEEPING) or None


def _unless_crashed(outcome: Outcome) -> Outcome:
    error: BaseException | None = outcome.error
    if error is not None and isinstance(error.__cause__, calls.Fault):
        error = error.__cause__
    if isinstance(error, calls.Crash | calls.Fault) and error.__cause__ is not None:
        raise error.__cause__
    return outcome
