"""Tokens that change while a server runs."""

import signal

import pytest

import strobe
from strobe.serve import asgi
from tests.serve.conftest import SHOP
from tests.serve.test_mounting import PROTOCOLS, Client, run

OLD, NEW, BOB = "o" * 20, "n" * 20, "b" * 20


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def shop_with(tokens, protocol="mcp"):
    (society := strobe.Society()).agent("shop", SHOP)
    return asgi(society, protocol=protocol, tokens=tokens)


async def heard(mount):
    client = Client(mount)
    return [each for each in (OLD, NEW, BOB, "") if (await client.get("/metrics", headers=bearer(each))).is_success]


def test_sighup_rotates_the_token_that_is_heard_and_the_one_that_is_sent(serve, peer, tmp_path):
    def reload(text):
        (tmp_path / "tokens").write_text(text)
        server.process.send_signal(signal.SIGHUP)
        while "the tokens" not in (line := server.next_log_line()):
            pass
        return line

    def add(token):
        assert server.post(peer.message("(add! 1)"), headers=bearer(token))[0] == 200
        headers, body = peer.next_request()
        return headers["Authorization"].split()[1], int(body.split(b':content "')[1].split(b'"')[0])

    (tmp_path / "tokens").write_text(f"ann {OLD}\n")
    server = serve("--tokens", "tokens", "--allow", peer.url)
    assert server.request(None, method="GET", path="/healthz") == (200, "ok\n")
    assert "read the tokens again" in reload(f"ann {OLD}\nann {NEW}\n")
    assert [add(OLD), add(NEW)] == [(OLD, 1), (OLD, 2)]
    assert "the tokens stay as they were: tokens:2: a token is 16" in reload(f"ann {NEW}\nbob short\n")
    assert add(OLD) == (OLD, 3)
    reload(f"ann {NEW}\n")
    assert server.post(peer.message("1"), headers=bearer(OLD))[0] == 401
    assert add(NEW) == (NEW, 4)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_mount_reads_its_dict_again(protocol):
    async def main():
        mount = shop_with(tokens := {"ann": OLD}, protocol)
        tokens["ann"] = [OLD, NEW]
        assert await heard(mount) == [OLD]
        assert mount.reload_tokens() and await heard(mount) == [OLD, NEW]
        tokens.clear()
        assert not mount.reload_tokens() and await heard(mount) == [OLD, NEW]
        tokens["bob"] = BOB
        assert mount.reload_tokens() and await heard(mount) == [BOB]

    run(main())


@pytest.mark.parametrize(
    ("protocol", "content", "cause"),
    [
        ("mcp", None, "tokens: No such file"),
        ("mcp", b"", "there are no tokens"),
        ("mcp", f"bob {BOB}".encode("utf-16"), "tokens:1: this is not UTF-8"),
        ("a2a", f"shop {BOB}".encode(), "the name of a caller and of an agent"),
        ("fipa", f"bob {BOB}\nBob {NEW}".encode(), "in FIPA are one name"),
    ],
)
def test_a_bad_file_leaves_the_old_tokens(tmp_path, caplog, protocol, content, cause):
    (file := tmp_path / "tokens").write_text(f"ann {OLD}")
    mount = shop_with(file, protocol)
    file.unlink() if content is None else file.write_bytes(content)
    assert not mount.reload_tokens()
    assert run(heard(mount)) == [OLD]
    assert cause in caplog.messages[0] and BOB not in caplog.text


def test_a_new_partner_is_served_from_the_same_file_after_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tokens").write_text(f"ann {OLD}")
    mount = shop_with("tokens")
    monkeypatch.chdir(tmp_path.parent)
    (tmp_path / "tokens").write_text(f"bob {BOB}")
    assert mount.reload_tokens()
    assert run(Client(mount, "bob").eval("(add! 2)", path="/mcp")) == "2"
