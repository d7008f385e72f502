"""
Random programs give the same answers run straight through as with a restore, fork, failed turn or paging between turns.

`python -m tests.core.snapshots.test_differential FIRST LAST` tries more seeds.
"""

import copy
import random
import sys
import tempfile
from operator import itemgetter
from pathlib import Path

import pytest

from strobe import Environment, EvalError, Message, Society, StrobeError, Suspended
from strobe.snapshots import base_digest, catalogue
from tests.core.snapshots.programs import RESUME, program

GRANTS = {"host": lambda number: number + 1}
BATCH = 100


def answer(environment, turn):
    try:
        value = environment.resume(7) if turn == RESUME else environment.eval(turn)
    except StrobeError as error:
        return type(error).__name__, error.message
    return value if isinstance(value, str | int | Suspended) else type(value).__name__


def built(turns):
    """The host function comes last, in a slight segment of its own."""
    base = Environment()
    for turn in turns:
        answer(base, turn)
    base["host"] = GRANTS["host"]
    return base


class Interruptions:
    """Each takes a conversation and some changes to leave no trace of, and returns the conversation to go on with."""

    def __init__(self, base, base_turns):
        self.base, self.base_turns = base, base_turns

    def nothing(self, environment, detour):
        return environment

    def whole(self, environment, detour):
        return Environment.restore(environment.snapshot(), grants=GRANTS)

    def deep_copy(self, environment, detour):
        return copy.deepcopy(environment)

    def difference(self, environment, detour):
        return Environment.restore(environment.snapshot(base=self.base), base=self.base, grants=GRANTS)

    def difference_from_restored_base(self, environment, detour):
        snapshot, self.base = environment.snapshot(base=self.base), self.whole(self.base, detour)
        return Environment.restore(snapshot, base=self.base, grants=GRANTS)

    def difference_from_rebuilt_base(self, environment, detour):
        """As a store does, it falls back on the saved base if the rebuilt one has another digest."""
        snapshot, rebuilt = environment.snapshot(base=self.base), built(self.base_turns)
        self.base = rebuilt if catalogue(rebuilt)[1] == base_digest(snapshot) else self.whole(self.base, detour)
        return Environment.restore(snapshot, base=self.base, grants=GRANTS)

    def difference_from_a_later_version(self, environment, detour):
        later = environment.fork()
        answer(later, detour)
        return Environment.restore(environment.snapshot(base=later), base=later, grants=GRANTS)

    def fork(self, environment, detour):
        child = environment.fork()
        answer(environment, detour)
        return child

    def being_forked(self, environment, detour):
        answer(environment.fork(), detour)
        return environment

    def failed_turn(self, environment, detour):
        with pytest.raises(EvalError):
            environment.eval(f"{detour} (raise 'stop)")
        return environment


WAYS = [name for name in vars(Interruptions) if not name.startswith("_")]


def check_interruptions(seed):
    base_turns, turns, detours = program(seed)
    straight = built(base_turns).fork()
    base, chance = built(base_turns), random.Random(seed)
    interruptions, environment, ways = Interruptions(base, base_turns), base.fork(), []
    for turn, detour in zip(turns, detours, strict=True):
        ways.append(chance.choice(WAYS))
        environment = getattr(interruptions, ways[-1])(environment, detour)
        assert answer(environment, turn) == answer(straight, turn), f"seed {seed}, after {ways}: {turn}"


def check_paging(seeds, path):
    """Two partners take the same turns by turns, so that each pushes the other out. Half way, the society restarts."""
    programs = {f"agent-{seed}": program(seed, suspends=False) for seed in seeds}

    def replies(society, part):
        found = []
        for name, (base_turns, _, _) in programs.items():
            society.agent(name, built(base_turns))
        for name, (_, turns, _) in programs.items():
            for turn in turns[part]:
                messages = [Message("order", sender=sender, receiver=name, content=turn) for sender in ("ann", "bob")]
                found += [(name, turn, society.ask(message).content) for message in messages]
        return found

    paged = []
    for part in (slice(None, 3), slice(3, None)):
        with Society(store=path, memory_budget=1) as society:
            paged += replies(society, part)
    with Society() as society:
        straight = replies(society, slice(None))
    for got, expected in zip(sorted(paged, key=itemgetter(0)), sorted(straight, key=itemgetter(0)), strict=True):
        assert got == expected, f"{got}, not {expected[-1]}"


@pytest.mark.heavy("thousands of turns")
@pytest.mark.parametrize("first", range(0, 600, BATCH))
def test_no_interruption_shows(first):
    for seed in range(first, first + BATCH):
        check_interruptions(seed)


def test_no_interruption_shows_in_a_few_programs_that_stress_can_afford():
    for seed in range(-5, 0):
        check_interruptions(seed)


@pytest.mark.heavy("thousands of turns")
@pytest.mark.parametrize("first", range(0, 200, BATCH))
def test_paging_does_not_show(first, tmp_path):
    check_paging(range(first, first + BATCH), tmp_path / "store.db")


def test_the_programs_mostly_run_without_error():
    answers = []
    for seed in range(20):
        base_turns, turns, _ = program(seed)
        environment = built(base_turns).fork()
        answers += [answer(environment, turn) for turn in turns]
    assert sum(isinstance(each, str) for each in answers) > 0.6 * len(answers)


if __name__ == "__main__":
    chosen = range(int(sys.argv[1]), int(sys.argv[2]))
    for each in chosen:
        check_interruptions(each)
    for start in range(0, len(chosen), BATCH):
        with tempfile.TemporaryDirectory() as folder:
            check_paging(chosen[start : start + BATCH], Path(folder, "store.db"))
    print(f"{len(chosen):,} programs agree when interrupted, and when paged")
