"""A program's calls of tools."""

import asyncio
import inspect
from collections.abc import Callable, Generator, Iterable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from strobe import approvals
from strobe.approvals import Answer
from strobe.errors import ApprovalRequired, EvalError, LimitError, StrobeError
from strobe.faults import log_fault
from strobe.integrations import output
from strobe.integrations.call_log import NotRun
from strobe.integrations.programs import logger
from strobe.integrations.signatures import arguments, python, results, scheme
from strobe.integrations.signatures.annotations import faults_of
from strobe.integrations.signatures.signature import Signature

# The one host function. Tools come and go from step to step, so each is a function that calls this by name.
CALL_TOOL = {"scheme": "%call-tool", "python": "__call_tool"}
NOTATIONS = {"scheme": scheme, "python": python}


class Call(NamedTuple):
    """`arguments` are plain data, and have not been validated. `number` counts the calls of a visit, from 1."""

    tool: str
    arguments: dict[str, Any]
    number: int
    answer: Answer | None = None  # once the call has waited for one


class Tool(NamedTuple):
    """`invoke(call)` gives the result, or an awaitable of it. A program gets that as the `signature` announces it.

    It may raise `NeedsAnswer`, and `ToolError` or pydantic's `ValidationError`, which the program can catch; and
    `ToolFault`. Any other exception undoes the turn, and is raised to the adapter.
    """

    signature: Signature
    invoke: Callable[[Call], Any]
    sequential: bool = False  # it overlaps with no other call
    is_described: bool = True  # or else the model learns of it in another way
    takes_objects: bool = False  # its arguments are not converted, and it may give an object, such as an image


class ToolError(Exception):
    """Its text is for the program and the model. `has_run=False` leaves the call off the list of those that ran."""

    def __init__(self, message: str, *, has_run: bool = True) -> None:
        super().__init__(message)
        self.has_run = has_run


class ToolFault(Exception):
    """Its cause is a tool's unexpected exception, which is raised to the adapter unless the program catches it.

    No program sees that exception's text.
    """


class NeedsAnswer(Exception):
    """The tool has done nothing. The program waits, and makes the call again if it gets an `answer`."""

    def __init__(self, details: Any = None) -> None:
        super().__init__(details)
        self.details = details


class Crash(LimitError):
    """Carries a tool's unexpected exception, as its cause, past the program's handlers."""


class Fault(EvalError):
    """Like a `Crash`, but the program can catch it."""


