"""The node and the tool, in real graphs with real checkpointers."""

import asyncio
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel

import strobe
from strobe.integrations.langgraph import Interpreter, Snapshot, StrobeState, siblings

SHOP = "(define total 0) (define (add! n) (set! total (+ total n)) total)"


class Chat(MessagesState, StrobeState):
    pass


def graph_of(node, saver=None, state=StrobeState):
    return StateGraph(state).add_node("it", node).add_edge(START, "it").compile(saver or InMemorySaver())


def thread(name="ann"):
    return {"configurable": {"thread_id": name}}


def result(graph, source, config=None):
    return graph.invoke({"source": source}, config or thread())["result"]


def calls(*sources):
    made = [{"name": "scheme", "args": {"source": each}, "id": f"call-{n}"} for n, each in enumerate(sources)]
    return {"messages": [AIMessage("", tool_calls=made)]}


def answers(state, count=1):
    return [message.content for message in state["messages"][-count:]]


@pytest.fixture(autouse=True)
def patient_siblings(monkeypatch):
    """So that the order of calls does not depend on how soon a busy machine starts their threads."""
    monkeypatch.setattr(siblings, "SECONDS_TO_ARRIVE", 60)


@pytest.fixture(params=["memory", "sqlite"])
def saver(request, tmp_path):
    if request.param == "memory":
        yield InMemorySaver()
    else:
        with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            yield saver


def test_each_thread_has_its_own_exact_state(saver):
    graph = graph_of(Interpreter(SHOP).node, saver)
    assert result(graph, "(add! (expt 2 70))") == str(2**70)
    assert result(graph, "(add! 1/3)") == f"{3 * 2**70 + 1}/3"
    assert result(graph, "total", thread("bob")) == "0"
    assert graph.get_state(thread()).values["failed"] is False


def test_a_branch_from_the_past_has_the_state_of_then(saver):
    graph = graph_of(Interpreter(SHOP).node, saver)
    result(graph, "(add! 1)")
    past = graph.get_state(thread()).config
    result(graph, "(define later 1) (add! 10)")
    present = graph.get_state(thread()).config
    assert result(graph, "(add! 100)", past) == "101"
    assert "unbound variable: later" in result(graph, "later")
    assert result(graph, "(+ total later)", present) == "12"


def test_threads_in_equal_states_stay_apart():
    graph, names = graph_of(Interpreter(SHOP).node), ("ann", "bob", "cy")
    for name in names:
        result(graph, "(define box (vector 0))", thread(name))
    for turn in (1, 2):
        for step, name in enumerate(names, start=1):
            add = f"(vector-set! box 0 (+ {step} (vector-ref box 0))) box"
            assert result(graph, add, thread(name)) == f"#({turn * step})"


def test_memory_is_bounded_across_steps():
    graph = graph_of(Interpreter("(define all '())", limits=strobe.Limits(memory=40_000)).node)
    results = [result(graph, "(set! all (cons (make-vector 1000 0) all))") for _ in range(8)]
    assert (results[0], "out of memory" in results[-1]) == ("; no value", True)


def test_a_replay_does_not_add_twice(saver):
    graph = graph_of(Interpreter(SHOP).node, saver)
    result(graph, "(add! 1)")
    result(graph, "(add! 10)")
    before_the_node = list(graph.get_state_history(thread()))[1].config
    assert graph.invoke(None, before_the_node)["result"] == "11"
    edited = graph.update_state(before_the_node, {"source": "(add! 5)"}, as_node=START)
    assert graph.invoke(None, edited)["result"] == "6"


