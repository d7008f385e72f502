"""Trace context, between OpenTelemetry's objects and the headers that a message carries."""

from opentelemetry.context import Context
from opentelemetry.trace import Span, get_current_span, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from strobe.agents.events import Trace
from strobe.integrations.opentelemetry.calls import inside
from strobe.integrations.tracing import incoming

# Not the application's propagator, whose baggage could put personal data in stores and before partners.
_propagator = TraceContextTextMapPropagator()


def is_valid(span: Span) -> bool:
    return span.get_span_context().is_valid


def trace_of(span: Span) -> Trace | None:
    trace: Trace = {}
    _propagator.inject(trace, set_span_in_context(span, Context()))
    return trace or None


def span_of(trace: Trace | None) -> Span:
    """Returns an invalid span if there is no trace context, or it is malformed."""
    return get_current_span(_propagator.extract(trace, Context()) if trace else Context())


def present_span() -> Span:
    """Returns the current span, unless a request is being answered whose caller names another trace."""
    # A request that waits may take the turns of other callers' messages.
    current, remote = get_current_span(), span_of(incoming.get() if inside.get() is None else None)
    is_elsewhere = is_valid(remote) and remote.get_span_context().trace_id != current.get_span_context().trace_id
    return remote if is_elsewhere else current
