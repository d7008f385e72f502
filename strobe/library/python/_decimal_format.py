"""`format` of a Decimal."""

from decimal import _decimal, _rescaled

from _number_format import Specification as _Specification

__all__ = ["formatted"]


def _rounded(number, kind, precision, rounding):
    """Returns the coefficient and the exponent to show."""
    coefficient, exponent = number._coefficient, number._exponent
    if precision is None:
        return coefficient, exponent if coefficient or kind in "eg" else min(exponent, 0)
    if kind in "f%":
        return _rescaled(number, -precision, rounding), -precision
    count = precision + 1 if kind == "e" else max(precision, 1)
    if not coefficient or (kind == "g" and len(str(coefficient)) <= count):
        return coefficient, exponent
    exponent += len(str(coefficient)) - count
    coefficient = _rescaled(number, exponent, rounding)
    return (coefficient // 10, exponent + 1) if coefficient == 10**count else (coefficient, exponent)


def formatted(number, text, context):
    spec = _Specification(text)
    letter = spec.kind or ("G" if context.capitals else "g")
    kind, suffix = letter.lower().replace("n", "g"), "%" if letter == "%" else ""
    is_for_floats = spec.alternate or spec.grouping == "_" or (spec.zeros and spec.align) or spec.has_odd_digits
    if kind not in ("e", "f", "g", "%") or is_for_floats or (letter in "nN" and spec.grouping):
        raise ValueError("invalid format string")
    if not number.is_finite():
        return spec.laid_out(number._sign, "", str(number.copy_abs()) + suffix)
    if kind == "%":
        number = _decimal(number._sign, number._coefficient, number._exponent + 2)
    coefficient, exponent = _rounded(number, kind, spec.precision, context.rounding)
    digits = str(coefficient)
    point = len(digits) + exponent
    if kind == "e" or (kind == "g" and (exponent > 0 or point <= -6)):
        zeros = (spec.precision or 0) if kind == "e" and not coefficient else 0
        suffix, point, digits = f"{'E' if letter.isupper() else 'e'}{point - 1 + zeros:+}", 1, digits + "0" * zeros
    whole = digits[:point].ljust(point, "0") if point > 0 else "0"
    rest = "0" * -point + digits[max(point, 0) :]
    negative = number._sign and (coefficient or not spec.no_negative_zero)
    return spec.laid_out(negative, whole, ("." + rest if rest else "") + suffix)
