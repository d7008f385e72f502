"""A granted function as a model's Python program has it: with checked arguments, and plain data for a result."""

import inspect
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from functools import partial
from inspect import Parameter
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from strobe import approvals
from strobe.integrations.call_log import NotRun
from strobe.integrations.signatures import functions
from strobe.integrations.signatures.notation import one_line
from strobe.integrations.signatures.python import Python
from strobe.integrations.signatures.signature import converted
from strobe.integrations.signatures.types import ANY, SCALARS, Field

if TYPE_CHECKING:
    from strobe.integrations.signatures.annotations import Annotation


class _Grant:
    """What a function's annotations say. It does not hold the function, so that it can be kept as long as that is."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.signature = functions.signature_of(function)
        parameters = {} if self.signature is None else self.signature.parameters
        found = {name: functions.annotation_of(function, each.annotation) for name, each in parameters.items()}
        self.annotations = {name: each for name, each in found.items() if each is not None}
        self.returns = functions.result_annotation(function)

    @staticmethod
    def of(function: Callable[..., Any]) -> "_Grant":
        with suppress(TypeError):  # not every callable has a hash and weak references
            if function not in _grants:
                _grants[function] = _Grant(function)
            return _grants[function]
        return _Grant(function)

    def checked(self, given: tuple[Any, ...], keywords: dict[str, Any], originals: dict[int, Any]) -> Any:
        """Returns the bound arguments. `originals` gets what the program gave for each that is now no plain data."""
        assert self.signature is not None
        try:
            bound = self.signature.bind(*given, **keywords)
        except TypeError as error:
            raise NotRun(str(error)) from None
        for name in bound.arguments.keys() & self.annotations.keys():
            check, value = partial(_validated, self.annotations[name], name, originals), bound.arguments[name]
            parameter = self.signature.parameters[name]
            if parameter.kind == Parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(map(check, value))
            elif parameter.kind == Parameter.VAR_KEYWORD:
                bound.arguments[name] = {key: check(each) for key, each in value.items()}
            elif not (value is None and parameter.default is None):
                bound.arguments[name] = check(value)
        return bound

    def result(self, value: Any) -> Any:
        return converted(value, ANY if self.returns is None else self.returns.given, self.returns)


_grants: WeakKeyDictionary[Callable[..., Any], _Grant] = WeakKeyDictionary()


def call(function: Callable[..., Any], /, *given: Any, **keywords: Any) -> Any:
    grant, originals = _Grant.of(function), dict[int, Any]()
    if grant.signature is not None:
        bound = grant.checked(given, keywords, originals)
        given, keywords = bound.args, bound.kwargs
    token = approvals.originals.set(originals)
    try:
        result = function(*given, **keywords)
    finally:
        approvals.originals.reset(token)
    if inspect.iscoroutine(result):
        return _Converting(result, grant.result)
    return result if inspect.isawaitable(result) else grant.result(result)


class _Converting:
    """Not an `async def`, which would leave the coroutine inside unclosed if it were closed before it had started."""

    def __init__(self, work: Coroutine[Any, Any, Any], convert: Callable[[Any], Any]) -> None:
        self._work, self._convert, self.close = work, convert, work.close

    def __await__(self) -> Generator[Any, None, Any]:
        return self._convert((yield from self._work.__await__()))


def describe(name: str, function: Callable[..., Any], notation: Python) -> str:
    grant = _Grant.of(function)
    # What a partial application has fixed, such as a key, is not for a model to see.
    fixed = {key for each in functions.layers_of(function) if isinstance(each, partial) for key in each.keywords}
    written = ["..."] if grant.signature is None else _parameters(grant, fixed, notation)
    gives = None if grant.returns is None else grant.returns.given
    header = notation.header(name, written, gives, functions.is_asynchronous(function))
    return f"{header}  # {summary}" if (summary := one_line(functions.summary_of(function))) else header


def _parameters(grant: _Grant, hidden: set[str], notation: Python) -> list[str]:
    assert grant.signature is not None
    written: list[str] = []
    shown = [each for each in grant.signature.parameters.values() if each.name not in hidden]
    for each, following in zip(shown, [*shown[1:], None], strict=False):
        if each.kind == Parameter.KEYWORD_ONLY and not any(one.startswith("*") for one in written):
            written.append("*")
        stars = "*" * (each.kind == Parameter.VAR_POSITIONAL) + "**" * (each.kind == Parameter.VAR_KEYWORD)
        annotation = grant.annotations.get(each.name)
        field = Field(ANY if annotation is None else annotation.taken, each.default is Parameter.empty, each.default)
        written.append(notation.parameter(stars + each.name, field, is_typed=annotation is not None))
        if each.kind == Parameter.POSITIONAL_ONLY and (following is None or following.kind != each.kind):
            written.append("/")
    return written


def _validated(annotation: "Annotation", name: str, originals: dict[int, Any], value: Any) -> Any:
    from pydantic import ValidationError

    from strobe.integrations.signatures.annotations import faults_of

    try:
        made = annotation.validated(value)
    except ValidationError as error:
        raise NotRun(faults_of(error, name)) from None
    if type(made) not in SCALARS.values():
        originals[id(made)] = value
    return made
