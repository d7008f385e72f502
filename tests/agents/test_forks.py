"""In a child of `os.fork`, whatever was inherited works or refuses at once. It never hangs, and loses no turn."""

import os
import random
import signal
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import strobe
from strobe.logic import Knowledge
from tests.agents.economy import Economy
from tests.agents.internals import store_of
from tests.agents.interrupts import Interrupter
from tests.agents.ways import only

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]

# Only a deadlock waits this long.
PATIENCE = 30


def in_child(check):
    """Fails unless the function returns in a child process."""
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(PATIENCE)
            check()
            os._exit(0)
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0


class Gate:
    """Stops another thread where it calls `stop`."""

    def __init__(self):
        self._reached, self._open = threading.Event(), threading.Event()

    def stop(self):
        if not self._reached.is_set():
            self._reached.set()
            self._open.wait(PATIENCE)
        return True

    @contextmanager
    def holding(self, function, *arguments):
        """The block runs while the function has stopped, or after it has ended."""
        with ThreadPoolExecutor(1) as pool:
            (done := pool.submit(function, *arguments)).add_done_callback(lambda _: self._reached.set())
            assert self._reached.wait(PATIENCE)
            try:
                yield done
            finally:
                self._open.set()
        done.result()


@only("plain")
def test_without_a_store_the_child_has_a_copy(society, shop, say, message):
    def check():
        assert [reply.value for reply in society.run()] == [99]
        assert say("order", "(set! budget 0) budget")[1] == "0"

    society.send(message("order", "(set! budget 99) budget"))
    in_child(check)
    assert [reply.value for reply in society.run()] == [99]


@only("store")
def test_with_a_store_every_call_refuses_and_the_child_can_open_its_own(open_society, society, say, message):
    def check():
        calls = [
            lambda: say("order", "(set! n 2)"),
            lambda: say("request", "n"),
            lambda: society.ask_many([message("order", "1")]),
            lambda: society.send(message("order", "1")),
            lambda: society.request("ann", "shop", "1"),
            lambda: society.publish("shop", "news", "1"),
            lambda: society.directory.register("shop", "tea"),
            lambda: society.agent("bank"),
            lambda: handle.eval("(set! n 2)"),
            lambda: shop.shared.__setitem__("m", 2),
            lambda: shop.fork("ann", "bob"),
            lambda: shop.reset("ann"),
            lambda: shop.close("ann"),
            shop.conversations,
            society.run,
        ]
        for call in calls:
            with pytest.raises(strobe.StoreError, match="forked"):
                call()
        society.close()
        with open_society() as own:
            own.agent("shop", "(define n 0)")
            assert own.ask(message("order", "(set! n 7) n", "cy")).value == 7

    shop = society.agent("shop", "(define n 0)", shared={"m": 0})
    say("order", "(set! n 1)")
    handle = shop.environment("ann")
    society.send(message("order", "(set! n (+ n 10)) n"))
    in_child(check)
    assert [reply.value for reply in society.run()] == [11]
    assert say("request", "n", "cy") == ("answer", "7")


@only("store")
def test_it_refuses_at_once_even_if_another_thread_was_about_to_flush(society, shop, say, monkeypatch):
    def check():
        with pytest.raises(strobe.StoreError, match="forked"):
            say("request", "budget")
        society.close()

    gate, store = Gate(), store_of(society)
    monkeypatch.setattr(store, "commit", lambda *batch, commit=store.commit: gate.stop() and commit(*batch))
    with gate.holding(say, "order", "(set! budget 1)"):
        in_child(check)
    assert say("request", "budget") == ("answer", "1")


@only("store")
def test_a_turn_that_forks_is_acknowledged_only_in_the_parent(society, say):
    parent = os.getpid()
    shop = society.agent("shop", "(define n 0)", grants={"fork": os.fork})
    try:
        child = int(say("order", "(set! n (+ n 1)) (fork)")[1])
    finally:
        if os.getpid() != parent:
            os._exit(not isinstance(sys.exception(), strobe.StoreError))
    assert (os.waitpid(child, 0)[1], shop.environment("ann")["n"]) == (0, 1)


def test_an_environment_in_another_threads_turn_is_at_its_last_commit():
    def check():
        assert env.eval("(set! n (+ n 10)) n") == 11

    env, gate = strobe.Environment(), Gate()
    env["n"], env["stop"] = 1, gate.stop
    with gate.holding(env.eval, "(set! n 2) (stop)"):
        in_child(check)
    assert env["n"] == 2


def test_knowledge_in_another_threads_proof_is_at_its_last_commit():
    def check():
        knowledge.consult("seen(child).")
        assert [answer["X"] for answer in knowledge.solutions("seen(X)")] == [strobe.Symbol("child")]

    env, gate = strobe.Environment(), Gate()
    env["stop"] = gate.stop
    (knowledge := Knowledge(env)).consult(":- dynamic(seen/1).")
    with gate.holding(knowledge.consult, ":- assertz(seen(parent)), stop."):
        in_child(check)


@only("plain")
def test_the_child_takes_over_from_a_leader_on_another_thread(society, message):
    def check():
        assert [reply.value for reply in society.run()] == [1, 2, 3]

    gate = Gate()
    society.agent(
        "shop",
        "(define (next) (shared-set! 'n (+ (shared-ref 'n) 1)) (shared-ref 'n))",
        shared={"n": 0},
        grants={"stop": gate.stop},
    )
    for content in ("(next)", "(let ((n (next))) (stop) n)", "(next)"):
        society.send(message("order", content))
    with gate.holding(society.run) as parents_run:
        in_child(check)
    assert [reply.value for reply in parents_run.result()] == [1, 2, 3]


@pytest.mark.heavy("it takes thousands of turns")
@pytest.mark.parametrize("call", ["retry", "run", "run_async", "handler", "contract_net", "reset", "close"])
def test_at_any_moment_of_another_threads_call_the_child_loses_no_coin(call):
    economy = Economy(random.Random(2))
    (counter := Interrupter()).call(getattr(economy, call)())
    for _ in range(12):
        economy.audit()
        interrupter = Interrupter(economy.random.randrange(counter.passed), (gate := Gate()).stop)
        with gate.holding(interrupter.call, getattr(economy, call)()):
            in_child(economy.audit_copy)


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("strobe.snapshots", "strobe.Environment().snapshot()"),
        ("strobe.waiting", "asyncio.run(strobe.Environment().eval_async('1'))"),
        ("fractions", "strobe.Environment().eval('1/2')"),
    ],
)
def test_a_module_that_another_thread_is_loading_at_first_use_is_whole(module, call):
    program = f"""
import asyncio, os, signal, sys, threading, strobe

def stop_inside(frame, event, argument):
    if frame.f_code.co_name == "<module>" and frame.f_globals["__name__"] == {module!r}:
        inside.set()
        forking.wait()

def use():
    sys.settrace(stop_inside)
    {call}

inside, forking = threading.Event(), threading.Event()
os.register_at_fork(before=forking.set)
sys.setswitchinterval({PATIENCE})
threading.Thread(target=use).start()
assert inside.wait({PATIENCE})
if (child := os.fork()) == 0:
    signal.alarm({PATIENCE})
    {call}
    os._exit(0)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=False).returncode == 0
