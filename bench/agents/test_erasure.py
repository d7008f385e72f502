"""Erasing one customer of a shop that has many."""

from time import perf_counter

import pytest

from bench.agents import strobe_shop
from bench.report import rounded
from bench.workloads import shop
from strobe import Society

BATCH = 1000


@pytest.mark.parametrize("crowd", [10_000, 100_000])
@pytest.mark.parametrize("is_stored", [False, True])
def test_erasing_a_customer(figure, full, tmp_path, crowd, is_stored):
    crowd, file, times = crowd if full else crowd // 100, tmp_path / "shop.db", []
    with Society(store=file if is_stored else None) as society:
        agent = society.agent("shop", strobe_shop.SOURCE)
        for first in range(0, crowd, BATCH):
            customers = range(first, min(first + BATCH, crowd))
            strobe_shop.say_all(society, [(each, turn) for each in customers for turn in shop.dialogue(each)])
        for customer in range(5):
            began = perf_counter()
            agent.erase(f"customer-{customer}")
            times.append(perf_counter() - began)
        assert len(agent.conversations()) == crowd - len(times)
    where, detail = "no store", "the median of five"
    if is_stored:
        where, detail = "SQLite", f"{detail}; the file has {rounded(file.stat().st_size / 1e6)} MB"
    figure(f"Erasing one of {crowd:,} shop conversations, {where}", 1000 * sorted(times)[2], " ms", detail)
