"""Grants and approval over A2A, with the SDK's client in this process."""

import asyncio
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

pytest.importorskip("a2a", reason="needs the a2a extra")

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part, new_text_part
from a2a.utils import errors
from google.protobuf.json_format import MessageToDict

from tests.serve.conftest import bearer
from tests.serve.test_mounting import run
from tests.serve.till import URL, till  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore:Legacy A2A tracing")

PAY = "print('a'); ticket('x'); paid = await pay(5); print('b'); paid"
TWICE = "[await pay(5), await pay(5)]"


class Caller:
    def __init__(self, client, http):
        self.client, self.http = client, http

    async def send(self, *parts, task=None, id=None):
        parts = [new_text_part(each) if isinstance(each, str) else new_data_part(each) for each in parts]
        place = {"context_id": "main"} if task is None else {"task_id": task.id}
        message = types.Message(message_id=id or str(uuid4()), role=types.Role.ROLE_USER, parts=parts, **place)
        (response,) = [each async for each in self.client.send_message(types.SendMessageRequest(message=message))]
        return response.message if response.HasField("message") else response.task

    async def get(self, task):
        return await self.client.get_task(types.GetTaskRequest(id=task.id))

    async def cancel(self, task):
        return await self.client.cancel_task(types.CancelTaskRequest(id=task.id))

    async def list(self, **filters):
        return [each.id for each in (await self.client.list_tasks(types.ListTasksRequest(**filters))).tasks]


@asynccontextmanager
async def caller_of(till, name="ann"):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(till.app), headers=bearer(name)) as http:
        yield Caller(await create_client(URL, ClientConfig(httpx_client=http)), http)


def state(task):
    return types.TaskState.Name(task.status.state).removeprefix("TASK_STATE_")


def texts(task):
    return [part.text for part in task.status.message.parts]


def calls(task):
    return MessageToDict(task.status.message.parts[1].data)["approvals"]


def test_a_task_requires_input_across_a_restart_and_is_its_callers_alone(till):
    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            task = await ann.send(PAY, id="first")
            (call,) = calls(task)
            assert (state(task), call["tool"], call["arguments"]) == ("INPUT_REQUIRED", "pay", {"amount": 5})
            assert f"{call['id']}: pay(amount=5)" in texts(task)[0].splitlines()
        async with till.running("a2a"), caller_of(till) as ann, caller_of(till, "bob") as bob:
            assert (await ann.get(task), (await ann.send(PAY, id="first")).id) == (task, task.id)
            assert (await ann.list(status=task.status.state), await ann.list(context_id="other")) == ([task.id], [])
            assert await bob.list() == []
            for attempt in (bob.get(task), bob.cancel(task), bob.send("yes", task=task)):
                with pytest.raises(errors.TaskNotFoundError):
                    await attempt
            assert (await ann.send("1 + 1")).parts[0].text == "2"
            done = await ann.send("Yes.", task=task, id="second")
            assert (done.id, state(done), texts(done)) == (task.id, "COMPLETED", ["5", "a\nb\n"])
            assert done.artifacts[0].parts[0].text == "5"
            assert await ann.get(task) == await ann.send("Yes.", task=task, id="second") == done
            with pytest.raises(errors.UnsupportedOperationError):
                await ann.send("yes", task=task)
        async with till.running("a2a"), caller_of(till) as ann:
            retried = await ann.send("Yes.", task=task, id="second")
            assert (state(retried), texts(retried)) == ("COMPLETED", ["5"])
            assert (await ann.send(PAY, id="first")).parts[0].text == "5"

    run(main())
    assert till.calls == ["ticket x", "pay 5"]


def test_what_is_unclear_is_asked_again(till):
    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            id = calls(task := await ann.send(PAY))[0]["id"]
            words = ["maybe", "yes?", "yes, but only 2", "no problem", " ", "ticket('y')"]
            data = [{}, [True], *({"decisions": each} for each in ({}, {id: 1}, {id: "yes"}, {id: True, "2-x": True}))]
            for parts in [*([each] for each in words + data), ["no", {"decisions": {id: True}}], ["yes", "no"]]:
                again = await ann.send(*parts, task=task)
                assert (state(again), calls(again), "nothing was decided" in texts(again)[0]) == (
                    "INPUT_REQUIRED",
                    calls(task),
                    True,
                )
            return await ann.send("no: too much", task=task)

    failed = run(main())
    assert (state(failed), till.calls) == ("FAILED", ["ticket x"])
    assert "denied: too much" in texts(failed)[0]
    assert "Traceback" in texts(failed)[-1]
    assert texts(failed)[-1].endswith("\n  ticket('x') gave 1")