def test_another_process_goes_on_and_travels_in_time(tmp_path):
    interpreter = Interpreter(SHOP, grants={"rate": lambda: 2})
    with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
        graph = graph_of(interpreter.node, saver)
        result(graph, "(define (scaled) (* (rate) total)) (add! 1)")
        past = graph.get_state(thread()).config
        result(graph, "(add! 10)")
    program = f"""
from tests.integrations.test_langgraph import *
with SqliteSaver.from_conn_string({str(tmp_path / "graph.db")!r}) as saver:
    graph = graph_of(Interpreter(SHOP, grants={{"rate": lambda: 3}}).node, saver)
    print(result(graph, "(scaled)"), result(graph, "(scaled)", {past!r}))"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2], timeout=120)
    assert printed.split() == [b"33", b"3"]


@pytest.mark.parametrize("source", ["(car 5)", "(let loop () (loop))", "(define handle (opaque))"])
def test_a_failure_is_reported_and_changes_nothing(source):
    graph = graph_of(Interpreter(SHOP, grants={"opaque": object}, limits=strobe.Limits(fuel=10_000)).node)
    state = graph.invoke({"source": f"(add! 5) {source}"}, thread())
    assert (state["failed"], state["result"][:6]) == (True, "error:")
    state = graph.invoke({"source": "total"}, thread())
    assert (state["failed"], state["result"]) == (False, "0")


def test_todays_limits_bind_an_old_thread():
    saver = InMemorySaver()
    result(graph_of(Interpreter(SHOP).node, saver), "(add! 1)")
    tight = Interpreter(SHOP, limits=strobe.Limits(fuel=1000))
    assert "out of fuel" in result(graph_of(tight.node, saver), "(length (iota 100000))")


@pytest.mark.parametrize("old", [SHOP, Interpreter(SHOP).base.snapshot()], ids=["text", "snapshot"])
def test_a_thread_outlives_a_change_of_source(old):
    saver, new = InMemorySaver(), "(define cents 0)"
    result(graph_of(Interpreter(SHOP).node, saver), "(add! 1)")
    with pytest.raises(strobe.SnapshotError, match="earlier="):
        result(graph_of(Interpreter(new).node, saver), "total")
    graph = graph_of(Interpreter(new, earlier=[old]).node, saver)
    assert result(graph, "(add! 1)") == "2"
    assert result(graph, "(display 1) (add! 1)") == "1\n3"
    assert result(graph, "cents", thread("bob")) == "0"


def test_a_node_of_your_own_passes_data():
    interpreter = Interpreter("(define notes '()) (define (note! text) (set! notes (cons text notes)))")

    def remember(state):
        environment = interpreter.load(state)
        environment.call("note!", state["source"])
        return interpreter.save(environment)

    graph = graph_of(remember)
    graph.invoke({"source": '") (car'}, thread())
    assert interpreter.load(graph.invoke({"source": "b"}, thread()))["notes"] == ["b", '") (car']


def test_a_pydantic_state_and_an_async_host_function():
    class State(BaseModel):
        shop: Snapshot = b""
        source: str = ""
        result: str = ""

    async def price():
        return 7

    graph = graph_of(Interpreter(SHOP, grants={"price": price}, key="shop").node_async, state=State)
    results = [asyncio.run(graph.ainvoke({"source": "(add! (price))"}, thread()))["result"] for _ in range(2)]
    assert results == ["7", "14"]


def test_a_host_function_can_interrupt(saver):
    graph = graph_of(Interpreter(SHOP, grants={"how-much": lambda: interrupt("how much?")}).node, saver)
    assert graph.invoke({"source": "(add! 1) (add! (how-much))"}, thread())["__interrupt__"][0].value == "how much?"
    assert graph.invoke(Command(resume=5), thread())["result"] == "6"


def test_parallel_nodes_cannot_lose_a_change():
    node = Interpreter(SHOP).node
    builder = StateGraph(StrobeState)
    for number in (1, 2):
        builder.add_node(
            f"n{number}", lambda state, n=number: {"strobe": node({**state, "source": f"(add! {n})"})["strobe"]}
        )
        builder.add_edge(START, f"n{number}")
    with pytest.raises(InvalidUpdateError, match="changed in parallel"):
        builder.compile().invoke({"source": ""})


def test_a_state_without_the_field_is_refused():
    with pytest.raises(TypeError, match="strobe: Snapshot"):
        graph_of(ToolNode([Interpreter().tool]), state=MessagesState).invoke(calls("1"), thread())


def test_what_the_model_is_told():
    function = convert_to_openai_tool(Interpreter(SHOP).tool)["function"]
    assert (function["name"], list(function["parameters"]["properties"])) == ("scheme", ["source"])
    assert "(add! n)" in function["description"]


def test_the_tool_keeps_state_reports_errors_and_branches(saver):
    graph = graph_of(ToolNode([Interpreter(SHOP).tool]), saver, Chat)
    assert answers(graph.invoke(calls("(add! 1)"), thread())) == ["1"]
    past = graph.get_state(thread()).config
    message = graph.invoke(calls("(add! 1) (ad! 1)"), thread())["messages"][-1]
    assert (message.status, "Did you mean add!?" in message.content) == ("error", True)
    assert answers(graph.invoke(calls("(add! 10)"), thread())) == ["11"]
    assert answers(graph.invoke(calls("(add! 100)"), past)) == ["101"]


def test_the_tool_explains_wrong_arguments():
    wrong = AIMessage("", tool_calls=[{"name": "scheme", "args": {"code": "1"}, "id": "a"}])
    state = graph_of(ToolNode([Interpreter().tool]), state=Chat).invoke({"messages": [wrong]}, thread())
    assert "argument is source" in answers(state)[0]


def fanned_out(tools, saver):
    """A task for each call, as LangChain's agents make."""

    def send_each(state):
        each = state["messages"][-1].tool_calls
        return [Send("it", {"__type": "tool_call_with_context", "tool_call": call, "state": state}) for call in each]

    return StateGraph(Chat).add_node("it", tools).add_conditional_edges(START, send_each).compile(saver)


