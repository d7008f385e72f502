"""Grants, limits, accepts, reach and the true sender hold whatever evaluator a partner installs."""

import pytest

import strobe
from strobe import Limits
from tests.agents.ways import only

# It evaluates every message, whatever the performative, and sends what the content gives.
OBEDIENT = "(define count 0) (define (evaluate-kqmlmsg m) (set! count (+ count 1)) (eval (message-content m)))"
REPLY = "(kqmlmsg 'answer (self) 'ann count)"
TO_BOB = "(kqmlmsg 'inform (self) 'bob 'hello)"
COUNT_TO = "(let loop ((n 0)) (if (< n {}) (loop (+ n 1)) n))"


def test_a_request_is_discarded_by_any_evaluator(society, say):
    society.agent("shop", OBEDIENT)
    assert [say("request", REPLY)[1] for _ in range(2)] == ["1", "1"]


@pytest.mark.parametrize(
    ("forbidden", "cause"),
    [
        (TO_BOB, "bob is out of this conversation's reach"),
        ("(kqmlmsg 'order 'shop 'shop 1)", "shop is out of"),
        ("(kqmlmsg 'inform 'bank 'ann 1)", "cannot send a message as bank"),
        ("(kqmlmsg 'inform 'shop '|| 1)", "must not be empty"),
    ],
)
def test_one_refused_message_undoes_the_whole_turn(society, fails, forbidden, cause):
    shop = society.agent("shop", OBEDIENT)
    kind, text = fails("order", f"(list {REPLY} {REPLY} {forbidden})")
    assert kind == "not-permitted"
    assert cause in text
    assert shop.environment("ann")["count"] == 0
    assert society.run() == []


@pytest.mark.parametrize("reach", ["all", ["bob"], lambda partner: {"bob"}], ids=["all", "list", "function"])
def test_reach_widens_whom_a_turn_addresses(society, say, message, reach):
    society.agent("shop", OBEDIENT, reach=reach)
    assert say("order", f"(list {TO_BOB} {REPLY})", conversation_id="private") == ("answer", "1")
    assert society.run() == [message("inform", "hello", "shop", "bob")]


@pytest.mark.parametrize(
    ("reach", "seen"),
    [
        (None, "(ann)"),
        (["eve", "ann"], "(ann eve)"),
        ("all", "(ann bob)"),
        (lambda partner: "all" if partner == "bob" else None, "(ann)"),
    ],
)
def test_partners_lists_only_those_within_reach(society, say, reach, seen):
    society.agent("shop", reach=reach)
    say("request", "1", sender="bob")
    assert say("request", "(partners)") == ("answer", seen)


def test_accepts_is_decided_before_the_evaluator(society, say):
    shop = society.agent("shop", OBEDIENT, accepts=["REQUEST"])
    assert say("order", REPLY) == ("refuse", "(not-accepted order)")
    with pytest.raises(strobe.NoReply):
        say("inform", REPLY)
    with pytest.raises(KeyError):
        shop.environment("ann")
    assert say("request", REPLY) == ("answer", "1")


def test_accepts_is_asked_at_every_message(society, say):
    trusted = {"ann"}
    society.agent("shop", accepts=lambda partner: None if partner in trusted else [])
    assert (say("order", "1")[0], say("order", "1", sender="bob")[0]) == ("executed", "refuse")
    trusted.clear()
    assert say("order", "1")[0] == "refuse"


def test_limits_bound_messages_but_not_the_source(society, say, fails):
    society.agent("shop", f"(define total {COUNT_TO.format(100_000)})", limits=Limits(fuel=20_000))
    assert fails("order", COUNT_TO.format(100_000))[0] == "out-of-fuel"
    assert say("request", "total") == ("answer", "100000")


@only("plain")
def test_the_source_loads_under_limits_looser_than_the_default(society, say):
    society.agent("shop", "(define big (make-bytevector 140000000))", limits=Limits(memory=1 << 30, fuel=None))
    assert say("request", "(bytevector-length big)") == ("answer", "140000000")


def test_seconds_limit_a_turn(society, fails):
    society.agent("shop", limits=Limits(fuel=None, seconds=0.05))
    assert fails("order", "(let loop () (loop))")[0] == "limit-error"


def test_memory_limits_a_conversation(society, fails):
    society.agent("shop", limits=Limits(memory=200_000))
    assert fails("assertion", "(define big (make-vector 100000 0))")[0] == "out-of-memory"


def test_limits_differ_by_partner_and_do_not_pass_to_a_fork(society, say, fails):
    shop = society.agent("shop", limits=lambda partner: Limits(fuel=20_000) if partner == "ann" else None)
    assert fails("order", COUNT_TO.format(100_000))[0] == "out-of-fuel"
    shop.fork("ann", "bob")
    assert say("order", COUNT_TO.format(100_000), sender="bob") == ("executed", "100000")


def test_grants_differ_by_partner_and_outlast_a_reset(society, say, fails):
    shop = society.agent("shop", grants=lambda partner: {"refund": lambda: 50} if partner == "ann" else {})
    assert say("order", "(refund)") == ("executed", "50")
    assert "refund" in fails("order", "(refund)", sender="bob")[1]
    shop.reset("ann")
    assert say("order", "(refund)") == ("executed", "50")


def leak(*_):
    raise OSError("the password is hunter2")


@pytest.mark.parametrize(
    "options", [{"grants": {"f": leak}}, {"grants": leak}, {"accepts": leak}, {"limits": leak}, {"handler": leak}]
)
def test_a_python_exception_goes_to_the_log_and_not_to_the_partner(society, fails, caplog, logs_content, options):
    society.agent("shop", **options)
    kind, text = fails("order", "(f)")
    assert kind == "host-error"
    assert "hunter2" not in text
    assert "hunter2" in caplog.text


def test_a_continuation_from_outside_any_message_sends_nothing(society, shop, say):
    say("request", "1")
    shop.environment("ann").eval("(define out #f) (call/cc (lambda (k) (set! out k)))")
    with pytest.raises(strobe.NoReply):
        say("order", "(out '(1 2))")
    assert say("order", """(out '(#("order" "bank" "ann" "1")))""")[0] == "failure"
    assert society.run() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"accepts": "request"}, "accepts must be a list of performatives"),
        ({"reach": "bob"}, 'reach must be "all" or a list of names'),
        ({"reach": [1]}, "a name in reach must be a str"),
        ({"limits": 1000}, "limits must be a strobe.Limits"),
        ({"grants": [print]}, "grants must be a dict"),
        ({"source": b"1"}, "source must be text or an Environment"),
        ({"handler": "f"}, "handler must be a function"),
        ({"handler": print, "source": "1"}, "takes no source"),
    ],
)
def test_a_bad_option_is_named(society, options, cause):
    with pytest.raises(TypeError, match=cause):
        society.agent("shop", **options)


@only("plain")
def test_a_fault_that_a_partner_repeats_has_one_traceback(society, caplog, logs_content):
    society.agent("shop", "", grants={"look-up": lambda key: {}[key]})
    for key in range(3):
        society.ask(strobe.Message.call("look-up", key, sender="ann", receiver="shop"))
    assert [bool(record.exc_info) for record in caplog.records] == [True, False, False]
    assert caplog.messages[2] == "'shop' failed on a message from 'ann': KeyError(2)"
