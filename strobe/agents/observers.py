"""Tells a society's observers of its messages, turns and flushes. core/host/agents/audience.pxi decides when."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from strobe._core import Audience, KernelCore, MessageTurn
from strobe.agents.events import Span, Tracer, TurnEvent
from strobe.agents.message import Message
from strobe.agents.replies import Interrupted, failure_kind, logger
from strobe.agents.transcript import Line, entry_of

METHODS = ("on_message", "on_turn", "on_commit")


class Listeners(NamedTuple):
    """One observer. None of these may raise."""

    message: Callable[[Line], object] | None = None
    turn: Callable[[TurnEvent], object] | None = None
    commit: Callable[[float], object] | None = None


class Guarded:
    """An observer of the user's, which may raise."""

    def __init__(self, observer: object) -> None:
        from inspect import iscoroutinefunction

        methods = {name: method for name in METHODS if (method := getattr(observer, name, None)) is not None}
        if not methods:
            kind = type(observer).__name__
            raise TypeError(f"an observer needs a method on_message, on_turn or on_commit, and {kind} has none")
        for name, method in methods.items():
            if not callable(method) or iscoroutinefunction(method):
                raise TypeError(f"an observer's {name} must be a plain function, not {method!r}")
        self._methods, self._kind, self._has_failed = methods, type(observer).__name__, set[str]()

    def listeners(self) -> Listeners:
        message, turn, commit = (partial(self._call, name) if name in self._methods else None for name in METHODS)
        return Listeners(message and (lambda line: self._call("on_message", entry_of(line))), turn, commit)

    def _call(self, name: str, event: object) -> None:
        try:
            self._methods[name](event)
        except Exception:
            if name not in self._has_failed:
                self._has_failed.add(name)
                logger.exception("the observer %s failed in %s, which will not be logged again", self._kind, name)


class Observers:
    """Those of one society. While there are none, it leaves nothing in the way of a turn."""

    def __init__(self, audience: Audience, now: Callable[[], datetime]) -> None:
        self._audience, self._now = audience, now
        self._all: dict[object, Listeners] = {}
        self._of_turns: tuple[Callable[[TurnEvent], object], ...] = ()
        self._of_commits: tuple[Callable[[float], object], ...] = ()
        self.tracer: Tracer | None = None

    def add(self, kernel: KernelCore, listeners: Listeners) -> Callable[[], None]:
        """Returns what removes them."""

        def stop() -> None:
            with kernel.lock:
                self._all.pop(key, None)
                self._arrange()

        with kernel.lock:
            self._all[key := object()] = listeners
            self._arrange()
        return stop

    def trace(self, kernel: KernelCore, tracer: Tracer) -> Callable[[], None]:
        """Puts the tracer in place of any other, and returns what removes it."""

        def stop() -> None:
            with kernel.lock:
                if self.tracer is tracer:
                    self.tracer = None
                    self._arrange()

        with kernel.lock:
            self.tracer = tracer
            self._arrange()
        return stop

    def _arrange(self) -> None:
        """Fits the audience to the present observers."""
        audience, tracer, everyone = self._audience, self.tracer, self._all.values()
        self._of_turns = tuple(each.turn for each in everyone if each.turn is not None)
        self._of_commits = tuple(each.commit for each in everyone if each.commit is not None)
        audience.listeners = tuple(each.message for each in everyone if each.message is not None)
        audience.attend = self._attend if self._of_turns or tracer else None
        audience.trace = None if tracer is None else tracer.trace_for
        audience.is_listening = bool(everyone or tracer)

    def note_flush(self, kernel: KernelCore, seconds: float) -> None:
        for listener in self._of_commits:
            self._when_free(kernel, partial(listener, seconds))

    def _attend(self, turn: MessageTurn) -> Callable[[MessageTurn, Exception | None], None]:
        span = turn.span = None if (tracer := self.tracer) is None else tracer.begin(turn)
        return partial(self._report, turn.message, span)

    def _report(self, arrived: Message | None, span: Span | None, turn: MessageTurn, error: Exception | None) -> None:
        event = self._event(turn, arrived, error)
        if span is not None:
            self._when_free(turn.kernel, partial(span.end, event))
        if event is not None:
            for listener in self._of_turns:
                self._when_free(turn.kernel, partial(listener, event))

    def _event(self, turn: MessageTurn, arrived: Message | None, error: Exception | None) -> TurnEvent | None:
        """None for a retry that got the first reply, and for a protocol's own steps."""
        if turn.agent is None or turn.message is None:
            return None
        if not turn.is_concluded:
            if not turn.has_run:
                return None
            error = Interrupted("the turn was cut short before its commit")
        if error is not None:
            outcome = failure_kind(error)
        elif turn.is_refused:
            outcome = "refused"
        elif not turn.has_run:
            return None
        else:
            outcome = "discarded" if not turn.committed else "committed" if turn.question is None else "waiting"
        (fuel, seconds), serving = turn.usage(), turn.message
        where = turn.agent.name, turn.partner, serving.conversation_id
        return TurnEvent(*where, arrived or serving, turn.number, self._now(), seconds, fuel, error, outcome)

    def _when_free(self, kernel: KernelCore, news: Callable[[], object]) -> None:
        if kernel.lock.is_owned():
            self._audience.pending.append(news)
        else:
            news()
