"""Prolog against SWI-Prolog, optimised, on the same text: the classic programs, and a million facts.

STROBE_PROLOG_BENCH names a checkout of SWI-Prolog/bench, which has three of the classics and many other programs.
"""

import os
import re
import time
from pathlib import Path
from statistics import geometric_mean

import pytest

from bench.core.languages.prolog.conftest import mean_of
from bench.report import duration, rounded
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
PUBLIC_CLASSICS = ["boyer", "browse", "zebra"]
FOLDER = os.environ.get("STROBE_PROLOG_BENCH")
needs_suite = pytest.mark.skipif(not FOLDER, reason="needs STROBE_PROLOG_BENCH")

speed_ups = mean_of(len(CLASSICS) + len(PUBLIC_CLASSICS), "Ten classic Prolog programs", at_least=2)


def consulted(limits, program=PROGRAM):
    knowledge = Knowledge(Environment(limits))
    knowledge.consult(program.read_text(encoding="utf-8"))
    return knowledge


def answer(knowledge, goal):
    return knowledge.first(f'{goal}, Text is "" + Answer')["Text"]


def public_goals(full):
    """The file and goal of each program that the suite runs in any Prolog, repeated an eighth as often as it says."""
    listing = (Path(FOLDER) / "programs.pl").read_text(encoding="utf-8")
    conditional = re.findall(r"^program_condition\((\w+),", listing, flags=re.MULTILINE)
    return {
        name: (
            Path(FOLDER) / "programs" / f"{name}.pl",
            f"( between(1, {max(int(times) // (8 if full else 32), 1)}, _), \\+ top -> Answer = no ; Answer = yes )",
        )
        for name, times in re.findall(r"^program\((\w+),\s*(\d+)\)", listing, flags=re.MULTILINE)
        if name not in conditional
    }


@pytest.fixture
def classic(against_swi, speed_ups, figure):
    def run(name, program, goal):
        ours, theirs = against_swi(program, goal)
        speed_ups.append(theirs / ours)
        detail = f"{duration(ours)}; SWI {duration(theirs)}"
        figure(f"{name}, speed over SWI-Prolog's", theirs / ours, "×", detail, at_least=1)

    return run


@pytest.mark.parametrize("name", CLASSICS)
def test_classic(name, classic, full):
    classic(f"Prolog's {name}", PROGRAM, f"repeated({name}, {CLASSICS[name] // (1 if full else 4)}, Answer)")


@needs_suite
@pytest.mark.parametrize("name", PUBLIC_CLASSICS)
def test_public_classic(name, classic, full):
    classic(f"SWI-Prolog/bench's {name}", *public_goals(full)[name])


@needs_suite
def test_public_suite(swipl, figure, full):
    ratios = {}
    for name, (program, goal) in public_goals(full).items():
        knowledge, ours, theirs = consulted(Limits(fuel=None, memory=1 << 30), program), [], []
        for _ in range(3 if full else 1):
            (seconds,), expected = swipl(program, goal)
            start = time.perf_counter()
            assert [answer(knowledge, goal)] == expected == ["yes"]
            ours.append(time.perf_counter() - start)
            theirs.append(seconds)
        ratios[name] = min(theirs) / min(ours)
    worst = min(ratios, key=ratios.get)
    detail = f"geometric mean of {len(ratios)} programs; the least is {worst}, {rounded(ratios[worst])}×"
    figure("SWI-Prolog/bench, speed over SWI-Prolog's", geometric_mean(ratios.values()), "×", detail)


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
