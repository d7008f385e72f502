"""Starts and ends spans, and decides what they may say. A fault of the application's processors stops here."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from opentelemetry.trace import INVALID_SPAN, Link, Span, StatusCode, Tracer, set_span_in_context

from strobe.approvals import plain
from strobe.faults import logger_named
from strobe.integrations.output import encodable

LONGEST_NAME = 200
LONGEST_CONTENT = 8000

logger = logger_named("strobe.integrations")


class Recorder:
    def __init__(self, tracer: Tracer, content: bool) -> None:
        self._tracer, self.content, self._has_failed = tracer, content, False

    def start(
        self,
        operation: str,
        name: str,
        parent: Span,
        names: Mapping[str, str | None],
        began: int | None = None,
        links: Sequence[Link] = (),
    ) -> Span:
        attributes = {key: _cut(text, LONGEST_NAME) for key, text in names.items() if text is not None}
        try:
            return self._tracer.start_span(
                f"{operation} {_cut(name, LONGEST_NAME)}",
                set_span_in_context(parent),
                attributes={"gen_ai.operation.name": operation, **attributes},
                links=links,
                start_time=began,
            )
        except Exception:
            self._log_fault()
            return INVALID_SPAN

    def end(self, span: Span, error: BaseException | None = None, kind: str | None = None) -> None:
        """An error's text is content, since it may quote a message or a value."""
        try:
            if error is not None:
                span.set_attribute("error.type", kind := kind or type(error).__qualname__)
                span.set_status(StatusCode.ERROR, _cut(str(error), LONGEST_CONTENT) if self.content else kind)
            span.end()
        except Exception:
            self._log_fault()

    def add_data(self, span: Span, key: str, data: Any) -> None:
        if self.content and span.is_recording():
            try:
                text = data if isinstance(data, str) else json.dumps(plain(data), ensure_ascii=False)
                span.set_attribute(key, _cut(text, LONGEST_CONTENT))
            except Exception:
                self._log_fault()

    def add_messages(self, span: Span, key: str, texts: Iterable[str | None], **fields: str) -> None:
        if self.content and span.is_recording():
            parts = [{"type": "text", "content": _cut(text, LONGEST_CONTENT)} for text in texts if text is not None]
            if parts:
                span.set_attribute(key, json.dumps([{**fields, "parts": parts}], ensure_ascii=False))

    def _log_fault(self) -> None:
        if not self._has_failed:
            self._has_failed = True
            logger.exception("a span could not be recorded, which will not be logged again")


def _cut(text: str, longest: int) -> str:
    return encodable(text if len(text) <= longest else f"{text[: longest - 3]}...")
