"""The modules math and cmath."""

import cmath
import math
from fractions import Fraction


def show(*sources):
    for source in sources:
        try:
            print(source, "->", repr(eval(source, globals())))
        except Exception as error:
            print(source, "!!", type(error).__name__, error)


show(
    "[math.sqrt(2), math.exp(1), math.log(8, 2), math.log(10**400), math.log2(2**2000), math.log10(1000), math.sin(Fraction(1, 2))]",
    "math.sqrt(-1)",
    "math.log(0)",
    "math.exp(1000)",
    'math.sqrt("4")',
    "math.acos(2)",
    "math.atanh(1)",
    "math.sin(math.inf)",
    "math.gamma(-1)",
    "math.gamma(200)",
    "math.pow(0, -1)",
    "math.pow(10, 400)",
    "math.fmod(1, 0)",
    "[math.floor(-1.5), math.ceil(1e20), math.trunc(-2.7), math.floor(Fraction(7, 2)), math.floor(True)]",
    "math.floor(math.nan)",
    'math.trunc("a")',
    "[math.gcd(), math.gcd(12, -18, 27), math.gcd(2**100, 6**40), math.lcm(4, 6), math.lcm(0, 3), math.isqrt(10**41)]",
    "math.gcd(1.0, 2)",
    "math.isqrt(-1)",
    "[math.factorial(0), math.factorial(30), math.comb(50, 25), math.comb(3, 5), math.comb(2**70, 2), math.perm(6, 2)]",
    "math.factorial(-1)",
    "math.comb(1, -1)",
    "[math.fsum([0.1] * 10), math.fsum([1e100, 1, -1e100]), math.fsum(x / 7 for x in range(99)), math.fsum([2.0**53, 1, 1e-99])]",
    "math.fsum([math.inf, -math.inf])",
    "math.fsum([1e308, 1e308])",
    "math.fsum([Fraction(1, 4), 1])",
    "[math.hypot(3, 4), math.hypot(1e300, 1e300), math.hypot(), math.hypot(math.nan, math.inf), math.dist((1, 2), [4, 6]), math.prod([2, 3.5])]",
    "[math.frexp(8), math.ldexp(1, -1074), math.modf(-2.5), math.copysign(1, -0.0), math.remainder(5, 2), math.ulp(1), math.nextafter(1, 2)]",
    "math.ldexp(1, 5000)",
    "[math.isclose(1, 1 + 1e-10), math.isnan(1), math.isinf(-math.inf), math.degrees(1), math.radians(90), math.gamma(6), math.atan2(1, -1)]",
    "[cmath.sqrt(-4), cmath.sqrt(3 - 4j), cmath.exp(1j), cmath.log(-1), cmath.polar(1j), cmath.rect(2, 0), cmath.isclose(1j, 1j + 1e-12)]",
    "cmath.log(0)",
    "cmath.exp(1000)",
    '[format(getattr(cmath, name)(-0.5 + 2j), ".12f") for name in "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh log10".split()]',
)
