"""A log holds what its conversation needs and no more, whatever cuts a save short."""

import asyncio
import gc
import threading
from dataclasses import replace
from datetime import timedelta

import pytest

import strobe
from strobe.agents.offload import LengthyOffload
from strobe.agents.storage import log
from strobe.store.records import ANYTHING, Change
from tests.agents.internals import store_of
from tests.agents.storage.logs import EVERY_KIND, HOARD, bytes_in, grow, orphans_of, survey
from tests.agents.storage.shop import contents, order, tell


class Gate:
    """Stops the first thread that calls the store's method for a piece, once it has done so, until `open`."""

    def __init__(self, society, monkeypatch, name):
        self._reached, self._opened, method = threading.Event(), threading.Event(), getattr(store_of(society), name)

        def held(subject, *arguments):
            result = method(subject, *arguments)
            keys = [subject] if name == "read" else [change.key for change in subject]
            if any(key.kind == "piece" for key in keys) and not self._reached.is_set():
                self._reached.set()
                assert self._opened.wait(60)
            return result

        monkeypatch.setattr(store_of(society), name, held)

    async def reached(self):
        assert await asyncio.to_thread(self._reached.wait, 60)

    def open(self):
        self._opened.set()


async def threads_done():
    await LengthyOffload(lambda: None)
    gc.collect()


@pytest.mark.parametrize("end", ["close", "reset", "erase", "expire"])
@pytest.mark.parametrize("is_restarted", [False, True])
def test_nothing_of_a_log_outlasts_its_conversation(start, store, refuse_commits, end, is_restarted):
    options = {"clock": (clock := strobe.VirtualClock()), "expire_after": 100}
    society, shop = start(HOARD, **options)
    grow(society)
    assert survey(store) == (set(), EVERY_KIND)
    with refuse_commits(society, after=True), pytest.raises(strobe.StoreError):
        tell(society, "(hoard! 2 300)")
    assert survey(store)[0]
    if is_restarted:
        society, shop = start(HOARD, **options)
    if end == "expire":
        clock.advance(timedelta(seconds=101))
        tell(society, "total", "bob")
    else:
        getattr(shop, end)("ann")
    assert survey(store)[0] == set()
    assert bytes_in(store) < 500


@pytest.mark.parametrize("is_restarted", [False, True])
def test_the_pieces_of_a_turn_that_lost_to_another_writer_go(start, is_restarted):
    (first, _), (second, _) = start(HOARD), start(HOARD)
    assert [tell(first, "(add! 1)"), tell(second, "(add! 1)"), tell(second, "(add! 1)")] == [1, 2, 3]
    with pytest.raises(strobe.Conflict):
        tell(first, "(hoard! 0 300)")
    society = start(HOARD)[0] if is_restarted else first
    assert (tell(society, "(add! 1)"), orphans_of(society)) == (4, set())


def test_the_pieces_of_a_fork_that_is_refused_go(start):
    society, shop = start(HOARD)
    tell(society, "(hoard! 0 300)")
    tell(society, "total", "bob")
    with pytest.raises(ValueError, match="already has"):
        shop.fork("ann", "bob")
    gc.collect()
    assert (tell(society, "(add! 1)"), orphans_of(society)) == (2, set())


def test_the_pieces_of_a_conversation_that_never_opened_go_when_they_are_old(start, store, refuse_commits):
    society, shop = start(HOARD, clock=(clock := strobe.VirtualClock()))
    tell(society, "(hoard! 0 300)")
    with refuse_commits(society, after=True), pytest.raises(strobe.StoreError):
        shop.fork("ann", "bob")
    society.close()
    tell(start(HOARD, clock=clock)[0], "(add! 1)")
    assert survey(store)[0], "another process may still be writing them"
    clock.advance(timedelta(days=1))
    tell(start(HOARD, clock=clock)[0], "(add! 1)")
    assert survey(store)[0] == set()


@pytest.mark.parametrize("meanwhile", ["(add! 10)", "(add! 9) (hoard! 1 300)", "close", "erase"])
def test_a_task_is_cancelled_while_a_thread_saves_its_turn(start, monkeypatch, meanwhile):
    async def main():
        task = asyncio.create_task(society.ask_async(order("(hoard! 0 400)")))
        await gate.reached()
        task.cancel()
        await asyncio.wait([task])
        if "hoard!" in meanwhile:  # whose save waits for the same thread
            asyncio.get_running_loop().call_soon(gate.open)
        getattr(shop, meanwhile)("ann") if meanwhile.isalpha() else await society.ask_async(order(meanwhile))
        gate.open()
        await threads_done()

    society, shop = start(HOARD)
    tell(society, "(add! 1)")
    gate = Gate(society, monkeypatch, "commit")
    asyncio.run(main())
    total = 1 if meanwhile.isalpha() else 12
    assert (tell(society, "(add! 1)"), orphans_of(society)) == (total, set())
    assert tell(start(HOARD)[0], "(list total (vector-ref slots 0))") == [total, False]


