"""FIPA's other parameters, where replies go, and messages from outside the process."""

import asyncio

import pytest

import strobe
from strobe import Message
from strobe.agents.message import as_foreign
from strobe.agents.society import host_of


def test_a_reply_keeps_what_fipa_says_and_goes_to_reply_to(message):
    kept = {"conversation_id": "c", "ontology": "o", "priority": 2, "addresses": {"bob": ["http://localhost/acc"]}}
    dropped = {"encoding": "utf-8", "user_parameters": {"X-trace": "1"}, "reply_to": ["bob", "cy"]}
    reply = message("order", "1", reply_with="r", **kept, **dropped).reply("inform")
    assert reply == Message("inform", sender="shop", receivers=["bob", "cy"], in_reply_to="r", **kept)


def test_tables_are_copied_and_read_only():
    given = {"X-trace": "1"}
    message = Message("inform", user_parameters=given)
    given.clear()
    with pytest.raises(TypeError):
        message.user_parameters["X-trace"] = "2"
    assert message.user_parameters == {"X-trace": "1"}


@pytest.mark.parametrize(
    "parameter", [{"reply_to": "bob"}, {"priority": "high"}, {"user_parameters": {"a": 1}}, {"addresses": {"a": "url"}}]
)
def test_a_bad_parameter_is_named(parameter):
    with pytest.raises(TypeError, match=next(iter(parameter))):
        Message("inform", **parameter)


@pytest.mark.parametrize("sent", [("order", "1"), ("order", "(car 0)"), ("unheard-of", "1")])
def test_an_agent_replies_to_reply_to(society, shop, message, sent):
    society.send(message(*sent, reply_to=["bob", "cy"]))
    assert [reply.receiver for reply in society.run()] == ["bob", "cy"]


def test_reply_to_does_not_widen_a_partners_reach(society, say, message):
    society.agent("shop", "(define (evaluate-kqmlmsg m) (kqmlmsg 'order (self) (message-sender m) 1))")
    society.agent("bank")
    assert say("order", "1", reply_to=["bank"]) == ("refuse", "(reply-to-out-of-reach bank)")
    society.send(message("order", "1", reply_to=["bob"]))
    assert [str(reply.value[1]) for reply in society.run()] == ["not-permitted"]


def test_a_message_from_outside_is_scheme_only_if_it_says_so(society, shop, message):
    assert society.ask(as_foreign(message("order", "1"))).performative == "not-understood"
    assert society.ask(as_foreign(message("order", "1", language="scheme"))).value == 1


@pytest.mark.parametrize("method", ["ask", "send"])
def test_a_message_from_outside_cannot_use_an_agents_name(society, shop, message, method):
    society.agent("bank")
    with pytest.raises(strobe.StrobeError, match="cannot use the name of the local agent 'bank'"):
        getattr(society, method)(as_foreign(message("order", "1", "bank")))


def test_a_served_society_hands_over_each_message_and_waits_for_the_outside(society, message):
    async def serve():
        wire = asyncio.Queue()
        serving = asyncio.create_task(host_of(society).serve(wire.put_nowait))
        asking = asyncio.create_task(society.ask_async(message("order", "(+ 1 (ask 'far 'order 1))")))
        society.send((await wire.get()).reply("executed", "41"))
        reply = await asking
        society.close()
        await serving
        return reply.value

    society.agent("shop", reach=["far"])
    assert asyncio.run(serve()) == 42


def test_a_handlers_reply_reaches_each_of_reply_to_once(society, message):
    society.agent("shop", handler=lambda question: question.reply("inform", "1"))
    society.send(message("order", "1", reply_to=["ann", "bob"]))
    assert [reply.receiver for reply in society.run()] == ["ann", "bob"]


def test_reply_to_cannot_put_a_bid_in_another_agents_name(society, message):
    society.agent("shop", "(define (on-cfp m) (reply m 'propose 100))")
    society.ask(message("order", "(define (on-cfp m) (reply m 'propose 1))"))
    society.scheduler = "priority"
    net = society.contract_net("buyer", ["shop"], "load", choose=lambda bids: None, wait=False)
    exchange = {"protocol": "fipa-contract-net", "conversation_id": net.conversation_id}
    society.send(message("cfp", "load", reply_to=["buyer"], priority=1, **exchange))
    assert [(reply.receiver, reply.content) for reply in society.run()] == [("ann", "(reply-to-out-of-reach buyer)")]
    assert net.bids["shop"].value == 100
