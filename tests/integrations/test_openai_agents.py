"""The tool, under the SDK's own runner, with a scripted model and no tracing."""

import asyncio
import json
from dataclasses import dataclass
from decimal import Decimal
from importlib.util import find_spec
from uuid import uuid4

import pytest

import strobe

pytestmark = pytest.mark.skipif(find_spec("agents") is None, reason="needs the openai-agents extra")
GATHER = "import asyncio\nawait asyncio.gather"


@pytest.fixture
def sdk():
    """Imported only by a test that runs, since that takes seconds."""
    import agents
    import agents.testing

    agents.set_tracing_disabled(True)
    return agents


@dataclass
class Order:
    number: int
    total: Decimal


class Desk:
    def __init__(self, sdk, *tools, **options):
        from strobe.integrations.openai_agents import StrobeTool

        async def is_large(context, arguments, call_id):
            return arguments["amount"] > 100

        @sdk.function_tool
        def order(context: sdk.RunContextWrapper, number: int) -> Order:
            """Looks an order up."""
            self.ran.append(number)
            self.context = context.context
            return Order(number, Decimal("20.10"))

        @sdk.function_tool(needs_approval=is_large)
        async def refund(amount: int, reason: str = "none") -> int:
            self.ran.append(amount)
            return amount

        self.sdk, self.ran, self.tool = sdk, [], StrobeTool([order, refund, *tools], **options)
        self.agent = sdk.Agent("desk", tools=[self.tool])

    def go(self, given, steps, **options):
        """Returns what the programs gave, or else the interruptions."""
        self.agent.model = self.sdk.testing.ScriptedModel([*steps, [self.sdk.testing.assistant_message("Done.")]])
        self.result = asyncio.run(self.sdk.Runner.run(self.agent, given, **options))
        shown = [(each.name, json.loads(each.arguments)) for each in self.result.interruptions]
        return shown or [each.output for each in self.result.new_items if each.type == "tool_call_output_item"]

    def call(self, source):
        return self.sdk.testing.function_call(self.tool.name, {"source": source}, call_id=uuid4().hex)

    def run(self, *sources, **options):
        return self.go("Help.", [[self.call(each)] for each in sources], **options)

    def resume(self, *decisions, saved=None, then=()):
        state = asyncio.run(self.sdk.RunState.from_string(self.agent, saved or self.result.to_state().to_string()))
        for item, decision in zip(state.get_interruptions(), decisions, strict=False):
            if decision is True:
                state.approve(item)
            else:
                state.reject(item, rejection_message=decision or None)
        return self.go(state, [[self.call(each)] for each in then])


def test_tools_are_typed_functions_with_the_context(sdk):
    desk, context = Desk(sdk), {"user": "ann"}
    assert (
        desk.run("o = await order(7)", "o['total'] * 2, await refund(5)", context=context)[1] == "(Decimal('40.20'), 5)"
    )
    assert (desk.context, desk.ran) == (context, [7, 5])
    assert "async def order(number: int)" in desk.tool.description
    assert "total: Decimal" in desk.tool.description
    assert Desk(sdk, language="scheme").run("(refund 5)") == ["5"]


def test_each_conversation_has_its_own_variables(sdk):
    desk, count = Desk(sdk, source="n = 0"), "n += 1\nn"
    session, group = sdk.SQLiteSession("s"), sdk.RunConfig(group_id="g")
    contexts = [{"conversation_id": "c"}, {"conversation_id": "c", "user_id": "bob"}, session]
    for expected in ("1", "2"):
        assert [desk.run(count, context=each) for each in contexts] == [[expected]] * 3
        assert desk.run(count, run_config=group) == [expected]
        assert desk.run(count, count) == ["1", "2"]
    assert desk.tool.toolbox.environment("c", user_id="bob")["n"] == 2
    session.close()


def test_calls_overlap_and_programs_of_one_response_keep_their_order(sdk):
    barrier = asyncio.Barrier(3)

    @sdk.function_tool
    async def meet() -> int:
        return await asyncio.wait_for(barrier.wait(), 30)

    desk = Desk(sdk, meet)
    calls = [desk.call("import asyncio\nmet = await asyncio.gather(meet(), meet(), meet())"), desk.call("sorted(met)")]
    assert desk.go("Help.", [calls])[1] == "[0, 1, 2]"


def test_a_program_waits_across_restarts(sdk, tmp_path):
    source = "import asyncio\nx = await asyncio.gather(refund(200), order(1), refund(300))\nx[0] + await refund(400)"
    desk = Desk(sdk, store=tmp_path / "desk.db")
    assert desk.run(source) == [("refund", {"amount": 200}), ("refund", {"amount": 300})]
    ran = [desk.ran]
    for decisions, then in [((True, True), ()), ((True,), ("x[2]",))]:
        saved = desk.result.to_state().to_string()
        desk.tool.toolbox.close()
        desk = Desk(sdk, store=tmp_path / "desk.db")
        last = desk.resume(*decisions, saved=saved, then=then)
        ran.append(desk.ran)
    assert (last, ran) == (["600", "300"], [[1], [200, 300], [400]])
    assert "not run again" in desk.resume(True, saved=saved)[0]
    assert desk.ran == [400]
    desk.tool.toolbox.close()


