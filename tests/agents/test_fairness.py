"""Code that keeps itself going with no incoming message is bounded, and starves no one."""

import pytest

import strobe
from tests.agents.ways import all_but

ENDLESS = [
    "(let again () (guard (e (#t #f)) (ask 'ann 'query-ref 1 0)) (again))",
    "(let again () (start-contract-net '() 1 car (lambda (outcomes) (again) '())))",
]


@pytest.fixture
def society(open_society):
    return open_society(clock=strobe.VirtualClock())


@pytest.mark.parametrize("endless", ENDLESS)
def test_messages_go_between_and_max_messages_ends_the_run(society, shop, message, endless):
    society.send(message("order", endless))
    society.send(message("order", "(double 2)", sender="bob"))
    assert [reply.value for reply in society.run(max_messages=10) if reply.receiver == "bob"] == [4]


@pytest.mark.parametrize("endless", ENDLESS)
@all_but("queue")
def test_a_deadline_that_has_passed_takes_effect(open_society, message, endless):
    clock = strobe.VirtualClock()
    society = open_society(clock=clock)
    society.agent("shop")
    society.ask(message("order", "(ask 'bob 'query-ref 1 5)", sender="bob"))
    society.send(message("order", endless))
    society.run(max_messages=5)
    clock.advance(5)
    assert [reply.performative for reply in society.run(max_messages=10) if reply.receiver == "bob"] == ["failure"]


def test_every_deadline_that_has_passed_goes_before_a_late_reply(open_society, message):
    clock = strobe.VirtualClock()
    society = open_society(clock=clock)
    society.agent("shop")
    questions = [society.ask(message("order", "(ask 'ann 'query-ref 1 5)")) for _ in range(100)]
    clock.advance(6)
    for question in reversed(questions):
        society.send(question.reply("inform", "1"))
    assert [reply.performative for reply in society.run()] == ["failure"] * 100
