"""Spans, as the real SDK exports them."""

import asyncio
import json
import pickle
from types import SimpleNamespace

import pytest

import strobe
from strobe import Message

pytest.importorskip("opentelemetry.sdk", reason="needs OpenTelemetry's SDK")

from opentelemetry.sdk.trace import TracerProvider

from strobe.integrations.opentelemetry import instrument
from tests.spans import Spans


@pytest.fixture
def spans():
    return Spans()


@pytest.fixture
def society(spans):
    with strobe.Society(clock=strobe.VirtualClock()) as society:
        instrument(society, spans.provider)
        yield society


def order(content, **parameters):
    return Message("order", sender="ann", receiver="shop", content=content, **parameters)


def test_a_turn_holds_its_host_calls_and_they_their_own_spans(society, spans):
    def stock(callback):
        with spans.span("select"):
            return callback()

    shop = society.agent("shop", "", grants={"stock": stock, "price": lambda: 3})
    with spans.span("request"):
        assert society.ask(order("(stock (lambda () (price)))", conversation_id="c")).value == 3
    assert spans.paths()[0] == "request > invoke_agent shop > execute_tool stock > select > execute_tool price"
    assert dict(spans["invoke_agent shop"].attributes) == {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "shop",
        "gen_ai.conversation.id": "c",
        "strobe.partner": "ann",
        "strobe.performative": "order",
        "strobe.fuel": shop.environment("ann").usage.fuel,
        "strobe.outcome": "committed",
    }
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "price"}
    assert dict(spans["execute_tool price"].attributes) == tool


@pytest.mark.parametrize("content", [False, True])
def test_errors_and_content(society, spans, content):
    def check(word):
        raise ValueError(word)

    instrument(society, spans.provider, content)
    society.agent("shop", "", grants={"check": check, "echo": lambda word: word + "!"})
    society.ask(order('(check (echo "secret"))'))
    turn, echo = spans["invoke_agent shop"], spans["execute_tool echo"]
    assert (turn.attributes["error.type"], turn.status.is_ok) == ("host-error", False)
    assert spans["execute_tool check"].attributes["error.type"] == "ValueError"
    assert all(("secret" in each.to_json()) == content for each in spans.ended)
    if content:
        assert echo.attributes["gen_ai.tool.call.arguments"] == '["secret"]'
        assert echo.attributes["gen_ai.tool.call.result"] == "secret!"
        assert "host-error" in json.loads(turn.attributes["gen_ai.output.messages"])[0]["parts"][0]["content"]


@pytest.mark.parametrize("is_queued", [False, True])
@pytest.mark.parametrize(
    ("language", "source"),
    [("scheme", "(parallel-map fetch '(1 2))"), ("python", "import asyncio\nawait asyncio.gather(fetch(1), fetch(2))")],
)
def test_parallel_calls(society, spans, language, source, is_queued):
    async def main():
        barrier = asyncio.Barrier(2)

        async def fetch(number):
            with spans.span(f"get {number}"):
                await barrier.wait()
                with spans.span("parse"):
                    return number

        society.agent("shop", "", language=language, grants={"fetch": fetch})
        if not is_queued:
            return await society.ask_async(order(source))
        society.send(order(source))
        return (await society.run_async())[0]

    assert asyncio.run(main()).value == [1, 2]
    assert {f"invoke_agent shop > execute_tool fetch > get {n} > parse" for n in (1, 2)} < set(spans.paths())
    assert len(spans.ended) == 7


def test_calls_that_wait_for_approval_or_are_never_awaited(society, spans):
    async def fetch():
        pass

    society.agent("shop", "", language="python", grants={"pay": strobe.needs_approval(lambda: 1), "fetch": fetch})
    society.ask(order("pay()"))
    asyncio.run(society.ask_async(order("fetch(); 1")))
    outcomes = [each.attributes["strobe.outcome"] for each in spans.ended]
    assert outcomes == ["waiting", "waiting", "not-awaited", "eval-error"]


def test_the_queue_carries_the_senders_context_and_not_the_runners(society, spans):
    async def bank(message):
        await asyncio.sleep(0)
        with spans.span("ledger"):
            society.send(Message("order", sender="bank", receiver="audit", content="1"))
        return message.reply("inform", "2") if message.sender == "shop" else None

    society.agent("shop", "", reach=["bank"])
    society.agent("bank", handler=lambda message: bank(message) if message.sender == "shop" else None, reach="all")
    society.agent("audit", "")
    with spans.span("sender"):
        society.send(order("(ask 'bank 'request 1)"))
    with spans.span("runner"):
        [reply] = asyncio.run(society.run_async())
    start = "sender > invoke_agent shop > invoke_agent bank"
    assert {f"{start} > ledger > invoke_agent audit", f"{start} > invoke_agent shop", "runner"} < set(spans.paths())
    assert reply == order("").reply("executed", "2")
    assert pickle.loads(pickle.dumps(reply)).trace == reply.trace is not None


