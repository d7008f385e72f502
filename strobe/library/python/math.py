"""Mathematical functions of real numbers."""

__all__ = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "comb",
    "copysign",
    "cos",
    "cosh",
    "degrees",
    "dist",
    "e",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "factorial",
    "floor",
    "fmod",
    "frexp",
    "fsum",
    "gamma",
    "gcd",
    "hypot",
    "inf",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isqrt",
    "lcm",
    "ldexp",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "modf",
    "nan",
    "nextafter",
    "perm",
    "pi",
    "pow",
    "prod",
    "radians",
    "remainder",
    "sin",
    "sinh",
    "sqrt",
    "sumprod",
    "tan",
    "tanh",
    "tau",
    "trunc",
    "ulp",
]
_BUILT_IN_FUNCTIONS = __all__

pi = 3.141592653589793
tau = 6.283185307179586
e = 2.718281828459045
inf = float("inf")
nan = float("nan")

acos = _math_acos
acosh = _math_acosh
asin = _math_asin
asinh = _math_asinh
atan = _math_atan
atan2 = _math_atan2
atanh = _math_atanh
cbrt = _math_cbrt
ceil = _math_ceil
copysign = _math_copysign
cos = _math_cos
cosh = _math_cosh
degrees = _math_degrees
erf = _math_erf
erfc = _math_erfc
exp = _math_exp
exp2 = _math_exp2
expm1 = _math_expm1
fabs = _math_fabs
floor = _math_floor
fmod = _math_fmod
frexp = _math_frexp
fsum = _math_fsum
gamma = _math_gamma
gcd = _math_gcd
hypot = _math_hypot
isfinite = _math_isfinite
isinf = _math_isinf
isnan = _math_isnan
isqrt = _math_isqrt
lgamma = _math_lgamma
log = _math_log
log10 = _math_log10
log1p = _math_log1p
log2 = _math_log2
modf = _math_modf
pow = _math_pow
radians = _math_radians
remainder = _math_remainder
sin = _math_sin
sinh = _math_sinh
sqrt = _math_sqrt
tan = _math_tan
tanh = _math_tanh
trunc = _math_trunc
ulp = _math_ulp


# The compiled functions hand over to these three for arguments that are not plain numbers.
def _retry_logarithm(function, args):
    return function(*[int.conjugate(value) if isinstance(value, int) else _real(value) for value in args])


def _fsum_of_reals(values):
    return fsum([_real(value) for value in values])


def _gcd_of_indexes(*integers):
    return gcd(*[_index(value) for value in integers])


def lcm(*integers):
    """Returns the least common multiple."""
    result = 1
    for value in integers:
        value = abs(int(_index(value)))
        result = result and value and result // gcd(result, value) * value
    return result


def factorial(n, /):
    """Returns n!."""
    n = int(_index(n))
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return _math_falling(n, n)


def _counts(n, k):
    n, k = int(_index(n)), int(_index(k))
    if n < 0 or k < 0:
        raise ValueError(f"{'n' if n < 0 else 'k'} must be a non-negative integer")
    return n, k


def _falling(n, k):
    return _math_falling(n, k) if n < 1 << 60 else prod(range(n - k + 1, n + 1))


def perm(n, k=None, /):
    """Returns the number of ways to choose k of n items, in order."""
    if k is None:
        return factorial(n)
    n, k = _counts(n, k)
    return _falling(n, k) if k <= n else 0


def comb(n, k, /):
    """Returns the number of ways to choose k of n items."""
    n, k = _counts(n, k)
    k = min(k, n - k)
    return _falling(n, k) // _math_falling(k, k) if k >= 0 else 0


def prod(iterable, /, *, start=1):
    """Returns the product of the items, times `start`."""
    for value in iterable:
        start = start * value
    return start


def sumprod(p, q, /):
    """Returns the sum of the products of two iterables' items. With floats, it is rounded only once."""
    p, q = list(p), list(q)
    if len(p) != len(q):
        raise ValueError("Inputs are not the same length")
    products = [x * y for x, y in zip(p, q, strict=True)]
    kinds = {type(value) for value in p + q}
    if float not in kinds or not kinds <= {float, int, bool} or not isfinite(sum(products)):
        return sum(products)
    return fsum(products + [_math_product_error(x, y) for x, y in zip(p, q, strict=True)])


def dist(p, q, /):
    """Returns the Euclidean distance between two points."""
    p, q = tuple(p), tuple(q)
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return hypot(*[_real(p[axis]) - _real(q[axis]) for axis in range(len(p))])


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    """Says whether two numbers are within a relative or an absolute tolerance of each other."""
    a, b, rel_tol, abs_tol = _real(a), _real(b), _real(rel_tol), _real(abs_tol)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


def ldexp(x, i, /):
    """Returns x * 2 ** i."""
    return _math_ldexp(_real(x), i)


def _rank(x):
    """Returns how many floats lie from zero up to a float, with its sign."""
    size = min(abs(x), 1.7976931348623157e308)
    unit = ulp(size)
    rank = ((frexp(unit)[1] + 1073) << 52) + int(size / unit) + isinf(x)
    return -rank if x < 0 else rank


def nextafter(x, y, /, *, steps=None):
    """Returns the float that is so many steps from x toward y."""
    if steps is None:
        return _math_nextafter(x, y)
    x, y, steps = _real(x), _real(y), _index(steps)
    if steps < 0:
        raise ValueError("steps must be a non-negative integer")
    if steps == 0 or isnan(x) or isnan(y):
        return x + y if steps else x
    if steps >= abs(_rank(y) - _rank(x)):
        return y
    rank = _rank(x) + (steps if y > x else -steps)
    scale = max((abs(rank) >> 52) - 1, 0)
    return copysign(ldexp(abs(rank) - (scale << 52), scale - 1074), rank or x)
