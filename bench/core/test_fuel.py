"""The calls that get the most time out of a unit of fuel, among all procedures and predicates with hostile operands."""

from random import Random
from time import process_time

import pytest

from bench.report import duration
from tests.hardening.fuzz import fuzzer_of

SCREENING_FUEL, FUEL = 20_000, 2_000_000
PLAIN = {"procedures": ("list", ("1",)), "predicates": ("atom", ("atom",))}


def seconds(fuzzer, case, fuel):
    start = process_time()
    fuzzer.exhaust(*case, fuel)
    return process_time() - start


def dearest(fuzzer, rounds, suspects, seed=0):
    """Seconds for each unit, and the case, dearest first. A little fuel finds suspects, and much more tries them."""
    chance, worst = Random(seed), {}
    for _ in range(rounds * len(fuzzer.callees)):
        name, operands = case = fuzzer.make(chance)
        fuel = FUEL if fuzzer.attempt(case) is None else SCREENING_FUEL
        if not set(operands) <= set(fuzzer.ordinary):
            worst[name] = max(worst.get(name, (0,)), (seconds(fuzzer, case, fuel) / fuel, case))
    cases = [case for _, case in sorted(worst.values(), reverse=True)[:suspects]]
    return sorted(((seconds(fuzzer, case, FUEL) / FUEL, case) for case in cases), reverse=True)


@pytest.mark.parametrize("target", PLAIN)
def test_dearest_fuel(figure, full, target):
    fuzzer = fuzzer_of(target)
    plain = min(seconds(fuzzer, PLAIN[target], FUEL) for _ in range(5)) / FUEL
    cost, (name, _) = dearest(fuzzer, *((200, 100) if full else (10, 10)))[0]
    detail = f"`{name}` {duration(cost)}; `{PLAIN[target][0]}` {duration(plain)}"
    figure(f"Dearest unit of fuel among the {target}, time over a plain call's", cost / plain, "×", detail, at_most=10)
