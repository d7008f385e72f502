"""Regular expressions, dates, decimals and CSV: against CPython on seeded values, at the host, and when saved."""

import csv
import decimal
import io
import random
import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

import strobe
from strobe import Environment, Symbol
from strobe.logic import Knowledge

ZONES = [
    None,
    UTC,
    timezone(-timedelta(hours=3, minutes=30)),
    ZoneInfo("Europe/Paris"),
    ZoneInfo("Australia/Lord_Howe"),
]
PATTERN_PARTS = ["a", "b*", "(a|é)", "(b)?", "\\w+?", "\\b", "^", "$", "[^a]", "(?=a)", "字", "|", "\\s"]


def random_moment(chance):
    return (datetime(1890, 1, 1) + timedelta(seconds=chance.uniform(0, 5e9))).replace(tzinfo=chance.choice(ZONES))


def test_regular_expressions_agree_with_python():
    chance, env = random.Random(1), Environment()
    env.eval("""
    (define (results p s)
      (list (regexp-match-groups* p s) (regexp-replace* p s "<\\\\g<0>>") (regexp-replace p s (lambda all "-"))
            (regexp-match-exact? p s) (string-replace s p "\\\\") (regexp-match-exact? (regexp-quote p) p)))
    """)
    for _ in range(500):
        pattern = "".join(chance.choices(PATTERN_PARTS, k=chance.randrange(4)))
        text = "".join(chance.choices("aabé 字\n", k=chance.randrange(8)))
        assert env.call("results", pattern, text) == [
            [[match[0], *match.groups(False)] for match in re.finditer(pattern, text)],
            re.sub(pattern, r"<\g<0>>", text),
            re.sub(pattern, "-", text, count=1),
            bool(re.fullmatch(pattern, text)),
            text.replace(pattern, "\\"),
            True,
        ]


def test_a_replacement_may_call_the_host_and_wait_across_a_restart():
    env = Environment()
    env["price"] = {"tea": "3", "cake": "5"}.get
    assert env.eval('(regexp-replace* #px"\\\\w+" "tea, cake" (lambda (item) (suspend (price item))))').value == "3"
    env = Environment.restore(env.snapshot(), grants={"price": str.upper})
    other = env.fork()
    assert (env.resume("a").value, other.resume("b").value) == ("CAKE", "CAKE")
    assert (env.resume("c"), other.resume("d")) == ("a, c", "b, d")


