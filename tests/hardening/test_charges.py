"""Work that a guest could once get for no fuel. bench/core/test_fuel.py looks for more."""

import sys
import weakref
from itertools import product
from time import process_time

import pytest

import strobe
from strobe import Limits
from strobe.borrowed import zones

# Pairs that leave the hash of names in the same state, so that any one choice from each pair gives the same hash.
COLLISIONS = [
    ("\U00028980\U00020344\U00027f4c\U00020000", "\U00028980\U00020347\U00027f0e\U000ad685"),
    ("\U00027cf4\U0002964d\U00024288\U00020000", "\U00027cf4\U0002964f\U00027acc\U000447fe"),
    ("\U000293bd\U00029583\U000260ac\U00020000", "\U000293bd\U00029582\U00021d0e\U0007253b"),
    ("\U000247f4\U00026ef2\U00028bea\U00020000", "\U000247f4\U00026ef5\U00028b80\U000d23e9"),
    ("\U000265ea\U000297c2\U0002769a\U00020000", "\U000265ea\U000297c0\U00027042\U000449b2"),
    ("\U00024751\U00020e5d\U00029d78\U00020000", "\U00027361\U000206de\U000221d1\U000298a4"),
    ("\U00029978\U0002443b\U00024987\U00020000", "\U00029978\U00024446\U000241c7\U000bb785"),
    ("\U00025a59\U00020728\U00024e54\U00020000", "\U00025a59\U00020729\U00026e46\U00016cf7"),
    ("\U00021c6d\U00021f00\U00028dc9\U00020000", "\U00021c6d\U00021f01\U000281f5\U00016579"),
]


def test_names_that_collide_pay_for_their_search():
    env, limits = strobe.Environment(), Limits(fuel=200_000)
    env["colliding"] = ["".join(choice) for choice in product(*COLLISIONS)]
    env["scattered"] = ["-" + name for name in env["colliding"]]
    assert env.eval("(length (map string->symbol scattered))", limits=limits) == 512
    with pytest.raises(strobe.OutOfFuel):
        env.eval("(map string->symbol colliding)", limits=limits)


@pytest.mark.parametrize("source", ["(string-contains text text)", "(guard (e (#t 0)) (unbound))"])
def test_a_scan_of_a_long_text_is_charged(source):
    env = strobe.Environment()
    env["text"] = text = "(" + "a" * 100_000
    env.eval(f"(define (unbound) |{text}|)")
    assert env.eval(source) == 0
    with pytest.raises(strobe.OutOfFuel):
        env.eval(source, limits=Limits(fuel=10_000))


@pytest.mark.parametrize(
    "form", ["{}", "try: {}\nexcept BaseException: print('caught')\nfinally: print('ended')"], ids=["bare", "in try"]
)
@pytest.mark.parametrize(
    "source",
    [
        "'x' * 10**11",
        "[0] * 10**15",
        "sum(range(10**13))",
        "10**10**10",
        "format(1, '99999999999')",
        "f'{1.5:.2000000000f}'",
        "'%*d' % (10**11, 1)",
        "decimal.Context(prec=10**9).divide(1, 3)",
        "decimal.Context(prec=10**5).ln(2)",
        "re.match('(a*)*b', 'a' * 50)",
        "hashlib.pbkdf2_hmac('sha1', b'', b'', 10**9)",
    ],
)
def test_endless_work_in_python_meets_a_limit_that_no_handler_sees(source, form, capsys):
    env = strobe.Environment(language="python", output=sys.stdout)
    env.eval("import decimal, hashlib, re")
    start = process_time()
    with pytest.raises(strobe.LimitError):
        env.eval(form.format(source), limits=Limits(fuel=200_000))
    assert process_time() - start < 5 and capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "source",
    [
        '(regexp-match "(a*)*b" (make-string 50 #\\a))',
        '(regexp-replace* "" (make-string 9000 #\\a) (make-string 9000 #\\b))',
        '(string->date (make-string 150 #\\1) (string-append (string-join (make-list 100 "%d") "") "x"))',
        "(real->decimal-string 1/3 1000000000)",
        "(json->string (do ((n 0 (+ n 1)) (made 1 (list made made))) ((= n 60) made)))",
        "(list->csv (make-list 9000 (make-list 9000 1)))",
    ],
)
def test_endless_work_on_text_in_scheme_meets_a_limit_that_no_handler_sees(source):
    with pytest.raises(strobe.LimitError):
        strobe.Environment().eval(f"(guard (e (#t 'caught)) {source})", limits=Limits(fuel=200_000))


@pytest.mark.parametrize(
    ("setup", "source", "fuel"),
    [
        ("row = [object() for _ in range(10_000)]", "None in row", 20_000),
        ("class Number(int): pass\nrow = [Number(1)] * 10_000", "max(row)", 50_000),
        ("row = [n * (2**61 - 1) for n in range(300)]", "len(set(row))", 100_000),
        ("holes = dict.fromkeys(range(30_000))\nfor n in range(29_999): del holes[n]", "host(holes)", 20_000),
        ("for n in range(20): globals()['x' * 5000 + str(n)] = 1", "len(globals())", 80_000),
        (
            "import zoneinfo\nzone = zoneinfo.ZoneInfo('UTC')\nzone._key = 'No/Where'",
            "try: zone.utcoffset(None)\nexcept ValueError: pass",
            20_000,
        ),
    ],
    ids=["objects", "subclasses", "collisions", "removed entries", "long names", "missing zone"],
)
def test_slow_steps_of_python_s_built_ins_are_charged(setup, source, fuel):
    env = strobe.Environment(language="python")
    env["host"] = len
    env.eval(setup)
    env.eval(source, limits=Limits(fuel=5 * fuel))
    with pytest.raises(strobe.OutOfFuel):
        env.eval(source, limits=Limits(fuel=fuel))


def test_a_zone_is_read_once_however_many_others_are_used():
    first = weakref.ref(zones.zone_named("Europe/Paris"))
    for hours in range(1, 13):
        assert zones.is_zone(f"Etc/GMT+{hours}")
    assert first() is not None


def test_the_name_of_an_uncaught_exception_is_cut_like_its_message():
    with pytest.raises(strobe.EvalError) as raised:
        strobe.Environment(language="python").eval("raise type('x' * 10**6, (Exception,), {})")
    assert raised.value.message == "x" * 2000 + "..."
