"""Grants and approval over MCP, with the SDK's client in this process."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest

pytest.importorskip("mcp", reason="needs the mcp extra")

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

import strobe
from strobe.agents.society import host_of
from tests.agents.internals import leftovers_of
from tests.serve.conftest import bearer
from tests.serve.test_mounting import run
from tests.serve.till import URL, till  # noqa: F401

# ruff: noqa: F811
PAY = "print('a'); ticket('x'); paid = await pay(5); print('b'); paid"
BOTH = "import asyncio; await asyncio.gather(pay(1), pay(2), return_exceptions=True)"
ACCEPT = ElicitResult(action="accept", content={"approve": True})


class Model:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, {"conversation": "main", **arguments})
        return "error: " * result.is_error + result.content[0].text

    async def eval(self, source):
        return await self.call("eval", source=source)

    async def round(self, source, form=None, answer=None):
        """Makes one request, where the client would go on by itself."""
        more = {"request_state": form.request_state} if form else {}
        responses = dict.fromkeys(form.input_requests, answer) if answer else None
        arguments = {"conversation": "main", "source": source}
        return await self.client.session.call_tool(
            "eval", arguments, input_responses=responses, allow_input_required=True, **more
        )


@asynccontextmanager
async def model_of(till, answers=None, caller="ann", mode="auto"):
    """With `answers`, which the person gives in turn, the client can elicit."""

    async def person(_, form):
        model.forms.append(form)
        return answers.pop(0)

    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(till.app), headers=bearer(caller)) as http:
        transport = streamable_http_client(f"{URL}/mcp", http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=None if answers is None else person) as client:
            model = Model(client)
            model.forms = []
            yield model


def ids_in(text):
    return re.findall(r"^(\d+-[\w-]+): ", text, re.MULTILINE)


def test_each_caller_is_shown_its_own_grants(till):
    async def main():
        async with till.running("mcp"), model_of(till) as ann, model_of(till, caller="bob") as bob:
            return [{tool.name: tool for tool in (await each.client.list_tools()).tools} for each in (ann, bob)]

    anns, bobs = run(main())
    for shown in ("def ticket(subject: str) -> int", "Opens a ticket", "async def pay(amount: int"):
        assert (shown in anns["eval"].description, shown in bobs["eval"].description) == (True, False)
    assert anns.keys() - bobs.keys() == {"approvals", "resume"}
    reaching = {name for name, tool in anns.items() if tool.annotations.open_world_hint}
    assert reaching == {"eval", "consult", "query", "resume"}
    assert all(
        anns[name].annotations.destructive_hint and not anns[name].annotations.read_only_hint for name in reaching
    )
    assert not any(tool.annotations.open_world_hint for tool in bobs.values())


@pytest.mark.parametrize("language", ["python", "scheme"])
def test_the_host_functions_of_a_source_are_grants_too(till, language):
    source = strobe.Environment(language=language)
    source.eval({"python": "def own(): pass", "scheme": "(define (own) 1)"}[language])

    async def has_resume():
        async with till.running("mcp", source, grants=None, language=language), model_of(till) as ann:
            return "resume" in [tool.name for tool in (await ann.client.list_tools()).tools]

    assert not run(has_resume())
    source["ticket"] = till.ticket
    assert run(has_resume())


@pytest.mark.parametrize(("mode", "answers"), [("auto", None), ("legacy", [])])
def test_a_client_that_cannot_be_asked_resumes_after_a_restart(till, mode, answers):
    async def main():
        async with till.running("mcp"), model_of(till, answers, mode=mode) as ann:
            (id,) = ids_in(waiting := await ann.eval(PAY))
            assert f"{id}: pay(amount=5)\n" in waiting
        async with till.running("mcp"), model_of(till, answers, mode=mode) as ann, model_of(till, caller="bob") as bob:
            assert await ann.call("approvals") == f"In 'main':\n{id}: pay(amount=5)"
            assert await bob.call("approvals") == "# no call is waiting for approval"
            await ann.call("fork", new_conversation="copy")
            for model, mistake in [
                (bob, {"approve": [id]}),
                (ann, {"approve": [id], "conversation": "copy"}),
                (ann, {}),
                (ann, {"approve": [id, "1-other"]}),
                (ann, {"approve": [id], "deny": [id]}),
            ]:
                assert (await model.call("resume", **mistake)).startswith("error: ")
            twice = await asyncio.gather(*(ann.call("resume", approve=[id]) for _ in range(2)))
            assert (min(twice), max(twice)[:7]) == ("a\nb\n5", "error: ")

    run(main())
    assert till.calls == ["ticket x", "pay 5"]


def test_calls_are_decided_apart_and_a_denial_can_be_caught(till):
    async def main():
        async with till.running("mcp"), model_of(till) as ann:
            first, _ = ids_in(await ann.eval(BOTH))
            (second,) = ids_in(await ann.call("resume", deny=[first], reason="too little"))
            return await ann.call("resume", approve=[second])

    assert run(main()) == "[PermissionError('pay: the call was denied: too little'), 2]"


def test_scheme_waits_too(till):
    async def main():
        async with (
            till.running("mcp", language="scheme"),
            model_of(till, [ACCEPT, ElicitResult(action="decline")]) as ann,
        ):
            return await ann.eval("(list (pay 1) (guard (error (#t 'denied)) (pay 2)))")

    assert (run(main()), till.calls) == ("(1 denied)", ["pay 1"])


@pytest.mark.parametrize(
    ("action", "content", "paid", "waits"),
    [
        ("accept", None, [1, 2], False),
        ("accept", {"approve_1": False, "approve_2": True, "reason": "no"}, [2], False),
        ("accept", {"approve_1": True}, [1], False),
        ("decline", {"approve_1": True}, [], False),
        ("cancel", None, [], True),
        ("accept", {"approve_1": "false"}, [], True),
        ("accept", {"approved": False}, [], True),
    ],
)
def test_only_a_clear_answer_to_the_form_approves(till, action, content, paid, waits):
    async def main():
        async with till.running("mcp"), model_of(till, [ElicitResult(action=action, content=content)]) as ann:
            await ann.eval(BOTH)
            assert ann.forms[0].message.splitlines()[1:] == ["pay(amount=1)", "pay(amount=2)"]
            assert bool(till.agent.proposals()) == waits

    run(main())
    assert till.calls == [f"pay {each}" for each in paid]


def test_the_model_cannot_approve_for_a_person_who_can_be_asked(till):
    async def main():
        answers = [ElicitResult(action="cancel"), ElicitResult(action="decline"), ElicitResult(action="cancel")]
        async with till.running("mcp"), model_of(till, answers) as ann:
            told = await ann.call("resume", approve=ids_in(await ann.eval(PAY)))
            assert ("PermissionError" in told, "ticket('x') gave 1" in told) == (True, True)
            assert "denied: never" in await ann.call("resume", deny=ids_in(await ann.eval(PAY)), reason="never")

    run(main())
    assert till.calls == ["ticket x"] * 2


def test_a_form_is_answered_after_a_restart_and_its_answer_counts_once(till):
    source = "ticket('x'); [await pay(5), await pay(5)]"

    async def main():
        async with till.running("mcp"), model_of(till, []) as ann:
            first = await ann.round(source)
        async with till.running("mcp"), model_of(till, []) as ann:
            assert "has not decided" in (await ann.round(source, first)).content[0].text
            second, again = [await ann.round(source, first, ACCEPT) for _ in range(2)]
            assert (again.input_requests, till.calls) == (second.input_requests, ["ticket x", "pay 5"])
            assert [(await ann.round(source, second, ACCEPT)).content[0].text for _ in range(2)] == ["[5, 5]"] * 2
            assert (await ann.round(source, first, ACCEPT)).is_error

    run(main())
    assert till.calls == ["ticket x", "pay 5", "pay 5"]


def test_an_approved_call_is_not_offered_again_when_its_client_leaves(till):
    async def main():
        async with till.running("mcp"), model_of(till) as ann:
            ids = ids_in(await ann.eval("await pay(5, 'slowly')"))
            resuming = asyncio.create_task(ann.call("resume", approve=ids))
            await till.began.wait()
            resuming.cancel()
            await asyncio.wait([resuming])
            await ann.call("conversations")
            till.may_end.set()
            assert (await ann.eval("1"), till.agent.proposals()) == ("# executed: 5\n1", [])

    run(main())
    assert till.calls == ["pay 5"]


def test_a_failure_lists_the_calls_from_before_and_after_each_wait(till):
    asking = "strobe.ask('rates', 'request', 'tax()')"

    async def main():
        async with till.running("mcp", "import strobe", reach=["rates"]), model_of(till, [ACCEPT] * 2) as ann:
            assert (await ann.eval("ticket('w'); 1 / 0")).endswith("\n  ticket('w') gave 1")
            told = await ann.eval(f"ticket('x'); {asking}; ticket('y'); await pay(5); {asking}; ticket('z'); 1 / 0")
            assert ("ZeroDivisionError" in told, "before it last waited was kept" in told) == (True, True)
            calls = ["ticket('x') gave 2", "ticket('y') gave 3", "pay(5) gave 5", "ticket('z') gave 5"]
            assert [line.strip() for line in told.splitlines()[-4:]] == calls
            assert "cannot ask its own caller" in await ann.eval("await pay(1); strobe.ask('ann', 'request', '1')")

    run(main())


def test_arguments_cannot_disguise_the_call(till):
    async def main():
        async with till.running("mcp"), model_of(till, [ACCEPT]) as ann:
            await ann.eval(r"await pay(5, 'é\n\u202e\u2028')")
            return ann.forms[0].message.splitlines()[1:]

    assert run(main()) == [r'pay(amount=5, note="é\n\u202e\u2028")']


@pytest.mark.parametrize("tool", ["undo", "close"])
def test_undoing_or_closing_ends_the_wait(till, tool):
    async def main():
        async with till.running("mcp"), model_of(till) as ann:
            await ann.eval("n = 1")
            ids = ids_in(await ann.eval(PAY))
            assert not (await ann.call(tool)).startswith("error")
            assert "no call is waiting" in await ann.call("resume", approve=ids)

    run(main())
    assert till.calls == ["ticket x"]


@pytest.mark.parametrize("closer", ["caller", "application", "expiry"])
def test_a_conversation_that_ends_while_it_waits_leaves_no_message(till, closer):
    async def main():
        async with till.running("mcp"), model_of(till) as ann:
            await ann.eval(PAY)
            if closer == "caller":
                await ann.call("close")
            elif closer == "application":
                till.agent.close("ann", "main")
            else:
                host_of(till.society).drop(till.agent, ("ann", "main"))
            await host_of(till.society).hand_over()
            assert leftovers_of(till.society) == {}

    run(main())


def test_another_agents_program_that_waits_takes_nothing_of_the_callers(till):
    async def main():
        async with till.running("mcp", "import strobe", reach=["vault"]), model_of(till) as ann:
            till.society.agent("vault", language="python", grants=till.grants)
            return await ann.eval("print('mine'); strobe.ask('vault', 'order', 'await pay(1)'); 1")

    assert "mine" in run(main()).splitlines()[0]
