"""The modules math and cmath."""

# ruff: noqa: SIM905

import cmath
import math
from fractions import Fraction


def show(*cases):
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: [
        math.sqrt(2),
        math.exp(1),
        math.log(8, 2),
        math.log(10**400),
        math.log2(2**2000),
        math.log10(1000),
        math.sin(Fraction(1, 2)),
    ],
    lambda: math.sqrt(-1),
    lambda: math.log(0),
    lambda: math.exp(1000),
    lambda: math.sqrt("4"),
    lambda: math.acos(2),
    lambda: math.atanh(1),
    lambda: math.sin(math.inf),
    lambda: math.gamma(-1),
    lambda: math.gamma(200),
    lambda: math.pow(0, -1),
    lambda: math.pow(10, 400),
    lambda: math.fmod(1, 0),
    lambda: [math.floor(-1.5), math.ceil(1e20), math.trunc(-2.7), math.floor(Fraction(7, 2)), math.floor(True)],
    lambda: math.floor(math.nan),
    lambda: math.trunc("a"),
    lambda: [
        math.gcd(),
        math.gcd(12, -18, 27),
        math.gcd(2**100, 6**40),
        math.lcm(4, 6),
        math.lcm(0, 3),
        math.isqrt(10**41),
    ],
    lambda: math.gcd(1.0, 2),
    lambda: math.isqrt(-1),
    lambda: [
        math.factorial(0),
        math.factorial(30),
        math.comb(50, 25),
        math.comb(3, 5),
        math.comb(2**70, 2),
        math.perm(6, 2),
    ],
    lambda: math.factorial(-1),
    lambda: math.comb(1, -1),
    lambda: [
        math.fsum([0.1] * 10),
        math.fsum([1e100, 1, -1e100]),
        math.fsum(x / 7 for x in range(99)),
        math.fsum([2.0**53, 1, 1e-99]),
    ],
    lambda: math.fsum([math.inf, -math.inf]),
    lambda: math.fsum([1e308, 1e308]),
    lambda: math.fsum([Fraction(1, 4), 1]),
    lambda: [
        math.hypot(3, 4),
        math.hypot(1e300, 1e300),
        math.hypot(),
        math.hypot(math.nan, math.inf),
        math.dist((1, 2), [4, 6]),
        math.prod([2, 3.5]),
    ],
    lambda: [
        math.frexp(8),
        math.ldexp(1, -1074),
        math.modf(-2.5),
        math.copysign(1, -0.0),
        math.remainder(5, 2),
        math.ulp(1),
        math.nextafter(1, 2),
    ],
    lambda: math.ldexp(1, 5000),
    lambda: [
        math.isclose(1, 1 + 1e-10),
        math.isnan(1),
        math.isinf(-math.inf),
        math.degrees(1),
        math.radians(90),
        math.gamma(6),
        math.atan2(1, -1),
    ],
    lambda: [
        cmath.sqrt(-4),
        cmath.sqrt(3 - 4j),
        cmath.exp(1j),
        cmath.log(-1),
        cmath.polar(1j),
        cmath.rect(2, 0),
        cmath.isclose(1j, 1j + 1e-12),
    ],
    lambda: cmath.log(0),
    lambda: cmath.exp(1000),
    lambda: [
        format(getattr(cmath, name)(-0.5 + 2j), ".12f")
        for name in "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh log10".split()
    ],
)
