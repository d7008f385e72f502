"""The shop with a store: durable turns and disk against LangGraph, and a crowd with and without one."""

import gc
import sys
from importlib.metadata import version
from itertools import count
from pathlib import Path

import pytest

from bench.agents import langgraph_shop, strobe_shop
from bench.agents.test_shop import Trade
from bench.conftest import module_output
from bench.report import rounded
from bench.timing import equals

BATCH = 100


def test_durable_shop(race, figure, peer, full, tmp_path):
    customers = 1000 if full else 100
    trade, numbers, files = Trade(customers), count(), {}

    def new_file(side):
        files[side] = tmp_path / f"{side}-{next(numbers)}.db"
        return files[side]

    def on_strobe():
        society = strobe_shop.open_shop(store=new_file("strobe"))
        batches = (trade.script[first : first + BATCH] for first in range(0, len(trade.script), BATCH))
        return society, [content for batch in batches for content in strobe_shop.say_all(society, batch)]

    def seconds_on_langgraph():
        answers, seconds = langgraph_shop.play(trade.script, new_file("langgraph"))
        equals(trade.answers)(answers)
        return seconds

    try:
        ours, theirs = map(trade.rate, race(on_strobe, seconds_on_langgraph, rounds=(1, 3), check=trade.check))
    finally:
        gc.unfreeze()
    for name in ("langgraph", "langgraph-checkpoint-sqlite"):
        peer(name, version(name))
    detail = f"{rounded(ours)} turns a second; LangGraph {rounded(theirs)}"
    name = f"Durable shop, batches of {BATCH}, keeping turns, speed over LangGraph's"
    figure(name, ours / theirs, "×", detail, at_least=100, headline=True)
    ours, theirs = (files[side].stat().st_size / customers for side in ("strobe", "langgraph"))
    figure("Shop conversation on disk after ten turns", ours, " B", f"LangGraph {rounded(theirs)} B", at_most=3000)


@pytest.fixture
def crowd(full):
    if not Path("/proc/self/status").exists():
        pytest.skip("resident size is read from /proc")
    return 1_000_000 if full else 20_000


def test_a_crowd_in_memory(figure, crowd):
    grown = module_output(sys.executable, "bench.agents.crowd", crowd)
    name = f"{crowd:,} shop conversations, no store"
    figure(name, grown / 1e6, " MB", "peak growth of resident size", at_most=2500 * crowd / 1e6)


def test_a_crowd_under_a_budget(figure, crowd, tmp_path):
    budget, file = 500 * crowd, tmp_path / "crowd.db"
    grown = module_output(sys.executable, "bench.agents.crowd", crowd, file, budget)
    detail = f"peak growth of resident size; the file has {rounded(file.stat().st_size / 1e6)} MB"
    file.unlink()
    name = f"{crowd:,} shop conversations, a store and a budget of {budget / 1e6:g} MB"
    figure(name, grown / 1e6, " MB", detail, at_most=budget / 1e6)
