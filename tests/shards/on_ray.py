"""Shards on a local Ray of two workers. Only test_in_isolation.py runs this file, inside a network namespace."""

import logging
import os
import re
import signal
import socket
import tempfile
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import count

import pytest

import strobe
from strobe.agents.storage import log
from strobe.agents.storage.encoding import CONVERSATION, PIECE
from strobe.store import open_store
from tests.manual.pages import blocks_of
from tests.postgres import PASSWORD
from tests.shards import town

_numbers = count()


@pytest.fixture(scope="module", autouse=True)
def local_ray():
    if not os.environ.get("STROBE_RAY_ISOLATED") or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("Ray runs only in the namespace that test_in_isolation.py makes")
    import ray
    from ray._private.accelerators import get_all_accelerator_resource_names

    # A socket's path must be short, and those under pytest's directory are not.
    with tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True) as scratch:
        try:
            ray.init(
                address="local",
                num_cpus=2,
                num_gpus=0,
                resources=dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0),
                include_dashboard=False,
                object_store_memory=100 << 20,
                _temp_dir=scratch,
            )
            yield
        finally:
            ray.shutdown()


@pytest.fixture(scope="module")
def address(postgres_server):
    with postgres_server.database() as url:
        yield url


@pytest.fixture(scope="module")
def society(address):
    """Shared, since an actor takes seconds to start. Each test has partners of its own."""
    with sharded(address) as society:
        yield society


@pytest.fixture
def people(society):
    """New partners of the clerk, on both shards."""
    names = [f"person-{next(_numbers)}" for _ in range(12)]
    assert len(set(values(society, "(pid)", names))) == 2
    return names


def sharded(address, shards=2, setup=town.setup, **options):
    from strobe.integrations.ray import ShardedSociety

    return ShardedSociety(setup, store=address, shards=shards, **options)


def order(content, sender, receiver="clerk", **parameters):
    return strobe.Message("order", sender=sender, receiver=receiver, content=content, **parameters)


def values(society, content, senders, receiver="clerk"):
    return [reply.value for reply in society.ask_many(order(content, sender, receiver) for sender in senders)]


def tickets_issued(society):
    return society.ask(order("count", "clerk", "office")).value


def stored(address, kind):
    with closing(open_store(address)) as store:
        return store.records(kind)


def test_the_example_of_the_manual(postgres_url):
    (source,) = blocks_of("ray.md", "python")
    # Ray is running already, with two workers.
    for shown, local in (r"ray\.init\(\)", ""), ('"postgresql://.*?"', "url"), ("shards=4", "shards=2"):
        source, replaced = re.subn(shown, local, source)
        assert replaced == 1
    exec(source, names := {"__name__": "__main__", "url": postgres_url})
    assert [reply.value for reply in names["replies"]] == [n * n for n in range(1000)]


def test_the_replies_are_those_of_one_society(society, people):
    contents = ["(define x 1)", "(bump!)", "(car 1)", "(set! x (+ x count))", "(list x count)", "(", "(bump!)"]
    messages = [order(content, name, conversation_id="c") for content in contents for name in people]
    messages[5:5] = [order("1", "ann", "nobody"), order("1", "ann", "mute"), order("1", "a\0\ud800")]
    with strobe.Society() as single:
        town.setup(single)
        assert society.ask_many(messages) == single.ask_many(messages)
    assert society.ask_many([]) == []


def test_the_errors_are_those_of_one_society(society, people):
    with pytest.raises(strobe.UnknownAgent):
        society.ask(order("1", "ann", "nobody"))
    with pytest.raises(strobe.NoReply):
        society.ask(order("1", "ann", "mute"))
    with pytest.raises(TypeError, match="Message"):
        society.ask_many([order("(bump!)", people[0]), "(bump!)"])
    assert values(society, "count", people[:1]) == [0]


