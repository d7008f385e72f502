"""Moving threads to a new source, and what a model is told of its own thread."""

import asyncio
import operator
from typing import Annotated

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

import strobe
from strobe import snapshots
from strobe.integrations.langgraph import Interpreter, StrobeState
from tests.integrations.test_langgraph import Chat, answers, calls, graph_of, result, thread

OLD = "(define total 0) (define (price) 3) (define (buy!) (set! total (+ total (price))) total) (define (gone) 0)"
NEW = OLD.replace("(price) 3", "(price) 4").replace("(gone) 0", "(refund! amount) 0")


class Reporting(StrobeState):
    strobe_conflicts: list[str]


@pytest.fixture(params=["memory", "sqlite"])
def saver(request, tmp_path):
    """Ann has bought at the old price, and Bob has a price of his own."""
    with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as on_disk:
        saver = InMemorySaver() if request.param == "memory" else on_disk
        graph = graph_of(Interpreter(OLD).node, saver)
        result(graph, "(define (twice!) (buy!) (buy!)) (buy!)")
        result(graph, "(define (price) 1)", thread("bob"))
        yield saver


@pytest.fixture
def shop():
    return Interpreter(NEW, earlier=[OLD])


def told(interpreter, graph, name="ann"):
    return convert_to_openai_tool(interpreter.tool_for(graph.get_state(thread(name))))["function"]["description"]


def test_an_update_moves_one_thread_however_often_it_has_been_written_since(saver, shop):
    graph = graph_of(shop.node, saver)
    assert result(graph, "(buy!)") == "6"
    earlier = graph.get_state(thread())
    graph.update_state(thread(), update := shop.upgrade(earlier))
    assert update["strobe_conflicts"] == []
    assert shop.upgrade(graph.get_state(thread())) == shop.upgrade(graph.get_state(thread("new"))) == {}
    assert result(graph_of(Interpreter(NEW).node, saver), "(list (twice!) (refund! 1))") == "(14 0)"
    assert "unbound" in result(graph, "(gone)")
    assert result(graph, "(buy!)", earlier.config) == "9"


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("saver", ["memory"], indirect=True)
def test_as_a_node_it_reports_conflicts(saver, shop, is_async, caplog):
    graph = StateGraph(Reporting).add_sequence([shop.upgrade, shop.node]).add_edge(START, "upgrade").compile(saver)

    def run(name):
        arguments = {"source": "(buy!)"}, thread(name)
        state = asyncio.run(graph.ainvoke(*arguments)) if is_async else graph.invoke(*arguments)
        return state["result"], state.get("strobe_conflicts")

    assert [run(name) for name in ("ann", "ann", "bob", "new")] == [
        ("7", []),
        ("11", []),
        ("1", ["price"]),
        ("4", None),
    ]
    assert caplog.messages == ["an upgraded thread keeps its own ['price'], which the source has changed"]


def test_a_whole_checkpointer(saver, shop):
    graph = graph_of(shop.node, saver)
    result(graph, "(buy!)", thread("new"))
    result(graph_of(Interpreter("(define lost 1)").node, saver), "(set! lost 2)", thread("stray"))
    trial = shop.upgrade_threads(graph, dry_run=True)
    assert result(graph, "(price)") == "3"
    report = shop.upgrade_threads(graph)
    assert trial.upgraded == report.upgraded == [("ann", None), ("bob", None)]
    assert trial.conflicts == report.conflicts == {("bob", None): ["price"]}
    assert list(report.failed) == [("stray", None)]
    assert graph.get_state(thread()).next == ()
    assert [result(graph, "(buy!)", thread(name)) for name in ("ann", "bob")] == ["7", "1"]
    assert shop.upgrade_threads(graph, ["ann", "unknown"]).upgraded == []
    with pytest.raises(TypeError, match="list of ids"):
        shop.upgrade_threads(graph, "ann")
    with pytest.raises(TypeError, match="checkpointer"):
        shop.upgrade_threads(StateGraph(StrobeState))


def test_an_interrupted_thread_is_left_to_finish():
    saver, grants = InMemorySaver(), {"ask": lambda: interrupt("well?")}
    graph = graph_of(Interpreter(OLD, grants=grants).node, saver)
    result(graph, "(buy!)")
    graph.invoke({"source": "(* (ask) (buy!))"}, thread())
    shop = Interpreter(NEW, grants=grants, earlier=[OLD])
    graph = graph_of(shop.node, saver)
    assert "middle of a run" in shop.upgrade_threads(graph).failed["ann", None]
    assert graph.invoke(Command(resume=10), thread())["result"] == "60"
    assert shop.upgrade_threads(graph).upgraded == [("ann", None)]


