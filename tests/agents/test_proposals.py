"""A message's turn that needs approval proposes its calls to the partner, and goes on at the reply."""

import asyncio
import json

import pytest

import strobe

ORDERS = {
    "scheme": "(guard (e (#t (error-object-message e))) (list (note 1) (refund 250)))",
    "python": "try: said = [note(1), refund(250)]\nexcept PermissionError as error: said = str(error)\nsaid",
}


@pytest.fixture(params=list(ORDERS))
def language(request):
    return request.param


@pytest.fixture
def ran():
    return []


@pytest.fixture
def add_desk(language, ran):
    def run(amount):
        ran.append(amount)
        return amount

    grants = {"note": run, "refund": strobe.needs_approval(run)}
    return lambda society: society.agent("shop", "", language=language, grants=grants)


@pytest.mark.parametrize(
    ("performative", "content", "value"),
    [
        ("accept-proposal", None, [1, 250]),
        ("reject-proposal", "too much", "refund: the call was denied: too much"),
        ("inform", lambda name: json.dumps({name: True}), [1, 250]),
        ("inform", lambda name: repr({name: "no"}), "refund: the call was denied: no"),
        ("inform", lambda name: json.dumps({name: 1}), "refund: the call was denied"),
        ("inform", "yes", "refund: the call was denied"),
        ("answer", "True", "refund: the call was denied"),
    ],
)
def test_the_reply_decides(society, add_desk, message, language, ran, performative, content, value):
    shop = add_desk(society)
    proposal = society.ask(message("order", ORDERS[language]))
    (call,) = proposal.value
    assert (proposal.performative, call["tool"], call["arguments"]) == ("propose", "refund", {"amount": 250})
    assert (shop.proposals(), shop.proposals("bob")) == ([proposal], [])
    reply = society.ask(proposal.reply(performative, content(call["id"]) if callable(content) else content))
    assert (reply.performative, reply.value) == ("executed", value)
    assert (ran, shop.proposals()) == (value if isinstance(value, list) else [1], [])


def test_a_proposal_outlasts_the_process(sqlite_location, add_desk, message, language, ran):
    with strobe.Society(store=sqlite_location) as society:
        add_desk(society)
        society.ask(message("order", ORDERS[language]))
    with strobe.Society(store=sqlite_location) as society:
        (proposal,) = add_desk(society).proposals("ann")
        assert society.ask(proposal.reply("accept-proposal")).value == ran == [1, 250]


def test_a_request_cannot_wait(society, add_desk, fails, language, ran):
    add_desk(society)
    assert "use an order" in fails("request", "(refund 250)" if language == "scheme" else "refund(250)")[1]
    assert ran == []


def test_a_cancelled_program_does_not_go_on_again(society, message, language, ran):
    async def pay(amount):
        ran.append(amount)
        began.set()
        await asyncio.Event().wait()

    async def main():
        proposal = await society.ask_async(message("order", "(pay 5)" if language == "scheme" else "await pay(5)"))
        going_on = asyncio.create_task(society.ask_async(proposal.reply("accept-proposal")))
        await began.wait()
        assert shop.proposals() == shop.proposals(cut_short=True) == []
        going_on.cancel()
        await asyncio.wait([going_on])
        assert shop.proposals(cut_short=True) == [proposal]
        return await society.ask_async(proposal.reply("accept-proposal"))

    began = asyncio.Event()
    shop = society.agent("shop", "", language=language, grants={"pay": strobe.needs_approval(pay)})
    assert "may have run: pay(amount=5)" in asyncio.run(main()).content
    assert ran == [5]
