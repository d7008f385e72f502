"""Calls that wait for a person's approval, while their program is suspended. The guest's half is approvals.scm.

A host function asks by raising `ApprovalRequired`, and is called again with the same arguments once it has an answer.
An approval's id ends in a digest of the call, so whatever a guest does, only the call that was shown can use it.
"""

import inspect
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from hashlib import blake2b
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar, cast
from uuid import UUID

from strobe._core import current_call
from strobe.errors import ApprovalRequired, EvalError
from strobe.values import Char, Pair, Record, Symbol, Term, Variable

Function = TypeVar("Function", bound=Callable[..., Any])

DENIED = "the call was denied"
# Past this, Python refuses to write an integer in decimal.
MOST_BITS = 14_000
# In characters, of a call that is named in an error.
LONGEST_CALL = 300

# While a host function is called with arguments that were converted: what the guest gave for each, by its `id`.
originals: ContextVar[Mapping[int, Any]] = ContextVar("originals", default=MappingProxyType({}))


@dataclass(frozen=True)
class Approval:
    """A call that is waiting to be approved. Its `arguments` are by name, and as JSON would hold them."""

    id: str
    tool: str
    arguments: dict[str, Any]
    details: Any = None  # what the tool has added for whoever decides

    def __str__(self) -> str:
        written = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items()]
        return f"{self.tool}({', '.join(written)})"


class AlreadyDecided(KeyError):
    """A decision is for a program that has had one, and has not ended."""


class Answer(NamedTuple):
    """A decision that lets a call go on, and gives its function a value."""

    value: Any = True


class Answers:
    """What has been approved for one turn. Each answer serves one call."""

    def __init__(self) -> None:
        self._by_digest: dict[str, list[Answer]] = {}

    def add(self, approval: Approval, answer: Answer) -> None:
        self._by_digest.setdefault(_digest(approval.tool, approval.arguments), []).append(answer)

    def take(self, tool: str, arguments: Mapping[str, Any]) -> Answer | None:
        found = self._by_digest.get(_digest(tool, plain(arguments))) if self._by_digest else None
        return found.pop(0) if found else None


