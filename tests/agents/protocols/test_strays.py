"""Participants with an initiator outside the society, and whole runs among agents that say anything."""

import random
from datetime import timedelta

import pytest

import strobe
from tests.agents.internals import state_of

REPLIES = ["agree", "refuse", "inform", "failure", "propose", "propose", "propose", "not-understood", "cfp", "cancel"]
OUTCOMES = {"done", "refused", "failed", "rejected", "silent", "cancelled", "not-understood"}


@pytest.fixture
def tell(society, scripted):
    """Sends bob a message from outside, and gives his answers."""
    scripted("bob", cfp="propose 5", accept_proposal="inform done", subscribe="agree ok", not_understood="inform what")

    def send(performative, content="x", protocol="fipa-contract-net", conversation_id="c1", sender="far", **more):
        parameters = {"protocol": protocol, "conversation_id": conversation_id, **more}
        society.send(strobe.Message(performative, sender=sender, receiver="bob", content=content, **parameters))
        return [(message.performative, message.content) for message in society.run()]

    return send


def test_an_outsider_drives_a_contract_net(tell, leftovers):
    assert tell("accept-proposal") == [("not-understood", "(no-such-conversation accept-proposal)")]
    assert tell("cfp", protocol="FIPA-Contract-Net") == [("propose", "5")]
    assert tell("cfp") == [("not-understood", "(out-of-turn cfp)")]
    assert tell("inform") == [("not-understood", "(out-of-turn inform)")]
    assert tell("accept-proposal", sender="thief") == [("not-understood", "(no-such-conversation accept-proposal)")]
    assert tell("accept-proposal") == [("inform", "done")]
    assert tell("accept-proposal") == [("not-understood", "(no-such-conversation accept-proposal)")]
    assert tell("reject-proposal") == []
    assert leftovers() == {}


def test_an_act_of_another_protocol_opens_nothing(tell, leftovers):
    assert tell("subscribe") == [("not-understood", "(no-such-conversation subscribe)")]
    assert leftovers() == {}


@pytest.mark.parametrize("complaint", ["not-understood", "failure"])
def test_a_complaint_ends_the_exchange_and_is_not_answered(tell, leftovers, complaint):
    tell("cfp")
    assert (tell(complaint), leftovers()) == ([], {})


def test_a_cancel_with_no_reply_with_ends_a_subscription(tell, leftovers):
    tell("subscribe", protocol="fipa-subscribe")
    assert (tell("cancel", protocol="fipa-subscribe"), leftovers()) == ([("inform", "(cancelled)")], {})


def test_one_partner_can_open_only_so_much(tell):
    for number in range(1_000):
        assert tell("cfp", conversation_id=str(number)) == [("propose", "5")]
    assert tell("cfp") == [("refuse", "(too-many-conversations 1000)")]
    assert tell("cfp", sender="other") == [("propose", "5")]
    assert tell("subscribe", "x" * 10_001, "fipa-subscribe", sender="third") == [("refuse", "(topic-too-long 10000)")]


def test_what_went_unanswered_past_its_deadline_is_forgotten(society, tell, clock):
    for number in range(5):
        tell("request", protocol="fipa-request", conversation_id=str(number), reply_by=clock.now() - timedelta(1))
    assert len(state_of(society).ledger.parts["bob", "far"]) == 1


def test_a_handler_that_opens_a_protocol_by_hand_hears_the_answers(society, scripted):
    heard = scripted("ann", propose="accept-proposal yes")
    scripted("bob", cfp="propose 5", accept_proposal="inform done")
    society.send(strobe.Message("cfp", sender="ann", receiver="bob", protocol="fipa-contract-net", conversation_id="1"))
    society.run()
    assert [message.performative for message in heard] == ["propose", "inform"]


def bedlam(seed):
    chance, heard = random.Random(seed), []
    society = strobe.Society(clock=strobe.VirtualClock(), seed=seed)

    def handle(message):
        heard.append(message)
        if message.performative == "not-understood":
            return None
        return [message.reply(chance.choice(REPLIES), "1") for _ in range(chance.choice([0, 1, 1, 1, 2]))]

    def some(bids):
        return chance.sample(bids, chance.randint(0, len(bids)))

    def revise(bids, round):
        return ("again", some(bids)) if round < 3 else None

    names = [society.agent(name, handler=handle).name for name in "abc"]
    runs = [
        society.request("ann", "a", "go", wait=False),
        society.query("ann", "b", "go", deadline=3, wait=False),
        society.contract_net("ann", names, "go", choose=some, deadline=7, wait=False),
        society.iterated_contract_net("ann", names, "go", revise=revise, choose=some, wait=False),
        society.subscribe("ann", "c", "go", on_update=heard.append, wait=False),
    ]
    society.run(max_messages=chance.randrange(30))
    chance.choice(runs).cancel()
    society.run()
    return society, runs, heard


@pytest.mark.parametrize("seed", range(60))
def test_whatever_participants_say_runs_end_and_repeat_with_the_seed(seed):
    society, runs, heard = bedlam(seed)
    assert all(set(run.states.values()) <= OUTCOMES for run in runs[:-1])
    assert len(state_of(society).ledger.runs) == (runs[-1].states == {"c": "active"})
    assert heard == bedlam(seed)[2]
