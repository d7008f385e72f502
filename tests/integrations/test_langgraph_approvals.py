"""Programs that call tools, and wait for a person without running any of them twice."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.types import Command, RetryPolicy, interrupt
from pydantic import BaseModel

import strobe
from strobe.integrations.langgraph import Interpreter, StrobeState
from tests.integrations.test_langgraph import Chat, answers, fanned_out, graph_of, thread
from tests.integrations.test_langgraph import patient_siblings as patient_siblings

ALL_WAYS = ["node", "tool", "tasks", "async node", "async tool", "async tasks", "subgraph node", "subgraph tasks"]


class Desk:
    """A graph that is built anew for each run, as after a restart. `ran` has the calls that took effect."""

    def __init__(self, way="node", language="python", saver=None, **grants):
        self.way, self.language, self.saver, self.ran, self.options = way, language, saver or InMemorySaver(), [], {}

        def note(text):
            self.ran.append(text)
            return text

        async def slowly(text):
            await asyncio.sleep(0.001)
            return note(text)

        async def wire(amount):
            return note(amount)

        async def ask_async(question):
            return interrupt(question)

        self.grants = {
            "note": note,
            "slowly": slowly,
            "refund": strobe.needs_approval(lambda amount: note(amount), when=lambda amount: amount > 100),
            "wire": strobe.needs_approval(wire),
            "ask": lambda question: interrupt(question),
            "ask_async": ask_async,
            **grants,
        }

    @property
    def interpreter(self):
        return Interpreter(language=self.language, grants=self.grants)

    @property
    def graph(self):
        interpreter, saver = self.interpreter, None if "subgraph" in self.way else self.saver
        if "tasks" in self.way:
            graph = fanned_out(ToolNode([interpreter.tool]), saver)
        else:
            node = interpreter.node_async if "async" in self.way else interpreter.node
            node = node if "node" in self.way else ToolNode([interpreter.tool])
            graph = StateGraph(Chat).add_node("it", node).add_edge(START, "it").compile(saver)
        return graph if saver else graph_of(graph, self.saver, Chat)

    def invoke(self, given, config=None):
        arguments = given, config or thread()
        if "async" in self.way:
            self.state = asyncio.run(self.graph.ainvoke(*arguments, **self.options))
        else:
            self.state = self.graph.invoke(*arguments, **self.options)
        if shown := self.state.get("__interrupt__"):
            return [str(each) for each in Interpreter.approvals(self.state)] or [each.value for each in shown]
        return self.state["result"] if "node" in self.way else answers(self.state)[0]

    def run(self, *sources):
        made = [{"name": self.language, "args": {"source": each}, "id": f"c{n}"} for n, each in enumerate(sources)]
        return self.invoke({"source": sources[0], "messages": [AIMessage("", tool_calls=made)]})

    def resume(self, answer):
        return self.invoke(Command(resume=answer))


def test_python_with_keywords():
    desk = Desk("tool", stock=lambda item, *, depot="north": f"{item} in {depot}")
    assert desk.run("found = stock('tea', depot='south')\nprint(found)\nlen(found)") == "tea in south\n12"
    assert desk.run("found") == "'tea in south'"
    assert desk.interpreter.tool.name == "python"
    assert "def stock(item, *, depot" in desk.interpreter.tool_for(desk.state).description


def test_wrong_options_are_named():
    python = strobe.Environment(language="python")
    assert Interpreter(python).tool.name == "python"
    with pytest.raises(ValueError, match="language is 'python'"):
        Interpreter(python, language="scheme")
    with pytest.raises(ValueError, match="earlier source must be in scheme"):
        Interpreter(earlier=[python.snapshot()])
    with pytest.raises(ValueError, match="max_parallel_calls"):
        Interpreter(max_parallel_calls=0)


@pytest.mark.parametrize(
    ("language", "source"),
    [("python", "import asyncio\nawait asyncio.gather(*map(f, range(7)))"), ("scheme", "(parallel-map f (iota 7))")],
)
def test_calls_overlap_up_to_the_bound(language, source):
    running, counts = set(), []

    async def f(number):
        running.add(number)
        await asyncio.sleep(0.001)
        counts.append(len(running))
        running.remove(number)

    graph = graph_of(Interpreter(language=language, grants={"f": f}, max_parallel_calls=3).node_async)
    asyncio.run(graph.ainvoke({"source": source}, thread()))
    assert (len(counts), max(counts)) == (7, 3)


@pytest.mark.parametrize("way", ALL_WAYS)
def test_a_program_goes_on_from_each_call_that_waited(way):
    desk = Desk(way)
    source = "print(note('a'))\nx = refund(200) + ask('how many?')\nnote('b')\nx + refund(20) + refund(300)"
    assert desk.run(source) == ["refund(amount=200)"]
    assert desk.resume(True) == ["how many?"]
    assert desk.resume({desk.state["__interrupt__"][0].id: 7}) == ["refund(amount=300)"]
    assert Interpreter.approvals(desk.graph.get_state(thread()))[0].arguments == {"amount": 300}
    assert desk.resume(True) == "a\n527"
    assert desk.ran == ["a", 200, "b", 20, 300]
    assert desk.run("x") == "207"


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
@pytest.mark.parametrize("way", ["node", "subgraph tasks"])
def test_an_answer_serves_one_question(way, durability, tmp_path):
    with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
        desk = Desk(way, "scheme", saver)
        desk.options = {"durability": durability}
        desk.run('(note "a") (refund 200) (refund 300)')
        assert desk.resume(True) == desk.invoke(None) == ["refund(amount=300)"]
        assert (desk.resume(True), desk.ran) == ("300", ["a", 200, 300])


def test_a_program_goes_on_in_another_process(tmp_path):
    path = str(tmp_path / "graph.db")
    script = f"""
