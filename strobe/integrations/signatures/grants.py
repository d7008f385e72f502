"""A granted function as a model's program has it: with checked arguments, and plain data for a result."""

import inspect
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from functools import partial
from inspect import Parameter
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from strobe import approvals
from strobe.errors import EvalError
from strobe.integrations.call_log import NotRun
from strobe.integrations.signatures import arguments, functions, results
from strobe.integrations.signatures import notation as notations
from strobe.integrations.signatures.notation import Notation
from strobe.integrations.signatures.scheme import GrantedScheme
from strobe.integrations.signatures.signature import converted
from strobe.integrations.signatures.types import ANY, SCALARS, Field, Type
from strobe.values import Symbol

if TYPE_CHECKING:
    from strobe.integrations.signatures.annotations import Annotation

# The type of the result of a function that is annotated `-> object`, which is not converted.
OPAQUE = Type("object", name="object")
NAMEABLE = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


class _Grant:
    """What a function's annotations say. It does not hold the function, so that it can be kept as long as that is."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.signature = functions.signature_of(function)
        parameters = {} if self.signature is None else self.signature.parameters
        found = {name: functions.annotation_of(function, each.annotation) for name, each in parameters.items()}
        self.annotations = {name: each for name, each in found.items() if each is not None}
        self.returns = functions.result_annotation(function)
        self.gives = None if self.returns is None else self.returns.given
        if self.signature is not None and self.signature.return_annotation in (object, "object"):
            self.gives = OPAQUE
        self._nameable = {name for name, each in parameters.items() if each.kind in NAMEABLE}
        self._takes_any_name = any(each.kind == Parameter.VAR_KEYWORD for each in parameters.values())
        self._takes_rest = any(each.kind == Parameter.VAR_POSITIONAL for each in parameters.values())

    @staticmethod
    def of(function: Callable[..., Any]) -> "_Grant":
        with suppress(TypeError):  # not every callable has a hash and weak references
            if function not in _grants:
                _grants[function] = _Grant(function)
            return _grants[function]
        return _Grant(function)

    def split(self, given: tuple[Any, ...]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Takes from the end of Scheme's arguments those that are named, as in (f 1 'limit: 5)."""
        keywords: dict[str, Any] = {}
        while len(given) > 1 and isinstance(label := given[-2], Symbol) and label.name.endswith(":"):
            # Any other such symbol may be a value.
            if (name := label.name[:-1]) not in self._nameable and (self._takes_rest or not self._takes_any_name):
                break
            if name in keywords:
                raise NotRun(f"{name} is given twice")
            given, keywords = given[:-2], {name: given[-1], **keywords}
        return given, keywords

    def checked(
        self, given: tuple[Any, ...], keywords: dict[str, Any], is_scheme: bool, originals: dict[int, Any]
    ) -> Any:
        """Returns the bound arguments. `originals` gets what the program gave for each that is now no plain data."""
        assert self.signature is not None
        try:
            bound = self.signature.bind(*given, **keywords)
        except TypeError as error:
            raise NotRun(str(error)) from None
        for name in bound.arguments.keys() & self.annotations.keys():
            check, value = (
                partial(_validated, self.annotations[name], name, is_scheme, originals),
                bound.arguments[name],
            )
            parameter = self.signature.parameters[name]
            if parameter.kind == Parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(map(check, value))
            elif parameter.kind == Parameter.VAR_KEYWORD:
                bound.arguments[name] = {key: check(each) for key, each in value.items()}
            elif not (value is None and parameter.default is None):
                bound.arguments[name] = check(value)
        return bound

    def result(self, is_scheme: bool, value: Any) -> Any:
        if self.gives is OPAQUE:
            return value
        try:
            data = converted(value, self.gives or ANY, self.returns)
            return results.for_scheme(data, GrantedScheme.KEPT) if is_scheme else data
        except RecursionError:  # The core copies deeper data than this can, and names a cycle as the cause.
            return value


_grants: WeakKeyDictionary[Callable[..., Any], _Grant] = WeakKeyDictionary()


def call(function: Callable[..., Any], is_scheme: bool, /, *given: Any, **keywords: Any) -> Any:
    grant, originals = _Grant.of(function), dict[int, Any]()
    if grant.signature is not None:
        if is_scheme and not keywords:
            given, keywords = grant.split(given)
        bound = grant.checked(given, keywords, is_scheme, originals)
        given, keywords = bound.args, bound.kwargs
    token = approvals.originals.set(originals)
    try:
        result = function(*given, **keywords)
    finally:
        approvals.originals.reset(token)
    if inspect.iscoroutine(result):
        return _Converting(result, partial(grant.result, is_scheme))
    return result if inspect.isawaitable(result) else grant.result(is_scheme, result)


class _Converting:
    """Not an `async def`, which would leave the coroutine inside unclosed if it were closed before it had started."""

    def __init__(self, work: Coroutine[Any, Any, Any], convert: Callable[[Any], Any]) -> None:
        self._work, self._convert, self.close = work, convert, work.close

    def __await__(self) -> Generator[Any, None, Any]:
        return self._convert((yield from self._work.__await__()))


def describe(name: str, function: Callable[..., Any], notation: Notation) -> str:
    grant, parameters = _Grant.of(function), None
    if grant.signature is not None:
        # What a partial application has fixed, such as a key, is not for a model to see.
        fixed = {key for each in functions.layers_of(function) if isinstance(each, partial) for key in each.keywords}
        parameters = [_shown(grant, each) for each in grant.signature.parameters.values() if each.name not in fixed]
    return notation.grant(name, parameters, grant.gives, function)


def _shown(grant: _Grant, parameter: Parameter) -> notations.Parameter:
    annotation, default = grant.annotations.get(parameter.name), parameter.default
    field = Field(ANY if annotation is None else annotation.taken, default is Parameter.empty, default)
    return notations.Parameter(parameter.name, parameter.kind, field, annotation is not None)


def _validated(annotation: "Annotation", name: str, is_scheme: bool, originals: dict[int, Any], value: Any) -> Any:
    from pydantic import ValidationError

    from strobe.integrations.signatures.annotations import faults_of

    try:
        made = annotation.validated(value)
    except ValidationError as error:
        if not is_scheme:
            raise NotRun(faults_of(error, name)) from None
        # Scheme's values are converted only now, so that a function which takes a symbol or a pair still gets one.
        try:
            data = arguments.from_scheme(value, annotation.taken)
        except EvalError:
            raise NotRun(faults_of(error, name)) from None
        return _validated(annotation, name, False, originals, data)
    if type(made) not in SCALARS.values():
        originals[id(made)] = value
    return made
