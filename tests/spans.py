"""OpenTelemetry's own SDK, with an exporter that keeps the spans."""

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


class Spans:
    def __init__(self):
        self.provider, self._exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
        self.provider.add_span_processor(SimpleSpanProcessor(self._exporter))
        self.span = self.provider.get_tracer("test").start_as_current_span

    @property
    def ended(self):
        return self._exporter.get_finished_spans()

    def __getitem__(self, name):
        [span] = [each for each in self.ended if each.name == name]
        return span

    def paths(self):
        """Each span's name after those of its ancestors, in the order that they ended."""
        by_id = {each.context.span_id: each for each in self.ended}

        def path(span):
            return span.name if span.parent is None else f"{path(by_id[span.parent.span_id])} > {span.name}"

        return [path(each) for each in self.ended]
