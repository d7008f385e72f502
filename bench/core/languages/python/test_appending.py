"""Building a text by appending a line each turn, or each time round a loop: what ten times as many cost."""

from time import process_time

import pytest

from bench.agents.test_growth import bytes_written
from bench.report import duration, rounded
from strobe import Environment, Limits, Message, Society

LINE = "a line of about forty characters, again\n"
SOURCE = f"""
class Desk: pass
line, log, desk, kept = {LINE!r}, "", Desk(), {{"log": ""}}
desk.log = ""
"""
TURNS = {
    "`log += line`": ("log += line", "log"),
    "`desk.log = desk.log + line`": ("desk.log = desk.log + line", "desk.log"),
    "`kept['log'] += line`, then its length and its end": (
        "kept['log'] += line; len(kept['log']), kept['log'][-80:]",
        "kept['log']",
    ),
}


def report(figure, name, counts, costs, shown):
    detail = " and ".join(f"{shown(cost)} for {count:,}" for count, cost in zip(counts, costs, strict=True))
    figure(name, costs[1] / costs[0], "×", detail, at_most=15)


def best_time(source, turns, place, lines):
    def run():
        environment = Environment(language="python", limits=Limits(fuel=None))
        environment.eval(SOURCE)
        began = process_time()
        for _ in range(turns):
            environment.eval(source)
        seconds = process_time() - began
        assert environment.eval(place) == LINE * lines
        return seconds

    return min(run() for _ in range(3))


@pytest.fixture
def counts(full):
    return (10_000, 100_000) if full else (2_000, 20_000)


@pytest.mark.parametrize("name", TURNS)
def test_a_line_each_turn(figure, counts, name):
    source, place = TURNS[name]
    times = [best_time(source, count, place, count) for count in counts]
    report(figure, f"{name}, time at ten times the turns", counts, times, duration)


def test_a_loop_in_one_turn(figure, counts):
    times = [best_time(f"for _ in range({count}): log += line", 1, "log", count) for count in counts]
    report(figure, "`log += line` in a loop, time at ten times the lines", counts, times, duration)


def test_a_line_each_stored_turn(figure, full, tmp_path):
    def costs(count):
        with Society(store=tmp_path / f"{count}.db") as society:
            agent = society.agent("scribe", SOURCE, language="python")
            began, before = process_time(), bytes_written()
            for _ in range(count):
                society.ask(Message("order", sender="ann", receiver="scribe", content="log += line"))
            spent = process_time() - began, bytes_written() - before
            assert agent.environment("ann")["log"] == LINE * count
        return spent

    counts = (2_000, 20_000) if full else (200, 2_000)
    times, written = zip(*map(costs, counts), strict=True)
    name = "`log += line` in a store, {} at ten times the turns"
    report(figure, name.format("processor time"), counts, times, duration)
    report(figure, name.format("bytes written"), counts, written, lambda size: f"{rounded(size / 1e6)} MB")
