"""Makes a span the current one while a host function or a handler runs, and while what it returns is awaited."""

from collections.abc import Callable, Generator
from contextvars import ContextVar
from functools import partial
from typing import Any

from opentelemetry import context
from opentelemetry.trace import Span, set_span_in_context

from strobe.errors import ApprovalRequired, StrobeError
from strobe.integrations.opentelemetry.recorder import Recorder

# Stands for the turn whose host function or handler is running.
inside: ContextVar[object] = ContextVar("inside", default=None)


class Scope:
    """One call. A handler has no span of its own, so nothing ends with it."""

    def __init__(self, owner: object, span: Span) -> None:
        self._owner, self.span = owner, span

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        tokens = self._enter()
        try:
            result = function(*arguments, **keywords)
        except BaseException as error:
            self.fail(error)
            raise
        finally:
            self._leave(*tokens)
        if hasattr(type(result), "__await__"):
            return _Pending(self, result)
        self.succeed(result)
        return result

    def steps(self, pending: Any) -> Generator[Any, None, Any]:
        tokens = self._enter()
        try:
            result = yield from pending.__await__()
        except GeneratorExit as error:  # The collector may close it in any context, where the tokens are no use.
            self.fail(error)
            raise
        except BaseException as error:
            self._leave(*tokens)
            self.fail(error)
            raise
        self._leave(*tokens)
        self.succeed(result)
        return result

    def succeed(self, result: Any) -> None:
        pass

    def fail(self, error: BaseException | None) -> None:
        """There is no error if the call was never awaited."""

    def _enter(self) -> tuple[Any, Any]:
        return context.attach(set_span_in_context(self.span)), inside.set(self._owner)

    def _leave(self, attachment: Any, token: Any) -> None:
        inside.reset(token)
        context.detach(attachment)


class ToolScope(Scope):
    def __init__(self, owner: object, recorder: Recorder, name: str, parent: Span) -> None:
        super().__init__(owner, recorder.start("execute_tool", name, parent, {"gen_ai.tool.name": name}))
        self._recorder, self._has_ended = recorder, False

    def succeed(self, result: Any) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._recorder.add_data(self.span, "gen_ai.tool.call.result", result)
            self._recorder.end(self.span)

    def fail(self, error: BaseException | None) -> None:
        if not self._has_ended:
            self._has_ended = True
            if error is None or isinstance(error, ApprovalRequired):
                self.span.set_attribute("strobe.outcome", "not-awaited" if error is None else "waiting")
                error = None
            elif isinstance(error, StrobeError):
                error = error.__cause__ or error  # An adapter wraps its tool's exception.
            self._recorder.end(self.span, error)


class _Pending:
    """Has the attributes of the awaitable inside, by which the core decides how to wait for it."""

    __slots__ = ("_pending", "_scope")

    def __init__(self, scope: Scope, pending: Any) -> None:
        self._scope, self._pending = scope, pending

    def __await__(self) -> Generator[Any, None, Any]:
        return self._scope.steps(self._pending)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._pending, name)
        return partial(self._scope.call, found) if name == "wait_in_place" else found

    def close(self) -> None:
        self._scope.fail(None)
        getattr(self._pending, "close", bool)()
