"""The models that get the most time out of a unit of a guest's fuel, for every planner and way of calling it."""

from contextlib import suppress
from random import Random
from time import process_time

import pytest

from bench.core.test_fuel import FUEL, PLAIN, seconds
from bench.planning.dear_models import CALLS, calls, model
from bench.planning.runs import problems
from bench.report import duration
from strobe import Environment, Limits, StrobeError
from tests.hardening.fuzz import fuzzer_of

MOST_FUEL, SUSPECTS = 40_000_000, 10


@pytest.fixture(scope="module")
def compare(figure):
    fuzzer = fuzzer_of("procedures")
    plain = min(seconds(fuzzer, PLAIN["procedures"], FUEL) for _ in range(5)) / FUEL

    def add(among, cases):
        """A first run may also import a planner, so the dearest are run again."""
        suspects = sorted(cases, key=lambda name: unit_cost(*cases[name]))[-SUSPECTS:]
        cost, name = max((min(unit_cost(*cases[name]) for _ in range(2)), name) for name in suspects)
        detail = f"{name}: {duration(cost)}; `list` {duration(plain)}"
        name = f"Dearest unit of fuel among {len(cases):,} {among}, time over a plain call's"
        figure(name, cost / plain, "×", detail, at_most=10)

    return add


def unit_cost(source, domain, problem):
    """Seconds for each unit. A call that takes little fuel is repeated."""
    environment, fuel, start = Environment(), 0, process_time()
    environment["domain"], environment["problem"] = domain, problem
    while fuel < FUEL:
        with suppress(StrobeError):
            environment.eval(f"(and {source} #t)", limits=Limits(fuel=MOST_FUEL))
        fuel += environment.usage.fuel
    return (process_time() - start) / fuel


def test_dearest_model(compare, full):
    cases = [*calls().items()]
    cases = cases if full else Random(0).sample(cases, 12)
    compare("calls on extreme models", {name: (source, *model(shape, kind)) for name, (source, shape, kind) in cases})


def test_dearest_public_problem(compare, full):
    kinds = ("classical", "hierarchical", "conformant", "fond", "contingent")
    paths = [pair for kind in kinds for pair in problems(kind)[: None if full else 1]]
    source, cases = CALLS["find-plan"][0], {}
    for domain, problem in paths:
        cases[f"{problem.parent.name} {problem.stem}"] = source, domain.read_text("utf-8"), problem.read_text("utf-8")
    compare("public planning problems", cases)
