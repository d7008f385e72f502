"""
The arithmetic of decimals, and what it costs.

A guest's decimal is a sign, a coefficient and an exponent, which is "F" for an infinity, "n" for a NaN and "N" for a
signalling one. Its context is the precision, rounding, Emin, Emax and clamp. Signals come back as bits.
"""

import decimal
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

Parts = tuple[int, int, int | str]
Settings = tuple[int, str, int, int, int]

# In the order of their bits, which is that of `_SIGNALS` in the guest's `decimal`.
SIGNALS = (
    decimal.InvalidOperation,
    decimal.FloatOperation,
    decimal.DivisionByZero,
    decimal.Overflow,
    decimal.Underflow,
    decimal.Subnormal,
    decimal.Inexact,
    decimal.Rounded,
    decimal.Clamped,
)

# Those whose work is bounded by their operands, whatever the precision.
SHORT_OPERATIONS: dict[str, Callable[..., Any]] = {
    "abs": Context.abs,
    "compare": Context.compare,
    "compare_signal": Context.compare_signal,
    "compare_total": Context.compare_total,
    "compare_total_mag": Context.compare_total_mag,
    "create_decimal": Context.create_decimal,
    "logb": Context.logb,
    "max": Context.max,
    "max_mag": Context.max_mag,
    "min": Context.min,
    "min_mag": Context.min_mag,
    "minus": Context.minus,
    "multiply": Context.multiply,
    "normalize": Context.normalize,
    "plus": Context.plus,
    "scaleb": Context.scaleb,
    "to_integral_exact": Context.to_integral_exact,
    "to_integral_value": Context.to_integral_value,
}
# Those that may also have to fill the gap between their operands' exponents, up to the precision.
ALIGNING_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": Context.add,
    "divide_int": Context.divide_int,
    "fma": Context.fma,
    "quantize": Context.quantize,
    "remainder": Context.remainder,
    "remainder_near": Context.remainder_near,
    "subtract": Context.subtract,
}
SERIES_OPERATIONS: dict[str, Callable[..., Any]] = {
    "exp": Context.exp,
    "ln": Context.ln,
    "log10": Context.log10,
    "power": Context.power,
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **SHORT_OPERATIONS,
    **ALIGNING_OPERATIONS,
    **SERIES_OPERATIONS,
    "divide": Context.divide,
    "logical_and": Context.logical_and,
    "logical_invert": Context.logical_invert,
    "logical_or": Context.logical_or,
    "logical_xor": Context.logical_xor,
    "next_minus": Context.next_minus,
    "next_plus": Context.next_plus,
    "next_toward": Context.next_toward,
    "rotate": Context.rotate,
    "shift": Context.shift,
    "sqrt": Context.sqrt,
}


def decimal_of(parts: Parts) -> Decimal:
    sign, coefficient, exponent = parts
    exact = Context(traps=[decimal.InvalidOperation])
    if isinstance(exponent, int) and coefficient.bit_length() < 1000:
        return Decimal(f"{'-' if sign else ''}{coefficient:d}E{exponent}", exact)
    return Decimal((sign, Decimal(coefficient).as_tuple().digits, exponent), exact)  # type: ignore[arg-type]


def parts_of(number: Decimal) -> Parts:
    sign, digits, exponent = number.as_tuple()
    return sign, int(Decimal((0, digits, 0))), exponent


def calculate(name: str, settings: Settings, *operands: Parts) -> tuple[Parts, int]:
    """Returns the result of one of OPERATIONS, and its signals."""
    precision, rounding, least, most, clamp = settings
    context = Context(precision, rounding, least, most, 1, clamp, [], [])
    result = OPERATIONS[name](context, *map(decimal_of, operands))
    flags = context.flags
    return parts_of(result), sum([1 << bit for bit, signal in enumerate(SIGNALS) if flags[signal]])


def calculation_cost(name: str, settings: Settings, *operands: Parts) -> float:
    """Returns an upper bound on the fuel for `calculate`. Converting a coefficient takes time as its square."""
    precision, _, _, most, clamp = settings
    digits = sum([coefficient.bit_length() for _, coefficient, _ in operands]) * 0.302
    exponents = [exponent for _, _, exponent in operands if isinstance(exponent, int)]
    # A result that is clamped is padded with zeros, and one that overflows may become all nines.
    may_overflow = name == "scaleb" or sum(map(abs, exponents)) + digits >= most
    if clamp or may_overflow or (name not in SHORT_OPERATIONS and name not in ALIGNING_OPERATIONS):
        digits += precision
    elif name in ALIGNING_OPERATIONS:
        digits += min(precision, sum(map(abs, exponents)))
    if name not in SERIES_OPERATIONS:
        return 1500 + 20 * digits + digits**2 / 50
    if name == "power" and operands[1][2] == 0 and operands[1][1] < 1 << 30 and len(operands) == 2:
        return 3000 + 100 * digits + digits**2 / 10
    return 10_000 + 30 * digits**2 + digits**3 / 20
