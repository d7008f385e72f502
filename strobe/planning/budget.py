"""The limits on a search. Every loop of every planner reports to a `Budget`, which also shows progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from math import inf
from time import monotonic

from strobe.errors import OutOfFuel, OutOfMemory, OutOfTime
from strobe.planning.errors import ModelError

DEFAULT_MEMORY = 2 << 30
PROGRESS_INTERVAL = 1.0
FUEL_BETWEEN_CHECKS = 5_000  # since reading the clock takes longer than the work of a small charge
# Set for a search that shares its time with an event loop: see time_slicing.py.
PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
_IN_FORCE: ContextVar["Budget | None"] = ContextVar("budget", default=None)


class Budget:
    """
    Limits on planning, counted from now. None means no limit.

    `memory` is in bytes, and a unit of `fuel` is about the work of a procedure call in Scheme. `progress` is given a
    line of text once a second.
    """

    def __init__(
        self,
        *,
        seconds: float | None = None,
        memory: int | None = None,
        fuel: int | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        for name, limit in (("seconds", seconds), ("memory", memory), ("fuel", fuel)):
            if limit is not None and not limit > 0:
                raise ValueError(f"{name} must be positive, or None for no limit, not {limit!r}")
        self.seconds, self.memory, self.fuel = seconds, memory, fuel
        self.held = 0
        self.status = "searching"
        self._progress = progress
        self.renew()

    def renew(self) -> None:
        """Starts the time and the fuel again. Memory that is held stays counted."""
        self.spent = 0
        self._next_check: float = 0
        self._started = monotonic()
        self._next_report = PROGRESS_INTERVAL

    @property
    def elapsed(self) -> float:
        return monotonic() - self._started

    def spend(self, fuel: int) -> None:
        """Counts work, and raises if the fuel or the time has run out."""
        self.spent += fuel
        if self.spent >= self._next_check:
            self.check()

    def check(self) -> None:
        """Raises if the fuel or the time has run out."""
        self._next_check = min(self.spent + FUEL_BETWEEN_CHECKS, (self.fuel or inf) + 1)
        if self.fuel is not None and self.spent > self.fuel:
            raise OutOfFuel("ran out of fuel before a plan was found or ruled out")
        if (pause := PAUSE.get()) is not None:
            pause()
        elapsed = monotonic() - self._started
        if self.seconds is not None and elapsed > self.seconds:
            raise OutOfTime(f"ran out of time ({self.seconds:.3g} s) before a plan was found or ruled out")
        if elapsed > self._next_report and self._progress is not None:
            self._next_report = elapsed + PROGRESS_INTERVAL
            self._progress(f"{elapsed:.0f} s, {self.held >> 20} MB: {self.status}")

    def hold(self, size: int) -> None:
        """Counts bytes that are about to be kept, and raises if they do not fit."""
        if self.memory is not None and self.held + size > self.memory:
            raise OutOfMemory(f"ran out of memory ({self.memory / 2**20:.3g} MB) before a plan was found or ruled out")
        self.held += size

    def release(self, size: int) -> None:
        self.held = max(self.held - size, 0)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Releases, at the end of the block, all the memory that was counted within it."""
        held = self.held
        try:
            yield
        finally:
            self.held = held

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Makes this the budget that `charge` spends, for the length of the block."""
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            with suppress(ValueError):  # A coroutine that was abandoned is closed in another context.
                _IN_FORCE.reset(token)


def charge(fuel: int) -> None:
    """Spends from the budget in force, if any. It is for work on formulas, which every part of every planner does."""
    if (budget := _IN_FORCE.get()) is not None:
        budget.spend(fuel)


def or_default(budget: Budget | None) -> Budget:
    """Returns `budget`, or if that is None a budget whose only limit is `DEFAULT_MEMORY`."""
    return budget or Budget(memory=DEFAULT_MEMORY)


@contextmanager
def within_python_limits() -> Iterator[None]:
    """Turns Python's `MemoryError` and `RecursionError` into the errors that planning documents."""
    try:
        yield
    except MemoryError:
        raise OutOfMemory("the process ran out of memory before a plan was found or ruled out") from None
    except RecursionError:
        raise ModelError("a formula is nested too deeply, or has too many quantified variables") from None
