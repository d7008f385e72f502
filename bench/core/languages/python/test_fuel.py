"""The Python calls and statements that get the most time out of a unit of fuel."""

from textwrap import indent
from time import process_time

import pytest

from bench.core.languages.python.dear_operations import OPERATIONS, SETUP
from bench.core.test_fuel import FUEL, dearest, seconds
from bench.report import duration
from strobe import Environment, Limits, OutOfFuel
from tests.hardening.fuzz import fuzzer_of

PLAIN = ("list", ("()",))


@pytest.fixture(scope="module")
def fuzzer():
    return fuzzer_of("python_builtins")


@pytest.fixture(scope="module")
def compare(figure, fuzzer):
    plain = min(seconds(fuzzer, PLAIN, FUEL) for _ in range(5)) / FUEL

    def add(among, cost, name):
        detail = f"{name} {duration(cost)}; `{PLAIN[0]}` {duration(plain)}"
        figure(f"Dearest unit of fuel among Python's {among}, time over a plain call's", cost / plain, "×", detail)

    return add


def unit_cost(base, once, repeated, fuel):
    """Seconds for each unit of an endless loop."""
    environment = base.fork()
    environment.eval(f"{once}\ndef repeat():\n while True:\n{indent(repeated, '  ')}")
    start = process_time()
    with pytest.raises(OutOfFuel):
        environment.eval("repeat()", limits=Limits(fuel=fuel))
    return (process_time() - start) / fuel


def test_dearest_call(compare, fuzzer, full):
    cost, (name, _) = dearest(fuzzer, *((100, 200) if full else (2, 20)))[0]
    compare("calls", cost, f"`{name}`")


def test_dearest_statement(compare, full):
    base = Environment(language="python", limits=Limits(fuel=None, memory=1 << 30))
    base["host"] = lambda value: None
    base.eval(SETUP)
    fuel = 20 * FUEL if full else FUEL
    compare("statements", *max((unit_cost(base, *operation, fuel), name) for name, operation in OPERATIONS.items()))
