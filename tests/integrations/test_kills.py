"""An approved call runs at most once by every way in, though its process is killed before the turn has ended."""

import asyncio
import os
import signal
import traceback

import pytest

import strobe
from strobe.agents.message import revised
from tests.store.steps import forks_with_threads, needs_fork

pytestmark = [needs_fork, forks_with_threads, pytest.mark.filterwarnings("ignore:Legacy A2A tracing")]

PROGRAMS = {"python": "total = 1; pay(250)", "scheme": "(define total 1) (pay 250)"}
AWAITING = {**PROGRAMS, "python": "await pay(250)"}
LANGUAGES = pytest.mark.parametrize("language", list(PROGRAMS))


class Bank:
    """Its payments outlast the process, which dies at the first unless it is the test's own."""

    def __init__(self, folder):
        self.store, self._ledger, self._tester = str(folder / "store.db"), folder / "ledger", os.getpid()

        def pay(amount: int) -> int:
            with self._ledger.open("a") as ledger:
                ledger.write(f"{amount}\n")
            if os.getpid() != self._tester:
                os.kill(os.getpid(), signal.SIGKILL)
            return amount

        self.pay, self.grants = pay, {"pay": strobe.needs_approval(pay)}

    def dies_in(self, work):
        if not (child := os.fork()):
            try:
                work()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL

    def check(self, answer):
        assert "was approved and was cut short" in answer
        assert "may have run: pay(amount=250)" in answer
        assert self._ledger.read_text() == "250\n"


@pytest.fixture
def bank(tmp_path):
    return Bank(tmp_path)


@LANGUAGES
@pytest.mark.parametrize("way", ["ask", "ask_async", "run"])
def test_an_agent(bank, language, way, caplog):
    def start():
        society = strobe.Society(store=bank.store)
        return society, society.agent("shop", "", language=language, grants=bank.grants)

    def approve():
        society, _ = start()
        if way == "run":
            society.send(answer)
            society.run()
        society.ask(answer) if way == "ask" else asyncio.run(society.ask_async(answer))

    society, shop = start()
    with society:
        proposal = society.ask(strobe.Message("order", sender="ann", receiver="shop", content=PROGRAMS[language]))
    answer = revised(proposal.reply("accept-proposal"), id="yes")
    bank.dies_in(approve)
    society, shop = start()
    with society:
        assert (shop.proposals(), shop.proposals(cut_short=True)) == ([], [proposal])
        assert "did not end" in caplog.text
        (reply,) = society.run() if way == "run" else [society.ask(answer)]
        assert reply.content.startswith("(failure cut-short ")
        assert society.ask(answer).content == reply.content
        assert (shop.proposals(cut_short=True), shop.environment("ann")["total"]) == ([], 1)
    bank.check(reply.content)


def served(bank, language, protocol, visit):
    """Starts the server on the bank's store, and returns what `visit` gives."""
    from tests.serve.till import Till

    async def main():
        async with (till := Till(bank.store)).running(protocol, language=language, grants=bank.grants):
            return await visit(till)

    return asyncio.run(main())


@LANGUAGES
@pytest.mark.parametrize("can_elicit", [False, True])
def test_mcp(bank, language, can_elicit):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    from tests.serve.test_mcp_approvals import ACCEPT, ids_in, model_of

    async def send(till):
        async with model_of(till) as model:
            return ids_in(await model.eval(PROGRAMS[language]))

    async def approve(till):
        async with model_of(till, [ACCEPT] if can_elicit else None) as model:
            listed = (await model.client.call_tool("approvals", {})).content[0].text
            return listed, await model.call("resume", approve=ids), model.forms

    ids = served(bank, language, "mcp", send)
    bank.dies_in(lambda: served(bank, language, "mcp", approve))
    listed, answer, forms = served(bank, language, "mcp", approve)
    assert (answer.startswith("error: "), forms) == (True, [])
    bank.check(listed)
    bank.check(answer)


@LANGUAGES
def test_a2a(bank, language):
    pytest.importorskip("a2a", reason="needs the a2a extra")
    from tests.serve.test_a2a_approvals import caller_of, state, texts

    async def send(till):
        async with caller_of(till) as ann:
            return await ann.send(PROGRAMS[language])

    async def approve(till):
        async with caller_of(till) as ann:
            return [await ann.get(task), *[await ann.send("yes", task=task, id="answer") for _ in range(2)]]

    task = served(bank, language, "a2a", send)
    bank.dies_in(lambda: served(bank, language, "a2a", approve))
    for each in served(bank, language, "a2a", approve):
        assert (each.id, state(each)) == (task.id, "FAILED")
        bank.check(texts(each)[0])


@LANGUAGES
@pytest.mark.parametrize("second_answer", [True, False])
def test_pydantic_ai(bank, language, second_answer):
    pytest.importorskip("pydantic_ai", reason="needs the pydantic-ai extra")
    from pydantic_ai import Tool

    from strobe.integrations.pydantic_ai import StrobeToolset
    from tests.integrations.test_pydantic_ai_code_mode import Chat

    def started(work):
        chat.toolset = StrobeToolset([Tool(bank.pay, requires_approval=True)], language=language, store=bank.store)
        try:
            return work()
        finally:
            chat.toolset.close()

    chat = Chat(None, language)
    started(lambda: chat.send(AWAITING[language]))
    bank.dies_in(lambda: started(lambda: chat.answer(True)))
    bank.check(started(lambda: chat.answer(second_answer)))


@LANGUAGES
def test_openai_agents(bank, language):
    sdk = pytest.importorskip("agents", reason="needs the openai-agents extra")
    pytest.importorskip("agents.testing")
    from tests.integrations.test_openai_agents import Desk

    def started(work):
        desk = Desk(sdk, sdk.function_tool(bank.pay, needs_approval=True), language=language, store=bank.store)
        try:
            return work(desk), desk.result.to_state().to_string()
        finally:
            desk.tool.toolbox.close()

    sdk.set_tracing_disabled(True)
    _, saved = started(lambda desk: desk.run(AWAITING[language], context={"conversation_id": "ann"}))
    bank.dies_in(lambda: started(lambda desk: desk.resume(True, saved=saved)))
    bank.check(started(lambda desk: desk.resume(True, saved=saved))[0][-1])


@pytest.mark.parametrize(
    ("way", "language"), [("node", "scheme"), ("tool", "python"), ("tasks", "python"), ("subgraph node", "python")]
)
def test_langgraph(bank, way, language):
    pytest.importorskip("langgraph", reason="needs the langgraph extra")
    from langgraph.checkpoint.sqlite import SqliteSaver

    from tests.integrations.test_langgraph_approvals import Desk

    def started(work):
        with SqliteSaver.from_conn_string(bank.store) as saver:
            desk = Desk(way, language, saver, **bank.grants)
            work(desk)
            return desk

    assert "__interrupt__" in started(lambda desk: desk.run(PROGRAMS[language], "2")).state
    bank.dies_in(lambda: started(lambda desk: desk.resume(True)))
    desk = started(lambda desk: desk.resume(True))
    bank.check(desk.state["result"] if "node" in way else desk.state["messages"][-2].content)
    environment = desk.interpreter.load(desk.state)
    assert (environment["total"], environment.approvals()) == (1, [])