def test_guests_timers_fire_in_a_run_and_do_not_prolong_it(society, people):
    tick = "(lambda () (bump!) (when (= count 2) (cancel-timer timer)))"
    values(society, f"(define timer (start-repeating-timer 0.01 {tick}))", people)
    for count_so_far in (1, 2, 2):
        time.sleep(0.02)
        assert (society.run(), values(society, "count", people)) == ([], [count_so_far] * len(people))


def test_the_hosts_timers_tick_once_however_many_shards_ran_the_setup(postgres_url):
    beat = order("(bump!)", "ann")

    def setup(society):
        town.setup(society)
        society.timers.set("beat", beat, after=0, every=3600)

    with sharded(postgres_url, setup=setup) as society:
        society.timers.set("once", order("(bump!)", "bob"), after=0)
        assert sorted((each.receiver, each.value) for each in society.run()) == [("ann", 1), ("bob", 1)]
        assert (society.run(), [each.name for each in society.timers]) == ([], ["beat"])
        assert (society.timers.cancel("beat"), list(society.timers)) == (True, [])


def test_every_shard_sees_new_properties(society, people):
    for price in (1, 2):
        values(society, f"(register-service 'broking '((price . {price}))) 0", people[:1], "broker")
        assert values(society, f"(length (find-service 'broking '((price . {price}))))", people, "broker") == [1] * 12


def test_a_retry_with_an_id_is_applied_once(society, people):
    messages = [order("(bump!)", name, id="first") for name in people]
    assert society.ask_many(messages) == society.ask_many(messages)
    assert values(society, "count", people) == [1] * len(people)


def test_messages_between_agents_cross_shards(society, people):
    before = tickets_issued(society)
    for name in people:
        society.send(strobe.Message("pass-on", sender=name, receiver="clerk", content="()"))
    assert sorted((each.receiver, each.value) for each in society.run()) == sorted((name, 1) for name in people)
    assert tickets_issued(society) == before + len(people)
    assert society.run() == []


def test_a_run_stops_at_its_bound(society, people):
    for name in people:
        society.send(order("(bump!)", name))
    assert [len(society.run(bound)) for bound in (0, 1, 7, None)] == [0, 1, 7, 4]


def test_a_turn_asks_an_agent_on_another_shard_and_holds_up_its_conversation(society, people):
    before = tickets_issued(society)
    contents = ["(define got (ticket 600))", "got"]
    replies = society.ask_many(order(content, name) for content in contents for name in people)
    assert sorted(reply.value - before for reply in replies[len(people) :]) == list(range(1, len(people) + 1))
    assert society.run() == []


def test_no_call_waits_for_a_distant_deadline(society):
    assert society.ask_many([order("(ask 'mute 'order 1 1e9)", "ann")]) == [None]
    assert society.run() == []


def test_an_outsider_gets_its_question_in_time_to_answer(society):
    society.send(order("(* 2 (ask 'ann 'request 'budget 55))", "ann"))
    (question,) = society.run()
    society.send(question.reply("answer", "21"))
    assert [reply.value for reply in society.run()] == [42]


def test_a_deadline_passes(society, people):
    replies = society.ask_many(order("(ask 'mute 'order 1 0.05)", name) for name in people)
    assert all("no reply in time" in reply.content for reply in replies)


def test_a_person_answers_a_question_of_another_conversation(society, people):
    assert society.ask_many(order("(ask 'bob 'request 'price)", name) for name in people) == [None] * len(people)
    answers = [question.reply("answer", "7") for question in society.run()]
    society.ask_many(answers[::2])
    for answer in answers[1::2]:
        society.send(answer)
    assert sorted((each.receiver, each.value) for each in society.run()) == sorted((name, 7) for name in people)


