"""
Decimal arithmetic, with a context that belongs to the conversation.

A decimal is a sign, a coefficient and an exponent, which is "F" for an infinity, "n" for a NaN and "N" for a signalling
one. For numbers of everyday size, exact sums and products are compiled, and quotients and rounding are done here. The
host's own `decimal` does the rest, through `_borrow`.
"""

from _namedtuple import namedtuple as _namedtuple

__all__ = [
    "HAVE_CONTEXTVAR", "HAVE_THREADS", "MAX_EMAX", "MAX_PREC", "MIN_EMIN", "MIN_ETINY", "ROUND_05UP", "ROUND_CEILING",
    "ROUND_DOWN", "ROUND_FLOOR", "ROUND_HALF_DOWN", "ROUND_HALF_EVEN", "ROUND_HALF_UP", "ROUND_UP", "BasicContext",
    "Clamped", "Context", "ConversionSyntax", "Decimal", "DecimalException", "DecimalTuple", "DefaultContext",
    "DivisionByZero", "DivisionImpossible", "DivisionUndefined", "ExtendedContext", "FloatOperation", "Inexact",
    "InvalidContext", "InvalidOperation", "Overflow", "Rounded", "Subnormal", "Underflow", "getcontext", "localcontext",
    "setcontext",
]  # fmt: skip

HAVE_CONTEXTVAR = HAVE_THREADS = False
MAX_PREC = MAX_EMAX = 999_999_999_999_999_999
MIN_EMIN = -MAX_EMAX
MIN_ETINY = MIN_EMIN - MAX_PREC + 1

ROUND_CEILING = "ROUND_CEILING"
ROUND_FLOOR = "ROUND_FLOOR"
ROUND_UP = "ROUND_UP"
ROUND_DOWN = "ROUND_DOWN"
ROUND_HALF_UP = "ROUND_HALF_UP"
ROUND_HALF_DOWN = "ROUND_HALF_DOWN"
ROUND_HALF_EVEN = "ROUND_HALF_EVEN"
ROUND_05UP = "ROUND_05UP"

_ROUNDINGS = (
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_HALF_UP,
    ROUND_HALF_DOWN,
    ROUND_HALF_EVEN,
    ROUND_05UP,
)
_MODULUS = (1 << 61) - 1  # the prime by which numbers are hashed
# Within these bounds a number is of everyday size, and can be worked on without the host.
_QUICK_EXPONENT = 400
_QUICK_PRECISION = 100


class DecimalException(ArithmeticError):
    pass


class InvalidOperation(DecimalException):
    pass


class ConversionSyntax(InvalidOperation):
    pass


class DivisionImpossible(InvalidOperation):
    pass


class DivisionUndefined(InvalidOperation, ZeroDivisionError):
    pass


class InvalidContext(InvalidOperation):
    pass


class FloatOperation(DecimalException, TypeError):
    pass


class DivisionByZero(DecimalException, ZeroDivisionError):
    pass


class Inexact(DecimalException):
    pass


class Rounded(DecimalException):
    pass


class Subnormal(DecimalException):
    pass


class Clamped(DecimalException):
    pass


class Overflow(Inexact, Rounded):
    pass


class Underflow(Inexact, Rounded, Subnormal):
    pass


# In the order of their bits in what the host returns. Of several that are trapped, the first is raised.
_SIGNALS = (InvalidOperation, FloatOperation, DivisionByZero, Overflow, Underflow, Subnormal, Inexact, Rounded, Clamped)
_SIGNALS_AS_SHOWN = (
    Clamped,
    InvalidOperation,
    DivisionByZero,
    Inexact,
    FloatOperation,
    Overflow,
    Rounded,
    Subnormal,
    Underflow,
)


DecimalTuple = _namedtuple("DecimalTuple", ["sign", "digits", "exponent"], module="decimal")


def _decimal(sign, coefficient, exponent):
    made = object.__new__(Decimal)
    made._sign = sign
    made._coefficient = coefficient
    made._exponent = exponent
    return made


def _parts(number):
    return number._sign, number._coefficient, number._exponent


def _operand(value):
    """Returns the decimal for a decimal or an int, and None for anything else."""
    if isinstance(value, Decimal):
        return value
    return Decimal(int(value)) if isinstance(value, int) else None


def _required(value):
    number = _operand(value)
    if number is None:
        raise TypeError(f"conversion from {type(value).__name__} to Decimal is not supported")
    return number


