"""Timers that the host sets, and those of guests in both languages."""

import asyncio
import time
from datetime import timedelta

import pytest

import strobe
from strobe import Message
from strobe.agents.society import host_of
from tests.agents.internals import leftovers_of
from tests.agents.ways import only

TICK = Message("inform", sender="clock", receiver="watch", content="tick")
SOURCES = {
    "scheme": """
        (define ticks 0)
        (define (tick) (set! ticks (+ ticks 1)) (kqmlmsg 'inform (self) 'ann ticks))
        (define (once seconds) (start-timer seconds tick))
        (define (again seconds) (start-repeating-timer seconds tick))
        (define (soon seconds first) (start-repeating-timer seconds tick first))
        (define (stop id) (cancel-timer id))
        (define (times) (map cadr (pending-timers)))
        (define (spoilt seconds) (once seconds) (car 1))
        (define (faulty seconds) (start-repeating-timer seconds (lambda () (tick) (car 1))))
        (define (many count) (when (> count 0) (once 1) (many (- count 1))))
        (define (polling seconds)
          (start-timer seconds (lambda () (kqmlmsg 'inform (self) 'ann (ask 'sage 'order '(* 6 7))))))
        (define (on-request m) (start-timer 5 (lambda () (reply m 'inform 7))) (reply m 'agree 0))""",
    "python": """
from strobe import Message, ask, reply, timers
ticks = 0
def tick():
    global ticks
    ticks += 1
    return Message("inform", receiver="ann", content=ticks)
def once(seconds): return timers.start(seconds, tick)
def again(seconds): return timers.start_repeating(seconds, tick)
def soon(seconds, first): return timers.start_repeating(seconds, tick, first=first)
def stop(id): return timers.cancel(id)
def times(): return [seconds for _, seconds, _ in timers.pending()]
def spoilt(seconds): return once(seconds) + 1
def faulty(seconds): return timers.start_repeating(seconds, lambda: tick() + 1)
def many(count): return [once(1) for _ in range(count)]
async def poll(): return Message("inform", receiver="ann", content=ask("sage", "order", "(* 6 7)"))
def polling(seconds): return timers.start(seconds, poll)
def on_request(m):
    timers.start(5, reply, m, "inform", 7)
    return reply(m, "agree")""",
}


@pytest.fixture
def clock():
    return strobe.VirtualClock()


@pytest.fixture
def society(open_society, clock):
    return open_society(clock=clock)


def watch(society):
    """Adds an agent, and gives the seconds since now at which it hears each message."""
    heard, start = [], society.now()
    society.agent("watch", handler=lambda message: heard.append((society.now() - start).total_seconds()))
    return heard


@pytest.fixture(params=SOURCES)
def add_shop(request):
    def add(society, **options):
        return society.agent("shop", SOURCES[request.param], language=request.param, reach=["sage"], **options)

    return add


def call(society, function, *arguments, **options):
    return society.ask(Message.call(function, *arguments, sender="ann", receiver="shop", **options))


def values(messages):
    return [message.value for message in messages]


def test_timers_fire_on_time_and_are_listed_until_they_end(society, clock):
    heard, start = watch(society), clock.now()
    society.timers.set("often", TICK, every=10)
    society.timers.set("once", TICK, after=timedelta(seconds=5))
    society.timers.set("later", TICK, at=start + timedelta(seconds=25))
    assert [(each.name, each.every) for each in society.timers][:2] == [("once", None), ("often", timedelta(0, 10))]
    society.run(seconds=30)
    assert (heard, clock.now() - start) == ([5, 10, 20, 25, 30], timedelta(seconds=30))
    assert [(each.name, each.due - start, each.message) for each in society.timers] == [
        ("often", timedelta(0, 40), TICK)
    ]
    assert [society.timers.cancel("often") for _ in range(2)] == [True, False]
    assert leftovers_of(society) == {}


def test_a_plain_run_fires_what_is_due_and_missed_ticks_are_one(society, clock):
    heard = watch(society)
    society.timers.set("often", TICK, every=10)
    assert (society.run(), heard) == ([], [])
    clock.advance(45)
    society.run(), society.run(seconds=6)
    assert heard == [45, 50]


def test_setting_again_replaces_but_keeps_an_unchanged_rhythm(society, clock):
    def due(**times):
        society.timers.set("t", TICK, **times)
        return [(each.due - start).total_seconds() for each in society.timers]

    _, start = watch(society), clock.now()
    assert due(every=10) == [10]
    clock.advance(4)
    assert [due(every=10), due(every=20), due(after=3), due(after=5)] == [[10], [24], [7], [9]]
    hour = timedelta(hours=1)
    assert [due(at=start - hour, every=60), due(at=start + hour, every=60)] == [[60], [3600]]
    assert [due(at=start, every=60), due(at=start + timedelta(0, 30), every=60)] == [[60], [30]]


@only("plain")
def test_source_for_a_python_agent(society):
    society.agent("meter", language="python")
    society.timers.set("once", Message("order", sender="ann", receiver="meter", content="6 * 7"), after=0)
    assert [reply.value for reply in society.run()] == [42]