@pytest.mark.parametrize("is_asked", [False, True])
def test_an_answer_that_meets_its_deadline_goes_to_its_senders_conversation(society, people, is_asked):
    assert len(set(values(society, "(pid)", people, "pollster"))) == 2
    society.ask(order("(set! strays '())", "bob", "pollster"))
    for name in people:
        society.send(order("(ask 'bob 'request 'price 3)", name, "pollster"))
    questions = society.run()
    answers = [question.reply("answer", str(number)) for number, question in enumerate(questions)]
    for answer in () if is_asked else answers:
        society.send(answer)
    time.sleep(max((max(each.reply_by for each in questions) - datetime.now(UTC)).total_seconds(), 0))
    if is_asked:
        society.ask_many(answers)
    replies = society.run()
    assert sorted(reply.receiver for reply in replies) == sorted(people)
    in_time = [reply.value for reply in replies if "no reply in time" not in reply.content]
    (strays,) = values(society, "strays", ["bob"], "pollster")
    assert sorted(in_time + strays) == list(range(len(people)))


def test_an_update_reaches_the_subscribers_of_every_shard(society, people):
    assert len(set(values(society, "(pid)", people, "sensor"))) == 2
    subscription = {"receiver": "sensor", "content": "heat", "protocol": "fipa-subscribe", "conversation_id": "heat"}
    for name in people:
        society.send(strobe.Message("subscribe", sender=name, **subscription))
    names = values(society, "(follow!)", people, "gazette")
    assert [each.performative for each in society.run()] == ["agree"] * len(people)
    for degrees, name in enumerate(people):
        society.ask(order(f"(publish 'heat {degrees})", name, "sensor"))
    every = list(range(len(people)))
    updates = society.run()
    assert [sorted(each.value for each in updates if each.receiver == name) for name in people] == [every] * len(people)
    assert [sorted(heard) for heard in values(society, "heard", people, "gazette")] == [every] * len(people)

    for name, conversation_id in zip(people, names, strict=True):
        society.send(strobe.Message("cancel", sender=name, **subscription))
        society.ask(strobe.Message.call("cancel-protocol", conversation_id, sender=name, receiver="gazette"))
    society.run()
    values(society, "(publish 'heat 99)", people, "sensor")
    assert society.run() == []
    assert values(society, "(length heard)", people, "gazette") == [len(people)] * len(people)


def test_a_change_to_the_directory_is_seen_by_the_next_call_on_any_shard(society, people):
    for name in people:
        for change, found in (("register-service", 1), ("deregister-service", 0)):
            assert society.ask(order(f"({change} 'weather)", name, "sensor")).performative == "executed"
            assert set(values(society, "(length (find-service 'weather))", people, "sensor")) == {found}


def test_shards_may_make_the_same_change_to_the_directory_at_once(society, people):
    for change, found in (("register-service", 1), ("deregister-service", 0)) * 3:
        replies = society.ask_many(order(f"({change} 'tides)", name, "sensor") for name in people)
        assert {reply.performative for reply in replies} == {"executed"}
        assert set(values(society, "(length (find-service 'tides))", people, "sensor")) == {found}


def test_a_request_sees_what_another_society_has_stored(society, people, address):
    with strobe.Society(store=address) as other:
        town.setup(other)
        values(other, "(bump!)", people)
    requests = [strobe.Message("request", sender=name, receiver="clerk", content="count") for name in people]
    assert [reply.value for reply in society.ask_many(requests)] == [1] * len(people)


def test_a_contract_net_crosses_shards(society, people):
    for name in people:
        parameters = {"protocol": "fipa-request", "conversation_id": name}
        society.send(strobe.Message("request", sender=name, receiver="broker", content="piano", **parameters))
    results = [each.content for each in society.run() if each.performative != "agree"]
    assert results == ["((dear rejected 9) (cheap done delivered) (middling rejected 5))"] * len(people)


def test_shared_state_is_one_for_all_partners(society, people):
    take = "(let ((left (shared-ref 'left))) (shared-set! 'left (max 0 (- left 1))) left)"
    assert values(society, take, people, "stock") == [5, 4, 3, 2, 1] + [0] * (len(people) - 5)
    assert values(society, "(shared-ref 'left)", people, "stock") == [0] * len(people)


