"""Conversations across a restart: their state, their handles, their ends, their bases, and paging."""

import asyncio
import gc
import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import strobe
from tests.agents.storage.shop import SHOP, order, tell


def test_closures_choices_and_a_learned_evaluator_survive(start):
    society, _ = start()
    tell(society, "(define next (let ((n 0)) (lambda () (set! n (+ n 1)) n))) (next) (amb 'a 'b)")
    tell(society, "(set! evaluate-kqmlmsg (lambda (m) (kqmlmsg 'answer (self) 'bob 'learned)))", "bob")
    society, shop = start()
    assert [tell(society, "(try-again)"), tell(society, "(next)")] == [strobe.Symbol("b"), 2]
    assert tell(society, "1", "bob") == strobe.Symbol("learned")
    assert shop.conversations() == [("ann", None), ("bob", None)]


def test_each_conversation_id_has_its_own_record(start):
    ids = [None, "", "#", "a\0\ud800"]
    society, _ = start(environments="conversation")
    for amount, each in enumerate(ids):
        tell(society, f"(add! {amount})", conversation_id=each)
    _, shop = start(environments="conversation")
    assert [shop.environment(*key)["total"] for key in shop.conversations()] == [0, 1, 2, 3]


def test_a_batch_is_one_commit(start, store):
    society, _ = start()
    society.ask_many([order("(add! 1)", f"p{n % 7}") for n in range(20)] + [order("(car 1)", "p0")])
    assert len({each.revision for each in store.headings("conversation")}) == 1
    for n in range(20):
        society.send(order("(add! 1)", f"p{n % 7}"))
    society.run()
    assert len({each.revision for each in store.headings("conversation")}) == 1
    assert tell(start()[0], "total", "p0") == 6


def test_writes_through_handles_are_durable(start):
    society, shop = start(shared={"stock": 5})
    tell(society, "(add! 1)")
    ann = shop.environment("ann")
    ann["note"] = "vip"
    ann.eval("(add! 10)")
    ann["add!"](100)
    shop.fork("ann", "what-if").call("add!", 1000)
    shop.shared["stock"] = 4
    _, shop = start(shared={"stock": 5, "new": 1})
    assert [shop.environment("ann")[name] for name in ("note", "total")] == ["vip", 111]
    assert shop.environment("what-if").history("total")[-2:] == [111, 1111]
    assert dict(shop.shared) == {"stock": 4, "new": 1}


def test_a_value_that_cannot_be_saved_fails_only_its_turn(start):
    society, shop = start(grants={"handle": object})
    replies = society.ask_many([order("(add! 1)"), order("(add! 1) (define kept (handle))"), order("(add! 1)")])
    assert [reply.performative for reply in replies] == ["executed", "failure", "executed"]
    assert "kept" in replies[1].content
    with pytest.raises(strobe.SnapshotError, match="socket"):
        shop.environment("ann")["socket"] = object()
    assert tell(start()[0], "total") == 2
    with pytest.raises(strobe.SnapshotError, match="database"):
        start(grants={"database": object()})


def test_grants_and_limits_are_those_of_today(start):
    society, _ = start(grants=lambda partner: {"who": lambda: partner, "secret": lambda: 1})
    tell(society, "(define (spin n) (if (> n 0) (spin (- n 1)) 'done))")
    society, _ = start(grants=lambda partner: {"who": lambda: partner.upper()}, limits=strobe.Limits(fuel=100_000))
    assert tell(society, "(who)") == "ANN"
    assert "secret" in tell(society, "(secret)")[2]
    assert tell(society, "(spin 1000000)")[1] == strobe.Symbol("out-of-fuel")


def test_old_conversations_keep_their_base_until_they_are_moved(start, store):
    society, _ = start(grants={"rate": lambda: 1})
    tell(society, "(add! 5)")
    (old_base,) = store.owners_of_bases()
    newer = SHOP.replace("version 1", "version 2")
    society, shop = start(newer, grants={"rate": lambda: 7})
    assert [tell(society, "(list version (add! (rate)))", name) for name in ("ann", "bob")] == [[1, 12], [2, 7]]
    assert shop.fork("ann", "twin")["version"] == 1
    shop.close("twin")
    with pytest.raises(KeyError):
        shop.reset("ann", carry=lambda old, new: old["no-such-name"])
    assert store.base(old_base) is not None

    def carry(old, new):
        new["total"] = old["total"]

    shop.reset("ann", carry=carry)
    assert tell(start(newer)[0], "(list version total)") == [2, 12]
    assert store.base(old_base) is None