class Calls:
    """Those of one visit."""

    def __init__(self, tools: Iterable[Tool], language: str, most: int, is_plain: bool) -> None:
        self.tools = {tool.signature.name: tool for tool in tools}
        self._language, self._most, self._is_plain = language, most, is_plain
        self._count = self._repeated = 0
        self._places: list[_Place] | None = [] if any(tool.sequential for tool in self.tools.values()) else None

    def make(self, name: str, given: list[Any], keywords: dict[str, Any] | None) -> Any:
        if (tool := self.tools.get(name)) is None:
            raise EvalError(f"{name}: this tool is not available now")
        self._count += 1
        if self._count - self._repeated > self._most:
            raise LimitError(f"a program may call tools {self._most:,} times")
        invoke = self._invoke if self._is_plain else self._invoke_async
        logged = output.watched(name, partial(invoke, tool, self._count))
        result = logged(**self._arguments(tool, given, keywords))
        return result if self._is_plain else _Awaitable(name, result)

    def _arguments(self, tool: Tool, given: list[Any], keywords: dict[str, Any] | None) -> dict[str, Any]:
        signature = tool.signature
        if keywords and not keywords.keys() <= signature.takes.fields.keys():
            names = {written: name for name, written in python.identifiers(signature.takes.fields).items()}
            keywords = {names.get(key, key): value for key, value in keywords.items()}
        try:
            return arguments.named(signature.takes, given, keywords, not tool.takes_objects)
        except arguments.Misuse as error:
            raise EvalError(self._with_usage(signature, error.message)) from None
        except StrobeError as error:
            raise type(error)(f"{signature.name}: {error.message}") from None

    def _invoke(self, tool: Tool, number: int, /, **named: Any) -> Any:
        call = Call(tool.signature.name, named, number, approvals.take_answer(tool.signature.name, named))
        try:
            try:
                result = tool.invoke(call)
            except ApprovalRequired as request:
                _pass_on_answer(call, request)
                result = tool.invoke(call)
            if inspect.isawaitable(result):
                getattr(result, "close", bool)()
                raise TypeError(f"the tool {call.tool} is asynchronous, but here tools are plain functions")
            return self._result(tool, result)
        except Exception as error:
            raise self._error(tool.signature, call, error) from _cause(error)

    async def _invoke_async(self, tool: Tool, number: int, /, **named: Any) -> Any:
        call = Call(tool.signature.name, named, number, approvals.take_answer(tool.signature.name, named))
        place = None if self._places is None else _Place(self._places, tool.sequential)
        try:
            if place is not None:
                await place.wait_for_turn()
            try:
                result = await _awaited(tool.invoke(call))
            except ApprovalRequired as request:
                _pass_on_answer(call, request)
                result = await _awaited(tool.invoke(call))
            return self._result(tool, result)
        except Exception as error:
            raise self._error(tool.signature, call, error) from _cause(error)
        finally:
            if place is not None:
                place.leave()

    def _result(self, tool: Tool, result: Any) -> Any:
        data = tool.signature.converted(result)
        if not (tool.takes_objects or results.is_data(data)):
            data = to_jsonable_python(data)  # which reads a generator, and refuses the rest
        return results.for_scheme(data) if self._language == "scheme" else data

    def _error(self, signature: Signature, call: Call, error: Exception) -> StrobeError:
        match error:
            case NeedsAnswer():
                self._repeated += 1
                return approvals.request(call.tool, call.arguments, error.details)
            case ValidationError():
                return NotRun(self._with_usage(signature, faults_of(error)))
            case ToolError():
                return (EvalError if error.has_run else NotRun)(f"{call.tool}: {error}")
            case ApprovalRequired():
                return EvalError(f"{call.tool}: {error.message}")
            case ToolFault():
                log_fault(logger, f"the tool {call.tool} failed", error.__cause__ or error)
                return Fault(f"{call.tool}: the tool failed")
        return Crash(f"{call.tool} failed")

    def _with_usage(self, signature: Signature, problem: str) -> str:
        notation = NOTATIONS[self._language]
        name = notation.identifiers(self.tools)[signature.name]
        return f"{signature.name}: {problem}; it is called as {notation.usage(name, signature)}"


def _cause(error: Exception) -> BaseException | None:
    if isinstance(error, ToolFault):
        return error.__cause__
    return None if isinstance(error, NeedsAnswer | ValidationError | ToolError | ApprovalRequired) else error


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


def _pass_on_answer(call: Call, request: ApprovalRequired) -> None:
    """A function from `needs_approval` has asked. It is the program's call, in plain data, that a person is shown."""
    if call.answer is None:
        raise NeedsAnswer
    approvals.grant(request)


class _Awaitable:
    """Names the tool, for the error of a program that never awaits it."""

    __slots__ = ("_work", "close", "tool")

    def __init__(self, tool: str, work: Any) -> None:
        self.tool, self._work, self.close = tool, work, work.close

    def __await__(self) -> Generator[Any, None, Any]:
        steps: Generator[Any, None, Any] = self._work.__await__()
        return steps


class _Place:
    """Among the calls that are under way. A sequential one runs after those before it, and before the rest."""

    def __init__(self, places: list["_Place"], is_sequential: bool) -> None:
        self._places, self.is_sequential, self.ended = places, is_sequential, asyncio.Event()
        self._ahead = [each.ended for each in places if is_sequential or each.is_sequential]
        places.append(self)

    async def wait_for_turn(self) -> None:
        for each in self._ahead:
            await each.wait()

    def leave(self) -> None:
        self._places.remove(self)
        self.ended.set()


running: ContextVar[Calls] = ContextVar("running")


def call_tool(name: object, given: object, keywords: object = None) -> Any:
    if (calls := running.get(None)) is None:
        raise EvalError(f"{name}: a tool can be called only during a run")
    has_names = keywords is None or (isinstance(keywords, Mapping) and all(type(key) is str for key in keywords))
    if not (isinstance(name, str) and isinstance(given, list) and has_names):
        raise EvalError("a tool is called by its name, with a list of arguments")
    return calls.make(name, given, dict(keywords) if isinstance(keywords, Mapping) else None)