def test_a_bound_on_conversations_is_one_for_all_partners(society, people):
    replies = society.ask_many(order("1", name, "booth") for name in people)
    assert [reply.performative for reply in replies] == ["executed"] * 3 + ["failure"] * (len(people) - 3)


def test_a_host_function_cannot_reach_into_another_shard(society, people):
    results = [society.ask(strobe.Message.call("ask-within", name, sender="ann", receiver="clerk")) for name in people]
    refused = [each.value for each in results if each.value != "1"]
    assert 0 < len(refused) < len(people)
    assert all("another shard" in text for text in refused)


def test_threads_share_the_shards(society, people):
    before = tickets_issued(society)
    with ThreadPoolExecutor(4) as pool:
        tickets = list(pool.map(lambda name: society.ask(order("(ticket)", name)).value, people))
    assert sorted(tickets) == list(range(before + 1, before + len(people) + 1))
    assert society.run() == []


def test_shards_that_are_killed_between_calls_come_back(society, people):
    assert values(society, "(bump!)", people) == [1] * len(people)
    killed = set(values(society, "(pid)", people))
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    assert values(society, "(bump!)", people) == [2] * len(people)
    assert killed.isdisjoint(values(society, "(pid)", people))


@pytest.mark.parametrize("death", ["die-once", "die-after-commit"])
def test_a_shard_that_is_killed_in_a_batch_loses_and_doubles_nothing(society, people, tmp_path, death):
    before, mark = tickets_issued(society), tmp_path / "died"
    passing = [strobe.Message("pass-on", sender=name, receiver="clerk", content="()") for name in people]
    fatal = strobe.Message.call(death, str(mark), sender=people[0], receiver="clerk")
    replies = society.ask_many([*passing, fatal, *passing])
    assert mark.exists()
    assert [reply.value for reply in replies] == [1] * len(people) + [None] + [2] * len(people)
    assert society.run() == []
    assert tickets_issued(society) == before + 2 * len(people)


def test_a_shard_that_is_killed_as_a_late_reply_commits_gives_it_once(society, people, tmp_path):
    before, mark = tickets_issued(society), tmp_path / "died"
    tickets = values(society, f'(let ((got (ticket))) (die-after-commit "{mark}") got)', people)
    assert mark.exists()
    assert sorted(tickets) == list(range(before + 1, before + len(people) + 1))
    assert values(society, "count", people) == [1] * len(people)
    assert society.run() == []


def test_a_message_that_always_kills_its_shard_is_an_error(society, people):
    with pytest.raises(strobe.StrobeError, match="lost 3 times"):
        society.ask(order("(bump!) (die)", people[0]))
    assert values(society, "count", people[:1]) == [0]


def test_a_shard_that_loses_its_connection_goes_on(society, people, postgres_server, address):
    others = "FROM pg_stat_activity WHERE application_name = 'strobe' AND datname = current_database()"
    # The oldest is the caller's own.
    cut = (
        f"SELECT pg_terminate_backend(pid, 60000) FROM (SELECT pid {others} ORDER BY backend_start OFFSET 1) AS shards"
    )
    assert postgres_server.execute(cut, url=address) == [(True,), (True,)]
    assert values(society, "(bump!)", people) == [1] * len(people)


def test_the_number_of_shards_changes_between_runs(postgres_url):
    people = [f"person-{number}" for number in range(12)]
    with sharded(postgres_url, shards=1) as society:
        assert values(society, "(bump!)", people) == [1] * len(people)
        for name in people:
            society.send(order("(ticket)", name))
        # Each clerk has asked, and the office has answered some.
        assert society.run(len(people) + 4) == []
    with sharded(postgres_url, shards=2) as society:
        assert sorted(reply.value for reply in society.run()) == list(range(1, len(people) + 1))
        assert values(society, "(bump!)", people) == [3] * len(people)
    society.close()
    with pytest.raises(strobe.StrobeError, match="closed"):
        society.ask(order("count", people[0]))
    assert [stored(postgres_url, kind) for kind in ("receipt", "message", "outgoing", "question")] == [[]] * 4
    with strobe.Society(store=postgres_url) as single:
        town.setup(single)
        assert values(single, "count", people) == [3] * len(people)