from tests.integrations.test_langgraph_approvals import Desk, SqliteSaver
with SqliteSaver.from_conn_string({path!r}) as saver:
    desk = Desk("tool", saver=saver)
    print(desk.run("x = note(1)", "x + note(2) + refund(200)"), desk.ran)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], timeout=60)
    assert output.strip() == b"['refund(amount=200)'] [1, 2]"
    with SqliteSaver.from_conn_string(path) as saver:
        desk = Desk("tool", saver=saver)
        assert (desk.resume(True), desk.ran) == ("203", [200])


@pytest.mark.parametrize("is_blocking", [False, True])
def test_an_asynchronous_checkpointer(is_blocking, tmp_path):
    desk = Desk()

    async def blocking(state):
        return desk.interpreter.node(state)

    async def main():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            graph = graph_of(blocking if is_blocking else desk.interpreter.node_async, saver)
            await graph.ainvoke({"source": "note(1) + ask('well?')"}, thread())
            return (await graph.ainvoke(Command(resume=2), thread()))["result"]

    assert (asyncio.run(main()), desk.ran) == ("3", [1, 1] if is_blocking else [1])


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "import asyncio\nsum(await asyncio.gather(wire(1), slowly(20), ask_async('more?'), wire(300)))"),
        (
            "scheme",
            """(apply + (parallel-map (lambda (f x) (f x)) (list wire slowly ask_async wire) '(1 20 "more?" 300)))""",
        ),
    ],
)
def test_calls_in_flight_finish_and_the_others_ask_together(language, source):
    desk = Desk("async tool", language)
    assert (desk.run(source), desk.ran) == (["wire(amount=1)", "wire(amount=300)"], [20])
    assert desk.resume({Interpreter.approvals(desk.state)[1].id: True}) == ["wire(amount=1)"]
    assert desk.resume(True) == ["more?"]
    assert (desk.resume(4000), desk.ran) == ("4321", [20, 300, 1])


@pytest.mark.parametrize(("answer", "reason"), [(False, "denied'"), ("too much", "denied: too much'")])
def test_a_denial_can_be_caught(answer, reason):
    desk = Desk()
    desk.run("try:\n    refund(200)\nexcept PermissionError as error:\n    why = str(error)\nwhy")
    assert desk.resume(answer).endswith(reason)
    assert desk.ran == []


def test_a_failure_after_waiting_names_the_calls_that_ran():
    desk = Desk()
    desk.run("ticket = note('opened')\nrefund(200)")
    assert "note('opened') gave 'opened'" in desk.resume(False)
    assert desk.state["failed"]
    assert (desk.run("ticket"), desk.interpreter.load(desk.state).approvals()) == ("'opened'", [])


@pytest.mark.parametrize("answer", [1, {"approved": True}, ["yes"]])
def test_what_is_no_decision_is_asked_again(answer):
    desk = Desk("tool")
    desk.run("note(1) + refund(200)")
    assert desk.resume(answer) == ["refund(amount=200)"]
    assert "resume with True" in desk.state["__interrupt__"][0].value["error"]
    assert (desk.resume(True), desk.ran) == ("201", [1, 200])


def test_arguments_that_a_checkpointer_could_not_hold_are_shown_as_text():
    desk = Desk(pay=strobe.needs_approval(lambda amount, to: amount))
    desk.run("pay(2**70, chr(0xD800))")
    assert Interpreter.approvals(desk.state)[0].arguments == {"amount": str(2**70), "to": "\\ud800"}
    assert desk.resume(True) == str(2**70)


