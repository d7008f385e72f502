"""Dialogues that outlast a turn: Scheme's `ask`, and agents as procedures on streams."""

import asyncio
from datetime import timedelta

import pytest

import strobe
from tests.agents.ways import all_but, only

TOTALS = """
(define (tell m value) (kqmlmsg 'inform (self) (message-sender m) value))
(define-stream (totals in sum)
  (let* ((m (stream-car in)) (sum (+ sum (evaluate-content (message-content m)))))
    (stream-cons (tell m sum) (if (> sum 100) stream-null (totals (stream-cdr in) sum)))))
(define evaluate-kqmlmsg (stream-evaluator (lambda (in) (totals in 0))))
"""


@pytest.fixture
def society(open_society):
    return open_society(clock=strobe.VirtualClock())


@pytest.fixture
def shop(society):
    society.agent("bank", "(define rate 3)", accepts=["request", "order", "answer", "inform"], reach=["shop"])
    return society.agent("shop", "(define n 0)", reach=["bank", "bob"])


def test_ask_gives_the_content_of_the_reply(shop, say):
    assert say("order", "(* (ask 'bank 'request 'rate) (ask 'bank 'request '(+ rate 1)))") == ("executed", "12")
    assert say("assertion", "(define rate (ask 'bank 'request 'rate))") == ("ack", "(*.*)")
    assert shop.environment("ann")["rate"] == 3


def test_the_late_reply_is_correlated_with_its_own_message(society, shop, message):
    questions = [message("order", f"(ask 'bank 'order {index})", reply_with=str(index)) for index in range(20)]
    replies = asyncio.run(society.ask_many_async(questions))
    assert [(reply.in_reply_to, reply.value) for reply in replies] == [(str(index), index) for index in range(20)]


def test_ask_commits_and_the_conversation_goes_on_meanwhile(society, shop, message, say):
    question = society.ask(message("order", "(set! n 1) (+ (ask 'ann 'query-ref 'size) n)"))
    assert (question.performative, question.content) == ("query-ref", "size")
    assert say("order", "(set! n (+ n 1)) n") == ("executed", "2")
    assert society.ask(question.reply("inform", "40")).value == 42


def test_only_the_one_asked_can_answer_and_only_once(society, shop, message):
    society.send(message("order", "(ask 'bob 'query-ref 'size)"))
    (question,) = society.run()
    society.send(message("inform", "1", "eve", in_reply_to=question.reply_with))
    for performative, content in [("agree", "2"), ("inform", "3"), ("inform", "4")]:
        society.send(question.reply(performative, content))
    assert society.run() == [message("executed", "3", "shop", "ann")]


@all_but("queue")
def test_two_agents_that_ask_each_other_are_both_answered(society, message):
    for name, other in [("left", "right"), ("right", "left")]:
        society.agent(name, f"(define (both) (list (self) (ask '{other} 'request '(self))))")
        society.send(message("order", "(define heard (both))", other, name))
    society.run()
    heard = society.ask(message("request", "heard", "right", "left"))
    assert heard.content == "(left right)"


@only("plain")
def test_agents_that_ask_each_other_without_end_fail(society, fails):
    for name, other in [("shop", "bank"), ("bank", "shop")]:
        society.agent(name, f"(define (again) (ask '{other} 'order '(again)))", reach=[other])
    assert "too many questions" in fails("order", "(again)")[1]


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        ("(ask 'bank 'order '(car 0))", "eval-error", "ask: bank failed: car"),
        ("(ask 'bank 'assertion 1)", "eval-error", "ask: bank replied refuse"),
        ("(ask 'bob 'order 1 60)", "eval-error", "no reply in time from bob"),
        ("(ask 'eve 'order 1)", "not-permitted", "eve is out of"),
        ('(ask "bank" \'order 1)', "eval-error", "ask: expected a symbol"),
        ("(ask 'bank 'order 1 -1)", "eval-error", "the time to wait must be between"),
    ],
)
def test_an_ask_that_goes_wrong_is_an_error_that_can_be_caught(shop, fails, say, content, kind, cause):
    failed_with, text = fails("order", content)
    assert failed_with == kind
    assert cause in text
    assert say("order", f"(guard (e (#t 'caught)) {content})") == ("executed", "caught")


