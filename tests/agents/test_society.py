"""Delivery: ask, ask_many, the bounded queue, run and close."""

import pytest

import strobe
from strobe import Message
from tests.agents.ways import all_but

RELAY = "(define count 0) (define (evaluate-kqmlmsg m) (set! count (+ count 1)) (eval (message-content m)))"
THREE_REPLIES = "(map (lambda (n) (kqmlmsg 'inform (self) 'ann n)) '(1 2 3))"


def contents(messages):
    return [message.content for message in messages]


def test_names_are_unique_and_case_sensitive(society, shop, say):
    with pytest.raises(ValueError, match="already an agent named 'shop'"):
        society.agent("shop")
    with pytest.raises(strobe.UnknownAgent, match="'Shop'"):
        say("order", "1", receiver="Shop")


@pytest.mark.parametrize(
    ("question", "error", "cause"),
    [
        ("(+ 1 2)", TypeError, "expected a strobe.Message, not str"),
        (Message("order", receiver="shop"), ValueError, "has no sender"),
        (Message("order", sender="ann"), ValueError, "has no receiver"),
        (Message("order", sender="ann", receivers=["shop", "bank"]), ValueError, "one receiver"),
    ],
)
@all_but("queue")
def test_what_cannot_be_asked_is_refused_before_any_turn(society, shop, message, question, error, cause):
    with pytest.raises(error, match=cause):
        society.ask(question)
    with pytest.raises(error, match=cause):
        society.ask_many([message("order", "1"), question])
    with pytest.raises(KeyError):
        shop.environment("ann")


def test_ask_gives_the_first_reply_and_queues_the_rest(society, say):
    society.agent("shop", RELAY)
    assert say("order", THREE_REPLIES) == ("inform", "1")
    assert contents(society.run()) == ["2", "3"]
    assert society.run() == []


def test_in_ask_many_one_failure_spoils_no_other(society, shop, message):
    questions = [
        message("assertion", "(set! budget 1)"),
        message("order", "(set! budget 2) (car 0)"),
        message("order", "1", receiver="nobody"),
        message("inform", "1"),
        message("request", "budget"),
    ]
    done, failed, lost, silent, answer = society.ask_many(iter(questions))
    assert (done.performative, failed.performative, silent, answer.value) == ("ack", "failure", None, 1)
    assert lost.content == "(failure unknown-agent \"no agent is named 'nobody'\")"


def test_send_waits_for_run_and_keeps_its_order(society, shop, message):
    for step in ("(+ budget 1)", "(* budget 2)"):
        society.send(message("order", f"(set! budget {step}) budget"))
    with pytest.raises(KeyError):
        shop.environment("ann")
    assert contents(society.run()) == ["101", "202"]


def test_each_receiver_gets_a_copy(society):
    for name in ("left", "right"):
        society.agent(name)
    society.send(Message("request", sender="ann", receivers=["right", "left"], content="(self)"))
    assert contents(society.run()) == ["right", "left"]


def test_only_an_agent_sends_to_a_non_agent(society, shop, message):
    with pytest.raises(strobe.UnknownAgent, match="shpo"):
        society.send(Message("order", sender="ann", receivers=["shop", "shpo"]))
    society.send(message("inform", "sale", "shop", "ann"))
    assert contents(society.run()) == ["sale"]


def test_an_exchange_between_standard_agents_falls_quiet(society, shop, message):
    society.agent("bank")
    for content in ("(set! budget 1)", "(car"):
        society.send(message("order", content, sender="bank"))
    assert society.run() == []
    assert shop.environment("bank")["budget"] == 1


def test_max_messages_bounds_an_endless_exchange(society, message):
    source = """(define last #f)
                (define (evaluate-kqmlmsg m)
                  (set! last (message-content m))
                  (kqmlmsg 'ball (self) (message-sender m) (+ last 1)))"""
    society.agent("ping", source)
    pong = society.agent("pong", source)
    society.send(message("ball", "1", "ping", "pong"))
    for max_messages, last in [(9, 9), (0, 9), (10, 19)]:
        assert society.run(max_messages=max_messages) == []
        assert pong.environment("ping")["last"] == last


def test_a_full_queue_refuses_send_but_not_replies(message):
    society = strobe.Society(max_queued=2)
    society.agent("shop")
    for content in "12":
        society.send(message("order", content))
    with pytest.raises(strobe.Overloaded, match="holds 2 messages"):
        society.send(message("order", "3"))
    assert society.ask(message("order", "4")).value == 4
    assert contents(society.run()) == ["1", "2"]


def test_a_turn_that_would_overflow_the_queue_leaves_no_trace(open_society, message):
    society = open_society(max_queued=3)
    shop = society.agent("shop", RELAY)
    replies = society.ask_many([message("order", THREE_REPLIES)] * 2)
    assert replies[1].content.startswith("(failure overloaded ")
    assert shop.environment("ann")["count"] == 1
    assert contents(society.run()) == ["2", "3"]


@all_but("store")
def test_an_interrupted_run_fails_only_the_running_turn(society, message):
    def interrupt():
        raise KeyboardInterrupt

    society.agent("shop", grants={"interrupt": interrupt})
    for content in ("1", "(interrupt)", "3"):
        society.send(message("order", content))
    with pytest.raises(KeyboardInterrupt):
        society.run()
    assert contents(society.run()) == ["1", '(failure interrupted "the society stopped running")', "3"]


def test_run_inside_a_turn_fails_and_does_not_hang(society, message, caplog, logs_content):
    society.agent("shop", grants={"run": society.run})
    society.send(message("order", "(run)"))
    assert [reply.performative for reply in society.run()] == ["failure"]
    assert "run() cannot be called" in caplog.text


@pytest.mark.parametrize(("count", "error"), [(-1, ValueError), ("3", TypeError)])
def test_a_bad_count_is_named(society, count, error):
    with pytest.raises(error, match="max_messages"):
        society.run(count)
    with pytest.raises(error, match="max_queued"):
        strobe.Society(max_queued=count)


@pytest.mark.parametrize("method", ["ask", "ask_many", "send", "run", "agent"])
def test_a_closed_society_says_so(open_society, message, method):
    with open_society() as society:
        society.agent("shop")
    society.close()
    argument = {"ask_many": [], "run": 1, "agent": "bank"}.get(method, message("order", "1"))
    with pytest.raises(strobe.StrobeError, match="closed"):
        getattr(society, method)(argument)
