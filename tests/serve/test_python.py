"""`strobe serve`, `upgrade` and `inspect` with an agent in guest Python."""

import json
from contextlib import chdir

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli.commands import main
from tests.serve.conftest import SHOP as SCHEME_SHOP

SHOP = """
basket = []

def add(item):
    basket.append(item)
    print("added")
    return basket
"""
STORE = ("--store", "shop.db")


@pytest.fixture
def command(tmp_path):
    def run(*arguments, source=SHOP):
        (tmp_path / "shop.py").write_text(source)
        with chdir(tmp_path):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    return run


def order(tmp_path, *contents, source=SHOP, language="python"):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("shop", source, language=language)
        messages = [strobe.Message("order", sender="ann", receiver="shop", content=each) for each in contents]
        return [society.ask(message).content for message in messages]


def test_a_fipa_partner_is_answered_in_python_and_not_trusted(serve, peer):
    server = serve("--allow", peer.url, source=SHOP, suffix=".py")
    server.post(peer.message("add('thé')", language="python"))
    reply = peer.next_message()
    assert (reply.performative, reply.language, reply.value) == ("executed", "python", ["thé"])
    server.post(peer.message("exit()", language="python"))
    assert peer.next_message().performative == "failure"


@pytest.mark.filterwarnings("ignore:Legacy A2A tracing")
def test_an_a2a_caller_sends_python_or_data_and_keeps_its_state_through_an_upgrade(serve, command):
    from tests.serve.test_a2a import CARD, new_data_part, send, started, trouble, value

    server = started(serve, *STORE, source=SHOP, suffix=".py")
    card = server.request(None, method="GET", path=CARD)[1]
    assert ([skill["id"] for skill in json.loads(card)["skills"]], "Scheme" in card) == (["python"], False)
    assert [part.text for part in send(server, "add('tea')", "a").parts] == ["['tea']", "added\n"]
    call = new_data_part({"call": "add", "arguments": [{"n": [1, None]}]})
    assert value(server, call, "b", fork_from="a") == "['tea', {'n': [1, None]}]"
    assert "ZeroDivisionError" in trouble(server, "add(1), 1 / 0", "a")[1]
    server.process.terminate()
    server.wait()
    new = SHOP.replace("return basket", "return basket[::-1]")
    assert command("upgrade", "shop.db", "shop.py", source=new)[::2] == (0, "")
    assert value(started(serve, *STORE, source=new, suffix=".py"), "add('cake')", "a") == "['cake', 'tea']"


def test_every_tool_of_mcp_serves_python(serve):
    from tests.serve.test_mcp import calling, on_http

    with calling(on_http(serve(source=SHOP, suffix=".py", protocol="--mcp"))) as ann:
        tools = ann.portal.call(ann.client.list_tools).tools
        assert "Scheme" not in f"{tools} {ann.client.instructions}"
        assert "def add(item)" in tools[0].description
        assert "Python" in tools[0].input_schema["properties"]["source"]["description"]
        assert ann.answer("conversations") == "# you have no conversations"
        assert (ann.eval("a", "add('tea')"), ann.eval("a", "n = 2**70")) == ("added\n['tea']", "# no value")
        assert f"n = {2**70}" in ann.answer("bindings", conversation="a").splitlines()
        told = ann.mistake("eval", conversation="a", source="add(1)\nlen(baskt)")
        assert [each in told for each in ("line 2", "NameError", "Did you mean: 'basket'")] == [True] * 3
        ann.answer("fork", conversation="a", new_conversation="b")
        assert ann.answer("undo", conversation="a") == "undid n = 2**70"
        assert [ann.eval(each, "'n' in globals(), basket") for each in "ab"] == ["(False, ['tea'])", "(True, ['tea'])"]
        ann.answer("consult", conversation="a", source="likes(ann, tea). likes(bob, 'Jam').")
        assert ann.answer("query", conversation="a", goal="likes(_, X)") == "X = tea\nX = 'Jam'"
        assert "nothing/1" in ann.mistake("query", conversation="a", goal="nothing(X)")


@pytest.mark.parametrize(
    ("source", "status", "place"), [("\n1 / 0", 1, '"shop.py", line 2'), ("\n1 +", 2, "shop.py:2:")]
)
def test_a_file_that_does_not_load_is_named(command, source, status, place):
    result = command("serve", "shop.py", "--fipa", source=source)
    assert result[0] == status
    assert place in result[2]


def test_an_upgrade_does_not_change_the_language(command, tmp_path):
    order(tmp_path, "(add! 1)", source=SCHEME_SHOP, language="scheme")
    status, report, _ = command("upgrade", "shop.db", "shop.py")
    assert (status, "its language is 'scheme'" in report) == (1, True)
    assert order(tmp_path, "(add! 0)") == ["1"]
    assert order(tmp_path, "(add! 1)", source=SCHEME_SHOP, language="scheme") == ["2"]


def test_inspect_shows_reprs_and_sources(command, tmp_path):
    classes = "class Odd:\n  def __repr__(self): 1 / 0\nclass Endless:\n  def __repr__(self):\n    while True: pass\n"
    order(tmp_path, "add('tea')", "n = 1", "n = {2: None}", classes + "odd, endless = Odd(), Endless()")
    lines = [line for line in command("inspect", "shop.db", "shop", "ann")[1].splitlines() if line[0] != ";"]
    assert lines.pop().startswith("odd = <__main__.Odd object at")
    assert lines == [
        "Endless = <class '__main__.Endless'>",
        "Odd = <class '__main__.Odd'>",
        "add =",
        "        def add(item):",
        "            basket.append(item)",
        '            print("added")',
        "            return basket",
        "basket = ['tea']",
        "endless = #<too large to print>",
        "n = {2: None}",
        "    was 1",
    ]
    assert "~ basket = ['tea']\n    was []\n" in command("inspect", "shop.db", "shop", "ann", "--diff", "0", "1")[1]
