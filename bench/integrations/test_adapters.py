"""What Strobe adds to a call through each framework, beside the same call to a handler that does nothing.

Every call changes the conversation. The two sides take turns call by call, so that they meet the same noise. The
figure is the median of those pairs' ratios: a best time would rest on one lucky call of either side.
"""

import asyncio
import gc
import operator
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, contextmanager
from importlib.metadata import version
from inspect import isawaitable
from uuid import uuid4

import pytest

from bench.conftest import ROOT
from bench.integrations.idle_server import ANSWER
from bench.report import duration

SHOP = "(define total 0) (define (add! n) (set! total (+ total n)) total)"
PROGRAM = "(add! 1)"
TURNS = 10  # of one conversation
IDLE_SERVER = [sys.executable, "-m", "bench.integrations.idle_server"]


@pytest.fixture
def compare(benchmark, figure, full, peer, monkeypatch):
    """`sides(stack)` gives Strobe's call and the idle one. Each takes a conversation's name, and gives the answer."""
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

    async def paired_times(sides):
        async with AsyncExitStack() as stack:
            calls, times = await sides(stack), ([], [])
            gc.collect()
            for number in range(TURNS * (200 if full else 20)):
                conversation, earlier = divmod(number, TURNS)
                for side in (0, 1) if conversation % 2 else (1, 0):
                    start = time.perf_counter()
                    answer = calls[side](f"customer-{conversation}")
                    answer = await answer if isawaitable(answer) else answer
                    times[side].append(time.perf_counter() - start)
                    assert answer == (ANSWER if side else str(earlier + 1))
            return times

    def run(name, distribution, sides):
        peer(distribution, version(distribution))
        ours, idle = benchmark.pedantic(lambda: asyncio.run(paired_times(sides)), rounds=1)
        ratio = statistics.median(map(operator.truediv, ours, idle))
        medians = [duration(statistics.median(each)) for each in (ours, idle)]
        detail = f"median {medians[0]}; a handler that does nothing {medians[1]}"
        figure(f"{name}, time that Strobe adds", 100 * (ratio - 1), "%", detail, at_most=10)

    return run


@pytest.fixture
def strobe_server(tmp_path):
    (tmp_path / "shop.scm").write_text(SHOP)
    return [sys.executable, "-m", "strobe", "serve", str(tmp_path / "shop.scm")]


@contextmanager
def url_of(command):
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


@pytest.mark.parametrize("transport", ["stdio", "HTTP"])
def test_mcp(compare, strobe_server, transport):
    import httpx2
    from mcp import Client, StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    async def side(stack, command):
        if transport == "stdio":
            server = StdioServerParameters(command=command[0], args=command[1:], cwd=ROOT)
        else:
            http = await stack.enter_async_context(httpx2.AsyncClient(trust_env=False))
            server = streamable_http_client(stack.enter_context(url_of(command)), http_client=http)
        client = await stack.enter_async_context(Client(server))

        async def call(conversation):
            return (await client.call_tool("eval", {"conversation": conversation, "source": PROGRAM})).content[0].text

        return call

    async def sides(stack):
        ours = [*strobe_server, "--mcp", *["--port", "0"] * (transport == "HTTP")]
        return await side(stack, ours), await side(stack, [*IDLE_SERVER, transport])

    compare(f"MCP call on {transport}", "mcp", sides)


def test_a2a(compare, strobe_server):
    import httpx
    from a2a.client import ClientConfig, create_client
    from a2a.types import Message, Part, Role, SendMessageRequest

    async def side(stack, command):
        http = await stack.enter_async_context(httpx.AsyncClient(trust_env=False))
        client = await create_client(stack.enter_context(url_of(command)), ClientConfig(httpx_client=http))

        async def call(conversation):
            fields = {"message_id": str(uuid4()), "context_id": conversation, "role": Role.ROLE_USER}
            request = SendMessageRequest(message=Message(parts=[Part(text=PROGRAM)], **fields))
            (response,) = [each async for each in client.send_message(request)]
            return response.message.parts[0].text

        return call

    async def sides(stack):
        return await side(stack, [*strobe_server, "--a2a", "--port", "0"]), await side(stack, [*IDLE_SERVER, "a2a"])

    compare("A2A message", "a2a-sdk", sides)


