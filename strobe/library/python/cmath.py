"""Mathematical functions of complex numbers. The inverse functions use Kahan's formulas."""

import math as _math

from _complex import as_complex as _as_complex

__all__ = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "e",
    "exp",
    "inf",
    "infj",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "log",
    "log10",
    "nan",
    "nanj",
    "phase",
    "pi",
    "polar",
    "rect",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tau",
]
_BUILT_IN_FUNCTIONS = __all__

pi, tau, e, inf, nan = _math.pi, _math.tau, _math.e, _math.inf, _math.nan
infj, nanj = complex(0.0, inf), complex(0.0, nan)

_LARGE = 1e300
_LOG_2 = _math.log(2)


def isfinite(z, /):
    x, y = _as_complex(z)
    return _math.isfinite(x) and _math.isfinite(y)


def isinf(z, /):
    x, y = _as_complex(z)
    return _math.isinf(x) or _math.isinf(y)


def isnan(z, /):
    x, y = _as_complex(z)
    return x != x or y != y


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    a, b = complex(*_as_complex(a)), complex(*_as_complex(b))
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


def phase(z, /):
    x, y = _as_complex(z)
    return _math.atan2(y, x)


def polar(z, /):
    return abs(complex(*_as_complex(z))), phase(z)


def _scaled(size, factor):
    """Multiplies, but that an exact zero stays one even beside an infinity or a NaN."""
    return size * factor if factor else factor * _math.copysign(1.0, size)


def _in_range(result, x, y):
    if isinf(result) and _math.isfinite(x) and _math.isfinite(y):
        raise OverflowError("math range error")
    return result


def rect(r, phi, /):
    r, phi = _real(r), _real(phi)
    if not _math.isfinite(phi) and (r == 0 or r != r or (_math.isinf(r) and phi != phi)):
        return complex(abs(r), abs(r) * 0)
    return complex(r * _math.cos(phi), _scaled(r, _math.sin(phi)))


def sqrt(z, /):
    x, y = _as_complex(z)
    if _math.isinf(y):
        return complex(inf, y)
    if x == 0 and y == 0:
        return complex(0.0, y)
    if max(abs(x), abs(y)) < 1e-300:
        large = _math.sqrt(abs(x) * 2.0**53 + _math.hypot(x * 2.0**53, y * 2.0**53)) * 2.0**-27
    else:
        large = 2 * _math.sqrt(abs(x) / 8 + _math.hypot(x / 8, y / 8))
    small = abs(y) / (2 * large)
    return complex(large, _math.copysign(small, y)) if x >= 0 else complex(small, _math.copysign(large, y))


def exp(z, /):
    x, y = _as_complex(z)
    if x > 709 and _math.isfinite(y):
        return _in_range(complex(*[part * e for part in _as_complex(rect(_math.exp(x - 1), y))]), x, y)
    if _math.isinf(y) and x > -inf:
        raise ValueError("math domain error")
    return complex(nan, nan) if y != y and _math.isfinite(x) else rect(_math.exp(x), y)


def _log_of_size(x, y):
    large, small = max(abs(x), abs(y)), min(abs(x), abs(y))
    if large > _LARGE:
        return _math.log(_math.hypot(x / 2, y / 2)) + _LOG_2
    if 0 < large < 1e-308:
        return _math.log(_math.hypot(x * 2.0**53, y * 2.0**53)) - 53 * _LOG_2
    size = _math.hypot(x, y)
    return _math.log1p((large - 1) * (large + 1) + small * small) / 2 if 0.71 <= size <= 1.73 else _math.log(size)


def log(z, base=_absent, /):
    x, y = _as_complex(z)
    result = complex(_log_of_size(x, y), _math.atan2(y, x))
    if base is _absent:
        return result
    if not log(base):
        raise ValueError("math domain error")
    return result / log(base)


def log10(z, /):
    result = log(z)
    return complex(result.real / _math.log(10), result.imag / _math.log(10))


