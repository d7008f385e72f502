"""Saving and restoring one shop conversation, against copying the same state as plain Python data."""

import copy
from pathlib import Path

from bench.report import duration
from bench.timing import equals, timed
from bench.workloads import shop
from strobe import Environment

CUSTOMER, COPIES = 7, 2_000


def test_snapshot(race, figure):
    base, state = Environment(), shop.new_state()
    base.eval((Path(__file__).parents[1] / "workloads" / "shop.scm").read_text(encoding="utf-8"))
    conversation = base.fork()
    for turn in shop.dialogue(CUSTOMER):
        conversation.eval(shop.as_message(turn)[1])
        shop.step(state, turn)

    def save_and_restore():
        for _ in range(COPIES):
            restored = Environment.restore(conversation.snapshot(base=base), base=base)
        return restored.call("offers")

    def deep_copy():
        for _ in range(COPIES):
            copied = copy.deepcopy(state)
        return shop.step(copied, ["ask"])

    check = equals(shop.last_answer(CUSTOMER))
    ours, python = race(save_and_restore, timed(deep_copy, check), check=check)
    size = len(conversation.snapshot(base=base))
    detail = f"{duration(ours / COPIES)} for {size} B; `copy.deepcopy` {duration(python / COPIES)}"
    figure("Snapshot and restore of a conversation, time over a deep copy", ours / python, "×", detail, at_most=3)
