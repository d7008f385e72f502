"""Rational numbers, in lowest terms."""

__all__ = ["Fraction"]

_MODULUS = (1 << 61) - 1


def _fraction(numerator, denominator):
    """Returns the fraction for two ints that are in lowest terms already."""
    made = object.__new__(Fraction)
    made._numerator = numerator
    made._denominator = denominator
    return made


def _lowest_terms(numerator, denominator):
    if not denominator:
        raise ZeroDivisionError(f"Fraction({numerator}, 0)")
    divisor = _math_gcd(numerator, denominator) * (-1 if denominator < 0 else 1)
    return numerator // divisor, denominator // divisor


def _reduced(numerator, denominator):
    numerator, denominator = _lowest_terms(numerator, denominator)
    return _fraction(numerator, denominator)


def _is_digits(text):
    return all(part.isdecimal() for part in text.split("_"))


def _parsed(string):
    text = string.strip()
    sign = -1 if text[:1] == "-" else 1
    top, slash, bottom = (text[1:] if text[:1] in ("+", "-") else text).partition("/")
    if slash and _is_digits(top.rstrip()) and _is_digits(bottom.lstrip()):
        return sign * int(top), int(bottom)
    mantissa, marker, power = top.lower().partition("e")
    whole, _, places = mantissa.partition(".")
    parts = [part for part in (whole, places) if part]
    has_bad_power = marker and not _is_digits(power[1:] if power[:1] in ("+", "-") else power)
    if slash or not parts or not all(map(_is_digits, parts)) or has_bad_power:
        raise ValueError(f"Invalid literal for Fraction: {string!r}")
    exponent = int(power or "0") - len(places.replace("_", ""))
    return sign * int(whole + places) * 10 ** max(exponent, 0), 10 ** max(-exponent, 0)


def _is_decimal(value):
    return _lookup(type(value), "_coefficient") is not None and _lookup(type(value), "as_integer_ratio") is not None


def _ratio_of(value):
    if isinstance(value, (int, Fraction, float)) or _is_decimal(value):
        return value.as_integer_ratio()
    if not isinstance(value, str):
        raise TypeError("argument should be a string or a Rational instance")
    return _parsed(value)


def _mixed(exact, inexact, left, right):
    """Operates on a fraction and any value. `exact` takes the four ints of two ratios, and `inexact` two numbers."""
    if isinstance(left, (Fraction, int)) and isinstance(right, (Fraction, int)):
        a, b = left.as_integer_ratio()
        c, d = right.as_integer_ratio()
        return exact(a, b, c, d)
    if isinstance(left, (float, complex)):
        return inexact(left, float(right))
    return inexact(float(left), right) if isinstance(right, (float, complex)) else NotImplemented


