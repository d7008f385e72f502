"""A damaged date or format of dates is refused, or is read and written as in CPython. Scheme and Prolog use it too."""

import re
import sys
from datetime import datetime, timedelta, timezone

from tests.hardening.fuzz.agreement import Agreement

DIRECTIVES = "aAbBcdfGHIjmMpSuUVwWxXyYz%"
FORMATS = [
    "%Y-%m-%dT%H:%M:%S.%f%z",
    "%a %d %b %y %I:%M %p",
    "%G-W%V-%u",
    "%Y %U %w",
    "%Y %W %A",
    "%j %B",
    "%c",
    "%x %X",
]
FORMATS += ["%Y%m%dT%H%M%S", "%H:%M:%S,%f", "%Y-%m-%d %H:%M%z"]
EXPANSIONS = {"%c": "%a%b%d%H%M%S%Y", "%x": "%m%d%y", "%X": "%H%M%S"}
WORDS = "0 00 1 12 24 29 31 53 60 61 366 0000 9999 Z + - : . T W PM Feb Sunday +23:59:59.999999 [UTC] ٣ ~Y"
# What the host's C library makes of any other directive is its own affair.
PORTABLE = re.compile(rf"(?:[^%\0\ud800-\udfff]|%[{DIRECTIVES}])*")


class Fuzzer(Agreement):
    PYTHON = """
from datetime import date, datetime, time
def run(text, format):
    found = outcome(datetime.strptime, text, format)
    shown = outcome(datetime(2024, 12, 30, 0, 5, 9, 70).strftime, format)
    others = [outcome(lambda: kind.fromisoformat(text).isoformat()) for kind in (date, datetime, time)]
    return f"raised {shown} {others}" if type(found) is str else (found.isoformat(), shown, others)
"""
    SCHEME = (
        "(lambda (text format) (date->string (string->date text format) format) 0)",
        "(lambda (text format) (date->string (string->date text)) 0)",
        '(lambda (text format) (date->string (make-date 1 1 1 9 0 0 "Europe/Paris") format) 0)',
    )
    PROLOG = ("ignore(parse_time(A, _)), format_time(atom(_), B, 1.0e9)",)
    FRAGMENTS = (
        *(f"%{each}" for each in DIRECTIVES + "ZFTDesC-_:E"),
        *WORDS.split(),
        " ",
    )

    def example(self, chance):
        zone = timezone(timedelta(minutes=chance.choice([0, 330, -60])))
        moment = datetime(chance.choice([1000, 1969, 2024, 9998]), 1, 1, tzinfo=zone)
        moment += timedelta(days=chance.choice([0, 59, 365, chance.random() * 365]))
        return moment.strftime(format := chance.choice(FORMATS)), format

    def is_defined(self, case):
        # CPython fails to compile a format that gives a field twice, and does not say so.
        fields = re.findall("%([^%])|%%", re.sub("%[cxX]", lambda found: EXPANSIONS[found[0]], case[1]))
        fields = list(filter(None, fields))
        if re.search(r"(?![0-9])\d", case[0]):
            return False  # CPython takes digits of other scripts in some fields only
        if sys.version_info < (3, 12) and {"G", "V"} & set(fields):
            return False  # 3.11 takes ISO weeks that do not exist, and an ISO year without one
        return PORTABLE.fullmatch(case[1]) and len(fields) == len(set(fields))
