"""`instrument`, and how each turn finds its parent span."""

from collections import OrderedDict
from collections.abc import Callable

from opentelemetry.trace import TracerProvider, get_tracer, get_tracer_provider

from strobe._core import MessageTurn
from strobe.agents.events import Trace
from strobe.agents.message import Message
from strobe.agents.society import Society, host_of
from strobe.agents.transcript import TranscriptEntry
from strobe.environment import Environment
from strobe.integrations.opentelemetry.calls import inside
from strobe.integrations.opentelemetry.contexts import is_valid, present_span, span_of, trace_of
from strobe.integrations.opentelemetry.recorder import Recorder
from strobe.integrations.opentelemetry.spans import ProgramSpan, TurnSpan
from strobe.integrations.tracing import Traceable

# A deadline or a protocol's callback finds its parent among so many of the latest turns.
MOST_REMEMBERED = 10_000


def instrument(
    society: Society | Traceable, tracer_provider: TracerProvider | None = None, content: bool = False
) -> Callable[[], None]:
    """Gives each turn a span `invoke_agent NAME`, and each of its host calls one `execute_tool NAME`.

    In place of a society it takes a `StrobeToolset`, an `Interpreter`, a `StrobeExecutor` or the OpenAI Agents SDK's
    tool. The provider is by default the global one. Only with `content` do spans hold messages, arguments, results
    and the text of errors. It returns what stops it. A second call takes the place of the first.
    """
    if not isinstance(content, bool):
        raise TypeError(f"content must be True or False, not {content!r}")
    if not (tracer_provider is None or hasattr(tracer_provider, "get_tracer")):
        raise TypeError(f"tracer_provider must be a TracerProvider, not {type(tracer_provider).__name__}")
    tracer = Tracer(Recorder(get_tracer("strobe", tracer_provider=tracer_provider), content), tracer_provider)
    if not isinstance(society, Society):
        if not hasattr(society, "_tracer_slot"):
            raise TypeError(f"instrument takes a Society or one of Strobe's adapters, not {type(society).__name__}")
        return society._tracer_slot.fill(tracer)
    stops = [host_of(society).trace(tracer), *([society.observe(tracer)] if content else [])]

    def stop() -> None:
        for each in stops:
            each()

    return stop


class Tracer:
    def __init__(self, recorder: Recorder, provider: TracerProvider | None) -> None:
        self._recorder, self._provider = recorder, provider
        # Both are by the number of a turn's message.
        self._under_way: dict[int | None, TurnSpan] = {}
        self._latest: OrderedDict[int | None, Trace | None] = OrderedDict()

    def begin(self, turn: MessageTurn) -> TurnSpan:
        if turn.source is None:
            # A question that has come from another process carries its asker's context.
            if not is_valid(parent := present_span()) and turn.message.trace is not None:
                parent = span_of(turn.message.trace)
        else:
            # Whoever happens to be running the queue is not the cause.
            parent = span_of(self._left_by(turn.number) if turn.message is None else turn.message.trace)
        span = TurnSpan(self._recorder, turn, parent, self._ended)
        if turn.number is not None:
            self._under_way.setdefault(turn.number, span)
        return span

    def begin_program(
        self, agent: str, conversation_id: str | None, environment: Environment, source: str | None
    ) -> ProgramSpan:
        return ProgramSpan(self._recorder, agent, conversation_id, environment, source)

    def trace_for(self, message: Message, cause: int | None, span: object) -> Trace | None:
        if isinstance(span, TurnSpan) and (trace := span.trace()) is not None:
            return trace
        is_from_outside = cause is None or (isinstance(sender := inside.get(), TurnSpan) and sender.number == cause)
        return (trace_of(present_span()) if is_from_outside else self._left_by(cause)) or message.trace

    def flush(self) -> None:
        # Only an SDK's provider has the method.
        getattr(self._provider or get_tracer_provider(), "force_flush", bool)()

    def on_message(self, event: TranscriptEntry) -> None:
        if (span := self._under_way.get(event.cause)) is not None:
            span.note_output(event.message.content)

    def _left_by(self, number: int | None) -> Trace | None:
        if number in self._latest or (span := self._under_way.get(number)) is None:
            return self._latest.get(number)
        return span.trace()

    def _ended(self, span: TurnSpan) -> None:
        if self._under_way.get(span.number) is span:
            self._latest.setdefault(span.number, span.trace())
            del self._under_way[span.number]
            if len(self._latest) > MOST_REMEMBERED:
                self._latest.popitem(last=False)