def _sum(a, b, c, d):
    # Taking out the denominators' common factor first keeps the second gcd small.
    common = _math_gcd(b, d)
    top = a * (d // common) + c * (b // common)
    divisor = _math_gcd(top, common)
    return _fraction(top // divisor, b // common * (d // divisor))


def _product(a, b, c, d):
    first, second = _math_gcd(a, d), _math_gcd(c, b)
    return _fraction((a // first) * (c // second), (b // second) * (d // first))


def _quotient(a, b, c, d):
    if not c:
        raise ZeroDivisionError(f"Fraction({(a > 0) - (a < 0)}, 0)")
    return _product(a, b, d, c) if c > 0 else _product(a, b, -d, -c)


def _power(a, b, c, d):
    if d != 1:
        return (a / b) ** (c / d)
    return _fraction(a**c, b**c) if c >= 0 else _quotient(1, 1, a**-c, b**-c)


def _add(left, right):
    return _mixed(_sum, lambda x, y: x + y, left, right)


def _subtract(left, right):
    return _mixed(lambda a, b, c, d: _sum(a, b, -c, d), lambda x, y: x - y, left, right)


def _multiply(left, right):
    return _mixed(_product, lambda x, y: x * y, left, right)


def _divide(left, right):
    return _mixed(_quotient, lambda x, y: x / y, left, right)


def _floor_divide(left, right):
    return _mixed(lambda a, b, c, d: a * d // (b * c), lambda x, y: x // y, left, right)


def _modulo(left, right):
    return _mixed(lambda a, b, c, d: _reduced(a * d % (b * c), b * d), lambda x, y: x % y, left, right)


def _divmod(left, right):
    return _mixed(lambda a, b, c, d: (a * d // (b * c), _reduced(a * d % (b * c), b * d)), divmod, left, right)


def _excess(fraction, other):
    """Returns a number with the sign of their difference, a NaN if they have no order, or None for what is no real."""
    if isinstance(other, float) and not _math_isfinite(other):
        return -other
    if not isinstance(other, (Fraction, int, float)):
        return None
    numerator, denominator = other.as_integer_ratio()
    return fraction._numerator * denominator - numerator * fraction._denominator


def _nearest(numerator, denominator):
    quotient, rest = divmod(numerator, denominator)
    return quotient + (2 * rest + (quotient & 1) > denominator)


def _significant_digits(size, count):
    """Returns so many digits of a fraction that is not negative, and the power of ten of the first."""
    if not size:
        return "0" * count, 0
    leading = len(str(size._numerator)) - len(str(size._denominator))
    leading -= size < Fraction(10) ** leading
    digits = str(round(size * Fraction(10) ** (count - 1 - leading)))
    return digits[:count], leading + len(digits) - count


def _formatted(fraction, text):
    from _number_format import Specification

    spec = Specification(text)
    kind, places, size = spec.kind.lower(), 6 if spec.precision is None else spec.precision, abs(fraction)
    if kind not in ("e", "f", "g", "%"):
        raise ValueError(f"Invalid format specifier {text!r} for object of type {type(fraction).__name__!r}")
    if spec.align and spec.zeros and spec.width:
        raise ValueError(f"Invalid format specifier {text!r}; can't use explicit alignment when zero-padding")
    if kind in "f%":
        digits, suffix = str(round(size * 10 ** (places + 2 * (kind == "%")))), kind.strip("f")
    else:
        digits, leading = _significant_digits(size, places + 1 if kind == "e" else max(places, 1))
        scientific = kind == "e" or not -4 <= leading < len(digits)
        places = len(digits) - 1 - (0 if scientific else leading)
        suffix = f"{'e' if spec.kind == kind else 'E'}{leading:+03}" if scientific else ""
    digits = digits.zfill(places + 1)
    whole, rest = digits[: len(digits) - places], digits[len(digits) - places :]
    rest = rest.rstrip("0") if kind == "g" and not spec.alternate else rest
    negative = fraction < 0 and not (spec.no_negative_zero and not digits.strip("0"))
    return spec.laid_out(negative, whole, ("." if rest or spec.alternate else "") + rest + suffix)


class Fraction:
    """A rational number, made from two ints, or from one number or text such as "3/4" or "0.75"."""

    __slots__ = ("_denominator", "_numerator")

    def __new__(cls, numerator=0, denominator=None):
        if denominator is None:
            numerator, denominator = _ratio_of(numerator)
        elif type(numerator) is not int or type(denominator) is not int:
            if not isinstance(numerator, (int, Fraction)) or not isinstance(denominator, (int, Fraction)):
                raise TypeError("both arguments should be Rational instances")
            numerator, denominator = (
                numerator.numerator * denominator.denominator,
                denominator.numerator * numerator.denominator,
            )
        self = object.__new__(cls)
        self._numerator, self._denominator = _lowest_terms(numerator, denominator)
        return self

    @classmethod
    def from_float(cls, f):
        if not isinstance(f, (int, float)):
            raise TypeError(f"{cls.__name__}.from_float() only takes floats, not {f!r} ({type(f).__name__})")
        return cls(f)

    @classmethod
    def from_decimal(cls, dec):
        if not isinstance(dec, int) and not _is_decimal(dec):
            raise TypeError(f"{cls.__name__}.from_decimal() only takes Decimals, not {dec!r} ({type(dec).__name__})")
        return cls(dec)

    numerator = property(lambda self: self._numerator)
    denominator = property(lambda self: self._denominator)
    real = property(lambda self: +self)
    imag = property(lambda self: 0)

    def as_integer_ratio(self):
        return self._numerator, self._denominator

    def is_integer(self):
        return self._denominator == 1

    def limit_denominator(self, max_denominator=1000000):
        """Returns the nearest fraction whose denominator is no larger."""
        if max_denominator < 1:
            raise ValueError("max_denominator should be at least 1")
        if self._denominator <= max_denominator:
            return +self
        # It is the continued fraction's last convergent that fits, or the last semiconvergent.
        earlier, latest, top, bottom = (0, 1), (1, 0), self._numerator, self._denominator
        while earlier[1] + top // bottom * latest[1] <= max_denominator:
            term = top // bottom
            earlier, latest = latest, (earlier[0] + term * latest[0], earlier[1] + term * latest[1])
            top, bottom = bottom, top % bottom
        term = (max_denominator - earlier[1]) // latest[1]
        between = _fraction(earlier[0] + term * latest[0], earlier[1] + term * latest[1])
        return min(_fraction(*latest), between, key=lambda candidate: abs(candidate - self))

    __add__ = __radd__ = _add
    __mul__ = __rmul__ = _multiply
    __sub__ = _subtract
    __truediv__ = _divide
    __floordiv__ = _floor_divide
    __mod__ = _modulo
    __divmod__ = _divmod

    def __rsub__(self, other):
        return _subtract(other, self)

    def __rtruediv__(self, other):
        return _divide(other, self)

    def __rfloordiv__(self, other):
        return _floor_divide(other, self)

    def __rmod__(self, other):
        return _modulo(other, self)

    def __rdivmod__(self, other):
        return _divmod(other, self)

    def __pow__(self, other):
        return _mixed(_power, pow, self, other)

    def __rpow__(self, other):
        if self._denominator == 1 and self._numerator >= 0:
            return other**self._numerator
        return _mixed(_power, pow, other, self)

    def __pos__(self):
        return _fraction(self._numerator, self._denominator)

    conjugate = __pos__

    def __neg__(self):
        return _fraction(-self._numerator, self._denominator)

    def __abs__(self):
        return _fraction(abs(self._numerator), self._denominator)

    def __bool__(self):
        return self._numerator != 0

    def __float__(self):
        return self._numerator / self._denominator

    def __complex__(self):
        return complex(float(self), 0.0)

    def __floor__(self):
        return self._numerator // self._denominator

    def __ceil__(self):
        return -(-self._numerator // self._denominator)

    def __trunc__(self):
        return self.__ceil__() if self._numerator < 0 else self.__floor__()

    __int__ = __trunc__

    def __round__(self, ndigits=None):
        if ndigits is None:
            return _nearest(self._numerator, self._denominator)
        scale = Fraction(10) ** ndigits
        return round(self * scale) / scale

    def __eq__(self, other):
        excess = _excess(self, other.real if isinstance(other, complex) and not other.imag else other)
        return NotImplemented if excess is None else excess == 0

    def __lt__(self, other):
        excess = _excess(self, other)
        return NotImplemented if excess is None else excess < 0

    def __le__(self, other):
        excess = _excess(self, other)
        return NotImplemented if excess is None else excess <= 0

    def __gt__(self, other):
        excess = _excess(self, other)
        return NotImplemented if excess is None else excess > 0

    def __ge__(self, other):
        excess = _excess(self, other)
        return NotImplemented if excess is None else excess >= 0

    def __hash__(self):
        if self._denominator % _MODULUS == 0:
            return 314159 if self._numerator > 0 else -314159
        return hash(self._numerator * pow(self._denominator, _MODULUS - 2, _MODULUS))

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __repr__(self):
        return f"{type(self).__name__}({self._numerator}, {self._denominator})"

    def __str__(self):
        return str(self._numerator) if self._denominator == 1 else f"{self._numerator}/{self._denominator}"

    def __format__(self, format_spec, /):
        return _formatted(self, format_spec) if format_spec != "" else str(self)
