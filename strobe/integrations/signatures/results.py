"""A tool's result as plain data, of the type that was announced for it."""

import dataclasses
import json
from collections import deque
from collections.abc import Callable, Collection, Iterator, KeysView, Mapping, ValuesView
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import islice
from pathlib import PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from strobe.errors import EvalError
from strobe.integrations.signatures.types import ANY, COLLECTIONS, SCALARS, Type

MOST_GENERATED = 1_000_000
_SCALARS = frozenset(SCALARS.values())
_AS_THEY_ARE = _SCALARS - {datetime, time}
_WRITTEN_IN_SCHEME = frozenset([date, datetime, time, timedelta, UUID])
# A guest would find these opaque: a path, an instance of a subclass, and a time in another library's zone.
_BASES: dict[type, Callable[[Any], Any]] = {
    str: str.__str__,
    int: int.__int__,
    float: float,
    bytes: bytes,
    bytearray: bytes,
    memoryview: bytes,
    PurePath: str,
    Decimal: Decimal,
    Fraction: Fraction,
    datetime: lambda value: datetime.combine(datetime.date(value), datetime.time(value), _zone(value)),
    date: lambda value: date.fromordinal(value.toordinal()),
    time: lambda value: time(value.hour, value.minute, value.second, value.microsecond, _zone(value)),
    timedelta: lambda value: timedelta(value.days, value.seconds, value.microseconds),
    UUID: lambda value: UUID(int=value.int),
}


def plain(value: Any) -> Any:
    """Returns the value with models and dataclasses as dicts, and enums as their values. What is no data stays."""
    kind = type(value)
    if kind in _AS_THEY_ARE or kind.__module__ in ("strobe.values", "strobe._core") or callable(value):
        return value
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, Mapping):
        return {_hashable(plain(key)): plain(each) for key, each in value.items()}
    if isinstance(value, list | deque | KeysView | ValuesView):
        return [plain(each) for each in value]
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, set | frozenset):
        return _collected(frozenset if isinstance(value, frozenset) else set, [plain(each) for each in value])
    for base, convert in _BASES.items():
        if isinstance(value, base):
            return convert(value)
    if hasattr(kind, "__pydantic_fields__"):
        return plain(_dumped(value))
    if dataclasses.is_dataclass(kind):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(kind)}
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        return plain(value.tolist())
    return value if isinstance(value, Iterator) else _as_in_json(value)


def is_data(value: Any) -> bool:
    """Whether there is nothing but data in what `plain` gave."""
    if type(value) is dict:
        return all(map(is_data, value)) and all(map(is_data, value.values()))
    return type(value) in _SCALARS or (type(value) in COLLECTIONS.values() and all(map(is_data, value)))


def fits(value: Any, wanted: Type) -> bool:
    """Whether plain data is of the type."""
    kind, parts, own = wanted.kind, wanted.parts, type(value)
    if kind in SCALARS:
        return own is SCALARS[kind]
    if kind in COLLECTIONS:
        return own is COLLECTIONS[kind] and all(fits(each, parts[0]) for each in value)
    match kind:
        case "union":
            return any(fits(value, each) for each in wanted.choices())
        case "literal":
            return any(type(value) is type(each) and value == each for each in wanted.values)
        case "row":
            return type(value) is tuple and len(value) == len(parts) and all(map(fits, value, parts))
        case "dict":
            return type(value) is dict and all(fits(key, parts[0]) and fits(x, parts[1]) for key, x in value.items())
        case "record":
            return _has_fields(value, wanted) and all(fits(x, _member(wanted, key)) for key, x in value.items())
    return True


def conformed(value: Any, wanted: Type) -> Any:
    """Returns plain data in the form of the type, such as a date for its text. A part that has no such form stays."""
    kind, parts = wanted.kind, wanted.parts
    if isinstance(value, Iterator) and kind in COLLECTIONS:
        value = _generated(value)
    if kind in SCALARS:
        return value if type(value) is SCALARS[kind] else _converted(value, kind)
    is_sequence = type(value) in COLLECTIONS.values()
    if kind in COLLECTIONS and is_sequence:
        return _collected(COLLECTIONS[kind], [conformed(each, parts[0]) for each in value])
    match kind:
        case "union" if not fits(value, wanted):
            attempts = (conformed(value, each) for each in wanted.choices())
            if len(wanted.choices()) == 1:
                return next(attempts)
            return next((each for each in attempts if fits(each, wanted)), value)
        case "literal" if not fits(value, wanted) and fits(written := _as_in_json(value), wanted):
            return written
        case "row" if is_sequence and len(value) == len(parts):
            return tuple(map(conformed, value, parts))
        case "dict" if type(value) is dict:
            return {_key(key, parts[0]): conformed(each, parts[1]) for key, each in value.items()}
        case "record" if _has_fields(value, wanted):
            return {key: conformed(each, _member(wanted, key)) for key, each in value.items()}
    return value


