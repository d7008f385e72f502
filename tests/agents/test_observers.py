"""What `Society.observe` tells, by every way in, and what an observer may do."""

import asyncio
import threading
from datetime import datetime
from types import SimpleNamespace

import pytest

import strobe
from strobe import Message
from tests.agents.ways import only


class Log:
    def __init__(self, society):
        self.messages, self.turns, self.commits = [], [], []
        self.on_message, self.on_turn, self.on_commit = self.messages.append, self.turns.append, self.commits.append
        self.stop = society.observe(self)

    def outcomes(self):
        return [(each.agent, each.outcome) for each in self.turns]


@pytest.fixture
def log(society):
    return Log(society)


def test_a_turn_and_its_messages_are_told(shop, say, log, way):
    say("order", "(set! budget 5) budget", conversation_id="c")
    (asked, reply), [turn] = log.messages, log.turns
    assert (asked.cause, reply.cause, reply.message.content) == (None, asked.number, "5")
    assert turn[:5] == ("shop", "ann", "c", asked.message, asked.number)
    assert (turn.error, turn.outcome, type(turn.time), type(asked.time)) == (None, "committed", datetime, datetime)
    usage = shop.environment("ann").usage
    assert turn.fuel == usage.fuel > 0
    assert turn.seconds == pytest.approx(usage.seconds, rel=0.001)
    assert bool(log.commits) == (way == "store")
    assert all(seconds > 0 for seconds in log.commits)


def test_each_outcome(society, say, log):
    society.agent("shop", "", accepts=["order", "request"], limits=strobe.Limits(fuel=50_000))
    for performative, content in [
        ("request", "1"), ("order", "(car 1)"), ("order", "(let on () (on))"), ("order", "("), ("assertion", "1"),
    ]:  # fmt: skip
        say(performative, content)
    say("order", "1", language="french")
    outcomes = ["discarded", "eval-error", "out-of-fuel", "read-error", "refused", "refused"]
    assert [each.outcome for each in log.turns] == outcomes
    assert [type(each.error) for each in log.turns[1:3]] == [strobe.EvalError, strobe.OutOfFuel]
    assert [log.turns[2].fuel, log.turns[4].fuel, log.turns[4].seconds] == [50_000, 0, 0]


def test_a_retry_is_no_turn(shop, say, log):
    assert say("order", "1", id="a") == say("order", "1", id="a")
    assert (len(log.messages), len(log.turns)) == (4, 1)


def test_a_handler_that_raises(society, say, log):
    society.agent("shop", handler=lambda message: 1 / 0)
    say("order", "1")
    assert [(each.outcome, type(each.error)) for each in log.turns] == [("host-error", ZeroDivisionError)]


def test_a_question_makes_two_turns(society, say, log):
    society.agent("shop", "", reach=["bank"])
    society.agent("bank", "")
    assert say("order", "(+ 1 (ask 'bank 'request '(* 2 3)))") == ("executed", "7")
    assert log.outcomes() == [("shop", "waiting"), ("bank", "discarded"), ("shop", "committed")]
    last = log.turns[-1]
    assert (last.partner, last.message.sender) == ("ann", "bank")
    assert {each.number: each.message for each in log.messages}[last.number] == last.message
    assert len(log.messages) == 4


def test_a_protocol_and_a_timer(open_society, message):
    log = Log(society := open_society(clock=strobe.VirtualClock()))
    society.agent("shop", "")
    society.request("ann", "shop", "(+ 1 2)")
    society.ask(message("order", "(start-timer 5 (lambda () (car 1))) 1"))
    society.run(seconds=10)
    assert [each.outcome for each in log.turns] == ["discarded", "committed", "eval-error"]
    assert log.turns[-1].number == log.turns[-2].number


@only("plain")
def test_a_cancelled_turn_is_interrupted(society, message, log):
    async def main():
        society.agent("shop", "", grants={"pause": asyncio.Event().wait})
        task = asyncio.create_task(society.ask_async(message("order", "(pause)")))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert log.outcomes() == [("shop", "interrupted")]


def test_stopping(shop, say, society, log):
    other = Log(society)
    log.stop()
    log.stop()
    say("order", "1")
    assert (log.messages, log.turns, len(other.turns)) == ([], [], 1)


def test_one_that_raises_is_logged_once_and_harms_nothing(shop, say, society, caplog):
    def fail(event):
        raise ValueError("broken")

    society.observe(SimpleNamespace(on_turn=fail))
    log = Log(society)
    assert [say("order", "(set! budget (+ budget 1)) budget")[1] for _ in range(2)] == ["101", "102"]
    assert (len(log.turns), len(caplog.records)) == (2, 1)


@only("plain", "queue", "transcript", "store")
@pytest.mark.parametrize("method", ["on_message", "on_turn"])
def test_it_may_use_the_conversation_and_other_threads_the_society(shop, say, society, message, method):
    seen = []

    def look(event):
        if "set!" in event.message.content if method == "on_turn" else event.message.performative == "executed":
            thread = threading.Thread(target=lambda: seen.append(len(list(society.timers))))
            thread.start()
            thread.join(30)
            seen.append(strobe.Society.ask(society, message("request", "budget")).content)

    society.observe(SimpleNamespace(**{method: look}))
    say("order", "(set! budget 7)")
    assert seen == [0, "7"]


@only("plain")
def test_what_is_no_observer_is_refused(society):
    async def later(event):
        pass

    with pytest.raises(TypeError, match="needs a method on_message"):
        society.observe(print)
    with pytest.raises(TypeError, match="on_turn must be a plain function"):
        society.observe(SimpleNamespace(on_turn=later))


def test_an_erasure_by_an_observer_reaches_the_transcript(open_society, message):
    society = open_society(transcript=10)
    shop = society.agent("shop", "")
    society.observe(SimpleNamespace(on_turn=lambda event: event.partner == "ann" and shop.erase("ann")))
    for partner in ("bob", "ann"):
        society.send(Message("order", sender=partner, receiver="shop", content="1"))
        society.run()
    assert [(each.message.sender, each.message.receiver) for each in society.transcript] == [
        ("bob", "shop"),
        ("shop", "bob"),
    ]
