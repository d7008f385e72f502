"""`strobe serve app:society`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli import main
from tests.serve.conftest import PATIENCE

APP = """\
import os, strobe
print("loading")
society = strobe.Society()
society.agent("rates", "(define tax 2)")
source = "(define (total) (* (price) (ask 'rates 'request 'tax)))"
society.agent("shop", source, grants={"price": lambda: os.write(1, b"pricing\\n") and 21}, reach=["rates", "nobody"])
empty = strobe.Society()
with strobe.Society() as closed:
    pass
"""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nothing.here:society", "there is no module 'nothing.here' in "),
        ("shop_app:societ", "has no attribute 'societ'; did you mean shop_app:society?"),
        ("shop_app:source", "shop_app:source is not a strobe.Society: its type is str"),
        ("shop_app:", "neither a file nor MODULE:ATTRIBUTE"),
        (":society", "neither a file nor MODULE:ATTRIBUTE"),
        ("shop_app.py:society", "as in shop_app:society"),
        (".shop_app:society", "as in shop_app:society"),
        ("shop_app:empty", "the society has no agent: add one"),
        ("shop_app:closed", "shop_app:closed is closed"),
        ("shop_app:society", "several agents, 'rates', 'shop': to serve one, give --name"),
        ("shop_app:society --name till", "no agent 'till': it has 'rates', 'shop'"),
        ("shop_app:society --max-memory 9999999", "--max-memory is only for an agent file"),
        ("raising:society", "importing 'raising' failed at raising.py:2: KeyError: 'URL'"),
        ("lacking:society", "failed at lacking.py:1: ModuleNotFoundError: No module named 'nothing'"),
        ("leaving:society", "failed at leaving.py:1: SystemExit: two lines"),
        ("garbled:society", "SyntaxError: invalid syntax (garbled.py, line 1)"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, monkeypatch, arguments, cause):
    pytest.importorskip("aiohttp", reason="needs the serve extra")
    files = {"shop_app": APP.replace("print", "len"), "raising": "\n{}['URL']", "lacking": "import nothing"}
    for name, text in {**files, "leaving": "raise SystemExit('two\\nlines')", "garbled": "def:"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    try:
        result = CliRunner().invoke(main, ["serve", "--fipa", "--port", "0", *arguments.split()])
    finally:
        sys.modules.pop("shop_app", None)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_on_standard_input_its_prints_stay_out_of_the_protocol(tmp_path):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    (tmp_path / "app.py").write_text(APP)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "eval", "arguments": {"conversation": "main", "source": "(display 1) (total)"}}
    lines = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    result = subprocess.run(
        [sys.executable, "-W", "error", "-m", "strobe", "serve", "app:society", "--mcp", "--name", "shop"],
        input="".join(json.dumps({"jsonrpc": "2.0", **line}) + "\n" for line in lines),
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env={"PYTHONPATH": str(Path(strobe.__file__).parents[1])},
        timeout=PATIENCE,
    )
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.returncode, result.stderr, answers[1]["result"]["content"][0]["text"]) == (
        0,
        "loading\npricing\n",
        "1\n42",
    )


def test_on_fipa_what_nobody_carries_fails(serve, peer, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    server = serve("--name", "shop", "--allow", peer.url, target="app:society")
    server.post(peer.message("(total)"))
    assert peer.next_message().value == 42
    server.post(peer.message("(ask 'nobody 'request 1)"))
    assert "it has no allowed address" in peer.next_message().content