def _hyperbolic(z, first, second):
    x, y = _as_complex(z)
    if not _math.isfinite(y) and (x != x or (y != y and (x == 0 or _math.isinf(x)))):
        return complex(_scaled(nan, first(x)) if x == 0 else abs(x), _scaled(nan, second(x)))
    if _math.isnan(y):
        return complex(nan, nan)
    if 709 < abs(x) < inf:
        near = x - _math.copysign(1.0, x)
        return _in_range(complex(_math.cos(y) * first(near) * e, _math.sin(y) * second(near) * e), x, y)
    return complex(_math.cos(y) * first(x), _scaled(second(x), _math.sin(y)))


def cosh(z, /):
    return _hyperbolic(z, _math.cosh, _math.sinh)


def sinh(z, /):
    return _hyperbolic(z, _math.sinh, _math.cosh)


def tanh(z, /):
    x, y = _as_complex(z)
    if not _math.isfinite(x) and (y == 0 or not _math.isfinite(y)):
        return complex(_math.tanh(x), y if y == 0 else nan if x != x else 0.0)
    if abs(x) > 709 and y == y:
        return complex(_math.copysign(1.0, x), 4 * _math.sin(y) * _math.cos(y) * _math.exp(-2 * abs(x)))
    a, b, secant = _math.tanh(x), _math.tan(y), 1 / _math.cosh(x)
    divisor = 1 + (a * b) * (a * b)
    return complex(a * (1 + b * b) / divisor, b / divisor * secant * secant)


def _times_i(z):
    x, y = _as_complex(z)
    return complex(-y, x)


def _over_i(z):
    return complex(z.imag, -z.real)


def cos(z, /):
    return cosh(_times_i(z))


def sin(z, /):
    return _over_i(sinh(_times_i(z)))


def tan(z, /):
    return _over_i(tanh(_times_i(z)))


def _is_large(x, y):
    return abs(x) > _LARGE or abs(y) > _LARGE


def acos(z, /):
    x, y = _as_complex(z)
    if _is_large(x, y):
        return complex(_math.atan2(abs(y), x), -_math.copysign(_log_of_size(x, y) + _LOG_2, y))
    a, b = sqrt(complex(1 - x, -y)), sqrt(complex(1 + x, y))
    return complex(2 * _math.atan2(a.real, b.real) if x else pi / 2, _math.asinh(b.real * a.imag - b.imag * a.real))


def acosh(z, /):
    x, y = _as_complex(z)
    if _is_large(x, y):
        return complex(_log_of_size(x, y) + _LOG_2, _math.atan2(y, x))
    a, b = sqrt(complex(x - 1, y)), sqrt(complex(x + 1, y))
    return complex(_math.asinh(a.real * b.real + a.imag * b.imag), 2 * _math.atan2(a.imag, b.real))


def asinh(z, /):
    x, y = _as_complex(z)
    if _is_large(x, y):
        return complex(_math.copysign(_log_of_size(x, y) + _LOG_2, x), _math.atan2(y, abs(x)))
    a, b = sqrt(complex(1 + y, -x)), sqrt(complex(1 - y, x))
    return complex(
        _math.asinh(a.real * b.imag - b.real * a.imag), y and _math.atan2(y, a.real * b.real - a.imag * b.imag)
    )


def asin(z, /):
    return _over_i(asinh(_times_i(z)))


def atanh(z, /):
    x, y = _as_complex(z)
    if _math.copysign(1.0, x) < 0:
        return -atanh(complex(-x, -y))
    if (x > 1e150 or abs(y) > 1e150) and (x == x or _math.isinf(y)):
        size = _math.hypot(x / 2, y / 2)
        return complex(0.0 if size == inf else x / 4 / size / size, _math.copysign(pi / 2, y) if y == y else nan)
    if x == 1 and abs(y) < 1e-150:
        return complex(-_math.log(_math.sqrt(abs(y) / 2)), _math.copysign(pi / 4, y))
    real = x and _math.log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4
    return complex(real, -_math.atan2(-2 * y, (1 - x) * (1 + x) - y * y) / 2)


def atan(z, /):
    return _over_i(atanh(_times_i(z)))
