"""Stops a call to a store at a chosen step."""

import gc
import itertools
import os
import sys
from contextlib import contextmanager

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
forks_with_threads = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@contextmanager
def at_step(number, act):
    """Calls `act` at one of the places where Python runs signal handlers: a function's start, or after a call to C."""
    steps, reached = itertools.count(), []

    def watch(frame, event, _):
        if event in ("call", "c_return") and frame.f_code.co_name != "__del__" and next(steps) == number:
            reached.append(True)
            act()

    previous = sys.getprofile()
    gc.disable()  # or the step could be one of a finalizer's, or of pytest's report on that
    sys.setprofile(watch)
    try:
        yield reached
    finally:
        sys.setprofile(previous)
        gc.enable()
