"""Spans for turns and their host calls, by OpenTelemetry's conventions for agents. See docs/observing.md."""

from strobe.extras import require_extra as _require_extra

_require_extra("opentelemetry", "strobe.integrations.opentelemetry", "opentelemetry.trace")

from strobe.integrations.opentelemetry.tracer import instrument  # noqa: E402

__all__ = ["instrument"]