def test_a_contract_net_is_one_trace(society, spans):
    for name in ("a", "b"):
        society.agent(
            name, "(define (on-cfp m) (reply m 'propose 1)) (define (on-accept-proposal m) (reply m 'inform 2))"
        )
    with spans.span("tender"):
        interaction = society.contract_net("ann", ["a", "b"], "job", choose=lambda bids: bids[0], wait=False)
    society.run()
    assert interaction.done
    assert len(spans.ended) > 3
    assert all(path.startswith("tender") for path in spans.paths())


def test_a_deadline_stays_in_its_trace_and_a_tick_links_to_it(society, spans):
    society.agent("shop", "", reach=["bob"])
    society.send(order("(start-timer 9 (lambda () 1)) (ask 'bob 'request 1 5)"))
    society.run(seconds=10)
    first, deadline, tick = spans.ended
    assert deadline.parent.span_id == tick.links[0].context.span_id == first.context.span_id
    assert tick.parent is None


def test_a_stored_message_keeps_its_context(spans, tmp_path):
    for is_restart in (False, True):
        with strobe.Society(store=tmp_path / "shop.db") as society:
            society.agent("shop", "")
            instrument(society, spans.provider)
            with spans.span("restart" if is_restart else "sender"):
                society.run() if is_restart else society.send(order("1"))
    assert "sender > invoke_agent shop" in spans.paths()


def test_stopping_and_a_sampler_that_raises(spans, caplog):
    with strobe.Society() as society:
        society.agent("shop", "", grants={"one": lambda: 1})
        instrument(society, spans.provider, content=True)()
        assert (society.ask(order("(one)")).value, spans.ended) == (1, ())
        instrument(society, TracerProvider(SimpleNamespace(should_sample=lambda *_: 1 / 0)))
        assert (society.ask(order("(one)")).value, len(caplog.records)) == (1, 1)
    with pytest.raises(TypeError, match="takes a Society or one of Strobe's adapters, not str"):
        instrument("shop")


def stock(item: str) -> int:
    """How many there are.

    Args:
        item: its name
    """
    return 3


def test_pydantic_ai(spans):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from strobe.integrations.pydantic_ai import StrobeToolset

    def model(messages, info):
        call = ToolCallPart("python", {"source": "await stock(item='tea')"})
        return ModelResponse([call if len(messages) == 1 else TextPart("done")])

    instrument(toolset := StrobeToolset([stock], language="python"), spans.provider)
    with spans.span("run"):
        asyncio.run(Agent(FunctionModel(model), toolsets=[toolset]).run("go"))
    assert spans.paths()[0] == "run > invoke_agent python > execute_tool stock"
    assert spans["invoke_agent python"].attributes["strobe.fuel"] > 100


def test_langgraph(spans):
    pytest.importorskip("langgraph")
    from typing import TypedDict

    from langgraph.graph import StateGraph

    from strobe.integrations.langgraph import Interpreter, Snapshot

    class State(TypedDict, total=False):
        strobe: Snapshot
        source: str
        result: str
        failed: bool

    instrument(interpreter := Interpreter(grants={"stock": stock}), spans.provider)
    graph = StateGraph(State).add_node("run", interpreter.node).set_entry_point("run").compile()
    with spans.span("run"):
        assert graph.invoke({"source": '(car (stock "tea"))'})["failed"]
    assert spans.paths()[0] == "run > invoke_agent scheme > execute_tool stock"
    assert spans["invoke_agent scheme"].attributes["error.type"] == "eval-error"


def test_smolagents(spans):
    smolagents = pytest.importorskip("smolagents")
    from strobe.integrations.smolagents import StrobeExecutor

    stop = instrument(executor := StrobeExecutor(), spans.provider)
    executor.send_tools({"stock": smolagents.tool(stock)})
    with spans.span("run"):
        assert executor("stock('tea')").output == 3
    stop()
    executor("stock('tea')")
    assert spans.paths() == ["run > invoke_agent python > execute_tool stock", "run > invoke_agent python", "run"]


def test_openai_agents(spans):
    agents = pytest.importorskip("agents")
    from agents.tool_context import ToolContext

    from strobe.integrations.openai_agents import StrobeTool

    instrument(tool := StrobeTool([agents.function_tool(stock)], conversation_id=lambda _: "c"), spans.provider)
    arguments = json.dumps({"source": "await stock(item='tea')"})
    context = ToolContext(None, tool_name="python", tool_call_id="1", tool_arguments=arguments)
    with spans.span("run"):
        assert asyncio.run(tool.on_invoke_tool(context, arguments)) == "3"
    assert spans.paths()[0] == "run > invoke_agent python > execute_tool stock"
