"""The deadlines of questions and of protocols, in order of time and then of setting."""

import heapq
from dataclasses import dataclass
from datetime import datetime
from math import inf

from strobe.agents.model import Question, Run


@dataclass(slots=True, eq=False)
class Timer:
    when: datetime
    number: int
    subject: Question | Run
    cause: int | None  # the number of the message whose turn set it
    is_taken: bool = False


class Timers:
    def __init__(self) -> None:
        self.pending: dict[Question | Run, Timer] = {}
        self.count = 0  # of all that have been set
        self._heap: list[tuple[datetime, int, Timer]] = []
        # No timer is due before this timestamp, which is far cheaper to test at each message than a datetime.
        self.soonest = inf

    def set(self, subject: Question | Run, when: datetime | None, cause: int | None) -> None:
        """Replaces the subject's timer or, if `when` is None, removes it."""
        if when is not None:
            self.count += 1
            timer = self.pending[subject] = Timer(when, self.count, subject, cause)
            heapq.heappush(self._heap, (when, timer.number, timer))
            self.soonest = min(self.soonest, when.timestamp())
        elif self.pending.pop(subject, None) is None:
            return
        if len(self._heap) > 2 * len(self.pending):
            self.rebuild()

    def first(self) -> Timer | None:
        """The earliest that has not been taken."""
        while self._heap and ((timer := self._heap[0][2]).is_taken or self.pending.get(timer.subject) is not timer):
            heapq.heappop(self._heap)
        return self._heap[0][2] if self._heap else None

    def take_due(self, now: datetime) -> Timer | None:
        """The earliest, if it is due. It stays pending until its subject's commit removes it."""
        if (timer := self.first()) is None or timer.when > now:
            self.soonest = inf if timer is None else timer.when.timestamp()
            return None
        timer.is_taken = True
        return timer

    def rebuild(self) -> None:
        self._heap = sorted((timer.when, timer.number, timer) for timer in self.pending.values())
        self.soonest = self._heap[0][0].timestamp() if self._heap else inf