@pytest.mark.parametrize("way", [each for each in ALL_WAYS if "node" not in each])
def test_no_sibling_runs_again(way):
    desk = Desk(way)
    sources = (
        "x = note(1)",
        "note(2) / 0",
        "x += refund(200)",
        "note(3)",
        "y = note(4)\ny += refund(300)",
        "z = note(5)",
    )
    desk.run(*sources)
    while shown := desk.state.get("__interrupt__"):
        desk.resume({max(shown, key=lambda each: each.value["approvals"][0]["arguments"]["amount"]).id: True})
    assert desk.ran == ([1, 2, 3, 4, 5, 300, 200] if "tasks" in way else [1, 2, 200, 3, 4, 300, 5])
    assert [each.status for each in desk.state["messages"][-6:]] == ["success", "error", *["success"] * 4]
    assert desk.run("x, y, z") == "(201, 304, 5)"


def test_a_function_may_ask_several_times_and_need_approval_too():
    desk = Desk(form=strobe.needs_approval(lambda title: [interrupt("name?"), interrupt({"ask": "age?"})]))
    assert desk.run("note(1), form('visa'), ask('sure?')") == ['form(title="visa")']
    assert [desk.resume(each) for each in (True, "Ann", 30)] == [["name?"], [{"ask": "age?"}], ["sure?"]]
    assert (desk.resume(False), desk.ran) == ("(1, ['Ann', 30], False)", [1])


def test_a_typed_function_is_shown_what_the_program_gave():
    class Order(BaseModel):
        total: int

    async def cancel(order: Order) -> Order:
        return Order(total=order.total - interrupt("fee?"))

    desk = Desk("async tool", cancel=strobe.needs_approval(cancel))
    assert desk.run("await cancel({'total': 30})") == ['cancel(order={"total": 30})']
    assert "async def cancel(order: " in desk.interpreter.tool.description
    assert [desk.resume(True), desk.resume(5)] == [["fee?"], "{'total': 25}"]


@pytest.mark.parametrize("way", ["node", "async tool"])
def test_tasks_and_subgraphs_of_host_functions_keep_their_own_results(way):
    @task
    def charge(amount):
        desk.ran.append(amount)
        return amount

    def answer(state):
        desk.ran.append(state["source"])
        return {"result": interrupt("well?") if state["source"] == "ask" else state["source"]}

    async def pay_async(amount, question=None):
        return await charge(amount) + (interrupt(question) if question else 0) + await charge(amount + 1)

    def pay(amount, question=None):
        return charge(amount).result() + (interrupt(question) if question else 0) + charge(amount + 1).result()

    inner = StateGraph(StrobeState).add_node(answer).add_edge(START, "answer").compile()

    async def consult_async(source):
        return (await inner.ainvoke({"source": source}))["result"]

    grants = {"pay": pay, "consult": lambda source: inner.invoke({"source": source})["result"]}
    desk = Desk(way, "scheme", **({"pay": pay_async, "consult": consult_async} if "async" in way else grants))
    source = '(list (pay 1) (consult "a") (pay 10 "tip?") (consult "ask") (refund 200) (pay 20) (consult "b"))'
    assert [desk.run(source), desk.resume(100), desk.resume("fine")] == [["tip?"], ["well?"], ["refund(amount=200)"]]
    assert desk.resume(True) == '(3 "a" 121 "fine" 200 41 "b")'
    assert desk.ran == [1, 2, "a", 10, 11, "ask", "ask", 200, 20, 21, "b"]


def test_a_program_waits_in_the_functional_api():
    desk = Desk()

    @task
    def step(source):
        return desk.interpreter.node({"source": source, "strobe": b""})["result"]

    flow = entrypoint(desk.saver)(lambda source: step(source).result())
    flow.invoke("note(1) + refund(200) + ask('more?')", thread())
    flow.invoke(Command(resume=True), thread())
    assert (flow.invoke(Command(resume=30), thread()), desk.ran) == ("231", [1, 200])


def test_an_interrupt_in_a_callback_is_that_of_the_outer_call():
    desk = Desk(language="scheme", now=lambda procedure: procedure())
    assert desk.run('(note 1) (guard (e (#t 0)) (now (lambda () (ask "well?"))))') == ["well?"]
    assert (desk.resume(7), desk.ran) == ("7", [1])


def test_an_interrupt_in_a_proof_runs_the_program_again():
    desk = Desk(language="scheme")
    assert desk.run('(note 1) (prolog-holds? "7 is ask(3)")') == [3]
    assert (desk.resume(7), desk.ran) == ("#t", [1, 1])