def test_conversations_grow_through_compactions_while_shards_are_killed(society, people, address, tmp_path):
    people = people[:6] + people[-2:]
    values(society, "(define pages '()) (define scratch #f)", people)
    deaths = {5: "die-once", 11: "die-after-commit", 16: "die-after-a-piece", 23: "die-after-a-piece"}
    # Rewriting `scratch` is what makes a compaction due, and each body is over the size of a piece.
    grow = "(set! pages (cons (make-bytevector 20000 (bump!)) pages)) (set! scratch (make-bytevector 200000 count))"
    for number in range(1, 31):
        death = f'({deaths[number]} "{tmp_path / str(number)}")' if number in deaths else ""
        assert values(society, f"{grow} {death} count", people) == [number] * len(people)
    assert sorted(int(mark.name) for mark in tmp_path.iterdir()) == list(deaths)

    heads = {
        each.key.partner: log.decode_head(each.data)
        for each in stored(address, CONVERSATION)
        if each.key.agent == "clerk"
    }
    pieces = stored(address, PIECE)
    with strobe.Society(store=address) as reader:
        clerk = town.setup(reader)
        for name in people:
            head, turns = heads[name], clerk.turns(name)
            assert len(head.runs) > 1
            assert head.runs[0].first > 1
            assert [clerk.at(name, turn.number)["count"] for turn in turns] == list(range(11, 31))
            assert clerk.environment(name)["pages"] == [bytes([n]) * 20000 for n in range(30, 0, -1)]
            # None is left of a turn that was killed, nor of a run that was dropped.
            attempts = {log.entry_of_piece(each.key) for each in pieces if each.key.partner == name}
            assert sorted(number for number, _ in attempts) == list(range(head.runs[0].first, head.last + 1))


def test_an_ordinary_society_reads_turns_and_erases_beside_busy_shards(society, people, address):
    leaving, staying = people[:6], people[6:]
    for _ in range(3):
        values(society, "(bump!)", people)
    is_done = threading.Event()

    def keep_busy():
        rounds = 3
        while not is_done.is_set():
            rounds += 1
            assert values(society, "(bump!)", staying) == [rounds] * len(staying)

    with ThreadPoolExecutor(1) as pool, strobe.Society(store=address) as beside:
        clerk, busy = town.setup(beside), pool.submit(keep_busy)
        try:
            for name, other in zip(leaving, staying, strict=True):
                first, *_ = turns = clerk.turns(name)
                assert [turn.content for turn in turns] == ["(bump!)"] * 3
                assert clerk.at(name, first.number)["count"] == 1
                latest = clerk.turns(other)[-1].number
                assert clerk.at(other, latest)["count"] == latest
                society.send(order("(bump!)", name))
                clerk.erase(name)
        finally:
            is_done.set()
        busy.result()
    assert society.run() == []
    assert not [each for each in stored(address, CONVERSATION) if each.key.partner in leaving]
    assert values(society, "count", leaving) == [0] * len(leaving)


