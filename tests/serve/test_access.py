"""Tokens, and the addresses that a server listens on and sends to. Nothing here binds beyond loopback."""

import pytest

from strobe.serve.access import Access, BadSetting
from strobe.serve.listening import Listening
from strobe.serve.tokens import Tokens, read_tokens

ANN, BOB = "a" * 16, "b" * 16


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_any_address_but_loopback_needs_tokens(host):
    with pytest.raises(BadSetting, match="not a loopback address"):
        Listening(host, 0, has_tokens=False)
    assert not Listening(host, 0, has_tokens=True).host.is_loopback
    assert Access(Tokens({"ann": ANN})).identify(bearer(ANN)) == "ann"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "::1"])
def test_loopback_needs_none(host):
    assert Listening(host, 0, has_tokens=False).host.is_loopback
    assert Access(Tokens()).identify({}) is None


def test_a_file_of_tokens():
    text = f"# buyers\r\n\r\n ann\t{ANN}\r\nAcme Telecommunications  {BOB} \nann {ANN}2"
    assert read_tokens(text, "f") == {"ann": [ANN, f"{ANN}2"], "Acme Telecommunications": [BOB]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# none", "f: there are no tokens"),
        (ANN, "f:1: expected a partner's name"),
        ("ann short", "f:1: a token is 16 or more"),
        (f"ann {ANN}é", "f:1: a token is 16 or more"),
        (f"ann {ANN}\nbob {ANN}", "f:2: this token is listed twice"),
        (f"ann {ANN} {BOB}", "f:1: something follows the token"),
        (f"ann {ANN}1 # until-the-end-of-2027", "f:1: something follows the token"),
        (f"ann: {ANN}", "f:1: only blanks may come between"),
        (f"ann {ANN}\n\ufeffbob {BOB}", "f:2: the partner's name has a character that is not printable"),
    ],
)
def test_a_bad_file_of_tokens_is_refused_without_showing_them(text, cause):
    with pytest.raises(BadSetting, match=cause) as raised:
        read_tokens(text, "f")
    assert ANN not in str(raised.value)


def test_a_token_opens_only_its_own_partners_conversation(serve, peer, other_peer, tmp_path):
    (tmp_path / "tokens").write_text(f"ann {ANN}\nbob {BOB}\n")
    server = serve("--tokens", "tokens", "--allow", peer.url, "--allow", other_peer.url)
    for headers in ({}, bearer("c" * 16), bearer("é"), {"Authorization": f"Basic {ANN}"}):
        assert server.post(peer.message("(add! 1)"), headers=headers)[0] == 401
    refusal = server.post(other_peer.message("(add! 1)"), headers=bearer(BOB))
    assert refusal == (403, "the sender cannot be 'ann': the token is for 'bob'\n")
    assert server.post(peer.message("1", sender="bob", reply_to=["ann"]), headers=bearer(BOB))[0] == 403

    assert server.post(peer.message("total"), headers=bearer(ANN))[0] == 200
    headers, body = peer.next_request()
    assert headers["Authorization"] == f"Bearer {ANN}"
    assert b':content "0"' in body
    assert other_peer.requests.empty()


def test_an_address_that_was_not_allowed_is_never_contacted(serve, peer, other_peer):
    server = serve("--allow", peer.url)
    server.post(other_peer.message("1", addresses={"ann": [other_peer.url, peer.url + "/more", "http://[bad"]}))
    assert "could not send 'executed' to 'ann': it has no allowed address" in server.next_log_line()
    server.post(peer.message("2", addresses={"ann": [other_peer.url, peer.url]}))
    assert peer.next_message().value == 2
    assert other_peer.requests.empty()


def test_a_partners_fixed_address_overrides_its_own(serve, peer, other_peer):
    server = serve("--partner", f"ann={peer.url}", "--allow", other_peer.url)
    server.post(other_peer.message("1"))
    assert peer.next_message().value == 1
    assert other_peer.requests.empty()


def test_neither_redirects_nor_proxies_are_followed(serve, peer, other_peer):
    proxy = other_peer.url.removesuffix("/acc")
    server = serve(
        "--allow", peer.url, variables={"http_proxy": proxy, "HTTP_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}
    )
    peer.answers.append(f"307 Moved\r\nLocation: {other_peer.url}")
    server.post(peer.message("1"))
    assert "it answered 307" in server.next_log_line()
    assert peer.next_message().value == 1
    assert other_peer.requests.empty()


def test_a_dead_address_gives_way_to_the_next_and_a_busy_one_is_tried_again(serve, peer, free_port):
    dead = f"http://127.0.0.1:{free_port}/acc"
    server = serve("--allow", dead, "--allow", peer.url)
    peer.answers.append("503 Busy")
    server.post(peer.message("(add! 1)", addresses={"ann": [dead, peer.url]}))
    assert [peer.next_message().value for _ in range(2)] == [1, 1]
