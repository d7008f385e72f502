"""Crossing between the host and a Python guest, against pydantic-monty: a small snippet, and a host call."""

from functools import partial
from importlib.metadata import version
from itertools import count, islice

import pytest

from bench.core.languages.python.pythons import MONTY, monty_session
from bench.report import duration
from bench.timing import equals, timed
from strobe import Environment

# How many a round has, in Strobe and in Monty, whose every crossing is to another process.
SNIPPETS, CALLS = (10_000, 500), (100_000, 500)
ROUNDS = (3, 25)
SOURCE = """
def square(x):
    return x * x

def sum_calls(n):
    total = 0
    for i in range(1, n + 1):
        total += magnitude_of(-i)
    return total
"""


def magnitude_of(number):
    return -number if number < 0 else number


@pytest.fixture
def env():
    env = Environment(language="python")
    env["magnitude_of"] = magnitude_of
    env.eval(SOURCE)
    return env


@pytest.fixture
def monty(peer):
    peer(MONTY, f"(pydantic-monty) {version('pydantic-monty')}")
    with monty_session() as session:
        session.feed_run(SOURCE)
        yield session


@pytest.fixture
def compare(race, figure):
    def run(name, ours, theirs, counts, expected, at_least):
        """`ours` and `theirs` each take their count, and `expected` gives the answer for a count."""
        rival = timed(partial(theirs, counts[1]), equals(expected(counts[1])))
        times = race(partial(ours, counts[0]), rival, rounds=ROUNDS, check=equals(expected(counts[0])))
        ours, theirs = (seconds / number for seconds, number in zip(times, counts, strict=True))
        detail = f"{duration(ours)}; {MONTY} {duration(theirs)}"
        figure(f"{name}, speed over {MONTY}'s", theirs / ours, "×", detail, at_least=at_least)

    return run


def test_new_snippets(env, monty, compare):
    def side(evaluate, size):
        numbers = count()
        texts = iter([f"square({n} - {n - 3})" for n in islice(numbers, size * max(ROUNDS))])
        return lambda size: sum(map(evaluate, islice(texts, size)))

    ours, theirs = map(side, (env.eval, monty.feed_run), SNIPPETS)
    compare("A Python snippet not seen before", ours, theirs, SNIPPETS, lambda size: 9 * size, at_least=30)


def test_host_call(env, monty, compare):
    def theirs(size):
        return monty.feed_run(f"sum_calls({size})", external_lookup={"magnitude_of": magnitude_of})

    ours = partial(env.call, "sum_calls")
    compare("Host call from Python", ours, theirs, CALLS, lambda size: sum(range(size + 1)), at_least=500)
