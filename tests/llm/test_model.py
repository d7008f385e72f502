"""The client, against a scripted server."""

import asyncio
import os
import socket
import subprocess
import sys

import pytest

from strobe.extras import install_command
from strobe.llm import LanguageModel, ModelError
from strobe.llm.endpoint import is_this_machine
from tests.llm.server import answers, hangs, hangs_up, says, trickles


def test_a_prompt_is_sent_as_it_is(server):
    server.will("Paris", "Rome")
    model = LanguageModel(server.url + "/", "small", api_key="secret\n", system="Be brief.", options={"top_k": 1})
    text = 'Où est "la" capitale ?\n{x} 🙂'
    assert (model.prompt(text), asyncio.run(model.prompt_async("Italy?"))) == ("Paris", "Rome")
    asked = server.requests[0]
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
    assert asked.body == {"model": "small", "messages": messages, "top_k": 1}
    assert (asked.path, asked.headers["Authorization"]) == ("/v1/chat/completions", "Bearer secret")


def test_the_clients_own_variables_are_not_used(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nauthorization: private")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/elsewhere")
    monkeypatch.delenv("STROBE_LLM_URL", raising=False)
    server.will("hello")
    assert LanguageModel.from_environ() is None
    assert LanguageModel(server.url, "small").prompt("hi") == "hello"
    assert (server.requests[0].path, "private" in str(server.requests[0].headers)) == ("/v1/chat/completions", False)


def test_a_model_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("STROBE_LLM_URL", server.url)
    monkeypatch.setenv("STROBE_LLM_MODEL", "")
    with pytest.raises(ValueError, match="STROBE_LLM_MODEL must name"):
        LanguageModel.from_environ()
    monkeypatch.setenv("STROBE_LLM_MODEL", "small")
    monkeypatch.setenv("STROBE_LLM_KEY", "secret")
    server.will("hello")
    assert LanguageModel.from_environ(timeout=5).prompt("hi") == "hello"
    assert server.requests[0].headers["Authorization"] == "Bearer secret"


@pytest.mark.parametrize("fault", [answers(429, {}), answers(500, b"oops"), hangs_up])
def test_a_passing_fault_is_retried(server, fault):
    server.will(fault, "hello")
    assert LanguageModel(server.url, "small").prompt("hi") == "hello"


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [
        (answers(503, {"error": {"message": "loading"}}), 3, "answered 503: loading"),
        (answers(404, {"error": "no such model"}), 1, "answered 404: no such model"),
        (answers(401, {"error": {"message": "bad key secret"}}), 1, "answered 401: bad key [key]"),
        (answers(307, b"", Location="/elsewhere"), 1, "answered 307"),
        (answers(200, b"<html>\n" + b"x" * 10_000), 1, "did not answer in JSON: <html> xxx"),
        (answers(200, {"choices": []}), 1, "answered without a reply's text"),
        (says([1]), 1, "answered without a reply's text"),
        (says(None), 1, "gave no usable reply: it was empty"),
        (says(" \n"), 1, "gave no usable reply: it was empty"),
        (says(None, refusal="No."), 1, "gave no usable reply: it refused: No."),
        (says("It is", "length"), 1, "gave no usable reply: it was cut off"),
        (says("", "length", reasoning="First"), 1, "gave no usable reply: it was cut off"),
        (says("It is", "content_filter"), 1, "gave no usable reply: a content filter"),
        (says("It is", "abort"), 1, "gave no usable reply: it ended early, with abort"),
    ],
)
def test_a_lasting_fault_names_the_endpoint(server, fault, requests, message):
    server.otherwise = fault
    with pytest.raises(ModelError) as caught:
        LanguageModel(server.url, "small", api_key="secret").prompt("hi")
    assert str(caught.value).startswith(f"the model at {server.url} {message}")
    assert (len(server.requests), len(str(caught.value)) < 400) == (requests, True)


@pytest.mark.parametrize("fault", [hangs, trickles, answers(429, {}, **{"Retry-After-Ms": 50_000})])
def test_the_timeout_covers_the_whole_call(server, fault):
    server.otherwise = fault
    with pytest.raises(ModelError, match=rf"{server.url} did not answer within 0\.3 s"):
        LanguageModel(server.url, "small", timeout=0.3).prompt("hi")


