"""A society's `timers`: messages that are sent later, once or again and again."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from strobe.agents.arguments import checked_duration
from strobe.agents.changes import DropTimer, PutTimer
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, call_for, checked_moment, checked_name
from strobe.agents.model import Timer
from strobe.agents.runtime.queueing import checked_copies
from strobe.agents.state.society import State, Step
from strobe.errors import StrobeError

SHORTEST_PERIOD = timedelta(milliseconds=1)


class PendingTimer(NamedTuple):
    name: str
    due: datetime
    every: timedelta | None
    message: Message | None  # None for a guest's, which calls a procedure
    agent: str | None  # these two name the guest that set it
    partner: str | None


class Timers:
    """Iterating gives the pending timers, those of guests too, soonest first."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def set(
        self,
        name: str,
        message: Message,
        *,
        after: float | timedelta | None = None,
        at: datetime | None = None,
        every: float | timedelta | None = None,
    ) -> None:
        """Sends the message `after` some seconds or `at` a time, and then `every` so many seconds if that is given.

        It replaces the timer of that name. A repeating timer that is set again as it was keeps its next tick, so a
        program can set its timers at every start.
        """
        kernel, name = self._kernel, checked_name("a timer's name", name)
        copies = checked_copies(kernel, message)
        if len(copies) != 1:
            raise ValueError(f"a timer's message has one receiver, not {len(copies)}; set a timer for each")
        period = None if every is None else checked_duration("every", every)
        if period is not None and period < SHORTEST_PERIOD:
            raise ValueError(f"every must be at least {SHORTEST_PERIOD.total_seconds()} seconds")
        if period is not None and message.id is not None:
            raise ValueError("a repeating timer's message cannot have an id, which would make each tick a retry")
        now = kernel.state.clock.now()
        timer = Timer(name, None, _written_for_receiver(kernel, message), _first_tick(now, after, at, period), period)
        if at is not None and period is not None and timer.due < now:
            timer = replace(timer, due=timer.tick_after(now))
        if self._are_kept_here():
            kernel.change(partial(_set, timer, at is not None))

    def cancel(self, name: str) -> bool:
        """Ends the timer, and tells whether there was one. A message that it has already sent is still delivered."""
        kernel, name = self._kernel, checked_name("a timer's name", name)
        if not self._are_kept_here():
            return False
        with kernel.batch(), kernel.lock:
            kernel.settle()
            timers = kernel.state.timers.by_key
            keys = [(None, name)] if (None, name) in timers else [key for key in timers if key[1] == name]
            kernel.perform([*map(DropTimer, keys)])
        return bool(keys)

    def __iter__(self) -> Iterator[PendingTimer]:
        with self._kernel.lock:
            self._kernel.settle_for_reading()
            timers = sorted(self._kernel.state.timers.by_key.values(), key=lambda timer: timer.due)
        return map(_described, timers)

    def __repr__(self) -> str:
        return f"<Timers {[timer.name for timer in self]}>"

    def _are_kept_here(self) -> bool:
        """A shard passes over what its setup does with timers, since its caller's process has done the same."""
        if (journal := self._kernel.journal).is_shard and not journal.is_setting_up:
            raise StrobeError("a shard cannot change the host's timers; use ShardedSociety.timers, or a guest's timer")
        return not journal.is_shard


def _written_for_receiver(kernel: Kernel, message: Message) -> Message:
    """A store keeps only the text of a `Message.call`, so its language is chosen now."""
    return call_for(message, kernel.agents.get(message.receiver or ""))


def _first_tick(
    now: datetime, after: float | timedelta | None, at: datetime | None, period: timedelta | None
) -> datetime:
    if at is not None and after is not None:
        raise TypeError("a timer takes after= or at=, not both")
    if at is not None:
        return checked_moment("at", at).astimezone(UTC)  # in which periods are not stretched by summer time
    if (delay := period if after is None else checked_duration("after", after)) is None:
        raise TypeError("a timer needs after=, at= or every=")
    return now + delay


def _set(timer: Timer, has_fixed_times: bool, state: State) -> list[Step]:
    earlier = state.timers.by_key.get(timer.key)
    if earlier is None or timer.every is None or (earlier.every, earlier.message) != (timer.every, timer.message):
        return [PutTimer(timer)]
    # With `at`, it is the same timer only if it ticks at the same times, and neither starts more than a period away.
    starts_later = timer.due != earlier.due and max(timer.due, earlier.due) - timer.every > state.clock.now()
    is_shifted = bool((timer.due - earlier.due) % timer.every)
    return [PutTimer(timer)] if has_fixed_times and (starts_later or is_shifted) else []


def _described(timer: Timer) -> PendingTimer:
    if timer.owner is None:
        return PendingTimer(timer.name, timer.due, timer.every, timer.message, None, None)
    return PendingTimer(timer.name, timer.due, timer.every, None, *timer.owner)
