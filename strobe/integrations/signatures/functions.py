"""What a Python function says of itself, behind its decorators and partial applications."""

import inspect
import operator
import sys
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from functools import cache, partial, reduce
from importlib.util import find_spec
from types import SimpleNamespace, UnionType
from typing import TYPE_CHECKING, Any, Union, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    from strobe.integrations.signatures.annotations import Annotation


def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):  # one in C need not know its own
        return None


def layers_of(function: Callable[..., Any]) -> list[Any]:
    """Returns the function and what it wraps, outermost first."""
    layers = [function]
    while (inner := layers[-1].func if isinstance(layers[-1], partial) else inspect.unwrap(layers[-1])) is not layers[
        -1
    ]:
        layers.append(inner)
    return layers


def summary_of(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(layers_of(function)[-1]) or "").partition("\n\n")[0]


def is_asynchronous(function: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, [*(layers := layers_of(function)), type(layers[-1]).__call__]))


def annotation_of(function: Callable[..., Any], written: Any, wrappers: Collection[Any] = ()) -> "Annotation | None":
    """Resolves one of the function's annotations. Of a generic class among `wrappers`, it takes the argument."""
    if written is inspect.Parameter.empty or not _has_pydantic():
        return None
    from strobe.integrations.signatures.annotations import Annotation

    inner = layers_of(function)[-1]
    names = getattr(inner, "__globals__", None) or getattr(sys.modules.get(inner.__module__), "__dict__", {})
    with suppress(Exception):
        hints = get_type_hints(SimpleNamespace(__annotations__={"it": written}), names, include_extras=True)
        return Annotation.of(_unwrapped(hints["it"], wrappers))
    return None


def result_annotation(function: Callable[..., Any], wrappers: Collection[Any] = ()) -> "Annotation | None":
    if isinstance(inner := layers_of(function)[-1], type):
        return None if inner.__module__ == "builtins" else annotation_of(function, inner)
    if (found := signature_of(function)) is None:
        return None
    return annotation_of(function, found.return_annotation, (Awaitable, Coroutine, *wrappers))


@cache
def _has_pydantic() -> bool:
    return find_spec("pydantic") is not None


def _unwrapped(annotation: Any, wrappers: Collection[Any]) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if any((origin or annotation) is each for each in wrappers):
        return _unwrapped(arguments[-1], wrappers) if arguments else Any
    if wrappers and origin in (Union, UnionType):
        return reduce(operator.or_, [_unwrapped(each, wrappers) for each in arguments])
    return annotation
