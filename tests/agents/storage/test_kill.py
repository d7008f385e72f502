"""SIGKILL at seeded moments: no acknowledged turn is lost, and none is doubled by its retry."""

import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.agents.storage.victim import PARTNERS, open_society, play


def test_a_killed_process_loses_and_doubles_nothing(location):
    moments, acknowledged = random.Random(5), 0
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

    society, till, ledger = open_society(location)
    with society:
        play(society, acknowledged + 1)
        society.run()
        assert till.shared["turns"] == ledger.environment("till")["entries"] == (acknowledged + 1) * len(PARTNERS)