@pytest.mark.parametrize("build", [lambda tools, saver: graph_of(tools, saver, Chat), fanned_out])
def test_the_calls_of_one_message_run_in_order_and_lose_nothing(build, saver):
    paused = []
    interpreter = Interpreter(SHOP, grants={"pause": lambda: paused.append(time.sleep(0.002))})
    graph = build(ToolNode([interpreter.tool]), saver)
    define = "(define (slowly) (let ((seen total)) (pause) (set! total (+ seen 1)) total))"
    message = calls(define, *["(slowly)"] * 10, "(add! 5) (car 5)")
    expected = [str(number) for number in range(1, 11)]
    assert answers(graph.invoke(message, thread()), 11)[:10] == expected
    assert len(paused) == 10
    replay = list(graph.get_state_history(thread()))[1].config
    assert answers(graph.invoke(None, replay), 11)[:10] == expected
    assert answers(graph.invoke(calls("total"), thread())) == ["10"]


def test_async_calls_of_one_message_lose_nothing():
    interpreter = Interpreter(SHOP, grants={"pause": lambda: asyncio.sleep(0.001)})
    graph = graph_of(ToolNode([interpreter.tool]), state=Chat)
    message = calls(*["(let ((seen total)) (pause) (set! total (+ seen 1)) total)"] * 10)

    async def in_two_threads():
        return await asyncio.gather(*(graph.ainvoke(message, thread(name)) for name in ("ann", "bob")))

    for state in asyncio.run(in_two_threads()):
        assert answers(state, 10) == [str(number) for number in range(1, 11)]
        assert interpreter.load(state)["total"] == 10


def test_a_call_that_is_turned_down_is_not_run_or_waited_for(monkeypatch):
    monkeypatch.setattr(siblings, "SECONDS_TO_ARRIVE", 0.01)

    def censor(request, run):
        is_refused = request.tool_call["id"] == "call-0"
        return ToolMessage("refused", tool_call_id="call-0") if is_refused else run(request)

    interpreter = Interpreter(SHOP)
    graph = graph_of(ToolNode([interpreter.tool], wrap_tool_call=censor), state=Chat)
    assert interpreter.load(graph.invoke(calls("(add! 100)", "(add! 1)", "(add! 2)"), thread()))["total"] == 3


def test_calls_beside_an_interrupt_count_once(saver):
    @tool
    def approve() -> str:
        """Asks a person."""
        return interrupt("well?")

    interpreter = Interpreter(SHOP)
    message = calls("(add! 1)", "(add! 2)")
    message["messages"][0].tool_calls.append({"name": "approve", "args": {}, "id": "other", "type": "tool_call"})
    for name, graph in enumerate(
        build(ToolNode([interpreter.tool, approve]), saver)
        for build in (fanned_out, lambda *given: graph_of(*given, Chat))
    ):
        assert "__interrupt__" in graph.invoke(message, thread(str(name)))
        assert interpreter.load(graph.invoke(Command(resume="yes"), thread(str(name))))["total"] == 3


def finish(invoke, given):
    """Answers one interrupt at a time."""
    state = invoke(given, thread())
    while "__interrupt__" in state:
        state = invoke(Command(resume={state["__interrupt__"][0].id: 10}), thread())
    return state


@pytest.mark.parametrize(
    ("sources", "total"),
    [
        (("(add! 1)", "(add! (ask))"), 11),
        (("(add! (ask))", "(add! 1)"), 11),
        (("(add! (ask))",) * 2 + ("(add! 1)",), 21),
    ],
)
@pytest.mark.parametrize("way", ["sqlite", "async", "subgraph"])
def test_an_interrupted_call_goes_on_from_its_finished_siblings(sources, total, way, tmp_path):
    def new_interpreter():
        return Interpreter(SHOP, grants={"ask": lambda: interrupt("how many?")})

    def invoke(*arguments):
        tools = ToolNode([new_interpreter().tool])  # as after a restart
        if way == "async":
            return asyncio.run(fanned_out(tools, memory).ainvoke(*arguments))
        if way == "subgraph":
            return graph_of(fanned_out(tools, None), memory, Chat).invoke(*arguments)
        with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            return fanned_out(tools, saver).invoke(*arguments)

    memory = InMemorySaver()
    assert new_interpreter().load(finish(invoke, calls(*sources)))["total"] == total


