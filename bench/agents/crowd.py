"""Prints the peak growth of a process with many conversations: `python -m bench.agents.crowd COUNT [FILE BUDGET]`."""

import re
import sys
from pathlib import Path

from bench.agents import strobe_shop
from bench.workloads import shop

CUSTOMERS_AT_ONCE = 100


def status(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def check(customer: int, answer: str | None) -> None:
    if answer != strobe_shop.as_text(shop.last_answer(customer)):
        raise AssertionError(f"customer {customer} got {answer}")


def weigh(count: int, store: str | None = None, budget: str | None = None) -> int:
    with strobe_shop.open_shop(store=store, memory_budget=budget and int(budget)) as society:
        before = status("VmRSS")
        for first in range(0, count, CUSTOMERS_AT_ONCE):
            customers = range(first, min(first + CUSTOMERS_AT_ONCE, count))
            script = [(customer, turn) for customer in customers for turn in shop.dialogue(customer)]
            check(customers[-1], strobe_shop.say_all(society, script)[-1])
        # With a store, most of these come back from it.
        for customer in range(0, count, CUSTOMERS_AT_ONCE):
            check(customer, strobe_shop.say(society, customer, ["ask"]))
        return status("VmHWM") - before


if __name__ == "__main__":
    print(weigh(int(sys.argv[1]), *sys.argv[2:]))