def test_the_virtual_clock_jumps_only_to_deadlines_that_still_stand(society, shop, say):
    start = society.now()
    say("order", "(ask 'bank 'order 1 500)")
    say("order", "(ask 'bob 'order 1 60)")
    society.run()
    assert society.now() - start == timedelta(seconds=60)


@all_but("queue")
def test_a_deadline_passes_on_the_real_clock(open_society, message):
    society = open_society()
    society.agent("shop", reach=["bob"])
    assert "no reply in time" in society.ask(message("order", "(ask 'bob 'order 1 0.01)")).content


def test_an_ask_that_nobody_answers_is_no_reply(shop, say):
    with pytest.raises(strobe.NoReply):
        say("order", "(ask 'bank 'inform 1)")


def test_a_request_cannot_ask(society, shop, message, fails):
    assert "use an order" in fails("request", "(ask 'bank 'order 1)")[1]
    assert society.run() == []


def test_what_follows_the_reply_is_a_turn_of_its_own(shop, fails):
    fails("order", "(set! n 1) (ask 'bank 'order 1) (set! n 2) (car 0)")
    assert shop.environment("ann")["n"] == 1


@all_but("queue")
def test_closing_a_conversation_fails_what_waits_in_it(society, shop, message):
    question = society.ask(message("order", "(ask 'ann 'query-ref 'size 60)"))
    shop.close("ann")
    society.send(question.reply("inform", "1"))
    assert [reply.content for reply in society.run()] == ['(failure interrupted "the conversation was closed")']


def test_a_stream_agent_keeps_its_place_with_each_partner(society, say):
    shop = society.agent("shop", TOTALS)
    assert [say("add", "5", name)[1] for name in ("ann", "ann", "bob")] == ["5", "10", "5"]
    shop.fork("ann", "cy")
    assert [say("add", "1", name)[1] for name in ("cy", "cy", "ann")] == ["11", "12", "11"]


def test_a_failed_turn_leaves_the_stream_where_it_was(society, say, fails):
    society.agent("shop", TOTALS)
    say("add", "5")
    fails("add", "'five")
    assert say("add", "1")[1] == "6"


def test_after_its_output_ends_a_dialogue_starts_again(society, say):
    society.agent("shop", TOTALS)
    assert [say("add", "70")[1] for _ in range(3)] == ["70", "140", "70"]


def test_a_stream_may_read_several_messages_for_each_that_it_sends(society, message):
    society.agent(
        "shop",
        """(define (even-content? m) (even? (message-content m)))
           (define (echo m) (kqmlmsg 'inform (self) (message-sender m) (message-content m)))
           (define evaluate-kqmlmsg
             (stream-evaluator (lambda (in) (stream-map echo (stream-filter even-content? in)))))""",
    )
    for number in range(7):
        society.send(message("inform", str(number)))
    assert [reply.value for reply in society.run()] == [0, 2, 4, 6]


def test_a_long_stream_takes_constant_space(society, message):
    society.agent("shop", TOTALS, limits=strobe.Limits(memory=100_000))
    assert {reply.content for reply in society.ask_many([message("add", "0")] * 3000)} == {"0"}


def test_a_stream_may_ask(society, message, say, fails):
    society.agent("shop", TOTALS)
    say("add", "5")
    question = society.ask(message("add", "(ask 'ann 'query-ref 'more)"))
    assert "waiting for the reply" in fails("add", "1")[1]
    assert society.ask(question.reply("inform", "2")).value == 7
    assert say("add", "1")[1] == "8"


def test_a_turn_that_asks_after_its_conversation_was_closed_is_still_answered(society, message):
    society.agent("rates")
    shop = society.agent("shop", grants={"leave": lambda: shop.close("ann")}, reach=["rates"])
    society.send(message("order", "(leave) (ask 'rates 'request 1)"))
    assert [reply.content for reply in society.run()] == ['(failure interrupted "the conversation was closed")']
