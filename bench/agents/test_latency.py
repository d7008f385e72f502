"""What a society adds to a reply's time while thousands of conversations each await a slow host function."""

import asyncio
import gc
import statistics
import time

import strobe
from bench.report import rounded

HOST_SECONDS = 1.0
TURNS_EACH = 3
SOURCE = "(define total 0) (define (buy item) (set! total (+ total (price item))) total)"


async def price(item):
    await asyncio.sleep(HOST_SECONDS)
    return item


def on_strobe():
    society = strobe.Society()
    society.agent("shop", SOURCE, grants={"price": price})

    async def buy(customer, item):
        order = strobe.Message("order", sender=f"customer-{customer}", receiver="shop", content=f"(buy {item})")
        return int((await society.ask_async(order)).content)

    return buy


def on_asyncio():
    totals = {}

    async def buy(customer, item):
        totals[customer] = totals.get(customer, 0) + await price(item)
        return totals[customer]

    return buy


async def delays(buy, count):
    """Each reply's time beyond the host function's own. First turns are spread evenly over one such time.

    A first turn is timed from when it was due, so a busy event loop cannot hide its backlog by starting it late.
    """
    found, start = [], time.perf_counter() + 0.25

    async def converse(customer):
        asked = start + HOST_SECONDS * customer / count
        await asyncio.sleep(asked - time.perf_counter())
        for turn in range(1, TURNS_EACH + 1):
            assert await buy(customer, customer) == turn * customer
            answered = time.perf_counter()
            found.append(answered - asked - HOST_SECONDS)
            asked = answered

    await asyncio.gather(*map(converse, range(count)))
    return found


def median_and_tail(buy, count):
    gc.collect()
    percentiles = statistics.quantiles(asyncio.run(delays(buy, count)), n=100)
    return 1000 * percentiles[49], 1000 * percentiles[98]


def test_latency_beside_slow_host_functions(benchmark, figure, full):
    count = 10_000 if full else 1_000
    # Python's collector should not walk over what other benchmarks left.
    gc.collect()
    gc.freeze()
    try:
        _, floor = median_and_tail(on_asyncio(), count)
        median, tail = benchmark.pedantic(lambda: median_and_tail(on_strobe(), count), rounds=1)
    finally:
        gc.unfreeze()
    detail = f"median {rounded(median)} ms; 99th percentile of asyncio alone {rounded(floor)} ms"
    name = f"Latency added to a {HOST_SECONDS:g} s host call, {count:,} conversations waiting, 99th percentile"
    figure(name, tail, " ms", detail, at_most=30)
