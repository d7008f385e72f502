"""Random constraints have exactly the solutions that trying every value finds, and so have their residual goals."""

from contextlib import nullcontext

from strobe import Environment, LimitError, Limits
from strobe.logic import Knowledge
from tests.core.languages.prolog.test_constraints import BIG, Model
from tests.hardening.fuzz.chance import Dice, Generated
from tests.hardening.fuzz.python_mutations import collecting_always

LIMITS = Limits(fuel=3_000_000, memory=8 << 20, seconds=None)
SCALES = [1, 1, 1, 1, 7, 1 << 30, 1 << 59, (1 << 61) - 1, 1 << 62, BIG]
COPIED = "findall(_Vs, ({}, copy_term([A, B, C, D], _Vs, _Gs), maplist(call, _Gs), label(_Vs)), All)"
LABELED = "findall([A, B, C, D], ({}, labeling({}, [A, B, C, D])), All)"


class Fuzzer(Generated):
    def __init__(self):
        self.base = Knowledge(Environment(limits=LIMITS))
        self.base.consult(":- use_module(library(clpfd)).")

    def attempt(self, case):
        """Says whether there are solutions."""
        dice = Dice(case)
        model, roll = Model(0, dice.choice(SCALES)), dice.random()
        model.random = dice
        options = model.options()
        goals, expected = model.problem()
        query = COPIED.format(goals) if roll < 0.2 else LABELED.format(goals, options)
        try:
            with collecting_always() if roll > 0.97 else nullcontext():
                found = self.base.fork().first(query)["All"]
        except LimitError:
            return False
        assert sorted(found) == expected, query
        return bool(found)