def test_only_a_finished_reply_is_returned(server):
    server.will(says("a", None), says("b", "eos"), says("c", "STOP"), says("It is", "length"))
    model = LanguageModel(server.url, "small")
    assert [model.prompt("hi") for _ in range(3)] == ["a", "b", "c"]
    with pytest.raises(ModelError, match="cut off") as caught:
        asyncio.run(model.prompt_async("hi"))
    assert caught.value.reply == "It is"


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_loopback_url_never_goes_through_a_proxy(server, monkeypatch, variable):
    from strobe.semantic import Embedder

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # The server is its own proxy. A request that is meant for a proxy has a whole URL as its path.
    monkeypatch.setenv(variable, server.url.removesuffix("/v1"))
    server.otherwise = answers(200, {"choices": [{"message": {"content": "hello"}}], "data": [{"embedding": [1]}]})
    for url in (server.url, server.url.replace("127.0.0.1", "LocalHost")):
        model, embedder = LanguageModel(url, "small"), Embedder("small", url=url, threshold=0.5)
        assert model.prompt("hi") == asyncio.run(model.prompt_async("hi")) == "hello"
        assert embedder.embed("a") == asyncio.run(embedder.embed_async("b"))
    assert {request.path for request in server.requests} == {"/v1/chat/completions", "/v1/embeddings"}


def test_which_hosts_are_this_machine():
    own = ["localhost.", "a.localhost", "127.8.0.1", "127.1", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"]
    others = ["localhost.example.com", "127.0.0.1.example.com", "notlocalhost", "192.0.2.1", "2001:db8::1"]
    assert [host for host in own + others if is_this_machine(host)] == own


def test_a_server_that_is_not_listening():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match=f"{url} cannot be reached"):
            LanguageModel(url, "small", retries=0).prompt("hi")


def test_half_a_surrogate_pair(server):
    server.will("a\ud83d")
    model = LanguageModel(server.url, "small")
    assert model.prompt("hi") == "a?"
    with pytest.raises(ModelError, match="lone surrogate"):
        model.prompt("\ud83d")


@pytest.mark.parametrize(
    "url", [None, "", " ", "localhost:11434", "/v1", "http://", "http://[", "http://a:b", "ftp://a"]
)
def test_there_is_no_default_address(url):
    with pytest.raises((TypeError, ValueError), match="url must be"):
        LanguageModel(url, "small")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "http://ann:secret@127.0.0.1/v1"}, "no user, password or query"),
        ({"url": "http://127.0.0.1/v1?key=secret"}, "no user, password or query"),
        ({"api_key": "secret\r\nX-Other: 1"}, "printable ASCII"),
        ({"timeout": 0}, "positive, finite"),
        ({"timeout": None}, "must be a number"),
        ({"retries": -1}, "at least 0"),
        ({"options": {"stream": True}}, "cannot set stream"),
        ({"other_models": "large"}, "list of names"),
    ],
)
def test_bad_settings(server, settings, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        LanguageModel(**{"url": server.url, "model": "small", **settings})
    assert "secret" not in str(caught.value)


def test_a_forked_process_makes_its_own_connections_and_both_exit_quietly(server):
    program = """
import os, sys
from strobe.llm import LanguageModel
model = LanguageModel(sys.argv[1], "small")
print(model.prompt("hi"), flush=True)
if os.fork():
    os.wait()
print(model.prompt("hi"))
"""
    server.will("one", "two", "three")
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program, server.url]
    process = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert (process.stdout.split(), process.stderr) == (["one", "two", "three"], "")


def test_a_fork_during_the_first_request_leaves_a_child_that_works(server):
    program = """
import os, signal, sys, threading, time
from strobe.llm import LanguageModel
model = LanguageModel(sys.argv[1], "small")
threading.Thread(target=model.prompt, args=["hi"]).start()
while "openai" not in sys.modules:
    time.sleep(0.001)
if not os.fork():
    signal.alarm(30)
    print(model.prompt("hi"), flush=True)
    os._exit(0)
os.wait()
"""
    server.otherwise = "hello"
    assert subprocess.check_output([sys.executable, "-c", program, server.url], text=True, timeout=60) == "hello\n"


@pytest.mark.parametrize(
    ("missing", "statement", "extra"),
    [
        ("openai", "strobe.llm.LanguageModel('http://127.0.0.1/v1', 'small')", "llm"),
        ("pydantic_monty", "strobe.llm.Sandbox()", "llm"),
        ("numba", "import strobe.semantic", "semantic"),
        ("tokenizers", "import strobe.semantic; strobe.semantic.Embedder()", "semantic"),
    ],
)
def test_a_missing_extra_gives_the_command(missing, statement, extra):
    program = f"import sys; sys.modules[{missing!r}] = None; import strobe.llm; {statement}"
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert install_command(extra) in process.stderr.splitlines()[-1]
