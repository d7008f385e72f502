"""Agents written in Python."""

import asyncio

import pytest

import strobe
from strobe import Message
from tests.agents.ways import only


def test_a_handler_gets_any_content_as_text(society, message):
    society.agent("shop", handler=lambda heard: heard.reply("inform", heard.content.upper()))
    reply = society.ask(message("query-ref", "what's (new", language="english", reply_with="r"))
    assert reply == message("inform", "WHAT'S (NEW", "shop", "ann", language="english", in_reply_to="r")


def test_a_handler_learns_its_turn(society, say):
    def name_both(heard):
        turn = strobe.current_turn()
        return heard.reply("answer", f"{turn.agent.name} {turn.partner} {turn.message is heard}")

    society.agent("shop", handler=name_both)
    assert say("request", "") == ("answer", "shop ann True")


def test_a_handler_may_yield_messages_to_anyone(society, message):
    def tell_all(heard):
        yield Message("inform", receivers=["bob", "ann"], content="sale")

    society.agent("shop", handler=tell_all)
    assert society.ask(message("order", "", reply_with="r")) == message(
        "inform", "sale", "shop", "ann", in_reply_to="r"
    )
    assert society.run() == [message("inform", "sale", "shop", "bob")]


def test_a_handler_hears_notices_and_need_not_answer(society, say):
    heard = []
    society.agent("shop", handler=heard.append)
    with pytest.raises(strobe.NoReply):
        say("inform", "news")
    assert [message.content for message in heard] == ["news"]


@pytest.mark.parametrize(
    ("outgoing", "options"),
    [
        (Message("inform", sender="bank", receiver="ann"), {}),
        (Message("inform"), {}),
        (Message("inform", receiver="bob"), {"reach": []}),
    ],
)
def test_a_handlers_messages_are_checked(society, fails, outgoing, options):
    society.agent("shop", handler=lambda heard: outgoing, **options)
    assert fails("order", "")[0] == "not-permitted"


@pytest.mark.parametrize("result", ["text", "", 5, [None]])
def test_a_wrong_result_is_explained_in_the_log(society, fails, caplog, logs_content, result):
    society.agent("shop", handler=lambda heard: result)
    assert fails("order", "")[0] == "host-error"
    assert "a handler must return a Message" in caplog.text


def test_content_that_a_handler_cannot_read_is_the_partners_fault(society, fails, caplog):
    society.agent("shop", handler=lambda heard: heard.reply("answer", str(heard.value)))
    assert fails("order", "(1")[0] == "read-error"
    assert caplog.text == ""


def count(heard):
    """Counts in the partner's environment, and then divides by the content."""
    own = strobe.current_turn().agent.environment(heard.sender)
    own["n"] = own["n"] + 1 if "n" in own else 1
    own.eval("(define twice (* 2 n))")
    return heard.reply("inform", str(own["twice"] // heard.value))


def test_what_a_handler_writes_to_its_partners_environment_commits_with_its_turn(society, say, fails):
    shop = society.agent("shop", handler=count)
    assert [say("order", "1", name)[1] for name in ("ann", "ann", "bob")] == ["2", "4", "2"]
    assert fails("order", "0")[0] == "host-error"
    assert (shop.environment("ann")["n"], shop.environment("ann")["twice"]) == (2, 4)


def test_so_does_what_it_writes_after_awaiting(society, message):
    async def count_later(heard):
        await asyncio.sleep(0)
        reply = count(heard)
        await asyncio.sleep(0)
        return reply

    shop = society.agent("shop", handler=count_later)
    asyncio.run(society.ask_many_async([message("order", content) for content in "101"]))
    for content in "01":
        society.send(message("order", content))
    assert asyncio.run(society.run_async())[1].value == shop.environment("ann")["twice"] == 6


def test_its_writes_are_undone_if_what_it_sends_is_refused(society, fails):
    shop = society.agent("shop", handler=lambda heard: [count(heard), Message("inform", receiver="bob")], reach=[])
    assert fails("order", "1")[0] == "not-permitted"
    assert "n" not in shop.environment("ann")


@only("store")
def test_its_writes_are_durable(open_society, message):
    def total_after(content):
        society = open_society()  # the earlier ones stay open, as if their processes had been killed
        shop = society.agent("shop", handler=count)
        society.ask(message("order", content))
        return shop.environment("ann")["n"]

    assert [total_after(content) for content in "1101"] == [1, 2, 2, 3]
