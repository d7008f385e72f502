"""Long turns in separate environments on two threads, against one thread. Two processes show what the cores allow."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import strobe
from bench.report import duration
from bench.timing import equals, timed

SOURCE = (Path(__file__).parents[1] / "workloads" / "programs.scm").read_text(encoding="utf-8")
TURN, ANSWER, TURNS = "(+ (fib 30) (trees 32 14))", 832040 + 1048544, 2


def take_turns(_):
    env = strobe.Environment()
    env.eval(SOURCE)
    return [env.eval(TURN) for _ in range(TURNS)]


def test_two_threads(race, figure):
    def side(pool):
        return lambda: list(pool.map(take_turns, range(2)))

    check = equals([[ANSWER] * TURNS] * 2)
    with (
        ThreadPoolExecutor(2) as two,
        ThreadPoolExecutor(1) as one,
        ProcessPoolExecutor(2, get_context("spawn")) as apart,
    ):
        together, alone, processes = race(
            side(two), timed(side(one), check), timed(side(apart), check), rounds=(2, 15), check=check
        )
    detail = f"{duration(together)}; one thread {duration(alone)}; two processes {alone / processes:.3g}×"
    figure("Long turns on two threads, speed over one thread's", alone / together, "×", detail, at_least=1.7)