def test_closed_and_expired_conversations_are_deleted(start, store):
    clock = strobe.VirtualClock()
    society, shop = start(clock=clock, expire_after=100)
    for name in ("ann", "bob", "cy"):
        tell(society, "(add! 1)", name)
    handle = shop.environment("cy")
    shop.close("cy")
    handle["total"] = 5
    clock.advance(60)
    society.ask(strobe.Message("request", sender="bob", receiver="shop", content="total"))
    assert store.count("conversation", "shop") == 2
    clock.advance(60)
    society, shop = start(clock=clock, expire_after=100)
    assert tell(society, "total", "bob") == 1
    assert [each.key.partner for each in store.headings("conversation")] == ["bob"]
    clock.advance(101)
    assert tell(society, "total", "bob") == 0


def test_stored_conversations_count_towards_the_most(start):
    tell(start()[0], "1")
    society, shop = start(max_conversations=2)
    assert tell(society, "1", "bob") == 1
    assert tell(society, "1", "cy")[1] == strobe.Symbol("overloaded")
    shop.close("ann")
    assert tell(society, "1", "cy") == 1


def test_idle_conversations_leave_memory_and_come_back(start):
    society, shop = start(memory_budget=40_000)
    tell(society, "(add! 1)")
    tell(society, "(add! 2)", "bob")
    idle, held = weakref.ref(shop.environment("ann")), shop.environment("bob")
    society.ask_many(order("(add! 1)", f"p{n}") for n in range(100))
    assert idle() is None
    assert [tell(society, "(add! 1)"), tell(society, "(add! 1)", "bob"), held["total"]] == [2, 3, 3]


def test_opening_a_store_loads_no_conversation(start):
    def environments():
        gc.collect()
        return sum(type(each) is strobe.Environment for each in gc.get_objects())

    start()[0].ask_many(order("(add! 1)", f"p{n}") for n in range(200))
    before = environments()
    society, shop = start()
    assert (tell(society, "total", "p7"), len(shop.conversations())) == (1, 200)
    assert environments() - before < 10


def test_the_file_does_not_grow_with_turns(sqlite_location):
    def size_after(rounds):
        with strobe.Society(store=sqlite_location) as society:
            society.agent("shop", SHOP)
            for _ in range(rounds):
                society.ask_many([order("(add! 1)", f"p{n}") for n in range(50)])
                society.send(order("(add! 1)"))
                society.run()
        return os.path.getsize(sqlite_location)

    settled = size_after(100)
    assert size_after(300) <= 1.1 * settled


@pytest.mark.parametrize("memory_budget", [0, None])
def test_threads_and_tasks_lose_no_turn(start, memory_budget):
    async def pause():
        await asyncio.sleep(0)

    async def tasks():
        code = "(let ((seen total)) (pause) (set! total (+ seen 1)) (shared-set! 'all (+ 1 (shared-ref 'all))))"
        await asyncio.gather(*(society.ask_async(order(code, f"p{n % 3}")) for n in range(30)))

    society, _ = start(memory_budget=memory_budget, grants={"pause": pause}, shared={"all": 0})
    asyncio.run(tasks())
    with ThreadPoolExecutor(4) as pool:
        code = "(add! 1) (shared-set! 'all (+ 1 (shared-ref 'all)))"
        list(pool.map(lambda n: tell(society, code, f"p{n % 3}"), range(60)))
    society, shop = start(shared={"all": 0})
    assert ([tell(society, "total", f"p{n}") for n in range(3)], shop.shared["all"]) == ([30] * 3, 90)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"store": 5}, TypeError, "path"),
        ({"store": ""}, ValueError, "name a file"),
        ({"store": ":memory:"}, ValueError, "name a file"),
        ({"store": "mysql://ann:secret@127.0.0.1/x"}, ValueError, "not mysql://$"),
        ({"store": "no/such/folder.db"}, strobe.StoreError, "folder.db"),
        ({"store": "x.db", "memory_budget": -1}, ValueError, "memory_budget"),
        ({"memory_budget": 1000}, TypeError, "needs store="),
    ],
)
def test_bad_options(options, error, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=cause):
        strobe.Society(**options)
    assert os.listdir() == []


@pytest.mark.parametrize("last", ["(define v (iota 500))", "(begin (iota 900) (car 0))"])
def test_usage_is_that_of_the_last_kept_turn_after_a_restart(sqlite_location, last):
    with strobe.Society(store=sqlite_location) as society:
        shop = society.agent("shop")
        for content in ("(define w 1)", last):
            society.ask(strobe.Message("order", sender="ann", receiver="shop", content=content))
        before = shop.environment("ann").usage
    with strobe.Society(store=sqlite_location) as society:
        usage = (shop := society.agent("shop")).environment("ann").usage
        assert usage.fuel == before.fuel > 500
        assert usage.seconds == pytest.approx(shop.turns("ann")[-1].seconds, rel=1e-3)
