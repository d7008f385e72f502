"""
One process of the long mode. libFuzzer keeps the cases that reach new code, and picks which to vary next. It never
edits a case's literal itself: the target does, and asks it to damage a part. So every checksum is good.
"""

import ctypes
import os
import signal
import sys
import traceback
from ast import literal_eval
from collections import Counter
from pathlib import Path
from time import process_time
from zlib import crc32

import atheris

from tests.hardening.fuzz import fuzzer_of
from tests.hardening.fuzz.chance import Chance
from tests.hardening.fuzz.workspace import Workspace

SLOW, STUCK = 10, 60  # seconds of CPU for one case, under the sanitizers
LONGEST_CASE = 1 << 17
KEPT_OF_A_KIND = 20
# The readers that are written in Python, whose coverage atheris takes from their bytecode.
INSTRUMENTED = {
    "acl": ("strobe.acl", "strobe.trees"),
    "pddl": ("strobe.planning.pddl", "strobe.planning.model"),
    "store": ("strobe.agents.storage", "strobe.agents.protocols"),
}


class GuidedChance(Chance):
    def scrambled(self, data):
        return atheris.Mutate(data, len(data) + 16)


class Run:
    def __init__(self, fuzzer, space, seconds):
        self.fuzzer, self.space, self.seconds = fuzzer, space, seconds
        self.totals, self.faults = space.totals(), Counter()
        self.counted_at = None  # until the old corpus has been read, which does not count

    def mutate(self, data, most, seed):
        self.count_time()
        chance = GuidedChance(seed)
        is_new = not data.strip() or chance.random() < (0.9 if self.totals["accepted"] < 300 else 0.15)
        case = self.fuzzer.make(chance) if is_new else self.fuzzer.vary(literal_eval(data.decode()), chance)
        mutant = ascii(case).encode()
        return mutant if len(mutant) <= most else data

    def count_time(self):
        now = process_time()
        self.counted_at = self.counted_at or now
        if now - self.counted_at > 1:
            self.totals["seconds"] += now - self.counted_at
            self.counted_at = now
            self.space.save_totals(self.totals)
            if self.totals["seconds"] >= self.seconds:
                os._exit(0)  # libFuzzer takes a usual exit for a crash

    def attempt(self, data):
        if not data.strip():
            return  # libFuzzer's first input
        try:
            outcome = "accepted" if timed_attempt(self.fuzzer, data) else "refused"
        except Exception as error:
            outcome = "faulty"
            self.keep(data, error)
        self.totals[outcome] += self.counted_at is not None

    def keep(self, data, error):
        place = traceback.extract_tb(error.__traceback__)[-1]
        kind = f"{type(error).__name__}-{place.name}-{place.lineno}"
        self.faults[kind] += 1
        if self.faults[kind] <= KEPT_OF_A_KIND:
            path = self.space.findings / f"{kind}-{crc32(data):08x}"
            path.write_bytes(data)
            print(path, traceback.format_exc(limit=-4)[-3000:], sep="\n", file=sys.stderr)


def timed_attempt(fuzzer, data):
    signal.setitimer(signal.ITIMER_PROF, STUCK)
    start = process_time()
    is_accepted = fuzzer.attempt(literal_eval(data.decode()))
    assert process_time() - start < SLOW, "too slow"
    return is_accepted


def load(target):
    prefixes = INSTRUMENTED.get(target, ())
    modules = (".".join(path.with_suffix("").parts) for path in Path("strobe").rglob("*.py"))
    others = [name for name in modules if not name.startswith(prefixes)]
    with atheris.instrument_imports(include=["strobe"], exclude=others):
        return fuzzer_of(target)


def main(target, folder, seconds, finding=None):
    space, fuzzer = Workspace(Path(folder), target), load(target)
    os.environ.pop("LD_PRELOAD", None)  # the symbolizer could not start with it
    # A case that is stuck becomes a crash, which libFuzzer saves, with the stack of the C code.
    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGPROF, libc.abort)
    if finding:
        timed_attempt(fuzzer, Path(finding).read_bytes())
        return
    run = Run(fuzzer, space, int(seconds))
    # libFuzzer's own timeout is in wall time, which a busy machine would exceed.
    options = ["-timeout=100000", "-rss_limit_mb=4096", f"-max_len={LONGEST_CASE}", "-len_control=0", "-reload=0"]
    options += ["-entropic=0"]  # which, with so many edges, would take half of the time
    options += ["-print_funcs=0", "-report_slow_units=100000", f"-artifact_prefix={space.findings}/", str(space.corpus)]
    atheris.Setup([target, *options], run.attempt, custom_mutator=run.mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
