"""What int, float and the functions of numbers leave to Python: conversions that call methods, and rare methods."""


def _converted(value, name, kind):
    """Returns what the value's method `name` gives, as a plain int or float, or None if it has no such method."""
    method = _lookup(type(value), name)
    if method is None:
        return None
    result = _call_special(method, value)
    if not isinstance(result, kind):
        owner = f"{type(value).__name__}." if kind is float else ""
        raise TypeError(f"{owner}{name} returned non-{kind.__name__} (type {type(result).__name__})")
    return kind.conjugate(result)


def _numeral_of(value):
    """Returns the plain str or bytes that a value holds, or None."""
    if isinstance(value, str):
        return str.__str__(value)
    return bytes(value[:]) if isinstance(value, (bytes, bytearray)) else None


def _int_of(value, base):
    if base is not _absent:
        if value is _absent:
            raise TypeError("int() missing string argument")
        base = int(_index(base))
        if base != 0 and not 2 <= base <= 36:
            raise ValueError("int() base must be >= 2 and <= 36, or 0")
        if _numeral_of(value) is None:
            raise TypeError("int() can't convert non-string with explicit base")
        return int(_numeral_of(value), base)
    if value is _absent:
        return 0
    for name in ("__int__", "__index__"):
        number = _converted(value, name, int)
        if number is not None:
            return number
    if _lookup(type(value), "__trunc__") is not None:
        number = value.__trunc__()
        if _lookup(type(number), "__index__") is None:
            raise TypeError(f"__trunc__ returned non-Integral (type {type(number).__name__})")
        return int(_index(number))
    if _numeral_of(value) is None:
        raise TypeError(
            f"int() argument must be a string, a bytes-like object or a real number, not '{type(value).__name__}'"
        )
    return int(_numeral_of(value))


def _refuse_int(text, base):
    raise ValueError(f"invalid literal for int() with base {base}: {repr(text)[:200]}")


def _float_or_none(value):
    number = _converted(value, "__float__", float)
    if number is None and _lookup(type(value), "__index__") is not None:
        return float(_index(value))
    return number


def _float_of(value):
    number = _float_or_none(value)
    if number is not None:
        return number
    if _numeral_of(value) is None:
        raise TypeError(f"float() argument must be a string or a real number, not '{type(value).__name__}'")
    return float(_numeral_of(value))


def _refuse_float(text):
    raise ValueError(f"could not convert string to float: {text!r}")


def _real(value):
    """Returns the float for an argument that must be a real number."""
    if type(value) is float or type(value) is int:
        return float(value)
    number = float.conjugate(value) if isinstance(value, float) else _float_or_none(value)
    if number is None:
        raise TypeError(f"must be real number, not {type(value).__name__}")
    return number


def _retry_with_reals(function, args):
    return function(*[_real(value) for value in args])


def _round_int(number, places):
    if -places > number.bit_length():
        return 0
    unit = 10**-places
    quotient, rest = divmod(number, unit)
    return unit * (quotient + (2 * rest + (quotient & 1) > unit))


def _divmod_of(left, right):
    kind, other = type(left), type(right)
    attempts = [(_lookup(kind, "__divmod__"), left, right)]
    if other is not kind:
        reflected = _lookup(other, "__rdivmod__")
        overrides = issubclass(other, kind) and reflected is not _lookup(kind, "__rdivmod__")
        attempts.insert(0 if overrides else 1, (reflected, right, left))
    for method, first, second in attempts:
        result = NotImplemented if method is None else _call_special(method, first, second)
        if result is not NotImplemented:
            return result
    raise TypeError(f"unsupported operand type(s) for divmod(): '{kind.__name__}' and '{other.__name__}'")


def _power_of(base, exponent, modulus=None):
    if modulus is None:
        return base**exponent
    method = _lookup(type(base), "__pow__")
    result = NotImplemented if method is None else _call_special(method, base, exponent, modulus)
    if result is not NotImplemented:
        return result
    if isinstance(exponent, float) or isinstance(modulus, float):
        raise TypeError("pow() 3rd argument not allowed unless all arguments are integers")
    names = ", ".join([f"'{type(value).__name__}'" for value in (base, exponent, modulus)])
    raise TypeError(f"unsupported operand type(s) for ** or pow(): {names}")


def _modular_power(base, exponent, modulus):
    if modulus < 0:
        return pow(base, exponent, -modulus) % modulus
    base %= modulus
    if exponent < 0:
        divisor, rest, inverse, following = base, modulus, 1, 0
        while rest:
            quotient = divisor // rest
            divisor, rest = rest, divisor - quotient * rest
            inverse, following = following, inverse - quotient * following
        if divisor != 1:
            raise ValueError("base is not invertible for the given modulus")
        return pow(inverse, -exponent, modulus)
    result = 1
    for bit in bin(exponent)[2:]:
        result = result * result % modulus
        if bit == "1":
            result = result * base % modulus
    return result


def _complex_power(base, exponent):
    return complex(base) ** exponent


_bytes_type = bytes


def _is_little(byteorder, function):
    if not isinstance(byteorder, str):
        raise TypeError(f"{function}() argument 'byteorder' must be str, not {type(byteorder).__name__}")
    if byteorder != "little" and byteorder != "big":
        raise ValueError("byteorder must be either 'little' or 'big'")
    return byteorder == "little"


@_extend
class int:
    @staticmethod
    def __new__(cls, /, *args, **keywords):
        if cls is bool:
            raise TypeError("int.__new__(bool) is not safe, use bool.__new__()")
        return _wrap(cls, int(*args, **keywords))

    def __getnewargs__(self):
        return (int.conjugate(self),)

    def to_bytes(self, length=1, byteorder="big", *, signed=False):
        number, length, little = int.conjugate(self), int(_index(length)), _is_little(byteorder, "to_bytes")
        if length < 0:
            raise ValueError("length argument must be non-negative")
        if number < 0 and not signed:
            raise OverflowError("can't convert negative int to unsigned")
        if number and (~number if number < 0 else number).bit_length() + bool(signed) > 8 * length:
            raise OverflowError("int too big to convert")
        return _int_to_bytes(number, length, little)

    @classmethod
    def from_bytes(cls, bytes, byteorder="big", *, signed=False):
        little = _is_little(byteorder, "from_bytes")
        data = bytes if isinstance(bytes, (int, str)) else _bytes_type(bytes)
        number = _int_from_bytes(data, little)
        if signed and data and data[-1 if little else 0] > 127:
            number -= 1 << 8 * len(data)
        return number if cls is int else cls(number)


@_extend
class float:
    @staticmethod
    def __new__(cls, x=0.0, /, **keywords):
        if keywords and _lookup(cls, "__init__") is _lookup(object, "__init__"):
            raise TypeError("float() takes no keyword arguments")
        return _wrap(cls, float(x))

    def __getnewargs__(self):
        return (float.conjugate(self),)

    def hex(self):
        from _hex_floats import to_hex

        return to_hex(float.conjugate(self))

    @classmethod
    def fromhex(cls, string, /):
        from _hex_floats import from_hex

        return cls(from_hex(string))
