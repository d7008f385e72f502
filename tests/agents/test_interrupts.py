"""Ctrl-C at any moment is as safe as SIGKILL, and the society goes on."""

import random
import signal
from contextlib import suppress
from itertools import count

import pytest

from tests.agents.economy import PARTNERS, Economy
from tests.agents.internals import leftovers_of, store_of
from tests.agents.interrupts import Interrupter
from tests.agents.storage.logs import orphans_of
from tests.agents.ways import only

pytestmark = [
    pytest.mark.heavy("it takes thousands of turns"),
    pytest.mark.filterwarnings("ignore:coroutine .* was never awaited"),
]

INTERRUPTS_PER_CALL = 14


@pytest.fixture(params=["memory", "store"])
def economy(request, unsynced_store):
    options = {"memory": {}, "kept": {"keep_turns": 3}, "store": {"store": unsynced_store, "memory_budget": 10_000}}
    economy = Economy(random.Random(1), **options[request.param])
    yield economy
    economy.society.close()


def interrupt(economy, call, moment):
    """Gives the interrupter, whose `place` is None if the call ended first."""
    interrupter, prepared = Interrupter(moment), getattr(economy, call)()
    try:
        interrupter.call(prepared)
    except KeyboardInterrupt:
        pass
    else:
        assert interrupter.place is None, f"the interrupt at {interrupter.place} was swallowed"
    return interrupter


def audit(economy, interrupter):
    try:
        economy.audit()
    except Exception as error:
        error.add_note(f"after an interrupt at {interrupter.place}")
        raise


def audit_after_reopening(economy):
    if "store" in economy.options:
        economy.society.close()
        economy.open()
        economy.audit()


@pytest.mark.parametrize("call", Economy.CALLS)
def test_no_coin_is_lost_or_made(economy, call):
    delivered = length = 0
    while delivered < INTERRUPTS_PER_CALL:
        interrupter = interrupt(economy, call, economy.random.randrange(length) if length else None)
        length = max(length, interrupter.passed)
        delivered += interrupter.place is not None
        audit(economy, interrupter)
    audit_after_reopening(economy)


@pytest.mark.parametrize(
    ("economy", "call"),
    [*(("store", call) for call in Economy.VERSION_CALLS), ("kept", "adopt"), ("kept", "go_back")],
    indirect=["economy"],
)
def test_a_version_is_changed_whole_or_not_at_all(economy, call):
    length = interrupt(economy, call, None).passed
    for moment in economy.random.sample(range(length), min(length, 3 * INTERRUPTS_PER_CALL)):
        audit(economy, interrupt(economy, call, moment))
        for partner in PARTNERS:
            live = economy.bank.environment(partner)
            assert not any(
                economy.bank.at(partner, last.number).diff(live) for last in economy.bank.turns(partner)[-1:]
            )
    assert economy.bank.upgrade().failed == {}
    assert {economy.bank.environment(partner)["edition"] for partner in PARTNERS} == {economy.edition}
    if "store" in economy.options:
        economy.save_in_pieces()()
        assert orphans_of(economy.society) == set()
    audit_after_reopening(economy)


@pytest.mark.parametrize(
    ("economy", "call"),
    [("store", "send"), ("memory", "ask_in_protocol"), ("memory", "ask_with_question")],
    indirect=["economy"],
)
def test_at_every_moment_of_a_short_call(economy, call):
    moment = 0
    while (interrupter := interrupt(economy, call, moment)).place is not None:
        audit(economy, interrupter)
        moment += 1
    assert moment > 20
    audit_after_reopening(economy)


def test_closing_can_be_done_again(unsynced_store, monkeypatch):
    economy, moment = Economy(random.Random(1), store=unsynced_store), 0
    while True:
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(
                store_of(economy.society), "commit", lambda *_: signal.default_int_handler(signal.SIGINT, None)
            )
            economy.send()()  # which leaves something to flush
        with suppress(KeyboardInterrupt):
            (interrupter := Interrupter(moment)).call(economy.society.close)
        audit_after_reopening(economy)
        if interrupter.place is None:
            break
        moment += 1
    economy.society.close()
    assert moment > 20


@only("plain", "store")
def test_a_second_interrupt_loses_no_reply_that_run_had_collected(society, message):
    def first_interrupt():
        if interrupter.moment is None:
            interrupter.moment = interrupter.passed + moment
            raise KeyboardInterrupt

    society.agent("shop", grants={"interrupt": first_interrupt})
    for moment in count():
        for content in (str(moment), "(interrupt)"):
            society.send(message("order", content))
        with pytest.raises(KeyboardInterrupt):
            (interrupter := Interrupter()).call(society.run)
        first, _ = society.run()
        assert (first.value, leftovers_of(society)) == (moment, {}), interrupter.place
        if interrupter.place is None:
            break
    assert moment > 20
