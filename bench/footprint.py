"""Prints the bytes that one of many things takes: `python -m bench.footprint THING COUNT resident|traced`.

Resident size counts every allocation, the core's own included. It needs a fresh process, where no freed memory
is waiting to be used again, and tracemalloc switched off.
"""

import gc
import mmap
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import strobe
from bench.agents import strobe_shop
from bench.workloads import shop

DEFINITIONS = {"scheme": "(define (f{0} x) (+ x {0}))", "python": "def f{0}(x): return x + {0}"}


def with_definitions(count: int, language: str = "scheme") -> strobe.Environment:
    env = strobe.Environment(limits=strobe.Limits(fuel=None, memory=None), language=language)
    env.eval("\n".join(map(DEFINITIONS[language].format, range(count))))
    return env


def resident() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def traced() -> int:
    gc.collect()
    if not tracemalloc.is_tracing():
        tracemalloc.start()
    return tracemalloc.get_traced_memory()[0]


def weigh_forks(count: int, gauge: Callable[[], int], language: str = "scheme") -> int:
    base = with_definitions(200, language)
    forks = [base] * count
    before = gauge()
    for index in range(count):
        forks[index] = base.fork()
    growth = gauge() - before
    if forks[-1].call("f199", 1) != 200:
        raise AssertionError("the last fork gave a wrong answer")
    return growth


def weigh_conversations(count: int, gauge: Callable[[], int], in_python: bool = False) -> int:
    society = strobe_shop.open_python_shop() if in_python else strobe_shop.open_shop()
    say, as_text = (strobe_shop.say_in_python, repr) if in_python else (strobe_shop.say, strobe_shop.as_text)
    # The first conversation pays for the machine and for compiling the library.
    for turn in shop.dialogue(count):
        say(society, count, turn)
    before = gauge()
    for index in range(len(shop.dialogue(0))):
        for customer in range(count):
            turn = shop.dialogue(customer)[index]
            answer = say(society, customer, turn)
            if index == len(shop.dialogue(0)) - 1 and answer != as_text(shop.last_answer(customer)):
                raise AssertionError(f"customer {customer} got {answer}")
    return gauge() - before


if __name__ == "__main__":
    weigh = {
        "fork": weigh_forks,
        "python-fork": partial(weigh_forks, language="python"),
        "conversation": weigh_conversations,
        "python-conversation": partial(weigh_conversations, in_python=True),
    }[sys.argv[1]]
    print(weigh(int(sys.argv[2]), {"resident": resident, "traced": traced}[sys.argv[3]]) / int(sys.argv[2]))
