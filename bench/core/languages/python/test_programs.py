"""Guest Python against CPython, pydantic-monty and PyPy, on the same text: five programs, and seven jobs on records."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from bench.core.languages.python import pythons
from bench.core.languages.python.pythons import STROBE
from bench.timing import equals
from bench.workloads import programs, records

PROGRAMS = {
    "fib(30)": 832040,
    "tak(24, 16, 8)": 9,
    "sum_to(5000000)": 12500002500000,
    "queens(9)": 352,
    "trees(32, 14)": 1048544,
}
# CPython 3.11 specialises a `while` loop only once its function has been called a few times.
WARM_UP = "for _ in range(20):\n    fib(4), tak(4, 3, 2), sum_to(4), queens(4), trees(4, 4)"
ORDERS = (2_000, 20_000)


@pytest.fixture(scope="module")
def load(pytestconfig, peer):
    """Loads a workload and a last line into Strobe and into each peer, where it stays until these tests end."""
    if not Path(cpython := pytestconfig.option.cpython).exists():
        pytest.skip(f"there is no {cpython}; name another with --cpython")
    loaders = {STROBE: pythons.in_strobe}
    for name, python in pythons.peers(cpython).items():
        peer(name, python.release)
        loaders[name] = python.load

    with ExitStack() as loaded:

        def load(workload, ending):
            program = Path(workload.__file__).read_text(encoding="utf-8") + ending
            return {name: loaded.enter_context(loader(program)) for name, loader in loaders.items()}

        yield load


@pytest.fixture(scope="module")
def with_programs(load):
    return load(programs, WARM_UP)


@pytest.fixture(scope="module")
def with_orders(load, full):
    return load(records, f"rows = orders({ORDERS[full]})")


@pytest.fixture(scope="module")
def rows(full):
    return records.orders(ORDERS[full])


@pytest.fixture(scope="module")
def results():
    return {programs: [], records: []}


@pytest.fixture
def compare(race):
    """Gives the best time of an expression under each implementation."""

    def run(sides, expression, expected):
        ours, *rivals = sides.values()
        check = equals(expected)

        def seconds(evaluate):
            result = evaluate(expression)
            check(result.value)
            return result.seconds

        times = race(lambda: ours(expression).value, *(partial(seconds, rival) for rival in rivals), check=check)
        return dict(zip(sides, times, strict=True))

    return run


@pytest.mark.parametrize("call", PROGRAMS)
def test_program(with_programs, compare, figure, results, call):
    results[programs].append(seconds := compare(with_programs, call, PROGRAMS[call]))
    figure(**vars(pythons.speed(f"`{call}`", seconds)))
    if len(results[programs]) == len(PROGRAMS):
        figure(**vars(pythons.mean_speed("Five programs in Python", results[programs], at_least=4, headline=True)))


@pytest.mark.parametrize("job", records.JOBS)
def test_job(with_orders, rows, compare, figure, results, job):
    results[records].append(seconds := compare(with_orders, f"{job.__name__}(rows)", job(rows)))
    figure(**vars(pythons.speed(f"`{job.__name__}`", seconds)))
    if len(results[records]) == len(records.JOBS):
        name = f"Seven jobs on {len(rows):,} orders"
        figure(**vars(pythons.mean_speed(name, results[records], at_least=1, headline=True)))
