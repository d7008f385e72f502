"""Stored conversations that are large or that grow: what a turn costs, what others feel of it, and an upgrade."""

import asyncio
import gc
import sqlite3
from contextlib import closing
from importlib.metadata import version
from operator import add
from time import perf_counter
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from bench.agents import strobe_shop
from bench.disk import bytes_written
from bench.report import rounded
from bench.workloads import shop
from strobe import Message, Society
from strobe.agents.storage.encoding import CONVERSATION, name_of
from strobe.agents.storage.reader import StoredLog
from strobe.environment import memory_of
from strobe.store import open_store
from strobe.store.records import Key

LEDGER = """
(define ledger (make-hash-table))
(define (fill! count) (do ((i 0 (+ i 1))) ((= i count)) (hash-table-set! ledger i (list i "a note"))))
(define (note! key amount) (hash-table-set! ledger key (list amount (string-copy "another"))) amount)
"""
RECORDS = """
(define records '())
(define (record! n) (set! records (cons (list n (string-append "item " (number->string n)) 2.5) records)) n)
"""
BYTES_PER_ENTRY = 111
SMALL = 100_000
BATCH = 100


def order(content, sender="big"):
    return Message("order", sender=sender, receiver="ledger", content=content)


class Ledger:
    """A stored conversation whose table holds about so many bytes, and turns that each replace one entry."""

    def __init__(self, society, file, size):
        self.file, self.entries, self.turns = file, size // BYTES_PER_ENTRY, 0
        agent = society.agent("ledger", LEDGER)
        assert society.ask(order(f"(fill! {self.entries}) 1")).content == "1"
        self.size = memory_of(agent.environment("big"))

    def next_order(self):
        self.turns += 1
        return order(f"(note! {self.turns * 7919 % self.entries} {self.turns})")

    def checkpoint(self):
        """The number of the turn that last wrote the whole state."""
        with closing(open_store(self.file, create=False)) as store:
            record = store.read(Key(CONVERSATION, "ledger", "big", name_of(None)))
            return StoredLog(record, store.read).head.runs[-1].first


@pytest.fixture
def large(full):
    return 50_000_000 if full else 2_000_000


def test_a_turn_at_two_sizes(figure, large, tmp_path):
    """Blocks of turns alternate between the two, from one checkpoint of the large one to its next."""
    files = [tmp_path / "small.db", tmp_path / "large.db"]
    seconds, written = [0, 0], [0, 0]
    with Society(store=files[0]) as first, Society(store=files[1]) as second:
        ledgers = [Ledger(first, files[0], SMALL), Ledger(second, files[1], large)]
        start = ledgers[1].checkpoint()
        while ledgers[1].checkpoint() == start:
            for side, (society, ledger) in enumerate(zip((first, second), ledgers, strict=True)):
                began, before = perf_counter(), bytes_written()
                for _ in range(BATCH):
                    assert society.ask(ledger.next_order()).value == ledger.turns
                seconds[side] += perf_counter() - began
                written[side] += bytes_written() - before
    turns, name = ledgers[1].turns, f"A stored turn at {large / 1e6:g} MB of state, over one at {SMALL / 1e3:g} kB"
    detail = " and ".join(f"{rounded(1e6 * each / turns)} µs" for each in reversed(seconds))
    figure(f"{name}: time", seconds[1] / seconds[0], "×", f"{detail}, over {turns:,} turns", at_most=2)
    detail = " and ".join(f"{rounded(each / turns / 1e3)} kB" for each in reversed(written))
    figure(f"{name}: bytes written", written[1] / written[0], "×", detail, at_most=2)
    size, held = files[1].stat().st_size, ledgers[1].size
    detail = f"{rounded(size / 1e6)} MB and {rounded(held / 1e6)} MB"
    figure("Its file just after a compaction, over its memory", size / held, "×", detail)