def _given(context):
    """Returns the context that an optional argument stands for."""
    if context is None:
        return _context
    if not isinstance(context, Context):
        raise TypeError("optional argument must be a context")
    return context


def _checked_rounding(rounding):
    if rounding not in _ROUNDINGS:
        names = ", ".join(_ROUNDINGS[:4]) + ",\n   " + ", ".join(_ROUNDINGS[4:7]) + ",\n   " + ROUND_05UP
        raise TypeError(f"valid values for rounding are:\n  [{names}]")
    return rounding


def _optional_rounding(rounding):
    return None if rounding is None else _checked_rounding(rounding)


def _signal(context, signals, condition=InvalidOperation):
    """Sets flags, and raises if any is trapped. `condition` says what kind of InvalidOperation it is."""
    if context is _initial_context:
        context = getcontext()
    trapped = [signal for signal in signals if context._traps[signal]]
    if not _is_shared(context):
        for signal in signals:
            context._flags[signal] = True
    if trapped:
        raise trapped[0]([condition if signal is InvalidOperation else signal for signal in trapped])


def _condition(name, operands):
    """Returns the kind of InvalidOperation that the operation stands for, if it signals one."""
    if name not in ("divide", "divide_int", "remainder", "remainder_near") or not all(map(Decimal.is_finite, operands)):
        return InvalidOperation
    return DivisionImpossible if operands[1] else InvalidOperation if operands[0] else DivisionUndefined


def _calculate(context, name, *operands, rounding=None):
    """Has the host's `decimal` do the operation called `name`, and records its signals in the context."""
    operands = [_required(operand) for operand in operands]
    settings = context._prec, rounding or context._rounding, context._Emin, context._Emax, context._clamp
    parts, bits = _borrow("calculate", name, settings, *[_parts(operand) for operand in operands])
    if bits:
        _signal(context, [signal for bit, signal in enumerate(_SIGNALS) if bits >> bit & 1], _condition(name, operands))
    return _decimal(*parts)


def _is_everyday(number):
    return type(number._exponent) is int and -_QUICK_EXPONENT <= number._exponent <= _QUICK_EXPONENT


def _rounded_quotient(sign, numerator, denominator, rounding):
    """Divides two natural numbers, and rounds the quotient as the magnitude of a number with that sign."""
    quotient, rest = divmod(numerator, denominator)
    if not rest or rounding == ROUND_DOWN:
        return quotient
    if rounding == ROUND_HALF_EVEN:
        return quotient + (2 * rest + (quotient & 1) > denominator)
    if rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN):
        return quotient + (2 * rest + (rounding == ROUND_HALF_UP) > denominator)
    if rounding == ROUND_05UP:
        return quotient + (quotient % 5 == 0)
    return quotient + (rounding == ROUND_UP or sign == (rounding == ROUND_FLOOR))


def _rescaled(number, exponent, rounding):
    """Returns the coefficient that a finite decimal has, once rounded, at another exponent."""
    coefficient, places = number._coefficient, exponent - number._exponent
    if places <= 0:
        return coefficient and coefficient * 10**-places
    return _rounded_quotient(number._sign, coefficient, 10 ** min(places, coefficient.bit_length() + 1), rounding)


def _quantize(context, number, model, rounding):
    if context._quick_digits and _is_everyday(number) and _is_everyday(model):
        coefficient, places = _rescaled(number, model._exponent, rounding), model._exponent - number._exponent
        if coefficient < 10**context._quick_digits:
            if places > 0 and number._coefficient:
                _signal(context, (Inexact, Rounded) if number._coefficient % 10**places else (Rounded,))
            return _decimal(number._sign, coefficient, model._exponent)
    return _calculate(context, "quantize", number, model, rounding=rounding)


def _quantize_as_asked(number, exp, rounding, context):
    """Does `Decimal.quantize` where its compiled form cannot."""
    context = _given(context)
    return _quantize(context, number, _required(exp), _optional_rounding(rounding) or context._rounding)


