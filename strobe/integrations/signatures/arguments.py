"""A program's arguments to a tool, as plain data by name. Their types guide the conversion; the tool checks them."""

from collections.abc import Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from fractions import Fraction
from math import inf
from typing import Any

from strobe.errors import EvalError, LimitError
from strobe.integrations.signatures.types import ANY, COLLECTIONS, SCALARS, Type, union_of
from strobe.values import Char, Pair, Record, Symbol

MAX_VALUES, MAX_DEPTH = 100_000, 100
CHARACTERS_A_VALUE = 100
MAX_PLACES = 100
PARTED = {list: "a list", tuple: "a vector", dict: "a hash table", Pair: "a dotted pair", Record: "a record"}
_AS_THEY_ARE = frozenset(SCALARS.values()) - {Fraction}


class Misuse(EvalError):
    """The arguments do not go with the parameters, so the program's author should be shown those."""


def named(takes: Type, given: list[Any], keywords: Mapping[str, Any] | None, convert: bool = True) -> dict[str, Any]:
    """`keywords` is None for Scheme, which has them among the others, as in (f 1 'limit: 5)."""
    arguments: dict[str, Any] = {}
    conversion = _Conversion(is_scheme=keywords is None)
    for name, value in _pairs(takes, given, keywords):
        if name in arguments:
            raise EvalError(f"{name} is given twice")
        arguments[name] = conversion.argument(value, _member(takes, name)) if convert else value
    return arguments


def from_scheme(value: Any, wanted: Type) -> Any:
    """Returns one argument in the form that its type asks for, such as text for a symbol."""
    return _Conversion(is_scheme=True).argument(value, wanted)


def _pairs(takes: Type, given: list[Any], keywords: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    rest, in_order = iter(given), iter(takes.fields)
    for each in rest:
        if keywords is None and isinstance(each, Symbol) and each.name.endswith(":"):
            if (value := next(rest, each)) is each:
                raise EvalError(f"no value follows '{each}")
            yield each.name[:-1], value
            in_order = iter(())
        elif (name := next(in_order, None)) is not None:
            yield name, each
        else:
            raise Misuse("too many arguments")
    yield from (keywords or {}).items()


class _Conversion:
    """Of one call's arguments. A small structure that shares its parts unfolds into a vast one, so it is bounded."""

    def __init__(self, is_scheme: bool) -> None:
        self._is_scheme, self._room = is_scheme, MAX_VALUES

    def argument(self, value: Any, wanted: Type, depth: int = 0) -> Any:
        self._room -= 1 + (len(value) // CHARACTERS_A_VALUE if isinstance(value, str | bytes | bytearray) else 0)
        if self._room < 0 or depth > MAX_DEPTH:
            raise LimitError(f"the arguments may hold {MAX_VALUES:,} values, nested {MAX_DEPTH} deep")
        match value:
            case date() | time() if _kinds(wanted) == {"str"}:
                return value.isoformat()
            case _ if type(value) in _AS_THEY_ARE:
                return value
            case bytearray():
                return bytes(value)
            case list() if self._is_scheme and _is_object(value, wanted):
                return dict(self._entry(*self._association(each), wanted, depth) for each in value)
            case list() | tuple() | range():
                return [self.argument(each, _item(wanted, index), depth + 1) for index, each in enumerate(value)]
            case set() | frozenset():
                # In an order that is the same in every process, as that of an approved call must be.
                return sorted([self.argument(each, _item(wanted, 0), depth + 1) for each in value], key=repr)
            case Record(fields=entries) | (dict() as entries):
                return dict(self._entry(key, each, wanted, depth) for key, each in entries.items())
            case Symbol() | Char():
                return self.argument(str(value), wanted, depth)
            case Fraction() if "Any" in _kinds(wanted):
                # A tool that takes any value expects those of JSON, and Scheme has no other way to write a decimal.
                return _nearest_float(value) if self._is_scheme else value
            case Fraction():
                return value if "Fraction" in _kinds(wanted) else _decimal_if_exact(value)
        raise EvalError(f"an argument must be data that JSON could hold, not {self._brief(value)}")

    def _entry(self, key: Any, value: Any, wanted: Type, depth: int) -> tuple[Any, Any]:
        keys = union_of([each.parts[0] for each in wanted.choices() if each.kind == "dict"])
        name = self.argument(key, keys, depth + 1)
        if isinstance(name, list) and _kinds(keys) & {"row", "tuple", "frozenset"}:
            name = _frozen(name)
        if isinstance(name, list | dict):
            raise EvalError(f"a key must be a string or a number, not {self._brief(key)}")
        return name, self.argument(value, _member(wanted, name), depth + 1)

    def _association(self, entry: Any) -> tuple[str | Symbol, Any]:
        match entry:
            # A pair whose cdr is a list arrives as a longer list.
            case Pair(str() | Symbol() as key, value) | [str() | Symbol() as key, *value]:
                return key, value
        raise EvalError(f"expected a (key . value) whose key is a string, not {self._brief(entry)}")

    def _brief(self, value: Any) -> str:
        """Not the `repr` of what has parts, which may be as vast, nor that of an object of the host's."""
        if type(value) in PARTED:
            return PARTED[type(value)] if self._is_scheme else f"a {type(value).__name__}"
        if type(value) in _AS_THEY_ARE:
            return f"{value!r:.60}"
        return "a function" if callable(value) else "an object"


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        raise EvalError("a key cannot hold a table")
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _kinds(wanted: Type) -> set[str]:
    return {each.kind for each in wanted.choices()} - {"None"}


def _member(wanted: Type, key: object) -> Type:
    tables = [each for each in wanted.choices() if each.kind in ("record", "dict")]
    found = [each.fields[key].type for each in tables if key in each.fields]
    return union_of(found or [each.parts[-1] for each in tables if each.parts])


def _item(wanted: Type, index: int) -> Type:
    if wanted is ANY or wanted.kind in COLLECTIONS:
        return wanted.parts[0] if wanted.parts else ANY
    found = [each.parts[0] for each in wanted.choices() if each.kind in COLLECTIONS]
    return union_of(found + [x for each in wanted.choices() if each.kind == "row" for x in each.parts[index:][:1]])


def _is_object(items: list[Any], wanted: Type) -> bool:
    """An association list with no dotted pair, such as () or ((tags a b)), looks like any other list."""
    kinds = _kinds(wanted)
    if kinds & {"record", "dict"} and not kinds & {"row", *COLLECTIONS} and all(type(each) is list for each in items):
        return True
    return any(isinstance(each, Pair) for each in items)


def _nearest_float(ratio: Fraction) -> float:
    try:
        return float(ratio)
    except OverflowError:
        return inf if ratio > 0 else -inf


def _decimal_if_exact(ratio: Fraction) -> Decimal | Fraction:
    """pydantic takes a `Decimal` for any kind of number, but no `Fraction` for a `Decimal`."""
    places = next((each for each in range(MAX_PLACES + 1) if 10**each % ratio.denominator == 0), None)
    if places is None or abs(ratio) >= 10**MAX_PLACES:
        return ratio
    return Decimal(f"{ratio * 10**places}e-{places}")
