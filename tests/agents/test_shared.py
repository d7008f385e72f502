"""State common to an agent's conversations."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import strobe
from tests.agents.ways import all_but

CARRIER = """
(define (book meanwhile)
  (let ((left (shared-ref 'capacity)))
    (meanwhile)
    (and (> left 0) (begin (shared-set! 'capacity (- left 1)) #t))))
(define (work) (do ((i 0 (+ i 1))) ((= i 50000))))
"""


async def pause():
    await asyncio.sleep(0)


@pytest.fixture
def carrier(society):
    return society.agent("shop", CARRIER, shared={"capacity": 5}, grants={"pause": pause})


def in_run(society, messages):
    for message in messages:
        society.send(message)
    return society.run()


def in_tasks(society, messages):
    return asyncio.run(society.ask_many_async(messages))


def in_threads(society, messages):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(society.ask, messages))


@pytest.mark.parametrize(("deliver", "meanwhile"), [(in_run, "work"), (in_tasks, "pause"), (in_threads, "work")])
@all_but("queue")
def test_interleaved_buyers_cannot_overbook(society, carrier, message, deliver, meanwhile):
    replies = deliver(society, [message("order", f"(book {meanwhile})", f"buyer-{index}") for index in range(12)])
    assert sorted(reply.content for reply in replies) == ["#f"] * 7 + ["#t"] * 5
    assert carrier.shared == {"capacity": 0}


def test_a_write_commits_with_its_turn_or_not_at_all(carrier, say, fails):
    fails("order", "(book list) (car 0)")
    assert say("request", "(book list) (shared-ref 'capacity)") == ("answer", "4")
    assert carrier.shared["capacity"] == 5


def test_a_turn_that_waits_for_a_reply_holds_nothing(society, carrier, message, say):
    society.ask(message("order", "(book list) (ask 'ann 'query-if 'sure)"))
    assert say("order", "(book list) (shared-ref 'capacity)", "bob") == ("executed", "3")


def test_access_is_by_partner(society, say, fails):
    society.agent("shop", shared={"n": 1}, shared_access={"boss": "write", "ann": "read"}.get)
    assert say("order", "(shared-set! 'n 2)", "boss")[0] == "executed"
    assert say("order", "(shared-ref 'n)") == ("executed", "2")
    assert fails("order", "(shared-set! 'n 3)")[0] == fails("order", "(shared-ref 'n)", "eve")[0] == "not-permitted"


def test_only_declared_names_and_plain_data_are_shared(carrier, fails):
    assert "shares nothing named other" in fails("order", "(shared-set! 'other 1)")[1]
    assert "only plain data" in fails("order", "(shared-set! 'capacity car)")[1]
    with pytest.raises(KeyError, match="other"):
        carrier.shared["other"] = 1
    with pytest.raises(strobe.ConversionError, match="only plain data"):
        carrier.shared["capacity"] = object()


def test_python_reads_copies_and_may_write_between_turns(society, say):
    shop = society.agent("shop", shared={"loads": [1]})
    shop.shared["loads"].append(2)
    shop.shared["loads"] += [3]
    assert say("request", "(shared-ref 'loads)") == ("answer", "(1 3)")


def test_async_handlers_change_it_one_at_a_time_and_a_failure_undoes_its_change(society, message):
    async def add(heard):
        seen = shop.shared["n"]
        await pause()
        shop.shared["n"] = seen + 1
        return heard.reply("inform", str(1 / heard.value))

    shop = society.agent("shop", handler=add, shared={"n": 0})
    in_tasks(society, [message("order", str(index), f"p{index}") for index in range(10)])
    assert shop.shared["n"] == 9


def test_an_async_host_function_can_wait_for_it(society, message):
    async def add():
        await shop.shared.acquire()
        seen = shop.shared["n"]
        await pause()
        shop.shared["n"] = seen + 1

    shop = society.agent("shop", grants={"add": add}, shared={"n": 0}, shared_access="read")
    in_tasks(society, [message("order", "(add)", f"p{index}") for index in range(10)])
    assert shop.shared["n"] == 10


def test_a_turn_within_the_holder_fails_and_does_not_hang(society, message):
    inner = message("order", "(shared-ref 'n)", "bob")
    grants = {"inner": lambda: society.ask(inner).content, "inner-async": lambda: society.ask_async(inner)}
    society.agent("shop", shared={"n": 0}, grants=grants)
    assert "cannot wait" in society.ask(message("order", "(shared-ref 'n) (inner)")).value
    assert in_tasks(society, [message("order", "(shared-ref 'n) (inner-async) 1")])[0].value == 1