def graph_of(state, node):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, StateGraph

    graph = StateGraph(state).add_node("node", node).add_edge(START, "node").compile(InMemorySaver())
    return lambda conversation, given: graph.invoke(given, {"configurable": {"thread_id": conversation}})


def test_langgraph_node(compare):
    from typing import TypedDict

    from strobe.integrations.langgraph import Interpreter, StrobeState

    class Stateless(TypedDict):
        source: str
        result: str

    def side(state, node):
        invoke = graph_of(state, node)
        return lambda conversation: invoke(conversation, {"source": PROGRAM})["result"]

    async def sides(_):
        return side(StrobeState, Interpreter(SHOP).node), side(Stateless, lambda state: {"result": ANSWER})

    compare("LangGraph node", "langgraph", sides)


def test_langgraph_tool(compare):
    from langchain_core.messages import AIMessage
    from langchain_core.tools import tool
    from langgraph.graph import MessagesState
    from langgraph.prebuilt import ToolNode

    from strobe.integrations.langgraph import Interpreter, StrobeState

    class Chat(MessagesState, StrobeState):
        pass

    @tool
    def scheme(source: str) -> str:
        """Does nothing."""
        return ANSWER

    def side(state, tool):
        invoke = graph_of(state, ToolNode([tool]))

        def call(conversation):
            asked = AIMessage("", tool_calls=[{"name": "scheme", "args": {"source": PROGRAM}, "id": str(uuid4())}])
            return invoke(conversation, {"messages": [asked]})["messages"][-1].content

        return call

    async def sides(_):
        return side(Chat, Interpreter(SHOP).tool), side(MessagesState, scheme)

    compare("LangGraph tool", "langgraph", sides)


def test_pydantic_ai(compare):
    from pydantic_ai import Agent, FunctionToolset, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from strobe.integrations.pydantic_ai import StrobeToolset

    async def scheme(source: str) -> str:
        return ANSWER

    async def respond(messages, _):
        part = (
            ToolCallPart("scheme", {"source": PROGRAM})
            if len(messages) == 1
            else TextPart(messages[-1].parts[0].content)
        )
        return ModelResponse([part])

    def side(toolset):
        agent = Agent(FunctionModel(respond), toolsets=[toolset])

        async def call(conversation):
            return (await agent.run("Add one.", conversation_id=conversation)).output

        return call

    async def sides(_):
        return side(StrobeToolset(source=SHOP)), side(FunctionToolset([scheme], sequential=True))

    compare("pydantic-ai run with one tool call", "pydantic-ai-slim", sides)


def test_smolagents(compare):
    from smolagents import ChatMessage, CodeAgent, Model
    from smolagents.local_python_executor import CodeOutput, LocalPythonExecutor

    from strobe.integrations.smolagents import StrobeExecutor

    class Scripted(Model):
        def generate(self, messages, **_):
            return ChatMessage("assistant", "<code>total += 1\nfinal_answer(str(total))</code>")

    class Idle(LocalPythonExecutor):
        def __call__(self, code_action):
            return CodeOutput(ANSWER, "", True)

    def side(new_executor):
        agent, executors = CodeAgent([], Scripted(), verbosity_level=-1), defaultdict(new_executor)

        def call(conversation):
            agent.python_executor = executors[conversation]
            return agent.run("Add one.")

        return call

    async def sides(_):
        return side(StrobeExecutor("total = 0").fork), side(lambda: Idle([]))

    compare("smolagents run with one action", "smolagents", sides)


def test_openai_agents(compare):
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool, set_tracing_disabled
    from agents.testing import assistant_message, function_call

    from strobe.integrations.openai_agents import StrobeTool

    @function_tool
    async def scheme(source: str) -> str:
        return ANSWER

    class Scripted(Model):
        stream_response = None

        async def get_response(self, system_instructions, input, *_, **_others):
            asked = function_call("scheme", {"source": PROGRAM}, call_id="1")
            return ModelResponse([asked if len(input) == 1 else assistant_message(input[-1]["output"])], Usage(), None)

    def side(tool):
        agent = Agent("shop", model=Scripted(), tools=[tool])

        async def call(conversation):
            return (await Runner.run(agent, "Add one.", context={"conversation_id": conversation})).final_output

        return call

    async def sides(_):
        return side(StrobeTool(source=SHOP, language="scheme")), side(scheme)

    set_tracing_disabled(True)
    compare("OpenAI Agents run with one tool call", "openai-agents", sides)