def test_an_upgrade_is_announced_once_and_runs_while_the_shards_take_turns(postgres_url, tmp_path):
    people, notices = [f"person-{number}" for number in range(12)], tmp_path / "notices"
    with strobe.Society(store=postgres_url) as old:
        town.stall(3, None, old)
        values(old, "(buy!)", people, "stall")
        values(old, "(define (price) 1)", people[:1], "stall")
    handlers = logging.getLogger("strobe").handlers
    before = handlers.copy()
    try:
        society = sharded(postgres_url, setup=partial(town.stall, 4, notices))
    finally:
        handlers[:] = before
    with society, ThreadPoolExecutor(1) as pool:
        assert notices.read_text() == "'stall' has 12 conversations on an older source; its upgrade() moves them\n"
        assert len(society.upgrade("stall", dry_run=True).upgraded) == len(people)
        assert values(society, "(price)", people, "stall") == [1] + [3] * 11
        busy = pool.submit(lambda: [values(society, "(buy!)", people, "stall") for _ in range(20)])
        report = society.upgrade("stall")
        assert busy.result() == [[count] * len(people) for count in range(2, 22)]
        assert sorted(report.upgraded) == sorted((name, None) for name in people)
        assert (report.conflicts, report.failed) == ({(people[0], None): ["price"]}, {})
        assert values(society, "(price)", people, "stall") == [1] + [4] * 11
        assert society.upgrade("stall").upgraded == []
        with pytest.raises(strobe.UnknownAgent, match="nobody"):
            society.upgrade("nobody")


def test_an_error_of_setup_in_a_shard_is_raised_as_itself(postgres_url):
    caller = os.getpid()
    with pytest.raises(strobe.ReadError) as raised:
        sharded(postgres_url, 1, lambda society: society.agent("shop", "" if os.getpid() == caller else "("))
    assert "shard 0" in raised.value.__notes__[0]


def test_a_shard_needs_no_free_cpu(postgres_url):
    import ray
    from ray.util import placement_group, remove_placement_group

    every_cpu = placement_group([{"CPU": 2}])
    try:
        ray.get(every_cpu.ready())
        with sharded(postgres_url, 1) as society:
            assert values(society, "(bump!)", ["ann"]) == [1]
    finally:
        remove_placement_group(every_cpu)


def test_a_shard_that_ray_cannot_place_is_an_error(postgres_url, monkeypatch):
    from strobe.integrations.ray import actors

    monkeypatch.setitem(actors.OPTIONS, "resources", {"absent": 1})
    with pytest.raises(strobe.StrobeError, match="Ray did not start shard 0 in 1 seconds"):
        sharded(postgres_url, start_timeout=1)


def test_a_setup_that_cannot_be_pickled_is_refused_without_the_password(postgres_url):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="serialize") as raised:
        sharded(postgres_url, setup=lambda society: lock)
    assert PASSWORD not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [({"address": "shop.db"}, "postgresql://"), ({"shards": 0}, "at least 1"), ({"setup": "(define x 1)"}, "function")],
)
def test_bad_arguments_are_refused(address, arguments, error):
    with pytest.raises((TypeError, ValueError), match=error):
        sharded(**{"address": address, **arguments})


def test_a_callers_trace_reaches_every_shard(postgres_url, tmp_path):
    pytest.importorskip("opentelemetry.sdk", reason="needs OpenTelemetry's SDK")
    from tests.spans import Spans

    spans, names = Spans(), [f"person-{number}" for number in range(6)]
    with (
        sharded(postgres_url, setup=partial(town.traced, tmp_path / "spans")) as society,
        spans.span("request") as span,
    ):
        assert len(set(values(society, "(pid)", names))) == 2
        values(society, "(ask 'office 'order '(bump!))", names[:1])
        society.send(order("1", names[0]))
        society.run()
    traces, found = zip(*(line.split(" ", 1) for line in (tmp_path / "spans").read_text().splitlines()), strict=True)
    assert set(traces) == {str(span.get_span_context().trace_id)}
    assert Counter(found) == {"invoke_agent clerk": 9, "execute_tool pid": 6, "invoke_agent office": 1}


def test_ray_is_never_started_by_strobe(society, address):
    """Last, as it stops Ray."""
    import ray

    ray.shutdown()
    with pytest.raises(strobe.StrobeError, match=r"call ray.init\(\) first"):
        sharded(address)
    with pytest.raises(strobe.StrobeError, match=r"call ray.init\(\) first"):
        society.ask(order("count", "ann"))
    society.close()
    assert not ray.is_initialized()
