"""Numbers and dates in a Python guest: limits, forks, the clock, and crossing to the host."""

import math
import random
import struct
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from strobe import Environment, EvalError, LimitError
from strobe.borrowed import crossing

VALUES = [
    1.5 - 2j,
    Decimal("-1.50"),
    Decimal("sNaN7"),
    Decimal("7" * 5000),
    Fraction(-3, 4),
    date(2024, 2, 29),
    time(1, 2, 3, 4, timezone(timedelta(hours=-3), "BRT")),
    datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    datetime(2024, 1, 1, tzinfo=UTC),
    timedelta.min,
    UUID(int=2**127),
]


def guest(source=""):
    environment = Environment(language="python")
    environment.eval(source)
    return environment


def test_floats_are_written_read_and_rounded_as_in_cpython():
    draw = random.Random(1)
    floats = [math.ldexp(draw.random() - 0.5, draw.randint(-45, 62)) for _ in range(2000)]
    floats += [2.0**exponent for exponent in range(-60, 70)]
    floats += filter(math.isfinite, struct.unpack("200d", draw.randbytes(1600)))
    check = guest().eval("lambda floats: [(repr(x), float(repr(x)), round(x, n % 30)) for n, x in enumerate(floats)]")
    assert check(floats) == [(repr(x), x, round(x, n % 30)) for n, x in enumerate(floats)]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_crosses_to_the_guest_and_back(value):
    text, returned = guest().eval("lambda value: (repr(value), value)")(value)
    assert text == repr(returned) == repr(value)
    assert type(returned) is type(value)


KEYS = [value for value in VALUES if "nan" not in str(value).lower()] + [UTC, ZoneInfo("Asia/Seoul")]


@pytest.mark.parametrize("value", KEYS, ids=lambda value: type(value).__name__)
def test_a_value_that_crosses_as_a_key_is_found(value):
    is_found = guest().eval("lambda table, keys, key: (key in table, (1, key) in table, key in keys)")
    assert is_found({value: 0, (1, value): 0}, {value}, value) == (True, True, True)


def test_a_datetime_in_a_zone_of_the_hosts_own_is_opaque():
    assert crossing.from_host(datetime(2024, 1, 1, tzinfo=tzinfo())) is None


@pytest.mark.parametrize("fields", [{}, {"_days": 0}, {"_days": "x"}, {"_days": 1 << 300_000}])
def test_fields_that_make_no_value_are_refused(fields):
    with pytest.raises(ValueError, match="this date cannot cross"):
        crossing.to_host("datetime:date", fields)


@pytest.mark.parametrize(
    "source",
    [
        "10 ** 10 ** 9",
        "1 << 10 ** 12",
        "math.factorial(10 ** 8)",
        "pow(3, 1 << 10 ** 6, (1 << 10 ** 4) + 1)",
        "getcontext().prec = MAX_PREC; Decimal(1) / 3",
        "getcontext().prec = 10 ** 5; Decimal(2).ln()",
        "getcontext().prec = 10 ** 7; Decimal(2) ** 10 ** 7",
        "setcontext(Context(MAX_PREC, Emax=MAX_EMAX)); Decimal('1e999999999') + 1",
        "setcontext(Context(10 ** 9, ROUND_DOWN, traps=[])); Decimal('9e999999') * 10",
        "int(Decimal('1e999999999'))",
        "format(Decimal('1e999999999'), 'f')",
    ],
)
@pytest.mark.heavy("runs until the fuel is gone")
def test_a_huge_number_reaches_a_limit(source):
    with pytest.raises(LimitError):
        guest("import math\nfrom decimal import *").eval(source)


def test_the_greatest_precision_is_cheap_for_short_results():
    source = "from decimal import *\ngetcontext().prec = MAX_PREC\nstr(Decimal(10 ** 40) * 3 + Decimal('0.5'))"
    assert guest().eval(source) == "3" + "0" * 40 + ".5"


def test_a_decimal_context_belongs_to_its_conversation():
    parent = guest("from decimal import Decimal, getcontext\ngetcontext().prec = 5")
    parent.fork().eval("getcontext().prec = 2")
    assert parent.eval("Decimal(1) / 3") == Decimal("0.33333")
    assert guest("import decimal").eval("decimal.getcontext().prec") == 28


def test_a_seeded_generator_forks_and_a_failed_turn_draws_nothing():
    parent, expected = guest("import random\nrandom.seed(7)\nrandom.random()"), random.Random(7)
    expected.random()
    with pytest.raises(EvalError):
        parent.eval("random.random() / 0")
    source = "[random.random() for _ in range(700)]"
    assert parent.fork().eval(source) == parent.eval(source) == [expected.random() for _ in range(700)]


@pytest.mark.parametrize("source", ["random.random()", "random.gauss()", "own.getrandbits(64)", "uuid.uuid4()"])
def test_unseeded_forks_never_agree(source):
    parent = guest("import random, uuid\nown = random.Random()\nown.random()\nrandom.gauss()")
    assert len({parent.fork().eval(source) for _ in range(20)}) == 20


@pytest.mark.parametrize("key", ["localtime", "tzdata.zi", "Europe", "/UTC", "Europe/../UTC", "UTC\0", ""])
def test_only_zones_can_be_named(key):
    with pytest.raises(EvalError, match=r"ZoneInfoNotFoundError|ValueError"):
        guest("from zoneinfo import ZoneInfo").eval(f"ZoneInfo({key!r})")


def test_the_present_is_what_the_granted_clock_says():
    source = "import datetime, time\ntime.sleep(3600)\n(time.time(), datetime.datetime.now(), datetime.date.today())"
    now = Environment(language="python", clock=lambda: 86400.5).eval(source)
    assert now == (86400.5, datetime(1970, 1, 2, 0, 0, 0, 500_000), date(1970, 1, 2))
    with pytest.raises(EvalError, match="clock"):
        guest(source)