def test_a_replay_of_an_interrupted_step_counts_each_call_once():
    interpreter = Interpreter(SHOP, grants={"ask": lambda: interrupt("how many?")})
    graph = fanned_out(ToolNode([interpreter.tool]), InMemorySaver())
    graph.invoke(calls("(add! 1)", "(add! (ask))"), thread())
    halfway = graph.get_state(thread()).config
    graph.invoke(Command(resume=10), thread())
    assert interpreter.load(graph.invoke(Command(resume=10), halfway))["total"] == 11
    assert "__interrupt__" in graph.invoke(None, halfway)
    assert interpreter.load(graph.invoke(Command(resume=100), thread()))["total"] == 101


def test_no_handler_catches_an_interrupt_and_it_is_no_failure(caplog):
    async def ask_async():
        return interrupt("well?")

    interpreter = Interpreter(grants={"ask": lambda: interrupt("well?"), "ask-async": ask_async})
    for name in ("ask", "ask-async"):
        graph = graph_of(interpreter.node_async)
        assert "__interrupt__" in asyncio.run(graph.ainvoke({"source": f"(guard (e (#t 0)) ({name}))"}, thread()))
        assert asyncio.run(graph.ainvoke(Command(resume=7), thread()))["result"] == "7"
    assert "host function failed" not in caplog.text


def test_none_starts_the_interpreter_afresh():
    graph = graph_of(Interpreter(SHOP).node)
    result(graph, "(add! 5)")
    assert graph.invoke({"source": "total", "strobe": None}, thread())["result"] == "0"


class Asker:
    def __call__(self):
        return interrupt("well?")

    async def later(self):
        return self()


def granting(function):
    environment = strobe.Environment()
    environment["ask"] = function
    return environment


@pytest.mark.parametrize("ask", [partial(interrupt, "well?"), Asker(), lambda: Asker().later()])
@pytest.mark.parametrize("make", [lambda ask: Interpreter(grants={"ask": ask}), lambda ask: Interpreter(granting(ask))])
def test_no_handler_catches_the_interrupt_of_any_callable(make, ask):
    graph = graph_of(make(ask).node_async)
    assert "__interrupt__" in asyncio.run(graph.ainvoke({"source": "(guard (e (#t 0)) (ask))"}, thread()))
    assert asyncio.run(graph.ainvoke(Command(resume=7), thread()))["result"] == "7"


@pytest.mark.parametrize("form", [lambda base: base, lambda base: base.snapshot()], ids=["environment", "snapshot"])
def test_a_thread_outlives_a_change_of_grants(form):
    saver, old = InMemorySaver(), Interpreter(SHOP, grants={"rate": lambda: 2})
    result(graph_of(old.node, saver), "(add! 1)")
    new = Interpreter(SHOP, grants={"rate": lambda: 3, "tax": lambda: 0}, earlier=[form(old.base)])
    assert result(graph_of(new.node, saver), "(add! (rate))") == "4"


def test_load_takes_what_get_state_gives_and_refuses_a_state_that_would_forget():
    interpreter = Interpreter(SHOP)
    graph = graph_of(interpreter.node)
    result(graph, "(add! 4)")
    assert [interpreter.load(graph.get_state(thread(name)))["total"] for name in ("ann", "bob")] == [4, 0]
    with pytest.raises(TypeError, match="strobe: Snapshot"):
        graph_of(lambda state: interpreter.save(interpreter.load(state)), state=MessagesState).invoke(calls(), thread())


@pytest.mark.parametrize("is_copy", [False, True])
def test_two_interpreters_in_one_graph(is_copy):
    class Both(Chat):
        till: Snapshot

    till = Interpreter(SHOP, key="till", name="other" if is_copy else "till").tool
    tools = ToolNode([Interpreter(SHOP).tool, till.model_copy(update={"name": "till"}) if is_copy else till])
    message = calls("(add! 1)", "(add! 10)", "(add! 1)", "(add! 10)")
    for call in message["messages"][0].tool_calls[1::2]:
        call["name"] = "till"
    replies = graph_of(tools, state=Both).invoke(message, thread())["messages"][1:]
    assert {each.content: each.name for each in replies} == {"1": "scheme", "2": "scheme", "10": "till", "20": "till"}


def test_the_tool_says_that_it_needs_a_graph():
    with pytest.raises(TypeError, match="only a ToolNode can call it"):
        Interpreter().tool.invoke({"source": "1"})
