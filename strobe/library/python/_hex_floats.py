"""Floats in hexadecimal: `float.hex` and `float.fromhex`."""

__all__ = ["from_hex", "to_hex"]


def to_hex(number):
    if not _math_isfinite(number):
        return repr(number)
    sign = "-" if _math_copysign(1.0, number) < 0 else ""
    if number == 0:
        return sign + "0x0.0p+0"
    exponent = max(_math_frexp(number)[1] - 1, -1022)
    digits = format(int(_math_ldexp(abs(number), 52 - exponent)), "014x")
    return f"{sign}0x{digits[0]}.{digits[1:]}p{exponent:+}"


def _unsigned(text):
    return text[1:] if text[:1] in ("+", "-") else text


def from_hex(string):
    if not isinstance(string, str):
        raise TypeError("bad argument type for built-in operation")
    text = string.strip(" \t\n\r\v\f").lower()
    if _unsigned(text) in ("inf", "infinity", "nan"):
        return float(text)
    mantissa, marker, power = _unsigned(text).removeprefix("0x").partition("p")
    whole, _, places = mantissa.partition(".")
    digits = whole + places
    if (
        not digits
        or digits.strip("0123456789abcdef")
        or not text.isascii()
        or (marker and not _unsigned(power).isdigit())
    ):
        raise ValueError("invalid hexadecimal floating-point string")
    number, exponent = int(digits, 16), int(power or "0") - 4 * len(places)
    if number and number.bit_length() + exponent > -1080:
        try:
            number = float(number << min(exponent, 1024)) if exponent >= 0 else number / (1 << -exponent)
        except OverflowError:
            raise OverflowError("hexadecimal value too large to represent as a float") from None
    else:
        number = 0.0
    return -number if text[0] == "-" else number
