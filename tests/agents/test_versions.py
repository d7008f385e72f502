"""Kept turns, going back to one, and adopting a branch: by every way in, and so with a store and without."""

import asyncio
import random

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.environment import keeper_of, memory_of
from tests.agents.ways import all_but, only


@pytest.fixture
def society(open_society):
    return open_society(keep_turns=5, clock=strobe.VirtualClock())


def numbers(shop, partner="ann"):
    return [turn.number for turn in shop.turns(partner)]


def test_turns_are_those_that_changed_something_or_failed(society, shop, say):
    say("order", "(set! budget 90)")
    say("order", "(double 4)")
    say("request", "(set! budget 1)")
    say("order", "(set! budget 0) (car 5)")
    say("assertion", f"(define note {'1' * 300})")
    first, failed, last = shop.turns("ann")
    assert first[:5] == (1, society.now(), "order", "(set! budget 90)", None)
    assert (failed.number, failed.content) == (2, "(set! budget 0) (car 5)")
    assert failed.error.startswith("car: expected a pair")
    assert (last.performative, len(last.content), last.content[-4:]) == ("assertion", 200, "1...")


def test_a_turn_tells_its_fuel_and_its_seconds(society, say):
    shop = society.agent("shop", "(define (count n) (if (> n 0) (count (- n 1)) 0))", limits=strobe.Limits(fuel=50_000))
    for rounds in (10, 5000, 10**9):
        say("order", f"(define x (count {rounds}))")
    short, long, endless = shop.turns("ann")
    assert 0 < short.fuel < 5000 <= long.fuel < endless.fuel == 50_000
    assert 0 < long.seconds < 60
    assert endless.error.startswith("out of fuel")


def test_only_the_latest_are_kept(shop, say):
    for amount in range(1, 41):
        say("order", f"(set! budget {amount})")
        assert numbers(shop) == list(range(max(amount - 4, 1), amount + 1))
        assert [shop.at("ann", number)["budget"] for number in numbers(shop)] == numbers(shop)


def test_python_s_turns_are_kept_too(shop, say):
    say("request", "1")
    environment = shop.environment("ann")
    environment.eval("(set! budget 1)")
    environment["budget"] = 2
    with pytest.raises(strobe.EvalError, match="car"):
        environment.eval("(car 1)")
    with pytest.raises(strobe.EvalError, match="cdr"):
        asyncio.run(environment.eval_async("(cdr 1)"))
    asyncio.run(environment.eval_async("(set! budget 3)"))
    kept = [(turn.performative, turn.content, turn.error is None) for turn in shop.turns("ann")]
    assert kept == [
        (None, "(set! budget 1)", True),
        (None, "budget", True),
        (None, "(car 1)", False),
        (None, "(cdr 1)", False),
        (None, "(set! budget 3)", True),
    ]


def test_a_handler_s_exception_is_kept(society, say):
    def handle(message):
        raise LookupError("no such thing")

    shop = society.agent("shop", handler=handle)
    say("order", "x")
    assert [turn.error for turn in shop.turns("ann")] == ["LookupError: no such thing"]


def test_at_gives_an_environment_of_its_own(shop, say):
    say("order", "(set-car! basket 'milk)")
    say("order", "(set-car! basket 'tea) (car 5)")
    say("order", "(set-car! basket 'jam)")
    assert [str(shop.at("ann", number)["basket"][0]) for number in (1, 2, 3)] == ["milk", "milk", "jam"]
    shop.at("ann", 3).eval("(set-car! basket 'nothing)")
    assert say("request", "basket")[1] == "(jam)"
    assert str(shop.at("ann", 3)["basket"][0]) == "jam"


@pytest.mark.parametrize("number", [0, -1, 2, 8, 10**30])
def test_a_wrong_number_is_an_error(shop, say, number):
    for amount in range(7):
        say("order", f"(set! budget {amount})")
    with pytest.raises(ValueError, match=f"has no turn {number}: those kept are 3 to 7"):
        shop.at("ann", number)


def test_other_wrong_arguments(shop, say):
    say("order", "(set! budget 1)")
    for call in (lambda: shop.turns("bob"), lambda: shop.at("bob", 1), lambda: shop.adopt("bob", shop.at("ann", 1))):
        with pytest.raises(KeyError, match="no conversation with 'bob'"):
            call()
    with pytest.raises(TypeError, match="must be an int"):
        shop.at("ann", "1")
    with pytest.raises(TypeError, match="takes an Environment"):
        shop.adopt("ann", 1)
    with pytest.raises(ValueError, match="keep_turns"):
        strobe.Society(keep_turns=-1)


