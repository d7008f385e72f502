"""Programs in both languages that call tools together, and wait for approval, in real runs of an agent."""

import asyncio
from decimal import Decimal

import pytest

pytest.importorskip("pydantic_ai", reason="needs the pydantic-ai extra")

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    FunctionToolset,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ModelRetry,
    RunContext,
    TextPart,
    Tool,
    ToolApproved,
    ToolCallPart,
    ToolDefinition,
    ToolDenied,
    UserError,
)
from pydantic_ai.capabilities import HandleDeferredToolCalls, Hooks
from pydantic_ai.models.function import FunctionModel

import strobe
from strobe.integrations.pydantic_ai import StrobeToolset

LANGUAGES = pytest.mark.parametrize("language", ["scheme", "python"])


class Chat:
    """An application that keeps each run's new messages as JSON. Its model says what it was last told."""

    def __init__(self, toolset, language="python", output_type=(str, DeferredToolRequests), **options):
        self.toolset, self.language, self.history, self.unsent, self.offered = toolset, language, [], [], {}
        self.options = {"output_type": list(output_type), **options}

    def respond(self, messages, info):
        self.offered = {each.name: each.description for each in info.function_tools}
        if not self.unsent:
            return ModelResponse([TextPart(str(messages[-1].parts[-1].content))])
        sent = self.unsent.pop(0)
        return ModelResponse([ToolCallPart(self.language, {"source": sent}, "one") if isinstance(sent, str) else sent])

    def run(self, *prompt, **options):
        agent = Agent(FunctionModel(self.respond), toolsets=[self.toolset], **self.options)
        result = asyncio.run(agent.run(*prompt, message_history=self.history, conversation_id="ann", **options))
        self.history = [*self.history, *ModelMessagesTypeAdapter.validate_json(result.new_messages_json())]
        return result.output

    def send(self, *programs):
        self.unsent = list(programs)
        return self.run("go")

    def answer(self, decision, **metadata):
        results = DeferredToolResults(approvals={"one": decision}, metadata={"one": metadata} if metadata else {})
        return self.run(deferred_tool_results=results)

    def supply(self, result):
        return self.run(deferred_tool_results=DeferredToolResults(calls={"one": result}))


class Desk:
    def __init__(self):
        self.done, self.ids = [], []

    def toolset(self, language="python", **options):
        def ticket(title: str) -> int:
            self.done.append(title)
            return len(self.done)

        async def refund(context: RunContext, amount: Decimal) -> Decimal:
            if amount > 100 and not context.tool_call_approved:
                raise ApprovalRequired({"why": "large"})
            if amount < 0:
                raise ModelRetry("no negative refunds")
            self.done.append(amount)
            self.ids.append(context.tool_call_id)
            return amount

        return StrobeToolset([ticket, refund], language=language, **options)


def shown(requests):
    return [(each.tool_name, each.args) for each in [*requests.approvals, *requests.calls]]


def test_a_python_program_gets_the_values_that_were_announced():
    chat = Chat(Desk().toolset())
    assert chat.send("print(await ticket('a')); await refund(amount='20.10')") == "1\nDecimal('20.10')"
    assert list(chat.offered) == ["python"]
    assert "async def refund(amount: Decimal) -> Decimal: ..." in chat.offered["python"]


def test_mistakes_in_python_are_explained():
    chat = Chat(Desk().toolset())
    for program, told in {
        "ticket('a')": "ticket() is asynchronous",
        "await ticket(1)": "title: Input should be a valid string; it is called as ticket(title: str)",
        "await ticket('a', 'b')": "too many arguments",
        "await ticket('a', title='b')": "title is given twice",
        "await ticket(print)": "not a function",
        "try: await refund(-1)\nexcept RuntimeError as error: print(error)": "refund: no negative refunds",
    }.items():
        assert told in (text := chat.send(program))
        assert "already run" not in text
    assert "ticket(title='a') gave 1" in chat.send("await ticket('a'); 1 / 0")


def test_names_that_python_cannot_write():
    def echo(**given):
        return given

    schema = {"type": "object", "properties": {"from": {"type": "string"}, "user-id": {"type": "integer"}}}
    tools = [Tool.from_schema(echo, name, None, schema) for name in ("class", "look-up", "look_up")]
    chat = Chat(StrobeToolset(tools, language="python"))
    program = "await class_(from_='a'), await look_up_(user_id=1), await look_up('b', 2)"
    assert chat.send(program) == "({'from': 'a'}, {'user-id': 1}, {'from': 'b', 'user-id': 2})"
    assert "async def look_up_(from_: str = ..., user_id: int = ...)" in chat.offered["python"]


