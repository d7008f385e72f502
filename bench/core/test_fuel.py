"""The calls that get the most time out of a unit of fuel, among all procedures and predicates with hostile operands."""

from random import Random
from time import process_time

import pytest

from bench.core.dear_goals import GOALS, PROGRAM
from bench.report import duration
from strobe import Limits, OutOfFuel
from strobe.logic import Knowledge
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


def goal_cost(base, setup, goal, fuel):
    """Seconds for each unit of the set-up and then an endless loop, which the set-up must reach."""
    kb, reached = base.fork(limits=Limits(fuel=fuel, memory=1 << 30)), []
    kb.environment["reached"] = lambda: reached.append(True)
    start = process_time()
    with pytest.raises(OutOfFuel):
        kb.holds(f"{setup}, reached, repeat, ({goal}), fail")
    assert reached
    return (process_time() - start) / fuel


def test_dearest_goal(figure, full):
    plain = min(seconds(fuzzer, PLAIN["predicates"], FUEL) for fuzzer in [fuzzer_of("predicates")] * 5) / FUEL
    (base := Knowledge()).consult(PROGRAM)
    names = GOALS if full else Random(0).sample([*GOALS], 4)
    cost, name = max((goal_cost(base, *GOALS[name], 20 * FUEL), name) for name in names)
    detail = f"{name} {duration(cost)}; `atom` {duration(plain)}"
    figure(
        "Dearest unit of fuel among goals on large problems, time over a plain call's",
        cost / plain,
        "×",
        detail,
        at_most=10,
    )