def test_with_none_kept_a_fork_can_still_be_adopted(open_society, message):
    society = open_society(keep_turns=0)
    shop = society.agent("shop", "(define budget 100)")
    society.ask(message("order", "(set! budget 1)"))
    assert shop.turns("ann") == []
    with pytest.raises(ValueError, match="keep_turns="):
        shop.at("ann", 1)
    (branch := shop.environment("ann").fork()).eval("(set! budget 2)")
    shop.adopt("ann", branch)
    assert society.ask(message("request", "budget")).value == 2


def test_the_winning_branch_becomes_the_live_state(shop, say):
    say("order", "(set! budget 50)")
    live = shop.environment("ann")
    winner, loser = live.fork().fork(), live.fork()
    winner.eval("(define bought 'tea) (set-car! basket 'tea)")
    assert winner.diff(live) == (["bought"], ["basket"], [])
    say("request", "budget")
    say("order", "(car 5)")
    shop.adopt("ann", winner)
    assert say("order", "(list budget bought basket)")[1] == "(50 tea (tea))"
    assert not live.diff(winner)
    assert shop.turns("ann")[-1].performative == "adopt"
    winner.eval("(set! budget 0)")
    assert live["budget"] == 50
    for stale in (loser, winner):
        with pytest.raises(strobe.Conflict, match="has changed since"):
            shop.adopt("ann", stale)
    assert live["budget"] == 50


def test_going_back_is_a_turn_that_can_be_gone_back_on(shop, say):
    for amount in (1, 2, 3):
        say("order", f"(set! budget {amount})")
    shop.adopt("ann", shop.at("ann", 1))
    assert say("order", "(set! budget (* 10 budget)) budget")[1] == "10"
    assert shop.turns("ann")[3][2:4] == ("adopt", "turn 1")
    (edited := shop.at("ann", 3)).eval("(set! budget (+ budget 1))")
    shop.adopt("ann", edited)
    assert [shop.at("ann", number)["budget"] for number in numbers(shop)] == [2, 3, 1, 10, 4]


