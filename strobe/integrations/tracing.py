"""What servers and adapters need in order to be traced. It does not import OpenTelemetry."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol, TypeAlias

from strobe.agents.events import Trace
from strobe.environment import Environment

TRACE_HEADERS = ("traceparent", "tracestate")
# Of either header. W3C Trace Context asks that this much be passed on.
LONGEST_HEADER = 512

# The trace context of the request that a server is answering.
incoming: ContextVar[Trace | None] = ContextVar("incoming", default=None)


def trace_in(fields: Mapping[str, Any] | None) -> Trace | None:
    """Returns the trace context among a request's headers or metadata, or None if it has none."""
    if not fields or "traceparent" not in fields:
        return None
    found = {name: fields.get(name) for name in TRACE_HEADERS}
    return {name: text for name, text in found.items() if isinstance(text, str) and len(text) <= LONGEST_HEADER} or None


class ProgramSpan(Protocol):
    """Follows one turn of an adapter's program."""

    def watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Returns what is to be called in a tool's place."""

    def finish(self, error: BaseException | None, is_waiting: bool) -> None: ...


class ProgramTracer(Protocol):
    def begin_program(
        self, agent: str, conversation_id: str | None, environment: Environment, source: str | None
    ) -> ProgramSpan:
        """There is no source if the program goes on after a wait."""


# A tracer's `begin_program`, once it has the agent and the conversation.
Tracing: TypeAlias = Callable[[Environment, str | None], ProgramSpan]


class TracerSlot:
    """Holds an adapter's tracer, while it has one."""

    def __init__(self) -> None:
        self._tracer: ProgramTracer | None = None

    def fill(self, tracer: ProgramTracer) -> Callable[[], None]:
        """Puts the tracer in place of any other, and returns what removes it."""

        def stop() -> None:
            if self._tracer is tracer:
                self._tracer = None

        self._tracer = tracer
        return stop

    def tracing(self, agent: str, conversation_id: str | None) -> Tracing | None:
        return None if (tracer := self._tracer) is None else partial(tracer.begin_program, agent, conversation_id)


class Traceable(Protocol):
    """An adapter."""

    _tracer_slot: TracerSlot
