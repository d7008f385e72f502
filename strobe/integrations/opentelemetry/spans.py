"""The span `invoke_agent` of a message's turn, and that of an adapter's program."""

from collections.abc import Callable
from functools import partial
from time import time_ns
from typing import Any

from opentelemetry.trace import INVALID_SPAN, Link, Span, get_current_span

from strobe._core import MessageTurn
from strobe.agents.events import Trace, TurnEvent
from strobe.agents.replies import failure_kind
from strobe.environment import Environment
from strobe.integrations.opentelemetry.calls import Scope, ToolScope, inside
from strobe.integrations.opentelemetry.contexts import is_valid, span_of, trace_of
from strobe.integrations.opentelemetry.recorder import Recorder

# Of the messages that a turn sends, the content of so many is recorded.
MOST_OUTPUTS = 20


class Invocation:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @property
    def span(self) -> Span:
        raise NotImplementedError

    def watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        return partial(self._call, name, function)

    def _call(self, name: str, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        # A call that a callback makes belongs inside the host function that called back.
        scope = ToolScope(self, self._recorder, name, get_current_span() if inside.get() is self else self.span)
        given = {str(place): each for place, each in enumerate(arguments)} | keywords if keywords else arguments
        self._recorder.add_data(scope.span, "gen_ai.tool.call.arguments", given)
        return scope.call(function, *arguments, **keywords)

    def _end(self, fuel: int, outcome: str, error: BaseException | None) -> None:
        self.span.set_attributes({"strobe.fuel": fuel, "strobe.outcome": outcome})
        self._recorder.end(self.span, error, outcome)


class TurnSpan(Invocation):
    """Its span is made only once the turn turns out to be an agent's, since a protocol's own steps have none."""

    def __init__(self, recorder: Recorder, turn: MessageTurn, parent: Span, ended: Callable[["TurnSpan"], None]):
        super().__init__(recorder)
        self._turn, self._parent, self._ended, self._began = turn, parent, ended, time_ns()
        self._span: Span | None = None
        self.number, self._arrived = turn.number, turn.message
        self._outputs: list[str | None] = []

    @property
    def span(self) -> Span:
        if self._span is None:
            turn, parent, links = self._turn, self._origin(), []
            if turn.is_unprompted and is_valid(parent):
                # A repeating timer would make one trace without end.
                parent, links = INVALID_SPAN, [Link(parent.get_span_context())]
            names = {
                "gen_ai.agent.name": turn.agent.name,
                "gen_ai.conversation.id": turn.message.conversation_id or turn.partner,
                "strobe.partner": turn.partner,
                "strobe.performative": (self._arrived or turn.message).performative,
            }
            self._span = self._recorder.start("invoke_agent", turn.agent.name, parent, names, self._began, links)
        return self._span

    def trace(self) -> Trace | None:
        """Returns what the messages that the turn sends are to carry."""
        turn = self._turn
        has_span = self._span is not None or turn.has_run or turn.is_refused or turn.failure is not None
        return trace_of(self.span if has_span and turn.agent and turn.message else self._origin())

    def enclosing(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        return partial(Scope(self, self.span).call, handler)

    def note_output(self, content: str | None) -> None:
        if len(self._outputs) < MOST_OUTPUTS:
            self._outputs.append(content)

    def end(self, event: TurnEvent | None) -> None:
        if event is not None:
            add = partial(self._recorder.add_messages, self.span)
            add("gen_ai.input.messages", [] if self._arrived is None else [self._arrived.content], role="user")
            add("gen_ai.output.messages", self._outputs, role="assistant", finish_reason=event.outcome)
            self._end(event.fuel, event.outcome, event.error)
        elif self._span is not None:
            self._recorder.end(self._span)
        self._ended(self)

    def _origin(self) -> Span:
        """After a restart, all that is left of a deadline's cause is the message that its turn goes on with."""
        serving = self._turn.message
        return self._parent if is_valid(self._parent) or serving is None else span_of(serving.trace)


class ProgramSpan(Invocation):
    def __init__(
        self, recorder: Recorder, agent: str, conversation_id: str | None, environment: Environment, source: str | None
    ) -> None:
        super().__init__(recorder)
        names = {"gen_ai.agent.name": agent, "gen_ai.conversation.id": conversation_id}
        self._environment, self._span = environment, recorder.start("invoke_agent", agent, get_current_span(), names)
        recorder.add_messages(self._span, "gen_ai.input.messages", [source], role="user")

    @property
    def span(self) -> Span:
        return self._span

    def finish(self, error: BaseException | None, is_waiting: bool) -> None:
        if error is None:
            outcome = "waiting" if is_waiting else "committed"
        else:
            outcome = failure_kind(error) if isinstance(error, Exception) else "interrupted"
        self._end(self._environment.usage.fuel, outcome, error)