def test_an_environment_from_elsewhere_is_refused(society, shop, say):
    other = society.agent("other", "(define budget 7)")
    say("order", "(set! budget 1)")
    say("order", "(set! budget 2)", sender="bob")
    say("order", "(set! budget 3)", receiver="other")
    for environment, complaint in [
        (other.environment("ann").fork(), "another agent, 'other'"),
        (other.at("ann", 1), "another agent, 'other'"),
        (shop.environment("bob").fork(), "another conversation"),
        (shop.environment("bob"), "another conversation"),
        (strobe.Environment(), "neither a fork"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            shop.adopt("ann", environment)
    assert (say("request", "budget")[1], numbers(shop)) == ("1", [1])


@pytest.mark.parametrize("take", [lambda shop: shop.environment("ann").fork(), lambda shop: shop.at("ann", 1)])
@pytest.mark.parametrize("is_reset", [False, True])
def test_a_stale_branch_is_a_conflict(shop, say, take, is_reset):
    say("order", "(set! budget 1)")
    branch = take(shop)
    if is_reset:
        shop.reset("ann")
    say("order", "(set! budget 2)")
    with pytest.raises(strobe.Conflict):
        shop.adopt("ann", branch)
    assert say("request", "budget")[1] == "2"


def test_a_branch_that_holds_too_much_is_refused(society, say):
    shop = society.agent("shop", "(define v 0)", limits=strobe.Limits(memory=1 << 20))
    say("order", "(set! v (make-vector 80000 0)) 1")
    (branch := shop.environment("ann").fork()).eval("(define w (make-vector 80000 0)) 1")
    with pytest.raises(strobe.OutOfMemory):
        shop.adopt("ann", branch)
    assert "w" not in shop.environment("ann")


def test_a_procedure_from_before_an_adoption_lapses(shop, say):
    say("order", "(define (f) 1)")
    say("order", "(define (f) 2)")
    procedure = shop.environment("ann")["f"]
    shop.adopt("ann", shop.at("ann", 1))
    with pytest.raises(strobe.EvalError, match="discarded"):
        procedure()
    assert shop.environment("ann")["f"]() == 1


@all_but("queue")
def test_a_turn_cannot_replace_its_own_conversation(society, say):
    shop = society.agent("shop", "(define n 0)", grants={"back": lambda: shop.adopt("ann", shop.at("ann", 1))})
    say("order", "(set! n 1)")
    assert "during one of its own turns" in say("order", "(back)")[1]


@pytest.mark.parametrize(("number", "expected"), [(2, [("inform", "5")]), (1, [])])
def test_an_open_question_goes_on_only_where_the_version_has_it(society, message, number, expected):
    shop = society.agent("shop", "(define n 0)", reach=["desk"])
    society.ask(message("order", "(set! n 1)"))
    society.send(message("order", "(+ n (ask 'desk 'query-ref 'more))"))
    (question,) = society.run()
    society.ask(message("order", "(set! n 100)"))
    shop.adopt("ann", shop.at("ann", number))
    assert [each.performative for each in society.run()] == ([] if expected else ["failure"])
    if expected:
        society.send(question.reply("inform", "4"))
        assert [each.content for each in society.run()] == ["5"]


def test_undo_goes_back_one_change_at_a_time(open_society, message):
    society = open_society(keep_turns=20)
    shop = society.agent("shop", "(define n 0)")
    for content in ("(set! n 1)", "(set! n 2)", "(car 1)", "(set! n 3)"):
        society.ask(message("order", content))

    def undo():
        turn = host_of(society).undo(shop, "ann")
        return turn and turn.content, shop.environment("ann")["n"]

    assert [undo(), undo()] == [("(set! n 3)", 2), ("(set! n 2)", 1)]
    society.ask(message("order", "(set! n 4)"))
    assert [undo(), undo(), undo()] == [("(set! n 4)", 1), ("(set! n 1)", 0), (None, 0)]


def test_each_conversation_id_has_its_own_turns(society, say):
    shop = society.agent("shop", "(define n 0)", environments="conversation")
    for amount, name in [(1, "a"), (2, "b"), (3, "a")]:
        say("order", f"(set! n {amount})", conversation_id=name)
    shop.adopt("ann", shop.at("ann", 1, "a"), "a")
    assert [len(shop.turns("ann", name)) for name in "ab"] == [3, 1]
    assert [shop.environment("ann", name)["n"] for name in "ab"] == [1, 2]


@pytest.mark.heavy("hundreds of turns")
@only("plain", "store")
@pytest.mark.parametrize("seed", range(5))
def test_random_turns_branches_and_returns_agree_with_a_model(society, say, seed):
    shop = society.agent("shop", "(define t (make-hash-table))")
    chance, states = random.Random(seed), [{}]
    for step in range(150):
        state, key, draw = dict(states[-1]), chance.randrange(30), chance.random()
        text = "x" * chance.choice([1, 10, 3000])
        change = f'(hash-table-set! t {key} "{text}")'
        if draw < 0.6 or step == 0:
            say("order", change)
            state[key] = text
        elif draw < 0.7:
            say("order", f"{change} (car 1)")
        else:
            number = chance.choice(numbers(shop))
            branch = shop.at("ann", number) if draw < 0.9 else shop.environment("ann").fork()
            branch.eval(change)
            shop.adopt("ann", branch)
            state = {**(states[number] if draw < 0.9 else state), key: text}
        states.append(state)
        number = chance.choice(numbers(shop))
        assert list(shop.at("ann", number)["t"].items()) == list(states[number].items())
        assert shop.environment("ann")["t"] == state


@pytest.mark.heavy("megabytes of state")
@only("plain")
def test_kept_turns_give_way_before_a_conversation_s_limit(open_society, message):
    society = open_society(keep_turns=20)
    shop = society.agent("shop", "(define box (list 0))", limits=strobe.Limits(memory=4 << 20))
    for _ in range(12):
        assert society.ask(message("order", "(set-car! box (make-vector 100000 0)) 1")).content == "1"
    versions = [each.version for each in keeper_of(shop.environment("ann")).kept]
    assert memory_of(shop.environment("ann"), versions) <= 4 << 20
    assert 1 < len(shop.turns("ann")) < 6


@pytest.mark.heavy("megabytes of state")
@only("plain")
def test_kept_turns_give_way_before_the_total(open_society, message):
    society = open_society(keep_turns=20, max_memory=16 << 20)
    shop = society.agent("shop", "(define box (list 0))")
    for name in "abcdef":
        for _ in range(8):
            assert society.ask(message("order", "(set-car! box (make-vector 50000 0)) 1", name)).content == "1"
    live = [shop.environment(name) for name in "abcdef"]
    assert sum(memory_of(each, [kept.version for kept in keeper_of(each).kept]) for each in live) <= 16 << 20
    assert len(shop.turns("a")) < len(shop.turns("f")) == 8
