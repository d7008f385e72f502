"""The fixed table behind Python's `_borrow` and Scheme's `%borrow`. Values are None, ints, texts and tuples."""

from collections.abc import Callable
from typing import Any, NamedTuple

from strobe.borrowed import dates, decimals, zones


class Operation(NamedTuple):
    run: Callable[..., Any]
    cost: Callable[..., float]


def flat(fuel: int) -> Callable[..., float]:
    return lambda *_: fuel


def zone_cost(key: str, *_: object) -> float:
    """A key that names no zone is looked for among the files each time."""
    return 1500 if zones.is_zone(key) else 40_000


OPERATIONS = {
    "calculate": Operation(decimals.calculate, decimals.calculation_cost),
    "read_date": Operation(dates.read_date, flat(200)),
    "read_time": Operation(dates.read_time, flat(400)),
    "read_datetime": Operation(dates.read_datetime, flat(400)),
    "is_zone": Operation(zones.is_zone, flat(20_000)),
    "zone_keys": Operation(zones.zone_keys, flat(10_000_000)),
    "zone_rule": Operation(zones.zone_rule, zone_cost),
    "zone_shift": Operation(zones.zone_shift, zone_cost),
}
# What an operation raises for values that it cannot take. The guest gets the nearest exception of its own.
REFUSALS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def cost(name: str, *values: object) -> float:
    """Returns the fuel to charge before the operation runs."""
    return OPERATIONS[name].cost(*values)


def run(name: str, *values: object) -> object:
    return OPERATIONS[name].run(*values)