def test_a_call_for_a_python_agent_and_ticks_for_an_outsider(society):
    society.agent("shop", "def f(n): return n", language="python")
    society.timers.set("call", Message.call("f", 1, sender="ann", receiver="shop"), after=1)
    society.timers.set("beat", Message("inform", sender="shop", receiver="ann", content="2"), every=2)
    assert values(society.run(seconds=6)) == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("message", "times", "error", "text"),
    [
        (TICK, {}, TypeError, "needs after"),
        (TICK, {"every": 0}, ValueError, "at least"),
        (TICK, {"after": float("nan")}, ValueError, "after"),
        (TICK, {"after": 1, "at": 1}, TypeError, "not both"),
        (TICK, {"at": 1}, TypeError, "datetime"),
        ("tick", {"after": 1}, TypeError, "Message"),
        (Message("x", sender="a", receiver="b"), {"after": 1}, strobe.UnknownAgent, "'b'"),
        (Message("x", sender="a", receiver="watch", id="1"), {"every": 1}, ValueError, "retry"),
        (Message("x", sender="watch", receivers=["a", "b"]), {"every": 1}, ValueError, "one receiver"),
    ],
)
@only("plain")
def test_bad_timers(society, message, times, error, text):
    watch(society)
    with pytest.raises(error, match=text):
        society.timers.set("t", message, **times)
    assert list(society.timers) == []


def test_ticks_go_on_during_a_protocol_but_do_not_prolong_it(society, clock):
    heard = watch(society)
    society.agent("sleeper", handler=lambda message: None)
    society.timers.set("often", TICK, every=10)
    assert society.request("ann", "sleeper", "go", deadline=35).states == {"sleeper": "silent"}
    assert heard == [10, 20, 30]


def test_a_run_ends_although_each_tick_starts_a_protocol_that_outlasts_it(society, clock):
    society.agent("watch", handler=lambda message: society.request("watch", "sleeper", "go", wait=False) and None)
    society.agent("sleeper", handler=lambda message: None)
    society.timers.set("often", TICK, after=0, every=10)
    society.run()
    assert clock.now().second == 30


@only("plain")
def test_a_run_on_the_real_clock_ends_although_ticks_take_longer_than_their_period(open_society):
    society, heard = open_society(), []
    society.agent("watch", handler=lambda message: heard.append(time.sleep(0.003)))
    society.timers.set("often", TICK, after=0, every=0.001)
    society.timers.set("far", TICK, after=1e6)
    society.run()
    assert len(heard) == 1
    society.run(seconds=0.02)
    assert len(heard) > 1


@only("plain", "store")
def test_a_served_society_ticks_and_lets_none_pile_up(open_society):
    async def slow(message):
        queued.append(host_of(society).waiting_from("clock"))
        await asyncio.sleep(0.005)
        if len(queued) == 4:
            enough.set()

    async def main():
        serving = asyncio.create_task(host_of(society).serve(print))
        await asyncio.sleep(0)
        society.timers.set("often", TICK, every=0.001)
        await asyncio.wait_for(enough.wait(), 20)
        serving.cancel()

    society, queued, enough = open_society(), [], asyncio.Event()
    society.agent("watch", handler=slow)
    asyncio.run(main())
    assert set(queued) == {1}


@only("plain")
def test_ticks_go_on_for_a_turn_that_was_under_way_before_them(open_society):
    async def third_tick(message):
        for _ in range(3):
            await ticks.get()
        return message.reply("ack")

    society, ticks = open_society(), asyncio.Queue()
    society.agent("watch", handler=ticks.put_nowait), society.agent("waiter", handler=third_tick)
    society.agent("starter", handler=lambda message: society.timers.set("often", TICK, every=0.002))
    for name in ("waiter", "starter"):
        society.send(Message("order", sender="ann", receiver=name))
    assert len(asyncio.run(asyncio.wait_for(society.run_async(), 20))) == 1


@only("store")
def test_timers_survive_a_restart_and_are_not_doubled(open_society, add_shop, clock):
    def start():
        add_shop(society := open_society(clock=clock))
        society.timers.set("beat", Message("inform", sender="shop", receiver="ann", content="0"), every=10)
        return society

    with start() as society:
        call(society, "again", 11), call(society, "once", 30)
        assert values(society.run(seconds=11)) == [0, 1]
    clock.advance(100)
    with start() as society:
        assert values(society.run()) == [0, 2, 3]
    with start() as society:
        assert (society.run(), values(society.run(seconds=10))) == ([], [0, 4])


@only("store")
@pytest.mark.parametrize(("language", "addition"), [("scheme", "(define new 1)"), ("python", "new = 1")])
def test_a_guests_timer_goes_on_after_an_upgrade(open_society, clock, language, addition):
    with open_society(clock=clock) as society:
        society.agent("shop", SOURCES[language], language=language)
        call(society, "again", 1)
    with open_society(clock=clock) as society:
        shop = society.agent("shop", f"{SOURCES[language]}\n{addition}", language=language)
        assert (shop.upgrade().upgraded, values(society.run(seconds=2))) == ([("ann", None)], [1, 2])


