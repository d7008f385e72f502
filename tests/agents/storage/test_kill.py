"""SIGKILL at seeded moments: no acknowledged turn is lost, and none is doubled by its retry."""

import os
import random
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

import strobe
from tests.agents.internals import store_of
from tests.agents.storage.logs import EVERY_KIND, HOARD, grow, orphans_of, survey
from tests.agents.storage.shop import tell
from tests.agents.storage.victim import PARTNERS, is_whole, open_society, play
from tests.store.steps import forks_with_threads, needs_fork


def test_a_killed_process_loses_and_doubles_nothing(location):
    moments, acknowledged, seen = random.Random(5), 0, set()
    # A process is slower to start with PostgreSQL's driver.
    for _ in range(20 if "://" in location else 100):
        command = [sys.executable, "-m", "tests.agents.storage.victim", location, str(acknowledged + 1)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[3]) as victim:
            try:
                lines = [victim.stdout.readline() for _ in range(moments.randint(1, 3))]
                time.sleep(moments.uniform(0, 0.02))
            finally:
                victim.kill()
            lines += victim.stdout.readlines()
        assert victim.returncode == -signal.SIGKILL
        acknowledged = max([acknowledged, *(int(line) for line in lines[1:] if line.endswith("\n"))])
        society, till, ledger = open_society(location)
        with society:
            totals = [till.environment(name)["total"] for name, _ in till.conversations()]
            assert set(totals) <= {acknowledged, acknowledged + 1}
            assert len(totals) == len(PARTNERS) or acknowledged == 0
            assert till.shared["turns"] == sum(totals)
            for name, _ in till.conversations()[:2]:
                assert all(is_whole(till.at(name, turn.number)) for turn in till.turns(name))
            seen |= survey(store_of(society))[1]

    society, till, ledger = open_society(location)
    with society:
        play(society, acknowledged + 1)
        society.run()
        assert till.shared["turns"] == ledger.environment("till")["entries"] == (acknowledged + 1) * len(PARTNERS)
        play(society, acknowledged + 2)
        assert (orphans_of(society), seen) == (set(), EVERY_KIND)


def is_killed_at(moment, location, source, call):
    """Makes the call in a process that kills itself just before or after one of its commits."""

    def commit(*arguments):
        die_if_due()
        real(*arguments)
        die_if_due()

    def die_if_due():
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return code != 0
    try:
        society, moments = strobe.Society(store=location, keep_turns=3), count()
        shop, real = society.agent("shop", source), store_of(society).commit
        store_of(society).commit = commit
        call(society, shop)
        os._exit(0)
    finally:
        os._exit(1)


def adopt_a_fork(society, shop):
    (branch := shop.environment("ann").fork()).eval("(hoard! 2 200)")
    shop.adopt("ann", branch)


# Each call, and what Ann's total and version are after it.
CALLS = {
    "compaction": (lambda society, shop: tell(society, "(hoard! 0 600)"), [26, 1]),
    "adoption of a fork": (adopt_a_fork, [26, 1]),
    "adoption of a kept turn": (lambda society, shop: shop.adopt("ann", shop.at("ann", 23)), [23, 1]),
    "upgrade": (lambda society, shop: shop.upgrade(), [25, 2]),
    "reset": (lambda society, shop: shop.reset("ann", carry=lambda old, new: new.eval("(hoard! 0 200)")), [1, 2]),
}


@needs_fork
@forks_with_threads
@pytest.mark.parametrize("name", CALLS)
def test_a_kill_at_any_commit_leaves_the_old_state_or_the_new(location, name):
    (call, after), newer, outcomes = CALLS[name], HOARD.replace("version 1", "version 2"), []
    # A kill just before a commit leaves what one just after the last does.
    for moment in (0, *range(1, 100, 2)):
        with strobe.Society(store=location, keep_turns=3) as society:
            society.agent("shop", HOARD)
            grow(society)
        was_killed = is_killed_at(moment, location, newer, call)
        with strobe.Society(store=location, keep_turns=3) as society:
            shop, had_orphans = society.agent("shop", newer), bool(orphans_of(society))
            outcomes.append((tell(society, "(list total version)"), had_orphans))
            assert all(shop.at("ann", turn.number)["total"] for turn in shop.turns("ann"))
            tell(society, "(add! 1)")
            assert orphans_of(society) == set()
            shop.close("ann")
        if not was_killed:
            break
    before = [([25, 1], False), *[([25, 1], True)] * (len(outcomes) - 3)]
    assert outcomes == [*before, (after, False), (after, False)]
    assert len(before) > 1 or name == "adoption of a kept turn"
