"""
Random conversations in Python give the same answers run straight through as with a fork, a failed turn, a snapshot or a
replayed chain of deltas between any two turns.

`python -m tests.core.snapshots.test_python_model FIRST LAST` tries more seeds.
"""

import copy
import os
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from strobe import ConversionError, Environment, EvalError, Limits, Suspended, snapshots
from tests.core.languages.python import random_programs
from tests.core.snapshots.python_programs import RESUME, program
from tests.core.snapshots.test_chains import Log

ROOT = Path(__file__).parents[3]


def answer(environment, turn):
    try:
        return environment.resume(7) if turn == RESUME else environment.eval(turn)
    except EvalError as error:
        return "error", error.message
    except ConversionError:
        return "a value that contains itself"


def built(turns):
    base = Environment(language="python")
    for turn in turns:
        answer(base, turn)
    return base


def rebased(environment, old, new):
    """Returns the conversation on the new base, and the conflicts."""
    body, conflicts = snapshots.Rebase(snapshots.catalogue(old)[0], snapshots.catalogue(new)[0]).move(environment)
    return snapshots.replay([body], new, {}, Limits(), snapshots.turns_behind(environment))[0], conflicts


def check_snapshots(seed):
    base_turns, turns, detours = program(seed)
    straight, base, chance = built(base_turns).fork(), built(base_turns), random.Random(seed)
    environment, elsewhere = base.fork(), Environment.restore(base.snapshot())
    for turn, detour in zip(turns, detours, strict=True):
        before, way = environment, chance.choice(["whole", "copy", *["difference", "elsewhere", "fork", "failure"] * 3])
        if way == "whole":
            environment = Environment.restore(environment.snapshot())
        elif way == "copy":
            environment = copy.deepcopy(environment)
        elif way == "fork":
            environment = environment.fork()
            answer(before, detour)
        elif way == "failure":
            with pytest.raises(EvalError):
                environment.eval(f"{detour}\nraise ValueError")
        else:
            environment = Environment.restore(environment.snapshot(base=base), base=elsewhere)
            base, elsewhere = elsewhere, base
        assert answer(environment, turn) == answer(straight, turn), f"seed {seed}, {way}: {turn}"


def check_chain(seed):
    base_turns, turns, detours = program(seed)
    straight, log, chance = built(base_turns).fork(), Log(built(base_turns)), random.Random(seed)
    for turn, detour in zip(turns, detours, strict=True):
        if (draw := chance.random()) < 0.8:
            log.save()
        if draw < 0.15:
            log.reload()
        elif draw < 0.2:
            log.base = Environment.restore(log.base.snapshot())
            log.reload()
        elif draw < 0.25:
            log.checkpoint()
        elif draw < 0.35:
            log.take_back(detour)
        elif draw < 0.5:
            replayed, _ = log.replayed()
            assert not replayed.diff(log.environment), f"seed {seed}: {replayed.diff(log.environment)}"
            assert answer(replayed, turn) == answer(straight.fork(), turn), f"seed {seed}, replayed: {turn}"
        assert answer(log.environment, turn) == answer(straight, turn), f"seed {seed}: {turn}"


def check_rebase(seed):
    base_turns, turns, _ = program(seed, turns=12)
    straight, base, chance = built(base_turns).fork(), built(base_turns), random.Random(seed)
    environment = base.fork()
    for number, turn in enumerate(turns):
        if chance.random() < 0.2:
            old, base = base, built([*base_turns, f"a_new_name = [{number}]"])
            environment, conflicts = rebased(environment, old, base)
            assert (conflicts, environment["a_new_name"]) == ([], [number]), f"seed {seed}: {conflicts}"
        found, expected = [re.sub(r" at 0x\w+", "", str(answer(each, turn))) for each in (environment, straight)]
        assert found == expected or "id(each)" in turn, f"seed {seed}: {turn}"  # an upgrade may change an id


def check_control_flow(seed):
    """Every traced value of a program that stresses control flow is a pause, some of which go through a snapshot."""
    source = random_programs.program(seed).replace("print(log", "repr((log").replace("box.y)\n", "box.y))\n")
    pausing = "from strobe import suspend\n" + source.replace("log.append(value)", "log.append(value); suspend()", 1)
    expected, environment, chance = answer(built([]), source), built([]), random.Random(seed)
    found = answer(environment, pausing)
    while isinstance(found, Suspended):
        if chance.random() < 0.1:
            environment = Environment.restore(environment.snapshot())
        found = answer(environment, RESUME)
    assert found == expected, f"seed {seed}"


CHECKS = [check_snapshots, check_chain, check_rebase, check_control_flow]


@pytest.mark.heavy("thousands of turns")
@pytest.mark.parametrize("check", CHECKS)
def test_it_does_not_show(check):
    for seed in range(8):
        check(seed)


@pytest.mark.parametrize("check", CHECKS[:2])
def test_it_does_not_show_in_a_program_that_stress_can_afford(check):
    check(-1)


ELSEWHERE = """
import pickle, sys
from strobe import Environment, snapshots
from tests.core.snapshots.test_python_model import answer, built
first, base_turns, whole, difference, turns = pickle.load(sys.stdin.buffer)
if first:
    built([first])
base = Environment.restore(whole)
environment = Environment.restore(difference, base=base)
answers = [answer(environment, turn) for turn in turns]
pickle.dump((answers, snapshots.catalogue(built(base_turns))[1]), sys.stdout.buffer)
"""


@pytest.mark.parametrize("first", ["", "import typing, csv, re, asyncio, json, heapq, textwrap, enum"])
def test_another_process_goes_on_alike_and_gives_the_same_digest_whatever_it_has_loaded(first):
    base_turns, turns, _ = program(3, turns=40)
    base = built(base_turns)
    environment = base.fork()
    for turn in turns[:25]:
        answer(environment, turn)
    given = pickle.dumps((first, base_turns, base.snapshot(), environment.snapshot(base=base), turns[25:]))
    variables = {**os.environ, "PYTHONPATH": str(ROOT)}
    found = pickle.loads(subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=given, env=variables))
    assert found == ([answer(environment, turn) for turn in turns[25:]], snapshots.catalogue(base)[1])


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        for check in CHECKS:
            check(seed)
