"""Keeps a child of `os.fork` from waiting for a lock that one of its parent's other threads held.

Our own locks are made anew in each process. Those of Python's imports, of Numba's compiler and of BLAS cannot be, so a
fork waits until no other thread is inside work that takes them. If it waits in vain, the child refuses such work.
"""

# These two take locks before a fork. Imported first, they do so only once the work that may need them has ended.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from strobe.errors import StrobeError

# After this a fork goes ahead, since the work may itself be waiting for the thread that forks.
LONGEST_DELAY_SECONDS = 30

_forking = threading.RLock()
_delaying: list[int] = []  # a thread's id, once for each piece of such work that it is inside
_lost: list[int] = []  # the threads that were still inside it when this process was forked


class LockPerProcess:
    """Gives each process a lock of its own."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def here(self) -> threading.Lock:
        return self._locks.get(process := os.getpid()) or self._locks.setdefault(process, threading.Lock())


def delay_forks() -> None:
    """Makes other threads' forks wait until this thread calls `allow_forks`. Calls may nest."""
    thread = threading.get_ident()
    with nullcontext() if thread in _delaying else _forking:
        _delaying.append(thread)


def allow_forks() -> None:
    # Numba reports the end of a compilation that began before anyone listened.
    if (thread := threading.get_ident()) in _delaying:
        _delaying.remove(thread)


def require_clean_fork() -> None:
    """Raises StrobeError if this process may hold a lock that no thread of its own will release."""
    if _lost:
        raise StrobeError("this process was forked while another thread was busy with a model; spawn the process")


@contextmanager
def forks_delayed() -> Iterator[None]:
    require_clean_fork()
    delay_forks()
    try:
        yield
    finally:
        allow_forks()


def _wait_for_other_threads() -> None:
    deadline = time.monotonic() + LONGEST_DELAY_SECONDS
    while set(_delaying) - {threading.get_ident()} and time.monotonic() < deadline:
        time.sleep(0.001)


def _forget_other_threads() -> None:
    _lost.extend(set(_delaying) - {threading.get_ident()})
    _delaying[:] = [thread for thread in _delaying if thread == threading.get_ident()]


if sys.platform != "win32":
    # The hooks before a fork run last first. The lock's own methods are in C, where Ctrl-C cannot skip them.
    os.register_at_fork(before=_wait_for_other_threads, after_in_child=_forget_other_threads)
    os.register_at_fork(before=_forking.acquire, after_in_parent=_forking.release, after_in_child=_forking.release)
