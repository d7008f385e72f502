"""Runs that overlap on one thread."""

import asyncio
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

import strobe
from strobe.integrations.langgraph import Interpreter, heads, missed, runs
from tests.integrations.test_langgraph import SHOP, Chat, calls, fanned_out, graph_of, result, thread
from tests.integrations.test_langgraph import patient_siblings as patient_siblings
from tests.integrations.test_langgraph import saver as saver

PATIENCE = 60
WAYS = ["node", "tool", "siblings", "tasks", "subgraph", "own node"]


def build(way, interpreter, saver, is_async=False):
    def own_node(state):
        environment = interpreter.load(state)
        environment.eval(state["source"])
        return interpreter.save(environment)

    async def own_node_async(state):
        environment = await interpreter.load_async(state)
        await environment.eval_async(state["source"])
        return interpreter.save(environment)

    own = own_node_async if is_async else own_node
    node, tools = interpreter.node_async if is_async else interpreter.node, ToolNode([interpreter.tool])
    if way == "tasks":
        return fanned_out(tools, saver)
    inner = StateGraph(Chat).add_node("it", node).add_edge(START, "it").compile()
    return graph_of({"node": node, "subgraph": inner, "own node": own}.get(way, tools), saver, Chat)


def given(way, source):
    return {"source": source, **(calls(source, "0") if way in ("siblings", "tasks") else calls(source))}


