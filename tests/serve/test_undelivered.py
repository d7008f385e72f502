"""An agent is told of each message of its own that does not arrive."""

import asyncio

import pytest

import strobe
from strobe.integrations.output import Output
from strobe.serve import undelivered
from tests.serve.conftest import TOKENS
from tests.serve.test_names import RELAY

LISTENER = """(define heard '())
(set! evaluate-kqmlmsg (let ((usual evaluate-kqmlmsg)) (lambda (m)
  (if (eq? (message-performative m) 'failure)
      (begin (set! heard (cons (message-content m) heard)) (kqmlmsg 'inform (self) (message-sender m) 'pity))
      (usual m)))))"""


def no_such_agent(peer, question, ams="ams@P", missing=None):
    """As JADE writes it."""
    content = (
        "( (action ( agent-identifier :name shop ) (ACLMessage) ) (MTS-error ( agent-identifier"
        f" :name {missing or question.receiver} :addresses (sequence {peer.url} ))"
        ' (internal-error "Agent not found")) )'
    )
    thread = {"in_reply_to": question.reply_with, "conversation_id": question.conversation_id}
    return peer.message(content, "failure", sender=ams, language="fipa-sl", protocol=question.protocol, **thread)


@pytest.mark.parametrize(("name", "missing"), [("gone@P", "gone@P"), ("gone@P", '"GONE@p"'), ("gone", "gone")])
def test_a_platforms_failure_reaches_the_ask_or_the_protocol(serve, peer, name, missing):
    server = serve("--allow", peer.url, "--partner", f"{name}={peer.url}", "--reach", name, source=RELAY)
    server.post(peer.message(f"(ask '{name} 'request 5)"))
    server.post(no_such_agent(peer, peer.next_message(), missing=missing))
    assert f"{name} failed: Agent not found" in peer.next_message().content
    server.post(peer.message(name, "request", protocol="fipa-request", conversation_id="c"))
    server.post(no_such_agent(peer, peer.next_message(), missing=missing))
    assert peer.next_message().content == f'(({name} failed (failure undeliverable "Agent not found")))'


@pytest.mark.parametrize("caller", ["ams@P", "gone@P"])
def test_only_the_platform_that_was_addressed_is_believed(serve, peer, tmp_path, caller):
    tokens = {name: letter * 16 for name, letter in zip(["ams@P", "gone@P", "ams@Q", "eve@P"], "cdef", strict=True)}
    tokens.update(TOKENS)
    (tmp_path / "tokens").write_text("".join(f"{name} {token}\n" for name, token in tokens.items()))
    server = serve("--tokens", "tokens", "--allow", peer.url, "--partner", f"gone@P={peer.url}", "--reach", "gone@P")

    def post(message, caller):
        return server.post(message, headers={"Authorization": f"Bearer {tokens[caller]}"})[0]

    post(peer.message("(ask 'gone@P 'request 5)"), "ann")
    question = peer.next_message()
    assert [post(no_such_agent(peer, question, name), name) for name in ("ams@Q", "eve@P")] == [200, 200]
    assert post(no_such_agent(peer, question), "eve@P") == 403
    post(peer.message("'waiting"), "ann")
    assert peer.next_message().content == "waiting"
    assert post(no_such_agent(peer, question), caller) == 200
    assert "Agent not found" in peer.next_message().content


def test_a_reply_that_does_not_arrive_is_told_once(serve, peer):
    server = serve("--allow", peer.url, source=LISTENER)
    server.post(peer.message("1", addresses=None))
    assert ["'executed'" in server.next_log_line(), "'inform'" in server.next_log_line()] == [True, True]
    server.post(peer.message("heard"))
    assert peer.next_message().content == '((failure undeliverable "it has no allowed address"))'


def test_a_question_that_is_sent_again_after_a_restart_has_the_same_id(serve, peer):
    options = ("--store", "shop.db", "--partner", f"bob={peer.url}", "--reach", "bob")
    server = serve(*options)
    peer.answers.append(None)
    server.post(peer.message("(ask 'bob 'order '(add! 1))"))
    first = peer.next_message()
    server.process.kill()
    server.wait()
    serve(*options)
    assert peer.next_message().id == first.id is not None


def test_a_failure_that_finds_the_queue_full_is_queued_later(monkeypatch):
    monkeypatch.setattr(undelivered, "SECONDS_BETWEEN_LATE_FAILURES", 0)
    society, heard = strobe.Society(max_queued=1), []
    society.agent("shop", handler=lambda message: heard.append(message.in_reply_to))
    society.send(strobe.Message("inform", sender="ann", receiver="shop"))

    async def report():
        question = strobe.Message("request", sender="shop", receiver="bob", reply_with="q1")
        undelivered.Undelivered(society).report(question, "no reason")
        for _ in range(5):
            await society.run_async()
            await asyncio.sleep(0)

    asyncio.run(report())
    assert heard == [None, "q1"]


def test_messages_that_no_a2a_caller_collects_are_bounded_and_their_sender_is_told(monkeypatch):
    pytest.importorskip("a2a", reason="needs the a2a extra")
    from strobe.serve import outbox

    monkeypatch.setattr(outbox, "MAX_BACKLOG", 15_000)
    society = strobe.Society()
    shop = society.agent("shop", LISTENER, environments="conversation")
    waiting = outbox.Outbox(society, shop, ["ann"], "A2A")
    for context in ("old", "new"):
        order = strobe.Message("order", sender="ann", receiver="shop", content="1", conversation_id=context)
        society.ask(order)
        waiting.send(order.reply("inform", "x" * 10_000))
    society.run()
    assert [len(shop.environment("ann", context)["heard"]) for context in ("old", "new")] == [1, 0]

    _, collected, _ = asyncio.run(waiting.exchange(("ann", "new"), order, Output(100)))
    assert [len(each.content) for each in collected] == [10_000]
