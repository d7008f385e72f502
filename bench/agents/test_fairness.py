"""The latency of short turns beside a partner whose every turn loops until its fuel is gone."""

import asyncio
import gc
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from random import Random
from statistics import quantiles

import pytest

from bench.report import duration
from strobe import Limits, Message, Society

SLICE_FUEL = 200_000  # see "Time slices" in docs/scheduling.md
ORDERS, MEAN_GAP = 500, 0.002
SHOP = "(define total 0) (define (buy n) (set! total (+ total n)) total)"
ENDLESS = Message("order", sender="glutton", receiver="shop", content="(let loop () (loop))")


def order():
    return Message("order", sender="customer", receiver="shop", content="(buy 1)")


def check_exhausted(reply):
    assert reply.performative == "failure"
    assert "fuel" in reply.content


class Market:
    """A shop, a glutton that orders again as soon as it fails, and a customer whose orders are due at random times."""

    def __init__(self):
        self.society, self.latencies, self.exhausted = Society(), [], []
        self.society.agent("shop", SHOP)
        random, start = Random(0), time.perf_counter() + 0.02
        self.due = [start + offset for offset in accumulate(random.expovariate(1 / MEAN_GAP) for _ in range(ORDERS))]

    def receive(self, reply):
        """An order is timed from when it was due, so that a busy society cannot hide its delay by holding it back."""
        self.latencies.append(time.perf_counter() - self.due[len(self.latencies)])
        assert reply.content == str(len(self.latencies))

    def order_again(self, reply):
        self.exhausted.append(reply)
        return ENDLESS if time.perf_counter() < self.due[-1] + 0.1 else None

    def pauses(self):
        return (max(0, due - time.perf_counter()) for due in self.due)

    def queue_the_glutton(self):
        self.society.agent("customer", handler=self.receive)
        self.society.agent("glutton", handler=self.order_again)
        self.society.send(ENDLESS)

    def under_run(self):
        self.queue_the_glutton()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.society.run)
            for pause in self.pauses():
                if pause:
                    time.sleep(pause)
                self.society.send(order())
            running.result()
        self.society.run()

    async def under_run_async(self):
        self.queue_the_glutton()
        running = asyncio.create_task(self.society.run_async())
        for pause in self.pauses():
            if pause:
                await asyncio.sleep(pause)
            await self.society.send_async(order())
        await running
        await self.society.run_async()

    async def under_ask_async(self):
        async def gorge():
            while self.order_again(await self.society.ask_async(ENDLESS)):
                pass

        gorging = asyncio.create_task(gorge())
        for pause in self.pauses():
            if pause:
                await asyncio.sleep(pause)
            self.receive(await self.society.ask_async(order()))
        await gorging


def slice_seconds():
    """Of the glutton's turn when it has the society to itself."""
    society = Society()
    society.agent("shop", SHOP)
    society.send(ENDLESS)
    start = time.perf_counter()
    (reply,) = society.run()
    seconds = time.perf_counter() - start
    check_exhausted(reply)
    return seconds * SLICE_FUEL / Limits().fuel


def tail_and_median(call):
    gc.collect()
    market = Market()
    if (pending := getattr(market, f"under_{call}")()) is not None:
        asyncio.run(pending)
    assert len(market.latencies) == ORDERS
    assert market.exhausted
    for reply in market.exhausted:
        check_exhausted(reply)
    percentiles = quantiles(market.latencies, n=100)
    return percentiles[98], percentiles[49]


@pytest.mark.parametrize("call", ["run", "run_async", "ask_async"])
def test_short_turns(figure, full, call):
    slices, latencies = zip(*((slice_seconds(), tail_and_median(call)) for _ in range(7 if full else 1)), strict=True)
    one_slice, (tail, median) = min(slices), min(latencies)
    detail = f"{duration(tail)}; median {duration(median)}; a slice {duration(one_slice)}"
    name = f"Short turns beside an endless one under `{call}`, 99th percentile"
    figure(name, tail / one_slice, " slices", detail, at_most=5)
