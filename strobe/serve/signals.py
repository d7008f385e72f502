"""How a server learns that it should stop, or read its tokens again."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stop_requests() -> Iterator[asyncio.Event]:
    """An event that Ctrl-C and SIGTERM set, in place of ending the process."""
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()
    # Only the loop's own handlers wake it for a signal that arrives just as it goes to sleep.
    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, stop.set)
    try:
        yield stop
    finally:
        for number in STOP_SIGNALS:
            loop.remove_signal_handler(number)


@contextmanager
def on_hangup(action: Callable[[], object]) -> Iterator[None]:
    """Has SIGHUP call `action` in the running loop, in place of ending the process."""
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGHUP, action)
    try:
        yield
    finally:
        loop.remove_signal_handler(signal.SIGHUP)
