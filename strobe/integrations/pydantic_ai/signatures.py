"""A tool as a Scheme procedure: how a model is told to call it, and how its arguments and its result convert."""

import dataclasses
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

from pydantic import BaseModel
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json, to_jsonable_python

from strobe.agents.message import write_content
from strobe.environment import Environment
from strobe.errors import EvalError, LimitError
from strobe.integrations import guide
from strobe.integrations.pydantic_ai.shapes import ANY, Shape
from strobe.values import Char, Pair, Record, Symbol

MAX_VALUES, MAX_DEPTH = 100_000, 100
CHARACTERS_A_VALUE = 100
MAX_PLACES = 100
PARTED = {list: "a list", tuple: "a vector", dict: "a hash table", Pair: "a dotted pair", Record: "a record"}

CONVENTIONS = """\
A program can call the tools below as procedures, so chain and repeat calls in one program. Arguments go in order; one \
in brackets may be left out, or named as in (f 1 'limit: 5). An object is a hash table with string keys: read one \
with (hash-table-ref table "key"), and write one as #hash(("key" . 1)) or as an association list. An array is a list. \
Null is (json-null), which counts as true: test it with json-null?. What a tool did stays done if the program fails."""


def describe(tools: Iterable[ToolDefinition]) -> str:
    return "\n".join([CONVENTIONS, *map(_entry, tools)])


def procedure_name(tool: str) -> str:
    """No program could do without `define` or `if`."""
    return f"{tool}-tool" if _is_keyword(tool) else tool


def named_arguments(tool: ToolDefinition, given: list[Any]) -> dict[str, Any]:
    names, arguments, conversion = _parameters(tool), {}, _Conversion(tool)
    rest, in_order = iter(given), iter(names)
    for each in rest:
        if isinstance(each, Symbol) and each.name.endswith(":"):
            name, value, in_order = each.name[:-1], next(rest, each), iter(())
            if value is each:
                raise EvalError(f"{tool.name}: no value follows '{each}")
        elif (unnamed := next(in_order, None)) is not None:
            name, value = unnamed, each
        else:
            raise EvalError(f"{tool.name}: too many arguments; it is called as {usage(tool)}")
        if name in arguments:
            raise EvalError(f"{tool.name}: {name} is given twice")
        arguments[name] = conversion.argument(value, conversion.whole.member(name))
    return arguments


def usage(tool: ToolDefinition, summary: str | None = None) -> str:
    required = tool.parameters_json_schema.get("required", ())
    written = [name if name in required else f"[{name}]" for name in _parameters(tool)]
    return guide.usage(procedure_name(tool.name), written, summary)


def for_scheme(result: Any) -> Any:
    """As the model would see it in JSON, but that exact numbers and bytes stay what they are."""
    if isinstance(result, Enum):
        return for_scheme(result.value)
    if result is None or isinstance(result, str | int | float | Fraction | bytes):
        return result
    if isinstance(result, Decimal):
        return Fraction(result) if result.is_finite() else float(result)
    if isinstance(result, Mapping):
        return {_key_for_scheme(key): for_scheme(value) for key, value in result.items()}
    if isinstance(result, list | tuple | set | frozenset):
        return [for_scheme(each) for each in result]
    if isinstance(result, BaseModel):
        return for_scheme(result.model_dump(by_alias=True))
    if dataclasses.is_dataclass(result):
        return {each.name: for_scheme(getattr(result, each.name)) for each in dataclasses.fields(result)}
    return to_jsonable_python(result)


def _key_for_scheme(key: Any) -> Any:
    return tuple(map(_key_for_scheme, key)) if isinstance(key, tuple) else for_scheme(key)


def _parameters(tool: ToolDefinition) -> dict[str, Any]:
    properties: dict[str, Any] = tool.parameters_json_schema.get("properties", {})
    return properties


def _entry(tool: ToolDefinition) -> str:
    schema = tool.parameters_json_schema
    parts = {"arguments": _parameters(tool), "$defs": schema.get("$defs"), "result": tool.return_schema}
    details = [f"  {label}: {to_json(part).decode()}" for label, part in parts.items() if part]
    return "\n".join([usage(tool, tool.description), *details])


class _Conversion:
    """Of one call's arguments. A small structure that shares its parts unfolds into a vast one, so it is bounded."""

    def __init__(self, tool: ToolDefinition) -> None:
        self._tool, self._room = tool.name, MAX_VALUES
        self.whole = Shape([tool.parameters_json_schema], tool.parameters_json_schema.get("$defs", {}))

    def argument(self, value: Any, shape: Shape, depth: int = 0) -> Any:
        self._room -= 1 + (len(value) // CHARACTERS_A_VALUE if isinstance(value, str | bytes) else 0)
        if self._room < 0 or depth > MAX_DEPTH:
            raise LimitError(f"{self._tool}: the arguments may hold {MAX_VALUES:,} values, nested {MAX_DEPTH} deep")
        match value:
            case None | str() | int() | float() | bytes():
                return value
            case list() if _is_object(value, shape):
                return dict(self._entry(*self._association(each), shape, depth) for each in value)
            case list() | tuple():
                item = shape.item()
                return [self.argument(each, item, depth + 1) for each in value]
            case Record(fields=entries) | (dict() as entries):
                return dict(self._entry(key, each, shape, depth) for key, each in entries.items())
            case Symbol() | Char():
                return self.argument(str(value), shape, depth)
            case Fraction():
                # A tool that takes any value expects those of JSON.
                return _decimal_if_exact(value) if shape.types else _nearest_float(value)
        raise EvalError(f"{self._tool}: an argument must be data that JSON could hold, not {_brief(value)}")

    def _entry(self, key: Any, value: Any, shape: Shape, depth: int) -> tuple[Any, Any]:
        if isinstance(name := self.argument(key, ANY, depth + 1), list | dict):
            raise EvalError(f"{self._tool}: a key must be a string or a number, not {_brief(key)}")
        return name, self.argument(value, shape.member(name), depth + 1)

    def _association(self, entry: Any) -> tuple[str | Symbol, Any]:
        match entry:
            # A pair whose cdr is a list arrives as a longer list.
            case Pair(str() | Symbol() as key, value) | [str() | Symbol() as key, *value]:
                return key, value
        raise EvalError(f"{self._tool}: expected a (key . value) whose key is a string, not {_brief(entry)}")


def _is_object(items: list[Any], shape: Shape) -> bool:
    """An association list with no dotted pair, such as () or ((tags a b)), looks like any other list."""
    if "object" in shape.types and "array" not in shape.types and all(isinstance(each, list) for each in items):
        return True
    return any(isinstance(each, Pair) for each in items)


def _nearest_float(ratio: Fraction) -> float:
    try:
        return float(ratio)
    except OverflowError:
        return inf if ratio > 0 else -inf


def _brief(value: Any) -> str:
    """Not the `repr` of what has parts, which may be as vast."""
    return PARTED.get(type(value)) or f"{value!r:.60}"


def _decimal_if_exact(ratio: Fraction) -> Decimal | Fraction:
    """pydantic takes a `Decimal` for any kind of number, but no `Fraction` for a `Decimal`."""
    places = next((each for each in range(MAX_PLACES + 1) if 10**each % ratio.denominator == 0), None)
    if places is None or abs(ratio) >= 10**MAX_PLACES:
        return ratio
    return Decimal(f"{ratio * 10**places}e-{places}")


@cache
def _is_keyword(name: str) -> bool:
    standard = Environment()
    try:
        standard.eval(write_content(Symbol(name)))
    except EvalError:
        return name in standard.names()
    return False