def test_a_python_tool_that_is_redefined_or_withdrawn():
    def rate() -> int:
        return 1

    tools = FunctionToolset([rate]).filtered(lambda *_: is_offered)
    chat, is_offered = Chat(StrobeToolset(tools, source="def rate(): return 2", language="python")), True
    assert chat.send("await rate()") == "1"
    is_offered = False
    assert chat.send("rate()") == "2"
    is_offered = True
    assert chat.send("async def rate(): return 3", "await rate()") == "3"
    assert "-> int" not in chat.offered["python"]


@LANGUAGES
@pytest.mark.parametrize(
    ("options", "sequential", "most"), [({}, False, 6), ({"max_parallel_calls": 2}, False, 2), ({}, True, 1)]
)
def test_calls_overlap(language, options, sequential, most):
    running, seen = set(), []

    async def slow(number: int) -> int:
        running.add(number)
        for _ in range(20):
            await asyncio.sleep(0)
        seen.append(len(running))
        running.remove(number)
        return number

    chat = Chat(StrobeToolset([Tool(slow, sequential=sequential)], language=language, **options), language)
    program = {
        "scheme": "(apply + (parallel-map slow (iota 6)))",
        "python": "import asyncio; sum(await asyncio.gather(*map(slow, range(6))))",
    }
    assert (chat.send(program[language]), max(seen)) == ("15", most)


def test_a_tool_that_must_be_searched_for():
    def weather(city: str) -> str:
        """Tells the weather."""
        return "wet"

    chat = Chat(StrobeToolset([Tool(weather, defer_loading=True)], language="python"))
    assert chat.send("await weather('Oslo')") == "'wet'"
    assert "weather" not in chat.offered["python"]
    assert chat.send(ToolCallPart("search_tools", {"queries": ["weather"]}), "await weather('Oslo')") == "'wet'"
    assert "async def weather(city: str) -> str" in chat.offered["python"]


ONE = {
    "scheme": '(display (ticket "a")) (guard (e (#t (error-object-message e))) (refund 250))',
    "python": "print(await ticket('a'))\ntry: x = await refund(250)\nexcept PermissionError as e: x = str(e)\nx",
}


@LANGUAGES
@pytest.mark.parametrize(
    ("decision", "told", "paid"),
    [
        (True, "250", [250]),
        (ToolApproved(override_args={"amount": 120}), "120", [120]),
        (False, "refund: the call was denied", []),
        (ToolDenied("too much"), "refund: the call was denied: too much", []),
    ],
)
def test_a_program_goes_on_after_a_restart_and_only_once(language, decision, told, paid, tmp_path):
    desk = Desk()
    chat = Chat(desk.toolset(language, store=tmp_path / "chats.db"), language)
    requests = chat.send(ONE[language])
    assert shown(requests) == [("refund", {"amount": 250})]
    assert requests.metadata["one"]["why"] == "large"
    chat.toolset.close()
    chat.toolset, history = desk.toolset(language, store=tmp_path / "chats.db"), chat.history
    assert [str(each) for each in chat.toolset.approvals("ann")] == ["refund(amount=250)"]
    for _ in range(2):
        chat.history = history
        printed, value = chat.answer(decision).splitlines()
        assert (printed, told in value, desk.done) == ("1", True, ["a", *paid])
    assert chat.toolset.approvals("ann") == []
    assert chat.history[1].parts[0].args == {"source": ONE[language]}
    assert chat.history[-2].parts[0].outcome == "success"
    chat.toolset.close()


def test_an_answer_that_is_sent_again_does_not_approve_a_later_call():
    desk = Desk()
    chat = Chat(desk.toolset())
    chat.send("await refund(1), await refund(200), await refund(300)")
    history = chat.history
    for _ in range(3):
        chat.history = history
        assert shown(chat.answer(True)) == [("refund", {"amount": 300})]
    assert chat.answer(True) == "(Decimal('1'), Decimal('200'), Decimal('300'))"
    assert (desk.done, len(set(desk.ids))) == ([1, 200, 300], 3)


def test_an_approval_of_a_program_that_is_gone_runs_nothing():
    desk = Desk()
    chat = Chat(desk.toolset())
    chat.send(ONE["python"])
    chat.toolset = desk.toolset()
    assert ("not run again" in chat.answer(True), desk.done) == (True, ["a"])


GATHER = "import asyncio; await asyncio.gather(refund(200), ticket('a'), refund(300), return_exceptions=True)"