def test_a_rejection_can_be_caught_and_an_undecided_call_waits(sdk):
    desk = Desk(sdk)
    desk.run(f"{GATHER}(refund(200), refund(300), return_exceptions=True)", context={"conversation_id": "c"})
    assert [each.arguments["amount"] for each in desk.tool.toolbox.approvals("c")] == [200, 300]
    assert desk.resume("too much") == [("refund", {"amount": 300})]
    assert desk.resume(True) == ["[PermissionError('refund: the call was denied: too much'), 300]"]
    assert desk.ran == [300]


def test_a_grant_needs_approval_in_a_streamed_run_with_one_model_for_all(sdk):
    desk = Desk(sdk, grants={"wire": strobe.needs_approval(lambda amount: amount + 1)})
    steps = [[desk.call("wire(5)")], [sdk.testing.assistant_message("Done.")]]
    config = sdk.RunConfig(model=sdk.testing.ScriptedModel(steps))

    async def streamed(given):
        result = sdk.Runner.run_streamed(desk.agent, given, run_config=config)
        assert [each async for each in result.stream_events()]
        return result

    state = asyncio.run(streamed("Help.")).to_state()
    (item,) = state.get_interruptions()
    state.approve(item)
    assert (item.name, asyncio.run(streamed(state)).new_items[-2].output) == ("wire", "6")


def test_errors_can_be_caught_and_a_failure_names_what_ran(sdk):
    def broken() -> int:
        raise OSError("secret")

    @sdk.function_tool(timeout=0.001)
    async def slow() -> None:
        await asyncio.Event().wait()

    fatal = sdk.function_tool(broken, name_override="fatal", failure_error_function=None)
    desk = Desk(
        sdk, sdk.function_tool(broken), fatal, slow, sdk.function_tool(broken, name_override="off", is_enabled=False)
    )
    caught = "try:\n    await broken()\nexcept RuntimeError as error:\n    print(error)"
    texts = desk.run(caught, "await order(1)\nawait order('x')", "await slow()", "await off()")
    assert texts[0].startswith("broken: An error occurred while running the tool.")
    assert "valid integer" in texts[1]
    assert "order(number=1) gave" in texts[1]
    assert ("timed out" in texts[2], "NameError" in texts[3]) == (True, True)
    with pytest.raises(sdk.UserError, match="secret"):
        desk.run("try:\n    await fatal()\nexcept Exception:\n    pass")


def test_guardrails_apply_inside_a_program(sdk):
    verdict = sdk.ToolGuardrailFunctionOutput

    @sdk.tool_input_guardrail
    def before(data):
        return verdict.reject_content("no keys") if "key" in data.context.tool_arguments else verdict.allow()

    @sdk.tool_output_guardrail
    def after(data):
        return verdict.raise_exception() if data.output == "CARD" else verdict.allow()

    @sdk.function_tool(tool_input_guardrails=[before], tool_output_guardrails=[after])
    def shout(text: str) -> str:
        return text.upper()

    desk = Desk(sdk, shout)
    allowed, rejected = desk.run("await shout('hi')", "await shout('key')")
    assert (allowed, "shout: no keys" in rejected) == ("'HI'", True)
    with pytest.raises(sdk.ToolOutputGuardrailTripwireTriggered):
        desk.run("await shout('card')")


def test_an_agent_inside_a_program_answers_but_cannot_wait(sdk):
    @sdk.function_tool(needs_approval=True)
    def erase() -> None:
        pytest.fail("it was not approved")

    steps = [[sdk.testing.assistant_message("Hello.")], [sdk.testing.function_call("erase", {}, call_id="1")]]
    expert = sdk.Agent("expert", model=sdk.testing.ScriptedModel(steps), tools=[erase]).as_tool("expert", "Knows.")
    answered, stopped = Desk(sdk, expert).run("await expert('Hi.')", "await expert('Erase.')")
    assert (answered, "cannot wait inside a program" in stopped) == ("'Hello.'", True)


def test_wrong_arguments_are_explained(sdk):
    with pytest.raises(TypeError, match="function_tool"):
        Desk(sdk, len)
    desk = Desk(sdk)
    assert "argument is source" in desk.go("Help.", [[sdk.testing.function_call("python", "[1]", call_id="1")]])[0]


def test_a_whole_number_for_a_float_is_left_to_the_policy(sdk):
    async def is_large(context, arguments, call_id):
        return arguments["amount"] > 100

    @sdk.function_tool(needs_approval=is_large)
    def pay(amount: float, parts: list[float] | None = None) -> float:
        return amount

    desk = Desk(sdk, pay)
    assert desk.run("await pay(20), await pay(3, [1, 2])") == ["(20.0, 3.0)"]
    assert desk.run("await pay(200)") == [("pay", {"amount": 200})]


def test_many_calls_that_wait_together_are_shown_in_batches(sdk, monkeypatch):
    monkeypatch.setattr("strobe.integrations.openai_agents.waiting.MOST_AT_ONCE", 2)
    desk = Desk(sdk)
    assert len(desk.run(f"{GATHER}(*map(refund, [101, 102, 103]))")) == 2
    assert desk.resume(True, True) == [("refund", {"amount": 103})]
    assert desk.resume(True) == ["[101, 102, 103]"]
    assert desk.ran == [101, 102, 103]
