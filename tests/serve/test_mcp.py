"""`strobe serve --mcp` in a process of its own, with the SDK's client on standard input and output and on HTTP."""

import asyncio
import http.client
import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import pytest

pytest.importorskip("mcp", reason="needs the mcp extra")

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import KNOWN_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

import strobe
from tests.serve.conftest import (
    LARGE,
    PATIENCE,
    SHOP,
    SLOW_INCREMENT,
    SMALL_TOTAL,
    bearer,
    forgetful,
    never_blocking,
    servers_in,
    tokens_in,
    unhurried,
)

NOISY_SHOP = f'{SHOP} (display "loading")'
COMMAND = [sys.executable, "-W", "error", "-m", "strobe", "serve", "shop.scm", "--mcp"]
VARIABLES = {**os.environ, "PYTHONPATH": str(Path(strobe.__file__).parents[1])}
LIMITS = ("--fuel", "5000000", "--max-size", "10000")
DOMAIN = """(define (domain lamp) (:predicates (wired) (lit) (gold))
  (:action wire :parameters () :effect (wired))
  (:action switch :parameters () :precondition (wired) :effect (lit)))"""
PROBLEM = "(define (problem night) (:domain lamp) (:init) (:goal {}))"


class Caller:
    """A client that plain test functions can share."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def result(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def answer(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def mistake(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text

    def eval(self, conversation, source):
        return self.answer("eval", conversation=conversation, source=source)


@contextmanager
def calling(client):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as connected:
        yield Caller(portal, connected)


@asynccontextmanager
async def on_http(server, headers=None, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE) as http,
        Client(streamable_http_client(server.url, http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    with servers_in(folder) as start:
        yield start(*tokens_in(folder), *LIMITS, "--store", "shop.db", protocol="--mcp", source=NOISY_SHOP)


@pytest.fixture(scope="module", params=["stdio", "http"])
def ann(request, tmp_path_factory):
    """In memory on standard input and output, and with a store on HTTP."""
    if request.param == "http":
        client = on_http(request.getfixturevalue("guarded"), bearer("ann"))
    else:
        folder = tmp_path_factory.mktemp("with a blank")
        (folder / "shop.scm").write_text(NOISY_SHOP)
        command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *LIMITS], cwd=folder, env=VARIABLES)
        client = Client(command, read_timeout_seconds=PATIENCE)
    with calling(client) as caller:
        yield caller


def test_the_tools_describe_themselves(ann):
    tools = {tool.name: tool for tool in ann.portal.call(ann.client.list_tools).tools}
    assert set(tools) == {"eval", "fork", "undo", "bindings", "consult", "query", "plan", "close", "conversations"}
    assert tools["eval"].input_schema["required"] == ["conversation", "source"]
    assert "(add! n)" in tools["eval"].description


def test_the_hints_say_what_each_tool_may_do(ann):
    hints = {tool.name: tool.annotations for tool in ann.portal.call(ann.client.list_tools).tools}
    reading = {"query", "bindings", "conversations", "plan"}
    assert {name for name, each in hints.items() if each.read_only_hint} == reading
    assert {name for name, each in hints.items() if each.destructive_hint is False} == reading | {"fork"}
    assert {name for name, each in hints.items() if each.idempotent_hint} == reading | {"fork", "close"}
    assert {each.open_world_hint for each in hints.values()} == {False}


def test_conversations_are_apart_and_numbers_exact(ann):
    assert ann.eval("exact", "(add! (expt 2 70))") == str(2**70)
    assert ann.eval("exact", "(list (add! 1/3) 3 3.0)") == f"({3 * 2**70 + 1}/3 3 3.0)"
    assert ann.eval("exact é", "total") == "0"


@pytest.mark.parametrize("source", ["null", "[]", "12"])
def test_source_that_looks_like_json_stays_text(ann, source):
    assert ann.eval("12", f"(define null 12) '{source}") == {"[]": "()"}.get(source, source)
    assert ann.eval("12", source) == ("()" if source == "[]" else "12")


def test_output_reaches_the_caller_and_not_the_stream(ann):
    line = '{"jsonrpc": "2.0", "id": 1, "result": {}}'
    assert ann.eval("noise", f"(display {json.dumps(line)}) (newline) (flush-output-port) 42") == f"{line}\n42"
    flood = ann.eval("noise", '(do ((i 0 (+ i 1))) ((= i 1000)) (display "01234567890123456789")) 1')
    assert flood.endswith("...[10,000 more characters]\n1")


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("(add! 1)\n(ad! 2)", "line 2, column 2"),
        ("(add! 1) (ad! 2)", "Did you mean add!?"),
        ("(add! 1) (car", "never closed"),
        ("(add! 1) (spin)", "out of fuel"),
        ("(add! 1) (make-vector 1000000000)", "out of "),
        ('(add! 1) (open-input-file "shop.scm")', "open-input-file"),
    ],
)
def test_an_error_says_what_to_correct_and_changes_nothing(ann, source, told):
    assert told in ann.mistake("eval", conversation="errors", source=source)
    assert ann.eval("errors", "total") == "0"


@pytest.mark.parametrize("name", ["", "a\nb", "x" * 501])
def test_a_bad_name(ann, name):
    assert "500 printable characters" in ann.mistake("eval", conversation=name, source="1")


def test_fork_and_undo(ann):
    ann.eval("trunk", "(add! 1)")
    ann.eval("trunk", "(define later 1) (add! 10)")
    ann.answer("fork", conversation="trunk", new_conversation="twig")
    assert "already" in ann.mistake("fork", conversation="trunk", new_conversation="twig")
    ann.mistake("eval", conversation="trunk", source="(car 1)")
    assert ann.answer("undo", conversation="trunk") == "undid (define later 1) (add! 10)"
    assert ann.answer("bindings", conversation="trunk") == "(add! n)\n(spin)\ntotal = 1"
    assert ann.answer("undo", conversation="trunk") == "undid (add! 1)"
    assert "nothing to undo" in ann.mistake("undo", conversation="trunk")
    assert [ann.eval(name, "(add! 100)") for name in ("trunk", "twig")] == ["100", "111"]


def test_a_fork_is_charged_for_what_it_inherits(serve):
    with calling(on_http(serve("--memory", "1000000", "--max-conversations", "2", protocol="--mcp"))) as caller:
        caller.eval("first", "(define a (make-vector 80000 0))")
        caller.answer("fork", conversation="first", new_conversation="second")
        assert "out of memory" in caller.mistake("eval", conversation="second", source="(define b (make-vector 80000))")
        assert "close one" in caller.mistake("eval", conversation="third", source="1")
        assert "close one" in caller.mistake("fork", conversation="first", new_conversation="third")
        caller.answer("close", conversation="first")
        assert caller.eval("third", "1") == "1"


def test_undo_skips_calls_that_changed_nothing(ann):
    ann.eval("looks", "(add! 1)")
    ann.answer("consult", conversation="looks", source="likes(ann, tea).")
    ann.eval("looks", "(add! 2)")
    for undone in ("(add! 2)", "likes(ann, tea).", "(add! 1)"):
        for source in ("total", "(display (map - (iota 3)))", "(let ((v (vector 1))) (vector-set! v 0 'new) v)"):
            ann.eval("looks", source)
        ann.answer("consult", conversation="looks", source=":- true.")
        ann.answer("query", conversation="looks", goal="assertz(likes(bob, tea))")
        assert ann.answer("undo", conversation="looks") == f"undid {undone}"
    assert ann.eval("looks", "total") == "0"


def undone(caller, name):
    """How many calls can be taken back."""
    return next(count for count in range(100) if caller.result("undo", conversation=name).is_error)


@pytest.mark.parametrize("options", [(), ("--store", "shop.db")], ids=["memory", "store"])
def test_ten_changes_can_be_undone_with_failures_and_undos_between(serve, options):
    with calling(on_http(serve(*options, protocol="--mcp"))) as caller:
        for n in range(1, 11):
            caller.eval("a", f"(set! total {n})")
            caller.eval("a", "(add! 100)")
            assert caller.answer("undo", conversation="a") == "undid (add! 100)"
            for _ in range(3):
                caller.mistake("eval", conversation="a", source="(add! 1) (car 1)")
        for n in range(10, 0, -1):
            assert caller.answer("undo", conversation="a") == f"undid (set! total {n})"
            caller.mistake("eval", conversation="a", source="(car 1)")
            assert caller.eval("a", "total") == str(n - 1)
        assert "nothing to undo" in caller.mistake("undo", conversation="a")


def test_undo_survives_a_restart_and_calls_are_kept_turns(serve, tmp_path):
    with calling(on_http(first := serve("--store", "shop.db", protocol="--mcp"))) as caller:
        for source in ("(add! 1)", "(add! 10)", "total", "(add! 100)"):
            caller.eval("a", source)
        caller.answer("undo", conversation="a")
        caller.answer("consult", conversation="a", source="likes(ann, tea).")
        caller.mistake("eval", conversation="a", source="(add! 5) (car 1)")
        caller.mistake("eval", conversation="a", source="(suspend 1)")
        caller.answer("fork", conversation="a", new_conversation="b")
    first.process.kill()
    first.process.wait()
    with strobe.Society(store=tmp_path / "shop.db") as society:
        turns = society.agent("shop").turns("anonymous", "a")
    assert [(turn.content, turn.error is not None) for turn in turns] == [
        *[(content, False) for content in ("(add! 1)", "(add! 10)", "(add! 100)", "turn 3", "likes(ann, tea).")],
        *[(content, True) for content in ("(add! 5) (car 1)", "(suspend 1)")],
    ]
    assert "car" in turns[5].error
    with calling(on_http(serve("--store", "shop.db", protocol="--mcp"))) as caller:
        assert caller.answer("undo", conversation="a") == "undid likes(ann, tea)."
        assert caller.answer("undo", conversation="a") == "undid (add! 10)"
        assert [caller.eval(name, "total") for name in "ab"] == ["1", "11"]
        assert "nothing to undo" in caller.mistake("undo", conversation="b")
        caller.answer("close", conversation="a")
        caller.eval("a", "total")
        assert "nothing to undo" in caller.mistake("undo", conversation="a")


@pytest.mark.parametrize(("kept", "undos"), [("0", 0), ("1", 1)])
def test_keep_turns_bounds_undo(serve, kept, undos):
    with calling(on_http(serve("--keep-turns", kept, protocol="--mcp"))) as caller:
        for _ in range(3):
            caller.eval("a", "(add! 1)")
        assert undone(caller, "a") == undos
        assert caller.eval("a", "total") == str(3 - undos)


def replace_large(caller, name, times, size=2_000_000):
    caller.eval(name, "(define box (vector 0))")
    for _ in range(times):
        caller.eval(name, f"(vector-set! box 0 (make-bytevector {size} 1))")


def test_undo_holds_no_more_than_the_conversation_may(serve):
    with calling(on_http(serve("--memory", "5000000", protocol="--mcp"))) as caller:
        replace_large(caller, "large", 8)
        replace_large(caller, "small", 12, size=10)
        assert 1 <= undone(caller, "large") <= 3
        assert undone(caller, "small") == 13
        assert "out of memory" in caller.mistake("eval", conversation="large", source=LARGE)


def test_past_the_total_undo_gives_way_and_then_the_caller_who_would_grow_is_refused(serve):
    with calling(on_http(serve(*SMALL_TOTAL, protocol="--mcp"))) as caller:
        for name in "abcdef":
            replace_large(caller, name, 3)
        assert (undone(caller, "a"), undone(caller, "f") > 0) == (0, True)
        for name in "abcdef":
            caller.answer("close", conversation=name)
        replace_large(caller, "keeper", 3, size=100_000)
        caller.eval("keeper", "(vector-set! box 0 0)")
        for name in "abcdef":
            caller.eval(name, LARGE)
        assert "The server is full" in caller.mistake("eval", conversation="g", source=LARGE)
        assert "all conversations together" in caller.mistake("fork", conversation="a", new_conversation="h")
        goal = "length(L, 150000), maplist(=(1.5), L), findall(L, true, _), fail"
        assert "all conversations together" in caller.mistake("query", conversation="none", goal=goal)
        assert "no memory left" in caller.mistake("plan", domain=DOMAIN, problem=PROBLEM.format("(lit)"))
        assert [caller.eval(name, "(add! 1)") for name in ("a", "g", "new")] == ["1"] * 3
        caller.answer("close", conversation="a")
        assert caller.eval("g", LARGE) == "1"


def test_undo_gives_way_to_turns_that_grow_at_once(serve):
    async def grow_together(client):
        source = f"{LARGE} (do ((i 0 (+ i 1))) ((= i 5000000)))"
        return await asyncio.gather(*(client.call_tool("eval", {"conversation": n, "source": source}) for n in "wxy"))

    with calling(on_http(serve(*SMALL_TOTAL, protocol="--mcp"))) as caller:
        for name in "abc":
            replace_large(caller, name, 3)
        assert not any(each.is_error for each in caller.portal.call(grow_together, caller.client))


def test_with_a_store_conversations_may_hold_more_than_the_total(serve):
    with calling(on_http(serve(*SMALL_TOTAL, "--store", "shop.db", protocol="--mcp"))) as caller:
        for name in "abcdefghij":
            caller.eval(name, LARGE)
        assert {caller.eval(name, "(bytevector-length large)") for name in "abcdefghij"} == {"4300000"}
        assert caller.answer("undo", conversation="a") == f"undid {LARGE}"


USES = {
    "eval": {"source": "total"},
    "consult": {"source": "a."},
    "query": {"goal": "true"},
    "bindings": {},
    "fork": {"new_conversation": "copy"},
    "undo": {},
    "close": {},
}


def check_that_every_tool_tells(caller):
    for tool, arguments in USES.items():
        assert "closed for being unused" in caller.mistake(tool, conversation=tool, **arguments)
        assert caller.eval(tool, "total") == "0"


def test_a_full_server_drops_the_least_recently_used_and_every_tool_says_so(serve, tmp_path):
    with calling(on_http(serve("--max-conversations", "2", protocol="--mcp", variables=forgetful(tmp_path)))) as caller:
        caller.eval("kept", "(add! 1)")
        for name in [*USES, "last"]:
            caller.eval(name, "(add! 1)")
            assert "total = 1" in caller.answer("bindings", conversation="kept")
        check_that_every_tool_tells(caller)


def test_a_stored_conversation_that_has_expired_says_so_even_after_a_restart(serve):
    with calling(on_http(first := serve("--store", "shop.db", "--idle-seconds", "0.2", protocol="--mcp"))) as caller:
        for name in USES:
            caller.eval(name, "(add! 1)")
        time.sleep(0.3)
        assert "no conversations" in caller.answer("conversations")
    first.process.terminate()
    with calling(on_http(serve("--store", "shop.db", protocol="--mcp"))) as caller:
        check_that_every_tool_tells(caller)


def test_no_commit_blocks_the_event_loop(serve, tmp_path):
    options = ("--store", "shop.db", "--idle-seconds", "600")
    with calling(on_http(serve(*options, protocol="--mcp", variables=never_blocking(tmp_path)))) as caller:
        caller.eval("a", "(add! 1)")
        for tool, arguments in USES.items():
            caller.answer(tool, conversation="a", **arguments)
        assert caller.eval("copy", "total") == "1"


def test_no_large_conversation_is_read_or_written_on_the_event_loop(serve, tmp_path):
    options = {"protocol": "--mcp", "variables": never_blocking(tmp_path)}
    with calling(on_http(serve("--store", "shop.db", **options))) as caller:
        for name in (*USES, "busy"):
            caller.eval(name, LARGE)
            caller.eval(name, "(add! 1)")

    async def together(client):
        calls = [("eval", {"source": "(add! 10)"}), ("undo", {}), ("fork", {"new_conversation": "twin"})]
        tasks = []
        for tool, arguments in calls:
            tasks.append(asyncio.create_task(client.call_tool(tool, {"conversation": "busy", **arguments})))
        tasks.append(asyncio.create_task(client.call_tool("eval", {"conversation": "twin", "source": "(add! 5)"})))
        return [(await task).content[0].text for task in tasks]

    # On standard input, where calls arrive in the order that they were sent.
    variables = {**VARIABLES, **options["variables"]}
    command = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "--store", "shop.db"], cwd=tmp_path, env=variables
    )
    with calling(Client(command, read_timeout_seconds=PATIENCE)) as caller:
        for tool, arguments in USES.items():
            caller.answer(tool, conversation=tool, **arguments)
        answers = caller.portal.call(together, caller.client)
        assert answers == ["11", "undid (add! 10)", "'twin' is now a copy of 'busy'", "6"]


def test_close_and_list(ann):
    ann.eval("brief", "(add! 1)")
    assert "brief" in ann.answer("conversations").splitlines()
    assert re.search(r"(?m)^brief ; [1-9][\d,]* bytes$", ann.answer("conversations", sizes=True))
    ann.answer("close", conversation="brief")
    assert "total = 0" in ann.answer("bindings", conversation="brief")
    assert "brief" not in ann.answer("conversations").splitlines()
    for tool, more in [("undo", {}), ("close", {}), ("fork", {"new_conversation": "other"})]:
        assert "no conversation 'brief'" in ann.mistake(tool, conversation="brief", **more)


def test_concurrent_calls_lose_no_update(ann):
    async def together(*calls):
        return await asyncio.gather(*(ann.client.call_tool(*call) for call in calls))

    add, undo = ("eval", {"conversation": "busy", "source": SLOW_INCREMENT}), ("undo", {"conversation": "busy"})
    assert sorted(int(each.content[0].text) for each in ann.portal.call(together, *[add] * 10)) == list(range(1, 11))
    assert not any(each.is_error for each in ann.portal.call(together, *[add, undo, add] * 3))
    assert ann.eval("busy", "total") == "13"


def test_prolog(ann):
    def query(goal, **more):
        return ann.answer("query", conversation="family", goal=goal, **more)

    rules = "parent(ann, bob). parent(bob, 'Cy Y'). up(X, Y) :- parent(X, Y). up(X, Z) :- parent(X, Y), up(Y, Z)."
    ann.answer("consult", conversation="family", source=rules)
    assert query("up(ann, X), N is 2 ** 70.") == f"X = bob, N = {2**70}\nX = 'Cy Y', N = {2**70}"
    assert [query("up(ann, bob)"), query("up(bob, ann)"), query("write(hi), nl")] == ["true", "false", "hi\ntrue"]
    assert query("between(1, inf, X)", limit=2) == "X = 1\nX = 2\n% the limit is reached; there may be more"
    assert [query("assertz(parent(di, ed))"), query("parent(di, _)")] == ["true", "false"]
    assert "there is parent/2" in ann.mistake("query", conversation="family", goal="parent(X)")
    assert query("?- parent(ann, X).") == "X = bob"
    assert "out of fuel" in ann.mistake("query", conversation="family", goal="repeat, fail")
    assert "line 2" in ann.mistake("consult", conversation="family", source="parent(di, ed).\nparent(a b).")
    ann.answer("consult", conversation="family", source=":- retractall(parent(ann, _)).")
    assert query("parent(X, _)") == "X = bob"
    ann.answer("undo", conversation="family")
    assert query("parent(X, _)") == "X = ann\nX = bob"


def test_plan(ann):
    lines = ann.answer("plan", domain=DOMAIN, problem=PROBLEM.format("(lit)")).splitlines()
    assert [line for line in lines if not line.startswith(";")] == ["(wire)", "(switch)"]
    assert "no plan exists" in ann.answer("plan", domain=DOMAIN, problem=PROBLEM.format("(gold)"))
    assert "problem:1:" in ann.mistake("plan", domain=DOMAIN, problem=PROBLEM.format("(lti)"))


def test_one_caller_cannot_name_anothers_conversation(guarded):
    with calling(on_http(guarded, bearer("ann"))) as ann, calling(on_http(guarded, bearer("bob"), "legacy")) as bob:
        ann.eval("private", "(add! 7)")
        for tool, more in [("undo", {}), ("close", {}), ("fork", {"new_conversation": "copy"})]:
            assert "no conversation" in bob.mistake(tool, conversation="private", **more)
        assert bob.answer("conversations") == "; you have no conversations"
        assert bob.eval("private", "(add! 1)") == "1"
        assert ann.eval("private", "total") == "7"


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, b"{}", 401),
        ({"Authorization": "Bearer " + "c" * 20}, b"{}", 401),
        ({**bearer("ann"), "Origin": "http://localhost"}, b"{}", 403),
        (bearer("ann"), b" " * 10_001, 413),
        (bearer("ann"), [b" " * 10_001], 413),
        ({**bearer("ann"), "Content-Encoding": "gzip"}, b"{}", 415),
    ],
    ids=["no token", "wrong token", "web page", "large", "large in chunks", "compressed"],
)
def test_refusals(guarded, headers, body, status):
    answer = guarded.request(body, headers, path="/mcp")
    assert (answer[0], answer[1].count("\n")) == (status, 1)


def request(number, tool, **arguments):
    call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return json.dumps(call) + "\n"


def handshake():
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    opening = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting})
    return opening + '\r\n{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'


MALFORMED = [
    (b'{"jsonrpc": "2.0", "id": 41,', None, -32700),
    (b'{"jsonrpc": "2.0", "id": 42, "method": "ping", "params": {"caf\xe9": 1}}', None, -32700),
    (b"[" * 100_000, None, -32700),
    (b'{"jsonrpc": "2.0", "id": 43}', 43, -32600),
    (b'{"jsonrpc": "2.0", "id": "x", "method": 5}', "x", -32600),
    (b'{"jsonrpc": "2.0", "id": true, "method": "ping"}', None, -32600),
    (b'{"jsonrpc": "2.0", "method": 1, "params": "bar"}', None, -32600),
    (b"[]", None, -32600),
    (b"null", None, -32600),
]


def test_each_malformed_line_gets_one_error_and_no_notification_or_response_gets_any(tmp_path):
    (tmp_path / "shop.scm").write_text(SHOP)
    silent = [b'{"jsonrpc": "2.0", "method": "unknown"}', b'{"jsonrpc": "2.0", "id": 7, "result": {}}', b" "]
    last = request(1, "eval", conversation="a", source="(+ 1 2)").encode()
    lines = [handshake().encode(), *(line for line, _, _ in MALFORMED), *silent, last]
    done = subprocess.run(
        COMMAND, input=b"\n".join(lines), capture_output=True, cwd=tmp_path, env=VARIABLES, timeout=PATIENCE
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    errors = [(each["id"], each["error"]["code"]) for each in replies if "error" in each]
    assert sorted(errors, key=repr) == sorted([each[1:] for each in MALFORMED], key=repr)
    assert [each["id"] for each in replies if "result" in each] == [0, 1]


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    """A server on which `(spin)` ends only if it is cancelled."""
    folder = tmp_path_factory.mktemp("patient")
    with servers_in(folder) as start:
        yield start(*tokens_in(folder), "--fuel", str(1 << 60), "--seconds", "1000", "--verbose", protocol="--mcp")


def post(server, version, method, params, caller="ann", headers=(), **fields):
    """Returns the connection, without waiting for the answer."""
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **dict(headers)}
    if version in MODERN_PROTOCOL_VERSIONS:
        meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
        params = {**params, "_meta": meta}
        headers.update({"Mcp-Method": method, "Mcp-Name": params.get("name", "")})
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields})
    connection.request("POST", "/mcp", body, {"MCP-Protocol-Version": version, **bearer(caller), **headers})
    return closing(connection)


def post_eval(server, version, conversation, source, number=1, **options):
    params = {"name": "eval", "arguments": {"conversation": conversation, "source": source}}
    call = post(server, version, "tools/call", params, id=number, **options)
    while repr(conversation) not in server.next_log_line():
        pass
    return call


def cancel(server, version, **options):
    with post(server, version, "notifications/cancelled", {"requestId": 1}, **options) as connection:
        assert connection.getresponse().status == 202


def text_from(connection):
    return json.load(connection.getresponse())["result"]["content"][0]["text"]


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
@pytest.mark.parametrize("way", ["notification", "disconnection"])
def test_a_call_that_is_cancelled_over_http_is_undone(patient, version, way):
    with post_eval(patient, version, way + version, "(add! 1) (spin)") as call:
        if way == "notification":
            cancel(patient, version)
            assert "cancelled" in text_from(call)
    with post_eval(patient, version, way + version, "total", 2) as call:
        assert text_from(call) == "0"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_cancels_only_its_own_call(patient, mode):
    async def two_clients():
        async with on_http(patient, bearer("ann"), mode) as one, on_http(patient, bearer("ann"), mode) as other:
            calls = []
            for client, name in ((one, f"one {mode}"), (other, f"other {mode}")):
                arguments = {"conversation": name, "source": "(add! 1) (spin)"}
                calls.append(asyncio.create_task(client.call_tool("eval", arguments)))
                while repr(name) not in await asyncio.to_thread(patient.next_log_line):
                    pass
            for call, name in zip(calls, ("one", "other"), strict=True):
                assert not call.done()
                call.cancel()
                result = await one.call_tool("eval", {"conversation": f"{name} {mode}", "source": "total"})
                assert result.content[0].text == "0"

    asyncio.run(two_clients())


def test_a_cancellation_that_overtakes_its_call_is_not_lost(patient):
    version, session = "2025-06-18", {"Mcp-Session-Id": "hasty"}
    cancel(patient, version, headers=session)
    with post_eval(patient, version, "overtaken", "(add! 1)", headers=session) as call:
        assert "cancelled" in text_from(call)
    with post_eval(patient, version, "overtaken", "total", 2, headers=session) as call:
        assert text_from(call) == "0"


def test_a_request_that_a_session_sends_twice_is_cancelled_both_times(patient):
    version, session = "2025-06-18", {"Mcp-Session-Id": "repeated"}
    with (
        post_eval(patient, version, "twice", "(spin)", headers=session) as first,
        post_eval(patient, version, "twice", "(spin)", headers=session) as second,
    ):
        cancel(patient, version, headers=session)
        assert "cancelled" in text_from(first)
        assert "cancelled" in text_from(second)


@pytest.mark.parametrize("stranger", [{"caller": "bob"}, {"headers": {"Mcp-Session-Id": "another"}}])
def test_nobody_else_can_cancel_a_call(patient, stranger):
    version, source = "2025-06-18", "(do ((i 0 (+ i 1))) ((= i 200000000))) (add! 1)"
    with post_eval(patient, version, str(list(stranger)), source) as call:
        cancel(patient, version, **stranger)
        assert text_from(call) == "1"


@pytest.mark.parametrize("has_left", [False, True])
def test_a_client_that_stops_reading_does_not_hold_up_the_end(tmp_path, has_left):
    (tmp_path / "shop.scm").write_text(SHOP)
    hasty = "from strobe.serve import rules; rules.SECONDS_TO_FINISH = 0; from strobe.cli import main; main()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", hasty, "serve", "shop.scm", "--mcp"]
    with subprocess.Popen(command, cwd=tmp_path, env=VARIABLES, text=True, **pipes) as server:
        try:
            server.stdin.write(handshake() + request(1, "eval", conversation="a", source="(make-string 900000 #\\a)"))
            server.stdin.flush()
            server.stdout.readline()
            server.stdout.read(1)
            (server.stdout.close if has_left else server.terminate)()
            assert (server.wait(PATIENCE), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_a_store_survives_a_signal_and_the_end_of_input(tmp_path):
    (tmp_path / "shop.scm").write_text(NOISY_SHOP)
    opening = handshake() + "\nnot JSON\n"
    variables = {**VARIABLES, **unhurried(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path, "env": variables, "text": True}
    command = [*COMMAND, "--store", "shop.db", *LIMITS]

    def texts(lines):
        replies = [json.loads(line) for line in lines]
        return {each["id"]: each["result"]["content"][0]["text"] for each in replies if each.get("id")}

    with subprocess.Popen(command, stdin=subprocess.PIPE, **pipes) as first:
        try:
            calls = [request(number, "eval", conversation="a", source=f"(add! {number})") for number in (1, 2)]
            calls += [request(3, "undo", conversation="a"), request(4, "eval", conversation="a", source="é" * 5001)]
            first.stdin.write(opening + "".join(calls))
            first.stdin.flush()
            lines = []
            while len(texts(lines)) < 4:
                lines.append(first.stdout.readline())
            assert "too large: 10,002 bytes" in texts(lines)[4]
            first.terminate()
            assert first.wait(PATIENCE) == 0
            assert "Traceback" not in first.stderr.read()
        finally:
            first.kill()
    last = request(1, "eval", conversation="a", source=SLOW_INCREMENT).rstrip()
    second = subprocess.run(command, input=opening + last, timeout=PATIENCE, **pipes)
    assert (second.returncode, texts(second.stdout.splitlines())) == (0, {1: "2"})


def test_a_damaged_conversation_is_reported_and_can_be_closed(serve, tmp_path):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("shop", SHOP, environments="conversation")
        society.ask(strobe.Message.call("add!", 1, sender="anonymous", receiver="shop", conversation_id="a"))
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("UPDATE strobe_records SET data = substr(data, 1, 70)")
    with calling(on_http(serve("--store", "shop.db", protocol="--mcp"))) as caller:
        assert "the store failed" in caller.mistake("eval", conversation="a", source="total")
        caller.answer("close", conversation="a")
        assert caller.eval("a", "total") == "0"


def test_another_process_on_the_store_loses_no_update(serve, tmp_path):
    with calling(on_http(serve("--store", "shop.db", protocol="--mcp"))) as caller:
        caller.eval("a", "(add! 1)")
        with strobe.Society(store=tmp_path / "shop.db") as society:
            society.agent("shop", SHOP, environments="conversation").environment("anonymous", "a").call("add!", 10)
        assert "send it again" in caller.mistake("eval", conversation="a", source="(add! 100)")
        assert caller.eval("a", "(add! 100)") == "111"


def test_a_call_that_only_reads_sees_what_another_process_wrote(serve, tmp_path):
    with calling(on_http(serve("--store", "shop.db", protocol="--mcp"))) as caller:
        caller.eval("a", "(add! 1)")
        with strobe.Society(store=tmp_path / "shop.db") as society:
            theirs = society.agent("shop", SHOP, environments="conversation").environment("anonymous", "a")
            theirs.call("add!", 10)
            assert "total = 11" in caller.answer("bindings", conversation="a")
            theirs.call("add!", 10)
            caller.answer("fork", conversation="a", new_conversation="b")
            assert caller.eval("b", "total") == "21"
            theirs.call("add!", 10)
            assert "send it again" in caller.mistake("eval", conversation="a", source="total")
            assert caller.eval("a", "total") == "31"
