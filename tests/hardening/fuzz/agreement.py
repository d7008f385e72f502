"""What the fuzzers of regular expressions, formats and data have in common: CPython says what is right."""

import sys
import warnings
from contextlib import suppress
from zlib import crc32

from strobe import Environment, LimitError, Limits, StrobeError
from strobe.logic import Knowledge
from tests.hardening.fuzz.mangling import replaced, varied

LIMITS = Limits(fuel=300_000, memory=4 << 20, seconds=None)
# Guests run Python 3.12, and later versions accept other patterns and formats.
IS_HOST_ALIKE = sys.version_info < (3, 13)
OUTCOME = """
def outcome(function, *operands, **options):
    try:
        return function(*operands, **options)
    except Exception as error:
        return "raised " + type(error).__name__
def results(*case):
    found = run(*case)
    return ascii(found), not (type(found) is str and found.startswith("raised "))
"""


class Agreement:
    """
    A case is a tuple of operands, whose texts are what gets damaged. `PYTHON` defines `run` of them, which gives the
    `outcome` of one use or of several. Each of `SCHEME` and `PROLOG` takes them too, and need only end in good order.
    """

    PYTHON, SCHEME, PROLOG, FRAGMENTS = "", (), (), ()

    def __init__(self):
        self.guest, self.host = Environment(language="python", limits=LIMITS), {}
        self.guest.eval(self.PYTHON + OUTCOME, limits=Limits())
        exec(self.PYTHON + OUTCOME, self.host)
        self.scheme = Environment(limits=LIMITS)
        for number, source in enumerate(self.SCHEME):
            self.scheme.eval(f"(define use-{number} {source})")
        self.prolog = Knowledge(Environment(limits=LIMITS))

    def make(self, chance):
        case = self.example(chance)
        return self.vary(case, chance) if chance.random() < 0.5 else case

    def vary(self, case, chance):
        other = self.example(chance)
        place = chance.choice([*range(len(case)), 0, 0])
        if type(case[place]) is not str or chance.random() < 0.1:
            return replaced(case, place, other[place])
        return replaced(case, place, varied(case[place], chance, self.FRAGMENTS, [other[place]], ""))

    def is_defined(self, case):
        """Says whether the case keeps clear of the known departures from CPython."""
        return True

    def use_in_other_languages(self, case):
        for number in range(len(self.SCHEME)):
            with suppress(StrobeError):
                self.scheme.fork().call(f"use-{number}", *case)
        texts = dict(zip("AB", (each for each in case if type(each) is str), strict=False))
        for goal in self.PROLOG:
            with suppress(StrobeError):
                self.prolog.fork().holds(goal, **texts)

    def attempt(self, case):
        if crc32(ascii(case).encode()) % 4 == 0:  # these take most of the time, and much of their code is the same
            self.use_in_other_languages(case)
        try:
            found, is_accepted = self.guest.fork().call("results", *case)
        except LimitError:
            return False  # and CPython, which has no limits, might never end
        if IS_HOST_ALIKE and self.is_defined(case):
            with warnings.catch_warnings(action="ignore"):
                expected, _ = self.host["results"](*case)
            assert found == expected or "RecursionError" in found + expected, f"\n{found:.900}\n{expected:.900}"
        return is_accepted
