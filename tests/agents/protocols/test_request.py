"""Request and Query, with Python in both roles."""

import asyncio
from datetime import timedelta

import pytest

import strobe


def acts(messages):
    return [message.performative for message in messages]


@pytest.mark.parametrize(
    ("script", "outcome", "last"),
    [
        (["inform 9"], "done", "9"),
        (["agree ok", "inform 9"], "done", "9"),
        (["refuse busy"], "refused", "busy"),
        (["failure broken"], "failed", "broken"),
        (["agree ok", "failure broken"], "failed", "broken"),
        (["not-understood what"], "not-understood", "what"),
    ],
)
def test_each_way_that_a_request_ends(society, scripted, leftovers, script, outcome, last):
    heard = scripted("bob", request=script)
    run = society.request("ann", "bob", "(square 3)")
    assert (run.done, run.states, run.replies["bob"].content) == (True, {"bob": outcome}, last)
    assert run.result == (run.replies["bob"] if outcome == "done" else None)
    assert leftovers() == {}
    assert acts(heard) == ["request"]


def test_the_request_carries_what_fipa_asks_for(society, scripted, clock):
    heard = scripted("bob", request="inform 9")
    start = clock.now()
    run = society.request("ann", "bob", "carré", deadline=5, language="français", ontology="maths")
    (request,) = heard
    assert (request.protocol, request.conversation_id) == ("fipa-request", run.conversation_id)
    assert (request.language, request.ontology, request.reply_by) == ("français", "maths", start + timedelta(seconds=5))
    assert run.result.in_reply_to == request.reply_with is not None
    assert run.result.value == "9"
    assert clock.now() == start


@pytest.mark.parametrize("performative", ["query-ref", "query-if"])
def test_a_query(society, scripted, performative):
    heard = scripted("bob", query_ref="inform #t", query_if="inform #t")
    assert society.query("ann", "bob", "(open?)", performative=performative).result.value is True
    assert [(message.performative, message.protocol) for message in heard] == [(performative, "fipa-query")]


def test_silence_ends_at_the_deadline(society, scripted, clock, leftovers):
    scripted("bob")
    start = clock.now()
    run = society.request("ann", "bob", "go", deadline=7)
    assert (run.states, run.replies, clock.now() - start) == ({"bob": "silent"}, {}, timedelta(seconds=7))
    assert leftovers() == {}


def test_silence_after_agree_has_its_own_deadline_and_is_cancelled(society, scripted, clock, leftovers):
    heard = scripted("bob", request="agree ok")
    start = clock.now()
    run = society.request("ann", "bob", "go", deadline=1, result_deadline=60)
    assert (run.states, clock.now() - start) == ({"bob": "silent"}, timedelta(seconds=60))
    assert leftovers() == {}
    assert acts(heard) == ["request", "cancel"]


def test_a_participant_may_send_its_result_later(society, scripted, leftovers):
    heard = scripted("bob", request="agree ok")
    run = society.request("ann", "bob", "go", wait=False)
    society.run(max_messages=2)
    assert (run.done, run.states) == (False, {"bob": "agreed"})
    society.send(heard[0].reply("inform", "42"))
    assert run.wait().result.value == 42
    assert leftovers() == {}


def test_a_handler_that_raises_is_a_failure_without_its_text(society, leftovers):
    society.agent("bob", handler=lambda message: 1 / 0)
    run = society.request("ann", "bob", "go")
    assert run.states == {"bob": "failed"}
    assert "division" not in run.replies["bob"].content
    assert leftovers() == {}


def test_an_unknown_participant_fails_at_once(society, clock, leftovers):
    start = clock.now()
    run = society.request("ann", "nobody", "go")
    assert (run.states, clock.now()) == ({"nobody": "failed"}, start)
    assert run.replies["nobody"].value[1] == strobe.Symbol("unknown-agent")
    assert leftovers() == {}


def test_a_second_agree_is_not_understood_and_spoils_nothing(society, scripted, leftovers):
    scripted("bob", request=["agree ok", "agree ok", "refuse no", "inform 9"])
    assert society.request("ann", "bob", "go").result.value == 9
    assert leftovers() == {}


def test_an_agent_may_ask_itself(society, scripted, leftovers):
    scripted("bob", request="inform 9")
    assert society.request("bob", "bob", "go").result.value == 9
    assert leftovers() == {}


