"""Prolog against SWI-Prolog, optimised, on the same text: the classic programs, and a million facts."""

import time
from pathlib import Path
from statistics import geometric_mean

import pytest

from bench.report import duration
from strobe import Environment, Limits
from strobe.logic import Knowledge

PROGRAM = Path(__file__).parent / "classics.pl"
# How often to solve each in a full run.
CLASSICS = {
    "reverse": 10_000,
    "queens": 20,
    "zebra": 40,
    "tak": 20,
    "derivatives": 20_000,
    "quicksort": 4_000,
    "crypt": 400,
}


@pytest.fixture(scope="module")
def speed_ups(figure):
    found = []
    yield found
    if len(found) == len(CLASSICS):
        name = "Seven Prolog programs, speed over SWI-Prolog's"
        figure(name, geometric_mean(found), "×", "geometric mean", at_least=1, headline=True)


def consulted(limits=None):
    knowledge = Knowledge(Environment(limits))
    knowledge.consult(PROGRAM.read_text(encoding="utf-8"))
    return knowledge


def answer(knowledge, goal):
    return knowledge.first(f'{goal}, Text is "" + Answer')["Text"]


@pytest.mark.parametrize("name", CLASSICS)
def test_classic(name, against_swi, speed_ups, figure, full):
    ours, theirs = against_swi(PROGRAM, f"repeated({name}, {CLASSICS[name] // (1 if full else 4)}, Answer)")
    speed_ups.append(theirs / ours)
    figure(f"Prolog's {name}, speed over SWI-Prolog's", theirs / ours, "×", f"{duration(ours)}; SWI {duration(theirs)}")


def test_facts(swipl, figure, full):
    count = 1_000_000 if full else 100_000
    goals = {
        "Asserting {:,} facts": f"assert_links({count}, Answer)",
        "Finding each of {:,} by its first argument": f"find_links(1, {count}, Answer)",
        "Finding each of {:,} by its second argument": f"find_links(2, {count}, Answer)",
    }
    our_rounds, their_rounds = [], []
    for _ in range(5 if full else 2):
        seconds, expected = swipl(PROGRAM, *goals.values())
        their_rounds.append(seconds)
        our_rounds.append([])
        knowledge = consulted(Limits(fuel=None, memory=1 << 30))
        for goal, wanted in zip(goals.values(), expected, strict=True):
            start = time.perf_counter()
            found = answer(knowledge, goal)
            our_rounds[-1].append(time.perf_counter() - start)
            assert found == wanted
    for step, name in enumerate(goals):
        ours, theirs = (min(seconds[step] for seconds in rounds) for rounds in (our_rounds, their_rounds))
        detail = f"{duration(ours)}; SWI {duration(theirs)}"
        figure(f"{name.format(count)}, speed over SWI-Prolog's", theirs / ours, "×", detail, at_least=1)
