"""The modules decimal, fractions and statistics."""

# ruff: noqa: RUF032

import decimal
import statistics
from decimal import Decimal as D
from fractions import Fraction as F


def show(*cases):
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__, error)


def refused(*cases):
    """For errors whose wording differs between versions."""
    for case in cases:
        try:
            print(repr(case()))
        except Exception as error:
            print(type(error).__name__)


show(
    lambda: [
        D("1.10") + 2,
        D("0.1") * D("-0.20"),
        1 - D("1.0"),
        D("-0") + D("-0.0"),
        D("1e30") + 1,
        D(10**20) * 10**20,
        sum([D("0.1")] * 3),
    ],
    lambda: [
        D(1) / 3,
        D(2) / 3,
        D("1.00") / 4,
        D(100) / D("0.5"),
        D(0) / 7,
        D(-7) // 2,
        D(-7) % 2,
        divmod(D("7.5"), 2),
        D("1.05") ** 10,
        D(2) ** D("0.5"),
    ],
    lambda: [D(" 1_0.5e3 "), D("-inf"), D("sNaN12"), D(0.5), D((1, (1, 2), -9)), D("1e-999"), D(True), D()],
    lambda: D("abc"),
    lambda: D(None),
    lambda: D(1) / 0,
    lambda: D(0) / 0,
    lambda: D(1) % 0,
    lambda: D("1e50") // 3,
    lambda: D("9e999999") * 10,
    lambda: D("nan") < 1,
    lambda: D("1e30").quantize(D("0.01")),
    lambda: [
        D(2).sqrt(),
        D(1).exp(),
        D(10).ln(),
        D("1.500").normalize(),
        D("2.5").to_integral_value(),
        D(3).fma(2, 1),
        D(1).next_plus(),
        D(1).max(2),
    ],
    lambda: [
        D("1.0") == 1,
        D("0.5") == 0.5,
        D("0.5") == F(1, 2),
        F(1, 3) < D("0.4"),
        D("nan") != D("nan"),
        D("1e99") > 2,
        D(1) == "1",
        hash(D("-2.50")) == hash(-2.5),
    ],
    lambda: [
        int(D("-2.7")),
        round(D("2.5")),
        round(D("2.675"), 2),
        float(D("0.1")),
        D("1.25").as_integer_ratio(),
        D("-1.2").as_tuple(),
        -D("0"),
        abs(D("-1.5")),
    ],
    lambda: [D(text).to_eng_string() for text in ("123e4", "1e-7", "0e4", "0e-8", "12.5")],
    lambda: [
        format(D("-1234.565"), spec) for spec in ("", ",.2f", "012,.1f", ".2e", ".3g", "*^14", ".1%", "E", "=+12.0f")
    ],
    lambda: [
        format(D(text), spec)
        for text in ("0", "0e3", "0.00", "1e5", "nan", "9.99")
        for spec in ("f", ".1e", ".2g", "e", "6")
    ],
    lambda: format(D(1), "d"),
    lambda: [
        decimal.Context(prec=3).create_decimal("1.2345"),
        decimal.ExtendedContext.divide(1, 0),
        decimal.Context(prec=5, traps=[decimal.Inexact]),
    ],
    lambda: decimal.Context(traps=[decimal.Inexact]).divide(1, 3),
    lambda: decimal.Context(prec=0),
    lambda: [F(6, -4), F("3/7"), F(" -1.25e-1 "), F(0.75), F(D("1.1")), F(F(1, 2), 3), F()],
    lambda: F(1, 0),
    lambda: F("1/x"),
    lambda: F(1.5, 2),
    lambda: [
        F(1, 6) + F(1, 3),
        1 - F(1, 3),
        F(2, 3) * 1.5,
        2 / F(4, 3),
        F(7, 2) // 1,
        F(7, 2) % F(2, 3),
        F(2, 3) ** -2,
        F(1, 4) ** F(1, 2),
        2 ** F(3),
    ],
    lambda: [
        F(3.141592653589793).limit_denominator(1000),
        round(F(5, 2)),
        round(F(1, 3), 2),
        int(F(-7, 2)),
        hash(F(-1, 2)) == hash(-0.5),
        F(1, 3) < 0.5,
        str(F(4, 2)),
    ],
    lambda: [
        statistics.mean(data) for data in ([1, 2, 3], [1, 2], [0.1, 0.2, 0.4], [F(1, 2), 1], [D("0.5"), D("0.75")])
    ],
    lambda: statistics.mean([]),
    lambda: statistics.mean(["a"]),
    lambda: [
        f([1.5, 2.5, 2.5, 2.75, 3.25, 4.75])
        for f in (
            statistics.stdev,
            statistics.pstdev,
            statistics.variance,
            statistics.median,
            statistics.mode,
            statistics.quantiles,
            statistics.fmean,
            statistics.harmonic_mean,
            statistics.median_grouped,
        )
    ],
    lambda: [
        statistics.variance([1, 2, 3, 4]),
        statistics.stdev([D(1), D(2), D(4)]),
        statistics.multimode("aabbc"),
        statistics.quantiles(range(9), n=3, method="inclusive"),
    ],
    lambda: statistics.stdev([1]),
    lambda: [
        statistics.linear_regression([1, 2, 3], [2, 4, 6]),
        statistics.correlation([1, 2, 3], [3, 2, 1]),
        statistics.covariance([1, 2, 3], [1, 2, 6]),
    ],
    lambda: [
        round(x, 12)
        for x in (
            statistics.NormalDist(1, 2).cdf(2),
            statistics.NormalDist().inv_cdf(0.975),
            statistics.NormalDist().overlap(statistics.NormalDist(1, 2)),
        )
    ],
)
refused(
    lambda: F(1) / 0,
    lambda: F([]),
    lambda: D(1) + 1.5,
)

for rounding in sorted(name for name in dir(decimal) if name.startswith("ROUND_")):
    with decimal.localcontext(prec=3, rounding=rounding) as context:
        context.clear_flags()
        print(
            [str(D(text).quantize(D("0.1"))) for text in ("0.25", "-0.35", "0.501", "-0.04", "7")],
            D(-2) / 3,
            D(1) - 1,
            context,
        )
decimal.getcontext().prec = 6
print(D(1) / 7, D("1.234567") * 1, decimal.getcontext().flags[decimal.Inexact])
decimal.getcontext().prec = 28


def held_signals_and_named_parts():
    import decimal

    context = decimal.Context()
    flags, traps = context.flags, context.traps
    context.divide(1, 3)
    context.clear_flags()
    context.clear_traps()
    traps[decimal.Rounded] = True
    print(flags[decimal.Inexact], context, decimal.ExtendedContext.clear_flags())
    parts = decimal.Decimal("1.5").as_tuple()
    print(parts._asdict(), decimal.Decimal(parts._replace(sign=1)))
    try:
        decimal.Decimal("1.5").to_integral_value(rounding="")
    except TypeError as error:
        print(error)


held_signals_and_named_parts()

for number, spec in [
    (D(5), ",n"),
    (D(5), "007"),
    (D(5), "٧"),
    (D(5), "9" * 20),
    (1j, "9" * 20),
]:
    try:
        print(format(number, spec))
    except ValueError:
        print("refused")