def for_scheme(value: Any, kept: Collection[type] = (), sequence: type = list) -> Any:
    """Returns plain data with lists for its sequences, and text for its dates and ids, but for the `kept` classes.

    A sequence in a key becomes a vector.
    """
    kind = type(value)
    if kind is dict:
        return {for_scheme(key, kept, tuple): for_scheme(each, kept) for key, each in value.items()}
    if kind in COLLECTIONS.values():
        return (kind if kind in kept else sequence)([for_scheme(each, kept, sequence) for each in value])
    return _as_in_json(value) if kind in _WRITTEN_IN_SCHEME and kind not in kept else value


def _dumped(model: Any) -> Any:
    try:
        return model.__pydantic_serializer__.to_python(model, by_alias=True, warnings=False)
    except TypeError:  # it has a set of models, of which pydantic would make a set of dicts
        return model.__pydantic_serializer__.to_python(model, by_alias=True, warnings=False, mode="json")


def _has_fields(value: Any, record: Type) -> bool:
    """Literals are looked at first, so that the members of a tagged union are told apart at once."""
    return type(value) is dict and all(
        (each.type.kind != "literal" or fits(conformed(value[name], each.type), each.type))
        if name in value
        else not each.is_required
        for name, each in record.fields.items()
    )


def _member(record: Type, key: object) -> Type:
    return record.fields[key].type if key in record.fields else record.parts[0] if record.parts else ANY


def _converted(value: Any, kind: str) -> Any:
    is_number = type(value) in (int, float, Decimal, Fraction)
    with suppress(ArithmeticError, ImportError, ValueError):
        if kind == "str" and type(written := _as_in_json(value)) is str:
            return written
        if kind == "bytes" and type(value) is str:
            return value.encode()
        if kind == "date" and type(value) is datetime:
            return value.date()
        if is_number and (kind in ("float", "complex") or (kind == "int" and int(value) == value)):
            return SCALARS[kind](value)
        if kind in ("Decimal", "Fraction", "complex", "UUID") and (is_number or type(value) is str):
            return SCALARS[kind](str(value))
        if SCALARS[kind] in _WRITTEN_IN_SCHEME and type(value) is str:
            from strobe.integrations.signatures.annotations import Annotation

            return plain(Annotation.of(SCALARS[kind]).validated(value))
    return value


def _key(key: Any, wanted: Type) -> Any:
    if type(key := _hashable(conformed(key, wanted))) is not str and wanted.kind == "str":
        return json.dumps(key, default=str)
    return key


def _hashable(key: Any) -> Any:
    try:
        hash(key)
    except TypeError:
        return json.dumps(key, default=str)
    return key


def _collected(kind: type, items: list[Any]) -> Any:
    try:
        return kind(items)
    except TypeError:  # a set of models, which are now dicts
        return items


def _generated(iterator: Iterator[Any]) -> list[Any]:
    if len(items := list(islice(iterator, MOST_GENERATED + 1))) > MOST_GENERATED:
        raise EvalError(f"the result has more than {MOST_GENERATED:,} items")
    return [plain(each) for each in items]


def _zone(value: datetime | time) -> timezone | ZoneInfo | None:
    if value.tzinfo is None or type(value.tzinfo) is timezone or type(value.tzinfo) is ZoneInfo:
        return value.tzinfo
    return None if (offset := value.utcoffset()) is None else timezone(offset) if offset else UTC


def _as_in_json(value: Any) -> Any:
    """Returns what pydantic would write, as of a path or an address; or the value, if it would write nothing."""
    with suppress(ImportError, ValueError):
        from pydantic_core import to_jsonable_python

        return to_jsonable_python(value)
    return value