def needs_approval(function: Function, *, when: Callable[..., object] | None = None) -> Function:
    """Returns a host function that runs only once it has been approved, while the guest's program is suspended.

    With `when`, which takes the same arguments, only the calls for which that is true need approval.
    """
    if not callable(function) or not (when is None or callable(when)):
        raise TypeError("needs_approval takes a function, and when= a function of the same arguments")

    def check(tool: str, named: dict[str, Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        if (when is None or _decided(when(*arguments, **keywords))) and take_answer(tool, named) is None:
            raise request(tool, named)

    async def call_async(tool: str, named: dict[str, Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        check(tool, named, arguments, keywords)
        return await function(*arguments, **keywords)

    @wraps(function, updated=())
    def call(*arguments: Any, **keywords: Any) -> Any:
        name = None if (found := current_call()) is None else found[1]
        tool, given = name or getattr(function, "__name__", "a host function"), originals.get()
        shown = tuple([given.get(id(each), each) for each in arguments])
        named = named_arguments(function, shown, {key: given.get(id(each), each) for key, each in keywords.items()})
        if inspect.iscoroutinefunction(function):
            return call_async(tool, named, arguments, keywords)
        check(tool, named, arguments, keywords)
        return function(*arguments, **keywords)

    return cast(Function, call)


def _decided(verdict: object) -> bool:
    if inspect.isawaitable(verdict):
        getattr(verdict, "close", bool)()
        raise TypeError("when= must be a plain function, and not an asynchronous one")
    return bool(verdict)


def named_arguments(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """Returns the arguments by their parameters' names. Raises EvalError if the function could not take them."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # one in C need not know its own
        return {"arguments": arguments, "keywords": keywords}
    try:
        return dict(signature.bind(*arguments, **keywords).arguments)
    except TypeError as error:
        raise EvalError(str(error)) from None


def take_answer(tool: str, arguments: Mapping[str, Any]) -> Answer | None:
    """In a host function: uses up the answer that lets this call go on, if the turn has one."""
    return None if (found := current_call()) is None else cast(Answers, found[0].answers).take(tool, arguments)


def grant(asked: ApprovalRequired) -> None:
    """In a host function whose own call has been approved: lets through the one call, made by it, that has asked."""
    if (found := current_call()) is not None:
        cast(Answers, found[0].answers).add(read_request(f"0 {asked.request}"), Answer())


def request(tool: str, arguments: Mapping[str, Any], details: Any = None) -> ApprovalRequired:
    """Returns what a host function raises in order to be called again once there is an answer."""
    return ApprovalRequired(tool, json.dumps([tool, plain(arguments), plain(details)]))


def read_request(numbered: str) -> Approval:
    """Reads what a guest keeps of a request: its own number, a space and the text that `request` wrote."""
    try:
        number, _, text = numbered.partition(" ")
        match json.loads(text):
            case [str(tool), dict(arguments), details]:
                return Approval(f"{int(number)}-{_digest(tool, arguments)}", tool, arguments, details)
    except (AttributeError, ValueError, RecursionError):
        pass
    raise EvalError("a request for approval is damaged")


def reply_to(waiting: Iterable[Approval], decisions: Mapping[str, object]) -> tuple[list[bool | str], Answers]:
    """Returns what a waiting program is resumed with: the guest's decision for each call, and the host's answers."""
    told: list[bool | str] = []
    answers = Answers()
    for approval in waiting:
        match decisions.get(approval.id, ...):
            case True:
                answers.add(approval, Answer())
                told.append(True)
            case Answer() as answer:
                answers.add(approval, answer)
                told.append(True)
            case False | "":
                told.append(DENIED)
            case str(reason):
                told.append(f"{DENIED}: {reason}")
            case other if other is ...:
                told.append(False)
            case other:
                raise TypeError(f"a decision is True, False or the reason for a denial, not {other!r:.60}")
    return told, answers


def find_program(programs: list[list[str]], decisions: Mapping[str, object]) -> tuple[str, list[Approval]]:
    """Returns a request that names the one waiting program which the decisions are for, and all of its approvals."""
    if not isinstance(decisions, Mapping):
        raise TypeError(f"decisions must map the ids of approvals to True or False, not be {type(decisions).__name__}")
    if not decisions:
        raise ValueError("there must be at least one decision")
    waiting = {requests[0]: [read_request(each) for each in requests] for requests in programs}
    owners = {approval.id: name for name, approvals in waiting.items() for approval in approvals}
    for each in decisions:
        if each not in owners:
            raise KeyError(f"no call is waiting for the approval {each!r:.80}")
    if len(names := {owners[each] for each in decisions}) > 1:
        raise ValueError("these approvals are those of different programs: decide one program's at a time")
    return (name := names.pop()), waiting[name]


def approved_among(waiting: Iterable[Approval], told: Iterable[bool | str]) -> list[Approval]:
    """Returns the calls that may run, by the decisions that `reply_to` gave for them."""
    return [approval for approval, decision in zip(waiting, told, strict=True) if decision is True]


def cut_short(approved: Iterable[Approval]) -> str:
    """Returns what is said to a second decision on a program that the first let go on, and that did not end."""
    if not (calls := [f"{each!s:.{LONGEST_CALL}}" for each in approved]):
        return (
            "the program went on after a denial and was cut short, so it is not run again. Its later calls may have run"
        )
    return (
        "the program was approved and was cut short, so it is not run again. "
        f"These calls, and any that follow them, may have run: {'; '.join(calls)}"
    )


def require_undecided(decided: list[list[list[str]]], ids: Iterable[str]) -> None:
    """Raises AlreadyDecided if an id is of one of those programs, each given as its requests and approved ids."""
    for requests, approved in decided:
        calls = [read_request(each) for each in requests]
        if not {each.id for each in calls}.isdisjoint(ids):
            raise AlreadyDecided(f"unless it is still running, {cut_short(x for x in calls if x.id in approved)}")


def plain(value: Any) -> Any:
    """Returns the value as JSON would hold it, which is the same in every process. What is no data is only named."""
    match value:
        case int() if value.bit_length() > MOST_BITS:
            return hex(value)
        case None | bool() | int() | float() | str():
            return value
        case Mapping() if all(isinstance(key, str) for key in value):
            return {key: plain(each) for key, each in value.items()}
        case Mapping():
            return [[plain(key), plain(each)] for key, each in value.items()]
        case list() | tuple():
            return [plain(each) for each in value]
        case set() | frozenset():
            return sorted(map(plain, value), key=json.dumps)
        case Fraction():
            return f"{plain(value.numerator)}/{plain(value.denominator)}"
        case date() | time():
            return value.isoformat()
        case Decimal() | UUID() | timedelta() | complex() | range() | slice() | Symbol() | Char() | Variable():
            return str(value)
        case bytes() | bytearray():
            return repr(bytes(value))
        case Pair():
            return [plain(value.car), plain(value.cdr)]
        case Record():
            return plain(value.fields)
        case Term():
            return {value.name: plain(value.args)}
    return f"<{type(value).__name__}>"


def _digest(tool: str, arguments: Mapping[str, Any]) -> str:
    digest = blake2b(json.dumps([tool, arguments], sort_keys=True).encode(), digest_size=15).digest()
    return urlsafe_b64encode(digest).decode()
