"""The type complex. The module `_complex` has what is rare."""


def _complex_of(real, imag):
    made = object.__new__(complex)
    made._real = real
    made._imag = imag
    return made


def _complex_operand(value):
    if isinstance(value, complex):
        return value
    return _complex_of(_real(value), 0.0) if isinstance(value, (int, float)) else None


class complex:
    """Create a complex number from a real part and an optional imaginary part."""

    __slots__ = ("_imag", "_real")

    def __new__(cls, real=0.0, imag=_absent):
        if type(real) is not float or type(imag) is not float:
            if type(real) is cls is complex and imag is _absent:
                return real
            from _complex import parts_of

            real, imag = parts_of(real, imag)
        made = object.__new__(cls)
        made._real = real
        made._imag = imag
        return made

    @property
    def real(self):
        return self._real

    @property
    def imag(self):
        return self._imag

    def conjugate(self):
        return _complex_of(self._real, -self._imag)

    def __add__(self, other):
        other = other if type(other) is complex else _complex_operand(other)
        return NotImplemented if other is None else _complex_of(self._real + other._real, self._imag + other._imag)

    def __sub__(self, other):
        other = other if type(other) is complex else _complex_operand(other)
        return NotImplemented if other is None else _complex_of(self._real - other._real, self._imag - other._imag)

    def __rsub__(self, other):
        other = _complex_operand(other)
        return NotImplemented if other is None else complex.__sub__(other, self)

    def __mul__(self, other):
        other = other if type(other) is complex else _complex_operand(other)
        if other is None:
            return NotImplemented
        a, b, c, d = self._real, self._imag, other._real, other._imag
        return _complex_of(a * c - b * d, a * d + b * c)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other):
        other = _complex_operand(other)
        if other is None:
            return NotImplemented
        a, b, c, d = self._real, self._imag, other._real, other._imag
        if not c and not d:
            raise ZeroDivisionError("complex division by zero")
        # Smith's method, which divides by the larger part first so that nothing overflows.
        if abs(c) >= abs(d) or c != c:
            ratio = d / c
            return _complex_of((a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio))
        ratio = c / d
        return _complex_of((a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d))

    def __rtruediv__(self, other):
        other = _complex_operand(other)
        return NotImplemented if other is None else complex.__truediv__(other, self)

    def __pow__(self, other, mod=None):
        from _complex import power

        return power(self, _complex_operand(other), mod)

    def __rpow__(self, other, mod=None):
        from _complex import power

        return power(_complex_operand(other), self, mod)

    def __neg__(self):
        return _complex_of(-self._real, -self._imag)

    def __pos__(self):
        return self if type(self) is complex else _complex_of(self._real, self._imag)

    __complex__ = __pos__

    def __abs__(self):
        size = _math_hypot(self._real, self._imag)
        if size > 1e308 and _math_isinf(size) and _math_isfinite(self._real) and _math_isfinite(self._imag):
            raise OverflowError("absolute value too large")
        return size

    def __bool__(self):
        return self._real != 0 or self._imag != 0

    def __eq__(self, other):
        if isinstance(other, complex):
            return self._real == other._real and self._imag == other._imag
        return self._imag == 0 and self._real == other if isinstance(other, (int, float)) else NotImplemented

    def __hash__(self):
        bits = (hash(self._real) + 1000003 * hash(self._imag) + (1 << 63)) % (1 << 64) - (1 << 63)
        return -2 if bits == -1 else bits

    def __getnewargs__(self):
        return self._real, self._imag

    def __repr__(self):
        real, imag = repr(self._real).removesuffix(".0"), repr(self._imag).removesuffix(".0")
        return f"{imag}j" if real == "0" else f"({real}{'' if imag[0] == '-' else '+'}{imag}j)"

    def __format__(self, format_spec, /):
        from _complex import formatted

        return formatted(self, format_spec)
