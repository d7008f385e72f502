"""What is rare of the type complex: conversion, powers and formats."""

__all__ = ["as_complex", "formatted", "parts_of", "power"]


def _parsed(string):
    text = string.strip()
    if text[:1] == "(" and text[-1] == ")":
        text = text[1:-1].strip()
    real, imag = text, "0"
    if text[-1:] in ("j", "J"):
        start = len(text) - 1
        while start and (text[start] not in "+-" or text[start - 1] in "eE"):
            start -= 1
        real, imag = text[:start] or "0", text[start:-1]
        imag += "1" if imag in ("", "+", "-") else ""
    try:
        if len(text.split()) == 1:
            return float(real), float(imag)
    except ValueError:
        pass
    raise ValueError("complex() arg is a malformed string")


def _by_method(value):
    """Returns what the value's `__complex__` gives, or the value if it has none."""
    method = _lookup(type(value), "__complex__")
    if method is None:
        return value
    result = _call_special(method, value)
    if not isinstance(result, complex):
        raise TypeError(f"__complex__ returned non-complex (type {type(result).__name__})")
    return result


def as_complex(value):
    """Returns the two parts of an argument that must be a number."""
    value = _by_method(value)
    return (value._real, value._imag) if isinstance(value, complex) else (_real(value), 0.0)


def _part(value, complaint):
    if isinstance(value, complex):
        return value._real, value._imag
    number = _float_or_none(value)
    if number is None:
        raise TypeError(f"complex() {complaint} a number, not '{type(value).__name__}'")
    return number, None


def parts_of(real, imag):
    """Returns the two floats for the arguments of `complex`."""
    if isinstance(real, str):
        if imag is not _absent:
            raise TypeError("complex() can't take second arg if first is a string")
        return _parsed(real)
    if isinstance(imag, str):
        raise TypeError("complex() second arg can't be a string")
    a, b = _part(_by_method(real), "first argument must be a string or")
    if imag is _absent:
        return a, 0.0 if b is None else b
    c, d = _part(imag, "second argument must be")
    return a if d is None else a - d, c if b is None else c + b


def _whole_power(base, exponent):
    result = _complex_of(1.0, 0.0)
    while exponent:
        if exponent & 1:
            result *= base
        base, exponent = base * base, exponent >> 1
    return result


def _polar_power(base, exponent):
    size, angle = _math_hypot(base._real, base._imag), _math_atan2(base._imag, base._real)
    length, phase = size**exponent._real, angle * exponent._real
    if exponent._imag:
        length *= _math_exp(-angle * exponent._imag) if angle * exponent._imag > 700 else 1.0
        length /= 1.0 if angle * exponent._imag > 700 else _math_exp(angle * exponent._imag)
        phase += exponent._imag * _math_log(size)
    return _complex_of(length * _math_cos(phase), length * _math_sin(phase))


def power(base, exponent, modulus):
    if base is None or exponent is None:
        return NotImplemented
    if modulus is not None:
        raise ValueError("complex modulo")
    base, real = complex.__pos__(base), exponent._real
    try:
        if not exponent._imag and real.is_integer() and abs(real) <= 100:
            result = _whole_power(base, int(real)) if real > 0 else 1 / _whole_power(base, -int(real))
        elif base:
            result = _polar_power(base, exponent)
        else:
            result = 1 / base if exponent._imag or real < 0 else _complex_of(0.0, 0.0)
    except (ZeroDivisionError, ValueError):
        raise ZeroDivisionError("0.0 to a negative or complex power") from None
    except OverflowError:
        raise OverflowError("complex exponentiation") from None
    if _math_isinf(result._real) or _math_isinf(result._imag):
        raise OverflowError("complex exponentiation")
    return result


def formatted(number, text):
    from _number_format import Specification

    spec = Specification(text)
    if not text:
        return str(number)
    if len(spec.kind) > 1:
        raise ValueError(f"Invalid format specifier '{text}' for object of type 'complex'")
    if spec.kind not in "eEfFgGn":
        raise ValueError(f"Unknown format code '{spec.kind}' for object of type 'complex'")
    if spec.fill == "0" or (spec.zeros and not spec.fill):
        raise ValueError("Zero padding is not allowed in complex format specifier")
    if spec.align == "=":
        raise ValueError("Alignment flag is not allowed in complex format specifier")
    tail = spec.no_negative_zero + spec.alternate + spec.grouping
    tail += spec.kind if spec.precision is None else f".{spec.precision}{spec.kind or 'g'}"

    def part(value, sign):
        written = format(value, sign + tail)
        if spec.kind or spec.precision is not None or not written.endswith(".0"):
            return written
        return written[: -1 if spec.alternate else -2]

    if not spec.kind and repr(number._real) == "0.0":
        return spec.padded("", part(number._imag, spec.sign) + "j")
    body = part(number._real, spec.sign) + part(number._imag, "+") + "j"
    return spec.padded("", body if spec.kind else f"({body})")