class Hold:
    """Stops the first run that passes it, until the block `while_held` has ended."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, _state=None):
        if not self.reached.is_set():
            self.reached.set()
            assert self.released.wait(PATIENCE)

    def overlap(self, held, meanwhile):
        """Returns what `held` returns."""
        with ThreadPoolExecutor() as threads:
            first = threads.submit(held)
            try:
                assert self.reached.wait(PATIENCE)
                meanwhile()
            finally:
                self.released.set()
            return first.result()


@pytest.mark.parametrize("way", WAYS)
def test_of_two_programs_at_once_the_later_to_end_is_told(way, saver):
    interpreter = Interpreter(SHOP, grants={"hold": (hold := Hold())})
    graph = build(way, interpreter, saver)

    def run(source):
        return graph.invoke(given(way, source), thread())

    with pytest.raises(strobe.Conflict, match="run it again"):
        hold.overlap(lambda: run("(add! 1) (hold)"), lambda: run("(add! 10)"))
    assert interpreter.load(graph.get_state(thread()))["total"] == 10
    assert interpreter.load(run("(add! 1)"))["total"] == 11


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("is_stored", [False, True])
def test_async_runs_keep_exactly_what_they_acknowledge(way, is_stored, tmp_path):
    interpreter = Interpreter(SHOP, grants={"pause": lambda: asyncio.sleep(0.01)})

    async def rush():
        async with AsyncExitStack() as stack:
            stored = AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db"))
            graph = build(
                way, interpreter, await stack.enter_async_context(stored) if is_stored else InMemorySaver(), True
            )
            ends = []
            for _ in range(3):
                started = [graph.ainvoke(given(way, "(pause) (add! 1)"), thread()) for _ in range(4)]
                ends += await asyncio.gather(*started, return_exceptions=True)
            return ends, interpreter.load(await graph.aget_state(thread()))["total"]

    ends, total = asyncio.run(rush())
    assert {type(each) for each in ends} <= {dict, strobe.Conflict}
    assert total == sum(isinstance(each, dict) for each in ends) >= 3


@pytest.mark.parametrize("is_stored", [False, True])
def test_runs_that_follow_each_other_closely_keep_exactly_what_they_acknowledge(is_stored, tmp_path):
    """Here a run often loads a checkpoint of another that is itself behind."""
    interpreter, kept = Interpreter(SHOP), []

    async def add_often(graph):
        for _ in range(10):
            with suppress(strobe.Conflict):
                kept.append(int((await graph.ainvoke({"source": "(add! 1)"}, thread()))["result"]))

    async def rush():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as stored:
            graph = graph_of(interpreter.node_async, stored if is_stored else InMemorySaver())
            await asyncio.gather(*(add_often(graph) for _ in range(4)))
            return interpreter.load(await graph.aget_state(thread()))["total"]

    total = asyncio.run(rush())
    assert sorted(kept) == list(range(1, total + 1))


@pytest.mark.parametrize("way", ["node", "subgraph"])
@pytest.mark.parametrize("order", [("hold", "it"), ("it", "hold")])
@pytest.mark.parametrize(("source", "total"), [("(add! 1)", 11), ("total", 10), ("(add! 1) (car 1)", 10)])
def test_a_run_that_is_overtaken_in_another_node_loses_nothing(way, order, source, total, saver):
    interpreter, hold = Interpreter(SHOP), Hold()
    nodes = {"hold": hold, "it": interpreter.node if way == "node" else build("node", interpreter, None)}
    graph = (
        StateGraph(Chat).add_sequence([(name, nodes[name]) for name in order]).add_edge(START, order[0]).compile(saver)
    )
    hold.overlap(lambda: result(graph, source), lambda: result(graph, "(add! 10)"))
    assert interpreter.load(graph.get_state(thread()))["total"] == total


def test_a_change_back_to_the_outdated_state_is_a_change():
    interpreter, hold = Interpreter("(define lamp (vector #f))"), Hold()
    nodes = [("hold", lambda state: hold() if "slow" in state["source"] else None), ("it", interpreter.node)]
    graph = StateGraph(Chat).add_sequence(nodes).add_edge(START, "hold").compile(InMemorySaver())
    switch = "(vector-set! lamp 0 (not (vector-ref lamp 0)))"
    result(graph, switch)
    hold.overlap(lambda: result(graph, f"{switch} ; slow"), lambda: result(graph, switch))
    assert result(graph, "lamp") == "#(#t)"


@pytest.mark.parametrize("way", ["node", "own node"])
@pytest.mark.parametrize("is_async", [False, True])
def test_a_run_that_begins_while_a_change_is_being_saved_sees_it(way, is_async, monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", PATIENCE)
    hold, interpreter = Hold(), Interpreter(SHOP)

    class Slow(InMemorySaver):
        def put(self, config, checkpoint, *rest):
            if checkpoint["channel_values"].get("result") == "1":
                hold()
            return super().put(config, checkpoint, *rest)

        def list(self, config, **options):
            found = [*super().list(config, **options)]
            hold.released.set()  # The second run has found that the save is not yet done.
            yield from found

    saver = Slow()

    def second():
        if is_async:
            return asyncio.run(build(way, interpreter, saver, True).ainvoke({"source": "(add! 10)"}, thread()))
        return build(way, interpreter, saver).invoke({"source": "(add! 10)"}, thread())

    graph = graph_of(interpreter.node, saver)
    hold.overlap(lambda: result(graph, "(add! 1)"), second)
    assert result(graph, "total") == "11"


def test_a_change_whose_save_failed_is_not_applied_twice_by_a_retry(monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", 0.02)
    faults = [OSError("the disk is full")]

    class Failing(InMemorySaver):
        def put(self, config, checkpoint, *rest):
            if checkpoint["channel_values"].get("result") == "1" and faults:
                raise faults.pop()
            return super().put(config, checkpoint, *rest)

    graph = graph_of(Interpreter(SHOP).node, Failing())
    with pytest.raises(OSError, match="full"):
        result(graph, "(add! 1)")
    assert result(graph, "(add! 1)") == "1"


def test_a_run_that_saves_only_at_its_end_is_told(saver):
    interpreter, hold = Interpreter(SHOP), Hold()
    graph = (
        StateGraph(Chat).add_sequence([("it", interpreter.node), ("hold", hold)]).add_edge(START, "it").compile(saver)
    )

    def run(source):
        return graph.invoke({"source": source}, thread(), durability="exit")

    with pytest.raises(strobe.Conflict):
        hold.overlap(lambda: run("(add! 1)"), lambda: run("(add! 10)"))
    assert run("total")["result"] == "10"


def test_going_back_on_purpose_is_no_overlap(saver, monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", 0.02)
    interpreter = Interpreter(SHOP)
    graph = graph_of(lambda state: interpreter.node(state) if state["source"] else {}, saver)
    result(graph, "(add! 1)")
    past = graph.get_state(thread())
    old = {"strobe": past.values["strobe"]}
    ways_back = [
        lambda: result(graph, "", past.config),
        lambda: graph.update_state(past.config, {"source": ""}),
        lambda: graph.update_state(thread(), old),
        lambda: graph.invoke({"source": "total", **old}, thread()),
    ]
    for go_back in ways_back:
        assert result(graph, "(add! 10)") == "11"
        go_back()
    assert result(graph, "(add! 10)") == "11"
    saver.delete_thread("ann")
    assert result(graph, "total") == "0"


def test_two_branches_from_one_checkpoint_may_overlap(saver):
    graph = graph_of(Interpreter(SHOP, grants={"hold": (hold := Hold())}).node, saver)
    result(graph, "(add! 1)")
    past, seen = graph.get_state(thread()).config, []
    held = hold.overlap(
        lambda: result(graph, "(hold) (add! 10)", past), lambda: seen.append(result(graph, "(add! 100)", past))
    )
    assert (held, seen) == ("11", ["101"])


def test_equal_thread_ids_of_two_checkpointers_do_not_meet():
    interpreter = Interpreter(SHOP, grants={"hold": (hold := Hold())})
    one, other = graph_of(interpreter.node), graph_of(interpreter.node)
    assert hold.overlap(lambda: result(one, "(hold) (add! 1)"), lambda: result(other, "(add! 10)")) == "1"


def test_the_threads_that_are_remembered_are_bounded(monkeypatch):
    monkeypatch.setattr(heads, "MAX_BYTES", 2 * heads.ALLOWANCE + 100)
    table, saver = heads.Heads(), InMemorySaver()
    table.put("in use", in_use := heads.Head(b"", saver))
    for name, size in [("a", 0), ("b", 0), ("a", 100), ("c", 0)]:
        table.put(name, heads.Head(b"x" * size, saver))
    assert [table.find(name) is not None for name in "abc"] == [True, False, True]
    assert table.find("in use") is in_use


@pytest.mark.parametrize("seed", range(4))
def test_runs_that_take_turns_start_from_their_checkpoint_whatever_came_before(seed, saver, monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", 0)
    interpreter, chance = Interpreter(SHOP, grants={"ask": lambda: interrupt("well?")}), random.Random(seed)
    graph = graph_of(lambda state: interpreter.node(state) if state["source"] else {}, saver)
    for _ in range(60):
        history = list(graph.get_state_history(thread()))
        config = chance.choice(history).config if history and chance.random() < 0.3 else thread()
        source = chance.choice(["(add! 1)", "(add! 1)", "total", "", "(ask)"])
        durability = chance.choice(["async", "sync", "exit"])
        match chance.randrange(12) if history else None:
            case 0:
                saver.delete_thread("ann")
            case 1:
                graph.update_state(config, {"strobe": chance.choice(history).values["strobe"]}, as_node="it")
            case 2:
                graph.invoke({"source": source, "strobe": None}, config, durability=durability)
            case 3 | 4 if graph.get_state(config).interrupts:
                graph.invoke(Command(resume=1), config, durability=durability)
            case _:
                before = saver.get_tuple(config)
                total = interpreter.load({"strobe": before and before.checkpoint["channel_values"].get("strobe")})[
                    "total"
                ]
                state = graph.invoke({"source": source}, config, durability=durability)
                assert interpreter.load(state)["total"] == total + (source == "(add! 1)")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("durability", ["async", "sync", "exit"])
def test_threads_keep_exactly_what_they_acknowledge_when_saves_are_late(way, durability, monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", PATIENCE)
    interpreter, chance, kept = Interpreter(SHOP), random.Random(0), []

    class Late(InMemorySaver):
        def put(self, *arguments):
            time.sleep(chance.choice([0, 0, 0.001, 0.004]))
            return super().put(*arguments)

    def work(_):
        for amount in (1, 0, 1, 1):
            with suppress(strobe.Conflict):
                graph.invoke(given(way, "(add! 1)" if amount else "total"), thread(), durability=durability)
                kept.append(amount)

    graph = build(way, interpreter, Late())
    with ThreadPoolExecutor() as threads:
        list(threads.map(work, range(3)))
    assert interpreter.load(graph.invoke(given(way, "total"), thread()))["total"] == sum(kept) > 0


def test_a_read_of_a_new_thread_that_is_saved_last_buries_no_change(monkeypatch):
    monkeypatch.setattr(missed, "SECONDS_IN_DOUBT", 0)
    graph, hold, end_step = graph_of(Interpreter(SHOP).node), Hold(), runs.Run.end_step

    def end_step_slowly(run, written):
        end_step(run, written)
        if run.has_joined:
            hold()

    monkeypatch.setattr(runs.Run, "end_step", end_step_slowly)
    hold.overlap(lambda: result(graph, "total"), lambda: result(graph, "(add! 1)"))
    assert result(graph, "total") == "1"


def test_half_a_step_is_no_change_that_the_next_run_must_look_for():
    class Unlisted(InMemorySaver):
        def list(self, *arguments, **options):
            pytest.fail("the history was searched")

    interpreter = Interpreter(SHOP, grants={"ask": lambda: interrupt("how many?")})
    graph = build("tasks", interpreter, Unlisted())
    graph.invoke(calls("(add! (ask))", "(add! 1)"), thread())
    assert interpreter.load(graph.invoke(Command(resume=10), thread()))["total"] == 11


def test_a_checkpointer_that_cannot_list_still_serves_a_deleted_thread():
    class Bare(InMemorySaver):
        def list(self, *arguments, **options):
            raise NotImplementedError

    graph = graph_of(Interpreter(SHOP).node, saver := Bare())
    result(graph, "(add! 1)")
    saver.delete_thread("ann")
    assert result(graph, "total") == "0"
