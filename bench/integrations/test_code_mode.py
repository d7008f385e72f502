"""Programs that call many tools, in whole runs of a pydantic-ai agent whose model is a script."""

import asyncio
from importlib.metadata import version

import pytest
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from bench.report import duration
from bench.timing import equals, timed
from strobe.integrations.pydantic_ai import StrobeToolset

TOGETHER = {
    "python": "import asyncio\nsum(await asyncio.gather(*[quote(number=each) for each in range({count})]))",
    "scheme": "(apply + (parallel-map quote-of (iota {count})))",
}
FIFTY = """\
total = 0
for number in range(50):
    order = await look_up(number=number)
    total += order["quantity"] * order["cents"]
total"""


@pytest.fixture
def runner(monkeypatch, peer):
    """Gives a function that takes one run, in a new conversation, in which the model sends one program."""
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    peer("pydantic-ai-slim", version("pydantic-ai-slim"))

    def make(tool, arguments, **options):
        async def respond(messages, _):
            is_first = len(messages) == 1
            return ModelResponse(
                [ToolCallPart(tool, arguments) if is_first else TextPart(str(messages[-1].parts[0].content))]
            )

        agent = Agent(FunctionModel(respond), **options)
        return lambda: loop.run(agent.run("Go.")).output

    with asyncio.Runner() as loop:
        yield make


@pytest.mark.parametrize("language", TOGETHER)
def test_ten_slow_calls(race, figure, runner, language):
    async def quote(number: int) -> int:
        await asyncio.sleep(0.1)
        return number + 1

    quote.__name__ = "quote" if language == "python" else "quote-of"
    toolset = StrobeToolset([quote], language=language)
    ten, one = (
        runner(language, {"source": TOGETHER[language].format(count=each)}, toolsets=[toolset]) for each in (10, 1)
    )
    times = race(ten, timed(one, equals("1")), check=equals("55"))
    way = "`gather`" if language == "python" else "`parallel-map`"
    detail = f"{duration(times[0])}; one call {duration(times[1])}"
    figure(f"Ten tool calls of 100 ms under {way}, time over one's", times[0] / times[1], "×", detail, at_most=1.3)


def test_fifty_calls_beside_monty(race, figure, runner, peer):
    # It pins a pydantic-ai that is older than the toolset's, so it is in no extra.
    harness = pytest.importorskip("pydantic_ai_harness", reason="pip install --no-deps pydantic-ai-harness")
    for each in ("pydantic-ai-harness", "pydantic-monty"):
        peer(each, version(each))

    async def look_up(number: int) -> dict[str, int]:
        """Gives an order."""
        return {"quantity": number, "cents": 250}

    ours = runner("python", {"source": FIFTY}, toolsets=[StrobeToolset([look_up], language="python")])
    theirs = runner("run_code", {"code": FIFTY}, tools=[look_up], capabilities=[harness.CodeMode()])
    check = equals(str(250 * sum(range(50))))
    times = race(ours, timed(theirs, check), rounds=(5, 50), check=check)
    detail = f"{duration(times[0])}; `CodeMode` {duration(times[1])}"
    figure("A run with a program of 50 tool calls, time over Monty's", times[0] / times[1], "×", detail)
