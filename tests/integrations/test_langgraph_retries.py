"""Tool calls that have siblings and are tried again."""

import asyncio

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, Send, interrupt

from strobe.integrations.langgraph import Interpreter
from tests.integrations.test_langgraph import SHOP, Chat, answers, calls, fanned_out, thread
from tests.integrations.test_langgraph import patient_siblings as patient_siblings
from tests.integrations.test_langgraph import saver as saver


def retried(wrap, as_tasks, saver, is_async, sources, grants=None):
    """Runs one message's calls under a RetryPolicy. `wrap` is a generator that yields each request to execute."""

    def wrap_sync(request, execute):
        steps, answer = wrap(request), None
        try:
            while True:
                answer = execute(steps.send(answer))
        except StopIteration:
            return answer

    async def wrap_async(request, execute):
        steps, answer = wrap(request), None
        try:
            while True:
                answer = await execute(steps.send(answer))
        except StopIteration:
            return answer

    def send_each(state):
        each = state["messages"][-1].tool_calls
        return [Send("it", {"__type": "tool_call_with_context", "tool_call": call, "state": state}) for call in each]

    interpreter = Interpreter(SHOP, grants=grants)
    tools = ToolNode([interpreter.tool], wrap_tool_call=wrap_sync, awrap_tool_call=wrap_async, handle_tool_errors=False)
    builder = StateGraph(Chat).add_node("it", tools, retry_policy=RetryPolicy(initial_interval=0.01, jitter=False))
    graph = builder.add_conditional_edges(START, send_each if as_tasks else lambda _: "it").compile(saver)

    def invoke(given):
        return asyncio.run(graph.ainvoke(given, thread())) if is_async else graph.invoke(given, thread())

    state = invoke(calls(*sources))
    while "__interrupt__" in state:
        state = invoke(Command(resume={state["__interrupt__"][0].id: state["__interrupt__"][0].value}))
    return answers(state, len(sources)), interpreter.load(state)["total"]


@pytest.fixture(params=["one task", "a task each", "async", "async, a task each", "no checkpointer"])
def retrying(request):
    saver = None if request.param == "no checkpointer" else InMemorySaver()
    return lambda wrap, *more: retried(wrap, "each" in request.param, saver, "async" in request.param, *more)


@pytest.mark.parametrize("victim", ["call-0", "call-1", "call-2"])
@pytest.mark.parametrize("how", ["middleware", "policy"])
def test_a_call_that_succeeded_and_is_tried_again_is_applied_once(retrying, victim, how):
    faults = [ConnectionError()]

    def wrap(request):
        yield request
        if request.tool_call["id"] == victim and faults:
            fault = faults.pop()
            if how == "policy":
                raise fault
            yield request

    assert retrying(wrap, ["(add! 1)", "(add! 10)", "(add! 100)"]) == (["1", "11", "111"], 111)


@pytest.mark.parametrize("sources", [["(add! 1)", "(add! (price))"], ["(add! (price))", "(add! 1)"]])
def test_a_call_that_failed_runs_again(retrying, sources):
    def wrap(request):
        answer = yield request
        if (answer if isinstance(answer, ToolMessage) else answer.update["messages"][0]).status == "error":
            yield request

    assert retrying(wrap, sources, {"price": iter([None, 10]).__next__})[1] == 11


def test_a_call_that_was_applied_cannot_run_another_source(retrying):
    def wrap(request):
        yield request
        if request.tool_call["id"] == "call-0":
            yield request.override(tool_call={**request.tool_call, "args": {"source": "(add! 100)"}})

    texts, total = retrying(wrap, ["(add! 1)", "(add! 10)"])
    assert ("already run" in texts[0], total) == (True, 11)


def test_a_retry_after_a_resumption_is_applied_once():
    tries = []

    def wrap(request):
        yield request
        if request.tool_call["id"] == "call-1":
            tries.append(request)
            if len(tries) == 1:
                raise ConnectionError

    sources, grants = ["(add! 1)", "(add! (ask 10))"], {"ask": interrupt}
    assert retried(wrap, True, InMemorySaver(), False, sources, grants) == (["1", "11"], 11)


@pytest.mark.parametrize("victim", ["call-0", "call-1", "call-2"])
def test_a_call_that_is_reviewed_after_it_ran_is_applied_once(victim, saver):
    def review(request, execute):
        answer = execute(request)
        if request.tool_call["id"] == victim:
            interrupt("is this right?")
        return answer

    def invoke(given):
        tools = ToolNode([Interpreter(SHOP).tool], wrap_tool_call=review, handle_tool_errors=False)
        return fanned_out(tools, saver).invoke(given, thread())

    assert "__interrupt__" in invoke(calls("(add! 1)", "(add! 10)", "(add! 100)"))
    state = invoke(Command(resume="yes"))
    assert (answers(state, 3), Interpreter(SHOP).load(state)["total"]) == (["1", "11", "111"], 111)