def test_a_partner_is_erased_while_a_thread_saves_its_turn(start, store, monkeypatch):
    async def main():
        task = asyncio.create_task(society.ask_async(order("(hoard! 0 400)")))
        await gate.reached()
        shop.erase("ann")
        monkeypatch.setattr(store_of(society), "commit", lambda *given: commit(*given) or seen.append(bytes_in(store)))
        gate.open()
        return (await task).value

    (society, shop), seen = start(HOARD), []
    tell(society, "(add! 1)")
    commit, gate = store_of(society).commit, Gate(society, monkeypatch, "commit")
    assert asyncio.run(main()) == 2
    assert (any(seen), survey(store)[0], shop.conversations()) == (False, set(), [])


@pytest.mark.parametrize("cancelled", [None, 0, 2])
def test_turns_keep_their_order_while_a_large_conversation_is_read(start, monkeypatch, cancelled):
    async def main():
        tasks = [asyncio.create_task(society.ask_async(order("(set! seen (cons 0 seen))")))]
        await gate.reached()
        tasks += [asyncio.create_task(society.ask_async(order(f"(set! seen (cons {n} seen))"))) for n in range(1, 5)]
        assert (await society.ask_async(order("(add! 7)", "bob"))).value == 7
        if cancelled is not None:
            tasks[cancelled].cancel()
            await asyncio.sleep(0)
        gate.open()
        tasks.append(asyncio.create_task(society.ask_async(order("(set! seen (cons 5 seen))"))))
        await asyncio.wait(tasks)
        await threads_done()

    tell(start(HOARD)[0], "(define seen '()) (hoard! 0 400)")
    society, _ = start(HOARD)
    gate = Gate(society, monkeypatch, "read")
    asyncio.run(main())
    expected = [number for number in range(6) if number != cancelled]
    assert tell(society, "(reverse seen)") == tell(start(HOARD)[0], "(reverse seen)") == expected


@pytest.mark.parametrize("kind", ["chunk", "piece"])
@pytest.mark.parametrize(("damage", "cause"), [(lambda data: None, "is missing"), (lambda data: data[1:], "checksum")])
def test_a_damaged_chunk_or_piece_is_an_error_and_can_be_closed(start, store, kind, damage, cause):
    grow(start(HOARD)[0])
    store.commit([Change(each.key, ANYTHING, damage(each.data)) for each in store.records(kind)], 1)
    society, shop = start(HOARD)
    for call in (lambda: tell(society, "total"), lambda: asyncio.run(society.ask_async(order("total")))):
        with pytest.raises(strobe.StoreError, match=f"with 'ann' is damaged.*{cause}"):
            call()
    with pytest.raises(strobe.StoreError, match="with 'ann' is damaged"):
        shop.at("ann", 25)
    for sender in ("ann", "bob"):
        society.send(order("(add! 1)", sender))
    assert [content[:8] for content in contents(society.run())] == ["(failure", "1"]
    shop.close("ann")
    assert (tell(society, "total"), survey(store)[0], store.count(kind, "shop")) == (0, set(), 0)


@pytest.mark.parametrize("keep_turns", [0, 5])
@pytest.mark.parametrize("turn", ["(add! 1)", "(hoard! 1 2)", "(error (make-string 2000 #\\é))"])
def test_a_store_stays_within_a_small_multiple_of_what_it_must_hold(unsynced_store, turn, keep_turns):
    def most_over(turns):
        sizes = []
        for _ in range(turns // 10):
            society.ask_many([order(turn)] * 9 + [order("(add! 1)")])
            sizes.append(bytes_in(store_of(society)))
        return max(sizes)

    with strobe.Society(store=unsynced_store, keep_turns=keep_turns) as society:
        society.agent("shop", HOARD)
        assert most_over(200) < 30_000
        tell(society, "(hoard! 0 150)")
        assert most_over(600) < 4 * 150_000
        tell(society, "(hoard! 0 3000)")
        tell(society, "(vector-set! slots 0 #f)")
        most_over(300)
        assert (most_over(100) < 30_000, orphans_of(society)) == (True, set())


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (lambda head: replace(head, runs=(head.runs[0]._replace(first=1 << 40), *head.runs)), "overlap"),
        (lambda head: replace(head, runs=(head.runs[0]._replace(chunks=1 << 31),)), "overlap"),
        (lambda head: replace(head, runs=(head.runs[0]._replace(size=9),)), "smaller than its runs"),
        (lambda head: replace(head, outside=1 << 63), "out of range"),
    ],
)
def test_a_head_that_contradicts_itself_is_damage(start, store, forge, cause):
    tell(start()[0], "(add! 1)")
    (record,) = store.records("conversation")
    store.commit([Change(record.key, ANYTHING, log.encode_head(forge(log.decode_head(record.data))))], 1)
    with pytest.raises(strobe.StoreError, match=f"with 'ann' is damaged.*{cause}"):
        tell(start()[0], "total")