def _divide(context, left, right):
    top, bottom, precision = left._coefficient, right._coefficient, context._quick_digits
    if not (
        top
        and bottom
        and precision == context._prec
        and _is_everyday(left)
        and _is_everyday(right)
        and top < 10**precision
        and bottom < 10**precision
    ):
        return _calculate(context, "divide", left, right)
    sign, exponent = left._sign ^ right._sign, left._exponent - right._exponent
    places = precision - len(str(top)) + len(str(bottom))
    if top * 10**places // bottom >= 10**precision:
        places -= 1
    top *= 10**places
    coefficient = _rounded_quotient(sign, top, bottom, context._rounding)
    if top % bottom:
        _signal(context, (Inexact, Rounded))
        surplus = coefficient == 10**precision
    else:
        digits = str(coefficient)
        surplus = min(places, len(digits) - len(digits.rstrip("0")))
    return _decimal(sign, coefficient // 10**surplus, exponent - places + surplus)


def _operate(name, left, right):
    """Does an operator that has no quick path, or whose operands are beyond it."""
    left, right = _operand(left), _operand(right)
    if left is None or right is None:
        return NotImplemented
    if name == "divmod":
        return _context.divmod(left, right)
    return _divide(_context, left, right) if name == "divide" else _calculate(_context, name, left, right)


def _compare(left, right, answers):
    """Returns the first, second or third answer as `left` is less than, equal to or more than `right`."""
    is_equality = answers == (False, True, False)
    if is_equality and isinstance(right, complex):
        if right.imag:
            return False
        right = right.real
    if isinstance(right, float):
        if not is_equality or not _context._traps[FloatOperation]:
            _signal(_context, (FloatOperation,))
        right = Decimal.from_float(right)
    elif _lookup(type(right), "_denominator") is not None:
        left = _decimal(left._sign, left._coefficient * right.denominator, left._exponent)
        right = right.numerator
    order = _calculate(_context, "compare" if is_equality else "compare_signal", left, right)
    return order.is_finite() and answers[int(order) + 1]


def _parsed(string):
    """Returns the parts that a text spells, or None."""
    text = string.strip().replace("_", "").lower()
    sign = int(text[:1] == "-")
    text = text[1:] if text[:1] in ("+", "-") else text
    if text in ("inf", "infinity"):
        return sign, 0, "F"
    kind, marker, payload = text.partition("nan")
    if marker:
        is_nan = kind in ("", "s") and (payload + "0").isdecimal()
        return (sign, int(payload or "0"), "N" if kind else "n") if is_nan else None
    mantissa, marker, power = text.partition("e")
    whole, _, places = mantissa.partition(".")
    if not (whole + places).isdecimal() or (
        marker and not (power[1:] if power[:1] in ("+", "-") else power).isdecimal()
    ):
        return None
    return sign, int(whole + places), int(power or "0") - len(places)


def _from_sequence(value):
    if len(value) != 3:
        raise ValueError("argument must be a sequence of length 3")
    sign, digits, exponent = value
    if not isinstance(sign, int) or sign not in (0, 1):
        raise ValueError("sign must be an integer with the value 0 or 1")
    if isinstance(exponent, str) and exponent not in ("F", "n", "N"):
        raise ValueError("string argument in the third position must be 'F', 'n' or 'N'")
    if not isinstance(exponent, (int, str)):
        raise ValueError("exponent must be an integer")
    if not isinstance(digits, (list, tuple)) or not all(isinstance(digit, int) and 0 <= digit <= 9 for digit in digits):
        raise ValueError("coefficient must be a tuple of digits")
    coefficient = 0 if exponent == "F" else int("0" + "".join([str(int(digit)) for digit in digits]))
    return int(sign), coefficient, exponent if isinstance(exponent, str) else int(exponent)


def _from_float(number):
    sign = int(_math_copysign(1.0, number) < 0)
    if not _math_isfinite(number):
        return (sign, 0, "F") if number == number else (0, 0, "n")
    numerator, denominator = abs(float.conjugate(number)).as_integer_ratio()
    places = denominator.bit_length() - 1
    return sign, numerator * 5**places, -places


def _converted_parts(value, context):
    if isinstance(value, float):
        _signal(context, (FloatOperation,))
        return _from_float(value)
    if not isinstance(value, (str, list, tuple)):
        return _parts(_required(value))
    parts = _parsed(value) if isinstance(value, str) else _from_sequence(value)
    if parts is not None and (isinstance(parts[2], str) or MIN_ETINY <= parts[2] <= MAX_EMAX + 1 - len(str(parts[1]))):
        return parts
    _signal(context, (InvalidOperation,), ConversionSyntax if parts is None else InvalidOperation)
    return 0, 0, "n"


def _new_decimal(cls, value, context):
    if type(value) is cls is Decimal:
        return value
    self = object.__new__(cls)
    self._sign, self._coefficient, self._exponent = _converted_parts(value, _given(context))
    return self


def _text(number, context, engineering=False):
    sign, digits, exponent = "-" * number._sign, str(number._coefficient), number._exponent
    if type(exponent) is not int:
        return sign + ("Infinity" if exponent == "F" else ("NaN" if exponent == "n" else "sNaN") + digits.lstrip("0"))
    point, power = len(digits) + exponent, 0
    if exponent > 0 or point <= -6:
        power = point - 1
        if engineering:
            power += -(power % 3) if number._coefficient else -power % 3
        point -= power
    if point <= 0:
        digits = "0." + "0" * -point + digits
    else:
        digits = digits[:point] + "." + digits[point:] if point < len(digits) else digits.ljust(point, "0")
    return f"{sign}{digits}{'E' if context._capitals else 'e'}{power:+}" if power else sign + digits


def _whole(number, rounding):
    if number.is_nan():
        raise ValueError("cannot convert NaN to integer")
    if number.is_infinite():
        raise OverflowError("cannot convert Infinity to integer")
    return _rescaled(number, 0, rounding) * (-1 if number._sign else 1)


def _unchanged_by(number, context):
    """Says whether the context leaves a number as it is, with either sign."""
    return _is_everyday(number) and 0 < number._coefficient < 10**context._quick_digits


class Decimal:
    """A decimal number, made exactly from an int, a text, a float, or a tuple of a sign, digits and an exponent."""

    __slots__ = ("_coefficient", "_exponent", "_sign")  # compiled code knows their order

    __new__ = staticmethod(_decimal___new__)
    __add__ = _decimal___add__
    __radd__ = _decimal___radd__
    __sub__ = _decimal___sub__
    __rsub__ = _decimal___rsub__
    __mul__ = _decimal___mul__
    __rmul__ = _decimal___rmul__
    __lt__ = _decimal___lt__
    __le__ = _decimal___le__
    __eq__ = _decimal___eq__
    __gt__ = _decimal___gt__
    __ge__ = _decimal___ge__

    @classmethod
    def from_float(cls, f, /):
        if not isinstance(f, (int, float)):
            raise TypeError("argument must be int or float")
        return cls(f if isinstance(f, int) else _decimal(*_from_float(f)))

    def __truediv__(self, other):
        return _operate("divide", self, other)

    def __rtruediv__(self, other):
        return _operate("divide", other, self)

    def __floordiv__(self, other):
        return _operate("divide_int", self, other)

    def __rfloordiv__(self, other):
        return _operate("divide_int", other, self)

    def __mod__(self, other):
        return _operate("remainder", self, other)

    def __rmod__(self, other):
        return _operate("remainder", other, self)

    def __divmod__(self, other):
        return _operate("divmod", self, other)

    def __rdivmod__(self, other):
        return _operate("divmod", other, self)

    def __pow__(self, other, modulo=None):
        return _operate("power", self, other) if modulo is None else _context.power(self, other, modulo)

    def __rpow__(self, other):
        return _operate("power", other, self)

    def __pos__(self):
        return _decimal(*_parts(self)) if _unchanged_by(self, _context) else _calculate(_context, "plus", self)

    def __neg__(self):
        return self.copy_negate() if _unchanged_by(self, _context) else _calculate(_context, "minus", self)

    def __abs__(self):
        return self.copy_abs() if _unchanged_by(self, _context) else _calculate(_context, "abs", self)

    def __bool__(self):
        return self._coefficient != 0 or type(self._exponent) is not int

    def __int__(self):
        return _whole(self, ROUND_DOWN)

    __trunc__ = __int__

    def __floor__(self):
        return _whole(self, ROUND_FLOOR)

    def __ceil__(self):
        return _whole(self, ROUND_CEILING)

    def __round__(self, ndigits=None):
        if ndigits is None:
            return _whole(self, ROUND_HALF_EVEN)
        if not isinstance(ndigits, int):
            raise TypeError("optional arg must be an integer")
        return _quantize(_context, self, _decimal(0, 1, -ndigits), _context._rounding)

    def __float__(self):
        if self.is_snan():
            raise ValueError("cannot convert signaling NaN to float")
        return float("-" * self._sign + "nan" if self.is_nan() else _text(self, _context))

    def __complex__(self):
        return complex(float(self), 0.0)

    def __hash__(self):
        if self.is_snan():
            raise TypeError("Cannot hash a signaling NaN value")
        if self.is_nan():
            return object.__hash__(self)
        if not self.is_finite():
            return hash(float(self))
        # By Fermat's little theorem, a negative exponent can be made positive.
        return hash((-1) ** self._sign * self._coefficient * pow(10, self._exponent % (_MODULUS - 1), _MODULUS))

    __str__ = _decimal___str__

    def __repr__(self):
        return f"Decimal('{_text(self, _context)}')"

    def __format__(self, format_spec, /):
        from _decimal_format import formatted

        return formatted(self, format_spec, _context)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    real = property(lambda self: self)
    imag = property(lambda self: Decimal(0))

    def conjugate(self):
        return self

    canonical = conjugate

    def radix(self):
        return Decimal(10)

    def adjusted(self):
        return self._exponent + len(str(self._coefficient)) - 1 if self.is_finite() else 0

    def as_tuple(self):
        digits = str(self._coefficient).lstrip("0" if self.is_nan() else "")
        return DecimalTuple(self._sign, tuple([int(digit) for digit in digits]), self._exponent)

    def as_integer_ratio(self):
        if self.is_nan():
            raise ValueError("cannot convert NaN to integer ratio")
        if self.is_infinite():
            raise OverflowError("cannot convert Infinity to integer ratio")
        if self._exponent >= 0 or not self._coefficient:
            return int(self), 1
        denominator = 10**-self._exponent
        divisor = _math_gcd(self._coefficient, denominator)
        return (-1) ** self._sign * self._coefficient // divisor, denominator // divisor

    def to_eng_string(self, context=None):
        return _text(self, _given(context), engineering=True)

    def is_canonical(self):
        return True

    def is_finite(self):
        return type(self._exponent) is int

    def is_infinite(self):
        return self._exponent == "F"

    def is_nan(self):
        return self._exponent in ("n", "N")

    def is_qnan(self):
        return self._exponent == "n"

    def is_snan(self):
        return self._exponent == "N"

    def is_signed(self):
        return self._sign == 1

    def is_zero(self):
        return not self

    def is_normal(self, context=None):
        return self.is_finite() and bool(self) and self.adjusted() >= _given(context)._Emin

    def is_subnormal(self, context=None):
        return self.is_finite() and bool(self) and self.adjusted() < _given(context)._Emin

    def number_class(self, context=None):
        if self.is_nan():
            return "sNaN" if self.is_snan() else "NaN"
        sign = "+-"[self._sign]
        if self.is_infinite():
            return sign + "Infinity"
        return sign + ("Normal" if self.is_normal(context) else "Subnormal" if self else "Zero")

    def same_quantum(self, other, context=None):
        other = _required(other)
        return self._exponent == other._exponent or (self.is_nan() and other.is_nan())

    def copy_abs(self):
        return _decimal(0, self._coefficient, self._exponent)

    def copy_negate(self):
        return _decimal(1 - self._sign, self._coefficient, self._exponent)

    def copy_sign(self, other, context=None):
        return _decimal(_required(other)._sign, self._coefficient, self._exponent)

    quantize = _decimal_quantize

    def to_integral_value(self, rounding=None, context=None):
        return _calculate(_given(context), "to_integral_value", self, rounding=_optional_rounding(rounding))

    to_integral = to_integral_value

    def to_integral_exact(self, rounding=None, context=None):
        return _calculate(_given(context), "to_integral_exact", self, rounding=_optional_rounding(rounding))

    def fma(self, other, third, context=None):
        return _calculate(_given(context), "fma", self, other, third)

    def exp(self, context=None):
        return _calculate(_given(context), "exp", self)

    def ln(self, context=None):
        return _calculate(_given(context), "ln", self)

    def log10(self, context=None):
        return _calculate(_given(context), "log10", self)

    def logb(self, context=None):
        return _calculate(_given(context), "logb", self)

    def logical_invert(self, context=None):
        return _calculate(_given(context), "logical_invert", self)

    def next_minus(self, context=None):
        return _calculate(_given(context), "next_minus", self)

    def next_plus(self, context=None):
        return _calculate(_given(context), "next_plus", self)

    def normalize(self, context=None):
        return _calculate(_given(context), "normalize", self)

    def sqrt(self, context=None):
        return _calculate(_given(context), "sqrt", self)

    def compare(self, other, context=None):
        return _calculate(_given(context), "compare", self, other)

    def compare_signal(self, other, context=None):
        return _calculate(_given(context), "compare_signal", self, other)

    def compare_total(self, other, context=None):
        return _calculate(_given(context), "compare_total", self, other)

    def compare_total_mag(self, other, context=None):
        return _calculate(_given(context), "compare_total_mag", self, other)

    def logical_and(self, other, context=None):
        return _calculate(_given(context), "logical_and", self, other)

    def logical_or(self, other, context=None):
        return _calculate(_given(context), "logical_or", self, other)

    def logical_xor(self, other, context=None):
        return _calculate(_given(context), "logical_xor", self, other)

    def max(self, other, context=None):
        return _calculate(_given(context), "max", self, other)

    def max_mag(self, other, context=None):
        return _calculate(_given(context), "max_mag", self, other)

    def min(self, other, context=None):
        return _calculate(_given(context), "min", self, other)

    def min_mag(self, other, context=None):
        return _calculate(_given(context), "min_mag", self, other)

    def next_toward(self, other, context=None):
        return _calculate(_given(context), "next_toward", self, other)

    def remainder_near(self, other, context=None):
        return _calculate(_given(context), "remainder_near", self, other)

    def rotate(self, other, context=None):
        return _calculate(_given(context), "rotate", self, other)

    def scaleb(self, other, context=None):
        return _calculate(_given(context), "scaleb", self, other)

    def shift(self, other, context=None):
        return _calculate(_given(context), "shift", self, other)


def _in_range(value, least, most, complaint):
    if not isinstance(value, int):
        raise TypeError("an integer is required")
    if not least <= value <= most:
        raise ValueError(complaint)
    return int(value)


def _signal_dict(signals):
    if not isinstance(signals, (list, dict)):
        raise TypeError("argument must be a signal dict")
    if any(signal not in _SIGNALS for signal in signals) or (
        isinstance(signals, dict) and len(signals) != len(_SIGNALS)
    ):
        raise KeyError("invalid signal dict")
    return {signal: bool(signals[signal]) if isinstance(signals, dict) else signal in signals for signal in _SIGNALS}


_CHECKS = {
    "prec": lambda value: _in_range(value, 1, MAX_PREC, "valid range for prec is [1, MAX_PREC]"),
    "rounding": _checked_rounding,
    "Emin": lambda value: _in_range(value, MIN_EMIN, 0, "valid range for Emin is [MIN_EMIN, 0]"),
    "Emax": lambda value: _in_range(value, 0, MAX_EMAX, "valid range for Emax is [0, MAX_EMAX]"),
    "capitals": lambda value: _in_range(value, 0, 1, "valid values for capitals are 0 or 1"),
    "clamp": lambda value: _in_range(value, 0, 1, "valid values for clamp are 0 or 1"),
    "flags": _signal_dict,
    "traps": _signal_dict,
}


def _configure(context, settings):
    """Changes settings by name.

    It keeps `_quick_digits` true after each, since the next may be refused. That is the most digits that an exact
    result can have and need no rounding by the context, or 0 if every result must go to the host.
    """
    for name, value in settings.items():
        setattr(context, "_" + name, _CHECKS[name](value))
        # With ROUND_FLOOR, the sum of opposites is a negative zero.
        is_plain = context._rounding != ROUND_FLOOR and not context._clamp
        is_wide = min(-context._Emin, context._Emax) >= 3 * _QUICK_EXPONENT
        context._quick_digits = min(context._prec, _QUICK_PRECISION) if is_plain and is_wide else 0


def _clear(signals):
    """Clears flags or traps in place, as a program may hold them. The library's contexts have no flags to write."""
    for signal in _SIGNALS:
        if signals[signal]:
            signals[signal] = False


class _Setting:
    __slots__ = ("_name",)

    def __set_name__(self, owner, name):
        self._name = name

    def __get__(self, context, owner=None):
        return self if context is None else getattr(context, "_" + self._name)

    def __set__(self, context, value):
        _configure(context, {self._name: value})


class Context:
    """The precision, the rounding and the limits of arithmetic, the signals that have arisen, and those that raise."""

    __slots__ = ("_Emax", "_Emin", "_capitals", "_clamp", "_flags", "_prec", "_quick_digits", "_rounding", "_traps")

    prec, rounding, Emin, Emax = _Setting(), _Setting(), _Setting(), _Setting()
    capitals, clamp, flags, traps = _Setting(), _Setting(), _Setting(), _Setting()

    def __init__(
        self, prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, flags=None, traps=None
    ):
        self._prec, self._rounding, self._Emin, self._Emax = 28, ROUND_HALF_EVEN, -999_999, 999_999
        self._capitals, self._clamp, self._quick_digits = 1, 0, 28
        self._flags, self._traps = dict.fromkeys(_SIGNALS, False), dict.fromkeys(_SIGNALS, False)
        self._traps[InvalidOperation] = self._traps[DivisionByZero] = self._traps[Overflow] = True
        values = prec, rounding, Emin, Emax, capitals, clamp, flags, traps
        _configure(self, {name: value for name, value in zip(_CHECKS, values, strict=True) if value is not None})

    def __repr__(self):
        flags, traps = [
            ", ".join([signal.__name__ for signal in _SIGNALS_AS_SHOWN if signals[signal]])
            for signals in (self._flags, self._traps)
        ]
        return (
            f"Context(prec={self._prec}, rounding={self._rounding}, Emin={self._Emin}, Emax={self._Emax}, "
            f"capitals={self._capitals}, clamp={self._clamp}, flags=[{flags}], traps=[{traps}])"
        )

    def copy(self):
        made = object.__new__(Context)
        for slot in Context.__slots__:
            setattr(made, slot, getattr(self, slot))
        made._flags, made._traps = dict(self._flags), dict(self._traps)
        return made

    __copy__ = copy

    def clear_flags(self):
        _clear(self._flags)

    def clear_traps(self):
        _clear(self._traps)

    def Etiny(self):
        return self._Emin - self._prec + 1

    def Etop(self):
        return self._Emax - self._prec + 1

    def radix(self):
        return Decimal(10)

    def create_decimal(self, num="0", /):
        """Makes a decimal, rounded as the context says."""
        if isinstance(num, str) and ("_" in num or num != num.strip()):
            num = "?"  # Unlike the constructor, this takes no underscores or spaces, so make it fail to parse.
        return _calculate(self, "create_decimal", Decimal(num, self))

    def create_decimal_from_float(self, f, /):
        return _calculate(self, "create_decimal", Decimal.from_float(f))

    def divide(self, a, b, /):
        return _divide(self, _required(a), _required(b))

    def divmod(self, a, b, /):
        a, b = _required(a), _required(b)
        if a.is_finite() and a and not b:
            _signal(self, (InvalidOperation, DivisionByZero))
        return self.divide_int(a, b), self.remainder(a, b)

    def power(self, a, b, modulo=None):
        return _calculate(self, "power", a, b) if modulo is None else _calculate(self, "power", a, b, modulo)

    def quantize(self, a, b, /):
        return _quantize(self, _required(a), _required(b), self._rounding)

    def fma(self, a, b, c, /):
        return _calculate(self, "fma", a, b, c)

    def copy_decimal(self, a, /):
        return _required(a)

    def copy_sign(self, a, b, /):
        return _required(a).copy_sign(b)

    def same_quantum(self, a, b, /):
        return _required(a).same_quantum(b)

    def to_sci_string(self, a, /):
        return _text(_required(a), self)

    def abs(self, a, /):
        return _calculate(self, "abs", a)

    def exp(self, a, /):
        return _calculate(self, "exp", a)

    def ln(self, a, /):
        return _calculate(self, "ln", a)

    def log10(self, a, /):
        return _calculate(self, "log10", a)

    def logb(self, a, /):
        return _calculate(self, "logb", a)

    def logical_invert(self, a, /):
        return _calculate(self, "logical_invert", a)

    def minus(self, a, /):
        return _calculate(self, "minus", a)

    def next_minus(self, a, /):
        return _calculate(self, "next_minus", a)

    def next_plus(self, a, /):
        return _calculate(self, "next_plus", a)

    def normalize(self, a, /):
        return _calculate(self, "normalize", a)

    def plus(self, a, /):
        return _calculate(self, "plus", a)

    def sqrt(self, a, /):
        return _calculate(self, "sqrt", a)

    def to_integral_exact(self, a, /):
        return _calculate(self, "to_integral_exact", a)

    def to_integral_value(self, a, /):
        return _calculate(self, "to_integral_value", a)

    to_integral = to_integral_value

    def add(self, a, b, /):
        return _calculate(self, "add", a, b)

    def compare(self, a, b, /):
        return _calculate(self, "compare", a, b)

    def compare_signal(self, a, b, /):
        return _calculate(self, "compare_signal", a, b)

    def compare_total(self, a, b, /):
        return _calculate(self, "compare_total", a, b)

    def compare_total_mag(self, a, b, /):
        return _calculate(self, "compare_total_mag", a, b)

    def divide_int(self, a, b, /):
        return _calculate(self, "divide_int", a, b)

    def logical_and(self, a, b, /):
        return _calculate(self, "logical_and", a, b)

    def logical_or(self, a, b, /):
        return _calculate(self, "logical_or", a, b)

    def logical_xor(self, a, b, /):
        return _calculate(self, "logical_xor", a, b)

    def max(self, a, b, /):
        return _calculate(self, "max", a, b)

    def max_mag(self, a, b, /):
        return _calculate(self, "max_mag", a, b)

    def min(self, a, b, /):
        return _calculate(self, "min", a, b)

    def min_mag(self, a, b, /):
        return _calculate(self, "min_mag", a, b)

    def multiply(self, a, b, /):
        return _calculate(self, "multiply", a, b)

    def next_toward(self, a, b, /):
        return _calculate(self, "next_toward", a, b)

    def remainder(self, a, b, /):
        return _calculate(self, "remainder", a, b)

    def remainder_near(self, a, b, /):
        return _calculate(self, "remainder_near", a, b)

    def rotate(self, a, b, /):
        return _calculate(self, "rotate", a, b)

    def scaleb(self, a, b, /):
        return _calculate(self, "scaleb", a, b)

    def shift(self, a, b, /):
        return _calculate(self, "shift", a, b)

    def subtract(self, a, b, /):
        return _calculate(self, "subtract", a, b)

    def canonical(self, a, /):
        return _required(a).canonical()

    def copy_abs(self, a, /):
        return _required(a).copy_abs()

    def copy_negate(self, a, /):
        return _required(a).copy_negate()

    def is_canonical(self, a, /):
        return _required(a).is_canonical()

    def is_finite(self, a, /):
        return _required(a).is_finite()

    def is_infinite(self, a, /):
        return _required(a).is_infinite()

    def is_nan(self, a, /):
        return _required(a).is_nan()

    def is_qnan(self, a, /):
        return _required(a).is_qnan()

    def is_signed(self, a, /):
        return _required(a).is_signed()

    def is_snan(self, a, /):
        return _required(a).is_snan()

    def is_zero(self, a, /):
        return _required(a).is_zero()

    def is_normal(self, a, /):
        return _required(a).is_normal(self)

    def is_subnormal(self, a, /):
        return _required(a).is_subnormal(self)

    def number_class(self, a, /):
        return _required(a).number_class(self)

    def to_eng_string(self, a, /):
        return _required(a).to_eng_string(self)


DefaultContext = Context()
BasicContext = Context(9, ROUND_HALF_UP, traps=[InvalidOperation, DivisionByZero, Overflow, Underflow, Clamped])
ExtendedContext = Context(9, traps=[])

# Conversations share this context until one has a setting to change or a flag to set.
_context = _initial_context = Context()


def getcontext():
    """Returns the conversation's context."""
    if _context is _initial_context:
        setcontext(_context)
    return _context


def setcontext(context, /):
    global _context
    if not isinstance(context, Context):
        raise TypeError("argument must be a context")
    _context = context.copy() if _is_shared(context) else context


class _LocalContext:
    __slots__ = ("_inner", "_outer")

    def __init__(self, inner):
        self._inner = inner

    def __enter__(self):
        self._outer = _context
        setcontext(self._inner)
        return self._inner

    def __exit__(self, kind, error, traceback):
        global _context
        _context = self._outer


def localcontext(ctx=None, **settings):
    """Returns a context manager that puts in force a copy of a context, with any settings changed."""
    for name in settings:
        if name not in _CHECKS:
            raise TypeError(f"'{name}' is an invalid keyword argument for this function")
    inner = _given(ctx).copy()
    _configure(inner, {name: value for name, value in settings.items() if value is not None})
    return _LocalContext(inner)
