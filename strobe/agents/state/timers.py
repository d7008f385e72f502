"""The timers that the host and guests have set."""

from strobe.agents.changes import DropTimer, PutTimer
from strobe.agents.message import message_size
from strobe.agents.model import Pairing, Timer, TimerKey
from strobe.agents.state.agenda import Agenda
from strobe.agents.state.holdings import Holdings

TIMER_OVERHEAD = 600  # bytes


class TimerTable:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self.by_key: dict[TimerKey, Timer] = {}
        self.of_guests: dict[Pairing, dict[str, Timer]] = {}  # by name
        # These are apart because a call may hold the repeating ones back.
        self.once, self.repeating = Agenda(), Agenda()

    def put(self, change: PutTimer, cause: int | None) -> None:
        timer = change.timer
        if (earlier := self.by_key.get(timer.key)) is not None:
            self._agenda_of(earlier).set(earlier, None, None)
        self.by_key[timer.key] = timer
        self._agenda_of(timer).set(timer, timer.due, cause)
        if timer.owner is not None:
            self.of_guests.setdefault(timer.owner, {})[timer.name] = timer
            self._holdings.hold(timer.key, timer.owner.partner, timer_size(timer))

    def drop(self, change: DropTimer) -> None:
        owner, name = key = change.key
        if (timer := self.by_key.get(key)) is None:
            return
        self._agenda_of(timer).set(timer, None, None)
        self._holdings.release(key)
        if owner in self.of_guests:
            self.of_guests[owner].pop(name, None)
            if not self.of_guests[owner]:
                del self.of_guests[owner]
        del self.by_key[key]

    def is_current(self, timer: Timer) -> bool:
        """False once it has fired, or has been cancelled or replaced."""
        return self.by_key.get(timer.key) is timer

    def clear(self) -> None:
        self.by_key, self.of_guests, self.once.pending, self.repeating.pending = {}, {}, {}, {}

    def rebuild(self) -> None:
        self.once.rebuild()
        self.repeating.rebuild()

    def _agenda_of(self, timer: Timer) -> Agenda:
        return self.once if timer.every is None else self.repeating


def timer_size(timer: Timer) -> int:
    return TIMER_OVERHEAD + message_size(timer.message)
