"""The shop: many open conversations against autogen-core, at ten times as many, and what each weighs."""

import asyncio
import gc
from functools import partial
from importlib.metadata import version

import pytest

from bench.agents import autogen_shop, strobe_shop
from bench.report import rounded
from bench.timing import equals, timed
from bench.workloads import shop

TARGETS = {
    "`ask`": 70,
    "`ask` with guards and a transcript": 45,
    "`ask_async` with guards": 30,
    "`send` and `run` with guards": 30,
}


class Trade:
    """Every turn of `count` customers in the order that they are played, and the reference's answer to each."""

    def __init__(self, count):
        dialogues = [shop.dialogue(customer) for customer in range(count)]
        states = [shop.new_state() for _ in range(count)]
        self.script = [spoken for turns in zip(*dialogues, strict=True) for spoken in enumerate(turns)]
        self.count = count
        self.answers = [shop.step(states[customer], turn) for customer, turn in self.script]
        # Neither side should pay for Python's collector walking over the script.
        gc.collect()
        gc.freeze()

    # Each way returns its society, so that closing the conversations is not timed, as it is not for the peer.

    def by_ask(self):
        society = strobe_shop.open_shop()
        return society, strobe_shop.say_each(society, self.script)

    def by_guarded_ask(self):
        society = strobe_shop.open_shop(strobe_shop.GUARDS, transcript=1000)
        return society, strobe_shop.say_each(society, self.script)

    def by_ask_async(self):
        society = strobe_shop.open_shop(strobe_shop.GUARDS)
        return society, asyncio.run(strobe_shop.say_each_async(society, self.script))

    def by_queue(self):
        society = strobe_shop.open_shop(strobe_shop.GUARDS)
        return society, strobe_shop.send_and_run(society, self.script, self.count)

    def by_ask_in_python(self):
        society, say = strobe_shop.open_python_shop(), strobe_shop.say_in_python
        return society, [say(society, customer, turn) for customer, turn in self.script]

    def check(self, outcome, as_text=strobe_shop.as_text):
        society, contents = outcome
        society.close()
        wrong = [
            content
            for content, answer in zip(contents, self.answers, strict=True)
            if content.startswith("(failure") or (answer is not None and content != as_text(answer))
        ]
        assert wrong[:5] == []

    def seconds_on_autogen(self):
        answers, seconds = autogen_shop.play(self.script)
        equals(self.answers)(answers)
        gc.collect()
        return seconds

    def rate(self, seconds):
        return len(self.script) / seconds


@pytest.fixture
def count(full):
    yield 10_000 if full else 1_000
    gc.unfreeze()


def test_shop(race, figure, peer, count):
    peer("autogen-core", version("autogen-core"))
    trade = Trade(count)
    others = [timed(way, trade.check) for way in (trade.by_guarded_ask, trade.by_ask_async, trade.by_queue)]
    plain, theirs, *rest = map(
        trade.rate, race(trade.by_ask, trade.seconds_on_autogen, *others, rounds=(1, 5), check=trade.check)
    )
    for (way, target), ours in zip(TARGETS.items(), [plain, *rest], strict=True):
        name = f"Shop by {way}, {count:,} conversations, speed over autogen-core's"
        detail = f"{rounded(ours)} turns a second; autogen-core {rounded(theirs)}"
        figure(name, ours / theirs, "×", detail, at_least=target, headline=way == "`ask`")


def test_python_shop(race, figure, peer, count):
    peer("autogen-core", version("autogen-core"))
    trade = Trade(count)
    check = partial(trade.check, as_text=repr)
    ours, theirs = map(trade.rate, race(trade.by_ask_in_python, trade.seconds_on_autogen, rounds=(1, 5), check=check))
    name = f"Shop in guest Python by `ask`, {count:,} conversations, speed over autogen-core's"
    figure(name, ours / theirs, "×", f"{rounded(ours)} turns a second; autogen-core {rounded(theirs)}", at_least=30)


def test_shop_with_ten_times_the_conversations(race, figure, count):
    small, large = Trade(count), Trade(10 * count)
    # The small run is repeated, so that one noisy moment cannot flatter the ratio.
    small_runs = [timed(small.by_ask, small.check)] * 4
    large_seconds, *small_seconds = race(large.by_ask, *small_runs, rounds=(1, 3), check=large.check)
    at_large, at_small = large.rate(large_seconds), small.rate(min(small_seconds))
    detail = f"{rounded(at_large)} turns a second, against {rounded(at_small)}"
    figure(
        f"Shop, {10 * count:,} conversations, rate over {count:,}", 100 * at_large / at_small, "%", detail, at_least=70
    )


def test_conversation_size(footprint, figure):
    resident, traced = footprint("conversation", 10_000)
    detail = f"resident {rounded(resident)} B; tracemalloc {rounded(traced)} B"
    figure("Shop conversation after ten turns", max(resident, traced), " B", detail, at_most=1010, headline=True)


def test_python_conversation_size(footprint, figure):
    resident, traced = footprint("python-conversation", 10_000)
    detail = f"resident {rounded(resident)} B; tracemalloc {rounded(traced)} B"
    figure("Shop conversation in guest Python after ten turns", max(resident, traced), " B", detail, at_most=2000)