def test_a_small_caller_beside_a_large_conversation(figure, large, tmp_path):
    async def small_calls(society, is_done):
        """One falls due every 2 ms, and is timed from then."""
        latencies, due = [], perf_counter()
        while not is_done(len(latencies)):
            due = max(due + 0.002, perf_counter())
            await asyncio.sleep(due - perf_counter())
            assert (await society.ask_async(order(f"(note! 0 {len(latencies)})", "small"))).value == len(latencies)
            latencies.append(perf_counter() - due)
        return sorted(latencies)

    async def large_calls(society, ledger):
        start = ledger.checkpoint()
        while await asyncio.to_thread(ledger.checkpoint) == start:
            for _ in range(10 * BATCH):
                assert (await society.ask_async(ledger.next_order())).value == ledger.turns

    async def play(society, ledger):
        busy = asyncio.create_task(large_calls(society, ledger))
        beside = await small_calls(society, lambda _: busy.done())
        await busy
        return beside, await small_calls(society, lambda count: count == len(beside))

    with Society(store=(file := tmp_path / "ledger.db")) as society:
        beside, alone = asyncio.run(play(society, Ledger(society, file, large)))
    ours, own = (each[len(each) * 99 // 100] for each in (beside, alone))
    detail = f"{rounded(1e3 * ours)} ms and {rounded(1e3 * own)} ms"
    detail += f"; the worst of {len(beside):,} is {rounded(1e3 * beside[-1])} ms"
    name = f"A small caller's 99th percentile beside a busy {large / 1e6:g} MB conversation, over its own alone"
    figure(name, ours / own, "×", detail, at_most=3)


class Records(TypedDict):
    number: int
    records: Annotated[list, add]


def test_a_state_that_grows(figure, peer, full, tmp_path):
    turns, ours, theirs = 10_000 if full else 200, tmp_path / "strobe.db", tmp_path / "langgraph.db"
    with Society(store=ours) as society:
        agent, began = society.agent("ledger", RECORDS), perf_counter()
        for number in range(turns):
            assert society.ask(order(f"(record! {number})")).value == number
        seconds, records = perf_counter() - began, agent.environment("big")["records"]
    with closing(sqlite3.connect(theirs, check_same_thread=False)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        graph = StateGraph(Records).add_node(
            "record", lambda state: {"records": [[n := state["number"], f"item {n}", 2.5]]}
        )
        graph, began = graph.add_edge(START, "record").compile(SqliteSaver(connection)), perf_counter()
        for number in range(turns):
            state = graph.invoke({"number": number}, {"configurable": {"thread_id": "big"}}, durability="exit")
        peer_seconds = perf_counter() - began
    assert records[::-1] == state["records"]
    for name in ("langgraph", "langgraph-checkpoint-sqlite"):
        peer(name, version(name))
    name, sizes = f"A record a turn for {turns:,} turns, LangGraph's", [file.stat().st_size for file in (ours, theirs)]
    theirs.unlink()
    figure(
        f"{name} time over Strobe's", peer_seconds / seconds, "×", f"{rounded(peer_seconds)} s and {rounded(seconds)} s"
    )
    detail = f"{rounded(sizes[1] / 1e6)} MB, which keeps every turn, and {rounded(sizes[0] / 1e6)} MB"
    figure(f"{name} disk over Strobe's", sizes[1] / sizes[0], "×", detail)


def test_an_upgrade(figure, full, tmp_path):
    """Each side starts as after a restart, on a copy of one store."""
    count, files = 10_000 if full else 300, [tmp_path / "upgraded.db", tmp_path / "asked.db"]
    batches = [range(first, first + BATCH) for first in range(0, count, BATCH)]
    with strobe_shop.open_shop(store=files[0]) as society:
        for batch in batches:
            strobe_shop.say_all(society, [(each, turn) for each in batch for turn in shop.dialogue(each)])
    stored, times = files[0].read_bytes(), [[], []]
    # The first two turns of a dialogue change the state.
    scripts = [[(each, shop.dialogue(each)[turn]) for each in batch] for turn in (0, 1) for batch in batches]
    for _ in range(3 if full else 1):
        for file in files:
            file.write_bytes(stored)
        gc.collect()
        with Society(store=files[0]) as society:
            agent, began = society.agent("shop", f"(define edition 2) {strobe_shop.SOURCE}"), perf_counter()
            report = agent.upgrade()
            times[0].append(perf_counter() - began)
            assert (len(report.upgraded), agent.environment("customer-1")["edition"]) == (count, 2)
        gc.collect()
        with strobe_shop.open_shop(store=files[1]) as society:
            began = perf_counter()
            contents = [content for script in scripts for content in strobe_shop.say_all(society, script)]
            times[1].append(perf_counter() - began)
            assert not any(content.startswith("(failure") for content in contents)
    upgrading, asking = map(min, times)
    name = f"`upgrade` of {count:,} shop conversations, time over two turns of each in batches of {BATCH}"
    figure(name, upgrading / asking, "×", f"{rounded(upgrading)} s and {rounded(asking)} s", at_most=1)