@pytest.mark.parametrize(
    ("script", "outcome"), [([], "cancelled"), (["inform stopped"], "cancelled"), (["failure too-late"], "silent")]
)
def test_cancel(society, scripted, script, outcome):
    heard = scripted("bob", request="agree ok", cancel=script)
    run = society.request("ann", "bob", "go", wait=False).cancel().cancel().wait()
    assert (run.states, run.result) == ({"bob": outcome}, None)
    assert acts(heard)[:2] == ["request", "cancel"]


def test_work_goes_on_after_a_cancel_that_fails(society, scripted, leftovers):
    heard = scripted("bob", request="agree ok", cancel="failure too-late")
    run = society.request("ann", "bob", "go", wait=False).cancel()
    society.run(max_messages=4)
    assert (run.states, run.replies["bob"].content) == ({"bob": "agreed"}, "too-late")
    society.send(heard[0].reply("inform", "42"))
    assert run.wait().result.value == 42
    assert leftovers() == {}


def test_a_result_that_crosses_the_cancel_stands(society, scripted, leftovers):
    scripted("bob", request="inform 9")
    assert society.request("ann", "bob", "go", wait=False).cancel().wait().result.value == 9
    assert leftovers() == {}


def test_async_calls_run_at_once(society):
    async def main():
        everyone = asyncio.Barrier(3)

        async def handle(message):
            await everyone.wait()
            return message.reply("inform", message.content)

        society.agent("bob", handler=handle)
        runs = await asyncio.gather(
            society.request_async("ann", "bob", "1"),
            society.query_async("cat", "bob", "2"),
            society.query_async("dan", "bob", "3", performative="query-if"),
        )
        return [run.result.value for run in runs]

    assert asyncio.run(main()) == [1, 2, 3]


def test_a_plain_handler_may_start_a_protocol_but_not_wait_for_it(society, scripted):
    heard = scripted("bob", request="inform 9")

    def handle(message):
        with pytest.raises(strobe.StrobeError, match="wait=False"):
            society.request("boss", "bob", "first")
        society.request("boss", "bob", "second", wait=False)

    society.agent("boss", handler=handle)
    society.send(strobe.Message("order", sender="ann", receiver="boss"))
    assert society.run() == []
    assert [message.content for message in heard] == ["second"]


def test_a_full_queue_starts_nothing(leftovers):
    society = strobe.Society(max_queued=1)
    for name in "ab":
        society.agent(name)
    with pytest.raises(strobe.Overloaded):
        society.contract_net("ann", ["a", "b"], "go", choose=min)
    assert leftovers(society) == {}


def test_closing_the_society_ends_its_protocols(society, scripted):
    scripted("bob")
    run = society.request("ann", "bob", "go", wait=False)
    society.close()
    assert run.cancel().wait().states == {"bob": "cancelled"}
    with pytest.raises(strobe.StrobeError, match="closed"):
        society.request("ann", "bob", "go")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda society: society.request("", "bob", "go"), ValueError, "initiator"),
        (lambda society: society.request("ann", ["bob"], "go"), TypeError, "participant"),
        (lambda society: society.request("ann", "bob", 3), TypeError, "text"),
        (lambda society: society.request("ann", "bob", "go", deadline=0), ValueError, "deadline"),
        (lambda society: society.request("ann", "bob", "go", deadline=float("nan")), ValueError, "deadline"),
        (lambda society: society.request("ann", "bob", "go", result_deadline="1"), TypeError, "result_deadline"),
        (lambda society: society.request("ann", "bob", "go", dedline=1), TypeError, "dedline"),
        (lambda society: society.query("ann", "bob", "go", performative="cfp"), ValueError, "query-if"),
        (lambda society: society.contract_net("ann", "bob", "go", choose=min), TypeError, "list of names"),
        (lambda society: society.contract_net("ann", ["bob"], "go", choose=None), TypeError, "choose"),
        (lambda society: society.subscribe("ann", "bob", "t", on_update=id, result_deadline=1), TypeError, "result"),
        (lambda society: society.publish("bob", "topic", "1"), strobe.UnknownAgent, "bob"),
    ],
)
def test_bad_arguments(society, leftovers, call, error, cause):
    with pytest.raises(error, match=cause):
        call(society)
    assert leftovers() == {}