def test_a_thread_that_ended_in_parallel_nodes_needs_as_node(shop):
    class Logged(StrobeState):
        log: Annotated[list[str], operator.add]

    def compiled(interpreter):
        graph = StateGraph(Logged).add_node("it", interpreter.node).add_node("other", lambda state: {"log": ["x"]})
        return graph.add_edge(START, "it").add_edge(START, "other").compile(saver)

    saver = InMemorySaver()
    result(compiled(Interpreter(OLD)), "(buy!)")
    assert "as_node" in shop.upgrade_threads(graph := compiled(shop)).failed["ann", None]
    assert shop.upgrade_threads(graph, as_node="it").upgraded == [("ann", None)]
    assert result(graph, "(buy!)") == "7"


def test_the_tool_and_a_node_of_ones_own_keep_a_thread_on_its_source(saver, shop):
    def own(state):
        branch = shop.load(state).fork()
        branch.eval("(buy!)")
        return shop.save(branch)

    graph_of(own, saver).invoke({"source": ""}, thread())
    chat = graph_of(ToolNode([shop.tool]), saver, Chat)
    assert answers(chat.invoke(calls("(buy!)", "(buy!)"), thread()), 2) == ["9", "12"]
    assert shop.upgrade_threads(chat, ["ann"]).conflicts == {}
    assert answers(chat.invoke({"messages": [*calls("(buy!)")["messages"]]}, thread())) == ["16"]


def test_an_old_source_is_announced_once(saver, shop, caplog):
    graph = graph_of(shop.node, saver)
    result(graph, "(buy!)", thread("new"))
    assert caplog.messages == []
    for name in ("ann", "bob", "ann"):
        result(graph, "(buy!)", thread(name))
    assert caplog.messages == ["a thread's 'strobe' is on an older source; Interpreter.upgrade moves it"]


def test_host_functions_come_and_go_with_the_source():
    saver, old = InMemorySaver(), Interpreter(OLD, grants={"rate": lambda: 2, "fax": lambda number: 0})
    result(graph_of(old.node, saver), "(define kept-rate rate) (define kept-fax fax)")
    shop = Interpreter(NEW, grants={"rate": lambda: 5, "mail": lambda address: 1}, earlier=[old.base])
    graph = graph_of(shop.node, saver)
    assert [name in told(shop, graph) for name in ("(rate)", "\n(fax", "\nfax", "mail")] == [True, False, False, False]
    assert "unbound" in result(graph, "(mail 1)")
    assert shop.upgrade_threads(graph).conflicts == {}
    assert [name in told(shop, graph) for name in ("(rate)", "fax", "(mail address)")] == [True, False, True]
    assert result(graph, "(list (rate) (kept-rate) (mail 1))") == "(5 5 1)"
    assert "unbound" in result(graph, "(fax 1)")
    assert "not granted" in result(graph, "(kept-fax 1)")


def test_the_description_is_of_the_threads_own_environment(saver, shop):
    graph = graph_of(shop.node, saver)
    assert told(shop, graph, "new") == shop.tool.description
    assert "(refund! amount)" in shop.tool.description
    before = told(shop, graph)
    assert before.endswith("(buy!)\n(gone)\n(price)\ntotal = 0\n\nIt has defined these itself:\n(twice!)")
    result(graph, "(twice!)")
    assert told(shop, graph) == before == told(Interpreter(NEW, earlier=[OLD]), graph)
    shop.upgrade_threads(graph)
    result(graph, "(define (price item) 2) (define notes '(secret))")
    assert told(shop, graph).endswith(
        "(buy!)\n(refund! amount)\ntotal = 0\n\nIt has defined these itself:\nnotes\n(price item)\n(twice!)"
    )


def test_a_large_thread_is_described_without_being_restored(shop, monkeypatch):
    graph = graph_of(shop.node)
    result(graph, "(define large (make-bytevector 1000000 1))")
    monkeypatch.delattr(snapshots, "restore")
    assert told(shop, graph).endswith("itself:\nlarge")


def test_the_description_is_bounded(shop):
    environment = shop.load({"strobe": b""})
    environment.eval("".join(f"(define (f{number}{'x' * 500} a) a)" for number in range(300)))
    description = shop.tool_for(shop.save(environment)).description
    assert description.endswith("...\n; and 200 more")
    assert len(description) < len(shop.tool.description) + 21_000


def test_an_agent_cannot_adopt_a_threads_environment(shop):
    with strobe.Society() as society:
        agent = society.agent("shop", NEW)
        society.ask(strobe.Message.call("buy!", sender="ann", receiver="shop"))
        with pytest.raises(ValueError, match="neither a fork"):
            agent.adopt("ann", shop.load({"strobe": b""}))