def test_dates_agree_with_python():
    chance, env = random.Random(2), Environment()
    shown = "%a %A %b %B %c|%C %d %D %e %f %F %G %g %H %I %j %k %l %m %M %p %r %S %u %U %V %w %W %y %Y %z %Z %-d %% %"
    read = "%d %b %Y %I:%M:%S.%f %p"
    env.eval("""
    (define (results d seconds shown format)
      (list (date->string d) (date->string d shown) (string->date (date->string d format) format)
            (date->string (date-add d seconds 'seconds)) (date-difference (date-add d seconds 'seconds) d 'seconds)
            (equal? d (read (open-input-string (call-with-output-string (lambda (port) (write d port))))))))
    """)
    for _ in range(300):
        moment, seconds = random_moment(chance), chance.randrange(-(10**8), 10**8)
        later = moment + timedelta(seconds=seconds)
        if moment.tzinfo:
            later = (moment.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(moment.tzinfo)
        expected = [moment.isoformat(), moment.strftime(shown), moment.replace(tzinfo=None), later.isoformat()]
        assert env.call("results", moment, seconds, shown, read) == [*expected, seconds, True]


@pytest.mark.parametrize(
    "value",
    [
        date.min,
        datetime.max,
        datetime(2024, 1, 1, tzinfo=UTC),
        datetime(2024, 3, 31, 2, 30, tzinfo=ZoneInfo("Europe/Paris")),
        datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
    ],
)
def test_a_date_crosses_and_is_saved(value):
    env = Environment()
    env["when"] = value
    env.eval("(define seen (alist->hash-table (list (cons when 1))))")
    restored = Environment.restore(env.snapshot())
    assert repr(restored["when"]) == repr(value)
    assert restored.call("hash-table-ref", {value: 1}, value) == restored.eval("(hash-table-ref seen when)") == 1


def test_a_date_is_data_to_messages_and_to_prolog():
    society = strobe.Society()
    society.agent("desk", "(define (due day) (date-add day 30))")
    reply = society.ask(strobe.Message.call("due", date(2024, 1, 1), sender="ann", receiver="desk"))
    assert reply.value == date(2024, 1, 31)
    knowledge = Knowledge(Environment())
    knowledge.add_facts("due", [[date(2024, 1, 2), Decimal("0.5")], [date(2024, 1, 1), 1]])
    found = knowledge.first("due(D, X), Y is X * 2, format(atom(A), '~w', [D])", D=date(2024, 1, 2))
    assert (found["Y"], found["A"]) == (1, Symbol("2024-01-02"))
    knowledge.holds("assertz((later(D, f(D, E), E) :- due(E, _), E @> D))", D=date(2024, 1, 1))
    restored = Knowledge(Environment.restore(knowledge.environment.snapshot()))
    assert restored.first("later(A, _, B)") == {"A": date(2024, 1, 1), "B": date(2024, 1, 2)}


def test_a_date_in_an_unknown_zone_does_not_cross():
    with pytest.raises(strobe.ConversionError, match="Nowhere"):
        Environment().eval('#date"2024-01-01T00:00Z[Nowhere]"')


def test_the_current_date_is_the_granted_clocks():
    env = Environment(clock=lambda: 86_400.25)
    assert env.eval('(date->string (current-date "Asia/Tokyo"))') == "1970-01-02T09:00:00.250000+09:00"


def test_decimals_agree_with_python():
    chance, env = random.Random(3), Environment()
    for _ in range(500):
        number, places = (
            Decimal(chance.randrange(-(10**8), 10**8) * 5).scaleb(-chance.randrange(6)),
            chance.randrange(5),
        )
        rounding = chance.choice(["half-even", "half-up", "half-down", "up", "down", "ceiling", "floor"])
        rounded = number.quantize(
            Decimal(1).scaleb(-places), getattr(decimal, f"ROUND_{rounding.upper().replace('-', '_')}")
        )
        text = env.call("real->decimal-string", number, places, Symbol(rounding), ",")
        assert (text, env.call("string->decimal", text)) == (f"{rounded:z,f}", Fraction(rounded))


def test_a_decimal_with_no_exact_value():
    env = Environment()
    assert env.call("map", env["number->string"], [Decimal("-Inf"), Decimal("sNaN")]) == ["-inf.0", "+nan.0"]
    with pytest.raises(strobe.ConversionError, match="too many digits"):
        env["huge"] = Decimal("1e999999999")


def test_csv_agrees_with_python():
    chance, env = random.Random(4), Environment()
    for _ in range(300):
        delimiter, text = chance.choice(",;\t"), io.StringIO()
        rows = [
            ["".join(chance.choices('a é,;\t"\r\n', k=chance.randrange(4))) for _ in range(chance.randrange(1, 4))]
            for _ in range(chance.randrange(4))
        ]
        csv.writer(text, delimiter=delimiter).writerows(rows)
        assert env.call("list->csv", rows, delimiter) == text.getvalue()
        assert env.call("csv->list", text.getvalue(), delimiter) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("preamble", "delimiter"), [("", ","), ("", ";"), ("", "\t"), ("sep=:\n", ":")])
def test_files_as_spreadsheets_save_them(encoding, line_end, preamble, delimiter):
    text = (preamble + '"item"~price\nthé~"1,50 €"\n\n').replace("~", delimiter).replace("\n", line_end)
    env = Environment()
    env["saved"] = text.encode(encoding)
    assert env.eval("(csv->tables (open-input-bytevector saved))") == [{"item": "thé", "price": "1,50 €"}]


def test_scheme_loads_nothing_of_guest_python(python_output):
    assert python_output("""
        import sys, strobe

        strobe.Environment().eval('''(list (regexp-split "," "a,b") (csv->list "a") (string->json "1")
                                           (date->string (string->date "1 May 2024" "%d %b %Y") "%A"))''')
        print([name for name in sys.modules if name.startswith(("strobe.python_library", "strobe.borrowed"))])
    """) == ["[]"]
