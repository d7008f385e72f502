"""`strobe serve --a2a` in a process of its own, with the SDK's client."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest

pytest.importorskip("a2a", reason="needs the a2a extra")

import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part, new_text_part, new_url_part
from a2a.types import GetTaskRequest, Message, Role, SendMessageRequest, Task, TaskState
from a2a.utils.errors import TaskNotFoundError

import strobe
from tests.serve.conftest import (
    LARGE,
    PATIENCE,
    SHOP,
    SLOW_INCREMENT,
    SMALL_TOTAL,
    bearer,
    erasing,
    forgetful,
    never_blocking,
    servers_in,
    tokens_in,
    unhurried,
)

pytestmark = pytest.mark.filterwarnings("ignore:Legacy A2A tracing")

CARD = "/.well-known/agent-card.json"
JSON = {"Content-Type": "application/json"}


@asynccontextmanager
async def client_of(server, caller):
    # Plain HTTP needs no certificates, which are slow to load.
    options = {"trust_env": False, "timeout": PATIENCE, "verify": False}
    async with httpx.AsyncClient(headers=bearer(caller) if server.has_tokens else {}, **options) as http:
        yield await create_client(server.url, ClientConfig(httpx_client=http))


async def send_async(client, part, context, id=None, **metadata):
    part = new_text_part(part) if isinstance(part, str) else part
    message = Message(
        message_id=id or str(uuid4()), role=Role.ROLE_USER, parts=[part], context_id=context, metadata=metadata
    )
    (response,) = [each async for each in client.send_message(SendMessageRequest(message=message))]
    return response.message if response.HasField("message") else response.task


def send(server, part, context, caller="ann", **metadata):
    async def once():
        async with client_of(server, caller) as client:
            return await send_async(client, part, context, **metadata)

    return asyncio.run(once())


def value(*arguments, **options):
    reply = send(*arguments, **options)
    assert isinstance(reply, Message), reply
    return reply.parts[0].text


def trouble(*arguments, **options):
    task = send(*arguments, **options)
    assert isinstance(task, Task), task
    return TaskState.Name(task.status.state).removeprefix("TASK_STATE_"), task.status.message.parts[0].text


def started(start, *options, **more):
    server = start(*options, protocol="--a2a", **more)
    assert server.port, server.wait()
    server.has_tokens = "--tokens" in options
    return server


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a2a")
    (folder / "family.pl").write_text("parent(ann, bob).")
    with servers_in(folder) as start:
        yield started(start, *tokens_in(folder), "--fuel", "5000000", "--knowledge", "family.pl", "--max-size", "5000")


def test_the_card_is_public_and_says_that_the_rest_is_not(shop):
    status, text = shop.request(None, method="GET", path=CARD)
    card = json.loads(text)
    assert (status, card["name"], card["supportedInterfaces"][0]["url"]) == (200, "shop", shop.url)
    assert ([skill["id"] for skill in card["skills"]], list(card["securitySchemes"])) == (
        ["scheme", "prolog"],
        ["token"],
    )
    assert "add!" not in text
    assert shop.request(b"{}", JSON, path="/")[0] == 401
    assert shop.request(b" " * 5001, {**JSON, **bearer("ann")}, path="/")[0] == 413


def test_a_conversation_for_each_caller_and_context(shop):
    context = send(shop, "(add! 5)", None).context_id
    assert value(shop, "(add! 1)", context) == "6"
    assert value(shop, "total", context, "bob") == "0"
    assert value(shop, "total", None) == "0"


def test_a_context_can_start_from_another_of_its_caller(shop):
    value(shop, "(add! 5)", "trunk")
    assert [value(shop, "(add! 1)", "twig", fork_from="trunk"), value(shop, "total", "trunk")] == ["6", "5"]
    assert "already have 'twig'" in trouble(shop, "total", "twig", fork_from="trunk")[1]
    assert "no context 'trunk'" in trouble(shop, "total", "twig", "bob", fork_from="trunk")[1]


def test_numbers_stay_exact(shop):
    assert value(shop, f"(list 3 3.0 1/3 (+ {2**64} 1))", "exact") == f"(3 3.0 1/3 {2**64 + 1})"
    data = new_data_part({"call": "list", "arguments": [3, 0.5, '") (spin', [True, {"n": 2**53 - 1}]]})
    assert value(shop, data, "exact") == f'(3 0.5 "\\") (spin" (#t #hash(("n" . {2**53 - 1}))))'
    state, text = trouble(shop, new_data_part({"call": "add!", "arguments": [2**53 + 1]}), "exact")
    assert (state, "in a text part" in text) == ("REJECTED", True)


@pytest.mark.parametrize(
    ("part", "context", "metadata", "told"),
    [
        (new_url_part("file:shop.scm"), "bad", {}, "text parts, or one data part"),
        (new_data_part({"call": "add!", "args": [1]}), "bad", {}, '"arguments"'),
        ("1", "x" * 501, {}, "contextId"),
        ("1", "bad", {"performative": 5}, "performative"),
        ("1", "bad", {"language": "french"}, "unknown-language"),
    ],
)
def test_what_is_rejected(shop, part, context, metadata, told):
    state, text = trouble(shop, part, context, **metadata)
    assert (state, told in text) == ("REJECTED", True)


def test_a_failure_changes_nothing_and_is_its_callers_own_task(shop):
    assert trouble(shop, "(add! 1) (ad! 1)", "errors") == ("FAILED", '(failure eval-error "unbound variable: ad!")')
    task = send(shop, "(add! 1) (spin)", "errors")
    assert "out-of-fuel" in task.status.message.parts[0].text
    assert value(shop, "total", "errors") == "0"

    async def fetch(caller):
        async with client_of(shop, caller) as client:
            return await client.get_task(GetTaskRequest(id=task.id))

    assert asyncio.run(fetch("ann")).status == task.status
    with pytest.raises(TaskNotFoundError):
        asyncio.run(fetch("bob"))


def test_only_the_latest_tasks_are_kept(shop):
    async def fail_often():
        async with client_of(shop, "bob") as client:
            first, second, *_ = [await send_async(client, "(car 1)", "errors") for _ in range(101)]
            assert (await client.get_task(GetTaskRequest(id=second.id))).id == second.id
            with pytest.raises(TaskNotFoundError):
                await client.get_task(GetTaskRequest(id=first.id))

    asyncio.run(fail_often())


def test_output_is_a_part_of_its_own(shop):
    parts = send(shop, '(display "é") 42', "noise").parts
    assert [(part.text, "output" in part.metadata) for part in parts] == [("42", False), ("é", True)]


def test_performatives_prolog_and_questions(shop):
    assert value(shop, "(add! 1)", "acts", performative="request") == "1"
    assert value(shop, "parent(bob, cy).", "acts", performative="assertion", language="prolog") == "true"
    assert value(shop, "parent(bob, X)", "acts", performative="query-ref", language="prolog") == "[parent(bob,cy)]"
    assert value(shop, "thanks", "acts", performative="inform") == ""
    question = send(shop, "(add! (ask 'ann 'query-ref 'amount))", "acts")
    assert (question.metadata["performative"], question.parts[0].text) == ("query-ref", "amount")
    assert value(shop, "5", "acts", performative="inform", in_reply_to=question.metadata["reply_with"]) == "5"


def texts(reply):
    return [part.text for part in reply.parts]


def test_further_messages_of_a_turn_are_further_parts_of_its_own_reply(shop):
    chatty = """(set! evaluate-kqmlmsg (lambda (m)
        (map (lambda (n) (kqmlmsg 'inform (self) (message-sender m) (+ n (message-content m)))) (iota 600))))"""
    value(shop, chatty, "chatty")

    async def together():
        async with client_of(shop, "ann") as client:
            return await asyncio.gather(*(send_async(client, str(start), "chatty") for start in (0, 1000, 2000)))

    for start, reply in zip((0, 1000, 2000), asyncio.run(together()), strict=True):
        assert texts(reply) == [str(start + n) for n in range(600)]
        assert reply.parts[-1].metadata["performative"] == "inform"


def test_a_reply_that_no_request_waits_for_comes_with_the_next(serve):
    server = started(serve, "--store", "shop.db")
    # On a busy machine the time is up before even the first reply has left.
    seen = texts(send(server, "(guard (e (#t (add! 1) 'gave-up)) (ask 'anonymous 'query-ref 'amount 0.01))", "late"))
    while len(seen) == 1:
        seen = texts(send(server, "total", "late"))
    assert seen[1:] == ["gave-up"]
    assert texts(send(server, "total", "late")) == ["1"]


def test_a_protocol_is_told_that_it_cannot_reach_a_caller(shop):
    value(shop, "(define heard #f) (start-request 'ann 5 (lambda (outcomes) (set! heard outcomes)) 600)", "protocol")
    while (heard := value(shop, "heard", "protocol")) == "#f":
        pass
    assert heard.startswith("((ann failed (failure undeliverable")


@pytest.mark.parametrize("context", ["basket", None])
@pytest.mark.parametrize("metadata", [{}, {"fork_from": "trunk"}])
def test_a_retry_is_applied_once_and_gets_the_same_reply(serve, context, metadata):
    server = started(serve, "--store", "shop.db")
    value(server, "(add! 0)", "trunk")

    def attempt(_=None):
        return send(server, '(display "hello") (add! 5)', context, id="m1", **metadata)

    with ThreadPoolExecutor() as threads:
        first, *retries = threads.map(attempt, range(3))
    assert (texts(first), retries) == (["5", "hello"], [first, first])
    server.process.kill()
    server.wait()
    server = started(serve, "--store", "shop.db")
    assert (attempt().parts[0].text, attempt().context_id) == ("5", first.context_id)
    assert value(server, "total", first.context_id) == "5"
    assert "id-reused" in trouble(server, "(add! 6)", first.context_id, id="m1")[1]


def test_callers_that_choose_one_id_do_not_meet(shop):
    anns, bobs = (send(shop, "(add! 1)", None, caller, id="shared") for caller in ("ann", "bob"))
    assert (texts(anns), texts(bobs), anns.context_id == bobs.context_id) == (["1"], ["1"], False)


def test_concurrent_messages_lose_no_update(shop):
    async def together():
        async with client_of(shop, "ann") as client:
            return await asyncio.gather(*(send_async(client, SLOW_INCREMENT, "busy") for _ in range(10)))

    assert sorted(int(reply.parts[0].text) for reply in asyncio.run(together())) == list(range(1, 11))


def test_a_client_of_the_earlier_protocol(shop):
    message = {"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "(add! 2)"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    _, text = shop.request(json.dumps(body), {**JSON, **bearer("bob")}, path="/")
    assert json.loads(text)["result"]["parts"][0]["text"] == "2"


@pytest.mark.parametrize("method", ["SendMessage", "message/send", "nothing"])
def test_a_malformed_request_gets_an_error_and_logs_no_traceback(shop, method):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"message": 5}})
    for each in (body, body[:-1]):
        assert "error" in json.loads(shop.request(each, {**JSON, **bearer("bob")}, path="/")[1])
    assert "Traceback" not in "".join(shop.log.queue)


def test_text_that_is_not_unicode_gets_an_error_and_logs_a_line(shop):
    message = {"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "\ud800"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    assert "error" in json.loads(shop.request(json.dumps(body), {**JSON, **bearer("bob")}, path="/")[1])
    while "surrogates" not in (line := shop.next_log_line()):
        assert "Traceback" not in line
    assert "refused a request" in line


def test_a_turn_under_way_is_finished_and_stored_at_a_stop(serve, tmp_path):
    options = ("--store", "shop.db", "--max-conversations", "1", "--fuel", "200000000", "--seconds", "600")
    server = started(serve, *options, "--log-content", variables=unhurried(tmp_path))
    assert "(add! n)" in server.request(None, method="GET", path=CARD)[1]
    assert server.request(None, {"Host": "example.org"}, method="GET", path=CARD)[0] == 403
    assert value(server, "(add! 1/3)", "kept") == "1/3"
    with ThreadPoolExecutor() as threads:
        under_way = threads.submit(trouble, server, "(add! 1) (spin)", "kept")
        while "(spin)" not in server.next_log_line():
            pass
        server.process.terminate()
        assert "out of fuel" in under_way.result()[1]
    assert server.wait()[0] == 0
    server = started(serve, *options, "--idle-seconds", "600")
    assert value(server, "total", "kept") == "1/3"
    assert "overloaded" in trouble(server, "total", "another")[1]


def test_no_commit_blocks_the_event_loop(serve, tmp_path):
    server = started(serve, "--store", "shop.db", variables=never_blocking(tmp_path))
    assert [value(server, "(add! 1)", "a"), value(server, "(add! 1)", "b", fork_from="a")] == ["1", "2"]


def test_another_process_on_the_store_loses_no_update(serve, tmp_path):
    server = serve("--store", "shop.db", protocol="--a2a")
    server.has_tokens = False
    value(server, "(add! 1)", "a")
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("shop", SHOP, environments="conversation").environment("anonymous", "a").call("add!", 10)
    assert "send it again" in trouble(server, "(add! 100)", "a")[1]
    assert value(server, "(add! 100)", "a") == "111"


def test_past_the_total_the_caller_who_would_grow_is_refused_and_the_others_go_on(serve):
    server = started(serve, *SMALL_TOTAL)
    assert [value(server, LARGE, context) for context in "abcdef"] == ["1"] * 6
    state, text = trouble(server, LARGE, "g")
    assert (state, text.startswith("(failure overloaded ")) == ("FAILED", True)
    assert "all conversations together" in trouble(server, "1", "h", fork_from="a")[1]
    assert [value(server, "(add! 1)", context) for context in ("a", "g", "new")] == ["1"] * 3


def test_a_full_server_drops_the_least_recently_used_context_which_says_so(serve, tmp_path):
    server = started(serve, "--max-conversations", "2", variables=forgetful(tmp_path))
    assert [value(server, "(add! 1)", context) for context in "abaca"] == ["1", "1", "2", "1", "3"]
    assert "closed for being unused" in trouble(server, "total", "copy", fork_from="b")[1]
    for _ in range(2):
        assert "conversation-closed" in trouble(server, "total", "b", id="first")[1]
    assert [value(server, "total", context) for context in "ba"] == ["0", "3"]


def test_the_retry_of_a_fork_does_not_bring_back_a_dropped_context(serve, tmp_path):
    server = started(serve, "--max-conversations", "2", variables=forgetful(tmp_path))
    value(server, "(add! 1)", "a")
    assert value(server, "(add! 1)", "copy", fork_from="a", id="fork") == "2"
    assert [value(server, "total", context) for context in "ab"] == ["1", "0"]
    assert value(server, "(add! 1)", "copy", fork_from="a", id="fork") == "2"
    assert "conversation-closed" in trouble(server, "total", "copy")[1]


def test_a_large_context_is_not_forked_on_the_event_loop(serve, tmp_path):
    value(started(serve, "--store", "shop.db"), f"(add! 1) {LARGE}", "a")
    server = started(serve, "--store", "shop.db", variables=never_blocking(tmp_path))
    assert value(server, "(add! (bytevector-length large))", "copy", fork_from="a") == "4300001"


def test_an_erased_caller_has_no_answers_or_tasks(serve, tmp_path):
    server = started(serve, *tokens_in(tmp_path), variables=erasing(tmp_path))
    shown = '(display "shown") (add! 1)'
    value(server, "(add! 10)", "c")
    assert value(server, shown, "c", id="1") == "11"
    failed = send(server, "(car 1)", "c")
    value(server, '(erase "ann") 1', "c", "bob")
    assert value(server, shown, "c", id="1") == "1"

    async def look_up():
        async with client_of(server, "ann") as client:
            await client.get_task(GetTaskRequest(id=failed.id))

    with pytest.raises(TaskNotFoundError):
        asyncio.run(look_up())
