"""
The classes of the guest's library whose instances cross to the host as the same types.

On the guest's side such a value is a class's name, such as "decimal:Decimal", and its `__slots__`. Each of those is
None, a number, a text, or again such a value in its host form; a term or a pair holds any data.
"""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from strobe.borrowed.dates import micros_of_day
from strobe.borrowed.decimals import decimal_of, parts_of
from strobe.borrowed.zones import MICROSECOND, is_zone, moment, required_zone
from strobe.values import Pair, Symbol, Term, Variable

# Making a decimal or a fraction takes time as the square of its size, and nothing can interrupt it.
MAX_BITS = 200_000


class Crossing(NamedTuple):
    kind: type
    slots: tuple[str, ...]
    build: Callable[..., object]
    take_apart: Callable[[Any], tuple[object, ...]]


def zone_parts(zone: timezone) -> tuple[object, ...]:
    offset, name = zone.utcoffset(None), zone.tzname(None)
    return offset, None if repr(zone) == repr(timezone(offset)) else name


CROSSINGS = {
    "builtins:complex": Crossing(complex, ("_real", "_imag"), complex, lambda value: (value.real, value.imag)),
    "decimal:Decimal": Crossing(
        Decimal, ("_sign", "_coefficient", "_exponent"), lambda *parts: decimal_of(parts), parts_of
    ),
    "fractions:Fraction": Crossing(
        Fraction, ("_numerator", "_denominator"), Fraction, lambda value: (int(value.numerator), int(value.denominator))
    ),
    "datetime:date": Crossing(date, ("_days",), date.fromordinal, lambda value: (value.toordinal(),)),
    "datetime:datetime": Crossing(
        datetime,
        ("_days", "_micros", "_tzinfo", "_fold"),
        lambda days, micros, zone, fold: moment(days, micros).replace(tzinfo=zone, fold=fold),
        lambda value: (value.toordinal(), micros_of_day(value), value.tzinfo, value.fold),
    ),
    "datetime:time": Crossing(
        time,
        ("_micros", "_tzinfo", "_fold"),
        lambda micros, zone, fold: moment(1, micros).time().replace(tzinfo=zone, fold=fold),
        lambda value: (micros_of_day(value), value.tzinfo, value.fold),
    ),
    "datetime:timedelta": Crossing(
        timedelta, ("_micros",), lambda micros: timedelta(microseconds=micros), lambda value: (value // MICROSECOND,)
    ),
    "datetime:timezone": Crossing(
        timezone,
        ("_offset", "_name"),
        lambda offset, name: timezone(offset) if name is None else timezone(offset, name),
        zone_parts,
    ),
    "zoneinfo:ZoneInfo": Crossing(ZoneInfo, ("_key",), required_zone, lambda value: (value.key,)),
    "strobe:Pair": Crossing(Pair, ("car", "cdr"), Pair, lambda value: (value.car, value.cdr)),
    "strobe:Symbol": Crossing(Symbol, ("name",), Symbol, lambda value: (value.name,)),
    "strobe:Term": Crossing(
        Term, ("name", "args"), lambda name, args: Term(name, *args), lambda value: (value.name, value.args)
    ),
    "strobe:Variable": Crossing(Variable, ("name",), Variable, lambda value: (value.name,)),
    "uuid:UUID": Crossing(UUID, ("_int",), lambda number: UUID(int=number), lambda value: (value.int,)),
}
NAMES = {crossing.kind: name for name, crossing in CROSSINGS.items()}


def to_host(qualified_name: str, fields: dict[str, object]) -> object:
    """Returns the host's value for an instance of one of CROSSINGS. Fields that make no such value are a ValueError."""
    try:
        crossing = CROSSINGS[qualified_name]
        values = [fields[slot] for slot in crossing.slots]
        if any(isinstance(value, int) and value.bit_length() > MAX_BITS for value in values):
            raise OverflowError("it has too many digits")
        return crossing.build(*values)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"this {qualified_name.partition(':')[2]} cannot cross to the host: {error}") from None


def has_guest_form(value: object) -> bool:
    if type(value) is datetime or type(value) is time:
        return value.tzinfo is None or has_guest_form(value.tzinfo)
    if type(value) is ZoneInfo:
        return value.key is not None and is_zone(value.key)
    return type(value) in NAMES


def from_host(value: object) -> tuple[str, dict[str, object]] | None:
    """Returns the name of the guest's class for a value, and its slots; or None if the value is opaque to guests."""
    if not has_guest_form(value):
        return None
    name = NAMES[type(value)]
    return name, dict(zip(CROSSINGS[name].slots, CROSSINGS[name].take_apart(value), strict=True))


def hashed_as(value: Any) -> int | str:
    """Returns the hash that the guest's class gives a value that has a guest form, or else a text with that hash."""
    if isinstance(value, datetime | time):
        days = value.toordinal() if isinstance(value, datetime) else 0
        offset = value.replace(fold=0).utcoffset() or timedelta()
        return hash((timedelta(days, microseconds=micros_of_day(value)) - offset) // MICROSECOND)
    if isinstance(value, timedelta):
        return hash((value.days, value.seconds, value.microseconds))
    if isinstance(value, timezone):
        return hashed_as(value.utcoffset(None))
    return value.key if isinstance(value, ZoneInfo) else value.toordinal() if isinstance(value, date) else hash(value)
