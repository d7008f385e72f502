"""
Programs that change a container while it is iterated, sorted, hashed or compared, or change a class that is in use.

Each must give the same log whether its objects are its own, inherited or restored, and with a collection at every
allocation. Where CPython's behaviour does not depend on its internals, the log must also be CPython's.
"""

from contextlib import contextmanager

from strobe import Environment, Limits, _core
from tests.hardening.fuzz.chance import Dice, Generated
from tests.hardening.fuzz.python_changes import FAMILIES, PRELUDE

LIMITS = Limits(fuel=20_000_000)


@contextmanager
def collecting_always():
    _core.set_stress(True)
    try:
        yield
    finally:
        _core.set_stress(False)


class Fuzzer(Generated):
    def __init__(self):
        self.base = Environment(language="python", limits=LIMITS)
        self.base.eval(PRELUDE)
        self.prelude = compile(PRELUDE, "<prelude>", "exec")

    def attempt(self, case):
        """Says whether the program was compared with CPython."""
        dice = Dice(case)
        setup, action, is_defined = dice.choice(FAMILIES)(dice)
        try:
            self.compare(setup, action, is_defined)
        except Exception as error:
            error.add_note(f"{setup}\n{action}")
            raise
        return is_defined

    def compare(self, setup, action, is_defined):
        action += "\nlog = repr(log)"
        own = self.base.fork()
        log = own.eval(f"{setup}\n{action}\nlog")
        assert "unsound" not in log
        if is_defined:
            names = {}
            exec(self.prelude, names)
            exec(f"{setup}\n{action}", names)
            assert log == names["log"], f"\n{log}\n{names['log']}"

        parent = self.base.fork()
        parent.eval(setup)
        assert parent.fork().eval(action + "\nlog") == log
        assert Environment.restore(parent.snapshot(base=self.base), base=self.base).eval(action + "\nlog") == log
        with collecting_always():
            assert self.base.fork().eval(f"{setup}\n{action}\nlog") == log
            assert parent.eval(action + "\nlog") == log
