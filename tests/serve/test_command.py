"""Starting and stopping."""

import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli import main
from strobe.extras import install_command


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_after_it_has_answered_what_it_accepted(serve, peer, number):
    server = serve("--allow", peer.url)
    assert server.url == f"http://127.0.0.1:{server.port}/acc"
    peer.answers.append("503 Busy")
    for _ in range(3):
        server.post(peer.message("(add! 1)"))
    server.process.send_signal(number)
    assert server.wait() == (0, "")
    assert [peer.next_message().value for _ in range(4)] == [1, 1, 2, 3]


def test_the_name_and_the_address_that_it_gives_partners(serve, peer, other_peer, free_port):
    server = serve("--allow", peer.url, "--name", "till@town", "--address", other_peer.url, "--port", str(free_port))
    server.port = free_port
    assert server.post(peer.message("1", receiver="till@village"))[0] == 404
    server.post(peer.message("1", sender="till@village", receiver="till@town"))
    assert peer.next_message().addresses["till@town"] == (other_peer.url,)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "no such"], "--host must be an IP address"),
        (["--partner", "ann"], "--partner needs NAME=URL"),
        (["--allow", "127.0.0.1:1"], "--allow needs a URL"),
        (["--name", ""], "not empty"),
        (["--tokens", "shop.scm"], "shop.scm:1: a token is"),
    ],
)
def test_a_bad_option_gets_one_line(serve, options, cause):
    status, log = serve(*options).wait()
    assert (status, log.count("\n")) == (2, 1)
    assert cause in log


def test_a_port_in_use(serve, peer):
    status, log = serve("--port", str(peer.server_port)).wait()
    assert status == 2
    assert f"cannot listen on 127.0.0.1, port {peer.server_port}: " in log


@pytest.mark.parametrize(("source", "status"), [("1\n(define x", 2), ("1\n(car 1)", 1)])
def test_an_error_in_the_agent_is_placed_in_its_file(serve, source, status):
    result = serve(source=source).wait()
    assert result[0] == status
    assert "shop.scm:2:1" in result[1]


def test_a_missing_extra_gets_the_install_command(serve, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['aiohttp'] = None")
    line = f"strobe serve --fipa needs the serve extra: {install_command('serve')}\n"
    assert serve(variables={"PYTHONPATH": f"{tmp_path}{os.pathsep}{Path(strobe.__file__).parents[1]}"}).wait() == (
        2,
        line,
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "one of --fipa, --a2a and --mcp"),
        (["--mcp", "--a2a"], "one of --fipa, --a2a and --mcp"),
        (["--mcp", "--accept", "request"], "--accept does not go with --mcp"),
        (["--a2a", "--reach", "bob"], "--reach does not go with --a2a"),
    ],
)
def test_one_protocol_and_only_its_options(options, cause):
    result = CliRunner().invoke(main, ["serve", __file__, *options])
    assert (result.exit_code, cause in result.stderr) == (2, True)
