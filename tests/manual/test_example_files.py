"""The programs in examples/, with a script in the model's place."""

import asyncio
import os
import runpy
import sys

import pytest
from click.testing import CliRunner

from strobe.cli.demos.support import PROGRAMS
from tests.llm.server import server  # noqa: F401
from tests.manual.pages import ROOT

EXAMPLES = ROOT / "examples"


def best_of_n(*arguments, **variables):
    main = runpy.run_path(str(EXAMPLES / "best_of_n.py"))["main"]
    result = CliRunner().invoke(main, arguments, env={"STROBE_LLM_URL": "", **variables}, catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


def test_the_best_of_four_is_adopted_and_the_others_leave_no_trace():
    status, lines = best_of_n()
    assert (status, lines[1:]) == (
        0,
        [
            "Program 1 needs 6 vans.",
            "Program 2 is out: out of fuel: the turn may use 200,000",
            "Program 3 needs 4 vans.",
            "Program 4 is out: a van is overloaded",
            "Ann's conversation still has: ([3, 4, 5, 2, 7, 6, 8, 5], [])",
            "With the winner adopted, it has: ([], [[8, 2], [7, 3], [6, 4], [5, 5]])",
        ],
    )


def test_best_of_n_asks_a_configured_model(request):
    pytest.importorskip("httpx", reason="needs the llm extra")
    model = request.getfixturevalue("server")
    variables = {"STROBE_LLM_URL": model.url, "STROBE_LLM_MODEL": "scripted", "no_proxy": "*"}
    model.will("del vans", "```python\nvans = [[each] for each in parcels]\nparcels = []\n```", "vans = 1")
    status, lines = best_of_n("-n", "3", **variables)
    assert (status, lines[1], lines[-1].endswith("[6], [8], [5]])")) == (0, "Program 2 needs 8 vans.", True)
    model.will("I cannot.")
    status, lines = best_of_n("-n", "1", **variables)
    assert (status, lines[-1]) == (1, "Error: no program loaded the vans")


def test_the_desk_asks_again_in_a_new_process_and_runs_nothing_twice(tmp_path):
    """The second client speaks an older protocol, in which the form is a request of the server's."""
    pytest.importorskip("mcp", reason="needs the mcp extra")
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.types import ElicitResult

    variables = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{EXAMPLES}"}
    arguments = ["-W", "error", "-m", "strobe", "serve", "desk:society", "--mcp"]
    desk = StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path, env=variables)
    actions, shown = ["cancel", "accept"], []

    async def session(log, mode, *calls):
        async def person(_, form):
            shown.append(form.message.splitlines()[-1])
            # The conversation is free meanwhile.
            assert (await call("eval", source="quotes")) == "[23, 21, 30]"
            return ElicitResult(action=actions.pop(0))

        async def call(tool, **more):
            return (await client.call_tool(tool, {"conversation": "ann", **more})).content[0].text

        async with Client(stdio_client(desk, errlog=log), mode=mode, elicitation_callback=person) as client:
            return [await call(tool, **more) for tool, more in calls]

    with (tmp_path / "log").open("w") as log:
        first = asyncio.run(session(log, "auto", ("eval", {"source": PROGRAMS["python"]})))
        second = asyncio.run(session(log, "legacy", ("resume", {}), ("eval", {"source": "find_order(7)"})))
    assert "has not decided" in first[0]
    assert (second[0], "there is no order 7" in second[1]) == ("'refunded 261 euros for the espresso machine'", True)
    assert shown == ["refund(order=1002, amount=261)"] * 2
    *logged, failure = (tmp_path / "log").read_text().splitlines()
    assert [line.split()[0] for line in logged] == ["looking", "asking", "asking", "asking", "paying", "looking"]
    assert "eval-error" in failure and "no order" not in failure
