"""Listing, closing, bounding and expiring conversations, and one environment for each conversation-id."""

import pytest

import strobe

COUNT = "(set! n (+ n 1)) n"


def test_by_default_a_partner_has_one_environment(society, say):
    shop = society.agent("shop", "(define n 0)")
    assert [say("order", COUNT, conversation_id=each)[1] for each in "ab"] == ["1", "2"]
    assert shop.conversations() == [("ann", None)]


def test_each_conversation_id_can_have_its_own(society, say):
    shop = society.agent("shop", "(define n 0)", environments="conversation")
    assert [say("order", COUNT, conversation_id=each)[1] for each in ("a", "b", None, "a")] == ["1", "1", "1", "2"]
    assert say("order", COUNT, "bob", conversation_id="a")[1] == "1"
    shop.close("ann", "b")
    assert shop.conversations() == [("ann", "a"), ("ann", None), ("bob", "a")]
    assert shop.environment("ann", "a")["n"] == 2
    with pytest.raises(KeyError, match="no conversation 'b' with 'ann'"):
        shop.close("ann", "b")


def test_an_idle_conversation_expires(open_society, message):
    clock = strobe.VirtualClock()
    society = open_society(clock=clock)
    shop = society.agent("shop", "(define n 0)", expire_after=60)
    for sender in ("ann", "bob", "ann", "ann"):
        society.ask(message("order", COUNT, sender))
        clock.advance(25)
    assert shop.conversations() == [("ann", None)]
    assert [society.ask(message("order", COUNT, sender)).value for sender in ("ann", "bob")] == [4, 1]


def test_a_conversation_does_not_expire_during_its_turn(open_society, message):
    def dawdle():
        clock.advance(100)
        return len(shop.conversations())

    clock = strobe.VirtualClock()
    society = open_society(clock=clock)
    shop = society.agent("shop", "(define n 0)", grants={"dawdle": dawdle}, expire_after=60)
    assert society.ask(message("order", "(set! n 1) (dawdle)")).value == shop.environment("ann")["n"] == 1


def test_a_newcomer_is_turned_away_while_the_agent_is_full(society, say, fails):
    shop = society.agent("shop", max_conversations=1)
    say("order", "1")
    assert fails("order", "1", "bob")[0] == "overloaded"
    assert say("order", "2") == ("executed", "2")
    shop.close("ann")
    assert say("order", "3", "bob") == ("executed", "3")


@pytest.mark.parametrize(
    "option",
    [
        {"environments": "thread"},
        {"max_conversations": 0},
        {"max_queued": "9"},
        {"expire_after": float("nan")},
        {"shared": ["n"]},
        {"shared_access": "read"},
    ],
)
def test_a_bad_option_is_named(society, option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        society.agent("shop", **option)
