"""FIPA's names ignore case."""

import pytest

import strobe
from tests.serve.conftest import SHOP, TOKENS, bearer, tokens_in

RELAY = """(define (on-request m)
  (start-request (message-content m) 5 (lambda (outcomes) (reply m 'inform outcomes)) 600) '())"""


def answer_to(peer, question, sender, **fields):
    thread = {"in_reply_to": question.reply_with, "conversation_id": question.conversation_id}
    return peer.message("7", "inform", sender=sender, protocol=question.protocol, **thread, **fields)


def test_a_partner_has_one_conversation_one_place_and_one_address_in_any_case(serve, peer):
    options = ("--partner", f"aNN={peer.url}", "--max-conversations", "1", "--store", "shop.db")
    totals = []
    for names in (["Ann", "ANN"], ["ann"]):
        server = serve(*options)
        for name in names:
            assert server.post(peer.message("(add! 1)", sender=name, receiver="SHOP", addresses=None))[0] == 200
            totals.append(peer.next_message().value)
        server.process.terminate()
        server.wait()
    assert totals == [1, 2, 3]


@pytest.mark.parametrize("addressed", ["S1@P", "s1@p"])
def test_an_answer_in_another_case_reaches_the_ask_or_the_protocol(serve, peer, addressed):
    server = serve("--allow", peer.url, "--partner", f"S1@p={peer.url}", "--reach", "S1@P", source=RELAY)
    server.post(peer.message(f"(ask '{addressed} 'request 5)"))
    server.post(answer_to(peer, peer.next_message(), "s1@P"))
    assert peer.next_message().value == 7
    server.post(peer.message(addressed, "request", protocol="fipa-request", conversation_id="c"))
    server.post(answer_to(peer, peer.next_message(), "s1@P"))
    assert peer.next_message().content == f"(({addressed} done 7))"


def test_a_token_serves_its_partner_in_any_case_and_no_other(serve, peer, tmp_path):
    server = serve(*tokens_in(tmp_path), "--allow", peer.url)
    assert server.post(peer.message("(add! 1)", sender="ANN"), headers=bearer("bob"))[0] == 403
    assert server.post(peer.message("(add! 1)", sender="ANN", reply_to=["Ann"]), headers=bearer("ann"))[0] == 200
    assert peer.next_request()[0]["Authorization"] == f"Bearer {TOKENS['ann']}"
    server.post(peer.message("total"), headers=bearer("ann"))
    assert peer.next_message().value == 1


def test_settings_that_give_one_name_two_meanings_are_refused(serve, peer, other_peer, tmp_path):
    (tmp_path / "tokens").write_text(f"ann {TOKENS['ann']}\nAnn {TOKENS['bob']}")
    assert serve("--tokens", "tokens").wait() == (2, "--tokens lists 'ann' and 'Ann', which in FIPA are one name\n")
    status, log = serve("--partner", f"ann={peer.url}", "--partner", f"Ann={other_peer.url}").wait()
    assert (status, "two addresses" in log) == (2, True)


def test_stored_conversations_are_found_even_if_their_names_differ_only_in_case(serve, peer, tmp_path):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("shop", SHOP)
        for amount, name in enumerate(["Ann", "ann", "Bob"], start=1):
            society.ask(strobe.Message.call("add!", amount, sender=name, receiver="shop"))
    server = serve("--store", "shop.db", "--allow", peer.url, "--reach", "BOB")
    for name, total in [("ann", 2), ("Ann", 1), ("bob", 3)]:
        server.post(peer.message("total", sender=name))
        assert peer.next_message().value == total