def test_an_answer_serves_one_proposal_however_often_it_is_sent(till):
    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            task = await ann.send(TWICE)
            second, again = await asyncio.gather(*(ann.send("yes", task=task, id="one") for _ in range(2)))
            assert (second.id, state(second), calls(second) != calls(task)) == (task.id, "INPUT_REQUIRED", True)
            assert state(again) in ("WORKING", "INPUT_REQUIRED")
        async with till.running("a2a"), caller_of(till) as ann:
            assert calls(await ann.send("yes", task=task, id="one")) == calls(second)
            assert calls(await ann.send({"decisions": {calls(task)[0]["id"]: True}}, task=task)) == calls(second)
            assert till.calls == ["pay 5"]
            assert texts(await ann.send("yes", task=task)) == ["[5, 5]"]

    run(main())


def test_calls_are_decided_apart_in_scheme(till):
    async def main():
        async with till.running("a2a", language="scheme"), caller_of(till) as ann:
            task = await ann.send("(parallel-map (lambda (n) (guard (e (#t 'denied)) (pay n))) '(1 2))")
            task = await ann.send({"decisions": {calls(task)[0]["id"]: "no"}}, task=task)
            return texts(await ann.send("Go on.", {"decisions": {calls(task)[0]["id"]: True}}, task=task))

    assert (run(main()), till.calls) == (["(denied 2)"], ["pay 2"])


def test_cancelling_denies_all_that_the_program_asks_for(till):
    source = "for n in {}:\n  try: await pay(1)\n  except PermissionError as error: print(error)"

    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            task = await ann.cancel(await ann.send(source.format("range(2)")))
            assert (state(task), texts(task)[1].count("the task was cancelled")) == ("CANCELED", 2)
            assert (await ann.get(task), till.agent.proposals()) == (task, [])
            for each in (task, await ann.send(source.format("iter(int, 1)"))):
                with pytest.raises(errors.TaskNotCancelableError):
                    await ann.cancel(each)

    run(main())
    assert till.calls == []


def test_an_approved_program_works_on_when_its_client_leaves(till):
    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            task = await ann.send({"call": "pay", "arguments": [5, "slowly"]})
            answering = asyncio.create_task(ann.send("yes", task=task))
            await till.began.wait()
            answering.cancel()
            await asyncio.wait([answering])
            assert state(await ann.get(task)) == "WORKING"
            till.may_end.set()
            await ann.send("1")
            assert texts(await ann.get(task)) == ["5"]
            till.agent.erase("ann")
            await ann.send("1")
            assert await ann.list() == []

    run(main())
    assert till.calls == ["pay 5"]


def test_arguments_that_a_data_part_cannot_hold_are_text(till):
    async def main():
        async with till.running("a2a"), caller_of(till) as ann:
            task = await ann.send("deep = []\nfor _ in range(60): deep = [deep]\nawait pay(2**70, [1e999, deep])")
            arguments = calls(task)[0]["arguments"]
            assert (arguments["amount"], arguments["note"][0]) == (str(2**70), "inf")
            assert state(await ann.send("yes", task=task)) == "COMPLETED"

    run(main())


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "import strobe\nstrobe.evaluate_message = lambda message: ticket('secret') / 0"),
        ("scheme", '(define (evaluate-kqmlmsg message) (/ (ticket "secret") 0))'),
    ],
)
def test_a_caller_who_cannot_run_code_is_told_only_which_tools_ran(till, language, source):
    async def main():
        async with till.running("a2a", source, language=language), caller_of(till) as ann:
            return texts(await ann.send("1"))

    assert run(main())[1:] == ["These tools had already run, and are not undone: ticket"]


def test_the_card_lists_functions_to_those_who_may_call_them(till):
    async def cards(**options):
        async with till.running("a2a", "def own(x): pass", **options):
            found = []
            for name in ("ann", "bob"):
                async with caller_of(till, name) as caller:
                    card = (await caller.http.get(f"{URL}/.well-known/agent-card.json")).text
                    if not options:
                        assert "own(x)" not in card
                        card = str(await caller.client.get_extended_agent_card(types.GetExtendedAgentCardRequest()))
                    found.append(("def own(x)" in card, "def ticket(subject: str) -> int" in card))
            return found

    assert run(cards()) == [(True, True), (True, False)]
    assert run(cards(tokens=None)) == [(True, True)] * 2