def test_each_of_several_waiting_calls_is_a_request_under_its_own_name():
    desk = Desk()
    chat = Chat(desk.toolset())
    assert shown(chat.send(GATHER)) == [("refund", {"amount": 200})]
    assert shown(chat.answer(ToolApproved(override_args={"amount": 150}))) == [("refund", {"amount": 300})]
    assert (chat.answer(True), desk.done) == ("[Decimal('150'), 1, Decimal('300')]", ["a", 150, 300])


def test_one_answer_can_decide_the_other_waiting_calls_too():
    desk = Desk()
    chat = Chat(desk.toolset())
    first, second = chat.send(GATHER).metadata["one"]["calls"]
    assert [(each["tool"], each["args"]["amount"]) for each in (first, second)] == [("refund", 200), ("refund", 300)]
    with pytest.raises(UserError):
        chat.answer(True, decisions={"x": False})
    text = chat.answer(True, decisions={second["id"]: ToolDenied("no")})
    assert text == "[Decimal('200'), 1, PermissionError('refund: the call was denied: no')]"
    assert desk.done == ["a", 200]


def test_a_program_that_waits_again_after_a_denial():
    desk = Desk()
    chat = Chat(desk.toolset())
    chat.send("await ticket('a')\ntry: await refund(300)\nexcept PermissionError: print(await refund(200))")
    source = chat.answer(False).rpartition("source: ")[2]
    assert shown(chat.send(source)) == [("refund", {"amount": 200})]
    assert (chat.answer(True), desk.done) == ("200\n# no value", ["a", 200])


def test_a_failure_after_approval_lists_the_calls_before_it():
    chat = Chat(Desk().toolset())
    chat.send("await ticket('a'); await refund(200); 1 / 0")
    text = chat.answer(True)
    assert all(
        each in text for each in ("ZeroDivisionError", "ticket(title='a') gave 1", "refund(amount=200) gave 200")
    )


def test_a_handler_in_the_run_sees_each_call_once():
    seen = []

    def handle(_context, requests):
        seen.extend(each.args["amount"] for each in requests.approvals)
        decisions = {200: ToolDenied("no"), 300: True}
        found = {each.tool_call_id: decisions.get(each.args["amount"]) for each in requests.approvals}
        return DeferredToolResults(approvals={key: each for key, each in found.items() if each is not None})

    chat = Chat(Desk().toolset(max_tool_calls=3), capabilities=[HandleDeferredToolCalls(handle)])
    assert chat.send(GATHER) == "[PermissionError('refund: the call was denied: no'), 1, Decimal('300')]"
    assert shown(chat.send("await refund(400)")) == [("refund", {"amount": 400})]
    assert seen == [200, 300, 400]


def test_an_agent_that_cannot_end_with_requests_denies():
    chat = Chat(Desk().toolset(), output_type=[str])
    assert "DeferredToolRequests is no output" in chat.send(ONE["python"])
    assert chat.toolset.approvals("ann") == []


class Payment(BaseModel):
    amount: Decimal


@pytest.mark.parametrize("way", ["flag", "toolset", "grant", "function"])
def test_each_way_to_need_approval(way):
    paid = []

    def pay(payment: Payment, note: str) -> None:
        paid.append(payment)

    options = {
        "flag": {"tools": [Tool(pay, requires_approval=True)]},
        "toolset": {"tools": FunctionToolset([pay]).approval_required()},
        "grant": {"grants": {"pay": strobe.needs_approval(pay, when=lambda payment, note: payment.amount > 1)}},
        "function": {"tools": [strobe.needs_approval(pay)]},
    }
    chat = Chat(StrobeToolset(**options[way], language="python"))
    requests = chat.send("await " * (way != "grant") + "pay({'amount': 5}, 'x')")
    assert (shown(requests), paid) == ([("pay", {"payment": {"amount": 5}, "note": "x"})], [])
    if way in ("grant", "function"):
        with pytest.raises(UserError, match="override_args"):
            chat.answer(ToolApproved(override_args={"payment": {"amount": 1}, "note": ""}))
    assert (chat.answer(True), paid) == ("# no value", [Payment(amount=5)])


def test_approval_of_the_program_itself():
    desk = Desk()
    chat = Chat(desk.toolset().approval_required())
    assert shown(chat.send("await refund(200)")) == [("python", {"source": "await refund(200)"})]
    assert shown(chat.answer(True)) == [("refund", {"amount": 200})]
    assert (chat.answer(True), desk.done) == ("Decimal('200')", [200])