@only("store")
def test_two_processes_do_not_both_fire(open_society, clock):
    first, second = open_society(clock=clock), open_society(clock=clock)
    first.agent("shop")
    first.timers.set("beat", Message("inform", sender="shop", receiver="ann", content="0"), after=1)
    assert [each.name for each in second.timers] == ["beat"]
    clock.advance(1)
    assert values(first.run()) == [0]
    with pytest.raises(strobe.Conflict):
        second.run()
    assert list(second.timers) == []


def test_a_guest_sets_lists_and_cancels(society, add_shop):
    shop = add_shop(society)
    repeating = call(society, "soon", 10, 1).value
    call(society, "once", 5)
    assert (call(society, "times").value, values(society.run(seconds=21))) == ([1, 5], [1, 2, 3, 4])
    assert [(each.name, each.agent, each.partner) for each in society.timers] == [(repeating, "shop", "ann")]
    assert [call(society, "stop", repeating).value for _ in range(2)] == [True, False]
    assert (society.run(seconds=60), shop.environment("ann")["ticks"], leftovers_of(society)) == ([], 4, {})


def test_a_turn_that_fails_sets_no_timer_and_a_tick_that_fails_leaves_no_trace(society, add_shop):
    shop = add_shop(society)
    assert (call(society, "spoilt", 1).performative, list(society.timers)) == ("failure", [])
    name = call(society, "faulty", 1).value
    assert [each.performative for each in society.run(seconds=2)] == ["failure"] * 2
    assert (shop.environment("ann")["ticks"], society.timers.cancel(name), leftovers_of(society)) == (0, True, {})


def test_a_tick_can_ask_and_can_answer_a_protocol(society, add_shop):
    add_shop(society), society.agent("sage")
    call(society, "polling", 1)
    assert values(society.run(seconds=1)) == [42]
    assert society.request("ann", "shop", "1").result.value == 7


@pytest.mark.parametrize("end", ["close", "reset", "erase"])
def test_a_guests_timers_end_with_its_conversation(open_society, society, add_shop, end, way, clock):
    shop = add_shop(society)
    call(society, "again", 1), call(society, "once", 1)
    shop.fork("ann", "twin")
    getattr(shop, end)("ann")
    assert (society.run(seconds=5), leftovers_of(society)) == ([], {})
    if way == "store":
        add_shop(reopened := open_society(clock=clock))
        assert list(reopened.timers) == []


def test_erasing_a_partner_ends_the_hosts_timers_for_it(society):
    shop = society.agent("shop")
    for name in ("ann", "bob"):
        society.timers.set(name, Message("inform", sender="shop", receiver=name), every=1)
    shop.erase("ann")
    assert [each.name for each in society.timers] == ["bob"]


def test_ticks_do_not_put_off_expiry(society, add_shop):
    shop = add_shop(society, expire_after=35)
    call(society, "again", 10)
    assert (values(society.run(seconds=100)), shop.conversations(), leftovers_of(society)) == ([1, 2, 3], [], {})


def test_each_conversation_has_its_own(society, add_shop):
    shop = add_shop(society, environments="conversation")
    name = call(society, "once", 1, conversation_id="a").value
    call(society, "once", 2, conversation_id="b"), call(society, "once", 3, conversation_id="c")
    assert call(society, "stop", name, conversation_id="b").value is False
    shop.close("ann", "c")
    assert [(each.conversation_id, each.value) for each in society.run(seconds=3)] == [("a", 1), ("b", 1)]


def test_adopting_a_version_ends_the_timers_that_it_had_not_set(open_society, add_shop, clock):
    shop = add_shop(society := open_society(clock=clock, keep_turns=5))
    kept = call(society, "once", 1).value
    call(society, "once", 1)
    shop.adopt("ann", shop.at("ann", shop.turns("ann")[0].number))
    assert ([each.name for each in society.timers], values(society.run(seconds=1))) == ([kept], [1])


@only("plain")
def test_a_guests_timers_are_bounded_and_charged(open_society, add_shop, clock):
    add_shop(society := open_society(clock=clock))
    assert "already has 100 timers" in call(society, "many", 101).content
    assert ["between 0 and" in call(society, "once", bad).content for bad in (-1, 1e300)] == [True, True]
    call(society, "again", 0)
    assert len(society.run(seconds=1)) == 100
    add_shop(small := open_society(clock=clock, max_queued_bytes=20_000))
    assert ("overloaded" in call(small, "many", 20).content, list(small.timers)) == (True, [])


def test_a_scheme_agent_has_the_date_by_the_societys_clock():
    society = strobe.Society(clock=(clock := strobe.VirtualClock()))
    society.agent("diary")
    society.agent("own", strobe.Environment(clock=lambda: 0))
    clock.advance(86_400)

    def ask(name, content):
        return society.ask(strobe.Message("order", sender="ann", receiver=name, content=content))

    assert [ask(name, "(date->string (current-date))").value[:10] for name in ("diary", "own")] == [
        "2000-01-02",
        "1970-01-01",
    ]
    assert "was not granted" in ask("diary", "(current-second)").content
