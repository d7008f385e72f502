"""The society's lock, which is compiled."""

import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from strobe._core import Audience, SocietyLock


@pytest.fixture
def lock():
    return SocietyLock(Audience(time.time, lambda number, message: False))


@contextmanager
def held_elsewhere(lock):
    """Gives the event that has the other thread let go."""
    has_it, may_leave = threading.Event(), threading.Event()

    def hold():
        with lock:
            has_it.set()
            may_leave.wait(10)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        has_it.wait(10)
        try:
            yield may_leave
        finally:
            may_leave.set()


def test_it_is_reentrant_and_only_its_holder_can_free_it(lock):
    with lock:
        with lock:
            pass
        assert lock.is_owned()
    with held_elsewhere(lock):
        assert not lock.is_owned()
        with pytest.raises(RuntimeError, match="does not hold"):
            lock.__exit__(None, None, None)


def test_threads_are_inside_one_at_a_time(lock):
    inside, seen = [], set()

    def visit(name):
        for step in range(300):
            with lock, lock:
                inside.append(name)
                if step % 3 == 0:
                    time.sleep(0)
                seen.add(len(inside))
                inside.pop()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(visit, range(6), timeout=60))
    assert seen == {1}


@pytest.mark.skipif(sys.platform == "win32", reason="does not apply where a wait cannot be interrupted")
@pytest.mark.parametrize("takes_it", [False, True])
def test_a_signal_can_end_a_wait_and_its_handler_can_take_the_lock(lock, takes_it):
    def handle(*_):
        may_leave.set()
        if takes_it:
            with lock:
                pass
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGUSR1, handle)
    try:
        with held_elsewhere(lock) as may_leave, pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1)).start()
            with lock:
                pass
    finally:
        signal.signal(signal.SIGUSR1, earlier)
    with lock:
        assert lock.is_owned()
    with held_elsewhere(lock):
        assert not lock.is_owned()