@pytest.mark.parametrize("order", [1, -1])
def test_the_answer_to_another_tool_is_no_approval(order):
    @tool
    def survey() -> str:
        """Asks a person."""
        return str(interrupt("happy?"))

    desk = Desk()
    graph = graph_of(ToolNode([desk.interpreter.tool, survey]), state=Chat)
    made = [{"name": "survey", "args": {}, "id": "a"}, {"name": "python", "args": {"source": "refund(200)"}, "id": "b"}]
    state = graph.invoke({"messages": [AIMessage("", tool_calls=made[::order])]}, thread())
    for _ in range(2):
        (shown,) = state["__interrupt__"]
        state = graph.invoke(Command(resume=True if shown.value == "happy?" else {shown.id: False}), thread())
    assert "True" in answers(state, 2)
    assert desk.ran == []


def test_a_node_that_is_tried_again_does_not_repeat_an_approved_call():
    desk, faults = Desk(), [ConnectionError()]

    def node(state):
        interrupt("begin?")
        update = desk.interpreter.node(state)
        interrupt("keep?")
        if faults:
            raise faults.pop()
        return update

    builder = StateGraph(StrobeState).add_node(node, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    graph = builder.add_edge(START, "node").compile(InMemorySaver())
    states = [graph.invoke(each, thread()) for each in [{"source": "refund(200)"}, *[Command(resume=True)] * 3]]
    assert [len(Interpreter.approvals(each)) for each in states] == [0, 1, 0, 0]
    assert (states[-1]["result"], desk.ran) == ("200", [200])


def test_a_new_input_abandons_the_program_and_a_branch_asks_anew():
    desk = Desk()
    desk.run("x = 1")
    desk.run("x = 2\nrefund(200)")
    halfway = desk.graph.get_state(thread()).config
    assert desk.run("x") == "1"
    assert (desk.invoke(None, halfway), desk.ran) == (["refund(amount=200)"], [])


def test_a_node_that_was_interrupted_with_no_journal_resumes():
    """The release left threads so: with LangGraph's own count of the answers, and nothing of the program."""
    desk = Desk()
    graph = graph_of(lambda state: [interrupt("first?"), interrupt("second?")], desk.saver, Chat)
    graph.invoke({"source": "[ask('first?'), ask('second?'), note(0), ask('third?')]"}, thread())
    (shown,) = graph.invoke(Command(resume=1), thread())["__interrupt__"]
    assert desk.resume({shown.id: 2}) == ["third?"]
    assert (desk.resume(3), desk.ran) == ("[1, 2, 0, 3]", [0])


def test_without_a_checkpointer_a_call_that_needs_approval_is_denied():
    desk = Desk()
    graph = StateGraph(StrobeState).add_node("it", desk.interpreter.node).add_edge(START, "it").compile()
    assert graph.invoke({"source": "ask('well?')"})["__interrupt__"][0].value == "well?"
    assert "has no checkpointer" in graph.invoke({"source": "refund(200)"})["result"]
    assert desk.ran == []


def test_a_langchain_tool_is_a_host_function():
    ran = []

    class Parcel(BaseModel):
        weight: int

    @tool
    def weigh(parcel: Parcel, extra: int = 1) -> Parcel:
        """Adds the box."""
        ran.append(parcel)
        return Parcel(weight=parcel.weight + extra)

    @tool
    async def confirm(weight: int) -> str:
        """Asks."""
        return interrupt(weight)

    remote = StructuredTool(
        name="remote",
        description="Has only a schema.",
        args_schema={"type": "object", "properties": {"a": {}, "b": {}}, "required": ["b"]},
        func=lambda **given: given,
    )
    desk = Interpreter(language="python", grants={"weigh": weigh, "confirm": confirm, "remote": remote})
    assert "def weigh(parcel: Parcel, extra: int = 1) -> Parcel" in desk.tool.description
    assert "async def confirm(weight: int) -> str" in desk.tool.description
    graph = StateGraph(StrobeState).add_node("desk", desk.node_async).add_edge(START, "desk").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "ann"}}
    source = "await confirm(weigh({'weight': 2})['weight']), remote(5)"
    assert asyncio.run(graph.ainvoke({"source": source}, config))["__interrupt__"][0].value == 3
    assert asyncio.run(graph.ainvoke(Command(resume="yes"), config))["result"] == "('yes', {'b': 5})"
    assert ran == [Parcel(weight=2)]


def test_a_tool_with_injected_arguments_is_refused():
    @tool
    def peek(name: str, runtime: ToolRuntime) -> str:
        """Reads the state."""
        return runtime.state[name]

    with pytest.raises(TypeError, match="peek, whose runtime only a ToolNode supplies"):
        Interpreter(grants={"peek": peek})