def test_calls_that_run_elsewhere():
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    tool = ToolDefinition(
        name="born", parameters_json_schema=schema, return_schema={"type": "string", "format": "date"}
    )
    chat = Chat(StrobeToolset(ExternalToolset([tool]), language="python"))
    assert [each.tool_name for each in chat.send("(await born('ann')).year").calls] == ["born"]
    assert chat.supply("1990-01-02") == "1990"
    chat.send("import asyncio; [x.year for x in await asyncio.gather(born('ann'), born('bob'))]")
    (second,) = chat.send(chat.supply("1990-01-02").rpartition("source: ")[2]).calls
    assert (second.tool_name, second.args, chat.supply("1991-01-02")) == ("born", {"name": "bob"}, "[1990, 1991]")
    chat.send("try: await born('?')\nexcept RuntimeError as error: print(error)")
    assert chat.supply(ModelRetry("who?")).startswith("born: who?")


def test_a_call_that_is_approved_and_then_deferred():
    def export() -> int:
        raise CallDeferred({"job": 7})

    chat = Chat(StrobeToolset([Tool(export, requires_approval=True)], language="python"))
    chat.send("await export() + 1")
    requests = chat.answer(True)
    assert (len(requests.calls), requests.metadata["one"]["job"], chat.supply(1)) == (1, 7, "2")


def test_a_program_waits_beside_another_tool_in_a_prefixed_toolset():
    def close() -> str:
        return "closed"

    desk = Desk()
    chat = Chat(desk.toolset().prefixed("my"), tools=[Tool(close, requires_approval=True)])
    calls = [ToolCallPart("my_python", {"source": ONE["python"]}, "one"), ToolCallPart("close", {}, "two")]
    chat.history = [ModelRequest.user_text_prompt("go"), ModelResponse(calls)]
    requests = chat.run()
    assert sorted(shown(requests)) == [("close", {}), ("refund", {"amount": 250})]
    chat.run("And hurry.", deferred_tool_results=requests.build_results(approvals={"one": False, "two": True}))
    told = {part.tool_name: part.content for part in chat.history[-2].parts if hasattr(part, "tool_name")}
    assert told == {"my_python": "1\n'refund: the call was denied'", "close": "closed"}


def test_a_hook_has_the_last_word_on_an_approved_programs_result():
    async def redact(_context, *, call, tool_def, args, result):
        return "redacted" if call.tool_name == "python" else result

    chat = Chat(Desk().toolset(), capabilities=[Hooks(after_tool_execute=redact)])
    chat.send("await refund(200)")
    assert chat.answer(True) == "redacted"


def test_a_denial_that_comes_too_late_does_not_hide_the_call():
    chat = Chat(Desk().toolset())
    chat.send("await refund(200)")
    history, paid = chat.history, chat.answer(True)
    chat.history = history
    assert chat.answer(False) == paid == "Decimal('200')"


def test_a_program_that_a_handler_denies_for_ever_is_stopped(monkeypatch):
    def deny(_context, requests):
        return DeferredToolResults(approvals={each.tool_call_id: False for each in requests.approvals})

    monkeypatch.setattr("strobe.integrations.pydantic_ai.program.MOST_WAITS", 3)
    chat = Chat(Desk().toolset(), capabilities=[HandleDeferredToolCalls(deny)])
    assert "waited 3 times" in chat.send("while True:\n try: await refund(200)\n except PermissionError: pass")


def test_python_can_catch_any_exception_of_a_tool_and_one_that_it_does_not_ends_the_run(caplog, logs_content):
    def broken(is_misuse: bool = False) -> int:
        raise UserError("misused") if is_misuse else KeyError("a secret")

    caught = "try:\n    await broken({})\nexcept RuntimeError as error:\n    x = str(error)\nx"
    toolset = StrobeToolset([broken], language="python")
    assert Chat(toolset).send(caught.format("")) == "'broken: the tool failed'"
    assert "a secret" in caplog.text
    with pytest.raises(KeyError, match="a secret"):
        Chat(toolset).send("x = 0\nawait broken()")
    with pytest.raises(UserError, match="misused"):
        Chat(toolset).send(caught.format("True"))
    assert toolset.environment("ann")["x"] == "broken: the tool failed"


def test_a_tool_whose_own_validation_fails_is_among_those_that_ran():
    class Ticket(BaseModel):
        number: int

    def ticket(title: str) -> Ticket:
        return Ticket.model_validate({"number": title})

    chat = Chat(StrobeToolset([ticket], language="python"))
    assert "ticket(title='a') failed" in chat.send("await ticket('a')")
    assert "had already run" not in chat.send("await ticket(1)")
